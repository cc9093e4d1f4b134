"""Checks that need no reference.

A check is a function from the `Setting` to a function from a segment to the spans at fault. Its
docstring is its description.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from mtgauge.analysis.checks.answers import chatter, leaked_tokens, refusal
from mtgauge.analysis.checks.language import untranslated, wrong_language
from mtgauge.analysis.checks.markup import tags, urls
from mtgauge.analysis.checks.negation import negation
from mtgauge.analysis.checks.numbers import numbers
from mtgauge.analysis.checks.placeholders import placeholders
from mtgauge.analysis.checks.segment import Check, Segment, Setting, Span, UnavailableError
from mtgauge.analysis.checks.shape import empty, length, repetition
from mtgauge.analysis.checks.terminology import terminology
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress
from mtgauge.phrases import suggestion
from mtgauge.testsets.contents import NO_HINTS, Hints, Tags

CHECKS: dict[str, Callable[[Setting], Check]] = {
    check.__name__: check
    for check in (
        *(empty, untranslated, wrong_language, numbers, placeholders, tags, urls),
        *(repetition, length, negation, terminology, refusal, chatter, leaked_tokens),
    )
}


def check_known(names: Iterable[str]) -> None:
    for name in (name for name in names if name not in CHECKS):
        raise InputError(f"There is no check {name!r}. {suggestion(name, CHECKS)}")


Findings: TypeAlias = dict[str, dict[int, list[Span]]]
"""By check, then by the segment's position."""


class InlineTags(NamedTuple):
    """For each segment of the source, and of the systems whose files can hold tags."""

    source: Sequence[Tags] | None
    systems: Mapping[str, Sequence[Tags]]

    def of(self, system: str, at: int) -> tuple[Tags, Tags]:
        if self.source is None or system not in self.systems:
            return (), ()
        return self.source[at], self.systems[system][at]


NO_TAGS = InlineTags(None, {})


class Checker:
    """The checks that the setting allows, and in `skipped` what each of the others lacks."""

    def __init__(self, setting: Setting) -> None:
        self.checks: dict[str, Check] = {}
        self.skipped: dict[str, str] = {}
        for name, set_up in CHECKS.items():
            try:
                self.checks[name] = set_up(setting)
            except UnavailableError as reason:
                self.skipped[name] = str(reason)

    def __call__(self, segment: Segment) -> dict[str, list[Span]]:
        # An empty output has lost everything; to say so once is enough.
        names = self.checks if segment.output.strip() else ["empty"]
        return {name: spans for name in names if (spans := list(self.checks[name](segment)))}

    def run(
        self,
        outputs: Mapping[str, Sequence[str]],
        corpus: Corpus,
        tags: InlineTags = NO_TAGS,
        hints: Sequence[Hints] | None = None,
    ) -> dict[str, Findings]:
        findings: dict[str, Findings] = {name: {c: {} for c in self.checks} for name in outputs}
        references = corpus.segment_references()
        count = len(next(iter(outputs.values())))
        for at in range(count):
            source, goals = (
                corpus.sources[at] if corpus.sources else "",
                tuple(next(references, ())),
            )
            segments = {
                name: Segment(
                    source, texts[at], goals, *tags.of(name, at), hints[at] if hints else NO_HINTS
                )
                for name, texts in outputs.items()
            }
            found = {segment: self(segment) for segment in set(segments.values())}
            for name, segment in segments.items():
                for check, spans in found[segment].items():
                    findings[name][check][at] = spans
            progress("Checking", at + 1, count)
        return findings
