"""What a running command says on standard error: warnings, and progress on a terminal."""

import sys
import time
from typing import TYPE_CHECKING, Self

from mtgauge.feedback import Listener
from mtgauge.report.tables import printable_lines

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.5  # seconds before a progress bar appears


def say(message: str) -> None:
    print(printable_lines(message), file=sys.stderr, flush=True)


class Session(Listener):
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._started = time.monotonic()
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide_progress()

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            self.hide_progress()
            say(f"Warning: {message}")

    def progress(self, task: str, done: int, total: int) -> None:
        if done >= total:
            self.hide_progress()
        elif time.monotonic() - self._started > _PATIENCE and sys.stderr.isatty():
            bar = self._bar or self._show_progress()
            bar.update(bar.task_ids[0], description=task, completed=done, total=total)

    def hide_progress(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def _show_progress(self) -> "Progress":
        from rich.console import Console
        from rich.progress import Progress

        self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
        self._bar.add_task("")
        self._bar.start()
        return self._bar
