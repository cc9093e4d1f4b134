"""Substitutions, deletions and insertions for each 100 words or characters of the reference."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.metric import Metric, option
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.references import edit_rate, fewest_edits, fill_references
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.text.tokenizers import TextOrNone, map_texts

MOST_WORDS = 50_000
MOST_CHARACTERS = 200_000
_COLUMNS = ("substitutions", "deletions", "insertions", "reference_length")


@dataclass(frozen=True, kw_only=True)
class ErrorRate(Metric):
    """A row holds the edits of each kind to the closest reference, and the mean reference length.

    A deletion is in the reference and missing from the output; an insertion is extra.
    """

    range = (0, math.inf)
    higher_is_better = False
    releases_gil = True

    lowercase: bool = option(False, "ignore case")

    def reduce(self, totals: Array) -> Array:
        return edit_rate(totals[..., :3].sum(axis=-1), totals[..., 3])

    def details(self, totals: Array) -> Mapping[str, float]:
        return dict(zip(_COLUMNS, totals.tolist(), strict=True))

    def _apply_case(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        return map_texts(str.lower, column) if self.lowercase else column


@dataclass(frozen=True, kw_only=True)
class WER(ErrorRate, WordMetric):
    """Word error rate: substitutions, deletions and insertions per 100 reference words."""

    name = "wer"
    citation = "Levenshtein 1966; Nießen, Och, Leusch and Ney 2000"
    checked_against = "the textbook algorithm, jiwer 4.0.0 and werx 0.3.1"

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs, splitting = self._prepare(hypotheses), self.tokenizer.splitting
        references = map(self._prepare, corpus.references.values())
        return fewest_edits(corpus, [_core.levenshtein(outputs, c, splitting) for c in references])

    def symbols(self, text: str) -> list[str]:
        return _core.tokenize(self._prepare([text])[0], self.tokenizer.splitting)

    def _prepare(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        check_length(self.name, column, MOST_WORDS, self.tokenizer)
        return self.tokenizer.prepare(self._apply_case(column))


@dataclass(frozen=True, kw_only=True)
class CER(ErrorRate):
    """Character error rate: WER over code points, including the spaces between words."""

    name = "cer"
    citation = "Levenshtein 1966"
    checked_against = "the textbook algorithm and jiwer 4.0.0"

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs = self._prepare(hypotheses)
        references = map(self._prepare, corpus.references.values())
        return fewest_edits(corpus, [_core.levenshtein(outputs, c, None) for c in references])

    def symbols(self, text: str) -> list[str]:
        return list(self._prepare([text])[0])

    def _prepare(self, column: Sequence[TextOrNone]) -> Sequence[TextOrNone]:
        check_length(self.name, column, MOST_CHARACTERS)
        return map_texts(str.strip, self._apply_case(column))


@dataclass(frozen=True, kw_only=True)
class PER(ErrorRate, WordMetric):
    """Position-independent error rate: WER with the words in any order."""

    name = "per"
    citation = "Tillmann, Vogel, Ney, Zubiaga and Sawaf 1997; Leusch, Ueffing, Vilar and Ney 2005"
    checked_against = "PER.pl 1.0"

    pooled: bool = option(
        False, "let errors of length cancel between segments, as Moses and PER.pl do"
    )

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        tokenizer = self.tokenizer
        outputs = tokenizer.prepare(self._apply_case(hypotheses))
        by_reference = []
        for column in fill_references(corpus):
            goals = tokenizer.prepare(self._apply_case(column))
            length, wanted, matches, _ = _core.bleu(outputs, [goals], tokenizer.splitting, 1).T
            shorter = np.minimum(length, wanted)
            edits = [shorter - matches, wanted - shorter, length - shorter]
            by_reference.append(np.column_stack([*edits, wanted]))
        return fewest_edits(corpus, by_reference)

    def reduce(self, totals: Array) -> Array:
        if not self.pooled:
            return super().reduce(totals)
        return edit_rate(totals[..., 0] + totals[..., 1:3].max(axis=-1), totals[..., 3])
