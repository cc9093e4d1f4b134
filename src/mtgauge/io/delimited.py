"""CSV and TSV, as spreadsheets save them and as scripts write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import BinaryIO

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.decoding import as_utf8
from mtgauge.io.grid import Grid, IsName, filled_rows, find_header
from mtgauge.text.columns import LONGEST_SEGMENT

Rows = tuple[list[list[str]], list[int]]

_SAMPLE = 1 << 16  # characters from which the separator is told
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_NOT_DECIMAL = re.compile(r"\D,|,\D")
# Damaged UTF-8, or more accented letters in a row than Western languages have.
_NOT_WESTERN = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80|[\x80-\xff]{5}")


def read_delimited(
    stream: BinaryIO, name: str, is_name: IsName, extension: str, encoding: str | None
) -> Grid:
    text = _with_line_feeds(_in_utf8(stream.read(), name, encoding)).decode()
    if text.startswith("```"):  # the fence of a table that was copied from a chat
        text = re.sub(r"\A```\w*$|^```\s*\Z", "", text, flags=re.MULTILINE)
    # The limit is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_SEGMENT))
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text):  # a hint that Excel reads
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = _separator(text[:_SAMPLE], is_name, extension)
    rows, lines = _rows(text, name, separator)
    return Grid(name, "TSV" if separator == "\t" else "CSV", "line", rows, lines)


def _in_utf8(data: bytes, name: str, encoding: str | None) -> bytes:
    try:
        utf8 = as_utf8(io.BytesIO(data), name, encoding)
    except InputError:
        if encoding or _NOT_WESTERN.search(data):
            raise
        utf8 = as_utf8(io.BytesIO(data), name, "cp1252")
        warn(f"{name} is not UTF-8, and is read as Windows-1252. --encoding names another.")
    with utf8:
        return utf8.read()


def _with_line_feeds(data: bytes) -> bytes:
    """On bytes, where it takes half the time."""
    data = data.replace(b"\r\r\n", b"\n")  # from a program that wrote CRLF in text mode
    return data.replace(b"\r\n" if b"\n" in data else b"\r", b"\n")


def _separator(sample: str, is_name: IsName, extension: str) -> str:
    """The one that shows most column names, and then the one that gives the most even rows."""
    usual = "," if extension == ".csv" else "\t"

    def merit(separator: str) -> tuple[int, float, bool]:
        try:
            rows, _ = filled_rows(islice(_records(sample, separator, strict=False), 60))
        except csv.Error:
            rows, _ = _split(sample, separator)
        start, known = find_header(rows, is_name)
        widths = [len(row) for row in rows[start:]] or [1]
        if known:
            return known, widths.count(widths[0]) / len(widths), separator == usual
        even = widths.count(widths[0]) / len(widths)
        plausible = widths[0] > 1 and (separator == usual or (usual == "," and even > 0.9))
        is_decimal = separator == "," and ";" in sample and not _NOT_DECIMAL.search(sample)
        return 0, even if plausible else 0, separator == usual and not is_decimal

    return max("\t;,|", key=merit)


def _rows(text: str, name: str, separator: str) -> Rows:
    """Quotes enclose cells, unless the file shows them to be part of the text."""
    if '"' not in text:
        return _split(text, separator)
    try:
        quoted = filled_rows(_records(text, separator, strict=True))
    except csv.Error as error:
        bare = _split(text, separator)
        is_open = any(c.startswith('"') and c.count('"') % 2 for row in bare[0] for c in row)
        fits = separator == "\t" or not (is_open or _misfits(bare[0]))
        if fits and not _is_quoted(bare[0][0]):
            return bare
        raise InputError(
            f'{name}, {error}. Close the quote, and write a quote inside a quoted cell as "".'
        ) from None
    if separator != "\t":
        return quoted
    bare = _split(text, separator)
    if _is_quoted(bare[0][0]) or _misfits(bare[0]) > _misfits(quoted[0]):
        return quoted
    return quoted if len(bare[0]) == len(quoted[0]) and _quotes_were_needed(bare[0]) else bare


def _records(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row, after the line on which it begins."""
    lines = (f"{line}\n" for line in text.split("\n"))
    reader = csv.reader(lines, delimiter=separator, strict=strict, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: a quoted cell does not end properly ({error})") from None


def _split(text: str, separator: str) -> Rows:
    return filled_rows((n, line.split(separator)) for n, line in enumerate(text.split("\n"), 1))


def _misfits(rows: Sequence[Sequence[str]]) -> int:
    return len(rows) - max(Counter(map(len, rows)).values(), default=0)


def _is_quoted(row: Sequence[str]) -> bool:
    return len(row) > 1 and all(_QUOTED.fullmatch(cell) for cell in row if cell)


def _quotes_were_needed(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a spreadsheet would have put them all: it encloses cells with quotes or commas."""
    cells = [cell for row in rows for cell in row]
    with_quotes = [cell for cell in cells if '"' in cell]
    if not all(map(_QUOTED.fullmatch, with_quotes)):
        return False
    return any('""' in cell for cell in with_quotes) or with_quotes == [
        cell for cell in cells if "," in cell
    ]
