"""Judging yes-or-no predictions, and choosing the thresholds that make them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.scores import Array
from mtgauge.stats.correlation import quotient

Mask = NDArray[np.bool_]


class Cut(NamedTuple):
    """A `threshold`, the `share` of all scores that reach it, and the `precision` among those."""

    threshold: float
    share: float
    precision: float


def confusion(predicted: Mask, actual: Mask) -> Array:
    """True positives, false positives, false negatives and true negatives."""
    return np.bincount(2 * ~predicted + ~actual, minlength=4).astype(float)


def matthews(counts: Array) -> Array:
    """Give Matthews' correlation of `confusion` counts [4, ...]; NaN if a side has one class."""
    hits, alarms, misses, passes = counts
    margins = (hits + alarms) * (hits + misses) * (passes + alarms) * (passes + misses)
    return quotient(hits * passes - alarms * misses, np.sqrt(margins))


def f1(counts: Array) -> Array:
    """Give the F1 of the positive class. Reversed counts give that of the negative class."""
    return quotient(2 * counts[0], 2 * counts[0] + counts[1] + counts[2])


def best_threshold(scores: Array, actual: Mask) -> float:
    """Find the threshold with the highest Matthews correlation; 0.5 if there is only one class."""
    thresholds, taken, hits = _from_the_top(scores, actual)
    misses = hits[-1] - hits
    values = matthews(np.array([hits, taken - hits, misses, taken[-1] - taken - misses]))
    return 0.5 if np.isnan(values).all() else float(thresholds[np.nanargmax(values)])


def cut_at_precision(scores: Array, actual: Mask, precision: float, level: float) -> Cut | None:
    """Find the lowest threshold that is shown to have this `precision`, if any is.

    It goes by Clopper and Pearson's one-sided bound at the confidence `level`.
    """
    from scipy.special import betaincinv

    thresholds, taken, hits = _from_the_top(scores, actual)
    bounds = np.where(hits > 0, betaincinv(np.maximum(hits, 1), taken - hits + 1, 1 - level), 0)
    if not (bounds >= precision).any():
        return None
    at = np.flatnonzero(bounds >= precision)[-1]
    return Cut(float(thresholds[at]), float(taken[at] / taken[-1]), float(hits[at] / taken[at]))


def _from_the_top(scores: Array, actual: Mask) -> tuple[Array, Array, Array]:
    """Each distinct score, highest first; how many reach it; and how many of those are positive."""
    distinct, group = np.unique(-scores, return_inverse=True)
    taken, hits = (np.cumsum(np.bincount(group, w), dtype=float) for w in (None, actual))
    return -distinct, taken, hits
