"""A TorchMetrics metric whose state is the sum of our statistics."""

import math
import zlib
from typing import TYPE_CHECKING, Any

import numpy as np

from mtgauge.corpus import References, Texts
from mtgauge.exceptions import InputError, import_extra
from mtgauge.metric import Metric
from mtgauge.scoring.scorer import Languages, Outputs, Scorer

if TYPE_CHECKING:
    import torch
    import torchmetrics
else:
    torchmetrics = import_extra("torchmetrics", "torchmetrics", "TorchMetric")
    torch = import_extra("torch", "torchmetrics", "TorchMetric")

_UNIT = 2**32  # of the fractions


class TorchMetric(torchmetrics.Metric):
    """The corpus score of all that `update` was given, in all processes.

    The state is whole numbers, so neither the division into processes and batches nor the model's
    precision changes it. `options` are those of `Scorer`, and of `torchmetrics.Metric`.
    """

    is_differentiable = False
    full_state_update = False

    def __init__(
        self, metric: str | Metric = "chrf", language: str | None = None, **options: Any
    ) -> None:
        if not isinstance(metric, str | Metric):
            raise InputError("A TorchMetric takes one metric. Put several in a MetricCollection.")
        ours = {key: options.pop(key, None) for key in ("tokenize", "normalize", "execution")}
        super().__init__(**options)
        self._scorer = Scorer(metric, language, **ours)
        [own] = self._scorer.metrics.values()
        # TorchMetrics expects one direction for each class, and refuses to set another.
        object.__setattr__(self, "higher_is_better", own.higher_is_better)
        width = self._scorer.statistics([], []).shape[1]
        for name, shape in (("totals", width), ("fractions", width), ("segments", ())):
            self.add_state(name, torch.zeros(shape, dtype=torch.int64), dist_reduce_fx="sum")
        # A MetricCollection updates only one of the metrics whose states are equal after the first
        # batch. This state keeps those apart that merely agree so far.
        checksum = zlib.crc32(f"{own}|{language}|{ours['normalize']}".encode())
        self.add_state("checksum", torch.tensor(list(checksum.to_bytes(4))), dist_reduce_fx="max")

    def update(
        self,
        preds: Outputs,
        target: References | None = None,
        sources: Texts | None = None,
        language: Languages = None,
    ) -> None:
        """Add a batch of outputs. `target[i]` is the reference of `preds[i]`, or a list of them."""
        rows = self._scorer.statistics(preds, target, sources, language)
        whole, fractions = np.divmod(rows, 1)
        for state, values in ((self.totals, whole), (self.fractions, np.rint(fractions * _UNIT))):
            state += torch.from_numpy(values.astype(np.int64).sum(axis=0)).to(state.device)
        self.segments += len(rows)

    def compute(self) -> "torch.Tensor":
        """Give the score, or NaN before any segment."""
        sums = self.totals.cpu().numpy() + self.fractions.cpu().numpy() / _UNIT
        score = self._scorer.reduce(sums) if self.segments else math.nan
        precision = torch.float32 if self.device.type == "mps" else torch.float64
        return torch.tensor(score, dtype=precision, device=self.device)
