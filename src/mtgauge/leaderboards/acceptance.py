"""A pass or a fail for each system in a language pair: by checks, and by its scorecard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mtgauge.analysis import Analysis, errors
from mtgauge.analysis.checks import InlineTags, check_known
from mtgauge.analysis.checks.placeholders import warn_of_invalid_sources
from mtgauge.analysis.glossary import Glossary
from mtgauge.corpus import Corpus, own_ids
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human.scorecards import Scorecard, scorecard
from mtgauge.phrases import format_count
from mtgauge.study import Study

# What is a fault whenever it is found. The other checks only point to segments worth reading.
USUAL_CHECKS = ("empty", "placeholders", "tags", "terminology")


@dataclass(frozen=True)
class Acceptance:
    """Whether one system passes in one language pair, and the `reasons` if it does not.

    `flagged` counts the segments that each check flagged. `compliance` is the per cent of terms
    that are right.
    """

    system: str
    passed: bool
    reasons: Sequence[str]
    flagged: Mapping[str, int] = field(default_factory=dict)
    compliance: float | None = None
    scorecard: Scorecard | None = None


@dataclass(frozen=True)
class Requirements:
    """What every system must meet. With a glossary but no `checks`, the `USUAL_CHECKS` apply."""

    glossary: Glossary | None = None
    checks: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_known(self.checks)

    def accept(self, study: Study, systems: Sequence[str]) -> list[Acceptance]:
        """Judge the `systems`, unless nothing is required of them."""
        is_checked = study.systems and (self.glossary or self.checks)
        analysis, cards = self._analyse(study) if is_checked else None, _scorecards(study)
        if analysis is None and not cards:
            return []
        return [self._accept(name, analysis, cards) for name in systems]

    def _accept(
        self, name: str, analysis: Analysis | None, cards: Mapping[str, Scorecard]
    ) -> Acceptance:
        own = analysis.systems.get(name) if analysis else None
        findings, card = own.findings if own else {}, cards.get(name)
        flagged = {c: len(findings[c]) for c in self.checks or USUAL_CHECKS if c in findings}
        reasons = [f"{c} in {format_count(n, 'segment')}" for c, n in flagged.items() if n]
        if cards and not (card and card.passed):
            reasons.append(card.reason if card else "not reviewed")
        compliance = own.terminology.compliance if own and own.terminology else None
        return Acceptance(name, not reasons, reasons, flagged, compliance, card)

    def _analyse(self, study: Study) -> Analysis:
        """Run the checks without the references, whose classes of error would take most time."""
        corpus = study.corpus
        if corpus.sources is None and not self.checks:
            warn("There is no source, so terms, tags and placeholders are not checked. Add -s.")
        terms = self.glossary.terms_if_any(corpus) if self.glossary else []
        language = ":".join(filter(None, corpus.language or ())) or None
        with recorded_warnings(pass_on=False):  # the comparison has warned of the files
            analysis = errors(
                study.systems,
                Corpus(sources=corpus.sources, ids=corpus.ids, language=language),
                glossary=terms,
                inline_tags=InlineTags(study.source_tags, study.system_tags),
                hints=study.hints,
            )
        warn_of_invalid_sources(corpus.sources or (), study.hints, own_ids(corpus))
        analysis.failures(self.checks)  # one that cannot run must not pass
        return analysis


def _scorecards(study: Study) -> dict[str, Scorecard]:
    """Give each system's scorecard, if a form or an option gives a word count or a pass mark."""
    judgments = study.judgments
    if not judgments or not any(r.words or r.pass_mark is not None for r in judgments.reviews):
        return {}
    result = scorecard(judgments, weights=study.error_weights, criterion=study.criterion)
    return {card.system: card for card in result.scorecards}
