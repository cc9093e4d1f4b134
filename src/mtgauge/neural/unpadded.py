"""Running BERT and RoBERTa on a CPU without padding. Only attention knows where a text ends."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from mtgauge.neural.runtime import OneDnnLinear

_KINDS = ("bert", "roberta", "xlm-roberta")


def can_run_unpadded(network: Any) -> bool:
    config = network.config
    return config.model_type in _KINDS and not config.is_decoder and network.device.type == "cpu"


def run_unpadded(network: Any, ids: Tensor, mask: Tensor) -> Sequence[Tensor]:
    """Give the last layer's states [token, dimension] of each row. Equal lengths should adjoin."""
    lengths = mask.sum(dim=1).tolist()
    runs = [(len(list(rows)), length) for length, rows in groupby(lengths)]
    states = network.embeddings(input_ids=ids)[mask]
    for layer in network.encoder.layer:
        states = layer.attention.output(_attend(layer.attention.self, states, runs), states)
        dense = layer.intermediate.dense
        is_fused = isinstance(dense, OneDnnLinear) and network.config.hidden_act == "gelu"
        inner = dense(states, then_gelu=True) if is_fused else layer.intermediate(states)
        states = layer.output(inner, states)
    return states.split(lengths)


def _attend(attention: Any, states: Tensor, runs: Sequence[tuple[int, int]]) -> Tensor:
    """Let each text attend to itself. A run is a number of texts, and the length of each."""
    sizes = [count * length for count, length in runs]
    parts = (
        project(states).split(sizes)
        for project in (attention.query, attention.key, attention.value)
    )
    contexts = []
    for (count, length), *own in zip(runs, *parts, strict=True):
        heads = (
            p.view(count, length, attention.num_attention_heads, -1).transpose(1, 2) for p in own
        )
        context = torch.nn.functional.scaled_dot_product_attention(*heads)
        contexts.append(context.transpose(1, 2).reshape(count * length, -1))
    return torch.cat(contexts)
