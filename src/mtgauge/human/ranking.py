"""Which system do people prefer, and how sure is that?"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human import measures
from mtgauge.human.by_preferences import MODELS, RESAMPLES, places_by_preferences
from mtgauge.human.by_scores import places_and_pairs
from mtgauge.human.measures import Measure, check_judgments
from mtgauge.human.procedures import PUBLISHED, RANK_TESTS
from mtgauge.human.scores import chosen_measures
from mtgauge.human.standings import HumanRanking, Standings
from mtgauge.human.weights import Weights
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.stats.ranks import (
    DEFAULT_ALPHA,
    DEFAULT_SEED,
    TESTS,
    Method,
    Significance,
    as_significance,
    choose_test,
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
    """Rank the systems under each criterion, or for one `purpose`.

    By default scores, marked errors and post-edits are tested as `compare` tests metrics, and
    rankings give expected wins. `test` may also be "rank-sum" or "signed-rank", and `average`
    "domains". The other `PROCEDURES` fix those choices. `unit` is by default "segment". The rest is
    as for `compare` and `human_scores`.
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
        found = chosen_measures(judgments, criterion, kind, costs, standardize, purpose, threshold)
        for each in found:
            method = _plan(each, options)
            if each.kind == "rank" or procedure in MODELS:
                _check_rankings(each, procedure, is_plain=is_plain)
                rankings.append(_by_preferences(each, procedure, method))
            else:
                rankings.append(_by_scores(each, procedure, method, average, costs, standardize))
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


def _check_rankings(measure: Measure, procedure: str, *, is_plain: bool) -> None:
    if measure.kind != "rank":
        raise InputError(f"The procedure {procedure} needs rankings. Leave it out.")
    if procedure in PUBLISHED or not is_plain:
        raise InputError(
            "Rankings have no segment scores to test or average. Leave out --test, --average and "
            f"--standardize, and choose --procedure from {join_names(MODELS, last='or')}."
        )


def _plan(measure: Measure, options: Significance) -> Method:
    documents = measure.labels("document") if options.unit == "document" else None
    if measure.kind == "rank":
        options = replace(options, resamples=options.resamples or RESAMPLES)
    # Only where pairs are tested by resampling does their number bear on the resamples.
    is_resampled = options.test not in RANK_TESTS and measure.kind != "rank"
    return plan(options, len(measure.systems) if is_resampled else 1, documents, tests=_TESTS)


def _by_preferences(measure: Measure, procedure: str, method: Method) -> Standings:
    procedure = "expected-wins" if procedure == "default" else procedure
    places = places_by_preferences(measure.judgments, procedure, method, _counts(measure))
    drawn = "comparisons" if procedure == "trueskill" else f"{method.unit}s"
    description = (
        f"A rank is the central {1 - method.alpha:.0%} of a system's ranks in "
        f"{method.resamples:,} resamples of the {drawn} (seed {method.seed})."
    )
    name = MODELS[procedure].measure
    return Standings(measure.criterion, name, True, procedure, description, places)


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
    places, pairs = places_and_pairs(measure, procedure, method, _counts(measure))
    if raw is not None:
        means = dict(zip(raw.systems, raw.means.tolist(), strict=True))
        places = [replace(p, raw=None if math.isnan(m := means[p.system]) else m) for p in places]
    if procedure in PUBLISHED:
        steps = PUBLISHED[procedure].description
        description = f"It uses {steps}, at alpha = {method.alpha:g} without correction."
    elif method.test in RANK_TESTS:
        description = str(method)
    else:
        description = str(method) + _scope_sentence(measure, method)
    description += f" Errors weigh: {weights}." if measure.kind == "errors" else ""
    higher = measure.reduction.higher_is_better
    return Standings(measure.criterion, measure.name, higher, procedure, description, places, pairs)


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
