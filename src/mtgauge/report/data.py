"""The results and inputs from which a report is made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from mtgauge.analysis import Analysis
from mtgauge.comparison import Comparison
from mtgauge.judgments import Judgments

if TYPE_CHECKING:
    from mtgauge.suites.results import SuiteResult


@dataclass(frozen=True)
class ReportData:
    """All that the report's sections are made from. `analysis` is None if there are no texts."""

    comparison: Comparison
    analysis: Analysis | None
    judgments: Judgments | None
    weights: Mapping[str, float]
    suites: "Sequence[SuiteResult]"
    tells_usage: bool = True

    @cached_property
    def marked_by(self) -> str:
        """Who gave the judgments, in a word or a few: people, a model, or both."""
        models = len(self.judgments.models) if self.judgments else 0
        whose = "a model" if models == 1 else "models"
        if self.judgments and models == len(self.judgments.raters):
            return whose
        return f"people and {whose}" if models else "people"

    @property
    def systems(self) -> list[str]:
        """The systems' names, best first by the first metric."""
        ranked = [s.system for ranking in self.comparison.comparisons for s in ranking.systems]
        return list(dict.fromkeys([*ranked, *self.comparison.outputs]))
