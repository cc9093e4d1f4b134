"""Resampling, and from it intervals for systems' scores and two-sided paired tests.

For all systems at once, resampling sums of statistics is a product of two matrices. A p-value
counts the observed sample among the resamples, so it is never 0, and it counts ties, so a system
against its copy has p = 1. The far tail, which resamples seldom reach, comes from `tails`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mtgauge.feedback import progress
from mtgauge.scores import Array
from mtgauge.stats import tails

Pairs = Sequence[tuple[int, int]]
_Systems = NDArray[np.intp]

FAR_TAIL = 0.005  # below it, 5,000 resamples are further off than an approximation is

_WEIGHTS_AT_ONCE = 1 << 20
_PAIRS_AT_ONCE = 16
_FEWEST_TRIALS = 500
_FEW_PAIRS = 45  # for up to ten systems, exacter p-values cost next to nothing
_HIDDEN_SKEW = 1.3  # a sample shows less skew than its source has; the factor is from simulation
_LONGEST_REACH = 2.5  # of an interval on its skewed side, in symmetric half-widths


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
    def freedom(self) -> float:
        """The degrees of freedom of Student's t."""
        return max(self.effective_units - 1, 1)

    @property
    def understatement(self) -> float:
        """The factor by which the bootstrap understates the spread."""
        return math.sqrt((self.freedom + 1) / self.freedom)

    @cached_property
    def totals(self) -> Array:
        totals: Array = self.statistics.sum(axis=1)
        return totals

    @cached_property
    def rounding(self) -> float:
        """Differences this close are ties. A score around 0 goes by the size of its parts."""
        with np.errstate(all="ignore"):
            sizes = np.abs(
                self.reduce(np.stack([self.totals, np.abs(self.statistics).sum(axis=1)]))
            )
        return 1e-11 * float(sizes[np.isfinite(sizes)].max(initial=0))

    @cached_property
    def influence(self) -> Array:
        """What each unit adds to the error of each score [system, unit], to first order."""
        slopes = _slopes(self, self.totals, 1e-6 * np.abs(self.statistics).sum(axis=1))
        terms = np.einsum("suk,sk->su", self.statistics, np.nan_to_num(slopes))
        return np.asarray(terms - np.outer(terms.sum(axis=1), self.sizes / self.sizes.sum()))


def _slopes(sample: Sample, totals: Array, steps: Array) -> Array:
    """How the score changes with each statistic around `totals` [row, k], over `steps`."""
    moves = steps[:, :, None] * np.eye(totals.shape[1])
    with np.errstate(all="ignore"):
        rise = sample.reduce(totals[:, None] + moves) - sample.reduce(totals[:, None] - moves)
        return np.where(steps > 0, rise / (2 * steps), 0)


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


def intervals(
    sample: Sample, level: float, resamples: int, seed: int, *, allow_for_skew: bool = True
) -> Array:
    """Percentile bootstrap intervals [system, 2], widened for few units as a t interval is.

    A sample of skewed scores often lacks its share of the rare large ones, and then seems steadier
    than it is. `allow_for_skew` lengthens that side of the interval.
    """
    scores = sample.reduce(sample.totals)[:, None]
    tail = (1 - level) / 2
    bounds = np.quantile(bootstrap_scores(sample, resamples, seed), [tail, 1 - tail], axis=1).T
    reach = np.clip(bounds - scores, [-np.inf, 0], [0, np.inf]) * widening(sample, tail)
    if allow_for_skew:
        t = tails.student_quantile(tail, sample.freedom)
        skewness = tails.skewness_of_sum(sample.influence)
        # A few units from a symmetric curve look this skewed by chance.
        skewness[np.abs(skewness) < math.sqrt(6) / sample.effective_units] = 0
        error = np.linalg.norm(sample.influence, axis=1) * sample.understatement
        long = -tails.restore_skew(-t, np.minimum(_HIDDEN_SKEW * np.abs(skewness), 1))
        long = np.minimum(long, _LONGEST_REACH * t) * error
        reach[:, 0] = np.minimum(reach[:, 0], -long * (skewness < 0))
        reach[:, 1] = np.maximum(reach[:, 1], long * (skewness > 0))
    widened: Array = scores + reach
    return widened


def widening(sample: Sample, tail: float) -> float:
    """How much further than the bootstrap Student's t reaches, at this tail."""
    student, normal = (tails.student_quantile(tail, df) for df in (sample.freedom, math.inf))
    return student / normal * sample.understatement


