"""A suite's result, laid out for people and for programs."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mtgauge.phrases import format_count, join_names, p_value
from mtgauge.render.links import count
from mtgauge.render.tables import Block, Cell, Number, Table, interval_text, number
from mtgauge.stats.ranks import describe_correction
from mtgauge.suites.items import Suite
from mtgauge.suites.results import Interval, PairedTest, SuiteResult, SystemResult, Tally, tau

_COUNTS = ("passed", "failed", "undecided", "conflicts")


def suite_blocks(result: SuiteResult, *, items: bool = False, pairs: bool = False) -> list[Block]:
    """Lay out a result, from the finest breakdown to the verdict, which comes last."""
    blocks: list[Block] = [verdict_table(result)] if items else []
    blocks += [*reversed(breakdown_tables(result)), *figure_tables(result), overall_table(result)]
    if len(result.systems) > 1:
        blocks.append(pairs_table(result))
        tests = [t for t in result.pairs if t.category is not None and (pairs or t.winner)]
        if tests:
            title = "Paired tests by category" if pairs else "Significant differences by category"
            blocks.append(pairs_table(result, tests, title))
    signatures = ["\n".join(result.signatures.values())] if result.signatures else []
    return [*blocks, method(result), *signatures, verdict(result)]


def overall_table(result: SuiteResult) -> Table:
    first = result.systems[0]
    levels = [level for level in first.macro if len(getattr(first, level)) > 1]
    rows: list[list[Cell]] = [
        [
            *(system.system, *_tally_cells(system.total)),
            *(_with_interval(*system.macro[level][:2]) for level in levels),
        ]
        for system in result.systems
    ]
    columns = ["system", *_COUNTS, "accuracy", "95% interval", *(f"mean of {x}" for x in levels)]
    return Table(
        columns, rows, "Accuracy over all items, and macro averages" if levels else "Accuracy"
    )


def breakdown_tables(result: SuiteResult) -> list[Table]:
    """The tables by category, by a published suite's groups and by phenomenon, if these differ."""
    levels = _levels(result)
    first = result.systems[0]
    if len(first.categories) == 1 or first.categories.keys() == first.phenomena.keys():
        del levels["category"]
    return [_breakdown(result, level, tallies_of) for level, tallies_of in levels.items()]


def figure_tables(result: SuiteResult) -> list[Table]:
    """The measures of a published suite's own paper, if it has any."""
    names = dict.fromkeys(name for system in result.systems for name in system.figures)
    decimals = 4 if result.suite.format == "ACES" else 2
    rows: list[list[Cell]] = [
        [name, *(number(system.figures.get(name), decimals) for system in result.systems)]
        for name in names
    ]
    columns = ["measure", *(system.system for system in result.systems)]
    return [Table(columns, rows, f"{result.suite.format}: its own measures")] if rows else []


def pairs_table(
    result: SuiteResult, tests: Sequence[PairedTest] = (), title: str = "Paired tests"
) -> Table:
    """The table of `tests` within categories, or else of the overall tests."""
    labels = ["category"] if tests else []
    rows: list[list[Cell]] = [
        [
            *([test.category or ""] if tests else []),
            *(test.a, test.b, count(test.items), count(test.only_a), count(test.only_b)),
            number(test.delta, sign=True),
            *(Number(p, p_value(p)) for p in (test.p, test.p_adjusted)),
            test.winner or "",
        ]
        for test in tests or [test for test in result.pairs if test.category is None]
    ]
    figures = ["items", "only a", "only b", "difference", "p", "adjusted p"]
    return Table([*labels, "a", "b", *figures, "winner"], rows, title)


def verdict_table(result: SuiteResult) -> Table:
    by_system = result.verdicts()
    ids = [item.id for item in result.suite.items]
    return Table(["id", *by_system], list(zip(ids, *by_system.values(), strict=True)), "Verdicts")


