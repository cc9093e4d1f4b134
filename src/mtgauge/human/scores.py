"""Judgments as `Scores`, which stand beside those of metrics."""

from collections.abc import Mapping

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.measures import Kind, Measure, measure, parts, standardized
from mtgauge.human.placing import check_lines
from mtgauge.human.purposes import PURPOSES, measure_for
from mtgauge.human.weights import Weights
from mtgauge.judgments import OVERALL, Judgments
from mtgauge.phrases import listed
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.spec import format_signature

LABEL = "human"
_MOST_SEGMENTS = 10_000_000


def human_scores(
    judgments: Judgments,
    segments: int = 0,
    *,
    criterion: str | None = None,
    measure: str | None = None,
    weights: Mapping[str, float] | None = None,
    standardize: bool = False,
    purpose: str | None = None,
    threshold: float | None = None,
) -> ScoresByMetric:
    """One entry for each criterion, over a test set of `segments` (0 if that is not known).

    A segment's score is the mean over its raters, and missing if it has none. Marked errors give
    their penalty, rankings the share of wins and post-edits HTER. `measure` chooses among "score",
    "errors", "rank" and "post-edit" where there are several.
    """
    length = _length(judgments, segments)
    costs = Weights(weights)
    found = chosen_measures(judgments, criterion, measure, costs, standardize, purpose, threshold)
    found = [standardized(each, costs) if standardize else each for each in found]
    return {label_of(each): as_scores(each, length) for each in found}


def chosen_measures(
    judgments: Judgments,
    criterion: str | None,
    kind: str | None,
    weights: Weights,
    standardize: bool,
    purpose: str | None,
    threshold: float | None,
) -> list[Measure]:
    """A measure for each criterion, or one for the purpose; none is standardised yet."""
    if threshold is not None and len(PURPOSES.get(purpose or "", ())) < 2:
        raise InputError("--threshold is for the purposes publishing and gisting. Name one.")
    if purpose is not None and (criterion or kind or standardize):
        raise InputError(
            "--purpose chooses the criteria and needs raw scores. Leave out --criterion, --measure "
            "and --standardize, and any procedure that standardises."
        )
    if purpose is not None:
        found = [measure_for(purpose, judgments, weights, threshold)]
    else:
        first: dict[str, tuple[Kind, Judgments]] = {}
        for (name, each), part in parts(judgments, criterion, kind).items():
            first.setdefault(name, (each, part))
        found = [measure(part, name, each, weights) for name, (each, part) in first.items()]
    if weights.unused:
        remedy = "" if found[0].kind == "errors" else " --measure errors ranks by marked errors."
        warn(f"The weight of {listed(weights.unused)} applies to no error.{remedy}")
    return found


def label_of(measure: Measure) -> str:
    return LABEL if measure.criterion == OVERALL else f"{LABEL} {measure.criterion}"


def as_scores(measure: Measure, length: int | None = None) -> dict[str, Scores]:
    """By system, over the judged segments or in their places in a test set of `length`.

    A system whose score is undefined is left out.
    """
    rows = measure.rows
    if length is not None:
        rows = np.zeros((len(rows), length, 2))
        rows[:, np.array(measure.segments) - 1] = measure.rows
    facts = {
        "origin": "people",
        "criterion": measure.criterion,
        "measure": measure.kind,
        "raters": len(measure.judgments.raters),
    }
    signature = format_signature(LABEL, facts | measure.facts)
    label = label_of(measure)
    title = f"{label} {measure.name.removeprefix('mean ')}"
    return {
        system: Scores(label, signature, measure.reduction, own.sum(axis=0), own, title=title)
        for system, own in zip(measure.systems, rows, strict=True)
        if own[:, 1].any()
    }


def _length(judgments: Judgments, segments: int) -> int:
    if segments and judgments.segments not in (None, segments):
        raise InputError(
            f"The judgments are of a test set of {judgments.segments:,} segments, but there are "
            f"{segments:,}. Give the texts that were judged, whole."
        )
    judged = [row.segment for row in judgments if not row.control]
    highest = max((segment for segment in judged if isinstance(segment, int)), default=0)
    length = segments or judgments.segments or min(highest, _MOST_SEGMENTS)
    check_lines(judged, length)
    return length
