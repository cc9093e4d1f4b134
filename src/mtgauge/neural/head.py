"""Training a small network that corrects a linear model's scores. Running it needs only NumPy."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mtgauge.scores import Array

_HIDDEN = 32
_RATE, _DECAY, _DROPOUT = 0.02, 0.1, 0.3
_MOST_STEPS, _PATIENCE = 300, 20


class Targets(NamedTuple):
    """What to learn: `scores`, or `pairs` [2, pair] of examples with the better one first."""

    scores: Array | None
    pairs: NDArray[np.intp] | None


def train_head(
    inputs: NDArray[Any], base: Array, targets: Targets, held_out: NDArray[np.bool_], seed: int
) -> dict[str, Array]:
    """The weights of `tanh(inputs @ hidden + bias) @ output`, which is added to `base`.

    It starts from no correction, and keeps the step that does best on the `held_out` examples.
    """
    generator = torch.Generator().manual_seed(seed)
    features = torch.tensor(inputs, dtype=torch.float32)
    centre, spread = features.mean(dim=0), features.std(dim=0).clamp(min=1e-6)
    spread *= features.shape[1] ** 0.5  # so that a hidden unit's input has about variance 1
    features = (features - centre) / spread
    unit = 1.0 if targets.scores is None else float(targets.scores.std())
    hidden = torch.randn(features.shape[1], _HIDDEN, generator=generator) / 10
    weights = [w.requires_grad_() for w in (hidden, torch.zeros(_HIDDEN), torch.zeros(_HIDDEN))]
    optimiser = torch.optim.AdamW(weights, lr=_RATE, weight_decay=_DECAY)
    best, least, waited = [w.detach().clone() for w in weights], np.inf, 0
    for _ in range(_MOST_STEPS):
        states = torch.tanh(features @ weights[0] + weights[1])
        with torch.no_grad():
            loss = float(_loss(states @ weights[2], base, unit, targets, held_out))
        if loss < least:
            best, least, waited = [w.detach().clone() for w in weights], loss, 0
        elif (waited := waited + 1) > _PATIENCE:
            break
        kept = (torch.rand(states.shape, generator=generator) > _DROPOUT) / (1 - _DROPOUT)
        optimiser.zero_grad()
        _loss(states * kept @ weights[2], base, unit, targets, ~held_out).backward()
        optimiser.step()
    hidden = best[0] / spread[:, None]
    folded = {"hidden": hidden, "bias": best[1] - centre @ hidden, "output": best[2] * unit}
    return {name: tensor.numpy() for name, tensor in folded.items()}


def _loss(
    corrections: Tensor, base: Array, unit: float, targets: Targets, chosen: NDArray[np.bool_]
) -> Any:
    scores = corrections + torch.tensor(base / unit)
    if targets.pairs is not None:
        better, worse = torch.tensor(targets.pairs[:, chosen[targets.pairs[0]]])
        return torch.nn.functional.softplus(scores[worse] - scores[better]).mean()
    return (scores - torch.tensor(targets.scores) / unit)[torch.tensor(chosen)].square().mean()
