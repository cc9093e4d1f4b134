"""Where and how metrics run, and on how many threads.

None of it changes a score, but for a model's rounding errors.
"""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from mtgauge.feedback import with_listener
from mtgauge.usage import Usage

T = TypeVar("T")
R = TypeVar("R")

# The Python between the kernels holds the GIL, so more threads only cost memory.
_MOST_USEFUL = 4


@dataclass(frozen=True, kw_only=True)
class Execution:
    """Where and how metrics run: threads, a cluster, the device, the cache and a server's limits.

    `workers` is the number of threads, or of a local cluster's processes; by default there is one a
    core, up to four. `cluster` is "local" or the address of a Dask scheduler.

    For metrics that run a model, `device` is "auto", "cpu", "mps", "cuda" or "cuda:N".
    `batch_tokens` limits a batch; by default it suits the device. `cache` is the folder for their
    scores and answers, true for the usual one, or false for none.

    For metrics that ask a server, `concurrency` is the number of requests at once; by default
    `workers` if that is given, else 16. `usage` adds up all the runs that are given this object,
    and they stop with an `InputError` when it has reached `max_requests`.
    """

    workers: int | None = None
    cluster: str | None = None
    device: str = "auto"
    batch_tokens: int | None = None
    cache: str | bool = True
    concurrency: int | None = None
    max_requests: int | None = None
    usage: Usage = field(default_factory=Usage, compare=False)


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
