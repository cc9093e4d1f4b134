"""A table whose columns are found by their roles, and the reading of its cells.

Cells are text, without the white space around them; `numbers` reads those that are numbers.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar
from unicodedata import normalize

from mtgauge.exceptions import InputError
from mtgauge.feedback import track, warn
from mtgauge.io.vocabulary import plain_title, titles_of
from mtgauge.phrases import join_names
from mtgauge.scores import LARGEST_SCORE
from mtgauge.text.formulas import plain_text

T = TypeVar("T")

EXCEL_ERRORS = ("#N/A", "#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
_MISSING = {"", "na", "n/a", "nan", "none", "null", "-", *map(str.lower, EXCEL_ERRORS)}
_FIGURE = re.compile(r"(?i)[\W\d_]+|[-+\d.,]+e[-+]?\d+|[-\d]+T[\d:.+Z]+|true|false|nan|n/?a")
_NUMBER = re.compile(r"(?i)[-+−]?[.,]?\d[\d.,\s'_]*(e[-+]?\d+)?\s*%?")
_NAME = re.compile("[!-~]+")


@dataclass(frozen=True)
class TextTable:
    """A table of text cells, kept as `columns` of equal length.

    `lines` are the rows' numbers in the file, counted in `unit`s. `header` has a title for each
    column, which may be empty, or is None if there is none. `letters` are what a spreadsheet calls
    the columns of a workbook. `bound` has the columns that an option has given a role, and
    `preamble` the rows above the header.
    """

    name: str
    format: str
    header: Sequence[str] | None
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    unit: str
    letters: Sequence[str] = ()
    bound: Mapping[str, int] = field(default_factory=dict)
    preamble: Sequence[Sequence[str]] = ()

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def titles(self) -> list[str]:
        """The header as the vocabulary spells titles."""
        return [plain_title(title) for title in self.header or ()]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns, strict=True))

    def place(self, row: int) -> str:
        """Say where a row (from 0) stands, to begin a message with."""
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def only(self, rows: Sequence[int]) -> Self:
        columns = [[column[row] for row in rows] for column in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in rows])

    def track(self, rows: Iterable[T]) -> Iterator[T]:
        """Report progress through `rows`, which has an item for each of the table's."""
        return track(rows, f"Reading {self.name}", len(self))

    def bind(self, role: str, title: str | None) -> Self:
        """Give a role to the column with that title, if there is one."""
        folded = [own.casefold() for own in self.header or ()]
        if title is None or title.casefold() not in folded:
            return self
        return replace(self, bound={**self.bound, role: folded.index(title.casefold())})

    def find(self, *roles: str) -> int | None:
        """Find the column with the best title for the roles. Two that differ are refused."""
        if roles[0] in self.bound:
            return self.bound[roles[0]]
        free = {at: title for at, title in enumerate(self.titles) if at not in self.bound.values()}
        title = next((title for title in titles_of(*roles) if title in free.values()), None)
        places = [at for at, own in free.items() if own == title]
        self.check_alike(places, roles[0])
        return places[0] if places else None

    def check_alike(self, places: Sequence[int], role: str) -> None:
        """Refuse different columns that have one role, as only one would be read."""
        if any(self.columns[at] != self.columns[places[0]] for at in places[1:]):
            titles = join_names(repr((self.header or ())[at]) for at in places)
            raise InputError(
                f"{self.name}: the columns {titles} each give the {role}. Keep one. Give each "
                "rater and system rows of their own."
            )

    def heading(self, *roles: str) -> str:
        """Return the title of the roles' column as it was written, or nothing."""
        at = self.find(*roles)
        return "" if at is None or self.header is None else self.header[at]

    def column(self, *roles: str) -> Sequence[str] | None:
        at = self.find(*roles)
        return None if at is None else self.columns[at]

    def optional(self, *roles: str) -> Sequence[str]:
        """Return the roles' column, or empty cells."""
        return self.column(*roles) or [""] * len(self)

    def required(self, *roles: str, filled: bool = True) -> Sequence[str]:
        """Return a column that must be there, and by default have every cell filled."""
        name = titles_of(*roles)[0]
        if (column := self.column(*roles)) is None:
            option = {"system-name": "--system-name-column", "segment": "--id-column"}.get(roles[0])
            remedy = f"name it with {option}" if option else "rename the one that is meant"
            found = f"only {join_names(self.header)}" if self.header else "and no header"
            raise InputError(
                f"{self.name} has no column {name!r}, {found}. Add it, or {remedy}. "
                "--header-row and --delimiter say how the table is laid out."
            )
        if filled and "" in column:
            place = self.place(column.index(""))
            raise InputError(f"{place}: the {name} is empty. Give it on every row.")
        return column

    def texts(self, cells: Sequence[str]) -> Sequence[str]:
        """Remove the apostrophes that keep a spreadsheet from taking texts for formulas."""
        if self.format not in ("CSV", "TSV", "workbook"):
            return cells
        plain = {cell: plain_text(cell) for cell in cells if cell and cell[0] == "'"}
        return [plain.get(cell, cell) for cell in cells] if plain else cells

    def names(self, role: str) -> Sequence[str]:
        """Return a required column of names, and warn of those that differ only in spelling."""
        names, spellings = self.texts(self.required(role)), dict[str, list[str]]()
        for name in dict.fromkeys(names):
            plain = "".join(normalize("NFKC", name).casefold().split()).rstrip(".")
            spellings.setdefault(plain, []).append(repr(name))
        for alike in (alike for alike in spellings.values() if len(alike) > 1):
            warn(
                f"{self.name}: {join_names(alike)} count as different {titles_of(role)[0]}s. If "
                "not, spell them alike."
            )
        return names

    def numbers(self, cells: Sequence[str], column: str = "") -> list[float | None]:
        """Read each cell's number, and None where it is missing. `column` is for messages."""
        parsed: dict[str, float | None] = {}
        for row, cell in enumerate(cells):
            if cell not in parsed:
                place = self.place(row) + (column and f", column {column}")
                parsed[cell] = parse_number(cell.removesuffix("%").rstrip(), place)
        return [parsed[cell] for cell in cells]


