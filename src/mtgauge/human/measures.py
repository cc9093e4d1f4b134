"""From raw scores, errors, rankings and post-edits to a figure for each system and segment."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError, check_type
from mtgauge.feedback import warn
from mtgauge.human.weights import Weights
from mtgauge.io.score_rows import higher_is_better
from mtgauge.judgments import OVERALL, Judgment, Judgments, Segment
from mtgauge.metrics.ter import TER
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.scores import Array, Mean, Positions, Raced, document_labels, number_labels, ratio
from mtgauge.stats.ranks import UNITS
from mtgauge.stats.raters import Allowance, Ratings, allow_for_raters
from mtgauge.stats.sequential import Tally

Kind: TypeAlias = Literal["score", "errors", "rank", "post-edit"]

KINDS: dict[Kind, str] = {
    "score": "score",
    "errors": "errors",
    "rank": "rank",
    "post-edit": "post_edit",
}
"""Each kind of answer and its field. Of several that a judgment has, the first counts."""

_Label = TypeVar("_Label", bound=Segment)

_MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Measure:
    """One kind of answer under one criterion, as a figure for each system and segment.

    `rows` is [system, segment, 2]: a sum and its weight, both 0 where there is no judgment. `name`
    says what their quotient is, and `judgments` are those that it rests on. `ratings` are the rows
    that count and their values; rankings have none, as a rater's harshness cancels in them.
    """

    criterion: str
    kind: Kind
    name: str
    reduction: Mean
    systems: Sequence[str]
    segments: Sequence[Segment]
    rows: Array
    judgments: Judgments
    facts: dict[str, object] = field(default_factory=dict)
    ratings: tuple[Sequence[Judgment], Array] | None = None

    @property
    def values(self) -> Array:
        """The scores as [system, segment], with NaN where there is none."""
        return np.round(self.reduction.reduce(self.rows), 12)  # so that weights break no ties

    @property
    def means(self) -> Array:
        return self.reduction.reduce(self.rows.sum(axis=1))

    def labels(self, name: Literal["document", "domain"]) -> list[str] | None:
        """Give each segment's document or domain, if all are known."""
        known = {row.segment: getattr(row, name) for row in self.judgments}
        labels = [known[segment] for segment in self.segments]
        return None if None in labels else labels

    @cached_property
    def documents(self) -> list[str] | None:
        """The segments' documents, if they group them."""
        known = self.judgments.documents()
        named = {at: known[segment] for at, segment in enumerate(self.segments) if segment in known}
        return document_labels(named, len(self.segments))

    @cached_property
    def allowance(self) -> Allowance | None:
        """The rows with the raters' harshness taken out, if the systems had different raters."""
        if self.ratings is None or self.raced:
            return None
        return allow_for_raters(self.rows, self._number_ratings(*self.ratings, self.documents))

    @cached_property
    def raced(self) -> list[Raced] | None:
        """Each system's ratings by block, if an adaptive design chose them."""
        units = {row.adaptive_unit for row in self.judgments} - {None}
        if self.ratings is None or not units:
            return None
        # Early in a race by documents, only one may have been judged. It is still one unit.
        documents = (self.documents or self.labels("document")) if "document" in units else None
        system, segment, rater, unit, values = self._number_ratings(*self.ratings, documents)
        block, known = segment * (rater.max() + 1) + rater, ~np.isnan(values)
        tally = Tally.of(len(self.systems), system[known], block[known], unit[known], values[known])
        segments = np.unique(block[known]) // (rater.max() + 1)
        return [Raced(own, tally.units, UNITS[bool(documents)], segments) for own in tally.values]

    def _number_ratings(
        self, rows: Sequence[Judgment], values: Array, documents: Sequence[str] | None
    ) -> Ratings:
        columns = []
        raters = sorted({row.rater for row in rows})
        for own, names in (("system", self.systems), ("segment", self.segments), ("rater", raters)):
            positions = {name: n for n, name in enumerate(names)}
            columns.append(np.array([positions[getattr(row, own)] for row in rows], dtype=np.intp))
        order = np.lexsort([values, *columns])  # so that the rows' order does not matter
        system, segment, rater = (column[order] for column in columns)
        unit = number_labels(documents)[1][segment] if documents else segment
        return Ratings(system, segment, rater, unit, values[order])


def check_judgments(judgments: Judgments) -> None:
    check_type(judgments, Judgments, "Read them first with mtgauge.read_judgments(FILE).")


