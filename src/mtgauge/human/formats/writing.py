"""Writing judgments: in our own format, as a table in CSV or Excel, and as MQM TSV."""

import csv
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.human.formats.jsonl import as_record, jsonl_lines
from mtgauge.human.formats.mqm import MARK
from mtgauge.human.formats.spreadsheet import rows_for_spreadsheet
from mtgauge.human.formats.table import text_cell
from mtgauge.human.measures import check_judgments
from mtgauge.io.detection import extension
from mtgauge.io.files import atomic_write
from mtgauge.judgments import ErrorSpan, Judgment, Judgments, Segment
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.text.formulas import spreadsheet_text

WRITERS = {
    "jsonl": lambda judgments: _join_lines(jsonl_lines(judgments)),
    "csv": lambda judgments: _csv_text(_table(judgments)),
    "mqm": lambda judgments: _join_lines(mqm_lines(judgments)),
}
_WRITER_BY_EXTENSION = {".jsonl": "jsonl", ".csv": "csv", ".tsv": "mqm", ".xlsx": "xlsx"}
_HEADER = "system doc doc_id seg_id rater source target category severity comment cause"
_BREAKS = str.maketrans("\t\r\n", "   ")


def write_judgments(
    judgments: Judgments, path: str | os.PathLike[str], format: str | None = None
) -> None:
    """Write judgments to a file, which `read_judgments` reads back.

    `format` is "jsonl" (our own), "csv", "xlsx" or "mqm" (TSV). By default the ending of `path`
    decides. Only "jsonl" keeps everything.
    """
    check_judgments(judgments)
    path = os.fspath(path)
    format = format or format_by_name(path)
    content = encode_judgments(judgments, format)
    if format != "jsonl" and judgments.higher_is_better:
        warn(f"{path} cannot say which way is better. State it again on reading, or write .jsonl.")
    if unnamed := sorted(judgments.unnamed_raters.intersection(judgments.raters)):
        note(
            f"Rows that name no rater are written under {join_names(unnamed, most=3)}. Read from "
            f"{path}, each such name counts as one person."
        )
    with atomic_write(path) as stream:
        stream.write(content)


def format_by_name(path: str) -> str:
    if (format := _WRITER_BY_EXTENSION.get(extension(path))) is None:
        raise InputError(
            f"{path}: the name shows no format. End it in .jsonl, .csv, .xlsx or .tsv (MQM)."
        )
    return format


def encode_judgments(judgments: Judgments, format: str) -> bytes:
    """Return the content of a file in one of the formats of `write_judgments`."""
    if format not in (formats := _WRITER_BY_EXTENSION.values()):
        raise InputError(f"There is no format {format!r}. {suggestion(format, formats)}")
    if format == "xlsx":
        return encode_table(_table(judgments), format, "Judgments")
    return WRITERS[format](judgments).encode(errors="backslashreplace")


def encode_table(rows: Iterable[Sequence[Any]], format: str, title: str) -> bytes:
    """Return a table as "csv" or "xlsx", in which no text can be taken for a formula."""
    if format == "csv":
        return _csv_text(rows).encode(errors="backslashreplace")
    from mtgauge.render.workbook import Figure, workbook_of

    cells = [
        [str(cell) if isinstance(cell, str | bool) else Figure(cell) for cell in row]
        for row in rows
    ]
    return workbook_of({title: cells})


