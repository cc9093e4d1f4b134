from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options import family, seed_option
from mtgauge.cli.options import nbest as options
from mtgauge.cli.options.files import reference_option
from mtgauge.cli.options.measures import Running
from mtgauge.cli.options.nbest import Search, search_options
from mtgauge.cli.output import Output, output_options
from mtgauge.cli.paths import UPDATED_FILE
from mtgauge.smt import Decoder
from mtgauge.smt.moses_ini import write_ini
from mtgauge.tuning import tune, tune_decoder
from mtgauge.tuning.search import DIRECTIONS, LOOP_DIRECTIONS, LOOP_RESTARTS, RESTARTS
from mtgauge.tuning.tables import tuned_blocks, tuned_record
from mtgauge.tuning.weights import write_weights


@dataclass(frozen=True)
class Optimizer:
    fixed: Sequence[str]
    held_out: float
    restarts: int | None
    directions: int | None
    seed: int


_optimizer_options = family(
    "optimizer",
    Optimizer,
    click.option(
        "--fix", "fixed", multiple=True, metavar="NAME",
        help="A feature that keeps its weights; repeatable.",
    ),
    click.option(
        "--held-out", type=float, default=0, metavar="SHARE",
        help="Tune without this random share of the segments, such as 0.2, and score it apart.",
    ),
    click.option(
        "--restarts", type=click.IntRange(0, 10_000), metavar="N",
        help="The number of further searches from random weights. "
        f"[default: {RESTARTS}; with --decoder {LOOP_RESTARTS}]",
    ),
    click.option(
        "--directions", type=click.IntRange(0, 10_000), metavar="N",
        help="The number of random directions in each round, beside the features' own. "
        f"[default: {DIRECTIONS}; with --decoder {LOOP_DIRECTIONS}]",
    ),
    seed_option,
)  # fmt: skip

_FOR_THE_DECODER = ("nbest", "iterations", "stack", "distortion_limit")


@click.command(
    "tune", cls=GroupedCommand, short_help="Tune the weights of features against a metric."
)
@options.list_options
@reference_option
@options.weight_options
@options.feature_option
@_optimizer_options
@click.option(
    "--save",
    type=UPDATED_FILE,
    metavar="FILE",
    help="Write the weights as JSON; with --decoder, as a new moses.ini.",
)
@click.option(
    "--decoder", "ini", metavar="MOSES.INI",
    help="Tune this decoder instead of NBEST, by decoding and optimising in turns.",
)  # fmt: skip
@click.option(
    "--nbest", type=click.IntRange(min=1), default=100, metavar="N",
    help="How many distinct translations of a sentence each turn decodes. [default: 100]",
)  # fmt: skip
@click.option(
    "--iterations", type=click.IntRange(min=1), default=15, metavar="N",
    help="The most turns with the decoder. [default: 15]",
)  # fmt: skip
@search_options
@options.metric_options("bleu", "The metric to optimise.")
@output_options
def command(
    lists: options.Lists,
    references: tuple[str, ...],
    weights: options.Weights,
    features: tuple[str, ...],
    optimizer: Optimizer,
    save: str | None,
    ini: str | None,
    nbest: int,
    iterations: int,
    search: Search,
    metric: str,
    running: Running,
    output: Output,
) -> None:
    """Find the weights whose choices from NBEST score best: minimum error rate training.

    NBEST is a list with features, in Moses's format or JSON Lines; several are merged. The search
    starts from the weights that are given, or else from those that the list's scores imply.

    \b
    Examples:
      mtgauge tune nbest.txt -r reference.txt --held-out 0.2 --save tuned.json
      mtgauge tune --decoder model/moses.ini -s dev.de -r dev.en --save model/tuned.ini
    """
    _check_usage(lists, features, ini)
    given = weights.read(lists.encoding)
    settings: dict[str, Any] = running.keywords
    settings |= {name: value for name, value in vars(optimizer).items() if value is not None}
    if ini is None:
        tuned = tune(*lists.read(references), metric, weights=given, features=features, **settings)
        if save:
            write_weights(save, tuned.weights)
    else:
        corpus = lists.read_corpus(references)
        decoder = Decoder(ini, only_for=corpus.sources, encoding=lists.encoding)
        decoder = decoder.with_weights(given).with_search(**vars(search))
        tuned = tune_decoder(
            decoder, corpus, metric, nbest=nbest, iterations=iterations, **settings
        )
        if save:
            write_ini(save, decoder.with_weights(tuned.weights).configuration)
    output.emit(
        data=lambda: {"metric": metric, **tuned_record(tuned)}, blocks=lambda: tuned_blocks(tuned)
    )


def _check_usage(lists: options.Lists, features: Sequence[str], ini: str | None) -> None:
    if ini is None:
        for name in filter(options.is_given, _FOR_THE_DECODER):
            raise click.UsageError(f"--{name.replace('_', '-')} is for --decoder. Leave it out.")
    elif lists.files or lists.candidates or features:
        raise click.UsageError(
            "--decoder makes its own lists and features. Leave out NBEST, --candidates and "
            "--feature, and give the source with -s."
        )
    elif lists.source is None:
        raise click.UsageError("--decoder needs the text to translate. Give it with -s.")
