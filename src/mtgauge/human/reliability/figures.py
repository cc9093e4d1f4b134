"""What the three kinds of agreement have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from mtgauge.judgments import Judgment
from mtgauge.stats.agreement import Coefficient

Between: TypeAlias = Literal["inter", "intra"]
"""Different raters, or one rater on different occasions."""


class RaterValue(NamedTuple):
    """How one rater agrees with the others, or with themself, over so many `items`."""

    rater: str
    measure: str
    value: float | None
    items: int


@dataclass(frozen=True)
class Found:
    """The coefficients by name; in place of one, the reason why it is undefined."""

    items: int
    coefficients: Mapping[str, Coefficient | str]
    raters: Sequence[RaterValue] = ()
    counts: Mapping[str, float] = field(default_factory=dict)


def shared_items(rows: Sequence[Judgment], between: Between) -> list[list[Judgment]]:
    """The answers about each output that has several: each rater's first, or one rater's all."""
    by_output: dict[object, list[Judgment]] = {}
    seen = set()
    for row in rows:
        own = (row.system, row.segment, row.rater)
        if not row.control and (between == "intra" or own not in seen):
            by_output.setdefault(own if between == "intra" else own[:2], []).append(row)
            seen.add(own)
    return [answers for answers in by_output.values() if len(answers) > 1]


def why_unshared(rows: Sequence[Judgment], between: Between) -> str:
    if between == "intra":
        return "no rater judged an item twice"
    is_alone = len({row.rater for row in rows}) == 1
    return "there is only one rater" if is_alone else "no item was judged by two raters"
