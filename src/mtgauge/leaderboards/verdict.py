"""A leaderboard in words: which system to use where, and whether one will do for all."""

from collections.abc import Iterable, Sequence
from functools import partial

from mtgauge.comparison.verdict import ONLY_OVERLAP, list_names
from mtgauge.leaderboards.results import Overall, PairResult, Regression
from mtgauge.phrases import format_count, join_names, name_winners

_MOST_NAMED = 8
_names = partial(list_names, most=_MOST_NAMED)


def verdict(
    pairs: Sequence[PairResult],
    overall: Sequence[Overall],
    baseline: str | None,
    regressions: Sequence[Regression],
) -> str:
    compared = [pair for pair in pairs if len(pair.systems) > 1]
    if len(pairs) == 1:
        return " ".join([pairs[0].verdict, *(f"{own}." for own in _failing_winners(pairs))])
    if not compared:
        return "No language pair has two ranked systems, so there is nothing to compare."
    measures = list(dict.fromkeys(pair.measure for pair in compared))
    by = f"By {join_names(measures, most=3, last='or')}"
    if len(measures) > 1:
        by += ", as each pair has"
    if baseline is None:
        sentences = [*_choice(by, compared, overall), *_earliest(compared)]
    else:
        sentences = _against(baseline, compared, regressions)
    return " ".join(f"{sentence}." for sentence in [*sentences, *_cautions(pairs, compared)])


def _choice(by: str, compared: Sequence[PairResult], overall: Sequence[Overall]) -> list[str]:
    count = len(compared)
    every = "both pairs" if count == 2 else f"all {count} pairs" if count > 1 else compared[0].name
    leads = _by_winner(compared)
    clear = [pair for pair in compared if pair.main and len(pair.main.top) == 1]
    for_all = [own.system for own in overall if own.top_groups == count]
    if not any(test.winner for pair in compared if pair.main for test in pair.main.pairs):
        return [
            f"{by}, no difference is significant in any pair, so there is no clear winner",
            f"The best scores, which may be chance, are those of {_where(leads, 'in')}",
        ]
    if for_all and len(clear) == count:
        return [f"{by}, {for_all[0]} is the best system in {every}, so one will do for all"]
    if for_all:
        first = f"{by}, one system will do for all: {_names(for_all)} "
        first += f"{'is' if len(for_all) == 1 else 'are'} in the top group in {every}"
        second = f"The best scores are those of {_where(leads, 'in')}"
    else:
        first = f"{by}, no system will do for all, as none is in the top group in {every}"
        second = f"Use {_where(_by_winner(compared, 'or'), 'for')}"
        few = _fewest_systems(compared, overall)
        if len(few) < len({pair.systems[0] for pair in compared}):
            second += f". To keep fewer, {_names(few)} together are in every top group"
    if len(clear) == count:
        return [first, second, "Each is significantly better there than every other system"]
    if clear:
        winners = _where(_by_winner(clear), "in")
        return [first, second, f"Significantly ahead of all others: {winners}"]
    return [first, second, "In no pair is one system significantly ahead of all others"]


def _fewest_systems(compared: Sequence[PairResult], overall: Sequence[Overall]) -> list[str]:
    """Choose few systems, so that each pair's top group has one of them."""
    tops = [list(pair.main.top) for pair in compared if pair.main]
    chosen = {top[0] for top in tops if len(top) == 1}
    while left := [top for top in tops if chosen.isdisjoint(top)]:
        chosen.add(
            max(
                (own.system for own in overall),
                key=lambda name: (sum(name in t for t in left), sum(name == t[0] for t in left)),
            )
        )
    return [own.system for own in overall if own.system in chosen]


def _earliest(compared: Sequence[PairResult]) -> list[str]:
    curves = [pair.checkpoints for pair in compared if pair.checkpoints]
    if len(curves) < len(compared):
        return []
    everywhere = [name for name in curves[0].as_good if all(name in c.as_good for c in curves)]
    if not everywhere:
        return ["Every checkpoint is significantly worse than the best one in some pair"]
    return [
        f"{everywhere[0]} is the earliest checkpoint that is in no pair significantly worse than "
        "the best"
    ]


