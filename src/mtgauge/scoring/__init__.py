"""Scoring systems with metrics."""

from mtgauge.corpus import Corpus, References, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import recording, warn
from mtgauge.metric import Metric
from mtgauge.scores import Array, Scores
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.run import score_systems
from mtgauge.text.tokenizers import TOKEN_LISTS, are_token_lists

__all__ = ["Execution", "as_corpus", "pairwise", "score", "score_systems"]


def score(
    hypotheses: Texts,
    references: References | Corpus | None,
    metric: str | Metric = "chrf",
    sources: Texts | None = None,
    language: str | None = None,
    *,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Scores:
    """Score one system's outputs with one metric.

    The result has the corpus `score`, the scores of the `segments`, the `signature` and any
    `warnings`.

    `references[i]` belongs to `hypotheses[i]`, and is a string or a list of strings. `metric` is a
    spec such as "bleu:order=2", or a signature. `language` is a pair such as "en-de", or the target
    alone. `normalize` is "nfc" or "nfkc". Bad input raises `InputError`, and doubtful input issues
    an `InputWarning`.
    """
    with recording() as recorder:
        corpus = as_corpus(references, sources=sources, language=language)
        results = score_systems(
            {"the output": hypotheses}, corpus, [metric], normalize=normalize, execution=execution
        )
    scores = results.popitem()[1]["the output"]
    object.__setattr__(scores, "warnings", recorder.messages)  # no one else has seen it yet
    return scores


def pairwise(
    candidates: Texts,
    metric: str | Metric = "chrf",
    source: str | None = None,
    language: str | None = None,
    *,
    references: Texts | None = None,
    execution: Execution | None = None,
) -> Array:
    """Score each candidate against each other one, and return an array [hypothesis, reference].

    With `references`, each candidate is scored against each of those instead. `source` is the one
    text that all of them translate.
    """
    from mtgauge.scoring.pools import PoolScorer

    texts = text_column(candidates, "the candidates")
    others = texts if references is None else text_column(references, "the references")
    if references is not None and are_token_lists((text, others) for text in texts):
        warn(TOKEN_LISTS)
    sources = None if source is None else [source] * len(others)
    corpus = Corpus(others, sources=sources, language=language)
    with PoolScorer(metric, corpus, execution=execution) as scorer:
        return scorer.pairwise(texts, others, source)


def as_corpus(
    references: References | Corpus | None,
    *,
    sources: Texts | None = None,
    language: str | None = None,
) -> Corpus:
    """Make a `Corpus` of references, sources and a language, or pass on the one that is given."""
    if not isinstance(references, Corpus):
        return Corpus(references, sources=sources, language=language)
    if sources is not None or language is not None:
        raise InputError("A Corpus brings its own sources and language. Give them to Corpus().")
    return references
