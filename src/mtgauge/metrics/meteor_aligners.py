"""The aligners of METEOR's older variants. Both match single words, one stage after another."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import groupby, product

from mtgauge.metrics.limits import Budget
from mtgauge.text.links import EXACT, STEM, SYNONYM, Link, places_of

Pair = tuple[int, int]
"""Positions in the hypothesis and in the reference."""

_BEAM = 100
_MOST_COMBINATIONS = 20_000
_STEPS = 50_000_000
_STEPS_A_CHOICE = 40  # making and sorting one takes as long as that many comparisons


def align_as_nltk(
    hypothesis: Sequence[str],
    reference: Sequence[str],
    stem: Callable[[str], str] | None,
    synonyms: Callable[[str], Collection[str]] | None,
) -> list[Link]:
    """Align as NLTK does: from the last word backwards, each takes the last free one that fits."""
    ours, theirs = dict(enumerate(hypothesis)), dict(enumerate(reference))
    links = []

    def match(stage: int, fitting: Callable[[str], Collection[str]] | None = None) -> None:
        free: dict[str, list[int]] = {}
        for j, word in theirs.items():
            free.setdefault(word, []).append(j)
        for i, word in reversed(list(ours.items())):
            if fitting and (others := [w for w in free.keys() & fitting(word) if free[w]]):
                word = max(others, key=lambda other: free[other][-1])
            if free.get(word):
                j = free[word].pop()
                links.append((j, 1, i, 1, stage))
                del ours[i], theirs[j]

    match(EXACT)
    if stem:  # The words stay stemmed, so the next stage misses many synonyms.
        ours, theirs = ({n: stem(word) for n, word in side.items()} for side in (ours, theirs))
        match(STEM)
    if synonyms and theirs:
        match(SYNONYM, synonyms)
    return sorted(links)


def align_as_2005(
    hypothesis: Sequence[str], reference: Sequence[str], inexact: Sequence[Link]
) -> list[Link]:
    """Align in stages, each of which takes a largest matching with the fewest crossings."""
    budget = Budget("meteor", hypothesis, _STEPS)
    places = places_of(reference)
    budget.spend(_STEPS_A_CHOICE * sum(len(places.get(word, ())) for word in hypothesis))
    budget.spend(_STEPS_A_CHOICE * len(inexact))
    edges = {i: set(places[word]) for i, word in enumerate(hypothesis) if word in places}
    stages = dict.fromkeys(_least_crossed(edges, [], budget), EXACT)
    for stage, links in groupby(inexact, key=lambda link: link[4]):
        used, taken = {i for i, _ in stages}, {j for _, j in stages}
        edges = {}
        for j, _, i, _, _ in links:
            if i not in used and j not in taken:
                edges.setdefault(i, set()).add(j)
        stages |= dict.fromkeys(_least_crossed(edges, list(stages), budget), stage)
    return sorted((j, 1, i, 1, stage) for (i, j), stage in stages.items())


def _least_crossed(edges: dict[int, set[int]], earlier: list[Pair], budget: Budget) -> list[Pair]:
    """Find a largest matching with the fewest crossings.

    It is a beam search, which is exact unless a segment has many repeated words.
    """
    groups = list(_connected_groups(edges))
    certain = [
        pair
        for ours, theirs in groups
        if len(ours) == len(theirs) and _is_complete(ours, theirs, edges)
        for pair in zip(ours, theirs, strict=True)
    ]
    fixed = earlier + certain
    crossings_of_fixed = cache(lambda pair: _crossings([pair], fixed))
    beam: list[tuple[int, list[Pair]]] = [(0, [])]

    def advance(options_after: Callable[[list[Pair]], Sequence[list[Pair]]]) -> None:
        grown = []
        for crossings, chosen in beam:
            options = options_after(chosen)
            budget.spend(sum(map(len, options)) * (len(chosen) + _STEPS_A_CHOICE))
            for pairs in options:
                added = sum(map(crossings_of_fixed, pairs)) + _crossings(pairs, chosen)
                grown.append((crossings + added, chosen + pairs))
        beam[:] = sorted(grown)[:_BEAM]

    for ours, theirs in groups:
        if not _is_complete(ours, theirs, edges):
            advance(_always(_largest_matchings(ours, edges)))
        elif len(ours) != len(theirs):
            for step in range(min(len(ours), len(theirs))):
                advance(_next_in_order(ours, theirs, step))
    return certain + beam[0][1]


def _connected_groups(edges: dict[int, set[int]]) -> Iterator[tuple[list[int], list[int]]]:
    """The groups of positions, on both sides, that compete with each other."""
    groups: list[tuple[list[int], set[int]]] = []
    seen: set[int] = set()
    for i, partners in edges.items():
        ours, theirs = [i], set(partners)
        if not seen.isdisjoint(partners):
            for group in [group for group in groups if not group[1].isdisjoint(partners)]:
                groups.remove(group)
                ours, theirs = ours + group[0], theirs | group[1]
        groups.append((ours, theirs))
        seen |= partners
    return ((sorted(ours), sorted(theirs)) for ours, theirs in groups)


def _is_complete(ours: list[int], theirs: list[int], edges: dict[int, set[int]]) -> bool:
    return all(len(edges[i]) == len(theirs) for i in ours)


def _always(options: list[list[Pair]]) -> Callable[[list[Pair]], list[list[Pair]]]:
    return lambda _: options


def _next_in_order(
    ours: list[int], theirs: list[int], step: int
) -> Callable[[list[Pair]], list[list[Pair]]]:
    """Offer the next pairs among words that all match each other. Crossing never gains there."""
    spare = abs(len(ours) - len(theirs))
    reach = range(step, step + spare + 1)
    pairs = [
        (ours[step], theirs[n]) if len(ours) < len(theirs) else (ours[n], theirs[step])
        for n in reach
    ]
    return lambda chosen: [
        [(i, j)] for i, j in pairs if step == 0 or (i > chosen[-1][0] and j > chosen[-1][1])
    ]


def _largest_matchings(ours: list[int], edges: dict[int, set[int]]) -> list[list[Pair]]:
    """List all the largest matchings, or only one if there are too many ways to try."""
    choices = [[*((i, j) for j in sorted(edges[i])), None] for i in ours]
    if math.prod(map(len, choices)) > _MOST_COMBINATIONS:
        return [_a_largest_matching(ours, edges)]
    ways = (list(filter(None, way)) for way in product(*choices))
    matchings = [pairs for pairs in ways if len({j for _, j in pairs}) == len(pairs)]
    size = max(map(len, matchings))
    return [pairs for pairs in matchings if len(pairs) == size]


def _a_largest_matching(ours: list[int], edges: dict[int, set[int]]) -> list[Pair]:
    """Find the largest matching that moves the words least."""
    from scipy.optimize import linear_sum_assignment

    theirs = sorted({j for i in ours for j in edges[i]})
    no_edge = len(ours) * max(ours[-1], theirs[-1], 1) ** 2 + 1
    costs = [[(i - j) ** 2 if j in edges[i] else no_edge for j in theirs] for i in ours]
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return [(ours[a], theirs[b]) for a, b in pairs if theirs[b] in edges[ours[a]]]


def _crossings(pairs: list[Pair], others: list[Pair]) -> int:
    return len(
        [a for n, (i, j) in enumerate(pairs) for a, b in others + pairs[:n] if (i < a) != (j < b)]
    )
