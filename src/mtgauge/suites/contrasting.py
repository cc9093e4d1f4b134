"""Testing whether a model or a metric prefers the right translation to minimally wrong ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.metric import Metric
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array, Scores
from mtgauge.scoring import Execution
from mtgauge.stats.ranks import DEFAULT_ALPHA, Significance
from mtgauge.suites.aces import CATEGORIES
from mtgauge.suites.counting import count, phenomenon_labels, suite_significance
from mtgauge.suites.items import Candidates, Suite, candidates, check_suite
from mtgauge.suites.results import Figures, SuiteResult, SystemResult, tau
from mtgauge.suites.scorers import Model, language_parts, metric_scores, model_scores
from mtgauge.suites.verdicts import Verdict


def contrast(
    suite: Suite,
    scores: Mapping[str, Iterable[float | None]] | None = None,
    *,
    higher_is_better: bool | None = None,
    models: Sequence[str | Model] = (),
    metrics: Sequence[str | Metric] = (),
    alpha: float = DEFAULT_ALPHA,
    significance: Significance | None = None,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> SuiteResult:
    """Test whether models or metrics prefer each item's good translation to its bad ones.

    An item passes if the good one scores strictly better than all bad ones. `models` are
    translation models, and `metrics` are specs, to which `normalize` applies. `scores` has by name
    a number for each line of `lines(suite, "target")`; without it, any scores in the suite's file
    are used. Lower numbers are better, except in ACES, unless `higher_is_better` says otherwise.
    """
    check_suite(suite)
    options = suite_significance(significance, alpha)
    found = candidates(suite)
    with recorded_warnings() as warnings:
        given = scores or suite.scores
        scorers = [_given_scores(suite, found, *named, higher_is_better) for named in given.items()]
        parts = language_parts(suite, found, metrics)
        computed = [metric_scores(parts, metric, normalize, execution) for metric in metrics]
        computed += [model_scores(found, model, execution) for model in models]
        scorers += computed
        if not scorers:
            raise InputError(
                "There is nothing to test. Give a file of scores, a translation model with "
                "--mt-model, or a metric with -m."
            )
        names = _names(scorers)
        values = [np.array(scorer.segments, dtype=float) for scorer in scorers]
        signs = [1 if scorer.reduction.higher_is_better else -1 for scorer in scorers]
        merits = np.column_stack(values) * signs
        codes = _verdicts(found, merits, names)
        results, pairs = count(suite.items, names, codes, options)
        if suite.format == "ACES":
            results = [replace(result, figures=_aces_figures(suite, result)) for result in results]
    explain = partial(_explain, found, values, merits, codes)
    signatures = {n: s.signature for n, s in zip(names, scorers, strict=True) if s in computed}
    return SuiteResult(
        suite, results, pairs, options.alpha, names, codes, explain, signatures, warnings
    )


def _explain(
    found: Candidates,
    values: Sequence[Array],
    merits: Array,
    codes: NDArray[np.int8],
    item: int,
    system: int,
) -> tuple[str, str]:
    """The translation that a scorer prefers for an item, and the scores that say so."""
    good, *bad = found.positions[item]
    if codes[item, system] == Verdict.UNDECIDED:
        return "", "a score is missing"
    rival = max(bad, key=lambda at: merits[at, system])
    preferred = good if codes[item, system] == Verdict.PASS else rival
    own = values[system]
    return found.texts[preferred], f"good: {own[good]:.6g}; best of the bad: {own[rival]:.6g}"


def _given_scores(
    suite: Suite,
    found: Candidates,
    name: str,
    values: Iterable[float | None],
    higher_is_better: bool | None,
) -> Scores:
    higher = suite.format == "ACES" if higher_is_better is None else higher_is_better
    scores = Scores.from_values(name, values, higher_is_better=higher)
    if len(scores.rows) != len(found.texts):
        raise InputError(
            f"{name} has {format_count(len(scores.rows), 'score')}, but {suite.name} has "
            f"{format_count(len(found.texts), 'translation')} to score. Give one for each line of "
            "`mtgauge suite sources --role target`: an item's good translation, then its bad ones."
        )
    numbers = scores.rows[:, 0]
    if higher_is_better is None and not higher and numbers.max() <= 0 and numbers.any():
        warn(
            f"No score of {name} is above 0, as with log-probabilities, but lower ones are taken "
            "as better. If higher ones are, add --better higher."
        )
    return scores


def _names(scorers: Sequence[Scores]) -> list[str]:
    names: list[str] = []
    for scorer in scorers:
        name = scorer.metric
        while name in names:
            name += " (computed)"
        names.append(name)
    return names


def _verdicts(found: Candidates, merits: Array, names: Sequence[str]) -> NDArray[np.int8]:
    """The verdicts [item, scorer] from merits [candidate, scorer]. A missing score decides none."""
    good = merits[[positions[0] for positions in found.positions]]
    bad = merits[[at for positions in found.positions for at in positions[1:]]]
    starts = np.cumsum([0, *(len(positions) - 1 for positions in found.positions[:-1])])
    rival = np.maximum.reduceat(bad, starts)
    for name, ties in zip(names, (good == rival).sum(axis=0).tolist(), strict=True):
        if ties:
            warn(
                f"{name} has a tie between good and bad in {format_count(ties, 'item')}. Ties fail."
            )
    return (Verdict.PASS * (good > rival) + Verdict.FAIL * (good <= rival)).astype(np.int8)


def _aces_figures(suite: Suite, result: SystemResult) -> Figures:
    """Compute each category's tau as the mean of its phenomena's, and the weighted ACES score."""
    item_of = dict(zip(phenomenon_labels(suite.items), suite.items, strict=True))
    taus: dict[str, list[float]] = {}
    for phenomenon, tally in result.phenomena.items():
        if (value := tau(tally)) is not None:
            taus.setdefault(item_of[phenomenon].category, []).append(value)
    means = {category: fmean(values) for category, values in taus.items()}
    score = None
    if lacking := [category for category in CATEGORIES if category not in means]:
        warn(f"There is no ACES score, as these categories have no scores: {join_names(lacking)}.")
    else:
        score = sum(weight * means[category] for category, (weight, _) in CATEGORIES.items())
    by_category = {f"tau: {category}": mean for category, mean in means.items()}
    return {"aces_score": score, "tau": tau(result.total), **by_category}
