"""Ranking systems under one measure. It takes `Scores`, and does not know where they came from."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from mtgauge.comparison.agreement import human_agreement
from mtgauge.comparison.data_checks import check_amount, tell_of_raters, warn_of_unlinked
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import BY_PEOPLE, Array, Mean, Scores, sum_by_label
from mtgauge.stats import significance, tails
from mtgauge.stats.ranks import SEQUENTIAL, Difference, Method, Pair, decide, holm, places
from mtgauge.stats.sequential import Tally
from mtgauge.stats.significance import Pairs, Sample

INTERVAL_LEVEL = 0.95
INTERVAL_RESAMPLES = 2000
POWER = 0.8  # the chance of finding a difference that is called detectable
_CLEARLY_FEWER = 0.9  # of the leader's judgments; a few may be under way

_Test = Callable[[Sample, Pairs, int, int, float], Array]
_TESTS: dict[str, _Test] = {
    "randomisation": significance.randomisation_test,
    "bootstrap": significance.bootstrap_test,
}
_TESTS_WITH_GAPS: dict[str, _Test] = {
    "randomisation": significance.sign_flip_test,
    "bootstrap": partial(significance.bootstrap_test, has_gaps=True),
}


@dataclass(frozen=True)
class Standing:
    """One system's place in a ranking.

    `rank` holds the best and the worst place that the tests allow. `interval` is None if there is
    only one unit to resample. If the systems had different raters, `adjusted` is people's score
    with the raters' harshness allowed for.
    """

    system: str
    score: float
    interval: tuple[float, float] | None
    rank: tuple[int, int]
    cluster: int
    adjusted: float | None = None


@dataclass(frozen=True)
class RankedPair(Pair):
    """A tested pair, and what its difference means. What is not known or not asked for is None.

    `human_agreement` is how often people order two systems alike at this lead. `detectable` is the
    true difference that this test would find four times in five. `no_worse` says whether the
    challenger is shown to be within the margin: a against a baseline, and else b.
    """

    human_agreement: float | None = None
    detectable: float | None = None
    no_worse: bool | None = None
    p_no_worse: float | None = None


@dataclass(frozen=True)
class Adaptive:
    """What an adaptive design spent on each system.

    `judgments` counts each system's outputs that were judged, however many raters saw each.
    `unproven` lists the systems that got clearly fewer than the leader, although they are not shown
    to be worse than any other. The design is tested over each `unit`, whichever the method names.
    """

    unit: str
    judgments: Mapping[str, int]
    unproven: Sequence[str]


@dataclass(frozen=True)
class Ranking:
    """The systems in order under one measure, best first, and the tests between them.

    `metric` is the spec as it was typed, and `label` its name in a sentence. In each of the
    `pairs`, b is the baseline, or else the system that ranks lower. `top` lists the systems that
    are not significantly worse than the best. `raters_linked` is false if some systems share no
    rater with the others. `adaptive` is set if the ratings so far chose which outputs to judge
    next.
    """

    metric: str
    label: str
    signature: str
    higher_is_better: bool
    units: int
    systems: Sequence[Standing]
    pairs: Sequence[RankedPair]
    top: Sequence[str] = ()
    margin: float | None = None
    raters_linked: bool = True
    adaptive: Adaptive | None = None

    def pair(self, one: str, other: str) -> RankedPair:
        """Return the test between two systems, which may be named in either order."""
        return next(pair for pair in self.pairs if {pair.a, pair.b} == {one, other})

    @property
    def is_human(self) -> bool:
        """Whether the ranking is by people's judgments."""
        return BY_PEOPLE in self.signature

    @property
    def leaders(self) -> list[str]:
        """The system with the best score, and any that tie with it."""
        best = self.systems[0]
        tied = {pair.b for pair in self.pairs if pair.a == best.system and pair.delta == 0}
        return [s.system for s in self.systems if s.score == best.score or s.system in tied]


