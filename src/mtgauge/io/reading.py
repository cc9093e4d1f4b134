"""Reading any file of rows or records as a table: CSV, TSV, Excel, JSON, Parquet or a DataFrame.

    table = read_table("terms.xlsx", ["source", "target"])
    for row, term in enumerate(table.required("source")):
        print(table.place(row), term)

A parser gives its rows, and a choice of them where the format leaves one: a separator or a sheet.
The header is then found by its titles, so no row of data decides how another is read.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.io import delimited
from mtgauge.io.detection import InputFile, extension, open_input
from mtgauge.io.grid import MOST_COLUMNS, Grid, check_extent, column_letters
from mtgauge.io.languages import LanguageLabel, choose_one, label_in
from mtgauge.io.options import ReadOptions, value_for
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import has_role
from mtgauge.phrases import format_count, join_names, suggestion

IsTitle: TypeAlias = Callable[[str], bool]

_Sheets: TypeAlias = Grid | Mapping[LanguageLabel, Grid]
"""The one sheet to read, or one for each language."""

_MOST_TITLE_ROWS = 40


def read_table(
    path: str, schema: Collection[str] | IsTitle, options: ReadOptions | None = None
) -> TextTable:
    """Read the table in a file. Text in no other format is CSV or TSV, whatever its name.

    `schema` has the roles to expect, or is a test for a title. Empty rows and columns are left out.
    """
    with open_input(path, options or ReadOptions()) as file:
        return table_in(file, schema)


def table_in(
    file: InputFile, schema: Collection[str] | IsTitle, *, sheets: Sequence[str] | None = None
) -> TextTable:
    """Read the table in an open file, as `read_table` does.

    `sheets` is for a table beside the texts, whose sheet --sheet may be meant for. It has the
    names to look for first.
    """
    return parse_table(file, schema, sheets)(file.options.language)


def parse_table(
    file: InputFile, schema: Collection[str] | IsTitle, sheets: Sequence[str] | None
) -> Callable[[str | None], TextTable]:
    """Parse the file. The result gives a language's table, where each has a sheet of its own."""
    named = {title.casefold() for _, title in file.options.named_columns() if not title.isdecimal()}

    def is_title(cell: str) -> bool:
        is_known = schema(cell) if callable(schema) else has_role(cell, *schema)
        return is_known or cell.casefold() in named

    def table_of(grid: Grid) -> TextTable:
        if grid.header is not None:
            return as_table(grid, grid.header)
        return as_table(grid, *_header(grid, file, is_title))

    grids = _sheets(file, is_title, sheets) if file.kind == "workbook" else _grid(file, is_title)
    if isinstance(grids, Grid):
        table = table_of(grids)
        return lambda _: table
    return lambda language: table_of(_sheet_in(language, grids, file.name))


def _grid(file: InputFile, is_title: IsTitle) -> Grid:
    if file.kind in ("json", "parquet", "frame"):
        from mtgauge.io.records import read_frame, read_json, read_parquet

        return {"json": read_json, "parquet": read_parquet, "frame": read_frame}[file.kind](file)
    if file.kind in ("text", "delimited"):
        text, stated = delimited.prepare(file.text(western=True))
        delimiter = _given_delimiter(file) or stated or _delimiter(file, text, is_title)
        return delimited.parse(text, file.name, delimiter)
    raise InputError(
        f"{file.name} is {file.kind.upper()}, not a table. Give CSV, TSV, Excel or JSON."
    )


def _given_delimiter(file: InputFile) -> str | None:
    given = value_for(file.path, file.options.delimiter)
    if given is None:
        return "\t" if value_for(file.path, file.options.input_format) == "tsv" else None
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"The delimiter cannot be {given!r}. Give one character, as ';', or tab.")
    return delimiter


def _delimiter(file: InputFile, text: str, is_title: IsTitle) -> str:
    """Choose the one that shows most titles, and then the one that gives the most even rows."""
    usual = "," if extension(file.path) == ".csv" else "\t"
    samples = delimited.samples(text)

    def merit(delimiter: str) -> tuple[int, float, bool]:
        start, known = _find_header(samples[delimiter], is_title)
        widths = [len(row) for row in samples[delimiter][start:]] or [1]
        even = widths.count(widths[0]) / len(widths)
        if known:
            return known, even, delimiter == usual
        plausible = widths[0] > 1 and (delimiter == usual or (usual == "," and even > 0.9))
        is_decimal = delimiter == "," and delimited.has_decimal_commas(text)
        return 0, even if plausible else 0, delimiter == usual and not is_decimal

    return max(samples, key=merit)


