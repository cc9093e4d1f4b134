"""What is wrong with each system: where it differs significantly from its nearest rivals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.analysis.breakdowns import NgramMatches
from mtgauge.analysis.results import Analysis
from mtgauge.analysis.word_errors import LETTERS
from mtgauge.scores import Array, Mean, Positions, Scores, number_labels
from mtgauge.stats import tails
from mtgauge.stats.ranks import DEFAULT_ALPHA, DEFAULT_SEED, holm
from mtgauge.stats.significance import Sample, randomisation_test, sign_flip_test

_RIVALS = 2
_TRIALS = 500  # only the far tail outlasts the correction, and that is computed
_NGRAMS_TESTED, _NGRAMS_NAMED = 8, 2
_NGRAM_SHARE = 0.1  # of alpha; they are so many that they need a correction of their own
_SMALLEST_DOMAIN = 10  # units; fewer could not outlast the correction

_Pair = tuple[str, str]


class Aspect(NamedTuple):
    """Something to compare systems in. `kind` is "class", "check", "domain" or "marked".

    `rows` has each system's statistics for the `segments`, which are positions from 0. Their sums
    `reduce` to a figure, of which less is better unless `higher_is_better`. Two systems are
    compared only if they have one of their `raters` in common, where there are any.
    """

    kind: str
    name: str
    segments: Positions
    rows: Mapping[str, Array]
    reduce: Callable[[Array], Array]
    higher_is_better: bool = False
    raters: Mapping[str, frozenset[str]] | None = None


class Contrast(NamedTuple):
    """A significant difference between a system's `value` and that of a `rival`.

    `kind` is an aspect's, or "ngram". `segments` are those where the worse of the two is behind,
    the farthest first.
    """

    kind: str
    name: str
    rival: str
    is_worse: bool
    value: float
    rival_value: float
    p_adjusted: float
    segments: Sequence[int]


@dataclass(frozen=True)
class Diagnosis:
    """By system, the `rivals` and the `contrasts` with them.

    `measure` names the scores in the domains, and `nearness` those that chose the rivals.
    """

    rivals: Mapping[str, Sequence[str]]
    contrasts: Mapping[str, Sequence[Contrast]]
    measure: str | None
    nearness: str | None
    baseline: str | None
    unit: str
    alpha: float


def diagnose(
    analysis: Analysis,
    scores: Mapping[str, Scores] | None,
    *,
    ranked_by: Mapping[str, Scores] | None = None,
    marked: Sequence[Aspect] = (),
    baseline: str | None = None,
    unit: str | None = None,
    alpha: float = DEFAULT_ALPHA,
    seed: int = DEFAULT_SEED,
) -> Diagnosis:
    """Test each system against the two that are nearest to it in `scores`, or the `baseline`.

    `ranked_by` replaces the scores in that choice, and without either the nearest are those with
    about as many flagged segments. `marked` adds errors that raters marked. The tests of two
    systems are one family, so the chance of any false claim about them is at most `alpha`.
    """
    length = len(next(iter(analysis.systems.values())).outputs)
    documents = analysis.corpus.documents if unit != "segment" else None
    by_document = documents is not None and len(set(documents)) > 1
    units = number_labels(documents or ())[1] if by_document else np.arange(length)
    rivals = _rivals(analysis, ranked_by or scores or {}, baseline)
    pairs = sorted({(min(a, b), max(a, b)) for a, own in rivals.items() for b in own})
    aspects = [*_classes(analysis), *_checks(analysis), *marked]
    aspects += _domains(analysis, scores or {})
    tests: dict[_Pair, list[tuple[Aspect, float]]] = {pair: [] for pair in pairs}
    for aspect in aspects:
        for pair, p in _test(aspect, pairs, units, seed):
            tests[pair].append((aspect, p))
    matches = analysis.ngram_matches if analysis.corpus.references and pairs else None

    def against(system: str, rival: str) -> Iterator[Contrast]:
        own = tests[min(system, rival), max(system, rival)]
        adjusted = holm(np.array([p for _, p in own])) / (1 - _NGRAM_SHARE * bool(matches))
        for (aspect, _), p in zip(own, adjusted.tolist(), strict=True):
            if p <= alpha:
                yield _contrast(aspect, system, rival, p)
        yield from _ngrams(matches, system, rival, units, alpha) if matches else ()

    contrasts = {a: [each for b in own for each in against(a, b)] for a, own in rivals.items()}
    measure, nearness = (
        next(iter(own.values())).label if own else None for own in (scores, ranked_by or scores)
    )
    unit = "document" if by_document else "segment"
    return Diagnosis(rivals, contrasts, measure, nearness, baseline, unit, alpha)


def _rivals(
    analysis: Analysis, scores: Mapping[str, Scores], baseline: str | None
) -> dict[str, list[str]]:
    """Give each system's rivals, the nearest first. The best system comes first."""
    merits = {
        name: own.score * (1 if own.reduction.higher_is_better else -1)
        for name, own in scores.items()
        if name in analysis.systems
    } or {name: -sum(map(len, own.findings.values())) for name, own in analysis.systems.items()}
    rivals = {}
    for name in sorted(merits, key=lambda name: (-merits[name], name)):
        gaps = sorted(
            (abs(merits[other] - merits[name]), other) for other in merits.keys() - {name}
        )
        has_baseline = baseline in merits and name != baseline
        rivals[name] = [str(baseline)] if has_baseline else [other for _, other in gaps[:_RIVALS]]
    return rivals if len(rivals) > 1 else {}