def parse_number(cell: str, place: str) -> float | None:
    """Read a number with a decimal point or comma. An empty cell, NA and the like give None."""
    if cell.lower() in _MISSING:
        return None
    try:
        number = float(normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if LARGEST_SCORE < abs(number) < math.inf:
        raise InputError(
            f"{place}: {cell[:40]!r} is beyond ±{LARGEST_SCORE:g}. Leave a missing value empty."
        )
    if math.isfinite(number) and "_" not in cell:
        return number
    raise InputError(
        f"{place}: {cell[:40]!r} is not a finite number. Leave a missing value empty, write no "
        "thousands separators, and remove any column that holds no numbers."
    )


def holds_numbers(cells: Sequence[str]) -> bool:
    """Say whether at least half of a column's values are numbers."""
    values = [cell for cell in set(cells) if cell.lower() not in _MISSING]
    return 0 < len(values) <= 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in values)


def holds_words(cells: Sequence[str]) -> bool:
    """Say whether any cell is text, and not a figure, a date, a flag or NA."""
    return any(cell and not _FIGURE.fullmatch(cell) for cell in cells)


def holds_names(cells: Sequence[str], outputs: Sequence[str] | None = None) -> bool:
    """Say whether a column with a title such as "system" names systems, rather than holds texts.

    Names repeat, or are one ASCII word each. Such words prove nothing beside `outputs` like them.
    """
    if not all(cells):
        return False
    are_words = all(map(_NAME.fullmatch, cells))
    is_told_apart = outputs is None or not all(map(_NAME.fullmatch, outputs))
    return (are_words and is_told_apart) or 2 * len(set(cells)) <= len(cells)
