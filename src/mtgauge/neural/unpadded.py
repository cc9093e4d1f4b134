"""Running BERT and RoBERTa on a CPU without padding. Only attention knows where a text ends."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions

_KINDS = ("bert", "roberta", "xlm-roberta")


def can_run_unpadded(network: Any) -> bool:
    config = network.config
    is_usual = config.model_type in _KINDS and config.hidden_act == "gelu" and not config.is_decoder
    return is_usual and network.device.type == "cpu"


class UnpaddedLayers(torch.nn.Module):
    """Takes the place of a network's `encoder`. The network must then be given `is_token`."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.layer = network.encoder.layer

    def forward(self, padded: Tensor, *, is_token: Tensor, **_: object) -> Any:
        """Give the last layer's states. It is quickest where rows of equal length adjoin."""
        runs = [(len(list(rows)), length) for length, rows in groupby(is_token.sum(dim=1).tolist())]
        states = padded[is_token]
        for layer in self.layer:
            states = _add(
                layer.attention.output, _attend(layer.attention.self, states, runs), states
            )
            states = _add(
                layer.output, _multiply(layer.intermediate.dense, states, gelu=True), states
            )
        return BaseModelOutputWithPastAndCrossAttentions(padded.index_put([is_token], states))


def _attend(attention: Any, states: Tensor, runs: Sequence[tuple[int, int]]) -> Tensor:
    """Let each text attend to itself. A run is a number of texts, and the length of each."""
    sizes = [count * length for count, length in runs]
    linears = attention.query, attention.key, attention.value
    parts = (_multiply(linear, states).split(sizes) for linear in linears)
    contexts = []
    for (count, length), *own in zip(runs, *parts, strict=True):
        heads = (
            p.view(count, length, attention.num_attention_heads, -1).transpose(1, 2) for p in own
        )
        context = torch.nn.functional.scaled_dot_product_attention(*heads)
        contexts.append(context.transpose(1, 2).reshape(count * length, -1))
    return torch.cat(contexts)


def _add(output: Any, inner: Tensor, states: Tensor) -> Tensor:
    return output.LayerNorm(_multiply(output.dense, inner).add_(states))


def _multiply(linear: Any, states: Tensor, *, gelu: bool = False) -> Tensor:
    """Apply a linear layer, if possible with oneDNN. PyTorch would use MKL, which is slower."""
    if states.dtype != torch.float32 or not _has_onednn():
        return torch.nn.functional.gelu(linear(states)) if gelu else linear(states)
    afterwards, form = ("gelu", "none") if gelu else ("none", "")
    return torch.ops.mkldnn._linear_pointwise(
        states, linear.weight, linear.bias, afterwards, [], form
    )


@cache
def _has_onednn() -> bool:
    """Whether the operator is there and works as it did. It is none of PyTorch's public ones."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    ones = torch.ones(2, 2)
    try:
        product = torch.ops.mkldnn._linear_pointwise(ones, ones, None, "gelu", [], "none")
    except (AttributeError, RuntimeError):
        return False
    return bool(torch.allclose(product, torch.nn.functional.gelu(2 * ones)))