def _against(
    baseline: str, compared: Sequence[PairResult], regressions: Sequence[Regression]
) -> list[str]:
    tested = [pair for pair in compared if baseline in pair.systems]
    margins = any(ranking.margin for pair in tested for ranking in pair.comparisons)
    worse: dict[str, dict[str, None]] = {}
    absent: dict[str, list[str]] = {}
    for own in regressions:
        if own.metric is None:
            absent.setdefault(own.system, []).append(str(own.language))
        else:
            worse.setdefault(own.system, {})[str(own.language)] = None
    count = format_count(len(tested), "pair")
    if worse:
        how = "not shown to be within the margin of" if margins else "significantly worse than"
        where = _where({name: list(own) for name, own in worse.items()}, "in")
        sentences = [f"With the correction over {count}, these are {how} {baseline}: {where}"]
    elif margins:
        sentences = [f"In {count}, no system is worse than {baseline} by as much as the margin"]
    else:
        sentences = [
            f"With the correction over {count}, no system is significantly worse than {baseline}"
        ]
    gains = _by_system(
        (test.a, pair)
        for pair in tested
        if pair.main
        for test in pair.main.pairs
        if test.winner == test.a
    )
    if gains:
        sentences += [f"Significantly better, with each pair by itself: {_where(gains, 'in')}"]
    if absent:
        sentences += [f"There is no result of {_where(absent, 'for')}"]
    return sentences


def _cautions(pairs: Sequence[PairResult], compared: Sequence[PairResult]) -> list[str]:
    sentences = _failing_winners(compared)
    dissent = _by_system(
        (name_winners(first), pair)
        for pair in compared
        if pair.main and not pair.main.is_human and pair.method and not pair.method.baseline
        for first in [[n for n, own in pair.autorank.items() if own == min(pair.autorank.values())]]
        if first and set(first).isdisjoint(pair.main.top)
    )
    if dissent:
        sentences += [
            f"The metrics together, though, put first {_where(dissent, 'in')}; --combine ranks so"
        ]
    tainted = _by_system(
        (name, pair)
        for pair in compared
        for finding in pair.audit
        if finding.kind == "reference_from_system"
        for name in finding.systems
    )
    if tainted:
        sentences += [
            f"The reference looks post-edited from {_where(tainted, 'in')}, which favours it"
        ]
    if shifted := [p.name for p in compared if any(f.kind == "shifted_lines" for f in p.audit)]:
        sentences += [f"Lines look shifted in {_names(shifted)}; mend them and compare again"]
    if others := [pair.name for pair in pairs if pair not in compared]:
        sentences += [f"Nothing could be compared in {_names(others)}"]
    if all(pair.is_overlap for pair in compared):
        sentences += [f"This {ONLY_OVERLAP}"]
    return sentences


def _failing_winners(pairs: Sequence[PairResult]) -> list[str]:
    """Say where a system with the best score fails a check or its scorecard."""
    failing = _by_system(
        (own.system, pair)
        for pair in pairs
        for own in pair.acceptance
        if pair.main and own.system in pair.main.leaders and not own.passed
    )
    return [f"Despite the best score, these do not pass: {_where(failing, 'in')}"] * bool(failing)


def _by_winner(pairs: Sequence[PairResult], last: str = "and") -> dict[str, list[str]]:
    return _by_system((name_winners(pair.main.leaders, last), pair) for pair in pairs if pair.main)


def _by_system(uses: Iterable[tuple[str, PairResult]]) -> dict[str, list[str]]:
    """Gather the languages of each system, the one with most first."""
    groups: dict[str, list[str]] = {}
    for name, pair in uses:
        groups.setdefault(name, []).append(pair.name)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _where(languages: dict[str, list[str]], preposition: str) -> str:
    clauses = [f"{name} {preposition} {_names(own)}" for name, own in languages.items()]
    if len(clauses) > _MOST_NAMED:
        clauses[_MOST_NAMED - 1 :] = [f"{len(clauses) - _MOST_NAMED + 1} more, as the table shows"]
    return "; ".join(clauses)
