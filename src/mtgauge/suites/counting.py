"""From verdicts to accuracies by phenomenon and category, and tests between the systems."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.feedback import warn
from mtgauge.scores import number_labels
from mtgauge.stats.proportions import sign_test
from mtgauge.stats.ranks import Difference, Significance, as_significance, choose_test, decide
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


def suite_significance(given: Significance | None, alpha: float) -> Significance:
    """Check the options of a suite's significance tests, and return them."""
    options = as_significance(given, alpha=alpha)
    choose_test(options, ["mcnemar"])
    return options


def count(
    items: Sequence[Item], names: Sequence[str], codes: NDArray[np.int8], options: Significance
) -> tuple[list[SystemResult], list[PairedTest]]:
    """Tally the systems, best first, and test all pairs: overall, and then in each category."""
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
    tests = _tests([(*pair, None, table.sum(axis=0)) for pair, table in tables.items()], options)
    if len(categories.labels) > 1:
        labelled = enumerate(categories.labels)
        cases = [
            (*pair, label, table[n]) for n, label in labelled for pair, table in tables.items()
        ]
        tests += _tests(cases, options)
    return systems, tests


def phenomenon_labels(items: Sequence[Item]) -> list[str]:
    """Each item's phenomenon, after its category if another category has one of that name."""
    occurrences = Counter(name for _, name in {(item.category, item.phenomenon) for item in items})
    if max(occurrences.values()) == 1:
        return [item.phenomenon for item in items]
    return [
        item.phenomenon
        if occurrences[item.phenomenon] == 1
        else f"{item.category}: {item.phenomenon}"
        for item in items
    ]


def _tally(neither: int, passed: int, failed: int, both: int) -> Tally:
    return Tally(passed, failed, neither + both, both)


def _in_order(tallies: dict[str, Tally]) -> dict[str, Tally]:
    """Sort bins such as 2, >2 and >1k by their size, and other labels by the alphabet."""

    def size(label: str) -> tuple[float, str]:
        if match := re.fullmatch(r">?([0-9]{1,9})(k?)", label):
            return int(match[1]) * (1000 if match[2] else 1), label
        return np.inf, label

    return {label: tallies[label] for label in sorted(tallies, key=size)}


def _tests(
    cases: Sequence[tuple[str, str, str | None, NDArray[np.intp]]], options: Significance
) -> list[PairedTest]:
    """Test each case of two systems, a category and their table of verdicts, as one family."""
    differences, counts = [], []
    for a, b, category, table in cases:
        # Rows are a's passes and failures, and columns b's.
        (both, only_a), (only_b, neither) = table[1:3, 1:3].tolist()
        lead, shared = only_a - only_b, both + only_a + only_b + neither
        differences.append(Difference(a, b, lead, sign_test(only_a, only_b), a if lead > 0 else b))
        counts.append((a, b, category, shared, only_a, only_b, per_cent(lead, shared)))
    return [
        PairedTest(*counted, pair.p, pair.p_adjusted, pair.winner)
        for counted, pair in zip(counts, decide(differences, options), strict=True)
    ]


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
