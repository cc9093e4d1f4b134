"""What the paths of a multilingual study say: each file's role, language and system.

The language may be in a file's name or in a folder's, as in Alpha/de.xlf, de/Alpha.xlf and
system-outputs/generaltest2022.de-en.hyp.Alpha.en.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path

from mtgauge.io.detection import extension
from mtgauge.io.files import entries_in, is_folder, split_name
from mtgauge.io.languages import (
    LanguageLabel,
    are_alike,
    is_same_locale,
    label_in,
    pair_code,
    sides,
)
from mtgauge.io.vocabulary import language_named

_DEEPEST = 4  # folders below the one that is named
_ROLES = {
    "systems": r"systems?|system-outputs|outputs|engines|hyps?(\..*)?",
    "references": r"(references?|refs?)([-_. ]?([A-Z]|\d+|[a-z]))?",
    "source": r"sources?|src",
    "documents": r"documents|docs",
    "": r"readme|licen[cs]e|metadata|(.*[-_])?scores",
}
_STRING_FILES = ".xml .strings .stringsdict .properties .json .arb .yaml .yml"
_WMT_TEST_SET = re.compile(r"^[a-z]*test[-_]?\d+[-.]")


@dataclass(eq=False)
class File:
    """A file of a study, with what its path and its content say about it.

    `role` is the field of `Files` that it is for, and `given` a name that the user gave it. `parts`
    are its folders and its stem, innermost first, without the language. `pairs` has the spelling of
    each language pair that it holds, by code; a file with none serves them all. `is_found` says
    that it was found in a folder, and not named.
    """

    role: str
    path: str
    given: str | None = None
    parts: list[str] = field(default_factory=list)
    pairs: dict[str, str] = field(default_factory=dict)
    is_found: bool = False


def list_files(role: str, arguments: Sequence[str]) -> list[File]:
    """List the files that the arguments name, and those in their folders at any depth.

    In a folder of systems or a test set's, names such as ref.A.txt give a file another role.
    """
    files = []
    for argument in arguments:
        given, path = split_name(argument)
        if not is_folder(path):
            files.append(File(role, path, given))
            continue
        found = {own: _role_of(Path(own).relative_to(path)) for own in _walk(path, _DEEPEST)}
        usual = "systems" if role == "test_set" else role
        for own, named in found.items():
            if usual != "systems" or named is None:
                named = usual if usual != "systems" or "systems" not in found.values() else ""
            files += [File(named, own, given, is_found=True)] if named else []
    return files


def _walk(folder: str, depth: int) -> Iterator[str]:
    for entry in entries_in(folder):
        if not entry.is_dir():
            yield str(entry)
        elif depth:
            yield from _walk(str(entry), depth - 1)


def _role_of(path: Path) -> str | None:
    """Give the role that a folder or else the file is named after, and "" for what is no text."""
    for part in [*path.parts[:-1], _stem(path.name)]:
        rest = _without_language(part)
        for role, pattern in _ROLES.items():
            if re.fullmatch(pattern, rest, re.IGNORECASE):
                return role
    return None


def translations_of(source: str | None, files: Sequence[File]) -> list[File]:
    """Find the files of software strings that are named like the source, but for a language.

    Such are values-de/strings.xml for values/strings.xml, and de.json for en.json.
    """
    if source is None or extension(source) not in _STRING_FILES.split():
        return []

    def name_of(path: str) -> tuple[str, str]:
        return _without_language(Path(path).stem), extension(path)

    own = language_of_strings(source)
    return [
        file
        for file in files
        if name_of(file.path) == name_of(source)
        and language_of_strings(file.path) not in (None, own)
    ]


def language_of_strings(path: str) -> str | None:
    """Give the code of the language in a file's name, or else in that of its folder."""
    label = label_in(Path(path).stem) or label_in(Path(path).parent.name)
    return label.code if label else None


def label_by_paths(files: Sequence[File]) -> None:
    """Give the files of one role their `parts`, and the language that their paths name.

    It stands at one depth in all paths, so that the system "ms" in de/ms.txt is not Malay.
    """
    for file in files:
        *folders, name = Path(file.path).parts
        file.parts = [_stem(name), *reversed(folders)]
    depths = range(max((len(file.parts) for file in files), default=0))
    labels = [{f: label for f in files if (label := _label_at(f, depth))} for depth in depths]

    def merit(depth: int) -> tuple[bool, int, int]:
        codes = {label.code for label in labels[depth].values()}
        return len(codes) > 1, len(labels[depth]), -depth

    common = [depth for depth in depths if 2 * len(labels[depth]) > len(files)]
    if not common:
        return
    depth = max(common, key=merit)
    for file in files:
        part = "".join(file.parts[depth : depth + 1])
        # Among languages, any code is one: mt is Maltese there.
        if label := labels[depth].get(file) or _as_code(part):
            file.pairs = {label.code: label.spelling}
            file.parts[depth] = _tidy(label)


def name_systems(files: Sequence[File]) -> dict[File, str]:
    """Name each file by the least of its path that tells it from the others of its language."""
    unnamed = [file for file in files if file.given is None]
    depths = range(max((len(file.parts) for file in unnamed), default=0))
    columns = [["".join(file.parts[depth : depth + 1]) for file in unnamed] for depth in depths]
    varying = [names for names in columns if len(set(names)) > 1]

    def tells_apart(names: Sequence[str]) -> bool:
        uses = Counter((n, pair) for n, f in zip(names, unnamed, strict=True) for pair in f.pairs)
        # Two vendors' workbooks may spell a pair differently, as de-DE and as English and German.
        books = [(n, f.pairs) for n, f in zip(names, unnamed, strict=True) if len(f.pairs) > 1]
        overlap = any(
            name == other and any(are_alike(sides(x), sides(y)) for x in a for y in b)
            for (name, a), (other, b) in permutations(books, 2)
        )
        return all(names) and max(uses.values(), default=1) == 1 and not overlap

    joined = ["/".join(filter(None, parts[::-1])) for parts in zip(*varying, strict=True)]
    choices = list(filter(tells_apart, varying)) or [joined] * bool(varying)
    if not choices:  # a single system, whose name is the first that is not a role's
        choices = [names for names in columns if names[0] not in ("", ".", "..", "/")][:1]
    names = min(choices, key=lambda own: len(set(own)), default=[""] * len(unnamed))
    chosen = dict(zip(unnamed, names, strict=True))
    return {file: file.given or chosen[file] or file.role.rstrip("s") for file in files}


def _stem(name: str) -> str:
    """Drop the extension, unless it is the language, as in hyp.de."""
    path = Path(name.removesuffix(".gz"))
    label = label_in(path.suffix[1:]) if path.suffix not in (".po", ".tab") else None
    return path.name if label else path.stem


def _label_at(file: File, depth: int) -> LanguageLabel | None:
    return label_in(file.parts[depth]) if depth < len(file.parts) else None


def _as_code(part: str) -> LanguageLabel | None:
    is_code = re.fullmatch(r"[a-z]{2,3}([-_][A-Z]\w{1,3})*", part)
    return LanguageLabel(pair_code(None, part), part, "") if is_code else None


def _without_language(part: str) -> str:
    label = label_in(part)
    return _tidy(label) if label else part


def _tidy(label: LanguageLabel) -> str:
    """Give the rest of a name, without what WMT puts around a system's."""
    rest, dot, last = label.rest.rpartition(".")
    is_side = language_named(last) and any(is_same_locale(last, s) for s in sides(label.code))
    return _WMT_TEST_SET.sub("", rest if dot and is_side else label.rest).removeprefix("hyp.")
