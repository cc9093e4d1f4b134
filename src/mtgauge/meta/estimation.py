"""Estimating what people would say of a whole test set, from a rated sample and metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus, References, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.meta.figures import LEVEL
from mtgauge.meta.panel import Human, Metrics, Panel, direction, gather
from mtgauge.phrases import format_count, join_names, segments_named
from mtgauge.render.results import Ranked
from mtgauge.scores import Array, Positions
from mtgauge.scoring import Execution, as_corpus
from mtgauge.scoring.external_scores import OutsideScores
from mtgauge.stats.control_variates import Estimate, estimate_total, uncertainty
from mtgauge.stats.correlation import standardise

_FEWEST_UNITS = 5
_FEW_UNITS = 30
_UNLIKELY = 4  # standard errors


@dataclass(frozen=True)
class SystemEstimate:
    """One system's estimated human score, with its 95% interval.

    `sample_score` and `sample_interval` are what the ratings alone give. `saved` is how many more
    `judgments` they would need to be as precise. It is negative if the metrics do harm.
    """

    system: str
    score: float
    interval: tuple[float, float]
    sample_score: float
    sample_interval: tuple[float, float]
    judgments: int
    saved: float


@dataclass(frozen=True)
class Difference:
    """The estimated score of system `a` minus that of `b`, with and without the metrics."""

    a: str
    b: str
    delta: float
    interval: tuple[float, float]
    sample_delta: float
    sample_interval: tuple[float, float]


@dataclass(frozen=True)
class Estimation(Ranked, blocks="estimation_blocks", flat="flat_estimation_table"):
    """The systems' estimated mean human scores over all `segments`, best first.

    `unit` says whether segments or documents were sampled.
    """

    systems: Sequence[SystemEstimate]
    pairs: Sequence[Difference]
    human: str
    higher_is_better: bool
    predictors: Sequence[str]
    segments: int
    unit: str
    warnings: Sequence[str]

    @property
    def judgments(self) -> int:
        """The number of rated outputs of all systems."""
        return sum(system.judgments for system in self.systems)

    @property
    def saved(self) -> float:
        """How many more judgments the sample alone would need to be as precise."""
        return sum(system.saved for system in self.systems)

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge meta estimate --format json` prints."""
        return {**asdict(self), "judgments": self.judgments, "saved": self.saved}


class _EstimatePair(NamedTuple):
    helped: Estimate
    alone: Estimate


