"""Resampling, and from it intervals for systems' scores and two-sided paired tests.

For all systems at once, resampling sums of statistics is a product of two matrices. A p-value
counts the observed sample among the resamples, so it is never 0, and it counts ties, so a system
against its copy has p = 1.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mtgauge.feedback import progress

Array = NDArray[np.float64]

_WEIGHTS_AT_ONCE = 1 << 20


Pairs = Sequence[tuple[int, int]]

_PAIRS_AT_ONCE = 16
# From here on Student's t is the normal curve to within 0.5%, and not worth importing SciPy for.
_MANY_UNITS = 1000


@dataclass(frozen=True)
class Sample:
    """Systems' statistics on the same independent units, which are segments or documents.

    `statistics` is [system, unit, k], `sizes` gives the segments in each unit, and `reduce` turns
    sums [..., k] into scores [...].
    """

    statistics: Array
    sizes: Array
    reduce: Callable[[Array], Array]

    @property
    def units(self) -> int:
        return len(self.sizes)

    @property
    def effective_units(self) -> float:
        """Kish's effective sample size: a few large documents count as fewer than they are."""
        return float(self.sizes.sum() ** 2 / (self.sizes**2).sum())

    @property
    def totals(self) -> Array:
        totals: Array = self.statistics.sum(axis=1)
        return totals


def bootstrap_scores(sample: Sample, resamples: int, seed: int) -> Array:
    """Scores [system, resample] on units drawn with replacement, the same for every system."""
    generator = np.random.default_rng([seed, 0])

    def times_drawn(count: int) -> NDArray[np.int32]:
        draws = generator.integers(sample.units, size=(count, sample.units), dtype=np.int32)
        for row in draws:
            row[:] = np.bincount(row, minlength=sample.units)
        return draws

    sums = _weighted_sums(sample, resamples, times_drawn, "Bootstrap")
    return np.hstack([sample.reduce(chunk.swapaxes(1, 2)) for chunk in sums])


def random_half_sums(sample: Sample, trials: int, seed: int) -> Iterator[Array]:
    """Chunks [system, k, trial] of sums over the units for which a coin came up heads."""
    generator = np.random.default_rng([seed, 1])

    def heads(count: int) -> NDArray[np.uint8]:
        coins = generator.integers(256, size=(count, (sample.units + 7) // 8), dtype=np.uint8)
        return np.unpackbits(coins, axis=1, count=sample.units)

    return _weighted_sums(sample, trials, heads, "Randomisation")


def _weighted_sums(
    sample: Sample, count: int, draw: Callable[[int], NDArray[np.integer]], task: str
) -> Iterator[Array]:
    systems, units, width = sample.statistics.shape
    matrix = sample.statistics.swapaxes(1, 2).reshape(systems * width, units)
    # Single precision is twice as fast, and exact for counts whose sums stay below 2**24.
    exact_in_single = (matrix == np.round(matrix)).all() and np.abs(matrix).max() * units < 2**24
    matrix = matrix.astype(np.float32 if exact_in_single else np.float64)
    step = int(np.clip(_WEIGHTS_AT_ONCE // units, 16, 512))
    for done in range(0, count, step):
        weights = draw(min(step, count - done)).astype(matrix.dtype)
        yield (matrix @ weights.T).astype(float).reshape(systems, width, -1)
        progress(task, done + len(weights), count)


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
        threshold = _normal_equivalent(
            abs(difference), float(strays.std()) if len(strays) else 0, sample
        )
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


def _normal_equivalent(difference: float, spread: float, sample: Sample) -> float:
    """The difference that is as rare on the normal curve as the given one is on Student's."""
    if sample.effective_units >= _MANY_UNITS or spread == 0:
        return difference
    from scipy.special import ndtri, stdtr

    freedom, understatement = _small_sample(sample)
    return -float(ndtri(stdtr(freedom, -difference / spread / understatement))) * spread
