"""Finding whole words and phrases, in any letter case. `*` at an end stands for more letters."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from mtgauge.suites.verdicts import Finds, Rows
from mtgauge.text.scripts import UNSPACED

# Scripts without spaces have no edges of words to respect.
_LETTER = regex.compile(rf"(?![{UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}]")
_WORD = regex.compile(r"[\p{L}\p{M}]+")


class Phrase(NamedTuple):
    """An edge is closed if no letter may stand next to it."""

    text: str
    closed_before: bool
    closed_after: bool
    typed: str


def find_words(lists: Sequence[Sequence[str]], rows: Rows) -> Finds:
    """For each text, the first entry of its row's list that it holds. Texts must be `folded`."""
    found: Finds = []
    for words, texts in zip(lists, rows, strict=True):
        phrases = list(map(phrase, words))
        for text in texts:
            for wanted in phrases:
                if wanted[0] in text and stands_in(wanted, text):
                    found.append(wanted.typed)
                    break
            else:
                found.append(None)
    return found


def folded(text: str) -> str:
    """In lower case, with plain spaces and apostrophes. ß stays: Maße is not Masse."""
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    return text.replace("İ", "i").lower().replace("’", "'")  # İ would keep a dot of its own


def lemmatized(text: str, lemma: Callable[[str], str]) -> str:
    return folded(_WORD.sub(lambda word: lemma(word[0]), text))


@lru_cache(1 << 16)
def phrase(typed: str) -> Phrase:
    text = folded(unicodedata.normalize("NFC", typed.strip("*") or typed))
    before = not typed.startswith("*") and _is_letter(text[:1])
    return Phrase(text, before, not typed.endswith("*") and _is_letter(text[-1:]), typed)


def stands_in(wanted: Phrase, text: str) -> bool:
    needle, closed_before, closed_after, _ = wanted
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        if not (closed_before and start and _goes_on(text, start, -1)) and not (
            closed_after and _goes_on(text, end - 1, 1)
        ):
            return True
        start = text.find(needle, start + 1)
    return False


def _goes_on(text: str, edge: int, step: int) -> bool:
    """Whether the word goes on beyond the character at `edge`. So does 3 in 3.5 and in 3,000."""
    beside = text[edge + step : edge + step + 1]
    if beside in (".", ",") and text[edge].isdigit():
        return text[edge + 2 * step : edge + 2 * step + 1].isdigit()
    return _is_letter(beside)


@cache
def _is_letter(character: str) -> bool:
    return bool(_LETTER.match(character))
