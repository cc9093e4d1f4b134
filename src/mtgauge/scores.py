"""One system's result under one measure, whether a metric, another tool or people gave it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.phrases import decimals_for
from mtgauge.render.results import Result
from mtgauge.render.tables import Block, Cell, Table, number
from mtgauge.spec import without_facts
from mtgauge.usage import Usage

T = TypeVar("T")
Array: TypeAlias = NDArray[np.float64]
Positions: TypeAlias = NDArray[np.intp]

BY_PEOPLE = "|origin=people"  # in a signature
LARGEST_SCORE = 1e50  # correlations multiply four scores, and floats end at 1e308


class Reduction(Protocol):
    """Turns sums of statistics into scores. Every `Metric` is one."""

    @property
    def higher_is_better(self) -> bool: ...
    @property
    def range(self) -> tuple[float, float]: ...
    def reduce(self, totals: Array) -> Array: ...
    def segment_scores(self, statistics: Array) -> Array: ...


def ratio(numerator: Array, denominator: Array, otherwise: float = 0.0) -> Array:
    """The quotient, and `otherwise` where the denominator is 0."""
    result = np.full_like(numerator, otherwise, dtype=float)
    np.divide(numerator, denominator, out=result, where=denominator != 0)
    return result


@dataclass(frozen=True)
class Mean:
    """The reduction of rows `[value, 1]`. A missing value is `[0, 0]`, and so counts nowhere.

    `sampled` says that gaps are by design: each system was judged on a sample of the segments.
    """

    higher_is_better: bool = True
    range: tuple[float, float] = (-math.inf, math.inf)
    sampled: bool = False

    def reduce(self, totals: Array) -> Array:
        return ratio(totals[..., 0], totals[..., 1], otherwise=math.nan)

    def segment_scores(self, statistics: Array) -> Array:
        return self.reduce(statistics)


class ForRaters(NamedTuple):
    """A system's rows once its raters' harshness is allowed for.

    Systems of different groups share no rater, not even by way of other systems.
    """

    rows: Array
    group: int


class Raced(NamedTuple):
    """A system's ratings in an adaptive design, by block: a segment as one rater saw it.

    `values` is NaN where it has none. `units` numbers each block's `unit`, a document or a segment,
    and `segments` has its segment, from 0.
    """

    values: Array
    units: Positions
    unit: str
    segments: Positions

    def only(self, kept: Positions) -> "Raced":
        """Keep the blocks of some segments, given in order, which then count from 0."""
        at = np.isin(self.segments, kept)
        return Raced(
            self.values[at], self.units[at], self.unit, kept.searchsorted(self.segments[at])
        )


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """One system's scores under one metric: the corpus `score`, and those of the `segments`.

    It holds a row of `statistics` for each segment, and the `reduction` of their sums to a score.
    `metric` is the spec as it was typed. `statistics` is None where only `totals`, their sum, was
    kept to save memory. `system_score`, if given, replaces the score that they reduce to. `title`
    replaces the spec in headings and sentences, as HTER does TER.

    The last fields are for the tests. `undefined` are the segments, from 0, for which a metric gave
    NaN; their rows are 0. `documents` and `domains` came with the scores, by segment from 0.
    `for_raters` is there where systems had different mixes of raters, and `raced` where the ratings
    so far chose which outputs were judged next.

    `usage` is what the run had asked of a server, for all systems together, if anything.
    """

    metric: str
    signature: str
    reduction: Reduction
    totals: Array
    statistics: Array | None
    system_score: float | None = None
    warnings: Sequence[str] = field(default_factory=tuple)
    title: str | None = None
    undefined: Sequence[int] = ()
    documents: Mapping[int, str] = field(default_factory=dict)
    for_raters: ForRaters | None = None
    domains: Mapping[int, str] = field(default_factory=dict)
    usage: Usage | None = None
    raced: Raced | None = None

    @classmethod
    def from_values(
        cls,
        metric: str,
        values: Iterable[float | None],
        *,
        higher_is_better: bool = True,
        signature: str | None = None,
        system_score: float | None = None,
    ) -> Self:
        """Segment scores computed elsewhere, to be averaged. None and NaN are missing."""
        if isinstance(values, str | bytes | Mapping | set | frozenset):  # would pass for a list
            raise InputError(
                f"Got {type(values).__name__} for the scores of {metric}. Give a list, with one "
                "number a segment."
            )
        try:
            numbers = np.array(list(values), dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The scores of {metric} must be a list of numbers: {error}."
            ) from None
        if numbers.ndim != 1 or (abs(numbers) > LARGEST_SCORE).any():
            raise InputError(
                f"The scores of {metric} must be one finite number a segment, within "
                f"±{LARGEST_SCORE:g}. Give None where one is missing."
            )
        rows = np.column_stack([np.nan_to_num(numbers), ~np.isnan(numbers)])
        signature = signature or f"{metric}|origin=outside"
        return cls(metric, signature, Mean(higher_is_better), rows.sum(axis=0), rows, system_score)

    @property
    def label(self) -> str:
        """The metric, for use in a sentence."""
        level = "document-level " if "|level=document" in self.signature else ""
        return level + (self.title or without_facts(self.metric))

    @property
    def score(self) -> float:
        """The score of the whole corpus."""
        if self.system_score is not None:
            return self.system_score
        return float(self.reduction.reduce(self.totals))

    @property
    def adjusted_score(self) -> float | None:
        """The score with the raters allowed for, where the systems had different ones."""
        return self.for_raters and float(self.reduction.reduce(self.for_raters.rows.sum(axis=0)))

    @property
    def rows(self) -> Array:
        """The `statistics` of the segments. It is an error to ask if they were not kept."""
        if self.statistics is None:
            raise InputError("Only the corpus score was kept. Score again with segments=True.")
        return self.statistics

    @property
    def segments(self) -> list[float | None]:
        """The score of each segment in input order; None where it is missing."""
        return [None if math.isnan(value) else value for value in self._values().tolist()]

    @property
    def missing(self) -> NDArray[np.bool_]:
        """For each segment, whether it lacks a score."""
        return np.isnan(self._values())

    @property
    def is_human(self) -> bool:
        """Whether people gave the scores."""
        return BY_PEOPLE in self.signature

    @property
    def is_post_edited(self) -> bool:
        """Whether each system was scored against its own post-edits."""
        return "|post_edits=" in self.signature

    def _values(self) -> Array:
        values = np.array(self.reduction.segment_scores(self.rows), dtype=float)
        values[list(self.undefined)] = math.nan
        return values

    def renamed(self, metric: str) -> Self:
        """Copy the scores under another name for their metric."""
        return (
            self
            if metric in (self.metric, self.title)
            else replace(self, metric=metric, title=None)
        )

    def by(self, labels: Sequence[str]) -> dict[str, float]:
        """The corpus score of each group of segments with one label, such as a domain."""
        names, totals = sum_by_label(self.rows, labels)
        return dict(zip(names, self.reduction.reduce(totals).tolist(), strict=True))

    def _blocks(self) -> list[Block]:
        row: list[Cell] = [self.label, number(self.score, decimals_for([self.score]))]
        return [Table(["metric", "score"], [row]), self.signature]

    def _flat_table(self) -> Table:
        """Give a row for each segment, or the corpus score if no more was kept."""
        if self.statistics is None:
            return Table(["score"], [[number(self.score)]])
        rows = [[number(n, 0), number(score)] for n, score in enumerate(self.segments, 1)]
        return Table(["segment", "score"], rows)

    def __repr__(self) -> str:
        return f"<Scores {self.score:.4f} {self.signature}>"


ScoresByMetric: TypeAlias = dict[str, dict[str, Scores]]
"""By metric as typed or by its title, then by system."""


def document_labels(named: Mapping[int, str], length: int) -> list[str] | None:
    """Each segment's document, from those `named` by position. One that has none stands alone.

    It is None if the names group nothing: all are the same, or all differ.
    """
    if not 1 < len(set(named.values())) < len(named):
        return None
    return [named.get(at) or f"(segment {at + 1})" for at in range(length)]


def number_labels(labels: Iterable[T]) -> tuple[list[T], Positions]:
    """The distinct labels in order of appearance, and each label's position among them."""
    numbers: dict[T, int] = {}
    places = np.fromiter((numbers.setdefault(label, len(numbers)) for label in labels), np.intp)
    return list(numbers), places


def sum_by_label(rows: Array, labels: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct labels in order of appearance, and the sum of the rows under each."""
    if len(labels) != len(rows):
        raise InputError(f"There are {len(labels):,} labels for {len(rows):,} segments.")
    names, groups = number_labels(labels)
    totals = np.zeros((len(names), *rows.shape[1:]))
    np.add.at(totals, groups, rows)
    return names, totals
