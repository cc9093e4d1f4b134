from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from mtgauge import human
from mtgauge.cli.help import GroupedCommands
from mtgauge.cli.options import Decorator, family, seed_option, together
from mtgauge.cli.options.exports import Exports, export_options
from mtgauge.cli.options.files import (
    documents_option,
    label_options,
    language_option,
    layout_options,
    score_options,
)
from mtgauge.cli.options.human import (
    Ratings,
    Scoring,
    ratings_options,
    scorecard_options,
    scoring_options,
    unconfirmed_option,
    unlisted_option,
)
from mtgauge.cli.options.significance import significance_options
from mtgauge.cli.output import Output, fail_gate, output_options
from mtgauge.cli.paths import NEW_FILE, check_targets
from mtgauge.cli.session import say
from mtgauge.exceptions import LanguageError
from mtgauge.feedback import warn
from mtgauge.human import tables
from mtgauge.human.formats.post_edits import from_post_edits, only_confirmed
from mtgauge.human.formats.writing import write_judgments
from mtgauge.human.procedures import RANK_TESTS
from mtgauge.human.ranking import PROCEDURES
from mtgauge.human.scorecard_tables import flat_scorecard_blocks, scorecard_blocks
from mtgauge.io.files import files_in, is_folder, name_files
from mtgauge.io.multilingual import parsing_once
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count, join_names
from mtgauge.stats.ranks import TESTS, Significance
from mtgauge.study.files import StudyFiles, excluding_in_any_pair, parse_weights
from mtgauge.testsets.files import Files
from mtgauge.testsets.pairs import Pairs
from mtgauge.testsets.post_edits import system_and_path


@dataclass(frozen=True, kw_only=True)
class Judged(Files):
    """The files of judgments, and what else is known of their segments."""

    judgments: tuple[str, ...]
    post_edits: tuple[str, ...]
    ratings: Ratings

    def read_judgments(self) -> Judgments:
        files = self._files()
        if files.post_edits:  # the arguments are then outputs
            return self._read_pair(files)
        try:
            return files.read_one_pair(self._read_pair, pools=False)
        except LanguageError as error:
            if files.language:
                raise
            # If only the paths differ, 0.1 took the files together.
            judgments = self._read_pair(files)
            warn(
                f"The files seem to be of {join_names(error.pairs.values())}, and are taken "
                "together. Choose one pair with -l."
            )
            return judgments

    def read_each_language(self, *, review_forms: bool = False) -> list[Judgments]:
        """Read the judgments of each language pair that the files or their paths state."""
        files = self._files()
        # A pipe can be read only once, so it is of one pair.
        if all(Path(path).is_file() or is_folder(path) for path in files.judgments):
            with parsing_once(), excluding_in_any_pair(files.exclude_rater):
                if (pairs := Pairs(files)).found:
                    return [
                        replace(self._read_pair(pairs.files_of(code), review_forms), language=name)
                        for code, name in pairs.wanted().items()
                    ]
        paths = [path for given in files.judgments for path in files_in(given)]
        return [self._read_pair(replace(files, judgments=paths), review_forms)]

    def _files(self) -> StudyFiles:
        given = {name: value for name, value in vars(self).items() if name != "ratings"}
        return StudyFiles(**given, **vars(self.ratings))

    def _read_pair(self, files: StudyFiles, review_forms: bool = False) -> Judgments:
        # With post-edits in files of their own, the arguments are the outputs that were edited.
        systems = [*files.judgments, *files.systems] if files.post_edits else files.systems
        layout = replace(files.layout, sheet=None)
        texts = Files(
            systems=systems, source=files.source, documents=files.documents, **vars(layout)
        )
        try:
            inputs = texts.read()
        except LanguageError:  # only then, as the judgments may spell their pair otherwise
            if not files.language:
                raise
            inputs = replace(texts, language=files.language).read()
        if files.post_edits:
            edited = from_post_edits(inputs, files.read_post_edits(inputs), files.language)
            outputs = name_files(systems)
            paths = {name: [outputs.get(name, "")] for name in inputs.systems}
            for system, path in (system_and_path(own, list(paths)) for own in files.post_edits):
                paths[system].append(path)
            aligned = files.align(edited, inputs)
            return only_confirmed(aligned, paths, layout, unconfirmed=files.unconfirmed)
        judgments = files.read_judgments(inputs, review_forms=review_forms)
        # The study file's directions may be for its --scores, which these commands do not read.
        origin = click.get_current_context().get_parameter_source
        if ParameterSource.COMMANDLINE in map(origin, ("lower_is_better", "higher_is_better")):
            files.check_directions({}, judgments)
        return judgments


