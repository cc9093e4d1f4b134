"""A race for the best system: which systems are to be judged next, on what, and when to stop.

The test set is cut into passages, which are judged in a random order, round by round. A round is
planned from the ratings alone, so a system that has left comes back if they change in its favour.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count
from mtgauge.scores import Array, Positions
from mtgauge.stats.ranks import DEFAULT_ALPHA
from mtgauge.stats.sequential import Tally

Stop: TypeAlias = Literal["winner", "margin", "budget", "texts"]

LONGEST_PASSAGE = 10  # segments

_FEWEST_SEGMENTS = 10  # in a round
_GROWTH = 0.25  # a round adds up to this share of the segments so far
_LARGEST_ROUND = 0.1  # of the budget


class Round(NamedTuple):
    """One round of a race, in which `systems` are judged on the passages from `start` to `end`.

    `spent` counts the judgments up to the end of this round. With a `stop` there are no passages,
    and `systems` are those that were still in the race.
    """

    systems: Sequence[int]
    start: int = 0
    end: int = 0
    spent: int = 0
    stop: Stop | None = None


def split_evenly(length: int, longest: int = LONGEST_PASSAGE) -> list[slice]:
    """Cut a document into the fewest passages, of about equal length."""
    count = math.ceil(length / longest)
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]


def cut_passages(documents: Positions) -> list[Positions]:
    """Give the segments of each passage. `documents` has the number of each segment's document."""
    order = np.argsort(documents, kind="stable")
    whole = np.split(order, np.flatnonzero(np.diff(documents[order])) + 1)
    return [document[part] for document in whole for part in split_evenly(len(document))]


def shuffled(passages: Sequence[Positions], generator: np.random.Generator) -> list[Positions]:
    return [passages[at] for at in generator.permutation(len(passages))]


@dataclass(frozen=True)
class Race:
    """The rules of a race: how many systems run, on which passages, and when it ends.

    `sizes` counts the segments of each passage, in the order in which they are to be judged.
    `budget` is in judgments of one output each. The race also ends once the rest are shown to be
    within `margin` of the leader. A round has a passage for each of the `raters`, if it can.
    """

    systems: int
    sizes: Sequence[int]
    budget: float = math.inf
    margin: float | None = None
    alpha: float = DEFAULT_ALPHA
    raters: int = 1

    @property
    def least_budget(self) -> int:
        """The number of judgments that the first round takes."""
        segments = np.cumsum(self.sizes)
        passages = max(int(np.searchsorted(segments, _FEWEST_SEGMENTS)) + 1, self.raters)
        return self.systems * int(segments[min(passages, len(segments)) - 1])

    def check(self) -> None:
        """Refuse a race that has no rival, or no budget for its first round."""
        if self.systems < 2:
            raise InputError("There is only one system, so there is none to find. Name more.")
        if self.budget < (least := self.least_budget):
            segments = format_count(least // self.systems, "segment")
            raise InputError(
                f"A budget of {format_count(int(self.budget), 'judgment')} is too small for one "
                f"round, which takes {self.systems:,} systems on {segments}. Give --budget {least} "
                "or more."
            )

    def plan(self, tally: Tally, last: Round | None = None) -> Round:
        """Plan the round after the `last` one, from whichever ratings have come in."""
        start, spent = (last.end, last.spent) if last else (0, 0)
        beats = tally.beats(self.alpha)
        leader, *rivals = [n for n in tally.best_first(self.alpha) if not beats[:, n].any()]
        if not rivals:
            return Round([leader], start, start, spent, "winner")
        if self.margin and all(
            tally.p_within(leader, n, self.margin) <= self.alpha for n in rivals
        ):
            return Round([leader, *rivals], start, start, spent, "margin")
        # A system whose ratings are still on their way has not had its chance.
        room = self._room(start, spent) - 1
        kept = [n for at, n in enumerate(rivals) if at < room or not tally.shared[leader, n]]
        systems = [leader, *kept]
        end = self._end(start, len(systems), self.budget - spent)
        if end == start:
            stop: Stop = "texts" if start == len(self.sizes) else "budget"
            stayed = [n for n in rivals if last is None or n in last.systems]
            return Round([leader, *stayed], start, start, spent, stop)
        return Round(systems, start, end, spent + len(systems) * sum(self.sizes[start:end]))

    def _room(self, start: int, spent: int) -> int:
        """Count the systems that the budget can carry: all at first, and towards its end two.

        Each halving gets an equal part of the budget, as in Karnin, Koren and Somekh (2013).
        """
        halved = self.systems ** (1 - spent / self.budget)
        affordable = min((self.budget - spent) / max(sum(self.sizes[start:]), 1), self.systems)
        return max(2, round(float(halved)), int(affordable))

    def _end(self, start: int, systems: int, left: float) -> int:
        grown = min(_GROWTH * sum(self.sizes[:start]), _LARGEST_ROUND * self.budget / systems)
        segments = np.cumsum(self.sizes[start:])
        wanted = max(int(np.searchsorted(segments, max(grown, _FEWEST_SEGMENTS))) + 1, self.raters)
        return start + min(wanted, int(np.searchsorted(segments * systems, left, side="right")))

    def run(
        self,
        passages: Sequence[Positions],
        units: Positions,
        judge: Callable[[Sequence[int], Positions], Array],
    ) -> tuple[Tally, Round]:
        """Run the race to its stop. `judge` gives the values of some systems on some segments.

        `passages` hold the segments that `sizes` counts. The tally has a block for each segment.
        """
        values = np.full((self.systems, len(units)), np.nan)
        current = self.plan(Tally(values[:, :0], units[:0]))
        while current.stop is None:
            segments = np.sort(np.concatenate(passages[current.start : current.end]))
            values[np.ix_(np.array(current.systems), segments)] = judge(current.systems, segments)
            seen = np.concatenate(passages[: current.end])
            current = self.plan(Tally(values[:, seen], units[seen]), current)
        return Tally(values, units), current
