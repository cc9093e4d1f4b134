"""Charts as inline SVG. Their text stays text, and the style sheet gives them font and colour."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import leather

from mtgauge.comparison.checkpoints import Checkpoints
from mtgauge.comparison.ranking import Ranking, Standing
from mtgauge.render.names import ShortNames
from mtgauge.render.tables import Table, printable, text_width
from mtgauge.report.blocks import Chart, IntervalTable

_LONGEST_LABEL = 30


def with_intervals(table: Table, ranking: Ranking) -> IntervalTable:
    """Add to a ranking's table the picture of its scores and intervals."""
    ends = [s.interval or (s.score, s.score) for s in ranking.systems]
    rows = [(low, s.score, high) for s, (low, high) in zip(ranking.systems, ends, strict=True)]
    scale = RoundScale(min(map(min, rows)), max(map(max, rows)))
    place = partial(scale.project, start=0, end=100)
    ticks = [tick for tick in scale.ticks(5) if 2 < place(tick) < 97]  # or the label is cut off
    return IntervalTable(
        table.columns, table.rows, table.title, table.rules,
        places=[(place(low), place(score), place(high)) for low, score, high in rows],
        ticks={f"{tick:z.6g}": place(tick) for tick in ticks},
    )  # fmt: skip


def checkpoint_chart(ranking: Ranking, checkpoints: Checkpoints) -> Chart:
    by_name = {standing.system: standing for standing in ranking.systems}
    standings = [by_name[name] for name in checkpoints.steps]
    steps = list(checkpoints.steps.values())
    values = [value for s in standings for value in (s.score, *(s.interval or ()))]
    chart = leather.Chart()
    chart.set_x_scale(RoundScale(steps[0], steps[-1]))
    chart.set_y_scale(RoundScale(min(values), max(values)))
    chart.add_x_axis(name="step", tick_formatter=lambda value, *_: f"{value:,.0f}")
    chart.add_y_axis(name=_label(ranking.label), tick_formatter=lambda value, *_: f"{value:g}")
    points = list(zip(steps, (standing.score for standing in standings), strict=True))
    chart.add_series(leather.Series(points), _Curve(standings, checkpoints))
    return Chart(as_svg(chart, 540, 320), f"The table's {ranking.label} and intervals, by step.")


def bar_chart(title: str, values: Mapping[str, float], *, per_cent: bool = False) -> Chart:
    chart = _rows(list(values), title)
    # The range ends at the next round number above its limit.
    _set_range(chart, 0, 99.9 if per_cent else max(1, *values.values()))
    chart.add_bars([(value, str(row)) for row, value in enumerate(values.values())])
    return Chart(
        as_svg(chart, 360, len(values) * 20 + 84), f"{title}: the table's column, as bars."
    )


class RoundScale(leather.Scale):  # type: ignore[misc]
    """A scale just wider than the data. Leather's own may be twice as wide."""

    def __init__(self, low: float, high: float) -> None:
        margin = max((high - low) / 20, 1e-4 * abs(high)) or 1
        self._low, self._high = low - margin, high + margin

    def contains(self, value: Any) -> bool:
        return True

    def project(self, value: float, start: float, end: float) -> float:
        return start + (end - start) * (value - self._low) / (self._high - self._low)

    def ticks(self, most: int = 6) -> list[float]:
        rough = (self._high - self._low) / most
        power = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        numbers = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        return [number * step for number in numbers]


class _Curve(leather.Shape):  # type: ignore[misc]
    """A line in a band for the intervals. A dot is hollow if it is significantly below the best."""

    def __init__(self, standings: Sequence[Standing], checkpoints: Checkpoints) -> None:
        self._standings, self._checkpoints = standings, checkpoints

    def validate_series(self, series: Any) -> None:
        pass

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, *_: Any) -> Element:
        def place(standing: Standing, score: float) -> tuple[str, str]:
            x = x_scale.project(self._checkpoints.steps[standing.system], 0, width)
            return f"{x:.1f}", f"{y_scale.project(score, height, 0):.1f}"

        def edge(side: int) -> list[str]:
            bounds = ((s, s.interval[side] if s.interval else s.score) for s in self._standings)
            return [",".join(place(*bound)) for bound in bounds]

        group, as_good = Element("g"), self._checkpoints.as_good
        dots = [place(standing, standing.score) for standing in self._standings]
        SubElement(group, "polygon", {"class": "band"}, points=" ".join(edge(0) + edge(1)[::-1]))
        SubElement(group, "polyline", {"class": "curve"}, points=" ".join(map(",".join, dots)))
        for standing, (x, y) in zip(self._standings, dots, strict=True):
            kind = "worse" if as_good and standing.system not in as_good else "score"
            dot = SubElement(group, "circle", {"class": kind}, cx=x, cy=y, r="4")
            SubElement(dot, "title").text = printable(standing.system)
        return group


def _rows(names: Sequence[str], title: str | None = None) -> Any:
    """A chart with a row for each name, from the top. Rows go by number, as labels may coincide."""
    chart, short = leather.Chart(title), ShortNames(names)
    chart.set_y_scale(leather.Ordinal([str(row) for row in reversed(range(len(names)))]))
    chart.add_y_axis(tick_formatter=lambda row, *_: _label(short(names[int(row)])))
    return chart


def _set_range(chart: Any, low: float, high: float) -> None:
    """Widen the x axis to round limits, for which Leather finds round ticks."""
    step = 10 ** math.floor(math.log10((high - low or abs(high) or 1) / 2))
    limits = math.ceil(low / step) - (low != 0), math.floor(high / step) + 1
    chart.add_x_scale(*(Decimal(limit) * Decimal(str(step)) for limit in limits))
    chart.add_x_axis(tick_formatter=lambda value, *_: f"{float(value):g}")


def _label(name: str) -> str:
    name = printable(name)
    longest = _LONGEST_LABEL * len(name) // max(text_width(name), 1)
    if len(name) > longest:
        name = f"{name[: longest // 2]}…{name[-(longest // 2) :]}"
    # Leather sizes the margin by characters, and these spaces, not shown, make room for wide ones.
    return " " * sum(character >= "\u2e80" for character in name) + name


def as_svg(chart: Any, width: int, height: int) -> str:
    root = Element("svg", viewBox=f"0 0 {width} {height}", width=str(width))
    root.append(chart.to_svg_group(width, height))
    return tostring(root, encoding="unicode")
