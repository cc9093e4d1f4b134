"""Word alignments between a source and its translation, as fast_align and Moses write them."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from mtgauge.exceptions import InputError

Links: TypeAlias = tuple[tuple[int, int], ...]

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


def parse_links(line: str, source: Sequence[str], target: Sequence[str], place: str) -> Links:
    """Read links such as `0-0 1-2`. Positions count from 0, and the source's comes first."""
    links = set()
    for token in line.split():
        if not (match := _LINK.fullmatch(token)):
            raise InputError(
                f"{place}: {token[:40]!r} is no link. Write pairs of positions: 0-0 1-2."
            )
        link = int(match[1]), int(match[2])
        if link[0] >= len(source) or link[1] >= len(target):
            raise InputError(
                f"{place}: the link {token} lies outside its sentences, of {len(source)} and "
                f"{len(target)} words. Count from 0, put the source first, and give the text as "
                "it was aligned."
            )
        links.add(link)
    return tuple(sorted(links))
