"""Results as an Excel workbook."""

import re
from collections.abc import Sequence

from mtgauge.formats.workbook_writer import Figure, Rows, workbook_of
from mtgauge.report.tables import Block, Cell, Number, Table


def as_workbook(blocks: Sequence[Block]) -> bytes:
    """A sheet for each table, and a last one for the paragraphs."""
    tables = [block for block in blocks if isinstance(block, Table)]
    names = [f"Results {n}" if n > 1 else "Results" for n in range(1, len(tables) + 1)]
    notes = [f"{name}: {t.title}" for name, t in zip(names, tables, strict=True) if t.title]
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
