"""From verdicts to accuracies by phenomenon and category, and tests between the systems."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.stats.positions import number_labels
from mtgauge.stats.proportions import sign_test
from mtgauge.stats.ranks import holm
from mtgauge.suites.items import Item
from mtgauge.suites.results import PairedTest, SystemResult, Tally, per_cent
from mtgauge.suites.verdicts import Verdict

_MANY_UNDECIDED = 0.2  # of the items


class Grouping(NamedTuple):
    """Labels, and for each item the position of its own."""

    labels: list[str]
    members: NDArray[np.intp]

    @classmethod
    def of(cls, labels: Sequence[str]) -> "Grouping":
        return cls(*number_labels(labels))

    def table(self, codes: NDArray[np.int8], kinds: int) -> NDArray[np.intp]:
        """How often each code below `kinds` occurs under each label: [label, code]."""
        cells = np.bincount(self.members * kinds + codes, minlength=len(self.labels) * kinds)
        return cells.reshape(-1, kinds)

    def tallies(self, codes: NDArray[np.int8]) -> dict[str, Tally]:
        rows = self.table(codes, len(Verdict)).tolist()
        return {label: _tally(*row) for label, row in zip(self.labels, rows, strict=True) if label}


def check_alpha(alpha: float) -> None:
    if not 0.0001 <= alpha <= 0.5:
        raise InputError(f"alpha is {alpha}. Give a value from 0.0001 to 0.5, such as 0.05.")


def count(
    items: Sequence[Item], names: Sequence[str], codes: NDArray[np.int8], alpha: float
) -> tuple[list[SystemResult], list[PairedTest]]:
    """The systems, best first, and the tests of all pairs: overall, and then in each category."""
    categories = Grouping.of([item.category for item in items])
    phenomena = Grouping.of(phenomenon_labels(items))
    groups = {
        name: Grouping.of([item.groups.get(name, "") for item in items])
        for name in dict.fromkeys(name for item in items for name in item.groups)
    }
    columns = dict(zip(names, np.ascontiguousarray(codes.T), strict=True))
    systems = [
        SystemResult(
            name,
            _tally(*np.bincount(column, minlength=len(Verdict)).tolist()),
            categories.tallies(column),
            phenomena.tallies(column),
            {group: _in_order(grouping.tallies(column)) for group, grouping in groups.items()},
        )
        for name, column in columns.items()
    ]
    systems.sort(key=lambda s: 1 if s.total.accuracy is None else -s.total.accuracy)
    _warn_of_undecided(systems)
    # For each pair: [category, a's verdict, b's verdict].
    tables = {
        (a, b): categories.table(columns[a] * 4 + columns[b], 16).reshape(-1, 4, 4)
        for a, b in combinations([system.system for system in systems], 2)
    }
    tests = _tests([(*pair, None, table.sum(axis=0)) for pair, table in tables.items()], alpha)
    if len(categories.labels) > 1:
        labelled = enumerate(categories.labels)
        cases = [
            (*pair, label, table[n]) for n, label in labelled for pair, table in tables.items()
        ]
        tests += _tests(cases, alpha)
    return systems, tests


def phenomenon_labels(items: Sequence[Item]) -> list[str]:
    """Each item's phenomenon, after its category if another category has one of that name."""
    homes = Counter(name for _, name in {(item.category, item.phenomenon) for item in items})
    if max(homes.values()) == 1:
        return [item.phenomenon for item in items]
    return [
        item.phenomenon if homes[item.phenomenon] == 1 else f"{item.category}: {item.phenomenon}"
        for item in items
    ]


def _tally(neither: int, passed: int, failed: int, both: int) -> Tally:
    return Tally(passed, failed, neither + both, both)


def _in_order(tallies: dict[str, Tally]) -> dict[str, Tally]:
    """Bins such as 2, >2 and >1k by their size, and other labels by the alphabet."""

    def size(label: str) -> tuple[float, str]:
        if match := re.fullmatch(r">?([0-9]{1,9})(k?)", label):
            return int(match[1]) * (1000 if match[2] else 1), label
        return np.inf, label

    return {label: tallies[label] for label in sorted(tallies, key=size)}


def _tests(
    cases: Sequence[tuple[str, str, str | None, NDArray[np.intp]]], alpha: float
) -> list[PairedTest]:
    """One family of tests, for Holm's correction."""
    # Rows are a's passes and failures, and columns b's.
    decided = [table[1:3, 1:3].tolist() for *_, table in cases]
    p_values = [sign_test(only_a, only_b) for (_, only_a), (only_b, _) in decided]
    adjusted = holm(np.array(p_values)).tolist()
    tests = []
    for n, (a, b, category, _) in enumerate(cases):
        (both, only_a), (only_b, neither) = decided[n]
        shared = both + only_a + only_b + neither
        winner = None if adjusted[n] > alpha else a if only_a > only_b else b
        delta = per_cent(only_a - only_b, shared)
        tests.append(
            PairedTest(
                a, b, category, shared, only_a, only_b, delta, p_values[n], adjusted[n], winner
            )
        )
    return tests


def _warn_of_undecided(systems: Sequence[SystemResult]) -> None:
    for system in systems:
        total = system.total
        if not total.decided:
            warn(f"No item is decided for {system.system}, so it has no accuracy.")
        elif total.undecided > _MANY_UNDECIDED * total.items:
            low, high = total.passed, total.passed + total.undecided
            warn(
                f"{total.undecided:,} of {total.items:,} items are undecided for {system.system}. "
                f"Once they are decided, its accuracy may be anywhere from "
                f"{100 * low / total.items:.1f} to {100 * high / total.items:.1f}."
            )
