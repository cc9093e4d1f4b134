"""The smallest difference between two systems that a planned study is likely to detect."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mtgauge.campaign.design import Design

ALPHA = 0.05
POWER = 0.8

# Of two systems' difference on one segment. The first three are from WMT's ESA ratings of 2023
# and 2024, also rescaled, and from MQM on TED talks. The others are assumptions.
_SPREADS = {
    100: (19.0, "points of 100"),
    5: (0.76, "points of 5"),
    "mark": (3.3, "penalty points a segment"),
    "rank": (45.0, "points off an even 50% of wins"),
    "edit": (20.0, "points of HTER"),
}
_LIKENESS = 0.25  # the correlation of that difference within a document, in the ESA ratings


class Detectable(NamedTuple):
    """The smallest difference that a study is likely to detect, in its `unit`.

    `difference` is for a test over segments, and `by_documents` for one over documents. Either is
    None where there are too few of them; for the first, `reason` says so.
    """

    difference: float | None
    by_documents: float | None
    unit: str
    reason: str | None = None


def detectable(
    design: Design, systems: int, documents: Sequence[int], meetings: float = 1
) -> Detectable:
    """Estimate the difference that a paired test of all pairs of systems detects.

    `documents` has the number of segments in each document. `meetings` is the share of segments on
    which two given systems are compared.
    """
    from scipy.special import stdtrit

    spread, unit = _SPREADS[design.scale or design.task]
    if systems < 2:
        return Detectable(None, None, unit, "there is only one system")
    alpha, segments = ALPHA / math.comb(systems, 2), sum(documents)

    def over(units: Sequence[int]) -> float | None:
        if 2 * 0.5 ** len(units) > alpha:  # the p-value of a system that wins them all
            return None
        variance = sum(n / meetings + n * (n - 1) * _LIKENESS for n in units) / segments**2
        quantiles = stdtrit(len(units) - 1, 1 - alpha / 2) + stdtrit(len(units) - 1, POWER)
        return float(quantiles * spread * math.sqrt(variance))

    difference = over([1] * segments)
    reason = None if difference else "the sample is too small for any test to succeed"
    return Detectable(difference, over(documents), unit, reason)
