"""xCOMET: unified COMET with a second head, which gives each token of the output a severity."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mtgauge.exceptions import InputError
from mtgauge.neural.comet import Estimator
from mtgauge.neural.loading import encode, fill, take
from mtgauge.scores import Array
from mtgauge.text.unicode_forms import well_formed

_PENALTIES = (0, 1, 5, 10)  # by tag: none, minor, major, critical
_MOST_PENALTY = 25
# By the number of passes: what each weighs for the tags, and for the score.
_TAG_WEIGHTS = {1: (1.0,), 3: (0.1667, 0.3333, 0.5)}
_SCORE_WEIGHTS = {1: (0.78,), 3: (0.12, 0.33, 0.33)}
_SPANS_WEIGHT = 0.22

_Span = tuple[int, int, int, float]  # start, end, tag, confidence


class Tagger(Estimator):
    def tag(self, cases: Sequence[Sequence[str]]) -> list[Array]:
        """Rows of the score, the limit if a text was cut, and four numbers for each span."""
        texts = list(dict.fromkeys(text for case in cases for text in case))
        rows, cut = encode(self._tokenizer, texts, self._longest - 2)
        ids = dict(zip(texts, rows, strict=True))
        too_long = {text for text, is_cut in zip(texts, cut, strict=True) if is_cut}
        passes = [self._passes([ids[text] for text in case]) for case in cases]
        distinct = list(dict.fromkeys(row[: self._longest] for own in passes for row in own))
        results = dict(zip(distinct, self._run(distinct), strict=True))
        tagged = []
        for case, own in zip(cases, passes, strict=True):
            values, tags = zip(*(results[row[: self._longest]] for row in own), strict=True)
            offsets = self._offsets(case[0])
            weighted = zip(_TAG_WEIGHTS[len(own)], tags, strict=True)
            mixed = sum(weight * part[: len(offsets)] for weight, part in weighted)
            spans = list(_spans(np.asarray(mixed), offsets))
            penalty = min(sum(_PENALTIES[tag] for _, _, tag, _ in spans), _MOST_PENALTY)
            score = np.minimum(values, 1) @ _SCORE_WEIGHTS[len(own)]
            score += _SPANS_WEIGHT * (1 - penalty / _MOST_PENALTY)
            is_cut = max(map(len, own)) > self._longest or not too_long.isdisjoint(case)
            tagged.append(np.array([score, self._longest * is_cut, *np.ravel(spans)]))
        return tagged

    def _load_tagger(
        self, weights: dict[str, Tensor], config: Any, settings: Mapping[str, Any], name: str
    ) -> None:
        self._word_layer = settings.get("word_layer", 36)
        if self._word_layer not in range(config.num_hidden_layers + 1):
            raise InputError(
                f"{name} tags words at layer {self._word_layer}, which its encoder does not have. "
                "Check the checkpoint's settings."
            )
        self._tags = nn.Linear(config.hidden_size, len(_PENALTIES))
        fill(self._tags, take(weights, "hidden2tag."), name)
        self._runtime.place(self._tags)

    def _run(self, rows: Sequence[tuple[int, ...]]) -> list[tuple[float, Array]]:
        """Each row's regression score, and its tokens' probabilities [token, tag]."""

        def forward(batch: list[int]) -> list[tuple[float, Array]]:
            layers, ids, mask = self._layers([rows[n] for n in batch])
            values = self._head(self._pool_layers(layers, ids, mask))[:, 0]
            tags = self._tags(layers[self._word_layer].float()).softmax(dim=-1)
            return list(zip(values.tolist(), tags.to("cpu", torch.float32).numpy(), strict=True))

        return self._runtime.map(forward, [len(row) for row in rows])

    def _offsets(self, output: str) -> list[tuple[int, int]]:
        """The characters of each token of the output, the special ones too."""
        found = self._tokenizer(
            well_formed(output), truncation=True, max_length=self._longest - 2,
            return_offsets_mapping=True,
        )  # fmt: skip
        pairs = zip(found["input_ids"], found["offset_mapping"], strict=True)
        return [offsets for token, offsets in pairs if token != self._tokenizer.pad_token_id]


def _spans(probabilities: Array, offsets: Sequence[tuple[int, int]]) -> Iterator[_Span]:
    """Yield each run of tokens that are tagged as errors, with its first token's tag.

    As in COMET, a run that takes in the closing token is dropped.
    """
    tags, first = probabilities.argmax(axis=1).tolist(), None
    for at, tag in enumerate(tags):
        if tag and first is None:
            first = at
        elif not tag and first is not None:
            confidence = float(probabilities[first:at].max(axis=1).mean())
            yield offsets[first][0], offsets[at - 1][1], tags[first], confidence
            first = None
