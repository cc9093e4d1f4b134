"""Choosing from a list by weighted features, or with the references in hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtgauge.corpus import Corpus, References, Texts
from mtgauge.feedback import progress
from mtgauge.formats.features import Features
from mtgauge.metric import Metric
from mtgauge.scores import Array, Scores
from mtgauge.scoring import Execution, as_corpus, score
from mtgauge.scoring.pools import PoolScorer
from mtgauge.tuning import linear
from mtgauge.tuning.lists import Candidates, Choice, Selection, as_nbest, check_segments, inspected


def rerank(
    candidates: Candidates,
    weights: Features | None = None,
    references: References | Corpus | None = None,
    metric: str | Metric = "bleu",
    sources: Texts | None = None,
    language: str | None = None,
    *,
    features: Sequence[str | Metric] = (),
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Selection:
    """For each segment, the candidate with the highest weighted sum; the first on ties.

    `features` are reference-free metrics to add to the list's own. Without `weights` they alone
    decide, or else the list's scores do. With `references`, `metric` scores the result.
    """
    nbest, corpus = as_nbest(candidates), as_corpus(references, sources=sources, language=language)
    check_segments(nbest, corpus)
    weights, metrics = linear.checked_weights(weights), linear.feature_metrics(features)
    nbest = linear.with_features(nbest, weights, metrics, corpus, normalize, execution)
    if metrics and not weights:
        weights = {name: [0.0] * size for name, size in nbest.layout.sizes.items()}
        weights |= {added.name: [1 if added.higher_is_better else -1] for added in metrics}
    vector = linear.weight_vector(weights, nbest.layout) if weights else None
    choices = []
    for pool in nbest:
        choices.append(linear.best_candidate(pool, vector))
        progress("Reranking", len(choices), len(nbest))
    selection = Selection(choices)
    if not corpus.references:
        return selection
    scores = score(selection.texts, corpus, metric, normalize=normalize, execution=execution)
    return replace(selection, scores=scores)


def oracle(
    candidates: Candidates,
    references: References | Corpus | None,
    metric: str | Metric = "bleu",
    sources: Texts | None = None,
    language: str | None = None,
    *,
    corpus_level: bool = False,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Selection:
    """For each segment, the candidate with the best segment score; the first on ties.

    Where a corpus score is no mean of those, `corpus_level` goes on to swap one candidate at a
    time while the corpus score improves.
    """
    nbest, corpus = as_nbest(candidates), as_corpus(references, sources=sources, language=language)
    check_segments(nbest, corpus)
    with PoolScorer(metric, corpus, normalize=normalize, execution=execution) as scorer:
        facts = inspected(scorer, [pool.texts[0] for pool in nbest])
        pools = scorer.statistics(lambda segment: nbest.pool(segment).texts, len(nbest))
    fitted, signature = scorer.metric, scorer.signature(**facts)
    picks = [int(np.argmax(scorer.sign * fitted.segment_scores(rows))) for rows in pools]
    if corpus_level:
        _climb(pools, picks, scorer)
    rows = np.array([pool[pick] for pool, pick in zip(pools, picks, strict=True)])
    scores = Scores(str(metric), signature, fitted, rows.sum(axis=0), rows)
    chosen = zip(nbest, picks, scores.segments, strict=True)
    return Selection([Choice(p.texts[at], at, value) for p, at, value in chosen], signature, scores)


def _climb(pools: Sequence[Array], picks: list[int], scorer: PoolScorer) -> None:
    has_changed = True
    while has_changed:
        has_changed = False
        totals = np.sum([pool[pick] for pool, pick in zip(pools, picks, strict=True)], axis=0)
        for segment, rows in enumerate(pools):
            swapped = totals + (rows - rows[picks[segment]])
            merits = scorer.sign * scorer.metric.reduce(swapped)
            best = int(merits.argmax())
            if merits[best] > merits[picks[segment]] + 1e-9:
                picks[segment], totals, has_changed = best, swapped[best], True
