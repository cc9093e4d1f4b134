"""The options that say what to measure with, and how to run it."""

from dataclasses import dataclass

import click

from mtgauge.cli.file_options import Files
from mtgauge.cli.options import family
from mtgauge.formats.inputs import Inputs
from mtgauge.registry import get_metric
from mtgauge.scores import ScoresByMetric
from mtgauge.scoring import Execution


@dataclass(frozen=True)
class Measures:
    metrics: tuple[str, ...]
    score_tables: tuple[str, ...]
    lower_is_better: tuple[str, ...]
    normalize: str | None
    workers: int | None
    cluster: str | None = None
    device: str = "auto"
    batch_tokens: int | None = None
    cache: str | None = None
    no_cache: bool = False

    @property
    def execution(self) -> Execution:
        return Execution(
            workers=self.workers,
            cluster=self.cluster,
            device=self.device,
            batch_tokens=self.batch_tokens,
            cache=not self.no_cache and (self.cache or True),
        )

    def read(self, files: Files, *, needs_systems: bool = True) -> tuple[Inputs, ScoresByMetric]:
        """The texts and the outside scores. A mistyped metric fails before any file is read."""
        for metric in self.metrics:
            get_metric(metric)
        inputs = files.read()
        if not self.score_tables and not self.lower_is_better:
            if needs_systems and not inputs.systems:
                raise click.UsageError("Name at least one SYSTEM: a file or a folder of outputs.")
            return inputs, {}

        from mtgauge.formats.score_table import read_score_tables

        return inputs, read_score_tables(
            self.score_tables,
            segments=inputs.segments,
            lower_is_better=self.lower_is_better,
            sheet=files.sheet,
            encoding=files.encoding,
        )


measure_options = family(
    "measures",
    Measures,
    click.option(
        "-m", "--metric", "metrics", multiple=True, metavar="SPEC",
        help="Such as ter or bleu:order=2, or a signature; repeatable. [default: chrf, bleu]",
    ),
    click.option(
        "--scores", "score_tables", multiple=True, metavar="FILE",
        help="Scores from another tool: a table of system, segment and a column for each metric.",
    ),
    click.option(
        "--lower-is-better", multiple=True, metavar="COLUMN",
        help="A column of --scores that counts errors.",
    ),
    click.option(
        "--normalize", type=click.Choice(["nfc", "nfkc", "none"], case_sensitive=False),
        help="Bring all text to one Unicode form first.",
    ),
    click.option(
        "--workers", type=click.IntRange(1, 256), metavar="N",
        help="Threads for large inputs, or a local cluster's processes. "
        "[default: one a core, up to 4]",
    ),
    click.option(
        "--cluster", metavar="local|ADDRESS",
        help="Share the work among new processes, or the workers of a Dask scheduler.",
    ),
    click.option(
        "--device", default="auto", metavar="NAME",
        help="Where models run: cpu, mps, cuda or cuda:N. [default: auto, a GPU if there is one]",
    ),
    click.option(
        "--batch-tokens", type=click.IntRange(min=1), metavar="N",
        help="The size of a model's batches. [default: 1024 on a CPU, 16384 on a GPU]",
    ),
    click.option(
        "--cache", metavar="FOLDER",
        help="Where models' scores are kept. [default: $MTGAUGE_CACHE or ~/.cache/mtgauge]",
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor keep models' scores."),
)  # fmt: skip
