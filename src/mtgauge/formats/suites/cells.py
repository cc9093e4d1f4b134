"""Cells of the tables that go to a person's spreadsheet and come back."""

import re
from collections.abc import Sequence

from mtgauge.formats.table import TextTable

_FORMULA = re.compile(r"'*[=+\-@]")


def guarded(text: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula in CSV."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded_columns(table: TextTable) -> Sequence[Sequence[str]]:
    """The columns without the apostrophes of `guarded`, which outlast saving in any format."""
    return [
        [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in column]
        for column in table.columns
    ]