def _sheets(file: InputFile, is_title: IsTitle, preferred: Sequence[str] | None) -> _Sheets:
    """Choose the named sheet, or else the only one with data, or those with a header."""
    from mtgauge.io.workbook import open_workbook

    wanted = file.options.sheet
    with open_workbook(file) as book:
        for title in filter(None, map(book.find, [*(preferred or ()), wanted or ""])):
            return book.grid(title)
        if wanted and preferred is None:
            remedy = suggestion(wanted, book.titles)
            raise InputError(f"{file.name} has no sheet {wanted!r}. {remedy}")
        if wanted and not preferred:
            warn(f"{file.name} has no sheet {wanted!r}, so the one with the table is read.")
        return _with_tables({title: book.grid(title) for title in book.visible}, file, is_title)


def _with_tables(grids: Mapping[str, Grid], file: InputFile, is_title: IsTitle) -> _Sheets:
    filled = [title for title, grid in grids.items() if grid.rows] or list(grids)[:1]
    if len(filled) == 1:
        return grids[filled[0]]
    headed = [title for title in filled if _find_header(grids[title].rows, is_title)[1] > 1]
    labels = {label: grids[title] for title in headed if (label := label_in(title))}
    if len(labels) == len({label.code for label in labels}) > 1:
        if others := [title for title in headed if not label_in(title)]:
            warn(f"{file.name}: no language is in the name of {join_names(others)}, left out.")
        return labels
    if len(headed) != 1:
        raise InputError(
            f"{file.name} has the sheets {join_names(filled)}. Choose one with --sheet NAME, or "
            "save it as a file of its own."
        )
    note(f"{file.name}: of {join_names(filled)}, the sheet {headed[0]} is read.")
    return grids[headed[0]]


def _sheet_in(language: str | None, grids: Mapping[LanguageLabel, Grid], name: str) -> Grid:
    found = {label.code: label.spelling for label in grids}
    code = choose_one(found, language, f"the sheets of {name}")
    label, grid = next(own for own in grids.items() if own[0].code == code)
    return grid._replace(name=f"{name}, sheet {label.spelling}")


def _header(grid: Grid, file: InputFile, is_title: IsTitle) -> tuple[list[str] | None, int]:
    """Return the header if there is one, and the position of the first row of data."""
    if (given := value_for(file.path, file.options.header_row)) is None:
        at, known = _find_header(grid.rows, is_title)
        # Above a list of errors stand the facts of a review form, which are read.
        if at and not (known and any(has_role(title, "severity") for title in grid.rows[at])):
            tell = note if known else warn
            tell(f"{grid.name}: what is above {grid.unit} {grid.lines[at]} is taken for a title.")
        return (grid.rows[at], at + 1) if known else (None, at)
    if given == "0":
        return None, 0
    if not given.isdecimal() or int(given) not in grid.lines:
        raise InputError(
            f"{grid.name} has nothing in {grid.unit} {given}. Give --header-row the number of the "
            f"{grid.unit} with the titles, from 1, or 0 if there is none."
        )
    at = grid.lines.index(int(given))
    return grid.rows[at], at + 1


def _find_header(rows: Sequence[Sequence[str]], is_title: IsTitle) -> tuple[int, int]:
    """Find the row where the table begins, and count the titles in it: 0 for no header."""
    top = rows[: _MOST_TITLE_ROWS + 1]
    widths = [sum(map(bool, row)) for row in top]
    best, most = 0, 0
    for at, row in enumerate(top):
        cells = {cell for cell in row[:MOST_COLUMNS] if 0 < len(cell) < 100}
        known = len({cell.lower() for cell in cells if is_title(cell)})
        # A text such as "Source" further down is no header if full rows stand above it.
        under_title = all(width < widths[at] for width in widths[:at])
        if known > most and (under_title or known > 2 or (known > 1 and at < 4 and most < 2)):
            best, most = at, known
    if not most:  # a title is then a line without separators, above rows that are all alike
        best = next((at for at, row in enumerate(top[:4]) if len(row) > 1), 0)
        if len(top) - best < 2 or len(set(map(len, rows[best:]))) > 1:
            best = 0
    return best, most


