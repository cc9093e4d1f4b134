"""COMET's estimators: an encoder, a mix of its layers, and a feed-forward head."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn

from mtgauge.exceptions import InputError
from mtgauge.neural.files import COMET_SETTINGS, COMET_WEIGHTS, ModelFiles
from mtgauge.neural.loading import (
    check_weights,
    encode,
    fill,
    load_config,
    load_network,
    load_tokenizer,
    loading,
    read_weights,
    take,
)
from mtgauge.neural.runtime import Ids, Runtime
from mtgauge.scores import Array

_DEFAULTS = {
    "encoder_model": "XLM-RoBERTa",
    "pool": "avg",
    "layer": "mix",
    "sent_layer": "mix",
    "activations": "Tanh",
    "final_activation": None,
}
_UNIFIED = ("unified_metric", "xcomet_metric")  # they read their texts joined
_FEATURES = {"regression_metric": 6, "referenceless_regression_metric": 4}
_HIDDEN_SIZES = {"referenceless_regression_metric": [2048, 1024], "xcomet_metric": [2560, 1280]}
_POOLS = ("avg", "max", "cls", "default")
# Buffers, the unused pooler, and what only training needs.
_UNUSED_WEIGHTS = (
    "position_ids", "token_type_ids", "dropout_mask", "dropout_fill", "model.pooler.", "wordloss.",
)  # fmt: skip
_HEAD_ROWS = 1024


class LayerMix(nn.Module):
    """A learned weighted sum of all the encoder's layers, the embeddings included."""

    def __init__(self, layers: int, *, is_sparse: bool, standardizes: bool) -> None:
        super().__init__()
        self.scalar_parameters = nn.ParameterList(torch.zeros(1) for _ in range(layers))
        self.gamma = nn.Parameter(torch.ones(1))
        self._is_sparse = is_sparse
        self._standardizes = standardizes

    def forward(self, layers: Sequence[Tensor], mask: Tensor) -> Tensor:
        scalars = torch.cat(list(self.scalar_parameters))
        weights = _sparsemax(scalars) if self._is_sparse else scalars.softmax(dim=0)
        mix = torch.zeros_like(layers[0], dtype=torch.float32)
        for weight, layer in zip(weights.tolist(), layers, strict=True):
            if weight:
                mix.add_(_standardize(layer, mask) if self._standardizes else layer, alpha=weight)
        return self.gamma * mix


