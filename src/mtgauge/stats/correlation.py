"""Correlations as sums of rows, so that a resample or a permutation only sums them again.

NaN marks a missing value in the input, and an undefined correlation in the result.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mtgauge.scores import Array

_ROUNDING = 1e-10  # of a variance, for values that are standardised
_FISHER = {"pearson": (1.0, 3), "spearman": (1.06, 3), "kendall": (0.437, 4)}  # Fieller et al. 1957


def quotient(numerator: Array, denominator: Array) -> Array:
    """Divide, and give NaN where the denominator is not above 0."""
    result = np.full(np.broadcast(numerator, denominator).shape, np.nan)
    np.divide(numerator, denominator, out=result, where=denominator > 0)
    return result


def mean_of_defined(values: Array) -> Array:
    """Give the mean along the last axis, leaving out NaN."""
    return quotient(np.nansum(values, axis=-1), np.sum(~np.isnan(values), axis=-1))


def standardise(values: Array) -> Array:
    """Scale to mean 0 and variance 1 along the last axis, or to all 0 where values are constant."""
    # From the least, so that equal values become exactly 0.
    centred = values - np.fmin.reduce(values, axis=-1, keepdims=True)
    centred -= mean_of_defined(centred)[..., None]
    spread = np.sqrt(mean_of_defined(centred**2))[..., None]
    result: Array = centred / np.where(spread > 0, spread, 1)
    return result


def to_ranks(values: Array) -> Array:
    """Ranks along the last axis. Equal values share their mean rank."""
    from scipy.stats import rankdata

    missing = np.isnan(values)
    return np.where(missing, np.nan, rankdata(np.where(missing, np.inf, values), axis=-1))


def moments(x: Array, y: Array) -> Array:
    """Rows [..., value, 6] for `pearson_of`. Both sides lack the same values."""
    x, y = standardise(x), standardise(y)
    rows: Array = np.stack([~np.isnan(x), x, y, x * x, y * y, x * y], axis=-1)
    return np.nan_to_num(rows)


def pearson_of(totals: Array) -> Array:
    _, x, y, xx, yy, xy = np.moveaxis(quotient(totals, totals[..., :1]), -1, 0)
    of_x, of_y = xx - x * x, yy - y * y
    spread = np.sqrt(np.where((of_x > _ROUNDING) & (of_y > _ROUNDING), of_x * of_y, 0))
    return np.clip(quotient(xy - x * y, spread), -1, 1)


def pearson(x: Array, y: Array) -> Array:
    return pearson_of(moments(x, y).sum(axis=-2))


def spearman(x: Array, y: Array) -> Array:
    return pearson(to_ranks(x), to_ranks(y))


def concordances(x: Array, y: Array) -> Array:
    """Rows [value, 3] for `kendall_of`: net concordant partners, and those untied in x and in y.

    A pair has two ends, so a value moves the sums twice as much as its own counts say. The rows
    are the jackknife's pseudo-values, which allow for that and have the same sums.
    """
    rows, present = np.zeros((len(x), 3)), ~np.isnan(x)
    if present.any():
        (_, a, ties_a), (_, b, ties_b) = (
            np.unique(side[present], return_inverse=True, return_counts=True) for side in (x, y)
        )
        net = _net_concordant(a, b) if len(ties_a) > len(ties_b) else _net_concordant(b, a)
        counts = np.column_stack([net, len(a) - ties_a[a], len(b) - ties_b[b]])
        rows[present] = 2 * counts - counts.mean(axis=0)
    return rows


def kendall_of(totals: Array) -> Array:
    """Give Kendall's tau-b from the sums of `concordances`."""
    untied = np.maximum(totals[..., 1:], 0).prod(axis=-1)
    return np.clip(quotient(totals[..., 0], np.sqrt(untied)), -1, 1)


def _net_concordant(x: NDArray[np.intp], y: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each point, its concordant less its discordant partners, from dense ranks.

    Two ranks of y first differ in one bit, so each bit in turn settles some of the pairs.
    """
    net, width = np.zeros(len(x), dtype=np.intp), int(x.max()) + 1
    for bit in range(int(y.max()).bit_length()):
        group = y >> bit
        order = np.argsort(group * width + x)
        group, own = group[order], x[order]
        keys, sibling = group * width + own, group ^ 1
        edges = np.searchsorted(group, np.arange(group[-1] + 3))
        below = np.searchsorted(keys, sibling * width + own, side="left") - edges[sibling]
        above = edges[sibling + 1] - np.searchsorted(keys, sibling * width + own, side="right")
        net[order] += np.where(group & 1, below - above, above - below)
    return net


def fisher_interval(value: float, count: int, kind: str, level: float) -> Array:
    """Give the interval by Fisher's z, for `count` independent points. A perfect value has none."""
    from scipy.special import ndtri

    variance, lost = _FISHER[kind]
    if count <= lost or not abs(value) < 1 - _ROUNDING:
        return np.full(2, np.nan)
    reach = ndtri((1 + level) / 2) * math.sqrt(variance / (count - lost))
    return np.array([math.tanh(math.atanh(value) + step) for step in (-reach, reach)])


def williams_test(first: float, second: float, between: float, count: int) -> float:
    """The two-sided p that two Pearson correlations with a shared variable are equal.

    `between` is the correlation of the other two variables (Williams 1959; Steiger 1980).
    """
    from scipy.special import stdtr

    if count < 4 or math.isnan(first + second + between):
        return math.nan
    if abs(first - second) < _ROUNDING:
        return 1.0
    determinant = 1 - first**2 - second**2 - between**2 + 2 * first * second * between
    variance = 2 * max(determinant, 0) * (count - 1) / (count - 3)
    variance += ((first + second) / 2) ** 2 * (1 - between) ** 3
    if variance < _ROUNDING**2:
        return math.nan
    t = (first - second) * math.sqrt((count - 1) * (1 + between) / variance)
    return float(2 * stdtr(count - 3, -abs(t)))