def as_table(grid: Grid, header: list[str] | None, start: int = 0) -> TextTable:
    """Make columns of the grid's rows from `start` on."""
    rows, lines = grid.rows[start:], grid.lines[start:]
    preamble = grid.rows[: start - 1] if header and start else []
    if preamble and not rows and any(has_role(title, "severity") for title in header or ()):
        rows, lines = [[""] * len(header or ())], [grid.lines[-1] + 1]  # a review found no error
    _fill_merged(grid, rows, lines)
    if grid.errors:
        warn(
            f"{grid.name}: {join_names(grid.errors, most=5)} cannot be worked out by Excel, and "
            "so counts as empty. Mend the formula, or write the value in."
        )
    if header in rows:  # as where files were joined
        again = [line for line, row in zip(lines, rows, strict=True) if row == header]
        note(f"{grid.name}, {grid.unit} {join_names(again, most=5)}: the header again, left out.")
        lines = [line for line, row in zip(lines, rows, strict=True) if row != header]
        rows = [row for row in rows if row != header]
    if not any(map(any, rows)) and not (rows and header):  # JSON may have empty records
        raise InputError(f"{grid.name} has no rows of data. Check the step that wrote it.")
    if header and header[-1].startswith("# ") and len(rows[0]) < len(header):
        header = header[:-1]  # a remark, as in Google's MQM files
    width = len(header or rows[0])
    if width > MOST_COLUMNS:  # spreadsheets may save all their empty columns
        width = max((n for n, cell in enumerate(header or rows[0], 1) if cell), default=1)
    check_extent(grid.name, len(rows), width, sum(map(len, rows)))
    if set(map(len, rows)) != {width}:
        rows = _make_square(grid, rows, lines, width, has_header=header is not None)
    columns = [[row[at] for row in rows] for at in range(width)]
    kept = [at for at in range(width) if any(columns[at]) or (header and header[at])]
    titles = None if header is None else [re.sub(r"\s*\n\s*", " ", header[at]) for at in kept]
    letters = [column_letters(grid.indent + at) for at in kept] if grid.format == "workbook" else ()
    filled = [columns[at] for at in kept]
    return TextTable(
        grid.name, grid.format, titles, filled, lines, grid.unit, letters, preamble=preamble
    )


def _fill_merged(grid: Grid, rows: Sequence[list[str]], lines: Sequence[int]) -> None:
    """Copy each merged cell, which is stored in its first row only, to the rows that it spans."""
    places: dict[int, int] = {}
    for first, last, at in grid.merges:
        start = bisect_left(lines, first)
        spanned = rows[start : bisect_right(lines, last)]
        is_data = len(spanned) > 1 and lines[start] == first and 0 <= at < len(spanned[0])
        if is_data and spanned[0][at] and not spanned[1][at]:
            places[at] = min(places.get(at, first), first)
            for row in spanned:
                row[at] = spanned[0][at]
    if places:
        cells = (f"{column_letters(grid.indent + at)}{row}" for at, row in sorted(places.items()))
        warn(
            f"{grid.name}: merged cells, such as {join_names(cells)}, count for each row that they "
            "span. Part any that hold a score or a text."
        )


def _make_square(
    grid: Grid, rows: Sequence[list[str]], lines: Sequence[int], width: int, *, has_header: bool
) -> list[list[str]]:
    short = []
    for line, row in zip(lines, rows, strict=True):
        if not has_header and (len(row) < width or any(row[width:])):
            raise InputError(
                f"{grid.name}, {grid.unit} {line}: there is no header, and the rows differ in "
                "length. Add a header such as source, reference, mt, or give --delimiter; if the "
                "file is plain text, add --input-format text."
            )
        if any(row[width:]):
            raise InputError(
                f"{grid.name}, {grid.unit} {line}: there are {len(row)} cells under "
                f"{format_count(width, 'column')}. Quote any cell that holds the separator, or "
                "give --delimiter or --header-row."
            )
        if len(row) < width:
            short.append(line)
    if short:
        warn(
            f"{grid.name}, {grid.unit} {join_names(short, most=5)}: there are fewer than {width} "
            "cells, so the last are taken as empty. Quote any cell that holds a line break."
        )
    return [(row + [""] * width)[:width] for row in rows]
