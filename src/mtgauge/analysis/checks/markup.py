"""Checks that tags and URLs come through unchanged."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from re import Match
from typing import TypeVar

from mtgauge.analysis.checks.patterns import TAG, URL
from mtgauge.analysis.checks.segment import (
    Check,
    Segment,
    Setting,
    Span,
    need_source,
)
from mtgauge.testsets.contents import Tag

T = TypeVar("T")

# The values of these attributes are prose, and so get translated.
_PROSE_ATTRIBUTE = re.compile(r"""\b(alt|title|placeholder|aria-label)=("[^"]*"|'[^']*')""")
_RUBY_PLACEHOLDER = re.compile(r"(?<=%)(?<![\d%]%)<\w+>[-+.\d]{0,8}[sdf]")


def urls(setting: Setting) -> Check:
    """A URL or e-mail address is lost, changed or added."""
    need_source(setting)

    def find(text: str) -> list[Match[str]]:
        return list(URL.finditer(text)) if "@" in text or "://" in text or "www." in text else []

    return lambda segment: _differences(segment, find, lambda match: match[0])


def tags(setting: Setting) -> Check:
    """A markup tag is lost, changed, added or wrongly nested."""
    need_source(setting)

    def find(text: str) -> list[Match[str]]:
        found = TAG.finditer(text) if "<" in text else ()
        return [tag for tag in found if not _RUBY_PLACEHOLDER.match(text, tag.start())]

    def key(match: Match[str]) -> str:
        return "".join(_PROSE_ATTRIBUTE.sub(r"\1", match[0]).split()).replace("'", '"')

    def check(segment: Segment) -> Iterator[Span]:
        yield from _inline_differences(segment)
        if differences := list(_differences(segment, find, key)):
            yield from differences
        elif (tag := _find_misnested(find(segment.output))) and not _find_misnested(
            find(segment.source)
        ):
            yield Span("output", *tag.span(), f"{tag[0]} is wrongly nested")

    return check


def _inline_differences(segment: Segment) -> Iterator[Span]:
    """Compare the tags that stand beside the text, as in XLIFF. Their spans have no length."""
    given, written = segment.source_tags, segment.output_tags
    if given or written:
        key = attrgetter("kind", "id")
        for tag in _without_partner(given, written, key):
            yield Span(
                "source", tag.offset, tag.offset, f"{_describe_tag(tag)} is not in the output"
            )
        for tag in _without_partner(written, given, key):
            yield Span(
                "output", tag.offset, tag.offset, f"{_describe_tag(tag)} is not in the source"
            )


def _describe_tag(tag: Tag) -> str:
    return tag.code or f"the {'' if tag.kind == 'alone' else f'{tag.kind} '}tag {tag.id}"


def _differences(
    segment: Segment, find: Callable[[str], list[Match[str]]], key: Callable[[Match[str]], str]
) -> Iterator[Span]:
    in_source, in_output = find(segment.source), find(segment.output)
    if in_source or in_output:
        for match in _without_partner(in_source, in_output, key):
            yield Span("source", *match.span(), f"{match[0]} is not in the output")
        for match in _without_partner(in_output, in_source, key):
            yield Span("output", *match.span(), f"{match[0]} is not in the source")


def _find_misnested(found: Sequence[Match[str]]) -> Match[str] | None:
    """Find the first closing tag that does not close the innermost open one."""
    paired = {tag["name"] for tag in found if tag["closing"]}
    open_names = []
    for tag in found:
        if not tag["closing"]:
            if tag["name"] in paired and not tag[0].endswith("/>"):
                open_names.append(tag["name"])
        elif not open_names or open_names.pop() != tag["name"]:
            return tag
    return None


def _without_partner(
    items: Sequence[T], others: Sequence[T], key: Callable[[T], object]
) -> Iterator[T]:
    """Yield the `items` that are left once each of `others` has taken one with its key."""
    partners = Counter(map(key, others))
    for item in items:
        partners[key(item)] -= 1
        if partners[key(item)] < 0:
            yield item
