"""Checks of what a language model answers beside a translation, or in place of one."""

from collections.abc import Iterator
from functools import lru_cache

from mtgauge.analysis.checks.segment import Check, Segment, Setting, Span
from mtgauge.text.chatter import CHECK_OF, Remark, find_remarks


def refusal(setting: Setting) -> Check:
    """The system declines to translate, or asks for more."""
    return _check("refusal", setting)


def chatter(setting: Setting) -> Check:
    """The translation comes with a preamble, a note or a code fence."""
    return _check("chatter", setting)


def leaked_tokens(setting: Setting) -> Check:
    """The output holds a model's special tokens or its reasoning."""
    return _check("leaked_tokens", setting)


def _check(name: str, setting: Setting) -> Check:
    def check(segment: Segment) -> Iterator[Span]:
        for kind, start, end in _remarks(segment, setting.target_language):
            if CHECK_OF[kind] == name:
                yield Span("output", start, end, f"a {kind}")

    return check


@lru_cache(1)  # the three checks ask in turn
def _remarks(segment: Segment, language: str | None) -> list[Remark]:
    return find_remarks(segment.output, segment.source, segment.references, language)