def _classes(analysis: Analysis) -> Iterator[Aspect]:
    for kind, letter in LETTERS.items() if analysis.corpus.references else ():
        rows = {}
        for name, system in analysis.systems.items():
            letters = [labels.letters(kind) for labels in system.labels]
            rows[name] = np.array([[100.0 * own.count(letter), len(own)] for own in letters])
        yield Aspect("class", kind, np.arange(len(analysis.corpus)), rows, Mean().reduce)


def _checks(analysis: Analysis) -> Iterator[Aspect]:
    by_system = {name: system.findings for name, system in analysis.systems.items()}
    for check in next(iter(by_system.values())):
        flagged = sorted({at for found in by_system.values() for at in found[check]})
        rows = {
            name: np.array([[float(at in found[check])] for at in flagged])
            for name, found in by_system.items()
        }
        if flagged:
            yield Aspect("check", check, np.array(flagged), rows, lambda sums: sums[..., 0])


def _domains(analysis: Analysis, scores: Mapping[str, Scores]) -> Iterator[Aspect]:
    """Compare the scores in each domain, on the segments that all systems have a score for."""
    names, numbers = number_labels(analysis.corpus.domains or ())
    if len(names) < 2 or not scores or any(own.for_raters or own.raced for own in scores.values()):
        return
    is_scored = ~np.any([own.missing for own in scores.values()], axis=0)
    reduction = next(iter(scores.values())).reduction
    for number, name in enumerate(names):
        if len(kept := np.flatnonzero(is_scored & (numbers == number))) >= _SMALLEST_DOMAIN:
            rows = {system: own.rows[kept] for system, own in scores.items()}
            yield Aspect("domain", name, kept, rows, reduction.reduce, reduction.higher_is_better)


def _test(
    aspect: Aspect, pairs: Sequence[_Pair], units: Positions, seed: int
) -> Iterator[tuple[_Pair, float]]:
    """Give the p-value of each pair that the aspect covers."""
    is_rate = aspect.kind in ("class", "marked")
    names = [name for name, rows in aspect.rows.items() if not is_rate or rows[:, 1].any()]
    raters = aspect.raters
    pairs = [
        (a, b) for a, b in pairs if {a, b} <= {*names} and (not raters or raters[a] & raters[b])
    ]
    if not pairs:
        return
    names.sort()  # so that the order of the systems changes nothing
    _, numbers, sizes = np.unique(units[aspect.segments], return_inverse=True, return_counts=True)
    sums = np.stack([_sum_by(numbers, aspect.rows[name]) for name in names])
    sample = Sample(sums, sizes.astype(float), aspect.reduce)
    positions = [(names.index(a), names.index(b)) for a, b in pairs]
    test = sign_flip_test if is_rate else randomisation_test
    for pair, p in zip(pairs, test(sample, positions, _TRIALS, seed, DEFAULT_ALPHA), strict=True):
        yield pair, float(p)


def _sum_by(numbers: NDArray[np.intp], rows: Array) -> Array:
    return np.column_stack([np.bincount(numbers, column) for column in rows.T]).astype(float)


def _contrast(aspect: Aspect, system: str, rival: str, p: float) -> Contrast:
    ours, theirs = aspect.rows[system], aspect.rows[rival]
    value, rival_value = (float(aspect.reduce(rows.sum(axis=0))) for rows in (ours, theirs))
    if aspect.kind == "class":  # by words, as one word in a short segment is a high rate
        gaps = ours[:, 0] - theirs[:, 0]
    else:
        gaps = np.nan_to_num(aspect.reduce(ours) - aspect.reduce(theirs))
    gaps = gaps * np.sign(value - rival_value)
    segments = aspect.segments[np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps > 0)]]
    is_worse = (value < rival_value) == aspect.higher_is_better
    return Contrast(
        aspect.kind, aspect.name, rival, is_worse, value, rival_value, p, segments.tolist()
    )


def _ngrams(
    matches: NgramMatches, system: str, rival: str, units: Positions, alpha: float
) -> Iterator[Contrast]:
    """Test the n-grams that most set two systems apart, corrected as if all had been tested."""
    for is_worse, (ahead, behind) in ((True, (rival, system)), (False, (system, rival))):
        found = []
        for lead in matches.leads(ahead, behind, _NGRAMS_TESTED):
            numbers = np.unique(units[lead.found_in], return_inverse=True)[1]
            terms = np.bincount(numbers, lead.gains).astype(float)[None]
            p = float(tails.sign_flip_tail(terms, terms.sum(axis=1))[0])
            ours, theirs = (lead.matches, lead.other_matches)[:: -1 if is_worse else 1]
            if (p := p * matches.testable / _NGRAM_SHARE) <= alpha:
                text = " ".join(lead.words)
                found.append(
                    Contrast("ngram", text, rival, is_worse, ours, theirs, p, lead.segments)
                )
        yield from found[:_NGRAMS_NAMED]
