"""Do raters agree, with each other and with themselves?"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human.error_rates import marked_words
from mtgauge.human.measures import Kind, parts, screens, value_of
from mtgauge.human.weights import Weights
from mtgauge.judgments import ErrorSpan, Judgment, Judgments, Segment
from mtgauge.phrases import join_names
from mtgauge.render.results import Result
from mtgauge.scores import number_labels
from mtgauge.stats.agreement import (
    MOST_CATEGORIES,
    Coefficient,
    Ratings,
    chance_of_ranks,
    ranking_kappa,
    share,
)
from mtgauge.stats.ranks import DEFAULT_SEED

# What the three kinds of agreement have in common.

Between: TypeAlias = Literal["inter", "intra"]
"""Different raters, or one rater on different occasions."""


class RaterValue(NamedTuple):
    """How one rater agrees with the others, or with themself, over so many `items`."""

    rater: str
    measure: str
    value: float | None
    items: int


@dataclass(frozen=True)
class Coefficients:
    """The coefficients of agreement by name. In place of an undefined one stands the reason."""

    items: int
    coefficients: Mapping[str, Coefficient | str]
    raters: Sequence[RaterValue] = ()
    counts: Mapping[str, float] = field(default_factory=dict)


def shared_items(rows: Sequence[Judgment], between: Between) -> list[list[Judgment]]:
    """Group the answers about each output that has several: each rater's first, or one's all."""
    by_output: dict[object, list[Judgment]] = {}
    seen = set()
    for row in rows:
        own = (row.system, row.segment, row.rater)
        if not row.control and (between == "intra" or own not in seen):
            by_output.setdefault(own if between == "intra" else own[:2], []).append(row)
            seen.add(own)
    return [answers for answers in by_output.values() if len(answers) > 1]


def why_unshared(rows: Sequence[Judgment], between: Between) -> str:
    if between == "intra":
        return "no rater judged an item twice"
    is_alone = len({row.rater for row in rows}) == 1
    return "there is only one rater" if is_alone else "no item was judged by two raters"


_NO_VARIATION = "the answers do not vary"


@dataclass(frozen=True)
class Figure:
    """One measure, `of` "scores", "penalties", "spans" or "rankings", over so many `items`.

    Where `value` is None, `reason` says why. `counts` holds what WMT prints beside its kappa.
    """

    kind: Between
    criterion: str
    of: str
    measure: str
    value: float | None
    interval: tuple[float, float] | None
    items: int
    reason: str | None
    counts: Mapping[str, float]


@dataclass(frozen=True)
class RaterFigure:
    """How one rater agrees with the others, or with themself, by one measure."""

    kind: Between
    criterion: str
    of: str
    rater: str
    measure: str
    value: float | None
    items: int


@dataclass(frozen=True)
class Agreement(Result, blocks="agreement_blocks", flat="flat_agreement_blocks"):
    """The measures of agreement for the whole study, and for each of its `raters`."""

    agreement: Sequence[Figure]
    raters: Sequence[RaterFigure]
    warnings: Sequence[str]
    judged_by: str = "people"

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge human agreement --format json` prints."""
        return asdict(self)


def agreement(
    judgments: Judgments,
    *,
    criterion: str | None = None,
    weights: Mapping[str, float] | None = None,
    seed: int = DEFAULT_SEED,
) -> Agreement:
    """Measure how far raters agree with each other ("inter") and with themselves ("intra").

    Every measure that suits the answers is given, with an interval from resamples that `seed`
    draws. `criterion` and `weights` are as for `human_scores`.
    """
    costs, figures, raters = Weights(weights), list[Figure](), list[RaterFigure]()
    found = parts(judgments, criterion)
    with recorded_warnings() as warnings:
        for between in get_args(Between):
            for (name, kind), part in found.items():
                has_scores = (name, "score") in found
                for of, result in _results(part, kind, costs, between, has_scores=has_scores):
                    figures += _figures(result, between, name, of, seed)
                    raters += [RaterFigure(between, name, of, *own) for own in result.raters]
        if not figures:
            raise InputError(
                "Agreement needs scores, rankings or marked errors, and there are only post-edits. "
                "mtgauge human effort compares the editors."
            )
        _explain_undefined(figures)
    return Agreement(figures, raters, warnings, judgments.by_whom)


