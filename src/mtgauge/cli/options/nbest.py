"""The options of the commands that work on lists of candidates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click
from click.core import ParameterSource

from mtgauge.cli.options import Decorator, family
from mtgauge.cli.options.files import encoding_option, language_option, source_option
from mtgauge.cli.options.measures import running_options
from mtgauge.cli.output import Output
from mtgauge.cli.session import say
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import segments_named
from mtgauge.smt.features import as_number
from mtgauge.testsets.files import read_inputs
from mtgauge.tuning import tables
from mtgauge.tuning.candidates import check_one_standard_input, read_for_corpus
from mtgauge.tuning.lists import Selection
from mtgauge.tuning.nbest import NBest
from mtgauge.tuning.weights import read_weights


@dataclass(frozen=True)
class Lists:
    files: tuple[str, ...]
    candidates: int | None
    source: str | None
    language: str | None
    encoding: str | None

    def read_corpus(self, references: Sequence[str]) -> Corpus:
        check_one_standard_input(*self.files, *references, self.source)
        return read_inputs(
            [], references, source=self.source, language=self.language, encoding=self.encoding
        ).corpus

    def read(self, references: Sequence[str] = ()) -> tuple[NBest, Corpus]:
        if not self.files:
            raise click.UsageError("Name an n-best list: NBEST.")
        corpus = self.read_corpus(references)
        return read_for_corpus(self.files, corpus, self.candidates, self.encoding)


list_options = family(
    "lists",
    Lists,
    click.argument("files", nargs=-1, metavar="NBEST..."),
    click.option(
        "-n", "--candidates", type=click.IntRange(min=1), metavar="N",
        help="The number of lines for each source, if the list is plain text.",
    ),
    *(source_option, language_option, encoding_option),
)  # fmt: skip

feature_option = click.option(
    "--feature", "features", multiple=True, metavar="SPEC",
    help="Add a reference-free metric, such as comet-qe, as a feature of that name; repeatable.",
)  # fmt: skip


def metric_options(default: str, purpose: str) -> Decorator:
    """One metric, as the argument `metric`, and how to run it, as `running`."""

    def only_one(_: click.Context, __: click.Parameter, specs: Sequence[str]) -> str:
        if len(specs) > 1:
            raise click.BadParameter("this command takes one metric.")
        return specs[0] if specs else default

    option = click.option(
        "-m", "--metric", multiple=True, metavar="SPEC", callback=only_one,
        help=f"{purpose} [default: {default}]",
    )  # fmt: skip

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        return option(running_options(command))

    return decorate


@dataclass(frozen=True)
class Weights:
    weights_file: str | None
    single_weights: tuple[str, ...]

    def read(self, encoding: str | None) -> dict[str, list[float]]:
        weights = read_weights(self.weights_file, encoding) if self.weights_file else {}
        for setting in self.single_weights:
            name, _, values = setting.rpartition("=")
            if not (name and (numbers := values.replace(",", " ").split())):
                raise InputError(f"Cannot read --weight {setting}. Write lm=0.5, or tm=0.2,0.3.")
            weights[name] = [as_number(number, f"--weight {name}") for number in numbers]
        return weights


weight_options = family(
    "weights",
    Weights,
    click.option(
        "--weights", "weights_file", metavar="FILE",
        help="Read the weights from what tune saved, a moses.ini, or lines of NAME= WEIGHT...",
    ),
    click.option(
        "-w", "--weight", "single_weights", multiple=True, metavar="NAME=W[,W...]",
        help="One feature's weights, in place of any in a file; repeatable.",
    ),
)  # fmt: skip


def is_given(parameter: str) -> bool:
    return click.get_current_context().get_parameter_source(parameter) != ParameterSource.DEFAULT


def wants_plain_text(output: Output) -> bool:
    return output.format == "table" and not is_given("format")


def write_lines(output: Output, lines: Sequence[str]) -> None:
    """Write exactly one line for each text, with any line breaks in it as spaces."""
    if broken := [n for n, line in enumerate(lines) if "\n" in line or "\r" in line]:
        warn(
            f"Line breaks have become spaces in {segments_named(broken)}. --format json keeps them."
        )
    output.write_text(
        line.replace("\r\n", " ").replace("\n", " ").replace("\r", " ") for line in lines
    )


def emit_selection(output: Output, selection: Selection, nbest: NBest, **more: object) -> None:
    if not wants_plain_text(output):
        output.emit(
            data=lambda: {**more, **tables.selection_record(selection, nbest.systems)},
            blocks=lambda: tables.selection_blocks(selection, nbest.systems),
        )
        return
    write_lines(output, selection.texts)
    if summary := tables.corpus_score(selection):
        say(summary)


# The options that change a decoder's search, in place of those in its moses.ini.


@dataclass(frozen=True)
class Search:
    stack: int | None
    distortion_limit: int | None


search_options = family(
    "search",
    Search,
    click.option(
        "--stack", type=click.IntRange(1, 9_999_999), metavar="N",
        help="How many hypotheses the decoder keeps for each number of translated words. "
        "[default: moses.ini's, or 200]",
    ),
    click.option(
        "--distortion-limit", type=click.IntRange(-1, 999), metavar="N",
        help="The decoder's longest jump; 0 is monotone, -1 unlimited. [default: moses.ini's]",
    ),
)  # fmt: skip
