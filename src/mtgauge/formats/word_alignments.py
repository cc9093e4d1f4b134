"""Word alignments as fast_align and its like write them: a line of `source-target` a segment."""

import re
from collections.abc import Iterator, Sequence

from mtgauge.exceptions import InputError
from mtgauge.formats.text import read_lines
from mtgauge.phrases import counted

Links = list[tuple[int, int]]

_LINK = re.compile(r"([0-9]{1,9})[-?p]([0-9]{1,9})")  # ? and p mark a possible link


def read_alignments(
    path: str, text_path: str, sources: Sequence[str]
) -> Iterator[tuple[str, str, Links]]:
    """Each source, its translation in `text_path`, and the links between their words, from 0."""
    lines, targets = read_lines(path), read_lines(text_path)
    for name, column in ((text_path, targets), (path, lines)):
        if len(column) != len(sources):
            raise InputError(
                f"{name} has {counted(len(column), 'line')}, but the source has {len(sources):,}. "
                "Give one line for each segment, and an empty one where no word is aligned."
            )
    for number, (source, target, line) in enumerate(zip(sources, targets, lines, strict=True), 1):
        lengths = len(source.split()), len(target.split())
        place = f"{path}, line {number}"
        yield source, target, [_link(item, lengths, place, text_path) for item in line.split()]


def _link(item: str, lengths: tuple[int, int], place: str, text_path: str) -> tuple[int, int]:
    if not (match := _LINK.fullmatch(item)):
        raise InputError(f"{place}: {item[:30]!r} is no link. Write links as in 0-0 1-2 2-1.")
    link = int(match[1]), int(match[2])
    if link[0] >= lengths[0] or link[1] >= lengths[1]:
        raise InputError(
            f"{place}: the link {item} does not fit {counted(lengths[0], 'word')} in the source "
            f"and {lengths[1]} in {text_path}. Put the source first, count from 0, and score the "
            "same tokenised texts that were aligned."
        )
    return link
