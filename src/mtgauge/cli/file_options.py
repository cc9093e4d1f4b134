"""The options that name the texts: systems, references, source and documents."""

from dataclasses import dataclass

import click

from mtgauge.cli.options import family
from mtgauge.formats.inputs import Inputs, read_inputs


@dataclass(frozen=True)
class Files:
    systems: tuple[str, ...]
    references: tuple[str, ...]
    source: str | None
    documents: str | None
    language: str | None
    encoding: str | None

    def read(self) -> Inputs:
        return read_inputs(**vars(self))


file_options = family(
    "files",
    Files,
    click.argument("systems", nargs=-1, metavar="SYSTEM..."),
    click.option(
        "-r", "--reference", "references", multiple=True, metavar="FILE",
        help="A reference translation. Repeat for several.",
    ),
    click.option("-s", "--source", metavar="FILE", help="The source text."),
    click.option(
        "-l", "--language", metavar="PAIR",
        help="Such as de-en or en:fr-CA. The target chooses the tokeniser.",
    ),
    click.option(
        "--documents", metavar="FILE", help="For each segment: its domain, a tab, its document id."
    ),
    click.option(
        "--encoding", metavar="NAME", help="The encoding of the files that are not Unicode."
    ),
)  # fmt: skip
