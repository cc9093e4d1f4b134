import math
from collections.abc import Mapping
from typing import Any

import click

from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.measures import (
    Measures,
    measure_options,
    post_edit_option,
)
from mtgauge.cli.output import Output, fail_gate, output_options
from mtgauge.corpus import Corpus, own_ids
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric
from mtgauge.phrases import suggestion
from mtgauge.render.tables import Block
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.scoring import tables
from mtgauge.scoring.external_scores import all_scores, metrics_named
from mtgauge.scoring.shifts import find_shifts
from mtgauge.testsets.files import Files

_SHIFT_PROBES = 64  # a shorter stretch than one in so many segments hardly moves the score


@click.command("score", cls=GroupedCommand, short_help="Score systems against references.")
@file_options
@measure_options
@post_edit_option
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
    post_edits: tuple[str, ...],
    segments: bool,
    by: str | None,
    limits: tuple[str, ...],
) -> None:
    """Score each SYSTEM: a file with one segment a line, NAME=FILE, a folder of files, or -.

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
            {"scores": _annotated(tables.score_records(*layout), results)}
            | ({"ids": study.ids} if segments else {})
        ),
        blocks=lambda: [*_detail_blocks(results), *tables.score_blocks(*layout, ids)],
        flat=lambda: tables.flat_score_blocks(*layout, ids),
    )
    fail_gate(failures)


def _details(scores: Scores) -> Mapping[str, Any]:
    return scores.reduction.details(scores.totals) if isinstance(scores.reduction, Metric) else {}


def _detail_blocks(results: ScoresByMetric) -> list[Block]:
    blocks: list[Block] = []
    for label, by_system in results.items():
        details = {system: _details(scores) for system, scores in by_system.items()}
        if any(details.values()):
            from mtgauge.scoring.tables import detail_tables

            blocks += detail_tables(label, details)
    return blocks


def _annotated(records: list[dict[str, Any]], results: ScoresByMetric) -> list[dict[str, Any]]:
    """With the counts behind each score, and the metric's name in a sentence."""
    found = {
        (system, scores.metric): scores
        for by_system in results.values()
        for system, scores in by_system.items()
    }
    for record in records:
        scores = found[record["system"], record["metric"]]
        record["label"] = scores.label
        if details := _details(scores):
            record["details"] = details
    return records


def _groupings(by: str | None, corpus: Corpus) -> tables.Groupings:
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
