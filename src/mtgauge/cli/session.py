"""What a running command says on standard error: warnings, notes and progress."""

import io
import os
import sys
import time
from typing import Any, NamedTuple, Self

import click

from mtgauge.feedback import Listener
from mtgauge.phrases import duration
from mtgauge.render.tables import printable, printable_lines
from mtgauge.usage import Usage

PATIENCE = 1.0  # seconds before a terminal shows a bar
LOG_INTERVAL = 30.0  # seconds between the lines of a log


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
            self.write(printable(line))

    def write(self, text: str) -> None:
        print(text, file=sys.stderr, flush=True)

    def stop(self) -> None:
        pass


class ProgressBar:
    """For a terminal. rich redraws it by itself, so it moves also in steps that count nothing."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console
        from rich.live import Live

        self._step, self._began = _UNCOUNTED, time.monotonic()
        self._console = Console(stderr=True)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            *(progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()),
            console=self._console,
        )
        self._live = Live(
            get_renderable=self._render,
            console=self._console,
            refresh_per_second=10,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._live.start()

    def update(self, task: str, done: int, total: int) -> None:
        self._step = Step(task, done, total) if done < total else _UNCOUNTED

    def write(self, text: str) -> None:
        self._console.out(text, highlight=False)

    def stop(self) -> None:
        self._live.stop()

    def _render(self) -> Any:
        if time.monotonic() - self._began < PATIENCE:
            return ""
        bar, step = self._bar, self._step
        name = printable(step.task)
        for earlier in [task for task in bar.tasks if task.description != name]:
            bar.remove_task(earlier.id)
        task = bar.task_ids[0] if bar.tasks else bar.add_task(name, True, step.total, step.done)
        bar.update(task, completed=step.done, total=step.total)
        return bar.get_renderable()


class _LossyFile(io.FileIO):
    """A file that drops what it cannot write."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


_display: ProgressBar | ProgressLog = ProgressLog()  # one, as there is one standard error


def tolerate_broken_stderr() -> None:
    """Let a full or closed standard error lose messages, but change no result or exit status."""
    if sys.stderr is None:
        sys.stderr = io.TextIOWrapper(_LossyFile(os.devnull, "w"), "utf-8")
    elif not sys.stderr.isatty():
        file = _LossyFile(sys.stderr.fileno(), "w", closefd=False)
        sys.stderr = io.TextIOWrapper(io.BufferedWriter(file), "utf-8", line_buffering=True)


def say(message: str) -> None:
    _display.write(printable_lines(message))


def end_progress() -> None:
    """Take the bar off the screen, before a result is printed or a server starts to wait."""
    _display.stop()


def current_usage() -> Usage:
    """Return the running command's totals, which all of its calls of a server add to."""
    return click.get_current_context().ensure_object(Session).usage


class Session(Listener):
    """Prints each distinct warning and note once, and keeps them and the usage for the result."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.notes: list[str] = []
        self.usage = Usage()

    def __enter__(self) -> Self:
        global _display
        _display = ProgressBar() if sys.stderr.isatty() else ProgressLog()
        return self

    def __exit__(self, *_: object) -> None:
        end_progress()
        if self.usage:  # also if the command fails: it has been paid for
            say(str(self.usage))

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            say(f"Warning: {message}")

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)
            say(f"Note: {message}")

    def progress(self, task: str, done: int, total: int) -> None:
        _display.update(task, done, total)
