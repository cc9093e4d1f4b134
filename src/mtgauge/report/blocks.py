"""What a page is made of. `templates/blocks.html` has a macro for each kind."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from mtgauge.render.tables import Table


@dataclass(frozen=True)
class Lead:
    """A paragraph that stands out."""

    text: str


class ProseTable(Table):
    """A table of sentences, whose cells wrap."""


@dataclass(frozen=True)
class HeatMap(Table):
    """A table whose columns are language pairs. `shades` are from 0 to 1, by row and column."""

    shades: Mapping[tuple[int, int], float] = field(default_factory=dict)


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
    """`svg` is trusted markup from `charts`. `description` is read to those who cannot see it."""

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
)


def tables_in(parts: Sequence[Part]) -> Iterator[Table]:
    for part in parts:
        if isinstance(part, Table):
            yield part
        elif isinstance(part, Columns | Fold):
            yield from tables_in(part.parts)
        elif isinstance(part, Switch):
            for option in part.options.values():
                yield from tables_in(option)
