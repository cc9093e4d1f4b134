"""Scores from comparisons in pairs. Each function takes counts with any leading axes.

`wins[..., a, b]` is how often a beat b, and `ties[..., a, b]`, which is symmetric, how often they
were equal. A score that the counts do not settle is NaN.
"""

import math
from statistics import NormalDist

import numpy as np

from mtgauge.feedback import progress
from mtgauge.scores import Array, ratio

# WMT's settings for TrueSkill (Sakaguchi, Post and Van Durme 2014).
_FIRST_SIGMA = 0.5
_DRAW_PROBABILITY = 0.25

_MOST_NEWTON_STEPS = 200


def expected_wins(wins: Array, ties: Array) -> Array:
    """The mean over opponents of wins / (wins + losses). Ties are ignored (Koehn 2012)."""
    decided = wins + _swap_sides(wins)
    return ratio(ratio(wins, decided).sum(axis=-1), (decided > 0).sum(axis=-1) * 1.0, math.nan)


def share_of_wins(wins: Array, ties: Array) -> Array:
    """Wins over all comparisons, with a tie as half a win."""
    points = wins + ties / 2
    return ratio(points.sum(axis=-1), (points + _swap_sides(points)).sum(axis=-1), math.nan)


def bradley_terry(wins: Array, ties: Array) -> Array:
    """The most likely log-strengths, around 0, with a tie as half a win.

    They exist if a chain of wins and ties leads from each system to every other. For resamples in
    which none does, a trace of a tie between all systems keeps them finite.
    """
    systems = wins.shape[-1]
    points = wins + ties / 2 + 1e-9 * (1 - np.eye(systems))
    games = points + _swap_sides(points)
    strengths = np.zeros(points.shape[:-1])
    for _ in range(_MOST_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(strengths[..., None, :] - strengths[..., None]))
        slope = (points - games * chance).sum(axis=-1)
        spread = games * chance * (1 - chance)
        # The added 1 pins the mean of the strengths, which the likelihood leaves free.
        curvature = np.eye(systems) * spread.sum(axis=-1, keepdims=True) - spread + 1
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        strengths += step / np.maximum(np.abs(step).max(axis=-1, keepdims=True), 1)
        if np.abs(step).max() < 1e-6:
            break
    return strengths


def trueskill(wins: Array, ties: Array, runs: int, seed: int) -> Array:
    """The means [run, system] of WMT's TrueSkill, each run on a resample of the comparisons.

    A step takes the least certain system, draws an opponent of similar strength and one of their
    comparisons, and updates both. All runs take their steps together.
    """
    generator = np.random.default_rng(seed)
    counts = np.stack([wins, np.triu(ties)])
    total = round(counts.sum())
    drawn = generator.multinomial(total, counts.ravel() / total, runs)
    won, tied = drawn.astype(float).reshape(runs, *counts.shape).swapaxes(0, 1)
    tied = tied + _swap_sides(tied)
    games = won + _swap_sides(won) + tied
    has_played = games > 0
    beta = _FIRST_SIGMA * (total + 1) / 40
    means = np.zeros((runs, len(wins)))
    variances = np.where(has_played.any(axis=2), _FIRST_SIGMA**2, 0.0)
    run = np.arange(runs)
    for step in range(total + 1):
        a = variances.argmax(axis=1)
        closeness = np.exp(-np.abs(means - means[run, a, None])) * has_played[run, a]
        bounds = closeness.cumsum(axis=1)
        pick, outcome = generator.random((2, runs))
        b = (bounds <= (pick * bounds[:, -1])[:, None]).sum(axis=1)
        outcome *= games[run, a, b]
        has_lost = outcome >= won[run, a, b] + tied[run, a, b]
        is_tie = ~has_lost & (outcome >= won[run, a, b])
        players = run, np.where(has_lost, (b, a), (a, b))
        means[players], variances[players] = trueskill_update(
            means[players], variances[players], is_tie, beta, _DRAW_PROBABILITY
        )
        if step % 500 == 0 or step == total:
            progress("TrueSkill", step, total)
    return means


def trueskill_update(
    means: Array, variances: Array, is_tie: Array, beta: float, draw_probability: float
) -> tuple[Array, Array]:
    """The means and variances [2, game] after the first player has won, or tied."""
    from scipy.special import ndtr

    spread = np.sqrt(2 * beta**2 + variances.sum(axis=0))
    margin = NormalDist().inv_cdf((1 + draw_probability) / 2) * math.sqrt(2) * beta / spread
    lead = (means[0] - means[1]) / spread
    # The result cuts the normal curve of the difference to this range; 40 stands for no bound.
    low, high = np.where(is_tie, -margin, margin) - lead, np.where(is_tie, margin - lead, 40)
    mass = ndtr(-low) - ndtr(-high)
    at_low, at_high = (np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi) / mass for x in (low, high))
    shift = at_low - at_high
    shrinkage = shift**2 - (low * at_low - high * at_high)
    return (
        means + np.array([[1], [-1]]) * variances / spread * shift,
        variances * (1 - variances / spread**2 * shrinkage),
    )


def _swap_sides(counts: Array) -> Array:
    return counts.swapaxes(-1, -2)
