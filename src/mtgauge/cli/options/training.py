"""The options of the commands that train a model."""

from dataclasses import dataclass

import click

from mtgauge.cli.options import family, seed_option
from mtgauge.cli.output import Output
from mtgauge.cli.paths import NEW_FILE, check_targets


@dataclass(frozen=True)
class Training:
    """The options of training. Here -o names the model, so the figures go to standard output."""

    path: str | None
    folds: int
    seed: int
    format: str

    def __post_init__(self) -> None:
        if self.path == "-":
            raise click.UsageError("A model needs a file. Name one, as in -o model.json.")
        check_targets()

    @property
    def output(self) -> Output:
        return Output(self.format, None)


training_options = family(
    "training",
    Training,
    click.option(
        "-o", "--output", "path", type=NEW_FILE, metavar="MODEL.json",
        help="Write the model to this file. Without it, only the figures are shown.",
    ),
    click.option(
        "--folds", type=click.IntRange(2, 100), default=5, show_default=True, metavar="N",
        help="The number of folds in the cross-validation. A document is never split.",
    ),
    seed_option,
    click.option(
        "--format", type=click.Choice(["table", "json", "tsv", "markdown", "latex"]),
        default="table",
        help="How to print the figures. JSON and TSV keep full precision. [default: table]",
    ),
)  # fmt: skip

encoder_option = click.option(
    "--encoder", metavar="NAME",
    help="Also use this multilingual encoder: default, a Hugging Face name or a folder.",
)  # fmt: skip
