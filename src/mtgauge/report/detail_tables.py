"""The counts behind corpus scores, for the metrics that show them."""

from collections.abc import Iterator, Mapping
from typing import Any

from mtgauge.report.tables import Cell, Number, Table, number
from mtgauge.spec import without_facts

_PERCENTAGES = ("precision", "recall", "f", "penalty")


def detail_tables(metric: str, by_system: Mapping[str, Mapping[str, Any]]) -> Iterator[Table]:
    """A table of the single figures, and one of those that are given for each n-gram order."""
    title, example = without_facts(metric), next(iter(by_system.values()))
    lists = [name for name, value in example.items() if isinstance(value, list)]
    if singles := [name for name in example if name not in lists]:
        rows: list[list[Cell]] = [
            [system, *(_figure(name, details[name]) for name in singles)]
            for system, details in by_system.items()
        ]
        yield Table(["system", *map(_heading, singles)], rows, title)
    if lists:
        rows = [
            [system, number(order, 0), *map(_figure, lists, values)]
            for system, details in by_system.items()
            for order, values in enumerate(zip(*map(details.get, lists), strict=True), 1)
        ]
        yield Table(["system", "order", *map(_heading, lists)], rows, f"{title}, by order")


def _heading(name: str) -> str:
    return name.removesuffix("_by_order").replace("_", " ")


def _figure(name: str, value: float) -> Number:
    return number(value, 2 if _heading(name) in _PERCENTAGES else int(value % 1 > 0))
