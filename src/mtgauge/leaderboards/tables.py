"""A leaderboard, laid out for people and for programs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from mtgauge.comparison.paper import paper_table
from mtgauge.comparison.tables import flat_rows, pairs_table
from mtgauge.human.scorecard_tables import result_text
from mtgauge.leaderboards.results import Leaderboard, PairResult
from mtgauge.phrases import decimals_for, join_names, name_winners
from mtgauge.render.paper import PaperTable
from mtgauge.render.tables import Block, Cell, HeatMap, Number, Table, number
from mtgauge.stats.ranks import Method, describe_correction

_MOST_COLUMNS = 8  # pairs side by side, for a terminal
_WIDE = 12  # pairs; report.css then draws smaller cells
TOP_KEY = "A star marks the top group: the systems that are not significantly worse than the best."
HEAT_KEY = "* Not significantly worse than the best. Darker is better within a pair."
OVERALL_KEY = (
    "A system wins where it has the best score, and clearly where it is alone in the top group. In "
    "the mean rank, a pair that it skips counts as a place below all that entered."
)
AUTORANK_KEY = "AutoRank joins a pair's metrics as WMT25 does, from 1 for the best system."


def leaderboard_blocks(board: Leaderboard, *, pairs: bool = False) -> list[Block]:
    ranked = [pair for pair in board.languages if pair.main]
    groups = [ranked[at : at + _MOST_COLUMNS] for at in range(0, len(ranked), _MOST_COLUMNS)]
    blocks: list[Block] = [scores_table(board, group) for group in groups]
    blocks.append(TOP_KEY)
    if has_autorank(board):
        blocks += [*(autorank_table(board, group) for group in groups), AUTORANK_KEY]
    if pairs:
        tests = ((pair, pairs_table(own)) for pair in ranked for own in pair.comparisons)
        blocks += [Table(t.columns, t.rows, f"{pair.name}: {t.title}") for pair, t in tests]
    if len(ranked) > 1:
        blocks += [overall_table(board), OVERALL_KEY]
    blocks += acceptance_tables(board)[::-1]
    return [*blocks, describe_tests(board), signatures(board), board.verdict]


def has_autorank(board: Leaderboard) -> bool:
    """Say whether to show AutoRank. With a single metric it would only repeat the scores."""
    return any(len(pair.comparisons) > 1 and pair.autorank for pair in board.languages)


def scores_table(board: Leaderboard, pairs: Sequence[PairResult], metric: str = "") -> Table:
    """Systems by pairs, under one metric, or under that of each pair's verdict."""
    rankings = [
        next((own for own in pair.comparisons if own.metric == metric), None)
        if metric
        else pair.main
        for pair in pairs
    ]
    columns: list[dict[str, Cell]] = []
    places = _decimals(board)
    for ranking in rankings:
        standings = ranking.systems if ranking else ()
        top = ranking.top if ranking and len(standings) > 1 else ()
        decimals = places[ranking.metric] if ranking else 0
        columns.append(
            {
                s.system: Number(s.score, number(s.score, decimals).shown + "*" * (s.system in top))
                for s in standings
            }
        )
    measures = {own.label: own.higher_is_better for own in rankings if own}
    title = join_names(
        (f"{label} ({'higher' if up else 'lower'} is better)" for label, up in measures.items()),
        last="or",
    )
    return replace(_by_pair(board, pairs, columns, title), star="top group")


def _decimals(board: Leaderboard) -> dict[str, int]:
    """Choose each measure's decimals by its scores in all pairs, as they stand side by side."""
    scores: dict[str, list[float]] = {}
    for ranking in (own for pair in board.languages for own in pair.comparisons):
        scores.setdefault(ranking.metric, []).extend(own.score for own in ranking.systems)
    return {metric: decimals_for(own) for metric, own in scores.items()}


def autorank_table(board: Leaderboard, pairs: Sequence[PairResult]) -> Table:
    columns: list[dict[str, Cell]] = [
        {name: number(value, 1) for name, value in pair.autorank.items()} for pair in pairs
    ]
    return _by_pair(board, pairs, columns, "AutoRank (lower is better)")


