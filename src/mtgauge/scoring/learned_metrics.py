"""Learned metrics whose features include scores from another tool."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from mtgauge._version import __version__
from mtgauge.exceptions import InputError
from mtgauge.metric import Metric
from mtgauge.metrics.learned import Learned
from mtgauge.phrases import join_names
from mtgauge.registry import get_metric
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.spec import format_signature


def find_learned_metrics(metrics: Iterable[str | Metric]) -> dict[str, Learned]:
    """Find the learned metrics that need another tool's scores, by their spec as it was typed."""
    built = {str(spec): get_metric(spec) for spec in metrics}
    return {s: m for s, m in built.items() if isinstance(m, Learned) and m.outside_features}


def score_learned(
    typed: str,
    metric: Learned,
    known: ScoresByMetric,
    run: Callable[[list[Metric]], ScoresByMetric],
) -> dict[str, Scores]:
    """Score the systems with a learned metric, some of whose features come from another tool.

    `known` holds that tool's scores, and `run` scores the texts with the other features. A segment
    that lacks one of its features has no score.
    """
    columns = []
    for feature in metric.outside_features:
        by_system = known.get(f"{feature.name} (outside)") or known.get(feature.name)
        if by_system is None:
            raise InputError(
                f"{metric.model} needs the scores named {feature.name!r}, but there are only "
                f"{join_names(known)}. Add that column to the table of --scores."
            )
        columns.append((feature.weight, by_system))
    model, start = metric.content, metric.content.intercept
    if model.head or len(columns) < len(model.features):
        [computed] = run([replace(metric, leaves_outside=True)]).values()
        columns, start = [*columns, (1, computed)], 0
    signature = format_signature(str(metric), {**metric.facts(), "version": __version__})
    results = {}
    for name in columns[0][1]:
        if all(name in by_system for _, by_system in columns):
            parts = [w * np.array(by[name].segments, dtype=float) for w, by in columns]
            length = min(map(len, parts))
            values = start + np.sum([part[:length] for part in parts], axis=0)
            results[name] = Scores.from_values(typed, values, signature=signature)
    if not results:
        raise InputError(f"No system has all the scores that {metric.model} needs. Add them.")
    return results
