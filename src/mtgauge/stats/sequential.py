"""Paired tests and intervals that may be looked at any number of times while ratings come in.

Between equal systems, the sign of each unit's difference is a fair coin, as in the randomisation
test. Bets on those signs, mixed over all stakes, give a martingale (de la Peña, Klass and Lai
2007), which ever reaches 1/p with a chance of at most p. Here the stakes are scaled by the
differences so far. That keeps each single look exact; over all looks, simulation bears it out.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.scores import Array, Positions, ratio
from mtgauge.stats.ranks import holm
from mtgauge.stats.tails import SMALLEST_P

# The stakes suit a lead of about 1/√5 deviations. From 20 to 2,000 units, others do little better.
_PRIOR_UNITS = 5


def anytime_p(terms: Array) -> Array:
    """Test, on both sides, that the `terms` [..., unit] are as likely negative as positive."""
    units = np.count_nonzero(terms, axis=-1)
    z_squared = ratio(terms.sum(axis=-1) ** 2, (terms**2).sum(axis=-1))
    evidence = z_squared * units / (units + _PRIOR_UNITS) - np.log1p(units / _PRIOR_UNITS)
    return np.asarray(np.clip(np.exp(-evidence / 2), SMALLEST_P, 1))


def smallest_anytime_p(units: int) -> float:
    """Give the p-value of a system that wins every unit by the same amount."""
    return float(anytime_p(np.ones(units)))


def anytime_reach(sums: Array, sizes: Array, alpha: float) -> tuple[float, float] | None:
    """Give the steps down and up from the mean, over the means that `anytime_p` does not reject.

    `sums` and `sizes` are by unit. It is None while the units are too few to reject any.
    """
    units, total = max(int(np.count_nonzero(sizes)), 1), sizes.sum()
    limit = (1 + _PRIOR_UNITS / units) * (math.log1p(units / _PRIOR_UNITS) - 2 * math.log(alpha))
    if (curve := total**2 - limit * (sizes @ sizes)) <= 0:
        return None
    residuals = sums - sizes * sums.sum() / total
    centre = -limit * (residuals @ sizes) / curve
    radius = math.sqrt(centre**2 + limit * (residuals @ residuals) / curve)
    return centre - radius, centre + radius


@dataclass(frozen=True)
class Tally:
    """The ratings so far, and what they show. Systems are compared only within a block.

    A block is a segment as one rater saw it. `values` is [system, block], where higher is better
    and NaN is not rated. `units` numbers each block's document, or its segment.
    """

    values: Array
    units: Positions

    @classmethod
    def of(
        cls, systems: int, system: Positions, block: Positions, unit: Positions, values: Array
    ) -> Self:
        """Gather single ratings, each with its system, block and unit. Repeats give their mean."""
        _, first, column = np.unique(block, return_index=True, return_inverse=True)
        places, size = system * len(first) + column, systems * len(first)
        sums, counts = (np.bincount(places, own, size).astype(float) for own in (values, None))
        return cls(ratio(sums, counts, math.nan).reshape(systems, len(first)), unit[first])

    @cached_property
    def judged(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.values)

    @cached_property
    def shared(self) -> Array:
        """The number of blocks [a, b] that both have."""
        judged = self.judged.astype(float)
        return np.asarray(judged @ judged.T)

    @cached_property
    def scores(self) -> Array:
        """Each system's mean as if it had all the blocks, by fitting both of their effects.

        It is NaN for a system without ratings.
        """
        is_rated = self.judged.any(axis=0)
        judged, values = self.judged[:, is_rated], np.nan_to_num(self.values[:, is_rated])
        shares = judged / judged.sum(axis=0)
        means = (shares * values).sum(axis=0)
        links = np.diag(judged.sum(axis=1)) - shares @ judged.T
        effects = np.linalg.lstsq(links, (judged * (values - means)).sum(axis=1), rcond=1e-10)[0]
        level = (means - effects @ shares).sum() / max(len(means), 1)
        return np.where(judged.any(axis=1), effects + level, np.nan)

    @cached_property
    def leads(self) -> Array:
        """The mean [a, b] of a's value minus b's, where both have one; else 0."""
        sums = np.nan_to_num(self.values) @ self.judged.T
        leads = ratio(sums - sums.T, self.shared)
        return np.where(np.abs(leads) > self._rounding, leads, 0)

    @cached_property
    def p_values(self) -> Array:
        """The two-sided test [a, b] of each pair, before any correction."""
        table = np.ones(self.shared.shape)
        for a in range(len(table) - 1):
            table[a, a + 1 :] = anytime_p(self.terms(a, slice(a + 1, None)))
        return np.minimum(table, table.T)

    @cached_property
    def p_better(self) -> Array:
        """The p-value [a, b] of "a is better than b", with Holm's correction for all pairs.

        A proof may lead through other systems, as two that left at different times share little.
        """
        pairs = np.triu_indices(len(self.values), 1)
        table = np.ones(self.shared.shape)
        table[pairs] = holm(self.p_values[pairs])
        table = np.where(self.leads > 0, np.minimum(table, table.T), 1)
        for via in range(len(table)):
            table = np.minimum(table, np.maximum(table[:, via, None], table[via]))
        return table

    def beats(self, alpha: float) -> NDArray[np.bool_]:
        """Whether a is shown to be better than b. Contradictory proofs show nothing."""
        return (self.p_better <= alpha) & (alpha < self.p_better.T)

    def best_first(self, alpha: float) -> list[int]:
        """Sort the systems by score, but lead with one that nobody beats."""
        merits = np.nan_to_num(np.round(self.scores / self._rounding), nan=-np.inf)
        order: list[int] = np.argsort(-merits, kind="stable").tolist()
        beats = self.beats(alpha)
        leader = next(system for system in order if not beats[:, system].any())
        return [leader, *(system for system in order if system != leader)]

    def p_within(self, a: int, b: int, margin: float) -> float:
        """Test that b is worse than a by less than `margin`, corrected for all pairs."""
        [terms] = self.terms(a, slice(b, b + 1), margin)
        pairs = math.comb(len(self.values), 2)
        return min(float(anytime_p(terms)) * pairs, 1) if terms.sum() < 0 else 1

    def reach(self, system: int, alpha: float) -> tuple[float, float] | None:
        """Give the steps from a system's score to the ends of its interval, from its own blocks."""
        own = np.stack([np.nan_to_num(self.values[system]), self.judged[system]])
        sums, sizes = self._by_unit(own)
        return anytime_reach(sums, sizes, alpha)

    def terms(self, a: int, others: slice, offset: float = 0) -> Array:
        """Sum for each unit a's value minus each other's and the `offset`, as [other, unit]."""
        gaps = self.values[a] - self.values[others] - offset
        terms = self._by_unit(np.where(np.isnan(gaps), 0, gaps))
        return np.where(np.abs(terms) > self._rounding, terms, 0)

    def _by_unit(self, rows: Array) -> Array:
        order, starts = self._grouping
        return np.add.reduceat(rows[:, order], starts, axis=1) if len(order) else rows

    @cached_property
    def _grouping(self) -> tuple[Positions, Positions]:
        order = np.argsort(self.units, kind="stable")
        return order, np.flatnonzero(np.diff(self.units[order], prepend=-1))

    @cached_property
    def _rounding(self) -> float:
        return 1e-11 * float(np.abs(self.values[self.judged]).max(initial=0)) or 1e-300
