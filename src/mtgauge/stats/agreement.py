"""Coefficients of agreement, each as sums over units and a reduction, so that it can be resampled.

All take any number of raters with gaps. For two raters they are the textbook's.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtgauge.scores import Array, Positions
from mtgauge.stats.correlation import quotient

MOST_CATEGORIES = 11
_RESAMPLES = 1000
_FEWEST_UNITS = 3
_MOST_GROUPS = 1000  # more units are resampled in this many random groups


@dataclass(frozen=True)
class Coefficient:
    """A coefficient of agreement, as terms to be summed over units and a function of the sums.

    Term n of `terms` [n, k] is added to the block `blocks[n]` of its unit's row. `reduce` turns
    totals [..., block, k] into values [...], which are NaN where undefined.
    """

    units: Positions
    terms: Array
    reduce: Callable[[Array], Array]
    blocks: Positions | None = None

    @property
    def value(self) -> float | None:
        blocks = np.zeros_like(self.units) if self.blocks is None else self.blocks
        totals = np.column_stack([np.bincount(blocks, column) for column in self.terms.T])
        value = float(self._reduce_flat(totals[None].astype(float))[0])
        return None if math.isnan(value) else value

    def interval(self, seed: int) -> tuple[float, float] | None:
        """The 95% percentile bootstrap interval, unless there are too few units for one."""
        generator = np.random.default_rng(seed)
        distinct, units = np.unique(self.units, return_inverse=True)
        groups = min(len(distinct), _MOST_GROUPS)
        if groups < _FEWEST_UNITS:
            return None
        sums = self._sums(generator.permutation(len(distinct))[units] % groups, groups)
        draws = generator.multinomial(groups, np.full(groups, 1 / groups), (10, _RESAMPLES // 10))
        values = np.concatenate([self._reduce_flat(chunk @ sums) for chunk in draws])
        low, high = np.quantile(values[~np.isnan(values)], [0.025, 0.975]).tolist()
        return low, high

    def _sums(self, rows: Positions, count: int) -> Any:
        from scipy.sparse import csr_array

        width = self.terms.shape[1]
        blocks = np.zeros_like(rows) if self.blocks is None else self.blocks
        at, column = self.terms.nonzero()
        cells = rows[at], blocks[at] * width + column
        return csr_array((self.terms[at, column], cells), (count, (blocks.max() + 1) * width))

    def _reduce_flat(self, totals: Array) -> Array:
        return self.reduce(totals.reshape(len(totals), -1, self.terms.shape[1]))


def share(units: Positions, part: Array, whole: Array) -> Coefficient:
    """The sum of `part` over the sum of `whole`."""
    return Coefficient(
        units, np.column_stack([part, whole]) * 1.0, lambda t: quotient(t[:, 0, 0], t[:, 0, 1])
    )


def ranking_kappa(
    units: Positions, agreeing: Array, comparable: Array, ties: Array, labels: Array
) -> Coefficient:
    """Give WMT's kappa for ranks. Chance ties at the observed rate, and splits the rest evenly."""

    def reduce(totals: Array) -> Array:
        agree, pairs, tied, total = totals[:, 0].T
        chance = chance_of_ranks(quotient(tied, total))
        return quotient(quotient(agree, pairs) - chance, 1 - chance)

    return Coefficient(units, np.column_stack([agreeing, comparable, ties, labels]) * 1.0, reduce)


def chance_of_ranks(share_of_ties: Array) -> Array:
    return share_of_ties**2 + (1 - share_of_ties) ** 2 / 2


