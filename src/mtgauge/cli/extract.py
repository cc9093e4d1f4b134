from typing import Any

import click

from mtgauge.cli.options.files import reading_options
from mtgauge.cli.output import Output, output_options
from mtgauge.io.options import ReadOptions
from mtgauge.testsets.extraction import (
    extract,
    lines_in_role,
    segment_records,
    segment_table,
    summary,
)


@click.command("extract", short_help="Show what is read from a file, or write it as plain text.")
@click.argument("file")
@click.option(
    "--role",
    metavar="NAME",
    help="Write only this part as plain text, one segment a line: source, target, reference, "
    "system, mt, id, document, domain, or the name of a reference, system or column.",
)
@reading_options
@output_options
def command(file: str, role: str | None, output: Output, **options: Any) -> None:
    """Show the segments of FILE as the other commands read them.

    FILE is a file of texts in any format, such as a table, XLIFF, TMX, PO or software strings, or
    the name of a public test set.

    \b
    Examples:
      mtgauge extract job.sdlxliff
      mtgauge extract wmt22 -l de-en --role source -o source.txt
    """
    if role is not None and output.format != "table":
        raise click.UsageError("--role writes plain text. Leave out either it or --format.")
    contents = extract(file, ReadOptions(**options))
    if role is not None:
        output.write_text(lines_in_role(contents, role))
        return
    output.emit(
        data=lambda: {
            "file_format": contents.format,
            "source_language": contents.source_language,
            "target_language": contents.target_language,
            "segments": segment_records(contents),
        },
        blocks=lambda: [segment_table(contents), summary(contents)],
    )
