"""The options that say how to run a metric. Apart from --normalize, none changes a score."""

from dataclasses import dataclass
from typing import Any

import click

from mtgauge.cli.options import family
from mtgauge.scoring import Execution


@dataclass(frozen=True)
class Running:
    normalize: str | None
    workers: int | None
    cluster: str | None
    device: str
    batch_tokens: int | None
    cache: str | None
    no_cache: bool

    @property
    def execution(self) -> Execution:
        return Execution(
            workers=self.workers,
            cluster=self.cluster,
            device=self.device,
            batch_tokens=self.batch_tokens,
            cache=not self.no_cache and (self.cache or True),
        )

    @property
    def keywords(self) -> dict[str, Any]:
        """As the library's functions take them."""
        return {"normalize": self.normalize, "execution": self.execution}


normalize_option = click.option(
    "--normalize", type=click.Choice(["nfc", "nfkc", "none"], case_sensitive=False),
    help="Bring all text to one Unicode form first.",
)  # fmt: skip
device_option = click.option(
    "--device", default="auto", metavar="NAME",
    help="Where models run: cpu, mps, cuda or cuda:N. [default: auto, a GPU if there is one]",
)  # fmt: skip
batch_tokens_option = click.option(
    "--batch-tokens", type=click.IntRange(min=1), metavar="N",
    help="The size of a model's batches. [default: 1024 on a CPU, 16384 on a GPU]",
)  # fmt: skip

RUNNING_OPTIONS = (
    normalize_option,
    click.option(
        "--workers", type=click.IntRange(1, 256), metavar="N",
        help="Threads for large inputs, or a local cluster's processes. "
        "[default: one a core, up to 4]",
    ),
    click.option(
        "--cluster", metavar="local|ADDRESS",
        help="Share the work among new processes, or the workers of a Dask scheduler.",
    ),
    device_option,
    batch_tokens_option,
    click.option(
        "--cache", metavar="FOLDER",
        help="Where models' scores are kept. [default: $MTGAUGE_CACHE or ~/.cache/mtgauge]",
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor keep models' scores."),
)  # fmt: skip

running_options = family("running", Running, *RUNNING_OPTIONS)
