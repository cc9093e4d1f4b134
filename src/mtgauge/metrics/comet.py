from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import option
from mtgauge.metrics.neural_metric import Case, NeuralMetric, Rows, model_card
from mtgauge.neural.files import COMET_SETTINGS, CONFIG, ModelFiles
from mtgauge.phrases import join_names
from mtgauge.scores import Array

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

XCOMET_CLASS = "xcomet_metric"
_UNIFIED = "unified_metric"
_SEGMENTS = {"source": "src", "reference": "ref"}
_INPUTS = {
    "regression_metric": ("source", "reference"),
    "referenceless_regression_metric": ("source",),
    _UNIFIED: ("source", "reference"),
}


@dataclass(frozen=True, kw_only=True)
class COMET(NeuralMetric):
    """A model's estimate of human judgment, from the source, the output and a reference.

    It takes regression, reference-free and unified checkpoints, and gives each what it reads. An
    empty output gets whatever the model gives it, which is not 0.
    """

    name = "comet"
    needs: ClassVar[tuple[str, ...]] = ("reference", "source")
    citation = "Rei et al. 2022"
    checked_against = (
        "unbabel-comet 2.2.7 on small random checkpoints, so only the architecture: "
        "the published weights have not been run"
    )
    default_model = model_card(name="Unbabel/wmt22-comet-da", size="2.3 GB", licence="Apache-2.0")
    marker_file = COMET_SETTINGS

    model: str = option(default_model["name"], "a checkpoint's Hugging Face name or folder")
    encoder: str | None = option(
        None, "the folder or name of the encoder's tokeniser; by default the checkpoint's"
    )
    fitted_encoder: ModelFiles | None = field(default=None, repr=False)
    fitted_inputs: tuple[str, ...] | None = field(default=None, repr=False)

    def inputs(self) -> tuple[str, ...]:
        if self.fitted_inputs is not None:
            return self.fitted_inputs
        return self.needs if self.model == type(self).model else ()  # `fit` reads what others need

    def fit(self, corpus: Corpus) -> Self:
        metric = self.with_files()
        settings = metric.files.settings(COMET_SETTINGS)
        inputs = self._choose_inputs(settings, corpus)
        self._warn_of_sparsemax(settings)
        encoder = self.encoder or settings.get("pretrained_model")
        if not isinstance(encoder, str):
            raise InputError(f"{self.model} names no pretrained_model. Give it as encoder=NAME.")
        try:
            files = ModelFiles.find(encoder, None, CONFIG, has_weights=False)
        except InputError as error:
            raise InputError(
                f"{self.model} takes its tokeniser from {encoder}; encoder=FOLDER names another "
                f"place. {error}"
            ) from error
        return replace(metric, fitted_encoder=files, fitted_inputs=inputs)

    def facts(self) -> Mapping[str, object]:
        if self.fitted_encoder is None:
            return super().facts()
        fitted = {"encoder_version": self.fitted_encoder.version[:16], "inputs": self.inputs()}
        return {**super().facts(), **fitted}

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Rows:
        from mtgauge.neural.comet import Estimator

        return runtime.load_once(Estimator, self.files, self.fitted_encoder).measure(cases)

    def all_pairs(self, hypotheses: Sequence[str], contexts: Sequence[Case]) -> tuple[Array, Array]:
        is_unified = self.files.settings(COMET_SETTINGS).get("class_identifier") == _UNIFIED
        if is_unified or "reference" not in self.inputs() or not (hypotheses and contexts):
            return super().all_pairs(hypotheses, contexts)
        # A hypothesis's whole row is one case, so that each text is encoded once.
        rows = self.cached_rows(
            [(hypothesis,) for hypothesis in hypotheses],
            partial(self._measure_rows, contexts),
            context=[text for context in contexts for text in context],
        )
        return rows[:, 0::2], rows[:, 1::2]

    def _measure_rows(
        self, contexts: Sequence[Case], cases: Sequence[Case], runtime: "Runtime"
    ) -> Array:
        from mtgauge.neural.comet import Estimator

        estimator = runtime.load_once(Estimator, self.files, self.fitted_encoder)
        return estimator.measure_all([text for [text] in cases], contexts).reshape(len(cases), -1)

    def _warn_of_sparsemax(self, settings: Mapping[str, object]) -> None:
        is_joined = settings.get("class_identifier") in (_UNIFIED, XCOMET_CLASS)
        is_sparse = settings.get("layer_transformation", "sparsemax") == "sparsemax"
        if is_joined and is_sparse and settings.get("sent_layer", "mix") == "mix":
            warn(
                f"The settings of {self.model} mix its layers by sparsemax, and so it is run. But "
                "up to 2.2.4 COMET trained such models, CometKiwi and xCOMET among them, with "
                "softmax whatever they said. For one of those, fetch the current revision, or "
                f"write layer_transformation: sparsemax_patch in its {COMET_SETTINGS}."
            )

    def _choose_inputs(self, settings: Mapping[str, object], corpus: Corpus) -> tuple[str, ...]:
        kind = str(settings.get("class_identifier"))
        if kind not in _INPUTS:
            raise InputError(
                f"{self.model} is of the class {kind}, which {self.name} cannot run. Use a "
                f"checkpoint of the class {join_names(_INPUTS, last='or')}"
                f"{', or run this one with -m xcomet' * (kind == XCOMET_CLASS)}."
            )
        inputs = _INPUTS[kind]
        has_reference = bool(corpus.references) and "reference" in self.needs
        if kind == _UNIFIED:
            segments = settings.get("input_segments", ["src", "ref"])
            inputs = tuple(role for role in inputs if _SEGMENTS[role] in str(segments))
            if len(inputs) == 2 and not has_reference:  # it was trained to do without
                inputs = ("source",)
        if "reference" in inputs and not has_reference:
            remedy = (
                "Give one with -r (or references=)" if "reference" in self.needs else "Use comet"
            )
            raise InputError(f"{self.model} needs a reference. {remedy}, or use another model.")
        if "source" in inputs and corpus.sources is None:
            raise InputError(f"{self.name} needs the source. Give it with -s (or sources=).")
        return inputs


@dataclass(frozen=True, kw_only=True)
class COMETQE(COMET):
    """COMET without a reference: quality estimated from the source and the output alone."""

    name = "comet-qe"
    needs = ("source",)
    default_model = model_card(
        name="Unbabel/wmt22-cometkiwi-da",
        size="2.3 GB",
        licence="CC-BY-NC-SA-4.0 (no commercial use), and gated",
    )

    model: str = option(default_model["name"], "a checkpoint's Hugging Face name or folder")
