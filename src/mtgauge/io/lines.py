"""Plain text, one segment a line.

Only LF ends a line, so U+2028, U+0085 and form feeds do not; a lone CR does in a file with no LF.
White space at the end of a line, which includes the CR of CRLF, is not part of the segment.
"""

import weakref
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from threading import Lock
from typing import BinaryIO

import numpy as np

from mtgauge import _core
from mtgauge.exceptions import InputError
from mtgauge.io.decoding import as_utf8
from mtgauge.io.files import display_name, open_bytes
from mtgauge.text.columns import LONGEST_SEGMENT, LazyColumn, too_long

_BLOCK = 1 << 16
_LARGEST_IN_MEMORY = 1 << 22


def read_lines(path: str, encoding: str | None = None) -> Sequence[str]:
    """Read a file's lines. A large file is checked now, and read again as they are needed."""
    return lines_of(open_bytes(path), display_name(path), encoding)


def lines_of(stream: BinaryIO, name: str, encoding: str | None = None) -> Sequence[str]:
    """Read the lines of a stream from `open_bytes`, and close it once it is no longer needed."""
    with ExitStack() as open_streams:
        open_streams.enter_context(stream)
        index = _LineIndex(open_streams.enter_context(as_utf8(stream, name, encoding)), name)
        if index.lines == 0:
            raise InputError(f"{name} is empty. Check that the step that wrote it has finished.")
        if index.size <= _LARGEST_IN_MEMORY:
            return index.fetch(0, index.lines)
        weakref.finalize(index, open_streams.pop_all().close)
    return LazyColumn(index.lines, index.fetch)


class _LineIndex:
    """Where blocks of whole lines begin in a stream of valid UTF-8."""

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream = stream
        self._name = name
        self._lock = Lock()
        self._offsets = [stream.tell()]
        self._first_lines = [0]
        has_lf = any(b"\n" in chunk for chunk in self._chunks())
        self._newline = ord("\n" if has_lf else "\r")
        self._scan()

    @property
    def lines(self) -> int:
        return self._first_lines[-1]

    @property
    def size(self) -> int:
        return self._offsets[-1]

    def fetch(self, start: int, stop: int) -> list[str]:
        first = bisect_right(self._first_lines, start) - 1
        last = bisect_right(self._first_lines, stop - 1)
        size = self._offsets[last] - self._offsets[first]
        with self._lock:
            self._stream.seek(self._offsets[first])
            data = self._stream.read(size)
        skipped = self._first_lines[first]
        if len(data) == size:
            with suppress(UnicodeDecodeError):
                return _core.split_lines(data, chr(self._newline), start - skipped, stop - skipped)
        raise InputError(f"{self._name} changed while it was read. Run again once it is whole.")

    def _chunks(self) -> Iterator[bytes]:
        self._stream.seek(self._offsets[0])
        while chunk := self._stream.read(_BLOCK):
            yield chunk

    def _scan(self) -> None:
        position = self._offsets[0]
        for chunk in self._chunks():
            before, position = position, position + len(chunk)
            ends = int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == self._newline))
            self._check_length(before + chunk.find(self._newline) if ends else position, bool(ends))
            if ends:
                self._offsets.append(before + chunk.rfind(self._newline) + 1)
                self._first_lines.append(self.lines + ends)
        if position > self._offsets[-1]:  # no final newline
            self._check_length(position, is_whole=True)
            self._offsets.append(position)
            self._first_lines.append(self.lines + 1)

    def _check_length(self, end: int, is_whole: bool) -> None:
        """Refuse the line that runs from the last block's end to `end`, if it is too long."""
        size = end - self._offsets[-1]
        if size > 4 * LONGEST_SEGMENT + 1:
            length = f"more than {LONGEST_SEGMENT:,}"
        elif is_whole and size > LONGEST_SEGMENT:
            position = self._stream.tell()
            self._stream.seek(self._offsets[-1])
            characters = len(self._stream.read(size).decode().rstrip())
            self._stream.seek(position)
            if characters <= LONGEST_SEGMENT:
                return
            length = f"{characters:,}"
        else:
            return
        raise InputError(f"{self._name}, line {self.lines + 1}: {too_long(length)}")
