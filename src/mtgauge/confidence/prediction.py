"""Confidence in the words, n-grams and sentences of outputs, and in whole systems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from typing import NamedTuple, TypeAlias

import numpy as np

from mtgauge._version import __version__
from mtgauge.confidence.labels import ERROR_SHARES, Words
from mtgauge.confidence.model import ConfidenceModel, Setup, read_confidence
from mtgauge.confidence.posteriors import Posteriors
from mtgauge.confidence.predictors import Features, run_predictors
from mtgauge.confidence.setups import check_outputs, check_signals, new_setup, source_corpus
from mtgauge.confidence.signals import SOURCE, WORD_CONFIDENCES, Evidence, Signals, collect
from mtgauge.corpus import Corpus, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.io.models import model_hash
from mtgauge.metrics.learned import warn_of_other_language
from mtgauge.render.results import Result
from mtgauge.scores import Array, Scores
from mtgauge.scoring import Execution
from mtgauge.scoring.shards import RunHost
from mtgauge.spec import format_signature
from mtgauge.stats.classification import cut_at_precision

Model: TypeAlias = ConfidenceModel | str | PathLike[str]

_LEVEL = 0.95
_AT_ONCE = 2048  # sentences, each word of which has about a hundred features


class Ngram(NamedTuple):
    """An n-gram of an output, with the confidence in it.

    `start` counts words from 1. `posterior` is None if no other translations were given.
    """

    start: int
    text: str
    confidence: float
    posterior: float | None


@dataclass(frozen=True)
class Sentence:
    """The estimated quality of one output, and of its `words` and the gaps between them.

    Higher is better for `score` and for the confidences. With a model, `predicted` is the value of
    its target, such as HTER, and a confidence is the probability of OK. `tags` are True for BAD.
    They alternate between gaps and words if the model knows gaps, and are otherwise only of the
    words.
    """

    score: float
    predicted: float | None
    words: Words
    word_confidence: Array | None
    gap_confidence: Array | None
    tags: Sequence[bool] | None
    posteriors: Posteriors | None

    def ngrams(self, order: int) -> Iterator[Ngram]:
        """Yield each n-gram, with the product of its words' and inner gaps' confidences."""
        if self.word_confidence is None:
            return
        for start in range(len(self.words) - order + 1):
            stop = start + order
            confidence = float(self.word_confidence[start:stop].prod())
            if self.gap_confidence is not None:
                confidence *= float(self.gap_confidence[start + 1 : stop].prod())
            posterior = self.posteriors and self.posteriors.ngrams[order - 1].item(start)
            yield Ngram(start + 1, " ".join(self.words[start:stop]), confidence, posterior)


class Triage(NamedTuple):
    """The rule that sorts outputs into "publish" and "review".

    Outputs that score at least `threshold` are to be published; it is None if no threshold reaches
    the precision that was `asked`. On the held-out training data, a `share` of all outputs reached
    the threshold, and the fraction `precision` of those were `good` or better.
    """

    asked: float
    good: float
    threshold: float | None
    share: float
    precision: float | None

    def decision(self, score: float) -> str:
        """Return "publish" or "review" for an output with this score."""
        return "publish" if self.threshold is not None and score >= self.threshold else "review"


@dataclass(frozen=True)
class Prediction(Result, blocks="prediction_blocks", flat="flat_prediction_table"):
    """The estimated quality of each system's outputs.

    `target` names what the model predicts, and is None without a model.
    """

    systems: Mapping[str, Sequence[Sentence]]
    target: str | None
    triage: Triage | None
    signature: str
    warnings: Sequence[str]

    @property
    def scores(self) -> dict[str, Scores]:
        """The sentence scores by system, in the form that `compare(scores=...)` takes."""
        return {
            name: Scores.from_values("confidence", [s.score for s in own], signature=self.signature)
            for name, own in self.systems.items()
        }


def predict(
    systems: Mapping[str, Texts],
    sources: Texts | Corpus | None = None,
    language: str | None = None,
    *,
    model: Model | None = None,
    signals: Signals | None = None,
    precision: float | None = None,
    good: float | None = None,
    tokenize: str = "auto",
    execution: Execution | None = None,
) -> Prediction:
    """Estimate the quality of the `systems`' outputs, down to single words.

    `model` is a trained model or its file. Without one, the `signals` are only averaged. With
    `precision`, the outputs are also sorted into "publish" and "review", so that at least that
    share of the published ones is `good` or better. `good` is a value of the model's target, and is
    by default an HTER of 0. The other arguments are as for `train`.
    """
    with recorded_warnings() as warnings:
        corpus, signals = source_corpus(sources, language), signals or Signals()
        outputs = check_outputs(systems, corpus)
        trained = None if model is None else load_model(model)
        triage = _triage(trained, precision, good)
        if trained is None:
            setup = untrained_setup(outputs, corpus, signals, tokenize)
        else:
            setup = trained.setup
            if signals.prism or signals.encoder or tokenize not in ("auto", setup.tokenize):
                warn("The model sets its own --prism, --encoder and --tokenize; yours are ignored.")
            warn_of_other_language("The confidence model", setup.language, corpus)
            check_signals(setup, outputs, corpus, signals)
        host = RunHost(execution or Execution())
        found = {
            name: sentences_of(host.run(collect, name, texts, corpus, setup, signals), trained)
            for name, texts in outputs.items()
        }
    facts = {"hash": model_hash(trained)} if trained else {"signals": "+".join(setup.signals)}
    signature = format_signature("confidence", {**facts, "version": __version__})
    return Prediction(found, trained.target if trained else None, triage, signature, warnings)


def load_model(model: Model) -> ConfidenceModel:
    return model if isinstance(model, ConfidenceModel) else read_confidence(fspath(model))


def untrained_setup(
    outputs: Mapping[str, Sequence[str]], corpus: Corpus, signals: Signals, tokenize: str
) -> Setup:
    setup = new_setup(outputs, corpus, signals, tokenize)
    if not set(setup.signals) - {SOURCE}:
        raise InputError(
            "There is nothing to base confidence on. Give a trained --model, or one of "
            "--log-probs, --nbest-list, --others, --prism and --encoder."
        )
    return setup


def sentences_of(evidence: Evidence, model: ConfidenceModel | None) -> list[Sentence]:
    return [found for part in evidence.parts(_AT_ONCE) for found in _sentences(part, model)]


def _sentences(evidence: Evidence, model: ConfidenceModel | None) -> list[Sentence]:
    features, nothing = Features(evidence), [None] * len(evidence.words)
    signals = [evidence.of_words[name] for name in WORD_CONFIDENCES if name in evidence.of_words]
    of_words = np.clip(signals, 0, 1).prod(axis=0) ** (1 / len(signals)) if signals else None
    of_gaps = evidence.of_gaps.get("gap posterior")
    tags: dict[str, Array] = {}
    if model is None:
        values, scores = None, features.mean(np.asarray(of_words))
    else:
        limits = min(model.true), max(model.true)
        values, risks, tags = run_predictors(features, model.sentences, model.tagger, limits)
        # An empty output has no word to look bad, and a model has rarely seen one.
        values = np.where(features.sizes > 0, values, _worst(model))
        scores = _as_scores(values, model)
        if risks:
            of_words, of_gaps = 1 - risks["words"], 1 - risks["gaps"] if "gaps" in risks else None
    columns = (
        scores.tolist(),
        nothing if values is None else values.tolist(),
        evidence.words,
        nothing if of_words is None else features.by_sentence(of_words),
        nothing if of_gaps is None else features.by_sentence(of_gaps, gaps=True),
        _tag_lines(features, tags) if tags else nothing,
        evidence.posteriors or nothing,
    )
    return [Sentence(*row) for row in zip(*columns, strict=True)]


def _tag_lines(features: Features, tags: Mapping[str, Array]) -> list[list[bool]]:
    words = features.by_sentence(tags["words"])
    if "gaps" not in tags:
        return [(row == 1).tolist() for row in words]
    gaps = features.by_sentence(tags["gaps"], gaps=True)
    return [
        (np.insert(between, np.arange(1, len(between)), row) == 1).tolist()
        for row, between in zip(words, gaps, strict=True)
    ]


def _worst(model: ConfidenceModel) -> float:
    if model.target in ERROR_SHARES:
        return 1.0
    return min(model.true) if model.higher_is_better else max(model.true)


def _as_scores(values: Array, model: ConfidenceModel) -> Array:
    if model.higher_is_better:
        return values
    return 1 - values if model.target in ERROR_SHARES else -values


def _triage(
    model: ConfidenceModel | None, asked: float | None, good: float | None
) -> Triage | None:
    if asked is None:
        if good is not None:
            raise InputError("--good says what is fit to publish. Add --precision, such as 0.9.")
        return None
    if model is None:
        raise InputError("Only a trained model knows its precision. Give one with --model.")
    if not 0 < asked < 1:
        raise InputError(f"The precision is {asked:g}. Give a fraction below 1, such as 0.9.")
    predicted, true = np.array(model.predicted), np.array(model.true)
    span = f"In training, the {model.target} ran from {true.min():.3g} to {true.max():.3g}."
    if good is None and model.target not in ERROR_SHARES:
        raise InputError(f"Say which rating is good enough to publish, with --good. {span}")
    good = good or 0.0
    is_good = true >= good if model.higher_is_better else true <= good
    if is_good.all() or not is_good.any():
        raise InputError(f"--good {good:g} tells no output from another. {span}")
    cut = cut_at_precision(_as_scores(predicted, model), is_good, asked, _LEVEL)
    if cut is None:
        warn(
            f"No threshold reached a precision of {asked:g} on the held-out training data, so all "
            "is for review. Ask for less, loosen --good, or train on more."
        )
        return Triage(asked, good, None, 0.0, None)
    return Triage(asked, good, *cut)
