"""Using several cores for kernels that release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from mtgauge.feedback import with_listener

T = TypeVar("T")
R = TypeVar("R")

# The Python between the kernels holds the GIL, so more threads only cost memory.
_MOST_USEFUL = 4


def map_in_threads(
    function: Callable[[T], R], items: Sequence[T], workers: int | None = None
) -> Iterator[R]:
    """Like `map`, in order, with only a few results waiting at a time."""
    workers = min(workers or usual_workers(), len(items))
    if workers <= 1:
        yield from map(function, items)
        return

    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(with_listener(function), item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a kernel


def usual_workers() -> int:
    return min(cores(), _MOST_USEFUL)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
