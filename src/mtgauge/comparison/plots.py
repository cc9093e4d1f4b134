"""A comparison's figures."""

from typing import Any

from mtgauge.comparison import Comparison
from mtgauge.comparison.tables import checkpoints_table, ranking_table
from mtgauge.exceptions import InputError
from mtgauge.phrases import suggestion
from mtgauge.render.results import figures

KINDS = ("ranking", "checkpoints")


def plot_comparison(comparison: Comparison, kind: str | None, title: str | None) -> Any:
    found = comparison.checkpoints
    if kind not in (None, *KINDS):
        raise InputError(f"There is no figure {kind!r}. {suggestion(str(kind), KINDS)}")
    if kind == "ranking" or (kind is None and found is None):
        tables = [ranking_table(own, comparison.method.baseline) for own in comparison.comparisons]
        return figures().draw_intervals(tables, title)
    if found is None:
        raise InputError(
            "There are no checkpoints to draw. Name three or more systems by step, as in step-1000."
        )
    label = next(own.label for own in comparison.comparisons if own.metric == found.metric)
    is_worse = [bool(found.as_good) and name not in found.as_good for name in found.steps]
    return figures().draw_curve(checkpoints_table(comparison), is_worse, label, title)