def estimate(
    systems: Mapping[str, Texts],
    references: References | Corpus | None = None,
    metrics: Metrics = None,
    sources: Texts | None = None,
    language: str | None = None,
    *,
    human: Human,
    scores: OutsideScores | None = None,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Estimation:
    """Estimate each system's mean human score on the whole test set, from a rated sample.

    The rated segments must be a random sample, of segments or of whole documents. The arguments are
    as for `correlate`.
    """
    with recorded_warnings() as warnings:
        corpus = as_corpus(references, sources=sources, language=language)
        panel = gather(systems, corpus, metrics, human, scores, "document", normalize, execution)
        if panel.gold.preferences is not None:
            raise InputError("Rankings give no score to estimate. Give ratings or marked errors.")
        values, predictors, units = _population(panel)
        unit = "segment" if len(set(units.tolist())) == len(units) else "document"
        _check_sample(panel.systems, values, predictors, units, unit)
        found = {
            name: _estimates(values[n], predictors[n], units)
            for n, name in enumerate(panel.systems)
        }
    sign, segments = direction(panel.gold.example), len(units)
    judgments = dict(zip(panel.systems, np.sum(~np.isnan(values), axis=1).tolist(), strict=True))
    order = sorted(found, key=lambda name: -sign * found[name].helped.total)
    return Estimation(
        [_system_estimate(name, found[name], judgments[name], segments) for name in order],
        [_difference(a, b, found, segments) for a, b in combinations(order, 2)],
        panel.gold.example.signature,
        sign > 0,
        [*panel.metrics, *["length"] * (panel.lengths is not None)],
        segments,
        unit,
        warnings,
    )


def _population(panel: Panel) -> tuple[Array, Array, Positions]:
    """Keep the segments in which every metric has scored every system.

    It returns people's scores [system, segment], the predictors [system, segment, k], and each
    segment's sampling unit.
    """
    columns = list(panel.metrics.values())
    if panel.lengths is not None:
        columns.append(np.broadcast_to(panel.lengths, panel.human.shape))
    predictors = np.stack(columns, axis=1)
    whole = ~np.isnan(predictors).any(axis=(0, 1))
    if not whole.all():
        warn(
            f"A metric lacks scores in {segments_named(np.flatnonzero(~whole).tolist())}, so the "
            f"estimate is for the other {format_count(int(whole.sum()), 'segment')}."
        )
    if not whole.any():
        raise InputError("No segment has every metric's score for every system. Add the missing.")
    values = direction(panel.gold.example) * panel.human[:, whole]
    units = _sampling_units(panel.units[whole], ~np.isnan(values))
    return values, standardise(predictors[..., whole]).swapaxes(1, 2), units


def _sampling_units(documents: Positions, rated: NDArray[np.bool_]) -> Positions:
    """Number what was sampled: the part of a document that was rated alike, or else a segment.

    Documents or passages were sampled if the neighbour of a rated segment is mostly rated too.
    """
    follows = rated[:, :-1] & (documents[1:] == documents[:-1])
    parts = np.unique(np.column_stack([documents, rated.T]), axis=0, return_inverse=True)[1].ravel()
    is_whole = len(set(parts.tolist())) == len(set(documents.tolist()))
    if is_whole or (follows.any() and rated[:, 1:][follows].mean() > (1 + rated.mean()) / 2):
        return parts
    return np.arange(len(documents))


def _check_sample(
    systems: Sequence[str], values: Array, predictors: Array, units: Positions, unit: str
) -> None:
    few, odd = [], []
    for name, row, columns in zip(systems, values, predictors, strict=True):
        rated = ~np.isnan(row)
        count = len(set(units[rated].tolist()))
        if count < _FEWEST_UNITS:
            raise InputError(
                f"People rated {format_count(count, unit)} of {name}: too little data for an "
                f"estimate. Have at least {_FEWEST_UNITS} rated, and better {_FEW_UNITS}."
            )
        if np.ptp(row[rated]) == 0 and not rated.all():
            warn(f"The ratings of {name} are all the same, so its interval is far too narrow.")
        few += [name] * (count < _FEW_UNITS and not rated.all())
        odd += [name] * bool(np.abs(columns[rated].mean(axis=0)).max() * count**0.5 > _UNLIKELY)
    if not np.isnan(values).any():
        warn("People rated every segment, so the means are exact and there is nothing to estimate.")
    if few:
        warn(
            f"People rated fewer than {_FEW_UNITS} {unit}s of {join_names(few)}, so the intervals "
            "are rough."
        )
    if odd:
        warn(
            f"The rated segments of {join_names(odd)} differ from the others by more than chance. "
            "Unless they were drawn at random, the estimate is biased."
        )


def _estimates(values: Array, predictors: Array, units: Positions) -> _EstimatePair:
    def sum_by_unit(column: Array) -> Array:
        return np.bincount(units, column).astype(float)

    totals, sizes = sum_by_unit(values), sum_by_unit(np.ones(len(values)))
    columns = np.column_stack([sum_by_unit(column) for column in predictors.T])
    return _EstimatePair(
        *(estimate_total(totals, sizes, used) for used in (columns, columns[:, :0]))
    )


def _mean(
    segments: int, of: Estimate, minus: Estimate | None = None
) -> tuple[float, tuple[float, float]]:
    total = of.total - (minus.total if minus else 0)
    low, high = uncertainty(of, minus).interval(total, LEVEL)
    return total / segments, (low / segments, high / segments)


def _system_estimate(
    name: str, found: _EstimatePair, judgments: int, segments: int
) -> SystemEstimate:
    helped, alone = (uncertainty(side).variance for side in found)
    # The variance of a sample's mean goes with 1/n - 1/N.
    kept = helped / alone if alone else 1
    needed = 1 / (kept * (1 / judgments - 1 / segments) + 1 / segments)
    means = *_mean(segments, found.helped), *_mean(segments, found.alone)
    return SystemEstimate(name, *means, judgments, needed - judgments)


def _difference(a: str, b: str, found: Mapping[str, _EstimatePair], segments: int) -> Difference:
    helped = _mean(segments, found[a].helped, found[b].helped)
    return Difference(a, b, *helped, *_mean(segments, found[a].alone, found[b].alone))
