"""The options that several commands share, so that each means the same everywhere.

A decorator adds a family of options and hands the command one object for them all.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias

import click

if TYPE_CHECKING:
    from mtgauge.formats.inputs import Inputs
    from mtgauge.scores import ScoresByMetric

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]


def family(name: str, holder: Any, *options: Decorator) -> Decorator:
    """Add `options`, and pass their values as the argument `name`, in the dataclass `holder`."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def gather(**arguments: Any) -> Any:
            values = {field.name: arguments.pop(field.name) for field in fields(holder)}
            return command(**arguments, **{name: holder(**values)})

        decorated: Callable[..., Any] = gather
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


@dataclass(frozen=True)
class Files:
    systems: tuple[str, ...]
    references: tuple[str, ...]
    source: str | None
    documents: str | None
    language: str | None
    encoding: str | None

    def read(self) -> "Inputs":
        from mtgauge.formats.inputs import read_inputs

        return read_inputs(**vars(self))


file_options = family(
    "files",
    Files,
    click.argument("systems", nargs=-1, metavar="SYSTEM..."),
    click.option(
        "-r", "--reference", "references", multiple=True, metavar="FILE",
        help="A reference translation. Repeat for several.",
    ),
    click.option("-s", "--source", metavar="FILE", help="The source text."),
    click.option(
        "-l", "--language", metavar="PAIR",
        help="Such as de-en or en:fr-CA. The target chooses the tokeniser.",
    ),
    click.option(
        "--documents", metavar="FILE", help="For each segment: its domain, a tab, its document id."
    ),
    click.option(
        "--encoding", metavar="NAME", help="The encoding of the files that are not Unicode."
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Measures:
    metrics: tuple[str, ...]
    score_tables: tuple[str, ...]
    lower_is_better: tuple[str, ...]
    normalize: str | None
    workers: int | None

    def read(self, files: Files) -> tuple["Inputs", "ScoresByMetric"]:
        """The texts and the outside scores. A mistyped metric fails before any file is read."""
        from mtgauge.registry import get_metric

        for metric in self.metrics:
            get_metric(metric)
        inputs = files.read()
        if not self.score_tables and not self.lower_is_better:
            if not inputs.systems:
                raise click.UsageError("Name at least one SYSTEM: a file or a folder of outputs.")
            return inputs, {}

        from mtgauge.formats.score_table import read_score_tables

        return inputs, read_score_tables(
            self.score_tables,
            segments=inputs.segments,
            lower_is_better=self.lower_is_better,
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
        help="Threads for large inputs. [default: one a core, up to 4]",
    ),
)  # fmt: skip

seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=12345, show_default=True, metavar="N",
    help="The same seed gives the same result.",
)  # fmt: skip
