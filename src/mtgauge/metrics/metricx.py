import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import note
from mtgauge.metric import option
from mtgauge.metrics.neural_metric import Case, NeuralMetric, model_card
from mtgauge.neural.files import CONFIG, ModelFiles
from mtgauge.scores import Array

if TYPE_CHECKING:
    from mtgauge.neural.runtime import Runtime

_HYBRID = "google/metricx-24-hybrid-large-v2p6"
_MT5 = "google/mt5-xl"  # the published checkpoints come without a tokeniser
_TOKENIZER_FILES = ("spiece.model", "tokenizer.json")
_LIMITS = {23: 1024, 24: 1536}
_VERSION_IN_NAME = re.compile(r"(?i)metricx[-_]?(23|24)([-_]qe)?")


@dataclass(frozen=True, kw_only=True)
class MetricX(NeuralMetric):
    """A model's estimate of the MQM penalty, from the output, a reference and the source.

    Version 23 does not read the source. An empty output gets whatever the model gives it.
    """

    name = "metricx"
    range = (0, 25)
    higher_is_better = False
    needs: ClassVar[tuple[str, ...]] = ("reference", "source")
    citation = "Juraska et al. 2023, 2024"
    checked_against = (
        "the original programs on a small random checkpoint, so only the architecture: "
        "the published weights have not been run"
    )
    default_model = model_card(name=_HYBRID, size="4.9 GB", licence="Apache-2.0")
    model_of_23: ClassVar[str] = "google/metricx-23-large-v2p0"

    model: str = option(
        "auto", "the model's Hugging Face name or folder; auto is the version's Large model"
    )
    version: int | None = option(
        None,
        "MetricX's version; by default the one in the model's name, or else 24",
        choices=(None, *_LIMITS),
    )
    tokenizer: str | None = option(
        None, f"the tokeniser's name or folder; by default the model's own, or else {_MT5}"
    )
    fitted_tokenizer: ModelFiles | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (named := self._named):
            return
        if self.version not in (None, int(named[1])):
            raise InputError(f"{self.model} is of version {named[1]}. Leave version out.")
        if named[1] == "23" and bool(named[2]) == ("reference" in self.needs):
            has, other = ("no", "metricx-qe") if named[2] else ("a", "metricx")
            raise InputError(f"{self.model} was trained with {has} reference. Use -m {other}.")

    def inputs(self) -> tuple[str, ...]:
        return self.needs[:1] if self._version == 23 else self.needs

    def fit(self, corpus: Corpus) -> Self:
        if self.model != "auto" and not (self.version or self._named):
            note(f"{self.model} is run as MetricX-24. If it is MetricX-23, add version=23.")
        usual = self.model_of_23 if self._version == 23 else _HYBRID
        model = usual if self.model == "auto" else self.model
        metric = replace(self, model=model, version=self._version).with_files()
        if (kind := metric.files.settings(CONFIG).get("model_type")) != "mt5":
            raise InputError(f"{model} is a model of the type {kind}. Use MetricX, as {_HYBRID}.")
        return replace(metric, fitted_tokenizer=metric._find_tokenizer())

    def facts(self) -> Mapping[str, object]:
        if self.fitted_tokenizer is None:
            return super().facts()
        return {**super().facts(), "tokenizer_version": self.fitted_tokenizer.version[:16]}

    def measure(self, cases: Sequence[Case], runtime: "Runtime") -> Array:
        from mtgauge.neural.metricx import Regressor

        regressor = runtime.load_once(Regressor, self.files, self.fitted_tokenizer)
        return regressor.measure(list(map(self._input, cases)), _LIMITS[self._version])

    @property
    def _named(self) -> re.Match[str] | None:
        return _VERSION_IN_NAME.search(Path(self.model).name)

    @property
    def _version(self) -> int:
        return self.version or (int(self._named[1]) if self._named else 24)

    def _input(self, case: Case) -> str:
        """Lay the texts out as the model was trained to read them."""
        roles = [role for role in ("source", "reference") if role in self.inputs()]
        parts = [f"{role}: {text}" for role, text in zip(["candidate", *roles], case, strict=True)]
        if self._version == 24:
            parts[:2] = parts[1], parts[0]
        return " ".join(parts)

    def _find_tokenizer(self) -> ModelFiles:
        if self.tokenizer is None and any(
            (self.files.folder() / file).exists() for file in _TOKENIZER_FILES
        ):
            return self.files
        name = self.tokenizer or _MT5
        try:
            marker_file = next(
                (f for f in _TOKENIZER_FILES if Path(name, f).is_file()), "spiece.model"
            )
            return ModelFiles.find(name, None, marker_file, has_weights=False)
        except (InputError, OSError) as error:
            raise InputError(
                f"{self.model} takes its tokeniser from {name}; tokenizer=FOLDER names another "
                f"place. {error}"
            ) from error


@dataclass(frozen=True, kw_only=True)
class MetricXQE(MetricX):
    """MetricX without a reference: the penalty estimated from the source and the output alone."""

    name = "metricx-qe"
    needs = ("source",)
    model_of_23 = "google/metricx-23-qe-large-v2p0"
