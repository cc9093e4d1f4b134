"""The options that name the texts: systems, references, source, documents and test set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click

from mtgauge.cli.options import family
from mtgauge.testsets.contents import Inputs
from mtgauge.testsets.inputs import read_inputs


@dataclass(frozen=True)
class Files:
    systems: tuple[str, ...]
    references: tuple[str, ...]
    source: str | None
    documents: str | None
    language: str | None
    encoding: str | None
    test_set: str | None = None
    sheet: str | None = None
    source_column: str | None = None
    reference_columns: Sequence[str] = ()
    system_columns: Sequence[str] = ()
    id_column: str | None = None
    document_column: str | None = None
    domain_column: str | None = None

    def read(self) -> Inputs:
        return read_inputs(**vars(self))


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

_READING_OPTIONS = (
    *(language_option, encoding_option, sheet_option),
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
    click.option("--id-column", metavar="NAME", help="A table's segment ids."),
    click.option("--document-column", metavar="NAME", help="A table's document ids."),
    click.option("--domain-column", metavar="NAME", help="A table's domains."),
)  # fmt: skip

file_options = family(
    "files",
    Files,
    click.argument("systems", nargs=-1, metavar="SYSTEM..."),
    *(reference_option, source_option, test_set_option),
    documents_option,
    *_READING_OPTIONS,
)  # fmt: skip


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add only the options that say how to read a file: one for each field of `Choices`."""
    for option in reversed(_READING_OPTIONS):
        command = option(command)
    return command
