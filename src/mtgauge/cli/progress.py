"""Showing on standard error that a long job goes on, and how far it has come."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mtgauge.feedback import DISPLAY_THREAD
from mtgauge.phrases import duration
from mtgauge.render.tables import printable

PATIENCE = 1.0  # seconds before a terminal shows a bar
LOG_INTERVAL = 30.0  # seconds between the lines of a log
_FRAME = 0.1  # seconds

# Held while drawing. A process that forked then would find standard error locked for good.
_drawing = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_drawing.acquire, after_in_parent=_drawing.release, after_in_child=_drawing.release
    )


class Step(NamedTuple):
    task: str
    done: int
    total: int | None


_UNCOUNTED = Step("Working", 0, None)


class ProgressLog:
    """For a file or a pipe: a line now and then, while one task lasts."""

    def __init__(self) -> None:
        self._first = _UNCOUNTED
        self._began = self._told = 0.0

    def update(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        if done >= total:
            self._first = _UNCOUNTED
        elif task != self._first.task or done < self._first.done:
            self._first, self._began, self._told = Step(task, done, total), now, now
        elif now - self._told >= LOG_INTERVAL and done > self._first.done:
            self._told = now
            seconds = (now - self._began) * (total - done) / (done - self._first.done)
            line = f"{task}: {100 * done // total}%, about {duration(seconds / 3600)} to go."
            print(printable(line), file=sys.stderr, flush=True)

    @contextmanager
    def cleared(self) -> Iterator[None]:
        yield

    def stop(self) -> None:
        pass


class ProgressBar:
    """For a terminal. A thread draws it, so it moves also in the steps that count nothing."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            *(progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._step = _UNCOUNTED
        self._stopped = threading.Event()
        threading.Thread(target=self._keep_drawing, name=DISPLAY_THREAD, daemon=True).start()

    def update(self, task: str, done: int, total: int) -> None:
        self._step = Step(task, done, total) if done < total else _UNCOUNTED

    @contextmanager
    def cleared(self) -> Iterator[None]:
        """Keep the bar off the screen while something else is written."""
        with _drawing:
            if self._bar.live.is_started:
                self._bar.stop()
            yield

    def stop(self) -> None:
        with self.cleared():
            self._stopped.set()

    def _keep_drawing(self) -> None:
        self._stopped.wait(PATIENCE)
        while not self._stopped.wait(_FRAME):
            with _drawing:
                if not self._stopped.is_set():
                    self._draw(self._step)

    def _draw(self, step: Step) -> None:
        bar, name = self._bar, printable(step.task)
        for earlier in [task for task in bar.tasks if task.description != name]:
            bar.remove_task(earlier.id)
        task = bar.task_ids[0] if bar.tasks else bar.add_task(name, True, step.total, step.done)
        bar.update(task, completed=step.done, total=step.total)
        bar.start()
        bar.refresh()
