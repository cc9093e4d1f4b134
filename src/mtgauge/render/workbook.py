"""Writing Excel workbooks. Text is stored as text, so none is ever taken for a formula."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from xlsxwriter import Workbook

from mtgauge.exceptions import InputError
from mtgauge.render.tables import Block, Cell, Number, Table
from mtgauge.text.formulas import workbook_text

# Excel's own limits.
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 60  # characters


class Figure(NamedTuple):
    """A number, shown with so many decimals or else as it is. None leaves its cell empty."""

    value: float | None
    decimals: int | None = None


Rows: TypeAlias = Sequence[Sequence[str | Figure]]


def workbook_of(sheets: Mapping[str, Rows]) -> bytes:
    """Write a workbook with these sheets. The first row of each is its header."""
    for rows in sheets.values():
        _check_size(rows)
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            _fill(book, book.add_worksheet(name), rows)
    return content.getvalue()


def _check_size(rows: Rows) -> None:
    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    if len(rows) > _MOST_ROWS or len(rows[0]) > _MOST_COLUMNS:
        cause = f"a sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns"
    elif max(map(len, texts), default=0) > _LONGEST_CELL:
        cause = f"a cell holds {_LONGEST_CELL:,} characters"
    else:
        return
    raise InputError(f"The result is too large for Excel: {cause}. Write it as text or JSON.")


def _fill(book: Any, sheet: Any, rows: Rows) -> None:
    bold, plain = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    rounded = {places: book.add_format({"num_format": f"{0:.{places}f}"}) for places in range(7)}
    for row, cells in enumerate(rows):
        for at, cell in enumerate(cells):
            if isinstance(cell, str):
                _write_text(sheet, row, at, cell, plain if row else bold)
            elif cell.value is not None and math.isfinite(cell.value):
                style = None if cell.decimals is None else rounded[cell.decimals]
                sheet.write_number(row, at, cell.value, style)
    for at, cells in enumerate(zip(*rows[:200], strict=True)):
        width = max(
            len(cell if isinstance(cell, str) else f"{cell.value or 0:g}") for cell in cells
        )
        sheet.set_column(at, at, min(width + 2, _WIDEST_COLUMN))
    sheet.freeze_panes(1, 0)


def _write_text(sheet: Any, row: int, at: int, text: str, style: Any) -> None:
    text = workbook_text(text).encode(errors="backslashreplace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes this for its own rich text, and would write it as raw XML.
        sheet.write_rich_string(row, at, text[:1], text[1:2], text[2:], style)
    elif text:
        sheet.write_string(row, at, text, style)


def as_workbook(blocks: Sequence[Block]) -> bytes:
    """Write a workbook with a sheet for each table, and a last one for the paragraphs."""
    tables = [block for block in blocks if isinstance(block, Table)]
    names = [f"Results {n}" if n > 1 else "Results" for n in range(1, len(tables) + 1)]
    names = [table.sheet or name for table, name in zip(tables, names, strict=True)]
    notes = [
        f"{n}: {t.title}" for n, t in zip(names, tables, strict=True) if t.title not in ("", n)
    ]
    notes += [line for block in blocks if isinstance(block, str) for line in block.split("\n")]
    sheets = dict(zip(names, tables, strict=True))
    if notes:
        sheets["Notes"] = Table(["notes"], [[note] for note in notes])
    return workbook_of({name: _rows(table) for name, table in sheets.items()})


def _rows(table: Table) -> Rows:
    return [table.columns, *([_cell(cell) for cell in row] for row in table.rows)]


def _cell(cell: Cell) -> str | Figure:
    if not isinstance(cell, Number):
        return cell
    decimals = re.search(r"\.(\d{1,6})", cell.shown)
    return Figure(cell.value, len(decimals[1]) if decimals else 0)
