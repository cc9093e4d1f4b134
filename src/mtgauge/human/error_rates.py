"""How many errors people marked, of what kind, and in how many words."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Any

import regex

from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human.error_lists import error_lists
from mtgauge.human.measures import check_judgments, parts
from mtgauge.human.weights import Weights
from mtgauge.judgments import ErrorSpan, Judgment, Judgments
from mtgauge.phrases import join_names
from mtgauge.render.results import Result
from mtgauge.text.scripts import UNSPACED

NOT_GIVEN = "not given"

# Where spaces do not separate words, each character counts as one. So does each punctuation mark.
_LETTERS = rf"[\w--[{UNSPACED}]]+"
_WORD = regex.compile(rf"{_LETTERS}(?:(?:['’-]|(?<=\d)[.,](?=\d)){_LETTERS})*|(?=\S)\X", regex.V1)


@dataclass(frozen=True)
class SpanCount:
    """Marked spans, and the sum of their weights."""

    spans: int
    weighted: float


@dataclass(frozen=True)
class ErrorCounts:
    """The errors of one system under one criterion, summed over its `judgments`.

    Rates are per 100 `words`, which count each omission too. The figures on words are None where
    the texts are unknown.
    """

    system: str
    criterion: str
    judgments: int
    spans: int
    weighted_spans: float
    words: int | None
    marked_words: int | None
    weighted_words: float | None
    rate: float | None
    weighted_rate: float | None
    severities: Mapping[str, SpanCount]
    categories: Mapping[str, SpanCount]
    causes: Mapping[str, SpanCount]
    language: str | None = None


@dataclass(frozen=True)
class MarkedErrors(Result, blocks="error_blocks", flat="flat_error_table"):
    """The marked errors of each system, with the lightest errors for each judgment first."""

    systems: Sequence[ErrorCounts]
    weights: str
    warnings: Sequence[str]
    judged_by: str = "people"

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge human errors --format json` prints."""
        return asdict(self)


def errors(
    judgments: Judgments,
    *,
    criterion: str | None = None,
    weights: Mapping[str, float] | None = None,
) -> MarkedErrors:
    """Count each system's marked errors by word and by span, and by their labels.

    Errors that weigh nothing are not counted. `criterion` and `weights` are as for `human_scores`.
    """
    costs, systems = Weights(weights), []
    check_judgments(judgments)
    lists = error_lists(judgments)
    with recorded_warnings() as warnings:
        for part in parts(judgments, criterion, "errors").values():
            by_system = defaultdict(list)
            for row in part.credited():
                by_system[row.system].append(row)
            counts = [_counts(rows, costs, judgments.language) for rows in by_system.values()]
            systems += sorted(
                counts, key=lambda own: own.weighted_spans / (1 if lists else own.judgments)
            )
        if lists:
            warn(
                f"Only errors are listed for {join_names(lists, most=3)}, so the rates are of the "
                "faulty segments alone. mtgauge human scorecard gives a score over all words."
            )
        if textless := dict.fromkeys(own.system for own in systems if own.words is None):
            warn(
                f"The counts of words are undefined for {join_names(textless, most=3)}, as the "
                "judgments lack the texts. Give the outputs with --system."
            )
        if 0 < len(judgments.models) < len(judgments.raters):
            warn(f"The errors that {judgments.by_whom} marked are counted together.")
        if judgments.is_adaptive:
            warn(
                "The design was adaptive, so the systems' errors are counted on different "
                "segments. Read them as profiles, and compare the systems with human rank."
            )
        if costs.unused:
            warn(f"The weight of {join_names(costs.unused)} applies to no error.")
    return MarkedErrors(systems, str(costs), warnings, judgments.by_whom)


def label_of(span: ErrorSpan, field: str) -> str:
    """Give the span's severity, category or cause, as a profile lists it."""
    return getattr(span, field) or (
        "Omission" if field == "category" and span.omission else NOT_GIVEN
    )


def _counts(rows: Sequence[Judgment], weights: Weights, language: str | None) -> ErrorCounts:
    spans = [span for row in rows for span in weights.real_errors(row)]

    def profile(field: str) -> dict[str, SpanCount]:
        found = defaultdict(list)
        for span in spans:
            found[label_of(span, field)].append(weights(span))
        tallies = {label: SpanCount(len(own), math.fsum(own)) for label, own in found.items()}
        heaviest_first = sorted(tallies.items(), key=lambda item: -item[1].weighted)
        return dict(heaviest_first)

    words, marked, weighted = _by_word(rows, weights) or (None, None, None)
    return ErrorCounts(
        system=rows[0].system,
        criterion=rows[0].criterion,
        judgments=len(rows),
        spans=len(spans),
        weighted_spans=math.fsum(map(weights, spans)),
        words=words,
        marked_words=marked,
        weighted_words=weighted,
        rate=100 * (marked or 0) / words if words else None,
        weighted_rate=100 * (weighted or 0) / words if words else None,
        severities=profile("severity"),
        categories=profile("category"),
        causes=profile("cause"),
        language=language,
    )


def _by_word(rows: Sequence[Judgment], weights: Weights) -> tuple[int, int, float] | None:
    """Count all words, the marked ones, and their weight. Of several, a word has the greatest."""
    if any(row.target is None for row in rows):
        return None
    words, marked = 0, list[float]()
    for row in rows:
        found: dict[Word, float] = {}
        for span, touched in marked_words(row, weights.real_errors(row)):
            found |= {word: max(found.get(word, 0), weights(span)) for word in touched}
        words += _word_count(row.target or "") + sum(side != "target" for side, _ in found)
        marked += found.values()
    return words, len(marked), math.fsum(marked)


Word = tuple[str, int]
"""A word of the target or the source, an omission, or an error elsewhere; and its number."""


@lru_cache(maxsize=256)
def _edges(text: str) -> tuple[list[int], list[int]]:
    spans = [match.span() for match in _WORD.finditer(text)]
    return [start for start, _ in spans], [end for _, end in spans]


def _word_count(text: str) -> int:
    return len(_edges(text)[0])


def marked_words(row: Judgment, spans: list[ErrorSpan]) -> Iterator[tuple[ErrorSpan, list[Word]]]:
    """Yield each span with the words that it touches. One that touches none counts as a word."""
    counts = {"omission": 0, "elsewhere": 0}
    for span in spans:
        text = row.source if span.side == "source" else row.target
        touched = range(0)
        if text and not span.omission and span.start is not None and span.end is not None:
            starts, ends = _edges(text)
            touched = range(bisect_right(ends, span.start), bisect_left(starts, span.end))
        if touched:
            yield span, [(span.side, number) for number in touched]
        else:
            kind = "omission" if span.omission else "elsewhere"
            counts[kind] += 1
            yield span, [(kind, counts[kind])]
