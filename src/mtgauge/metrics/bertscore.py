import hashlib
import math
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import option
from mtgauge.metrics.neural_metric import Case, NeuralMetric, model_card, model_lock
from mtgauge.neural.languages import short_code
from mtgauge.phrases import join_names
from mtgauge.scores import Array
from mtgauge.text.language import LanguagePair

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
_USUAL_MODELS = {
    "en": "FacebookAI/roberta-large",
    "zh": "google-bert/bert-base-chinese",
    "tr": "dbmdz/bert-base-turkish-cased",
}
_PARTS = ("p", "r", "f")
_READ_AT_ONCE = 4096  # references


@dataclass(frozen=True)
class Idf:
    """The weight of each token in the references, and of one that is in none."""

    weights: Mapping[int, float] = field(compare=False)
    rarest: float
    digest: str


@dataclass(frozen=True, kw_only=True)
class BERTScore(NeuralMetric):
    """Similarity of the output's and the reference's tokens, as a pretrained encoder sees them.

    An empty side scores 0, before any rescaling. With several references, precision, recall and F
    are each the best of any.
    """

    name = "bertscore"
    range = (-math.inf, 1)  # from -1 unless it is rescaled
    citation = "Zhang et al. 2020"
    checked_against = "bert-score 0.3.13 with real weights, and the WMT23 metrics task's scores"
    default_model = model_card(
        name="FacebookAI/roberta-large for English, else multilingual, Chinese or Turkish BERT",
        size="1.4 GB; the BERTs 0.4 to 0.7 GB",
        licence="MIT; Google's BERTs Apache-2.0",
    )
    options_after_cache = ("truncate", "part", "rescale", "baseline")

    model: str = option(
        "auto", "the encoder's Hugging Face name or folder; auto chooses by the language"
    )
    layer: int | None = option(
        None,
        "the layer that gives the vectors; by default bert-score's for the model",
        between=(0, math.inf),
    )
    part: str = option(
        "f", "whether the score is precision, recall or their harmonic mean", choices=_PARTS
    )
    idf: bool = option(False, "weigh tokens by their rarity in the references")
    rescale: bool = option(False, "make unrelated sentences score about 0")
    baseline: tuple[float, ...] | None = option(
        None, "the scores [p,r,f] that rescale maps to 0; by default the published ones"
    )
    fitted_idf: Idf | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.baseline is not None and not (len(self.baseline) == 3 and max(self.baseline) < 1):
            raise InputError("bertscore:baseline takes three numbers under 1, as [0.8,0.8,0.8].")
        if self.baseline is not None and not self.rescale:
            raise InputError("bertscore:baseline is only used to rescale. Add rescale=true.")

    def fit(self, corpus: Corpus) -> Self:
        language = short_code(corpus.language.target) if corpus.language else None
        metric = self._with_model(language).with_files()
        metric = replace(metric, layer=metric._layer())
        if metric.rescale and metric.baseline is None:
            metric = replace(metric, baseline=metric._published_baseline(language))
        with model_lock:
            return replace(metric, fitted_idf=metric._count(corpus) if self.idf else None)

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return self.idf

    def facts(self) -> Mapping[str, object]:
        fitted = {"idf_hash": self.fitted_idf.digest} if self.fitted_idf else {}
        return {**super().facts(), **fitted}

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Array:
        from mtgauge.neural.bertscore import TokenMatcher

        matcher = runtime.load_once(TokenMatcher, self.files, self.layer)
        if self.fitted_idf is None:
            return matcher.measure(cases, None, 1.0)
        return matcher.measure(cases, self.fitted_idf.weights, self.fitted_idf.rarest)

    def value(self, numbers: Array) -> Array:
        column = _PARTS.index(self.part)
        floor = self.baseline[column] if self.baseline else 0.0
        return (numbers[:, column] - floor) / (1 - floor)

    def _with_model(self, language: str | None) -> Self:
        if self.model != "auto":
            return self
        if language is None:
            warn(
                "No language is given, so bertscore uses multilingual BERT. Name it with -l (or "
                "language=) for the usual model, which differs for English, Chinese and Turkish."
            )
        return replace(self, model=_USUAL_MODELS.get(language or "", _MULTILINGUAL))

    def _layer(self) -> int:
        depth = self.files.depth()
        layer = _published()["layers"].get(self._short_name) if self.layer is None else self.layer
        if layer is None or layer > depth:
            cause = "no usual layer" if layer is None else f"no layer {layer}"
            raise InputError(
                f"{self.model} has {cause}. Give bertscore one from 0 to {depth}, as in layer=9; "
                "about three quarters of the depth tends to be best."
            )
        return int(layer)

    def _published_baseline(self, language: str | None) -> tuple[float, ...]:
        by_language = _published()["baselines"].get(self._short_name, {})
        if self.layer != _published()["layers"].get(self._short_name):
            by_language = {}
        if language not in by_language:
            known = f"only for {join_names(by_language)}" if by_language else "for no language"
            remedy = "Name the language with -l" if by_language and not language else "Leave it out"
            raise InputError(
                f"Cannot rescale: layer {self.layer} of {self.model} has a published baseline "
                f"{known}. {remedy}, or give your own as baseline=[p,r,f]."
            )
        return tuple(by_language[language])

    @property
    def _short_name(self) -> str:
        return Path(self.model).name.lower()

    def _count(self, corpus: Corpus) -> Idf:
        """Weigh a token that n of the N references hold by ln((N + 1) / (n + 1))."""
        from mtgauge.neural.token_vectors import Reader

        reader = Reader(self.files)
        holders: Counter[int] = Counter()
        total = 0
        for start in range(0, len(corpus), _READ_AT_ONCE):
            part = corpus[start : start + _READ_AT_ONCE]
            texts = [text for references in part.segment_references() for text in references]
            holders.update(token for row in reader.read(texts)[0] for token in set(row))
            total += len(texts)
        if all(count == total for count in holders.values()):
            raise InputError(
                "bertscore:idf=true needs references that differ, or every token in them weighs "
                "nothing. Score a whole test set at once, or leave idf out."
            )
        counts = np.array([(-1, total), *sorted(holders.items())], dtype="<i8")
        weights = {token: math.log((total + 1) / (n + 1)) for token, n in holders.items()}
        return Idf(weights, math.log(total + 1), hashlib.sha256(counts.tobytes()).hexdigest()[:16])


@cache
def _published() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
