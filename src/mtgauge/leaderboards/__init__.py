"""Leaderboards: the systems compared in each of several language pairs, and over them all."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from mtgauge.analysis.glossary import read_glossary
from mtgauge.comparison import Comparison
from mtgauge.exceptions import check_type
from mtgauge.feedback import recorded_warnings
from mtgauge.io.frames import takes_frames
from mtgauge.leaderboards.acceptance import Requirements
from mtgauge.leaderboards.results import Leaderboard, Overall, PairResult
from mtgauge.leaderboards.running import Hooks, run_leaderboard
from mtgauge.leaderboards.summary import pair_result, summarize
from mtgauge.metric import Metric
from mtgauge.scoring import Execution
from mtgauge.scoring.run import as_list
from mtgauge.stats.ranks import Significance
from mtgauge.study import NamedFiles, read_arguments

__all__ = ["Leaderboard", "Overall", "PairResult", "leaderboard"]


@takes_frames
def leaderboard(
    systems: NamedFiles | Mapping[str, Comparison] = (),
    references: NamedFiles = (),
    metrics: str | Metric | Iterable[str | Metric] | None = None,
    *,
    baseline: str | None = None,
    significance: Significance | None = None,
    combine: bool = False,
    margin: float | Mapping[str, float] | None = None,
    normalize: str | None = None,
    execution: Execution | None = None,
    report: str | PathLike[str] | None = None,
    title: str | None = None,
    all_segments: bool = False,
    glossary: str | PathLike[str] | None = None,
    fail_on: Iterable[str] = (),
    **options: Any,
) -> Leaderboard:
    """Compare the systems in each language pair, and sum up the results over the pairs.

    `systems`, `references` and `options` name the files and say how to read them, as for `load`.
    For texts that are in memory, `systems` may instead map each language to its result of
    `compare`. `metrics` and the arguments from `baseline` to `execution` are as for `compare`.

    `report` names an HTML file to write, with `title` and `all_segments` as for `write_report`.
    With a `glossary` file, or the names of checks to `fail_on`, each system also gets a pass or a
    fail in each pair.
    """
    if isinstance(systems, Mapping) and any(isinstance(c, Comparison) for c in systems.values()):
        return _of_comparisons(systems, report, title, all_segments)
    files, listed = read_arguments(systems, references, options)
    terms = read_glossary(str(glossary), files.layout) if glossary else None
    required = Requirements(terms, [fail_on] if isinstance(fail_on, str) else list(fail_on))
    return run_leaderboard(
        files, listed, as_list(metrics or ()),
        report=report, baseline=baseline, significance=significance, combine=combine,
        margin=margin, normalize=normalize, execution=execution, title=title,
        all_segments=all_segments, hooks=Hooks(requirements=required),
    )  # fmt: skip


def _of_comparisons(
    given: Mapping[str, Any],
    report: str | PathLike[str] | None,
    title: str | None,
    all_segments: bool,
) -> Leaderboard:
    for comparison in given.values():
        check_type(comparison, Comparison, "Give the result of mtgauge.compare for each language.")
    with recorded_warnings() as warnings:
        result = summarize([pair_result(name, own) for name, own in given.items()], warnings)
    if report is not None:
        from mtgauge.leaderboards.report import pack_report, write_leaderboard

        pages = {
            name: pack_report(own, len(given), title=title, all_segments=all_segments)
            for name, own in given.items()
        }
        write_leaderboard(result, pages, report, title)
    return result
