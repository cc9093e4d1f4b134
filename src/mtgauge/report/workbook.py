"""Results as an Excel workbook. Text is stored as text, so none is ever taken for a formula."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

from xlsxwriter import Workbook

from mtgauge.exceptions import InputError
from mtgauge.report.tables import Block, Number, Table

# Excel's own limits.
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_WIDEST_COLUMN = 60  # characters


def as_workbook(blocks: Sequence[Block]) -> bytes:
    """A sheet for each table, and a last one for the paragraphs."""
    tables = [block for block in blocks if isinstance(block, Table)]
    names = [f"Results {n}" if n > 1 else "Results" for n in range(1, len(tables) + 1)]
    notes = [f"{name}: {t.title}" for name, t in zip(names, tables, strict=True) if t.title]
    notes += [line for block in blocks if isinstance(block, str) for line in block.split("\n")]
    sheets = dict(zip(names, tables, strict=True))
    if notes:
        sheets["Notes"] = Table(["notes"], [[note] for note in notes])
    for table in sheets.values():
        _check_size(table)
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        for name, table in sheets.items():
            _fill(book, book.add_worksheet(name), table)
    return content.getvalue()


def _check_size(table: Table) -> None:
    texts = (cell for row in table.rows for cell in row if isinstance(cell, str))
    if len(table.rows) >= _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
        cause = f"a sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns"
    elif max(map(len, texts), default=0) > _LONGEST_CELL:
        cause = f"a cell holds {_LONGEST_CELL:,} characters"
    else:
        return
    raise InputError(f"The result is too large for Excel: {cause}. Use --format tsv or json.")


def _fill(book: Any, sheet: Any, table: Table) -> None:
    bold, plain = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    rounded = [book.add_format({"num_format": f"{0:.{places}f}"}) for places in range(7)]
    for row, cells in enumerate((table.columns, *table.rows)):
        for at, cell in enumerate(cells):
            if not isinstance(cell, Number):
                _write_text(sheet, row, at, cell, plain if row else bold)
            elif cell.value is not None and math.isfinite(cell.value):
                decimals = re.search(r"\.(\d{1,6})", cell.shown)
                sheet.write_number(
                    row, at, cell.value, rounded[len(decimals[1]) if decimals else 0]
                )
    for at, cells in enumerate(zip(*table.shown(str)[:200], strict=True)):
        sheet.set_column(at, at, min(max(map(len, cells)) + 2, _WIDEST_COLUMN))
    sheet.freeze_panes(1, 0)


def _write_text(sheet: Any, row: int, at: int, text: str, style: Any) -> None:
    text = text.encode(errors="backslashreplace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes this for its own rich text, and would write it as raw XML.
        sheet.write_rich_string(row, at, text[:1], text[1:2], text[2:], style)
    elif text:
        sheet.write_string(row, at, text, style)
