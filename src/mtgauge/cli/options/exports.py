"""The options for what a command writes beside its result: a page, a figure and a paper's table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from mtgauge.cli.options import Decorator, family
from mtgauge.cli.paths import NEW_FILE
from mtgauge.cli.session import say
from mtgauge.exceptions import InputError
from mtgauge.io.files import atomic_write
from mtgauge.phrases import join_names
from mtgauge.render.results import ForPaper, figures

_ENDINGS = {"plot": (".svg", ".pdf", ".png"), "table": (".tex", ".md")}


@dataclass(frozen=True)
class Exports:
    title: str | None = None
    plot: str | None = None
    plot_kind: str | None = None
    table: str | None = None
    all_segments: bool = False

    def __post_init__(self) -> None:
        for option, endings in _ENDINGS.items():
            if (path := getattr(self, option)) is not None and _ending(path) not in endings:
                raise InputError(
                    f"--{option} {path}: the format is not known. End the name with "
                    f"{join_names(endings, last='or')}."
                )
        if self.plot is not None:
            figures()  # if matplotlib is missing, say so before the work

    def write(self, result: Any) -> None:
        """Write the table and the figure of the result, if they were asked for."""
        files = {}
        if self.table is not None and isinstance(result, ForPaper):
            if _ending(self.table) == ".tex":
                text = result.to_latex(title=self.title, label=f"tab:{Path(self.table).stem}")
            else:
                text = result.to_markdown(title=self.title)
            files["table", self.table] = f"{text}\n".encode(errors="backslashreplace")
        if self.plot is not None:
            figure = result.plot(*filter(None, [self.plot_kind]), title=self.title)
            files["figure", self.plot] = figure.as_bytes(_ending(self.plot)[1:])
        for (what, path), content in files.items():
            with atomic_write(path) as stream:
                stream.write(content)
            say(f"Wrote the {what} to {path}")


def export_options(figure: str, kinds: Sequence[str] = (), *, compares: bool = False) -> Decorator:
    """Add --plot for this `figure` and --title. A command that `compares` has two more."""
    options = [
        click.option(
            "--plot", type=NEW_FILE, metavar="FILE", help=f"Draw {figure}, as .svg, .pdf or .png."
        ),
        click.option(
            "--title",
            metavar="TEXT",
            help="The heading of the report and the figure, and the start of the table's caption.",
        ),
    ]
    if kinds:
        choose = click.option(
            "--plot-kind",
            type=click.Choice(kinds),
            help="Which figure --plot draws. [default: chosen to suit the data]",
        )
        options.insert(1, choose)
    if compares:
        options += [
            click.option(
                "--table", type=NEW_FILE, metavar="FILE",
                help="Write a table of systems by metrics for a paper, as LaTeX (.tex) or "
                "Markdown (.md).",
            ),
            click.option(
                "--all-segments", is_flag=True,
                help="Put every segment in the report, however large that makes it.",
            ),
        ]  # fmt: skip
    return family("exports", Exports, *options)


def _ending(path: str) -> str:
    return Path(path).suffix.lower()
