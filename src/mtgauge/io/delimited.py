"""CSV and TSV, as spreadsheets save them and as scripts write them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from mtgauge.exceptions import InputError
from mtgauge.io.grid import Grid, filled_rows
from mtgauge.text.columns import LONGEST_SEGMENT

Rows = tuple[list[list[str]], list[int]]

_SAMPLE = 1 << 16  # characters from which the separator is told
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def prepare(text: str) -> tuple[str, str | None]:
    """Return the text with LF at the end of each row, and the separator if the file states it."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if text.startswith("```"):  # the fence of a table that was copied from a chat
        text = re.sub(r"\A```\w*\r*$|^```\s*\Z", "", text, flags=re.MULTILINE)
    # The limit is global, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_SEGMENT))
    stated = re.match(r'"?sep=(.)"?[,;\t\r]*(?=\n)', text)  # a hint that Excel reads
    return (text[stated.end() :], stated[1]) if stated else (text, None)


def samples(text: str) -> dict[str, list[list[str]]]:
    """Give the first rows as each of the usual separators would part them."""
    found = {}
    for separator in "\t;,|":
        try:
            rows = filled_rows(islice(_records(text[:_SAMPLE], separator, strict=False), 60))
        except csv.Error:
            rows = _split(text[:_SAMPLE], separator)
        found[separator] = rows[0]
    return found


def has_decimal_commas(text: str) -> bool:
    return ";" in text[:_SAMPLE] and not re.search(r"\D,|,\D", text[:_SAMPLE])


def parse(text: str, name: str, separator: str) -> Grid:
    return Grid(name, "TSV" if separator == "\t" else "CSV", "line", *_rows(text, name, separator))


def _rows(text: str, name: str, separator: str) -> Rows:
    """Part the text into cells. Quotes enclose them, unless the file shows them to be text."""
    if '"' not in text:
        return _split(text, separator)
    try:
        quoted = filled_rows(_records(text, separator, strict=True))
    except csv.Error as error:
        bare = _split(text, separator)
        is_open = any(c.startswith('"') and c.count('"') % 2 for row in bare[0] for c in row)
        fits = separator == "\t" or not (is_open or _misfits(bare[0]))
        if fits and not _is_all_quoted(bare[0]):
            return bare
        raise InputError(
            f'{name}, {error}. Close the quote, and write a quote inside a quoted cell as "".'
        ) from None
    if separator != "\t":
        return quoted
    bare = _split(text, separator)
    if _is_all_quoted(bare[0]) or _misfits(bare[0]) > _misfits(quoted[0]):
        return quoted
    return quoted if len(bare[0]) == len(quoted[0]) and _quotes_were_needed(bare[0]) else bare


def _records(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield the line on which each row begins, and the row."""
    parts = text.split("\n")
    # Only the first line's own end is cut: in a file with LF, a CRLF in a cell is text.
    returns = parts[0][len(parts[0].rstrip("\r")) :]
    lines = (part.removesuffix(returns) + "\n" for part in parts)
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


def _is_all_quoted(rows: Sequence[Sequence[str]]) -> bool:
    """Go by the first row with several cells, as a title may stand above it."""
    first = next((row for row in rows if len(row) > 1), ())
    return bool(first) and all(_QUOTED.fullmatch(cell) for cell in first if cell)


def _quotes_were_needed(rows: Sequence[Sequence[str]]) -> bool:
    """Say whether a spreadsheet put them all: it encloses cells with quotes or commas."""
    cells = [cell for row in rows for cell in row]
    with_quotes = [cell for cell in cells if '"' in cell]
    if not all(map(_QUOTED.fullmatch, with_quotes)):
        return False
    return any('""' in cell for cell in with_quotes) or with_quotes == [
        cell for cell in cells if "," in cell
    ]
