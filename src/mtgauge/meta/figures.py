"""What a meta-evaluation finds at one level: figures for each metric, and tests between them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from mtgauge.scores import Array
from mtgauge.spec import short_name
from mtgauge.stats.correlation import pearson, williams_test
from mtgauge.stats.ranks import Difference, Method, Pair, Place, decide, places
from mtgauge.stats.significance import Sample, randomisation_test

LEVEL = 0.95
TOO_LITTLE = "too little data"


class Figure(NamedTuple):
    """One measure of one metric. If it is undefined, `value` is None and `reason` says why."""

    value: float | None
    interval: tuple[float, float] | None = None
    reason: str | None = None

    @classmethod
    def of(cls, value: float, bounds: Array, reason: str) -> Self:
        """Make a figure from numbers in which NaN stands for undefined."""
        if math.isnan(value):
            return cls(None, None, reason)
        low, high = bounds.tolist()
        return cls(float(value), (low, high) if low < high else None)


@dataclass(frozen=True)
class Test(Pair):
    """The test of two metrics' figures. `williams_p` is for their Pearson correlations."""

    williams_p: float | None


@dataclass(frozen=True)
class Level:
    """The metrics' agreement with people at one level, by segment or by system.

    `figures` are by metric, and then by measure. `places` rank the metrics by `measure`, best
    first, and lack those for which it is undefined.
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
        """The names of all metrics, best first, with those that have no rank at the end."""
        return list(dict.fromkeys([*self.places, *self.figures]))

    def label(self, name: str) -> str:
        """Give a metric's name as tables show it."""
        return short_name(name, self.figures)

    def test(self, one: str, other: str) -> Test:
        """Find the test between two metrics."""
        return next(test for test in self.tests if {test.a, test.b} == {one, other})

    def record(self, metric: str) -> dict[str, Any]:
        """Give a metric's figures as the JSON result has them."""
        figures, place = self.figures[metric], self.places.get(metric)
        return {
            **{measure: figure.value for measure, figure in figures.items()},
            "intervals": {measure: figure.interval for measure, figure in figures.items()},
            "undefined": {m: figure.reason for m, figure in figures.items() if figure.reason},
            **(place._asdict() if place else dict.fromkeys(Place._fields)),
        }

    def tests_record(self) -> dict[str, Any]:
        """Give the tests as the JSON result has them."""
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
    values = {name: v for name, f in figures.items() if (v := f[measure].value) is not None}
    names = sorted(values, key=lambda name: -values[name])
    row = {name: n for n, name in enumerate(figures)}
    differences = []
    if positions := list(combinations(range(len(names)), 2)):
        defined = replace(sample, statistics=sample.statistics[[row[name] for name in names]])
        p_values = randomisation_test(defined, positions, method.resamples, method.seed)
        for (a, b), p in zip(combinations(names, 2), p_values, strict=True):
            differences.append(Difference(a, b, values[a] - values[b], p, ahead=a))
    metrics, human = points
    tests = [
        Test(**vars(pair), williams_p=_williams(metrics[row[pair.a]], metrics[row[pair.b]], human))
        for pair in decide(differences, method)
    ]
    return Level(figures, measure, places(names, tests), tests)


def _williams(a: Array, b: Array, human: Array) -> float | None:
    first, second, between = pearson(np.array([a, b, a]), np.array([human, human, b])).tolist()
    p = williams_test(first, second, between, len(human))
    return None if math.isnan(p) else p
