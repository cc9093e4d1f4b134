"""Judging estimates of quality as the WMT quality estimation tasks do."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtgauge.confidence.labels import Truth
from mtgauge.render.results import Result
from mtgauge.scores import Array
from mtgauge.stats.classification import confusion, f1, matthews
from mtgauge.stats.correlation import pearson, spearman

_FEWEST_SENTENCES = 3
_BINS = 10


@dataclass(frozen=True)
class Evaluation(Result, blocks="evaluation_blocks", flat="flat_evaluation_table"):
    """Figures by part ("sentences", "words", "gaps", "words_and_gaps") and then by name.

    One that is None has its reason in `undefined`, under the part.
    """

    figures: Mapping[str, Mapping[str, float | None]]
    undefined: Mapping[str, str]

    def to_dict(self) -> dict[str, Any]:
        return {**self.figures, "undefined": self.undefined}


def judge(
    truth: Truth,
    sentences: Array | None = None,
    tags: Mapping[str, Array] | None = None,
    risks: Mapping[str, Array] | None = None,
    *,
    is_on_scale: bool = True,
) -> Evaluation:
    """`tags` (1 for BAD) and `risks` (its probability) are by "words" and "gaps". Whatever either
    side lacks is left out. Only scores on the truth's scale have errors."""
    found: dict[str, dict[str, float]] = {}
    reasons = {}
    if sentences is not None and (known := ~np.isnan(sentences + truth.sentences)).any():
        found["sentences"] = _of_scores(sentences[known], truth.sentences[known], is_on_scale)
        is_few = known.sum() < _FEWEST_SENTENCES
        reasons["sentences"] = "too little data" if is_few else "one side's scores are constant"
    pairs = {part: (given, getattr(truth, part)) for part, given in (tags or {}).items()}
    pairs = {part: sides for part, sides in pairs.items() if not np.isnan(sum(sides)).all()}
    if len(pairs) == 2:
        given, gold = map(np.concatenate, zip(*pairs.values(), strict=True))
        pairs["words_and_gaps"] = given, gold
    for part, (given, gold) in pairs.items():
        known = ~np.isnan(given + gold)
        found[part] = _of_tags(given[known] == 1, gold[known] == 1)
        if risks and part in risks:
            found[part]["calibration_error"] = _calibration_error(risks[part][known], gold[known])
        reasons[part] = "one side's tags are all the same"
    figures = {
        part: {name: None if math.isnan(value) else value for name, value in values.items()}
        for part, values in found.items()
    }
    return Evaluation(figures, {p: reasons[p] for p in figures if None in figures[p].values()})


def _of_scores(predicted: Array, true: Array, is_on_scale: bool) -> dict[str, float]:
    is_enough = len(true) >= _FEWEST_SENTENCES
    errors = {
        "mae": float(np.abs(predicted - true).mean()),
        "rmse": math.sqrt(np.mean((predicted - true) ** 2)),
    }
    return {
        "count": len(true),
        "pearson": float(pearson(predicted, true)) if is_enough else math.nan,
        "spearman": float(spearman(predicted, true)) if is_enough else math.nan,
        **(errors if is_on_scale else {}),
    }


def _of_tags(predicted: Any, true: Any) -> dict[str, float]:
    counts = confusion(predicted, true)
    bad, ok = float(f1(counts)), float(f1(counts[::-1]))
    figures = {"mcc": float(matthews(counts)), "f1_bad": bad, "f1_ok": ok, "f1_mult": bad * ok}
    return {"count": len(true), **figures}


def _calibration_error(risks: Array, true: Array) -> float:
    """By how much the share of BAD differs from its probability, on average over tenths."""
    bins = np.minimum(risks * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, risks - true)).sum() / len(true))
