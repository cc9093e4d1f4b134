"""What a leaderboard holds: a result for each language pair, and one for each system."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from mtgauge.comparison.audit import Finding
from mtgauge.comparison.checkpoints import Checkpoints
from mtgauge.comparison.ranking import Ranking
from mtgauge.exceptions import InputError
from mtgauge.leaderboards.acceptance import Acceptance
from mtgauge.render.results import ForPaper, figures
from mtgauge.stats.ranks import Method


@dataclass(frozen=True)
class PairResult:
    """One language pair's comparison, without its texts. `language` is spelt as in the input.

    `main` is the ranking that gives the verdict, and `measure` its name in a sentence. A pair that
    could not be ranked has none, and its `verdict` says why. `is_broken` says that its files are.
    `acceptance` has a pass or a fail for each system, best first, if anything was required.
    """

    language: str | None
    verdict: str
    comparisons: Sequence[Ranking] = ()
    autorank: Mapping[str, float] = field(default_factory=dict)
    main: Ranking | None = None
    measure: str = ""
    is_overlap: bool = False
    method: Method | None = None
    audit: Sequence[Finding] = ()
    checkpoints: Checkpoints | None = None
    warnings: Sequence[str] = ()
    is_broken: bool = False
    acceptance: Sequence[Acceptance] = ()

    @property
    def name(self) -> str:
        return self.language or "the test set"

    @property
    def systems(self) -> list[str]:
        """Best first."""
        return [standing.system for standing in self.main.systems] if self.main else []

    def to_dict(self) -> dict[str, Any]:
        return {
            "language": self.language,
            "verdict": self.verdict,
            "metric": self.main and self.main.metric,
            "audit": [finding.to_dict() for finding in self.audit],
            "comparisons": [asdict(ranking) for ranking in self.comparisons],
            "autorank": dict(self.autorank),
            "acceptance": list(map(asdict, self.acceptance)),
            "checkpoints": self.checkpoints and self.checkpoints.to_dict(),
            "method": self.method and asdict(self.method),
            "warnings": list(self.warnings),
        }


@dataclass(frozen=True)
class Overall:
    """A system's record over the pairs that have two or more systems. `languages` counts all its.

    It `wins` where it has the best score, and has `clear_wins` where it is alone in the top group.
    In `mean_rank`, a pair that it skips counts as a place below all that entered. `means` has its
    mean score by each metric that is the same in every pair, if it entered them all.
    """

    system: str
    languages: int
    wins: int
    clear_wins: int
    top_groups: int
    mean_rank: float | None
    means: Mapping[str, float]


@dataclass(frozen=True)
class Regression:
    """A system that fails against the baseline. `metric` is None if it lacks the language."""

    language: str | None
    system: str
    metric: str | None
    p_adjusted: float | None
    message: str


@dataclass(frozen=True)
class Leaderboard(ForPaper, blocks="leaderboard_blocks", flat="flat_tables"):
    """`overall` comes best first. `regressions` are corrected over all the pairs."""

    verdict: str
    languages: Sequence[PairResult]
    overall: Sequence[Overall]
    baseline: str | None
    regressions: Sequence[Regression]
    warnings: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        """What `mtgauge leaderboard --format json` prints."""
        return {
            "verdict": self.verdict,
            "languages": [pair.to_dict() for pair in self.languages],
            "overall": [asdict(own) for own in self.overall],
            "baseline": self.baseline,
            "regressions": [asdict(own) for own in self.regressions],
            "warnings": list(self.warnings),
        }

    def plot(self, *, title: str | None = None) -> Any:
        """Draw the heat map of systems by pairs, as a matplotlib Figure."""
        from mtgauge.comparison.paper import paper_label
        from mtgauge.leaderboards.tables import HEAT_KEY, heat_maps

        pairs = [
            replace(pair, main=replace(own, label=paper_label(own.label, own.signature)))
            for pair in self.languages
            if (own := pair.main)
        ]
        if not pairs:
            raise InputError("There are no scores to draw. Give references, or scores.")
        return figures().draw_heat_map(
            heat_maps(replace(self, languages=pairs))[0], HEAT_KEY, title
        )

    def __repr__(self) -> str:
        return f"<Leaderboard: {self.verdict}>"
