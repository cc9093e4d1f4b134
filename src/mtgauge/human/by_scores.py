"""Ranking systems by what their segments scored."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from mtgauge.comparison.ranking import own_intervals, rank
from mtgauge.feedback import warn
from mtgauge.human.measures import Measure
from mtgauge.human.procedures import PUBLISHED, RANK_TESTS, Procedure
from mtgauge.human.scores import as_scores
from mtgauge.human.standings import Place
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array, Scores
from mtgauge.stats.ranks import Difference, Method, Pair, clusters, decide, places


def places_and_pairs(
    measure: Measure, procedure: str, method: Method, counts: Mapping[str, int]
) -> tuple[list[Place], Sequence[Pair]]:
    """Test all pairs of systems, and give each system its place, best first.

    `procedure` is "default" or one of `PUBLISHED`. `counts` are the systems' judgments.
    """
    sign = 1 if measure.reduction.higher_is_better else -1
    by_system = dict(sorted(as_scores(measure).items(), key=lambda item: -sign * item[1].score))
    names = list(by_system)
    undefined = [Place(name, counts[name]) for name in measure.systems if name not in by_system]
    if not names:
        return undefined, []
    documents = measure.labels("document") if method.unit == "document" else None
    if procedure == "default" and method.test not in RANK_TESTS:
        ranking = rank(by_system, method, documents)
        pairs, intervals = ranking.pairs, [standing.interval for standing in ranking.systems]
    else:
        intervals = own_intervals(by_system, documents, method.seed)
        pairs = _test_on_ranks(by_system, measure, PUBLISHED.get(procedure), method)
    _warn_of_unshared(by_system)
    find_clusters = PUBLISHED[procedure].clusters if procedure in PUBLISHED else clusters
    place, wins = places(names, pairs, find_clusters), Counter(pair.winner for pair in pairs)
    ranked = [
        Place(name, counts[name], by_system[name].score, interval, *place[name], wins=wins[name])
        for name, interval in zip(names, intervals, strict=True)
    ]
    if domains := measure.labels("domain"):
        ranked = [replace(p, groups=_by_domain(by_system[p.system], domains)) for p in ranked]
    return [*ranked, *undefined], pairs


def _test_on_ranks(
    by_system: Mapping[str, Scores], measure: Measure, published: Procedure | None, method: Method
) -> list[Pair]:
    sign = 1 if measure.reduction.higher_is_better else -1
    values: dict[str, Array] = dict(zip(measure.systems, sign * measure.values, strict=True))
    domains, names = measure.labels("domain"), list(combinations(by_system, 2))
    test = published.test if published else RANK_TESTS[method.test]
    differences = []
    for a, b in names:
        p, ahead = test(values[a], values[b], domains), a
        if published and published.upsets and (upset := test(values[b], values[a], domains)) < p:
            p, ahead = upset, b
        delta = by_system[a].score - by_system[b].score
        differences.append(Difference(a, b, delta, p if published else min(1.0, 2 * p), ahead))
    return decide(differences, method, as_published=published is not None)


def _by_domain(scores: Scores, domains: Sequence[str]) -> dict[str, float | None]:
    return {name: None if math.isnan(s) else s for name, s in scores.by(domains).items()}


def _warn_of_unshared(by_system: Mapping[str, Scores]) -> None:
    judged = np.array([scores.rows[:, 1] > 0 for scores in by_system.values()], dtype=np.float32)
    shared, names = judged @ judged.T, list(by_system)
    apart = [
        (names[a], names[b])
        for a, b in combinations(range(len(names)), 2)
        if shared[a, b] < max(shared[a, a], shared[b, b]) / 2
    ]
    if apart:
        others = f", like {format_count(len(apart) - 1, 'other pair')}," if apart[1:] else ""
        warn(
            f"{join_names(apart[0])}{others} were mostly judged on different segments. To compare "
            "them is fair only if the segments were drawn at random."
        )
