"""The cache of models' scores and answers on disk. If it fails, time is lost but no result."""

import hashlib
import json
import os
import sqlite3
import time
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from mtgauge.feedback import warn
from mtgauge.scores import Array

V = TypeVar("V")

# Raise it when the layout or the meaning of a row changes. Each format has a file of its own.
FORMAT = 1

_TIMEOUT = 60  # seconds to wait for another process's write
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = """CREATE TABLE IF NOT EXISTS scores
    (key BLOB PRIMARY KEY, numbers BLOB NOT NULL, checksum INTEGER NOT NULL) WITHOUT ROWID"""


class _ChecksumError(sqlite3.DatabaseError):
    """A row has changed on disk. SQLite checks only its own structure, and would not notice."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def cache_key(signature: str, texts: Sequence[str]) -> bytes:
    return hashlib.blake2b(json.dumps([signature, *texts]).encode(), digest_size=20).digest()


def default_folder() -> Path:
    if folder := os.environ.get("MTGAUGE_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "mtgauge")


class Cache(ABC, Generic[V]):
    """Values by key. `where` is a folder, true for the default one, or false for none.

    Each call is a transaction on a connection of its own, so threads and processes may share it.
    """

    noun: ClassVar[str]  # what it holds, for its file's name and for messages
    version: ClassVar[int]
    keeps_sound_rows: ClassVar[bool]  # if so, a damaged row does not condemn the others

    def __init__(self, where: str | bool) -> None:
        folder = default_folder() if isinstance(where, bool) else Path(where)
        name = f"{self.noun}s-v{self.version}.sqlite"
        self.path = None if where is False else Path(os.path.expanduser(folder), name)  # noqa: PTH111

    @abstractmethod
    def pack(self, value: V) -> bytes: ...

    @abstractmethod
    def unpack(self, content: bytes) -> V: ...

    def get(self, keys: Iterable[bytes]) -> dict[bytes, V]:
        """The values of those keys that have one."""
        found: dict[bytes, V] = {}

        def read(database: sqlite3.Connection) -> None:
            database.execute("BEGIN")
            for key in keys:
                query = "SELECT numbers, checksum FROM scores WHERE key = ?"
                for content, checksum in database.execute(query, [key]):
                    if isinstance(content, bytes) and zlib.crc32(key + content) == checksum:
                        found[key] = self.unpack(content)
                    elif not self.keeps_sound_rows:
                        raise _ChecksumError("a row fails its checksum")

        self._transact(read)
        return found

    def put(self, values: Mapping[bytes, V]) -> None:
        packed = {key: self.pack(value) for key, value in values.items()}
        records = [(key, content, zlib.crc32(key + content)) for key, content in packed.items()]
        statement = "INSERT OR REPLACE INTO scores VALUES (?, ?, ?)"
        if records:
            self._transact(lambda database: database.executemany(statement, records))

    def _transact(self, work: Callable[[sqlite3.Connection], object]) -> None:
        if (path := self.path) is None:
            return
        opened = _identity(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(path, timeout=_TIMEOUT, isolation_level="IMMEDIATE")
            with closing(database), database:
                database.execute(_SCHEMA)
                work(database)
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE or isinstance(error, UnicodeDecodeError):
                _rename_damaged(path, opened, error, self.noun)
            else:
                warn(
                    f"Cannot use the {self.noun} cache {path} ({error}), so {self.noun}s are not "
                    "kept. Name another folder with --cache, or use --no-cache."
                )


class ScoreCache(Cache[Array]):
    """The rows of numbers that neural models give."""

    noun, version, keeps_sound_rows = "score", FORMAT, False

    def pack(self, value: Array) -> bytes:
        return value.astype("<f8").tobytes()

    def unpack(self, content: bytes) -> Array:
        return np.frombuffer(content, "<f8")


class AnswerCache(Cache[Any]):
    """JSON values, such as a server's replies. They may have been paid for."""

    noun, version, keeps_sound_rows = "answer", 1, True

    def pack(self, value: Any) -> bytes:
        return json.dumps(value).encode()

    def unpack(self, content: bytes) -> Any:
        return json.loads(content)


def _identity(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino
    return None


def _rename_damaged(path: Path, damaged: int | None, cause: Exception, noun: str) -> None:
    aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
    try:
        if _identity(path) == damaged:  # or else another process has been quicker
            path.rename(aside)
            warn(
                f"The {noun} cache was damaged ({cause}), and has been set aside as {aside}, "
                f"which you may delete. Its {noun}s are computed again."
            )
    except FileNotFoundError:
        pass
    except OSError:
        warn(f"The {noun} cache {path} is damaged ({cause}), and is not used. Delete it.")
