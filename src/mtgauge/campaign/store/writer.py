"""The server's one writer. Changes that wait together share a commit, and so one flush to disk."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

from mtgauge.campaign.store.database import checkpoint

T = TypeVar("T")
Change: TypeAlias = Callable[[sqlite3.Connection], Any]
Outcome: TypeAlias = tuple[Any, Exception | None]

CHECKPOINT_DELAY = 2.0  # seconds


class Writer:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._waiting: list[tuple[Change, asyncio.Future[Outcome]]] = []
        self._task: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._is_checkpoint_due = False

    async def apply(self, change: Callable[[sqlite3.Connection], T]) -> T:
        """The result of `change`, once it is durable. If this raises, nothing was changed."""
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((change, outcome))
        self._wake()
        result: T
        result, error = await asyncio.shield(outcome)
        if error is not None:
            raise error
        return result

    async def close(self) -> None:
        if self._task is not None:
            await self._task
        if self._timer is not None:
            self._timer.cancel()
        self._db.close()

    def _wake(self) -> None:
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self._waiting or self._is_checkpoint_due:
            if self._is_checkpoint_due:
                self._is_checkpoint_due = False
                if not await asyncio.to_thread(checkpoint, self._db):
                    self._plan_checkpoint()
                continue
            batch, self._waiting = self._waiting, []
            outcomes = await self._commit([change for change, _ in batch])
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                future.set_result(outcome)
            self._plan_checkpoint()

    def _plan_checkpoint(self) -> None:
        def fall_due() -> None:
            self._timer, self._is_checkpoint_due = None, True
            self._wake()

        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(CHECKPOINT_DELAY, fall_due)

    async def _commit(self, changes: Sequence[Change]) -> list[Outcome]:
        """Only the flush leaves this thread: elsewhere each query would queue for Python's lock."""
        try:
            self._db.execute("BEGIN IMMEDIATE")
            outcomes = [self._attempt(change) for change in changes]
            await asyncio.to_thread(self._db.commit)
        except sqlite3.Error as error:  # such as a full disk, which takes the whole batch
            outcomes = [(None, error)] * len(changes)
            with suppress(sqlite3.Error):  # SQLite may have rolled back itself
                self._db.execute("ROLLBACK")
        return outcomes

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
