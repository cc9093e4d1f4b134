"""The log-linear model over a list: its features, and weights that fit them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.features import UNNAMED, Features, Layout, features_from_json
from mtgauge.formats.moses_ini import UNKNOWN_WORDS
from mtgauge.formats.nbest import NBest, Pool
from mtgauge.metric import Metric
from mtgauge.phrases import counted, listed
from mtgauge.registry import get_metric
from mtgauge.scores import Array
from mtgauge.scoring import Execution
from mtgauge.scoring.pools import PoolScorer
from mtgauge.tuning.lists import Choice

SCORE = "score"  # the list's own total, as a feature


def checked_weights(weights: Features | None) -> dict[str, list[float]]:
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
    """With the list's score, if it is weighted or all there is, and each metric's, as features."""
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
    """In the layout's order. A feature without a weight gets 0, and a warning."""
    if UNNAMED in weights and UNNAMED not in layout.sizes:
        if len(bare := weights[UNNAMED]) != layout.width:
            raise InputError(
                f"There are {counted(len(bare), 'weight')} without names for {layout.width} "
                f"values of features. Give weights for {layout}."
            )
        weights = {**layout.grouped(bare), **{k: v for k, v in weights.items() if k != UNNAMED}}
    for name, values in weights.items():
        if name.startswith(UNKNOWN_WORDS) and name not in layout.sizes:
            warn(f"The weight of {name} is not used: Moses leaves that feature out of its lists.")
        elif len(values) != (size := layout.sizes.get(name)):
            has = "is no feature" if size is None else f"has {counted(size, 'value')}"
            raise InputError(
                f"{name} {has}, but was given {counted(len(values), 'weight')}. The features, with "
                f"their numbers of values, are: {layout}."
            )
    if (lacking := [name for name in layout.sizes if name not in weights]) and SCORE not in weights:
        warn(f"No weight is given for {listed(lacking)}, so it is 0.")
    rows = (weights.get(name, [0.0] * size) for name, size in layout.sizes.items())
    return np.array([value for row in rows for value in row], dtype=float)


def best_candidate(pool: Pool, weights: Array | None) -> Choice:
    """The highest under the weights, or else by the list's own scores; the first on ties."""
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
