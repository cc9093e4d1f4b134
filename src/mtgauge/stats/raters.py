"""Taking the raters' harshness out of systems' scores, where the systems had different raters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.scores import Array, Positions, ratio

# A segment's difficulty is shrunk as if by this many ratings of an average segment. Unshrunk, it
# would hide all of a rater's harshness where no two raters share a segment.
_SHRINKAGE = 0.25


class Ratings(NamedTuple):
    """One entry for each rating: its value, and the numbers from 0 of what it belongs to.

    `unit` is its document, or its segment where no documents are known.
    """

    system: Positions
    segment: Positions
    rater: Positions
    unit: Positions
    value: Array


class Allowance(NamedTuple):
    """Scores that are adjusted for the raters, and the groups within which they can be compared.

    `rows` are [system, segment, 2], and reduce to the scores that one mix of raters would give. The
    systems of one of the `groups` are linked by shared raters.
    """

    rows: Array
    groups: NDArray[np.intp]


def allow_for_raters(rows: Array, ratings: Ratings) -> Allowance | None:
    """Adjust `rows` of [sum, weight] for the raters. None if all systems had the same mix of them.

    A rating is fitted as the sum of a system's, a rater's and a segment's effect. Each new row
    holds all that its segment adds to the error of the score, that of the raters' effects included,
    and is weighted by its share of the variance. So if a few ratings are all that links two
    systems, a test sees only those few.
    """
    systems, segments = rows.shape[:2]
    counts = (rows[ratings.system, ratings.segment, 1] > 0) & ~np.isnan(ratings.value)
    system, segment, rater, unit, value = (column[counts] for column in ratings)
    if not len(value):
        return None
    rater = _pool_passing_raters(rater, unit)
    raters, cell = int(rater.max()) + 1, system * segments + segment
    shares = ratio(rows[..., 1], rows[..., 1].sum(axis=1, keepdims=True))
    weight = shares[system, segment] / np.bincount(cell)[cell]
    mixes = np.zeros((systems, raters))
    np.add.at(mixes, (system, rater), weight)
    if np.ptp(mixes[mixes.any(axis=1)], axis=0).max() < 1e-9:
        return None

    ratings = Ratings(system, segment, rater, unit, value)
    model, inflation = _Model(ratings, mixes), _inflation(ratings)
    harshness = model.effects[systems:][rater]
    residuals = value - model.design @ model.effects
    adjusted = np.zeros_like(rows)
    for n in np.unique(system):
        own, borrowed = weight * (system == n), model.weights_of_offset(n)
        sums = ratio(rows[n, :, 0], rows[n, :, 1].sum(keepdims=True))
        sums -= np.bincount(segment, own * (harshness - model.levels[n]), segments)
        score = sums.sum()
        errors = sums - score * shares[n] - np.bincount(segment, borrowed * residuals, segments)
        squares = (own - borrowed) ** 2
        leverage = np.bincount(segment, squares / squares.sum(), segments)
        adjusted[n] = np.column_stack([score * leverage + inflation * errors, leverage])
    return Allowance(adjusted, model.groups)


def _pool_passing_raters(rater: Positions, unit: Positions) -> Positions:
    """Count all who rated one unit only as one rater: their harshness is part of its noise."""
    some_unit = np.zeros(rater.max() + 1, dtype=np.intp)
    some_unit[rater] = unit
    stays = np.bincount(rater, unit != some_unit[rater]) > 0
    return np.unique(np.where(stays[rater], rater, -1), return_inverse=True)[1]


def _inflation(ratings: Ratings) -> float:
    """The factor that gives the residuals back the noise that fitting the raters has used up."""
    systems, raters = ratings.system.max() + 1, ratings.rater.max() + 1
    cells = np.unique((ratings.unit * systems + ratings.system) * raters + ratings.rater)
    sizes = np.unique(cells // (systems * raters), return_counts=True)[1]
    # A unit's difficulty takes one observation. Where it has no more, units are all there is.
    contrasts = max(int((sizes - 1).sum()), len(sizes))
    return float(np.sqrt(contrasts / max(contrasts - raters + 1, 1)))


class _Model:
    """The least-squares fit. `effects` are the systems', then the raters'.

    `levels` give for each system the effect of the mix of raters that is usual in its group.
    """

    def __init__(self, ratings: Ratings, mixes: Array) -> None:
        from scipy.sparse import csr_array, diags_array
        from scipy.sparse.csgraph import connected_components
        from scipy.sparse.linalg import cg

        systems, count = len(mixes), len(ratings.value)
        size, each = sum(mixes.shape), np.arange(count)
        columns = np.concatenate([ratings.system, systems + ratings.rater])
        self.design = csr_array((np.ones(2 * count), (np.tile(each, 2), columns)), (count, size))
        self._segment = ratings.segment
        self._shrink = 1 / (np.bincount(ratings.segment) + _SHRINKAGE)
        root = np.sqrt(self._shrink)[ratings.segment]
        by_segment = csr_array((root, (ratings.segment, each))) @ self.design
        links = self.design.T @ self.design
        self.groups = connected_components(links, directed=False)[1][:systems]

        # Only differences between raters are known, so one rater of each group is held at 0.
        is_held = np.concatenate([~mixes.any(axis=1), np.zeros(size - systems)])
        usual = np.zeros_like(mixes)
        for group in np.unique(self.groups):
            members = self.groups == group
            median = np.median(mixes[members], axis=0)
            usual[members] = median + (1 - median.sum()) * mixes[members].mean(axis=0)
            is_held[systems + usual[members][0].argmax()] += mixes[members].any()
        normal = links - by_segment.T @ by_segment + diags_array(is_held)
        scaling = diags_array(1 / normal.diagonal())

        def solve(totals: Array) -> Array:  # by iteration, as a crowd may have many thousand raters
            return np.asarray(cg(normal, totals, rtol=1e-14, M=scaling)[0])

        self.effects = solve(self.design.T @ self._without_segments(ratings.value))
        self.levels = usual @ self.effects[systems:]
        self._offsets = [solve(np.pad(own, (systems, 0))) for own in mixes - usual]

    def weights_of_offset(self, system: int) -> Array:
        """What each rating counts in the estimate of how kind this system's raters were."""
        return self._without_segments(self.design @ self._offsets[system])

    def _without_segments(self, values: Array) -> Array:
        means = np.bincount(self._segment, values) * self._shrink
        return np.asarray(values - means[self._segment])
