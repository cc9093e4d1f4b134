"""One measure from several, each scaled as WMT25's AutoRank scales it."""

import math
from collections.abc import Mapping, Sequence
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
    """One metric's share in the combined score, which is `weight` × (score − `median`).

    `columns` says where its statistics stand among those of all the metrics.
    """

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
        return self.add([p.reduction.reduce(totals[..., p.columns]) for p in self.parts])

    def segment_scores(self, statistics: Array) -> Array:
        return self.add(
            [p.reduction.segment_scores(statistics[..., p.columns]) for p in self.parts]
        )

    def add(self, scores: Sequence[Array]) -> Array:
        scaled = [p.weight * (own - p.median) for p, own in zip(self.parts, scores, strict=True)]
        return np.asarray(np.sum(scaled, axis=0))


def combine_scores(results: ScoresByMetric) -> dict[str, Scores]:
    """Average the metrics' (score − median) / (best − lower quartile) over the systems.

    People's judgments are no part of it, and nor is a system that some metric has not scored.
    """
    metrics, names = _metrics_and_systems(results)
    if len(metrics) < 2:
        raise InputError("--combine needs two or more metrics. Add some with -m or --scores.")
    if COMBINED in results:
        raise InputError(f"Some scores are already called {COMBINED}. Rename that column.")
    if not names:
        raise InputError("No system has scores of every metric, so none can be combined. Add them.")
    if lacking := dict.fromkeys(name for by in metrics for name in by if name not in names):
        warn(f"The combined ranking leaves out {join_names(lacking)}, for want of some scores.")
    reduction, means = _fit_scales(metrics, names)
    labels = [part.label for part in reduction.parts]
    facts = {"of": labels, "scaling": "autorank", "systems": len(names)}
    signature = format_signature(COMBINED, facts)
    combined = {}
    for name, score in means.items():
        own = [by_system[name] for by_system in metrics]
        rows = np.hstack([scores.rows for scores in own])
        undefined = sorted({at for scores in own for at in scores.undefined})
        combined[name] = Scores(
            COMBINED, signature, reduction, rows.sum(axis=0), rows, score, undefined=undefined
        )
    return combined


def autorank(results: ScoresByMetric) -> dict[str, float]:
    """Give each system's AutoRank as in WMT25, from 1 for the best to N, with the best first."""
    metrics, names = _metrics_and_systems(results)
    return as_autorank(_fit_scales(metrics, names)[1]) if names else {}


def as_autorank(combined: Mapping[str, float]) -> dict[str, float]:
    """Stretch the systems' combined scores so that they run from 1 for the best to N."""
    means = np.array(list(combined.values()))
    spread = np.ptp(means) if np.ptp(means) > 1e-11 else math.inf
    ranks = 1 + (len(means) - 1) * (means.max() - means) / spread
    return dict(sorted(zip(combined, ranks.tolist(), strict=True), key=lambda own: own[1]))


def _metrics_and_systems(results: ScoresByMetric) -> tuple[list[dict[str, Scores]], list[str]]:
    """Give the scores that are not people's, and the systems that have all of them."""
    metrics = [by for by in results.values() if not next(iter(by.values())).is_human]
    return metrics, [name for name in next(iter(metrics), ()) if all(name in by for by in metrics)]


def _fit_scales(
    metrics: Sequence[Mapping[str, Scores]], names: Sequence[str]
) -> tuple[Combined, dict[str, float]]:
    """Scale each metric by the named systems' scores. Give the reduction, and each one's mean."""
    parts, start = [], 0
    values = [np.array([by_system[name].score for name in names]) for by_system in metrics]
    for by_system, scores in zip(metrics, values, strict=True):
        first = by_system[names[0]]
        sign = 1 if first.reduction.higher_is_better else -1
        weight = sign * _scale(sign * scores) / len(metrics)
        columns = slice(start, start := start + first.rows.shape[1])
        parts.append(Part(first.label, first.reduction, columns, float(np.median(scores)), weight))
    reduction = Combined(parts)
    return reduction, dict(zip(names, reduction.add(values).tolist(), strict=True))


def _scale(merits: Array) -> float:
    """One over the spread. Where most systems tie for the best, the worst one sets it."""
    for low in (np.percentile(merits, 25), merits.min()):
        if merits.max() - low > 1e-11 * np.abs(merits).max():
            return float(1 / (merits.max() - low))
    return 0
