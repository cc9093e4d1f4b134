"""Reading a file of texts in any format. A format's reader is imported only when it is needed."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import InputFile, extension, open_input
from mtgauge.io.files import STANDARD_INPUT, exists, is_folder
from mtgauge.io.frames import frame_named
from mtgauge.io.lines import lines_of
from mtgauge.io.options import ReadOptions, value_for
from mtgauge.testsets.contents import PLAIN_TEXT, Column, Contents


def read_file(path: str, options: ReadOptions) -> Contents:
    return contents_of(open_input(path, options))


def read_test_set(path: str, options: ReadOptions) -> Contents:
    """Read a file, or a test set by name. Text must be a table here, whatever the file's name."""
    if is_name_of_test_set(path):
        from mtgauge.testsets.catalogue import read_named

        return read_named(path, options.language, [n.casefold() for n in options.reference_columns])
    with open_input(path, options) as file:
        return _read(file)


def pairs_of_texts(path: str, options: ReadOptions, is_test_set: bool) -> dict[str, str]:
    """Give the spelling of the pair that a file states, by its code. Plain text states none."""
    from mtgauge.io.languages import pair_code
    from mtgauge.testsets.metrics_eval import pairs_of_eval_set

    if is_test_set:
        if pairs := pairs_of_eval_set(path):
            return {pair: pair for pair in pairs}
        contents = read_test_set(path, options)
    else:
        file = open_input(path, options)
        if file.kind == "text":
            file.stream.close()
            return {}
        contents = contents_of(file)
    pair = contents.language
    return {pair_code(*pair): pair_code(*pair) if contents.names else pair.target} if pair else {}


def is_name_of_test_set(path: str) -> bool:
    """Tell a path from one of sacreBLEU's names, such as wmt22, wmt18/test-ts and mtnt1.1/test."""
    if path == STANDARD_INPUT or path.startswith((".", "/", "~")) or extension(path):
        return False
    return frame_named(path) is None and (is_folder(path) or not exists(path))


def contents_of(file: InputFile) -> Contents:
    """Read an open file, which is closed when it is no longer needed."""
    is_named = "json" in extension(file.path) or value_for(file.path, file.options.input_format)
    if file.kind == "json" and not is_named:
        from mtgauge.io.records import NotJSONError

        try:
            contents = _read(file)
        except NotJSONError as error:  # a language model may answer the first of many lines in JSON
            warn(f"{error} As it is, it is read as plain text.")
            file.stream.seek(0)
            return contents_of(file._replace(kind="text"))
        except BaseException:
            file.stream.close()
            raise
        file.stream.close()
        return contents
    if file.kind == "text":
        return plain_contents(file.name, lines_of(file.stream, file.name, file.options.encoding))
    with file:
        return _read(file)


def plain_contents(name: str, lines: Sequence[str]) -> Contents:
    return Contents(name, PLAIN_TEXT, [Column("target", "target", lines)])


def _read(file: InputFile) -> Contents:
    if not file.stream.read(1):
        raise InputError(f"{file.name} is empty. Check that the step that wrote it has finished.")
    file.stream.seek(0)
    with _no_garbage_collection():
        contents = _parse(file)
    if not contents.columns or not len(contents):
        raise InputError(f"{contents.name} holds no segments. Check the step that wrote it.")
    return contents


def _parse(file: InputFile) -> Contents:
    if file.kind == "xml":
        from mtgauge.io.multilingual import read_in_language

        return read_in_language(file, "texts", lambda: _parse_xml(file))
    if file.kind == "sgml":
        from mtgauge.testsets.wmt import read_sgml

        return read_sgml(file)
    if file.kind == "po":
        from mtgauge.testsets.po import read_po

        return read_po(file)
    if file.kind == "subtitles":
        from mtgauge.testsets.subtitles import read_subtitles

        return read_subtitles(file)
    if file.kind in ("yaml", "properties", "strings", "xcstrings"):
        from mtgauge.testsets.strings import read_strings

        return read_strings(file)
    if file.kind == "fairseq":
        from mtgauge.testsets.fairseq import read_fairseq

        return read_fairseq(file)
    if file.kind == "json":
        from mtgauge.testsets.lm_eval import is_lm_eval, read_lm_eval

        if is_lm_eval(file):
            return read_lm_eval(file)
    from mtgauge.testsets.table import read_text_table

    return read_text_table(file)


def _parse_xml(file: InputFile) -> Callable[[str | None], Contents]:
    from mtgauge.io.xml import local_name, parse_xml
    from mtgauge.testsets.tmx import parse_tmx
    from mtgauge.testsets.wmt import read_wmt_xml
    from mtgauge.testsets.xliff import read_xliff

    root = parse_xml(file)
    if local_name(root) == "tmx":
        return parse_tmx(root, file.name)
    if local_name(root) in ("resources", "plist"):
        from mtgauge.testsets.strings import read_android, read_stringsdict

        strings = read_android if local_name(root) == "resources" else read_stringsdict
        return lambda _: strings(root, file.name)
    readers = {"xliff": read_xliff, "dataset": read_wmt_xml}
    if local_name(root) not in readers:
        raise InputError(
            f"{file.name}, line {root.sourceline}: <{local_name(root)}> begins no known format. "
            "Give XLIFF, TMX, Android or WMT XML; if the file is plain text, add "
            "--input-format text."
        )
    read = readers[local_name(root)]
    return lambda language: read(root, file.name, replace(file.options, language=language))


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Pause the collector. Readers make no cycles, and the search would double their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
