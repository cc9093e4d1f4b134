"""Systems that are checkpoints of one training: their curve, and the earliest that will do."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from mtgauge.comparison.ranking import Ranking
from mtgauge.text.checkpoints import steps_of


@dataclass(frozen=True)
class Checkpoints:
    """The systems that are checkpoints of one training, and how they compare with the `best`.

    `steps` gives each one's step, earliest first. `as_good` lists those that are not significantly
    worse than the best. It is empty if the systems were only tested against a baseline, or if an
    adaptive design dropped some of them without proof.
    """

    metric: str
    steps: Mapping[str, int]
    best: str
    as_good: list[str]

    @property
    def earliest(self) -> str | None:
        """The earliest checkpoint that is not significantly worse than the best, if known."""
        return next(iter(self.as_good), None)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "earliest": self.earliest}

    def __str__(self) -> str:
        if self.earliest is None:
            return f"The best checkpoint is {self.best}."
        if self.best == next(iter(self.steps)):
            return f"The best checkpoint, {self.best}, is also the earliest."
        if self.earliest == self.best:
            return f"Every checkpoint before the best, {self.best}, is significantly worse."
        return (
            f"{self.earliest} is the earliest checkpoint that is not significantly worse than the "
            f"best, {self.best}."
        )


def find_checkpoints(ranking: Ranking) -> Checkpoints | None:
    """Find the systems that are named by step, if there are three or more."""
    best_first = [standing.system for standing in ranking.systems]
    if not (steps := steps_of(best_first)):
        return None
    best = next(name for name in best_first if name in steps)
    tested = {p.a if p.b == best else p.b: p for p in ranking.pairs if best in (p.a, p.b)}
    is_tested = steps.keys() <= {best, *tested}
    if ranking.adaptive and steps.keys() & ranking.adaptive.unproven:
        is_tested = False  # one that was hardly judged would pass for as good
    as_good = [n for n in steps if is_tested and (n == best or tested[n].winner != best)]
    return Checkpoints(ranking.metric, steps, best, as_good)
