"""A table's cells as its format gives them, and where among them the header is."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count

IsName: TypeAlias = Callable[[str], bool]

MOST_COLUMNS = 1000
MOST_CELLS = 10_000_000  # in a table that is mostly empty
_MOST_TITLE_ROWS = 20
_LONG = 100_000  # rows


class NoSuchSheetError(InputError):
    """The sheet that was named may be meant for another of the command's workbooks."""


class Grid(NamedTuple):
    """Rows that are not empty, and their numbers. `header` is set if the format keeps it apart.

    `indent` counts the empty columns that a sheet has before the rows begin.
    """

    name: str
    format: str
    unit: str
    rows: Sequence[list[str]]
    lines: Sequence[int]
    header: list[str] | None = None
    indent: int = 0


def filled_rows(
    numbered: Iterable[tuple[int, Iterable[str]]],
) -> tuple[list[list[str]], list[int]]:
    """The rows that hold anything, trimmed, and their numbers."""
    rows, lines = list[list[str]](), list[int]()
    shared: dict[str, str] = {}
    for line, cells in numbered:
        if any(row := list(map(str.strip, cells))):
            # In a long table most cells repeat, and would take most of the memory.
            rows.append(row if len(rows) <= _LONG else list(map(shared.setdefault, row, row)))
            lines.append(line)
    return rows, lines


def column_letters(at: int) -> str:
    """What a spreadsheet calls the column, which is counted from 0."""
    return (column_letters(at // 26 - 1) if at >= 26 else "") + chr(ord("A") + at % 26)


def check_extent(name: str, height: int, width: int, stored: int) -> None:
    """Refuse a table that is too wide, or whose few `stored` cells lie too far apart."""
    if width > MOST_COLUMNS or height * width > max(MOST_CELLS, 10 * stored):
        raise InputError(
            f"{name} spans {format_count(height, 'row')} and {width:,} columns. The limits are "
            f"{MOST_COLUMNS:,} columns, and {MOST_CELLS:,} cells if most are empty. Delete what is "
            "not the table."
        )


def find_header(rows: Sequence[Sequence[str]], is_name: IsName) -> tuple[int, int]:
    """The row where the table begins, and the number of known names in it: 0 for no header."""
    top = rows[: _MOST_TITLE_ROWS + 1]
    widths = [sum(map(bool, row)) for row in top]
    best, most = 0, 0
    for at, row in enumerate(top):
        known = len(
            {cell.lower() for cell in row[:MOST_COLUMNS] if 0 < len(cell) < 100 and is_name(cell)}
        )
        # A text such as "Source" further down is no header if full rows stand above it.
        under_title = all(width < widths[at] for width in widths[:at])
        if known > most and (under_title or (known > 1 and at < 4)):
            best, most = at, known
    if not most:  # a title is then a line without separators, above rows that are all alike
        best = next((at for at, row in enumerate(top[:4]) if len(row) > 1), 0)
        if len(top) - best < 2 or len(set(map(len, rows[best:]))) > 1:
            best = 0
    return best, most
