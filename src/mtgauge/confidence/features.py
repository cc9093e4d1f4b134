"""From signals to the features of the three models: of words, of gaps and of sentences."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mtgauge.confidence.signals import Evidence
from mtgauge.scores import Array, ratio

Columns = dict[str, Array]
Positions = NDArray[np.intp]

_WINDOW = 4  # words on either side
_PRIOR = 5.0  # sightings that a word needs before its own record counts half
_LEAST = ("probability", "posterior", "similarity")


class Features:
    """Knows which sentence each word and gap is in."""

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
        numbers: dict[str, int] = {}
        words = (word.lower() for sentence in self.evidence.words for word in (*sentence, ""))
        ids = [numbers.setdefault(word, len(numbers)) for word in words]
        return list(numbers), np.array(ids, dtype=np.intp)

    def of_words(self, record: Columns) -> Columns:
        """`record` is from `lexical`."""
        own = self._own(record)
        columns = dict(own)
        for name, values in own.items():
            left, right = self._beside_gaps(values)
            columns[f"{name} before"] = left[self.gap_before]
            columns[f"{name} after"] = right[self.gap_before + 1]
            columns[f"{name} nearby"] = self._nearby(values)
        return columns | self._spread(own, self.sentence_of_word)

    def of_gaps(self, record: Columns) -> Columns:
        own = self._own(record)
        columns = {**self.evidence.of_gaps, "gap record": record["gap record"]}
        for name, values in own.items():
            columns[f"{name} before"], columns[f"{name} after"] = self._beside_gaps(values)
        ends = np.cumsum(self.sizes + 1) - 1
        for name, places in (("at the start", ends - self.sizes), ("at the end", ends)):
            columns[name] = np.bincount(places, minlength=ends[-1] + 1).astype(float)
        return columns | self._spread({}, self.sentence_of_gap)

    def of_sentences(self, more: Columns) -> Columns:
        """`more` are further columns for the words."""
        own = self.evidence.of_words | more
        columns = self.evidence.of_sentences | {
            f"mean of {n}": self.mean(v) for n, v in own.items()
        }
        for name in own.keys() & _LEAST:
            columns[f"least {name}"] = least = (self.sizes > 0).astype(float)
            np.minimum.at(least, self.sentence_of_word, own[name])
        for name, values in self.evidence.of_gaps.items():
            columns[f"mean of {name}"] = np.bincount(self.sentence_of_gap, values) / (
                self.sizes + 1
            )
        return dict(sorted(columns.items()))

    def mean(self, values: Array) -> Array:
        """Of each sentence's words; 0 for an empty one."""
        sums = np.bincount(self.sentence_of_word, values, len(self.sizes)).astype(float)
        return ratio(sums, self.sizes.astype(float))

    def by_sentence(self, values: Array, *, gaps: bool = False) -> list[Array]:
        return np.split(values, np.cumsum(self.sizes + gaps)[:-1])

    def _own(self, record: Columns) -> Columns:
        lexical = {name: record[name][self.gap_before] for name in ("record", "familiarity")}
        return self.evidence.of_words | lexical

    def _spread(self, own: Columns, sentences: Positions) -> Columns:
        """The sentence's signals, and the means of its words', for each of its parts."""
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


def lexical(counts: Array, totals: Array) -> Columns:
    """For each gap, how the word after it has fared, from a lexicon's `counts` and their sums."""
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


def looked_up(features: Features, lexicon: Mapping[str, Sequence[int]]) -> Columns:
    words, ids = features.vocabulary
    counts = np.array([lexicon.get(word, (0, 0, 0)) for word in words], dtype=float)
    return lexical(counts[ids], np.sum([(0, 0, 0), *lexicon.values()], axis=0))
