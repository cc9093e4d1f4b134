import os
import shutil
import sys

import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.measures import normalize_option
from mtgauge.cli.output import Output, output_options
from mtgauge.registry import get_metric
from mtgauge.testsets.files import Files

_MOST_LISTED = 10_000
_COLOURS = {
    "substitution": "yellow",
    "insertion": "red",
    "deletion": "magenta",
    "shift": "cyan",
    **dict.fromkeys(["stem", "synonym", "paraphrase"], "green"),
}


@click.command(
    "align", cls=GroupedCommand, short_help="Show the edits between an output and its reference."
)
@file_options
@click.option(
    "-m", "--metric", default="wer", show_default=True, metavar="SPEC",
    help="The metric whose alignment is shown: wer, cer, ter, meteor or hyter, with any options.",
)  # fmt: skip
@click.option(
    "--segment", "segments", type=int, multiple=True, metavar="N",
    help="Show only this segment, counted from 1. Repeat it for several.",
)  # fmt: skip
@click.option(
    "--list", "listed", type=click.IntRange(1, _MOST_LISTED), default=1, metavar="N",
    help="Show up to N of each segment's optimal alignments, under wer or cer.",
)  # fmt: skip
@normalize_option
@output_options
def command(
    files: Files,
    output: Output,
    metric: str,
    segments: tuple[int, ...],
    listed: int,
    normalize: str | None,
) -> None:
    """Align one SYSTEM's output with the closest reference.

    S marks a substitution, I an extra word in the output, D a word that is missing from it, and ~
    a word that was shifted.

    \b
    Examples:
      mtgauge align output.txt -r reference.txt -m ter
      mtgauge align output.txt -r reference.txt --segment 2 --list 10
    """
    from mtgauge.scoring.alignment import align, alignment_lines, alignment_records, step_table

    get_metric(metric)
    inputs = files.read()
    scores, alignments = align(
        inputs.systems, inputs.corpus, metric, segments=segments, listed=listed, normalize=normalize
    )
    if output.format != "table":
        output.emit(
            data=lambda: (
                {"system": next(iter(inputs.systems))} | alignment_records(scores, alignments)
            ),
            blocks=lambda: [step_table(alignments), scores.signature],
        )
        return
    on_terminal = output.output is None and sys.stdout.isatty()
    width = shutil.get_terminal_size().columns if on_terminal else 100
    paint = _in_colour if on_terminal and not os.environ.get("NO_COLOR") else lambda text, _: text
    output.write("\n".join(alignment_lines(scores, alignments, width, paint)))


def _in_colour(text: str, kind: str) -> str:
    if kind == "heading":
        return click.style(text, bold=True)
    return click.style(text, fg=_COLOURS[kind]) if kind in _COLOURS else text
