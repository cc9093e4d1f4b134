"""What the readers of dictionaries and tables share."""

import hashlib
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import TypeVar

from mtgauge.io.files import expand_home

T = TypeVar("T")


def digest(parts: Iterable[bytes]) -> str:
    """Hash some content to twelve digits, for signatures."""
    state = hashlib.sha256()
    for part in parts:
        state.update(part)
    return state.hexdigest()[:12]


def digest_of_lines(lines: Iterable[str]) -> str:
    """Hash lines of text, so that encoding and line ends make no difference."""
    return digest(f"{line}\n".encode() for line in lines)


def cache_by_file(read: Callable[[str], T]) -> Callable[[str], T]:
    """Read a file or folder again only if it has changed."""

    @lru_cache(maxsize=4)
    def read_version(path: str, _version: object) -> T:
        return read(path)

    @wraps(read)
    def read_if_changed(path: str) -> T:
        place = expand_home(path)
        try:
            files = sorted(place.iterdir()) if place.is_dir() else [place]
            states = [file.stat() for file in files]
        except OSError:
            return read(str(place))  # which says what is wrong
        version = place.resolve(), *((state.st_mtime_ns, state.st_size) for state in states)
        return read_version(str(place), version)

    return read_if_changed
