"""Agreement on scores, and on the penalties of marked errors."""

import math
from collections.abc import Sequence

import numpy as np

from mtgauge.human.measures import Kind, value_of
from mtgauge.human.reliability.figures import Between, Found, RaterValue, shared_items, why_unshared
from mtgauge.human.weights import Weights
from mtgauge.judgments import Judgment
from mtgauge.stats.agreement import MOST_CATEGORIES, Coefficient, Ratings
from mtgauge.stats.positions import numbered


def _ratings(
    items: Sequence[Sequence[Judgment]], kind: Kind, weights: Weights, between: Between
) -> tuple[Ratings, list[str]]:
    """With the raters' names. Within raters, the occasions take their place."""
    rows = [row for answers in items for row in answers]
    occasions = [n for answers in items for n in range(len(answers))]
    names, raters = numbered(row.rater for row in rows)
    ratings = Ratings(
        np.array([value_of(row, kind, weights) for row in rows]),
        np.repeat(np.arange(len(items)), [len(answers) for answers in items]),
        raters if between == "inter" else np.array(occasions),
        numbered(row.segment for row in rows)[1],
    )
    return ratings, names


def on_scores(rows: Sequence[Judgment], kind: Kind, weights: Weights, between: Between) -> Found:
    items = shared_items(rows, between)
    if not items:
        return Found(0, {"alpha": why_unshared(rows, between)})
    ratings, names = _ratings(items, kind, weights, between)
    coefficients: dict[str, Coefficient | str] = {"alpha": ratings.alpha()}
    coefficients["percent"] = ratings.percent()
    if kind == "score" and len(ratings.categories) <= MOST_CATEGORIES:
        coefficients |= {
            "cohen_kappa": ratings.kappa(),
            "linear_weighted_kappa": ratings.kappa(1),
            "quadratic_weighted_kappa": ratings.kappa(2),
            "fleiss_kappa": ratings.kappa(own_margins=False),
        }
    coefficients["pearson"] = ratings.correlation()
    coefficients["spearman"] = ratings.correlation(of_ranks=True)
    by_rater = (
        _against_others(ratings, names) if between == "inter" else _alone(items, kind, weights)
    )
    return Found(len(items), coefficients, by_rater)


def against_others(rows: Sequence[Judgment], kind: Kind, weights: Weights) -> list[RaterValue]:
    """The raters' part of `on_scores`, alone."""
    items = shared_items(rows, "inter")
    return _against_others(*_ratings(items, kind, weights, "inter")) if items else []


def _against_others(ratings: Ratings, names: Sequence[str]) -> list[RaterValue]:
    counts = np.bincount(ratings.raters)
    figures = {
        "pearson": ratings.correlation_by_rater(),
        "mean_difference": np.bincount(ratings.raters, ratings.values - ratings.mean_of_others)
        / counts,
    }
    return [
        RaterValue(name, measure, None if math.isnan(v := float(values[n])) else v, int(counts[n]))
        for n, name in enumerate(names)
        for measure, values in figures.items()
    ]


def _alone(items: Sequence[Sequence[Judgment]], kind: Kind, weights: Weights) -> list[RaterValue]:
    by_rater: dict[str, list[Sequence[Judgment]]] = {}
    for answers in items:
        by_rater.setdefault(answers[0].rater, []).append(answers)
    return [
        RaterValue(name, "alpha", _ratings(own, kind, weights, "intra")[0].alpha().value, len(own))
        for name, own in by_rater.items()
    ]
