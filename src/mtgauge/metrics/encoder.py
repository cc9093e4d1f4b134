"""The frozen encoder of the trained metrics.

It is built as a neural metric is, so that it finds its model, runs and caches in the same way. But
it has no score of its own.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus
from mtgauge.feedback import progress, warn
from mtgauge.metric import option
from mtgauge.metrics.neural_metric import Case, NeuralMetric, model_lock
from mtgauge.registry import build_metric
from mtgauge.scores import Array
from mtgauge.spec import format_signature, parse_spec

if TYPE_CHECKING:
    from mtgauge.neural.encoder import Similarities, TextEncoder
    from mtgauge.neural.runtime import Runtime

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_AT_ONCE = 512  # pairs, whose tokens' vectors are held


@dataclass(frozen=True, kw_only=True)
class Encoder(NeuralMetric):
    name = "encoder"

    model: str = option(DEFAULT_ENCODER, "a multilingual encoder's Hugging Face name or folder")
    layer: int | None = option(
        None, "the layer that gives the vectors; by default the last", between=(1, np.inf)
    )

    @classmethod
    def named(cls, text: str) -> Self:
        """Make one from "default", a model's name or folder, or a spec like "encoder:layer=8"."""
        if not text.startswith(f"{cls.name}:"):
            return (cls() if text == "default" else cls(model=text)).with_files()
        _, written, facts = parse_spec(text)
        encoder = build_metric(cls, written).with_files()
        if facts and facts != encoder.facts():
            warn(f"{encoder.model} has changed since the model was trained. Train it again.")
        return encoder

    @property
    def signature(self) -> str:
        return format_signature(str(self), self.facts())

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Array:
        return self._network(runtime).vectors([text for (text,) in cases])

    def head_inputs(
        self, hypotheses: Sequence[str], corpus: Corpus, inputs: Sequence[str]
    ) -> NDArray[np.float32]:
        """Give each output's vector, and its product with and distance from each input's.

        Several references count with the mean of their vectors.
        """
        groups = {
            "source": [[source] for source in corpus.sources or ()],
            "reference": list(corpus.segment_references()),
        }
        output, limits = self._vectors([[hypothesis] for hypothesis in hypotheses])
        parts = [output]
        for role in inputs:
            other, cut = self._vectors(groups[role])
            parts += [output * other, np.abs(output - other)]
            limits = np.maximum(limits, cut)
        self.flag_cut(hypotheses, limits)
        return np.hstack(parts, dtype=np.float32)

    def similarities(
        self, hypotheses: Sequence[str], pairs: Sequence[tuple[Sequence[str], Sequence[str]]]
    ) -> list["Similarities"]:
        """Compare the words of each hypothesis with those of its source."""
        found: list[Similarities] = []
        for start in range(0, len(pairs), _AT_ONCE):
            with model_lock:
                found += self._network(self.runtime()).similarities(pairs[start : start + _AT_ONCE])
            progress("Encoding", len(found), len(pairs))
        self.flag_cut(hypotheses, np.array([each.cut_at for each in found]))
        return found

    def _vectors(self, groups: Sequence[Sequence[str]]) -> tuple[Array, Array]:
        rows = self.cached_rows([(text,) for group in groups for text in group], self.measure)
        sizes = np.array(list(map(len, groups)))
        starts = np.cumsum(sizes) - sizes
        means = np.add.reduceat(rows[:, :-1], starts) / sizes[:, None]
        return means, np.maximum.reduceat(rows[:, -1], starts)

    def _network(self, runtime: "Runtime") -> "TextEncoder":
        from mtgauge.neural.encoder import TextEncoder

        return runtime.load_once(TextEncoder, self.files, self.layer)


def run_head(weights: Mapping[str, Array], inputs: NDArray[Any]) -> Array:
    scores: Array = np.tanh(inputs @ weights["hidden"].astype(float) + weights["bias"])
    return scores @ weights["output"]
