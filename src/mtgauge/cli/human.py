from dataclasses import dataclass, replace
from typing import Any

import click
from click.core import ParameterSource

from mtgauge import human
from mtgauge.cli.options import family, seed_option
from mtgauge.cli.options.exports import Exports, export_options
from mtgauge.cli.options.files import (
    documents_option,
    label_options,
    language_option,
    layout_options,
    score_options,
)
from mtgauge.cli.options.human import Ratings, Scoring, ratings_options, scoring_options
from mtgauge.cli.options.significance import significance_options
from mtgauge.cli.output import Output, output_options
from mtgauge.cli.paths import NEW_FILE, check_targets
from mtgauge.cli.session import say
from mtgauge.human import tables
from mtgauge.human.formats.post_edits import from_post_edits
from mtgauge.human.formats.writing import write_judgments
from mtgauge.human.procedures import RANK_TESTS
from mtgauge.human.ranking import PROCEDURES
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count
from mtgauge.stats.ranks import TESTS, Significance
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files


@dataclass(frozen=True, kw_only=True)
class Judged(Files):
    """The files of judgments, and what else is known of their segments."""

    judgments: tuple[str, ...]
    post_edits: tuple[str, ...]
    ratings: Ratings

    def read_judgments(self) -> Judgments:
        given = {name: value for name, value in vars(self).items() if name != "ratings"}
        files = StudyFiles(**given, **vars(self.ratings))
        # With post-edits in files of their own, the arguments are the outputs that were edited.
        systems = [*self.judgments, *self.systems] if self.post_edits else self.systems
        layout = vars(replace(self.layout, sheet=None))
        inputs = Files(systems=systems, documents=self.documents, **layout).read()
        if self.post_edits:
            edited = from_post_edits(inputs, files.read_post_edits(inputs), self.language)
            return files.align(edited, inputs)
        judgments = files.read_judgments(inputs)
        # The study file's directions may be for its --scores, which these commands do not read.
        origin = click.get_current_context().get_parameter_source
        if ParameterSource.COMMANDLINE in map(origin, ("lower_is_better", "higher_is_better")):
            files.check_directions({}, judgments)
        return judgments


judged_options = family(
    "judged",
    Judged,
    click.argument("judgments", nargs=-1, required=True, metavar="FILE..."),
    click.option(
        "--system", "systems", multiple=True, metavar="[NAME=]FILE",
        help="Outputs, or a folder of them, where the judgments lack the texts; repeatable.",
    ),
    click.option(
        "--post-edit", "post_edits", multiple=True, metavar="[SYSTEM=]FILE",
        help="A post-edit; each FILE is then a system's output. Repeatable.",
    ),
    *(documents_option, language_option, layout_options, label_options, score_options),
    ratings_options,
)  # fmt: skip


@click.group("human", short_help="Rankings, errors, effort and agreement from human judgments.")
def command() -> None:
    """Analyse human judgments: a campaign, MQM TSV, an Appraise export, WMT's files, or any table
    with system, segment, rater and a score, a rank or criteria.

    \b
    Example:
      mtgauge human rank ratings.csv
    """


@command.command(short_help="Rank the systems, and say which differences are real.")
@judged_options
@click.option(
    "--procedure", type=click.Choice(PROCEDURES), default="default", metavar="NAME",
    help="The rules of a published table: wmt21-da, appraise, wmt24-esa or trueskill. For rankings "
    "also expected-wins, share-of-wins or bradley-terry.",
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
    """Rank the systems by scores, marked errors, rankings or post-edits.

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
@judged_options
@output_options
def errors(judged: Judged, output: Output) -> None:
    """Count the errors that raters marked.

    \b
    Example:
      mtgauge human errors mqm.tsv --error-weight major=1 --error-weight minor=0.1
    """
    result = human.errors(judged.read_judgments(), **judged.ratings.chosen)
    output.emit(data=result.to_dict, blocks=lambda: tables.error_blocks(result))


@command.command(short_help="HTER, time and kinds of edit, from post-edits.")
@judged_options
@output_options
def effort(judged: Judged, output: Output) -> None:
    """Measure the work of post-editing.

    \b
    Examples:
      mtgauge human effort job.mxliff
      mtgauge human effort mt.txt --post-edit edited.txt
    """
    result = human.effort(judged.read_judgments(), criterion=judged.ratings.criterion)
    output.emit(data=result.to_dict, blocks=lambda: tables.effort_blocks(result))


@command.command(short_help="Agreement between raters, and within a rater.")
@judged_options
@click.option("--by", type=click.Choice(["rater"]), help="Show each rater's agreement too.")
@seed_option
@output_options
def agreement(judged: Judged, output: Output, by: str | None, seed: int) -> None:
    """Measure how far the raters agree, on the items that several of them judged.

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
@judged_options
@output_options
def raters(judged: Judged, output: Output) -> None:
    """Check the raters: control items, and constant, rushed or outlying answers.

    \b
    Example:
      mtgauge human raters ratings.csv
    """
    result = human.raters(judged.read_judgments(), **judged.ratings.chosen)
    output.emit(data=result.to_dict, blocks=lambda: tables.rater_blocks(result))


@command.command(short_help="Write judgments in our format, as a table or as MQM TSV.")
@judged_options
@click.option(
    "-o", "--output", required=True, type=NEW_FILE, metavar="FILE",
    help="Ending in .jsonl (our format), .csv, .xlsx or .tsv (MQM).",
)  # fmt: skip
def convert(judged: Judged, output: str) -> None:
    """Write the judgments of any files into one.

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
