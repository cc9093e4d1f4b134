"""Searching with users' regular expressions, which may be broken or never finish.

`re` has no time limit, but a signal interrupts it. Where signals cannot be used (on Windows, and
off the main thread), the `regex` package does the search: it has a limit, and is slower.
"""

import re
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress
from mtgauge.suites.verdicts import Finds, Rows, composed

TIME_LIMIT = 2.0  # seconds of processor time, for one pattern on one row of texts
_TICKS = 4  # within the limit

Search: TypeAlias = Callable[[str], Any]
Place: TypeAlias = Callable[[int], str]


def find_patterns(patterns: Sequence[str], rows: Rows, place: Place) -> Finds:
    """The first match of each pattern in each text of its row. `place` names one by position."""
    has_timer = (
        hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    )
    searches = compiled(patterns, place, with_timeout=not has_timer)
    width = len(rows[0])
    nothing = [None] * width
    found: Finds = []
    try:
        with _watched(found) if has_timer else nullcontext():
            for pattern, texts in zip(patterns, rows, strict=True):
                if pattern:
                    found += [match and match[0] for match in map(searches[pattern], texts)]
                else:
                    found += nothing
    except TimeoutError:
        at = len(found) // width
        raise InputError(
            f"{place(at)}: the pattern {patterns[at]!r:.80} ran for over {TIME_LIMIT:g} seconds, "
            "and was stopped. Rewrite it without a repeat inside a repeat, as in (a+)+."
        ) from None
    return found


def compiled(
    patterns: Sequence[str], place: Place, *, with_timeout: bool = False
) -> dict[str, Search]:
    distinct = list(filter(None, dict.fromkeys(patterns)))
    searches: dict[str, Search] = {}
    # `re` warns of sets such as [[a], which later versions may read in another way.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        for pattern, normal in zip(distinct, composed(distinct), strict=True):
            try:
                search = re.compile(normal).search
            except (re.error, OverflowError, RecursionError) as error:
                raise InputError(
                    f"{place(patterns.index(pattern))}: the pattern {pattern!r:.80} is broken "
                    f"({error}). Mend it; a sign such as ( or + needs a backslash to mean itself."
                ) from None
            searches[pattern] = _with_timeout(normal) if with_timeout else search
            progress("Compiling patterns", len(searches), len(distinct))
    return searches


def _with_timeout(pattern: str) -> Search:
    import regex

    return partial(regex.compile(pattern).search, timeout=TIME_LIMIT)


@contextmanager
def _watched(results: Finds) -> Iterator[None]:
    """Raise TimeoutError in the block if `results` do not grow for as long as the limit."""
    size, idle = -1, 0

    def tick(*_: object) -> None:
        nonlocal size, idle
        size, idle = len(results), idle + 1 if len(results) == size else 0
        if idle == _TICKS:
            raise TimeoutError

    handler = signal.signal(signal.SIGVTALRM, tick)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, TIME_LIMIT / _TICKS, TIME_LIMIT / _TICKS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)
