from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.metrics.limits import too_much_work
from mtgauge.metrics.literature.paper_metric import SynonymMetric, f_score
from mtgauge.metrics.literature.parsed_metric import ParseComparison
from mtgauge.metrics.resources.parses import Parse, spelling
from mtgauge.scores import Array

_ORDERS = (1, 2, 3)
_RECALL_WEIGHT = 0.8
_FUNCTION_WORDS = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")
_FUNCTION_WEIGHT = 0.1
_SCALE = 1000  # makes every weight whole, and so every flow of an optimal vertex
_MOST_EDGES = 200_000
_EDGES_AT_ONCE = 5000


class _Network(NamedTuple):
    """Two bags of n-grams: their weights, and the pairs that are similar at all."""

    ours: Array
    theirs: Array
    edges: tuple[NDArray[Any], ...]
    similarities: Array


@dataclass(frozen=True, kw_only=True)
class TESLA(ParseComparison, SynonymMetric):
    """TESLA-M: the best matching of n-grams by lemmas, synonyms and part-of-speech tags."""

    name = "tesla"
    citation = "after Liu, Dahlmeier and Ng 2010"
    uses_stems = False
    our_choices = (
        "Tags and lemmas are the parser's, not OpenNLP's and WordNet's.",
        f"Function words are those with the universal tags {', '.join(_FUNCTION_WORDS)}.",
        "An order that neither side is long enough for is left out. Without words, a segment "
        "scores 100 if it equals the reference, and else 0.",
        "Of several references, the best counts.",
    )

    def compare(self, outputs: Sequence[Parse], references: Sequence[Sequence[Parse]]) -> Array:
        thesaurus = self.thesaurus
        senses = cache(
            lambda lemma: frozenset(thesaurus.senses(lemma).split() if thesaurus else ())
        )
        pairs = [(ours, r) for ours, own in zip(outputs, references, strict=True) for r in own]
        scores: list[float] = []
        waiting: list[tuple[Parse, Parse, list[_Network]]] = []
        edges = 0
        for number, (ours, theirs) in enumerate(pairs, 1):
            networks = _networks(_words(ours), _words(theirs), senses)
            waiting.append((ours, theirs, networks))
            edges += sum(len(network.similarities) for network in networks)
            if edges >= _EDGES_AT_ONCE or number == len(pairs):
                flows = iter(_best_flows([n for *_, networks in waiting for n in networks]))
                scores += [_score(h, r, [(n, next(flows)) for n in own]) for h, r, own in waiting]
                waiting, edges = [], 0
        starts = np.cumsum([0, *map(len, references[:-1])])
        return np.maximum.reduceat(np.array(scores), starts)


def _words(parse: Parse) -> Parse:
    return [word for word in parse if not word.is_punctuation]


def _windows(values: Array, order: int) -> Array:
    """Gather the entries of each n-gram's words, along every axis, as [offset, n-gram, ...]."""
    counts = [max(size - order + 1, 0) for size in values.shape]
    return np.array([values[tuple(slice(n, n + c) for c in counts)] for n in range(order)])


def _networks(
    ours: Parse, theirs: Parse, senses: Callable[[str], frozenset[str]]
) -> list[_Network]:
    """Make a flow network for each order that either side is long enough for."""
    goals = [(word.lemma, word.tag, senses(word.lemma)) for word in theirs]
    similar = np.zeros((len(ours), len(theirs)))
    for row, word in zip(similar, ours, strict=True):
        own = senses(word.lemma)
        row[:] = [
            1 if lemma == word.lemma else ((tag == word.tag) + (not own.isdisjoint(others))) / 2
            for lemma, tag, others in goals
        ]
    weights = [
        np.array([_FUNCTION_WEIGHT if word.upos in _FUNCTION_WORDS else 1.0 for word in side])
        for side in (ours, theirs)
    ]
    networks = []
    for order in _ORDERS[: max(similar.shape)]:
        windows = _windows(similar, order)
        edges = np.nonzero(windows.all(axis=0))
        if len(edges[0]) > _MOST_EDGES:
            raise too_much_work(TESLA.name, " ".join(word.form for word in ours), _MOST_EDGES)
        bag, goal = (np.rint(_SCALE * _windows(side, order).prod(axis=0)) for side in weights)
        networks.append(_Network(bag, goal, edges, windows.mean(axis=0)[edges]))
    return networks


def _best_flows(networks: Sequence[_Network]) -> Array:
    """Find the largest sum of similarity times flow in each network.

    One linear programme solves them all, which saves setting up many.
    """
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    sizes = [len(network.similarities) for network in networks]
    if not any(sizes):
        return np.zeros(len(networks))
    bags = [bag for network in networks for bag in (network.ours, network.theirs)]
    starts = np.cumsum([0, *map(len, bags)])
    ends = [starts[2 * n + side] + w.edges[side] for side in (0, 1) for n, w in enumerate(networks)]
    cells = np.concatenate(ends), np.tile(np.arange(sum(sizes)), 2)
    loads = coo_array((np.ones(2 * sum(sizes)), cells), shape=(starts[-1], sum(sizes)))
    gains = np.concatenate([network.similarities for network in networks])
    flows = np.rint(linprog(-gains, loads, np.concatenate(bags), method="highs-ds").x)
    owners = np.repeat(np.arange(len(networks)), sizes)
    return np.round(np.bincount(owners, gains * flows, len(networks)), 6)


def _score(ours: Parse, theirs: Parse, flows: Sequence[tuple[_Network, float]]) -> float:
    if not flows:
        return float(spelling(ours) == spelling(theirs))
    tags = [[word.tag for word in _words(side)] for side in (ours, theirs)]
    scores = []
    for order, (network, flow) in enumerate(flows, 1):
        by_tags = _bag(tags[0], network.ours, order) & _bag(tags[1], network.theirs, order)
        total, goal = max(network.ours.sum(), 1), max(network.theirs.sum(), 1)
        scores += [f_score(s / total, s / goal, _RECALL_WEIGHT) for s in (flow, by_tags.total())]
    return sum(scores) / len(scores)


def _bag(tags: Sequence[str], weights: Array, order: int) -> Counter[tuple[str, ...]]:
    bag: Counter[tuple[str, ...]] = Counter()
    for start, weight in enumerate(weights.tolist()):
        bag[tuple(tags[start : start + order])] += weight
    return bag
