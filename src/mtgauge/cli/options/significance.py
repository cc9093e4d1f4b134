"""The options of the significance tests, for every command that ranks."""

from collections.abc import Collection

import click

from mtgauge.cli.options import Decorator, family, seed_option
from mtgauge.stats.ranks import DEFAULT_ALPHA, UNITS, Significance


def significance_options(
    tests: Collection[str] = (), *, resamples: str | None = None, unit: str = "documents, if known"
) -> Decorator:
    """Add the options, and pass them to the command as `significance`.

    `tests` are those to choose from. `resamples` and `unit` are the defaults in words; a command
    without `resamples` has an exact test, and gets no options of resampling.
    """
    choosing = click.option(
        "--test", metavar=f"[{'|'.join(tests)}]",
        help="The significance test. [default: randomisation]",
    )  # fmt: skip
    deciding = [
        click.option(
            "--alpha", default=DEFAULT_ALPHA, show_default=True,
            help="The accepted chance of falsely calling any difference significant.",
        )
    ]  # fmt: skip
    resampling = [
        click.option(
            "--resamples",
            type=int,
            metavar="N",
            help=f"How many resamples each test draws. [default: {resamples}]",
        ),
        click.option(
            "--unit",
            type=click.Choice(UNITS),
            help="Whether the tests resample single segments or whole documents. "
            f"[default: {unit}]",
        ),
        seed_option,
    ]
    options = [*([choosing] if tests else []), *deciding, *(resampling if resamples else [])]
    return family("significance", Significance, *options)