_JUDGED = together(
    click.argument("judgments", nargs=-1, required=True, metavar="FILE..."),
    click.option(
        "--system", "systems", multiple=True, metavar="[NAME=]FILE",
        help="A system's outputs, or a folder of them, for judgments that lack the texts. "
        "Repeat for several.",
    ),
    click.option(
        "--post-edit", "post_edits", multiple=True, metavar="[SYSTEM=]FILE",
        help="A post-edited text. The arguments are then the outputs that were edited. Repeat for "
        "several.",
    ),
    *(documents_option, language_option, layout_options, label_options, score_options),
)  # fmt: skip


def judged_options(*extra: Decorator) -> Decorator:
    """Add the files of judgments and their options. `extra` are as for `ratings_options`."""
    return family("judged", Judged, _JUDGED, ratings_options(*extra))


@click.group(
    "human",
    cls=GroupedCommands,
    short_help="Rankings, scorecards, effort and agreement from human judgments.",
)
def command() -> None:
    """Analyse human judgments.

    Each FILE of these commands is a campaign, MQM TSV, an Appraise export, one of WMT's files, or
    any table with the columns system, segment, rater and a score, a rank or criteria.

    \b
    Example:
      mtgauge human rank ratings.csv
    """


@command.command(short_help="Rank the systems, and say which differences are real.")
@judged_options(unlisted_option, unconfirmed_option)
@click.option(
    "--procedure", type=click.Choice(PROCEDURES), default="default", metavar="NAME",
    help="Rank by the rules of a published table: wmt21-da, appraise, wmt24-esa or trueskill. "
    "Rankings also allow expected-wins, share-of-wins and bradley-terry.",
)  # fmt: skip
@scoring_options
@click.option(
    "--average", type=click.Choice(["segments", "domains"]), default="segments",
    help="What counts equally in a system's score. [default: segments]",
)  # fmt: skip
@significance_options(
    [*TESTS, *RANK_TESTS],
    resamples="5,000; rankings 1,000",
)
@click.option("--pairs", is_flag=True, help="Show the test of every pair too.")
@export_options("the ranking with its intervals")
@output_options
def rank(
    judged: Judged,
    scoring: Scoring,
    output: Output,
    significance: Significance,
    pairs: bool,
    exports: Exports,
    **choices: Any,
) -> None:
    """Rank the systems by the scores, marked errors, rankings or post-edits in each FILE.

    \b
    Examples:
      mtgauge human rank ratings.csv
      mtgauge human rank ratings.csv --purpose publishing
      mtgauge human rank wave2.csv -l en-hi --documents documents.tsv --procedure wmt24-esa
    """
    judgments = judged.read_judgments()
    chosen = judged.ratings.chosen
    result = human.rank(judgments, significance=significance, **chosen, **vars(scoring), **choices)
    judged.ratings.warn_of_raters(judgments)
    exports.write(result)
    output.emit(
        data=result.to_dict,
        blocks=lambda: [*tables.ranking_blocks(result, pairs=pairs), result.verdict],
        flat=lambda: tables.flat_ranking_blocks(result, pairs=pairs),
    )


@command.command(short_help="Count the marked errors, by word, span, category and cause.")
@judged_options(unlisted_option)
@output_options
def errors(judged: Judged, output: Output) -> None:
    """Count the errors that raters marked in each FILE of judgments.

    \b
    Example:
      mtgauge human errors mqm.tsv --error-weight major=1 --error-weight minor=0.1
    """
    try:
        languages = [judged.read_judgments()]
    except LanguageError:
        languages = judged.read_each_language()
    results = [human.errors(judgments, **judged.ratings.chosen) for judgments in languages]
    result = replace(results[0], systems=[own for each in results for own in each.systems])
    output.emit(data=result.to_dict, blocks=lambda: tables.error_blocks(result))


