"""BERTScore's computation: each token is matched with the most similar one on the other side."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from mtgauge.neural.token_vectors import TokenEncoder
from mtgauge.scores import Array


class TokenMatcher(TokenEncoder):
    def measure(
        self, pairs: Sequence[Sequence[str]], idf: Mapping[int, float] | None, rarest: float
    ) -> Array:
        """Rows [precision, recall, F, limit if cut] of pairs (hypothesis, reference).

        A token that `idf` lacks weighs `rarest`.
        """
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        rows, cut = self.reader.read(texts)
        tokenizer = self.reader.tokenizer
        if idf is None:
            idf = {tokenizer.cls_token_id: 0.0, tokenizer.sep_token_id: 0.0}
        weights = [torch.tensor([idf.get(token, rarest) for token in row]) for row in rows]
        empty = tokenizer.num_special_tokens_to_add()
        vectors = self.of_tokens([row if len(row) > empty else [] for row in rows])
        number = {text: n for n, text in enumerate(texts)}
        result = np.zeros((len(pairs), 4))
        for row, (hypothesis, reference) in zip(result, pairs, strict=True):
            h, r = number[hypothesis], number[reference]
            if len(vectors[h]) and len(vectors[r]):
                row[:3] = _match(vectors[h] @ vectors[r].T, weights[h], weights[r])
            row[3] = self.reader.limit * (cut[h] or cut[r])
        return result


def _match(cosines: Tensor, of_hypothesis: Tensor, of_reference: Tensor) -> list[float]:
    precision = _weighted_mean(cosines.amax(dim=1), of_hypothesis)
    recall = _weighted_mean(cosines.amax(dim=0), of_reference)
    total = precision + recall
    return [precision, recall, 2 * precision * recall / total if total else 0.0]


def _weighted_mean(values: Tensor, weights: Tensor) -> float:
    total = float(weights.sum())
    return float(values @ weights) / total if total else 0.0