def flat_table(result: SuiteResult) -> Table:
    """One value a cell: for each system the total, its macro averages, and every breakdown."""
    rows: list[list[Cell]] = []
    for system in result.systems:
        tallies = [("all", "", system.total)] + [
            (level, name, tally)
            for level, tallies_of in _levels(result).items()
            for name, tally in tallies_of(system).items()
        ]
        for level, name, tally in tallies:
            figures = map(number, (tally.accuracy, *(tally.interval or (None, None))))
            rows.append([system.system, level, name, *map(count, tally), *figures])
        others = [("macro", n, a.accuracy, a.interval) for n, a in system.macro.items()]
        others += [("figure", name, value, None) for name, value in system.figures.items()]
        for level, name, value, interval in others:
            figures = map(number, (*[None] * len(_COUNTS), value, *(interval or (None, None))))
            rows.append([system.system, level, name, *figures])
    return Table(["system", "level", "name", *_COUNTS, "accuracy", "low", "high"], rows)


def items_table(suite: Suite) -> Table:
    rows = [[item.id, item.category, item.phenomenon, item.source] for item in suite.items]
    return Table(["id", "category", "phenomenon", "source"], rows, describe_suite(suite))


def describe_suite(suite: Suite) -> str:
    kind = "" if suite.format == "mtgauge" else f" ({suite.format})"
    return f"{format_count(len(suite.items), 'item')} of {Path(suite.name).name}{kind}"


def method(result: SuiteResult) -> str:
    text = (
        f"On {describe_suite(result.suite)}. Accuracy is passed over passed plus failed, in per "
        "cent; conflicts are among the undecided."
    )
    if len(result.systems) > 1:
        text += (
            " A pair is tested by McNemar's exact test on the items decided for both, "
            f"{describe_correction(result.alpha)}."
        )
    return text


def verdict(result: SuiteResult) -> str:
    top = result.systems[0]
    if top.total.accuracy is None:
        return "No item is decided, so there is no accuracy."
    text = (
        f"{top.system} passes {top.total.passed:,} of "
        f"{format_count(top.total.decided, 'decided item')} ({top.total.accuracy:.1f}%)."
    )
    tests = [test for test in result.pairs if test.category is None and test.a == top.system]
    relations = {
        "is significantly better than": [t.b for t in tests if t.winner == t.a],
        "cannot be told apart from": [t.b for t in tests if t.winner is None],
        "is, on the items decided for both, significantly worse than": [
            t.b for t in tests if t.winner == t.b
        ],
    }
    clauses = [f"{relation} {join_names(names)}" for relation, names in relations.items() if names]
    return f"{text} It {', and '.join(clauses)}." if clauses else text


def _levels(result: SuiteResult) -> dict[str, Callable[[SystemResult], Mapping[str, Tally]]]:
    def of_group(name: str) -> Callable[[SystemResult], Mapping[str, Tally]]:
        return lambda system: system.groups[name]

    return {
        "category": lambda system: system.categories,
        **{name: of_group(name) for name in result.systems[0].groups},
        "phenomenon": lambda system: system.phenomena,
    }


def _breakdown(
    result: SuiteResult, level: str, tallies_of: Callable[[SystemResult], Mapping[str, Tally]]
) -> Table:
    """Make the table of one level: in full for one system, and side by side for several."""
    title, first = f"Accuracy by {level}", tallies_of(result.systems[0])
    rows: list[list[Cell]]
    if len(result.systems) > 1:
        rows = [
            [name, count(tally.items), *(_brief(tallies_of(s)[name]) for s in result.systems)]
            for name, tally in first.items()
        ]
        names = [system.system for system in result.systems]
        return Table([level, "items", *names], rows, f"{title} (passed/decided)")
    with_tau = result.suite.format == "ACES" and level != "category"
    rows = [
        [name, *_tally_cells(tally), *[number(tau(tally), 4)] * with_tau]
        for name, tally in first.items()
    ]
    return Table([level, *_COUNTS, "accuracy", "95% interval", *["tau"] * with_tau], rows, title)


def _tally_cells(tally: Tally) -> list[Cell]:
    return [*map(count, tally), number(tally.accuracy, 1), interval_text(tally.interval, 1)]


def _brief(tally: Tally) -> Number:
    shown = number(tally.accuracy, 1).shown
    return Number(tally.accuracy, f"{shown} ({tally.passed:,}/{tally.decided:,})")


def _with_interval(value: float | None, interval: Interval | None) -> Number:
    return (
        number(None)
        if value is None
        else Number(value, f"{value:.1f} ({interval_text(interval, 1)})")
    )
