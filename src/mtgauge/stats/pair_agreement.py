"""Whether a metric orders two outputs of one segment as people do."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.scores import Array, Positions
from mtgauge.stats.correlation import quotient

_SIGNS_AT_ONCE = 1 << 21


class Pairs(NamedTuple):
    """Two systems' outputs of a segment, and by how much people found the first better."""

    segment: Positions
    first: Positions
    second: Positions
    lead: Array

    @classmethod
    def among(cls, scores: Array) -> Self:
        """List all the pairs in scores [system, segment], in which NaN is missing."""
        first, second = np.triu_indices(len(scores), 1)
        leads = scores[first] - scores[second]
        pair, segment = np.nonzero(~np.isnan(leads))
        return cls(segment, first[pair], second[pair], leads[pair, segment])

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return type(self)(self.segment[keep], self.first[keep], self.second[keep], self.lead[keep])

    def differences(self, scores: Array) -> Array:
        """Give each pair's difference in scores [system, segment, ...]."""
        differences: Array = scores[self.first, self.segment] - scores[self.second, self.segment]
        return differences

    def sums(self, segments: int, *columns: NDArray[Any]) -> Array:
        """Sum each column of the pairs' values by segment, as [segment, column]."""
        return np.array([np.bincount(self.segment, c, segments) for c in columns], dtype=float).T


def tie_threshold(pairs: Pairs, differences: Array) -> float:
    """The least difference up to which calling a tie gives the best accuracy (Deutsch et al. 2023).

    It is exact: in order of size, each pair that becomes a tie gains, loses or changes nothing.
    """
    gains = (pairs.lead == 0) * 1.0 - (pairs.lead * differences > 0)
    gains /= np.bincount(pairs.segment)[pairs.segment]
    sizes, group = np.unique(np.append(np.abs(differences), 0), return_inverse=True)
    gained = np.cumsum(np.bincount(group, np.append(gains, 0)))
    return float(sizes[np.argmax(gained >= gained.max() - 1e-9)])


def accuracies(pairs: Pairs, differences: Array, threshold: float, segments: int) -> Array:
    """For each segment, the share of its pairs that both sides tie or both order alike."""
    verdicts = np.sign(differences) * (np.abs(differences) > threshold)
    right = verdicts == np.sign(pairs.lead)
    return quotient(*pairs.sums(segments, right, np.ones(len(right))).T)


def chances_of_luck(scores: Array, trials: int, seed: int) -> Array:
    """For each pair of systems, the one-sided p of a paired permutation test.

    `scores` are [measure, system, segment], with NaN in the same places for all measures, and the
    result is [measure, pair]. A tie counts half, so that the order of the systems does not matter.
    """
    generator = np.random.default_rng([seed, 2])
    first, second = np.triu_indices(scores.shape[1], 1)
    step = max(_SIGNS_AT_ONCE // scores.shape[2], 1)
    chances = np.zeros((len(scores), len(first)))
    for done in range(0, trials, step):
        size = min(step, trials - done), scores.shape[2]
        swapped = generator.integers(2, size=size, dtype=np.uint8).astype(float)
        for total, of_measure in zip(chances, scores, strict=True):
            leads = np.nan_to_num(of_measure[first] - of_measure[second])
            lost = swapped @ leads.T  # half of what the swaps take from the lead
            lost[np.abs(lost) <= 1e-11 * np.abs(leads).sum(axis=1)] = 0
            total += (1 - np.sign(lost)).sum(axis=0) / 2
    shared = (~np.isnan(scores[0, first] - scores[0, second])).any(axis=1)
    return np.where(shared, chances / trials, np.nan)
