from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mtgauge.metric import option
from mtgauge.metrics.neural_metric import Case, NeuralMetric, model_card
from mtgauge.scores import Array

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime


@dataclass(frozen=True, kw_only=True)
class BLEURT(NeuralMetric):
    """A model's estimate of human judgment, from the reference and the output read together.

    BLEURT-20's scores lie roughly between 0 and 1, the older models' between -2 and 1. An empty
    output gets whatever the model gives it.
    """

    name = "bleurt"
    citation = "Sellam et al. 2020; Pu et al. 2021"
    checked_against = (
        "bleurt-pytorch 0.0.1 on small random checkpoints, so only the architecture: "
        "the published weights have not been run"
    )
    default_model = model_card(
        name="lucadiliello/BLEURT-20",
        size="2.3 GB",
        licence="unconfirmed for the weights; BLEURT's code is Apache-2.0",
    )

    model: str = option(default_model["name"], "a PyTorch conversion's Hugging Face name or folder")

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Array:
        from mtgauge.neural.bleurt import Regressor

        return runtime.load_once(Regressor, self.files).measure(cases)
