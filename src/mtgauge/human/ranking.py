"""Which system do people prefer, and how sure is that?"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from mtgauge.comparison.data_checks import warn_of_unlinked
from mtgauge.comparison.ranking import Adaptive, own_intervals, rank_systems
from mtgauge.comparison.tables import describe_adaptive
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human import measures
from mtgauge.human.by_preferences import MODELS, RESAMPLES, places_by_preferences
from mtgauge.human.measures import Measure, check_judgments
from mtgauge.human.procedures import PUBLISHED, RANK_TESTS, Procedure
from mtgauge.human.scores import as_scores, choose_measures
from mtgauge.human.standings import HumanRanking, Place, Standings
from mtgauge.human.weights import Weights
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.scores import Array, Scores, sum_by_label
from mtgauge.stats.ranks import (
    DEFAULT_ALPHA,
    DEFAULT_SEED,
    SEQUENTIAL,
    TESTS,
    Difference,
    Method,
    Pair,
    Significance,
    as_significance,
    choose_test,
    clusters,
    decide,
    places,
    plan,
)

PROCEDURES = ("default", *PUBLISHED, *MODELS)
_TESTS = (*TESTS, *RANK_TESTS)


def rank(
    judgments: Judgments,
    procedure: str = "default",
    *,
    criterion: str | None = None,
    measure: str | None = None,
    weights: Mapping[str, float] | None = None,
    standardize: bool = False,
    average: str = "segments",
    purpose: str | None = None,
    threshold: float | None = None,
    test: str | None = None,
    alpha: float = DEFAULT_ALPHA,
    resamples: int | None = None,
    unit: str | None = None,
    seed: int = DEFAULT_SEED,
    significance: Significance | None = None,
) -> HumanRanking:
    """Rank the systems by people's judgments, under each criterion or for one `purpose`.

    By default scores, marked errors and post-edits are tested as `compare` tests metrics, and
    rankings give expected wins. `procedure` names other rules: "wmt21-da", "appraise" or
    "wmt24-esa" for scores, and "share-of-wins", "bradley-terry" or "trueskill" for rankings.

    `test` may also be "rank-sum" or "signed-rank". With `average="domains"`, each domain counts
    equally. `unit` is by default the document, where the judgments name several. `alpha`,
    `resamples`, `seed` and `significance` are as for `compare`, and the other keywords as for
    `human_scores`.
    """
    check_judgments(judgments)
    options = as_significance(
        significance, test=test, alpha=alpha, resamples=resamples, unit=unit, seed=seed
    )
    choose_test(options, _TESTS)
    is_plain = not (options.test or standardize or average != "segments")
    _check_choices(procedure, average, is_plain=is_plain)
    if procedure in PUBLISHED:
        standardize = PUBLISHED[procedure].standardize
        average = "domains" if PUBLISHED[procedure].by_domain else "segments"
    kind = measure or ("rank" if procedure in MODELS and purpose is None else None)
    costs, rankings = Weights(weights), []
    with recorded_warnings() as warnings:
        found = choose_measures(judgments, criterion, kind, costs, standardize, purpose, threshold)
        for each in found:
            method = _plan(each, options)
            if each.raced:
                _check_adaptive(procedure, average, options, each.raced[0].unit)
                method = replace(method, test=SEQUENTIAL, unit=each.raced[0].unit)
            if each.kind == "rank" or procedure in MODELS:
                _check_rankings(each, procedure, is_plain=is_plain)
                rankings.append(_by_preferences(each, procedure, method))
            else:
                rankings.append(_by_scores(each, procedure, method, average, costs, standardize))
            rankings[-1] = replace(rankings[-1], judged_by=each.judgments.by_whom)
    return HumanRanking(rankings, dict(judgments.left_out), warnings)


def _check_choices(procedure: str, average: str, *, is_plain: bool) -> None:
    if procedure not in PROCEDURES:
        raise InputError(
            f"There is no procedure {procedure!r}. {suggestion(procedure, PROCEDURES)}"
        )
    if average not in ("segments", "domains"):
        raise InputError(f"Cannot average over {average!r}. Choose segments or domains.")
    if procedure in PUBLISHED and not is_plain:
        raise InputError(
            f"The procedure {procedure} has its own test and average. Leave out --test, "
            "--standardize and --average, or --procedure."
        )


def _check_adaptive(procedure: str, average: str, options: Significance, unit: str) -> None:
    if (
        procedure != "default"
        or average != "segments"
        or options.test
        or options.unit not in (None, unit)
    ):
        raise InputError(
            "These judgments are from an adaptive design, and only its own test keeps the error "
            "rate. Leave out --procedure, --test, --unit and --average."
        )


def _check_rankings(measure: Measure, procedure: str, *, is_plain: bool) -> None:
    if measure.kind != "rank":
        raise InputError(f"The procedure {procedure} needs rankings. Leave it out.")
    if procedure in PUBLISHED or not is_plain:
        raise InputError(
            "Rankings have no segment scores to test or average. Leave out --test, --average and "
            f"--standardize, and choose --procedure from {join_names(MODELS, last='or')}."
        )


def _plan(measure: Measure, options: Significance) -> Method:
    documents = measure.documents
    if options.unit == "document":
        documents = documents or measure.labels("document")
    if measure.kind == "rank":
        options = replace(options, resamples=options.resamples or RESAMPLES)
    # Only where pairs are tested by resampling does their number bear on the resamples.
    is_resampled = options.test not in RANK_TESTS and measure.kind != "rank"
    systems = len(measure.systems) if is_resampled else 1
    return plan(options, systems, documents, tests=_TESTS, computes_tail=True)


def _by_preferences(measure: Measure, procedure: str, method: Method) -> Standings:
    procedure = "expected-wins" if procedure == "default" else procedure
    ranked = places_by_preferences(measure.judgments, procedure, method, _counts(measure))
    drawn = "comparisons" if procedure == "trueskill" else f"{method.unit}s"
    description = (
        f"A rank is the central {1 - method.alpha:.0%} of a system's ranks in "
        f"{method.resamples:,} resamples of the {drawn} (seed {method.seed})."
    )
    name = MODELS[procedure].measure
    return Standings(measure.criterion, name, True, procedure, description, ranked)


def _by_scores(
    measure: Measure,
    procedure: str,
    method: Method,
    average: str,
    weights: Weights,
    standardize: bool,
) -> Standings:
    raw = None
    if standardize:
        constant_z = PUBLISHED[procedure].constant_z if procedure in PUBLISHED else math.nan
        raw, measure = measure, measures.standardize_scores(measure, weights, constant_z)
    if average == "domains":
        measure, raw = (
            _balance_domains(measure, procedure),
            raw and _balance_domains(raw, procedure),
        )
    ranked, pairs, adaptive = _places_and_pairs(measure, procedure, method, _counts(measure))
    if raw is not None:
        means = dict(zip(raw.systems, raw.means.tolist(), strict=True))
        means |= {name: own.score for name, own in as_scores(raw).items()} if adaptive else {}
        ranked = [replace(p, raw=None if math.isnan(m := means[p.system]) else m) for p in ranked]
    if procedure in PUBLISHED:
        steps = PUBLISHED[procedure].description
        description = f"It uses {steps}, at alpha = {method.alpha:g} without correction."
    elif adaptive:
        description = f"{method} {describe_adaptive(adaptive, method)}"
    elif method.test in RANK_TESTS:
        description = str(method)
    else:
        description = str(method) + _scope_sentence(measure, method)
    description += f" Errors weigh: {weights}." if measure.kind == "errors" else ""
    higher = measure.reduction.higher_is_better
    groups = (
        set(measure.allowance.groups[measure.rows.any(axis=(1, 2))]) if measure.allowance else ()
    )
    return Standings(
        measure.criterion, measure.name, higher, procedure, description, ranked, pairs,
        raters_linked=len(groups) < 2, adaptive=adaptive,
    )  # fmt: skip


def _scope_sentence(measure: Measure, method: Method) -> str:
    """Say that a test over segments holds only for the judged documents, where that matters."""
    documents = len(set(measure.labels("document") or ()))
    if method.unit != "segment" or not 0 < documents < len(measure.segments):
        return ""
    return (
        f" The result holds for the {format_count(documents, 'judged document')}; to speak for "
        "others, test over documents (--unit document)."
    )


def _balance_domains(measure: Measure, procedure: str) -> Measure:
    if domains := measure.labels("domain"):
        return measures.balance_domains(measure, domains)
    message = "The segments' domains are unknown"
    if procedure not in PUBLISHED:
        raise InputError(f"{message}. Give them with --documents FILE.")
    warn(f"{message}, so all count as one. The published table needs --documents FILE.")
    return measure


def _counts(measure: Measure) -> Counter[str]:
    return Counter(row.system for row in measure.judgments.credited())


def _places_and_pairs(
    measure: Measure, procedure: str, method: Method, counts: Mapping[str, int]
) -> tuple[list[Place], Sequence[Pair], Adaptive | None]:
    """Test all pairs of systems, and give each system its place, best first.

    `procedure` is "default" or one of `PUBLISHED`. `counts` are the systems' judgments.
    """
    sign = 1 if measure.reduction.higher_is_better else -1
    by_system = dict(sorted(as_scores(measure).items(), key=lambda item: -sign * item[1].score))
    names = list(by_system)
    undefined = [Place(name, counts[name]) for name in measure.systems if name not in by_system]
    if not names:
        return undefined, [], None
    adaptive = None
    documents = measure.documents if method.unit == "document" else None
    if method.unit == "document" and documents is None:
        documents = measure.labels("document")
    if procedure == "default" and method.test not in RANK_TESTS:
        ranking = rank_systems(by_system, method, documents)
        pairs = [Pair(p.a, p.b, p.delta, p.p, p.p_adjusted, p.winner) for p in ranking.pairs]
        intervals = {standing.system: standing.interval for standing in ranking.systems}
        names, adaptive = list(intervals), ranking.adaptive
    else:
        intervals = dict(zip(names, own_intervals(by_system, documents, method.seed), strict=True))
        pairs = _test_on_ranks(by_system, measure, PUBLISHED.get(procedure), method, documents)
    if not adaptive:
        _warn_of_unshared(by_system)
    find_clusters = PUBLISHED[procedure].clusters if procedure in PUBLISHED else clusters
    place, wins = places(names, pairs, find_clusters), Counter(pair.winner for pair in pairs)
    ranked = [
        Place(
            *(name, counts[name], by_system[name].score, intervals[name], *place[name]),
            wins=wins[name],
            adjusted=None if procedure in PUBLISHED else by_system[name].adjusted_score,
        )
        for name in names
    ]
    if not adaptive and (domains := measure.labels("domain")):
        ranked = [replace(p, groups=_by_domain(by_system[p.system], domains)) for p in ranked]
    return [*ranked, *undefined], pairs, adaptive


def _test_on_ranks(
    by_system: Mapping[str, Scores],
    measure: Measure,
    published: Procedure | None,
    method: Method,
    documents: Sequence[str] | None,
) -> list[Pair]:
    """Test on the segments' scores or, outside a published procedure, on the documents' means."""
    sign = 1 if measure.reduction.higher_is_better else -1
    table = measure.values
    if documents and not published:
        totals = sum_by_label(measure.rows.swapaxes(0, 1), documents)[1]
        table = np.round(measure.reduction.reduce(totals).T, 12)
    values: dict[str, Array] = dict(zip(measure.systems, sign * table, strict=True))
    domains, names = measure.labels("domain"), list(combinations(by_system, 2))
    test = published.test if published else RANK_TESTS[method.test]
    differences = []
    for a, b in names:
        p, ahead = test(values[a], values[b], domains), a
        if published and published.upsets and (upset := test(values[b], values[a], domains)) < p:
            p, ahead = upset, b
        delta = by_system[a].score - by_system[b].score
        differences.append(Difference(a, b, delta, p if published else min(1.0, 2 * p), ahead))
    if published:
        groups = warn_of_unlinked(by_system)
        differences = [d if groups[d.a] == groups[d.b] else d._replace(p=1) for d in differences]
    elif measure.allowance:
        # Ranks cannot allow for raters, so a difference must also pass the test that does.
        ranking = rank_systems(by_system, replace(method, test="randomisation"), documents)
        allowed = {(pair.a, pair.b): pair.p for pair in ranking.pairs}
        adjusted = {name: sign * (s.adjusted_score or 0) for name, s in by_system.items()}
        differences = [
            d._replace(p=max(d.p, allowed.get((d.a, d.b), 1), adjusted[d.a] <= adjusted[d.b]))
            for d in differences
        ]
    return decide(differences, method, as_published=published is not None)


def _by_domain(scores: Scores, domains: Sequence[str]) -> dict[str, float | None]:
    return {name: None if math.isnan(s) else s for name, s in scores.by(domains).items()}


def _warn_of_unshared(by_system: Mapping[str, Scores]) -> None:
    judged = np.array([scores.rows[:, 1] > 0 for scores in by_system.values()], dtype=np.float32)
    shared, names = judged @ judged.T, list(by_system)
    apart = [
        (names[a], names[b])
        for a, b in combinations(range(len(names)), 2)
        if shared[a, b] < max(shared[a, a], shared[b, b]) / 2
    ]
    if apart:
        others = f", like {format_count(len(apart) - 1, 'other pair')}," if apart[1:] else ""
        warn(
            f"{join_names(apart[0])}{others} were mostly judged on different segments. To compare "
            "them is fair only if the segments were drawn at random."
        )
