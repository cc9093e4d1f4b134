"""WordNet's database files, in a folder or a zip archive.

Their lines are sorted, so a word is found by bisection and only its own lines are parsed.
"""

import re
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.formats.resources import digest, remembered
from mtgauge.text.synonyms import ENDINGS, senses_with_base_form

_PARTS = {"noun": b"n", "verb": b"v", "adj": b"a", "adv": b"r"}
_NLTK_ENDINGS = ENDINGS | {"noun": [*ENDINGS["noun"], ("ves", "f")]}
_NO_ENTRY = re.compile(rb"\n(?![!-~]+ [nvar] [0-9]|  |\Z)")  # the licence's lines are indented
_LARGEST_FILE = 100_000_000
_REMEDY = "Name a folder or zip file with WordNet's database, or run: mtgauge wordnet fetch"


class WordNet:
    def __init__(self, place: str) -> None:
        self.place = place
        indexes = [self._read_index(part) for part in _PARTS]
        exceptions = {part: self._read(f"{part}.exc") for part in _PARTS}
        self.name = f"wordnet:{digest([*indexes, *exceptions.values()])}"
        self._index = sorted(b"".join(indexes).splitlines())
        self._irregular: dict[str, list[str]] = {}
        self._irregular_by_part: dict[str, dict[str, list[str]]] = {}
        for part, content in exceptions.items():
            rows = [row for line in content.decode("latin-1").splitlines() if (row := line.split())]
            self._irregular_by_part[part] = {form: bases for form, *bases in rows}
            for form, *bases in rows:
                self._irregular.setdefault(form, []).extend(bases)

    def senses(self, word: str) -> list[bytes]:
        return senses_with_base_form(word, self._listed, self._irregular)

    def nltk_synonyms(self, word: str) -> set[str]:
        """The single words, with their capitals, in the synsets that NLTK finds for `word`."""
        synonyms = set()
        for part, letter in _PARTS.items():
            bases = self._irregular_by_part[part].get(word) or [
                word.removesuffix(suffix) + ending
                for suffix, ending in _NLTK_ENDINGS[part]
                if word.endswith(suffix)
            ]
            for form in (word, *bases):
                for sense in self._listed(form, letter):
                    synonyms.update(self._members(part, sense[1:]))
        return {synonym for synonym in synonyms if "_" not in synonym}

    def _listed(self, word: str, part: bytes = b"") -> list[bytes]:
        """The word's synsets, each as the letter of its part of speech and its number."""
        key, senses = b"%s %s" % (word.encode(errors="replace"), part), []
        at = bisect_left(self._index, key)
        while word and at < len(self._index) and (line := self._index[at]).startswith(key):
            _, letter, count, *rest = line.split()
            numbers = rest[-int(count) :] if count.isdigit() else []
            if not numbers or len(b"".join(numbers)) != 8 * int(count):
                raise InputError(f"{self.place}: the entry of {word!r} is damaged. {_REMEDY}")
            senses += [letter + number for number in numbers]
            at += 1
        return senses

    def _members(self, part: str, number: bytes) -> list[str]:
        lines = self._synsets[part]
        try:
            found, _, _, count, rest = lines[bisect_left(lines, number)].split(b" ", 4)
            words = rest.decode().split(" ", 2 * int(count, 16))[:-1:2]
        except (IndexError, ValueError):
            found = None
        if found != number:
            raise InputError(
                f"{self.place}: data.{part} lacks the synset {number.decode('latin-1')} that its "
                f"index names. {_REMEDY}"
            )
        return [word.partition("(")[0] for word in words]

    @cached_property
    def _synsets(self) -> dict[str, list[bytes]]:
        return {part: sorted(self._read(f"data.{part}").splitlines()) for part in _PARTS}

    def _read_index(self, part: str) -> bytes:
        content = self._read(f"index.{part}")
        if wrong := _NO_ENTRY.search(b"\n" + content):
            line, cause = content.count(b"\n", 0, wrong.start()) + 1, "this is no index entry"
        elif not content.endswith(b"\n"):
            line, cause = content.count(b"\n") + 1, "the file is cut short"
        else:
            return content
        raise InputError(f"{Path(self.place, f'index.{part}')}, line {line}: {cause}. {_REMEDY}")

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
