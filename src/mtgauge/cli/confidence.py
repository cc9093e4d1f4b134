from collections.abc import Mapping, Sequence

import click

from mtgauge import confidence
from mtgauge.cli.help import GroupedCommands
from mtgauge.cli.options.confidence import (
    FOR_A_SYSTEM,
    LabelOptions,
    SignalOptions,
    label_options,
    only_post_edits,
    paths_by_system,
    post_edits_option,
    read_outputs,
    signal_options,
    tokenize_option,
)
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.training import Training, training_options
from mtgauge.cli.output import Output, output_options
from mtgauge.cli.session import say
from mtgauge.confidence import tables
from mtgauge.confidence.formats import read_segment_numbers, read_tags, tag_line
from mtgauge.confidence.posteriors import LONGEST
from mtgauge.exceptions import InputError
from mtgauge.render.tables import Cell, Table, number
from mtgauge.testsets.files import Files

_model_option = click.option(
    "--model", metavar="MODEL.json", help="The model file that `confidence train` wrote."
)


@click.group("confidence", cls=GroupedCommands, short_help="Estimate quality without a reference.")
def command() -> None:
    """Estimate the quality of words, n-grams, sentences and systems, with no reference.

    \b
    Example:
      mtgauge confidence train mt.txt -s source.txt --post-edit edited.txt -o model.json
      mtgauge confidence predict new.txt -s new-source.txt --model model.json --level sentence
    """


@command.command(short_help="Learn from post-edits or ratings.")
@file_options
@label_options
@signal_options
@tokenize_option
@training_options
def train(
    files: Files, labels: LabelOptions, signals: SignalOptions, tokenize: str, training: Training
) -> None:
    """Train a model on SYSTEMs' outputs, with every signal that is given.

    It predicts a sentence's rating, or without ratings its HTER; with post-edits or tags, also OK
    or BAD for words and gaps. All figures are cross-validated.

    \b
    Example:
      mtgauge confidence train mt.txt -s source.txt --post-edit edited.txt \\
        --log-probs mt.logprobs --tokens mt.bpe -o model.json
    """
    inputs = read_outputs(files)
    result = confidence.train(
        inputs.systems,
        inputs.corpus,
        labels=labels.read(files, inputs),
        signals=signals.read(inputs, files.encoding),
        tokenize=tokenize,
        folds=training.folds,
        seed=training.seed,
        execution=signals.execution,
    )
    if training.path is not None:
        result.save(training.path)
        say(f"Wrote the model to {training.path}")
    training.output.emit(
        data=result.to_dict,
        blocks=lambda: tables.training_blocks(result),
        flat=lambda: [tables.flat_training_table(result)],
    )


@command.command(short_help="Estimate the quality of words, sentences and systems.")
@file_options
@_model_option
@signal_options
@tokenize_option
@click.option(
    "--level", type=click.Choice(["system", "sentence", "ngram", "word", "tags"]),
    default="sentence",
    help="The parts of the output to score. tags writes OK and BAD as WMT's tasks take them. "
    "[default: sentence]",
)  # fmt: skip
@click.option(
    "--order", type=click.IntRange(1, LONGEST), default=2, metavar="N",
    help="The number of words in an n-gram, for --level ngram. [default: 2]",
)  # fmt: skip
@click.option(
    "--precision", type=float, metavar="P",
    help="Mark each output as publish or review, so that this share of the published ones is "
    "good, such as 0.9.",
)  # fmt: skip
@click.option(
    "--good", type=float, metavar="SCORE",
    help="The worst rating or HTER that counts as good. [default for HTER: 0, no edit]",
)  # fmt: skip
@output_options
def predict(
    files: Files,
    model: str | None,
    signals: SignalOptions,
    tokenize: str,
    level: str,
    order: int,
    precision: float | None,
    good: float | None,
    output: Output,
) -> None:
    """Estimate the quality of SYSTEMs' outputs. Without a --model, the signals are only averaged.

    \b
    Examples:
      mtgauge confidence predict mt.txt -s source.txt --model model.json --precision 0.9
      mtgauge confidence predict mt.txt --nbest-list nbest.txt --level word
    """
    inputs = read_outputs(files)
    result = confidence.predict(
        inputs.systems,
        inputs.corpus,
        model=model,
        signals=signals.read(inputs, files.encoding),
        precision=precision,
        good=good,
        tokenize=tokenize,
        execution=signals.execution,
    )
    first = next(iter(result.systems.values()))[0]
    if level == "tags":
        if first.tags is None:
            raise InputError("Tags need a --model that was trained on post-edits or tags.")
        _emit_tags(output, {n: [s.tags or () for s in own] for n, own in result.systems.items()})
        return
    if level in ("word", "ngram") and first.word_confidence is None:
        raise InputError("The model knows nothing of words. Train it on post-edits or tags.")
    output.emit(
        data=lambda: tables.prediction_record(result, level, order),
        blocks=lambda: tables.prediction_blocks(result, level, order, flat=False),
        flat=lambda: tables.prediction_blocks(result, level, order, flat=True),
    )


