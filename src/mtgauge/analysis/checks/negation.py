"""The check that a negation is neither dropped nor added."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mtgauge.analysis.checks.patterns import word_list
from mtgauge.analysis.checks.segment import (
    Check,
    Segment,
    Setting,
    Span,
    UnavailableError,
    need_source,
)
from mtgauge.phrases import join_names


def negation(setting: Setting) -> Check:
    """One side is negated and the other is not."""
    need_source(setting)
    patterns = word_list("negation")
    if setting.source_language is None or setting.target_language is None:
        raise UnavailableError("needs both languages (-l)")
    if not {setting.source_language, setting.target_language} <= patterns.keys():
        raise UnavailableError(f"knows only the languages {join_names(patterns)}")
    source, target = (
        {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in patterns[language].items()}
        for language in (setting.source_language, setting.target_language)
    )
    search_source = lru_cache(1)(source["plain"].search)

    def check(segment: Segment) -> Iterator[Span]:
        given, written = search_source(segment.source), target["plain"].search(segment.output)
        if given and not written and not target["implied"].search(segment.output):
            yield Span("source", *given.span(), f"“{given[0]}” is dropped")
        if written and not given and not source["implied"].search(segment.source):
            yield Span("output", *written.span(), f"“{written[0]}” is added")

    return check
