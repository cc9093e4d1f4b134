"""The models of words, gaps and sentences: fitting them to some sentences, and running them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.confidence.features import Columns, Features, Positions, lexical, looked_up
from mtgauge.confidence.labels import Truth
from mtgauge.exceptions import InputError
from mtgauge.formats.confidence_model import Tagger, Weights
from mtgauge.phrases import listed
from mtgauge.scores import Array
from mtgauge.stats.classification import best_threshold
from mtgauge.stats.regression import Linear, fit_linear, fit_logistic, sigmoid

Mask = NDArray[np.bool_]

_WORD_PENALTY, _GAP_PENALTY, _SENTENCE_PENALTY = 100.0, 100.0, 30.0


class Predicted(NamedTuple):
    """The sentences' scores; and by "words" and "gaps", the probabilities of BAD and 1 for BAD."""

    sentences: Array
    risks: dict[str, Array]
    tags: dict[str, Array]


def fit_predictors(
    features: Features, truth: Truth, units: Positions, chosen: Mask
) -> tuple[Weights, Tagger | None]:
    """From the labels of the `chosen` sentences alone."""
    tagger, more = None, {}
    words = chosen[features.sentence_of_word] & ~np.isnan(truth.words)
    gaps = chosen[features.sentence_of_gap] & ~np.isnan(truth.gaps)
    if words.any():
        lexicon, record = _lexicon(features, truth, units, words, gaps)
        of_words = features.of_words(record)
        for_words = _classifier(of_words, truth.words, words, _WORD_PENALTY)
        for_gaps: tuple[Weights | None, float] = None, 1.0
        if gaps.any():
            for_gaps = _classifier(features.of_gaps(record), truth.gaps, gaps, _GAP_PENALTY)
        tagger = Tagger(*for_words, *for_gaps, lexicon)
        more = {"risk": sigmoid(_applied(tagger.words, of_words))}
    rated = chosen & ~np.isnan(truth.sentences)
    columns = features.of_sentences(more)
    linear = fit_linear(_matrix(columns, rated), truth.sentences[rated], _SENTENCE_PENALTY)
    return _named(linear, columns), tagger


def run_predictors(
    features: Features, sentences: Weights, tagger: Tagger | None, limits: tuple[float, float]
) -> Predicted:
    """A sentence's score stays within the `limits`, which are those of the training data."""
    risks, thresholds = {}, {}
    if tagger is not None:
        record = looked_up(features, tagger.lexicon)
        risks["words"] = sigmoid(_applied(tagger.words, features.of_words(record)))
        if tagger.gaps is not None:
            risks["gaps"] = sigmoid(_applied(tagger.gaps, features.of_gaps(record)))
        thresholds = {"words": tagger.word_threshold, "gaps": tagger.gap_threshold}
    columns = features.of_sentences({"risk": risks["words"]} if risks else {})
    tags = {part: (values >= thresholds[part]).astype(float) for part, values in risks.items()}
    return Predicted(np.clip(_applied(sentences, columns), *limits), risks, tags)


def _lexicon(
    features: Features, truth: Truth, units: Positions, words: Mask, gaps: Mask
) -> tuple[dict[str, tuple[int, ...]], Columns]:
    """The counts, and the features that they give. Those leave out a word's own document, so
    that the model trusts them no more than it can on new text."""
    vocabulary, ids = features.vocabulary
    events = np.zeros((len(ids), 3))
    events[gaps, 0], events[gaps, 2] = 1, truth.gaps[gaps]
    tagged = features.gap_before[words]
    events[tagged, 0], events[tagged, 1] = 1, truth.words[words]

    def summed(groups: Positions) -> Array:
        return np.column_stack([np.bincount(groups, column) for column in events.T]).astype(float)

    in_unit = np.unique(
        units[features.sentence_of_gap] * len(vocabulary) + ids, return_inverse=True
    )[1]
    counts = summed(ids)
    rows = zip(vocabulary, counts.astype(int).tolist(), strict=True)
    lexicon = {word: tuple(row) for word, row in rows if row[0]}
    return lexicon, lexical(counts[ids] - summed(in_unit)[in_unit], counts.sum(axis=0))


def _classifier(columns: Columns, tags: Array, rows: Mask, penalty: float) -> tuple[Weights, float]:
    matrix, is_bad = _matrix(columns, rows), tags[rows] == 1
    linear = fit_logistic(matrix, is_bad, penalty)
    return _named(linear, columns), best_threshold(sigmoid(linear(matrix)), is_bad)


def _matrix(columns: Columns, rows: Mask) -> Array:
    return np.array([values[rows] for values in columns.values()]).T


def _named(linear: Linear, columns: Columns) -> Weights:
    return Weights(linear.intercept, dict(zip(columns, linear.weights.tolist(), strict=True)))


def _applied(weights: Weights, columns: Columns) -> Array:
    if unknown := [name for name in weights.by_feature if name not in columns]:
        raise InputError(
            f"The model needs features that this mtgauge lacks: {listed(unknown, most=4)}. Upgrade "
            "mtgauge, or train the model again."
        )
    total = np.full(len(next(iter(columns.values()))), weights.intercept)
    for name, weight in weights.by_feature.items():
        total += weight * columns[name]
    return total
