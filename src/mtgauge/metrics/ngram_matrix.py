"""Scoring every hypothesis against every reference, for the metrics that count n-grams."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mtgauge import _core
from mtgauge.scores import Array

_MOST_COUNTS = 1 << 23  # that the kernel makes at once, which bounds the memory
_CACHED_COUNTS = 1 << 15  # that are scored at once, so that the copies stay in the cache


class Kind(NamedTuple):
    """N-grams of words up to an order, or without a `splitting`, of characters."""

    orders: int
    splitting: _core.Splitting | None
    whitespace: bool = False


def score_all_pairs(
    hypotheses: Sequence[str],
    references: Sequence[str],
    prepare: Callable[[Sequence[str]], Sequence[str]],
    kinds: Sequence[Kind],
    score: Callable[[Array, Array, Array], Array],
) -> Array:
    """The matrix [hypothesis, reference] of `score(ngrams, reference_ngrams, matches)`.

    Its arguments broadcast to [order, hypothesis, reference], with the orders of each kind in turn.
    """
    goals = list(prepare(references))
    outputs = goals if hypotheses is references else list(prepare(hypotheses))
    kinds = [kind for kind in kinds if kind.orders]
    counts_a_row = max(len(goals) * sum(kind.orders for kind in kinds), 1)
    counted, scored = (max(most // counts_a_row, 1) for most in (_MOST_COUNTS, _CACHED_COUNTS))
    matrix = np.empty((len(outputs), len(goals)))
    for start in range(0, len(outputs), counted):
        block = matrix[start : start + counted]
        parts = zip(
            *(_count(outputs[start : start + counted], goals, k) for k in kinds), strict=True
        )
        ngrams, reference_ngrams, matches = (p[0] if len(p) == 1 else np.vstack(p) for p in parts)
        for first in range(0, len(block), scored):
            rows = slice(first, first + scored)
            block[rows] = score(
                ngrams[:, rows, None], reference_ngrams[:, None], matches[:, rows].astype(float)
            )
    return matrix


def _count(outputs: list[str], goals: list[str], kind: Kind) -> tuple[Array, Array, np.ndarray]:
    texts = goals if outputs == goals else outputs + goals
    matches, lengths = _core.shared_ngrams(
        texts, len(outputs), len(goals), kind.splitting, kind.whitespace, kind.orders
    )
    ngrams = np.maximum(lengths.astype(float) - np.arange(kind.orders)[:, None], 0)
    return (
        ngrams[:, : len(outputs)],
        ngrams[:, len(texts) - len(goals) :],
        matches.reshape(kind.orders, len(outputs), len(goals)),
    )
