"""Fitting a metric's weights to some examples. `fitting` does it for each fold, and for all."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.scores import Array
from mtgauge.stats.correlation import standardise
from mtgauge.stats.regression import Linear, fit_linear, fit_logistic, folds_of

if TYPE_CHECKING:
    from mtgauge.metrics.meteor import Meteor

_PENALTY = 1.0
_HEAD_FOLDS = 5  # one of them tells when to stop
_METEOR_RANGES = {"alpha": (0.0, 1.0), "beta": (0.05, 4.0), "gamma": (0.0, 1.0)}


@dataclass(frozen=True)
class Examples:
    """A row for each rated output.

    `pairs` [2, pair] are outputs of one segment, and `leads` how much better the first is; both
    are None to fit the scores. `meteors` are the columns to tune, with their statistics.
    """

    features: Array
    human: Array
    units: NDArray[np.intp]
    pairs: NDArray[np.intp] | None
    leads: Array | None
    meteors: Mapping[int, tuple["Meteor", Array]]
    head_inputs: NDArray[Any] | None

    def where(self, keep: NDArray[np.bool_]) -> Self:
        """Select some examples. `keep` must take all the outputs of a segment, or none."""
        pairs, leads = self.pairs, self.leads
        if pairs is not None and leads is not None:
            pairs, leads = (np.cumsum(keep) - 1)[pairs[:, keep[pairs[0]]]], leads[keep[pairs[0]]]
        meteors = {at: (meteor, rows[keep]) for at, (meteor, rows) in self.meteors.items()}
        inputs = None if self.head_inputs is None else self.head_inputs[keep]
        columns = self.features[keep], self.human[keep], self.units[keep]
        return type(self)(*columns, pairs, leads, meteors, inputs)

    @property
    def ordered(self) -> NDArray[np.intp] | None:
        """The pairs that are no ties, with the better output first."""
        if self.pairs is None or self.leads is None:
            return None
        return np.where(self.leads > 0, self.pairs, self.pairs[::-1])[:, self.leads != 0]


class Predictor(NamedTuple):
    linear: Linear
    meteors: Mapping[int, "Meteor"]
    head: Mapping[str, Array] | None

    def features(self, examples: Examples) -> Array:
        features = examples.features.copy()
        for at, meteor in self.meteors.items():
            features[:, at] = meteor.rescore(examples.meteors[at][1])
        return features

    def predict(self, examples: Examples) -> Array:
        scores = self.linear(self.features(examples))
        if self.head is not None and examples.head_inputs is not None:
            from mtgauge.metrics.encoder import run_head

            scores += run_head(self.head, examples.head_inputs)
        return scores


def train(examples: Examples, seed: int) -> Predictor:
    ordered = examples.ordered
    if (np.ptp(examples.human) if ordered is None else ordered.size) == 0:
        raise InputError(
            "There are too few examples to fit: people found no output better than another in "
            "the documents of a fold. Have more rated."
        )
    meteors = {at: _tune_meteor(*given, examples) for at, given in examples.meteors.items()}
    predictor = Predictor(Linear(np.zeros(0), 0), meteors, None)
    predictor = predictor._replace(linear=_weights(predictor.features(examples), examples))
    if examples.head_inputs is not None:
        from mtgauge.neural.head import Targets, train_head

        targets = Targets(examples.human if ordered is None else None, ordered)
        held_out = folds_of(examples.units, _HEAD_FOLDS, seed) == 0
        head = train_head(
            examples.head_inputs, predictor.predict(examples), targets, held_out, seed
        )
        predictor = predictor._replace(head=head)
    return predictor if ordered is None else _on_peoples_scale(predictor, examples)


def _weights(features: Array, examples: Examples) -> Linear:
    if (ordered := examples.ordered) is None:
        return fit_linear(features, examples.human, _PENALTY)
    differences = features[ordered[0]] - features[ordered[1]]
    return fit_logistic(differences, np.ones(len(differences), bool), _PENALTY, centred=False)


def _on_peoples_scale(predictor: Predictor, examples: Examples) -> Predictor:
    """Rescale log-odds to the human scores' mean, and to their differences within a segment."""
    scores, scale = predictor.predict(examples), 1.0
    if examples.pairs is not None:
        ours, theirs = (np.subtract(*side[examples.pairs]) for side in (scores, examples.human))
        scale = float(ours @ theirs / (ours @ ours)) if ours @ theirs > 0 else 1.0
    intercept = float(examples.human.mean() + scale * (predictor.linear.intercept - scores.mean()))
    head = predictor.head and {**predictor.head, "output": scale * predictor.head["output"]}
    return Predictor(Linear(scale * predictor.linear.weights, intercept), predictor.meteors, head)


def _tune_meteor(meteor: "Meteor", rows: Array, examples: Examples) -> "Meteor":
    """Find the alpha, beta and gamma under which METEOR agrees best, keeping its alignments."""
    from scipy.optimize import minimize

    ordered, human = examples.ordered, standardise(examples.human)

    def with_values(values: Array) -> "Meteor":
        return replace(meteor, **dict(zip(_METEOR_RANGES, values.tolist(), strict=True)))

    def loss(point: Array) -> float:
        scores = standardise(with_values(point[:-1]).rescore(rows))
        if ordered is None:
            return float(np.mean((point[-1] * scores - human) ** 2))
        return float(np.logaddexp(0, -point[-1] * np.subtract(*scores[ordered])).mean())

    ranges = list(_METEOR_RANGES.values())
    published = np.clip([getattr(meteor, name) for name in _METEOR_RANGES], *np.transpose(ranges))
    results = [
        minimize(loss, [*start, 1], bounds=[*ranges, (0, 50)], method="L-BFGS-B")
        for start in (published, (0.5, 1.0, 0.5))
    ]
    return with_values(min(results, key=lambda result: result.fun).x[:-1].round(3))
