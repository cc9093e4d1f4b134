"""From each pair's comparison to the figures over all pairs."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np

from mtgauge.comparison import Comparison
from mtgauge.comparison.combined import COMBINED, autorank
from mtgauge.comparison.ranking import RankedPair, Ranking
from mtgauge.comparison.verdict import main_evidence
from mtgauge.leaderboards.results import Leaderboard, Overall, PairResult, Regression
from mtgauge.leaderboards.verdict import verdict
from mtgauge.spec import parse_spec, without_facts
from mtgauge.stats.ranks import holm


def pair_result(language: str | None, comparison: Comparison) -> PairResult:
    if not comparison.comparisons:
        return PairResult(language, comparison.verdict, warnings=comparison.warnings)
    main = main_evidence(comparison.evidence)
    return PairResult(
        language,
        comparison.verdict,
        comparison.comparisons,
        autorank({name: own for name, own in comparison.scores.items() if name != COMBINED}),
        main=main.ranking,
        measure=main.name,
        is_overlap=all(measure.is_overlap for measure in comparison.evidence),
        method=comparison.method,
        audit=comparison.audit,
        checkpoints=comparison.checkpoints,
        warnings=comparison.warnings,
    )


def summarize(pairs: Sequence[PairResult], warnings: Sequence[str]) -> Leaderboard:
    method = next((pair.method for pair in pairs if pair.method and pair.method.baseline), None)
    baseline = method.baseline if method else None
    overall = _overall(pairs)
    regressions = list(_regressions(pairs, baseline, method.alpha)) if method and baseline else []
    words = verdict(pairs, overall, baseline, regressions)
    return Leaderboard(words, pairs, overall, baseline, regressions, warnings)


def _overall(pairs: Sequence[PairResult]) -> list[Overall]:
    systems = list(dict.fromkeys(name for pair in pairs for name in pair.systems))
    compared = [pair.main for pair in pairs if pair.main and len(pair.systems) > 1]
    ranks = [_ranks(ranking, systems) for ranking in compared]
    means = _means([pair for pair in pairs if pair.main])
    records = [
        Overall(
            name,
            languages=sum(name in pair.systems for pair in pairs),
            wins=sum(name in ranking.leaders for ranking in compared),
            clear_wins=sum(list(ranking.top) == [name] for ranking in compared),
            top_groups=sum(name in ranking.top for ranking in compared),
            mean_rank=fmean(own[name] for own in ranks) if ranks else None,
            means={metric: own[name] for metric, own in means.items() if name in own},
        )
        for name in systems
    ]
    return sorted(records, key=lambda own: (own.mean_rank or 0, -own.wins))


def _ranks(ranking: Ranking, systems: Sequence[str]) -> dict[str, float]:
    """Give each system its place. Ties share theirs, and those that skip the pair tie for last."""
    tied: dict[object, list[str]] = {}
    for standing in ranking.systems:
        tied.setdefault((standing.score, standing.adjusted), []).append(standing.system)
    entered = {standing.system for standing in ranking.systems}
    ranks: dict[str, float] = {}
    for group in [*tied.values(), [name for name in systems if name not in entered]]:
        ranks |= dict.fromkeys(group, len(ranks) + (len(group) + 1) / 2)
    return ranks


def _means(pairs: Sequence[PairResult]) -> dict[str, dict[str, float]]:
    """Average each metric that has the same options in all pairs, such as one tokeniser.

    People's scores are left out, as each language has other raters; so are scaled ones.
    """
    by_metric: dict[str, list[Ranking]] = {}
    for ranking in (ranking for pair in pairs for ranking in pair.comparisons):
        if ranking.metric != COMBINED and not ranking.is_human:
            by_metric.setdefault(ranking.metric, []).append(ranking)
    means = {}
    for metric, rankings in by_metric.items():
        if len(rankings) == len(pairs) and len({_scale_of(own) for own in rankings}) == 1:
            scores = [{s.system: s.score for s in own.systems} for own in rankings]
            everywhere = [name for name in scores[0] if all(name in own for own in scores)]
            means[metric] = {name: fmean(own[name] for own in scores) for name in everywhere}
    return means


def _scale_of(ranking: Ranking) -> tuple[object, ...]:
    """Give what must be equal for scores to be averaged: the options and the references' number."""
    references = parse_spec(ranking.signature).facts.get("references")
    return without_facts(ranking.signature), ranking.higher_is_better, references


def _regressions(pairs: Sequence[PairResult], baseline: str, alpha: float) -> Iterator[Regression]:
    """Find the losses to the baseline. Under each metric, all pairs are one family of tests.

    A margin needs no such correction: it must be shown in every pair, which is strict enough.
    """
    tested = [pair for pair in pairs if baseline in pair.systems]
    families: dict[str, list[tuple[PairResult, Ranking, RankedPair]]] = {}
    for pair in tested:
        for ranking in pair.comparisons:
            families.setdefault(ranking.label, []).extend((pair, ranking, p) for p in ranking.pairs)
    for label, family in families.items():
        adjusted = holm(np.array([test.p for *_, test in family])).tolist()
        for (pair, ranking, test), p in zip(family, adjusted, strict=True):
            place = f"In {pair.name}, by {label}, {test.a}"
            if test.no_worse is False:
                message = f"{place} may be worse than {baseline} by {ranking.margin:g} or more."
                yield Regression(pair.language, test.a, label, test.p_no_worse, message)
            elif not test.no_worse and test.winner == baseline and p <= alpha:
                message = f"{place} is significantly worse than {baseline}."
                yield Regression(pair.language, test.a, label, p, message)
    for name in dict.fromkeys(name for pair in pairs for name in pair.systems):
        for pair in (pair for pair in tested if name not in pair.systems):
            message = f"{name} has no result for {pair.name}, as {baseline} has."
            yield Regression(pair.language, name, None, None, message)
