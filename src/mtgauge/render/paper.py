"""A table for a paper: the best in bold and significance marked, as booktabs LaTeX or Markdown."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from mtgauge.render.names import ShortNames
from mtgauge.render.tables import (
    Cell,
    Number,
    Table,
    latex_text,
    markdown_text,
    printable,
    tabulate_text,
)


class _Layout(NamedTuple):
    """A way to set a table. The font's `size`, the cells' `padding` and `room` are in points."""

    environment: str
    font: str
    size: int
    padding: int
    room: int


# The most legible comes first. The room is that of a column, and of a page, in the ACL's style.
_LAYOUTS = (
    _Layout("table", "small", 10, 6, 219),
    _Layout("table*", "small", 10, 6, 455),
    _Layout("table*", "footnotesize", 9, 3, 455),
    _Layout("table*", "scriptsize", 8, 2, 455),
)
_LONGEST_HEADING = 9  # characters; a longer one is set in several lines
_HEADING_PART = re.compile(r".+?(?:[-:,/_ ](?![↑↓])|$)")
_SYMBOLS = {"†": r"\dagger", "‡": r"\ddagger", "↑": r"\uparrow", "↓": r"\downarrow"}


class Marked(Number):
    """A figure that may be the best of its column, and may end in a `mark` of significance."""

    is_best: bool
    mark: str


def mark_score(figure: Number, *, is_best: bool, mark: str) -> Marked:
    result = Marked(figure.value, figure.shown + mark)
    result.is_best, result.mark = is_best, mark
    return result


@dataclass(frozen=True)
class PaperTable(Table):
    """Systems by metrics. `groups` has a heading for each column but the first, or is empty.

    `key` explains the marks, and `signatures` has a line for each metric.
    """

    groups: Sequence[str] = ()
    key: str = ""
    signatures: str = ""

    def with_short_names(self) -> "PaperTable":
        short = ShortNames(str(row[0]) for row in self.rows)
        rows = [[short(str(name)), *figures] for name, *figures in self.rows]
        return replace(self, rows=rows, key=f"{short(self.key)} {short.key}".strip())

    @property
    def caption(self) -> str:
        return f"{self.title.removesuffix('.')}. {self.key}".strip()


def as_booktabs(table: PaperTable, label: str = "") -> str:
    """Write a LaTeX float that fits the page. It needs the package booktabs.

    `label` is its name for \\ref. The signatures come first, as comments that -m takes as they are.
    """
    table = table.with_short_names()
    headings = list(map(_heading_lines, table.columns))
    environment, font, _, padding, _ = _choose_layout(headings, table.shown(str)[1:])
    header = list(map(_latex_heading, headings))
    rows = [list(map(_latex_cell, row)) for row in table.rows]
    lines = [
        *(f"% {printable(line)}" for line in table.signatures.splitlines()),
        rf"\begin{{{environment}}}[tp]",
        rf"\centering\{font}\setlength{{\tabcolsep}}{{{padding}pt}}",
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\toprule",
        *_latex_groups(table.groups),
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{_latex_cell(table.caption)}}}",
        *([rf"\label{{{re.sub('[^A-Za-z0-9:.]+', '-', label)}}}"] if label else []),
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines)


def as_paper_markdown(table: PaperTable) -> str:
    table = table.with_short_names()
    groups = ["", *table.groups] if table.groups else [""] * len(table.columns)
    titles = [
        f"{group} {title}".strip() for group, title in zip(groups, table.columns, strict=True)
    ]
    header, *rows = ([_markdown_cell(cell) for cell in row] for row in (titles, *table.rows))
    lines = tabulate_text(header, rows, [n > 0 for n in range(len(header))], "pipe")
    signatures = [f"- {markdown_text(line)}" for line in table.signatures.splitlines()]
    return "\n".join([*lines, "", markdown_text(table.caption), "", *signatures]).rstrip()


def _heading_lines(title: str) -> list[str]:
    """Break a long heading after its hyphens, colons and spaces."""
    lines: list[str] = []
    for part in _HEADING_PART.findall(title):
        if lines and len(lines[-1] + part.rstrip(" ↑↓")) <= _LONGEST_HEADING:
            lines[-1] += part
        else:
            lines.append(part)
    return lines


def _latex_heading(lines: Sequence[str]) -> str:
    text = r"\\".join(_latex_cell(line.strip()) for line in lines)
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{text}\end{{tabular}}" if lines[1:] else text


def _choose_layout(headings: Sequence[Sequence[str]], rows: Sequence[Sequence[str]]) -> _Layout:
    """Choose the first layout in which the table fits, or else the smallest."""

    def width(text: str) -> float:  # in ems, for Computer Modern, which is wider than Times
        return sum(0.78 if c.isupper() else 0.3 if c in " .,:-il" else 0.55 for c in text)

    columns = zip(headings, *rows, strict=True)
    ems = sum(max(map(width, [*heading, *cells])) for heading, *cells in columns)
    fitting = (
        own for own in _LAYOUTS if ems * own.size + 2 * own.padding * len(headings) <= own.room
    )
    return next(fitting, _LAYOUTS[-1])


def _latex_groups(groups: Sequence[str]) -> list[str]:
    headings, rules, first = [""], "", 2
    for name, members in groupby(groups):
        size = len(list(members))
        headings.append(rf"\multicolumn{{{size}}}{{c}}{{{latex_text(name)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + size - 1}}}"
        first += size
    return [" & ".join(headings) + r" \\", rules] if groups else []


def _latex_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return "".join(f"${_SYMBOLS[c]}$" if c in _SYMBOLS else c for c in latex_text(cell))
    digits, mark = _emphasize(cell, lambda text: rf"\textbf{{{text}}}")
    # The mark takes no room, so that the digits stay in line.
    return digits.replace("-", "$-$") + (mark and rf"\rlap{{$^{_SYMBOLS[mark]}$}}")


def _markdown_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return markdown_text(cell)
    return "".join(_emphasize(cell, lambda text: f"**{text}**"))


def _emphasize(figure: Number, in_bold: Callable[[str], str]) -> tuple[str, str]:
    """Give a figure's digits, in bold if it is the best, and its mark."""
    if not isinstance(figure, Marked):
        return figure.shown, ""
    digits = figure.shown.removesuffix(figure.mark)
    return in_bold(digits) if figure.is_best else digits, figure.mark
