"""What a meta-evaluation finds at one level: figures for each metric, and tests between them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from mtgauge.comparison.method import Method
from mtgauge.scores import Array
from mtgauge.spec import short_name
from mtgauge.stats.correlation import pearson, williams_test
from mtgauge.stats.ranks import clusters, holm, rank_ranges
from mtgauge.stats.resampling import Sample
from mtgauge.stats.significance import randomisation_test

LEVEL = 0.95
TOO_LITTLE = "too little data"


class Figure(NamedTuple):
    """`value` is None where it is undefined, and then `reason` says why."""

    value: float | None
    interval: tuple[float, float] | None = None
    reason: str | None = None

    @classmethod
    def of(cls, value: float, bounds: Array, reason: str) -> Self:
        """From numbers in which NaN is undefined."""
        if math.isnan(value):
            return cls(None, None, reason)
        low, high = bounds.tolist()
        return cls(float(value), (low, high) if low < high else None)


@dataclass(frozen=True)
class Test:
    """`delta` is a's figure minus b's. `williams_p` is for their Pearson correlations."""

    a: str
    b: str
    delta: float
    p: float
    p_adjusted: float
    winner: str | None
    williams_p: float | None


class Place(NamedTuple):
    rank: tuple[int, int]
    cluster: int


@dataclass(frozen=True)
class Level:
    """`figures` are by metric, then by measure. The metrics are ranked by `measure`.

    `places` come best first, and lack the metrics for which that measure is undefined.
    """

    figures: Mapping[str, Mapping[str, Figure]]
    measure: str
    places: Mapping[str, Place]
    tests: Sequence[Test]

    @property
    def title(self) -> str:
        """The measure, for use in a sentence."""
        title = self.measure.replace("kendall_b", "kendall").replace("tau_like", "tau-like")
        is_a_name = title.startswith(("pearson", "spearman", "kendall"))
        return (title.capitalize() if is_a_name else title).replace("_", " ")

    @property
    def best_first(self) -> list[str]:
        return list(dict.fromkeys([*self.places, *self.figures]))

    def label(self, name: str) -> str:
        return short_name(name, self.figures)

    def test(self, one: str, other: str) -> Test:
        return next(test for test in self.tests if {test.a, test.b} == {one, other})

    def record(self, metric: str) -> dict[str, Any]:
        figures, place = self.figures[metric], self.places.get(metric)
        return {
            **{measure: figure.value for measure, figure in figures.items()},
            "intervals": {measure: figure.interval for measure, figure in figures.items()},
            "undefined": {m: figure.reason for m, figure in figures.items() if figure.reason},
            **(place._asdict() if place else dict.fromkeys(Place._fields)),
        }

    def tests_record(self) -> dict[str, Any]:
        return {"measure": self.measure, "pairs": [asdict(test) for test in self.tests]}


def rank_metrics(
    figures: Mapping[str, Mapping[str, Figure]],
    measure: str,
    sample: Sample,
    points: tuple[Array, Array],
    method: Method,
) -> Level:
    """Rank the metrics by swapping their rows in `sample`, which reduce to `measure`.

    `points` are the metrics' values [metric, point] and people's, for Williams' test.
    """
    names = list(figures)
    values = {n: v for n, f in enumerate(figures.values()) if (v := f[measure].value) is not None}
    order = sorted(values, key=lambda n: -values[n])
    positions = list(combinations(range(len(order)), 2))
    beats, tests = np.zeros((len(order), len(order)), dtype=bool), []
    if positions:
        defined = Sample(sample.statistics[order], sample.sizes, sample.reduce)
        p_values = randomisation_test(defined, positions, method.resamples, method.seed)
        for (i, j), p, adjusted in zip(positions, p_values, holm(p_values), strict=True):
            a, b = order[i], order[j]
            beats[i, j] = adjusted <= method.alpha
            winner = names[a] if beats[i, j] else None
            williams = _williams(points[0][a], points[0][b], points[1])
            delta = values[a] - values[b]
            tests.append(
                Test(names[a], names[b], delta, float(p), float(adjusted), winner, williams)
            )
    places = map(Place, rank_ranges(beats), clusters(beats))
    return Level(figures, measure, dict(zip((names[n] for n in order), places, strict=True)), tests)


def _williams(a: Array, b: Array, human: Array) -> float | None:
    first, second, between = pearson(np.array([a, b, a]), np.array([human, human, b])).tolist()
    p = williams_test(first, second, between, len(human))
    return None if math.isnan(p) else p
