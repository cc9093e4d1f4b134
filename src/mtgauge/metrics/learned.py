"""A metric that `meta fit` has learned, and the file that it is kept in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError, import_extra
from mtgauge.feedback import warn
from mtgauge.io.files import atomic_write, open_bytes
from mtgauge.io.models import model_hash, read_model, write_model
from mtgauge.io.resources import cache_by_file, digest
from mtgauge.metric import (
    Metric,
    asks_server,
    count_requests,
    learns_from_texts,
    option,
    runs_model,
)
from mtgauge.phrases import join_names
from mtgauge.registry import get_metric, needs_trust
from mtgauge.scores import Array
from mtgauge.spec import format_value, parse_spec, unquote
from mtgauge.text.language import LanguagePair

if TYPE_CHECKING:
    from mtgauge.metrics.encoder import Encoder

KIND = "learned"


@dataclass(frozen=True)
class Feature:
    """A metric's segment score. One from `outside` is the column `name` of a table of scores."""

    name: str
    signature: str
    outside: bool
    weight: float


@dataclass(frozen=True)
class Head:
    """A network on an `encoder`'s vectors of the output and of the `inputs`.

    `file` holds its weights, in the model's folder, and `hash` is that file's.
    """

    encoder: str
    inputs: tuple[str, ...]
    file: str
    hash: str


@dataclass(frozen=True)
class LearnedModel:
    """The score is the intercept, plus the weighted features, plus what the head gives."""

    language: str | None
    intercept: float
    features: tuple[Feature, ...]
    head: Head | None


@cache_by_file
def _read_learned(path: str) -> LearnedModel:
    return read_model(path, KIND, LearnedModel)


def write_learned(path: str, model: LearnedModel, validation: object) -> None:
    write_model(path, KIND, model, validation)


def write_head(
    path: str, encoder: str, inputs: tuple[str, ...], weights: Mapping[str, Array]
) -> Head:
    """Write a head's weights beside the model's file, which is `path`."""
    content = import_extra("safetensors.numpy", "neural", "A model's head").save(dict(weights))
    file = Path(path).with_name(f"{Path(path).name.removesuffix('.json')}.safetensors")
    with atomic_write(str(file)) as stream:
        stream.write(content)
    return Head(encoder, inputs, file.name, digest([content]))


def _read_head(path: str, head: Head) -> dict[str, Array]:
    safetensors = import_extra("safetensors.numpy", "neural", f"The model {path}")
    file = Path(path).expanduser().parent / Path(head.file).name
    if not file.is_file():
        raise InputError(f"{path} needs the weights of its head. Put {file.name} beside it.")
    with open_bytes(str(file)) as stream:
        content = stream.read()
    if digest([content]) != head.hash:
        raise InputError(f"{file} is damaged, or belongs to another model. Copy both files again.")
    return dict(safetensors.load(content))


class _Parts(NamedTuple):
    model: LearnedModel
    metrics: Sequence[tuple[Metric, float]]
    head: "tuple[Encoder, Sequence[str], Mapping[str, Array]] | None"


