import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.metric import option
from mtgauge.metrics.limits import Budget
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array, ratio
from mtgauge.text.links import places_of

_STEPS = 3_000_000
_BARRIER = " "  # equals no word, and so keeps a run within one reference


@dataclass(frozen=True, kw_only=True)
class GTM(WordMetric):
    """F-score of matching words, in which an exponent above 1 rewards long runs.

    A row holds the size of the matching, and the sum of the output's length and the mean
    reference length. Runs may come from different references.
    """

    name = "gtm"
    range = (0, 100)
    citation = "Melamed, Green and Turian 2003"
    checked_against = "GTM 1.4"

    exponent: float = option(
        1.0, "the power to which the length of a run of matching words is raised", between=(1, 30)
    )
    lowercase: bool = option(False, "ignore case")

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return np.array(
            [
                self._row(*self.words([hypothesis, *references], lowercase=self.lowercase))
                for hypothesis, references in zip(
                    hypotheses, corpus.segment_references(), strict=True
                )
            ]
        )

    def reduce(self, totals: Array) -> Array:
        return 200 * ratio(totals[..., 0], totals[..., 1])

    def _row(self, hypothesis: list[str], *references: list[str]) -> tuple[float, float]:
        mean_length = sum(map(len, references)) / len(references)
        joined = [word for reference in references for word in (*reference, _BARRIER)]
        budget = Budget(self.name, hypothesis, _STEPS)
        lengths = _matched_runs(hypothesis, joined, min(len(hypothesis), mean_length), budget)
        size = sum(length**self.exponent for length in lengths) ** (1 / self.exponent)
        return size, len(hypothesis) + mean_length


def _matched_runs(
    hypothesis: list[str], reference: list[str], allowance: float, budget: Budget
) -> list[float]:
    """The lengths of the runs taken greedily: longest first, then from the right."""
    runs = _common_runs(hypothesis, reference, budget)
    used, reference_used = bytearray(len(hypothesis)), bytearray(len(reference))
    lengths = []
    for length in range(max(runs, default=0), 0, -1):
        budget.spend(len(runs[length]))
        for start, place in sorted(runs.pop(length), reverse=True):
            if used[start] or reference_used[place]:
                continue
            taken = min(length, allowance)
            words = math.ceil(taken)
            if 1 in used[start : start + words] or 1 in reference_used[place : place + words]:
                runs[length - 1].append((start, place))
                continue
            used[start : start + words] = reference_used[place : place + words] = b"\1" * words
            lengths.append(taken)
            if (allowance := allowance - taken) <= 0:
                return lengths
    return lengths


def _common_runs(
    hypothesis: list[str], reference: list[str], budget: Budget
) -> defaultdict[int, list[tuple[int, int]]]:
    """Each pair of equal words, under the length of the longest run that begins there."""
    places = places_of(reference)
    budget.spend(sum(times * len(places.get(w, ())) for w, times in Counter(hypothesis).items()))
    runs = defaultdict(list)
    later: dict[int, int] = {}
    for start in reversed(range(len(hypothesis))):
        later = {place: later.get(place + 1, 0) + 1 for place in places.get(hypothesis[start], ())}
        for place, length in later.items():
            runs[length].append((start, place))
    return runs
