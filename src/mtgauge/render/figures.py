"""Figures for a paper, drawn by matplotlib. They are in black and grey, so print loses nothing."""

import io
import math
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, cast

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.render.names import ShortNames
from mtgauge.render.tables import Cell, HeatMap, Interval, Number, Table, printable, text_width

_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.88",
    "text.usetex": False,
    "text.parse_math": False,  # a name may hold dollar signs
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "mtgauge",
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}  # so a file can be reproduced
_CJK_FONTS = ("Noto Sans CJK", "Source Han Sans", "WenQuanYi", "PingFang", "Microsoft YaHei")
_ROW, _LETTER = 0.22, 0.07  # inches
_PANELS_A_ROW = 3
_ROUND = [1, 2, 5, 10]  # the steps between ticks
_MOST_ROWS = 400


class Scatter(NamedTuple):
    """One panel of dots. A few dots may have `names`."""

    title: str
    x: Any
    y: Any
    names: Sequence[str] = ()


class PaperFigure(Figure):
    """A Figure that is saved with its fonts embedded, and shows in a notebook without pyplot."""

    def savefig(self, fname: Any, **options: Any) -> None:
        with _styled() as caught:
            super().savefig(fname, **options)
        is_svg = (options.get("format") or str(fname)).lower().endswith("svg")
        if not is_svg and any("Glyph" in str(warning.message) for warning in caught):
            warn(
                "No font that matplotlib knows has all the figure's letters. Write SVG, which uses "
                "the viewer's fonts, or for Chinese, Japanese and Korean install Noto Sans CJK."
            )

    def as_bytes(self, format: str, dpi: int | None = None) -> bytes:
        stream = io.BytesIO()
        self.savefig(stream, format=format, dpi=dpi, metadata=_UNDATED.get(format))
        return stream.getvalue()

    def _repr_png_(self) -> bytes:
        return self.as_bytes("png", 110)


def draw_intervals(tables: Sequence[Table], title: str | None) -> PaperFigure:
    """Draw a panel for each table: a dot on a line for each system, and the table's rules."""
    if not tables:
        raise InputError("There are no scores with intervals to draw.")
    short = ShortNames(str(row[0]) for table in tables for row in table.rows)
    labels = [[_drawable(short(str(row[0]))) for row in table.rows] for table in tables]
    size = 2.1 + _LETTER * max(map(_widest, labels)), 0.8 + _ROW * max(map(len, labels))
    with _panels(len(tables), size, title) as (figure, panels):
        for axes, table, names in zip(panels, tables, labels, strict=True):
            scores, lows, highs = _scores(table)
            axes.hlines(range(len(names)), lows, highs, color="0.45", linewidth=1.5)
            axes.plot(scores, range(len(names)), "o", color="black", markersize=4)
            for row in table.rules:
                axes.axhline(row - 0.5, color="0.5", linestyle="--", linewidth=0.6)
            _name_rows(axes, names)
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=_ROUND))
            axes.grid(axis="x")
            axes.set_xlabel(_wrap(table.title, 2.3))
    return figure


def draw_bars(table: Table, title: str | None) -> PaperFigure:
    """Draw a panel for each column of numbers, with a bar for each system."""
    names = _row_names(table)
    count = len(table.columns) - 1
    size = 1.2 + _LETTER * _widest(names) / count, 0.9 + _ROW * len(names)
    with _panels(count, size, title, side_by_side=True) as (figure, panels):
        for at, axes in enumerate(panels, 1):
            axes.barh(range(len(names)), [_value(row[at]) for row in table.rows], color="0.35")
            _name_rows(axes, names if at == 1 else [""] * len(names))
            axes.set_title(_drawable(table.columns[at]))
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=_ROUND))
            axes.grid(axis="x")
        figure.supxlabel(_drawable(table.title), fontsize="medium")
    return figure


