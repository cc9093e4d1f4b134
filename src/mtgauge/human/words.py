"""Which words of a text a rater marked."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import lru_cache

import regex

from mtgauge.judgments import ErrorSpan, Judgment
from mtgauge.text.scripts import UNSPACED

# Where spaces do not separate words, each character counts as one. So does each punctuation mark.
_LETTERS = rf"[\w--[{UNSPACED}]]+"
_WORD = regex.compile(rf"{_LETTERS}(?:(?:['’-]|(?<=\d)[.,](?=\d)){_LETTERS})*|(?=\S)\X", regex.V1)

Word = tuple[str, int]
"""A word of the target or the source, an omission, or an error elsewhere; and its number."""


@lru_cache(maxsize=256)
def _edges(text: str) -> tuple[list[int], list[int]]:
    spans = [match.span() for match in _WORD.finditer(text)]
    return [start for start, _ in spans], [end for _, end in spans]


def word_count(text: str) -> int:
    return len(_edges(text)[0])


def marked_words(row: Judgment, spans: list[ErrorSpan]) -> Iterator[tuple[ErrorSpan, list[Word]]]:
    """Each span with the words that it touches. An omission or a span without words is one."""
    counts = {"omission": 0, "elsewhere": 0}
    for span in spans:
        text = row.source if span.side == "source" else row.target
        touched = range(0)
        if text and not span.omission and span.start is not None and span.end is not None:
            starts, ends = _edges(text)
            touched = range(bisect_right(ends, span.start), bisect_left(starts, span.end))
        if touched:
            yield span, [(span.side, number) for number in touched]
        else:
            kind = "omission" if span.omission else "elsewhere"
            counts[kind] += 1
            yield span, [(kind, counts[kind])]
