"""From many pairwise tests to a ranking that claims no more than they show."""

import numpy as np
from numpy.typing import NDArray


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's adjustment. Rejecting where it is at most alpha makes any false claim that rare."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1.0)


def rank_ranges(beats: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The best and worst rank of each system, where `beats[a, b]` is a's significant win over b."""
    losses, wins = beats.sum(axis=0).tolist(), beats.sum(axis=1).tolist()
    return [(1 + lost, len(beats) - won) for lost, won in zip(losses, wins, strict=True)]


def clusters(beats: NDArray[np.bool_]) -> list[int]:
    """From 1, for systems sorted best first. A cluster ends where all above beat all below."""
    starts = [beats[:position, position:].all() for position in range(len(beats))]
    return [int(number) for number in np.cumsum(starts)]
