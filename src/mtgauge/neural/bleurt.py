"""BLEURT's network: BERT or RemBERT on `[CLS] reference [SEP] output [SEP]`, and a linear layer."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from mtgauge.exceptions import InputError
from mtgauge.neural.files import CONFIG, ModelFiles
from mtgauge.neural.loading import (
    check_weights,
    fill,
    load_network,
    load_tokenizer,
    loading,
    read_all_weights,
    take,
    token_limit,
)
from mtgauge.neural.runtime import Ids, Runtime
from mtgauge.scores import Array
from mtgauge.text.unicode_forms import well_formed

_SHAPE = (
    "vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size",
    "hidden_act", "max_position_embeddings", "type_vocab_size", "layer_norm_eps",
)  # fmt: skip
_SPECIAL = ("[CLS]", "[SEP]")


class _SentencePieces:
    """BLEURT-20's tokeniser: plain SentencePiece ids."""

    def __init__(self, folder: Path) -> None:
        import sentencepiece

        self._model = sentencepiece.SentencePieceProcessor(model_file=str(folder / "spm.model"))
        settings, added = (
            _json(folder / f"{n}.json") for n in ("tokenizer_config", "added_tokens")
        )
        self._lowercases = settings.get("do_lower_case", False)
        self.model_max_length = settings.get("model_max_length")
        self.cls_token_id, self.sep_token_id = (
            added.get(token, self._model.piece_to_id(token)) for token in _SPECIAL
        )

    def __call__(self, texts: list[str], **_: object) -> dict[str, Any]:
        return {
            "input_ids": self._model.encode([t.lower() if self._lowercases else t for t in texts])
        }


class Regressor:
    def __init__(self, files: ModelFiles, runtime: Runtime) -> None:
        self._runtime = runtime
        settings = files.settings(CONFIG)
        kind = settings.get("model_type")
        if kind != "bleurt":
            raise InputError(
                f"{files.name} is a model of the type {kind}, not bleurt. Use a PyTorch "
                "conversion of BLEURT, such as lucadiliello/BLEURT-20."
            )
        folder = files.folder(weights=True)
        with loading(files.name):
            config = _stock_config(settings)
            self._tokenizer = (
                _SentencePieces(folder)
                if (folder / "spm.model").exists()
                else load_tokenizer(files, transformers.BertTokenizer)
            )
        self._limit = token_limit(self._tokenizer, config)
        weights = {
            key.replace("embedding_projection", "embedding_hidden_mapping_in"): tensor
            for key, tensor in read_all_weights(files).items()
            if not key.endswith("position_ids")
        }
        stock, body = transformers.MODEL_MAPPING[type(config)], take(weights, "bleurt.")
        self._encoder = load_network(stock, config, files, runtime, weights=body)
        self._line = torch.nn.Linear(config.hidden_size, 1)
        fill(self._line, take(weights, "classifier."), files.name)
        runtime.place(self._line)
        check_weights(files.name, [], weights)

    def measure(self, pairs: Sequence[Sequence[str]]) -> Array:
        """Rows [score, limit if cut] of pairs (hypothesis, reference)."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        encoded = self._tokenizer(
            list(map(well_formed, texts)), add_special_tokens=False, verbose=False
        )
        ids = dict(zip(texts, encoded["input_ids"], strict=True))
        room = self._limit - 3
        sides = [_truncate_pair(ids[reference], ids[output], room) for output, reference in pairs]
        start, end = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        rows = [[start, *reference, end, *output, end] for reference, output in sides]

        def forward(batch: list[int]) -> list[float]:
            tokens, mask = self._runtime.pad([rows[n] for n in batch], 0)
            _, is_first = self._runtime.pad([[0] * (len(sides[n][0]) + 2) for n in batch], 0)
            types = mask.long()
            types[:, : is_first.shape[1]] -= is_first.long()
            pooled = self._encoder(
                input_ids=tokens, attention_mask=mask.long(), token_type_ids=types
            ).pooler_output
            return list(self._line(pooled.float())[:, 0].tolist())

        scores = self._runtime.map(forward, [len(row) for row in rows])
        limits = [self._limit * (len(ids[a]) + len(ids[b]) > room) for a, b in pairs]
        return np.column_stack([scores, limits])


def _stock_config(settings: dict[str, Any]) -> Any:
    shape = {key: settings[key] for key in _SHAPE if key in settings}
    if settings.get("embedding_size") is None:
        return transformers.BertConfig(**shape)
    return transformers.RemBertConfig(**shape, input_embedding_size=settings["embedding_size"])


def _truncate_pair(reference: Ids, output: Ids, room: int) -> tuple[Ids, Ids]:
    """Shorten the longer text token by token until both fit. On a tie, the output is shortened."""
    for_reference = min(len(reference), max(room - len(output), (room + 1) // 2))
    return reference[:for_reference], output[: room - for_reference]


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_text(encoding="utf-8"))) if path.exists() else {}
