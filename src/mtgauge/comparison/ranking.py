"""Ranking systems under one measure. It takes `Scores`, and does not know where they came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array, Mean, Scores, sum_by_label
from mtgauge.stats import significance
from mtgauge.stats.ranks import Difference, Method, Pair, decide, places
from mtgauge.stats.significance import Sample

INTERVAL_LEVEL = 0.95
INTERVAL_RESAMPLES = 2000
_FEW_UNITS = 30
_TESTS = {
    "randomisation": significance.randomisation_test,
    "bootstrap": significance.bootstrap_test,
}
_TESTS_WITH_GAPS = _TESTS | {"randomisation": significance.sign_flip_test}


@dataclass(frozen=True)
class Standing:
    """`interval` is None with one unit. `rank` is the best and the worst that the tests allow."""

    system: str
    score: float
    interval: tuple[float, float] | None
    rank: tuple[int, int]
    cluster: int


@dataclass(frozen=True)
class Ranking:
    """`systems` come best first. In `pairs`, b is the baseline, or else the lower in rank.

    `metric` is the spec as it was typed, and `label` its name in a sentence.
    """

    metric: str
    label: str
    signature: str
    higher_is_better: bool
    units: int
    systems: Sequence[Standing]
    pairs: Sequence[Pair]

    def pair(self, one: str, other: str) -> Pair:
        return next(pair for pair in self.pairs if {pair.a, pair.b} == {one, other})

    @property
    def leaders(self) -> list[str]:
        """The system with the best score, and any that tie with it."""
        return [s.system for s in self.systems if s.score == self.systems[0].score]


def rank_systems(
    by_system: Mapping[str, Scores], method: Method, documents: Sequence[str] | None = None
) -> Ranking:
    """Test the systems against each other, resampling `documents` if given and else segments."""
    model = next(iter(by_system.values()))
    sign = 1 if model.reduction.higher_is_better else -1
    is_sampled = isinstance(model.reduction, Mean) and model.reduction.sampled
    sample, is_whole = (
        (_sample_with_gaps(by_system, documents), True)
        if is_sampled
        else _paired_sample(by_system, documents)
    )
    tested = sample.reduce(sample.totals)
    shown = np.array(
        [
            scores.score if is_whole or scores.system_score is not None else on_shared
            for scores, on_shared in zip(by_system.values(), tested, strict=True)
        ]
    )
    names = list(by_system)
    order = sorted(range(len(names)), key=lambda n: -sign * shown[n])
    positions = _positions_to_test(names, order, method.baseline, model.label)
    _warn_of_little_data(sample, len(positions), method, is_sampled)
    p_values = np.zeros(0)
    if positions:
        test = (_TESTS_WITH_GAPS if is_sampled else _TESTS)[method.test]
        p_values = _p_values(test, sample, positions, method, model.reduction.range[sign > 0])

    differences = []
    for (a, b), p in zip(positions, p_values, strict=True):
        delta = shown[a] - shown[b]
        better = names[a if sign * delta > 0 else b]
        # Given system scores may point the other way than the segments that were tested.
        agrees = delta * (tested[a] - tested[b]) > 0
        differences.append(Difference(names[a], names[b], delta, p, better if agrees else None))
    pairs = decide(differences, method)

    bounds = (
        own_intervals(by_system, documents, method.seed)
        if is_sampled
        else _intervals(sample, shown - tested, model.reduction.range, method.seed)
    )
    place = places([names[n] for n in order], pairs)
    standings = [Standing(names[n], float(shown[n]), bounds[n], *place[names[n]]) for n in order]
    return Ranking(
        model.metric, model.label, model.signature, sign > 0, sample.units, standings, pairs
    )


def _p_values(
    test: Callable[[Sample, significance.Pairs, int, int], Array],
    sample: Sample,
    pairs: significance.Pairs,
    method: Method,
    best: float,
) -> Array:
    """Run the test on each pair.

    Against post-edits, two flawless outputs may differ in length. Where most are flawless, their
    lengths would break the ties among the few edits, so there both get the mean of the two rows.
    """
    p_values = test(sample, pairs, method.resamples, method.seed)
    with np.errstate(invalid="ignore", divide="ignore"):
        flawless = sample.statistics.any(axis=2) & (sample.reduce(sample.statistics) == best)
    for n, (a, b) in enumerate(pairs):
        both, rows = flawless[a] & flawless[b], sample.statistics[[a, b]]
        if both.mean() > 0.5 and (rows[0, both] != rows[1, both]).any():
            rows[:, both] = rows[:, both].mean(axis=0)
            levelled = replace(sample, statistics=rows)
            [p_values[n]] = test(levelled, [(0, 1)], method.resamples, method.seed)
    return p_values


def own_intervals(
    by_system: Mapping[str, Scores], documents: Sequence[str] | None, seed: int
) -> list[tuple[float, float] | None]:
    """Each system's interval, from the segments that it has scores for."""
    alike: dict[bytes, dict[str, Scores]] = {}
    for name, scores in by_system.items():
        alike.setdefault(scores.missing.tobytes(), {})[name] = scores
    bounds: dict[str, tuple[float, float] | None] = {}
    for group in alike.values():
        model = next(iter(group.values()))
        sample = _sample(group, ~model.missing, documents)
        found = _intervals(sample, np.zeros(len(group)), model.reduction.range, seed)
        bounds |= dict(zip(group, found, strict=True))
    return [bounds[name] for name in by_system]


