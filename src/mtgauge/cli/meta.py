from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mtgauge import meta
from mtgauge.cli.help import GroupedCommands
from mtgauge.cli.options.exports import Exports, export_options
from mtgauge.cli.options.files import (
    documents_option,
    file_options,
    label_options,
    language_option,
    layout_options,
)
from mtgauge.cli.options.human import Human, Ratings, human_options, ratings_options
from mtgauge.cli.options.measures import Measures, measure_options
from mtgauge.cli.options.significance import significance_options
from mtgauge.cli.options.training import Training, encoder_option, training_options
from mtgauge.cli.output import Output, output_options, report_option
from mtgauge.cli.session import say
from mtgauge.meta import tables
from mtgauge.meta.fitting import OBJECTIVES
from mtgauge.meta.levels import MEASURES
from mtgauge.meta.panel import gold_of
from mtgauge.meta.span_agreement import PROCEDURES
from mtgauge.spec import format_spec
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files


@click.group(
    "meta", cls=GroupedCommands, short_help="Judge metrics against people, and learn better ones."
)
def command() -> None:
    """Measure metrics against human judgments of the same outputs.

    -t also takes a test set's folder in the layout of mt-metrics-eval. SYSTEM, -r and --human are
    then names in it.

    \b
    Example:
      mtgauge meta correlate systems/ -r reference.txt --human ratings.csv
    """


@command.command(short_help="Measure how well metrics agree with people.")
@file_options
@measure_options
@human_options
@click.option(
    "--rank-by", type=click.Choice(MEASURES), metavar="MEASURE",
    help=f"The measure by which the metrics are ranked and tested: {', '.join(MEASURES)}. "
    "[default: calibrated_accuracy; with one output a segment, pearson]",
)  # fmt: skip
@click.option(
    "--least-difference", type=click.FloatRange(min=0), default=0, metavar="N",
    help="For tau-like, count only pairs whose human scores differ by this much. WMT took 25.",
)  # fmt: skip
@significance_options(resamples="5,000; more for many metrics")
@click.option("--pairs", is_flag=True, help="Show the tests of every pair of metrics too.")
@report_option("scatter plots")
@export_options("each metric against people", ["system", "segment"])
@output_options
def correlate(
    files: Files,
    measures: Measures,
    human: Human,
    output: Output,
    pairs: bool,
    report: str | None,
    exports: Exports,
    **choices: Any,
) -> None:
    """Measure how well metrics agree with people, on single outputs and on whole SYSTEMs.

    \b
    Examples:
      mtgauge meta correlate systems/ -r reference.txt --human ratings.csv -m chrf -m ter
      mtgauge meta correlate --scores comet.tsv --human mqm.tsv -s source.txt
      mtgauge meta correlate -t mt-metrics-eval-v2/wmt23 -l en-de --report report.html
    """
    result = meta.correlate(**_arguments(files, measures, human), **choices)
    if report is not None:
        from mtgauge.report.correlations import write_correlation_report

        write_correlation_report(result, report, exports.title)
        say(f"Wrote the report to {report}")
    exports.write(result)
    output.emit(
        data=result.to_dict,
        blocks=lambda: tables.correlation_blocks(result, pairs=pairs),
        flat=lambda: [tables.flat_correlation_table(result, pairs=pairs), result.verdict],
    )


