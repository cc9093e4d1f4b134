"""Charts as inline SVG. Their text stays text, and takes the page's font and colour."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mtgauge.comparison.ranking import Ranking
from mtgauge.report.html.blocks import Chart
from mtgauge.report.tables import printable

# Both are legible on white and on black.
_INK = "#2f81c4"
_FAINT = "#8a8f98"
_ROW = 0.3  # inches, as all lengths here
_LONGEST_LABEL = 26
_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "axes.edgecolor": _FAINT,
    "xtick.color": _FAINT,
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": False,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top")},
}


def ranking_chart(ranking: Ranking) -> Chart:
    """Each system's score with its interval, and a dashed line below each cluster."""
    standings = ranking.systems
    with _drawing(
        [s.system for s in standings], width=5.6, panels=1, salt=ranking.metric
    ) as drawing:
        [axes] = drawing.panels
        for row, standing in enumerate(standings):
            if row and standing.cluster != standings[row - 1].cluster:
                axes.axhline(row - 0.5, color=_FAINT, linewidth=0.8, linestyle="--")
        bars = [(row, *s.interval) for row, s in enumerate(standings) if s.interval]
        if bars:
            axes.hlines(*zip(*bars, strict=True), color=_INK, linewidth=2)
        axes.plot([s.score for s in standings], range(len(standings)), "o", color=_INK)
        axes.locator_params(axis="x", nbins=6)
        axes.grid(axis="x", color=_FAINT, alpha=0.25)
        return Chart(drawing.svg(), f"The {ranking.label} scores and intervals of the table.")


def profile_chart(systems: Sequence[str], rates: Mapping[str, Sequence[float]]) -> Chart:
    """A panel of bars for each class, all on one scale."""
    largest = max(1.0, *(rate for column in rates.values() for rate in column))
    with _drawing(systems, width=9.5, panels=len(rates), salt="profile") as drawing:
        for axes, (name, column) in zip(drawing.panels, rates.items(), strict=True):
            axes.barh(range(len(systems)), column, height=0.6, color=_INK)
            for row, rate in enumerate(column):
                axes.text(rate + largest / 30, row, f"{rate:.1f}", va="center")
            axes.text(0, -0.8, name, fontweight="bold")
            axes.set_xlim(0, 1.35 * largest)
            axes.set_axis_off()
        return Chart(drawing.svg(), "The errors per 100 words of the table, as bars.")


class _Drawing:
    """Panels side by side, with a row for each label. Laid out by hand, which is much quicker."""

    def __init__(self, labels: Sequence[str], width: float, panels: int) -> None:
        names = [_shortened(printable(label)) for label in labels]
        margin = 0.25 + max(sum(0.085 if c.isascii() else 0.14 for c in name) for name in names)
        height = _ROW * len(names) + 0.6
        self._figure = Figure(figsize=(width, height))
        share = (width - margin - 0.2) / width / panels
        self.panels: list[Axes] = []
        for panel in range(panels):
            box = (margin / width + panel * share, 0.3 / height, share, _ROW * len(names) / height)
            self.panels.append(self._figure.add_axes(box, yticks=[], ylim=(len(names) - 0.5, -0.5)))
        for row, name in enumerate(names):
            y = (0.3 + _ROW * (len(names) - row - 0.5)) / height
            self._figure.text((margin - 0.12) / width, y, name, ha="right", va="center")

    def svg(self) -> str:
        stream = io.StringIO()
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        self._figure.savefig(stream, format="svg", transparent=True, metadata=metadata)
        svg = stream.getvalue()
        # In a page, the groups' ids would repeat, the style sheet would apply to everything, and
        # the namespaces are implied.
        unwanted = r'(?<=<g) id="[^"]*"|<style[^>]*>[^<]*</style>| xmlns(?::xlink)?="http://www.w3.org[^"]*"'
        return re.sub(unwanted, "", svg[svg.index("<svg") :])


@contextmanager
def _drawing(labels: Sequence[str], width: float, panels: int, salt: str) -> Iterator[_Drawing]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()  # not the user's own style
        matplotlib.rcParams.update({**_STYLE, "svg.hashsalt": salt})
        warnings.filterwarnings(
            "ignore", "Glyph|Matplotlib currently"
        )  # the browser draws the text
        yield _Drawing(labels, width, panels)


def _shortened(label: str) -> str:
    longest = _LONGEST_LABEL if label.isascii() else _LONGEST_LABEL * 2 // 3
    return label if len(label) <= longest else f"{label[: longest // 2]}…{label[-(longest // 2) :]}"
