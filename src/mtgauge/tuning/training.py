"""Tuning the weights of a fixed list."""

from collections.abc import Sequence

import numpy as np

from mtgauge.corpus import Corpus, References, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric
from mtgauge.scores import Array
from mtgauge.scoring import Execution, as_corpus
from mtgauge.scoring.pools import PoolScorer
from mtgauge.smt.features import Features
from mtgauge.stats.ranks import DEFAULT_SEED
from mtgauge.tuning import reranking
from mtgauge.tuning.lists import Candidates, as_nbest, check_segments, inspect_references
from mtgauge.tuning.nbest import Pool
from mtgauge.tuning.search import DIRECTIONS, RESTARTS, Search, Tuned, fixed_mask


def tune(
    candidates: Candidates,
    references: References | Corpus | None,
    metric: str | Metric = "bleu",
    sources: Texts | None = None,
    language: str | None = None,
    *,
    weights: Features | None = None,
    features: Sequence[str | Metric] = (),
    fixed: Sequence[str] = (),
    held_out: float = 0,
    restarts: int = RESTARTS,
    directions: int = DIRECTIONS,
    seed: int = DEFAULT_SEED,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Tuned:
    """Find the weights whose choices from a list score best: minimum error rate training.

    The search starts from `weights`, or else from those that the list's scores imply, and also from
    `restarts` random points. Each round tries every feature, and `directions` random lines.
    `features` are reference-free metrics to add, and `fixed` names features that keep their
    weights. The share `held_out` of the segments is not tuned on, and is scored apart.
    """
    nbest, corpus = as_nbest(candidates), as_corpus(references, sources=sources, language=language)
    check_segments(nbest, corpus)
    scorer = PoolScorer(metric, corpus, normalize=normalize, execution=execution)
    search = Search(scorer, len(nbest), held_out, restarts, directions, seed, execution)
    weights, metrics = reranking.check_weights(weights), reranking.feature_metrics(features)
    nbest = reranking.with_features(nbest, weights, metrics, corpus, normalize, execution)
    if not nbest.layout.width:
        raise InputError(
            f"There are no features in {nbest.name}, so no weights to tune. Give a list in Moses's "
            "format or JSON Lines that has them, or add a metric with --feature."
        )
    pools, mask = list(nbest), fixed_mask(fixed, nbest.layout)
    facts = inspect_references(scorer, [pool.texts[0] for pool in pools])
    with scorer:
        statistics = scorer.statistics(lambda segment: pools[segment].texts, len(pools))

    def rows_under(vector: Array | None) -> Array:
        picks = (reranking.best_candidate(pool, vector).position for pool in pools)
        return np.array([rows[pick] for rows, pick in zip(statistics, picks, strict=True)])

    given = reranking.weight_vector(weights, nbest.layout) if weights else None
    start = _implied_weights([pools[n] for n in search.tuned_on]) if given is None else given
    tuned_on = [(pools[n].features, statistics[n]) for n in search.tuned_on]
    best = search.optimize(tuned_on, start, mask)
    result = search.result(rows_under(given), rows_under(best), nbest.layout, best, facts)
    if scorer.sign * result.after < scorer.sign * result.before:
        warn(
            "No weights were found that do as well as the list's own order, which may rest on "
            "more than its features. Keep that order, or add the list's score: --weight score=1."
        )
    return result


def _implied_weights(pools: Sequence[Pool]) -> Array:
    """The weights that best explain the list's own scores, by least squares; 1 without scores."""
    scored = [(pool.features, pool.scores) for pool in pools if pool.scores is not None]
    if not scored:
        return np.ones(pools[0].features.shape[1])
    features = np.vstack([rows - rows[0] for rows, _ in scored])
    scores = np.concatenate([values - values[0] for _, values in scored])
    return np.asarray(np.linalg.lstsq(features, scores, rcond=None)[0], dtype=float)