@dataclass(frozen=True, kw_only=True)
class Learned(Metric):
    """A weighted sum of other metrics, fitted to human judgments by `mtgauge meta fit`.

    A row is `[score, 1]`. Features from a table of scores are added by whoever has the table, and
    says so with `leaves_outside`.
    """

    name = "learned"
    citation = "Stanojević and Sima'an 2014; for the head, Rei et al. 2020"
    checked_against = "nothing: a model is judged by its cross-validation"

    model: str = option("", "the model file that meta fit wrote")
    trust: bool = option(
        False, "allow features that send the texts to a server (judge) or run code (module:Class)"
    )
    leaves_outside: bool = field(default=False, repr=False)
    fitted_parts: _Parts | None = field(default=None, repr=False, compare=False)

    @property
    def content(self) -> LearnedModel:
        if not self.model:
            raise InputError("learned needs a model. Make one with meta fit, and give model=FILE.")
        return self.fitted_parts.model if self.fitted_parts else _read_learned(self.model)

    @property
    def outside_features(self) -> list[Feature]:
        return [feature for feature in self.content.features if feature.outside]

    def inputs(self) -> tuple[str, ...]:
        head = self.content.head
        roles = [role for _, metric in self._metrics() for role in metric.inputs()]
        return tuple(dict.fromkeys([*roles, *(head.inputs if head else ())]))

    def fit(self, corpus: Corpus) -> Self:
        model = self.content
        if self.outside_features and not self.leaves_outside:
            names = join_names(feature.name for feature in self.outside_features)
            raise InputError(
                f"{self.model} was fitted on scores from another tool: {names}. Give them with "
                "--scores, or fit the model on metrics that mtgauge computes."
            )
        warn_of_other_language(self.model, model.language, corpus)
        metrics = []
        for feature, metric in self._metrics():
            with self._name_in_errors(feature.name):
                metrics.append((metric.fit(corpus), feature.weight))
                self._check_facts(feature, metrics[-1][0])
        head = None
        if model.head is not None:
            from mtgauge.metrics.encoder import Encoder

            with self._name_in_errors("an encoder"):
                encoder = Encoder.named(model.head.encoder)
            head = encoder, model.head.inputs, _read_head(self.model, model.head)
        return replace(self, fitted_parts=_Parts(model, metrics, head))

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return any(learns_from_texts(metric, language) for _, metric in self._metrics())

    def facts(self) -> Mapping[str, object]:
        return {"hash": model_hash(self.content)}

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        if self.fitted_parts is None:
            return self.fit(corpus).joint_statistics(outputs, corpus)
        model, metrics, head = self.fitted_parts
        scores = np.full((len(outputs), len(outputs[0])), model.intercept)
        for metric, weight in metrics:
            rows = metric.joint_statistics(outputs, corpus)
            scores += weight * metric.segment_scores(np.array(rows, dtype=float))
        if head is not None:
            from mtgauge.metrics.encoder import run_head

            encoder, inputs, weights = head
            scores += [run_head(weights, encoder.head_inputs(o, corpus, inputs)) for o in outputs]
        return [np.column_stack([row, np.ones(len(row))]) for row in scores]

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        if (parts := self.fitted_parts) is None:
            return super().pairwise(hypotheses, references, source)
        matrix = np.full((len(hypotheses), len(references)), parts.model.intercept)
        if parts.head is not None:  # it has no quicker way than pair by pair
            head_alone = replace(self, fitted_parts=parts._replace(metrics=()))
            matrix = Metric.pairwise(head_alone, hypotheses, references, source)
        for metric, weight in parts.metrics:
            matrix += weight * metric.pairwise(hypotheses, references, source)
        return matrix

    def _runs_model(self) -> bool:
        parts = self.fitted_parts
        return parts is not None and bool(
            parts.head or any(runs_model(m) for m, _ in parts.metrics)
        )

    def _asks_server(self) -> bool:
        return any(asks_server(metric) for _, metric in self._metrics())

    def _count_requests(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> None:
        for _, metric in self._metrics():
            count_requests(metric, outputs, corpus)

    def _metrics(self) -> Iterator[tuple[Feature, Metric]]:
        for feature in self.content.features:
            if not feature.outside:
                with self._name_in_errors(feature.name):
                    if needs_trust(feature.signature) and not self.trust:
                        raise InputError(
                            "It would send the texts to a server, or import code. If you want "
                            "that, add trust=true."
                        )
                    if isinstance(metric := get_metric(feature.signature), Learned):
                        raise InputError("One learned metric cannot be part of another.")
                yield feature, metric

    def _check_facts(self, feature: Feature, metric: Metric) -> None:
        then = parse_spec(feature.signature).facts
        for key, value in metric.facts().items():
            if then.get(key) != (now := unquote(format_value(value))):
                warn(
                    f"{self.model} was fitted on {metric.name} with {key}={then.get(key, 'none')}, "
                    f"but here it is {now}. The scores may differ."
                )

    @contextmanager
    def _name_in_errors(self, part: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.model} needs {part}, which cannot run here. {error}") from None


def warn_of_other_language(path: str, trained_on: str | None, corpus: Corpus) -> None:
    if trained_on and corpus.target_language not in (None, trained_on):
        warn(
            f"{path} was trained on translations into {trained_on}, not {corpus.target_language}, "
            "so its scores may mislead."
        )
