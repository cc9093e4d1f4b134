import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.measures import Running
from mtgauge.cli.options.nbest import Lists, emit_selection, is_given, list_options, metric_options
from mtgauge.cli.output import Output, output_options
from mtgauge.tuning import mbr
from mtgauge.tuning.candidates import check_one_standard_input, read_nbest


@click.command(
    "mbr", cls=GroupedCommand, short_help="Choose the candidate that agrees most with the others."
)
@list_options
@click.option(
    "--pseudo-references", multiple=True, metavar="NBEST",
    help="Other translations to judge the candidates by; repeatable. [default: the candidates]",
)  # fmt: skip
@click.option(
    "--model-weights", is_flag=True,
    help="Weigh each pseudo-reference by exp(scale × its score in the list), not all alike.",
)  # fmt: skip
@click.option(
    "--model-scale", "scale", type=float, default=1.0, metavar="X",
    help="The scale for --model-weights, which it implies. A larger one trusts the model more. "
    "[default: 1]",
)  # fmt: skip
@metric_options("chrf", "The metric that measures agreement.")
@output_options
def command(
    lists: Lists,
    pseudo_references: tuple[str, ...],
    model_weights: bool,
    scale: float,
    metric: str,
    running: Running,
    output: Output,
) -> None:
    """Print each segment's candidate with the best expected score: minimum Bayes risk selection.

    NBEST is a list in Moses's format, JSON Lines, or plain text with N lines a source. The outputs
    of several systems, or a folder of them, are combined into one.

    \b
    Examples:
      mtgauge mbr samples.txt -n 64 -o chosen.txt
      mtgauge mbr systems/ -m comet -s source.txt
    """
    check_one_standard_input(*lists.files, *pseudo_references, lists.source)
    nbest, corpus = lists.read()
    pseudo = None
    if pseudo_references:
        pseudo = read_nbest(*pseudo_references, segments=len(nbest), encoding=lists.encoding)
    selection = mbr(
        nbest,
        metric,
        corpus.sources,
        lists.language,
        pseudo_references=pseudo,
        scale=scale if model_weights or is_given("scale") else None,
        **running.keywords,
    )
    emit_selection(output, selection, nbest, metric=metric)
