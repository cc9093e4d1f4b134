"""WordNet's database files, in a folder or a zip archive.

Their lines are sorted, so a word is found by bisection and only its own lines are parsed.
"""

import re
from functools import cached_property
from itertools import chain
from pathlib import Path

from mtgauge import _core
from mtgauge.exceptions import InputError
from mtgauge.formats.resources import digest, remembered
from mtgauge.text.synonyms import ENDINGS, senses_with_base_form

_PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
FILES = {letter: part for part, letter in _PARTS.items()}
_NLTK_ENDINGS = ENDINGS | {"noun": [*ENDINGS["noun"], ("ves", "f")]}
_SUFFIXES = {part: tuple(suffix for suffix, _ in rules) for part, rules in _NLTK_ENDINGS.items()}
# The licence at the top of a file is indented.
_SOUND_LINES = re.compile(rb"(?:  .*+\n)*+(?:[!-~]++ [nvar] [0-9]{1,4}+ .*+\n)*+")
_NUMBERS = re.compile(r"(?: [0-9]{8})+")
_LARGEST_FILE = 100_000_000
_REMEDY = "Name a folder or zip file with WordNet's database, or run: mtgauge wordnet fetch"


class WordNet:
    def __init__(self, place: str) -> None:
        self.place = place
        self._indexes = [self._read_index(part) for part in _PARTS]
        exceptions = [self._read(f"{part}.exc") for part in _PARTS]
        self.name = f"wordnet:{digest([*self._indexes, *exceptions])}"
        self._exceptions = {
            part: [row for row in map(str.split, content.decode("latin-1").splitlines()) if row]
            for part, content in zip(_PARTS, exceptions, strict=True)
        }

    def senses(self, word: str) -> str:
        return senses_with_base_form(word, self._listed, self._irregular)

    def nltk_synonyms(self, word: str) -> set[str]:
        """The single words, with their capitals, in the synsets that NLTK finds for `word`."""
        senses = self._listed(word)
        for part, letter in _PARTS.items():
            for base in self._irregular_by_part[part].get(word) or _detached(word, part):
                senses += self._listed(base, letter)
        members = (self._members(FILES[sense[0]], sense[1:]) for sense in set(senses.split()))
        return {synonym for synonym in chain.from_iterable(members) if "_" not in synonym}

    def _listed(self, word: str, letter: str = "") -> str:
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
                content = _unzipped(place, name)
            else:  # Princeton's archive has the files in dict/
                inner = place / "dict"
                content = ((inner if inner.is_dir() else place) / name).read_bytes()
        except OSError as error:
            missing = place / name if place.is_dir() else place
            raise InputError(f"{missing}: {error.strerror}. {_REMEDY}") from error
        content = content.removeprefix(b"\xef\xbb\xbf")
        return content.replace(b"\r\n", b"\n") if b"\r" in content else content


read_wordnet = remembered(WordNet)


def _detached(word: str, part: str) -> list[str]:
    if not word.endswith(_SUFFIXES[part]):
        return []
    return [word.removesuffix(s) + ending for s, ending in _NLTK_ENDINGS[part] if word.endswith(s)]


def _unzipped(path: Path, name: str) -> bytes:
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
