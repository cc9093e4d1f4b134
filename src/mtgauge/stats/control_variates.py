"""Estimating a total from a random sample, with predictors that are known for every unit."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.stats.resampling import Array

_FEWEST = 3


class Estimate(NamedTuple):
    """`errors` has a number for each unit, or NaN outside the sample: how far the prediction of
    its value was off. Their spread makes the uncertainty of `total`."""

    total: float
    errors: Array


class Uncertainty(NamedTuple):
    """Of an estimated total: its variance, its third cumulant, and the degrees of freedom."""

    variance: float
    skew: float
    freedom: float

    def interval(self, total: float, level: float) -> tuple[float, float]:
        """Student's, and stretched towards the long tail as far as Hall's (1992) correction says.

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
    errors = np.full(len(values), np.nan)
    errors[sampled] = (values[sampled] - known @ weights) / (1 - leverages)
    weights_without = weights - inverse @ (known.T @ errors[sampled]) / len(known)
    predicted = rest.sum(axis=0) @ weights_without + len(rest) * errors[sampled].mean()
    return Estimate(float(values[sampled].sum() + predicted), errors)


def uncertainty(errors: Array, minus: Array | None = None) -> Uncertainty:
    """Of one estimate, or of its difference from another, whose sample may overlap with its own."""
    sides = [errors] if minus is None else [errors, -minus]
    samples = [~np.isnan(side) for side in sides]
    units, counts = len(errors), [int(sample.sum()) for sample in samples]
    centred = [side - np.nanmean(side) for side in sides]
    variance = sum(
        units * (units / n - 1) * float(np.nansum(side**2)) / (n - 1)
        for side, n in zip(centred, counts, strict=True)
    )
    if minus is not None and (both := int(np.sum(samples[0] & samples[1]))) >= _FEWEST:
        covariance = _covariance(centred[0], centred[1], samples[0] & samples[1])
        variance += 2 * units * (units * both / math.prod(counts) - 1) * covariance
    shares = sum(np.nan_to_num(side) * units / n for side, n in zip(centred, counts, strict=True))
    skew = float(np.sum(shares**3)) * (1 - min(counts) / units) ** 1.5
    return Uncertainty(max(variance, 0), skew, min(counts) - 1)


def _covariance(a: Array, b: Array, both: NDArray[np.bool_]) -> float:
    """Their correlation where both are known, times their spreads in their whole samples."""
    [[of_a, shared], [_, of_b]] = np.cov(a[both], b[both])
    if of_a == 0 or of_b == 0:
        return 0
    return float(shared * np.sqrt(np.nanvar(a, ddof=1) * np.nanvar(b, ddof=1) / (of_a * of_b)))
