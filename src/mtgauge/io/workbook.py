"""Excel workbooks, through calamine."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from typing import BinaryIO

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mtgauge.exceptions import InputError
from mtgauge.io.detection import InputFile
from mtgauge.io.files import most_unpacked, too_packed
from mtgauge.io.grid import Grid, Merge, check_extent, filled_rows

# Cells with content that lie beyond column Z or row 99,999, and the rows of all.
_FAR_CELL = re.compile(rb"""r=["'](?:[A-Z]{2,}\d|[A-Z]\d{6})\d*["'][^<>/]*>""")
_SHARED = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})""")
_ERROR_CELL = re.compile(rb"""r="([A-Z]+\d+)"[^<>]* t="e".{0,2000}?v>(#[ -;=-~]+)<""")
_CELL = re.compile(rb"""r=["']([A-Z]+)(\d+)["'][^<>/]*>""")


class Workbook:
    """An open workbook, whose sheets are read as they are asked for."""

    def __init__(self, book: CalamineWorkbook, name: str, errors: dict[str, list[str]]) -> None:
        self._book, self._name, self._errors = book, name, errors
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        self.visible = shown or self.titles

    def find(self, wanted: str) -> str | None:
        """Return the title of the sheet with that name, in any letter case, or that number."""
        found = [title for title in self.titles if title.casefold() == wanted.casefold()]
        found += [title for number, title in enumerate(self.titles, 1) if str(number) == wanted]
        return next(iter(found), None)

    def grid(self, title: str) -> Grid:
        sheet = self._book.get_sheet_by_name(title)
        top, left = sheet.start or (0, 0)
        texts = ([c if type(c) is str else _text(c) for c in row] for row in sheet.to_python())
        rows, lines = filled_rows(enumerate(texts, top + 1))
        ranges = sheet.merged_cell_ranges or ()
        merges = [Merge(first + 1, last + 1, at - left) for (first, at), (last, _) in ranges]
        errors = self._errors.get(title, ())
        return Grid(self._name, "workbook", "row", rows, lines, None, left, merges, errors)


@contextmanager
def open_workbook(file: InputFile) -> Iterator[Workbook]:
    try:
        errors = _inspect_archive(file.stream, file.name) if zipfile.is_zipfile(file.stream) else {}
        file.stream.seek(0)
        with CalamineWorkbook.from_filelike(file.stream) as book:
            yield Workbook(book, file.name, errors)
    except PasswordError:
        raise InputError(f"{file.name} has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{file.name} is damaged, or no workbook ({error}). Save it again as .xlsx."
        ) from error


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _inspect_archive(stream: BinaryIO, name: str) -> dict[str, list[str]]:
    """Find each sheet's error cells, which calamine gives as empty ones.

    What would fill the memory is refused: calamine unpacks all, and lays out even empty cells.
    """
    packed = stream.seek(0, 2)
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                f"{name} is an archive, but no .xlsx workbook. Unpack it, or save it as .xlsx."
            )
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > most_unpacked(packed):
            raise too_packed(name)
        errors: dict[str, list[str]] = {}
        for part in parts:
            # Every part is read to its end, where zipfile finds out if it lied about its size.
            is_sheet = "worksheets/" in part.filename
            signs = [_signs(chunk) for chunk in _chunks(archive, part) if is_sheet]
            if any(is_far for is_far, _ in signs):
                _check_sheet(_chunks(archive, part), name)
            if any(has_error for _, has_error in signs):
                found = (cell for c in _chunks(archive, part) for cell in _ERROR_CELL.findall(c))
                cells = [b"%s (%s)" % cell for cell in dict.fromkeys(found)]
                errors[_title_of(archive, part.filename)] = list(map(bytes.decode, cells))
        if _shared_text_exceeds(archive, most_unpacked(packed)):
            raise too_packed(name)
    return errors


def _signs(chunk: bytes) -> tuple[bool, bool]:
    """Say whether a piece of a sheet may have a far cell, and whether an error such as #N/A."""
    return _FAR_CELL.search(chunk) is not None, b"#" in chunk and b' t="e"' in chunk


def _title_of(archive: zipfile.ZipFile, part: str) -> str:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, recover=True)
    links = etree.fromstring(archive.read("xl/_rels/workbook.xml.rels"), parser)
    ids = {link.get("Id") for link in links if part.endswith(link.get("Target", "?").lstrip("/"))}
    sheets = etree.fromstring(archive.read("xl/workbook.xml"), parser).iter("{*}sheet")
    return next((sheet.get("name", "") for sheet in sheets if ids & set(sheet.values())), "")


def _shared_text_exceeds(archive: zipfile.ZipFile, limit: int) -> bool:
    """Say whether the shared texts pass `limit` once they are copied into each of their cells."""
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
    """Yield pieces that overlap, so that each cell's tag is whole in one of them."""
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
