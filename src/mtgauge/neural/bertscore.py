"""BERTScore's computation: each token is matched with the most similar one on the other side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from mtgauge.neural.files import ModelFiles
from mtgauge.neural.loading import encode, load_config, load_network, load_tokenizer, token_limit
from mtgauge.neural.runtime import Runtime
from mtgauge.scores import Array

# bert-score gives these a leading space, so that the first word is split like any other.
_LEADING_SPACE = ("roberta", "gpt2", "bart", "longformer", "deberta")


class Reader:
    """Turns texts into a model's tokens as bert-score does."""

    def __init__(self, files: ModelFiles) -> None:
        config = load_config(files)
        options = {"add_prefix_space": True} if config.model_type in _LEADING_SPACE else {}
        self.tokenizer = load_tokenizer(files, **options)
        self.limit = token_limit(self.tokenizer, config)

    def read(self, texts: Sequence[str]) -> tuple[list[list[int]], list[bool]]:
        return encode(self.tokenizer, [text.strip() for text in texts], self.limit)


class TokenMatcher:
    def __init__(self, files: ModelFiles, layer: int, runtime: Runtime) -> None:
        self._runtime = runtime
        self._reader = Reader(files)
        config = load_config(files)
        config.num_hidden_layers = layer  # the later ones are neither loaded nor run
        unused = ("pooler.", "decoder.")
        network: Any = load_network(transformers.AutoModel, config, files, runtime, optional=unused)
        self._encoder = network.get_encoder() if config.is_encoder_decoder else network

    def measure(
        self, pairs: Sequence[Sequence[str]], idf: Mapping[int, float] | None, rarest: float
    ) -> Array:
        """Rows [precision, recall, F, limit if cut] of pairs (hypothesis, reference).

        A token that `idf` lacks weighs `rarest`.
        """
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        rows, cut = self._reader.read(texts)
        tokenizer = self._reader.tokenizer
        if idf is None:
            idf = {tokenizer.cls_token_id: 0.0, tokenizer.sep_token_id: 0.0}
        weights = [torch.tensor([idf.get(token, rarest) for token in row]) for row in rows]
        empty = tokenizer.num_special_tokens_to_add()
        vectors = self._embed([row if len(row) > empty else [] for row in rows])
        number = {text: n for n, text in enumerate(texts)}
        result = np.zeros((len(pairs), 4))
        for row, (hypothesis, reference) in zip(result, pairs, strict=True):
            h, r = number[hypothesis], number[reference]
            if len(vectors[h]) and len(vectors[r]):
                row[:3] = _match(vectors[h] @ vectors[r].T, weights[h], weights[r])
            row[3] = self._reader.limit * (cut[h] or cut[r])
        return result

    def _embed(self, rows: Sequence[Sequence[int]]) -> list[Tensor]:
        """Each row's token vectors, of length 1, in main memory."""
        padding = self._reader.tokenizer.pad_token_id or 0

        def forward(batch: list[int]) -> list[Tensor]:
            ids, mask = self._runtime.pad([rows[n] or [padding] for n in batch], padding)
            states = self._encoder(input_ids=ids, attention_mask=mask.long())[0]
            units = torch.nn.functional.normalize(states.float(), dim=-1).cpu()
            return [unit[: len(rows[n])] for n, unit in zip(batch, units, strict=True)]

        return self._runtime.map(forward, [len(row) for row in rows])


def _match(cosines: Tensor, of_hypothesis: Tensor, of_reference: Tensor) -> list[float]:
    precision = _weighted_mean(cosines.amax(dim=1), of_hypothesis)
    recall = _weighted_mean(cosines.amax(dim=0), of_reference)
    total = precision + recall
    return [precision, recall, 2 * precision * recall / total if total else 0.0]


def _weighted_mean(values: Tensor, weights: Tensor) -> float:
    total = float(weights.sum())
    return float(values @ weights) / total if total else 0.0
