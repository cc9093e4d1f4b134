"""The result of a comparison in plain words."""

import math
from collections.abc import Sequence

from mtgauge.comparison.ranking import Ranking
from mtgauge.phrases import (
    decimals_for,
    format_count,
    join_names,
    no_clear_winner,
    not_told_apart,
    only_system,
)
from mtgauge.stats.ranks import Method, Pair


def verdict(rankings: Sequence[Ranking], method: Method) -> str:
    """Say which system is best by the first metric, and whether each other metric agrees."""
    if not rankings:
        return "The systems are not ranked, as there is no reference or metric to score them by."
    main, *others = rankings
    if len(main.systems) == 1:
        return only_system(main.systems[0].system)
    if method.baseline is not None:
        return " ".join(_against_baseline(ranking, method.baseline) for ranking in rankings)
    return " ".join([_of_all_pairs(main), *(_second_opinion(other, main) for other in others)])


def _of_all_pairs(ranking: Ranking) -> str:
    top, runner_up = (standing.system for standing in ranking.systems[:2])
    rivals = _rivals(ranking)
    beaten = len(ranking.systems) - 1 - len(rivals)
    if not rivals:
        lead = _difference(ranking, ranking.pair(top, runner_up))
        if beaten == 1:
            return f"By {ranking.label}, {top} is significantly better than {runner_up}, by {lead}."
        return (
            f"By {ranking.label}, {top} is the best system: it is significantly better than "
            f"{'both' if beaten == 2 else f'all {beaten}'} others, and leads {runner_up} by {lead}."
        )
    closest = ranking.pair(top, rivals[0])
    if closest.delta == 0:
        standing = f"{top} has the same score as {rivals[0]}"
        standing += f", and {not_told_apart(rivals[1:])}" if rivals[1:] else ""
    else:
        standing = f"{top} scores best, but {not_told_apart(rivals)}"
        standing += f"; its lead of {_difference(ranking, closest)} over {rivals[0]} may be chance"
    if beaten:
        standing += f". It is significantly better than {format_count(beaten, 'other system')}"
    return no_clear_winner(ranking.label, standing)


def _second_opinion(ranking: Ranking, main: Ranking) -> str:
    favourite, top = main.systems[0].system, ranking.systems[0].system
    if len(ranking.systems) == 1:
        return f"By {ranking.label}, there is nothing to compare: only {top} has scores."
    if all(standing.system != favourite for standing in ranking.systems):
        return f"By {ranking.label}, {top} comes first, but {favourite} has no scores."
    if favourite not in ranking.leaders:
        is_clear = any(p.winner == top and p.b == favourite for p in ranking.pairs)
        margin = "significantly" if is_clear else "though not significantly"
        return f"By {ranking.label}, {top} comes first instead, {margin} ahead of {favourite}."
    if not _rivals(ranking):
        return f"By {ranking.label}, {top} is {'' if _rivals(main) else 'also '}the clear winner."
    if _rivals(main):
        return f"By {ranking.label}, there is no clear winner either."
    return f"By {ranking.label}, its lead over {join_names(_rivals(ranking))} is not significant."


def _against_baseline(ranking: Ranking, baseline: str) -> str:
    groups = {
        "significantly better than": [p.a for p in ranking.pairs if p.winner == p.a],
        "significantly worse than": [p.a for p in ranking.pairs if p.winner == baseline],
        "not significantly different from": [p.a for p in ranking.pairs if p.winner is None],
    }
    clauses = [
        f"{join_names(names)} {'is' if len(names) == 1 else 'are'} {relation} {baseline}"
        for relation, names in groups.items()
        if names
    ]
    return f"By {ranking.label}, {'; '.join(clauses) or 'there is nothing to compare'}."


def _rivals(ranking: Ranking) -> list[str]:
    """The systems that the first one does not beat significantly."""
    top = ranking.systems[0].system
    return [pair.b for pair in ranking.pairs if pair.a == top and pair.winner is None]


def _difference(ranking: Ranking, pair: Pair) -> str:
    decimals = decimals_for(standing.score for standing in ranking.systems)
    # A small p-value is often only the smallest that so many resamples can give.
    bound = math.ceil(1000 * pair.p_adjusted) / 1000
    relation = f"≤ {bound:.3f}" if pair.winner else f"= {pair.p_adjusted:.3f}"
    return f"{abs(pair.delta):.{decimals}f} (adjusted p {relation})"
