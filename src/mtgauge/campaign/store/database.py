"""A campaign's SQLite file: how it is created, opened and upgraded."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from mtgauge.campaign.store.schema import APPLICATION_ID, MIGRATIONS
from mtgauge.exceptions import InputError
from mtgauge.io.files import open_bytes


def require_free(path: str) -> None:
    if os.path.lexists(path):
        raise InputError(
            f"{path} exists, and a campaign is never overwritten. Choose another name with -o."
        )
    log = Path(f"{path}-wal")
    if log.exists() and log.stat().st_size:
        raise InputError(
            f"{log} holds answers of an earlier campaign of this name. Put it back beside that "
            "campaign's file, or choose another name with -o."
        )


@contextmanager
def creating(path: str) -> Iterator[sqlite3.Connection]:
    """Give an empty campaign to fill. It appears at `path` only once the block finishes."""
    require_free(path)
    target = Path(path)
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(b"")
        with closing(_connect(draft, "mode=rw")) as db:
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            _migrate(db)
            with transaction(db):
                yield db
            db.execute("PRAGMA journal_mode = WAL")
        target.touch(exist_ok=False)  # claims the name, even against another `create`
        draft.replace(target)
    except (OSError, sqlite3.OperationalError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot write {path}: {cause}. Choose another place.") from error
    except UnicodeEncodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 20]
        raise InputError(f"A name or title is not valid Unicode: {near!r}. Rename it.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def connect(path: str) -> sqlite3.Connection:
    """Open a campaign for writing, and upgrade it. A commit returns once it is on the disk."""
    with _translate_errors(path):
        db = _open(path, "mode=rw")
        try:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = FULL")
            db.execute("PRAGMA fullfsync = ON")  # macOS's plain fsync stops at the drive's cache
            _migrate(db)
        except sqlite3.Error:
            db.close()
            raise
        return db


@contextmanager
def changing(path: str) -> Iterator[sqlite3.Connection]:
    """Give one transaction, which may run beside the server."""
    with _translate_errors(path), closing(connect(path)) as db:
        with transaction(db):
            yield db
        checkpoint(db)


def checkpoint(db: sqlite3.Connection) -> bool:
    """Move the changes from the WAL into the file, so that a copy of it alone has them.

    False if a reader or the disk held some back. They are safe where they are.
    """
    try:
        is_busy, written, moved = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    except sqlite3.Error:
        return False
    return bool(not is_busy and written == moved)


@contextmanager
def reading(path: str) -> Iterator[sqlite3.Connection]:
    """Give the campaign as it is at one moment. An older version is migrated in memory."""
    file = Path(path).resolve()
    # WAL needs files beside the database, which a write-protected folder does not allow.
    is_frozen = not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists()
    # Unlike "ro", "rw" clears those files away afterwards; it opens a protected file too.
    with (
        _translate_errors(path),
        closing(_open(path, "immutable=1" if is_frozen else "mode=rw")) as db,
    ):
        db.execute("PRAGMA query_only = ON")
        if _version(db) == len(MIGRATIONS):
            db.execute("BEGIN")
            yield db
            return
        with closing(_connect(file, "mode=memory")) as copy:
            db.backup(copy)
            _migrate(copy)
            yield copy


def open_without_log(path: str) -> sqlite3.Connection:
    """Open what the file itself holds, without the changes that are still in its WAL."""
    return _connect(Path(path), "immutable=1")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        db.rollback()  # which does nothing after a commit


@contextmanager
def snapshot(db: sqlite3.Connection) -> Iterator[None]:
    """Let all the queries of a block see the campaign at one moment."""
    db.execute("BEGIN")
    try:
        yield
    finally:
        db.rollback()


def file_uri(file: PurePath) -> str:
    """Spell an absolute path as a URI. SQLite wants a Windows share's host within the path."""
    uri = file.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _connect(file: Path, mode: str) -> sqlite3.Connection:
    uri = f"{file_uri(file.resolve())}?{mode}"
    db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    return db


def _open(path: str, mode: str) -> sqlite3.Connection:
    if not Path(path).is_file():
        # Only for its message: closing a database that SQLite has open would drop its locks.
        open_bytes(path).close()
    db = _connect(Path(path), mode)
    try:
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise _no_campaign(path)
        if (version := _version(db)) > len(MIGRATIONS):
            raise InputError(
                f"{path} is a campaign of version {version}, and this mtgauge reads up to "
                f"{len(MIGRATIONS)}. Install the newest mtgauge to open it."
            )
    except (sqlite3.Error, InputError):
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection) -> None:
    for version in range(_version(db), len(MIGRATIONS)):
        script = f"{MIGRATIONS[version]}; PRAGMA user_version = {version + 1}"
        try:
            db.executescript(f"BEGIN IMMEDIATE; {script}; COMMIT")
        except sqlite3.OperationalError:
            db.rollback()
            if _version(db) == version:  # else another process has just done it
                raise


def _no_campaign(path: str) -> InputError:
    return InputError(f"{path} is not a campaign. Name the file that `campaign create` wrote.")


@contextmanager
def _translate_errors(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_NOTADB":
            raise _no_campaign(path) from error
        if name.startswith("SQLITE_CORRUPT"):
            raise InputError(
                f"{path} is damaged or cut short. Copy it again, while no server runs on it."
            ) from error
        if isinstance(error, sqlite3.OperationalError):
            raise InputError(
                f"{path}: {error}. Check the disk's free space and the file's permissions."
            ) from error
        raise
