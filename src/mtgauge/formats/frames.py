"""Semantic roles as AllenNLP's labeller writes them: a JSON object a line, with BIO tags.

{"words": ["Ann", "sold", "it"], "verbs": [{"tags": ["B-ARG0", "B-V", "B-ARG1"]}]}
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.formats.resources import digest_of_lines
from mtgauge.formats.text import read_lines
from mtgauge.text.frames import Frame, Framed
from mtgauge.text.parses import ByText, text_key

_TAG = re.compile(r"O|[BI]-\S+")
_PREDICATE = "V"
_EXAMPLE = '{"words": ["Ann", "left"], "verbs": [{"tags": ["B-ARG0", "B-V"]}]}'


class FrameBank:
    """The sentences of several files. Of two with the same text, the first counts."""

    def __init__(self, paths: Sequence[str]) -> None:
        sentences = [
            _sentence(line, f"{path}, line {number}")
            for path in paths
            for number, line in enumerate(read_lines(path), 1)
            if line
        ]
        self.name = f"frames:{digest_of_lines(map(repr, sentences))}"
        self.sentences = ByText(dict(reversed(sentences)))


def _sentence(line: str, place: str) -> tuple[str, Framed]:
    try:
        record = json.loads(line)
        words, tags = record["words"], [verb["tags"] for verb in record["verbs"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        words, tags = None, []
    if words is None or not all(map(_is_list_of_text, [words, *tags])):
        raise InputError(f"{place} holds no frames. Write each sentence on a line, as {_EXAMPLE}")
    frames = [_frame([tag.strip().upper() for tag in own], len(words), place) for own in tags]
    framed = Framed(tuple(map(str.strip, words)), [frame for frame in frames if frame.predicate])
    return text_key("".join(words)), framed


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _frame(tags: Sequence[str], length: int, place: str) -> Frame:
    if len(tags) != length:
        raise InputError(
            f"{place}: a verb has {len(tags)} tags for {length} words. Give one tag a word."
        )
    spans: list[tuple[str, list[int]]] = []
    for position, tag in enumerate(tags):
        if not _TAG.fullmatch(tag):
            raise InputError(f"{place}: {tag[:30]!r} is no tag. Write O, B-ROLE or I-ROLE.")
        if tag.startswith("I-") and position and tags[position - 1][2:] == tag[2:]:
            spans[-1][1].append(position)
        elif tag != "O":
            spans.append((tag[2:], [position]))
    predicate = [word for role, span in spans if role == _PREDICATE for word in span]
    return Frame(predicate, [(role, span) for role, span in spans if role != _PREDICATE])
