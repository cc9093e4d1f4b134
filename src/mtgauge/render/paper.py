"""A table for a paper: the best in bold and significance marked, as booktabs LaTeX or Markdown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from mtgauge.render.names import ShortNames
from mtgauge.render.tables import (
    Cell,
    Number,
    Table,
    as_latex,
    latex_text,
    markdown_text,
    tabulate_text,
)

_MOST_IN_ONE_COLUMN = 4  # of a page that has two
_SYMBOLS = {"†": r"\dagger", "‡": r"\ddagger", "↑": r"\uparrow", "↓": r"\downarrow"}


class Marked(Number):
    """A figure that may be the best of its column, and may end in a `mark` of significance."""

    is_best: bool
    mark: str


def marked(figure: Number, *, is_best: bool, mark: str) -> Marked:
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


def as_booktabs(table: PaperTable) -> str:
    """Write a float with its caption. It needs the package booktabs."""
    table = table.with_short_names()
    environment = "table" if len(table.columns) <= _MOST_IN_ONE_COLUMN else "table*"
    header, *rows = ([_latex_cell(cell) for cell in row] for row in (table.columns, *table.rows))
    lines = [
        *([as_latex(table.signatures)] if table.signatures else []),
        rf"\begin{{{environment}}}[tp]",
        r"\centering\small",
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\toprule",
        *_latex_groups(table.groups),
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{_latex_cell(table.caption)}}}",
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
