"""How much of the weight of other translations agrees with each part of an output."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtgauge.scores import Array
from mtgauge.text.edits import edit_letters

LONGEST = 4


class Posteriors(NamedTuple):
    """For each part of an output, the share of the other translations that agree with it.

    A word agrees if an alignment with the fewest edits keeps it (Ueffing and Ney 2007), and a gap
    if it stays empty. An n-gram agrees if it occurs anywhere (Zens and Ney 2006); `ngrams[n - 1]`
    lists them by their first word.
    """

    words: Array
    gaps: Array
    ngrams: Sequence[Array]

    def covering(self, order: int) -> Array:
        """Give each word the mean of the n-grams that it is in. A short text lowers the order."""
        order = min(order, len(self.words))
        if not order:
            return self.words
        values, window = self.ngrams[order - 1], np.ones(order)
        return np.convolve(values, window) / np.convolve(np.ones(len(values)), window)


def posteriors(
    words: Sequence[str], alternatives: Sequence[Sequence[str]], weights: Array
) -> Posteriors:
    """Compare an output's words with other translations, whose `weights` add up to 1."""
    own = [_ngrams(words, order) for order in range(1, LONGEST + 1)]
    kept, filled = np.zeros(len(words)), np.zeros(len(words) + 1)
    found = [np.zeros(len(ngrams)) for ngrams in own]
    distinct: dict[tuple[str, ...], float] = {}
    for alternative, weight in zip(map(tuple, alternatives), weights.tolist(), strict=True):
        distinct[alternative] = distinct.get(alternative, 0) + weight
    for alternative, weight in distinct.items():
        matches, gaps = matches_and_gaps(edit_letters(words, alternative))
        kept += np.multiply(matches, weight)
        filled += np.multiply(gaps, weight)
        for order, (ngrams, total) in enumerate(zip(own, found, strict=True), 1):
            theirs = set(_ngrams(alternative, order))
            total += [weight * (ngram in theirs) for ngram in ngrams]
    return Posteriors(kept, 1 - filled, found)


def weights_of(scores: Array | None, count: int, scale: float) -> Array:
    """Turn a model's log-scores into weights that add up to 1. Without scores, all are equal."""
    exponents = np.zeros(count) if scores is None else scale * (scores - scores.max())
    weights: Array = np.exp(exponents) / np.exp(exponents).sum()
    return weights


def matches_and_gaps(letters: str) -> tuple[list[bool], list[bool]]:
    """Read off an alignment whether each word matches, and whether each gap lacks words."""
    matches, gaps = [], [False]
    for letter in letters:
        if letter == "D":
            gaps[-1] = True
        else:
            matches.append(letter == "=")
            gaps.append(False)
    return matches, gaps


def _ngrams(words: Sequence[str], order: int) -> list[tuple[str, ...]]:
    return list(zip(*(words[start:] for start in range(order)), strict=False))
