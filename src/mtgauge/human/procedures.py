"""Tests on ranks, and the rules by which the published tables were made."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mtgauge.scores import Array
from mtgauge.stats.ranks import Beats, clusters

Test = Callable[[Array, Array, Sequence[str] | None], float]
"""From two systems' segment scores (higher is better, NaN is unjudged) and the segments' domains,
the p-value for the first being better."""

_MOST_TO_ENUMERATE = 13


@dataclass(frozen=True)
class Procedure:
    """The steps by which a published table was made.

    A p-value below alpha is a win, without correction. With `upsets`, it is one even for the
    system with the lower score. `constant_z` is the z-score of a rater whose scores never vary.
    """

    description: str
    test: Test
    clusters: Callable[[Beats], list[int]]
    standardize: bool = False
    by_domain: bool = False
    upsets: bool = False
    constant_z: float = math.nan


def rank_sum(a: Array, b: Array, domains: Sequence[str] | None = None) -> float:
    """Give the one-sided p-value of the Mann-Whitney test, on all the segments that each has."""
    from scipy.stats import mannwhitneyu

    a, b = a[~np.isnan(a)], b[~np.isnan(b)]
    if not len(a) or not len(b) or np.ptp(np.concatenate([a, b])) == 0:
        return 1.0
    return float(mannwhitneyu(a, b, alternative="greater").pvalue)


def signed_rank(differences: Array, alternative: str = "greater") -> float:
    """Give the p-value of Wilcoxon's test. Differences that are 0 or missing are dropped."""
    from scipy.stats import rankdata, wilcoxon

    differences = np.round(differences[~np.isnan(differences)], 10)  # or rounding would break ties
    if not differences.any():
        return 1.0
    if len(differences) > _MOST_TO_ENUMERATE:
        return float(wilcoxon(differences, alternative=alternative).pvalue)
    # SciPy also tries every choice of signs here, but takes a second to.
    differences = differences[differences != 0]
    ranks = rankdata(np.abs(differences))
    sums = (np.arange(2 ** len(ranks))[:, None] >> np.arange(len(ranks)) & 1) @ ranks
    observed = ranks[differences > 0].sum()
    above, below = float((sums >= observed).mean()), float((sums <= observed).mean())
    return above if alternative == "greater" else min(1.0, 2 * min(above, below))


def _rank_sum_on_shared(a: Array, b: Array, domains: Sequence[str] | None) -> float:
    shared = ~np.isnan(a - b)
    return rank_sum(a[shared], b[shared])


def _signed_rank_by_domain(a: Array, b: Array, domains: Sequence[str] | None) -> float:
    """Combine the domains' two-sided p-values by Stouffer's method, ignoring signs as WMT did."""
    from scipy.special import ndtr, ndtri

    shared = ~np.isnan(a - b)
    differences, labels = (a - b)[shared], np.array(domains or [""] * len(a))[shared]
    p_values = [signed_rank(differences[labels == name], "two-sided") for name in np.unique(labels)]
    if not p_values or max(p_values) == 1:
        return 1.0
    return float(ndtr(ndtri(p_values).sum() / math.sqrt(len(p_values))))


def _clusters_by_wins(beats: Beats) -> list[int]:
    """Number the clusters. One ends where the fewest wins so far equal the systems below."""
    fewest = np.minimum.accumulate(beats.sum(axis=1))
    ends = fewest == np.arange(len(beats))[::-1]
    return [int(number) for number in np.cumsum([True, *ends[:-1]])]


# For the default procedure, which doubles them and corrects for the number of pairs.
RANK_TESTS: dict[str, Test] = {
    "rank-sum": rank_sum,
    "signed-rank": lambda a, b, domains: signed_rank(a - b),
}

PUBLISHED = {
    "wmt21-da": Procedure(
        "z-scores for each rater; one-sided rank-sum tests on all segments; clusters by wins",
        rank_sum, _clusters_by_wins, standardize=True, upsets=True,
    ),
    "appraise": Procedure(
        "z-scores for each rater; one-sided rank-sum tests on shared segments; clusters by wins",
        _rank_sum_on_shared, _clusters_by_wins, standardize=True, constant_z=0,
    ),
    "wmt24-esa": Procedure(
        "the mean of the domains' means; two-sided signed-rank tests in each domain, combined by "
        "Stouffer's method",
        _signed_rank_by_domain, clusters, by_domain=True,
    ),
}  # fmt: skip
