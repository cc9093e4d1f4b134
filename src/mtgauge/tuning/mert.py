"""Minimum error rate training (Och 2003), on arrays alone.

Along a line through the weights, each candidate's model score is a straight line, so a segment's
best candidate changes at only a few steps. Between those steps the corpus score is constant, and
every one of these intervals is tried.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge import _core
from mtgauge.feedback import progress
from mtgauge.scores import Array
from mtgauge.scoring.execution import map_in_threads

Mask: TypeAlias = NDArray[np.bool_]

_NARROWEST = 1e-9  # relative; a narrower interval may be only the rounding of one crossing
_LEAST_GAIN = 3e-4  # relative, in a whole round of directions
_MOST_ROUNDS = 100


class Point(NamedTuple):
    merit: float
    weights: Array


class Problem:
    """For each segment, its candidates' features [candidate, f] and statistics [candidate, k].

    `merit` turns summed statistics [..., k] into scores [...], of which higher is better.
    """

    def __init__(
        self,
        features: Sequence[Array],
        statistics: Sequence[Array],
        merit: Callable[[Array], Array],
    ) -> None:
        # Of candidates with equal features, only the first can ever win.
        kept = [_firsts(rows) for rows in features]
        pools = [rows[keep] for rows, keep in zip(features, kept, strict=True)]
        # A shift within a pool changes no choice, and makes what does not vary exactly 0.
        self._features: Array = np.ascontiguousarray(
            np.vstack([rows - rows[0] for rows in pools]).T
        )
        self._statistics = np.vstack([s[keep] for s, keep in zip(statistics, kept, strict=True)])
        self._bounds = np.cumsum([0, *map(len, kept)], dtype=np.int64)
        self._merit = merit
        self.spreads: Array = np.abs(self._features).mean(axis=1)

    def model_scores(self, weights: Array) -> Array:
        used = weights.nonzero()[0]
        rows = slice(used[0], used[0] + 1) if len(used) == 1 else slice(None)  # most are axes
        scores: Array = np.dot(weights[rows], self._features[rows])
        return scores

    def merit(self, model_scores: Array) -> float:
        """Score the candidates that these model scores put first. The first wins a tie."""
        starts = self._bounds[:-1]
        highest = np.repeat(np.maximum.reduceat(model_scores, starts), np.diff(self._bounds))
        [tops] = (model_scores == highest).nonzero()
        return float(self._merit(self._statistics[tops[tops.searchsorted(starts)]].sum(axis=0)))

    def at(self, weights: Array) -> Point:
        return Point(self.merit(self.model_scores(weights)), weights)

    def line_search(self, intercepts: Array, slopes: Array) -> tuple[float, float]:
        """Find the best merit along `intercepts + step × slopes`, and the step to it.

        The step is the middle of the nearest interval that has that merit.
        """
        first, steps, losers, winners = _core.upper_envelopes(intercepts, slopes, self._bounds)
        rows = self._statistics
        totals = np.empty((len(steps) + 1, rows.shape[1]))
        totals[0] = rows.take(first, axis=0).sum(axis=0)
        np.subtract(rows.take(winners, axis=0), rows.take(losers, axis=0), out=totals[1:])
        merits = self._merit(totals.cumsum(axis=0, out=totals))
        if not len(steps):
            return float(merits[0]), 0.0
        margins = 1 + np.abs(steps[[0, -1]]) / 10  # the outer intervals have no middle
        edges = np.concatenate([steps[:1] - margins[0], steps, steps[-1:] + margins[1]])
        middles = (edges[:-1] + edges[1:]) / 2
        is_wide = np.diff(edges) > _NARROWEST * np.maximum(np.abs(middles), 1)
        merits = np.where(is_wide, merits, -np.inf)
        best = middles[merits == merits.max()]
        return float(merits.max()), float(best[np.abs(best).argmin()])


def optimize(
    problem: Problem,
    start: Array,
    *,
    fixed: Mask,
    restarts: int,
    directions: int,
    seed: int | Sequence[int],
    workers: int | None = None,
) -> Point:
    """Climb from `start` and from `restarts` random points, and return the best point reached.

    Each round of a climb searches along every feature, and along that many random `directions`.
    """
    free = ~fixed & (problem.spreads > 0)
    # In these units all features matter alike, so that one on a small scale gets its turn.
    units = np.divide(1, problem.spreads, out=np.zeros(len(start)), where=free)
    seeds = np.random.SeedSequence(seed).spawn(restarts + 1)

    def climb(attempt: int) -> Point:
        random = np.random.default_rng(seeds[attempt])
        drawn = np.where(free, random.uniform(-1, 1, len(start)) * units, start)
        return _climb(problem, drawn if attempt else start, units, directions, random)

    best = initial = problem.at(start)
    for done, point in enumerate(map_in_threads(climb, range(restarts + 1), workers), 1):
        best = point if point.merit > best.merit else best
        progress("Optimising", done, restarts + 1)
    return initial if best is initial else _normalize(problem, best, fixed)


def _climb(
    problem: Problem, weights: Array, units: Array, directions: int, random: np.random.Generator
) -> Point:
    scores = problem.model_scores(weights)
    merit = problem.merit(scores)
    for _ in range(_MOST_ROUNDS):
        before = merit
        axes = random.permutation(np.diag(units)[units > 0])
        for direction in (*axes, *random.normal(size=(directions, len(units))) * units):
            slopes = problem.model_scores(direction)
            promised, step = problem.line_search(scores, slopes)
            if promised > merit and (found := problem.merit(scores + step * slopes)) > merit:
                merit, weights, scores = found, weights + step * direction, scores + step * slopes
        if merit - before <= _LEAST_GAIN * abs(before):
            break
    return problem.at(weights)


def _normalize(problem: Problem, point: Point, fixed: Mask) -> Point:
    """Scale the free weights so that their sizes sum to 1, as in Moses, if no merit is lost."""
    total = np.abs(point.weights[~fixed]).sum() or 1
    scaled = problem.at(np.where(fixed, point.weights, point.weights / total))
    return scaled if scaled.merit >= point.merit else point


def _firsts(rows: Array) -> list[int]:
    firsts: dict[bytes, int] = {}
    for number, row in enumerate(rows + 0.0):  # so that -0 is 0
        firsts.setdefault(row.tobytes(), number)
    return list(firsts.values())