def draw_curve(
    table: Table, is_worse: Sequence[bool], label: str, title: str | None
) -> PaperFigure:
    """Draw a table of system, step, score and interval as a line in a band."""
    steps, worse = np.array([_value(row[1]) for row in table.rows]), np.array(is_worse)
    scores, lows, highs = _scores(table)
    with _panels(1, (4.6, 3.1), title) as (figure, [axes]):
        axes.fill_between(steps, lows, highs, color="0.86", linewidth=0, label=table.columns[3])
        axes.plot(steps, scores, color="black", linewidth=1)
        dots: dict[str, Any] = {"color": "black", "markersize": 4.5}
        axes.plot(steps[~worse], scores[~worse], "o", **dots)
        if worse.any():
            key = "significantly worse than the best"
            axes.plot(steps[worse], scores[worse], "o", markerfacecolor="white", label=key, **dots)
        axes.set(xlabel="step", ylabel=_drawable(label))
        axes.xaxis.set_major_locator(MaxNLocator(7, steps=_ROUND, integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize="small")
    return figure


def draw_heat_map(table: HeatMap, key: str, title: str | None) -> PaperFigure:
    """Draw the table's figures on their shades. A cell without a figure has a dash."""
    names, columns = _row_names(table), list(map(_drawable, table.columns[1:]))
    shades = np.full((len(names), len(columns)), np.nan)
    for (row, column), shade in table.shades.items():
        shades[row, column - 1] = shade
    texts = [line[1:] for line in table.shown(_drawable)[1:]]
    cell = _LETTER * (1.5 + max(map(_widest, texts)))
    is_upright = _LETTER * (1 + _widest(columns)) > cell
    width = max(3.6, 0.3 + _LETTER * _widest(names) + cell * len(columns))
    height = 1.1 + 1.1 * _ROW * len(names) + is_upright * _LETTER * _widest(columns)
    with _panels(1, (width, height), title) as (figure, [axes]):
        edges = np.arange(len(columns) + 1) - 0.5, np.arange(len(names) + 1) - 0.5
        axes.pcolormesh(*edges, shades, cmap="Greys", vmin=-0.15, vmax=1.25, edgecolors="white")
        for (row, column), shade in np.ndenumerate(shades):
            colour, text = "white" if shade > 0.65 else "black", texts[row][column] or "–"
            axes.text(column, row, text, color=colour, ha="center", va="center", fontsize=8)
        _name_rows(axes, names)
        axes.set_xticks(range(len(columns)), columns, rotation=90 * is_upright)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        figure.supxlabel(f"{_wrap(table.title, width)}\n{key}", fontsize="small")
    return figure


def draw_scatters(scatters: Mapping[str, Scatter], y_label: str, title: str | None) -> PaperFigure:
    """Draw a panel for each scatter, which is given by the label of its x axis."""
    with _panels(len(scatters), (3.4, 3.2), title) as (figure, panels):
        for axes, (label, own) in zip(panels, scatters.items(), strict=True):
            dots = {"s": 18} if own.names else {"s": 6, "alpha": 0.25, "rasterized": True}
            axes.scatter(own.x, own.y, color="black", linewidths=0, **dots)
            axes.set(xlabel=_drawable(label), ylabel=_drawable(y_label), title=own.title)
            axes.margins(0.1)
            axes.xaxis.set_major_locator(MaxNLocator(6, steps=_ROUND))
        figure.draw_without_rendering()  # so that the names' places can be measured
        for axes, own in zip(panels, scatters.values(), strict=True):
            _name_dots(axes, own)
    return figure


def _name_dots(axes: Any, scatter: Scatter) -> None:
    """Write each name beside its dot, where it covers no other name or dot. Else leave it out."""
    short = ShortNames(scatter.names)
    dots = axes.transData.transform(np.column_stack([scatter.x, scatter.y]))
    taken: list[Any] = []
    sides = [(4, 0, "left", "center"), (-4, 0, "right", "center")]
    sides += [(0, 3, "center", "bottom"), (0, -4, "center", "top")]
    sides += [(0, 3, ha, "bottom") for ha in ("left", "right")]
    sides += [(0, -4, ha, "top") for ha in ("left", "right")]
    for name, *point in zip(scatter.names, scatter.x, scatter.y, strict=False):
        for dx, dy, ha, va in sides:
            how = {"textcoords": "offset points", "ha": ha, "va": va, "fontsize": 6.5}
            text = axes.annotate(_drawable(short(name)), point, (dx, dy), in_layout=False, **how)
            box = text.get_window_extent()
            is_inside = axes.bbox.x0 <= box.x0 and box.x1 <= axes.bbox.x1
            if is_inside and not box.count_overlaps(taken) + box.padded(2).count_contains(dots):
                taken.append(box)
                break
            text.remove()


@contextmanager
def _panels(
    count: int, size: tuple[float, float], title: str | None, *, side_by_side: bool = False
) -> Iterator[tuple[PaperFigure, list[Any]]]:
    """Make a figure with `count` panels of this size in inches, to be filled within the block."""
    across = count if side_by_side or count <= _PANELS_A_ROW else 2 + (count > 4)
    down = math.ceil(count / across)
    if size[1] * down > _MOST_ROWS * _ROW:
        raise InputError(f"A figure holds about {_MOST_ROWS} rows. Draw fewer systems or metrics.")
    with _styled():
        heading = _wrap(title or "", 0.85 * size[0] * across)
        inches = size[0] * across, size[1] * down + 0.2 * len(heading.splitlines())
        figure = PaperFigure(figsize=inches, layout="constrained")
        if title:
            figure.suptitle(heading, fontweight="bold", fontsize="medium")
        yield figure, [figure.add_subplot(down, across, n + 1) for n in range(count)]


@contextmanager
def _styled() -> Iterator[list[warnings.WarningMessage]]:
    """Use our style, and catch matplotlib's warnings, of which each missing letter gets one."""
    style: Any = _STYLE | {"font.family": _fonts()}
    with matplotlib.rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph|Matplotlib currently does not support")
        yield caught


@cache
def _fonts() -> list[str]:
    installed = sorted({font.name for font in font_manager.fontManager.ttflist})
    return ["DejaVu Sans", *[name for name in installed if name.startswith(_CJK_FONTS)][:1], "sans"]


def _scores(table: Table) -> tuple[Any, Any, Any]:
    """Give the first column of intervals as two arrays, after that of the scores before it."""
    at = table.intervals[0]
    bounds = [cast(Interval, row[at]).bounds or (math.nan, math.nan) for row in table.rows]
    lows, highs = np.transpose(bounds)
    return np.array([_value(row[at - 1]) for row in table.rows]), lows, highs


def _value(cell: Cell) -> float:
    return cell.value if isinstance(cell, Number) and cell.value is not None else math.nan


def _row_names(table: Table) -> list[str]:
    short = ShortNames(str(row[0]) for row in table.rows)
    return [_drawable(short(str(row[0]))) for row in table.rows]


def _name_rows(axes: Any, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def _drawable(text: str) -> str:
    """Leave out invisible marks, joiners aside: matplotlib's PDF fails on a byte-order mark."""
    kept = (c for c in printable(text) if unicodedata.category(c) != "Cf" or c in "\u200c\u200d")
    return "".join(kept)


def _wrap(text: str, inches: float) -> str:
    """Break a text into lines. matplotlib's own wrapping takes dollar signs for a formula."""
    return textwrap.fill(_drawable(text), int(inches / _LETTER))


def _widest(texts: Sequence[str]) -> int:
    return max(map(text_width, texts), default=0)
