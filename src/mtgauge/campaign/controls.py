"""Degraded copies of outputs, which an attentive rater finds worse than their originals."""

from collections.abc import Sequence
from random import Random

import regex

from mtgauge.campaign.material import Segment, Text
from mtgauge.text.scripts import count_unspaced

_FEWEST_WORDS = 4
_SHARE_REPLACED = 0.3
_TRIES = 20

_WORD = regex.compile(r"\S+")
_GRAPHEME = regex.compile(r"(?!\s)\X")


def degraded(
    segment: Segment, system: str, donors: Sequence[Segment], random: Random
) -> Text | None:
    """With a run of words from another segment in place of its own. None if it is too short.

    The first and the last word stay, so that neither capitals nor punctuation give it away.
    """
    text, tags = segment.outputs[system]
    words = _places(text)
    if len(words) < _FEWEST_WORDS:
        return None
    count = max(2, round(_SHARE_REPLACED * len(words)))
    for _ in range(_TRIES):
        donor = random.choice(donors)
        other = donor.outputs[system].text
        supply = _places(other)[1:-1]
        if donor is segment or len(supply) < 2:
            continue
        start, end = _run(words[1:-1], count, random)
        foreign = other[slice(*_run(supply, count, random))]
        changed = text[:start] + foreign + text[end:]
        if all(changed != output.text for output in segment.sharers):
            shift = len(changed) - len(text)
            moved = ((at + shift if at >= end else min(at, start), label) for at, label in tags)
            return Text(changed, tuple(moved))
    return None


def _places(text: str) -> list[tuple[int, int]]:
    unit = _GRAPHEME if count_unspaced(text) > len(text.split()) else _WORD
    return [match.span() for match in unit.finditer(text)]


def _run(places: Sequence[tuple[int, int]], count: int, random: Random) -> tuple[int, int]:
    count = min(count, len(places))
    first = random.randrange(len(places) - count + 1)
    return places[first][0], places[first + count - 1][1]