def _results(
    part: Judgments, kind: Kind, weights: Weights, between: Between, *, has_scores: bool
) -> Iterator[tuple[str, Coefficients]]:
    if kind == "rank":
        yield "rankings", agreement_on_rankings(part, between)
    if kind == "score" or (kind == "errors" and not has_scores):
        yield (
            "scores" if has_scores else "penalties",
            agreement_on_scores(part.rows, kind, weights, between),
        )
    if kind == "errors":
        yield "spans", agreement_on_spans(part.rows, weights, between)


def _figures(
    found: Coefficients, between: Between, criterion: str, of: str, seed: int
) -> Iterator[Figure]:
    for measure, coefficient in found.coefficients.items():
        if isinstance(coefficient, str):
            value, interval, reason = None, None, coefficient
        else:
            value, reason = coefficient.value, _NO_VARIATION
            interval = None if value is None else coefficient.interval(seed)
        yield Figure(
            between, criterion, of, measure, value, interval, found.items,
            reason if value is None else None, found.counts,
        )  # fmt: skip


def _explain_undefined(figures: Sequence[Figure]) -> None:
    """Few studies repeat items within a rater, so that alone is worth no warning."""
    undefined: dict[str, dict[str, None]] = defaultdict(dict)
    for figure in figures:
        if figure.reason and figure.kind == "inter":
            undefined[figure.reason][figure.measure] = None
    for reason, measures in undefined.items():
        verb = "is" if len(measures) == 1 else "are"
        warn(f"Between raters, {join_names(measures)} {verb} undefined: {reason}.")


# Agreement on scores, and on the penalties of marked errors.


def _ratings(
    items: Sequence[Sequence[Judgment]], kind: Kind, weights: Weights, between: Between
) -> tuple[Ratings, list[str]]:
    """Number the ratings, and name their raters. Within a rater, occasions count as raters."""
    rows = [row for answers in items for row in answers]
    occasions = [n for answers in items for n in range(len(answers))]
    names, raters = number_labels(row.rater for row in rows)
    ratings = Ratings(
        np.array([value_of(row, kind, weights) for row in rows]),
        np.repeat(np.arange(len(items)), [len(answers) for answers in items]),
        raters if between == "inter" else np.array(occasions),
        number_labels(row.segment for row in rows)[1],
    )
    return ratings, names


def agreement_on_scores(
    rows: Sequence[Judgment], kind: Kind, weights: Weights, between: Between
) -> Coefficients:
    items = shared_items(rows, between)
    if not items:
        return Coefficients(0, {"alpha": why_unshared(rows, between)})
    ratings, names = _ratings(items, kind, weights, between)
    coefficients: dict[str, Coefficient | str] = {"alpha": ratings.alpha()}
    coefficients["percent"] = ratings.percent()
    if kind == "score" and len(ratings.categories) <= MOST_CATEGORIES:
        coefficients |= {
            "cohen_kappa": ratings.kappa(),
            "linear_weighted_kappa": ratings.kappa(1),
            "quadratic_weighted_kappa": ratings.kappa(2),
            "fleiss_kappa": ratings.kappa(own_margins=False),
        }
    coefficients["pearson"] = ratings.correlation()
    coefficients["spearman"] = ratings.correlation(of_ranks=True)
    by_rater = (
        _compare_with_others(ratings, names)
        if between == "inter"
        else _agreement_with_self(items, kind, weights)
    )
    return Coefficients(len(items), coefficients, by_rater)