def rank_systems(
    by_system: Mapping[str, Scores],
    method: Method,
    documents: Sequence[str] | None = None,
    margin: float | None = None,
    little_data: dict[str, str] | None = None,
) -> Ranking:
    """Test the systems against each other, resampling `documents` if given and else segments.

    With a `margin`, also test whether each challenger is worse by less than that. A warning of too
    little data is put into `little_data`, by metric, if the caller will choose among several.
    """
    example, names = next(iter(by_system.values())), list(by_system)
    if example.raced:
        return _rank_raced(by_system, example.raced.unit, method, margin)
    sign = 1 if example.reduction.higher_is_better else -1
    is_sampled = isinstance(example.reduction, Mean) and example.reduction.sampled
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
    order = _best_first(sign * shown, sample.rounding)
    positions = _positions_to_test(names, order, method.baseline, example.label)
    if caution := check_amount(sample, len(positions), method, example.reduction):
        if little_data is None:
            warn(caution)
        else:
            little_data[example.metric] = caution
    groups = warn_of_unlinked(by_system)
    if example.for_raters:
        sample = _sample_for_raters(by_system, documents)
        tested = sample.reduce(sample.totals)
    pairs = _test_pairs(by_system, sample, positions, shown, groups, method, margin)
    if example.for_raters and len(set(groups.values())) == 1:
        tell_of_raters(names, sample, positions, shown)
        if any(pair.winner == (pair.b if sign * pair.delta >= 0 else pair.a) for pair in pairs):
            order = _best_first(sign * tested, sample.rounding)  # the plain means would mislead
            positions = _positions_to_test(names, order, method.baseline, example.label)
            pairs = _test_pairs(by_system, sample, positions, shown, groups, method, margin)

    bounds = (
        own_intervals(by_system, documents, method.seed)
        if is_sampled
        else _intervals(sample, shown - tested, example.reduction.range, method.seed)
    )
    if example.for_raters:
        bounds = _stretch_to_adjusted(bounds, sample, example.reduction.range)
    best_first = [names[n] for n in order]
    place = places(best_first, pairs)
    standings = [
        Standing(name, float(shown[n]), bounds[n], *place[name], by_system[name].adjusted_score)
        for n, name in zip(order, best_first, strict=True)
    ]
    return Ranking(
        *(
            example.metric,
            example.label,
            example.signature,
            sign > 0,
            sample.units,
            standings,
            pairs,
        ),
        top=_top_group(best_first, pairs, method.baseline),
        margin=margin,
        raters_linked=len(set(groups.values())) == 1,
    )


def method_of(ranking: Ranking, method: Method) -> Method:
    """Give the method by which a ranking was tested. An adaptive design has a test of its own."""
    design = ranking.adaptive
    return replace(method, test=SEQUENTIAL, unit=design.unit) if design else method


def with_fitted_scores(by_system: Mapping[str, Scores]) -> dict[str, Scores]:
    """Give raced systems the scores that they would have on all the segments that were judged.

    Their plain means would be over different segments, some harder than others.
    """
    fitted = _tally(by_system, 1).scores
    return {
        name: replace(own, system_score=float(np.clip(score, *own.reduction.range)))
        for (name, own), score in zip(by_system.items(), fitted, strict=True)
    }


def _tally(by_system: Mapping[str, Scores], sign: int) -> Tally:
    raced = [scores.raced for scores in by_system.values() if scores.raced]
    return Tally(sign * np.stack([own.values for own in raced]), raced[0].units)


def _rank_raced(
    by_system: Mapping[str, Scores], unit: str, method: Method, margin: float | None
) -> Ranking:
    """Rank by the tests of the race itself, which hold however it was steered and stopped."""
    example, names = next(iter(by_system.values())), list(by_system)
    sign = 1 if example.reduction.higher_is_better else -1
    tally = _tally(by_system, sign)
    order, beats = tally.best_first(method.alpha), tally.beats(method.alpha)
    pairs = []
    for a, b in _positions_to_test(names, order, method.baseline, example.label):
        holder, challenger = (a, b) if method.baseline is None else (b, a)
        within = None if margin is None else tally.p_within(holder, challenger, margin)
        pairs.append(
            RankedPair(
                *(names[a], names[b], float(sign * tally.leads[a, b] + 0)),
                p=float(tally.p_values[a, b]),
                p_adjusted=float(min(tally.p_better[a, b], tally.p_better[b, a])),
                winner=names[a] if beats[a, b] else names[b] if beats[b, a] else None,
                no_worse=None if within is None else within <= method.alpha,
                p_no_worse=within,
            )
        )
    place, standings = places([names[n] for n in order], pairs), []
    for n in order:
        score, reach = by_system[names[n]].score, tally.reach(n, 1 - INTERVAL_LEVEL)
        ends = np.clip(score + sign * np.array(reach or (0, 0)), *example.reduction.range)
        interval = reach and (float(ends.min()), float(ends.max()))
        standings.append(Standing(names[n], score, interval, *place[names[n]]))
    top, counts = [n for n in order if not beats[:, n].any()], tally.judged.sum(axis=1).tolist()
    unproven = [names[n] for n in top if counts[n] < _CLEARLY_FEWER * counts[top[0]]]
    units = len(np.unique(tally.units[tally.judged.any(axis=0)]))
    return Ranking(
        *(example.metric, example.label, example.signature, sign > 0, units, standings, pairs),
        top=[names[n] for n in top],
        margin=margin,
        adaptive=Adaptive(unit, {names[n]: counts[n] for n in order}, unproven),
    )


