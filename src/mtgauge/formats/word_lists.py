"""Lists of synonyms, function words and abbreviations: the user's own, and Meteor's."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.formats.resources import digest, digest_of_lines, remembered
from mtgauge.formats.text import read_lines
from mtgauge.text.synonyms import senses_with_base_form


class SynonymList:
    """One group of synonyms a line, in lower case here. `#` begins a line of comment.

    Tabs separate the members, or else semicolons, commas or spaces. They may be quoted.
    """

    def __init__(self, path: str) -> None:
        self.groups: list[list[str]] = []
        self._groups_of: dict[str, list[int]] = {}
        for number, line in enumerate(read_lines(path), 1):
            if not line or line.lstrip().startswith("#"):
                continue
            group = _members(line.lower(), f"{path}, line {number}")
            if len(group) < 2:
                raise InputError(
                    f"{path}, line {number}: {line[:60]!r} has no synonym. Give two or more on "
                    "each line, separated by commas."
                )
            for member in group:
                self._groups_of.setdefault(member, []).append(len(self.groups))
            self.groups.append(group)
        self.name = f"list:{digest_of_lines(map(chr(9).join, self.groups))}"

    def senses(self, word: str) -> str:
        return " ".join(map(str, self._groups_of.get(word, ())))


class MeteorSynonyms:
    """Meteor's `LANGUAGE.synsets`, with the `LANGUAGE.exceptions` beside it."""

    def __init__(self, path: str) -> None:
        exceptions = str(Path(path).with_suffix(".exceptions"))
        lines, pairs = _paired_lines(path), _paired_lines(exceptions)
        numbers = "\n".join(lines[1::2])
        if wrong := re.search(r"[^0-9 \n]", numbers):
            line = 2 * numbers.count("\n", 0, wrong.start()) + 2
            raise InputError(
                f"{path}, line {line}: expected the numbers of synsets. Copy the file from "
                "Meteor again."
            )
        self._listed = dict(zip(lines[::2], lines[1::2], strict=True))
        self._irregular: dict[str, list[str]] = {}
        for base, forms in zip(pairs[::2], pairs[1::2], strict=True):
            for form in forms.split():
                self._irregular.setdefault(form, []).append(base)
        self.name = f"meteor:{digest(chr(10).join(part).encode() for part in (lines, pairs))}"

    def senses(self, word: str) -> str:
        return senses_with_base_form(word, lambda form: self._listed.get(form, ""), self._irregular)


read_synonym_list = remembered(SynonymList)
read_meteor_synonyms = remembered(MeteorSynonyms)


def read_function_words(path: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, read_lines(path))))


def read_prefixes(path: str) -> dict[str, bool]:
    """Moses's non-breaking prefixes, each with whether it holds only before a number."""
    rows = [line.split() for line in read_lines(path)]
    return {row[0]: row[1:2] == ["#NUMERIC_ONLY#"] for row in rows if row and row[0][0] != "#"}


def _members(line: str, place: str) -> list[str]:
    separator = next((mark for mark in "\t;," if mark in line), " ")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{place}: {error}. Give one group of synonyms a line.") from error
    return [" ".join(cell.split()) for cell in cells if cell.strip()]


def _paired_lines(path: str) -> Sequence[str]:
    lines = list(read_lines(path))
    while lines and not lines[-1]:
        lines.pop()
    if len(lines) % 2 or not lines:
        raise InputError(
            f"{path}, line {len(lines)}: the last word lacks its second line. Copy the file from "
            "Meteor again."
        )
    return lines
