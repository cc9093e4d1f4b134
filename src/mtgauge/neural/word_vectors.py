"""A vector for each word in its context, from a pretrained encoder."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtgauge.neural.bertscore import TokenMatcher

Vectors = NDArray[np.float32]


class WordEncoder(TokenMatcher):
    def encode(self, texts: Sequence[Sequence[str]]) -> list[tuple[Vectors, int]]:
        """For each text its words' vectors, and the model's limit if that has cut it, else 0.

        A vector is the mean of the word's pieces, of length 1. A word without pieces has zeros.
        """
        tokenizer, limit = self._reader.tokenizer, self._reader.limit
        words = [list(text) or [""] for text in texts]
        whole = tokenizer(words, is_split_into_words=True, verbose=False)["input_ids"]
        kept = tokenizer(words, is_split_into_words=True, truncation=True, max_length=limit)
        results = []
        for n, pieces in enumerate(self._embed(kept["input_ids"])):
            owners = np.array([-1 if word is None else word for word in kept.word_ids(n)])
            sums = (owners == np.arange(len(texts[n]))[:, None]) @ pieces.numpy()
            lengths = np.linalg.norm(sums, axis=1, keepdims=True)
            results.append((sums / np.where(lengths, lengths, 1), limit * (len(whole[n]) > limit)))
        return results
