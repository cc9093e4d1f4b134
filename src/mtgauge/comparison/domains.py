"""A ranking for each domain of a test set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtgauge.comparison.audit import Finding
from mtgauge.comparison.data_checks import warn_of_little_data
from mtgauge.comparison.ranking import Ranking, rank_systems, with_fitted_scores
from mtgauge.comparison.verdict import Evidence, main_evidence, verdict
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn, warn_of_parts
from mtgauge.scores import Positions, Scores, ScoresByMetric, number_labels
from mtgauge.stats.ranks import Method


@dataclass(frozen=True)
class DomainComparison:
    """The rankings and the verdict on the segments of one domain.

    `unit` is what was resampled. That is the segments if the domain is a single document.
    """

    domain: str
    segments: int
    unit: str
    verdict: str
    comparisons: Sequence[Ranking]


def compare_domains(
    results: ScoresByMetric,
    domains: Sequence[str],
    documents: Sequence[str] | None,
    method: Method,
    margins: Mapping[str, float],
    audit: Sequence[Finding],
) -> list[DomainComparison]:
    """Rank the systems on each domain's segments. Each domain is a family of tests of its own."""
    names, numbers = number_labels(domains)
    found, warnings = [], {}
    for number, name in enumerate(names):
        kept = np.flatnonzero(numbers == number)
        own = [documents[at] for at in kept.tolist()] if documents else None
        with recorded_warnings(pass_on=False) as warnings[name]:
            if own and len(set(own)) == 1:
                warn("There is only one document, so its segments are resampled.")
                own = None
            how = replace(method, unit="document" if own else "segment")
            measures, little_data = [], dict[str, str]()
            for metric, by_system in results.items():
                part = {system: _only(scores, kept) for system, scores in by_system.items()}
                if not (part := {n: s for n, s in part.items() if not s.missing.all()}):
                    continue
                if any(scores.raced for scores in part.values()):
                    part = with_fitted_scores(part)
                try:
                    ranking = rank_systems(part, how, own, margins.get(metric), little_data)
                except InputError as error:  # gaps in the scores need not stop the other domains
                    warn(str(error))
                else:
                    measures.append(Evidence(ranking, next(iter(part.values()))))
            if measures:
                warn_of_little_data(little_data, main_evidence(measures).ranking.metric)
        words = verdict(measures, how, audit) if measures else "There are no scores to rank by."
        found.append(
            DomainComparison(name, len(kept), how.unit, words, [m.ranking for m in measures])
        )
    warn_of_parts(warnings)
    return found


def _only(scores: Scores, kept: Positions) -> Scores:
    rows, raters = scores.rows[kept], scores.for_raters
    return replace(
        scores,
        totals=rows.sum(axis=0),
        statistics=rows,
        system_score=None,
        undefined=np.flatnonzero(np.isin(kept, scores.undefined)).tolist(),
        documents={},
        domains={},
        for_raters=raters and raters._replace(rows=raters.rows[kept]),
        raced=scores.raced and scores.raced.only(kept),
    )
