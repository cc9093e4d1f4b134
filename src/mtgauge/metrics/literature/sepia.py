import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from mtgauge.metric import option
from mtgauge.metrics.literature.parsed_metric import ParseComparison
from mtgauge.metrics.resources.parses import ROOT, Parse, spelling
from mtgauge.scores import Array

Item = tuple[Hashable, float]
"""Something to be matched, with its weight."""


@dataclass(frozen=True, kw_only=True)
class SEPIA(ParseComparison):
    """Precision of head-dependent pairs, which weigh more the further apart their words stand."""

    name = "sepia"
    citation = "after the outline of Habash and Elkholy 2008"
    our_choices = (
        "Only the abstract was available, so all weights and defaults are ours.",
        "A pair's weight is the distance between its words. A root makes a pair of weight 1, and "
        "punctuation is dropped. If the output has a pair more often than the reference, its "
        "widest occurrences match.",
        "The pairs make half the score, and the mean precision of 1- to 4-grams the other half.",
        "Words are compared by their lemmas, and the brevity penalty is BLEU's, for each segment.",
    )

    exponent: float = option(
        1.0, "the power to which the distance between a pair's words is raised", between=(0, 10)
    )
    order: int = option(4, "the longest surface n-gram; 0 for pairs alone", between=(0, 10))
    unit: str = option("lemma", "what is compared of each word", choices=("lemma", "form", "tag"))
    labels: bool = option(False, "match two pairs only if they have the same relation")

    def compare(self, outputs: Sequence[Parse], references: Sequence[Sequence[Parse]]) -> Array:
        return np.array(list(map(self._score, outputs, references)))

    def _score(self, output: Parse, references: Sequence[Parse]) -> float:
        words, *goals = map(self._units, (output, *references))
        if not words:
            return float(spelling(output) in map(spelling, references))
        score = _precision(self._pairs(output), map(self._pairs, references))
        if orders := range(1, min(self.order, len(words)) + 1):
            surface = [
                _precision(_ngrams(words, n), [_ngrams(g, n) for g in goals]) for n in orders
            ]
            score = (score + sum(surface) / len(surface)) / 2
        closest = min(map(len, goals), key=lambda length: (abs(length - len(words)), length))
        return score * min(1.0, math.exp(1 - closest / len(words)))

    def _units(self, parse: Parse) -> list[str]:
        return [getattr(word, self.unit) for word in parse if not word.is_punctuation]

    def _pairs(self, parse: Parse) -> list[Item]:
        places = np.cumsum([not word.is_punctuation for word in parse]).tolist()
        pairs: list[Item] = []
        for place, word in zip(places, parse, strict=True):
            if not word.is_punctuation:
                is_root = word.head == ROOT
                head = None if is_root else getattr(parse[word.head], self.unit)
                span = 1 if is_root else max(abs(place - places[word.head]), 1)
                pair = head, getattr(word, self.unit), self.labels and word.relation
                pairs.append((pair, span**self.exponent))
        return pairs


def _ngrams(words: Sequence[str], order: int) -> list[Item]:
    return [(tuple(words[n : n + order]), 1.0) for n in range(len(words) - order + 1)]


def _precision(items: Sequence[Item], references: Iterable[Sequence[Item]]) -> float:
    """The share of the weight that matches, each item as often as any one reference has it."""
    allowed = reduce(or_, (Counter(key for key, _ in reference) for reference in references))
    matched = []
    for key, weight in sorted(items, key=lambda item: -item[1]):
        if allowed[key] > 0:
            allowed[key] -= 1
            matched.append(weight)
    return math.fsum(matched) / math.fsum(weight for _, weight in items)
