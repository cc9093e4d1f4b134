"""What the metrics say about themselves, for `mtgauge metrics`."""

import inspect
import math
from collections.abc import Sequence
from dataclasses import MISSING
from typing import Any

from mtgauge.metric import Metric, options_of
from mtgauge.metrics.literature.paper_metric import PaperMetric
from mtgauge.metrics.neural_metric import NeuralMetric
from mtgauge.phrases import join_names
from mtgauge.render.tables import Block, Table
from mtgauge.spec import format_value

_AFTER_THE_PAPER = (
    "AFTER THE PAPER\nFor what follows, no original program could be run, and the papers leave "
    "choices open.\nThese scores do not compare with published ones."
)


def describe(metric: type[Metric]) -> dict[str, Any]:
    return {
        "name": metric.name,
        "summary": (inspect.getdoc(metric) or "").partition("\n")[0],
        "range": [limit if math.isfinite(limit) else None for limit in metric.range],
        "higher_is_better": metric.higher_is_better,
        "needs": list(metric.needs),
        "extra": metric.extra,
        "default_model": dict(metric.default_model) if issubclass(metric, NeuralMetric) else None,
        "citation": metric.citation,
        "checked_against": metric.checked_against,
        "after_the_paper": issubclass(metric, PaperMetric),
        "our_choices": list(metric.our_choices) if issubclass(metric, PaperMetric) else [],
        "options": [
            {
                "name": option.name,
                "default": None if option.default is MISSING else format_value(option.default),
                "choices": [format_value(value) for value in option.metadata.get("choices") or ()],
                "help": option.metadata.get("help", ""),
            }
            for option in options_of(metric)
        ],
    }


def metric_blocks(descriptions: Sequence[dict[str, Any]]) -> list[Block]:
    blocks: list[Block] = []
    ours = [metric for metric in descriptions if metric["after_the_paper"]]
    for metric in [*(metric for metric in descriptions if metric not in ours), *ours]:
        if ours and metric is ours[0]:
            blocks.append(_AFTER_THE_PAPER)
        mark = " (after the paper)" * metric["after_the_paper"]
        choices = "".join(f"\nOur choice: {choice}" for choice in metric["our_choices"])
        extra = [f"the {metric['extra']!r} extra"] if metric["extra"] else []
        needs = join_names([*(metric["needs"] or ["only the output"]), *extra])
        model = f"Default model: {_model(metric)}.\n" if metric["default_model"] else ""
        blocks.append(
            f"{metric['name']}{mark}: {metric['summary']}\n"
            f"Range {_range(metric)}; {_direction(metric)} is better. "
            f"Needs: {needs}.\n"
            f"{model}Citation: {metric['citation']}. Checked against: {metric['checked_against']}."
            f"{choices}"
        )
        if rows := [[o["name"], o["default"] or "", _meaning(o)] for o in metric["options"]]:
            blocks.append(Table(["option", "default", "meaning"], rows))
    return blocks


def overview_blocks(descriptions: Sequence[dict[str, Any]]) -> list[Block]:
    """Make a table with a line for each metric. It stands last, where a terminal stops."""
    rows = [
        [
            *(m["name"], _range(m), _direction(m), " and ".join(m["needs"])),
            "after the paper" if m["after_the_paper"] else m["extra"] or "",
        ]
        for m in sorted(descriptions, key=lambda metric: metric["after_the_paper"])
    ]
    table = Table(["metric", "range", "better", "needs", "kind"], rows, "All metrics")
    return [table, "For one metric's options alone: mtgauge metrics NAME"]


def flat_metric_table(descriptions: Sequence[dict[str, Any]]) -> Table:
    rows = [
        [
            *(metric["name"], _range(metric), _direction(metric), metric["summary"]),
            ",".join(f"{option['name']}={option['default']}" for option in metric["options"]),
            *(metric["citation"], metric["checked_against"], _model(metric)),
            *(format_value(metric["after_the_paper"]), " ".join(metric["our_choices"])),
        ]
        for metric in descriptions
    ]
    columns = ["name", "range", "better", "summary", "options", "citation", "checked_against"]
    return Table([*columns, "default_model", "after_the_paper", "our_choices"], rows)


def _range(metric: dict[str, Any]) -> str:
    low, high = metric["range"]
    if low is None:
        return "unbounded" if high is None else f"up to {high:g}"
    return f"{low:g} and up" if high is None else f"{low:g} to {high:g}"


def _model(metric: dict[str, Any]) -> str:
    card = metric["default_model"]
    return "{name}. Size: {size}. Licence: {licence}".format_map(card) if card else ""


def _direction(metric: dict[str, Any]) -> str:
    return "higher" if metric["higher_is_better"] else "lower"


def _meaning(option: dict[str, Any]) -> str:
    choices = option["choices"] and f"({join_names(option['choices'], last='or')})"
    return " ".join(filter(None, [option["help"], choices]))