class Estimator:
    def __init__(self, files: ModelFiles, encoder: ModelFiles, runtime: Runtime) -> None:
        self._runtime = runtime
        config = load_config(encoder)
        settings, weights = _read_checkpoint(files)
        self._is_unified = settings["class_identifier"] in _UNIFIED
        self._pool = "cls" if self._is_unified else settings["pool"]
        self._layer = settings["sent_layer" if self._is_unified else "layer"]
        layers = config.num_hidden_layers + 1
        if self._pool not in _POOLS or self._layer not in ("mix", *range(layers)):
            raise InputError(
                f"{files.name} asks for pool {self._pool} of layer {self._layer}, which its "
                f"encoder {encoder.name} does not have. Check the checkpoint's settings."
            )
        self._is_bert = settings["encoder_model"] == "BERT"
        is_xlmr = settings["encoder_model"] not in ("BERT", "RemBERT")
        self._tokenizer = _xlmr_tokenizer(encoder) if is_xlmr else load_tokenizer(encoder)
        self._separators = 2 if is_xlmr else 1
        self._longest = config.max_position_embeddings - 2
        self._encoder = load_network(
            transformers.MODEL_MAPPING[type(config)], config, files, runtime,
            weights=take(weights, "encoder.model."), optional=("pooler.",),
        )  # fmt: skip
        if self._layer == "mix":
            is_sparse = settings["layer_transformation"] == "sparsemax"
            self._mix = LayerMix(layers, is_sparse=is_sparse, standardizes=settings["layer_norm"])
            fill(self._mix, take(weights, "layerwise_attention."), files.name)
            runtime.place(self._mix)
        with loading(files.name):
            self._head = _head(config.hidden_size, settings)
        fill(self._head, take(weights, "estimator.ff."), files.name)
        runtime.place(self._head)
        self._load_tagger(weights, config, settings, files.name)
        check_weights(files.name, [], weights)

    def _load_tagger(
        self, weights: dict[str, Tensor], config: Any, settings: Mapping[str, Any], name: str
    ) -> None:
        """Take the weights of the head that tags words, which only xCOMET runs."""
        take(weights, "hidden2tag.")

    def measure(self, cases: Sequence[Sequence[str]]) -> Array:
        """Rows [score, limit if cut] of (hypothesis, source, reference), or of the first two."""
        number = _numbers(text for case in cases for text in case)
        return self._measure(list(number), np.array([[number[text] for text in c] for c in cases]))

    def measure_all(self, hypotheses: Sequence[str], contexts: Sequence[Sequence[str]]) -> Array:
        """`measure` for each hypothesis in turn with each (source, reference)."""
        number = _numbers(chain(hypotheses, *contexts))
        firsts = np.repeat([number[text] for text in hypotheses], len(contexts))
        others = np.tile([[number[text] for text in c] for c in contexts], (len(hypotheses), 1))
        return self._measure(list(number), np.column_stack([firsts, others]))

    def _measure(self, texts: Sequence[str], numbered: Any) -> Array:
        rows, cut = encode(self._tokenizer, texts, self._longest - 2)
        limits = (self._longest - 2) * np.array(cut)[numbered].any(axis=1)
        if not self._is_unified:
            return np.column_stack([self._score_apart(rows, numbered), limits])
        scores, is_cut = self._score_joined([[rows[n] for n in case] for case in numbered])
        return np.column_stack([scores, self._longest * (is_cut | (limits > 0))])

    def _score_apart(self, rows: Sequence[Ids], numbered: Any) -> Array:
        vectors = self._embed(rows)
        scores = []
        for part in torch.as_tensor(numbered, device=vectors.device).split(_HEAD_ROWS):
            hypothesis, *others = vectors[part].unbind(dim=1)
            features = [hypothesis, others[-1]]  # the reference, or else the source
            for other in reversed(others):
                features += [hypothesis * other, (hypothesis - other).abs()]
            scores.append(self._head(torch.cat(features, dim=1))[:, 0])
        return torch.cat(scores).cpu().double().numpy()

    def _score_joined(self, cases: Sequence[Sequence[Ids]]) -> tuple[Array, Any]:
        """The mean of each case's passes, and whether one of them was cut."""
        passes = [row for case in cases for row in self._passes(case)]
        distinct = list(dict.fromkeys(row[: self._longest] for row in passes))
        values = [self._head(part)[:, 0] for part in self._embed(distinct).split(_HEAD_ROWS)]
        by_row = dict(zip(distinct, torch.cat(values).tolist(), strict=True))
        table = np.array([(by_row[row[: self._longest]], len(row)) for row in passes])
        scores, lengths = table.reshape(len(cases), -1, 2).transpose(2, 0, 1)
        return scores.mean(axis=1), lengths.max(axis=1) > self._longest

    def _passes(self, case: Sequence[Ids]) -> list[tuple[int, ...]]:
        """Join a case's texts. Source and reference give three passes: with either, and both."""
        hypothesis, *others = case
        choices = [others] if len(others) == 1 else [others[:1], others[1:], others]
        return [self._join([hypothesis, *chosen]) for chosen in choices]

    def _join(self, parts: Sequence[Ids]) -> tuple[int, ...]:
        joined = list(parts[0])
        for part in parts[1:]:
            if self._is_bert and len(part) == 2:  # BERT's tokeniser drops an empty part
                continue
            joined += [*[self._tokenizer.sep_token_id] * (self._separators - 1), *part[1:]]
        padding = self._tokenizer.pad_token_id
        return tuple(token for token in joined if token != padding)

    def _embed(self, rows: Sequence[Ids]) -> Tensor:
        """Encode each row as one vector."""

        def forward(batch: list[int]) -> Tensor:
            return self._pool_layers(*self._layers([rows[n] for n in batch]))

        return torch.stack(self._runtime.map(forward, [len(row) for row in rows]))

    def _layers(self, batch: Sequence[Ids]) -> tuple[Sequence[Tensor], Tensor, Tensor]:
        """The states of every layer, with the padded ids and their mask."""
        ids, mask = self._runtime.pad(batch, self._tokenizer.pad_token_id)
        inputs = {"input_ids": ids, "attention_mask": mask.long()}
        if self._is_bert and self._is_unified:  # 1 after the hypothesis
            ends = (ids == self._tokenizer.sep_token_id).long()
            inputs["token_type_ids"] = (ends.cumsum(dim=1) - ends).clamp(max=1)
        return self._encoder(**inputs, output_hidden_states=True).hidden_states, ids, mask

    def _pool_layers(self, layers: Sequence[Tensor], ids: Tensor, mask: Tensor) -> Tensor:
        if self._pool == "default":
            return layers[-1][:, 0].float().clone()
        states: Tensor = self._mix(layers, mask) if self._layer == "mix" else layers[self._layer]
        if self._pool == "cls":
            return states[:, 0].float().clone()  # a view would keep the whole batch
        # As in COMET, a "<pad>" in the text adds nothing, but counts for the length.
        is_padding = (ids == self._tokenizer.pad_token_id)[..., None]
        if self._pool == "max":
            return states.float().masked_fill(is_padding, -torch.inf).amax(dim=1)
        return states.float().masked_fill(is_padding, 0).sum(dim=1) / mask.sum(dim=1, keepdim=True)


