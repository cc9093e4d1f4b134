"""One measure from several, each scaled as WMT25's AutoRank scales it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import join_names
from mtgauge.scores import Array, Reduction, Scores, ScoresByMetric
from mtgauge.spec import format_signature

COMBINED = "combined"


@dataclass(frozen=True)
class Part:
    """A metric's `columns` among the statistics. It adds `weight` × (score − `median`)."""

    label: str
    reduction: Reduction
    columns: slice
    median: float
    weight: float


@dataclass(frozen=True)
class Combined:
    """The reduction of several metrics' statistics, side by side. Resamples keep its scales."""

    parts: Sequence[Part]
    higher_is_better: bool = True
    range: tuple[float, float] = (-math.inf, math.inf)

    def reduce(self, totals: Array) -> Array:
        return self._add([p.reduction.reduce(totals[..., p.columns]) for p in self.parts])

    def segment_scores(self, statistics: Array) -> Array:
        return self._add(
            [p.reduction.segment_scores(statistics[..., p.columns]) for p in self.parts]
        )

    def _add(self, scores: Sequence[Array]) -> Array:
        scaled = [p.weight * (own - p.median) for p, own in zip(self.parts, scores, strict=True)]
        return np.asarray(np.sum(scaled, axis=0))


def combine_scores(results: ScoresByMetric) -> dict[str, Scores]:
    """Average the metrics' (score − median) / (best − lower quartile) over the systems.

    People's judgments are no part of it, and nor is a system that some metric has not scored.
    """
    metrics = [by for by in results.values() if not next(iter(by.values())).is_human]
    if len(metrics) < 2:
        raise InputError("--combine needs two or more metrics. Add some with -m or --scores.")
    if COMBINED in results:
        raise InputError(f"Some scores are already called {COMBINED}. Rename that column.")
    every = list(dict.fromkeys(name for by_system in metrics for name in by_system))
    names = [name for name in every if all(name in by_system for by_system in metrics)]
    if not names:
        raise InputError("No system has scores of every metric, so none can be combined. Add them.")
    if lacking := [name for name in every if name not in names]:
        warn(f"The combined ranking leaves out {join_names(lacking)}, for want of some scores.")
    parts, start = [], 0
    values = [np.array([by_system[name].score for name in names]) for by_system in metrics]
    for by_system, scores in zip(metrics, values, strict=True):
        model = by_system[names[0]]
        sign = 1 if model.reduction.higher_is_better else -1
        weight = sign * _scale(sign * scores) / len(metrics)
        columns = slice(start, start := start + model.rows.shape[1])
        parts.append(Part(model.label, model.reduction, columns, float(np.median(scores)), weight))
    reduction = Combined(parts)
    facts = {"of": [part.label for part in parts], "scaling": "autorank", "systems": len(names)}
    signature = format_signature(COMBINED, facts)
    combined = {}
    for name, score in zip(names, reduction._add(values).tolist(), strict=True):
        own = [by_system[name] for by_system in metrics]
        rows = np.hstack([scores.rows for scores in own])
        undefined = sorted({at for scores in own for at in scores.undefined})
        combined[name] = Scores(
            COMBINED, signature, reduction, rows.sum(axis=0), rows, score, undefined=undefined
        )
    return combined


def autorank(results: ScoresByMetric) -> dict[str, float]:
    """Give WMT25's AutoRank: the mean of the scaled metrics, from 1 for the best system to N.

    Each score is the system's own, over the segments that it has. Best comes first.
    """
    metrics = [by for by in results.values() if not next(iter(by.values())).is_human]
    names = [name for name in next(iter(metrics), ()) if all(name in by for by in metrics)]
    if not names:
        return {}
    means = np.zeros(len(names))
    for by_system in metrics:
        sign = 1 if by_system[names[0]].reduction.higher_is_better else -1
        merits = sign * np.array([by_system[name].score for name in names])
        means += _scale(merits) * (merits - np.median(merits)) / len(metrics)
    spread = np.ptp(means) if np.ptp(means) > 1e-11 else math.inf
    ranks = 1 + (len(names) - 1) * (means.max() - means) / spread
    return dict(sorted(zip(names, ranks.tolist(), strict=True), key=lambda own: own[1]))


def _scale(merits: Array) -> float:
    """One over the spread. Where most systems tie for the best, the worst one sets it."""
    for low in (np.percentile(merits, 25), merits.min()):
        if merits.max() - low > 1e-11 * np.abs(merits).max():
            return float(1 / (merits.max() - low))
    return 0
