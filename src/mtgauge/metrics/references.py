"""Joining the statistics that a metric has counted against each reference alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.metric import Metric
from mtgauge.scores import Array


def present(corpus: Corpus) -> NDArray[np.bool_]:
    """An array [reference, segment]: does the segment have this reference?"""
    mask = np.ones((len(corpus.references), len(corpus)), dtype=bool)
    for row, column in zip(mask, corpus.references.values(), strict=True):
        row[_core.survey(column).missing] = False
    return mask


def best_rows(metric: Metric, corpus: Corpus, by_reference: Sequence[Array]) -> Array:
    """For each segment, the row of the reference that scores best; the first on ties."""
    if len(by_reference) == 1:
        return by_reference[0]
    rows = np.stack(by_reference)
    merit = metric.segment_scores(rows) * (1 if metric.higher_is_better else -1)
    best = np.where(present(corpus), merit, -np.inf).argmax(axis=0)
    chosen: Array = rows[best, np.arange(len(corpus))]
    return chosen


def fewest_edits(corpus: Corpus, by_reference: Sequence[Array]) -> Array:
    """From rows `[edits, length]`, the fewest edits over the mean length, as TER counts."""
    rows, mask = np.stack(by_reference), present(corpus)
    edits = rows[..., 0].min(axis=0, where=mask, initial=np.inf)
    return np.column_stack([edits, rows[..., 1].mean(axis=0, where=mask)])
