"""Minimum Bayes risk selection (Kumar and Byrne 2004): the candidate most like all the others."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtgauge.corpus import Corpus, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric, runs_model
from mtgauge.phrases import format_count
from mtgauge.scores import Array, number_labels
from mtgauge.scoring import Execution
from mtgauge.scoring.pools import PoolScorer, check_all_scored
from mtgauge.tuning.lists import Candidates, Choice, Selection, as_nbest, check_segments
from mtgauge.tuning.nbest import NBest, Pool

MOST_PAIRS = 25_000_000  # of distinct texts, in one segment

_SAMPLED_POOLS = 20
_TIE = 1e-12  # relative; the order of a sum must not decide


class _Task(NamedTuple):
    """One segment's distinct candidates, and its distinct pseudo-references with their shares."""

    candidates: Sequence[str]
    positions: Sequence[int]
    pseudo: Corpus
    shares: Array


def mbr(
    candidates: Candidates,
    metric: str | Metric = "chrf",
    sources: Texts | None = None,
    language: str | None = None,
    *,
    pseudo_references: Candidates | None = None,
    scale: float | None = None,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Selection:
    """Choose each segment's candidate with the best expected score: minimum Bayes risk selection.

    `candidates` are what `read_nbest` gives, or a list of texts for each segment. Each is scored
    against all `pseudo_references`, which by default are the candidates, itself among them. These
    count alike, or with a `scale` in proportion to exp(scale × the model's score). The first
    candidate wins a tie.
    """
    nbest = as_nbest(candidates)
    pseudo = nbest if pseudo_references is None else as_nbest(pseudo_references)
    corpus = Corpus(sources=sources, language=language)
    _check(nbest, pseudo, corpus, scale)
    texts: dict[int, Sequence[str]] = {}  # as they were written, until their turn

    def task(segment: int) -> _Task:
        pool = nbest.pool(segment)
        pseudo_pool = pool if pseudo is nbest else pseudo.pool(segment)
        texts[segment] = pool.texts
        return _make_task(scorer, pool, pseudo_pool, corpus, segment, scale)

    sample = _sample(pseudo, corpus, language)
    with PoolScorer(metric, sample, normalize=normalize, execution=execution) as scorer:
        # Before a model takes hours, the whole list is read for faults.
        checked = range(len(nbest) if runs_model(scorer.metric) else 1)
        size = max(len(each.pool(n).texts) for each in (nbest, pseudo) for n in checked)
        chosen = scorer.map("Choosing", _choose, task, len(nbest), size)
        choices = [Choice(texts.pop(n)[at], at, score) for n, (at, score) in enumerate(chosen)]
        return Selection(choices, scorer.signature(references="pseudo"))


def _check(nbest: NBest, pseudo: NBest, corpus: Corpus, scale: float | None) -> None:
    check_segments(nbest, corpus)
    if len(pseudo) != len(nbest):
        raise InputError(
            f"There are candidates for {format_count(len(nbest), 'segment')}, but "
            f"pseudo-references for {len(pseudo):,}. Give lists for the same source text."
        )
    if scale is not None and not abs(scale) <= 1e30:
        raise InputError(f"The scale cannot be {scale}. Give a finite number, such as 1.")
    if scale is not None and pseudo.pool(0).scores is None:
        raise InputError(
            f"There are no model scores in {pseudo.name} to weigh by. Give a list with a score "
            "for each candidate, or do without model weights."
        )
    if all(len(pool.texts) == 1 for pool in nbest):
        warn("Each segment has only one candidate, so there is nothing to choose.")


def _sample(pseudo: NBest, corpus: Corpus, language: str | None) -> Corpus:
    """Take texts from all over the list, by which a metric settles its tokeniser and its model."""
    segments = range(0, len(pseudo), math.ceil(len(pseudo) / _SAMPLED_POOLS))
    pairs = [(segment, text) for segment in segments for text in pseudo.pool(segment).texts[:5]]
    sources = None if corpus.sources is None else [corpus.sources[n] for n, _ in pairs]
    return Corpus([text for _, text in pairs], sources=sources, language=language)


def _make_task(
    scorer: PoolScorer,
    pool: Pool,
    pseudo_pool: Pool,
    corpus: Corpus,
    segment: int,
    scale: float | None,
) -> _Task:
    candidates, places = number_labels(scorer.normalized(pool.texts))
    pseudo_texts = scorer.normalized(pseudo_pool.texts)
    distinct = len(set(pseudo_texts))
    if len(candidates) * distinct > MOST_PAIRS:
        raise InputError(
            f"Segment {segment + 1} has {len(candidates):,} × {distinct:,} distinct pairs, "
            f"over the limit of {MOST_PAIRS:,}. Give fewer candidates or pseudo-references."
        )
    weights = np.ones(len(pseudo_texts))
    if scale is not None and pseudo_pool.scores is not None:
        logarithms = scale * pseudo_pool.scores
        weights = np.exp(logarithms - logarithms.max())
    source = None if corpus.sources is None else scorer.normalized([corpus.sources[segment]])
    pseudo = Corpus(pseudo_texts, sources=None if source is None else [*source] * len(pseudo_texts))
    pseudo.language = corpus.language
    firsts = np.unique(places, return_index=True)[1].tolist()
    return _Task(candidates, firsts, pseudo, weights / weights.sum())


def _choose(metric: Metric, task: _Task) -> tuple[int, float]:
    [pseudo_texts], sources = task.pseudo.references.values(), task.pseudo.sources
    references, places = number_labels(text or "" for text in pseudo_texts)
    candidates = references if references == task.candidates else task.candidates
    fitted = metric.fit(task.pseudo)  # as in `pairwise`, NIST's weights are those of this pool
    matrix = fitted.pairwise(candidates, references, sources[0] if sources else None)
    check_all_scored(fitted, candidates, matrix)
    expected = matrix @ np.bincount(places, task.shares)
    merit = expected if metric.higher_is_better else -expected
    best = int(np.argmax(merit >= merit.max() - _TIE * abs(merit.max())))
    return task.positions[best], float(expected[best])