def _best_first(merits: Array, rounding: float) -> list[int]:
    """Sort by merit. Those that differ only by rounding keep their order."""
    order = np.argsort(-merits, kind="stable")
    levels = np.cumsum(np.diff(merits[order], prepend=np.inf) < -rounding)
    return [n for _, n in sorted(zip(levels.tolist(), order.tolist(), strict=True))]


def _top_group(best_first: Sequence[str], pairs: Sequence[Pair], baseline: str | None) -> list[str]:
    """Leave out those that lose to the best, or to a baseline, which is no better than the best."""
    losses = [pair for pair in pairs if pair.winner and pair.winner in (best_first[0], baseline)]
    beaten = {pair.b if pair.winner == pair.a else pair.a for pair in losses}
    return [name for name in best_first if name not in beaten]


def _test_pairs(
    by_system: Mapping[str, Scores],
    sample: Sample,
    positions: Pairs,
    shown: Array,
    groups: Mapping[str, int],
    method: Method,
    margin: float | None,
) -> list[RankedPair]:
    """Test each pair. Those whose raters are in different `groups` get p = 1."""
    if not positions:
        return []
    example, names = next(iter(by_system.values())), list(by_system)
    sign = 1 if example.reduction.higher_is_better else -1
    first, second = np.transpose(positions)
    deltas, tested = (
        np.where(abs(s[first] - s[second]) > sample.rounding, s[first] - s[second], 0)
        for s in (shown, sample.reduce(sample.totals))
    )
    leads = sign * (tested if example.for_raters else deltas)
    is_linked = np.array([groups[names[a]] == groups[names[b]] for a, b in positions])
    p_values = np.where(is_linked, _p_values(example, sample, positions, method), 1)
    # Given system scores may point the other way than the segments that were tested.
    agrees = sign * leads * tested > 0
    ahead = np.where(leads > 0, first, second)
    differences = [
        Difference(
            names[a], names[b], deltas[n], p_values[n], names[ahead[n]] if agrees[n] else None
        )
        for n, (a, b) in enumerate(positions)
    ]
    alpha = method.alpha / len(positions)
    detectable = significance.detectable_differences(sample, positions, alpha, POWER)
    p_no_worse: list[float | None] = [None] * len(positions)
    if margin is not None:
        turn = -1 if method.baseline is None else 1  # the challenger comes first
        room = margin + np.minimum(turn * leads, turn * sign * tested)
        found = significance.margin_test(sample, positions, room, turn * sign)
        p_no_worse = holm(np.where(is_linked, found, 1)).tolist()
    return [
        RankedPair(
            **vars(pair),
            human_agreement=agreement,
            detectable=None if math.isnan(size) else size,
            no_worse=None if p is None else p <= method.alpha,
            p_no_worse=p,
        )
        for pair, agreement, size, p in zip(
            decide(differences, method),
            human_agreement(example, deltas),
            np.where(is_linked, detectable, np.nan).tolist(),
            p_no_worse,
            strict=True,
        )
    ]


