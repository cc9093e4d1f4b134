"""How well metrics agree with people on whole systems. The systems are the sample."""

from collections.abc import Mapping

import numpy as np

from mtgauge.comparison.method import Method
from mtgauge.meta.figures import LEVEL, TOO_LITTLE, Figure, Level, tested
from mtgauge.meta.panel import Panel
from mtgauge.scores import Array
from mtgauge.stats import correlation
from mtgauge.stats.pair_agreement import chances_of_luck
from mtgauge.stats.resampling import Sample

ACCURACIES = ("soft_pairwise_accuracy", "pairwise_accuracy")
MEASURES = (*ACCURACIES, "pearson", "spearman", "kendall")

_FEWEST_SYSTEMS = 3  # two points always correlate perfectly
_FEWEST_FOR_INTERVALS = 5
_MOST_TRIALS = 1000  # as at WMT


def system_level(panel: Panel, metrics: Mapping[str, Array], method: Method) -> Level:
    """`metrics` are as for `segment_level`. One that the panel lacks ties all systems."""
    human = panel.human_system_scores
    totals = np.array([panel.system_scores.get(name, 0 * human) for name in metrics])
    segments = np.where(panel.rated, [panel.human, *metrics.values()], np.nan)
    trials = min(method.resamples, _MOST_TRIALS)
    of_people, *chances = chances_of_luck(segments[..., panel.rated.any(0)], trials, method.seed)
    first, second = np.triu_indices(len(human), 1)
    figures = {}
    for name, scores, of_metric in zip(metrics, totals, chances, strict=True):
        alike = np.sign(scores[first] - scores[second]) == np.sign(human[first] - human[second])
        figures[name] = {
            "soft_pairwise_accuracy": _mean_of_pairs(1 - np.abs(of_metric - of_people), len(human)),
            "pairwise_accuracy": _mean_of_pairs(alike * 1.0, len(human)),
            **_correlations(scores, human),
        }
    rows = correlation.moments(totals, np.broadcast_to(human, totals.shape))
    sample = Sample(rows, np.ones(len(human)), correlation.pearson_of)
    return tested(figures, "pearson", sample, (totals, human), method)


def _correlations(scores: Array, human: Array) -> dict[str, Figure]:
    values = {
        "pearson": correlation.pearson(scores, human),
        "spearman": correlation.spearman(scores, human),
        "kendall": correlation.kendall_of(correlation.concordances(scores, human).sum(axis=0)),
    }
    if len(human) < _FEWEST_SYSTEMS:
        reason = f"{TOO_LITTLE}, with fewer than {_FEWEST_SYSTEMS} systems"
        return dict.fromkeys(values, Figure(None, None, reason))
    reason = f"{'its' if np.ptp(human) else 'the human'} system scores are constant"
    return {
        kind: Figure.of(
            float(value), correlation.fisher_interval(float(value), len(human), kind, LEVEL), reason
        )
        for kind, value in values.items()
    }


def _mean_of_pairs(values: Array, systems: int) -> Figure:
    """With the jackknife's interval: each system is left out in turn, with all its pairs."""
    from scipy.special import stdtrit

    mean, reach = float(correlation.mean_of_defined(values)), np.nan
    if systems >= _FEWEST_FOR_INTERVALS:
        first, second = np.triu_indices(systems, 1)
        others = [np.where((first == n) | (second == n), np.nan, values) for n in range(systems)]
        spread = correlation.mean_of_defined(np.array(others)).std() * np.sqrt(systems - 1)
        reach = stdtrit(systems - 1, (1 + LEVEL) / 2) * spread
    reason = f"{TOO_LITTLE}, as no two systems have a rated segment in common"
    return Figure.of(mean, np.clip([mean - reach, mean + reach], 0, 1), reason)
