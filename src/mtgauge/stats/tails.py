"""Tail probabilities without resampling: of random signs, of Student's t, and under skew."""

import math

import numpy as np

from mtgauge.scores import Array

SMALLEST_P = 1e-12  # no decision needs less, and no approximation is good for it
# From here on Student's t is the normal curve to within 0.5%, and not worth importing SciPy for.
MANY_UNITS = 1000
_MOST_TO_ENUMERATE = 14
_NEWTON_STEPS = 60


def sign_flip_tail(terms: Array, observed: Array) -> Array:
    """The chance that a row of `terms`, with random signs, sums to at least ±`observed`.

    It is counted where few terms are not 0, and else found by the saddlepoint approximation of
    Lugannani and Rice (1980). It is meant for small chances: a plainly large one is given as 1.
    """
    sizes = np.abs(terms)
    sizes[sizes < 1e-9 * sizes.max(axis=1, keepdims=True)] = 0
    counts, spread = np.count_nonzero(sizes, axis=1), np.sqrt((sizes**2).sum(axis=1))
    tails = np.where(observed > spread, SMALLEST_P, 1.0)
    # Hoeffding's bound settles the farthest ones.
    is_open = (observed > spread) & (observed < spread * math.sqrt(-2 * math.log(SMALLEST_P / 2)))
    for n in np.flatnonzero(is_open & (counts <= _MOST_TO_ENUMERATE)):
        sums = np.zeros(1)
        for size in sizes[n][sizes[n] > 0]:
            sums = np.concatenate([sums - size, sums + size])
        tails[n] = np.mean(np.abs(sums) >= observed[n] * (1 - 1e-8))
    if (many := is_open & (counts > _MOST_TO_ENUMERATE)).any():
        tails[many] = _saddlepoint(sizes[many] / spread[many, None], observed[many] / spread[many])
    return np.clip(tails, np.maximum(2 * 0.5**counts, SMALLEST_P), 1)


def _saddlepoint(sizes: Array, observed: Array) -> Array:
    # Ratings move in steps, and the step that was observed counts whole.
    step = np.where(sizes > 0, sizes, np.inf).min(axis=1)
    target = np.minimum(observed, sizes.sum(axis=1)) - step
    tilt, rows = target.copy(), np.arange(len(sizes))
    variance = np.ones(len(sizes))
    for _ in range(_NEWTON_STEPS):
        own = sizes[rows]
        means = own * np.tanh(tilt[rows, None] * own)
        variance[rows] = np.maximum((own**2 - means**2).sum(axis=1), 1e-300)
        change = (target[rows] - means.sum(axis=1)) / variance[rows]
        tilt[rows] += change
        if not len(rows := rows[change > 1e-4 * tilt[rows]]):
            break
    tilted = tilt[:, None] * sizes
    cumulant = (tilted + np.log1p(np.exp(-2 * tilted)) - math.log(2)).sum(axis=1)
    w = np.sqrt(np.maximum(2 * (tilt * target - cumulant), 1e-12))
    u = np.sinh(tilt * step) / step * np.sqrt(variance)
    return 2 * student_tail(w + np.log(u / w) / w, math.inf)


def student_tail(t: Array, freedom: float) -> Array:
    """The chance that Student's t exceeds each value."""
    if freedom >= MANY_UNITS - 1:
        return np.array([math.erfc(value / math.sqrt(2)) / 2 for value in t.tolist()])
    from scipy.special import stdtr

    return np.asarray(stdtr(freedom, -t))


def student_quantile(tail: float, freedom: float) -> float:
    """The value that Student's t exceeds with the chance `tail`."""
    if freedom >= MANY_UNITS - 1:
        from statistics import NormalDist

        return -NormalDist().inv_cdf(tail)
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, tail))


def skewness_of_sum(terms: Array) -> Array:
    """The skewness of the sum of each row of independent, centred terms."""
    terms = terms / (np.abs(terms).max(axis=-1, keepdims=True) + 1e-300)
    squares = terms**2
    return np.asarray((squares * terms).sum(axis=-1) / (squares.sum(axis=-1) ** 1.5 + 1e-300))


def remove_skew(t: Array, skewness: Array) -> Array:
    """Hall's (1992) transformation, which makes the t statistic of a skewed sum symmetric."""
    return t + skewness * t**2 / 3 + skewness**2 * t**3 / 27 + skewness / 6


def restore_skew(t: float, skewness: Array) -> Array:
    """The inverse of `remove_skew`."""
    root = np.cbrt(1 + skewness * (t - skewness / 6))
    return np.asarray(3 * (t - skewness / 6) / (root**2 + root + 1))
