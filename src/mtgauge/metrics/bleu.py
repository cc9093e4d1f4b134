import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import option
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.text.tokenizers import TextOrNone, map_texts

# From Chen and Cherry 2014, "A Systematic Comparison of Smoothing Techniques".
_SMOOTH_VALUES = {"floor": 0.1, "add-k": 1.0}
_SMOOTHINGS = {name.lower().replace("_", "-"): s for name, s in _core.Smoothing.__members__.items()}


@dataclass(frozen=True, kw_only=True)
class BLEU(WordMetric):
    """Precision of word n-grams, with a penalty for short output.

    A row holds the hypothesis length, the closest reference length, the matches of each order and
    the hypothesis n-grams of each order. Segment scores always use the effective order.
    """

    name = "bleu"
    range = (0, 100)
    citation = "Papineni, Roukos, Ward and Zhu 2002"
    checked_against = "sacreBLEU 2.6.0, and the published WMT22 scores"
    usual_tokenizer = "13a"
    releases_gil = True

    order: int = option(4, "the longest n-gram", between=(1, 100))
    lowercase: bool = option(False, "ignore case")
    smooth: str = option(
        "exp", "how to smooth an order that has no match", choices=("exp", "floor", "add-k", "none")
    )
    smooth_value: float | None = option(
        None,
        "the constant of the smoothing; by default 0.1 for floor, and 1 for add-k",
        between=(0, math.inf),
    )
    effective_order: bool = option(False, "leave out the orders that the output is too short for")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.smooth_value is None:
            object.__setattr__(self, "smooth_value", _SMOOTH_VALUES.get(self.smooth))
        elif self.smooth not in _SMOOTH_VALUES:
            raise InputError(
                f"bleu:smooth={self.smooth} takes no smooth_value. Set smooth=floor or add-k."
            )

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        references = [self._prepare(column) for column in corpus.references.values()]
        splitting = self.tokenizer.splitting
        return _core.bleu(self._prepare(hypotheses), references, splitting, self.order)

    def reduce(self, totals: Array) -> Array:
        return self._score(totals, effective_order=self.effective_order)

    def segment_scores(self, statistics: Array) -> Array:
        return self._score(statistics, effective_order=True)

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        from mtgauge.metrics.ngram_matrix import Kind, score_all_pairs

        def score(ngrams: Array, reference_ngrams: Array, matches: Array) -> Array:
            columns = np.broadcast_arrays(ngrams[0], reference_ngrams[0], *matches, *ngrams)
            return self.segment_scores(np.moveaxis(np.stack(columns), 0, -1))

        kinds = [Kind(self.order, self.tokenizer.splitting)]
        return score_all_pairs(hypotheses, references, self._prepare, kinds, score)

    def remark(self, totals: Array) -> str | None:
        if totals[-1] > 0 or not totals[2 : 2 + self.order].any() or self.reduce(totals) > 0:
            return None
        return (
            f"corpus BLEU is 0 because no output has {self.order} words, so there is no "
            f"{self.order}-gram to match. For short strings use chrf or bleu:effective_order=true."
        )

    def _prepare(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        return self.tokenizer.prepare(map_texts(str.lower, column) if self.lowercase else column)

    def _score(self, totals: Array, *, effective_order: bool) -> Array:
        smoothing = _SMOOTHINGS[self.smooth], self.smooth_value or 0
        return _core.bleu_scores(totals, self.order, *smoothing, effective_order)