def _join_lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Write a table with LF after each row, so that a CRLF inside a text is read back."""
    lines: list[str] = []
    # The writer quotes a lone CR only while its own line end has one.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    text = _join_lines(line.removesuffix("\r\n") for line in lines)
    return f"\ufeff{text}"  # Excel needs the mark


def _table(judgments: Judgments) -> Iterator[Sequence[Any]]:
    """Yield a header and the rows, with a column for each field in use. Lists are JSON."""
    rows = rows_for_spreadsheet(judgments.rows)
    records = [as_record(_for_cells(row)) | {"criterion": row.criterion} for row in rows]
    used = {name for record in records for name in record}
    yield (names := [name for name in Judgment._fields if name in used])
    for values in ([record.get(name, "") for name in names] for record in records):
        yield [
            json.dumps(v, ensure_ascii=False) if isinstance(v, list | tuple) else v for v in values
        ]


def _for_cells(row: Judgment) -> Judgment:
    """Prepare the texts for cells, which are trimmed on reading and missing if empty."""
    errors, suggested = (
        spans and tuple(_in_trimmed(span, row) for span in spans)
        for spans in (row.errors, row.suggested_errors)
    )
    target, edited = (t and t.strip() for t in (row.target, row.post_edit))
    target, edited = (text if text is None else text_cell(text) for text in (target, edited))
    return row._replace(errors=errors, suggested_errors=suggested, target=target, post_edit=edited)


def _in_trimmed(span: ErrorSpan, row: Judgment) -> ErrorSpan:
    text = row.source if span.side == "source" else row.target
    if text is None or span.start is None or span.end is None:
        return span
    indent, length = len(text) - len(text.lstrip()), len(text.strip())
    start, end = (min(max(at - indent, 0), length) for at in (span.start, span.end))
    return span._replace(start=start, end=end)


def mqm_lines(judgments: Judgments) -> Iterator[str]:
    """Yield the marked errors. The format has no place for scores, controls or repeats."""
    rows = _one_answer_per_rater([row for row in judgments.credited() if row.errors is not None])
    if not rows:
        raise InputError("No errors were marked, and MQM TSV holds nothing else. Write .jsonl.")
    in_document = {**_numbers_in_documents(rows), **judgments.positions}
    is_adaptive = judgments.is_adaptive
    yield "\t".join(_HEADER.split() + ["adaptive_unit"] * is_adaptive)
    for row in rows:
        start = [row.system, row.document or "", in_document[row.segment], row.segment, row.rater]
        for span in row.errors or [ErrorSpan("no-error", category="No-error")]:
            category = span.category or ("Accuracy/Omission" if span.omission else "")
            severity = "HOTW-test" if span.severity == "hotw-test" else span.severity.capitalize()
            texts = [_insert_marks(row, span, side) for side in ("source", "target")]
            cells = [*start, *texts, category, severity, span.comment, span.cause]
            cells += [row.adaptive_unit or ""] * is_adaptive
            yield "\t".join(str(cell).translate(_BREAKS) for cell in cells)


def _one_answer_per_rater(rows: Sequence[Judgment]) -> list[Judgment]:
    """Keep a rater's first answer about an output, with the errors found under every criterion."""
    answers: dict[object, dict[str, Judgment]] = defaultdict(dict)
    for row in rows:
        answers[row.system, row.segment, row.rater].setdefault(row.criterion, row)
    if repeats := len(rows) - sum(map(len, answers.values())):
        warn(
            f"MQM TSV has one answer for each rater and output, so it leaves out "
            f"{format_count(repeats, 'repeat')}. Write .jsonl for all."
        )
    if any(len(by_criterion) > 1 for by_criterion in answers.values()):
        warn("MQM TSV has no criteria, so it lists their errors together. .jsonl keeps them apart.")
    merged = []
    for first, *others in (by_criterion.values() for by_criterion in answers.values()):
        errors = tuple(span for row in (first, *others) for span in row.errors or ())
        merged.append(first._replace(errors=errors))
    return merged


def _numbers_in_documents(rows: Sequence[Judgment]) -> dict[Segment, int]:
    """Number the segments from each document's first judged one, with gaps for those not judged."""
    documents = {row.segment: row.document for row in rows}
    counts: Counter[str | None] = Counter()
    starts: dict[str | None, int] = {None: 1}
    numbers: dict[Segment, int] = {}
    for segment in sorted(documents, key=lambda s: s if isinstance(s, int) else 0):
        document = documents[segment]
        counts[document] += 1
        if isinstance(segment, int):
            numbers[segment] = segment - starts.setdefault(document, segment) + 1
        else:
            numbers[segment] = counts[document]
    return numbers


def _insert_marks(row: Judgment, span: ErrorSpan, side: str) -> str:
    text = row.source if side == "source" else row.target
    if text is None:
        return ""
    # A text's own <v> would be read as a mark. Its stand-in is as long, so spans stay in place.
    text = MARK.sub(lambda mark: f"‹{mark[0][1:-1]}›", text)
    if span.side != side or span.start is None:
        return text
    return f"{text[: span.start]}<v>{text[span.start : span.end]}</v>{text[span.end :]}"
