"""Judgments as `Scores`, by criterion or by purpose, to stand beside those of metrics."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mtgauge.comparison.ranking import with_fitted_scores
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.alignment import check_lines
from mtgauge.human.error_lists import with_clean_rows
from mtgauge.human.measures import (
    Kind,
    Measure,
    check_judgments,
    measure,
    parts,
    standardize_scores,
)
from mtgauge.human.weights import Weights
from mtgauge.judgments import OVERALL, Judgment, Judgments, Segment
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.scores import Array, ForRaters, Mean, Scores, ScoresByMetric
from mtgauge.spec import format_signature

LABEL = "human"
_MODEL_LABEL = "model"
_MOST_SEGMENTS = 10_000_000

_PURPOSES = {
    "publishing": ("adequacy", "fluency"),
    "gisting": ("adequacy", "comprehension"),
    "post-editing": (),
    "downstream": ("adequacy",),
}
_GOOD_ENOUGH = 0.75  # of the way up the scale: 4 on one from 1 to 5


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
    """Turn judgments into scores by criterion and system, which `compare` takes as `scores`.

    `segments` is the size of the test set, or 0 if that is not known. A segment's score is the mean
    over its raters, and missing if it has none. Marked errors give their penalty, rankings the
    share of wins, and post-edits HTER.

    `criterion` chooses one criterion. `measure` chooses among "score", "errors", "rank" and
    "post-edit", where raters gave several. `weights` changes what errors cost, as in `{"major":
    10}`. `standardize` turns each rater's scores into z-scores. `purpose` is "publishing",
    "gisting", "post-editing" or "downstream"; for the first two, `threshold` is the lowest score
    that is good enough.
    """
    check_judgments(judgments)
    length = _length(judgments, segments)
    costs = Weights(weights)
    found = choose_measures(judgments, criterion, measure, costs, standardize, purpose, threshold)
    found = [standardize_scores(each, costs) if standardize else each for each in found]
    return {label_of(each): as_scores(each, length) for each in found}


def choose_measures(
    judgments: Judgments,
    criterion: str | None,
    kind: str | None,
    weights: Weights,
    standardize: bool,
    purpose: str | None,
    threshold: float | None,
) -> list[Measure]:
    """Make a measure for each criterion, or one for the purpose. None is standardised yet."""
    if 0 < len(models := judgments.models) < len(judgments.raters):
        warn(
            f"The judgments of {join_names(models)} are left out, so that the scores are people's. "
            "For a model's scores, give its file alone."
        )
        judgments = judgments.where(lambda row: not row.by_model)
    if threshold is not None and len(_PURPOSES.get(purpose or "", ())) < 2:
        raise InputError("--threshold is for the purposes publishing and gisting. Name one.")
    if purpose is not None and (criterion or kind or standardize):
        raise InputError(
            "--purpose chooses the criteria and needs raw scores. Leave out --criterion, --measure "
            "and --standardize, and any procedure that standardises."
        )
    judgments = with_clean_rows(judgments)
    if purpose is not None:
        found = [_measure_for(purpose, judgments, weights, threshold)]
    else:
        first: dict[str, tuple[Kind, Judgments]] = {}
        for (name, each), part in parts(judgments, criterion, kind).items():
            first.setdefault(name, (each, part))
        found = [measure(part, name, each, weights) for name, (each, part) in first.items()]
    if weights.unused:
        remedy = "" if found[0].kind == "errors" else " --measure errors ranks by marked errors."
        warn(f"The weight of {join_names(weights.unused)} applies to no error.{remedy}")
    return found


def label_of(measure: Measure) -> str:
    whose = _MODEL_LABEL if measure.judgments.models else LABEL
    return whose if measure.criterion == OVERALL else f"{whose} {measure.criterion}"


def as_scores(measure: Measure, length: int | None = None) -> dict[str, Scores]:
    """Turn a measure into `Scores` by system, leaving out a system whose score is undefined.

    They cover the judged segments or, with `length`, a whole test set of that many.
    """
    lines = (
        range(len(measure.segments)) if length is None else [int(n) - 1 for n in measure.segments]
    )

    def spread(own: Array) -> Array:
        rows = np.zeros((length or len(own), 2))
        rows[lines] = own
        return rows

    models = measure.judgments.models
    facts = {
        "origin": "model" if models else "people",
        "criterion": measure.criterion,
        "measure": measure.kind,
        "raters": measure.judgments.rater_count or "unknown",
    }
    signature = format_signature(_MODEL_LABEL if models else LABEL, facts | measure.facts)
    label = label_of(measure)
    title = f"{label} {measure.name.removeprefix('mean ')}"
    title = title.replace(_MODEL_LABEL, join_names(models), 1) if models else title
    named, allowance = measure.judgments.documents(), measure.allowance
    documents = {at: named[s] for at, s in zip(lines, measure.segments, strict=True) if s in named}
    raced = [own._replace(segments=np.array(lines)[own.segments]) for own in measure.raced or ()]
    by_system = {
        system: Scores(
            *(label, signature, measure.reduction, own.sum(axis=0), spread(own)),
            title=title,
            documents=documents,
            for_raters=allowance and ForRaters(spread(allowance.rows[n]), int(allowance.groups[n])),
            raced=raced[n] if raced else None,
        )
        for n, (system, own) in enumerate(zip(measure.systems, measure.rows, strict=True))
        if own[:, 1].any()
    }
    return with_fitted_scores(by_system) if raced and by_system else by_system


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


def _measure_for(
    purpose: str, judgments: Judgments, weights: Weights, threshold: float | None
) -> Measure:
    if purpose not in _PURPOSES:
        raise InputError(f"There is no purpose {purpose!r}. {suggestion(purpose, _PURPOSES)}")
    criteria, found = _PURPOSES[purpose], parts(judgments)
    if not criteria:
        keys = [key for key in found if key[1] == "post-edit" or key[0] == "hter"]
        if not keys:
            raise InputError(
                "The purpose post-editing needs post-edits. Give the columns target and post_edit, "
                "a post-edited XLIFF file or campaign, or outputs with --post-edit."
            )
        return measure(found[keys[0]], *keys[0], weights)
    kinds = ("score", "errors", "rank") if len(criteria) == 1 else ("score",)
    by_criterion = {key[0]: key for key in reversed(found) if key[1] in kinds}
    if lacking := [name for name in criteria if name not in by_criterion]:
        raise InputError(
            f"The purpose {purpose} needs scores for {join_names(criteria)}, and there are none "
            f"for {join_names(lacking, last='or')}. Collect them, or leave out --purpose."
        )
    measures = [
        measure(found[key], *key, weights) for key in map(by_criterion.__getitem__, criteria)
    ]
    if len(measures) == 1:
        return measures[0]
    return _share_above_threshold(
        purpose, measures[0], measures[1], _threshold(threshold, judgments)
    )


def _threshold(given: float | None, judgments: Judgments) -> float:
    if judgments.scale is None:
        if given is None:
            raise InputError("The scale is unknown. Say what is good enough with --threshold.")
        return given
    low, high = judgments.scale
    if given is not None and not low <= given <= high:
        raise InputError(f"The threshold {given:g} is off the scale. Give {low:g} to {high:g}.")
    return low + _GOOD_ENOUGH * (high - low) if given is None else given


def _share_above_threshold(purpose: str, one: Measure, other: Measure, threshold: float) -> Measure:
    """Measure the share of outputs whose mean rating reaches the threshold on both criteria."""
    second = np.pad(other.values, (0, 1), constant_values=np.nan)
    for axis, (wanted, had) in enumerate(
        [(one.systems, other.systems), (one.segments, other.segments)]
    ):
        positions = {name: n for n, name in enumerate(had)}
        second = second.take([positions.get(name, -1) for name in wanted], axis=axis)
    lower = np.minimum(one.values, second)
    has_both = ~np.isnan(lower)
    if partial := int(one.rows[..., 1].sum() + other.rows[..., 1].sum() - 2 * has_both.sum()):
        warn(f"{format_count(partial, 'output')} with only one of the two scores do not count.")
    is_good = lower >= threshold - 1e-9
    return replace(
        one,
        criterion=purpose,
        name=f"share with {one.criterion} and {other.criterion} of {threshold:g} or more",
        reduction=Mean(True, (0, 1), sampled=True),
        rows=np.stack([is_good, has_both], axis=-1).astype(float),
        judgments=replace(one.judgments, rows=[*one.judgments, *other.judgments]),
        facts={"threshold": f"{threshold:g}"},
        ratings=_ratings_by_team(one, other, is_good.astype(float)),
    )


def _ratings_by_team(one: Measure, other: Measure, values: Array) -> tuple[list[Judgment], Array]:
    """Make one rating of each of the `values` [system, segment], by all of its raters together."""
    teams: dict[tuple[str, Segment], set[str]] = {}
    for row in [*one.judgments.credited(), *other.judgments.credited()]:
        teams.setdefault((row.system, row.segment), set()).add(row.rater)
    cells = [(system, segment) for system in one.systems for segment in one.segments]
    rated = [n for n, cell in enumerate(cells) if cell in teams]
    rows = [Judgment(*cells[n], "\n".join(sorted(teams[cells[n]]))) for n in rated]
    return rows, values.ravel()[rated]