def agreement_with_others(
    rows: Sequence[Judgment], kind: Kind, weights: Weights
) -> list[RaterValue]:
    """Give only each rater's own figures of `agreement_on_scores`."""
    items = shared_items(rows, "inter")
    return _compare_with_others(*_ratings(items, kind, weights, "inter")) if items else []


def _compare_with_others(ratings: Ratings, names: Sequence[str]) -> list[RaterValue]:
    counts = np.bincount(ratings.raters)
    figures = {
        "pearson": ratings.correlation_by_rater(),
        "mean_difference": np.bincount(ratings.raters, ratings.values - ratings.mean_of_others)
        / counts,
    }
    return [
        RaterValue(name, measure, None if math.isnan(v := float(values[n])) else v, int(counts[n]))
        for n, name in enumerate(names)
        for measure, values in figures.items()
    ]


def _agreement_with_self(
    items: Sequence[Sequence[Judgment]], kind: Kind, weights: Weights
) -> list[RaterValue]:
    by_rater: dict[str, list[Sequence[Judgment]]] = {}
    for answers in items:
        by_rater.setdefault(answers[0].rater, []).append(answers)
    return [
        RaterValue(name, "alpha", _ratings(own, kind, weights, "intra")[0].alpha().value, len(own))
        for name, own in by_rater.items()
    ]


# Agreement on rankings, as WMT measures it (Bojar et al. 2016).


class _Item(NamedTuple):
    """Two outputs of a segment. `rater` is set where each rater's labels are kept apart."""

    segment: Segment
    outputs: tuple[tuple[str, ...], tuple[str, ...]]
    rater: str | None


class _Label(NamedTuple):
    """One rater's order of two outputs: -1, 0 or 1 as the first is above, with or below."""

    rater: str
    sign: int


def agreement_on_rankings(judgments: Judgments, between: Between) -> Coefficients:
    """Measure the agreement on pairs of outputs. Between raters, each one's first label counts.

    WMT's own rankings are taken as WMT takes them: every two labels are compared, even one rater's.
    """
    items: dict[_Item, list[_Label]] = defaultdict(list)
    for item, label in _labels(judgments):
        if between == "intra":
            items[item._replace(rater=label.rater)].append(label)
        elif judgments.ordered_pairs or all(rater != label.rater for rater, _ in items[item]):
            items[item].append(label)
    if between == "intra":  # ties are counted in the segments that a rater saw again
        again = {(item.segment, item.rater) for item, own in items.items() if len(own) > 1}
        items = {item: own for item, own in items.items() if (item.segment, item.rater) in again}
    shared = [own for own in items.values() if len(own) > 1]
    if not any(between == "intra" or len({rater for rater, _ in own}) > 1 for own in shared):
        return Coefficients(0, {"kappa": why_unshared(judgments.rows, between)})
    counts = np.array(
        [[[sign for _, sign in own].count(s) for s in (-1, 0, 1)] for own in items.values()]
    )
    labels, ties = counts.sum(axis=1), counts[:, 1]
    agreeing, comparable = (counts * (counts - 1) / 2).sum(axis=1), labels * (labels - 1) / 2
    units = number_labels(item.segment for item in items)[1]
    coefficients = {
        "kappa": ranking_kappa(units, agreeing, comparable, ties, labels),
        "percent": share(units, agreeing, comparable),
    }
    totals = {
        "agree": int(agreeing.sum()),
        "comparable": int(comparable.sum()),
        "ties": int(ties.sum()),
        "total": int(labels.sum()),
        "chance": float(chance_of_ranks(ties.sum() / labels.sum())),
    }
    return Coefficients(len(shared), coefficients, _by_rater(shared, between), totals)


def _labels(judgments: Judgments) -> Iterator[tuple[_Item, _Label]]:
    for rows in screens(row for row in judgments if not row.control):
        shown = rows if judgments.ordered_pairs else sorted(rows, key=lambda row: row.systems)
        for one, other in combinations(shown, 2):
            gap = (one.rank or 0) - (other.rank or 0)
            item = _Item(one.segment, (one.systems, other.systems), None)
            yield item, _Label(one.rater, (gap > 0) - (gap < 0))


