"""The options that say what to measure with, and how to run it."""

from dataclasses import dataclass

import click

from mtgauge.cli.file_options import Files
from mtgauge.cli.options import family
from mtgauge.cli.running_options import RUNNING_OPTIONS, Running
from mtgauge.formats.inputs import Inputs
from mtgauge.registry import get_metric
from mtgauge.scores import ScoresByMetric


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

        from mtgauge.formats.score_table import read_score_tables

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
