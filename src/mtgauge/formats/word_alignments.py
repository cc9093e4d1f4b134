"""Word alignments as fast_align and its like write them: a line of `source-target` a segment."""

from collections.abc import Iterator, Sequence

from mtgauge.exceptions import InputError
from mtgauge.formats.phrase_table import Links, parse_links
from mtgauge.formats.text import read_lines
from mtgauge.phrases import counted


def read_alignments(
    path: str, text_path: str, sources: Sequence[str]
) -> Iterator[tuple[str, str, Links]]:
    """Each source, its translation in `text_path`, and the links between their words, from 0."""
    lines, targets = (_read(name, len(sources)) for name in (path, text_path))
    for name, column in ((text_path, targets), (path, lines)):
        if len(column) != len(sources):
            raise InputError(
                f"{name} has {counted(len(column), 'line')}, but the source has {len(sources):,}. "
                "Give one line for each segment, and an empty one where no word is aligned."
            )
    for number, (source, target, line) in enumerate(zip(sources, targets, lines, strict=True), 1):
        links = parse_links(line, source.split(), target.split(), f"{path}, line {number}")
        yield source, target, links


def _read(path: str, segments: int) -> Sequence[str]:
    """Without any empty lines after the last segment's."""
    lines = read_lines(path)
    return lines if any(lines[segments:]) else lines[:segments]
