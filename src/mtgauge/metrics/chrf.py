from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import Metric, option
from mtgauge.metrics.references import best_rows
from mtgauge.scores import Array, ratio
from mtgauge.text.tokenizers import TextOrNone, map_texts, warn_if_unsplit

_EPSILON = 1e-16


@dataclass(frozen=True, kw_only=True)
class ChrF(Metric):
    """F-score of character n-grams; needs no tokeniser, so suits every language.

    A row holds the hypothesis n-grams, reference n-grams and matches of each order, characters
    before words, against the reference that suits the segment best.
    """

    name = "chrf"
    range = (0, 100)
    citation = "Popović 2015"
    checked_against = "sacreBLEU 2.6.0, and the published WMT22 scores"
    releases_gil = True

    char_order: int = option(6, "the longest character n-gram", between=(0, 100))
    word_order: int = option(0, "the longest word n-gram", between=(0, 100))
    beta: float = option(2.0, "the weight of recall against precision", between=(0, 1000))
    lowercase: bool = option(False, "ignore case")
    whitespace: bool = option(False, "keep white space in the character n-grams")
    eps_smoothing: bool = option(False, "average the F-scores of all orders, as chrF++.py does")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.char_order + self.word_order == 0:
            raise InputError(f"{self.name} has nothing to count. Raise char_order or word_order.")

    def fit(self, corpus: Corpus) -> Self:
        if self.word_order:
            warn_if_unsplit(self.name, corpus.script, "Use chrf, without word n-grams.")
        return self

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs = self._prepare(hypotheses)
        options = self.char_order, self.word_order, self.whitespace
        columns = corpus.references.values()
        return best_rows(
            self, corpus, [_core.chrf(outputs, self._prepare(c), *options) for c in columns]
        )

    def reduce(self, totals: Array) -> Array:
        by_order = np.moveaxis(totals, -1, 0)
        return self._score(by_order[0::3], by_order[1::3], by_order[2::3])

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        from mtgauge.metrics.ngram_matrix import Kind, score_all_pairs

        def score(ngrams: Array, reference_ngrams: Array, matches: Array) -> Array:
            if self.eps_smoothing:  # only here does it show which n-grams `statistics` leaves out
                ngrams = np.where(reference_ngrams > 0, ngrams, 0)
            return self._score(ngrams, reference_ngrams, matches)

        kinds = [
            Kind(self.char_order, None, self.whitespace),
            Kind(self.word_order, _core.Splitting.CHRF_WORDS),
        ]
        return score_all_pairs(hypotheses, references, self._prepare, kinds, score)

    def _score(self, ngrams: Array, reference_ngrams: Array, matches: Array) -> Array:
        # Orders come first and are added one by one, in sacreBLEU's sequence of operations: the
        # last bit decides between references that tie.
        if self.eps_smoothing:
            precisions = ratio(matches, ngrams, _EPSILON)
            recalls = ratio(matches, reference_ngrams, _EPSILON)
            return 100 * _in_turn(self._f_score(precisions, recalls, _EPSILON)) / len(matches)
        orders = np.maximum(((ngrams > 0) & (reference_ngrams > 0)).sum(axis=0, dtype=np.uint8), 1)
        precision = _in_turn(matches / np.maximum(ngrams, 1)) / orders
        recall = _in_turn(matches / np.maximum(reference_ngrams, 1)) / orders
        return 100 * self._f_score(precision, recall, 0)

    def _f_score(self, precision: Array, recall: Array, otherwise: float) -> Array:
        weight = self.beta**2
        return ratio((1 + weight) * precision * recall, weight * precision + recall, otherwise)

    def _prepare(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        return map_texts(str.lower, column) if self.lowercase else column


@dataclass(frozen=True, kw_only=True)
class ChrFPlusPlus(ChrF):
    """chrF with word unigrams and bigrams added."""

    name = "chrf++"
    citation = "Popović 2017"
    checked_against = "sacreBLEU 2.6.0"

    word_order: int = option(2, "the longest word n-gram", between=(0, 100))


def _in_turn(terms: Array) -> Array:
    """The sum over the first axis, from first to last. NumPy's own sum regroups long ones."""
    total: Array = sum(terms[1:], start=terms[0])
    return total
