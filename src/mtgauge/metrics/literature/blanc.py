import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.metric import option
from mtgauge.metrics.limits import Budget
from mtgauge.metrics.literature.paper_metric import PaperMetric, f_score
from mtgauge.metrics.references import mean_rows
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array, ratio
from mtgauge.text.links import places_of

_STEPS = 100_000_000  # pairs of matches
_BLOCK = 128  # matches whose steps are weighed at once


@dataclass(frozen=True, kw_only=True)
class BLANC(PaperMetric, WordMetric):
    """F-score of common skip n-grams, which weigh less the wider and the more unlike their gaps.

    A row is `[score, 1]`.
    """

    name = "blanc"
    citation = "after Lita, Rogati and Lavie 2005"
    usual_tokenizer = "13a"
    our_choices = (
        "Precision and recall divide the overlap by each side's overlap with itself, and are "
        "capped at 1.",
        "N-grams of 1 to 4 words weigh alike. A size that neither side is long enough for is "
        "left out.",
        "The paper's fitted decays are not known. Ours are 0.5, and are not tuned.",
        "The paper's recall parameter, 3 for adequacy, is read as the beta of the F-score.",
    )

    order: int = option(4, "the most words in a skip n-gram", between=(1, 10))
    gap: float = option(
        0.5, "the decay for each word that is skipped in the output", between=(0, 1000)
    )
    difference: float = option(
        0.5, "the decay for each word by which the two gaps differ", between=(0, 1000)
    )
    beta: float = option(3.0, "how many times recall outweighs precision", between=(0, 1000))
    lowercase: bool = option(False, "ignore case")

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        @cache
        def alone(text: str) -> tuple[list[str], Array]:
            [words] = self.words([text], lowercase=self.lowercase)
            return words, self.overlap(words, words)

        def score(hypothesis: str, references: Sequence[str]) -> float:
            words, own = alone(hypothesis)
            goals, theirs = zip(*map(alone, references), strict=True)
            common = np.array([self.overlap(words, goal) for goal in goals])
            precisions = np.minimum(ratio(common.max(axis=0), own), 1).tolist()
            recalls = np.minimum(ratio(common, np.array(theirs)).max(axis=0), 1).tolist()
            sizes = min(self.order, max(len(words), min(map(len, goals)), 1))
            alpha = self.beta**2 / (1 + self.beta**2)
            return math.fsum(map(f_score, precisions, recalls, [alpha] * sizes)) / sizes

        return [mean_rows(list(map(score, own, corpus.segment_references()))) for own in outputs]

    def overlap(self, hypothesis: Sequence[str], reference: Sequence[str]) -> Array:
        """The weight of the common skip n-grams of each size, from 1."""
        places = places_of(reference)
        count = sum(n * len(places.get(word, ())) for word, n in Counter(hypothesis).items())
        Budget(self.name, hypothesis, _STEPS).spend(count**2 // 2)
        matches = [(i, j) for i, word in enumerate(hypothesis) for j in places.get(word, ())]
        i, j = np.array(matches, dtype=float).reshape(-1, 2).T
        ending = np.ones((self.order, count))  # the weight of those that end at each match
        for start in range(0, count, _BLOCK):
            block, so_far = slice(start, start + _BLOCK), slice(start + _BLOCK)
            ours, theirs = i[block, None] - i[so_far] - 1, j[block, None] - j[so_far] - 1
            decay = self.gap * ours + self.difference * np.abs(ours - theirs)
            steps = np.exp(-decay, where=(ours >= 0) & (theirs >= 0), out=np.zeros_like(decay))
            for size in range(1, self.order):
                ending[size, block] = steps @ ending[size - 1, so_far]
        totals: Array = ending.sum(axis=1)
        return totals
