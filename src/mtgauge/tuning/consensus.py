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


class _Ballot(NamedTuple):
    """One segment's distinct candidates, and its distinct pseudo-references with their shares."""

    candidates: Sequence[str]
    positions: Sequence[int]
    voters: Corpus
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
    """For each segment, the candidate with the best expected score; the first on ties.

    The expectation is over the `pseudo_references`, by default the candidates, itself among them.
    They count alike, or with a `scale` in proportion to exp(scale × the model's score).
    """
    nbest = as_nbest(candidates)
    voters = nbest if pseudo_references is None else as_nbest(pseudo_references)
    corpus = Corpus(sources=sources, language=language)
    _check(nbest, voters, corpus, scale)
    texts: dict[int, Sequence[str]] = {}  # as they were written, until their turn

    def ballot(segment: int) -> _Ballot:
        pool = nbest.pool(segment)
        voting = pool if voters is nbest else voters.pool(segment)
        texts[segment] = pool.texts
        return _ballot(scorer, pool, voting, corpus, segment, scale)

    sample = _sample(voters, corpus, language)
    with PoolScorer(metric, sample, normalize=normalize, execution=execution) as scorer:
        # Before a model takes hours, the whole list is read for faults.
        checked = range(len(nbest) if runs_model(scorer.metric) else 1)
        size = max(len(each.pool(n).texts) for each in (nbest, voters) for n in checked)
        winners = scorer.map("Choosing", _winner, ballot, len(nbest), size)
        choices = [Choice(texts.pop(n)[at], at, score) for n, (at, score) in enumerate(winners)]
        return Selection(choices, scorer.signature(references="pseudo"))


def _check(nbest: NBest, voters: NBest, corpus: Corpus, scale: float | None) -> None:
    check_segments(nbest, corpus)
    if len(voters) != len(nbest):
        raise InputError(
            f"There are candidates for {format_count(len(nbest), 'segment')}, but "
            f"pseudo-references for {len(voters):,}. Give lists for the same source text."
        )
    if scale is not None and not abs(scale) <= 1e30:
        raise InputError(f"The scale cannot be {scale}. Give a finite number, such as 1.")
    if scale is not None and voters.pool(0).scores is None:
        raise InputError(
            f"There are no model scores in {voters.name} to weigh by. Give a list with a score "
            "for each candidate, or do without model weights."
        )
    if all(len(pool.texts) == 1 for pool in nbest):
        warn("Each segment has only one candidate, so there is nothing to choose.")


def _sample(voters: NBest, corpus: Corpus, language: str | None) -> Corpus:
    """Texts from all over the list, by which a metric settles its tokeniser and its model."""
    segments = range(0, len(voters), math.ceil(len(voters) / _SAMPLED_POOLS))
    pairs = [(segment, text) for segment in segments for text in voters.pool(segment).texts[:5]]
    sources = None if corpus.sources is None else [corpus.sources[n] for n, _ in pairs]
    return Corpus([text for _, text in pairs], sources=sources, language=language)


def _ballot(
    scorer: PoolScorer, pool: Pool, voting: Pool, corpus: Corpus, segment: int, scale: float | None
) -> _Ballot:
    candidates, places = number_labels(scorer.normalized(pool.texts))
    votes = scorer.normalized(voting.texts)
    distinct_votes = len(set(votes))
    if len(candidates) * distinct_votes > MOST_PAIRS:
        raise InputError(
            f"Segment {segment + 1} has {len(candidates):,} × {distinct_votes:,} distinct pairs, "
            f"over the limit of {MOST_PAIRS:,}. Give fewer candidates or pseudo-references."
        )
    weights = np.ones(len(votes))
    if scale is not None and voting.scores is not None:
        logarithms = scale * voting.scores
        weights = np.exp(logarithms - logarithms.max())
    source = None if corpus.sources is None else scorer.normalized([corpus.sources[segment]])
    voters = Corpus(votes, sources=None if source is None else [*source] * len(votes))
    voters.language = corpus.language
    firsts = np.unique(places, return_index=True)[1].tolist()
    return _Ballot(candidates, firsts, voters, weights / weights.sum())


def _winner(metric: Metric, ballot: _Ballot) -> tuple[int, float]:
    [votes], sources = ballot.voters.references.values(), ballot.voters.sources
    references, places = number_labels(vote or "" for vote in votes)
    candidates = references if references == ballot.candidates else ballot.candidates
    fitted = metric.fit(ballot.voters)  # as in `pairwise`, NIST's weights are those of this pool
    matrix = fitted.pairwise(candidates, references, sources[0] if sources else None)
    check_all_scored(fitted, candidates, matrix)
    expected = matrix @ np.bincount(places, ballot.shares)
    merit = expected if metric.higher_is_better else -expected
    best = int(np.argmax(merit >= merit.max() - _TIE * abs(merit.max())))
    return ballot.positions[best], float(expected[best])
