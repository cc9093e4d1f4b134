"""What the readers of judgments share: a table with named columns, and checks of its cells."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self, TypeVar
from unicodedata import normalize

from mtgauge.exceptions import InputError
from mtgauge.feedback import track, warn
from mtgauge.io.table import TextTable, parse_number, plain_title
from mtgauge.judgments import SEVERITIES, ErrorSpan, Judgment, Scale, Segment
from mtgauge.phrases import join_names

T = TypeVar("T")

PER_CENT: Scale = (0, 100)
CONTROLS = "degraded controls"


@dataclass(frozen=True)
class Reading:
    """What the user said of the files, and the count of what is left out of them all."""

    scale: Scale | None = None
    severities: Collection[str] = ()
    criterion: str | None = None
    items: TextTable | None = None
    documents: Sequence[str] | None = None
    files: Sequence[str] = ()
    left_out: Counter[str] = field(default_factory=Counter)
    expected: Counter[str] = field(default_factory=Counter)  # the part that our campaigns plant

    def severity(self, text: str, place: str) -> str:
        name = normalize("NFKC", text).strip().rstrip(".").lower()
        if name not in SEVERITIES and name not in self.severities:
            remedy = f", or give it a weight, as in --error-weight {name}=10" if name else ""
            raise InputError(
                f"{place}: the severity {text[:40]!r} is unknown. Write critical, major, minor or "
                f"neutral{remedy}."
            )
        return name


class Sheet:
    """A table whose columns are found by any of several plain titles."""

    def __init__(self, table: TextTable) -> None:
        self.table = table
        self.name = table.name
        self.titles = [plain_title(title) for title in table.header or ()]

    def __len__(self) -> int:
        return len(self.table.lines)

    def tracked(self, rows: Iterable[T]) -> Iterator[T]:
        """One of `rows` for each of the table's, with progress."""
        return track(rows, f"Reading {self.name}", len(self))

    def place(self, row: int) -> str:
        return self.table.place(row)

    def column(self, titles: str) -> Sequence[str] | None:
        """The column with the first of these titles, which spaces separate, that is there."""
        at = self._position(titles)
        return None if at is None else self.table.columns[at]

    def heading(self, titles: str) -> str:
        """The title of that column as it was written, or nothing."""
        at = self._position(titles)
        return "" if at is None or self.table.header is None else self.table.header[at]

    def _position(self, titles: str) -> int | None:
        title = next((title for title in titles.split() if title in self.titles), None)
        places = [at for at, own in enumerate(self.titles) if own == title]
        self.check_alike(places, str(title))
        return places[0] if places else None

    def check_alike(self, places: Sequence[int], role: str) -> None:
        """Of columns that have one role, only one would be read."""
        columns, header = self.table.columns, self.table.header or ()
        if any(columns[at] != columns[places[0]] for at in places[1:]):
            raise InputError(
                f"{self.name}: the columns {join_names(repr(header[at]) for at in places)} each "
                f"give the {role}. Keep one. Give each rater and system rows of their own."
            )

    def optional(self, titles: str) -> Sequence[str]:
        return self.column(titles) or [""] * len(self)

    def required(self, titles: str) -> Sequence[str]:
        """A column that is there, and filled in every row."""
        column, name = self.column(titles), titles.split()[0]
        if column is None:
            raise InputError(
                f"{self.name} has no column {name!r}, only {join_names(self.table.header or ())}. "
                "Add it, or rename the one that is meant."
            )
        if "" in column:
            raise InputError(
                f"{self.place(column.index(''))}: the {name} is empty. Give it on every row."
            )
        return column

    def numbers(self, cells: Sequence[str], scale: Scale | None = None) -> list[float | None]:
        """Each cell's number; None where it is empty."""
        parsed: dict[str, float | None] = {}
        for row, cell in enumerate(cells):
            if cell not in parsed:
                parsed[cell] = parse_number(cell.removesuffix("%").rstrip(), self.place(row))
                check_score(parsed[cell], scale, self.place(row))
        return [parsed[cell] for cell in cells]

    def only(self, rows: Sequence[int]) -> Self:
        return type(self)(self.table.only(rows))


def check_score(score: float | None, scale: Scale | None, place: str) -> None:
    if score is not None and scale is not None and not scale[0] <= score <= scale[1]:
        raise InputError(
            f"{place}: the score {score:g} is off the scale of {scale[0]:g} to {scale[1]:g}. "
            "Correct it, or name the scale with --scale LOW-HIGH."
        )


def check_span(span: ErrorSpan, source: str | None, target: str | None, place: str) -> None:
    if span.start is None and span.end is None:
        return
    text = source if span.side == "source" else target
    if span.start is None or span.end is None or not 0 <= span.start <= span.end:
        cause = "has no start or end, or ends before it starts"
    elif text is not None and span.end > len(text):
        cause = f"lies outside its text of {len(text):,} characters"
    else:
        return
    raise InputError(
        f"{place}: the span from {span.start} to {span.end} {cause}. Count characters from 0, "
        "up to but not including the end."
    )


def whole_number(cell: str) -> int | None:
    digits = re.sub(r"[.,]0+$", "", cell)
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def sharing_systems(name: str) -> list[str]:
    """WMT's tools join the systems that gave one output with "+", as in "a+b" but not "c+"."""
    return parts if all(parts := name.split("+")) else [name]


def segments_of(cells: Sequence[str], documents: Iterable[str] = ()) -> Sequence[Segment]:
    """Numbers if all cells are numbers from 1, and else ids; those of a document are its own."""
    pairs = list(zip(documents, cells, strict=False))
    distinct = {pair for pair in pairs if pair[0]}
    if len(distinct) > len({cell for _, cell in distinct}):
        ids = {pair: "{}:{}".format(*pair) for pair in set(pairs)}
        return [ids[pair] for pair in pairs]
    numbers = {cell: number for cell in set(cells) if (number := whole_number(cell))}
    return [numbers[cell] for cell in cells] if numbers.keys() == set(cells) else cells


def with_shared_segments(rows: list[Judgment]) -> list[Judgment]:
    """For the rows of several files, of which `segments_of` has seen one at a time."""
    if _are_counted_by_document(rows):
        return [row._replace(segment=_in_document(row)) for row in rows]
    if all(row.segment != "0" for row in rows):
        return rows
    # One file counts from 0, so its numbers are ids. Those of the others must match them.
    return [row._replace(segment=str(row.segment)) for row in rows]


def _are_counted_by_document(rows: Iterable[Judgment]) -> bool:
    """With the same source, two documents' names for a segment are taken for one document's."""
    first: dict[Segment, Judgment] = {}
    for row in (row for row in rows if row.document):
        if row.segment == _in_document(row):
            return True
        other = first.setdefault(row.segment, row)
        if other.document != row.document and not (row.source and row.source == other.source):
            warn(
                f"Segment {row.segment} is in the documents {other.document!r} and "
                f"{row.document!r}, so each document is taken to count its own. If they are one "
                "document, give it the same name in all files."
            )
            return True
    return False


def _in_document(row: Judgment) -> str:
    prefix = f"{row.document}:" if row.document else ""
    return prefix + str(row.segment).removeprefix(prefix)
