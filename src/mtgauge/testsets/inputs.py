"""The files of one command, read and lined up: systems, references, source and documents."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.detection import detect
from mtgauge.io.files import STANDARD_INPUT, display_name, name_files, open_bytes
from mtgauge.io.lines import lines_of, read_lines
from mtgauge.phrases import format_count
from mtgauge.testsets.contents import Inputs, Paths
from mtgauge.text.columns import head

if TYPE_CHECKING:
    pass


def read_inputs(
    systems: Sequence[str],
    references: Sequence[str] = (),
    *,
    source: str | None = None,
    documents: str | None = None,
    test_set: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    **choices: Any,
) -> Inputs:
    """A system or a reference is a file, `NAME=FILE`, a folder of files, or `-`.

    `choices` are the other fields of `Choices`: the sheet and the columns to read.
    """
    others = [path for path in (source, documents) if path is not None]
    reference_paths = name_files(references)
    given = [*reference_paths.values(), *others]
    system_paths = name_files(systems, not_from_folders=[*given, *filter(None, [test_set])])
    given += system_paths.values()
    if [*given, test_set].count(STANDARD_INPUT) > 1:
        raise InputError("Standard input (-) is named twice. Only one file can be read from it.")
    paths = Paths(system_paths, reference_paths, source, documents, test_set)
    choices |= {"language": language, "encoding": encoding}
    files = {path: _read(path, paths, choices) for path in dict.fromkeys(given) if path != test_set}
    is_plain = all(isinstance(file, Sequence) for file in files.values())
    names_columns = any(value for key, value in choices.items() if "column" in key)
    if is_plain and test_set is None and not names_columns:
        return _from_plain_text(line_up(files), paths, language)
    return _from_any_format(files, paths, choices)


def _read(path: str, paths: Paths, choices: Mapping[str, Any]) -> Any:
    """The lines of plain text, or the `Contents` of another format."""
    if path == paths.documents:
        from mtgauge.testsets.documents import without_header

        return without_header(read_lines(path, choices["encoding"]))
    stream = open_bytes(path)
    if (kind := detect(stream, path)) == "text":
        return lines_of(stream, display_name(path), choices["encoding"])

    from mtgauge.io.options import Choices
    from mtgauge.testsets.reading import read_stream

    return read_stream(stream, path, kind, Choices(**choices))


def _from_plain_text(
    files: Mapping[str, Sequence[str]], paths: Paths, language: str | None
) -> Inputs:
    domains, documents = None, None
    if paths.documents is not None:
        from mtgauge.testsets.documents import parse_documents

        domains, documents = parse_documents(files[paths.documents], display_name(paths.documents))
    corpus = Corpus(
        {name: files[path] for name, path in paths.references.items()},
        sources=None if paths.source is None else files[paths.source],
        documents=documents,
        domains=domains,
        language=language,
    )
    return Inputs({name: files[path] for name, path in paths.systems.items()}, corpus)


def _from_any_format(files: Mapping[str, Any], paths: Paths, options: Mapping[str, Any]) -> Inputs:
    from mtgauge.io.options import Choices
    from mtgauge.testsets.assembly import assemble
    from mtgauge.testsets.reading import plain_contents, read_test_set

    choices = Choices(**options)
    contents = {}
    if paths.test_set is not None:
        contents[paths.test_set] = read_test_set(paths.test_set, choices)
    for path, file in files.items():
        is_plain = isinstance(file, Sequence)
        contents[path] = plain_contents(display_name(path), file) if is_plain else file
    return assemble(contents, paths, choices) if contents else Inputs({}, Corpus())


def line_up(files: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Cut blank lines at the end beyond the shortest file's count. Other surplus is an error."""
    length = min(map(len, files.values()), default=0)
    if not any(_has_text_from(lines, length) for lines in files.values()):
        return {path: head(lines, length) for path, lines in files.items()}
    counts = "".join(
        f"\n  {display_name(path)}: {format_count(len(lines), 'line')}"
        for path, lines in files.items()
    )
    raise InputError(
        "The files differ in length. Each needs one line a segment, and an empty line where a "
        f"translation is missing.{counts}"
    )


def _has_text_from(lines: Sequence[str], start: int) -> bool:
    return any(any(lines[at : at + 4096]) for at in range(start, len(lines), 4096))
