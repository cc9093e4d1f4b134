"""Putting scores computed elsewhere beside our own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from mtgauge.corpus import Corpus, in_corpus_order
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, join_names, segments_named
from mtgauge.registry import DEFAULT_METRICS
from mtgauge.scores import Mean, Scores, ScoresByMetric, document_labels
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.run import Metrics, as_list, score_systems
from mtgauge.scoring.validation import check_lengths
from mtgauge.spec import short_name

OutsideScores: TypeAlias = Mapping[str, Mapping[str, Scores | Iterable[float | None]]]


def all_scores(
    systems: Mapping[str, Sequence[str]],
    corpus: Corpus,
    metrics: Metrics | None,
    outside: OutsideScores | None,
    *,
    normalize: str | None = None,
    segments: bool = True,
    execution: Execution | None = None,
    tell_gaps: bool = True,
) -> ScoresByMetric:
    """Score the systems with our `metrics`, and add the `outside` scores after them.

    If `metrics` is None, the default ones are used, unless there are outside scores and no texts.
    """
    _check_shape(outside)
    if metrics is None:
        metrics = [] if outside and not (systems and corpus.references) else DEFAULT_METRICS
    wanted = as_list(metrics)
    if not wanted and not outside:
        check_lengths(systems, corpus)
    run = partial(score_systems, systems, corpus, normalize=normalize, execution=execution)
    learned = {}
    if outside:
        from mtgauge.scoring import learned_metrics

        learned = learned_metrics.find_learned_metrics(wanted)
    own = [metric for metric in wanted if str(metric) not in learned]
    results = run(own, segments=segments) if own else {}
    length = len(corpus) or next(map(len, systems.values()), 0)
    for metric, by_system in (outside or {}).items():
        label = f"{metric} (outside)" if metric in results else metric
        ordered = {name: in_corpus_order(own, corpus, label) for name, own in by_system.items()}
        results[label] = _match_to_systems(label, ordered, list(systems), length, tell_gaps)
    for typed, model in learned.items():
        results[typed] = learned_metrics.score_learned(typed, model, results, run)
    return _add_titles({typed: results[typed] for typed in map(str, wanted)} | results)


def _add_titles(results: ScoresByMetric) -> ScoresByMetric:
    return {
        metric: {
            name: replace(s, title=s.title or short_name(metric, results)) for name, s in by.items()
        }
        for metric, by in results.items()
    }


def metrics_named(name: str, results: ScoresByMetric) -> list[str]:
    """The metrics that `name` means: a spec as it was typed, or only its name or label."""
    return [
        label
        for label, by_system in results.items()
        if any(
            name.lower() in (spec.lower(), spec.partition(":")[0].lower())
            for spec in (label, *(scores.metric for scores in by_system.values()))
        )
    ]


def scored_systems(outside: OutsideScores | None) -> list[str]:
    _check_shape(outside)
    return list(dict.fromkeys(name for by_system in (outside or {}).values() for name in by_system))


def documents_in(outside: OutsideScores | None) -> list[str] | None:
    """Each segment's document, if the scores name any that group the segments."""
    _check_shape(outside)
    named: dict[int, str] = {}
    length = 0
    for by_system in (outside or {}).values():
        scores = next(iter(by_system.values()), None)
        if isinstance(scores, Scores) and scores.documents:
            named, length = {**scores.documents, **named}, max(length, len(scores.rows))
    return document_labels(named, length)


def _check_shape(outside: OutsideScores | None) -> None:
    if outside is not None and not (
        isinstance(outside, Mapping) and all(isinstance(by, Mapping) for by in outside.values())
    ):
        raise InputError(
            'Give the scores by metric and system, as in {"qe": {"old": [0.8, 0.7]}}. '
            "mtgauge.load(scores=...) reads them from a file or a DataFrame."
        )


def _match_to_systems(
    metric: str,
    by_system: Mapping[str, Scores | Iterable[float | None]],
    names: list[str],
    length: int,
    tell_gaps: bool,
) -> dict[str, Scores]:
    """Keep the named systems' scores (all, if none is named), and check them against the corpus."""
    names = names or list(by_system)
    if not set(names) & set(by_system):
        raise InputError(
            f"{metric} has scores for {join_names(by_system) or 'no system'}, but the systems are "
            f"{join_names(names)}. Use the same names for both; NAME=FILE names a file, and "
            "--system-name-column the column that has the names in a table."
        )
    if lacking := [name for name in names if name not in by_system]:
        warn(
            f"{metric} has no scores for {join_names(lacking)}, and covers only the other systems."
        )
    if surplus := [name for name in by_system if name not in names]:
        warn(
            f"The {metric} scores of {join_names(surplus)} are left out: no such system was given."
        )
    matched = {name: _as_scores(metric, by_system[name]) for name in names if name in by_system}
    length = length or max(len(scores.rows) for scores in matched.values())
    for name, scores in matched.items():
        if len(scores.rows) != length:
            raise InputError(
                f"{metric} has {format_count(len(scores.rows), 'score')} for {name}, but there are "
                f"{format_count(length, 'segment')}. Give one a segment, and None where it is "
                "missing."
            )
    reduction = next(iter(matched.values())).reduction
    if tell_gaps and not (isinstance(reduction, Mean) and reduction.sampled):
        _report_gaps(metric, matched)
    return matched


def _as_scores(metric: str, given: Scores | Iterable[float | None]) -> Scores:
    return given.renamed(metric) if isinstance(given, Scores) else Scores.from_values(metric, given)


def _report_gaps(metric: str, by_system: Mapping[str, Scores]) -> None:
    names_by_gaps: dict[tuple[int, ...], list[str]] = {}
    for name, scores in by_system.items():
        if gaps := tuple(scores.missing.nonzero()[0].tolist()):
            names_by_gaps.setdefault(gaps, []).append(name)
    for gaps, names in names_by_gaps.items():
        whose = "any system" if len(names) == len(by_system) > 1 else join_names(names)
        warn(f"{metric} has no score for {whose} in {segments_named(gaps)}. They are left out.")
