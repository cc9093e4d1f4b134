from collections.abc import Iterable, Sequence
from typing import Any

import click

from mtgauge import smt
from mtgauge.cli.options import nbest as options
from mtgauge.cli.options.files import encoding_option
from mtgauge.cli.options.nbest import Search, search_options
from mtgauge.cli.output import Output, output_options
from mtgauge.io.lines import read_lines
from mtgauge.phrases import format_count
from mtgauge.render.tables import Cell, Table, number
from mtgauge.tuning.candidates import check_one_standard_input
from mtgauge.tuning.nbest import moses_line


@click.group("smt", short_help="Train and run a small phrase-based translator, for teaching.")
def command() -> None:
    """Train and run a phrase-based translator with Moses's formats, for teaching and study.

    \b
    Example:
      mtgauge smt train train.de train.en train.links model
      mtgauge tune --decoder model/moses.ini -s dev.de -r dev.en --save model/tuned.ini
      mtgauge smt decode model/tuned.ini test.de
    """


@command.command(short_help="Estimate the models from word-aligned text.")
@click.argument("source")
@click.argument("target")
@click.argument("alignment")
@click.argument("folder")
@click.option(
    "--max-phrase-length", type=click.IntRange(1, 20), default=7, metavar="N",
    help="The most words on either side of a phrase pair. [default: 7]",
)  # fmt: skip
@click.option(
    "--order", type=click.IntRange(1, 9), default=3, metavar="N",
    help="The language model's longest n-gram. [default: 3]",
)  # fmt: skip
@click.option(
    "--more-text", multiple=True, metavar="FILE",
    help="Target-language text for the language model alone; repeatable.",
)  # fmt: skip
@encoding_option
@output_options
def train(
    source: str, target: str, alignment: str, folder: str, output: Output, **settings: Any
) -> None:
    """Write a phrase table, a reordering table, a language model and a moses.ini to FOLDER.

    SOURCE and TARGET are tokenised, one sentence a line. ALIGNMENT has each line's word links, as
    fast_align writes them: 0-0 1-2, from 0 and with the source first.

    \b
    Example:
      mtgauge smt train train.de train.en train.links model
    """
    check_one_standard_input(source, target, alignment, *settings["more_text"])
    trained = smt.train(source, target, alignment, folder, **settings)
    summary = (
        f"From {format_count(trained.sentences, 'sentence pair')}: "
        f"{format_count(trained.phrase_pairs, 'phrase pair')} and "
        f"{format_count(trained.ngrams, 'n-gram')}.\nTranslate with: mtgauge smt decode "
        f"{trained.configuration} SOURCE"
    )
    output.emit(data=trained._asdict, blocks=lambda: [summary])


@command.command(short_help="Translate with a moses.ini.")
@click.argument("ini", metavar="MOSES.INI")
@click.argument("source")
@click.option(
    "--nbest", type=click.IntRange(min=1), metavar="N",
    help="Print an n-best list in Moses's format, with features and segmentation.",
)  # fmt: skip
@click.option(
    "--distinct", is_flag=True, help="With --nbest, keep only the best derivation of each text."
)
@options.weight_options
@search_options
@click.option(
    "--workers", type=click.IntRange(1, 256), metavar="N",
    help="The number of threads. [default: one a core, up to 4]",
)  # fmt: skip
@encoding_option
@output_options
def decode(
    ini: str,
    source: str,
    nbest: int | None,
    distinct: bool,
    weights: options.Weights,
    search: Search,
    workers: int | None,
    encoding: str | None,
    output: Output,
) -> None:
    """Translate each line of SOURCE with the models and weights that MOSES.INI names.

    SOURCE must be tokenised as the training text was.

    \b
    Examples:
      mtgauge smt decode model/moses.ini test.de
      mtgauge smt decode model/moses.ini test.de -w LM0=0 --nbest 100 -o nbest.txt
    """
    check_one_standard_input(ini, source, weights.weights_file)
    sentences, given = read_lines(source, encoding), weights.read(encoding)
    decoder = smt.Decoder(ini, only_for=sentences, encoding=encoding)
    decoder = decoder.with_weights(given).with_search(**vars(search))
    lists = decoder.decode(sentences, nbest or 1, distinct=distinct, workers=workers)
    if not options.wants_plain_text(output):
        output.emit(
            data=lambda: {"translations": [_record(found, bool(nbest)) for found in lists]},
            blocks=lambda: [_table(lists)],
        )
    elif nbest:
        output.write_text(
            moses_line(n, t.text, t.features, t.score, t.segmentation)
            for n, found in enumerate(lists)
            for t in found
        )
    else:
        output.write_text(best.text for [best] in lists)


def _table(lists: Iterable[Sequence[smt.Translation]]) -> Table:
    rows: list[list[Cell]] = [
        [number(n, 0), number(t.score, 3), t.text] for n, own in enumerate(lists, 1) for t in own
    ]
    return Table(["Segment", "Score", "Translation"], rows)


def _record(translations: Sequence[smt.Translation], with_list: bool) -> dict[str, Any]:
    records = [
        {"text": t.text, "score": t.score, "features": t.features, "segmentation": t.segmentation}
        for t in translations
    ]
    return {**records[0], "nbest": records} if with_list else records[0]
