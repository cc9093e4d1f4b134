"""The base of the metrics that compare words by an encoder's vectors, unless files replace it."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import Metric, option
from mtgauge.metrics.literature.paper_metric import PaperMetric
from mtgauge.metrics.neural_metric import NeuralMetric, model_card
from mtgauge.scores import Array

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

Words = tuple[str, ...]
Vectors = NDArray[np.float32]

_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


@dataclass(frozen=True, kw_only=True)
class EncoderMetric(PaperMetric, NeuralMetric):
    default_model = model_card(name=_MULTILINGUAL, size="0.7 GB", licence="Apache-2.0")

    model: str = option(_MULTILINGUAL, "the encoder's Hugging Face name or folder")
    layer: int = option(8, "the layer that gives the words' vectors", between=(0, math.inf))

    @abstractmethod
    def _runs_model(self) -> bool:
        """Whether the encoder is needed. It is not if files stand in for it."""

    def fit(self, corpus: Corpus) -> Self:
        if not self._runs_model():
            return replace(self, model="none")
        fitted = self.with_files()
        if self.layer > (depth := fitted.files.depth()):
            raise InputError(
                f"{self.model} has no layer {self.layer}. Give {self.name} one from 0 to {depth}."
            )
        return fitted

    def facts(self) -> Mapping[str, object]:
        return super().facts() if self._runs_model() else dict(self.MARK)

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        """Score pair by pair, as a score here is more than the model's number."""
        return Metric.pairwise(self, hypotheses, references, source)

    def encode(
        self, texts: Iterable[Words], runtime: "Runtime"
    ) -> dict[Words, tuple[Vectors, int]]:
        """Each text's vectors [word, dimension], and the model's limit if that has cut it.

        A vector has length 1, or 0 for a word that the model does not see.
        """
        from mtgauge.neural.token_vectors import TokenEncoder

        distinct = list(dict.fromkeys(texts))
        encoded = runtime.load_once(TokenEncoder, self.files, self.layer).of_words(distinct)
        return {
            text: (own.words.nan_to_num().numpy(), own.cut_at)
            for text, own in zip(distinct, encoded, strict=True)
        }
