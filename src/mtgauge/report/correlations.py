"""The section on how well the metrics agree with people, and a page of it alone."""

from collections.abc import Sequence
from os import PathLike
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import leather
import numpy as np

from mtgauge.meta import tables
from mtgauge.meta.correlation import Correlation
from mtgauge.meta.panel import Panel, direction
from mtgauge.render.tables import printable
from mtgauge.report.blocks import Chart, Columns, Copyable, Fold, Lead, Part, Switch, warning_notes
from mtgauge.report.charts import RoundScale, as_svg
from mtgauge.report.page import write_page
from mtgauge.scores import Array
from mtgauge.spec import short_name

TITLE = "Metrics against people"

_MOST_DOTS = 1000
_WIDTH, _HEIGHT = 380, 330
_LONGEST_LABEL = 32


def correlation_section(result: Correlation) -> list[Part]:
    plots: dict[str, list[Part]] = {
        result.segment.label(name): [Columns(_plots(result.panel, name))]
        for name in result.segment.best_first
        if name in result.panel.metrics
    }
    first, *others = tables.level_tables(result)
    parts: list[Part] = [Lead(result.verdict), first, Switch("Metric", plots)]
    parts.append(
        f"A plot shows at most {_MOST_DOTS:,} dots, drawn at random. A pooled correlation also "
        "rewards knowing which segments are hard, as the baseline that knows only their length "
        "shows. To choose between systems, go by the figures within a segment."
    )
    parts += [*others, *"\n".join(tables.undefined(result)).splitlines()]
    if tests := tables.tests_tables(result):
        parts.append(Fold("The test of each pair of metrics", tests))
    return [*parts, tables.method_paragraph(result)]


def write_correlation_report(
    result: Correlation, path: str | PathLike[str], title: str | None = None
) -> None:
    signatures = Copyable("\n".join(result.signatures.values()), is_code=True)
    sections: dict[str, list[Part]] = {
        TITLE: correlation_section(result),
        "Notes": [*warning_notes(result.warnings), signatures],
    }
    write_page(sections, tables.describe_data(result.panel), path, title)


def _plots(panel: Panel, name: str) -> list[Part]:
    """Plot a metric against people. Each keeps its own scale, so an error rate slopes downwards."""
    ours, theirs = direction(panel.scores[name][panel.systems[0]]), direction(panel.gold.example)
    metric, human = ours * panel.metrics[name], theirs * panel.human
    label = short_name(name, panel.metrics)
    plots: list[Part] = [_scatter("Outputs", label, metric[panel.rated], human[panel.rated])]
    if len(panel.pairs.lead):
        # A pair has no order, so a coin gives it one.
        flips = np.random.default_rng(0).choice([-1, 1], len(panel.pairs.lead))
        differences = (flips * panel.pairs.differences(side) for side in (metric, human))
        plots.insert(0, _scatter("Differences within a segment", label, *differences))
    if len(panel.systems) > 1:
        totals = ours * panel.system_scores[name], theirs * panel.human_system_scores
        plots.append(_scatter("Systems", label, *totals, names=panel.systems))
    return plots


def _scatter(title: str, label: str, x: Array, y: Array, *, names: Sequence[str] = ()) -> Chart:
    shown = np.random.default_rng(0).permutation(len(x))[:_MOST_DOTS]
    x, y = x[shown], y[shown]
    chart = leather.Chart(title)
    for values, set_scale, add_axis, text in (
        (x, chart.set_x_scale, chart.add_x_axis, printable(label)[:_LONGEST_LABEL]),
        (y, chart.set_y_scale, chart.add_y_axis, "people"),
    ):
        set_scale(RoundScale(float(values.min()), float(values.max())))
        add_axis(tick_formatter=lambda value, *_: f"{value:z.6g}", name=text)
    dots = _Dots(x, y, [names[n] for n in shown] if names else ())
    chart.add_series(leather.Series([(x[0], y[0])]), dots)
    return Chart(as_svg(chart, _WIDTH, _HEIGHT), f"{title}: {label} against people's scores.")


class _Dots(leather.Shape):  # type: ignore[misc]
    """Many faint dots, or a few that tell their names when pointed at."""

    def __init__(self, x: Array, y: Array, names: Sequence[str]) -> None:
        self._points = list(zip(x.tolist(), y.tolist(), strict=True))
        self._names = names

    def validate_series(self, series: Any) -> None:
        pass

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, *_: Any) -> Element:
        group = Element("g", {"class": "dots" if self._names else "dots many"})
        for n, (x, y) in enumerate(self._points):
            across, up = x_scale.project(x, 0, width), y_scale.project(y, height, 0)
            radius = "5" if self._names else "2.5"
            dot = SubElement(group, "circle", cx=f"{across:.0f}", cy=f"{up:.0f}", r=radius)
            if self._names:
                SubElement(dot, "title").text = printable(self._names[n])
        return group