def randomisation_test(
    sample: Sample, pairs: Pairs, trials: int, seed: int, alpha: float | None = None
) -> Array:
    """Approximate randomisation: swap a pair's outputs in a random half of the units.

    It keeps its error rate however few the units are. Given `alpha`, it stops for a pair once the
    outcome at that level is clear, and computes the far tail.
    """
    scores, totals = sample.reduce(sample.totals), sample.totals

    def count_extremes(sums: Array, a: _Systems, b: _Systems) -> Array:
        moved = sums[b] - sums[a]
        mixed_a, mixed_b = totals[a, :, None] + moved, totals[b, :, None] - moved
        differences = sample.reduce(mixed_a.swapaxes(1, 2)) - sample.reduce(mixed_b.swapaxes(1, 2))
        observed = np.abs(scores[a] - scores[b]) - sample.rounding
        return np.asarray((np.abs(differences) >= observed[:, None]).sum(axis=1))

    def far_tail(a: _Systems, b: _Systems) -> Array:
        # Swaps move the two scores in opposite ways from their midpoint, so curvature cancels.
        gaps, middle = sample.statistics[a] - sample.statistics[b], (totals[a] + totals[b]) / 2
        # Steps as long as the swaps' feel a kink, such as that of BLEU's brevity penalty.
        steps = np.minimum(np.sqrt(np.einsum("puk,puk->pk", gaps, gaps)), np.abs(middle) / 10)
        steps = np.where(middle == 0, np.abs(gaps[:, 0]) + 1e-9, steps)
        terms = np.nan_to_num(gaps @ _slopes(sample, middle, steps)[..., None])[..., 0]
        observed = np.minimum(np.abs(scores[a] - scores[b]), np.abs(terms.sum(axis=1)))
        return tails.sign_flip_tail(terms, observed - sample.rounding)

    return _randomise(sample, pairs, trials, seed, alpha, count_extremes, far_tail)


def sign_flip_test(
    sample: Sample, pairs: Pairs, trials: int, seed: int, alpha: float | None = None
) -> Array:
    """Approximate randomisation for rows `[sum, weight]` of systems that share only some units.

    A pair's difference is the sum of what each unit adds to it around their common mean, and the
    signs of those terms are flipped. Where all units are shared, that is `randomisation_test`.
    """
    sums, weights = sample.totals.T
    scores, shares = sums / weights, sample.statistics / weights[:, None, None]
    means = (sums[:, None] + sums) / (weights[:, None] + weights)
    observed = np.abs(scores[:, None] - scores) * _discounts(sample) - sample.rounding

    def count_extremes(half: Array, a: _Systems, b: _Systems) -> Array:
        of_a, of_b = (
            (sample.totals[n, :, None] - 2 * half[n]) / weights[n, None, None] for n in (a, b)
        )
        of_sums, of_weights = (of_a - of_b).swapaxes(0, 1)
        differences = of_sums - means[a, b, None] * of_weights
        return np.asarray((np.abs(differences) >= observed[a, b, None]).sum(axis=1))

    def far_tail(a: _Systems, b: _Systems) -> Array:
        gaps = shares[a] - shares[b]
        return tails.sign_flip_tail(gaps[..., 0] - means[a, b, None] * gaps[..., 1], observed[a, b])

    return _randomise(sample, pairs, trials, seed, alpha, count_extremes, far_tail)


def _discounts(sample: Sample) -> Array:
    """The factor [a, b] by which a difference counts less, where one system has fewer units.

    A small sample of skewed scores often lacks the rare large ones, and then seems both better and
    steadier. Equal systems vary alike, so it is taken to vary at least as much as the large one.
    """
    weights = sample.statistics[..., 1]
    units = weights.sum(axis=1) ** 2 / (weights**2).sum(axis=1)
    variances = (sample.influence**2).sum(axis=1) * units
    lacking = (variances - variances[:, None]) * (1 / units[:, None] - 1 / units)
    seen = _variances_of_differences(sample)
    return np.asarray(np.sqrt((seen + 1e-300) / (seen + np.maximum(lacking, 0) + 1e-300)))


def _variances_of_differences(sample: Sample) -> Array:
    products = sample.influence @ sample.influence.T
    return np.maximum(products.diagonal() + products.diagonal()[:, None] - 2 * products, 0)


def _randomise(
    sample: Sample,
    pairs: Pairs,
    trials: int,
    seed: int,
    alpha: float | None,
    count_extremes: Callable[[Array, _Systems, _Systems], Array],
    far_tail: Callable[[_Systems, _Systems], Array],
) -> Array:
    """Run trials for each pair until they bear out its far tail, or show it far above `alpha`."""
    first, second = np.transpose(pairs)
    extreme, done, far = np.zeros(len(pairs)), np.zeros(len(pairs)), np.ones(len(pairs))
    is_open = np.ones(len(pairs), dtype=bool)
    for block in _blocks(is_open, sample) if alpha else ():
        far[block] = far_tail(first[block], second[block])
    for sums in random_half_sums(sample, trials, seed):
        for block in _blocks(is_open, sample):
            extreme[block] += count_extremes(sums, first[block], second[block])
        done[is_open] += sums.shape[-1]
        if alpha and done.max() >= _FEWEST_TRIALS:
            is_open &= ~_bears_out(extreme, done, far)
            if len(pairs) > _FEW_PAIRS:
                is_open &= extreme - 4 * np.sqrt(extreme) <= alpha * done
        if not is_open.any():
            progress("Randomisation", trials, trials)
            break
    return _p_values(extreme, done, far, sample)


