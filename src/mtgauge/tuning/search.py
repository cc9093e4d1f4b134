"""What both ways of tuning share: the held-out part, the optimiser's settings and the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, suggestion
from mtgauge.render.results import Result
from mtgauge.scores import Array
from mtgauge.scoring import Execution
from mtgauge.scoring.pools import PoolScorer
from mtgauge.smt.features import Layout
from mtgauge.tuning.mert import Mask, Problem, optimize

RESTARTS, DIRECTIONS = 20, 10  # on a fixed list
LOOP_RESTARTS, LOOP_DIRECTIONS = 0, 5  # with the decoder, which climbs anew in every turn


class Change(NamedTuple):
    """The corpus score of some segments, before and after tuning."""

    segments: int
    before: float
    after: float


class Iteration(NamedTuple):
    """The score of what the decoder gave, and how many candidates were then known."""

    score: float
    candidates: int


@dataclass(frozen=True)
class Tuned(Result, blocks="tuned_blocks", flat="weights_table"):
    """The tuned `weights` by feature, with the scores `before` and `after` tuning.

    Those scores are of the `segments` that were tuned on, and `held_out` has the same for the
    others. `iterations` has the history of tuning with a decoder.
    """

    before: float
    after: float
    weights: dict[str, list[float]]
    signature: str
    segments: int
    held_out: Change | None = None
    iterations: Sequence[Iteration] = ()


class Search:
    """Runs the optimiser on the segments `tuned_on`. The seed chooses those that are `held_out`."""

    def __init__(
        self,
        scorer: PoolScorer,
        segments: int,
        held_out: float,
        restarts: int,
        directions: int,
        seed: int,
        execution: Execution | None,
    ) -> None:
        count = round(held_out * segments) if 0 < held_out < 1 else 0
        if held_out and not 0 < count < segments:
            raise InputError(
                f"Cannot hold out {held_out:g} of {format_count(segments, 'segment')}. Give a "
                "share between 0 and 1, such as 0.2, that leaves segments in both parts."
            )
        if min(restarts, directions, seed) < 0:
            raise InputError(
                "The restarts, directions and seed cannot be negative. Give 0 or more."
            )
        order = np.random.default_rng(seed).permutation(segments).tolist()
        self.held_out: list[int] = sorted(order[:count])
        self.tuned_on: list[int] = sorted(order[count:])
        self.workers = execution.workers if execution else None
        self.sign, self._scorer = scorer.sign, scorer
        self._restarts, self._directions, self._seed = restarts, directions, seed

    def score(self, rows: Array) -> float:
        return float(self._scorer.metric.reduce(rows.sum(axis=0)))

    def optimize(
        self, pools: Sequence[tuple[Array, Array]], start: Array, fixed: Mask, iteration: int = 0
    ) -> Array:
        """The best weights for pools of features and statistics."""
        features, statistics = zip(*pools, strict=True)
        problem = Problem(
            features, statistics, lambda totals: self.sign * self._scorer.metric.reduce(totals)
        )
        if not problem.spreads[~fixed].any():
            warn("No feature that may be tuned differs between a segment's candidates.")
        return optimize(
            problem,
            start,
            fixed=fixed,
            restarts=self._restarts,
            directions=self._directions,
            seed=[self._seed, iteration],
            workers=self.workers,
        ).weights

    def result(
        self,
        before: Array,
        after: Array,
        layout: Layout,
        weights: Array,
        facts: Mapping[str, object],
    ) -> Tuned:
        """Make the result from the statistics of each segment's choice, before and after tuning."""

        def change(part: list[int]) -> Change:
            return Change(len(part), self.score(before[part]), self.score(after[part]))

        if remark := self._scorer.metric.remark(after[self.tuned_on].sum(axis=0)):
            warn(f"After tuning, {remark}")
        segments, was, now = change(self.tuned_on)
        held_out = change(self.held_out) if self.held_out else None
        if held_out and self.sign * (held_out.after - held_out.before) < 0:
            warn(
                "The held-out part scores worse after tuning, so the weights may only fit the "
                "segments that they were tuned on. Tune on more segments, or fewer features."
            )
        signature = self._scorer.signature(**facts)
        return Tuned(was, now, layout.grouped(weights.tolist()), signature, segments, held_out)


def fixed_mask(names: Sequence[str], layout: Layout) -> Mask:
    for name in names:
        if name not in layout.sizes:
            raise InputError(
                f"There is no feature {name!r} to fix. {suggestion(name, layout.sizes)}"
            )
    return np.isin(layout.names, names)
