"""Intervals for systems' scores, and two-sided paired tests of their differences.

A p-value counts the observed sample among the resamples, so it is never 0, and it counts ties, so
a system against its copy has p = 1.
"""

import math
from collections.abc import Sequence

import numpy as np

from mtgauge.stats.resampling import Array, Sample, bootstrap_scores, random_half_sums

Pairs = Sequence[tuple[int, int]]

_PAIRS_AT_ONCE = 16
# From here on Student's t is the normal curve to within 0.5%, and not worth importing SciPy for.
_MANY_UNITS = 1000


def intervals(sample: Sample, level: float, resamples: int, seed: int) -> Array:
    """Percentile bootstrap intervals [system, 2], widened for few units as a t interval is."""
    scores = sample.reduce(sample.totals)[:, None]
    tail = (1 - level) / 2
    bounds = np.quantile(bootstrap_scores(sample, resamples, seed), [tail, 1 - tail], axis=1).T
    reach = np.clip(bounds - scores, [-np.inf, 0], [0, np.inf])
    if sample.effective_units < _MANY_UNITS:
        from scipy.special import ndtri, stdtrit

        freedom, understatement = _small_sample(sample)
        reach *= stdtrit(freedom, tail) / ndtri(tail) * understatement
    widened: Array = scores + reach
    return widened


def randomisation_test(sample: Sample, pairs: Pairs, trials: int, seed: int) -> Array:
    """Approximate randomisation: swap a pair's outputs in a random half of the units.

    It keeps its error rate however few the units are.
    """
    totals = sample.totals[..., None]
    first, second = np.transpose(pairs)
    scores = sample.reduce(sample.totals)
    observed = np.abs(scores[first] - scores[second]) - _rounding(scores)
    extreme = np.zeros(len(pairs))
    for sums in random_half_sums(sample, trials, seed):
        kept = totals - sums
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            block = slice(start, start + _PAIRS_AT_ONCE)
            a, b = first[block], second[block]
            mixed_a, mixed_b = (
                (kept[a] + sums[b]).swapaxes(1, 2),
                (kept[b] + sums[a]).swapaxes(1, 2),
            )
            differences = np.abs(sample.reduce(mixed_a) - sample.reduce(mixed_b))
            extreme[block] += (differences >= observed[block, None]).sum(axis=1)
    return _p_values(extreme, trials, sample)


def sign_flip_test(sample: Sample, pairs: Pairs, trials: int, seed: int) -> Array:
    """Approximate randomisation for rows `[sum, weight]` of systems that share only some units.

    A pair's difference is the sum of what each unit adds to it around their common mean, and the
    signs of those terms are flipped. Where all units are shared, that is `randomisation_test`.
    """
    sums, weights = sample.totals.T
    scores = sums / weights
    extreme = np.zeros(len(pairs))
    for half in random_half_sums(sample, trials, seed):
        flipped = (sample.totals[..., None] - 2 * half) / weights[:, None, None]
        for n, (a, b) in enumerate(pairs):
            mean = (sums[a] + sums[b]) / (weights[a] + weights[b])
            of_sums, of_weights = flipped[a] - flipped[b]
            observed = abs(scores[a] - scores[b]) - _rounding(scores)
            extreme[n] += (np.abs(of_sums - mean * of_weights) >= observed).sum()
    return _p_values(extreme, trials, sample)


def bootstrap_test(sample: Sample, pairs: Pairs, resamples: int, seed: int) -> Array:
    """The paired bootstrap: how often does a resampled difference stray from the observed one by
    as much as that is from zero?"""
    scores = sample.reduce(sample.totals)
    resampled = bootstrap_scores(sample, resamples, seed)
    extreme = np.zeros(len(pairs))
    for n, (a, b) in enumerate(pairs):
        difference = scores[a] - scores[b]
        strays = resampled[a] - resampled[b] - difference
        # A resample that lacks one of the systems is no evidence, and so counts as extreme.
        strays = strays[~np.isnan(strays)]
        threshold = _discounted(abs(difference), float(strays.std()) if len(strays) else 0, sample)
        extreme[n] = resamples - (np.abs(strays) < threshold - _rounding(scores)).sum()
    return _p_values(extreme, resamples, sample)


def smallest_p(units: int) -> float:
    """The chance that one system wins in every unit by luck. No honest test can go below it."""
    return min(1.0, math.ldexp(2, -units))


def _p_values(extreme: Array, resamples: int, sample: Sample) -> Array:
    return np.maximum((extreme + 1) / (resamples + 1), smallest_p(sample.units))


def _rounding(scores: Array) -> float:
    """Differences that are this close are ties."""
    return 1e-11 * float(np.abs(scores).max())


def _small_sample(sample: Sample) -> tuple[float, float]:
    """The degrees of freedom, and the factor by which the bootstrap understates the spread."""
    freedom = max(sample.effective_units - 1, 1)
    return freedom, math.sqrt((freedom + 1) / freedom)


def _discounted(difference: float, spread: float, sample: Sample) -> float:
    """The difference that is as rare on the normal curve as the given one is on Student's."""
    if sample.effective_units >= _MANY_UNITS or spread == 0:
        return difference
    from scipy.special import ndtri, stdtr

    freedom, understatement = _small_sample(sample)
    return -float(ndtri(stdtr(freedom, -difference / spread / understatement))) * spread
