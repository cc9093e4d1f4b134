"""Agreement on where the errors are, and on what they are called."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from mtgauge.human.reliability.figures import Between, Found, RaterValue, shared_items, why_unshared
from mtgauge.human.weights import Weights
from mtgauge.human.words import marked_words
from mtgauge.judgments import ErrorSpan, Judgment
from mtgauge.stats.agreement import Coefficient, share
from mtgauge.stats.positions import numbered

_UNDEFINED = {
    "word_overlap": "nobody marked anything",
    "span_f1": "nobody marked anything",
    "severity_agreement": "no two marks overlap",
    "category_agreement": "no two marks with a category overlap",
}


def on_spans(rows: Sequence[Judgment], weights: Weights, between: Between) -> Found:
    """Each measure is one sum over another, over all pairs of answers about one output."""
    items = shared_items(rows, between)
    if not items:
        return Found(0, {"span_f1": why_unshared(rows, between)})
    pairs = [pair for answers in items for pair in combinations(answers, 2)]
    counts = np.array([_compared(*pair, weights) for pair in pairs], dtype=float)
    units = numbered(one.segment for one, _ in pairs)[1]
    coefficients: dict[str, Coefficient | str] = {
        name: share(units, *counts[:, n].T) if counts[:, n, 1].any() else reason
        for n, (name, reason) in enumerate(_UNDEFINED.items())
    }
    if any(row.target is None for pair in pairs for row in pair):
        coefficients["word_overlap"] = "the judgments lack the texts, which --system gives"
    if not any(span.category for row in rows for span in row.errors or ()):
        del coefficients["category_agreement"]

    names, raters = numbered(row.rater for pair in pairs for row in pair)
    matched, spans = (np.bincount(raters, counts[:, 1, n].repeat(2)).tolist() for n in (0, 1))
    judged = np.bincount(
        numbered(r for own in items for r in dict.fromkeys(a.rater for a in own))[1]
    )
    by_rater = [
        RaterValue(name, "span_f1", matched[n] / spans[n] if spans[n] else None, int(judged[n]))
        for n, name in enumerate(names)
    ]
    return Found(len(items), coefficients, by_rater)


def _compared(one: Judgment, other: Judgment, weights: Weights) -> list[tuple[int, int]]:
    """The part and the whole of each measure."""
    ours, theirs = weights.real_errors(one), weights.real_errors(other)
    our_words, their_words = (
        {word for _, words in marked_words(row, spans) for word in words}
        for row, spans in ((one, ours), (other, theirs))
    )
    matches = _matches(ours, theirs)
    labelled = [(a, b) for a, b in matches if a.category and b.category]
    return [
        (len(our_words & their_words), len(our_words | their_words)),
        (2 * len(matches), len(ours) + len(theirs)),
        (sum(a.severity == b.severity for a, b in matches), len(matches)),
        (sum(a.category.lower() == b.category.lower() for a, b in labelled), len(labelled)),
    ]


def _matches(
    ours: Sequence[ErrorSpan], theirs: Sequence[ErrorSpan]
) -> list[tuple[ErrorSpan, ErrorSpan]]:
    """One to one, those that overlap most first."""
    overlaps = [(-_overlap(a, b), i, j) for i, a in enumerate(ours) for j, b in enumerate(theirs)]
    partners: dict[int, int] = {}
    for overlap, i, j in sorted(overlaps):
        if overlap and i not in partners and j not in partners.values():
            partners[i] = j
    return [(ours[i], theirs[j]) for i, j in partners.items()]


def _overlap(a: ErrorSpan, b: ErrorSpan) -> float:
    """Shared over all characters. Omissions match wherever they were put."""
    shared = 0.0
    if a.side == b.side and not (
        a.start is None or a.end is None or b.start is None or b.end is None
    ):
        inside = min(a.end, b.end) - max(a.start, b.start)
        shared = max(inside, 0) / max(max(a.end, b.end) - min(a.start, b.start), 1)
    if a.omission or b.omission:
        return max(shared, 1e-9) if a.omission and b.omission else 0
    return shared or 1e-9 * (a.start is None and b.start is None)
