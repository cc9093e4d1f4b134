"""Joining the statistics that a metric has counted against each reference alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.metric import Metric
from mtgauge.scores import Array, ratio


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
    """Of rows `[edits of each kind..., length]`, take the fewest edits and the mean length."""
    if len(by_reference) == 1:
        return by_reference[0]
    rows, mask = np.stack(by_reference), present(corpus)
    closest = np.where(mask, rows[..., :-1].sum(axis=-1), np.inf).argmin(axis=0)
    edits = rows[closest, np.arange(len(corpus)), :-1]
    return np.column_stack([edits, rows[..., -1].mean(axis=0, where=mask)])


def edit_rate(edits: Array, length: Array) -> Array:
    """Edits per 100 of the reference. Output where the reference is empty scores 100."""
    return 100 * np.where(length > 0, ratio(edits, length), edits > 0)


def cap_rates(rows: Array) -> Array:
    """Rows `[edits, length]`, changed so that none has a rate over 100."""
    return np.column_stack([np.minimum(rows[:, 0], np.maximum(rows[:, 1], 1)), rows[:, 1]])


def fill_references(corpus: Corpus) -> list[list[str]]:
    """The references, with "" where one is missing. `best_rows` and `fewest_edits` skip those."""
    return [[text or "" for text in column] for column in corpus.references.values()]


def mean_rows(values: Array | Sequence[float]) -> Array:
    """The rows `[100 × value, 1]` of a metric that averages fractions."""
    return np.column_stack([100 * np.asarray(values), np.ones(len(values))])
