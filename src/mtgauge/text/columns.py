"""Columns of text, one entry a segment, which need not fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar, overload

T = TypeVar("T")

LONGEST_SEGMENT = 1_000_000  # characters
_BATCH = 4096


class LazyColumn(Sequence[T], Generic[T]):
    """A sequence that calls `fetch(start, stop)` for the entries asked for, and keeps none."""

    def __init__(self, length: int, fetch: Callable[[int, int], Sequence[T]]) -> None:
        self._length = length
        self._fetch = fetch

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        positions = range(self._length)[index]
        if isinstance(positions, int):
            return self._fetch(positions, positions + 1)[0]
        if positions and positions.step == 1:
            return self._fetch(positions.start, positions.stop)
        return [self[position] for position in positions]

    def __iter__(self) -> Iterator[T]:
        for start in range(0, self._length, _BATCH):
            yield from self[start : start + _BATCH]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it as a list, since the file behind it may be gone when it is loaded."""
        return list, (), None, iter(self)


def head(column: Sequence[T], length: int) -> Sequence[T]:
    """Keep the first `length` entries. A lazy column stays lazy."""
    if isinstance(column, LazyColumn):
        return LazyColumn(length, lambda start, stop: column[start:stop])
    return column[:length]


def too_long(length: str) -> str:
    """Say why a segment of `length` characters is refused."""
    return (
        f"{length} characters, over the limit of {LONGEST_SEGMENT:,} for one segment. "
        "Split the text into sentences or paragraphs, one a line."
    )


def without_blank_end(lines: Sequence[str], keep: int = 0) -> list[str]:
    """Drop the blank lines at the end, but none of the first `keep` lines."""
    kept = list(lines)
    while len(kept) > keep and not kept[-1].strip():
        kept.pop()
    return kept
