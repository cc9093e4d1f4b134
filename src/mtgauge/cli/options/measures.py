"""The options that say what to measure with, and how to run it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from mtgauge.cli.options import family
from mtgauge.cli.options.files import Files
from mtgauge.exceptions import InputError
from mtgauge.registry import get_metric
from mtgauge.scores import ScoresByMetric
from mtgauge.scoring import Execution
from mtgauge.testsets.contents import Inputs

# The options that say how to run a metric. Apart from --normalize, none changes a score.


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


@dataclass(frozen=True)
class Measures(Running):
    metrics: tuple[str, ...]
    score_tables: tuple[str, ...]
    lower_is_better: tuple[str, ...]

    def read(self, files: Files, *, needs_systems: bool = True) -> tuple[Inputs, ScoresByMetric]:
        """The texts and the outside scores. A mistyped metric fails before any file is read."""
        for metric in self.metrics:
            get_metric(metric)
        inputs = files.read()
        if not self.score_tables and not self.lower_is_better:
            if needs_systems and not inputs.systems:
                raise click.UsageError("Name at least one SYSTEM: a file or a folder of outputs.")
            return inputs, {}

        from mtgauge.scoring.score_files import read_score_tables

        return inputs, read_score_tables(
            self.score_tables,
            segments=inputs.segments,
            ids=inputs.ids,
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
    *RUNNING_OPTIONS,
)  # fmt: skip


# The option that makes a command's metrics human-targeted.

post_edit_option = click.option(
    "--post-edit", "post_edits", multiple=True, metavar="[SYSTEM=]FILE",
    help="A post-edit of a system's output, as its reference: TER becomes HTER, and is the default "
    "metric. Repeat for several systems or editors.",
)  # fmt: skip


def targeted_scores(
    arguments: Sequence[str], inputs: Inputs, measures: Measures, encoding: str | None
) -> ScoresByMetric:
    """The scores of the chosen metrics against the post-edits that `arguments` name."""
    from mtgauge.scoring.post_edits import score_post_edits

    return score_post_edits(
        inputs.systems,
        read_post_edits(arguments, inputs, encoding),
        inputs.corpus,
        measures.metrics or ["ter"],
        normalize=measures.normalize,
        execution=measures.execution,
    )


def read_post_edits(
    arguments: Sequence[str], inputs: Inputs, encoding: str | None
) -> dict[str, list[Sequence[str]]]:
    """For each system, a whole post-edit from each editor."""
    from mtgauge.scoring.post_edits import check_owners
    from mtgauge.testsets.post_edits import read_post_edit

    post_edits: dict[str, list[Sequence[str]]] = {}
    for argument in arguments:
        system, path = _system_and_path(argument, list(inputs.systems))
        lines = read_post_edit(path, inputs, system, encoding) if system in inputs.systems else []
        post_edits.setdefault(system, []).append(lines)
    check_owners(inputs.systems, post_edits)
    return post_edits


def _system_and_path(argument: str, systems: Sequence[str]) -> tuple[str, str]:
    for system in systems:
        if argument.startswith(f"{system}="):
            return system, argument.removeprefix(f"{system}=")
    name, equals, path = argument.partition("=")
    if equals and not Path(argument).exists():
        return name, path
    if len(systems) != 1:
        raise InputError(
            f"--post-edit {argument}: a post-edit belongs to one system's output. Say whose it is: "
            f"--post-edit {systems[0] if systems else 'SYSTEM'}={argument}"
        )
    return systems[0], argument