def _p_values(example: Scores, sample: Sample, pairs: Pairs, method: Method) -> Array:
    """Run the method's test on each pair.

    Against post-edits, two flawless outputs may differ in length. Where most are flawless, their
    lengths would break the ties among the few edits, so there both get the mean of the two rows.
    """
    reduction, rows = example.reduction, sample.statistics
    has_gaps = isinstance(reduction, Mean) and reduction.sampled and np.ptp(rows[..., 1], 0).any()
    test = (_TESTS_WITH_GAPS if has_gaps or example.for_raters else _TESTS)[method.test]
    options = method.resamples, method.seed, method.alpha
    p_values = test(sample, pairs, *options)
    if example.for_raters:  # the flips would count every unit, though few may link the raters
        return np.maximum(p_values, significance.score_test(sample, pairs))
    with np.errstate(invalid="ignore", divide="ignore"):
        best = reduction.range[bool(reduction.higher_is_better)]
        flawless = rows.any(axis=2) & (sample.reduce(rows) == best)
    is_mostly_flawless = flawless.mean(axis=1) > 0.5
    for n, (a, b) in enumerate(pairs):
        if not (is_mostly_flawless[a] and is_mostly_flawless[b]):
            continue
        both, own = flawless[a] & flawless[b], rows[[a, b]]
        if both.mean() > 0.5 and (own[0, both] != own[1, both]).any():
            own[:, both] = own[:, both].mean(axis=0)
            [p_values[n]] = test(replace(sample, statistics=own), [(0, 1)], *options)
    return p_values


def own_intervals(
    by_system: Mapping[str, Scores], documents: Sequence[str] | None, seed: int
) -> list[tuple[float, float] | None]:
    """Give each system's interval, from the segments that it has scores for."""
    alike: dict[bytes, dict[str, Scores]] = {}
    for name, scores in by_system.items():
        alike.setdefault(scores.missing.tobytes(), {})[name] = scores
    bounds: dict[str, tuple[float, float] | None] = {}
    for group in alike.values():
        example = next(iter(group.values()))
        sample = _sample(group, ~example.missing, documents)
        found = _intervals(sample, np.zeros(len(group)), example.reduction.range, seed)
        bounds |= dict(zip(group, found, strict=True))
    return [bounds[name] for name in by_system]


def _sample_with_gaps(by_system: Mapping[str, Scores], documents: Sequence[str] | None) -> Sample:
    """Gather the segments that any system has a score for. The least judged one sets the sizes."""
    present = np.array([scores.rows.any(axis=1) for scores in by_system.values()])
    sample = _sample(by_system, np.asarray(present.any(axis=0)), documents)
    sizes = sample.statistics.any(axis=2) * sample.sizes
    return replace(sample, sizes=min(sizes, key=np.count_nonzero))


def _sample_for_raters(by_system: Mapping[str, Scores], documents: Sequence[str] | None) -> Sample:
    """Gather the rows that allow for the raters. The least well linked system sets the sizes."""
    adjusted = {
        name: replace(scores, statistics=scores.for_raters.rows) if scores.for_raters else scores
        for name, scores in by_system.items()
    }
    sample = _sample_with_gaps(adjusted, documents)
    return replace(sample, sizes=max(sample.statistics[..., 1], key=lambda own: own @ own))


def _paired_sample(
    by_system: Mapping[str, Scores], documents: Sequence[str] | None
) -> tuple[Sample, bool]:
    """Gather the segments that every system has a score for, and say if no score was dropped."""
    example = next(iter(by_system.values()))
    missing = np.array([scores.missing for scores in by_system.values()])
    shared = np.asarray(~missing.any(axis=0))
    if not shared.any():
        raise InputError(
            f"No segment has a {example.label} score for every system, so they cannot be compared "
            "in pairs. Add the missing scores, or leave out the systems that lack them."
        )
    is_whole = bool((missing == missing[0]).all())
    if not is_whole:
        warn(
            f"Some {example.label} scores are missing, so its ranking rests on the "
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


def _stretch_to_adjusted(
    bounds: Sequence[tuple[float, float] | None], sample: Sample, limits: tuple[float, float]
) -> list[tuple[float, float] | None]:
    """Lengthen the plain scores' intervals so that they hold the adjusted scores' too."""
    t = tails.student_quantile((1 - INTERVAL_LEVEL) / 2, sample.freedom)
    reach = t * sample.understatement * np.linalg.norm(sample.influence, axis=1)
    adjusted = np.clip(sample.reduce(sample.totals)[:, None] + np.outer(reach, [-1, 1]), *limits)
    return [
        own and (min(own[0], low), max(own[1], high))
        for own, (low, high) in zip(bounds, adjusted.tolist(), strict=True)
    ]
