"""Judging metrics by their agreement with people."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np

from mtgauge.comparison import Comparison
from mtgauge.comparison.combined import Combined
from mtgauge.corpus import Corpus, References, Texts
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.judgments import Judgments
from mtgauge.meta.figures import TOO_LITTLE, Level
from mtgauge.meta.levels import MEASURES, segment_level, system_level
from mtgauge.meta.panel import (
    Human,
    Metrics,
    Panel,
    direction,
    gather,
    gold_of,
    is_human,
    lengths_of,
    with_named_documents,
)
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.render.results import Result
from mtgauge.scores import Array
from mtgauge.scoring import Execution, as_corpus
from mtgauge.scoring.external_scores import OutsideScores, documents_in
from mtgauge.spec import short_name
from mtgauge.stats.correlation import pearson
from mtgauge.stats.pair_agreement import tie_threshold
from mtgauge.stats.ranks import (
    DEFAULT_ALPHA,
    DEFAULT_SEED,
    Method,
    Significance,
    as_significance,
    plan,
)

BASELINE = "(length only)"

_TRAINED = ("learned:model=", "confidence:model=", "confidence|hash=")
_TESTS = ("randomisation",)
_FEW_UNITS = 30
_FEW_SYSTEMS = 8


@dataclass(frozen=True)
class Correlation(Result, blocks="correlation_blocks", flat="flat_correlation_table"):
    """The agreement of each metric with people, in the levels `segment` and `system`.

    Both levels hold `BASELINE` beside the metrics, if the segments' lengths are known.
    """

    segment: Level
    system: Level
    method: Method
    panel: Panel
    warnings: Sequence[str]

    @property
    def verdict(self) -> str:
        """A few sentences on which metric agrees best with people, and how sure that is."""
        return _verdict(self.segment)

    @property
    def signatures(self) -> dict[str, str]:
        """The signature of each metric."""
        return {name: next(iter(by.values())).signature for name, by in self.panel.scores.items()}

    def plot(self, level: str | None = None, *, title: str | None = None) -> Any:
        """Draw each metric against people as a matplotlib Figure, by "system" or by "segment".

        By default a dot is a system, if there are three or more.
        """
        from mtgauge.meta.plots import plot_correlation

        return plot_correlation(self, level, title)

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge meta correlate --format json` prints."""
        panel, levels = self.panel, {"system": self.system, "segment": self.segment}

        def record(metric: str) -> dict[str, Any]:
            return {key: level.record(metric) for key, level in levels.items()}

        metrics = []
        for name, values in panel.metrics.items():
            is_turned = direction(panel.scores[name][panel.systems[0]]) < 0
            about = {"signature": self.signatures[name], "higher_is_better": not is_turned}
            metrics.append({"metric": name, **about, **record(name)})
            threshold = tie_threshold(panel.pairs, panel.pairs.differences(values))
            metrics[-1]["segment"]["tie_threshold"] = threshold if len(panel.pairs.lead) else None
        return {
            "verdict": self.verdict,
            "metrics": metrics,
            "baseline": record(BASELINE) if BASELINE in self.segment.figures else None,
            "tests": {key: level.tests_record() for key, level in levels.items()},
            "data": data_record(panel),
            "method": asdict(self.method),
            "warnings": list(self.warnings),
        }

    def __repr__(self) -> str:
        return f"<Correlation: {self.verdict}>"


