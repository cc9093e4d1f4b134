"""The result of `human.rank`: the systems' places under each criterion, and the verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mtgauge.comparison.ranking import Adaptive
from mtgauge.judgments import OVERALL
from mtgauge.phrases import (
    UNLINKED_RATERS,
    left_unproven,
    no_clear_winner,
    not_told_apart,
    only_system,
)
from mtgauge.render.results import Ranked
from mtgauge.stats.ranks import Pair


@dataclass(frozen=True)
class Place:
    """One system's score and rank. What the judgments do not settle is None, with a warning.

    `judgments` counts its ratings by all raters, without controls. `raw` is the mean before
    standardising, `wins` the number of systems that it beats, and `groups` its score in each
    domain. `adjusted` is the score with the raters allowed for, where the systems had different
    ones.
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
    adjusted: float | None = None


@dataclass(frozen=True)
class Standings:
    """The systems under one criterion, best first. `measure` says what their scores are.

    `raters_linked` is false if some systems share no rater with the others. `judged_by` names the
    models, if the raters were not people. `adaptive` is there if the ratings so far chose the next
    outputs.
    """

    criterion: str
    measure: str
    higher_is_better: bool
    procedure: str
    method: str
    systems: Sequence[Place]
    pairs: Sequence[Pair] = ()
    raters_linked: bool = True
    judged_by: str = "people"
    adaptive: Adaptive | None = None

    @property
    def verdict(self) -> str:
        """One sentence that names the winner, or says why there is none."""
        top, *others = self.systems
        by = f"{self.judged_by}'s judgments" + f" of {self.criterion}" * (self.criterion != OVERALL)
        if not others:
            return only_system(top.system)
        if top.rank is None:
            return f"By {by}, the systems cannot be ranked."
        if not self.raters_linked:
            return no_clear_winner(by, UNLINKED_RATERS)
        rivals = [place.system for place in others if not self._beats(top, place)]
        if not rivals:
            beaten = others[0].system if len(others) == 1 else "each of the others"
            return f"By {by}, {top.system} is significantly better than {beaten}."
        reason = f"{top.system} comes first, but {not_told_apart(rivals)}"
        if self.adaptive and self.adaptive.unproven:
            reason += f"; {left_unproven(self.adaptive.unproven)}"
        return no_clear_winner(by, reason)

    def _beats(self, one: Place, other: Place) -> bool:
        """Tell whether `one` is significantly better: by their test, or else by their ranks."""
        for pair in self.pairs:
            if {pair.a, pair.b} == {one.system, other.system}:
                return pair.winner == one.system
        return bool(not self.pairs and one.rank and other.rank and one.rank[1] < other.rank[0])


@dataclass(frozen=True)
class HumanRanking(Ranked, blocks="ranking_blocks", flat="flat_ranking_blocks"):
    """The systems' standings under each criterion, by people's judgments.

    `left_out` counts, by reason, the rows of the files that count for no system.
    """

    rankings: Sequence[Standings]
    left_out: Mapping[str, int]
    warnings: Sequence[str]

    @property
    def systems(self) -> Sequence[Place]:
        """The systems under the first criterion, best first."""
        return self.rankings[0].systems

    @property
    def verdict(self) -> str:
        """The verdict under each criterion, in plain words."""
        return " ".join(dict.fromkeys(standings.verdict for standings in self.rankings))

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge human rank --format json` prints."""
        result = asdict(self)
        return {"verdict": self.verdict, **result["rankings"][0], **result}