@command.command(short_help="Learn the sum of metrics that agrees best with people.")
@file_options
@measure_options
@human_options
@click.option(
    "--objective", type=click.Choice(OBJECTIVES),
    help="Fit the differences between a segment's outputs, or the scores themselves. "
    "[default: differences, if segments have several rated outputs]",
)  # fmt: skip
@click.option("--tune-meteor", is_flag=True, help="Tune METEOR's alpha, beta and gamma too.")
@encoder_option
@training_options
def fit(files: Files, measures: Measures, human: Human, training: Training, **choices: Any) -> None:
    """Learn a metric from human scores or rankings, for use as `-m learned:model=MODEL.json`.

    Its features are the metrics of -m and --scores; by default chrf, bleu and ter. With --encoder
    a small network on that frozen model is trained too. All figures are cross-validated.

    \b
    Examples:
      mtgauge meta fit systems/ -r reference.txt --human ratings.csv -o model.json
      mtgauge meta fit systems/ -r reference.txt --human ratings.csv --tune-meteor
    """
    arguments = _arguments(files, measures, human)
    result = meta.fit(**arguments, **choices, folds=training.folds, seed=training.seed)
    if training.path is not None:
        result.save(training.path)
        say(f"Wrote the model. Use it with -m {format_spec('learned', {'model': training.path})}")
    training.output.emit(
        data=result.to_dict,
        blocks=lambda: tables.fit_blocks(result),
        flat=lambda: [tables.flat_fit_table(result)],
    )


@command.command(short_help="Estimate human scores from a small sample and metrics.")
@file_options
@measure_options
@human_options
@output_options
def estimate(files: Files, measures: Measures, human: Human, output: Output) -> None:
    """Estimate each SYSTEM's human score on the whole test set, without bias.

    People rate a random sample of the segments, and the metrics score them all.

    \b
    Example:
      mtgauge meta estimate systems/ -r reference.txt --human sample.csv -m chrf
    """
    result = meta.estimate(**_arguments(files, measures, human))
    output.emit(
        data=result.to_dict,
        blocks=lambda: tables.estimation_blocks(result),
        flat=lambda: [tables.flat_estimation_table(result)],
    )


@command.command(short_help="Measure how well marked errors match people's.")
@click.argument("marks", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--human", "judgments", multiple=True, required=True, metavar="FILE",
    help="The errors that people marked, in any format that `mtgauge human` reads; repeatable.",
)  # fmt: skip
@click.option(
    "--procedure", type=click.Choice(PROCEDURES), default=PROCEDURES[0], show_default=True,
    help="The shared task whose rules count the characters.",
)  # fmt: skip
@click.option(
    "--system", "systems", multiple=True, metavar="[NAME=]FILE",
    help="A system's output or a folder of them, if the marks lack the texts; repeatable.",
)  # fmt: skip
@documents_option
@language_option
@layout_options
@label_options
@ratings_options()
@output_options
def spans(
    marks: tuple[str, ...],
    judgments: tuple[str, ...],
    procedure: str,
    ratings: Ratings,
    output: Output,
    **reading: Any,
) -> None:
    """Measure how well the errors marked in FILE match people's: precision, recall and F1.

    FILE holds judgments with marked errors, such as those that `mtgauge annotate` writes.

    \b
    Example:
      mtgauge meta spans marks.jsonl --human mqm.tsv
    """
    files = StudyFiles(**reading, **vars(ratings), judgments=judgments)
    layout = vars(replace(files.layout, sheet=None))
    inputs = Files(systems=files.systems, documents=files.documents, **layout).read()
    own = replace(files, judgments=marks, exclude_rater=(), criterion=None).read_judgments(inputs)
    people = files.read_judgments(inputs)
    result = meta.spans(own, people, procedure=procedure, criterion=ratings.criterion)
    output.emit(data=result.to_dict, blocks=lambda: tables.span_blocks(result))


def _arguments(files: Files, measures: Measures, human: Human) -> dict[str, Any]:
    """Read the inputs that `correlate`, `fit` and `estimate` all take."""
    is_folder = files.test_set is not None and Path(files.test_set).is_dir()
    study = measures.read(files, **human.reading) if human.judgments or is_folder else None
    if study is None or study.judgments is None:
        raise click.UsageError("Give the human judgments with --human FILE, or name a folder's.")
    return {
        "systems": study.systems,
        "references": study.corpus,
        "metrics": list(measures.metrics) or ([] if is_folder and study.scores else None),
        "human": gold_of(study.judgments, human.scores(study.judgments, study.segments)),
        "scores": study.scores,
        **measures.keywords,
    }