def parts(
    judgments: Judgments, criterion: str | None = None, kind: str | None = None
) -> dict[tuple[str, Kind], Judgments]:
    """Group the judgments by criterion and kind of answer, the one that matters most first."""
    check_judgments(judgments)
    if kind is not None and kind not in KINDS:
        raise InputError(f"There is no measure {kind!r}. {suggestion(kind, KINDS)}")
    criteria = sorted(judgments.criteria, key=lambda name: name != OVERALL)
    if criterion is not None and criterion.lower() not in criteria:
        raise InputError(f"Nothing was judged for {criterion!r}. {suggestion(criterion, criteria)}")
    found = {}
    for name in criteria if criterion is None else [criterion.lower()]:
        own = [row for row in judgments if row.criterion == name]
        for each in [each for each in KINDS if kind in (None, each)]:
            rows = [row for row in own if getattr(row, KINDS[each]) is not None]
            if not all(row.control for row in rows):
                found[name, each] = replace(judgments, rows=rows)
    if not found:
        wanted = {"errors": "marked errors", None: "answers"}.get(kind, f"{kind}s")
        raise InputError(f"The judgments hold no {wanted}. Give a file that does.")
    return found


def measure(judgments: Judgments, criterion: str, kind: Kind, weights: Weights) -> Measure:
    """Make the measure of one of the `parts`."""
    rows = list(judgments.credited())
    if kind == "rank":
        return _share_of_wins(judgments, criterion)
    if kind == "post-edit":
        return _hter(judgments, rows, criterion)
    values = np.array([value_of(row, kind, weights) for row in rows])
    stated = judgments.higher_is_better.get(criterion)
    is_penalty = kind == "errors" or not higher_is_better(criterion, values, stated)
    lowest = 0 if values.min() >= 0 else -math.inf
    name, limits = (
        ("mean penalty", (lowest, math.inf)) if is_penalty else ("mean score", judgments.scale)
    )
    facts: dict[str, object] = {}
    if kind == "errors":
        facts["weights"] = ";".join(f"{k}:{v:g}" for k, v in weights.changes.items()) or "default"
    reduction = Mean(not is_penalty, limits or (-math.inf, math.inf), sampled=True)
    table = _average(rows, values)
    return Measure(criterion, kind, name, reduction, *table, judgments, facts, (rows, values))


def standardize_scores(raw: Measure, weights: Weights, constant_z: float = math.nan) -> Measure:
    """Turn scores into z-scores, by each rater's mean and sample deviation."""
    if raw.kind in ("rank", "post-edit"):
        raise InputError(f"A {raw.kind} cannot be standardised. Choose another procedure.")
    rows = list(raw.judgments.credited())
    values = np.array([value_of(row, raw.kind, weights) for row in rows])
    order = np.argsort(values)  # so that sums round alike in any order of the rows
    rows, values = [rows[n] for n in order], values[order]
    names, rater = number_labels(row.rater for row in rows)
    counts = np.bincount(rater)
    centred = values - (np.bincount(rater, values) / counts)[rater]
    deviations = np.sqrt(np.bincount(rater, centred**2) / np.maximum(counts - 1, 1))
    varies = deviations > 1e-12 * np.abs(values).max()
    if constant := [name for name, does in zip(names, varies, strict=True) if not does]:
        fate = "do not count" if math.isnan(constant_z) else "count as 0, as the procedure has it"
        warn(
            f"The z-scores of {join_names(constant, most=5)} are undefined, as their scores never "
            f"vary. Those judgments ({counts[~varies].sum():,}) {fate}."
        )
    z_scores = ratio(centred, (deviations * varies)[rater], constant_z)
    return replace(
        raw,
        name=raw.name.replace(" ", " z-"),
        reduction=replace(raw.reduction, range=(-math.inf, math.inf)),
        rows=_average(rows, z_scores)[2],
        ratings=(rows, z_scores),
        facts=raw.facts | {"standardize": "yes"},
    )


def value_of(row: Judgment, kind: Kind, weights: Weights) -> float:
    """Give the row's score or penalty."""
    return weights.penalty(row) if kind == "errors" else float(row.score or 0)


def balance_domains(measure: Measure, domains: Sequence[str]) -> Measure:
    """Weight the segments so that a system's score is the plain mean of its domains' scores."""
    names, domain = number_labels(domains)
    totals = np.stack(
        [np.bincount(domain, weights, len(names)) for weights in measure.rows[..., 1]]
    )
    if lacking := [
        name for name, own in zip(measure.systems, totals, strict=True) if not own.all()
    ]:
        warn(
            f"Not every domain was judged for {join_names(lacking)}, so the averages are not alike."
        )
    rows = ratio(measure.rows, totals[:, domain, None].astype(float))
    name, facts = f"{measure.name} over domains", measure.facts | {"average": "domains"}
    return replace(measure, name=name, rows=rows, facts=facts)


def _average(rows: Sequence[Judgment], values: Array) -> tuple[list[str], list[Segment], Array]:
    """Average the values by system and segment. A rater's repeats count as one answer."""
    answers: dict[object, list[int]] = {}
    for at, row in enumerate(rows):
        answers.setdefault((row.system, row.segment, row.rater), []).append(at)
    if len(answers) < len(rows):
        rows, given = [rows[own[0]] for own in answers.values()], values.tolist()
        known = ([given[at] for at in own if not math.isnan(given[at])] for own in answers.values())
        values = np.array([math.fsum(own) / len(own) if own else math.nan for own in known])
    systems, segments, sums = _sum_terms(rows, np.column_stack([values, np.ones(len(rows))]))
    return systems, segments, ratio(sums, sums[..., 1:])


