"""Systems' scores and the counts behind them, laid out for people and for programs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mtgauge.metric import Metric
from mtgauge.phrases import decimals_for
from mtgauge.render.tables import Block, Cell, Number, Table, number
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.spec import without_facts

Groupings = Mapping[str, Sequence[str]]
"""The segments' labels, by what they are labels of: "domain" or "document"."""
Ids = Sequence[str] | None
Values = Mapping[tuple[Cell, ...], float | None]

_PERCENTAGES = ("precision", "recall", "f", "penalty")


def score_records(results: ScoresByMetric, segments: bool, by: Groupings) -> list[dict[str, Any]]:
    records = []
    for system in _systems(results):
        for scores in [by_system[system] for by_system in results.values() if system in by_system]:
            record: dict[str, Any] = {"system": system, "metric": scores.metric}
            record |= {"score": scores.score, "signature": scores.signature}
            if segments:
                record["segments"] = scores.segments
            for labels in by.values():
                record["groups"] = scores.by(labels)
            record["label"] = scores.label
            if counts := _counts(scores):
                record["details"] = counts
            records.append(record)
    return records


def score_blocks(results: ScoresByMetric, segments: bool, by: Groupings, ids: Ids) -> list[Block]:
    """The details that were asked for, then the corpus scores with their signatures."""
    corpus = _table(results, [], lambda scores: {(): scores.score})
    labels = [next(iter(by_system.values())).label for by_system in results.values()]
    tables = [
        replace(table, columns=[*table.columns[: -len(labels)], *labels])
        for table in [*_breakdowns(results, segments, by, ids), corpus]
    ]
    counts = (table for metric, own in results.items() for table in _count_tables(metric, own))
    return [*counts, *tables, signatures(results)]


def flat_score_blocks(
    results: ScoresByMetric, segments: bool, by: Groupings, ids: Ids
) -> list[Block]:
    """The details that were asked for, or else a row for each system and metric."""
    if details := _breakdowns(results, segments, by, ids):
        return [*details, signatures(results)]
    rows: list[list[Cell]] = [
        [system, metric, number(by_system[system].score), by_system[system].signature]
        for system in _systems(results)
        for metric, by_system in results.items()
        if system in by_system
    ]
    return [Table(["system", "metric", "score", "signature"], rows)]


def signatures(results: ScoresByMetric) -> str:
    return "\n".join(next(iter(by_system.values())).signature for by_system in results.values())


def _systems(results: ScoresByMetric) -> list[str]:
    return list(dict.fromkeys(system for by_system in results.values() for system in by_system))


def _breakdowns(results: ScoresByMetric, segments: bool, by: Groupings, ids: Ids) -> list[Table]:
    def by_segment(scores: Scores) -> Values:
        return {(Number(n, str(n)),): value for n, value in enumerate(scores.segments, 1)}

    def by_label(labels: Sequence[str]) -> Callable[[Scores], Values]:
        return lambda scores: {(label,): value for label, value in scores.by(labels).items()}

    tables = [_table(results, ["segment"], by_segment).with_ids(ids)] if segments else []
    return tables + [_table(results, [kind], by_label(labels)) for kind, labels in by.items()]


def _table(results: ScoresByMetric, keys: list[str], values: Callable[[Scores], Values]) -> Table:
    """A row for each system and key of `values`, and a column for each metric."""
    decimals = [decimals_for(s.score for s in by_system.values()) for by_system in results.values()]
    rows: list[list[Cell]] = []
    for system in _systems(results):
        columns = [values(by[system]) if system in by else {} for by in results.values()]
        for key in max(columns, key=len):
            cells = [
                number(c.get(key), places) for c, places in zip(columns, decimals, strict=True)
            ]
            rows.append([system, *key, *cells])
    return Table(["system", *keys, *map(without_facts, results)], rows)


def _counts(scores: Scores) -> Mapping[str, Any]:
    """Give the figures behind a score, such as precision and recall, if its metric has any."""
    return scores.reduction.details(scores.totals) if isinstance(scores.reduction, Metric) else {}


def _count_tables(metric: str, scores: Mapping[str, Scores]) -> Iterator[Table]:
    """Yield a table of the single counts, and one of those that are given for each n-gram order."""
    by_system = {system: _counts(own) for system, own in scores.items()}
    title, example = without_facts(metric), next(iter(by_system.values()))
    lists = [name for name, value in example.items() if isinstance(value, list)]
    if singles := [name for name in example if name not in lists]:
        rows: list[list[Cell]] = [
            [system, *(_figure(name, details[name]) for name in singles)]
            for system, details in by_system.items()
        ]
        yield Table(["system", *map(_heading, singles)], rows, title)
    if lists:
        rows = [
            [system, number(order, 0), *map(_figure, lists, values)]
            for system, details in by_system.items()
            for order, values in enumerate(zip(*map(details.get, lists), strict=True), 1)
        ]
        yield Table(["system", "order", *map(_heading, lists)], rows, f"{title}, by order")


def _heading(name: str) -> str:
    return name.removesuffix("_by_order").replace("_", " ")


def _figure(name: str, value: float) -> Number:
    return number(value, 2 if _heading(name) in _PERCENTAGES else int(value % 1 > 0))
