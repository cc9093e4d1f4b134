"""Figures that stand for a set of segments, so that a page can open exactly those."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mtgauge.render.tables import Number


@dataclass(frozen=True)
class Selection:
    """Segments by position from 0, with what to show first and highlight in them.

    The cause is a class of error, a check, an n-gram, `words` of the reference by segment, or the
    label of errors that people `marked`.
    """

    label: str
    segments: Sequence[int]
    system: str | None = None
    other_system: str | None = None
    error_class: str | None = None
    check: str | None = None
    ngram: Sequence[str] = ()
    words: Mapping[int, Sequence[int]] = field(default_factory=dict)
    marked: str | None = None


class Linked(Number):
    """A number that a page turns into a link to its `selection`. Other formats only print it."""

    selection: Selection


def link(number: Number, selection: Selection) -> Number:
    if not selection.segments:
        return number
    result = Linked(*number)
    result.selection = selection
    return result


def count(value: int) -> Number:
    return Number(value, f"{value:,}")
