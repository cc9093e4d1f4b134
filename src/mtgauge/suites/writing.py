"""Writing suites and undecided translations, in the format that the name asks for."""

import csv
import io
import json
from collections.abc import Sequence
from os import PathLike, fspath
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.io.files import atomic_write
from mtgauge.phrases import format_count, join_names
from mtgauge.suites import native
from mtgauge.suites.decisions import count_decisions, undecided_rows
from mtgauge.suites.items import Suite, check_suite
from mtgauge.suites.results import SuiteResult
from mtgauge.text.formulas import spreadsheet_text

_KINDS = (".xlsx", ".csv", ".tsv", ".jsonl")
_TO_FILL_IN = ("pass_words", "fail_words")


def write_suite(suite: Suite, path: str | PathLike[str]) -> None:
    """Write a suite in our own format, as .xlsx, .csv, .tsv or .jsonl."""
    check_suite(suite)
    if suite.format not in ("mtgauge", "DFKI"):
        raise InputError(
            f"{suite.name} is {suite.format}, whose rules our own format cannot hold. Keep the "
            "decisions in their file, and give it to `mtgauge suite run --decisions`."
        )
    if kind_of(path) == ".jsonl":
        _save(_as_json_lines(list(native.as_records(suite))), path)
    else:
        _save_rows(native.as_rows(suite, with_columns=_TO_FILL_IN), path)


def write_undecided(result: SuiteResult, path: str | PathLike[str]) -> int:
    """Write the table in which a person decides, and return the number of its translations."""
    _check_no_decisions(path)
    rows = undecided_rows(result)
    _save_rows(rows, path)
    return len(rows) - 1


def _check_no_decisions(path: str | PathLike[str]) -> None:
    """Refuse to write over a person's work."""
    if decisions := count_decisions(fspath(path)) if Path(path).is_file() else 0:
        raise InputError(
            f"{path} holds {format_count(decisions, 'decision')}, which would be lost. Choose "
            "another name, or delete the file once they are merged."
        )


def kind_of(path: str | PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in _KINDS:
        raise InputError(
            f"Cannot tell how to write {path}. End it in {join_names(_KINDS, last='or')}."
        )
    return suffix


def _save_rows(rows: Sequence[Sequence[str]], path: str | PathLike[str]) -> None:
    kind = kind_of(path)
    header, *body = rows
    if kind == ".xlsx":
        from mtgauge.render.workbook import workbook_of

        _save(workbook_of({"Items": rows}), path)
    elif kind == ".jsonl":
        _save(_as_json_lines([dict(zip(header, row, strict=True)) for row in body]), path)
    else:
        stream = io.StringIO()
        separator = "," if kind == ".csv" else "\t"
        # With every cell quoted, a reader need not guess whose quotes they are.
        writer = csv.writer(stream, delimiter=separator, quoting=csv.QUOTE_ALL)
        writer.writerows(map(spreadsheet_text, row) for row in rows)
        # The mark tells Excel that this is UTF-8.
        _save(stream.getvalue().encode("utf-8-sig", "backslashreplace"), path)


def _as_json_lines(records: Sequence[object]) -> bytes:
    text = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
    return text.encode(errors="backslashreplace")


def _save(content: bytes, path: str | PathLike[str]) -> None:
    with atomic_write(fspath(path)) as stream:
        stream.write(content)
