import math

import click

from mtgauge.cli.file_options import Files, file_options
from mtgauge.cli.measure_options import Measures, measure_options
from mtgauge.cli.output import Output, fail_gate, output_options
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.phrases import suggestion
from mtgauge.report import score_tables
from mtgauge.scores import ScoresByMetric
from mtgauge.scoring.outside import all_scores


@click.command("score", short_help="Score systems against references.")
@file_options
@measure_options
@click.option("--segments", is_flag=True, help="Give the score of each segment too.")
@click.option(
    "--by", type=click.Choice(["domain", "document"]), help="Give the score of each of these too."
)
@click.option(
    "--fail-under",
    "limits",
    multiple=True,
    metavar="[METRIC=]SCORE",
    help="Exit with 1 if a system scores worse than this (for TER: higher) by the metric, "
    "or else by the first.",
)
@output_options
def command(
    files: Files,
    measures: Measures,
    output: Output,
    segments: bool,
    by: str | None,
    limits: tuple[str, ...],
) -> None:
    """Score each SYSTEM: a file with one segment a line, NAME=FILE, a folder of files, or -.

    \b
    Examples:
      mtgauge score output.txt -r reference.txt
      mtgauge score systems/ -r reference.txt -m chrf++ -m ter --format json
    """
    gates = [_parse_limit(limit) for limit in limits]
    inputs, outside = measures.read(files)
    groupings = _groupings(by, inputs.corpus)
    results = all_scores(
        inputs.systems,
        inputs.corpus,
        measures.metrics or None,
        outside,
        normalize=measures.normalize,
        segments=segments or by is not None,
        execution=measures.execution,
    )
    failures = [reason for gate in gates for reason in _failures(results, *gate)]
    layout = results, segments, groupings
    output.emit(
        data=lambda: {"scores": score_tables.score_records(*layout)},
        blocks=lambda: score_tables.score_blocks(*layout),
        flat=lambda: score_tables.flat_score_blocks(*layout),
    )
    fail_gate(failures)


def _groupings(by: str | None, corpus: Corpus) -> score_tables.Groupings:
    if by is None:
        return {}
    labels = corpus.domains if by == "domain" else corpus.documents
    if labels is None:
        raise InputError(f"--by {by} needs each segment's {by}. Give them with --documents FILE.")
    return {by: labels}


def _parse_limit(text: str) -> tuple[str, float]:
    metric, _, limit = text.rpartition("=")
    try:
        if math.isfinite(float(limit)):
            return metric, float(limit)
    except ValueError:
        pass
    raise InputError(f"Cannot read --fail-under {text}. Give a score, as in 30 or bleu=30.")


def _failures(results: ScoresByMetric, metric: str, limit: float) -> list[str]:
    """`metric` is a spec as it was typed, or only its name; empty for the first metric."""
    named = [m for m in results if metric.lower() in (m.lower(), m.partition(":")[0].lower())]
    if metric and not named:
        raise InputError(
            f"--fail-under names {metric!r}, not scored. {suggestion(metric, results)}"
        )
    return [
        f"{system} has {scores.metric} {scores.score:.6g}, worse than the limit of {limit:g}."
        for typed in named or list(results)[:1]
        for system, scores in results[typed].items()
        if not (
            scores.score >= limit if scores.reduction.higher_is_better else scores.score <= limit
        )
    ]
