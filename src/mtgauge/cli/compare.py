from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from mtgauge.cli import STUDY_FILE
from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.analysis import AnalysisOptions, analysis_options
from mtgauge.cli.options.comparing import Comparing, comparing_options
from mtgauge.cli.options.exports import Exports, export_options
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.human import Human, human_and_scorecard_options
from mtgauge.cli.options.measures import (
    Measures,
    measure_options,
    post_edit_option,
)
from mtgauge.cli.options.significance import significance_options
from mtgauge.cli.output import Output, fail_gate, output_options, report_option
from mtgauge.cli.session import say
from mtgauge.comparison import Comparison
from mtgauge.comparison.cautions import check_gate_can_fail
from mtgauge.comparison.tables import comparison_blocks, flat_comparison_table
from mtgauge.exceptions import LanguageError
from mtgauge.feedback import note
from mtgauge.phrases import join_names
from mtgauge.stats.ranks import TESTS, Significance
from mtgauge.testsets.files import Files

if TYPE_CHECKING:
    from mtgauge.suites.results import SuiteResult


@click.command(
    "compare", cls=GroupedCommand, short_help="Rank systems, and say which differences are real."
)
@file_options
@measure_options
@post_edit_option
@human_and_scorecard_options
@comparing_options
@significance_options(TESTS, resamples="5,000")
@click.option(
    "--by", type=click.Choice(["domain"]), help="Also give a ranking and a verdict for each domain."
)
@click.option(
    "--adaptive", is_flag=True,
    help="With the first metric, score only the outputs that are needed to find the best system.",
)  # fmt: skip
@click.option(
    "--budget", type=click.IntRange(1), metavar="N",
    help="With --adaptive, score at most this many outputs, of all systems together.",
)  # fmt: skip
@report_option("the errors and the segments")
@click.option(
    "--suite", "suites", multiple=True, metavar="SUITE=SYSTEM",
    help="Add a test suite to the report, with a file or folder of the systems' translations "
    "of it. Repeat it for several.",
)  # fmt: skip
@export_options(
    "the ranking, or the curve of checkpoints", ["ranking", "checkpoints"], compares=True
)
@analysis_options
@output_options
def command(
    files: Files,
    measures: Measures,
    human: Human,
    output: Output,
    post_edits: tuple[str, ...],
    comparing: Comparing,
    significance: Significance,
    by: str | None,
    adaptive: bool,
    budget: int | None,
    report: str | None,
    exports: Exports,
    suites: tuple[str, ...],
    analysis: AnalysisOptions,
) -> None:
    """Rank the systems, test their differences, and say which is best.

    Each SYSTEM is a file of outputs with one segment a line, NAME=FILE, a folder of such files, or
    - for standard input. The verdict goes by people's judgments if you give any, and else by the
    first metric.

    \b
    Examples:
      mtgauge compare systems/ -r reference.txt
      mtgauge compare systems/ -r reference.txt -s source.txt --report report.html
      mtgauge compare systems/ -r reference.txt --human ratings.csv
      mtgauge compare systems/ -r reference.txt --table results.tex --plot ranking.pdf
      mtgauge compare old.txt new.txt -r reference.txt --baseline old --fail-if-worse
    """
    if adaptive and measures.dry_run:
        note("A dry run counts every output. --adaptive scores fewer, and at most --budget.")
    results = _run_suites(suites, report, files.encoding, significance)
    try:
        if Path(STUDY_FILE).exists():
            _refuse_listed_pairs()
        study = measures.read(
            files, needs_systems=not human.judgments, pools=False, post_edits=post_edits,
            **human.reading,
        )  # fmt: skip
    except LanguageError:
        if files.language or by or results or adaptive or budget or exports.plot_kind:
            raise
        from mtgauge.cli import leaderboard

        note("There are several language pairs, so this is mtgauge leaderboard. -l picks one.")
        arguments = post_edits, comparing, significance, report, exports, analysis
        return leaderboard.run(files, measures, human, output, *arguments)
    people = human.scores_of(study)
    # First, so that a bad glossary shows before a long scoring.
    wants_analysis = report is not None and study.systems
    found = analysis.run(study, files, measures.normalize) if wants_analysis else None
    metrics = list(measures.metrics) or None
    if report is not None and not study.corpus.references and not comparing.fail_if_worse:
        metrics = metrics or []  # a report has checks to show even with nothing to score by
    result = study.compare(
        metrics,
        scores=study.scores | people,
        significance=significance,
        adaptive=adaptive,
        budget=budget,
        by=by,
        **comparing.keywords,
        **measures.keywords,
    )
    if comparing.fail_if_worse:
        check_gate_can_fail(result.comparisons, result.method, study.segments)
    if report is not None:
        from mtgauge.report import write_report

        write_report(
            result,
            report,
            found,
            judgments=study.judgments,
            weights=human.ratings.error_weights,
            suites=results,
            title=exports.title,
            all_segments=exports.all_segments,
        )
        say(f"Wrote the report to {report}")
    exports.write(result)
    output.emit(
        data=result.to_dict,
        blocks=lambda: comparison_blocks(result, pairs=comparing.pairs),
        flat=lambda: [flat_comparison_table(result, pairs=comparing.pairs), result.verdict],
    )
    if comparing.fail_if_worse:
        fail_gate([_failure(result, *worse) for worse in result.worse_than_baseline()])
    return None


def _refuse_listed_pairs() -> None:
    from mtgauge.cli.study_file import listed_pairs

    if pairs := listed_pairs():
        names = join_names(pair["language"] for pair in pairs)
        raise LanguageError(f"{STUDY_FILE} lists {names}. Choose one with -l.")


def _failure(result: Comparison, system: str, metric: str) -> str:
    baseline = result.method.baseline
    margin = next(ranking.margin for ranking in result.comparisons if ranking.label == metric)
    if margin is None:
        return f"{system} is significantly worse than {baseline} by {metric}."
    return (
        f"By {metric}, {system} may be worse than {baseline} by the margin of {margin:g} or more."
    )


def _run_suites(
    arguments: Sequence[str], report: str | None, encoding: str | None, options: Significance
) -> "list[SuiteResult]":
    source = click.get_current_context().get_parameter_source("suites")
    if report is None and source is ParameterSource.COMMANDLINE:
        raise click.UsageError("--suite is for the report. Add --report, or use mtgauge suite run.")
    if report is None or not arguments:
        return []
    from mtgauge import suites
    from mtgauge.suites.reading import read_outputs

    systems: dict[str, list[str]] = {}
    for argument in arguments:
        name, _, system = argument.partition("=")
        if not system:
            raise click.UsageError(f"--suite {argument} needs its translations: {name}=FOLDER.")
        systems.setdefault(name, []).append(system)
    read = {name: suites.read_suite(name, encoding=encoding) for name in systems}
    options = replace(options, test=None)  # a suite has a test of its own
    return [
        suites.run(suite, read_outputs(systems[name], suite, encoding)[1], significance=options)
        for name, suite in read.items()
    ]