class Ratings:
    """The values that raters gave to items, each of which has two or more, from different raters.

    `units` are what is resampled, such as the segments that the items belong to.
    """

    def __init__(
        self, values: Array, items: Positions, raters: Positions, units: Positions
    ) -> None:
        self.values, self.items, self.raters, self.units = values, items, raters, units
        self.categories, self._category = np.unique(values, return_inverse=True)
        self._others = np.bincount(items)[items] - 1.0

    @property
    def mean_of_others(self) -> Array:
        """For each rating, the mean of its item's other ratings."""
        return (self._of_item(self.values) - self.values) / self._others

    def percent(self) -> Coefficient:
        """The chance that another rating of the item is the very same."""
        cells = self.items * len(self.categories) + self._category
        _, cell, alike = np.unique(cells, return_inverse=True, return_counts=True)
        return share(self.units, (alike[cell] - 1) / self._others, np.ones(len(cells)))

    def kappa(self, power: int = 0, *, own_margins: bool = True) -> Coefficient:
        """Give Cohen's kappa (Conger's for more raters), weighted by the distance to a `power`.

        A power of 0 gives the unweighted kappa. Without `own_margins`, chance ignores who rated, as
        in Fleiss' kappa.
        """
        gaps = np.abs(self.categories[:, None] - self.categories)
        distance = (gaps > 0) * gaps**power
        chosen = np.eye(len(distance))[self._category]
        counts = np.column_stack([self._of_item(column) for column in chosen.T])
        observed = (counts * distance[self._category]).sum(axis=1) / self._others

        def reduce(totals: Array) -> Array:
            own, pooled = totals[..., 1:], totals[..., 1:].sum(axis=1)
            apart, pairs = (pooled @ distance * pooled).sum(axis=1), pooled.sum(axis=1) ** 2
            if own_margins:
                apart -= (own @ distance * own).sum(axis=(1, 2))
                pairs -= (own.sum(axis=2) ** 2).sum(axis=1)
            mean = quotient(totals[..., 0].sum(axis=1), pooled.sum(axis=1))
            return 1 - quotient(mean * pairs, apart)

        return Coefficient(self.units, np.column_stack([observed, chosen]), reduce, self.raters)

    def alpha(self) -> Coefficient:
        """Give Krippendorff's alpha for interval data."""
        values = self.values - self.values.mean()
        sizes = self._others + 1
        apart = sizes * values**2 - 2 * values * self._of_item(values) + self._of_item(values**2)

        def reduce(totals: Array) -> Array:
            within, count, total, squares = totals[:, 0].T
            return 1 - quotient(within * (count - 1), 2 * _spread(count, total, squares))

        terms = [apart / self._others, np.ones(len(values)), values, values**2]
        return Coefficient(self.units, np.column_stack(terms), reduce)

    def correlation(self, *, of_ranks: bool = False) -> Coefficient:
        """Correlate each rater with the mean of the others, and average by their item counts."""
        return Coefficient(self.units, self._moments(of_ranks), _mean_correlation, self.raters)

    def correlation_by_rater(self) -> Array:
        totals = [np.bincount(self.raters, column) for column in self._moments(False).T]
        return _correlations(np.stack(totals, axis=-1))

    def _moments(self, of_ranks: bool) -> Array:
        x, y = self.values, self.mean_of_others
        if of_ranks:
            x, y = self._ranks_within_rater(x), self._ranks_within_rater(y)
        x, y = x - x.mean(), y - y.mean()
        return np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])

    def _ranks_within_rater(self, values: Array) -> Array:
        levels = np.unique(np.round(values, 9), return_inverse=True)[1]
        keys = self.raters * len(values) + levels
        _, level, equal = np.unique(keys, return_inverse=True, return_counts=True)
        before = np.cumsum(np.bincount(self.raters)) - np.bincount(self.raters)
        ranks: Array = (np.cumsum(equal) - equal / 2)[level] - before[self.raters]
        return ranks

    def _of_item(self, values: Array) -> Array:
        return np.bincount(self.items, values)[self.items].astype(float)


def _spread(count: Array, total: Array, squares: Array) -> Array:
    """The variance times the squared count; 0 where it is no more than rounding."""
    spread = count * squares - total**2
    return np.where(spread > 1e-10 * count * squares, spread, 0)


def _correlations(totals: Array) -> Array:
    count, x, y, xx, yy, xy = np.moveaxis(totals, -1, 0)
    deviations = np.sqrt(_spread(count, x, xx) * _spread(count, y, yy))
    return np.clip(quotient(count * xy - x * y, deviations), -1, 1)


def _mean_correlation(totals: Array) -> Array:
    correlations = _correlations(totals)
    counts = totals[..., 0] * ~np.isnan(correlations)
    return quotient((np.nan_to_num(correlations) * counts).sum(axis=1), counts.sum(axis=1))
