"""Comparing systems: which is best, and how sure is that?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mtgauge.comparison.cautions import check_metrics_agree, check_references_agree
from mtgauge.comparison.ranking import Ranking, rank_systems
from mtgauge.comparison.verdict import verdict
from mtgauge.corpus import Corpus, References, Texts, output_columns
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings
from mtgauge.metric import Metric
from mtgauge.phrases import suggestion
from mtgauge.scores import ScoresByMetric
from mtgauge.scoring import as_corpus
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.external_scores import OutsideScores, all_scores, scored_systems
from mtgauge.stats.ranks import (
    DEFAULT_ALPHA,
    DEFAULT_SEED,
    Method,
    Significance,
    as_significance,
    plan,
)

__all__ = ["Comparison", "compare"]


@dataclass(frozen=True)
class Comparison:
    """The verdict in words, one ranking a metric, and the scores and texts that they rest on."""

    verdict: str
    comparisons: Sequence[Ranking]
    method: Method
    warnings: Sequence[str]
    scores: ScoresByMetric
    outputs: Mapping[str, Sequence[str]]
    corpus: Corpus
    normalize: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `mtgauge compare --format json` prints."""
        return {
            "verdict": self.verdict,
            "comparisons": [asdict(ranking) for ranking in self.comparisons],
            "method": asdict(self.method),
            "warnings": list(self.warnings),
        }

    def worse_than_baseline(self) -> list[tuple[str, str]]:
        """Each (system, metric) where the baseline is significantly better."""
        return [
            (pair.a, ranking.label)
            for ranking in self.comparisons
            for pair in ranking.pairs
            if self.method.baseline is not None and pair.winner == self.method.baseline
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
) -> Comparison:
    """Rank `systems` (outputs by name) under each metric; the first metric gives the verdict.

    `references` are as for `score`, and `metrics` default to chrF and BLEU. `scores` adds segment
    scores from elsewhere, by metric and system. All pairs are tested, or each system against
    `baseline`, by "randomisation" (the default) or "bootstrap", so that under one metric the chance
    of any false claim is at most `alpha`. `unit` is what is resampled: "document" where a `Corpus`
    knows them, else "segment". `significance` holds the options from `test` to `seed` in one.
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
        method = plan(options, len(names), corpus.documents, baseline=baseline)
        results = all_scores(
            outputs, corpus, metrics, scores, normalize=normalize, execution=execution
        )
        documents = corpus.documents if method.unit == "document" else None
        rankings = [rank_systems(by_system, method, documents) for by_system in results.values()]
        check_metrics_agree(rankings)
        for by_system in list(results.values())[: len(results) - len(scores or {})]:  # our own
            check_references_agree(by_system, outputs, corpus, execution)
    return Comparison(
        verdict(rankings, method), rankings, method, warnings, results, outputs, corpus, normalize
    )