@command.command(short_help="Measure a model, or another tool's predictions.")
@file_options
@label_options
@_model_option
@click.option(
    "--predicted-scores", "scores", multiple=True, metavar=FOR_A_SYSTEM,
    help="A file with another tool's score of each segment, one on each line.",
)  # fmt: skip
@click.option(
    "--predicted-tags", "predicted", multiple=True, metavar=FOR_A_SYSTEM,
    help="A file with another tool's OK or BAD for the words, or for the gaps and words.",
)  # fmt: skip
@signal_options
@tokenize_option
@output_options
def evaluate(
    files: Files,
    labels: LabelOptions,
    model: str | None,
    scores: tuple[str, ...],
    predicted: tuple[str, ...],
    signals: SignalOptions,
    tokenize: str,
    output: Output,
) -> None:
    """Measure how well estimates for SYSTEMs' outputs agree with post-edits, ratings or tags.

    Sentence scores are measured by Pearson and Spearman, and tags by MCC and F1.

    \b
    Examples:
      mtgauge confidence evaluate mt.txt -s source.txt --post-edit edited.txt --model model.json
      mtgauge confidence evaluate mt.txt --tags gold.tags --predicted-tags mine.tags
    """
    inputs, encoding = read_outputs(files), files.encoding
    how = inputs.segments, encoding
    of_scores = paths_by_system("--predicted-scores", scores, inputs)
    of_tags = paths_by_system("--predicted-tags", predicted, inputs)
    result = confidence.evaluate(
        inputs.systems,
        inputs.corpus,
        labels=labels.read(files, inputs),
        model=model,
        signals=signals.read(inputs, encoding),
        scores={n: read_segment_numbers(path, None, *how) for n, path in of_scores.items()},
        tags={name: read_tags(path, *how) for name, path in of_tags.items()},
        tokenize=tokenize,
        execution=signals.execution,
    )
    output.emit(
        data=result.to_dict,
        blocks=lambda: tables.evaluation_blocks(result),
        flat=lambda: [tables.flat_evaluation_table(result)],
    )


@command.command(short_help="Derive OK and BAD tags from post-edits.")
@file_options
@post_edits_option
@tokenize_option
@output_options
def tags(files: Files, post_edits: tuple[str, ...], tokenize: str, output: Output) -> None:
    """Tag each word and gap of SYSTEMs' outputs as OK or BAD, by comparing with a post-edit.

    An output of n words gets 2n + 1 tags: gap, word, gap … word, gap.

    \b
    Example:
      mtgauge confidence tags mt.txt --post-edit edited.txt -o mt.tags
    """
    inputs = read_outputs(files)
    edits = only_post_edits(post_edits, inputs, files)
    language = inputs.corpus.language and inputs.corpus.language.target
    found = {
        name: confidence.gold_tags(outputs, edits[name], language, tokenize=tokenize)
        for name, outputs in inputs.systems.items()
    }
    _emit_tags(output, found)


def _emit_tags(output: Output, by_system: Mapping[str, Sequence[Sequence[bool]]]) -> None:
    """Print the tags: as bare lines for one system without --format, and else as a table."""
    lines = {name: list(map(tag_line, rows)) for name, rows in by_system.items()}
    if output.format == "table" and len(lines) == 1:
        output.write_text(*lines.values())
        return
    rows: list[list[Cell]] = [
        [name, number(at, 0), line] for name in lines for at, line in enumerate(lines[name], 1)
    ]
    records = [{"system": n, "tags": [line.split() for line in own]} for n, own in lines.items()]
    output.emit(
        data=lambda: {"systems": records},
        blocks=lambda: [Table(["system", "segment", "tags"], rows)],
    )
