"""A leaderboard as one HTML file: a heat map of systems by pairs, and each pair's report."""

import base64
import gzip
from collections.abc import Mapping, Sequence
from os import PathLike

from mtgauge.analysis import Analysis
from mtgauge.comparison import Comparison
from mtgauge.leaderboards import tables
from mtgauge.leaderboards.results import Leaderboard, PairResult
from mtgauge.phrases import format_count
from mtgauge.render.tables import Cell, Number, Table
from mtgauge.report import report_page
from mtgauge.report.blocks import Copyable, Fold, HeatMap, Lead, Notes, PairReports, Part, Switch
from mtgauge.report.browser import MOST_CHARACTERS
from mtgauge.report.page import write_page
from mtgauge.study import Study

_WHOLE_REPORTS = 6  # with more pairs than this, each one's share of segments shrinks
_WIDE = 12  # pairs; report.css then draws smaller cells
_MOST_OPEN_WARNINGS = 5


def pack_report(
    comparison: Comparison, pairs: int, analysis: Analysis | None = None, study: Study | None = None
) -> str:
    """Make the report of one of so many `pairs`, compressed for a place in the page."""
    page = report_page(
        comparison,
        analysis,
        judgments=study.judgments if study else None,
        weights=study.error_weights if study else None,
        most_characters=MOST_CHARACTERS * min(pairs, _WHOLE_REPORTS) // pairs,
    )
    return base64.b64encode(gzip.compress(page, compresslevel=6, mtime=0)).decode()


def write_leaderboard(
    board: Leaderboard, pages: Mapping[str, str], path: str | PathLike[str]
) -> None:
    ranked = [pair for pair in board.languages if pair.main]
    sections: dict[str, list[Part]] = {
        "Verdict": [Lead(board.verdict), *_warnings(board)],
        "Systems by pairs": [
            f"{tables.TOP_KEY} A darker cell is better than the others of its pair. Select a pair "
            "for its full report.",
            Switch("Show", {own.title: [own] for own in _heat_maps(board, ranked)}),
        ],
        "Overall": [tables.OVERALL_KEY, tables.overall_table(board)],
        "Each pair": [PairReports({pair.name: pair.verdict for pair in board.languages}, pages)],
        "Methods": [
            f"{tables.describe_tests(board)} {tables.AUTORANK_KEY} A mean is given for a metric "
            "whose options are the same in every pair, and for a system that entered them all.",
            Copyable(tables.signatures(board), is_code=True),
        ],
    }
    systems = format_count(len(board.overall), "system")
    write_page(
        sections, f"{systems} in {format_count(len(board.languages), 'language pair')}", path
    )


def _warnings(board: Leaderboard) -> list[Part]:
    if not board.warnings:
        return []
    notes = Notes("Bear in mind", board.warnings)
    is_short = len(board.warnings) <= _MOST_OPEN_WARNINGS
    return [notes if is_short else Fold(format_count(len(board.warnings), "warning"), [notes])]


def _heat_maps(board: Leaderboard, pairs: Sequence[PairResult]) -> list[HeatMap]:
    """Draw the verdicts' measure first, then each other metric, and last AutoRank."""
    signs = {
        own.metric: 1 if own.higher_is_better else -1 for pair in pairs for own in pair.comparisons
    }
    main = [pair.main.metric for pair in pairs if pair.main]
    maps = [_heat_map(tables.scores_table(board, pairs), [signs[metric] for metric in main])]
    maps += [
        _heat_map(tables.scores_table(board, pairs, metric), [sign] * len(pairs))
        for metric, sign in signs.items()
        if {metric} != set(main)
    ]
    if tables.has_autorank(board):
        maps.append(_heat_map(tables.autorank_table(board, pairs), [-1] * len(pairs)))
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
    return HeatMap(table.columns, rows, table.title, shades=shades)


def _shorter(cell: Cell) -> Cell:
    """Keep three digits, so that thirty pairs fit side by side."""
    if isinstance(cell, str) or cell.value is None:
        return cell
    digits = f"{cell.value:.{3 if abs(cell.value) < 1 else 1}f}".replace(
        "0.", ".", abs(cell.value) < 1
    )
    return Number(cell.value, digits + "*" * cell.shown.endswith("*"))
