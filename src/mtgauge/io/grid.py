"""What the second stage of input gives: rows of text, of which no meaning is known yet."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count

MOST_COLUMNS = 1000
MOST_CELLS = 10_000_000  # in a table that is mostly empty
_LONG = 100_000  # rows


class Merge(NamedTuple):
    """A cell that spans the rows `first` to `last`. Its column counts in the grid's rows."""

    first: int
    last: int
    column: int


class Grid(NamedTuple):
    """Rows that are not empty, and their numbers. `header` is set if the format keeps it apart.

    The last fields are a sheet's: the empty columns before its rows begin, the cells that span
    rows, and the cells that hold an error, such as "B3 (#N/A)".
    """

    name: str
    format: str
    unit: str
    rows: Sequence[list[str]]
    lines: Sequence[int]
    header: list[str] | None = None
    indent: int = 0
    merges: Sequence[Merge] = ()
    errors: Sequence[str] = ()


def filled_rows(
    numbered: Iterable[tuple[int, Iterable[str]]],
) -> tuple[list[list[str]], list[int]]:
    """Keep the rows that hold anything. Give them, trimmed, and their numbers."""
    rows, lines = list[list[str]](), list[int]()
    shared: dict[str, str] = {}
    for line, cells in numbered:
        if any(row := list(map(str.strip, cells))):
            # In a long table most cells repeat, and would take most of the memory.
            rows.append(row if len(rows) <= _LONG else list(map(shared.setdefault, row, row)))
            lines.append(line)
    return rows, lines


def column_letters(at: int) -> str:
    """Give a spreadsheet's letters for a column that is counted from 0."""
    return (column_letters(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)


def check_extent(name: str, height: int, width: int, stored: int) -> None:
    """Refuse a table that is too wide, or whose few `stored` cells lie too far apart."""
    if width > MOST_COLUMNS or height * width > max(MOST_CELLS, 10 * stored):
        raise InputError(
            f"{name} spans {format_count(height, 'row')} and {width:,} columns. The limits are "
            f"{MOST_COLUMNS:,} columns, and {MOST_CELLS:,} cells if most are empty. Delete what is "
            "not the table."
        )
