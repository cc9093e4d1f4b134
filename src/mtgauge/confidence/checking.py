"""Gold tags from post-edits, and judging any tool's estimates against labels."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mtgauge.confidence.evaluation import Evaluation, judge
from mtgauge.confidence.labels import (
    HTER,
    Labels,
    concatenate,
    one_each,
    split_tags,
    tags_of,
    truth_of,
)
from mtgauge.confidence.prediction import Model, load_model, predict
from mtgauge.confidence.setups import checked_outputs, word_splitting
from mtgauge.confidence.signals import Signals
from mtgauge.confidence.training import source_corpus
from mtgauge.corpus import Corpus, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.scoring import Execution
from mtgauge.text.tokenizers import get_tokenizer


def gold_tags(
    outputs: Texts, post_edits: Texts, language: str | None = None, *, tokenize: str = "auto"
) -> list[list[bool]]:
    """For each output of n words, 2n + 1 tags: gap, word, gap … word, gap. True is BAD."""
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
    """Judge a `model`, or the bare signals, or another tool's sentence `scores` and `tags`."""
    corpus = source_corpus(sources, language)
    outputs = checked_outputs(systems, corpus)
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
    result = judge(truth, sentences, {"words": of_words, "gaps": of_gaps}, is_on_scale=is_on_scale)
    if not result.figures:
        raise InputError("Nothing has both a prediction and a label. Give labels of the same kind.")
    if truth.target == HTER and (result.figures.get("sentences", {}).get("pearson") or 0) < 0:
        warn("The scores rise where HTER falls. If higher is better for them, turn the signs.")
    return result
