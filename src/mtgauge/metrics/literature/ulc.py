import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric, finalize, option
from mtgauge.metrics.literature.paper_metric import Combination, merit
from mtgauge.scores import Array, ratio


@dataclass(frozen=True, kw_only=True)
class ULC(Combination):
    """The mean of other metrics, each scaled by its extremes over the systems that are compared.

    A row holds 1, the width of each metric's row, and those rows. The systems score from 0 to 100;
    a part or a resample of the corpus is scaled as the whole is, and so may lie outside.
    """

    name = "ulc"
    range = (-math.inf, math.inf)
    citation = "after Giménez and Màrquez 2008"
    our_choices = (
        "The default set is BLEU, chrF and TER. The paper's set needs the linguistic metrics of "
        "the Asiya toolkit.",
        "Scores are scaled as in Asiya. A metric that is 0 for all systems adds 0, or 100 if it "
        "is an error rate.",
        "Domains and resamples are scaled by the extremes of the whole test set.",
    )

    system_scale: tuple[float, ...] | None = option(
        None, "each metric's [low,high,...], with error rates negated; by default the systems'"
    )
    segment_scale: tuple[float, ...] | None = option(
        None, "the same as system_scale, for the scores of segments"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("system_scale", "segment_scale"):
            scale = getattr(self, name)
            if scale is not None and (
                len(scale) != 2 * len(self.metrics) or min(np.diff(scale)[::2]) < 0
            ):
                raise InputError(
                    f"ulc:{name} takes a low and then a high number for each of its "
                    f"{len(self.metrics)} metrics. Give those, or leave it out."
                )

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        by_metric = [metric.joint_statistics(outputs, corpus) for metric in self.metrics]
        widths = [1, *(rows[0].shape[1] for rows in by_metric)]
        heading = np.tile(np.array(widths, dtype=float), (len(outputs[0]), 1))
        return [np.hstack([heading, *parts]) for parts in zip(*by_metric, strict=True)]

    def reduce(self, totals: Array) -> Array:
        return self._mean(self._of_systems(totals), self.system_scale)

    def segment_scores(self, statistics: Array) -> Array:
        return self._mean(self._of_segments(statistics), self.segment_scale)

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        merits = [merit(m, m.pairwise(hypotheses, references, source)) for m in self.metrics]
        return self._mean(merits, self.segment_scale or _extremes(merits))

    def _finalize(self, totals: Array, rows: Array) -> Self:
        if len(totals) == 1 and self.system_scale is None:
            warn(
                "ulc is relative to the systems that are scored together, so for one alone its "
                "corpus score says nothing. Score several, or give the signature of such a run."
            )
        parts = zip(self._parts(totals), self._parts(rows), strict=True)
        ulc = replace(self, metrics=tuple(finalize(m, sums, own) for (m, sums), (_, own) in parts))
        return replace(
            ulc,
            system_scale=self.system_scale or _extremes(ulc._of_systems(totals)),
            segment_scale=self.segment_scale or _extremes(ulc._of_segments(rows)),
        )

    def _of_systems(self, totals: Array) -> list[Array]:
        return [merit(metric, metric.reduce(part)) for metric, part in self._parts(totals)]

    def _of_segments(self, rows: Array) -> list[Array]:
        return [merit(metric, metric.segment_scores(part)) for metric, part in self._parts(rows)]

    def _parts(self, totals: Array) -> Iterator[tuple[Metric, Array]]:
        start = 1 + len(self.metrics)
        count, *sums = np.abs(totals[..., :start]).reshape(-1, start).sum(axis=0)
        for metric, total in zip(self.metrics, sums, strict=True):
            width = round(total / count)
            yield metric, totals[..., start : start + width]
            start += width

    def _mean(self, merits: Sequence[Array], scale: Sequence[float] | None) -> Array:
        if scale is None:
            raise InputError(
                "ulc has no scale here, as that comes from systems that are scored together. "
                "Score some with mtgauge score, and give the signature that it prints."
            )
        shares = [
            ratio(scores - low, np.array(high - low), otherwise=not metric.higher_is_better)
            for metric, scores, low, high in zip(
                self.metrics, merits, scale[::2], scale[1::2], strict=True
            )
        ]
        mean: Array = 100 * np.mean(shares, axis=0)
        return mean


def _extremes(merits: Sequence[Array]) -> tuple[float, ...]:
    """Each metric's lowest and highest score, with 0 between them."""
    return tuple(float(x) + 0 for own in merits for x in (own.min(initial=0), own.max(initial=0)))
