"""What a suite says of systems. Accuracies and their intervals are per cent."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.phrases import format_count
from mtgauge.render.results import Ranked
from mtgauge.stats.proportions import mean_interval, wilson_interval
from mtgauge.suites.items import Item, Suite
from mtgauge.suites.verdicts import Verdict

Figures: TypeAlias = dict[str, float | None]
Interval: TypeAlias = tuple[float, float]


def per_cent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def f_score(precision: float | None, recall: float | None) -> float | None:
    if precision is None or recall is None:
        return None
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


class Tally(NamedTuple):
    """The numbers of items that passed, failed or are undecided.

    `conflicts` are among the `undecided`. If no item is decided, there is no accuracy.
    """

    passed: int
    failed: int
    undecided: int
    conflicts: int

    @property
    def decided(self) -> int:
        return self.passed + self.failed

    @property
    def items(self) -> int:
        return self.decided + self.undecided

    @property
    def accuracy(self) -> float | None:
        return per_cent(self.passed, self.decided)

    @property
    def interval(self) -> Interval | None:
        return _in_per_cent(wilson_interval(self.passed, self.decided)) if self.decided else None

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "accuracy": self.accuracy, "interval": self.interval}


class Average(NamedTuple):
    """The plain mean of the accuracies of those groups that have one."""

    accuracy: float | None
    interval: Interval | None
    groups: int

    @classmethod
    def of(cls, tallies: Mapping[str, Tally]) -> "Average":
        counts = [(t.passed, t.decided) for t in tallies.values() if t.decided]
        mean = per_cent(sum(passed / decided for passed, decided in counts), len(counts))
        return cls(mean, _in_per_cent(mean_interval(counts)) if counts else None, len(counts))


@dataclass(frozen=True)
class SystemResult:
    """One system's tallies: in total, by category and by phenomenon.

    `groups` are a published suite's other breakdowns, and `figures` are its own measures.
    """

    system: str
    total: Tally
    categories: Mapping[str, Tally]
    phenomena: Mapping[str, Tally]
    groups: Mapping[str, Mapping[str, Tally]]
    figures: Figures = field(default_factory=dict)

    @property
    def macro(self) -> dict[str, Average]:
        return {"categories": Average.of(self.categories), "phenomena": Average.of(self.phenomena)}

    def to_dict(self, *, with_tau: bool) -> dict[str, Any]:
        def parts(tallies: Mapping[str, Tally]) -> dict[str, Any]:
            return {name: tally.to_dict() for name, tally in tallies.items()}

        phenomena = parts(self.phenomena)
        for name, fields in phenomena.items() if with_tau else ():
            fields["tau"] = tau(self.phenomena[name])
        return {
            "system": self.system,
            **self.total.to_dict(),
            "macro": {level: average._asdict() for level, average in self.macro.items()},
            "figures": self.figures,
            "categories": parts(self.categories),
            "phenomena": phenomena,
            "groups": {name: parts(tallies) for name, tallies in self.groups.items()},
        }


@dataclass(frozen=True)
class PairedTest:
    """The test of two systems on the `items` decided for both, overall or in one `category`.

    `delta` is a's accuracy on them minus b's. `winner` is None unless that is significant.
    """

    a: str
    b: str
    category: str | None
    items: int
    only_a: int
    only_b: int
    delta: float | None
    p: float
    p_adjusted: float
    winner: str | None


class Outcome(NamedTuple):
    """What one system made of one item. `shown` is its translation, or the one it preferred."""

    item: Item
    system: str
    verdict: Verdict
    shown: str
    reason: str


@dataclass(frozen=True, repr=False)
class SuiteResult(Ranked, blocks="suite_blocks", flat="flat_table"):
    """How each system did on a suite, best first, with the tests between the systems.

    `codes` are the verdicts as an array [item, system], with the systems in the order of `names`.
    `explain` takes the positions of an item and a system, and gives the translation and the reason.
    """

    suite: Suite
    systems: Sequence[SystemResult]
    pairs: Sequence[PairedTest]
    alpha: float
    names: Sequence[str]
    codes: NDArray[np.int8]
    explain: Callable[[int, int], tuple[str, str]]
    signatures: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<SuiteResult of {format_count(len(self.systems), 'system')} on {self.suite.name}>"

    def outcome(self, item: int, system: int) -> Outcome:
        """Give the verdict and its reason, for the positions of an item and a system in `names`."""
        verdict = Verdict(int(self.codes[item, system]))
        shown, reason = self.explain(item, system)
        return Outcome(self.suite.items[item], self.names[system], verdict, shown, reason)

    def outcomes(self, *verdicts: Verdict) -> Iterator[Outcome]:
        """Yield the outcomes that have any of these verdicts, item after item."""
        for item, system in np.argwhere(np.isin(self.codes, verdicts)).tolist():
            yield self.outcome(item, system)

    def verdicts(self) -> dict[str, list[str]]:
        """List each system's verdict on each item: "pass", "fail", "undecided" or "conflict"."""
        words = np.array([str(verdict) for verdict in Verdict], dtype=object)
        return dict(zip(self.names, words[self.codes.T].tolist(), strict=True))

    def to_dict(self, *, items: bool = False) -> dict[str, Any]:
        """Return what the commands print as JSON. With `items`, each verdict is listed too."""
        systems = [s.to_dict(with_tau=self.suite.format == "ACES") for s in self.systems]
        verdicts = self.verdicts() if items else {}
        for system in systems:
            for key, by_system in (("signature", self.signatures), ("verdicts", verdicts)):
                if system["system"] in by_system:
                    system[key] = by_system[system["system"]]
        return {
            "suite": self.suite.name,
            "suite_format": self.suite.format,
            "items": len(self.suite.items),
            **({"ids": [item.id for item in self.suite.items]} if items else {}),
            "systems": systems,
            "pairs": [asdict(test) for test in self.pairs if test.category is None],
            "category_pairs": [asdict(test) for test in self.pairs if test.category is not None],
            "alpha": self.alpha,
            "warnings": list(self.warnings),
        }


def tau(tally: Tally) -> float | None:
    """ACES' measure of a metric: concordant minus discordant pairs, over all."""
    return (tally.passed - tally.failed) / tally.decided if tally.decided else None


def _in_per_cent(interval: Interval) -> Interval:
    return 100 * interval[0], 100 * interval[1]
