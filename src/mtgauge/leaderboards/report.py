"""A leaderboard as one HTML file: a heat map of systems by pairs, and each pair's report."""

import base64
import gzip
import math
from collections.abc import Mapping
from os import PathLike

from mtgauge.analysis import Analysis
from mtgauge.comparison import Comparison
from mtgauge.leaderboards import tables
from mtgauge.leaderboards.results import Leaderboard
from mtgauge.phrases import format_count
from mtgauge.report import report_page
from mtgauge.report.blocks import Copyable, Fold, Lead, PairReports, Part, Switch, warning_notes
from mtgauge.report.methods import describe_usage
from mtgauge.report.page import write_page
from mtgauge.study import Study
from mtgauge.usage import Usage

_WHOLE_REPORTS = 6  # with more pairs than this, each one's share of segments shrinks
_MOST_OPEN_WARNINGS = 5


def pack_report(
    comparison: Comparison,
    pairs: int,
    analysis: Analysis | None = None,
    study: Study | None = None,
    *,
    title: str | None = None,
    all_segments: bool = False,
) -> str:
    """Make the report of one of so many `pairs`, compressed for a place in the page."""
    page = report_page(
        comparison,
        analysis,
        judgments=study.judgments if study else None,
        weights=study.error_weights if study else None,
        title=title,
        share=math.inf if all_segments else min(pairs, _WHOLE_REPORTS) / pairs,
        tells_usage=study is None,  # in a run, a pair's totals would include the pairs before it
    )
    return base64.b64encode(gzip.compress(page, compresslevel=6, mtime=0)).decode()


def write_leaderboard(
    board: Leaderboard,
    pages: Mapping[str, str],
    path: str | PathLike[str],
    title: str | None = None,
    usage: Usage | None = None,
) -> None:
    sections: dict[str, list[Part]] = {
        "Verdict": [Lead(board.verdict), *_warnings(board)],
        "Systems by pairs": [
            f"{tables.TOP_KEY} A darker cell is better than the others of its pair. Select a pair "
            "for its full report.",
            Switch("Show", {own.title: [own] for own in tables.heat_maps(board)}),
        ],
        "Pass or fail": list(tables.acceptance_tables(board)),
        "Overall": [tables.OVERALL_KEY, tables.overall_table(board)],
        "Each pair": [PairReports({pair.name: pair.verdict for pair in board.languages}, pages)],
        "Methods": [
            f"{tables.describe_tests(board)} {tables.AUTORANK_KEY} A mean is given for a metric "
            "whose options are the same in every pair, and for a system that entered them all.",
            Copyable(tables.signatures(board), is_code=True),
            *describe_usage(usage),
            Fold("A table for a paper", tables.paper_tables(board)),
        ],
    }
    systems = format_count(len(board.overall), "system")
    subject = f"{systems} in {format_count(len(board.languages), 'language pair')}"
    write_page(sections, subject, path, title)


def _warnings(board: Leaderboard) -> list[Part]:
    notes, count = warning_notes(board.warnings), len(board.warnings)
    return notes if count <= _MOST_OPEN_WARNINGS else [Fold(format_count(count, "warning"), notes)]
