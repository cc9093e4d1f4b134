"""Intervals and a paired test for shares of items. They are formulas: nothing is resampled."""

import math
from collections.abc import Sequence

_Z = 1.959963984540054  # 95% of the normal curve lies within so many standard deviations


def wilson_interval(passed: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike the bootstrap's, it has a width at 0 and at 1."""
    centre = (passed + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(passed * (total - passed) / total + _Z**2 / 4) / (total + _Z**2)
    return (0.0 if passed == 0 else centre - reach), (1.0 if passed == total else centre + reach)


def mean_interval(counts: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """The 95% interval of the plain mean of shares, each given as (passed, total).

    It is the normal interval after two passes and two failures are spread over the groups.
    """
    groups = len(counts)
    if groups == 1:
        return wilson_interval(*counts[0])
    adjusted = [((k + 2 / groups) / (n + 4 / groups), n + 4 / groups) for k, n in counts]
    centre = sum(share for share, _ in adjusted) / groups
    # Over n - 1, or groups of a few items would understate their variance.
    variance = sum(s * (1 - s) / (n - 1) if n >= 2 else 0.25 for s, n in adjusted)
    reach = _Z * math.sqrt(variance) / groups
    mean = sum(k / n for k, n in counts) / groups
    return max(min(centre - reach, mean), 0.0), min(max(centre + reach, mean), 1.0)


def weighted_count_interval(weights: Sequence[float], unseen: float) -> tuple[float, float]:
    """The 95% interval of the expected sum of rare events, given the weights of those observed.

    This is Fay and Feuer's gamma interval, whose upper end allows for one more event of the weight
    `unseen`. With equal weights it is the exact interval of a Poisson count.
    """
    from scipy.special import gammaincinv

    def quantile(share: float, events: Sequence[float]) -> float:
        total, variance = math.fsum(events), math.fsum(weight**2 for weight in events)
        return variance / total * float(gammaincinv(total**2 / variance, share)) if total else 0.0

    return quantile(0.025, weights), quantile(0.975, [*weights, unseen])


def sign_test(wins: int, losses: int) -> float:
    """McNemar's exact two-sided p, from the items that just one of two systems passes."""
    if wins == losses:
        return 1.0
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
