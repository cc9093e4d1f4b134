"""Tuning in turns with the decoder, whose lists show ever more of what new weights would choose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtgauge.corpus import Corpus, References, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.metric import Metric
from mtgauge.phrases import format_count
from mtgauge.scores import Array
from mtgauge.scoring import Execution, as_corpus
from mtgauge.scoring.pools import PoolScorer
from mtgauge.smt import Decoder, Translation
from mtgauge.smt.decoder import check_sentences
from mtgauge.stats.ranks import DEFAULT_SEED
from mtgauge.tuning.lists import inspect_references
from mtgauge.tuning.mert import Mask
from mtgauge.tuning.search import (
    LOOP_DIRECTIONS,
    LOOP_RESTARTS,
    Iteration,
    Search,
    Tuned,
    fixed_mask,
)


def tune_decoder(
    decoder: Decoder,
    references: References | Corpus,
    metric: str | Metric = "bleu",
    sources: Texts | None = None,
    language: str | None = None,
    *,
    nbest: int = 100,
    iterations: int = 15,
    fixed: Sequence[str] = (),
    held_out: float = 0,
    restarts: int = LOOP_RESTARTS,
    directions: int = LOOP_DIRECTIONS,
    seed: int = DEFAULT_SEED,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Tuned:
    """Tune a decoder's weights for a metric, by decoding and optimising in turns.

    Each turn adds `nbest` translations of each source to the lists. It ends when the lists or the
    weights stay the same, or after `iterations`. The result has the weights that decoded best, and
    all scores are of the decoder's own output. There are no `restarts` by default, as the lists say
    little about weights far from their own. The other arguments are as for `tune`.
    """
    corpus = as_corpus(references, sources=sources, language=language)
    if not corpus.sources:
        raise InputError("The decoder needs the source. Give it with -s (or sources=).")
    scorer = PoolScorer(metric, corpus, normalize=normalize, execution=execution)
    search = Search(scorer, len(corpus), held_out, restarts, directions, seed, execution)
    check_sentences(corpus.sources)
    configuration = decoder.configuration
    layout = configuration.layout
    mask = fixed_mask(
        [*fixed, *(f.name for f in configuration.features if not f.is_tuneable)], layout
    )
    start = np.array(layout.row(configuration.weights))
    with scorer:
        lists = _MergedLists(decoder, corpus.sources, scorer, search)
        best, history = _alternate(lists, search, start, mask, nbest, iterations)
        texts, before = lists.best_of_all(start)
        _, after = lists.best_of_all(best)
    result = search.result(before, after, layout, best, inspect_references(scorer, texts))
    return replace(result, iterations=history)


def _alternate(
    lists: "_MergedLists", search: Search, start: Array, fixed: Mask, nbest: int, iterations: int
) -> tuple[Array, list[Iteration]]:
    """Decode and optimise in turns, and return the best weights and the history.

    Each search starts from the weights that decoded best, so a bad turn only adds candidates.
    """
    best = weights = start
    history: list[Iteration] = []
    while True:
        known = lists.size
        score = search.score(lists.extend(weights, search.tuned_on, nbest))
        if all(search.sign * score > search.sign * earlier.score for earlier in history):
            best = weights
        history.append(Iteration(score, lists.size))
        if lists.size == known:
            break
        if len(history) > iterations:
            warn(
                f"The lists still grew after {format_count(iterations, 'iteration')}. More may "
                "help."
            )
            break
        weights = search.optimize(lists.pools(), best, fixed, len(history))
        if np.array_equal(weights, best):
            break
    return best, history


class _MergedLists:
    """The features and statistics of all that the decoder has offered for each segment."""

    def __init__(
        self, decoder: Decoder, sources: Sequence[str], scorer: PoolScorer, search: Search
    ) -> None:
        self._decoder, self._sources = decoder, sources
        self._scorer, self._workers = scorer, search.workers
        self._known: dict[int, dict[tuple[str, bytes], tuple[Array, Array]]] = {}

    @property
    def size(self) -> int:
        return sum(map(len, self._known.values()))

    def pools(self) -> list[tuple[Array, Array]]:
        return [
            (np.array([f for f, _ in known.values()]), np.array([s for _, s in known.values()]))
            for known in self._known.values()
        ]

    def extend(self, weights: Array, segments: Sequence[int], count: int) -> Array:
        """Add `count` candidates for each of the segments, and give the statistics of the best."""
        lists, statistics = self._decode(weights, segments, count)
        for segment, translations, rows in zip(segments, lists, statistics, strict=True):
            known = self._known.setdefault(segment, {})
            for translation, row in zip(translations, rows, strict=True):
                features = translation.vector.round(9)  # the order of a sum makes nothing new
                known.setdefault((translation.text, features.tobytes()), (features, row))
        return np.array([rows[0] for rows in statistics])

    def best_of_all(self, weights: Array) -> tuple[list[str], Array]:
        """Decode every segment, and give the best texts and statistics without keeping them."""
        lists, statistics = self._decode(weights, range(len(self._sources)), 1)
        return [best.text for [best] in lists], np.vstack(statistics)

    def _decode(
        self, weights: Array, segments: Sequence[int], count: int
    ) -> tuple[list[list[Translation]], list[Array]]:
        decoder = self._decoder.with_weights(
            self._decoder.configuration.layout.grouped(weights.tolist())
        )
        sentences = [self._sources[segment] for segment in segments]
        with recorded_warnings(pass_on=False):  # the whole source has had them
            lists = list(decoder.decode(sentences, count, distinct=True, workers=self._workers))
        texts = {n: [t.text for t in found] for n, found in zip(segments, lists, strict=True)}
        rows = self._scorer.statistics(lambda segment: texts.get(segment, []), len(self._sources))
        return lists, [pool for pool in rows if len(pool)]
