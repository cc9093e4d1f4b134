"""The files of one command, read and lined up: systems, references, source and documents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.formats.documents import parse_documents, without_header
from mtgauge.formats.files import STANDARD_INPUT, display_name
from mtgauge.formats.text import read_lines
from mtgauge.phrases import counted
from mtgauge.text.columns import head


@dataclass(frozen=True)
class Inputs:
    systems: dict[str, Sequence[str]]
    corpus: Corpus

    @property
    def segments(self) -> int:
        return len(self.corpus) or next(map(len, self.systems.values()), 0)


def read_inputs(
    systems: Sequence[str],
    references: Sequence[str] = (),
    *,
    source: str | None = None,
    documents: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> Inputs:
    """A system or a reference is a file, `NAME=FILE`, a folder of files, or `-`."""
    others = [path for path in (source, documents) if path is not None]
    reference_paths = name_files(references)
    system_paths = name_files(systems, not_from_folders=[*reference_paths.values(), *others])
    paths = [*reference_paths.values(), *others, *system_paths.values()]
    if paths.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input (-) is named twice. Only one file can be read from it.")
    files = {path: read_lines(path, encoding) for path in dict.fromkeys(paths)}
    if documents is not None:
        files[documents] = without_header(files[documents])
    files = line_up(files)
    domains, document_ids = None, None
    if documents is not None:
        domains, document_ids = parse_documents(files[documents], display_name(documents))
    corpus = Corpus(
        {name: files[path] for name, path in reference_paths.items()},
        sources=None if source is None else files[source],
        documents=document_ids,
        domains=domains,
        language=language,
    )
    return Inputs({name: files[path] for name, path in system_paths.items()}, corpus)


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
        if equals and name and not _exists(argument):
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


def _exists(path: str) -> bool:
    try:
        return Path(path).exists()
    except OSError:
        return False


def _files_in(path: str, excluded: Sequence[str]) -> list[str]:
    if path == STANDARD_INPUT or not path or not _exists(path) or not Path(path).is_dir():
        return [path]
    others = {Path(other).resolve() for other in excluded}
    try:
        entries = sorted(Path(path).iterdir())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the folder's permissions.") from error
    files = [
        str(file)
        for file in entries
        if not (file.is_dir() or file.name.startswith(".") or file.resolve() in others)
    ]
    if not files:
        raise InputError(
            f"The folder {path} holds no files to score. Put one there for each system."
        )
    return files


def _stem(path: str) -> str:
    return "stdin" if path == STANDARD_INPUT else Path(path.removesuffix(".gz")).stem
