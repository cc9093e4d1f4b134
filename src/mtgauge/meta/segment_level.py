"""How well metrics agree with people on single outputs.

Every measure is rows for each segment and a reduction of their sums, as a metric is. So the
intervals and tests that compare systems compare metrics too.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from mtgauge.comparison.method import Method
from mtgauge.comparison.ranking import INTERVAL_RESAMPLES
from mtgauge.feedback import progress
from mtgauge.meta.figures import LEVEL, TOO_LITTLE, Figure, Level, tested
from mtgauge.meta.panel import Panel
from mtgauge.scores import Array, Mean
from mtgauge.stats import correlation
from mtgauge.stats.correlation import kendall_of, moments, pearson_of, ranked
from mtgauge.stats.pair_agreement import Pairs, accuracies, tie_threshold
from mtgauge.stats.resampling import Sample
from mtgauge.stats.significance import intervals

CORRELATIONS = ("pearson", "spearman", "kendall_b")
WITHIN_SEGMENTS = (
    *("calibrated_accuracy", "tau_like", "tau_like_wmt14"),
    *(f"{name}_by_segment" for name in CORRELATIONS),
)
MEASURES = (*WITHIN_SEGMENTS, *CORRELATIONS, *(f"{name}_by_system" for name in CORRELATIONS))

_FEWEST_OUTPUTS = 3  # two points always correlate perfectly
_FEWEST_UNITS = 5  # for an interval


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
    """The figures of `metrics`, which are scores [system, segment] of the panel's outputs."""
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
            figures[name][key] = _meaningless(key, panel) or figure
    points = np.array([values[panel.rated] for values in scores.values()])
    return tested(figures, measure, samples[measure], (points, panel.human[panel.rated]), method)


def _bounds(sample: Sample, measure: str, method: Method) -> Array:
    if sample.units < _FEWEST_UNITS:
        return np.full((len(sample.statistics), 2), np.nan)
    bounds = intervals(sample, LEVEL, min(method.resamples, INTERVAL_RESAMPLES), method.seed)
    return np.clip(bounds, 0 if measure == "calibrated_accuracy" else -1, 1)


def _within_segments(panel: Panel, scores: Array, least_difference: float) -> Iterator[_Rows]:
    pairs, segments = panel.pairs, scores.shape[1]
    differences = pairs.differences(scores)
    threshold = tie_threshold(pairs, differences)
    yield _averaged("calibrated_accuracy", accuracies(pairs, differences, threshold, segments))

    clear = (pairs.lead != 0) & (np.abs(pairs.lead) >= least_difference)
    agreement = np.sign(pairs.lead) * np.sign(differences)
    for measure, credit in (("tau_like", 2.0 * (agreement > 0) - 1), ("tau_like_wmt14", agreement)):
        yield _Rows(measure, pairs.sums(segments, credit * clear, clear), Mean().reduce)

    yield _averaged("pearson_by_segment", correlation.pearson(scores.T, panel.human.T))
    yield _averaged("spearman_by_segment", correlation.spearman(scores.T, panel.human.T))
    yield _averaged("kendall_b_by_segment", _kendall_by_segment(panel.human, scores))


def _kendall_by_segment(human: Array, scores: Array) -> Array:
    pairs = Pairs.among(human)
    theirs, ours = np.sign(pairs.lead), np.sign(pairs.differences(scores))
    return kendall_of(pairs.sums(human.shape[1], theirs * ours, theirs != 0, ours != 0))


def _averaged(measure: str, values: Array) -> _Rows:
    rows = np.column_stack([np.nan_to_num(values), ~np.isnan(values)])
    return _Rows(measure, rows, Mean().reduce)


def _across(human: Array, scores: Array) -> Iterator[_Rows]:
    """The correlations of all outputs pooled, and their means over the systems."""
    kinds: dict[str, tuple[Callable[[Array, Array], Array], Callable[[Array], Array]]] = {
        "pearson": (moments, pearson_of),
        "spearman": (lambda x, y: moments(ranked(x), ranked(y)), pearson_of),
        "kendall_b": (correlation.concordances, kendall_of),
    }
    enough = np.sum(~np.isnan(human), axis=1) >= _FEWEST_OUTPUTS
    for name, (rows_of, reduce) in kinds.items():
        pooled = rows_of(scores.ravel(), human.ravel()).reshape(*human.shape, -1)
        yield _Rows(name, pooled.sum(axis=0), reduce)
        each = [rows_of(x, y) * counts for x, y, counts in zip(scores, human, enough, strict=True)]
        yield _Rows(f"{name}_by_system", np.hstack(each), _mean_over(len(human), reduce))


def _mean_over(systems: int, reduce: Callable[[Array], Array]) -> Callable[[Array], Array]:
    def mean(totals: Array) -> Array:
        return correlation.mean_of_defined(reduce(totals.reshape(*totals.shape[:-1], systems, -1)))

    return mean


def _meaningless(measure: str, panel: Panel) -> Figure | None:
    """Where a formula has a value, but the data give it no meaning."""
    if measure in CORRELATIONS and panel.outputs < _FEWEST_OUTPUTS:
        return Figure(None, None, TOO_LITTLE)
    if measure == "calibrated_accuracy" and len(panel.pairs.lead) and not panel.pairs.lead.any():
        return Figure(None, None, "the human scores are constant within each segment")
    return None


def _why_undefined(measure: str, panel: Panel, scores: Array) -> str:
    if measure in WITHIN_SEGMENTS and not len(panel.pairs.lead):
        return f"{TOO_LITTLE}, as no segment has two rated outputs"
    if measure.startswith("tau_like"):
        return "people preferred no output to another"
    if measure.endswith("_by_system") and panel.rated.sum(axis=1).max() < _FEWEST_OUTPUTS:
        return f"{TOO_LITTLE}, as no system has {_FEWEST_OUTPUTS} rated outputs"
    _, _, group = measure.partition("_by_")
    axis, within = {"segment": 0, "system": 1}.get(group), f" within each {group}" * bool(group)
    for whose, values in (("the human", panel.human), ("its", scores)):
        if not np.any(np.fmax.reduce(values, axis) > np.fmin.reduce(values, axis)):
            return f"{whose} scores are constant{within}"
    return f"one side is constant{within}"
