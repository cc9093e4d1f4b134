"""Costly work for any metric: each distinct case once, in batches, several at a time, and kept."""

import hashlib
import inspect
import json
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, TypeVar

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress
from mtgauge.metric import Metric, current_host
from mtgauge.neural.cache import AnswerCache, cache_key
from mtgauge.phrases import format_count
from mtgauge.spec import format_signature

T = TypeVar("T")
R = TypeVar("R")

_GRACE = 2.0  # seconds that Ctrl-C waits for the calls under way, which are paid for


def map_batches(
    metric: Metric,
    function: Callable[[list[T]], Iterable[Any]],
    cases: Iterable[T],
    *,
    batch_size: int = 32,
    concurrent: bool = False,
    version: str | None = None,
) -> list[Any]:
    """Return the result of each case, from the cache or else from `function`. For use in a metric.

    `function` takes a list of at most `batch_size` distinct cases, and gives a result for each.
    Cases and results must be JSON values, such as tuples of texts and numbers. A result of None is
    not kept. With `concurrent`, as many calls run at once as the run's `concurrency` says.

    Results are kept under the metric's options and facts, and under the text of the file that
    defines it, so an edit discards them. A `version` stands in for that text.
    """
    host, listed = current_host.get(), list(cases)
    facts = {**metric.facts(), "code": version or _source_hash(type(metric))}
    facts["function"] = getattr(function, "__qualname__", "")
    signature = format_signature(str(metric), facts)
    keys = [cache_key(signature, [_as_json(metric, case)]) for case in listed]
    by_key = dict(zip(keys, listed, strict=True))
    cache = AnswerCache(host.cache)
    results = cache.get(by_key)
    new = [key for key in by_key if key not in results]

    def call(batch: Sequence[bytes]) -> dict[bytes, Any]:
        given = list(host.compute(function, [by_key[key] for key in batch]))
        if len(given) != len(batch):
            raise InputError(
                f"{metric.name} gave {format_count(len(given), 'result')} for "
                f"{format_count(len(batch), 'case')}. Give one for each, and None where it fails."
            )
        # Through JSON now, so that the first run sees what later ones will.
        return dict(zip(batch, json.loads(_as_json(metric, given)), strict=True))

    def keep(finished: Sequence[dict[bytes, Any]]) -> None:
        found = {key: result for batch in finished for key, result in batch.items()}
        cache.put({key: result for key, result in found.items() if result is not None})
        results.update(found)
        progress(f"Scoring with {metric.name}", len(results), len(by_key))

    batches = [new[start : start + batch_size] for start in range(0, len(new), batch_size)]
    if concurrent:
        run_concurrently(call, batches, keep, host.concurrency, Event())
    for batch in () if concurrent else batches:
        keep([call(batch)])
    return [results[key] for key in keys]


def run_concurrently(
    function: Callable[[T], R],
    items: Sequence[T],
    keep: Callable[[Sequence[R]], None],
    threads: int,
    stop: Event,
) -> None:
    """Call `function` on each item, and in this thread give `keep` the results as they come.

    An exception sets `stop`, after which no call begins. Those under way are still kept, and then
    the first exception is raised.
    """
    waiting, errors = deque(items), list[BaseException]()
    finished: SimpleQueue[list[R]] = SimpleQueue()  # an empty list says that a thread has ended

    def work() -> None:
        while not stop.is_set():
            try:
                item = waiting.popleft()
            except IndexError:
                break
            try:
                finished.put([function(item)])
            except BaseException as error:
                errors.append(error)
                stop.set()
        finished.put([])

    # Daemons, unlike a pool's threads, let an interrupted program end before a server answers.
    workers = [
        Thread(target=copy_context().run, args=[work], daemon=True)
        for _ in range(min(threads, len(items)))
    ]
    try:
        for worker in workers:
            worker.start()
        running = len(workers)
        while running:
            arrived = [finished.get(), *_drain(finished)]
            running -= arrived.count([])
            keep([result for results in arrived for result in results])
    except BaseException:
        stop.set()
        deadline = time.monotonic() + _GRACE
        for worker in filter(Thread.is_alive, workers):
            worker.join(max(deadline - time.monotonic(), 0))
        keep([result for results in _drain(finished) for result in results])
        raise
    if errors:
        raise errors[0]


def _drain(queue: SimpleQueue[T]) -> list[T]:
    items = []
    with suppress(Empty):
        while True:
            items.append(queue.get_nowait())
    return items


def _as_json(metric: Metric, value: object) -> str:
    try:
        return json.dumps(value, default=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"{metric.name} has a case or a result that cannot be kept: {value!r:.60}. Use texts, "
            "numbers, and lists or dictionaries of them."
        ) from None


def _source_hash(kind: type) -> str:
    """Hash the file that defines a class or, as in a notebook, the code of its methods."""
    try:
        text = inspect.getsource(inspect.getmodule(kind) or kind)
    except (OSError, TypeError):
        codes = [m.__code__ for m in vars(kind).values() if inspect.isfunction(m)]
        text = repr([_instructions(code) for code in codes])
    return hashlib.sha256(f"{kind.__qualname__}\n{text}".encode()).hexdigest()[:16]


def _instructions(code: Any) -> object:
    constants = [_instructions(c) if inspect.iscode(c) else c for c in code.co_consts]
    return code.co_code, code.co_names, constants
