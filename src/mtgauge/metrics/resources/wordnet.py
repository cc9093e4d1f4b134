"""Finding, fetching and reading WordNet's database files, in a folder or a zip archive.

Their lines are sorted, so a word is found by bisection and only its own lines are parsed.
"""

import os
import re
import sys
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from mtgauge import _core
from mtgauge.exceptions import InputError
from mtgauge.io.files import atomic_write, expand_home, open_bytes
from mtgauge.io.resources import cache_by_file, digest
from mtgauge.metrics.resources.word_lists import ENDINGS, senses_with_base_form

_PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_FILES = {letter: part for part, letter in _PARTS.items()}
_NLTK_ENDINGS = ENDINGS | {"noun": [*ENDINGS["noun"], ("ves", "f")]}
_SUFFIXES = {part: tuple(suffix for suffix, _ in rules) for part, rules in _NLTK_ENDINGS.items()}
# The licence at the top of a file is indented.
_SOUND_LINES = re.compile(rb"(?:  .*+\n)*+(?:[!-~]++ [nvar] [0-9]{1,4}+ .*+\n)*+")
_NUMBERS = re.compile(r"(?: [0-9]{8})+")
_LARGEST_FILE = 100_000_000
_REMEDY = "Name a folder or zip file with WordNet's database, or run: mtgauge wordnet fetch"

_HYPERNYMS = ("@", "@i")

WORDNET_URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora/wordnet.zip"
)
SYSTEM_FOLDERS = ("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib")

_LARGEST_ARCHIVE = 100_000_000
_TIMEOUT = 30  # seconds of silence


class WordNet:
    """The database, as wndb(5) describes it.

    A sense is the letter of its part of speech, followed by the number of its synset.
    """

    def __init__(self, place: str) -> None:
        self.place = place
        self._indexes = [self._read_index(part) for part in _PARTS]
        exceptions = [self._read(f"{part}.exc") for part in _PARTS]
        self.name = f"wordnet:{digest([*self._indexes, *exceptions])}"
        self._exceptions = {
            part: [row for row in map(str.split, content.decode("latin-1").splitlines()) if row]
            for part, content in zip(_PARTS, exceptions, strict=True)
        }
        self._hypernyms: dict[str, list[str]] = {}
        self._ancestors: dict[str, dict[str, int]] = {}

    def senses(self, word: str) -> str:
        return senses_with_base_form(word, self._list_synsets, self._irregular)

    def nltk_synonyms(self, word: str) -> set[str]:
        """The single words, with their capitals, in the synsets that NLTK finds for `word`."""
        senses = self._list_synsets(word)
        for part, letter in _PARTS.items():
            for base in self._irregular_by_part[part].get(word) or _detach_endings(word, part):
                senses += self._list_synsets(base, letter)
        members = (self._members(_FILES[sense[0]], sense[1:]) for sense in set(senses.split()))
        return {synonym for synonym in chain.from_iterable(members) if "_" not in synonym}

    def first_sense(self, lemma: str, letter: str) -> str | None:
        return next(iter(self._list_synsets(lemma, letter).split()), None)

    def related(self, sense: str, symbols: Collection[str]) -> list[str]:
        """The senses that this one points to with one of the `symbols`."""
        file = _FILES[sense[0]]
        fields = _core.sorted_lines(self._synsets[file], sense[1:]).split(" ")
        try:
            start = 5 + 2 * int(fields[3], 16)
            pointers = [fields[start + 4 * n :][:3] for n in range(int(fields[start - 1]))]
            return [part.replace("s", "a") + to for kind, to, part in pointers if kind in symbols]
        except (IndexError, ValueError):
            raise InputError(
                f"{self.place}: the synset {sense[1:]} of data.{file} is missing or damaged. "
                f"{_REMEDY}"
            ) from None

    def depth(self, sense: str) -> int:
        """The number of synsets from this one to its furthest ancestor, both included."""
        return 1 + max(self.ancestors(sense).values())

    def ancestors(self, sense: str) -> dict[str, int]:
        """The sense itself and its hypernyms at any remove, with the fewest steps to each."""
        if sense in self._ancestors:
            return self._ancestors[sense]
        steps, queue = {sense: 0}, [sense]
        for lower in queue:
            if lower not in self._hypernyms:
                self._hypernyms[lower] = self.related(lower, _HYPERNYMS)
            for higher in self._hypernyms[lower]:
                if higher not in steps:
                    steps[higher] = steps[lower] + 1
                    queue.append(higher)
        self._ancestors[sense] = steps
        return steps

    def _list_synsets(self, word: str, letter: str = "") -> str:
        """The word's synsets, each as the letter of its part of speech and its number."""
        senses = ""
        lines = _core.sorted_lines(self._indexes, f"{word} {letter}") if word else ""
        for line in lines.splitlines():
            _, part, count, rest = line.split(" ", 3)
            numbers = rest.rstrip()[-9 * int(count) :]
            if not _NUMBERS.fullmatch(numbers):
                raise InputError(f"{self.place}: the entry of {word!r} is damaged. {_REMEDY}")
            senses += numbers.replace(" ", f" {part}")
        return senses

    def _members(self, part: str, number: str) -> list[str]:
        try:
            _, _, _, count, rest = _core.sorted_lines(self._synsets[part], number).split(" ", 4)
            words = rest.split(" ", 2 * int(count, 16))[:-1:2]
        except ValueError:
            raise InputError(
                f"{self.place}: data.{part} lacks the synset {number} that its index names. "
                f"{_REMEDY}"
            ) from None
        return [word.partition("(")[0] for word in words] if part == "adj" else words

    @cached_property
    def _irregular(self) -> dict[str, list[str]]:
        irregular: dict[str, list[str]] = {}
        for form, *bases in chain.from_iterable(self._exceptions.values()):
            irregular.setdefault(form, []).extend(bases)
        return irregular

    @cached_property
    def _irregular_by_part(self) -> dict[str, dict[str, list[str]]]:
        return {p: {row[0]: row[1:] for row in rows} for p, rows in self._exceptions.items()}

    @cached_property
    def _synsets(self) -> dict[str, list[bytes]]:
        return {part: [self._read(f"data.{part}")] for part in _PARTS}

    def _read_index(self, part: str) -> bytes:
        content = self._read(f"index.{part}")
        sound = _SOUND_LINES.match(content)
        if (end := sound.end() if sound else 0) < len(content) or not content:
            cause = "this is no index entry" if b"\n" in content[end:] else "the file is cut short"
            line = content.count(b"\n", 0, end) + 1
            file = Path(self.place, f"index.{part}")
            raise InputError(f"{file}, line {line}: {cause}. {_REMEDY}")
        return content

    def _read(self, name: str) -> bytes:
        place = Path(self.place)
        try:
            if place.is_file():
                content = _read_member(place, name)
            else:  # Princeton's archive has the files in dict/
                inner = place / "dict"
                content = ((inner if inner.is_dir() else place) / name).read_bytes()
        except OSError as error:
            missing = place / name if place.is_dir() else place
            raise InputError(f"{missing}: {error.strerror}. {_REMEDY}") from error
        content = content.removeprefix(b"\xef\xbb\xbf")
        return content.replace(b"\r\n", b"\n") if b"\r" in content else content


