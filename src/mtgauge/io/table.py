"""Any table as rows of text: CSV, TSV, Excel, JSON, JSON Lines or Parquet.

    table = read_table("terms.xlsx", ["source", "target"])
    for row, term in enumerate(table.columns[table.find(["source"])]):
        print(table.place(row), term)

Cells stay text, without the white space around them; `parse_number` reads those that are numbers.
"""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO, Self
from unicodedata import normalize

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import Kind, detect, extension
from mtgauge.io.files import display_name, open_bytes
from mtgauge.io.grid import MOST_COLUMNS, Grid, IsName, check_extent, column_letters, find_header
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import LARGEST_SCORE

SUMMARIES = ("total", "sum", "average", "mean", "overall")  # what a row of sums is called
_MISSING = ("", "na", "n/a", "#n/a", "nan", "none", "null", "-")


@dataclass(frozen=True)
class TextTable:
    """`columns` are equally long. `lines` are the rows' numbers in the file, counted in `unit`s.

    `header` has a name for each column, which may be empty, or is None if none was recognised.
    `letters` are what a spreadsheet calls the columns of a workbook.
    """

    name: str
    format: str
    header: Sequence[str] | None
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    unit: str
    letters: Sequence[str] = ()

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns, strict=True))

    def place(self, row: int) -> str:
        """Where a row (from 0) stands, to begin a message with."""
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def find(self, names: Collection[str]) -> int | None:
        """The first column that has one of these lower-case names, in any letter case."""
        titles = enumerate(self.header or ())
        return next((at for at, title in titles if title.lower() in names), None)

    def only(self, rows: Sequence[int]) -> Self:
        columns = [[column[row] for row in rows] for column in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])


def read_table(
    path: str,
    names: Collection[str] | IsName,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
) -> TextTable:
    """The table in a file. Text in no other format is taken for CSV or TSV, whatever its name.

    `names` are the column names to expect, in lower case, or a test for one. They tell the header
    from a title above it, and one separator from another. Empty rows and columns are left out.
    """
    is_name: Callable[[str], bool] = names if callable(names) else lambda c: c.lower() in names
    with open_bytes(path) as stream:
        return table_in(stream, path, detect(stream, path), is_name, sheet, encoding)


def table_in(
    stream: BinaryIO,
    path: str,
    kind: Kind,
    is_name: IsName,
    sheet: str | None,
    encoding: str | None,
) -> TextTable:
    """`read_table` for a file that is open, and whose kind is known."""
    name = display_name(path)
    if kind == "workbook":
        from mtgauge.io.workbook import read_workbook

        grid = read_workbook(stream, name, is_name, sheet)
    elif kind in ("json", "parquet"):
        from mtgauge.io.records import read_json, read_parquet

        grid = read_json(stream, name, encoding) if kind == "json" else read_parquet(stream, name)
    elif kind in ("text", "delimited"):
        from mtgauge.io.delimited import read_delimited

        grid = read_delimited(stream, name, is_name, extension(path), encoding)
    else:
        raise InputError(f"{name} is {kind.upper()}, not a table. Give CSV, TSV, Excel or JSON.")
    return _tidied(grid, is_name)


def plain_title(title: str) -> str:
    """In lower case, without separators or a remark: "Seg. ID (new)" gives "segid"."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", title.lower())


def parse_number(cell: str, place: str) -> float | None:
    """A number with a decimal point or comma, or None for an empty cell, NA and the like."""
    if cell.lower() in _MISSING:
        return None
    try:
        number = float(normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if LARGEST_SCORE < abs(number) < math.inf:
        raise InputError(
            f"{place}: {cell[:40]!r} is beyond ±{LARGEST_SCORE:g}. Leave a missing value empty."
        )
    if math.isfinite(number) and "_" not in cell:
        return number
    raise InputError(
        f"{place}: {cell[:40]!r} is not a finite number. Leave a missing value empty, write no "
        "thousands separators, and remove any column that holds no numbers."
    )


def is_text(cells: Sequence[str]) -> bool:
    """Whether a column holds words, and no cell that is or begins like a number."""
    filled = (cell for cell in cells if cell.lower() not in _MISSING)
    starts = {cell.lstrip("+-−.,#")[:1].isdigit() for cell in filled}
    return starts == {False}


def _tidied(grid: Grid, is_name: IsName) -> TextTable:
    header, start = grid.header, 0
    if header is None:
        start, recognised = find_header(grid.rows, is_name)
        if start:
            warn(
                f"{grid.name}: what is above {grid.unit} {grid.lines[start]} is taken for a title."
            )
        if recognised:
            header, start = grid.rows[start], start + 1
    rows, lines = grid.rows[start:], grid.lines[start:]
    if header in rows:  # as where files were joined
        again = [line for line, row in zip(lines, rows, strict=True) if row == header]
        warn(f"{grid.name}, {grid.unit} {join_names(again, most=5)}: the header again, left out.")
        lines = [line for line, row in zip(lines, rows, strict=True) if row != header]
        rows = [row for row in rows if row != header]
    if not any(map(any, rows)) and not (rows and header):  # JSON may have empty records
        raise InputError(f"{grid.name} has no rows of data. Check the step that wrote it.")
    if header and header[-1].startswith("# ") and len(rows[0]) < len(header):
        header = header[:-1]  # a remark, as in Google's MQM files
    width = len(header or rows[0])
    if width > MOST_COLUMNS:  # spreadsheets may save all their empty columns
        width = max((n for n, cell in enumerate(header or rows[0], 1) if cell), default=1)
    check_extent(grid.name, len(rows), width, sum(map(len, rows)))
    if set(map(len, rows)) != {width}:
        rows = _squared(grid, rows, lines, width, has_header=header is not None)
    columns = [[row[at] for row in rows] for at in range(width)]
    kept = [at for at in range(width) if any(columns[at]) or (header and header[at])]
    titles = None if header is None else [re.sub(r"\s*\n\s*", " ", header[at]) for at in kept]
    letters = [column_letters(grid.indent + at) for at in kept] if grid.format == "workbook" else ()
    filled = [columns[at] for at in kept]
    return TextTable(grid.name, grid.format, titles, filled, lines, grid.unit, letters)


def _squared(
    grid: Grid, rows: Sequence[list[str]], lines: Sequence[int], width: int, *, has_header: bool
) -> list[list[str]]:
    short = []
    for line, row in zip(lines, rows, strict=True):
        if not has_header and (len(row) < width or any(row[width:])):
            raise InputError(
                f"{grid.name}, {grid.unit} {line}: there is no header, and the rows differ in "
                "length. Add a header such as source, reference, mt; if the file is plain text, "
                "name it .txt."
            )
        if any(row[width:]):
            raise InputError(
                f"{grid.name}, {grid.unit} {line}: there are {len(row)} cells under "
                f"{format_count(width, 'column')}. Quote any cell that holds the separator."
            )
        if len(row) < width:
            short.append(line)
    if short:
        warn(
            f"{grid.name}, {grid.unit} {join_names(short, most=5)}: there are fewer than {width} "
            "cells, so the last are taken as empty. Quote any cell that holds a line break."
        )
    return [(row + [""] * width)[:width] for row in rows]
