"""A pretrained encoder's vector for each token in its context, and from those for each word."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor

from mtgauge.exceptions import InputError
from mtgauge.neural.files import ModelFiles
from mtgauge.neural.loading import (
    encode,
    load_config,
    load_network,
    load_tokenizer,
    token_limit,
)
from mtgauge.neural.runtime import Ids, Runtime
from mtgauge.neural.unpadded import UnpaddedLayers, can_run_unpadded
from mtgauge.text.unicode_forms import well_formed

# bert-score gives these a leading space, so that the first word is split like any other. It goes
# by the tokeniser's class, so BART, Longformer and DeBERTa get none, though they split alike.
_LEADING_SPACE = ("roberta", "gpt2")


class Reader:
    """Turns texts into a model's tokens, by default as bert-score does."""

    def __init__(self, files: ModelFiles, *, leading_space: bool = True) -> None:
        config = load_config(files)
        adds_space = leading_space and config.model_type in _LEADING_SPACE
        self.tokenizer = load_tokenizer(files, **({"add_prefix_space": True} if adds_space else {}))
        self.limit = token_limit(self.tokenizer, config)

    def read(self, texts: Sequence[str]) -> tuple[list[list[int]], list[bool]]:
        return encode(self.tokenizer, [text.strip() for text in texts], self.limit)


class EncodedWords(NamedTuple):
    """The vectors of a text's tokens and words.

    A word's vector is the sum of its tokens', scaled to length 1. It is NaN if the word has no
    tokens.
    """

    tokens: Tensor
    words: Tensor
    cut_at: int  # the limit, if the text is over it, else 0


class TokenEncoder:
    """The network up to a `layer`, or to its last.

    `like_bertscore`, texts get their leading space, and each token's vector has length 1.
    """

    def __init__(
        self, files: ModelFiles, layer: int | None, runtime: Runtime, *, like_bertscore: bool = True
    ) -> None:
        self._name, self._runtime, self._normalizes = files.name, runtime, like_bertscore
        self.reader = Reader(files, leading_space=like_bertscore)
        config = load_config(files)
        if layer is not None:
            config.num_hidden_layers = layer  # the later ones are neither loaded nor run
        unused = ("pooler.", "decoder.")
        network: Any = load_network(transformers.AutoModel, config, files, runtime, optional=unused)
        self._network = network.get_encoder() if config.is_encoder_decoder else network
        self._pads = not can_run_unpadded(network)
        if not self._pads:
            network.encoder = UnpaddedLayers(network)

    def of_tokens(self, rows: Sequence[Ids]) -> list[Tensor]:
        """Each row's vectors [token, dimension], in main memory."""
        padding = self.reader.tokenizer.pad_token_id or 0

        def forward(batch: list[int]) -> list[Tensor]:
            ids, mask = self._runtime.pad([rows[n] or [padding] for n in batch], padding)
            extra = {} if self._pads else {"is_token": mask}
            states = self._network(input_ids=ids, attention_mask=mask.long(), **extra)[0].float()
            if self._normalizes:
                states = torch.nn.functional.normalize(states, dim=-1)
            return [state[: len(rows[n])] for n, state in zip(batch, states.cpu(), strict=True)]

        return self._runtime.map(forward, [len(row) for row in rows], pads=self._pads)

    def of_words(self, texts: Sequence[Sequence[str]]) -> Iterator[EncodedWords]:
        tokenizer, limit = self.reader.tokenizer, self.reader.limit
        if not tokenizer.is_fast:
            raise InputError(
                f"The tokeniser of {self._name} cannot tell which word a token comes from. Give a "
                "model like BERT or XLM-R."
            )
        split = [list(map(well_formed, words)) or [""] for words in texts]
        kept, longer = (
            tokenizer(split, is_split_into_words=True, truncation=True, max_length=most)
            for most in (limit, limit + 1)
        )
        for n, tokens in enumerate(self.of_tokens(kept["input_ids"])):
            words = _by_word(tokens, kept.word_ids(n), len(texts[n]))
            yield EncodedWords(tokens, words, limit * (len(longer["input_ids"][n]) > limit))


def _by_word(tokens: Tensor, owners: Sequence[int | None], words: int) -> Tensor:
    """Sum the tokens' vectors by the word that owns them. Special tokens have no owner."""
    places = torch.tensor([words if n is None else n for n in owners], dtype=torch.long)
    sums = torch.zeros(words + 1, tokens.shape[1]).index_add(0, places, tokens)[:words]
    return sums / sums.norm(dim=1, keepdim=True)
