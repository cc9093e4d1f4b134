import math

import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.measures import (
    Measures,
    measure_options,
    post_edit_option,
    split_metric_and_number,
)
from mtgauge.cli.output import Output, fail_gate, output_options
from mtgauge.corpus import Corpus, own_ids
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import suggestion
from mtgauge.scores import ScoresByMetric
from mtgauge.scoring import tables
from mtgauge.scoring.external_scores import all_scores, metrics_named
from mtgauge.scoring.shifts import find_shifts
from mtgauge.testsets.files import Files

_SHIFT_PROBES = 64  # a shorter stretch than one in so many segments hardly moves the score


@click.command("score", cls=GroupedCommand, short_help="Score systems against references.")
@file_options
@measure_options
@post_edit_option
@click.option("--segments", is_flag=True, help="Also give the score of each segment.")
@click.option(
    "--by",
    type=click.Choice(["domain", "document"]),
    help="Also give the score of each domain, or of each document.",
)
@click.option(
    "--fail-under",
    "limits",
    multiple=True,
    metavar="[METRIC=]SCORE",
    help="Exit with 1 if a system scores worse than this, which for TER means higher. It "
    "applies to the named metric, or else to the first.",
)
@output_options
def command(
    files: Files,
    measures: Measures,
    output: Output,
    post_edits: tuple[str, ...],
    segments: bool,
    by: str | None,
    limits: tuple[str, ...],
) -> None:
    """Score each system with each metric.

    Each SYSTEM is a file of outputs with one segment a line, NAME=FILE, a folder of such files, or
    - for standard input.

    \b
    Examples:
      mtgauge score output.txt -r reference.txt
      mtgauge score systems/ -r reference.txt -m chrf++ -m ter --format json
      mtgauge score output.txt --post-edit corrected.txt
    """
    gates = [_parse_limit(limit) for limit in limits]
    study = measures.read(files, post_edits=post_edits)
    groupings = _groupings(by, study.corpus)
    targeted = study.post_edit_scores(measures.metrics, **measures.keywords)
    results = dict(targeted)
    if study.scores or not targeted:
        results |= all_scores(
            study.systems,
            study.corpus,
            [] if targeted else measures.metrics or None,
            study.scores,
            normalize=measures.normalize,
            segments=segments or by is not None,
            execution=measures.execution,
        )
    for shift in find_shifts(study.systems, study.corpus, _SHIFT_PROBES):
        warn(str(shift))
    failures = [reason for gate in gates for reason in _failures(results, *gate)]
    layout = results, segments, groupings
    ids = own_ids(study.corpus) if segments else None
    output.emit(
        data=lambda: (
            {"scores": tables.score_records(*layout)} | ({"ids": study.ids} if segments else {})
        ),
        blocks=lambda: tables.score_blocks(*layout, ids),
        flat=lambda: tables.flat_score_blocks(*layout, ids),
    )
    fail_gate(failures)


def _groupings(by: str | None, corpus: Corpus) -> tables.Groupings:
    if by is None:
        return {}
    labels = corpus.domains if by == "domain" else corpus.documents
    if labels is None:
        raise InputError(f"--by {by} needs each segment's {by}. Give them with --documents FILE.")
    return {by: labels}


def _parse_limit(text: str) -> tuple[str, float]:
    metric, limit = split_metric_and_number(text)
    if not math.isfinite(limit):
        raise InputError(f"Cannot read --fail-under {text}. Give a score, as in 30 or bleu=30.")
    return metric, limit


def _failures(results: ScoresByMetric, metric: str, limit: float) -> list[str]:
    """`metric` is a spec as it was typed, or only its name or label; empty for the first metric."""
    named = metrics_named(metric, results)
    if metric and not named:
        raise InputError(
            f"--fail-under names {metric!r}, not scored. {suggestion(metric, results)}"
        )
    return [
        f"{system} has {label} {scores.score:.6g}, worse than the limit of {limit:g}."
        for label in named or list(results)[:1]
        for system, scores in results[label].items()
        if not (
            scores.score >= limit if scores.reduction.higher_is_better else scores.score <= limit
        )
    ]
