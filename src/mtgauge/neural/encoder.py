"""A frozen multilingual encoder: vectors of texts, and the likeness of words across languages."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch import Tensor

from mtgauge.exceptions import InputError
from mtgauge.neural.files import ModelFiles
from mtgauge.neural.loading import encode, load_config, load_network, load_tokenizer, token_limit
from mtgauge.neural.runtime import Ids, Runtime
from mtgauge.scores import Array


class Likeness(NamedTuple):
    """Cosines. For each word of either side: with the most similar word of the other."""

    sentence: float
    of_output: Array
    of_source: Array
    cut_at: int  # the limit, if a side is over it, else 0


class _Text(NamedTuple):
    mean: Tensor
    words: Tensor
    is_cut: bool


class TextEncoder:
    def __init__(self, files: ModelFiles, layer: int | None, runtime: Runtime) -> None:
        self._runtime = runtime
        self._tokenizer = load_tokenizer(files)
        config = load_config(files)
        if config.is_encoder_decoder or not self._tokenizer.is_fast:
            raise InputError(f"{files.name} is no encoder. Give one like BERT or XLM-R.")
        if layer is not None and layer > config.num_hidden_layers:
            raise InputError(f"{files.name} has {config.num_hidden_layers} layers. Choose one.")
        config.num_hidden_layers = layer or config.num_hidden_layers
        self._limit = token_limit(self._tokenizer, config)
        kind = transformers.AutoModel
        self._network: Any = load_network(kind, config, files, runtime, optional=("pooler.",))

    def vectors(self, texts: Sequence[str]) -> Array:
        """For each text the mean of its tokens' vectors, then the limit if it was cut, else 0."""
        rows, cut = encode(self._tokenizer, [text.strip() for text in texts], self._limit)
        means = torch.stack([states.mean(dim=0) for states in self._states(rows)])
        return np.column_stack([means.double().numpy(), np.multiply(cut, self._limit)])

    def likenesses(self, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[Likeness]:
        """For pairs of the output's words and the source's. A word beyond the limit gets NaN."""
        texts = list(dict.fromkeys(tuple(words) for pair in pairs for words in pair))
        read = dict(zip(texts, self._read(texts), strict=True))
        found = []
        for output, source in pairs:
            ours, theirs = read[tuple(output)], read[tuple(source)]
            cosines = (ours.words @ theirs.words.T).double().numpy()
            of_output, of_source = (np.fmax.reduce(cosines, n, initial=np.nan) for n in (1, 0))
            sentence = float(torch.cosine_similarity(ours.mean, theirs.mean, 0))
            cut_at = self._limit * (ours.is_cut or theirs.is_cut)
            found.append(Likeness(sentence, of_output, of_source, cut_at))
        return found

    def _read(self, texts: Sequence[Sequence[str]]) -> Iterator[_Text]:
        split = [list(words) or [""] for words in texts]
        batch, longer = (
            self._tokenizer(split, is_split_into_words=True, truncation=True, max_length=most)
            for most in (self._limit, self._limit + 1)
        )
        for n, states in enumerate(self._states(batch["input_ids"])):
            words = _by_word(states, batch.word_ids(n), len(texts[n]))
            yield _Text(states.mean(dim=0), words, len(longer["input_ids"][n]) > self._limit)

    def _states(self, rows: Sequence[Ids]) -> list[Tensor]:
        padding = self._tokenizer.pad_token_id or 0

        def forward(batch: list[int]) -> list[Tensor]:
            ids, mask = self._runtime.pad([rows[n] for n in batch], padding)
            states = self._network(input_ids=ids, attention_mask=mask.long())[0].float().cpu()
            return [state[: len(rows[n])] for n, state in zip(batch, states, strict=True)]

        return self._runtime.map(forward, [len(row) for row in rows])


def _by_word(states: Tensor, owners: Sequence[int | None], words: int) -> Tensor:
    """Vectors of length 1, or of NaN for a word without tokens. Special tokens have no owner."""
    places = torch.tensor([words if owner is None else owner for owner in owners])
    sums = torch.zeros(words + 1, states.shape[1]).index_add(0, places, states)[:words]
    return sums / sums.norm(dim=1, keepdim=True)
