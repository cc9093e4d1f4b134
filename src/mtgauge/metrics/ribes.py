import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from mtgauge.corpus import Corpus
from mtgauge.metric import option
from mtgauge.metrics.limits import Budget
from mtgauge.metrics.references import best_rows, fill_references, mean_rows
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array

_STEPS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class RIBES(WordMetric):
    """Agreement in word order, by Kendall's tau; made for distant language pairs.

    The mean over segments, each against the reference that suits it best.
    """

    name = "ribes"
    range = (0, 100)
    citation = "Isozaki, Hirao, Duh, Sudoh and Tsukada 2010"
    checked_against = "RIBES 1.03.1"

    alpha: float = option(0.25, "the exponent of precision", between=(0, 100))
    beta: float = option(0.1, "the exponent of the brevity penalty", between=(0, 100))
    case_sensitive: bool = option(False, "count differences of case")

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        outputs, *references = (
            self.words(column, lowercase=not self.case_sensitive)
            for column in (hypotheses, *fill_references(corpus))
        )
        scores = [list(map(self._score, outputs, column)) for column in references]
        return best_rows(self, corpus, list(map(mean_rows, scores)))

    def _score(self, hypothesis: list[str], reference: list[str]) -> float:
        positions = _positions(hypothesis, reference, Budget(self.name, hypothesis, _STEPS))
        if len(positions) > 1:
            agreement = _rising_pairs(positions) / math.comb(len(positions), 2)
        elif len(positions) == len(reference) == 1:
            agreement = 1
        else:
            return 0
        precision = len(positions) / len(hypothesis)
        brevity = math.exp(min(0, 1 - len(reference) / len(hypothesis)))
        return float(agreement * precision**self.alpha * brevity**self.beta)


def _positions(hypothesis: list[str], reference: list[str], budget: Budget) -> list[int]:
    """Where words stand in the reference, by the shortest n-gram that is unique on both sides."""
    found: dict[int, int] = {}
    placeable = sum(map(set(reference).__contains__, hypothesis))
    # For each n-gram of this length that both sides have, where it begins in each.
    shared: list[tuple[Sequence[int], Sequence[int]]]
    shared, length = [(range(len(hypothesis)), range(len(reference)))], 0
    while shared and len(found) < placeable:
        longer: list[tuple[Sequence[int], Sequence[int]]] = []
        for starts, places in shared:
            budget.spend(len(starts) + len(places))
            ours = _by_next_word(hypothesis, starts, length)
            theirs = _by_next_word(reference, places, length)
            longer += [(group, theirs[word]) for word, group in ours.items() if word in theirs]
        unique = [(a[0], b[0]) for a, b in longer if len(a) == len(b) == 1]
        for offset in (length, 0):  # the context on the left has the first say
            for start, place in unique:
                found.setdefault(start + offset, place + offset)
        shared, length = longer, length + 1
    return [found[start] for start in sorted(found)]


def _by_next_word(words: list[str], starts: Sequence[int], length: int) -> dict[str, list[int]]:
    """The n-grams that begin at `starts`, grouped by the word that follows."""
    groups: dict[str, list[int]] = {}
    for start in starts:
        if start + length < len(words):
            groups.setdefault(words[start + length], []).append(start)
    return groups


def _rising_pairs(positions: list[int]) -> int:
    seen: list[int] = []
    pairs = 0
    for position in positions:
        lower = bisect_left(seen, position)
        seen.insert(lower, position)
        pairs += lower
    return pairs
