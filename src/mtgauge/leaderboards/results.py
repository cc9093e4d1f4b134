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
    """The comparison of the systems in one language pair, without its texts.

    `language` is spelt as in the input. `main` is the ranking that gives the verdict, and `measure`
    is its name in a sentence. `is_overlap` says that all the metrics only measure overlap with the
    reference. `acceptance` has a pass or a fail for each system, best first, if anything was
    required of them.

    If the pair could not be ranked, `main` is None and `verdict` says why. `is_broken` is then true
    if its files are faulty.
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
        """The language pair as it is called in tables and messages."""
        return self.language or "the test set"

    @property
    def systems(self) -> list[str]:
        """The names of the systems that were ranked, best first."""
        return [standing.system for standing in self.main.systems] if self.main else []

    def to_dict(self) -> dict[str, Any]:
        """Return this pair's entry under `languages` in the leaderboard's JSON."""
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
    """One system's record over all the language pairs.

    `languages` counts the pairs that it entered. The other figures leave out pairs with only one
    system. `wins` counts the pairs in which it has the best score, `top_groups` those in which it
    is not significantly worse than the best, and `clear_wins` those in which it is significantly
    better than all others. In `mean_rank`, a pair that it skips counts as a place below all that
    entered.

    If it entered every pair, `means` has its mean score by each metric that is the same in all of
    them.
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
    """A system that fails against the baseline in one language pair.

    `metric` is None if the system has no result for that pair at all.
    """

    language: str | None
    system: str
    metric: str | None
    p_adjusted: float | None
    message: str


@dataclass(frozen=True)
class Leaderboard(ForPaper, blocks="leaderboard_blocks", flat="flat_tables"):
    """The result of `leaderboard`: a verdict in words, and a comparison for each language pair.

    `languages` has each pair's result, and `overall` each system's record, best first.
    `regressions` lists the losses to the `baseline`, with Holm's correction over all the pairs.
    """

    verdict: str
    languages: Sequence[PairResult]
    overall: Sequence[Overall]
    baseline: str | None
    regressions: Sequence[Regression]
    warnings: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `mtgauge leaderboard --format json` prints it."""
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
