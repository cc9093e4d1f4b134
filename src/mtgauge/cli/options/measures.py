"""The options that say what to measure with, and how to run it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import click

from mtgauge.cli.options import family
from mtgauge.cli.options.files import score_options
from mtgauge.cli.output import Output
from mtgauge.cli.session import current_usage
from mtgauge.exceptions import InputError
from mtgauge.metric import Metric
from mtgauge.phrases import format_count
from mtgauge.registry import get_metric
from mtgauge.scoring import Execution
from mtgauge.scoring.run import estimate_usage
from mtgauge.study import Study
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files
from mtgauge.usage import Usage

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
    concurrency: int | None
    max_requests: int | None

    @property
    def execution(self) -> Execution:
        return Execution(
            workers=self.workers,
            cluster=self.cluster,
            device=self.device,
            batch_tokens=self.batch_tokens,
            cache=not self.no_cache and (self.cache or True),
            concurrency=self.concurrency,
            max_requests=self.max_requests,
            usage=current_usage(),
        )

    @property
    def keywords(self) -> dict[str, Any]:
        """As the library's functions take them."""
        return {"normalize": self.normalize, "execution": self.execution}

    def end_dry_run(self, studies: Iterable[tuple[Study, Sequence[str | Metric]]]) -> NoReturn:
        """Print what each study's metrics would ask of a server, and end the command."""
        total = Usage()
        for study, metrics in studies:
            if study.systems:
                usage = estimate_usage(study.systems, study.corpus, metrics, **self.keywords)
                total.add(**{name: n for name, n in usage.to_dict().items() if name != "models"})
        text = (
            f"The run would send {format_count(total.requests, 'request')}, with about "
            f"{total.prompt_tokens:,} prompt tokens and {total.completion_tokens:,} completion "
            f"tokens; retries and a model's reasoning come on top. The cache has "
            f"{format_count(total.cached, 'answer')}. Nothing has been sent."
        )
        ctx = click.get_current_context()
        Output("json" if ctx.params["format"] == "json" else "table", None).emit(
            data=lambda: {"dry_run": True, "usage": total.to_dict()}, blocks=lambda: [text]
        )
        ctx.exit()


def split_metric_and_number(text: str) -> tuple[str, float]:
    """Read a value of the form [METRIC=]NUMBER. The number is NaN if it cannot be read."""
    metric, _, number = text.rpartition("=")
    try:
        return metric, float(number)
    except ValueError:
        return metric, math.nan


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
    help="The most tokens in one of a model's batches. [default: 1024 on a CPU, 16384 on a GPU]",
)  # fmt: skip
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Only count the judge's requests and tokens, and send nothing."
)

RUNNING_OPTIONS = (
    normalize_option,
    click.option(
        "--workers", type=click.IntRange(1, 256), metavar="N",
        help="The number of threads for large inputs, or of processes in a local cluster. "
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
        help="Where models' scores and answers are kept. "
        "[default: $MTGAUGE_CACHE or ~/.cache/mtgauge]",
    ),
    click.option(
        "--no-cache", is_flag=True,
        help="Neither read nor write the cache of models' scores and answers.",
    ),
    click.option(
        "--concurrency", type=click.IntRange(1, 512), metavar="N",
        help="How many requests the judge sends at once. [default: --workers if given, else 16]",
    ),
    click.option(
        "--max-requests", type=click.IntRange(min=0), metavar="N",
        help="Stop when the judge has sent N requests. The next run goes on from there.",
    ),
)  # fmt: skip

running_options = family("running", Running, *RUNNING_OPTIONS)


@dataclass(frozen=True)
class Measures(Running):
    metrics: tuple[str, ...]
    scores: tuple[str, ...]
    dry_run: bool

    def read(
        self, files: Files, *, needs_systems: bool = True, pools: bool = True, **others: Any
    ) -> Study:
        """Read the study. `others` are further fields of `StudyFiles`."""
        for metric in self.metrics:  # so that a mistyped one fails before any file is read
            get_metric(metric)
        study = StudyFiles(**vars(files), scores=self.scores, **others).load(pools=pools)
        if needs_systems and not study.systems and not study.scores:
            if files.test_set and study.corpus.references:
                raise InputError(
                    f"{files.test_set} has no system, so its translation is the reference. Name a "
                    "SYSTEM too; or to take the translation for the output, drop -t."
                )
            raise click.UsageError("Name at least one SYSTEM: a file or a folder of outputs.")
        if self.dry_run:
            self.end_dry_run([(study, self.metrics)])
        return study


measure_options = family(
    "measures",
    Measures,
    click.option(
        "-m", "--metric", "metrics", multiple=True, metavar="SPEC",
        help="A metric, such as ter, bleu:order=2 or judge:model=NAME; a signature; or your "
        "own module:Class. Repeat it for several. `mtgauge metrics` lists them. "
        "[default: chrf, bleu]",
    ),
    click.option(
        "--scores", multiple=True, metavar="FILE",
        help="Scores from another tool: a table with the columns system, segment and one for "
        "each metric, WMT's score files, or a folder of such files. Repeat it for "
        "several.",
    ),
    score_options,
    *RUNNING_OPTIONS,
    dry_run_option,
)  # fmt: skip


# The option that makes a command's metrics human-targeted.

post_edit_option = click.option(
    "--post-edit", "post_edits", multiple=True, metavar="[SYSTEM=]FILE",
    help="Score a system against this post-edit of its output. TER, which is then called "
    "HTER, becomes the default metric. Repeat it for several systems or editors.",
)  # fmt: skip
