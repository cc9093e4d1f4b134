"""Reading a file of any format. Each format's library is imported only for a file that needs it."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import Kind, detect, extension
from mtgauge.io.files import STANDARD_INPUT, display_name, exists, is_folder, open_bytes
from mtgauge.io.lines import lines_of
from mtgauge.io.options import Choices
from mtgauge.testsets.contents import Column, Contents

PLAIN_TEXT = "plain text"


def read_file(path: str, choices: Choices) -> Contents:
    stream = open_bytes(path)
    return read_stream(stream, path, detect(stream, path), choices)


def read_test_set(path: str, choices: Choices) -> Contents:
    """A file, or a test set by name. Text must be a table here, whatever the file's name."""
    if is_name_of_test_set(path):
        from mtgauge.testsets.catalogue import read_named

        return read_named(path, choices.language, [n.casefold() for n in choices.reference_columns])
    stream = open_bytes(path)
    with stream, _no_garbage_collection():
        return _checked(_read(stream, path, detect(stream, path), choices))


def is_name_of_test_set(path: str) -> bool:
    """sacreBLEU's names are such as wmt22, wmt18/test-ts and mtnt1.1/test."""
    if path == STANDARD_INPUT or path.startswith((".", "/", "~")) or extension(path):
        return False
    return is_folder(path) or not exists(path)


def read_stream(stream: BinaryIO, path: str, kind: Kind, choices: Choices) -> Contents:
    """The contents of a stream from `open_bytes`, which is closed when it is no longer needed."""
    name = display_name(path)
    if kind == "text":
        return plain_contents(name, lines_of(stream, name, choices.encoding))
    with stream, _no_garbage_collection():
        if kind == "json" and "json" not in extension(path):
            return _json_or_text(stream.read(), path, choices)
        return _checked(_read(stream, path, kind, choices))


def plain_contents(name: str, lines: Sequence[str]) -> Contents:
    return Contents(name, PLAIN_TEXT, [Column("target", "target", lines)])


def _json_or_text(data: bytes, path: str, choices: Choices) -> Contents:
    """A language model may answer the first of many lines in JSON."""
    from io import BytesIO

    from mtgauge.io.records import NotJSONError

    try:
        return _checked(_read(BytesIO(data), path, "json", choices))
    except NotJSONError as error:
        warn(f"{error} As it is, it is read as plain text.")
        return read_stream(BytesIO(data), path, "text", choices)


def _read(stream: BinaryIO, path: str, kind: Kind, choices: Choices) -> Contents:
    name = display_name(path)
    if not stream.read(1):
        raise InputError(f"{name} is empty. Check that the step that wrote it has finished.")
    stream.seek(0)
    if kind == "xml":
        return _read_xml(stream, name, choices)
    if kind == "sgml":
        from mtgauge.testsets.wmt import read_sgml

        return read_sgml(stream, name, choices.encoding)
    if kind == "po":
        from mtgauge.testsets.po import read_po

        return read_po(stream, name, choices.encoding)

    from mtgauge.io.table import table_in
    from mtgauge.io.vocabulary import is_usual_name
    from mtgauge.testsets.table import table_contents

    named = {title.casefold() for _, title in choices.named() if not title.isdecimal()}

    def is_name(cell: str) -> bool:
        return cell.casefold() in named or is_usual_name(cell)

    table = table_in(stream, path, kind, is_name, choices.sheet, choices.encoding)
    if kind == "text" and (len(table.columns) == 1 or not (table.header or choices.named())):
        raise InputError(
            f"{name} is plain text, but a test set has several roles. Give it with -r or -s, or "
            "if it is a table, add a header such as source, reference, mt."
        )
    return table_contents(table, choices)


def _read_xml(stream: BinaryIO, name: str, choices: Choices) -> Contents:
    from mtgauge.testsets.markup import local_name, parse_xml
    from mtgauge.testsets.tmx import read_tmx
    from mtgauge.testsets.wmt import read_wmt_xml
    from mtgauge.testsets.xliff import read_xliff

    root = parse_xml(stream, name, choices.encoding)
    readers = {"xliff": read_xliff, "tmx": read_tmx, "dataset": read_wmt_xml}
    if local_name(root) not in readers:
        raise InputError(
            f"{name}, line {root.sourceline}: <{local_name(root)}> begins no known format. Give "
            "XLIFF, TMX or WMT XML; if the file is plain text, name it .txt."
        )
    return readers[local_name(root)](root, name, choices)


def _checked(contents: Contents) -> Contents:
    if not contents.columns or not len(contents):
        raise InputError(f"{contents.name} holds no segments. Check the step that wrote it.")
    return contents


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Readers make no cycles, and searching all their rows for some would double their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
