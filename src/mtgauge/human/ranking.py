"""Which system do people prefer, and how sure is that?"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from mtgauge.comparison.method import DEFAULT_SEED, TESTS, Method, plan
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human import measures
from mtgauge.human.by_preferences import MODELS, RESAMPLES, places_by_preferences
from mtgauge.human.by_scores import places_and_pairs
from mtgauge.human.measures import Measure
from mtgauge.human.procedures import PUBLISHED, RANK_TESTS
from mtgauge.human.scores import chosen_measures
from mtgauge.human.standings import HumanRanking, Standings
from mtgauge.human.weights import Weights
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count, join_names, suggestion

PROCEDURES = ("default", *PUBLISHED, *MODELS)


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
    alpha: float = 0.05,
    resamples: int | None = None,
    unit: str = "segment",
    seed: int = DEFAULT_SEED,
) -> HumanRanking:
    """Rank the systems under each criterion, or for one `purpose`.

    By default scores, marked errors and post-edits are tested as `compare` tests metrics, and
    rankings give expected wins. `test` may also be "rank-sum" or "signed-rank", and `average`
    "domains". The other `PROCEDURES` fix those choices. The rest is as for `human_scores`.
    """
    _check_choices(procedure, test, average, standardize)
    if procedure in PUBLISHED:
        standardize = PUBLISHED[procedure].standardize
        average = "domains" if PUBLISHED[procedure].by_domain else "segments"
    kind = measure or ("rank" if procedure in MODELS and purpose is None else None)
    costs, rankings = Weights(weights), []
    with recorded_warnings() as warnings:
        found = chosen_measures(judgments, criterion, kind, costs, standardize, purpose, threshold)
        for each in found:
            method = _method(each, test, alpha, resamples, unit, seed)
            if each.kind == "rank" or procedure in MODELS:
                _check_rankings(
                    each, procedure, is_plain=not (test or standardize or average != "segments")
                )
                runs = replace(method, resamples=method.resamples if resamples else RESAMPLES)
                rankings.append(_by_preferences(each, procedure, runs))
            else:
                rankings.append(_by_scores(each, procedure, method, average, costs, standardize))
    return HumanRanking(rankings, dict(judgments.left_out), warnings)


def _check_choices(procedure: str, test: str | None, average: str, standardize: bool) -> None:
    tests = [*TESTS, *RANK_TESTS]
    if procedure not in PROCEDURES:
        raise InputError(
            f"There is no procedure {procedure!r}. {suggestion(procedure, PROCEDURES)}"
        )
    if test is not None and test.replace("zation", "sation") not in tests:
        raise InputError(f"There is no test {test!r}. {suggestion(test, tests)}")
    if average not in ("segments", "domains"):
        raise InputError(f"Cannot average over {average!r}. Choose segments or domains.")
    if procedure in PUBLISHED and (test or standardize or average != "segments"):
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


def _method(
    measure: Measure, test: str | None, alpha: float, resamples: int | None, unit: str, seed: int
) -> Method:
    is_resampled = test not in RANK_TESTS and measure.kind != "rank"
    method = plan(
        len(measure.systems) if is_resampled else 1,
        Corpus(documents=measure.labels("document") if unit == "document" else None),
        None, test if test and is_resampled else "randomisation", alpha, resamples, unit, seed,
    )  # fmt: skip
    return method if test is None or is_resampled else replace(method, test=test)


def _by_preferences(measure: Measure, procedure: str, method: Method) -> Standings:
    procedure = "expected-wins" if procedure == "default" else procedure
    places = places_by_preferences(
        measure.judgments, procedure, _counts(measure),
        unit=method.unit, alpha=method.alpha, resamples=method.resamples, seed=method.seed,
    )  # fmt: skip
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
        measure, raw = _balanced(measure, procedure), raw and _balanced(raw, procedure)
    places, pairs = places_and_pairs(measure, procedure, method, _counts(measure))
    if raw is not None:
        means = dict(zip(raw.systems, raw.means.tolist(), strict=True))
        places = [replace(p, raw=None if math.isnan(m := means[p.system]) else m) for p in places]
    if procedure in PUBLISHED:
        steps = PUBLISHED[procedure].description
        description = f"It uses {steps}, at alpha = {method.alpha:g} without correction."
    elif method.test in RANK_TESTS:
        description = (
            f"Tested all pairs by the two-sided {method.test} test on segments, with Holm's "
            f"correction at alpha = {method.alpha:g}."
        )
    else:
        description = str(method) + _reach(measure, method)
    description += f" Errors weigh: {weights}." if measure.kind == "errors" else ""
    higher = measure.reduction.higher_is_better
    return Standings(measure.criterion, measure.name, higher, procedure, description, places, pairs)


def _reach(measure: Measure, method: Method) -> str:
    """A document's segments are alike, so a test over segments claims less than it seems to."""
    documents = len(set(measure.labels("document") or ()))
    if method.unit != "segment" or not 0 < documents < len(measure.segments):
        return ""
    return (
        f" The result holds for the {format_count(documents, 'judged document')}; to speak for "
        "others, test over documents (--unit document)."
    )


def _balanced(measure: Measure, procedure: str) -> Measure:
    if domains := measure.labels("domain"):
        return measures.balance_domains(measure, domains)
    message = "The segments' domains are unknown"
    if procedure not in PUBLISHED:
        raise InputError(f"{message}. Give them with --documents FILE.")
    warn(f"{message}, so all count as one. The published table needs --documents FILE.")
    return measure


def _counts(measure: Measure) -> Counter[str]:
    return Counter(row.system for row in measure.judgments.credited())
