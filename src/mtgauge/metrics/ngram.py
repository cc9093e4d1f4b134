from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import option
from mtgauge.metrics.references import best_rows, fill_references
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array, ratio
from mtgauge.text.tokenizers import map_texts


@dataclass(frozen=True, kw_only=True)
class Ngram(WordMetric):
    """Precision, recall and F-score of word or character n-grams, with their counts.

    A row holds the clipped matches of each order, then the output's n-grams, then those of the
    reference that suits the segment best. The F-score is that of the mean precision and mean
    recall. An order that neither side is long enough for is left out of the means.
    """

    name = "ngram"
    range = (0, 100)
    citation = "Popović 2011"
    checked_against = "the worked examples of Popović's lecture"
    usual_tokenizer = "13a"
    releases_gil = True

    unit: str = option("word", "what the n-grams consist of", choices=("word", "char"))
    order: int = option(4, "the longest n-gram", between=(1, 100))
    measure: str = option("f", "which figure is the score", choices=("f", "precision", "recall"))
    mean: str = option(
        "arithmetic", "how to average over the orders", choices=("arithmetic", "geometric")
    )
    beta: float = option(1.0, "the weight of recall against precision", between=(0, 1000))
    lowercase: bool = option(False, "ignore case")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.unit == "char" and self.tokenize not in ("auto", "char"):
            raise InputError(f"ngram:unit=char has no use for tokenize={self.tokenize}. Drop one.")

    def fit(self, corpus: Corpus) -> Self:
        return replace(self, tokenize="char") if self.unit == "char" else super().fit(corpus)

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs, splitting = self._prepare(hypotheses), self.tokenizer.splitting
        by_reference = []
        for column in fill_references(corpus):
            rows = _core.bleu(outputs, [self._prepare(column)], splitting, self.order)
            reference_ngrams = np.maximum(rows[:, 1:2] - np.arange(self.order), 0)
            by_reference.append(np.hstack([rows[:, 2:], reference_ngrams]))
        return best_rows(self, corpus, by_reference)

    def reduce(self, totals: Array) -> Array:
        return self._means(totals)[self.measure]

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        from mtgauge.metrics.ngram_matrix import Kind, score_all_pairs

        def score(ngrams: Array, reference_ngrams: Array, matches: Array) -> Array:
            columns = np.broadcast_arrays(*matches, *ngrams, *reference_ngrams)
            return self.segment_scores(np.moveaxis(np.stack(columns), 0, -1))

        kinds = [Kind(self.order, self.tokenizer.splitting)]
        return score_all_pairs(hypotheses, references, self._prepare, kinds, score)

    def details(self, totals: Array) -> Mapping[str, float | list[float]]:
        matches, ngrams, reference_ngrams = np.split(totals, 3)
        by_order = self._measures(ratio(matches, ngrams), ratio(matches, reference_ngrams))
        return {
            **{name: float(value) for name, value in self._means(totals).items()},
            "matches": matches.tolist(),
            "output_ngrams": ngrams.tolist(),
            "reference_ngrams": reference_ngrams.tolist(),
            **{f"{name}_by_order": values.tolist() for name, values in by_order.items()},
        }

    def _means(self, totals: Array) -> dict[str, Array]:
        matches, ngrams, reference_ngrams = np.split(totals, 3, axis=-1)
        occurs = ngrams + reference_ngrams > 0
        orders = np.maximum(occurs.sum(axis=-1), 1)

        def mean(shares: Array) -> Array:
            if self.mean == "arithmetic":
                return ratio(shares.sum(axis=-1), orders)
            roots = np.where(occurs, shares, 1) ** (1 / orders[..., None])
            return np.where(occurs[..., 0], roots.prod(axis=-1), 0)

        return self._measures(mean(ratio(matches, ngrams)), mean(ratio(matches, reference_ngrams)))

    def _measures(self, precision: Array, recall: Array) -> dict[str, Array]:
        weight = self.beta**2
        f_score = ratio((1 + weight) * precision * recall, weight * precision + recall)
        return {"precision": 100 * precision, "recall": 100 * recall, "f": 100 * f_score}

    def _prepare(self, column: Sequence[str]) -> Sequence[str]:
        return self.tokenizer.prepare(map_texts(str.lower, column) if self.lowercase else column)
