"""What a running command says on standard error: warnings and progress."""

import sys
from typing import Self

from mtgauge.cli.progress import ProgressBar, ProgressLog
from mtgauge.feedback import Listener
from mtgauge.render.tables import printable_lines

_display: ProgressBar | ProgressLog = ProgressLog()  # one, as there is one standard error


def say(message: str) -> None:
    with _display.cleared():
        print(printable_lines(message), file=sys.stderr, flush=True)


def end_progress() -> None:
    """The work is done: what follows is its result, or waiting."""
    _display.stop()


class Session(Listener):
    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.notes: list[str] = []

    def __enter__(self) -> Self:
        global _display
        _display = ProgressBar() if sys.stderr.isatty() else ProgressLog()
        return self

    def __exit__(self, *_: object) -> None:
        end_progress()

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
