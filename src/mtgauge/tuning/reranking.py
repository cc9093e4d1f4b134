"""The log-linear model over a list, and choosing by it or with the references in hand."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtgauge.corpus import Corpus, References, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.metric import Metric
from mtgauge.phrases import format_count, join_names
from mtgauge.registry import get_metric
from mtgauge.scores import Array, Scores
from mtgauge.scoring import Execution, as_corpus, score
from mtgauge.scoring.pools import PoolScorer
from mtgauge.smt.features import UNNAMED, Features, Layout, features_from_json
from mtgauge.smt.moses_ini import UNKNOWN_WORDS
from mtgauge.tuning.lists import (
    Candidates,
    Choice,
    Selection,
    as_nbest,
    check_segments,
    inspect_references,
)
from mtgauge.tuning.nbest import NBest, Pool

SCORE = "score"  # the list's own total, as a feature


def check_weights(weights: Features | None) -> dict[str, list[float]]:
    try:
        return features_from_json({} if weights is None else weights)
    except InputError as error:
        raise InputError(f"In the weights, {error}") from None


def with_features(
    nbest: NBest,
    weights: Features,
    metrics: Sequence[Metric],
    corpus: Corpus,
    normalize: str | None,
    execution: Execution | None,
) -> NBest:
    """Add each metric's score as a feature, and the list's own if it is weighted or alone."""
    sizes = dict(nbest.layout.sizes)
    has_scores = nbest.pool(0).scores is not None
    adds_score = has_scores and SCORE not in sizes and (SCORE in weights or not sizes)
    for name in [*[SCORE] * adds_score, *(metric.name for metric in metrics)]:
        if name in sizes:
            raise InputError(f"Two features would be named {name}. Leave one of them out.")
        sizes[name] = 1
    if weights:  # a mistyped name fails before any model has run
        weight_vector(weights, Layout(sizes))
    unreferenced = Corpus(sources=corpus.sources)
    unreferenced.language = corpus.language
    columns = [_estimates(nbest, m, unreferenced, normalize, execution) for m in metrics]

    def pool(segment: int) -> Pool:
        texts, features, scores = nbest.pool(segment)
        own = [scores] if adds_score and scores is not None else []
        return Pool(
            texts, np.column_stack([features, *own, *(c[segment] for c in columns)]), scores
        )

    return replace(nbest, pool=pool, layout=Layout(sizes))


def feature_metrics(specs: Sequence[str | Metric]) -> list[Metric]:
    metrics = [get_metric(spec) for spec in ([specs] if isinstance(specs, str) else specs)]
    for metric in metrics:
        if "reference" in metric.inputs():
            raise InputError(
                f"{metric.name} needs a reference, so it cannot be a feature. Use a metric that "
                "does without, such as comet-qe."
            )
    return metrics


def weight_vector(weights: Features, layout: Layout) -> Array:
    """Put the weights in the layout's order. A feature without one gets 0, and a warning."""
    if UNNAMED in weights and UNNAMED not in layout.sizes:
        if len(bare := weights[UNNAMED]) != layout.width:
            raise InputError(
                f"There are {format_count(len(bare), 'weight')} without names for {layout.width} "
                f"values of features. Give weights for {layout}."
            )
        weights = {**layout.grouped(bare), **{k: v for k, v in weights.items() if k != UNNAMED}}
    for name, values in weights.items():
        if name.startswith(UNKNOWN_WORDS) and name not in layout.sizes:
            warn(f"The weight of {name} is not used: Moses leaves that feature out of its lists.")
        elif len(values) != (size := layout.sizes.get(name)):
            has = "is no feature" if size is None else f"has {format_count(size, 'value')}"
            raise InputError(
                f"{name} {has}, but was given {format_count(len(values), 'weight')}. The features, "
                f"with their numbers of values, are: {layout}."
            )
    if (lacking := [name for name in layout.sizes if name not in weights]) and SCORE not in weights:
        warn(f"No weight is given for {join_names(lacking)}, so it is 0.")
    rows = (weights.get(name, [0.0] * size) for name, size in layout.sizes.items())
    return np.array([value for row in rows for value in row], dtype=float)


def best_candidate(pool: Pool, weights: Array | None) -> Choice:
    """Choose the highest under the weights, or else by the list's scores. The first wins a tie."""
    # A matrix product may round equal rows differently, and so break a tie at random.
    scores = pool.scores if weights is None else (pool.features * weights).sum(axis=1)
    if scores is None:
        return Choice(pool.texts[0], 0, None)
    best = int(scores.argmax())
    return Choice(pool.texts[best], best, float(scores[best]))


def _estimates(
    nbest: NBest, metric: Metric, corpus: Corpus, normalize: str | None, execution: Execution | None
) -> list[Array]:
    with PoolScorer(metric, corpus, normalize=normalize, execution=execution) as scorer:
        rows = scorer.statistics(lambda segment: nbest.pool(segment).texts, len(nbest))
        return list(map(scorer.metric.segment_scores, rows))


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
    """Choose each segment's candidate with the highest weighted sum of features.

    `weights` are by the features' names. `features` are reference-free metrics to add to the list's
    own. Without `weights` these metrics alone decide, and without both the list's own scores do.
    The first candidate wins a tie. With `references`, the result is scored by `metric`.
    """
    nbest, corpus = as_nbest(candidates), as_corpus(references, sources=sources, language=language)
    check_segments(nbest, corpus)
    weights, metrics = check_weights(weights), feature_metrics(features)
    nbest = with_features(nbest, weights, metrics, corpus, normalize, execution)
    if metrics and not weights:
        weights = {name: [0.0] * size for name, size in nbest.layout.sizes.items()}
        weights |= {added.name: [1 if added.higher_is_better else -1] for added in metrics}
    vector = weight_vector(weights, nbest.layout) if weights else None
    choices = []
    for pool in nbest:
        choices.append(best_candidate(pool, vector))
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
    """Choose each segment's candidate that scores best against the references.

    The first candidate wins a tie. A corpus score such as BLEU's is no mean of segment scores, so
    `corpus_level` goes on to swap one candidate at a time while the corpus score improves.
    """
    nbest, corpus = as_nbest(candidates), as_corpus(references, sources=sources, language=language)
    check_segments(nbest, corpus)
    with PoolScorer(metric, corpus, normalize=normalize, execution=execution) as scorer:
        facts = inspect_references(scorer, [pool.texts[0] for pool in nbest])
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
