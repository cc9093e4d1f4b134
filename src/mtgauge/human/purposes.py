"""What counts for the use that a translation is put to."""

from dataclasses import replace

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.measures import Measure, measure, parts
from mtgauge.human.weights import Weights
from mtgauge.judgments import Judgments
from mtgauge.phrases import counted, listed, suggestion
from mtgauge.scores import Mean

PURPOSES = {
    "publishing": ("adequacy", "fluency"),
    "gisting": ("adequacy", "comprehension"),
    "post-editing": (),
    "downstream": ("adequacy",),
}
_GOOD_ENOUGH = 0.75  # of the way up the scale: 4 on one from 1 to 5


def measure_for(
    purpose: str, judgments: Judgments, weights: Weights, threshold: float | None
) -> Measure:
    if purpose not in PURPOSES:
        raise InputError(f"There is no purpose {purpose!r}. {suggestion(purpose, PURPOSES)}")
    criteria, found = PURPOSES[purpose], parts(judgments)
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
            f"The purpose {purpose} needs scores for {listed(criteria)}, and there are none for "
            f"{listed(lacking, last='or')}. Collect them, or leave out --purpose."
        )
    measures = [
        measure(found[key], *key, weights) for key in map(by_criterion.__getitem__, criteria)
    ]
    if len(measures) == 1:
        return measures[0]
    return _good_enough(purpose, measures[0], measures[1], _threshold(threshold, judgments))


def _threshold(given: float | None, judgments: Judgments) -> float:
    if judgments.scale is None:
        if given is None:
            raise InputError("The scale is unknown. Say what is good enough with --threshold.")
        return given
    low, high = judgments.scale
    if given is not None and not low <= given <= high:
        raise InputError(f"The threshold {given:g} is off the scale. Give {low:g} to {high:g}.")
    return low + _GOOD_ENOUGH * (high - low) if given is None else given


def _good_enough(purpose: str, one: Measure, other: Measure, threshold: float) -> Measure:
    """The share of the outputs whose mean rating reaches the threshold on both criteria."""
    second = np.pad(other.values, (0, 1), constant_values=np.nan)
    for axis, (wanted, had) in enumerate(
        [(one.systems, other.systems), (one.segments, other.segments)]
    ):
        positions = {name: n for n, name in enumerate(had)}
        second = second.take([positions.get(name, -1) for name in wanted], axis=axis)
    lower = np.minimum(one.values, second)
    has_both = ~np.isnan(lower)
    if partial := int(one.rows[..., 1].sum() + other.rows[..., 1].sum() - 2 * has_both.sum()):
        warn(f"{counted(partial, 'output')} with only one of the two scores do not count.")
    return replace(
        one,
        criterion=purpose,
        name=f"share with {one.criterion} and {other.criterion} of {threshold:g} or more",
        reduction=Mean(True, (0, 1), sampled=True),
        rows=np.stack([lower >= threshold - 1e-9, has_both], axis=-1).astype(float),
        judgments=replace(one.judgments, rows=[*one.judgments, *other.judgments]),
        facts={"threshold": f"{threshold:g}"},
    )