def _sum_terms(rows: Sequence[Judgment], terms: Array) -> tuple[list[str], list[Segment], Array]:
    """Give the systems, the segments, and the sums [system, segment, 2] of the known terms."""
    systems, system = number_in_order(row.system for row in rows)
    segments, segment = number_in_order(row.segment for row in rows)
    if len(systems) * len(segments) > _MOST_CELLS:
        raise InputError(
            f"{format_count(len(systems), 'system')} times "
            f"{format_count(len(segments), 'segment')} is over the limit of {_MOST_CELLS:,}. Check "
            "the column of systems, or split the study."
        )
    sums = np.zeros((len(systems), len(segments), 2))
    # By size, with NaN last: equal ratings in another order must round alike, and so tie.
    kept = np.argsort(terms[:, 0])[: np.count_nonzero(~np.isnan(terms[:, 0]))]
    np.add.at(sums, (system[kept], segment[kept]), terms[kept])
    return systems, segments, sums


def number_in_order(labels: Iterable[_Label]) -> tuple[list[_Label], Positions]:
    """Number labels in sorted order, so that the order of the rows does not matter."""
    distinct, places = number_labels(labels)
    order = sorted(range(len(distinct)), key=lambda n: (isinstance(distinct[n], str), distinct[n]))
    return [distinct[n] for n in order], np.argsort(order)[places]


def _share_of_wins(judgments: Judgments, criterion: str) -> Measure:
    rows: list[Judgment] = []
    points: list[float] = []
    for pair in preferences(judgments):
        rows += [Judgment(name, pair.segment, "") for name in (pair.better, pair.worse)]
        points += [0.5, 0.5] if pair.is_tie else [1, 0]
    if not rows:
        raise InputError(
            "No two systems were ranked together. Give the outputs of one source the same number "
            "in the column segment."
        )
    systems, segments, sums = _sum_terms(rows, np.column_stack([points, np.ones(len(rows))]))
    reduction = Mean(True, (0, 1), sampled=True)
    return Measure(
        criterion, "rank", "share of wins", reduction, systems, segments, sums, judgments
    )


def _hter(judgments: Judgments, rows: Sequence[Judgment], criterion: str) -> Measure:
    """Measure HTER. Of several post-edits of one output, the closest counts."""
    counts = _edit_counts(rows, judgments.language)
    closest: dict[tuple[str, Segment], int] = {}
    for n in np.argsort(ratio(counts[:, 0], counts[:, 1], math.inf), kind="stable").tolist():
        closest.setdefault((rows[n].system, rows[n].segment), n)
    chosen = sorted(closest.values())
    rows, counts = [rows[n] for n in chosen], counts[chosen] * (100, 1)
    reduction = Mean(False, (0, math.inf), sampled=True)
    table, ratings = _sum_terms(rows, counts), (rows, ratio(counts[:, 0], counts[:, 1]))
    return Measure(criterion, "post-edit", "HTER", reduction, *table, judgments, {}, ratings)


class Preference(NamedTuple):
    """A rater put `better` above `worse`, or if `is_tie` beside it."""

    segment: Segment
    rater: str
    better: str
    worse: str
    is_tie: bool


def preferences(judgments: Judgments) -> Iterator[Preference]:
    """Yield every two systems that were ranked together. Those with the same output tie."""
    for rows in screens(judgments.credited()):
        for one, other in combinations(sorted(rows, key=lambda row: row.rank or 0), 2):
            if one.system != other.system:
                is_tie = one.rank == other.rank
                yield Preference(one.segment, one.rater, one.system, other.system, is_tie)


def screens(rows: Iterable[Judgment]) -> list[list[Judgment]]:
    """Group the rows that were ranked against each other."""
    groups: dict[object, list[Judgment]] = {}
    for row in rows:
        if row.rank is not None:
            groups.setdefault((row.screen, row.segment, row.rater, row.criterion), []).append(row)
    return list(groups.values())


def fit_ter(rows: Sequence[Judgment], language: str | None) -> tuple[TER, list[str], Corpus]:
    """Give TER with the tokeniser that the post-edits need, the outputs, and the post-edits."""
    for row in rows:
        if row.target is None:
            raise InputError(
                f"The post-edit of {row.system}, segment {row.segment}, comes without the output "
                "that was edited. Give that in a column 'target'."
            )
    corpus = Corpus([row.post_edit or "" for row in rows], language=language)
    return TER().fit(corpus), [row.target or "" for row in rows], corpus


def _edit_counts(rows: Sequence[Judgment], language: str | None) -> Array:
    """Count for each row the edits, and the words of the post-edit."""
    ter, outputs, corpus = fit_ter(rows, language)
    return ter.statistics(outputs, corpus)
