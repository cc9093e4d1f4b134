"""A campaign's SQLite file: its schema and versions, and how it is created and opened."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.io.files import open_bytes

APPLICATION_ID = int.from_bytes(b"mtgc")

_FIRST_SCHEMA = """
CREATE TABLE campaign (settings TEXT NOT NULL, owner_digest BLOB NOT NULL);

-- Columns named `tags` hold [[offset, label]]: inline tags that stand beside the text.
CREATE TABLE segments (
    number INTEGER PRIMARY KEY, id TEXT, document TEXT, domain TEXT,
    source TEXT, tags TEXT NOT NULL, reference TEXT
);
CREATE TABLE outputs (
    segment INTEGER NOT NULL REFERENCES segments, system TEXT NOT NULL,
    text TEXT NOT NULL, tags TEXT NOT NULL,
    PRIMARY KEY (segment, system)
);

-- `total` and `done` count items, so that no request has to. `unblinded` is set once the rater
-- was sent anything but comprehension.
CREATE TABLE raters (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, digest BLOB NOT NULL UNIQUE,
    lessons INTEGER NOT NULL DEFAULT 0, unblinded INTEGER NOT NULL DEFAULT 0,
    last_number INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0, done INTEGER NOT NULL DEFAULT 0
);

-- A page shows the segments from `first` to `last` as `system` translated them.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, passage INTEGER NOT NULL, system TEXT,
    first INTEGER NOT NULL, last INTEGER NOT NULL
);

-- A rater works in the order of `stage` and `number`, and knows an item by its number alone.
-- Items that ask the same share a `question`. `outputs` holds [{systems, degraded?}].
CREATE TABLE items (
    id INTEGER PRIMARY KEY, rater INTEGER REFERENCES raters,
    stage INTEGER NOT NULL, number INTEGER NOT NULL,
    page INTEGER NOT NULL REFERENCES pages, segment INTEGER NOT NULL REFERENCES segments,
    question INTEGER NOT NULL, kind TEXT NOT NULL CHECK (kind IN ('main', 'repeat', 'control')),
    outputs TEXT NOT NULL, expected_seconds REAL NOT NULL,
    answer INTEGER REFERENCES answers,
    UNIQUE (rater, number)
);
CREATE INDEX items_in_order ON items (rater, stage, number);
CREATE INDEX items_open ON items (rater, stage, number) WHERE answer IS NULL;
CREATE INDEX items_by_page ON items (page);

CREATE TABLE drafts (item INTEGER PRIMARY KEY REFERENCES items, body TEXT NOT NULL);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY, item INTEGER NOT NULL REFERENCES items, key TEXT NOT NULL,
    body TEXT NOT NULL, received TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    UNIQUE (item, key)
);
CREATE TRIGGER answered AFTER INSERT ON answers BEGIN
    UPDATE raters SET done = done + 1
        WHERE id = (SELECT rater FROM items WHERE id = NEW.item AND answer IS NULL);
    UPDATE items SET answer = NEW.id WHERE id = NEW.item;
    DELETE FROM drafts WHERE item = NEW.item;
END;
CREATE TRIGGER moved AFTER UPDATE OF rater ON items BEGIN
    UPDATE raters SET total = total - 1 WHERE id = OLD.rater;
    UPDATE raters SET total = total + 1, last_number = NEW.number WHERE id = NEW.rater;
    DELETE FROM drafts WHERE item = NEW.id;
END;
CREATE TRIGGER never_changed BEFORE UPDATE ON answers
    BEGIN SELECT RAISE(ABORT, 'answers are only appended'); END;
CREATE TRIGGER never_deleted BEFORE DELETE ON answers
    BEGIN SELECT RAISE(ABORT, 'answers are only appended'); END;
"""

# Script n takes a file from version n to n + 1. Append to this list; never edit it.
MIGRATIONS = [_FIRST_SCHEMA]


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def settings_of(db: sqlite3.Connection) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(db.execute("SELECT settings FROM campaign").fetchone()[0])
    return settings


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
    """An empty campaign to fill. It appears at `path` whole, and only if the block finishes."""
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
    """For reading and writing, at the present version. A commit returns once it is on the disk."""
    with _explained(path):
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
    """One transaction, which may run beside the server."""
    with _explained(path), closing(connect(path)) as db:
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
    """The campaign as it is at one moment. A file of an older version is migrated in memory."""
    file = Path(path).resolve()
    # WAL needs files beside the database, which a write-protected folder does not allow.
    is_frozen = not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists()
    # Unlike "ro", "rw" clears those files away afterwards; it opens a protected file too.
    with _explained(path), closing(_open(path, "immutable=1" if is_frozen else "mode=rw")) as db:
        db.execute("PRAGMA query_only = ON")
        if _version(db) == len(MIGRATIONS):
            db.execute("BEGIN")
            yield db
            return
        with closing(_connect(file, "mode=memory")) as copy:
            db.backup(copy)
            _migrate(copy)
            yield copy


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        db.rollback()  # which does nothing after a commit


def _connect(file: Path, mode: str) -> sqlite3.Connection:
    uri = f"{file.resolve().as_uri()}?{mode}"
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
                f"{len(MIGRATIONS)}. Upgrade it: pip install --upgrade mtgauge"
            )
    except (sqlite3.Error, InputError):
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection) -> None:
    for version in range(_version(db), len(MIGRATIONS)):
        db.executescript(
            f"BEGIN IMMEDIATE; {MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT"
        )


def _no_campaign(path: str) -> InputError:
    return InputError(f"{path} is not a campaign. Name the file that `campaign create` wrote.")


@contextmanager
def _explained(path: str) -> Iterator[None]:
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
