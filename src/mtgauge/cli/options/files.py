"""The options that name the texts: systems, references, source, documents and test set."""

import click

from mtgauge.cli.options import family, together
from mtgauge.io.detection import FORMATS
from mtgauge.io.options import SEGMENTS_ARE
from mtgauge.testsets.files import Files

reference_option = click.option(
    "-r", "--reference", "references", multiple=True, metavar="FILE",
    help="A reference translation. Repeat for several.",
)  # fmt: skip
source_option = click.option("-s", "--source", metavar="FILE", help="The source text.")
test_set_option = click.option(
    "-t", "--test-set", metavar="FILE|NAME",
    help="One file with several roles, such as a spreadsheet or XLIFF; or a name, as wmt22.",
)  # fmt: skip
language_option = click.option(
    "-l", "--language", metavar="PAIR",
    help="Such as de-en or en:fr-CA. It picks the pair in a mixed file, and the tokeniser.",
)  # fmt: skip
encoding_option = click.option(
    "--encoding", metavar="NAME", help="The encoding of the files that are not Unicode."
)
sheet_option = click.option("--sheet", metavar="NAME", help="The sheet to read in a workbook.")
documents_option = click.option(
    "--documents", metavar="FILE", help="For each segment: its domain, a tab, its document id."
)


# Each of these groups has an option for some fields of `ReadOptions`.
layout_options = together(
    encoding_option,
    click.option(
        "--input-format", multiple=True, metavar="[FILE=]NAME",
        help=f"The format, where a file's name misleads: {', '.join(FORMATS)}.",
    ),
    sheet_option,
    click.option(
        "--delimiter", multiple=True, metavar="[FILE=]CHAR",
        help="What separates a table's cells, such as ';' or tab.",
    ),
    click.option(
        "--header-row", multiple=True, metavar="[FILE=]N",
        help="The row with a table's titles, from 1; 0 if it has none.",
    ),
)  # fmt: skip
label_options = together(
    click.option(
        "--system-name-column", metavar="NAME", help="The column that names each row's system."
    ),
    click.option("--id-column", metavar="NAME", help="A table's segment ids."),
    click.option("--document-column", metavar="NAME", help="A table's document ids."),
    click.option("--domain-column", metavar="NAME", help="A table's domains."),
)
score_options = together(
    click.option(
        "--lower-is-better", multiple=True, metavar="COLUMN",
        help="A column of scores or judgments that counts errors; repeatable.",
    ),
    click.option(
        "--higher-is-better", multiple=True, metavar="COLUMN",
        help="One in which more is better, whatever its title; repeatable.",
    ),
    click.option(
        "--segments-are", type=click.Choice(SEGMENTS_ARE),
        help="What the segments of scores and judgments stand for, where several fit.",
    ),
)  # fmt: skip
reading_options = together(
    language_option,
    layout_options,
    click.option(
        "--source-column", metavar="NAME", help="A table's source, by name, number or letter."
    ),
    click.option(
        "--reference-column", "reference_columns", multiple=True, metavar="NAME",
        help="A reference to use, in a table or a WMT file; repeatable.",
    ),
    click.option(
        "--system-column", "system_columns", multiple=True, metavar="NAME",
        help="A system to use, in a table or a WMT file; repeatable.",
    ),
    label_options,
)  # fmt: skip

_TEXTS = (
    click.argument("systems", nargs=-1, metavar="SYSTEM..."),
    *(reference_option, source_option, test_set_option, documents_option, reading_options),
    click.option(
        "--strip-chatter", is_flag=True,
        help="Remove a language model's preambles, notes, code fences and leaked tokens first.",
    ),
    click.option(
        "--paragraphs", is_flag=True, help="Split each segment at its blank lines, as for WMT25."
    ),
)  # fmt: skip
text_options = family("files", Files, *_TEXTS)
file_options = family(
    "files", Files, *_TEXTS,
    click.option(
        "--resegment", is_flag=True,
        help="Cut outputs of whole documents, or with their own cuts, to match the reference.",
    ),
    click.option("--document-level", is_flag=True, help="Take each document as one segment."),
)  # fmt: skip
