"""The report: one HTML file that needs nothing else."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING

from mtgauge.analysis import Analysis, errors
from mtgauge.comparison import Comparison
from mtgauge.exceptions import check_type
from mtgauge.human.measures import check_judgments
from mtgauge.judgments import Judgments
from mtgauge.report.browser import browser_data
from mtgauge.report.data import ReportData
from mtgauge.report.methods import describe_data
from mtgauge.report.page import render_page, save_page
from mtgauge.report.sections import SECTIONS

if TYPE_CHECKING:
    from mtgauge.suites.results import SuiteResult

__all__ = ["write_report"]


def write_report(
    comparison: Comparison,
    path: str | PathLike[str],
    analysis: Analysis | None = None,
    *,
    judgments: Judgments | None = None,
    weights: Mapping[str, float] | None = None,
    suites: "Iterable[SuiteResult]" = (),
    title: str | None = None,
    all_segments: bool = False,
) -> None:
    """Write a comparison's report to `path`, as one HTML file that opens offline.

    `analysis` is the result of `errors` on the same texts; by default that is run with its usual
    options. `judgments` add what people said of the outputs, and `weights` say what their marked
    errors cost. `suites` are results of `mtgauge.suites.run`. The report holds only a sample of a
    large test set, unless `all_segments` is true.
    """
    page = report_page(
        comparison, analysis, judgments=judgments, weights=weights, suites=suites, title=title,
        share=math.inf if all_segments else 1,
    )  # fmt: skip
    save_page(page, path)


def report_page(
    comparison: Comparison,
    analysis: Analysis | None = None,
    *,
    judgments: Judgments | None = None,
    weights: Mapping[str, float] | None = None,
    suites: "Iterable[SuiteResult]" = (),
    title: str | None = None,
    share: float = 1,
    tells_usage: bool = True,
) -> bytes:
    """Make the page that `write_report` writes. It gets this `share` of the room for segments."""
    check_type(comparison, Comparison, "Give the result of mtgauge.compare.")
    if judgments is not None:
        check_judgments(judgments)
    if analysis is None and comparison.outputs:
        analysis = errors(comparison.outputs, comparison.corpus, normalize=comparison.normalize)
    report = ReportData(comparison, analysis, judgments, weights or {}, list(suites), tells_usage)
    if analysis is not None:
        best_first = {name: analysis.systems[name] for name in report.systems}
        report = replace(report, analysis=replace(analysis, systems=best_first))
    titles = {"People": report.marked_by.removeprefix("a ").capitalize()}
    sections = {titles.get(name, name): build(report) for name, build in SECTIONS.items()}
    data = partial(browser_data, report, share) if analysis else None
    return render_page(sections, describe_data(comparison), data, title)
