"""The files of one command, read and lined up: systems, references, source and documents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.formats.detection import detect
from mtgauge.formats.files import STANDARD_INPUT, display_name, exists, is_folder, open_bytes
from mtgauge.formats.text import lines_of, read_lines
from mtgauge.phrases import counted
from mtgauge.text.columns import head

if TYPE_CHECKING:
    from mtgauge.formats.contents import Tags


@dataclass(frozen=True)
class Inputs:
    """Every sequence has one entry a segment. The mappings are by system.

    Tags are there for the formats that have them: XLIFF and TMX.
    """

    systems: dict[str, Sequence[str]]
    corpus: Corpus
    source_tags: "Sequence[Tags] | None" = None
    system_tags: "Mapping[str, Sequence[Tags]]" = field(default_factory=dict)

    @property
    def ids(self) -> Sequence[str] | None:
        return self.corpus.ids

    @property
    def segments(self) -> int:
        return len(self.corpus) or next(map(len, self.systems.values()), 0)


class Paths(NamedTuple):
    systems: Mapping[str, str]
    references: Mapping[str, str]
    source: str | None
    documents: str | None
    test_set: str | None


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
        from mtgauge.formats.documents import without_header

        return without_header(read_lines(path, choices["encoding"]))
    stream = open_bytes(path)
    if (kind := detect(stream, path)) == "text":
        return lines_of(stream, display_name(path), choices["encoding"])

    from mtgauge.formats.choices import Choices
    from mtgauge.formats.reading import read_stream

    return read_stream(stream, path, kind, Choices(**choices))


def _from_plain_text(
    files: Mapping[str, Sequence[str]], paths: Paths, language: str | None
) -> Inputs:
    domains, documents = None, None
    if paths.documents is not None:
        from mtgauge.formats.documents import parse_documents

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
    from mtgauge.formats.assembly import assemble
    from mtgauge.formats.choices import Choices
    from mtgauge.formats.reading import plain_contents, read_test_set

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
        f"\n  {display_name(path)}: {counted(len(lines), 'line')}" for path, lines in files.items()
    )
    raise InputError(
        "The files differ in length. Each needs one line a segment, and an empty line where a "
        f"translation is missing.{counts}"
    )


def name_files(arguments: Sequence[str], not_from_folders: Sequence[str] = ()) -> dict[str, str]:
    """Paths by name. Files are named after their stem, or where stems clash, their path."""
    named: list[tuple[str | None, str]] = []
    for argument in arguments:
        name, equals, path = argument.partition("=")
        if equals and name and not exists(argument):
            named.append((name, path))
        else:
            named += [(None, path) for path in _files_in(argument, not_from_folders)]
    taken = Counter(name or _stem(path) for name, path in named)
    paths: dict[str, str] = {}
    for given, path in named:
        name = given or (_stem(path) if taken[_stem(path)] == 1 else path)
        if name in paths and given:
            raise InputError(f"Two files are named {name!r}. Give each its own: NAME=FILE.")
        copies = 1
        while (unique := name if copies == 1 else f"{name} ({copies})") in paths:
            copies += 1
        paths[unique] = path
    return paths


def _has_text_from(lines: Sequence[str], start: int) -> bool:
    return any(any(lines[at : at + 4096]) for at in range(start, len(lines), 4096))


def _files_in(path: str, excluded: Sequence[str]) -> list[str]:
    if path == STANDARD_INPUT or not is_folder(path):
        return [path]
    others = {Path(other).resolve() for other in excluded}
    try:
        entries = sorted(Path(path).iterdir())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the folder's permissions.") from error
    files = [
        str(file)
        for file in entries
        if not (file.is_dir() or _is_hidden(file.name) or file.resolve() in others)
    ]
    if not files:
        raise InputError(
            f"The folder {path} holds no files to score. Put one there for each system."
        )
    return files


def _is_hidden(name: str) -> bool:
    """Also what Windows and Excel leave in a folder, and hide there."""
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def _stem(path: str) -> str:
    return "stdin" if path == STANDARD_INPUT else Path(path.removesuffix(".gz")).stem