def _blocks(is_open: NDArray[np.bool_], sample: Sample) -> list[_Systems]:
    """The open pairs, in blocks whose arrays stay small."""
    size = int(np.clip(_WEIGHTS_AT_ONCE // sample.statistics[0].size, 1, _PAIRS_AT_ONCE))
    positions = np.flatnonzero(is_open)
    return [positions[start : start + size] for start in range(0, len(positions), size)]


def _bears_out(extreme: Array, done: Array, far: Array) -> NDArray[np.bool_]:
    """Whether a p-value is in the far tail, and the resamples so far give no cause to doubt it."""
    expected = far * done
    most = expected + 4 * np.sqrt(expected) + (expected > 0.001)
    return np.asarray((far < FAR_TAIL) & (extreme <= most))


def _p_values(extreme: Array, done: Array, far: Array, sample: Sample) -> Array:
    p_values = np.where(_bears_out(extreme, done, far), far, (extreme + 1) / (done + 1))
    return np.maximum(p_values, max(smallest_p(sample.units), tails.SMALLEST_P))


def bootstrap_test(
    sample: Sample,
    pairs: Pairs,
    resamples: int,
    seed: int,
    alpha: float | None = None,
    *,
    has_gaps: bool = False,
) -> Array:
    """Test each pair by the paired bootstrap.

    The p-value is how often a resampled difference strays from the observed one by as much as that
    is from zero. Given `alpha`, the far tail is Student's. `has_gaps` is for the rows of
    `sign_flip_test`.
    """
    scores = sample.reduce(sample.totals)
    resampled = bootstrap_scores(sample, resamples, seed)
    discounts = _discounts(sample) if has_gaps else np.ones((len(scores), len(scores)))
    extreme, far = np.zeros(len(pairs)), np.ones(len(pairs))
    for n, (a, b) in enumerate(pairs):
        strays = resampled[a] - resampled[b] - (scores[a] - scores[b])
        # A resample that lacks one of the systems is no evidence, and so counts as extreme.
        strays = strays[~np.isnan(strays)]
        threshold = abs(scores[a] - scores[b]) * discounts[a, b] - sample.rounding
        if threshold > 0 and len(strays):
            spread = max(float(strays.std()), sample.rounding)
            t = np.array([threshold / spread / sample.understatement])
            tail = max(float(tails.student_tail(t, sample.freedom)[0]), tails.SMALLEST_P / 2)
            # The difference that is as rare on the normal curve as this one is on Student's.
            threshold = min(threshold, tails.student_quantile(tail, math.inf) * spread)
            far[n] = 2 * tail if alpha else 1
        extreme[n] = resamples - (np.abs(strays) < threshold).sum()
    return _p_values(extreme, np.full(len(pairs), float(resamples)), far, sample)


def score_test(sample: Sample, pairs: Pairs) -> Array:
    """Normal p-values for rows `[sum, weight]`, from the spread that equal systems would have.

    Where a few units hold nearly all the weight, it claims no more than those few can show.
    """
    sums, weights = sample.totals.T
    shares = sample.statistics / weights[:, None, None]
    z_scores = np.zeros(len(pairs))
    for n, (a, b) in enumerate(pairs):
        terms = (shares[a] - shares[b]) @ [1, -(sums[a] + sums[b]) / (weights[a] + weights[b])]
        z_scores[n] = abs(terms.sum()) / max(float(np.linalg.norm(terms)), 1e-300)
    return 2 * tails.student_tail(z_scores, math.inf)


def standard_errors(sample: Sample, pairs: Pairs) -> Array:
    """The standard error of each pair's difference."""
    first, second = np.transpose(pairs)
    return np.asarray(
        np.sqrt(_variances_of_differences(sample)[first, second]) * sample.understatement
    )


def detectable_differences(sample: Sample, pairs: Pairs, alpha: float, power: float) -> Array:
    """The true difference that a two-sided test at `alpha` finds with the chance `power`.

    It is NaN where a pair differs in too few units for any outcome to be significant.
    """
    reach = sum(tails.student_quantile(tail, sample.freedom) for tail in (alpha / 2, 1 - power))
    errors = standard_errors(sample, pairs)
    can_tell = smallest_p(int(np.count_nonzero(sample.sizes))) <= alpha
    return np.where(can_tell & (errors > 1e3 * sample.rounding), reach * errors, np.nan)


def margin_test(sample: Sample, pairs: Pairs, room: Array, sign: int) -> Array:
    """One-sided p-values for "the first of a pair is worse than the second by the margin or more".

    `room` is by how much the observed difference stays clear of the margin, and `sign` is 1 if
    higher is better. It is Student's test, made stricter where the first has rare large losses.
    """
    t = np.clip(room / np.maximum(standard_errors(sample, pairs), 1e-200), -1e3, 1e3)
    terms = (sign * (sample.influence[a] - sample.influence[b]) for a, b in pairs)
    skewness = np.array([tails.skewness_of_sum(own) for own in terms])
    p_values = tails.student_tail(np.minimum(t, tails.remove_skew(t, skewness)), sample.freedom)
    return np.maximum(p_values, max(smallest_p(sample.units) / 2, tails.SMALLEST_P))


def smallest_p(units: int) -> float:
    """The chance that one system wins in every unit by luck. No honest test can go below it."""
    return min(1.0, math.ldexp(2, -units))
