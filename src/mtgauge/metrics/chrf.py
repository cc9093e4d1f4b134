from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import Metric, option
from mtgauge.metrics.references import best_rows
from mtgauge.scores import Array
from mtgauge.text.tokenizers import TextOrNone, map_texts, warn_if_unsplit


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
        orders = self.char_order + self.word_order
        return _core.chrf_scores(totals, orders, self.beta, self.eps_smoothing)

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        from mtgauge.metrics.ngram_matrix import Kind, score_all_pairs

        def score(ngrams: Array, reference_ngrams: Array, matches: Array) -> Array:
            options = self.beta, self.eps_smoothing
            return _core.chrf_pair_scores(ngrams, reference_ngrams, matches, *options)

        kinds = [
            Kind(self.char_order, None, self.whitespace),
            Kind(self.word_order, _core.Splitting.CHRF_WORDS),
        ]
        return score_all_pairs(hypotheses, references, self._prepare, kinds, score)

    def _prepare(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        return map_texts(str.lower, column) if self.lowercase else column


@dataclass(frozen=True, kw_only=True)
class ChrFPlusPlus(ChrF):
    """chrF with word unigrams and bigrams added."""

    name = "chrf++"
    citation = "Popović 2017"
    checked_against = "sacreBLEU 2.6.0"

    word_order: int = option(2, "the longest word n-gram", between=(0, 100))
