"""The server's one writer. Changes that wait together share a commit, and so one flush to disk."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from mtgauge.formats.campaign_store import transaction

T = TypeVar("T")
Change: TypeAlias = Callable[[sqlite3.Connection], Any]
Outcome: TypeAlias = tuple[Any, Exception | None]


class Writer:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._waiting: list[tuple[Change, asyncio.Future[Outcome]]] = []
        self._task: asyncio.Task[None] | None = None

    async def apply(self, change: Callable[[sqlite3.Connection], T]) -> T:
        """The result of `change`, once it is durable. If this raises, nothing was changed."""
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((change, outcome))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        result: T
        result, error = await asyncio.shield(outcome)
        if error is not None:
            raise error
        return result

    async def close(self) -> None:
        if self._task is not None:
            await self._task
        self._db.close()

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            outcomes = await asyncio.to_thread(self._commit, [change for change, _ in batch])
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                future.set_result(outcome)

    def _commit(self, changes: Sequence[Change]) -> list[Outcome]:
        try:
            with transaction(self._db):
                return [self._attempt(change) for change in changes]
        except sqlite3.Error as error:  # such as a full disk, which takes the whole batch
            return [(None, error)] * len(changes)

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
