import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options import nbest as options
from mtgauge.cli.options.files import reference_option
from mtgauge.cli.options.measures import Running
from mtgauge.cli.output import Output, output_options
from mtgauge.tuning import oracle, rerank


@click.command(
    "rerank",
    cls=GroupedCommand,
    short_help="Choose candidates by weighted features, or find the oracle.",
)
@options.list_options
@options.weight_options
@options.feature_option
@reference_option
@click.option(
    "--oracle", "is_oracle", is_flag=True,
    help="Take the candidate that scores best against the references instead.",
)  # fmt: skip
@click.option(
    "--corpus-level", is_flag=True,
    help="With --oracle: go on to swap candidates while the corpus score improves.",
)  # fmt: skip
@options.metric_options("bleu", "The metric that scores the result against the references.")
@output_options
def command(
    lists: options.Lists,
    weights: options.Weights,
    features: tuple[str, ...],
    references: tuple[str, ...],
    is_oracle: bool,
    corpus_level: bool,
    metric: str,
    running: Running,
    output: Output,
) -> None:
    """Print each segment's candidate with the highest weighted sum of features.

    NBEST is a list in Moses's format, JSON Lines, or plain text with N lines a source. Its own
    total may be weighted too, as `score`. Without weights each --feature counts alike, and without
    those the list's own best is taken.

    \b
    Examples:
      mtgauge rerank nbest.txt --weights tuned.json
      mtgauge rerank nbest.txt -s source.txt --feature comet-qe -w score=1 -w comet-qe=20
      mtgauge rerank nbest.txt --oracle -r reference.txt
    """
    if is_oracle and (features or weights.weights_file or weights.single_weights):
        raise click.UsageError(
            "--oracle chooses by the references. Leave out weights and features."
        )
    if corpus_level and not is_oracle:
        raise click.UsageError("--corpus-level is for --oracle. Add that, or leave it out.")
    if options.is_given("metric") and not (references or is_oracle):
        raise click.UsageError(
            f"-m scores the result against references: add -r. To choose by it: --feature {metric}"
        )
    nbest, corpus = lists.read(references)
    if is_oracle:
        selection = oracle(nbest, corpus, metric, corpus_level=corpus_level, **running.keywords)
    else:
        selection = rerank(
            nbest,
            weights.read(lists.encoding),
            corpus,
            metric,
            features=features,
            **running.keywords,
        )
    options.emit_selection(output, selection, nbest)
