import click

from mtgauge.analysis import Analysis
from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options import together
from mtgauge.cli.options.analysis import AnalysisOptions, analysis_options, fail_on_option
from mtgauge.cli.options.comparing import Comparing, comparing_options
from mtgauge.cli.options.exports import Exports, export_options
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.human import Human, human_and_scorecard_options
from mtgauge.cli.options.measures import Measures, measure_options, post_edit_option
from mtgauge.cli.options.significance import significance_options
from mtgauge.cli.output import Output, fail_gate, output_options, report_option
from mtgauge.cli.session import say
from mtgauge.cli.study_file import listed_pairs
from mtgauge.comparison import Comparison
from mtgauge.comparison.cautions import check_gate_can_fail
from mtgauge.exceptions import InputError
from mtgauge.leaderboards.acceptance import Requirements
from mtgauge.leaderboards.running import Hooks, each_study, run_leaderboard
from mtgauge.leaderboards.tables import (
    acceptance_tables,
    flat_tables,
    leaderboard_blocks,
    overall_table,
)
from mtgauge.phrases import join_names
from mtgauge.stats.ranks import TESTS, Significance
from mtgauge.study import Study
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files


def run(
    files: Files,
    measures: Measures,
    human: Human,
    output: Output,
    post_edits: tuple[str, ...],
    comparing: Comparing,
    significance: Significance,
    report: str | None,
    exports: Exports,
    analysis: AnalysisOptions,
    gates: tuple[str, ...] = (),
) -> None:
    """Compare the systems in each of several language pairs, and say which to use where.

    Each SYSTEM is a file or a folder of outputs. The pairs are found in the names of files and
    folders, in a table's rows, sheets or titles, in XLIFF, TMX and WMT files, or in mtgauge.toml. A
    system may skip some pairs.

    \b
    Examples:
      mtgauge leaderboard Alpha/ Beta/ -r references/ --report report.html
      mtgauge leaderboard Alpha/ Beta/ -r references/ --glossary terms.tbx -o locales.xlsx
      mtgauge leaderboard -t engines.xlsx
      mtgauge leaderboard --scores automatic_scores/ --combine --table results.tex
      mtgauge leaderboard old/ new/ -r references/ --baseline old --fail-if-worse
    """
    listed = listed_pairs()
    if not (listed or files.systems or files.test_set or measures.scores or human.judgments):
        raise click.UsageError("Name at least one SYSTEM: a file or a folder of outputs.")

    def check_gate(study: Study, result: Comparison) -> None:
        if comparing.fail_if_worse and result.method.baseline:
            check_gate_can_fail(result.comparisons, result.method, study.segments)

    def analyse(study: Study) -> Analysis | None:
        if not study.systems:
            return None
        return analysis.run(study, files, measures.normalize, is_one_of_several=True)

    own = StudyFiles(**vars(files), scores=measures.scores, post_edits=post_edits, **human.reading)
    if measures.dry_run:
        measures.end_dry_run(each_study(own, listed, measures.metrics))
    board = run_leaderboard(
        own,
        listed,
        measures.metrics,
        report=report,
        title=exports.title,
        all_segments=exports.all_segments,
        hooks=Hooks(
            human.scores_of,
            analyse,
            check_gate,
            Requirements(analysis.read_glossary(files), gates),
        ),
        significance=significance,
        **comparing.keywords,
        **measures.keywords,
    )
    if report is not None:
        say(f"Wrote the report to {report}")
    exports.write(board)
    summary = [*acceptance_tables(board), overall_table(board)] if output.format == "xlsx" else []
    output.emit(
        data=board.to_dict,
        blocks=lambda: leaderboard_blocks(board, pairs=comparing.pairs),
        flat=lambda: [*summary, *flat_tables(board), board.verdict],
    )
    # A gate must not pass over what it could not test.
    is_strict = comparing.fail_if_worse or bool(gates)
    if broken := [p.name for p in board.languages if p.is_broken or (is_strict and not p.main)]:
        raise InputError(f"{join_names(broken)} could not be ranked. The warnings say why.")
    failures = [regression.message for regression in board.regressions if comparing.fail_if_worse]
    failures += [
        f"{own.system} in {pair.name}: {'; '.join(own.reasons)}."
        for pair in board.languages
        for own in pair.acceptance
        if gates and any(own.flagged.values())
    ]
    fail_gate(failures)


command = click.command(
    "leaderboard", cls=GroupedCommand, short_help="Compare systems in many language pairs at once."
)(
    together(
        file_options,
        measure_options,
        post_edit_option,
        human_and_scorecard_options,
        comparing_options,
        significance_options(TESTS, resamples="5,000"),
        report_option("a heat map and each pair's report"),
        export_options("the heat map", compares=True),
        analysis_options,
        fail_on_option,
        output_options,
    )(run)
)