def _by_pair(
    board: Leaderboard, pairs: Sequence[PairResult], columns: Sequence[dict[str, Cell]], title: str
) -> Table:
    names = [own.system for own in board.overall if any(own.system in c for c in columns)]
    rows = [[name, *(column.get(name, "") for column in columns)] for name in names]
    return Table(["system", *(pair.name for pair in pairs)], rows, title)


def heat_maps(board: Leaderboard) -> list[HeatMap]:
    """Draw the verdicts' measure first, then each other metric, and last AutoRank."""
    pairs = [pair for pair in board.languages if pair.main]
    signs = {
        own.metric: 1 if own.higher_is_better else -1 for pair in pairs for own in pair.comparisons
    }
    main = [pair.main.metric for pair in pairs if pair.main]
    maps = [_heat_map(scores_table(board, pairs), [signs[metric] for metric in main])]
    maps += [
        _heat_map(scores_table(board, pairs, metric), [sign] * len(pairs))
        for metric, sign in signs.items()
        if {metric} != set(main)
    ]
    if has_autorank(board):
        maps.append(_heat_map(autorank_table(board, pairs), [-1] * len(pairs)))
    return maps


def _heat_map(table: Table, signs: Sequence[int]) -> HeatMap:
    """Shade each cell by the share of its column that it beats, which one outlier cannot skew."""
    shades: dict[tuple[int, int], float] = {}
    for column, sign in enumerate(signs, 1):
        cells = {n: row[column] for n, row in enumerate(table.rows)}
        merits = {n: sign * (c.value or 0) for n, c in cells.items() if isinstance(c, Number)}
        for n, merit in merits.items():
            beaten = sum(other < merit for other in merits.values())
            shades[n, column] = beaten / max(len(merits) - 1, 1)
    rows = [list(map(_shorter, row)) for row in table.rows] if len(signs) > _WIDE else table.rows
    return HeatMap(table.columns, rows, table.title, star=table.star, shades=shades)


def _shorter(cell: Cell) -> Cell:
    """Keep three digits, so that thirty pairs fit side by side."""
    if isinstance(cell, str) or cell.value is None:
        return cell
    digits = f"{cell.value:.{3 if abs(cell.value) < 1 else 1}f}".replace(
        "0.", ".", abs(cell.value) < 1
    )
    return Number(cell.value, digits + "*" * cell.shown.endswith("*"))


def paper_tables(board: Leaderboard) -> list[PaperTable]:
    """Give the table of systems by pairs and metrics, or several if it is wider than a page.

    A table of a single pair is in that pair's order, and any other in the order over all pairs.
    """
    parts: list[list[PairResult]] = []
    for pair in (pair for pair in board.languages if pair.main):
        if not parts or sum(len(own.comparisons) for own in (*parts[-1], pair)) > _MOST_COLUMNS:
            parts.append([])
        parts[-1].append(pair)
    return [
        paper_table(
            [*(() if part[1:] else part[0].systems), *(own.system for own in board.overall)],
            [(own, cast(Method, pair.method)) for pair in part for own in pair.comparisons],
            signatures(replace(board, languages=part)),
            [pair.name for pair in part for _ in pair.comparisons],
            _decimals(board),
        )
        for part in parts
    ]


def overall_table(board: Leaderboard) -> Table:
    labels = {own.metric: own.label for pair in board.languages for own in pair.comparisons}
    means = {
        metric: decimals_for(own.means[metric] for own in board.overall if metric in own.means)
        for metric in dict.fromkeys(metric for own in board.overall for metric in own.means)
    }
    rows: list[list[Cell]] = [
        [
            own.system,
            *(number(n, 0) for n in (own.languages, own.wins, own.clear_wins, own.top_groups)),
            number(own.mean_rank, 1),
            *(
                number(own.means[m], places) if m in own.means else ""
                for m, places in means.items()
            ),
        ]
        for own in board.overall
    ]
    counts = ["pairs", "wins", "clear wins", "top groups", "mean rank"]
    columns = ["system", *counts, *(f"mean {labels[m]}" for m in means)]
    return Table(columns, rows, "Over all pairs", sheet="Over all pairs")


