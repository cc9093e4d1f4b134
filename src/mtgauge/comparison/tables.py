"""A comparison, laid out for people and for programs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from mtgauge.comparison import Comparison
from mtgauge.comparison.checkpoints import Checkpoints
from mtgauge.comparison.ranking import INTERVAL_LEVEL, Adaptive, Ranking
from mtgauge.comparison.verdict import main_evidence
from mtgauge.phrases import decimals_for, format_count, p_value
from mtgauge.render.tables import (
    Block,
    Cell,
    Number,
    Table,
    cluster_rules,
    interval_text,
    number,
    rank_text,
)
from mtgauge.scoring.tables import signatures
from mtgauge.stats.ranks import SEQUENTIAL, Method, Pair

if TYPE_CHECKING:
    from mtgauge.comparison.domains import DomainComparison
    from mtgauge.render.paper import PaperTable

ADJUSTED = "adjusted for raters"


def comparison_blocks(comparison: Comparison, *, pairs: bool = False) -> list[Block]:
    """Lay out each metric's ranking, the method and, last of all, the verdict."""
    blocks: list[Block] = []
    baseline = comparison.method.baseline
    for ranking in comparison.comparisons:
        blocks.append(ranking_table(ranking, baseline))
        if pairs:
            blocks.append(pairs_table(ranking))
        if ranking.adaptive:
            blocks.append(describe_adaptive(ranking.adaptive, comparison.method))
    if not blocks:
        return [comparison.verdict]
    if counts := comparison.checks:
        rows: list[list[Cell]] = [
            [name, *(number(n, 0) for n in own.values())] for name, own in counts.items()
        ]
        blocks.append(Table(["system", *next(iter(counts.values()))], rows, "Answers flagged"))
    if comparison.checkpoints:
        blocks.append(checkpoints_table(comparison))
    for domain in comparison.domains:
        blocks += [*domain_tables(domain, baseline), f"{domain.domain}: {domain.verdict}"]
    key = "Each cluster is significantly better than all below it. " if baseline is None else ""
    return [*blocks, f"{key}{comparison.method}", signatures(comparison.scores), comparison.verdict]


def describe_adaptive(adaptive: Adaptive, method: Method) -> str:
    """Say what the scores of an adaptive design are and, unless `method` does, how it is tested."""
    own = replace(method, test=SEQUENTIAL, unit=adaptive.unit)
    spent = format_count(sum(adaptive.judgments.values()), "output")
    return (
        f"The design was adaptive, with {spent} judged; one that was rated twice counts once. "
        "Each score is fitted to all the segments that were judged, from the differences within "
        f"them.{'' if own == method else f' {own}'}"
    )


def ranking_table(ranking: Ranking, baseline: str | None) -> Table:
    decimals = decimals_for(standing.score for standing in ranking.systems)
    title = f"{ranking.label} ({'higher' if ranking.higher_is_better else 'lower'} is better)"
    columns = ["system", "score", f"{INTERVAL_LEVEL:.0%} interval"]
    rows: list[list[Cell]] = [
        [
            standing.system,
            number(standing.score, decimals),
            interval_text(standing.interval, decimals),
        ]
        for standing in ranking.systems
    ]
    if ranking.systems[0].adjusted is not None:
        columns.append(ADJUSTED)
        for row, standing in zip(rows, ranking.systems, strict=True):
            row.append(number(standing.adjusted, decimals))
    if ranking.adaptive:
        columns.append("outputs judged")
        for row, count in zip(rows, ranking.adaptive.judgments.values(), strict=True):
            row.append(Number(count, f"{count:,}"))
    if baseline is not None:
        for row, standing in zip(rows, ranking.systems, strict=True):
            row += _against_baseline(ranking, standing.system, baseline, decimals)
        return Table([*columns, "difference", "adjusted p", "result"], rows, title)
    for row, standing in zip(rows, ranking.systems, strict=True):
        row += [rank_text(standing.rank), number(standing.cluster, 0)]
    rules = cluster_rules([standing.cluster for standing in ranking.systems])
    return Table([*columns, "rank", "cluster"], rows, title, rules)


def domain_tables(domain: "DomainComparison", baseline: str | None) -> list[Table]:
    place = f"{domain.domain}, {format_count(domain.segments, 'segment')}"
    tables = (ranking_table(ranking, baseline) for ranking in domain.comparisons)
    return [replace(table, title=f"{place}: {table.title}") for table in tables]