def _numbers(texts: Iterable[str]) -> dict[str, int]:
    return {text: n for n, text in enumerate(dict.fromkeys(texts))}


def _read_checkpoint(files: ModelFiles) -> tuple[dict[str, Any], dict[str, Tensor]]:
    path = files.folder(weights=True) / COMET_WEIGHTS
    checkpoint = read_weights(path)
    if "state_dict" not in checkpoint:
        raise InputError(f"{path} has no state_dict, so COMET did not write it. Fetch it again.")
    written = files.settings(COMET_SETTINGS)
    kind = written["class_identifier"]
    settings = {
        **_DEFAULTS,
        "layer_transformation": "sparsemax" if kind in _UNIFIED else "softmax",
        "layer_norm": kind != "xcomet_metric",
        "hidden_sizes": _HIDDEN_SIZES.get(kind, [3072, 1024]),
        **(checkpoint.get("hyper_parameters") or written),
        "class_identifier": kind,
    }
    # Models that were trained while COMET ignored the setting say so only in the YAML.
    if written.get("layer_transformation") == "sparsemax_patch":
        settings["layer_transformation"] = "softmax"
    weights = checkpoint["state_dict"]
    return settings, {
        k: v for k, v in weights.items() if not any(idle in k for idle in _UNUSED_WEIGHTS)
    }


def _xlmr_tokenizer(files: ModelFiles) -> Any:
    if (files.folder() / "tokenizer.json").exists():  # XLM-R's own class takes seconds to copy it
        kind = transformers.PreTrainedTokenizerFast
        return load_tokenizer(files, kind, pad_token="<pad>", sep_token="</s>")
    return load_tokenizer(files, transformers.XLMRobertaTokenizer)


def _head(width: int, settings: Mapping[str, Any]) -> nn.Sequential:
    sizes = [width * _FEATURES.get(settings["class_identifier"], 1), *settings["hidden_sizes"]]
    activation = getattr(nn, settings["activations"].title())
    head = nn.Sequential()
    for before, after in pairwise(sizes):
        head.extend([nn.Linear(before, after), activation(), nn.Identity()])  # dropout's place
    head.append(nn.Linear(sizes[-1], 1))
    if final := settings["final_activation"]:
        head.append(getattr(nn, final.title())())
    return head


def _sparsemax(scalars: Tensor) -> Tensor:
    """The nearest point of the simplex (Martins and Astudillo 2016)."""
    falling = scalars.sort(descending=True).values
    thresholds = (falling.cumsum(dim=0) - 1) / torch.ones_like(falling).cumsum(dim=0)
    return (scalars - thresholds.max()).clamp(min=0)


def _standardize(layer: Tensor, mask: Tensor) -> Tensor:
    """Standardise a layer with one mean and variance a sentence, over all tokens and dimensions."""
    layer, present = layer.float(), mask[..., None]
    count = present.sum(dim=1, keepdim=True) * layer.shape[-1]
    centred = layer - (layer * present).sum(dim=(1, 2), keepdim=True) / count
    variance = (centred * present).square().sum(dim=(1, 2), keepdim=True) / count
    return centred / (variance + 1e-12).sqrt()
