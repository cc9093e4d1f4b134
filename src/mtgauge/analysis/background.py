"""Doing one piece of pure Python work on a second core, where that is safe."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from functools import cache
from multiprocessing.connection import Connection
from typing import TypeVar

from mtgauge.feedback import DISPLAY_THREAD, Listener, listening
from mtgauge.scoring.execution import cores

T = TypeVar("T")


def run_in_background(work: Callable[[], T]) -> Callable[[], T]:
    """Start `work` in a forked process, and return a function that waits for its result.

    Where a fork is not safe or fails, that function does the work itself. So `work` must change
    nothing and warn of nothing.
    """
    if not _can_fork():
        return cache(work)
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=_run, args=(work, ours, theirs), daemon=True)
    try:
        # Python 3.12 counts the idle threads of numerical libraries, which the work does not use.
        with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            process.start()
    except OSError:
        return cache(work)

    @cache
    def result() -> T:
        try:
            with ours:
                value: T = ours.recv()
        except (EOFError, OSError):
            value = work()
        process.join()
        return value

    return result


def _can_fork() -> bool:
    return (
        sys.platform == "linux"
        and cores() > 1
        and sum(thread.name != DISPLAY_THREAD for thread in threading.enumerate()) == 1
        and not multiprocessing.current_process().daemon
    )


def _run(work: Callable[[], object], parents_end: Connection, own_end: Connection) -> None:
    """Fails silently: the parent then does the work, and meets the error itself."""
    try:
        parents_end.close()
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with listening(Listener()):
            own_end.send(work())
    finally:
        os._exit(0)