def checkpoints_table(comparison: Comparison) -> Table:
    """The curve: each checkpoint's score and interval, in the order of training."""
    found = cast(Checkpoints, comparison.checkpoints)
    ranking = next(own for own in comparison.comparisons if own.metric == found.metric)
    standings = {standing.system: standing for standing in ranking.systems}
    decimals = decimals_for(standing.score for standing in ranking.systems)
    results = dict.fromkeys(found.steps, "worse" if found.as_good else "")
    results |= dict.fromkeys(found.as_good, "not significantly worse") | {found.best: "best"}
    rows: list[list[Cell]] = [
        [
            name,
            Number(step, f"{step:,}"),
            number(standings[name].score, decimals),
            interval_text(standings[name].interval, decimals),
            results[name],
        ]
        for name, step in found.steps.items()
    ]
    columns = ["system", "step", "score", f"{INTERVAL_LEVEL:.0%} interval", "against the best"]
    return Table(columns, rows, f"{ranking.label} by step")


def pairs_table(ranking: Ranking) -> Table:
    rows = pair_rows(ranking.pairs, decimals_for(standing.score for standing in ranking.systems))
    columns = ["a", "b", "difference", "p", "adjusted p", "winner"]
    if any(pair.human_agreement is not None for pair in ranking.pairs):
        columns.append("people agree")
        for row, pair in zip(rows, ranking.pairs, strict=True):
            row.append(Number(pair.human_agreement or 0, f"{pair.human_agreement:.0%}"))
    if ranking.margin is not None:
        columns.append(f"within {ranking.margin:g}")
        for row, pair in zip(rows, ranking.pairs, strict=True):
            row.append("yes" if pair.no_worse else "not shown")
    return Table(columns, rows, f"{ranking.label} pairs")


def pair_rows(pairs: Sequence[Pair], decimals: int) -> list[list[Cell]]:
    return [
        [
            *(pair.a, pair.b, number(pair.delta, decimals, sign=True)),
            *(_p(pair.p), _p(pair.p_adjusted), pair.winner or ""),
        ]
        for pair in pairs
    ]


def matrix_table(ranking: Ranking) -> Table:
    """Each row's score minus each column's, with a star where the difference is significant."""
    decimals = decimals_for(standing.score for standing in ranking.systems)
    names = [standing.system for standing in ranking.systems]
    cells: dict[tuple[str, str], Cell] = {}
    for pair in ranking.pairs:
        for key, delta in (((pair.a, pair.b), pair.delta), ((pair.b, pair.a), -pair.delta)):
            shown = number(delta, decimals, sign=True).shown
            cells[key] = Number(delta, f"{shown}*" if pair.winner else shown)
    rows = [[row, *(cells.get((row, column), "") for column in names)] for row in names]
    title = f"{ranking.label}: the row's score minus the column's"
    return Table(["system", *names], rows, title, star="significant")


def paper_tables(comparison: Comparison) -> list["PaperTable"]:
    """Give the table of systems by metrics, best first by the measure of the verdict."""
    from mtgauge.comparison.paper import paper_table

    if not comparison.comparisons:
        return []
    rankings = [main_evidence(comparison.evidence).ranking, *comparison.comparisons]
    systems = [own.system for ranking in rankings for own in ranking.systems]
    columns = [(ranking, comparison.method) for ranking in comparison.comparisons]
    return [paper_table(systems, columns, signatures(comparison.scores))]


def flat_comparison_table(comparison: Comparison, *, pairs: bool = False) -> Table:
    """One table for all metrics, with one value a cell: of the pairs, or else of the systems."""
    rankings = dict(zip(comparison.scores, comparison.comparisons, strict=True))
    if pairs:
        rows = [[metric, *row] for metric, r in rankings.items() for row in pair_rows(r.pairs, 2)]
        return Table(["metric", "a", "b", "delta", "p", "p_adjusted", "winner"], rows)
    figures = ["score", "low", "high", "best_rank", "worst_rank", "cluster"]
    columns = ["metric", "system", *figures, "signature"]
    rows = [row for metric, ranking in rankings.items() for row in flat_rows(metric, ranking)]
    if not comparison.domains:
        return Table(columns, rows)
    rows = [["", *row] for row in rows]  # the whole test set
    for domain in comparison.domains:
        rows += [
            [domain.domain, *row] for r in domain.comparisons for row in flat_rows(r.metric, r)
        ]
    return Table(["domain", *columns], rows)


def flat_rows(metric: str, ranking: Ranking) -> list[list[Cell]]:
    return [
        [metric, s.system, *map(number, values), ranking.signature]
        for s in ranking.systems
        for values in [(s.score, *(s.interval or (None, None)), *s.rank, s.cluster)]
    ]


def _against_baseline(ranking: Ranking, system: str, baseline: str, decimals: int) -> list[Cell]:
    if system == baseline:
        return ["", "", "baseline"]
    pair = ranking.pair(system, baseline)
    result = {system: "better", baseline: "worse", None: "not significant"}[pair.winner]
    if pair.no_worse is not None and pair.winner != system:
        result += f", {'' if pair.no_worse else 'not shown to be '}within {ranking.margin:g}"
    return [number(pair.delta, decimals, sign=True), _p(pair.p_adjusted), result]


def _p(p: float) -> Number:
    return Number(p, p_value(p))
