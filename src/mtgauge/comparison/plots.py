"""A comparison's figures."""

from dataclasses import replace
from typing import Any

from mtgauge.comparison import Comparison
from mtgauge.comparison.paper import paper_label
from mtgauge.comparison.tables import checkpoints_table, ranking_table
from mtgauge.exceptions import InputError
from mtgauge.phrases import suggestion
from mtgauge.render.results import figures

KINDS = ("ranking", "checkpoints")


def plot_comparison(comparison: Comparison, kind: str | None, title: str | None) -> Any:
    found = comparison.checkpoints
    if kind not in (None, *KINDS):
        raise InputError(f"There is no figure {kind!r}. {suggestion(str(kind), KINDS)}")
    rankings = [replace(r, label=paper_label(r.label, r.signature)) for r in comparison.comparisons]
    systems = {own.system for ranking in comparison.comparisons for own in ranking.systems}
    is_training = found and len(systems) <= len(found.steps) + 1  # with a baseline, perhaps
    if kind == "ranking" or (kind is None and not is_training):
        tables = [ranking_table(own, comparison.method.baseline) for own in rankings]
        return figures().draw_intervals(tables, title)
    if found is None:
        raise InputError(
            "There are no checkpoints to draw. Name three or more systems by step, as in step-1000."
        )
    label = next(own.label for own in rankings if own.metric == found.metric)
    is_worse = [bool(found.as_good) and name not in found.as_good for name in found.steps]
    return figures().draw_curve(checkpoints_table(comparison), is_worse, label, title)
