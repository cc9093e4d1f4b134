"""Resampling sums of statistics. For all systems at once, that is a product of two matrices."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mtgauge.feedback import progress

Array = NDArray[np.float64]

_WEIGHTS_AT_ONCE = 1 << 20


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
