"""What an error analysis has found."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from mtgauge.analysis.checks import NO_TAGS, Findings, InlineTags, check_known
from mtgauge.analysis.checks.segment import Setting
from mtgauge.analysis.checks.terminology import Compliance
from mtgauge.analysis.word_errors import LETTERS, SegmentErrors, Words
from mtgauge.corpus import Corpus, own_ids
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings
from mtgauge.phrases import join_names, segments_named
from mtgauge.render.results import Result, figures
from mtgauge.scores import Scores

if TYPE_CHECKING:
    from mtgauge.analysis.breakdowns import NgramMatches
    from mtgauge.analysis.diagnosis import Diagnosis


class ClassTotal(NamedTuple):
    """How many `words` and `blocks` of adjacent words are in one class of error.

    `rate` and `block_rate` are per 100 words, and None if there are no words.
    """

    words: int
    rate: float | None
    blocks: int
    block_rate: float | None
    segments: Sequence[int]  # positions from 0


@dataclass(frozen=True)
class SystemAnalysis:
    """One system's texts and findings. `words` and `labels` are empty without a reference."""

    outputs: Sequence[str]
    get_findings: Callable[[], Findings]
    words: Sequence[Words] = ()
    labels: Sequence[SegmentErrors] = ()
    terminology: Compliance | None = None

    @property
    def findings(self) -> Findings:
        """The spans at fault, by check and then by the segment's position from 0."""
        return self.get_findings()

    @cached_property
    def classes(self) -> dict[str, ClassTotal]:
        """The total of each class of error. It is empty without a reference."""
        return {name: self._total(name) for name in LETTERS if self.labels}

    def _total(self, name: str) -> ClassTotal:
        letter = LETTERS[name]
        by_segment = [labels.letters(name) for labels in self.labels]
        letters, length = " ".join(by_segment), sum(map(len, by_segment))
        words, blocks = letters.count(letter), len(re.findall(f"{letter}+", letters))
        segments = [at for at, segment in enumerate(by_segment) if letter in segment]
        if length == 0:
            return ClassTotal(0, None, 0, None, [])
        return ClassTotal(words, 100 * words / length, blocks, 100 * blocks / length, segments)


@dataclass(frozen=True)
class Analysis(Result, blocks="analysis_blocks", flat="flat_analysis_table"):
    """The classes of error and the findings of the checks, for each of the `systems` by name.

    `skipped` says, for each check that could not run, what it lacks. `rival_scores` decide which
    systems are near each other in the `diagnosis`. By default they are chrF's. `shift_warnings` are
    those of the `warnings` that say that a file's lines are out of step.
    """

    systems: Mapping[str, SystemAnalysis]
    corpus: Corpus
    setting: Setting
    skipped: Mapping[str, str]
    method: Mapping[str, str]
    reference_words: Sequence[Sequence[Words | None]]
    warnings: Sequence[str]
    inline_tags: InlineTags = NO_TAGS
    rival_scores: Mapping[str, Scores] | None = None
    shift_warnings: Sequence[str] = ()

    @cached_property
    def ngram_matches(self) -> "NgramMatches":
        """Each system's matches of the references' n-grams, which the breakdowns compare."""
        from mtgauge.analysis.breakdowns import NgramMatches

        return NgramMatches(self)

    @cached_property
    def diagnosis(self) -> "Diagnosis":
        """Where each system differs significantly from its nearest rivals by `rival_scores`."""
        from mtgauge.analysis.diagnosis import diagnose
        from mtgauge.scoring.run import score_systems

        scores = self.rival_scores
        if scores is None and self.corpus.references and len(self.systems) > 1:
            outputs = {name: system.outputs for name, system in self.systems.items()}
            with recorded_warnings(pass_on=False):  # the analysis has given them
                scores = score_systems(outputs, self.corpus, ["chrf"])["chrf"]
        return diagnose(self, scores)

    def plot(self, *, title: str | None = None) -> Any:
        """Draw each class's rate, or without a reference the checks, as a matplotlib Figure."""
        from mtgauge.analysis.tables import checks_table, class_tables

        table = class_tables(self)[0] if self.corpus.references else checks_table(self)
        return figures().draw_bars(table, title)

    def to_dict(self) -> dict[str, Any]:
        """Give the result as `mtgauge errors --format json` prints it."""
        from mtgauge.analysis.sentences import diagnosis_records

        return {
            "systems": [_record(name, system) for name, system in self.systems.items()],
            "diagnosis": diagnosis_records(self.diagnosis),
            "ids": self.corpus.ids and list(self.corpus.ids),
            "skipped_checks": dict(self.skipped),
            "method": dict(self.method),
            "warnings": list(self.warnings),
        }

    def failures(self, checks: Sequence[str]) -> list[str]:
        """Say where each of `checks` flags a system. One that could not run is an error."""
        check_known(checks)
        for check in checks:
            if check in self.skipped:
                raise InputError(f"Cannot fail on {check}, as that check {self.skipped[check]}.")
        return [
            f"{check} flags {name} in {segments_named(found, ids=own_ids(self.corpus))}."
            for name, system in self.systems.items()
            for check in dict.fromkeys(checks)
            if (found := list(system.findings[check]))
        ]

    def __repr__(self) -> str:
        return f"<Analysis of {join_names(self.systems)}>"


def _record(name: str, system: SystemAnalysis) -> dict[str, Any]:
    classes = {
        kind: {"count": t.words, "rate": t.rate, "blocks": t.blocks, "block_rate": t.block_rate}
        for kind, t in system.classes.items()
    }
    return {
        "system": name,
        "classes": classes or None,
        "checks": {check: [at + 1 for at in found] for check, found in system.findings.items()},
        "terminology": system.terminology and system.terminology._asdict(),
        "findings": [
            {"check": check, "segment": at + 1, **span._asdict()}
            for check, found in system.findings.items()
            for at, spans in found.items()
            for span in spans
        ],
    }
