"""All that a report tells of."""

from collections.abc import Mapping
from dataclasses import dataclass

from mtgauge.analysis import Analysis
from mtgauge.comparison import Comparison
from mtgauge.judgments import Judgments


@dataclass(frozen=True)
class Study:
    """Without the systems' texts there is no analysis."""

    comparison: Comparison
    analysis: Analysis | None
    judgments: Judgments | None
    weights: Mapping[str, float]

    @property
    def systems(self) -> list[str]:
        """Best first, by the first metric."""
        ranked = [s.system for ranking in self.comparison.comparisons for s in ranking.systems]
        return list(dict.fromkeys([*ranked, *self.comparison.outputs]))
