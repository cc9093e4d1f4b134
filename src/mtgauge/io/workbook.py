"""Excel workbooks, through calamine."""

import re
import zipfile
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, time
from typing import BinaryIO

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import most_unpacked, too_packed
from mtgauge.io.grid import (
    Grid,
    IsName,
    NoSuchSheetError,
    check_extent,
    column_letters,
    filled_rows,
    find_header,
)
from mtgauge.phrases import join_names, suggestion

_Range = tuple[tuple[int, int], tuple[int, int]]  # the row and the column of two corners

# Cells with content that lie beyond column Z or row 99,999, and the rows of all.
_FAR_CELL = re.compile(rb"""r=["'](?:[A-Z]{2,}\d|[A-Z]\d{6})\d*["'][^<>/]*>""")
_SHARED = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})""")
_CELL = re.compile(rb"""r=["']([A-Z]+)(\d+)["'][^<>/]*>""")


def read_workbook(stream: BinaryIO, name: str, is_name: IsName, sheet: str | None) -> Grid:
    """The named sheet, or else the only one with data, or else the only one with a header."""
    try:
        if zipfile.is_zipfile(stream):
            _check_size(stream, name)
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as book:
            sheets = {title: book.get_sheet_by_name(title) for title in _titles(book, name, sheet)}
            grids = {title: _grid(sheet, name) for title, sheet in sheets.items()}
    except PasswordError:
        raise InputError(f"{name} has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{name} is damaged, or no workbook ({error}). Save it again as .xlsx."
        ) from error
    title = _with_the_table(grids, name, is_name)
    _fill_merged(grids[title], sheets[title].merged_cell_ranges or (), is_name)
    return grids[title]


def _with_the_table(grids: dict[str, Grid], name: str, is_name: IsName) -> str:
    filled = [title for title, grid in grids.items() if grid.rows] or list(grids)[:1]
    if len(filled) == 1:
        return filled[0]
    headed = [title for title in filled if find_header(grids[title].rows, is_name)[1] > 1]
    if len(headed) != 1:
        raise InputError(
            f"{name} has the sheets {join_names(filled)}. Choose one with --sheet NAME, or save it "
            "as a file of its own."
        )
    warn(f"{name}: of {join_names(filled)}, the sheet {headed[0]} is read. --sheet names another.")
    return headed[0]


def _titles(book: CalamineWorkbook, name: str, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    if wanted is None:
        return [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or titles
    found = [title for title in titles if title.casefold() == wanted.casefold()]
    found += [title for number, title in enumerate(titles, 1) if str(number) == wanted]
    if not found:
        raise NoSuchSheetError(f"{name} has no sheet {wanted!r}. {suggestion(wanted, titles)}")
    return found[:1]


def _grid(sheet: CalamineSheet, name: str) -> Grid:
    top, left = sheet.start or (0, 0)
    texts = ([c if type(c) is str else _text(c) for c in row] for row in sheet.to_python())
    return Grid(name, "workbook", "row", *filled_rows(enumerate(texts, top + 1)), None, left)


def _fill_merged(grid: Grid, ranges: Sequence[_Range], is_name: IsName) -> None:
    """A merged cell is stored in its first row only, but shown beside every row that it spans."""
    header, known = find_header(grid.rows, is_name) if ranges else (0, 0)
    places: dict[int, int] = {}
    for (first, left), (last, _) in ranges:
        start, end = bisect_left(grid.lines, first + 1), bisect_right(grid.lines, last + 1)
        rows, column = grid.rows[start:end], left - grid.indent
        is_data = start >= header + bool(known) and len(rows) > 1 and grid.lines[start] == first + 1
        if is_data and 0 <= column < len(rows[0]) and rows[0][column] and not rows[1][column]:
            places[left] = min(places.get(left, first), first)
            for row in rows:
                row[column] = rows[0][column]
    if places:
        cells = join_names(
            f"{column_letters(left)}{row + 1}" for left, row in sorted(places.items())
        )
        warn(
            f"{grid.name}: merged cells, such as {cells}, count for each row that they span. "
            "Part any that hold a score or a text."
        )


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _check_size(stream: BinaryIO, name: str) -> None:
    """Refuse what would fill the memory: calamine unpacks all, and lays out even empty cells."""
    packed = stream.seek(0, 2)
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                f"{name} is an archive, but no .xlsx workbook. Unpack it, or save it as .xlsx."
            )
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > most_unpacked(packed):
            raise too_packed(name)
        for part in parts:
            # Every part is read to its end, where zipfile finds out if it lied about its size.
            is_far = sum(bool(_FAR_CELL.search(chunk)) for chunk in _chunks(archive, part))
            if is_far and "worksheets/" in part.filename:
                _check_sheet(_chunks(archive, part), name)
        if _shared_text_exceeds(archive, most_unpacked(packed)):
            raise too_packed(name)


def _shared_text_exceeds(archive: zipfile.ZipFile, limit: int) -> bool:
    """A text is stored once, but copied into each cell that refers to it."""
    if "xl/sharedStrings.xml" not in archive.namelist():
        return False
    sizes = list(map(len, re.split(rb"<(?:\w+:)?si>", archive.read("xl/sharedStrings.xml"))[1:]))
    sheets = [part for part in archive.infolist() if "worksheets/" in part.filename]
    most_cells = sum(part.file_size for part in sheets) // len('<c t="s"><v>0</v></c>')
    if max(sizes, default=0) * most_cells <= limit:
        return False
    used = (int(n) for p in sheets for chunk in _chunks(archive, p) for n in _SHARED.findall(chunk))
    return sum(sizes[n] for n in used if n < len(sizes)) > limit


def _chunks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """Pieces that overlap, so that each cell's tag is whole in one of them."""
    with archive.open(part) as content:
        chunk = b""
        while more := content.read(1 << 20):
            yield (chunk := chunk[-200:] + more)


def _check_sheet(chunks: Iterator[bytes], name: str) -> None:
    width, height, stored = 0, 0, 0
    for chunk in chunks:
        cells = _CELL.findall(chunk)
        stored += len(cells)
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum((c - 64) * 26**n for n, c in enumerate(letters[:9][::-1])))
        height = max([height, *(int(digits[:12]) for _, digits in cells)])
    check_extent(name, height, width, stored)
