"""The phrase pairs that agree with a word alignment (Koehn, Och and Marcu 2003)."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from mtgauge.formats.phrase_table import Links, Phrase

MONOTONE, SWAP, DISCONTINUOUS = range(3)


class SentencePair(NamedTuple):
    source: Phrase
    target: Phrase
    links: Links


class Occurrence(NamedTuple):
    """`links` count from the phrases' starts. The orientations are towards their neighbours."""

    source: Phrase
    target: Phrase
    links: Links
    backward: int
    forward: int


def extract(pair: SentencePair, longest: int) -> Iterator[Occurrence]:
    """Each pair of up to `longest` words a side with a link inside it, and none that leaves it."""
    source, target, links = pair
    partners: list[list[int]] = [[] for _ in source]
    for i, j in links:
        partners[i].append(j)
    linked = {j for _, j in links}
    points = {*links, (-1, -1), (len(source), len(target))}  # the sentences' ends are aligned too
    for start in range(len(source)):
        inside: list[tuple[int, int]] = []
        for end in range(start + 1, min(start + longest, len(source)) + 1):
            inside += [(end - 1, j) for j in partners[end - 1]]
            if not inside:
                continue
            first, last = min(j for _, j in inside), max(j for _, j in inside)
            if last - first >= longest or sum(first <= j <= last for _, j in links) > len(inside):
                continue
            for left, right in _widened(first, last + 1, linked, len(target), longest):
                yield Occurrence(
                    source[start:end],
                    target[left:right],
                    tuple((i - start, j - left) for i, j in inside),
                    _orientation((start - 1, left - 1) in points, (end, left - 1) in points),
                    _orientation((end, right) in points, (start - 1, right) in points),
                )


def _widened(
    start: int, end: int, linked: Set[int], length: int, longest: int
) -> Iterator[tuple[int, int]]:
    """The span, and each that adds only words without a link to it."""
    for left in range(start, max(end - longest, 0) - 1, -1):
        if left < start and left in linked:
            return
        for right in range(end, min(left + longest, length) + 1):
            if right > end and right - 1 in linked:
                break
            yield left, right


def _orientation(continues: bool, turns_back: bool) -> int:
    """By the links at the two corners that the neighbouring target word touches."""
    return DISCONTINUOUS if continues == turns_back else MONOTONE if continues else SWAP