def acceptance_tables(board: Leaderboard) -> list[Table]:
    """Give each pair's winner with its pass or fail, and then the same for every system."""
    every = [(pair.name, own) for pair in board.languages for own in pair.acceptance]
    if not every:
        return []
    columns: dict[str, list[Cell]] = {
        "language": [name for name, _ in every],
        "system": [own.system for _, own in every],
        "result": [result_text(own.passed) for _, own in every],
    }
    for check in dict.fromkeys(check for _, own in every for check in own.flagged):
        columns[check] = [number(own.flagged.get(check), 0) for _, own in every]
    if any(own.compliance is not None for _, own in every):
        columns["% terms right"] = [number(own.compliance, 1) for _, own in every]
    if any(own.scorecard for _, own in every):
        cards = [own.scorecard for _, own in every]
        columns["scorecard"] = [number(card.score if card else None) for card in cards]
        columns["critical"] = [number(card.critical if card else None, 0) for card in cards]
    titles = ["language", "winner", "by", "clear", "result", "why", "systems that pass"]
    rows = list(zip(*columns.values(), strict=True))
    return [
        Table(titles, list(map(_winner_row, board.languages)), "Winners", sheet="Winners"),
        Table(list(columns), rows, "Pass or fail, with the segments flagged", sheet="Pass or fail"),
    ]


def _winner_row(pair: PairResult) -> list[Cell]:
    """Give a pair's winner. Where several tie, the result is a pass if any of them passes."""
    leaders = pair.main.leaders if pair.main else []
    start: list[Cell] = [pair.name, name_winners(leaders)]
    if not (pair.main and pair.acceptance):
        why = "nothing was required" if pair.main else pair.verdict
        return [*start, "", "", "no result", why, ""]
    best = [own for own in pair.acceptance if own.system in leaders]
    why = "; ".join(f"{own.system}: " * (len(best) > 1) + r for own in best for r in own.reasons)
    clear, result = "yes" if len(pair.main.top) == 1 else "no", any(own.passed for own in best)
    passing = ", ".join(own.system for own in pair.acceptance if own.passed)
    return [*start, pair.main.label, clear, result_text(result), why, passing]


def flat_tables(board: Leaderboard) -> list[Table]:
    """Give one row for each pair, metric and system, with one value a cell."""
    rows = [
        [pair.name, *row[:-1], "yes" if row[1] in ranking.top else "no", autorank, row[-1]]
        for pair in board.languages
        for ranking in pair.comparisons
        for row in flat_rows(ranking.metric, ranking)
        for autorank in [number(pair.autorank.get(str(row[1])))]
    ]
    figures = ["score", "low", "high", "best_rank", "worst_rank", "cluster", "top", "autorank"]
    columns = ["language", "metric", "system", *figures, "signature"]
    return [Table(columns, rows, "Scores", sheet="Scores")]


def describe_tests(board: Leaderboard) -> str:
    method = next(pair.method for pair in board.languages if pair.method)
    text = f"Each language pair is tested by itself, {describe_correction(method.alpha)}."
    if board.baseline is not None:
        text += f" Losses to {board.baseline} are corrected over all the language pairs."
    return text


def signatures(board: Leaderboard) -> str:
    """List each signature once, with its pairs unless it is that of all."""
    ranked = [pair for pair in board.languages if pair.comparisons]
    pairs: dict[str, list[str]] = {}
    for pair in ranked:
        for ranking in pair.comparisons:
            pairs.setdefault(ranking.signature, []).append(pair.name)
    return "\n".join(
        signature if len(own) == len(ranked) else f"{join_names(own, most=40)}: {signature}"
        for signature, own in pairs.items()
    )
