"""Hooks for training loops: `ComputeMetrics`, `Reward`, and `TorchMetric`, which needs PyTorch."""

from typing import TYPE_CHECKING, Any

from mtgauge.integrations.huggingface import ComputeMetrics, Reward

if TYPE_CHECKING:
    from mtgauge.integrations.torch_metric import TorchMetric as TorchMetric

__all__ = ["ComputeMetrics", "Reward"]  # `import *` must work without PyTorch


def __getattr__(name: str) -> Any:
    if name != "TorchMetric":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from mtgauge.integrations.torch_metric import TorchMetric  # it needs PyTorch

    return TorchMetric
