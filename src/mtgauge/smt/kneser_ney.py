"""Interpolated, modified Kneser–Ney smoothing (Chen and Goodman 1998), as a back-off model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from mtgauge.feedback import progress, warn
from mtgauge.formats.arpa import END, NEVER, START, UNKNOWN, Ngrams
from mtgauge.formats.phrase_table import Phrase
from mtgauge.phrases import listed

_USUAL_DISCOUNTS = (0.5, 1.0, 1.5)  # of the counts 1, 2, and 3 or more


def estimate(sentences: Iterable[Phrase], order: int) -> Ngrams:
    """The 1-grams are mixed with an even distribution, which is all that <unk> gets."""
    by_order = _adjusted_counts(sentences, order)
    by_order[0].setdefault((UNKNOWN,), 0)
    probabilities: dict[Phrase, float] = {(): 1 / len(by_order[0])}
    backoffs: dict[Phrase, float] = {}
    too_sparse = []
    for n, counts in enumerate(by_order, 1):
        if (estimated := _discounts(counts)) is None and counts:
            too_sparse.append(n)
        discounts = (0, *(estimated or _USUAL_DISCOUNTS))
        totals: Counter[Phrase] = Counter()
        freed: defaultdict[Phrase, float] = defaultdict(float)
        for ngram, count in counts.items():
            totals[ngram[:-1]] += count
            freed[ngram[:-1]] += discounts[min(count, 3)]
        backoffs |= {context: freed[context] / total for context, total in totals.items()}
        for ngram, count in counts.items():
            own = (count - discounts[min(count, 3)]) / totals[ngram[:-1]]
            probabilities[ngram] = own + backoffs[ngram[:-1]] * probabilities[ngram[1:]]
        progress("Estimating the language model", n, order)
    if too_sparse:
        warn(
            f"The text is too small to estimate the discounts of order {listed(too_sparse)} from, "
            f"so they are {listed(_USUAL_DISCOUNTS)}."
        )
    del probabilities[()]
    logarithms = {(START,): NEVER} | {ngram: math.log10(p) for ngram, p in probabilities.items()}
    return {ngram: (p, math.log10(backoffs.get(ngram, 1))) for ngram, p in logarithms.items()}


def _adjusted_counts(sentences: Iterable[Phrase], order: int) -> list[Counter[Phrase]]:
    """Below the top order an n-gram counts the words that precede it, unless none can."""
    by_order: list[Counter[Phrase]] = [Counter() for _ in range(order)]
    for sentence in sentences:
        words = (START, *sentence, END)
        for end in range(2, len(words) + 1):
            ngram = words[max(end - order, 0) : end]
            by_order[len(ngram) - 1][ngram] += 1
    for n in range(order - 1, 0, -1):
        by_order[n - 1].update(ngram[1:] for ngram in by_order[n])
    return by_order


def _discounts(counts: Mapping[Phrase, int]) -> list[float] | None:
    having = Counter(counts.values())
    if not (having[1] and having[2] and having[3]):
        return None
    base = having[1] / (having[1] + 2 * having[2])
    discounts = [k - (k + 1) * base * having[k + 1] / having[k] for k in (1, 2, 3)]
    return discounts if min(discounts) > 0 else None
