"""Inline tags, as `(offset, label)`, put into a text to edit and taken out of the edit again."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

Tags: TypeAlias = Sequence[Sequence[Any]]


def with_tags(text: str, tags: Tags) -> tuple[str, list[tuple[int, int, str]]]:
    """The text with the labels in it, and the start, end and text of each."""
    result, spans, done = "", [], 0
    for offset, label in tags:
        result += text[done:offset]
        spans.append((len(result), len(result) + len(written := _written(label)), written))
        result, done = result + written, offset
    return result + text[done:], spans


def without_tags(edit: str, text: str, tags: Tags, source_tags: Tags) -> str:
    """An `edit` of `with_tags(text, tags)`. The editor may have added tags of the source."""
    if edit == with_tags(text, tags)[0]:
        return text
    own, sources = (Counter(_written(label) for _, label in each) for each in (tags, source_tags))
    for label, count in (own | sources).items():
        edit = edit.replace(label, "", min(count, max(edit.count(label) - text.count(label), 0)))
    return edit.strip() if own or sources else edit  # as readers trim what stood beside a tag


def _written(label: str) -> str:
    """A label that looks like words must not be mistaken for them."""
    return label if re.search(r"[<{%$\[]", label) else f"<{label}/>"
