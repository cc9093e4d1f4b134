"""The server's one writer. Changes that wait together share a commit, and so one flush to disk."""

import asyncio
import logging
import os
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from mtgauge.campaign.store import queries
from mtgauge.campaign.store.database import checkpoint, connect, open_without_log

T = TypeVar("T")
Change: TypeAlias = Callable[[sqlite3.Connection], Any]
Outcome: TypeAlias = tuple[Any, Exception | None]

CHECKPOINT_DELAY = 2.0  # seconds
LOCK_TIMEOUT = 5.0  # seconds for which a change waits for another program's lock
_LOCK_POLL = 0.02

log = logging.getLogger("uvicorn.error")


class FileLostError(Exception):
    """What is written now would not be found under the campaign's name."""


def is_busy(error: Exception) -> bool:
    """Tell whether another program's lock was the cause."""
    return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


class FileWatch:
    """Notices that the served file was deleted or replaced. SQLite would go on writing to it."""

    def __init__(self, path: str, db: sqlite3.Connection) -> None:
        self._path, self._db = Path(path).absolute(), db
        self._names = [self._path, Path(f"{self._path.resolve()}-wal")]
        self._id = queries.settings_of(db)["id"]
        self._opened = [name.stat() for name in self._names]
        self._modified = self._opened[0].st_mtime_ns
        self._last_in_file = queries.last_answer_id(db) if checkpoint(db) else 0
        self.loss: str | None = None

    def check(self) -> None:
        """Raise if the file is lost. Once it is, it stays so until the server is restarted."""
        if self.loss is None and (event := self._find_event()):
            self.loss = (
                f"The campaign's file was {event} while the server ran, so nothing can be saved. "
                "The organiser must put the right file in place and restart the server."
            )
            log.error(self.loss)
        if self.loss is not None:
            raise FileLostError(self.loss)

    def checkpoint(self) -> bool:
        """Move the changes into the file, as `database.checkpoint` does."""
        last = queries.last_answer_id(self._db)
        if is_whole := checkpoint(self._db):
            self._last_in_file = last
        return is_whole

    def _find_event(self) -> str | None:
        try:
            now = [name.stat() for name in self._names]
        except (FileNotFoundError, NotADirectoryError):
            return self._rescue("deleted or moved")
        if not all(map(os.path.samestat, now, self._opened)):
            return self._rescue("replaced")
        if now[0].st_mtime_ns != self._modified and self._is_overwritten():
            return "overwritten"
        self._modified = now[0].st_mtime_ns
        return None

    def _is_overwritten(self) -> bool:
        """Tell a copy onto the file from a checkpoint: only a copy takes answers away."""
        try:
            with closing(open_without_log(str(self._path))) as alone:
                if queries.settings_of(alone)["id"] != self._id:
                    return True
                # After half a checkpoint, the file without its WAL is unsound, and proves nothing.
                is_behind = queries.last_answer_id(alone) < self._last_in_file
                return is_behind and alone.execute("PRAGMA quick_check").fetchone()[0] == "ok"
        except sqlite3.DatabaseError as error:
            return getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_ERROR")

    def _rescue(self, event: str) -> str:
        """Copy the campaign from the file that is still open, which may be its only whole copy."""
        stamp = time.strftime("%Y%m%d-%H%M%S")
        target = self._path.with_stem(f"{self._path.stem}.rescued-{stamp}")
        try:
            with closing(sqlite3.connect(target)) as copy:
                self._db.backup(copy)
            log.error("All the answers that were acknowledged are in %s.", target)
            # A WAL that stayed behind would be taken for the new file's own, and damage it.
            self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        except sqlite3.Error as error:
            log.error("Cannot rescue the answers into %s: %s.", target, error)
        return event


class Writer:
    """Applies the server's changes one after another, and commits those that wait together."""

    def __init__(self, path: str) -> None:
        self._db = connect(path)
        self._db.execute("PRAGMA busy_timeout = 0")  # SQLite would wait on the event loop's thread
        self._watch = FileWatch(path, self._db)
        self._waiting: list[tuple[Change, asyncio.Future[Outcome]]] = []
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._is_checkpoint_due = False

    async def apply(self, change: Callable[[sqlite3.Connection], T]) -> T:
        """Return the result of `change`, once it is durable. If this raises, nothing was kept."""
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((change, outcome))
        self._wake()
        result: T
        result, error = await asyncio.shield(outcome)
        if error is not None:
            raise error
        return result

    def check_file(self) -> None:
        """Raise `FileLostError` if the file is no longer the one that was opened."""
        if self._task is None or self._task.done():  # a commit that is under way checks it anyway
            self._watch.check()
        elif self._watch.loss:
            raise FileLostError(self._watch.loss)

    async def close(self) -> None:
        if self._task is not None:
            await self._task
        if self._timer is not None:
            self._timer.cancel()
        with suppress(FileLostError, sqlite3.Error, OSError):
            self._watch.check()  # the last chance to rescue the answers
        self._db.close()

    def _wake(self) -> None:
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._waiting or self._is_checkpoint_due:
            if self._is_checkpoint_due:
                self._is_checkpoint_due = False
                if not await asyncio.to_thread(self._checkpoint):
                    self._plan_checkpoint()
                continue
            batch, self._waiting = self._waiting, []
            outcomes = await self._commit([change for change, _ in batch])
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                future.set_result(outcome)
            self._plan_checkpoint()

    def _checkpoint(self) -> bool:
        """Move the changes into the file. Return False if that has to be tried again."""
        try:
            self._watch.check()
            return self._watch.checkpoint()
        except (FileLostError, sqlite3.Error, OSError):
            return self._watch.loss is not None

    def _plan_checkpoint(self) -> None:
        def fall_due() -> None:
            self._timer, self._is_checkpoint_due = None, True
            self._wake()

        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(CHECKPOINT_DELAY, fall_due)

    async def _commit(self, changes: Sequence[Change]) -> list[Outcome]:
        """Commit a batch. Only the flush leaves this thread, as queries would queue for the GIL."""
        try:
            self._watch.check()
            await self._begin()
            outcomes = [self._attempt(change) for change in changes]
            await asyncio.to_thread(self._db.commit)
            self._watch.check()
        except (FileLostError, sqlite3.Error, OSError) as error:  # these take the whole batch
            outcomes = [(None, error)] * len(changes)
            with suppress(sqlite3.Error):  # SQLite may have rolled back itself
                self._db.execute("ROLLBACK")
        return outcomes

    async def _begin(self) -> None:
        deadline = time.monotonic() + LOCK_TIMEOUT
        while True:
            try:
                self._db.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(_LOCK_POLL)

    def _attempt(self, change: Change) -> Outcome:
        self._db.execute("SAVEPOINT change")
        try:
            outcome: Outcome = change(self._db), None
        except sqlite3.Error:
            raise
        except Exception as error:
            self._db.execute("ROLLBACK TO change")
            outcome = None, error
        self._db.execute("RELEASE change")
        return outcome
