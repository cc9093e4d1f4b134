"""Synonyms, paraphrases, function words and abbreviations: the user's own, and Meteor's."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress, count, repeat
from pathlib import Path
from typing import Protocol

from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.io.resources import cache_by_file, digest, digest_of_lines
from mtgauge.text.columns import without_blank_end
from mtgauge.text.links import Paraphrases, Phrase

# Synonyms as Meteor sees them: words that share a sense, or whose base forms do.

# WordNet's rules of detachment, by part of speech.
ENDINGS = {
    "noun": [
        *[("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh")],
        *[("men", "man"), ("ies", "y")],
    ],
    "verb": [
        *[("s", ""), ("ies", "y"), ("es", "e"), ("es", "")],
        *[("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    ],
    "adj": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "adv": [],
}
_ALL_ENDINGS = list(dict.fromkeys(rule for rules in ENDINGS.values() for rule in rules))
_BY_LAST_LETTER = {
    suffix[-1]: [rule for rule in _ALL_ENDINGS if rule[0][-1] == suffix[-1]]
    for suffix, _ in _ALL_ENDINGS
}

_BATCH = 3 * 5_000
_LAYOUT = "Each entry is three lines: a probability, a phrase and its paraphrase."


class Thesaurus(Protocol):
    @property
    def name(self) -> str:
        """Its kind and a digest of its content."""

    def senses(self, word: str) -> str:
        """A name for each of the word's senses, with spaces between them."""


def senses_with_base_form(
    word: str, listed: Callable[[str], str], irregular: Mapping[str, Sequence[str]]
) -> str:
    """The senses `listed` under an English word and under its base form."""
    if word in irregular:
        return " ".join(map(listed, (word, *irregular[word])))
    if len(word) >= 3 and not word.endswith("ss"):
        for suffix, ending in _BY_LAST_LETTER.get(word[-1], ()):
            if word.endswith(suffix) and (senses := listed(word.removesuffix(suffix) + ending)):
                return f"{listed(word)} {senses}"
    return listed(word)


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


read_synonym_list = cache_by_file(SynonymList)
read_meteor_synonyms = cache_by_file(MeteorSynonyms)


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
    lines = without_blank_end(read_lines(path))
    if len(lines) % 2 or not lines:
        raise InputError(
            f"{path}, line {len(lines)}: the last word lacks its second line. Copy the file from "
            "Meteor again."
        )
    return lines


# Paraphrase tables in Meteor's format: a line each for probability, phrase and paraphrase.


class ParaphraseTable:
    """A paraphrase table that is searched on demand, as Meteor's has five million entries."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._lines = read_lines(path)
        self._length = len(self._lines)
        while self._length and not self._lines[self._length - 1]:
            self._length -= 1
        self._longest = 0  # phrase, in words
        self.name = digest(self._check_batch(*batch) for batch in self._batches())
        if self._length % 3 or not self._length:
            raise InputError(f"{path}, line {self._length}: the entry is cut short. {_LAYOUT}")

    def within(self, texts: Iterable[Sequence[str]], *, both: bool = True) -> Paraphrases:
        """The entries whose phrase occurs in the words of `texts`; with `both`, the other too."""
        sought = {
            " ".join(words[start:end])
            for words in texts
            for start in range(len(words))
            for end in range(start + 1, min(len(words), start + self._longest) + 1)
        }
        table: dict[Phrase, dict[Phrase, float]] = {}
        for _, lines in self._batches():
            for n in compress(count(0, 3), map(sought.__contains__, lines[1::3])):
                probability, phrase, other = lines[n : n + 3]
                if other in sought or not both:
                    entries = table.setdefault(tuple(phrase.split()), {})
                    entries[tuple(other.split())] = float(probability)
        return table

    def _batches(self) -> Iterator[tuple[int, Sequence[str]]]:
        for start in range(0, self._length, _BATCH):
            yield start, _uniform(self._lines[start : min(start + _BATCH, self._length)])

    def _check_batch(self, start: int, lines: Sequence[str]) -> bytes:
        wrong = [3 * n for n, text in enumerate(lines[::3]) if not _is_probability(text)]
        if "" in lines or wrong:
            at = min([*wrong, *(n for n, line in enumerate(lines) if not line)])
            cause = f"{lines[at][:40]!r} is no probability" if lines[at] else "the line is empty"
            raise InputError(f"{self._path}, line {start + at + 1}: {cause}. {_LAYOUT}")
        self._longest = max(self._longest, 1 + max(map(str.count, lines, repeat(" "))))
        return "\n".join(lines).encode()


read_paraphrases = cache_by_file(ParaphraseTable)


def _is_probability(text: str) -> bool:
    try:
        return 0 < float(text) < float("inf")  # Meteor's own table has some above 1
    except ValueError:
        return False


def _uniform(lines: Sequence[str]) -> list[str]:
    """Put the lines in lower case, with single spaces."""
    text = "\n".join(lines).lower()
    is_uneven = text.startswith(" ") or any(gap in text for gap in ("  ", "\t", "\n "))
    return [" ".join(p.split()) for p in text.split("\n")] if is_uneven else text.split("\n")
