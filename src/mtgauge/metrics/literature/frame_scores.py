"""MEANT's arithmetic: from people's verdicts on role fillers, or from the similarity of words."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mtgauge.formats.role_judgments import PREDICATE, JudgedFrame
from mtgauge.scores import Array
from mtgauge.text.frames import Frame, Span

Pair = tuple[float, float]
"""A precision and a recall."""


def judged(frames: Sequence[JudgedFrame], weights: Mapping[str, float], partial: float) -> Pair:
    """A role that `weights` lacks weighs 1."""
    credits = {"correct": 1.0, "partial": partial}

    def side(absent: str) -> float:
        earned = 0.0
        for verdict, fillers in frames:
            own = [(weights.get(role, 1.0), v) for role, v in [(PREDICATE, verdict), *fillers]]
            total = sum(weight for weight, v in own if v != absent)
            if verdict == "correct" and total:
                earned += sum(weight * credits.get(v, 0.0) for weight, v in own) / total
        return earned / max(sum(frame.predicate != absent for frame in frames), 1)

    return side("missing"), side("extra")


@dataclass(frozen=True)
class Similarity:
    """Compares parts of two texts. `cosines` is [output word, reference word], from 0 to 1."""

    cosines: Array
    weights: Array
    goal_weights: Array
    order: int

    def of_phrases(self, span: Span, goal: Span) -> Pair:
        """Each n-gram takes its most similar one, and counts by the weight of its words."""
        if not (order := min(self.order, len(span), len(goal))):
            return 0.0, 0.0
        cosines = self.cosines[np.ix_(span, goal)]
        return (
            _best_ngrams(cosines, self.weights[list(span)], order),
            _best_ngrams(cosines.T, self.goal_weights[list(goal)], order),
        )

    def of_frames(
        self, ours: Sequence[Frame], theirs: Sequence[Frame], weight: Callable[[str], float]
    ) -> Pair:
        """Frames are paired by their predicates, and count by the words that they cover."""
        predicates = [[frame.predicate for frame in side] for side in (ours, theirs)]
        earned = np.zeros(2)
        for i, j, of_predicates in self._paired(*predicates):
            frames = ours[i], theirs[j]
            credit = weight(PREDICATE) * of_predicates
            for role in dict(ours[i].fillers):
                fillers = ([span for r, span in frame.fillers if r == role] for frame in frames)
                credit += weight(role) * sum(pair for *_, pair in self._paired(*fillers))
            totals = [weight(PREDICATE) + sum(weight(r) for r, _ in f.fillers) for f in frames]
            earned += credit / totals * [frame.coverage for frame in frames]
        precision, recall = earned / [sum(f.coverage for f in side) for side in (ours, theirs)]
        return precision, recall

    def _paired(self, spans: Sequence[Span], goals: Sequence[Span]) -> list[tuple[int, int, Array]]:
        """The one-to-one pairs with the highest sum of precision and recall, with those two."""
        from scipy.optimize import linear_sum_assignment

        if not goals:
            return []
        table = np.array([[self.of_phrases(span, goal) for goal in goals] for span in spans])
        chosen = linear_sum_assignment(table.sum(axis=-1), maximize=True)
        return [(i, j, table[i, j]) for i, j in zip(*chosen, strict=True)]


def _best_ngrams(cosines: Array, weights: Array, order: int) -> float:
    rows, columns = (size - order + 1 for size in cosines.shape)
    weighted = cosines * weights[:, None]
    sums = np.sum([weighted[n : n + rows, n : n + columns] for n in range(order)], axis=0)
    return float(
        sums.max(axis=1).sum() / math.fsum(weights[n : n + rows].sum() for n in range(order))
    )
