"""Estimating a total from a random sample, with predictors that are known for every unit."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.scores import Array

_FEWEST = 3
_CORRELATIONS = np.linspace(0, 1, 21) ** 2
_LIKELY = 0.5  # below the best log-likelihood: one standard error


class Estimate(NamedTuple):
    """An estimated `total`, and the errors of prediction that make it uncertain.

    `errors` say how far the prediction of each `sampled` unit was off, around their mean. They are
    0 for the other units.
    """

    total: float
    sampled: NDArray[np.bool_]
    errors: Array

    @property
    def size(self) -> int:
        return int(np.count_nonzero(self.sampled))

    @property
    def spread(self) -> float:
        return math.sqrt(self.errors @ self.errors / (self.size - 1))


class Uncertainty(NamedTuple):
    """An estimated total's variance, its third cumulant, and the degrees of freedom."""

    variance: float
    skew: float
    freedom: float

    def interval(self, total: float, level: float) -> tuple[float, float]:
        """Give Student's interval, stretched towards the long tail by Hall's (1992) correction.

        A sample that misses the rare disasters looks both too good and too sure.
        """
        from scipy.special import stdtrit

        if self.variance == 0:
            return total, total
        t, spread = float(stdtrit(self.freedom, (1 + level) / 2)), math.sqrt(self.variance)
        shift = self.skew / spread**3 * (2 * t**2 + 1) / 6
        return total + spread * (min(shift, 0) - t), total + spread * (max(shift, 0) + t)


def estimate_total(values: Array, sizes: Array, predictors: Array) -> Estimate:
    """The sum of `values`, which are NaN outside a simple random sample of the units.

    `predictors` [unit, k] are sums of standardised values over the `sizes` members of each unit.
    Each sampled unit in turn corrects a ridge regression that was fitted without it. Given the
    others it is a fair draw from the rest, so the estimate has no bias at any sample size.
    """
    sampled = ~np.isnan(values)
    design = np.column_stack([sizes, predictors])
    known, rest, count = design[sampled], design[~sampled], predictors.shape[1]
    penalty = count * float(np.mean(sizes**2))
    inverse = np.linalg.inv(known.T @ known + np.diag([0, *[penalty] * count]))
    weights = inverse @ known.T @ values[sampled]
    leverages = np.einsum("ij,jk,ik->i", known, inverse, known)
    misses = (values[sampled] - known @ weights) / (1 - leverages)
    weights_without = weights - inverse @ (known.T @ misses) / len(known)
    predicted = rest.sum(axis=0) @ weights_without + len(rest) * misses.mean()
    errors = np.zeros(len(values))
    scaled = _as_if_equal(misses, sizes[sampled], sizes[~sampled])
    errors[sampled] = scaled - scaled.mean()
    return Estimate(float(values[sampled].sum() + predicted), sampled, errors)


def _as_if_equal(misses: Array, sizes: Array, others: Array) -> Array:
    """The misses, scaled so that units of one size with them would make as uncertain a total.

    A few sampled documents say little of the long ones among the `others`. The variance of a
    unit's sum follows from its size and the correlation of its members. Of the correlations that
    the misses make likely, the one that leaves the most doubt is taken.
    """
    if not len(others) or not misses.any() or np.ptp(np.r_[sizes, others]) == 0:
        return misses
    known, rest = (n + n * (n - 1) * _CORRELATIONS[:, None] for n in (sizes, others))
    scale = np.mean(misses**2 / known, axis=1)
    likelihood = -(len(sizes) * np.log(scale) + np.log(known).sum(axis=1)) / 2
    # What each sampled unit weighs in the prediction of the others.
    even = len(others) / len(sizes)
    weights = even + (others.sum() - even * sizes.sum()) * sizes / (sizes @ sizes)
    factors = (known @ weights**2 + rest.sum(axis=1)) / (len(others) * (even + 1))
    worst = np.argmax(np.where(likelihood >= likelihood.max() - _LIKELY, scale * factors, 0))
    scaled: Array = misses * np.sqrt(factors[worst] / known[worst])
    return scaled


def uncertainty(of: Estimate, minus: Estimate | None = None) -> Uncertainty:
    """Give the uncertainty of an estimate, or of its difference from one that may overlap it."""
    units, size = len(of.errors), of.size
    variance, shares = _covariance(of, of), of.errors * units / size
    if minus is not None:
        variance += _covariance(minus, minus) - 2 * _covariance(of, minus)
        shares, size = shares - minus.errors * units / minus.size, min(size, minus.size)
    skew = float(shares**2 @ shares) * (1 - size / units) ** 1.5
    return Uncertainty(max(variance, 0), skew, size - 1)


def _covariance(a: Estimate, b: Estimate) -> float:
    """Give two totals' covariance. The errors' correlation comes from the units that both have."""
    units, both = len(a.errors), a.sampled & b.sampled
    x, y = a.errors[both], b.errors[both]
    if len(x) < _FEWEST:
        return 0
    x, y = x - x.mean(), y - y.mean()
    correlation = x @ y / (math.sqrt((x @ x) * (y @ y)) or 1)
    overlap = units * len(x) / (a.size * b.size) - 1
    return float(units * overlap * correlation * a.spread * b.spread)
