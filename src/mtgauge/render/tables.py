"""A table of results, and the text formats that it is written in. Users' text stays text."""

import io
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias, cast

from mtgauge.text.formulas import spreadsheet_text

# Control characters, line separators, overrides of direction, and bytes that were not text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LINES_OF_LATEX_HEADER = 4  # \begin, a rule, the titles and a rule
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # special after a row's \\
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "…": r"\ldots{}",
}


class Number(NamedTuple):
    """A figure at full precision for programs, and as it is shown to people."""

    value: float | None
    shown: str


class Interval(str):
    """An interval as it is shown, which keeps its `bounds` at full precision."""

    bounds: tuple[float, float] | None = None


Cell: TypeAlias = str | Number

UNDEFINED = Number(None, "undefined")  # where the data do not settle a figure


def number(value: float | None, decimals: int = 2, *, sign: bool = False) -> Number:
    if value is None or value != value:
        return Number(None, "n/a")
    return Number(value, f"{value:{'+' if sign else ''}z.{decimals}f}")


@dataclass(frozen=True)
class Table:
    """A table of results, which every output format can write.

    `rules` lists the rows above which a line is drawn, in the formats that have lines. `star` says
    in a word or two what a star after a figure means.
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    rules: Sequence[int] = ()
    star: str = ""
    sheet: str = field(default="", kw_only=True)  # its name in a workbook

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it is aligned on the right."""
        return [
            any(isinstance(row[n], Number) for row in self.rows) for n in range(len(self.columns))
        ]

    @property
    def intervals(self) -> list[int]:
        """The positions of the columns that hold intervals."""
        columns = range(len(self.columns))
        return [n for n in columns if any(isinstance(row[n], Interval) for row in self.rows)]

    def with_single_values(self) -> "Table":
        """Give each bound of an interval a column of its own, and the stars of each column too."""
        intervals, numeric = self.intervals, self.numeric
        if not intervals and not self.star:
            return self
        columns: list[tuple[str, list[Cell]]] = []
        stars: list[tuple[str, list[Cell]]] = []
        for n, title in enumerate(self.columns):
            cells = [row[n] for row in self.rows]
            if n in intervals:
                bounds = [getattr(cell, "bounds", None) or (None, None) for cell in cells]
                for side, name in enumerate(("low", "high")):
                    columns.append((f"{title} {name}", [number(own[side]) for own in bounds]))
            if n not in intervals or any(type(cell) is str and cell for cell in cells):
                columns.append((title, cells))
            if self.star and numeric[n]:
                stars.append((f"{title}: {self.star}", list(map(_has_star, cells))))
        titles, filled = zip(*columns, *stars, strict=True)
        return Table(titles, list(zip(*filled, strict=True)), self.title)

    def with_ids(self, ids: Sequence[str] | None) -> "Table":
        """Add a column "id" after that of the segments' numbers, if the table has one."""
        if not ids or "segment" not in self.columns:
            return self
        at = list(self.columns).index("segment") + 1
        numbers = [int(cast(Number, row[at - 1]).value or 0) for row in self.rows]
        rows = [[*r[:at], ids[n - 1], *r[at:]] for n, r in zip(numbers, self.rows, strict=True)]
        return replace(self, columns=[*self.columns[:at], "id", *self.columns[at:]], rows=rows)

    def shown(self, escape: Callable[[str], str]) -> list[list[str]]:
        """The header and the rows as people see them."""
        return [
            [escape(cell.shown if isinstance(cell, Number) else cell) for cell in row]
            for row in (self.columns, *self.rows)
        ]


@dataclass(frozen=True)
class HeatMap(Table):
    """A table with `shades` from 0 to 1, by row and column."""

    shades: Mapping[tuple[int, int], float] = field(default_factory=dict)


def _has_star(cell: Cell) -> str:
    return "" if isinstance(cell, str) else "yes" if cell.shown.endswith("*") else "no"


Block: TypeAlias = Table | str
"""A result is a sequence of tables and paragraphs."""


