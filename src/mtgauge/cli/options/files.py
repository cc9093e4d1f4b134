"""The options that name the texts: systems, references, source, documents and test set."""

import click

from mtgauge.cli.options import family, together
from mtgauge.io.detection import FORMATS
from mtgauge.io.options import SEGMENTS_ARE
from mtgauge.testsets.files import Files

reference_option = click.option(
    "-r", "--reference", "references", multiple=True, metavar="FILE",
    help="A reference translation, or a folder of them. Repeat for several.",
)  # fmt: skip
source_option = click.option(
    "-s", "--source", metavar="FILE", help="The source text that was translated."
)
test_set_option = click.option(
    "-t", "--test-set", metavar="FILE|NAME",
    help="One file that holds the whole test set, such as a spreadsheet or XLIFF, or the name of "
    "a public one, such as wmt22.",
)  # fmt: skip
language_option = click.option(
    "-l", "--language", metavar="PAIR",
    help="The language pair, such as de-en or en:fr-CA. It chooses the tokeniser, and picks one "
    "pair where the files hold several.",
)  # fmt: skip
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Read the files that are not Unicode in this encoding."
)
sheet_option = click.option("--sheet", metavar="NAME", help="Read this sheet of a workbook.")
documents_option = click.option(
    "--documents", metavar="FILE",
    help="A file with a line for each segment: its domain, a tab and its document id.",
)  # fmt: skip


# Each of these groups has an option for some fields of `ReadOptions`.
layout_options = together(
    encoding_option,
    click.option(
        "--input-format", multiple=True, metavar="[FILE=]NAME",
        help=f"Read files in this format, whatever their names: {', '.join(FORMATS)}.",
    ),
    sheet_option,
    click.option(
        "--delimiter", multiple=True, metavar="[FILE=]CHAR",
        help="The character that separates a table's cells, such as ';' or tab.",
    ),
    click.option(
        "--header-row", multiple=True, metavar="[FILE=]N",
        help="The number of the row with a table's titles, from 1. Give 0 if there is none.",
    ),
)  # fmt: skip
label_options = together(
    click.option(
        "--system-name-column", metavar="NAME", help="The column that names each row's system."
    ),
    click.option("--id-column", metavar="NAME", help="The column with the segments' ids."),
    click.option("--document-column", metavar="NAME", help="The column with the document ids."),
    click.option("--domain-column", metavar="NAME", help="The column with the domains."),
)
score_options = together(
    click.option(
        "--lower-is-better", multiple=True, metavar="COLUMN",
        help="Say that lower is better in this column of scores. Repeat for several.",
    ),
    click.option(
        "--higher-is-better", multiple=True, metavar="COLUMN",
        help="Say that higher is better in this column of scores. Repeat for several.",
    ),
    click.option(
        "--segments-are", type=click.Choice(SEGMENTS_ARE),
        help="Say whether the segment numbers in scores and judgments are lines of the test "
        "set, its ids, or lines within each document.",
    ),
)  # fmt: skip
reading_options = together(
    language_option,
    layout_options,
    click.option(
        "--source-column", metavar="NAME",
        help="The column with the source, by its title, number or letter.",
    ),
    click.option(
        "--reference-column", "reference_columns", multiple=True, metavar="NAME",
        help="Use this column of a table or a WMT file as a reference. Repeat for several.",
    ),
    click.option(
        "--system-column", "system_columns", multiple=True, metavar="NAME",
        help="Use this column of a table or a WMT file as a system. Repeat for several.",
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
        help="Cut each output, such as a whole document, to match the reference's segments.",
    ),
    click.option("--document-level", is_flag=True, help="Take each document as one segment."),
)  # fmt: skip