def _by_rater(shared: Sequence[Sequence[_Label]], between: Between) -> list[RaterValue]:
    sums: Mapping[str, Counter[str]] = defaultdict(Counter)
    for labels in shared:
        signs, exact = Counter(sign for _, sign in labels), Counter(labels)
        raters = Counter(rater for rater, _ in labels)
        for label in labels:
            is_inter = between == "inter"
            same, own = (exact[label], raters[label.rater]) if is_inter else (1, 1)
            sums[label.rater].update(agree=signs[label.sign] - same, pairs=len(labels) - own)
        for rater in raters:
            sums[rater]["items"] += between == "intra" or len(raters) > 1
    return [
        RaterValue(rater, "percent", own["agree"] / own["pairs"], own["items"])
        for rater, own in sums.items()
        if own["pairs"]
    ]


# Agreement on where the errors are, and on what they are called.

_UNDEFINED = {
    "word_overlap": "nobody marked anything",
    "span_f1": "nobody marked anything",
    "severity_agreement": "no two marks overlap",
    "category_agreement": "no two marks with a category overlap",
}


def agreement_on_spans(
    rows: Sequence[Judgment], weights: Weights, between: Between
) -> Coefficients:
    """Measure the agreement on marks, summed over all pairs of answers about one output."""
    items = shared_items(rows, between)
    if not items:
        return Coefficients(0, {"span_f1": why_unshared(rows, between)})
    pairs = [pair for answers in items for pair in combinations(answers, 2)]
    counts = np.array([_compare_marks(*pair, weights) for pair in pairs], dtype=float)
    units = number_labels(one.segment for one, _ in pairs)[1]
    coefficients: dict[str, Coefficient | str] = {
        name: share(units, *counts[:, n].T) if counts[:, n, 1].any() else reason
        for n, (name, reason) in enumerate(_UNDEFINED.items())
    }
    if any(row.target is None for pair in pairs for row in pair):
        coefficients["word_overlap"] = "the judgments lack the texts, which --system gives"
    if not any(span.category for row in rows for span in row.errors or ()):
        del coefficients["category_agreement"]

    names, raters = number_labels(row.rater for pair in pairs for row in pair)
    matched, spans = (np.bincount(raters, counts[:, 1, n].repeat(2)).tolist() for n in (0, 1))
    judged = np.bincount(
        number_labels(r for own in items for r in dict.fromkeys(a.rater for a in own))[1]
    )
    by_rater = [
        RaterValue(name, "span_f1", matched[n] / spans[n] if spans[n] else None, int(judged[n]))
        for n, name in enumerate(names)
    ]
    return Coefficients(len(items), coefficients, by_rater)


def _compare_marks(one: Judgment, other: Judgment, weights: Weights) -> list[tuple[int, int]]:
    """Give the numerator and denominator of each measure for two answers."""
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
    """Pair the spans one to one, those that overlap most first."""
    overlaps = [(-_overlap(a, b), i, j) for i, a in enumerate(ours) for j, b in enumerate(theirs)]
    partners: dict[int, int] = {}
    for overlap, i, j in sorted(overlaps):
        if overlap and i not in partners and j not in partners.values():
            partners[i] = j
    return [(ours[i], theirs[j]) for i, j in partners.items()]


def _overlap(a: ErrorSpan, b: ErrorSpan) -> float:
    """Divide the shared characters by all. Omissions match wherever they were put."""
    shared = 0.0
    if a.side == b.side and not (
        a.start is None or a.end is None or b.start is None or b.end is None
    ):
        inside = min(a.end, b.end) - max(a.start, b.start)
        shared = max(inside, 0) / max(max(a.end, b.end) - min(a.start, b.start), 1)
    if a.omission or b.omission:
        return max(shared, 1e-9) if a.omission and b.omission else 0
    return shared or 1e-9 * (a.start is None and b.start is None)
