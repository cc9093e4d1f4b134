"""Training a confidence model, and judging it only on sentences that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Any

import numpy as np

from mtgauge.confidence.evaluation import Evaluation, measure_predictions
from mtgauge.confidence.labels import Labels, Truth, truth_of
from mtgauge.confidence.model import ConfidenceModel, write_confidence
from mtgauge.confidence.predictors import Features, fit_predictors, run_predictors
from mtgauge.confidence.setups import check_outputs, new_setup, source_corpus
from mtgauge.confidence.signals import Evidence, Signals, collect
from mtgauge.corpus import Corpus, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, recorded_warnings
from mtgauge.phrases import format_count
from mtgauge.render.results import Result
from mtgauge.scores import Array, Positions, number_labels
from mtgauge.scoring import Execution
from mtgauge.scoring.shards import RunHost
from mtgauge.stats.correlation import pearson
from mtgauge.stats.ranks import DEFAULT_SEED
from mtgauge.stats.regression import folds_of
from mtgauge.text.tokenizers import get_tokenizer

_FEWEST_SENTENCES = 30
_MOST_KEPT = 20_000  # held-out predictions, for thresholds


@dataclass(frozen=True)
class Training(Result, blocks="training_blocks", flat="flat_training_table"):
    """A trained confidence model, with its figures on held-out folds in `validation`.

    `best_signal` names the signal that alone agrees best with the sentences' scores, with the
    absolute value of its Pearson correlation.
    """

    model: ConfidenceModel
    validation: Evaluation
    best_signal: tuple[str, float]
    folds: int
    unit: str
    warnings: Sequence[str]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a JSON file, for `predict` and for `confidence:model=PATH`."""
        write_confidence(fspath(path), self.model, self.validation.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge confidence train --format json` prints."""
        return {
            "target": self.model.target,
            "signals": self.model.setup.signals,
            **self.validation.to_dict(),
            "best_signal": dict(zip(("signal", "pearson"), self.best_signal, strict=True)),
            "folds": self.folds,
            "unit": self.unit,
            "warnings": list(self.warnings),
        }


def train(
    systems: Mapping[str, Texts],
    sources: Texts | Corpus | None = None,
    language: str | None = None,
    *,
    labels: Labels,
    signals: Signals | None = None,
    tokenize: str = "auto",
    folds: int = 5,
    seed: int = DEFAULT_SEED,
    execution: Execution | None = None,
) -> Training:
    """Train a model that predicts the `labels` of outputs without a reference.

    `systems` are the outputs by name. The model uses the `sources` and all `signals` that are
    given, and needs the same ones later. Its figures come from cross-validation in `folds`. If a
    `Corpus` is given in place of the sources, each of its documents stays in one fold.
    """
    with recorded_warnings() as warnings:
        corpus, signals = source_corpus(sources, language), signals or Signals()
        outputs = check_outputs(systems, corpus)
        setup = new_setup(outputs, corpus, signals, tokenize)
        tokenizer = get_tokenizer(setup.tokenize)
        truth = truth_of(
            labels, {n: list(map(tokenizer, t)) for n, t in outputs.items()}, tokenizer
        )
        units, unit = _units(outputs, corpus)
        _check_enough(truth, units, unit, folds)
        host = RunHost(execution or Execution())
        parts = [host.run(collect, *system, corpus, setup, signals) for system in outputs.items()]
        features = Features(Evidence.concatenate(parts))
        predicted, validation = _cross_validate(features, truth, units, folds, seed)
        weights = fit_predictors(features, truth, units, np.ones(len(units), dtype=bool))
    rated = np.flatnonzero(~np.isnan(truth.sentences))
    kept = np.sort(np.random.default_rng([seed, 4]).permutation(rated)[:_MOST_KEPT])
    held_out = (tuple(values[kept].tolist()) for values in (predicted, truth.sentences))
    model = ConfidenceModel(setup, truth.target, truth.higher_is_better, *weights, *held_out)
    return Training(model, validation, _best_signal(features, truth), folds, unit, warnings)


def _units(outputs: Mapping[str, Sequence[str]], corpus: Corpus) -> tuple[Positions, str]:
    """Number what must stay in one fold: a document, or else all translations of one source."""
    has_documents = len(set(corpus.documents or ())) > 1
    labels = (corpus.documents if has_documents else corpus.sources) or next(iter(outputs.values()))
    units = np.tile(number_labels(labels)[1], len(outputs))
    return units, "document" if has_documents else "segment"


def _check_enough(truth: Truth, units: Positions, unit: str, folds: int) -> None:
    rated = ~np.isnan(truth.sentences)
    if not 2 <= folds <= 100:
        raise InputError(f"Cannot make {format_count(folds, 'fold')}. Give 2 to 100.")
    if rated.sum() < _FEWEST_SENTENCES:
        raise InputError(
            "There are too few examples to fit: "
            f"{format_count(int(rated.sum()), 'labelled output')}. Give at least "
            f"{_FEWEST_SENTENCES}, and better some hundreds."
        )
    if (count := len(np.unique(units[rated]))) < folds:
        raise InputError(
            f"There are too few examples to fit: {format_count(count, unit)} cannot fill {folds} "
            "folds. Give more, or fewer --folds."
        )
    if np.ptp(truth.sentences[rated]) == 0:
        raise InputError(
            f"The {truth.target} is constant, so there is nothing to learn. Give outputs that "
            "differ in quality, and check that the post-edits are not the outputs again."
        )


def _cross_validate(
    features: Features, truth: Truth, units: Positions, count: int, seed: int
) -> tuple[Array, Evaluation]:
    is_rated = np.isin(units, units[~np.isnan(truth.sentences)])
    folds = units % count  # for the units that have only tags
    folds[is_rated] = folds_of(units[is_rated], count, seed)
    owners = {"words": features.sentence_of_word, "gaps": features.sentence_of_gap}
    risks = {part: np.full(len(owner), np.nan) for part, owner in owners.items()}
    tags = {part: values.copy() for part, values in risks.items()}
    sentences = np.empty(len(units))
    for fold in range(count):
        weights, tagger = fit_predictors(features, truth, units, folds != fold)
        seen = truth.sentences[folds != fold]
        predicted = run_predictors(features, weights, tagger, (np.nanmin(seen), np.nanmax(seen)))
        sentences[folds == fold] = predicted.sentences[folds == fold]
        for part, tagged in predicted.tags.items():
            held_out = folds[owners[part]] == fold
            risks[part][held_out] = predicted.risks[part][held_out]
            tags[part][held_out] = tagged[held_out]
        progress("Cross-validating", fold + 1, count)
    return sentences, measure_predictions(truth, sentences, tags, risks)


def _best_signal(features: Features, truth: Truth) -> tuple[str, float]:
    columns, rated = features.of_sentences({}), ~np.isnan(truth.sentences)
    true = truth.sentences[rated]
    sizes = {n: float(np.nan_to_num(abs(pearson(v[rated], true)))) for n, v in columns.items()}
    return max(sizes.items(), key=lambda item: item[1])
