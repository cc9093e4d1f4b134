"""The models of words, gaps and sentences: their features, fitting them, and running them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mtgauge.confidence.labels import Truth
from mtgauge.confidence.model import Tagger, Weights
from mtgauge.confidence.signals import WORD_CONFIDENCES, Evidence
from mtgauge.exceptions import InputError
from mtgauge.phrases import join_names
from mtgauge.scores import Array, Positions, number_labels, ratio
from mtgauge.stats.classification import Mask, best_threshold
from mtgauge.stats.regression import Linear, fit_linear, fit_logistic, sigmoid

Columns = dict[str, Array]

_WINDOW = 4  # words on either side
_PRIOR = 5.0  # sightings that a word needs before its own record counts half

_WORD_PENALTY, _GAP_PENALTY, _SENTENCE_PENALTY = 100.0, 100.0, 30.0


class Features:
    """Makes the models' features from the signals. It knows each word's and gap's sentence."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.sizes = np.array([len(words) for words in evidence.words], dtype=np.intp)
        sentences = np.arange(len(self.sizes))
        self.sentence_of_word = np.repeat(sentences, self.sizes)
        self.sentence_of_gap = np.repeat(sentences, self.sizes + 1)
        self.gap_before = np.arange(self.sizes.sum()) + self.sentence_of_word

    @cached_property
    def vocabulary(self) -> tuple[list[str], Positions]:
        """The distinct words, and the number of the one after each gap. "" ends a sentence."""
        words = (word.lower() for sentence in self.evidence.words for word in (*sentence, ""))
        return number_labels(words)

    def of_words(self, record: Columns) -> Columns:
        """The features of each word. `record` is from `lexicon_features`."""
        own = self._own(record)
        columns = dict(own)
        for name, values in own.items():
            left, right = self._beside_gaps(values)
            columns[f"{name} before"] = left[self.gap_before]
            columns[f"{name} after"] = right[self.gap_before + 1]
            columns[f"{name} nearby"] = self._nearby(values)
        return columns | self._sentence_columns(own, self.sentence_of_word)

    def of_gaps(self, record: Columns) -> Columns:
        own = self._own(record)
        columns = {**self.evidence.of_gaps, "gap record": record["gap record"]}
        for name, values in own.items():
            columns[f"{name} before"], columns[f"{name} after"] = self._beside_gaps(values)
        ends = np.cumsum(self.sizes + 1) - 1
        for name, places in (("at the start", ends - self.sizes), ("at the end", ends)):
            columns[name] = np.bincount(places, minlength=ends[-1] + 1).astype(float)
        return columns | self._sentence_columns({}, self.sentence_of_gap)

    def of_sentences(self, more: Columns) -> Columns:
        """The features of each sentence. `more` are further columns for the words."""
        own = self.evidence.of_words | more
        columns = self.evidence.of_sentences | {
            f"mean of {n}": self.mean(v) for n, v in own.items()
        }
        for name in own.keys() & WORD_CONFIDENCES:
            columns[f"least {name}"] = least = (self.sizes > 0).astype(float)
            np.minimum.at(least, self.sentence_of_word, own[name])
        for name, values in self.evidence.of_gaps.items():
            columns[f"mean of {name}"] = np.bincount(self.sentence_of_gap, values) / (
                self.sizes + 1
            )
        return dict(sorted(columns.items()))

    def mean(self, values: Array) -> Array:
        """The mean over each sentence's words; 0 for an empty sentence."""
        sums = np.bincount(self.sentence_of_word, values, len(self.sizes)).astype(float)
        return ratio(sums, self.sizes.astype(float))

    def by_sentence(self, values: Array, *, gaps: bool = False) -> list[Array]:
        return np.split(values, np.cumsum(self.sizes + gaps)[:-1])

    def _own(self, record: Columns) -> Columns:
        lexical = {name: record[name][self.gap_before] for name in ("record", "familiarity")}
        return self.evidence.of_words | lexical

    def _sentence_columns(self, own: Columns, sentences: Positions) -> Columns:
        """Repeat a sentence's signals, and the means of its words', for each word or gap in it."""
        means = {f"mean of {name}": self.mean(values) for name, values in own.items()}
        columns = self.evidence.of_sentences | means
        return {name: values[sentences] for name, values in columns.items()}

    def _beside_gaps(self, values: Array) -> tuple[Array, Array]:
        """For each gap, the value before and after it. Beyond the ends is the sentence's mean."""
        left, right = (self.mean(values)[self.sentence_of_gap] for _ in range(2))
        left[self.gap_before + 1] = right[self.gap_before] = values
        return left, right

    def _nearby(self, values: Array) -> Array:
        ends, at = np.cumsum(self.sizes)[self.sentence_of_word], np.arange(len(values))
        low = np.maximum(at - _WINDOW, ends - self.sizes[self.sentence_of_word])
        high = np.minimum(at + _WINDOW + 1, ends)
        sums = np.append(0, np.cumsum(values))
        nearby: Array = (sums[high] - sums[low]) / (high - low)
        return nearby