def printable(text: str) -> str:
    """Escape each character that a terminal would obey rather than show."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def as_plain(block: Block) -> str:
    if isinstance(block, str):
        return printable_lines(block)
    lines = ["  ".join(row).rstrip() for row in _pad_cells(block)]
    rule = "-" * max(map(text_width, lines))
    for position in sorted({0, *block.rules}, reverse=True):
        lines.insert(position + 1, rule)
    return "\n".join([printable(block.title), *lines] if block.title else lines)


def as_tsv(table: Table) -> str:
    """Write TSV with numbers at full precision, and an empty cell where one is undefined."""

    def as_field(cell: Cell) -> str:
        if isinstance(cell, Number):
            return "" if cell.value is None else str(cell.value)
        text = spreadsheet_text(printable(cell))
        return '"{}"'.format(text.replace('"', '""')) if text.startswith('"') else text

    return "\n".join("\t".join(map(as_field, row)) for row in (table.columns, *table.rows))


def as_csv(table: Table) -> str:
    """Write CSV with numbers at full precision, and no text that would pass for a formula."""
    import csv

    stream, table = io.StringIO(), table.with_single_values()
    csv.writer(stream, lineterminator="\n").writerows(
        [c.value if isinstance(c, Number) else spreadsheet_text(printable(c)) for c in row]
        for row in (table.columns, *table.rows)
    )
    return stream.getvalue().rstrip("\n")


def as_markdown(block: Block) -> str:
    if isinstance(block, str):
        return "  \n".join(map(markdown_text, block.split("\n")))
    lines = _tabulate(block, markdown_text, "pipe")
    return "\n".join([f"**{markdown_text(block.title)}**", "", *lines] if block.title else lines)


def as_latex(block: Block) -> str:
    """Write a `tabular` that needs no package. Titles and paragraphs become comments."""
    if isinstance(block, str):
        return "\n".join(f"% {latex_text(line)}" for line in block.split("\n"))
    lines = _tabulate(block, latex_text, "latex_raw")
    for position in sorted(block.rules, reverse=True):
        lines.insert(_LINES_OF_LATEX_HEADER + position, r"\hline")
    return "\n".join([as_latex(block.title), *lines] if block.title else lines)


def _tabulate(table: Table, escape: Callable[[str], str], style: str) -> list[str]:
    header, *rows = table.shown(escape)
    return tabulate_text(header, rows, table.numeric, style)


def tabulate_text(
    header: list[str], rows: list[list[str]], numeric: Sequence[bool], style: str
) -> list[str]:
    """Give the lines of a table of escaped text, in one of tabulate's styles.

    Left to itself, tabulate would turn the name "007" into 7, and escape no Markdown.
    """
    from tabulate import tabulate

    sides = ["right" if is_numeric else "left" for is_numeric in numeric]
    rows = rows or [[""] * len(header)]  # without a row it forgets the columns' alignment
    return tabulate(rows, header, style, disable_numparse=True, colalign=sides).split("\n")


def markdown_text(text: str) -> str:
    # An underscore inside a word is no markup, and is common in names and signatures.
    return re.sub(r"[\\`*\[\]<>|&~$]|^#|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def latex_text(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))


def _pad_cells(table: Table) -> list[list[str]]:
    """Pad the cells. Plain text does without tabulate, whose import would slow every command."""
    rows = table.shown(printable)
    for n, numeric in enumerate(table.numeric):
        widths = [text_width(row[n]) for row in rows]
        widest = max(widths)
        for row, width in zip(rows, widths, strict=True):
            padding = " " * (widest - width)
            row[n] = padding + row[n] if numeric else row[n] + padding
    return rows


def text_width(text: str) -> int:
    """The width in terminal cells. rich knows more, but is slower to import than BLEU to run."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def interval_text(interval: tuple[float, float] | None, decimals: int) -> Interval:
    shown = Interval(" to ".join(number(end, decimals).shown for end in interval or ()) or "n/a")
    shown.bounds = interval
    return shown


def rank_text(rank: tuple[int, int]) -> str:
    best, worst = rank
    return str(best) if best == worst else f"{best}–{worst}"


def cluster_rules(clusters: Sequence[int | None]) -> list[int]:
    return [n for n in range(1, len(clusters)) if clusters[n] != clusters[n - 1]]
