"""What a page is made of. `templates/blocks.html` has a macro for each kind."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from mtgauge.analysis.sentences import Profile
from mtgauge.render.links import Linked, Selection
from mtgauge.render.tables import Table


@dataclass(frozen=True)
class Lead:
    """A paragraph that stands out."""

    text: str


class ProseTable(Table):
    """A table of sentences, whose cells wrap."""


@dataclass(frozen=True)
class IntervalTable(Table):
    """A table with each row's score and interval drawn in it, so that the two are always in line.

    `places` has each row's low, score and high, and `ticks` the labels of the axis. Both are in per
    cent of the width.
    """

    places: Sequence[tuple[float, float, float]] = ()
    ticks: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Profiles:
    """What is to be said of each system, if anything. The first `open` are unfolded."""

    profiles: Sequence[Profile]
    open: int


@dataclass(frozen=True)
class PairReports:
    """Each language pair's verdict, and its whole page as gzip in base 64, where it has one."""

    verdicts: Mapping[str, str]
    pages: Mapping[str, str]


@dataclass(frozen=True)
class Notes:
    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Definitions:
    terms: Mapping[str, str]


@dataclass(frozen=True)
class Copyable:
    """Text with a button that copies it."""

    text: str
    is_code: bool = False


@dataclass(frozen=True)
class Chart:
    """A picture. `svg` is trusted markup from `charts`, and `description` is for screen readers."""

    svg: str
    description: str


@dataclass(frozen=True)
class Columns:
    """Parts side by side, where there is room."""

    parts: Sequence["Part"]


@dataclass(frozen=True)
class Fold:
    title: str
    parts: Sequence["Part"]


@dataclass(frozen=True)
class Switch:
    """A menu that shows one of several alternatives."""

    label: str
    options: Mapping[str, Sequence["Part"]]


@dataclass(frozen=True)
class SegmentBrowser:
    """Where the segments appear."""


Part: TypeAlias = (
    str
    | Table
    | Lead
    | Notes
    | Definitions
    | Copyable
    | Chart
    | Columns
    | Fold
    | Switch
    | SegmentBrowser
    | PairReports
    | Profiles
)


def warning_notes(warnings: Sequence[str]) -> list[Part]:
    """Make the box that lists the warnings, or nothing if there are none."""
    return [Notes("Bear in mind", warnings)] if warnings else []


def leaves(parts: Sequence[Part]) -> Iterator[Part]:
    """Yield the parts that hold no others."""
    for part in parts:
        if isinstance(part, Columns | Fold):
            yield from leaves(part.parts)
        elif isinstance(part, Switch):
            for option in part.options.values():
                yield from leaves(option)
        else:
            yield part


def selections_in(part: Part) -> Iterator[Selection]:
    if isinstance(part, Table):
        yield from (c.selection for row in part.rows for c in row if isinstance(c, Linked))
    elif isinstance(part, Profiles):
        sentences = (sentence for own in part.profiles for sentence in own.sentences)
        yield from (own for sentence in sentences for own in sentence.lists.values())
