"""What every result can do in a notebook: show its tables, become a DataFrame, and draw itself."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

from mtgauge.exceptions import InputError, import_extra
from mtgauge.render.tables import Block, Number, Table, printable, printable_lines

_MOST_ROWS = 60
# The classes keep a notebook from reading text between dollar signs as a formula.
_HTML = """<div class="tex2jax_ignore mathjax_ignore">
{% for block in blocks %}{% if block is string %}
<p style="white-space: pre-wrap">{{ lines(block) }}</p>
{% else %}{% set numeric = block.numeric %}
<table><caption style="caption-side: top; text-align: left"><b>{{ text(block.title) }}</b></caption>
{% for row in [block.columns] + block.rows[:most] | list %}
{% set tag = "th" if loop.first else "td" %}
<tr{% if loop.index0 - 1 in block.rules %} style="border-top: 1px dashed"{% endif %}>
{% for cell in row %}
<{{ tag }} style="text-align: {{ 'right' if numeric[loop.index0] else 'left' }}">
{{- text(cell if cell is string else cell.shown) }}</{{ tag }}>
{% endfor %}</tr>
{% endfor %}</table>
{% if block.rows | length > most %}
<p>The first {{ most }} of {{ "{:,}".format(block.rows | length) }} rows.</p>
{% endif %}{% endif %}{% endfor %}</div>"""


class Result:
    """A result with tables.

    A subclass names two functions of the module `tables` in its package: `blocks` lays it out for
    people, and `flat` with one value a cell. By default that is the first table of `blocks`.
    """

    _layouts: ClassVar[tuple[str, str]]

    def __init_subclass__(cls, *, blocks: str = "", flat: str = "") -> None:
        if blocks:
            cls._layouts = blocks, flat or blocks

    def to_frame(self) -> Any:
        """Give the result as a pandas DataFrame, at full precision and with one value a cell."""
        return as_frame(self._flat_table())

    def _repr_html_(self) -> str:
        blocks, verdict = list(self._blocks()), getattr(self, "verdict", None)
        if isinstance(verdict, str):  # a terminal shows it last, and a page first
            blocks = [verdict, *(block for block in blocks if block != verdict)]
        return as_html(blocks)

    def _blocks(self) -> Sequence[Block]:
        return self._lay_out(self._layouts[0])

    def _flat_table(self) -> Table:
        tables = (block for block in self._lay_out(self._layouts[1]) if isinstance(block, Table))
        return next(tables, Table([], []))

    def _lay_out(self, function: str) -> Sequence[Block]:
        package = sys.modules[type(self).__module__].__package__
        made = getattr(import_module(f"{package}.tables"), function)(self)
        return [made] if isinstance(made, Table) else list(made)


class Ranked(Result):
    """A result whose tables give each system a score with an interval."""

    def plot(self, *, title: str | None = None) -> Any:
        """Draw the systems' scores with their intervals, as a matplotlib Figure."""
        tables = (block for block in self._blocks() if isinstance(block, Table))
        ranked = [table for table in tables if table.columns[0] == "system" and table.intervals]
        return figures().draw_intervals(ranked, title)


class ForPaper(Result):
    """A result for which its module `tables` has `paper_tables`."""

    def to_latex(self, *, title: str | None = None, label: str = "") -> str:
        """Return the table of systems by metrics as LaTeX, which needs the package booktabs.

        `title` begins the caption, and `label` is the name to refer to the table by. If a
        leaderboard needs further tables, their labels end in -2, -3 and so on.
        """
        from mtgauge.render.paper import as_booktabs

        return "\n\n".join(
            as_booktabs(table, f"{label}-{n}" if label and n > 1 else label)
            for n, table in enumerate(self._paper_tables(title), 1)
        )

    def to_markdown(self, *, title: str | None = None) -> str:
        """Return the table of systems by metrics as Markdown. `title` begins the caption."""
        from mtgauge.render.paper import as_paper_markdown

        return "\n\n".join(map(as_paper_markdown, self._paper_tables(title)))

    def _paper_tables(self, title: str | None) -> list[Any]:
        tables: Sequence[Any] = self._lay_out("paper_tables")
        if not tables:
            raise InputError("There are no scores for a table. Give a reference, or scores.")
        return [replace(table, title=title or table.title) for table in tables]


def figures() -> ModuleType:
    """Import the module that draws, or say how to install matplotlib."""
    import_extra("matplotlib", "plot", "A figure")
    return import_module("mtgauge.render.figures")


def as_frame(table: Table) -> Any:
    """Make a DataFrame. An empty cell among numbers is missing, as is an undefined number."""
    pandas = import_extra("pandas", "pandas", "A DataFrame")
    table = table.with_single_values()
    numeric = table.numeric
    rows = [
        [
            cell.value if isinstance(cell, Number) else None if is_numeric and not cell else cell
            for cell, is_numeric in zip(row, numeric, strict=True)
        ]
        for row in table.rows
    ]
    frame = pandas.DataFrame(rows, columns=list(table.columns))
    for at, is_numeric in enumerate(numeric):
        if is_numeric and frame.iloc[:, at].isna().all():
            frame.isetitem(at, frame.iloc[:, at].astype(float))
    return frame


def as_html(blocks: Sequence[Block]) -> str:
    from jinja2 import Template

    template: Template = Template(_HTML, autoescape=True, trim_blocks=True)
    return template.render(blocks=blocks, most=_MOST_ROWS, text=printable, lines=printable_lines)
