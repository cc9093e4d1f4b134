"""Judgments as CSV and Excel, in the layout that `long_table` reads."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

from mtgauge.formats.judgments.jsonl import as_record
from mtgauge.formats.judgments.long_table import EMPTY_TEXT
from mtgauge.judgments import ErrorSpan, Judgment, Judgments
from mtgauge.text.formulas import spreadsheet_text


def csv_text(judgments: Judgments) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in _table(judgments)
    )
    return text.getvalue()


def workbook(judgments: Judgments) -> bytes:
    from mtgauge.formats.workbook_writer import Figure, workbook_of

    rows = [
        [str(cell) if isinstance(cell, str | bool) else Figure(cell) for cell in row]
        for row in _table(judgments)
    ]
    return workbook_of({"Judgments": rows})


def _table(judgments: Judgments) -> Iterator[Sequence[Any]]:
    """A header, and a column for each field that is used. Lists are JSON."""
    records = [as_record(_for_cells(row)) | {"criterion": row.criterion} for row in judgments]
    used = {name for record in records for name in record}
    yield (names := [name for name in Judgment._fields if name in used])
    for values in ([record.get(name, "") for name in names] for record in records):
        yield [
            json.dumps(v, ensure_ascii=False) if isinstance(v, list | tuple) else v for v in values
        ]


def _for_cells(row: Judgment) -> Judgment:
    """Cells are trimmed when they are read, and an empty one is missing."""
    errors = row.errors and tuple(_in_trimmed(span, row) for span in row.errors)
    target, edited = (t and t.strip() for t in (row.target, row.post_edit))
    target, edited = (EMPTY_TEXT if text == "" else text for text in (target, edited))
    return row._replace(errors=errors, target=target, post_edit=edited)


def _in_trimmed(span: ErrorSpan, row: Judgment) -> ErrorSpan:
    text = row.source if span.side == "source" else row.target
    if text is None or span.start is None or span.end is None:
        return span
    indent, length = len(text) - len(text.lstrip()), len(text.strip())
    start, end = (min(max(at - indent, 0), length) for at in (span.start, span.end))
    return span._replace(start=start, end=end)
