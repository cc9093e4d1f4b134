"""How the library tells its caller about warnings and progress, without printing anything."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from mtgauge.exceptions import InputWarning
from mtgauge.phrases import join_names

T = TypeVar("T")

DOWNLOADING = "Downloading"  # how the task begins that fetches what another task needs


class Listener:
    """Receives feedback. This one issues Python warnings; the command line has its own."""

    def warn(self, message: str) -> None:
        warnings.warn(message, InputWarning, stacklevel=_depth_of_caller())

    def note(self, message: str) -> None:
        """Hear of a harmless assumption, which needs no action."""

    def progress(self, task: str, done: int, total: int) -> None:
        """`done` of the `total` steps of `task` are finished."""


class Recorder(Listener):
    def __init__(self, outer: Listener, *, pass_on: bool) -> None:
        self.messages: list[str] = []
        self.notes: list[str] = []
        self._outer = outer
        self._pass_on = pass_on
        self.withheld: list[tuple[Callable[[str], None], str]] = []

    def warn(self, message: str) -> None:
        self._record(message, self.messages, self._outer.warn)

    def note(self, message: str) -> None:
        self._record(message, self.notes, self._outer.note)

    def _record(self, message: str, known: list[str], tell: Callable[[str], None]) -> None:
        if message not in known:
            known.append(message)
            if self._pass_on:
                tell(message)
            else:
                self.withheld.append((tell, message))

    def progress(self, task: str, done: int, total: int) -> None:
        self._outer.progress(task, done, total)


_DEFAULT = Listener()
_listener: ContextVar[Listener] = ContextVar("listener", default=_DEFAULT)


def warn(message: str) -> None:
    _listener.get().warn(message)


def note(message: str) -> None:
    _listener.get().note(message)


def warn_of_parts(by_part: Mapping[str, Iterable[str]], tell: Callable[[str], None] = warn) -> None:
    """Give each message once, after the names of the parts, such as domains, that it is about."""
    parts: dict[str, list[str]] = {}
    for name, messages in by_part.items():
        for message in messages:
            parts.setdefault(message, []).append(name)
    for message, names in parts.items():
        tell(f"{join_names(names, most=8)}: {message}" if len(by_part) > 1 else message)


def progress(task: str, done: int, total: int) -> None:
    _listener.get().progress(task, done, total)


def track(items: Iterable[T], task: str, total: int) -> Iterator[T]:
    """The `total` items, each a step of `task`."""
    stride = total // 1000 or 1
    for done, item in enumerate(items):
        if done % stride == 0:
            progress(task, done, total)
        yield item
    progress(task, total, total)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def recording(*, pass_on: bool = True) -> Iterator[Recorder]:
    """Collect a block's distinct warnings and notes. By default they are still issued."""
    recorder = Recorder(_listener.get(), pass_on=pass_on)
    token = _listener.set(recorder)
    try:
        yield recorder
    finally:
        _listener.reset(token)


@contextmanager
def recorded_warnings(*, pass_on: bool = True) -> Iterator[list[str]]:
    """Collect a block's distinct warnings, as `recording` does."""
    with recording(pass_on=pass_on) as recorder:
        yield recorder.messages


@contextmanager
def silent_if_abandoned(cause: type[Exception]) -> Iterator[None]:
    """Hold back a block's warnings and notes until it ends, and drop them if it raises `cause`."""
    try:
        with recording(pass_on=False) as recorder:
            yield
    except cause:
        recorder.withheld.clear()
        raise
    finally:
        for tell, message in recorder.withheld:
            tell(message)


def with_listener(function: Callable[..., T]) -> Callable[..., T]:
    """Wrap `function` so that, run in another thread, it reports to this thread's listener."""
    listener = _listener.get()

    def wrapped(*args: object) -> T:
        with listening(listener):
            return function(*args)

    return wrapped


def _depth_of_caller() -> int:
    """The stack level of the first frame outside this package, where a warning should point."""
    import traceback

    package = str(Path(__file__).parent)
    files = [frame.filename for frame in reversed(traceback.extract_stack())][1:]
    return next((n for n, file in enumerate(files, 1) if not file.startswith(package)), 1)
