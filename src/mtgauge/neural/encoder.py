"""A frozen multilingual encoder: vectors of texts, and the similarity of words across languages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from mtgauge.exceptions import InputError
from mtgauge.neural.files import ModelFiles
from mtgauge.neural.loading import load_config
from mtgauge.neural.runtime import Runtime
from mtgauge.neural.token_vectors import TokenEncoder
from mtgauge.scores import Array


class Similarities(NamedTuple):
    """The cosine of two sentences, and of each word with the most similar one on the other side."""

    sentence: float
    of_output: Array
    of_source: Array
    cut_at: int  # the limit, if a side is over it, else 0


class TextEncoder(TokenEncoder):
    def __init__(self, files: ModelFiles, layer: int | None, runtime: Runtime) -> None:
        config = load_config(files)
        if config.is_encoder_decoder:
            raise InputError(f"{files.name} is no encoder. Give one like BERT or XLM-R.")
        if layer is not None and layer > config.num_hidden_layers:
            raise InputError(f"{files.name} has {config.num_hidden_layers} layers. Choose one.")
        super().__init__(files, layer, runtime, like_bertscore=False)

    def vectors(self, texts: Sequence[str]) -> Array:
        """For each text the mean of its tokens' vectors, then the limit if it was cut, else 0."""
        rows, cut = self.reader.read(texts)
        means = torch.stack([tokens.mean(dim=0) for tokens in self.of_tokens(rows)])
        return np.column_stack([means.double().numpy(), np.multiply(cut, self.reader.limit)])

    def similarities(
        self, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]
    ) -> list[Similarities]:
        """Compare pairs of an output's words and its source's. A word beyond the limit gets NaN."""
        texts = list(dict.fromkeys(tuple(words) for pair in pairs for words in pair))
        read = dict(zip(texts, self.of_words(texts), strict=True))
        found = []
        for output, source in pairs:
            ours, theirs = read[tuple(output)], read[tuple(source)]
            cosines = (ours.words @ theirs.words.T).double().numpy()
            of_output, of_source = (np.fmax.reduce(cosines, n, initial=np.nan) for n in (1, 0))
            means = ours.tokens.mean(dim=0), theirs.tokens.mean(dim=0)
            sentence = float(torch.cosine_similarity(*means, 0))
            found.append(
                Similarities(sentence, of_output, of_source, max(ours.cut_at, theirs.cut_at))
            )
        return found