def correlate(
    systems: Mapping[str, Texts],
    references: References | Corpus | None = None,
    metrics: Metrics = None,
    sources: Texts | None = None,
    language: str | None = None,
    *,
    human: Human,
    scores: OutsideScores | None = None,
    rank_by: str | None = None,
    least_difference: float = 0,
    alpha: float = DEFAULT_ALPHA,
    resamples: int | None = None,
    unit: str | None = None,
    seed: int = DEFAULT_SEED,
    significance: Significance | None = None,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Correlation:
    """Measure how well `metrics`, and `scores` from other tools, agree with people.

    `human` is `Judgments`, or segment scores by system with None where there is none. The metrics
    are ranked by the segment-level measure `rank_by`. The tau-like measure counts only the pairs
    whose human scores differ by at least `least_difference`. The other arguments are as for
    `compare`.
    """
    if rank_by is not None and rank_by not in MEASURES:
        raise InputError(f"There is no measure {rank_by!r}. {suggestion(rank_by, MEASURES)}")
    options = as_significance(significance, alpha=alpha, resamples=resamples, unit=unit, seed=seed)
    with recorded_warnings() as warnings:
        corpus = as_corpus(references, sources=sources, language=language)
        corpus = with_named_documents(corpus, human, scores)
        with recorded_warnings(pass_on=False):  # bad choices fail before a long scoring
            unit = plan(options, 1, corpus.documents, tests=_TESTS).unit
        panel = gather(systems, corpus, metrics, human, scores, unit, normalize, execution)
        panel.warn_of_unrated()
        contenders = {**panel.metrics, **_baseline(panel)}
        method = plan(replace(options, unit=unit), len(contenders), corpus.documents, tests=_TESTS)
        _warn_of_little_data(panel, method)
        _warn_of_trained_metrics(panel)
        by_segment = segment_level(panel, contenders, method, rank_by, least_difference)
        by_system = system_level(panel, contenders, method)
        _warn_of_wrong_directions(by_segment, panel.metrics)
    return Correlation(by_segment, by_system, method, panel, warnings)


def correlation_of(comparison: Comparison, judgments: Judgments) -> Correlation | None:
    """Correlate a comparison's metrics with its human scores. None if it lacks either."""
    people = {name: by for name, by in comparison.scores.items() if is_human(by)}
    metrics = {name: by for name, by in comparison.scores.items() if name not in people}
    metrics = {
        name: by
        for name, by in metrics.items()
        if not isinstance(next(iter(by.values())).reduction, Combined)  # its scales are for systems
    }
    if not (people and metrics):
        return None
    first = next(iter(people))
    # The metrics have their own test, and their own number of pairs to draw resamples for.
    options = {f.name: getattr(comparison.method, f.name) for f in fields(Significance)}
    options.update(test=None, resamples=None)
    corpus = comparison.corpus
    if corpus.documents is None and (named := documents_in(comparison.scores)):
        corpus = corpus.with_documents(named)
    return correlate(
        comparison.outputs,
        corpus,
        [],
        human=gold_of(judgments, {first: people[first]}),
        scores=metrics,
        significance=Significance(**options),
    )


def data_record(panel: Panel) -> dict[str, Any]:
    return {
        "human": panel.gold.example.signature,
        "systems": list(panel.systems),
        "segments": panel.segments,
        "outputs": panel.outputs,
    }


def _baseline(panel: Panel) -> dict[str, Array]:
    lengths, quoted = panel.lengths, panel.gold.sources or {}
    if lengths is None and all(at + 1 in quoted for at in np.nonzero(panel.rated)[1].tolist()):
        sources = [quoted.get(at + 1, "") for at in range(len(panel.units))]
        lengths = lengths_of({}, Corpus(sources=sources))
    if lengths is None:
        warn(
            "No text was given, so there is no baseline that knows only the length, and pooled "
            "correlations may flatter. Add the source with -s."
        )
        return {}
    lengths = np.broadcast_to(lengths, panel.human.shape)
    longer_is_better = pearson(lengths[panel.rated], panel.human[panel.rated]) > 0
    return {BASELINE: lengths if longer_is_better else -lengths}


def _warn_of_little_data(panel: Panel, method: Method) -> None:
    if (units := len(panel.sizes)) < _FEW_UNITS:
        warn(
            f"People rated only {format_count(units, method.unit)}: {TOO_LITTLE} to tell metrics "
            f"apart with confidence. Have at least {_FEW_UNITS} rated, and better some hundreds."
        )
    if 1 < len(panel.systems) < _FEW_SYSTEMS:
        warn(
            f"There are only {len(panel.systems)} systems: {TOO_LITTLE} for the figures by system "
            "to mean much. Go by those for segments."
        )


def _warn_of_trained_metrics(panel: Panel) -> None:
    for name, by_system in panel.scores.items():
        signature = by_system[panel.systems[0]].signature
        if signature.startswith(_TRAINED) and not signature.startswith("confidence:model=none,"):
            warn(
                f"If {short_name(name, panel.scores)} was trained on these judgments, its figures "
                "flatter. Then go by the cross-validated ones of its training."
            )


def _warn_of_wrong_directions(level: Level, metrics: Iterable[str]) -> None:
    def opposes(name: str) -> bool:
        figures = level.figures[name]
        interval = figures["pearson_by_segment"].interval or figures["pearson"].interval
        return interval is not None and interval[1] < 0

    if opposed := list(filter(opposes, metrics)):
        warn(
            f"People rate outputs lower where {join_names(opposed)} rates them higher. If one side "
            "counts errors, say so with --lower-is-better."
        )


def _verdict(level: Level) -> str:
    title = level.title
    if not (ranked := [name for name in level.places if name != BASELINE]):
        reason = next(iter(level.figures.values()))[level.measure].reason
        return f"The {title} of every metric is undefined: {reason}."
    best = ranked[0]
    value = level.figures[best][level.measure].value
    how = "agrees best with people" if len(ranked) > 1 else "agrees with people"
    sentences = [f"By {title}, {level.label(best)} {how} at {value:.3f}."]
    if peers := [name for name in ranked[1:] if level.test(best, name).winner is None]:
        sentences.append(f"These data cannot tell it from {join_names(map(level.label, peers))}.")
    elif len(ranked) > 1:
        sentences.append("It is significantly ahead of every other metric.")
    if BASELINE in level.places and level.test(best, BASELINE).winner != best:
        sentences.append("It is not significantly better than knowing only the segment's length.")
    return " ".join(sentences)