read_wordnet = cache_by_file(WordNet)


def _detach_endings(word: str, part: str) -> list[str]:
    if not word.endswith(_SUFFIXES[part]):
        return []
    return [word.removesuffix(s) + ending for s, ending in _NLTK_ENDINGS[part] if word.endswith(s)]


def _read_member(path: Path, name: str) -> bytes:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if Path(member.filename).name == name and member.file_size <= _LARGEST_FILE:
                    return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is no readable zip archive ({error}). {_REMEDY}") from error
    raise InputError(f"{path} holds no {name}. {_REMEDY}")


def find_wordnet() -> str | None:
    """Find WordNet: in $WNSEARCHDIR if that is set, else our copy, the system's or NLTK's."""
    if named := os.environ.get("WNSEARCHDIR"):
        return named
    return next((str(place) for place in _usual_places() if _holds_wordnet(place)), None)


def fetch_wordnet(source: str = WORDNET_URL) -> Path:
    """Check the zip archive at a URL or path, and save it where `find_wordnet` looks first."""
    from tempfile import TemporaryDirectory

    content = _download(source)
    with TemporaryDirectory() as folder:
        trial = Path(folder, "wordnet.zip")
        trial.write_bytes(content)
        try:
            WordNet(str(trial)).nltk_synonyms("good")  # reads every file
        except InputError as error:
            cause = str(error).replace(str(trial), source).rpartition(". ")[0]
            raise InputError(f"{cause}. Name a zip archive of WordNet with --from.") from error
    target = _own_place()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make {target.parent}: {error.strerror}. Set XDG_DATA_HOME to another place."
        ) from error
    with atomic_write(str(target)) as stream:
        stream.write(content)
    return target


def _download(source: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import urlopen

    is_url = source.startswith(("https://", "http://"))
    try:
        stream: BinaryIO = urlopen(source, timeout=_TIMEOUT) if is_url else open_bytes(source)
        with stream:
            content = stream.read(_LARGEST_ARCHIVE + 1)
    except (OSError, HTTPException) as error:
        raise InputError(
            f"Cannot fetch {source}: {getattr(error, 'reason', error)}. Download it elsewhere and "
            "name the file with --from, or install your system's package (Debian: wordnet-base)."
        ) from error
    if len(content) > _LARGEST_ARCHIVE:
        raise InputError(
            f"{source} is over the limit of {_LARGEST_ARCHIVE // 10**6} MB. Name a zip archive "
            "of WordNet's database alone."
        )
    return content


def _own_place() -> Path:
    home = os.environ.get("XDG_DATA_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(home or _home() / ".local" / "share", "mtgauge", "wordnet.zip")


def _home() -> Path:
    return expand_home("~")  # Path.home() fails where there is none


def _usual_places() -> Iterator[Path]:
    yield _own_place()
    yield from (Path(folder, "wordnet") for folder in SYSTEM_FOLDERS)
    named = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
    parents = [str(_home()), *(sys.prefix + inner for inner in ("", "/share", "/lib"))]
    parents += filter(None, [os.environ.get("APPDATA"), *SYSTEM_FOLDERS])
    for folder in [*named, *(f"{parent}/nltk_data" for parent in parents)]:
        yield from (Path(folder, "corpora", name) for name in ("wordnet", "wordnet.zip"))


def _holds_wordnet(place: Path) -> bool:
    return os.access(place if place.suffix == ".zip" else place / "index.noun", os.R_OK)
