"""Comparing systems: which is best, and how sure is that?"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any

from mtgauge.comparison.adaptive import MetricRace, check_adaptive, split_metrics
from mtgauge.comparison.audit import Finding, audit
from mtgauge.comparison.cautions import check_metrics_agree, check_references_agree
from mtgauge.comparison.checkpoints import Checkpoints, find_checkpoints
from mtgauge.comparison.combined import COMBINED, combine_scores
from mtgauge.comparison.data_checks import warn_of_little_data
from mtgauge.comparison.ranking import Ranking, method_of, rank_systems
from mtgauge.comparison.verdict import Evidence, main_evidence, verdict
from mtgauge.corpus import Corpus, References, Texts, output_columns
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.metric import Metric
from mtgauge.phrases import suggestion
from mtgauge.render.results import ForPaper
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.scoring import as_corpus
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.external_scores import (
    OutsideScores,
    all_scores,
    documents_in,
    metrics_named,
    scored_systems,
)
from mtgauge.stats.ranks import (
    DEFAULT_ALPHA,
    DEFAULT_SEED,
    Method,
    Significance,
    as_significance,
    plan,
)
from mtgauge.testsets.answers import count_remarks

if TYPE_CHECKING:
    from mtgauge.comparison.domains import DomainComparison

__all__ = ["Comparison", "compare"]


@dataclass(frozen=True)
class Comparison(ForPaper, blocks="comparison_blocks", flat="flat_comparison_table"):
    """The result of `compare`: a verdict in words, and a ranking under each metric.

    `comparisons` holds the rankings, and `method` the options of their tests. `scores` (by metric
    and system), `outputs` and `corpus` are what they rest on. `audit` lists the faults that were
    found in the test itself.

    `checkpoints` is set if the systems are named by training step, and `domains` if a ranking for
    each domain was asked for. `checks` counts each system's refusals, chatter and leaked tokens,
    and is empty unless some system has enough of them to matter.
    """

    verdict: str
    comparisons: Sequence[Ranking]
    method: Method
    warnings: Sequence[str]
    scores: ScoresByMetric
    outputs: Mapping[str, Sequence[str]]
    corpus: Corpus
    normalize: str | None = None
    audit: Sequence[Finding] = ()
    checkpoints: Checkpoints | None = None
    domains: Sequence["DomainComparison"] = ()
    checks: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    @property
    def evidence(self) -> list[Evidence]:
        """Each ranking together with the kind of measure that it is by, as the verdict needs it."""
        return _evidence(self.comparisons, self.scores)

    def to_dict(self) -> dict[str, Any]:
        """Return the result as `mtgauge compare --format json` prints it."""
        return {
            "verdict": self.verdict,
            "audit": [finding.to_dict() for finding in self.audit],
            "checks": [{"system": name, **counts} for name, counts in self.checks.items()],
            "comparisons": [asdict(ranking) for ranking in self.comparisons],
            "checkpoints": self.checkpoints and self.checkpoints.to_dict(),
            "domains": [asdict(domain) for domain in self.domains],
            "method": asdict(self.method),
            "warnings": list(self.warnings),
        }

    def plot(self, kind: str | None = None, *, title: str | None = None) -> Any:
        """Draw the comparison, and return a matplotlib Figure.

        `kind` is "ranking" for the scores with their intervals, or "checkpoints" for the curve of a
        training. By default the curve is drawn if all systems, or all but one, are checkpoints.
        """
        from mtgauge.comparison.plots import plot_comparison

        return plot_comparison(self, kind, title)

    def worse_than_baseline(self) -> list[tuple[str, str]]:
        """List each (system, metric) in which the system is significantly worse than the baseline.

        Under a metric that has a margin, a system is listed unless it is shown to be within that
        margin. Without a baseline the list is empty.
        """
        return [
            (pair.a, ranking.label)
            for ranking in self.comparisons
            for pair in ranking.pairs
            if self.method.baseline is not None
            and (pair.winner == pair.b if pair.no_worse is None else not pair.no_worse)
        ]

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}>"


def compare(
    systems: Mapping[str, Texts],
    references: References | Corpus | None = None,
    metrics: str | Metric | Iterable[str | Metric] | None = None,
    sources: Texts | None = None,
    language: str | None = None,
    *,
    scores: OutsideScores | None = None,
    baseline: str | None = None,
    test: str | None = None,
    alpha: float = DEFAULT_ALPHA,
    resamples: int | None = None,
    unit: str | None = None,
    seed: int = DEFAULT_SEED,
    significance: Significance | None = None,
    normalize: str | None = None,
    execution: Execution | None = None,
    combine: bool = False,
    margin: float | Mapping[str, float] | None = None,
    by: str | None = None,
    adaptive: bool = False,
    budget: int | None = None,
) -> Comparison:
    """Rank the systems under each metric, test their differences, and give a verdict.

    `systems` maps each name to that system's outputs. `references`, `sources`, `language` and
    `normalize` are as for `score`, and `metrics` default to chrF and BLEU. `scores` adds segment
    scores from elsewhere, by metric and system. If they include people's judgments, those give the
    verdict; otherwise the first metric does.

    All pairs of systems are tested, or each system against the one named by `baseline`. `test` is
    "randomisation" (the default) or "bootstrap". Under each metric, the chance of any false claim
    is at most `alpha`. `unit` is what is resampled: by default "document" if a `Corpus` or the
    scores name documents, and else "segment". `significance` gives the options from `test` to
    `seed` as one object.

    `combine` puts a ranking by all the metrics together first. `margin` is a loss that would be
    bearable, for every metric or by metric; it adds the test that a system loses less than that.
    `by="domain"` adds a ranking for each domain. With `adaptive`, the first metric scores only the
    outputs that are needed to find the best system, and at most `budget` of them.
    """
    options = as_significance(
        significance, test=test, alpha=alpha, resamples=resamples, unit=unit, seed=seed
    )
    with recorded_warnings() as warnings:
        corpus = as_corpus(references, sources=sources, language=language)
        outputs = output_columns(systems, corpus)
        names = list(outputs) or scored_systems(scores)
        if baseline is not None and baseline not in names:
            raise InputError(
                f"The baseline {baseline!r} is no system. {suggestion(baseline, names)}"
            )
        _check_domains(by, corpus)
        documents = corpus.documents or documents_in(scores)
        method = plan(options, len(names), documents, baseline=baseline, computes_tail=True)
        check_adaptive(adaptive, budget, has_other_aim=combine or baseline is not None)
        if adaptive:
            costly, metrics = split_metrics(metrics)
            race = MetricRace(costly, outputs, corpus, normalize, execution)
        results = all_scores(
            outputs, corpus, metrics, scores, normalize=normalize, execution=execution
        )
        own = list(results.values())[: len(results) - len(scores or {})]
        findings = audit(outputs, corpus)
        checks = count_remarks(outputs, corpus)
        if adaptive:
            named = race.add_to(results, {"": Scores.from_values(race.name, [0])})
            limit = _margins(margin, named).get(race.name)
            results = race.add_to(results, race.run(method, documents, budget, limit))
        if combine:
            results = {COMBINED: combine_scores(results), **results}
        margins = _margins(margin, results)
        little_data: dict[str, str] = {}
        rankings = [
            rank_systems(
                # Scores alone may come in any order of rows, which must not break ties.
                by_system if outputs else dict(sorted(by_system.items())),
                method,
                documents if method.unit == "document" else None,
                margins.get(metric),
                little_data,
            )
            for metric, by_system in results.items()
        ]
        if evidence := _evidence(rankings, results):
            warn_of_little_data(little_data, main_evidence(evidence).ranking.metric)
        if rankings and all(ranking.adaptive for ranking in rankings):
            method = method_of(rankings[0], method)
        check_metrics_agree(rankings)
        for by_system in own:
            check_references_agree(by_system, outputs, corpus, execution)
        domains = []
        if by is not None and corpus.domains:
            from mtgauge.comparison.domains import compare_domains

            units = documents if method.unit == "document" else None
            domains = compare_domains(results, corpus.domains, units, method, margins, findings)
    checkpoints = find_checkpoints(main_evidence(evidence).ranking) if evidence else None
    words = verdict(evidence, method, findings) + (f" {checkpoints}" if checkpoints else "")
    return Comparison(
        words, rankings, method, warnings, results, outputs, corpus, normalize, findings,
        checkpoints, domains, checks,
    )  # fmt: skip


def _evidence(rankings: Sequence[Ranking], results: ScoresByMetric) -> list[Evidence]:
    examples = [next(iter(by_system.values())) for by_system in results.values()]
    return list(map(Evidence, rankings, examples))


def _check_domains(by: str | None, corpus: Corpus) -> None:
    if by not in (None, "domain"):
        raise InputError(f'Cannot rank by {by!r}. Give by="domain".')
    if by and corpus.domains is None:
        raise InputError(
            "No domains are known to rank by. Give them with --documents FILE, or in a column "
            "called domain."
        )


def _margins(
    given: float | Mapping[str, float] | None, results: ScoresByMetric
) -> dict[str, float]:
    """Give each metric its margin. A metric is named as it was typed, or by its name or label."""
    if given is None:
        return {}
    margins: dict[str, float] = {}
    for name, margin in sorted(given.items()) if isinstance(given, Mapping) else [("", given)]:
        if not isinstance(margin, Real) or not 0 < float(margin) < math.inf:
            raise InputError(f"The margin is {margin}. Give the loss that is bearable, above 0.")
        named = metrics_named(name, results) if name else list(results)
        if name and not named:
            raise InputError(f"--margin names {name!r}, not scored. {suggestion(name, results)}")
        margins |= dict.fromkeys(named, float(margin))
    for metric, margin in margins.items():
        largest = max(abs(scores.score) for scores in results[metric].values())
        if margin >= largest > 0 and len(results) > 1:
            warn(
                f"The margin of {margin:g} is more than any score of {metric}, so nearly any "
                f"system is within it. Give that metric its own, with --margin {metric}=N."
            )
    return margins
