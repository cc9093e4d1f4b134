"""A test suite's result: as one section of a comparison's report, or as a page of its own."""

from dataclasses import replace
from os import PathLike

import numpy as np

from mtgauge.render.names import ShortNames
from mtgauge.render.tables import Table
from mtgauge.report import charts
from mtgauge.report.blocks import (
    Columns,
    Copyable,
    Fold,
    Lead,
    Part,
    ProseTable,
    Switch,
    warning_notes,
)
from mtgauge.report.page import write_page
from mtgauge.suites import tables
from mtgauge.suites.counting import Grouping, phenomenon_labels
from mtgauge.suites.results import SuiteResult
from mtgauge.suites.verdicts import Verdict

_MOST_CHARTS = 16
_MOST_OPEN_ROWS = 30  # a longer breakdown is folded
_MOST_ITEM_ROWS = 5000  # in all, which keeps the page at a few megabytes
_MOST_ITEM_TABLES = 500


def suite_section(result: SuiteResult) -> list[Part]:
    """The parts of one section that holds it all."""
    sections = _sections(result)
    folds = [Fold(title, sections.pop(title)) for title in ("Items", "Method")]
    return [*(part for parts in sections.values() for part in parts), *folds]


def write_suite_report(
    result: SuiteResult, path: str | PathLike[str], title: str | None = None
) -> None:
    write_page(_sections(result), tables.describe_suite(result.suite), path, title)


def _sections(result: SuiteResult) -> dict[str, list[Part]]:
    signatures = "\n".join(result.signatures.values())
    return {
        "Verdict": [Lead(tables.verdict(result)), *warning_notes(result.warnings)],
        "Accuracy": [tables.overall_table(result), *tables.figure_tables(result)],
        "Breakdowns": _breakdowns(result),
        "Paired tests": _tests(result),
        "Items": _items(result),
        "Method": [
            Copyable(tables.method(result)),
            *([Copyable(signatures, is_code=True)] if signatures else []),
        ],
    }


def _breakdowns(result: SuiteResult) -> list[Part]:
    parts: list[Part] = []
    categories = result.systems[0].categories
    if 1 < len(categories) <= _MOST_CHARTS:
        # A chart for each system, whose bars are the categories.
        accuracies = {
            s.system: {c: t.accuracy for c, t in s.categories.items() if t.accuracy is not None}
            for s in result.systems[:_MOST_CHARTS]
        }
        short = ShortNames(system.system for system in result.systems)
        bars = [charts.bar_chart(short(n), by, per_cent=True) for n, by in accuracies.items() if by]
        parts.append(Columns(bars))
    for table in tables.breakdown_tables(result):
        parts.append(table if len(table.rows) <= _MOST_OPEN_ROWS else Fold(table.title, [table]))
    if len(result.systems) > 1:
        in_full: dict[str, list[Part]] = {
            system.system: list(tables.breakdown_tables(replace(result, systems=[system])))
            for system in result.systems
        }
        parts.append(Fold("One system's counts and intervals", [Switch("System", in_full)]))
    return parts


def _tests(result: SuiteResult) -> list[Part]:
    if len(result.systems) == 1:
        return []
    parts: list[Part] = [
        "“Only a” counts the items that a passes and b fails. Those that either leaves undecided "
        "are left out, so a difference may not be that of the two accuracies.",
        tables.pairs_table(result),
    ]
    if tests := [test for test in result.pairs if test.category is not None]:
        title = "Paired tests by category"
        parts.append(Fold(title, [tables.pairs_table(result, tests, title)]))
    return parts


def _items(result: SuiteResult) -> list[Part]:
    """For each phenomenon, the translations that did not pass, and why."""
    phenomena = Grouping.of(phenomenon_labels(result.suite.items))
    cases: dict[str, list[tuple[int, int]]] = {}
    for item, system in np.argwhere(result.codes != Verdict.PASS).tolist():
        cases.setdefault(phenomena.labels[phenomena.members[item]], []).append((item, system))
    if not cases:
        return ["Every system passes every item."]
    shown = dict(list(cases.items())[:_MOST_ITEM_TABLES])
    total = sum(map(len, cases.values()))
    each = total if total <= _MOST_ITEM_ROWS else _MOST_ITEM_ROWS // len(shown)
    tables: dict[str, list[Part]] = {
        label: [_item_table(result, label, own, each)] for label, own in shown.items()
    }
    key = "The translations that fail or are undecided, with the reason."
    if total > _MOST_ITEM_ROWS or len(shown) < len(cases):
        key += " Not all fit this page; the option --verdicts gives every verdict."
    return [key, Switch("Phenomenon", tables)]


def _item_table(result: SuiteResult, label: str, cases: list[tuple[int, int]], most: int) -> Table:
    rows = [
        [item.id, " ".join([*item.context, item.source]), system, text, str(verdict), reason]
        for item, system, verdict, text, reason in (result.outcome(*case) for case in cases[:most])
    ]
    cut = f": the first {most:,} of {len(cases):,}" if len(cases) > most else ""
    rules = [n for n in range(1, len(rows)) if rows[n][0] != rows[n - 1][0]]
    columns = ["item", "source", "system", "translation", "verdict", "reason"]
    return ProseTable(columns, rows, label + cut, rules)