def lexicon_features(counts: Array, totals: Array) -> Columns:
    """For each gap, give features of how often the next word was BAD in training."""
    seen, bad, after_bad_gap = counts.T

    def log_odds(events: Array, total: float) -> Array:
        usual = (total + 1) / (totals[0] + 2)
        share = (events + _PRIOR * usual) / (seen + _PRIOR)
        odds: Array = np.log(share / (1 - share)) - np.log(usual / (1 - usual))
        return odds

    return {
        "record": log_odds(bad, totals[1]),
        "gap record": log_odds(after_bad_gap, totals[2]),
        "familiarity": np.log1p(1e4 * seen / max(totals[0], 1)),
    }


def _look_up(features: Features, lexicon: Mapping[str, Sequence[int]]) -> Columns:
    words, ids = features.vocabulary
    counts = np.array([lexicon.get(word, (0, 0, 0)) for word in words], dtype=float)
    return lexicon_features(counts[ids], np.sum([(0, 0, 0), *lexicon.values()], axis=0))


class Estimates(NamedTuple):
    """The sentences' scores, and for "words" and "gaps" the probabilities and tags of BAD."""

    sentences: Array
    risks: dict[str, Array]
    tags: dict[str, Array]


def fit_predictors(
    features: Features, truth: Truth, units: Positions, chosen: Mask
) -> tuple[Weights, Tagger | None]:
    """Fit the sentence weights and the tagger, from the labels of the `chosen` sentences alone."""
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
        more = {"risk": sigmoid(_apply(tagger.words, of_words))}
    rated = chosen & ~np.isnan(truth.sentences)
    columns = features.of_sentences(more)
    linear = fit_linear(_matrix(columns, rated), truth.sentences[rated], _SENTENCE_PENALTY)
    return _name_weights(linear, columns), tagger


def run_predictors(
    features: Features, sentences: Weights, tagger: Tagger | None, limits: tuple[float, float]
) -> Estimates:
    """Predict scores and tags. Scores stay within the `limits` of the training data."""
    risks, thresholds = {}, {}
    if tagger is not None:
        record = _look_up(features, tagger.lexicon)
        risks["words"] = sigmoid(_apply(tagger.words, features.of_words(record)))
        if tagger.gaps is not None:
            risks["gaps"] = sigmoid(_apply(tagger.gaps, features.of_gaps(record)))
        thresholds = {"words": tagger.word_threshold, "gaps": tagger.gap_threshold}
    columns = features.of_sentences({"risk": risks["words"]} if risks else {})
    tags = {part: (values >= thresholds[part]).astype(float) for part, values in risks.items()}
    return Estimates(np.clip(_apply(sentences, columns), *limits), risks, tags)


def _lexicon(
    features: Features, truth: Truth, units: Positions, words: Mask, gaps: Mask
) -> tuple[dict[str, tuple[int, ...]], Columns]:
    """Count how often each word was BAD, and give the features that follow from the counts.

    The features leave out a word's own document, so that the model trusts them no more than it can
    on new text.
    """
    vocabulary, ids = features.vocabulary
    events = np.zeros((len(ids), 3))
    events[gaps, 0], events[gaps, 2] = 1, truth.gaps[gaps]
    tagged = features.gap_before[words]
    events[tagged, 0], events[tagged, 1] = 1, truth.words[words]

    def sum_by(groups: Positions) -> Array:
        return np.column_stack([np.bincount(groups, column) for column in events.T]).astype(float)

    in_unit = np.unique(
        units[features.sentence_of_gap] * len(vocabulary) + ids, return_inverse=True
    )[1]
    counts = sum_by(ids)
    rows = zip(vocabulary, counts.astype(int).tolist(), strict=True)
    lexicon = {word: tuple(row) for word, row in rows if row[0]}
    return lexicon, lexicon_features(counts[ids] - sum_by(in_unit)[in_unit], counts.sum(axis=0))


def _classifier(columns: Columns, tags: Array, rows: Mask, penalty: float) -> tuple[Weights, float]:
    matrix, is_bad = _matrix(columns, rows), tags[rows] == 1
    linear = fit_logistic(matrix, is_bad, penalty)
    return _name_weights(linear, columns), best_threshold(sigmoid(linear(matrix)), is_bad)


def _matrix(columns: Columns, rows: Mask) -> Array:
    return np.array([values[rows] for values in columns.values()]).T


def _name_weights(linear: Linear, columns: Columns) -> Weights:
    return Weights(linear.intercept, dict(zip(columns, linear.weights.tolist(), strict=True)))


def _apply(weights: Weights, columns: Columns) -> Array:
    if unknown := [name for name in weights.by_feature if name not in columns]:
        raise InputError(
            f"The model needs features that this mtgauge lacks: {join_names(unknown, most=4)}. "
            "Upgrade mtgauge, or train the model again."
        )
    total = np.full(len(next(iter(columns.values()))), weights.intercept)
    for name, weight in weights.by_feature.items():
        total += weight * columns[name]
    return total
