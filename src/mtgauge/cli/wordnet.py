import click

from mtgauge.cli.output import Output
from mtgauge.exceptions import InputError
from mtgauge.metrics.resources.wordnet import WORDNET_URL, fetch_wordnet, find_wordnet, read_wordnet


@click.group("wordnet", short_help="Fetch WordNet, the synonyms of METEOR and TERp.")
def command() -> None:
    """Fetch or find WordNet, which gives METEOR and TERp their English synonyms.

    \b
    Example:
      mtgauge wordnet fetch
    """


@command.command()
@click.option(
    "--from", "source", default=WORDNET_URL, metavar="URL|FILE",
    help="A zip archive of WordNet's database. [default: NLTK's copy of WordNet 3.0]",
)  # fmt: skip
def fetch(source: str) -> None:
    """Download WordNet to where the metrics will find it. It is under Princeton's licence.

    \b
    Example:
      mtgauge wordnet fetch --from wordnet.zip
    """
    Output("table", None).write_text([f"WordNet is now in {fetch_wordnet(source)}"])


@command.command()
def where() -> None:
    """Show which WordNet the metrics use, and its name in signatures.

    \b
    Example:
      mtgauge wordnet where
    """
    if (place := find_wordnet()) is None:
        raise InputError("There is no WordNet in the usual places. Run: mtgauge wordnet fetch")
    Output("table", None).write_text([f"{place} ({read_wordnet(place).name})"])
