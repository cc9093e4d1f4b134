"""The options of `confidence`: the signals that it may use, and people's labels of the outputs."""

from collections.abc import Sequence
from dataclasses import dataclass

import click

from mtgauge.cli.options import Decorator, family
from mtgauge.cli.options.files import score_options
from mtgauge.cli.options.human import Human, human_options
from mtgauge.cli.options.measures import batch_tokens_option, device_option
from mtgauge.cli.options.training import encoder_option
from mtgauge.confidence import Labels, Signals
from mtgauge.confidence.formats import read_log_probabilities, read_segment_numbers, read_tags
from mtgauge.exceptions import InputError
from mtgauge.meta.panel import gold_of
from mtgauge.phrases import suggestion
from mtgauge.scoring import Execution
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files, read_inputs
from mtgauge.testsets.inputs import Inputs
from mtgauge.testsets.post_edits import read_post_edits
from mtgauge.tuning.candidates import read_nbest

FOR_A_SYSTEM = "[SYSTEM=]FILE"


def paths_by_system(option: str, arguments: Sequence[str], inputs: Inputs) -> dict[str, str]:
    paths: dict[str, str] = {}
    for argument in arguments:
        system = next((s for s in inputs.systems if argument.startswith(f"{s}=")), None)
        if system is None and len(inputs.systems) > 1:
            remedy = suggestion(argument.partition("=")[0], inputs.systems)
            raise InputError(f"{option} {argument}: say whose it is, as SYSTEM=FILE. {remedy}")
        system = system or next(iter(inputs.systems))
        if system in paths:
            raise InputError(f"{option} is given twice for {system}. Keep one.")
        paths[system] = argument.removeprefix(f"{system}=")
    return paths


def read_outputs(files: Files) -> Inputs:
    inputs = files.read()
    if not inputs.systems:
        raise click.UsageError("Name at least one SYSTEM: a file or a folder of outputs.")
    return inputs


@dataclass(frozen=True)
class SignalOptions:
    log_probs: tuple[str, ...]
    tokens: tuple[str, ...]
    nbest: tuple[str, ...]
    candidates: int | None
    nbest_scale: float
    others: tuple[str, ...]
    prism: str | None
    encoder: str | None
    device: str
    batch_tokens: int | None

    @property
    def execution(self) -> Execution:
        return Execution(device=self.device, batch_tokens=self.batch_tokens)

    def read(self, inputs: Inputs, encoding: str | None) -> Signals:
        values = paths_by_system("--log-probs", self.log_probs, inputs)
        tokens = paths_by_system("--tokens", self.tokens, inputs)
        if tokens.keys() - values.keys():
            raise click.UsageError("--tokens says what the numbers of --log-probs are for. Add it.")
        lists = paths_by_system("--nbest-list", self.nbest, inputs)
        return Signals(
            log_probabilities={
                name: read_log_probabilities(path, tokens.get(name), inputs.segments, encoding)
                for name, path in values.items()
            },
            nbest={
                n: read_nbest(p, size=self.candidates, segments=inputs.segments, encoding=encoding)
                for n, p in lists.items()
            },
            nbest_scale=self.nbest_scale,
            others=read_inputs(self.others, encoding=encoding).systems if self.others else {},
            prism=self.prism,
            encoder=self.encoder,
        )


@dataclass(frozen=True)
class LabelOptions:
    post_edits: tuple[str, ...]
    tags: tuple[str, ...]
    hter: tuple[str, ...]
    rating_files: tuple[str, ...]
    rating_column: str | None
    human: Human

    def read(self, files: Files, inputs: Inputs) -> Labels:
        encoding = files.encoding
        how = inputs.segments, encoding
        edits = {} if not self.post_edits else only_post_edits(self.post_edits, inputs, files)
        if self.human.judgments and self.rating_files:
            raise click.UsageError("Give the ratings with --human or with --ratings, not both.")
        if self.rating_column and not self.rating_files:
            raise click.UsageError("--rating-column names a column of --ratings FILE. Add that.")
        tags = paths_by_system("--tags", self.tags, inputs)
        hter = paths_by_system("--hter", self.hter, inputs)
        ratings = paths_by_system("--ratings", self.rating_files, inputs)
        labels = Labels(
            post_edits=edits,
            tags={name: read_tags(path, *how) for name, path in tags.items()},
            hter={name: read_segment_numbers(path, None, *how) for name, path in hter.items()},
            ratings={
                n: read_segment_numbers(p, self.rating_column, *how) for n, p in ratings.items()
            },
        )
        if not self.human.judgments:
            return labels
        judged = StudyFiles(**vars(files), **self.human.reading)
        judgments = judged.read_judgments(inputs)
        judged.check_directions({}, judgments)
        scores = gold_of(judgments, self.human.scores(judgments, inputs.segments)).scores
        return labels.with_judgments(judgments, scores)


def only_post_edits(
    arguments: Sequence[str], inputs: Inputs, files: Files
) -> dict[str, Sequence[str]]:
    by_system = read_post_edits(arguments, inputs, files)
    for name, edits in by_system.items():
        if len(edits) > 1:
            raise InputError(f"Tags come from one post-edit, but {name} has several. Keep one.")
    return {name: edits[0] for name, edits in by_system.items()}


def _per_system(name: str, target: str, help: str) -> Decorator:
    return click.option(name, target, multiple=True, metavar=FOR_A_SYSTEM, help=help)


tokenize_option = click.option(
    "--tokenize", default="auto", metavar="NAME",
    help="How to split words, such as 13a or zh. [default: auto, at spaces if there are any]",
)  # fmt: skip
post_edits_option = _per_system("--post-edit", "post_edits", "A post-edit of a system's output.")

signal_options = family(
    "signals",
    SignalOptions,
    _per_system(
        "--log-probs", "log_probs",
        "A file with the MT model's log-probabilities, one line for each segment.",
    ),
    _per_system(
        "--tokens", "tokens",
        "A file with the subwords that --log-probs has numbers for, if those are not words.",
    ),
    _per_system(
        "--nbest-list", "nbest",
        "An n-best list, whose candidates the output's words are compared with.",
    ),
    click.option(
        "-n", "--candidates", type=click.IntRange(min=1), metavar="N",
        help="The number of lines for each source, in an n-best list of plain text.",
    ),
    click.option(
        "--nbest-scale", type=click.FloatRange(0, 1e6), default=1, metavar="X",
        help="Weigh each candidate by exp(X × its score in the list). [default: 1]",
    ),
    click.option(
        "--others", multiple=True, metavar="SYSTEM",
        help="Other systems' outputs, in place of an n-best list; repeatable.",
    ),
    click.option(
        "--prism", metavar="NAME",
        help="Compute the log-probabilities with this model: default, a name, a folder or a spec.",
    ),
    encoder_option,
    *(device_option, batch_tokens_option),
)  # fmt: skip

label_options = family(
    "labels",
    LabelOptions,
    post_edits_option,
    _per_system("--tags", "tags", "A file with OK or BAD for the words, or gaps and words."),
    _per_system("--hter", "hter", "A file with one HTER on each line, as a fraction."),
    _per_system("--ratings", "rating_files", "A file with one rating a line; higher is better."),
    click.option(
        "--rating-column", metavar="NAME", help="The column to read, if --ratings is a table."
    ),
    human_options,
    score_options,
)  # fmt: skip