@command.command(short_help="Give an MQM score and a pass or fail, from marked errors.")
@judged_options(unlisted_option, scorecard_options)
@click.option(
    "-s", "--source", metavar="FILE", help="Count the reviewed words in this source text."
)
@click.option(
    "--category-weight", "category_weights", multiple=True, metavar="CATEGORY=N",
    callback=lambda _, __, texts: parse_weights(texts, "--category-weight"),
    help="Multiply the points of a category's errors, as in terminology=2; repeatable.",
)  # fmt: skip
@click.option("--allow-critical", is_flag=True, help="Let a card with a critical error pass.")
@click.option(
    "--calibrate", type=click.FloatRange(0, 100, max_open=True), metavar="SCORE",
    help="Add a calibrated score, on a scale whose pass mark is this, such as 90.",
)  # fmt: skip
@click.option("--fail-unless-passed", is_flag=True, help="Exit with 1 if any card fails.")
@output_options
def scorecard(judged: Judged, output: Output, fail_unless_passed: bool, **model: Any) -> None:
    """Give each system in each locale an MQM score out of 100, and a pass or a fail.

    Each FILE is a review form, any other file of marked errors, or a folder of them. The score is
    100 less the penalty points for each 100 words reviewed. A form that names no system is named
    after its file.

    \b
    Examples:
      mtgauge human scorecard review.xlsx
      mtgauge human scorecard Alpha.csv Beta.csv --words 1200 --pass-at 98
      mtgauge human scorecard reviews/ -o scorecards.xlsx --fail-unless-passed
    """
    languages = judged.read_each_language(review_forms=True)
    result = human.scorecard(languages, **judged.ratings.chosen, **model)
    output.emit(
        data=result.to_dict,
        blocks=lambda: scorecard_blocks(result),
        flat=lambda: flat_scorecard_blocks(result, is_workbook=output.format == "xlsx"),
    )
    fail_gate(result.failures if fail_unless_passed else [])


@command.command(short_help="HTER, time and kinds of edit, from post-edits.")
@judged_options(unconfirmed_option)
@click.option("--segments", is_flag=True, help="Give a row for each segment too.")
@output_options
def effort(judged: Judged, output: Output, segments: bool) -> None:
    """Measure the work of post-editing: HTER, time and the kinds of edit.

    Each FILE holds post-edits beside their outputs or, with --post-edit, the outputs alone. In
    XLIFF, only confirmed machine translation counts for HTER, and the other segments are shown by
    class.

    \b
    Examples:
      mtgauge human effort job.mxliff
      mtgauge human effort mt.txt --post-edit edited.txt
    """
    result = human.effort(judged.read_judgments(), criterion=judged.ratings.criterion)
    by_segment = [tables.segment_effort_table(result, texts=True)] if segments else []
    is_one_table = segments and output.format == "tsv"
    output.emit(
        data=lambda: result.to_dict(segments=segments),
        blocks=lambda: tables.effort_blocks(result, segments=segments),
        flat=lambda: by_segment if is_one_table else [*tables.effort_blocks(result), *by_segment],
    )


@command.command(short_help="Agreement between raters, and within a rater.")
@judged_options(unlisted_option, unconfirmed_option)
@click.option("--by", type=click.Choice(["rater"]), help="Show each rater's agreement too.")
@seed_option
@output_options
def agreement(judged: Judged, output: Output, by: str | None, seed: int) -> None:
    """Measure how far the raters in each FILE agree, on the items that several of them judged.

    \b
    Example:
      mtgauge human agreement ratings.csv --by rater
    """
    result = human.agreement(judged.read_judgments(), seed=seed, **judged.ratings.chosen)
    output.emit(
        data=result.to_dict,
        blocks=lambda: tables.agreement_blocks(result, by_rater=bool(by)),
        flat=lambda: tables.flat_agreement_blocks(result, by_rater=bool(by)),
    )


@command.command(short_help="Test the raters on control items, and flag careless ones.")
@judged_options(unconfirmed_option)
@output_options
def raters(judged: Judged, output: Output) -> None:
    """Check the raters in each FILE for failed controls, and constant, rushed or outlying answers.

    \b
    Example:
      mtgauge human raters ratings.csv
    """
    result = human.raters(judged.read_judgments(), **judged.ratings.chosen)
    output.emit(data=result.to_dict, blocks=lambda: tables.rater_blocks(result))


@command.command(short_help="Write judgments in our format, as a table or as MQM TSV.")
@judged_options(unlisted_option, unconfirmed_option)
@click.option(
    "-o", "--output", required=True, type=NEW_FILE, metavar="FILE",
    help="The file to write. It ends in .jsonl (our format), .csv, .xlsx or .tsv (MQM).",
)  # fmt: skip
def convert(judged: Judged, output: str) -> None:
    """Write the judgments of each FILE into one file, in the format that its name shows.

    \b
    Example:
      mtgauge human convert ratings.csv -o ratings.jsonl
    """
    check_targets()
    judgments = judged.read_judgments()
    if criterion := judged.ratings.criterion:
        judgments = judgments.where(lambda row: row.criterion == criterion.lower())
    write_judgments(judgments, output)
    say(f"Wrote {format_count(len(judgments), 'judgment')} to {output}")
