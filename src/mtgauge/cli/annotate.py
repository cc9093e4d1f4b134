from collections import Counter

import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.measures import Running, dry_run_option, running_options
from mtgauge.cli.output import Output
from mtgauge.cli.paths import NEW_FILE
from mtgauge.human.formats.writing import format_by_name, write_judgments
from mtgauge.metric import check_annotates
from mtgauge.phrases import format_count
from mtgauge.registry import get_metric
from mtgauge.scoring.annotation import annotate
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files


@click.command(
    "annotate", cls=GroupedCommand, short_help="Have a model mark the errors, as a rater would."
)
@file_options
@click.option(
    "-m", "--metric", required=True, metavar="SPEC",
    help="The metric that marks the errors: judge:model=NAME, xcomet, or your own module:Class.",
)  # fmt: skip
@click.option(
    "-o", "--output", type=NEW_FILE, metavar="FILE.jsonl",
    help="The file for the judgments. It may also be .csv, .xlsx or .tsv (MQM).",
)  # fmt: skip
@click.option(
    "--rater", metavar="NAME",
    help="Call the rater model:NAME, to tell two runs apart. [default: the model's name]",
)  # fmt: skip
@running_options
@dry_run_option
@click.option(
    "--format", type=click.Choice(["table", "json"]), default="table",
    help="How to print the summary. [default: table]",
)  # fmt: skip
def command(
    files: Files,
    running: Running,
    metric: str,
    output: str | None,
    rater: str | None,
    dry_run: bool,
    format: str,
) -> None:
    """Have a model mark the errors of each SYSTEM, and write them as judgments.

    Each SYSTEM is a file or a folder of outputs. `mtgauge human`, `meta spans` and the report read
    the judgments as they read people's, and the rater's name begins with "model:". The judge asks
    the server that OPENAI_BASE_URL names, with the key in OPENAI_API_KEY.

    \b
    Examples:
      mtgauge annotate systems/ -s source.txt -l en-de -m judge:model=NAME -o marks.jsonl
      mtgauge annotate systems/ -s source.txt -r reference.txt -m xcomet -o marks.jsonl
    """
    check_annotates(get_metric(metric))
    if output is not None:
        format_by_name(output)
    elif not dry_run:
        raise click.UsageError("Name the file for the judgments: add -o FILE.jsonl.")
    summary = Output(format, None)
    study = StudyFiles(**vars(files)).load(pools=False)
    if not study.systems:
        raise click.UsageError("Name at least one SYSTEM: a file or a folder of outputs.")
    if dry_run:
        running.end_dry_run([(study, [metric])])
    judgments = annotate(study.systems, study.corpus, metric, rater=rater, **running.keywords)
    write_judgments(judgments, str(output))
    errors = Counter(row.system for row in judgments for _ in row.errors or ())
    judged = Counter(row.system for row in judgments)
    summary.emit(
        data=lambda: {
            "file": output,
            "raters": judgments.raters,
            "systems": [
                {"system": name, "judgments": judged[name], "errors": errors[name]}
                for name in study.systems
            ],
        },
        blocks=lambda: [
            f"Wrote {format_count(len(judgments), 'judgment')} by {judgments.by_whom}, with "
            f"{format_count(errors.total(), 'error')}, to {output}"
        ],
    )
