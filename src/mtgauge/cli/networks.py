import click

from mtgauge.cli.options.files import encoding_option, language_option, reference_option
from mtgauge.cli.output import Output, output_option
from mtgauge.metrics.resources.network_building import build_networks, read_fst
from mtgauge.testsets.files import read_inputs


@click.group("networks", short_help="Make networks of equivalent translations, for hyter.")
def command() -> None:
    """Make a file with one network a line, to be the reference of -m hyter.

    \b
    Example:
      mtgauge networks build -r first.txt -r second.txt -o networks.txt
    """


@command.command()
@reference_option
@click.option(
    "--synonyms",
    metavar="FILE",
    help="A file with one group of equivalent words or phrases on each line.",
)
@click.option("--paraphrases", metavar="FILE", help="A paraphrase table in Meteor's format.")
@click.option(
    "--min-probability", type=click.FloatRange(0, 1), default=0, metavar="P",
    help="Leave out the paraphrases whose probability is below this.",
)  # fmt: skip
@click.option(
    "--tokenize",
    default="auto",
    metavar="NAME",
    help="How to split words. Give hyter the same tokeniser.",
)
@language_option
@encoding_option
@output_option
def build(
    references: tuple[str, ...],
    synonyms: str | None,
    paraphrases: str | None,
    min_probability: float,
    tokenize: str,
    language: str | None,
    encoding: str | None,
    output: str | None,
) -> None:
    """Join references into networks, with synonyms and paraphrases as alternatives.

    \b
    Example:
      mtgauge networks build -r first.txt -r second.txt -o networks.txt
    """
    if not references:
        raise click.UsageError("Name the references to join, with -r FILE.")
    networks = build_networks(
        read_inputs([], references, language=language, encoding=encoding).corpus,
        synonyms=synonyms,
        paraphrases=paraphrases,
        least_probability=min_probability,
        tokenize=tokenize,
    )
    Output("table", output).write_text(networks)


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--symbols", metavar="FILE", help="The symbol table, if the labels are numbers.")
@output_option
def openfst(files: tuple[str, ...], symbols: str | None, output: str | None) -> None:
    """Convert acceptors in OpenFst's text format, one for each segment in turn.

    A FILE may hold several, with blank lines between them.

    \b
    Example:
      mtgauge networks openfst lattices.fst.txt -o networks.txt
    """
    Output("table", output).write_text(n for path in files for n in read_fst(path, symbols))
