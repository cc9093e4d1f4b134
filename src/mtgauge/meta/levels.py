"""How well metrics agree with people, on single outputs and on whole systems.

On single outputs, every measure is rows for each segment and a reduction of their sums, as a metric
is. So the intervals and tests that compare systems compare metrics too.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from mtgauge.comparison.ranking import INTERVAL_RESAMPLES
from mtgauge.feedback import progress
from mtgauge.meta.figures import LEVEL, TOO_LITTLE, Figure, Level, rank_metrics
from mtgauge.meta.panel import Panel
from mtgauge.scores import Array, Mean
from mtgauge.stats import correlation
from mtgauge.stats.correlation import kendall_of, moments, pearson_of, to_ranks
from mtgauge.stats.pair_agreement import Pairs, accuracies, chances_of_luck, tie_threshold
from mtgauge.stats.ranks import Method
from mtgauge.stats.significance import Sample, intervals

_CORRELATIONS = ("pearson", "spearman", "kendall_b")
_WITHIN_SEGMENTS = (
    *("calibrated_accuracy", "tau_like", "tau_like_wmt14"),
    *(f"{name}_by_segment" for name in _CORRELATIONS),
)
MEASURES = (*_WITHIN_SEGMENTS, *_CORRELATIONS, *(f"{name}_by_system" for name in _CORRELATIONS))

_FEWEST_POINTS = 3  # two points always correlate perfectly
_FEWEST_UNITS = 5  # for an interval


_MOST_TRIALS = 1000  # as at WMT


class _Rows(NamedTuple):
    measure: str
    rows: Array  # [segment, k]
    reduce: Callable[[Array], Array]


def segment_level(
    panel: Panel,
    metrics: Mapping[str, Array],
    method: Method,
    measure: str | None = None,
    least_difference: float = 0,
) -> Level:
    """Measure how well `metrics`, as scores [system, segment], agree on single outputs."""
    measure = measure or ("calibrated_accuracy" if panel.has_rivals else "pearson")
    scores = {name: np.where(panel.rated, values, np.nan) for name, values in metrics.items()}
    by_metric = []
    for values in scores.values():
        found = [*_within_segments(panel, values, least_difference), *_across(panel.human, values)]
        by_metric.append([rows._replace(rows=panel.by_unit(rows.rows)) for rows in found])
        progress("Correlating", len(by_metric), len(scores))
    sizes = panel.sizes
    samples = {
        found[0].measure: Sample(np.array([f.rows for f in found]), sizes, found[0].reduce)
        for found in zip(*by_metric, strict=True)
    }
    figures: dict[str, dict[str, Figure]] = {name: {} for name in scores}
    for key in MEASURES:
        sample = samples[key]
        found_figures = zip(sample.reduce(sample.totals), _bounds(sample, key, method), strict=True)
        for name, (value, bounds) in zip(scores, found_figures, strict=True):
            figure = Figure.of(value, bounds, _why_undefined(key, panel, scores[name]))
            figures[name][key] = _figure_without_meaning(key, panel) or figure
    points = np.array([values[panel.rated] for values in scores.values()])
    return rank_metrics(
        figures, measure, samples[measure], (points, panel.human[panel.rated]), method
    )


def _bounds(sample: Sample, measure: str, method: Method) -> Array:
    if sample.units < _FEWEST_UNITS:
        return np.full((len(sample.statistics), 2), np.nan)
    resamples = min(method.resamples, INTERVAL_RESAMPLES)
    bounds = intervals(sample, LEVEL, resamples, method.seed, allow_for_skew=False)
    return np.clip(bounds, 0 if measure == "calibrated_accuracy" else -1, 1)


def _within_segments(panel: Panel, scores: Array, least_difference: float) -> Iterator[_Rows]:
    pairs, segments = panel.pairs, scores.shape[1]
    differences = pairs.differences(scores)
    threshold = tie_threshold(pairs, differences)
    yield _rows_of_mean("calibrated_accuracy", accuracies(pairs, differences, threshold, segments))

    clear = (pairs.lead != 0) & (np.abs(pairs.lead) >= least_difference)
    agreement = np.sign(pairs.lead) * np.sign(differences)
    for measure, credit in (("tau_like", 2.0 * (agreement > 0) - 1), ("tau_like_wmt14", agreement)):
        yield _Rows(measure, pairs.sums(segments, credit * clear, clear), Mean().reduce)

    yield _rows_of_mean("pearson_by_segment", correlation.pearson(scores.T, panel.human.T))
    yield _rows_of_mean("spearman_by_segment", correlation.spearman(scores.T, panel.human.T))
    yield _rows_of_mean("kendall_b_by_segment", _kendall_by_segment(panel.human, scores))


def _kendall_by_segment(human: Array, scores: Array) -> Array:
    pairs = Pairs.among(human)
    theirs, ours = np.sign(pairs.lead), np.sign(pairs.differences(scores))
    return kendall_of(pairs.sums(human.shape[1], theirs * ours, theirs != 0, ours != 0))


def _rows_of_mean(measure: str, values: Array) -> _Rows:
    rows = np.column_stack([np.nan_to_num(values), ~np.isnan(values)])
    return _Rows(measure, rows, Mean().reduce)


def _across(human: Array, scores: Array) -> Iterator[_Rows]:
    """Yield the correlations of all outputs pooled, and their means over the systems."""
    kinds: dict[str, tuple[Callable[[Array, Array], Array], Callable[[Array], Array]]] = {
        "pearson": (moments, pearson_of),
        "spearman": (lambda x, y: moments(to_ranks(x), to_ranks(y)), pearson_of),
        "kendall_b": (correlation.concordances, kendall_of),
    }
    enough = np.sum(~np.isnan(human), axis=1) >= _FEWEST_POINTS
    for name, (rows_of, reduce) in kinds.items():
        pooled = rows_of(scores.ravel(), human.ravel()).reshape(*human.shape, -1)
        yield _Rows(name, pooled.sum(axis=0), reduce)
        each = [rows_of(x, y) * counts for x, y, counts in zip(scores, human, enough, strict=True)]
        yield _Rows(f"{name}_by_system", np.hstack(each), _mean_over(len(human), reduce))


def _mean_over(systems: int, reduce: Callable[[Array], Array]) -> Callable[[Array], Array]:
    def mean(totals: Array) -> Array:
        return correlation.mean_of_defined(reduce(totals.reshape(*totals.shape[:-1], systems, -1)))

    return mean


def _figure_without_meaning(measure: str, panel: Panel) -> Figure | None:
    """Give an undefined figure if the formula has a value that these data give no meaning."""
    if measure in _CORRELATIONS and panel.outputs < _FEWEST_POINTS:
        return Figure(None, None, TOO_LITTLE)
    if measure == "calibrated_accuracy" and len(panel.pairs.lead) and not panel.pairs.lead.any():
        return Figure(None, None, "the human scores are constant within each segment")
    return None


def _why_undefined(measure: str, panel: Panel, scores: Array) -> str:
    if measure in _WITHIN_SEGMENTS and not len(panel.pairs.lead):
        return f"{TOO_LITTLE}, as no segment has two rated outputs"
    if measure.startswith("tau_like"):
        return "people preferred no output to another"
    if measure.endswith("_by_system") and panel.rated.sum(axis=1).max() < _FEWEST_POINTS:
        return f"{TOO_LITTLE}, as no system has {_FEWEST_POINTS} rated outputs"
    _, _, group = measure.partition("_by_")
    axis, within = {"segment": 0, "system": 1}.get(group), f" within each {group}" * bool(group)
    for whose, values in (("the human", panel.human), ("its", scores)):
        if not np.any(np.fmax.reduce(values, axis) > np.fmin.reduce(values, axis)):
            return f"{whose} scores are constant{within}"
    return f"one side is constant{within}"


# How well metrics agree with people on whole systems. The systems are the sample.


def system_level(panel: Panel, metrics: Mapping[str, Array], method: Method) -> Level:
    """Measure how well each metric agrees with people on whole systems.

    `metrics` are as for `segment_level`. One that the panel lacks ties all systems.
    """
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
    return rank_metrics(figures, "pearson", sample, (totals, human), method)


def _correlations(scores: Array, human: Array) -> dict[str, Figure]:
    values = {
        "pearson": correlation.pearson(scores, human),
        "spearman": correlation.spearman(scores, human),
        "kendall": correlation.kendall_of(correlation.concordances(scores, human).sum(axis=0)),
    }
    if len(human) < _FEWEST_POINTS:
        reason = f"{TOO_LITTLE}, with fewer than {_FEWEST_POINTS} systems"
        return dict.fromkeys(values, Figure(None, None, reason))
    reason = f"{'its' if np.ptp(human) else 'the human'} system scores are constant"
    return {
        kind: Figure.of(
            float(value), correlation.fisher_interval(float(value), len(human), kind, LEVEL), reason
        )
        for kind, value in values.items()
    }


def _mean_of_pairs(values: Array, systems: int) -> Figure:
    """The mean over pairs of systems, with an interval from leaving out each system in turn."""
    from scipy.special import stdtrit

    mean, reach = float(correlation.mean_of_defined(values)), np.nan
    if systems >= _FEWEST_UNITS:
        first, second = np.triu_indices(systems, 1)
        others = [np.where((first == n) | (second == n), np.nan, values) for n in range(systems)]
        spread = correlation.mean_of_defined(np.array(others)).std() * np.sqrt(systems - 1)
        reach = stdtrit(systems - 1, (1 + LEVEL) / 2) * spread
    reason = f"{TOO_LITTLE}, as no two systems have a rated segment in common"
    return Figure.of(mean, np.clip([mean - reach, mean + reach], 0, 1), reason)
