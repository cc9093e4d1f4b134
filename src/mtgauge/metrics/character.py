from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.metric import option
from mtgauge.metrics.limits import check_length, too_much_work
from mtgauge.metrics.references import best_rows, fill_references, mean_rows
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array

_MOST_WORDS = 2_000
_MOST_CHARACTERS = 50_000
_STEPS = 1e9


@dataclass(frozen=True, kw_only=True)
class CharacTER(WordMetric):
    """Character edits after shifting words, per 100 characters of the output.

    The mean over segments, each against the reference that suits it best.
    """

    name = "character"
    range = (0, 100)
    higher_is_better = False
    citation = "Wang, Peter, Rosendahl and Ney 2016"
    checked_against = "the authors' CharacTER.py, and cer 1.2.0"
    releases_gil = True

    lowercase: bool = option(False, "ignore case")

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs = self._prepare(hypotheses)
        by_reference = []
        for column in fill_references(corpus):
            rates = _core.character(outputs, self._prepare(column), _STEPS)[:, 0]
            if (abandoned := np.isnan(rates)).any():
                raise too_much_work(self.name, hypotheses[int(abandoned.argmax())], _STEPS)
            by_reference.append(mean_rows(rates))
        return best_rows(self, corpus, by_reference)

    def _prepare(self, column: Sequence[str]) -> Sequence[str]:
        if self.lowercase or self.tokenize != "none":
            column = list(map(" ".join, self.words(column, lowercase=self.lowercase)))
        check_length(self.name, column, _MOST_WORDS, str.split)
        check_length(self.name, column, _MOST_CHARACTERS)
        return column
