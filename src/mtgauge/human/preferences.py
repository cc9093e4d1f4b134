"""Rankings, taken apart into pairs."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from mtgauge.judgments import Judgment, Judgments, Segment


class Preference(NamedTuple):
    """A rater put `better` above `worse`, or if `is_tie` beside it."""

    segment: Segment
    rater: str
    better: str
    worse: str
    is_tie: bool


def preferences(judgments: Judgments) -> Iterator[Preference]:
    """Every two systems that were ranked together. Those with the same output tie."""
    for rows in screens(judgments.credited()):
        for one, other in combinations(sorted(rows, key=lambda row: row.rank or 0), 2):
            if one.system != other.system:
                is_tie = one.rank == other.rank
                yield Preference(one.segment, one.rater, one.system, other.system, is_tie)


def screens(rows: Iterable[Judgment]) -> list[list[Judgment]]:
    """The ranked rows, in groups that were ranked against each other."""
    groups: dict[object, list[Judgment]] = {}
    for row in rows:
        if row.rank is not None:
            groups.setdefault((row.screen, row.segment, row.rater, row.criterion), []).append(row)
    return list(groups.values())