def _sample_with_gaps(by_system: Mapping[str, Scores], documents: Sequence[str] | None) -> Sample:
    """The segments that any system has a score for, with the sizes of the least judged system."""
    present = np.array([scores.rows.any(axis=1) for scores in by_system.values()])
    sample = _sample(by_system, np.asarray(present.any(axis=0)), documents)
    sizes = sample.statistics.any(axis=2) * sample.sizes
    return replace(sample, sizes=min(sizes, key=np.count_nonzero))


def _paired_sample(
    by_system: Mapping[str, Scores], documents: Sequence[str] | None
) -> tuple[Sample, bool]:
    """The segments that every system has a score for, as units; and whether that is all it has."""
    model = next(iter(by_system.values()))
    missing = np.array([scores.missing for scores in by_system.values()])
    shared = np.asarray(~missing.any(axis=0))
    if not shared.any():
        raise InputError(
            f"No segment has a {model.label} score for every system, so they cannot be compared "
            "in pairs. Add the missing scores, or leave out the systems that lack them."
        )
    is_whole = bool((missing == missing[0]).all())
    if not is_whole:
        warn(
            f"Some {model.label} scores are missing, so its ranking rests on the "
            f"{format_count(int(shared.sum()), 'segment')} that every system has a score for."
        )
    return _sample(by_system, shared, documents), is_whole


def _sample(
    by_system: Mapping[str, Scores], kept: NDArray[np.bool_], documents: Sequence[str] | None
) -> Sample:
    rows = np.stack([scores.rows[kept] for scores in by_system.values()], axis=1)
    sizes = np.ones(len(rows))
    if documents is not None:
        labels = [label for label, keep in zip(documents, kept.tolist(), strict=True) if keep]
        rows, sizes = sum_by_label(rows, labels)[1], sum_by_label(sizes, labels)[1]
    return Sample(rows.swapaxes(0, 1), sizes, next(iter(by_system.values())).reduction.reduce)


def _positions_to_test(
    names: list[str], order: list[int], baseline: str | None, metric: str
) -> list[tuple[int, int]]:
    if baseline is None:
        return list(combinations(order, 2))
    if baseline not in names:
        raise InputError(
            f"The baseline {baseline} has no {metric} scores. Add them, or choose from "
            f"{join_names(names, last='or')}."
        )
    return [(n, names.index(baseline)) for n in order if names[n] != baseline]


def _intervals(
    sample: Sample, offsets: Array, limits: tuple[float, float], seed: int
) -> list[tuple[float, float] | None]:
    if sample.units < 2:
        return [None] * len(offsets)
    bounds = significance.intervals(sample, INTERVAL_LEVEL, INTERVAL_RESAMPLES, seed)
    return [(low, high) for low, high in np.clip(bounds + offsets[:, None], *limits).tolist()]


def _warn_of_little_data(sample: Sample, pairs: int, method: Method, is_sampled: bool) -> None:
    units = int(np.count_nonzero(sample.sizes))
    amount = format_count(units, f"judged {method.unit}" if is_sampled else method.unit)
    remedy = ("Have more judged" if is_sampled else "Add test data") + (
        ", or use --unit segment." if method.unit == "document" else "."
    )
    if significance.smallest_p(units) * pairs > method.alpha:
        warn(f"Too little data: with {amount}, no difference can be significant. {remedy}")
    elif sample.effective_units < _FEW_UNITS:
        uneven = " of uneven size" if units >= _FEW_UNITS else ""
        warn(
            f"Too little data to say much: with {amount}{uneven}, only large differences show, "
            f"and the intervals are rough. {remedy}"
        )
