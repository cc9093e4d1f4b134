"""Checks of whether the outcome depends on the user's choice of metric, reference or unit."""

from collections.abc import Mapping, Sequence

from mtgauge.comparison.ranking import Ranking
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.metric import Metric, asks_server
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Scores
from mtgauge.scoring import score_systems
from mtgauge.scoring.execution import Execution
from mtgauge.spec import parse_spec
from mtgauge.stats.ranks import Method
from mtgauge.stats.significance import smallest_p


def check_metrics_agree(rankings: Sequence[Ranking]) -> None:
    """Warn if the metrics have different winners. One that did not score them all is ignored."""
    leading = {name for ranking in rankings for name in ranking.leaders}
    complete = [r for r in rankings if leading <= {standing.system for standing in r.systems}]
    leaders = {ranking.label: ranking.leaders for ranking in complete}
    if _differ(leaders):
        warn(f"The winner changes with the metric: {_who_leads(leaders, 'by')}.")


def check_references_agree(
    by_system: Mapping[str, Scores],
    systems: Mapping[str, Sequence[str]],
    corpus: Corpus,
    execution: Execution | None,
) -> None:
    """Warn if the winner changes with the reference. Those that lack segments are not tried."""
    first = next(iter(by_system.values()))
    metric = first.reduction
    if not isinstance(metric, Metric) or "reference" not in metric.inputs():
        return
    if len(corpus.references) < 2 or len(systems) < 2 or asks_server(metric):
        return
    form = parse_spec(first.signature).facts["normalize"]
    leaders = {"all together": _leaders(by_system)}
    for name in [name for name, column in corpus.references.items() if None not in column]:
        part = corpus.with_only_reference(name)
        try:
            with recorded_warnings(pass_on=False):  # they have all been given already
                [alone] = score_systems(
                    systems, part, [metric], normalize=form, segments=False, execution=execution
                ).values()
        except InputError:  # the metric needs several references
            return
        leaders[name] = _leaders(alone)
    if _differ(leaders):
        winners = _who_leads(leaders, "against")
        warn(f"By {first.label}, the winner changes with the reference: {winners}.")


def check_gate_can_fail(rankings: Sequence[Ranking], method: Method, segments: int) -> None:
    """Refuse a regression gate whose documents are too few for any difference to be significant."""
    for ranking in rankings:
        pairs, sign = len(ranking.pairs), 1 if ranking.higher_is_better else -1
        has_too_few_units = (
            smallest_p(segments) * pairs <= method.alpha < smallest_p(ranking.units) * pairs
        )
        worse = [pair.a for pair in ranking.pairs if sign * pair.delta < 0]
        if has_too_few_units and worse and ranking.margin is None and method.unit == "document":
            raise InputError(
                f"{worse[0]} scores worse than {method.baseline} by {ranking.label}, but with "
                f"{format_count(ranking.units, 'document')} no difference can be significant, so "
                "the gate could never fail. Add more documents."
            )


def _leaders(by_system: Mapping[str, Scores]) -> list[str]:
    higher_is_better = next(iter(by_system.values())).reduction.higher_is_better
    scores = {name: scores.score for name, scores in by_system.items()}
    best = (max if higher_is_better else min)(scores.values())
    return [name for name, score in scores.items() if score == best]


def _differ(leaders: Mapping[str, list[str]]) -> bool:
    return len(leaders) > 1 and not set.intersection(*map(set, leaders.values()))


def _who_leads(leaders: Mapping[str, list[str]], preposition: str) -> str:
    """Name each winner once, as in "a by chrf and bleu; b by ter"."""
    measures: dict[str, list[str]] = {}
    for measure, names in leaders.items():
        measures.setdefault(join_names(names), []).append(measure)
    return "; ".join(f"{names} {preposition} {join_names(own)}" for names, own in measures.items())
