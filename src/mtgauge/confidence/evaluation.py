"""Gold tags from post-edits, and measuring estimates of quality as WMT's shared tasks do."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtgauge.confidence.labels import (
    HTER,
    Labels,
    Truth,
    concatenate,
    one_each,
    split_tags,
    tags_of,
    truth_of,
)
from mtgauge.confidence.prediction import Model, load_model, predict
from mtgauge.confidence.setups import check_outputs, source_corpus, word_splitting
from mtgauge.confidence.signals import Signals
from mtgauge.corpus import Corpus, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.render.results import Result
from mtgauge.scores import Array
from mtgauge.scoring import Execution
from mtgauge.stats.classification import confusion, f1, matthews
from mtgauge.stats.correlation import pearson, spearman
from mtgauge.text.tokenizers import get_tokenizer

_FEWEST_SENTENCES = 3
_BINS = 10


@dataclass(frozen=True)
class Evaluation(Result, blocks="evaluation_blocks", flat="flat_evaluation_table"):
    """How well predictions of quality agree with the labels.

    `figures` has an entry for each of "sentences", "words", "gaps" and "words_and_gaps" that could
    be measured, and in it the figures by name. An undefined figure is None, and `undefined` gives
    the reason under the same entry.
    """

    figures: Mapping[str, Mapping[str, float | None]]
    undefined: Mapping[str, str]

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge confidence evaluate --format json` prints."""
        return {**self.figures, "undefined": self.undefined}


def gold_tags(
    outputs: Texts, post_edits: Texts, language: str | None = None, *, tokenize: str = "auto"
) -> list[list[bool]]:
    """Tag each word and gap of the outputs as OK or BAD, by comparing with their post-edits.

    An output of n words gets 2n + 1 tags, in the order gap, word, gap … word, gap. True means BAD.
    By default, words are what spaces separate.
    """
    texts, edits = text_column(outputs, "the output"), text_column(post_edits, "the post-edit")
    one_each(edits, len(texts), "The output", "post-edit")
    split = get_tokenizer(word_splitting(tokenize, {"output": texts}, Corpus(language=language)))
    return [tags_of(split(text), split(edit)) for text, edit in zip(texts, edits, strict=True)]


def evaluate(
    systems: Mapping[str, Texts],
    sources: Texts | Corpus | None = None,
    language: str | None = None,
    *,
    labels: Labels,
    model: Model | None = None,
    signals: Signals | None = None,
    scores: Mapping[str, Iterable[float | None]] | None = None,
    tags: Mapping[str, Sequence[Sequence[bool] | None]] | None = None,
    tokenize: str = "auto",
    execution: Execution | None = None,
) -> Evaluation:
    """Measure how well estimates of quality agree with the `labels` of the `systems`' outputs.

    The estimates come from a `model`, or are another tool's sentence `scores` and word `tags`, by
    system. With none of these, the untrained `signals` are measured. The other arguments are as for
    `train`.
    """
    corpus = source_corpus(sources, language)
    outputs = check_outputs(systems, corpus)
    if (scores or tags) and model is not None:
        raise InputError("Give a model or its predictions to evaluate, not both.")
    trained = None if model is None else load_model(model)
    splitting = trained.setup.tokenize if trained else word_splitting(tokenize, outputs, corpus)
    tokenizer = get_tokenizer(splitting)
    words = {name: list(map(tokenizer, texts)) for name, texts in outputs.items()}
    truth = truth_of(labels, words, tokenizer)
    is_on_scale = bool(scores) or (trained is not None and trained.target == truth.target)
    if not (scores or tags):
        found = predict(
            outputs, corpus, model=trained, signals=signals, tokenize=tokenize, execution=execution
        ).systems
        sign = 1 if truth.higher_is_better else -1
        scores = {
            n: [s.predicted if is_on_scale else sign * s.score for s in found[n]] for n in found
        }
        tags = {name: [sentence.tags for sentence in own] for name, own in found.items()}
    given = concatenate({name: list(own) for name, own in (scores or {}).items()}, words, "score")
    of_words, of_gaps = split_tags(concatenate(tags or {}, words, "tag line"), words)
    sentences = np.array(given, dtype=float)
    result = measure_predictions(
        truth, sentences, {"words": of_words, "gaps": of_gaps}, is_on_scale=is_on_scale
    )
    if not result.figures:
        raise InputError("Nothing has both a prediction and a label. Give labels of the same kind.")
    if truth.target == HTER and (result.figures.get("sentences", {}).get("pearson") or 0) < 0:
        warn("The scores rise where HTER falls. If higher is better for them, turn the signs.")
    return result


def measure_predictions(
    truth: Truth,
    sentences: Array | None = None,
    tags: Mapping[str, Array] | None = None,
    risks: Mapping[str, Array] | None = None,
    *,
    is_on_scale: bool = True,
) -> Evaluation:
    """Compute the figures of predictions, leaving out whatever either side lacks.

    `tags` (1 for BAD) and `risks` (the probability of BAD) have the keys "words" and "gaps".
    Absolute errors are given only if the scores are on the scale of the labels.
    """
    found: dict[str, dict[str, float]] = {}
    reasons = {}
    if sentences is not None and (known := ~np.isnan(sentences + truth.sentences)).any():
        found["sentences"] = _of_scores(sentences[known], truth.sentences[known], is_on_scale)
        is_few = known.sum() < _FEWEST_SENTENCES
        reasons["sentences"] = "too little data" if is_few else "one side's scores are constant"
    pairs = {part: (given, getattr(truth, part)) for part, given in (tags or {}).items()}
    pairs = {part: sides for part, sides in pairs.items() if not np.isnan(sum(sides)).all()}
    if len(pairs) == 2:
        given, gold = map(np.concatenate, zip(*pairs.values(), strict=True))
        pairs["words_and_gaps"] = given, gold
    for part, (given, gold) in pairs.items():
        known = ~np.isnan(given + gold)
        found[part] = _of_tags(given[known] == 1, gold[known] == 1)
        if risks and part in risks:
            found[part]["calibration_error"] = _calibration_error(risks[part][known], gold[known])
        reasons[part] = "one side's tags are all the same"
    figures = {
        part: {name: None if math.isnan(value) else value for name, value in values.items()}
        for part, values in found.items()
    }
    return Evaluation(figures, {p: reasons[p] for p in figures if None in figures[p].values()})


def _of_scores(predicted: Array, true: Array, is_on_scale: bool) -> dict[str, float]:
    is_enough = len(true) >= _FEWEST_SENTENCES
    errors = {
        "mae": float(np.abs(predicted - true).mean()),
        "rmse": math.sqrt(np.mean((predicted - true) ** 2)),
    }
    return {
        "count": len(true),
        "pearson": float(pearson(predicted, true)) if is_enough else math.nan,
        "spearman": float(spearman(predicted, true)) if is_enough else math.nan,
        **(errors if is_on_scale else {}),
    }


def _of_tags(predicted: Any, true: Any) -> dict[str, float]:
    counts = confusion(predicted, true)
    bad, ok = float(f1(counts)), float(f1(counts[::-1]))
    figures = {"mcc": float(matthews(counts)), "f1_bad": bad, "f1_ok": ok, "f1_mult": bad * ok}
    return {"count": len(true), **figures}


def _calibration_error(risks: Array, true: Array) -> float:
    """By how much the share of BAD differs from its probability, on average over tenths."""
    bins = np.minimum(risks * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, risks - true)).sum() / len(true))
