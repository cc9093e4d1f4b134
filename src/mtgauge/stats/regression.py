"""Linear and logistic models with a ridge penalty, and folds to validate them on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.scores import Array

_MOST_STEPS = 50


class Linear(NamedTuple):
    """A linear model. Its `weights` apply to unscaled features, and a constant feature's is 0."""

    weights: Array
    intercept: float

    def __call__(self, features: Array) -> Array:
        predictions: Array = features @ self.weights + self.intercept
        return predictions


def sigmoid(log_odds: Array) -> Array:
    return np.exp(-np.logaddexp(0, -log_odds))


def fit_linear(features: Array, targets: Array, penalty: float) -> Linear:
    """Least squares. The `penalty` is on the squared weights of the standardised features."""
    scaled, centre, spread = _standardise(features, centred=True)
    gram = scaled.T @ scaled + penalty * np.eye(len(spread))
    weights = np.linalg.solve(gram, scaled.T @ (targets - targets.mean())) / spread
    return Linear(weights, float(targets.mean() - centre @ weights))


def fit_logistic(
    features: Array, outcomes: NDArray[np.bool_], penalty: float, *, centred: bool = True
) -> Linear:
    """Log-odds by Newton's method. Unless `centred`, the odds are even where the features are 0."""
    scaled, centre, spread = _standardise(features, centred=centred)
    design = np.column_stack([scaled, np.full(len(scaled), float(centred))])
    # A little on the intercept too, so that it is finite if all outcomes are the same.
    penalties = np.append(np.full(len(spread), penalty), 0.01)

    def loss(weights: Array) -> float:
        log_odds = design @ weights
        surprise = np.logaddexp(0, np.where(outcomes, -log_odds, log_odds)).sum()
        return float(surprise + penalties @ weights**2 / 2)

    weights = np.zeros(len(penalties))
    for _ in range(_MOST_STEPS):
        chances = sigmoid(design @ weights)
        curvature = (design.T * (chances * (1 - chances))) @ design + np.diag(penalties)
        step = np.linalg.solve(curvature, design.T @ (outcomes - chances) - penalties * weights)
        before = loss(weights)
        while loss(weights + step) > before and np.abs(step).max() > 1e-9:
            step /= 2
        weights += step
        if np.abs(step).max() < 1e-7:
            break
    return Linear(weights[:-1] / spread, float(weights[-1] - centre @ (weights[:-1] / spread)))


def folds_of(groups: NDArray[np.intp], count: int, seed: int) -> NDArray[np.intp]:
    """A fold for each example, the same for all of a group. The folds are near equal in size."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng([seed, 3]).permutation(len(sizes))
    folds, filled = np.zeros(len(sizes), dtype=np.intp), [0] * count
    for number in shuffled[np.argsort(-sizes[shuffled], kind="stable")].tolist():
        folds[number] = emptiest = filled.index(min(filled))
        filled[emptiest] += int(sizes[number])
    return folds[group]


def _standardise(features: Array, *, centred: bool) -> tuple[Array, Array, Array]:
    centre = np.zeros(features.shape[1])
    if centred:  # from a value, so that a constant feature becomes exactly 0
        centre = features[0] + (features - features[0]).mean(axis=0)
    spread = np.sqrt(((features - centre) ** 2).mean(axis=0))
    spread[spread == 0] = 1
    return (features - centre) / spread, centre, spread
