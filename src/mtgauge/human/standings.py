"""What `rank` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mtgauge.comparison.ranking import Pair


@dataclass(frozen=True)
class Place:
    """One system. What the judgments do not settle is None, and a warning says why.

    `raw` is the mean before standardising, `wins` the number of systems that it beats, and
    `groups` its score in each domain.
    """

    system: str
    judgments: int
    score: float | None = None
    interval: tuple[float, float] | None = None
    rank: tuple[int, int] | None = None
    cluster: int | None = None
    raw: float | None = None
    wins: int | None = None
    groups: Mapping[str, float | None] | None = None


@dataclass(frozen=True)
class Standings:
    """The systems under one criterion, best first. `measure` says what their scores are."""

    criterion: str
    measure: str
    higher_is_better: bool
    procedure: str
    method: str
    systems: Sequence[Place]
    pairs: Sequence[Pair] = ()


@dataclass(frozen=True)
class HumanRanking:
    rankings: Sequence[Standings]
    left_out: Mapping[str, int]
    warnings: Sequence[str]

    @property
    def systems(self) -> Sequence[Place]:
        """Under the first criterion."""
        return self.rankings[0].systems

    def to_dict(self) -> dict[str, Any]:
        """What `mtgauge human rank --format json` prints."""
        result = asdict(self)
        return {**result["rankings"][0], **result}
