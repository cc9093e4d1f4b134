import math
import string
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import option
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array, ratio
from mtgauge.text.language import LanguagePair

Ngram = tuple[str, ...]

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_STEEPNESS = math.log(2) / math.log(1.5) ** 2  # an output a third too short gets half


@dataclass(frozen=True, kw_only=True)
class NIST(WordMetric):
    """Matching word n-grams, each weighted by how informative it is in the references.

    A row holds the information matched in each order, the output's n-grams of each order and the
    mean reference length. The weights come from the whole test set, for segment scores too.
    """

    name = "nist"
    range = (0, math.inf)
    citation = "Doddington 2002"
    checked_against = "mteval-v13a.pl"
    usual_tokenizer = "13a"

    order: int = option(5, "the longest n-gram", between=(1, 9))
    case_sensitive: bool = option(
        False, "count differences of case; otherwise the letters A to Z are put in lower case"
    )
    counts: Mapping[Ngram, int] = field(default_factory=dict, repr=False, compare=False)

    def fit(self, corpus: Corpus) -> Self:
        fitted = super().fit(corpus)
        counts: Counter[Ngram] = Counter()
        for references in corpus.segment_references():
            for words in fitted._split(references):
                counts.update(self._ngrams(words))
                counts[()] += len(words)
        return replace(fitted, counts=counts)

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return True

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        if not self.counts:
            raise InputError("nist takes its weights from a corpus. Call its fit() first.")
        pairs = zip(self._split(hypotheses), corpus.segment_references(), strict=True)
        return np.array([self._row(words, self._split(references)) for words, references in pairs])

    def reduce(self, totals: Array) -> Array:
        information, ngrams = totals[..., : self.order], totals[..., self.order : -1]
        with np.errstate(divide="ignore"):
            shortfall = np.minimum(np.log(ratio(ngrams[..., 0], totals[..., -1])), 0)
        score: Array = ratio(information, ngrams).sum(axis=-1) * np.exp(-_STEEPNESS * shortfall**2)
        return score

    def _row(self, words: list[str], references: list[list[str]]) -> list[float]:
        found = Counter(self._ngrams(words))
        allowed = Counter(self._ngrams(references[0]))
        for reference in references[1:]:
            allowed |= Counter(self._ngrams(reference))
        information, counts = [0.0] * self.order, self.counts
        for ngram, times in found.items():
            if ngram in allowed and (count := counts.get(ngram)):
                # To Perl the prefix "0" is false, so the original treats it as no prefix.
                context = counts[() if ngram[:-1] == ("0",) else ngram[:-1]]
                information[len(ngram) - 1] += min(times, allowed[ngram]) * math.log2(
                    context / count
                )
        ngrams = [max(len(words) - n, 0) for n in range(self.order)]
        return [*information, *ngrams, sum(map(len, references)) / len(references)]

    def _ngrams(self, words: list[str]) -> Iterator[Ngram]:
        tails = [words[n:] for n in range(self.order)]
        return chain.from_iterable(zip(*tails[: n + 1], strict=False) for n in range(self.order))

    def _split(self, texts: Iterable[str]) -> list[list[str]]:
        if self.case_sensitive:
            return self.words(texts)
        return [" ".join(words).translate(_ASCII_LOWER).split() for words in self.words(texts)]
