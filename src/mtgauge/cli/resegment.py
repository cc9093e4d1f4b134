from dataclasses import replace

import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.files import text_options
from mtgauge.cli.output import Output, output_options
from mtgauge.exceptions import InputError
from mtgauge.phrases import join_names
from mtgauge.render.tables import Table, number
from mtgauge.segmentation.cuts import one_line
from mtgauge.testsets.files import Files


@click.command(
    "resegment",
    cls=GroupedCommand,
    short_help="Cut a translation to match the reference's segments.",
)
@text_options
@output_options
def command(files: Files, output: Output) -> None:
    """Cut SYSTEM into one line for each line of the reference. No character is lost.

    SYSTEM is a file with a line or a record for each document, or one whose lines are cut in any
    other way. To score such files, there is no need to cut them first: add --resegment to score or
    compare.

    \b
    Examples:
      mtgauge resegment transcript.txt -r reference.txt
      mtgauge resegment documents.txt -r reference.txt --documents documents.tsv -o lines.txt
    """
    inputs = replace(files, resegment=True).read()
    if not inputs.systems:
        raise click.UsageError("Name the SYSTEM to cut: a file, or - for standard input.")
    if len(inputs.systems) > 1:
        raise InputError(
            f"There are several systems: {join_names(inputs.systems)}. Name one; or to score them "
            "all, add --resegment to score or compare."
        )
    [(name, pieces)] = inputs.systems.items()
    if output.format == "table":
        output.write_text(map(one_line, pieces))
        return
    output.emit(
        data=lambda: {"system": name, "segments": list(pieces)},
        blocks=lambda: [
            Table(["segment", name], [[number(n, 0), text] for n, text in enumerate(pieces, 1)])
        ],
    )
