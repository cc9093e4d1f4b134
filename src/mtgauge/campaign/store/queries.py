"""The SQL for a campaign's texts, raters and answers. Each runs in its caller's transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection, Row
from typing import Any

from mtgauge.campaign.plan import Output
from mtgauge.campaign.segments import Segment, Text
from mtgauge.judgments import ErrorSpan


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _one(db: Connection, query: str, *values: object) -> Row | None:
    row: Row | None = db.execute(query, values).fetchone()
    return row


# The campaign as a whole.


def insert_campaign(db: Connection, settings: Mapping[str, Any], owner_digest: bytes) -> None:
    db.execute("INSERT INTO campaign VALUES (?, ?)", [as_json(settings), owner_digest])


def settings_of(db: Connection) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads(db.execute("SELECT settings FROM campaign").fetchone()[0])
    return settings


def update_settings(db: Connection, settings: Mapping[str, Any]) -> None:
    db.execute("UPDATE campaign SET settings = ?", [as_json(settings)])


def owner_digest(db: Connection) -> bytes:
    return bytes(db.execute("SELECT owner_digest FROM campaign").fetchall()[0][0])


def set_owner_digest(db: Connection, digest: bytes) -> None:
    db.execute("UPDATE campaign SET owner_digest = ?", [digest])


def revision(db: Connection) -> str:
    """Return a label that changes whenever the results may have changed."""
    query = "SELECT group_concat(id) FILTER (WHERE excluded), total(total) FROM raters"
    excluded, items = db.execute(query).fetchall()[0]
    rounds = db.execute("SELECT count(*) FROM rounds").fetchall()[0][0]
    return f"{last_answer_id(db)}/{items:.0f}/{excluded or ''}/{rounds}"


def last_answer_id(db: Connection) -> int:
    return int(db.execute("SELECT max(id) FROM answers").fetchall()[0][0] or 0)


# Texts.


def insert_segments(db: Connection, segments: Iterable[Segment]) -> None:
    for segment in segments:
        labels = [segment.number, segment.id, segment.document, segment.domain]
        source, tags = segment.source or (None, ())
        texts = [source, as_json(tags), segment.reference]
        db.execute(
            "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [*labels, *texts, segment.position],
        )
        db.executemany(
            "INSERT INTO outputs VALUES (?, ?, ?, ?, ?)",
            [
                (segment.number, name, text, as_json(tags), None if own is None else as_json(own))
                for name, (text, tags) in segment.outputs.items()
                for own in [segment.suggestions.get(name)]
            ],
        )


def segment_numbers(db: Connection, first: int = 0, last: int = 2**62) -> list[int]:
    query = "SELECT number FROM segments WHERE number BETWEEN ? AND ? ORDER BY number"
    return [number for (number,) in db.execute(query, [first, last])]


def read_segment(db: Connection, number: int) -> Segment:
    """Return a segment with every system's output."""
    row = db.execute("SELECT * FROM segments WHERE number = ?", [number]).fetchone()
    query = "SELECT system, text, tags, suggestions FROM outputs WHERE segment = ? ORDER BY rowid"
    outputs = db.execute(query, [number]).fetchall()
    return Segment(
        number,
        {system: _text(text, tags) for system, text, tags, _ in outputs},
        None if row["source"] is None else _text(row["source"], row["tags"]),
        row["reference"],
        row["document"],
        row["domain"],
        row["id"],
        row["position"],
        {system: [*map(ErrorSpan._make, json.loads(own))] for system, *_, own in outputs if own},
    )


def document_positions(db: Connection) -> dict[int | str, int]:
    query = "SELECT number, coalesce(position, number) FROM segments"
    return dict(db.execute(query).fetchall())


def document_of_segments(db: Connection) -> dict[int, str | None]:
    return dict(db.execute("SELECT number, document FROM segments").fetchall())


def read_original(db: Connection, segment: int, shows: str) -> Text:
    """Return the "source" or the "reference" of a segment. A missing one is empty."""
    row = db.execute("SELECT * FROM segments WHERE number = ?", [segment]).fetchone()
    return _text(row[shows] or "", row["tags"] if shows == "source" else "[]")


def read_output(db: Connection, segment: int, system: str) -> Text:
    query = "SELECT text, tags FROM outputs WHERE segment = ? AND system = ?"
    return _text(*db.execute(query, [segment, system]).fetchone())


def _text(text: str, tags: str) -> Text:
    return Text(text, () if tags == "[]" else tuple(map(tuple, json.loads(tags))))


# Raters.


def insert_rater(db: Connection, name: str, digest: bytes) -> int:
    """Add a rater who has no work yet, and return the id."""
    query = "INSERT INTO raters (name, digest) VALUES (?, ?)"
    return db.execute(query, [name, digest]).lastrowid or 0


def raters_by_name(db: Connection) -> dict[str, Row]:
    return {row["name"]: row for row in db.execute("SELECT * FROM raters ORDER BY id")}


def count_active_raters(db: Connection) -> int:
    return int(db.execute("SELECT count(*) FROM raters WHERE NOT retired").fetchall()[0][0])


def find_rater(db: Connection, digest: bytes) -> Row | None:
    return _one(db, "SELECT * FROM raters WHERE digest = ?", digest)


def set_rater_digest(db: Connection, rater: int, digest: bytes) -> None:
    db.execute("UPDATE raters SET digest = ? WHERE id = ?", [digest, rater])


def set_retired(db: Connection, rater: int, retired: bool) -> None:
    db.execute("UPDATE raters SET retired = ? WHERE id = ?", [retired, rater])


def set_excluded(db: Connection, rater: int, excluded: bool) -> None:
    db.execute("UPDATE raters SET excluded = ? WHERE id = ?", [excluded, rater])


def mark_unblinded(db: Connection, rater: int) -> None:
    db.execute("UPDATE raters SET unblinded = 1 WHERE id = ?", [rater])


def mark_lesson_passed(db: Connection, rater: int, lesson: int) -> None:
    db.execute("UPDATE raters SET lessons = max(lessons, ?) WHERE id = ?", [lesson, rater])


def rater_progress(db: Connection, rater: int) -> dict[str, int]:
    return dict(db.execute("SELECT done, total FROM raters WHERE id = ?", [rater]).fetchone())


def all_progress(db: Connection) -> list[Row]:
    """Return each rater's counts, with the seconds expected (`ahead`, `behind`) and `spent`."""
    return db.execute(
        """
        SELECT name, done, total,
            total(expected_seconds) FILTER (WHERE answer IS NULL) AS ahead,
            total(expected_seconds) FILTER (WHERE answer IS NOT NULL) AS behind,
            total(json_extract(body, '$.seconds')) AS spent, max(received) AS last_answer
        FROM raters LEFT JOIN items ON items.rater = raters.id AND withdrawn = 0
            LEFT JOIN answers ON answers.id = answer
        GROUP BY raters.id
        """
    ).fetchall()


# One rater's requests. Each query follows an index, and is as quick in a campaign of any size.


def find_item(db: Connection, rater: int, number: int) -> Row | None:
    return _one(db, "SELECT * FROM items WHERE rater = ? AND number = ?", rater, number)


def first_open_item(db: Connection, rater: int) -> Row | None:
    return _one(
        db,
        "SELECT * FROM items INDEXED BY items_open "
        "WHERE rater = ? AND answer IS NULL AND withdrawn = 0 ORDER BY stage, number LIMIT 1",
        rater,
    )


def adjacent_item(db: Connection, rater: int, stage: int, number: int, step: int) -> Row | None:
    """Return the item before (`step` -1) or after (1) a place in the rater's queue."""
    side, order = ("<", "DESC") if step < 0 else (">", "ASC")
    query = (
        f"SELECT stage, number FROM items WHERE rater = ? AND withdrawn = 0 "
        f"AND (stage, number) {side} (?, ?) ORDER BY stage {order}, number {order} LIMIT 1"
    )
    return _one(db, query, rater, stage, number)


def outputs_of(item: Row) -> list[Output]:
    """Decode the outputs that an item shows."""
    outputs = []
    for record in json.loads(item["outputs"]):
        degraded = record.get("degraded")
        text = degraded and Text(degraded["text"], tuple(map(tuple, degraded["tags"])))
        outputs.append(Output(record["systems"], text))
    return outputs


def systems_of(page: Row) -> list[str]:
    """List the systems whose translations a page shows, by column. A ranking's page has none."""
    return [page["system"], *json.loads(page["beside"])] if page["system"] else []


def read_page(db: Connection, page: int) -> Row:
    row: Row = db.execute("SELECT * FROM pages WHERE id = ?", [page]).fetchone()
    return row


def mark_sent(db: Connection, page: int) -> None:
    db.execute("UPDATE pages SET sent = 1 WHERE id = ?", [page])


def page_items(db: Connection, page: int, rater: int) -> list[Row]:
    return db.execute(
        "SELECT * FROM items INDEXED BY items_by_page "
        "WHERE page = ? AND rater = ? AND withdrawn = 0 ORDER BY number",
        [page, rater],
    ).fetchall()


def item_answers(db: Connection, item: int) -> list[Row]:
    """Return all the answers to an item, the oldest first. One in an open conflict `is_pending`."""
    return db.execute(
        "SELECT answers.*, conflicts.answer IS NOT NULL AS is_pending FROM answers "
        "LEFT JOIN conflicts ON conflicts.answer = id WHERE item = ? ORDER BY id",
        [item],
    ).fetchall()


def insert_answer(db: Connection, item: int, key: str, body: str, *, in_conflict: bool) -> None:
    query = "INSERT INTO answers (item, key, body, in_conflict) VALUES (?, ?, ?, ?)"
    answer = db.execute(query, [item, key, body, in_conflict]).lastrowid
    if in_conflict:
        db.execute("INSERT INTO conflicts VALUES (?)", [answer])


def close_conflict(db: Connection, answer: int) -> None:
    db.execute("DELETE FROM conflicts WHERE answer = ?", [answer])


def read_draft(db: Connection, item: int) -> str | None:
    row = _one(db, "SELECT body FROM drafts WHERE item = ?", item)
    return row["body"] if row else None


def save_draft(db: Connection, item: int, body: str) -> None:
    db.execute("REPLACE INTO drafts VALUES (?, ?)", [item, body])


def delete_draft(db: Connection, item: int) -> None:
    db.execute("DELETE FROM drafts WHERE item = ?", [item])


def items_in_conflict(db: Connection, rater: int) -> list[Row]:
    """Return the items whose rater has yet to choose between two answers."""
    return db.execute(
        "SELECT DISTINCT stage, number FROM conflicts "
        "CROSS JOIN answers ON answers.id = conflicts.answer CROSS JOIN items ON items.id = item "
        "WHERE rater = ? ORDER BY stage, number",
        [rater],
    ).fetchall()


def items_with_changes(db: Connection, rater: int) -> list[Row]:
    """Return the answered items that have a change which the rater has not confirmed."""
    return db.execute(
        "SELECT stage, number FROM drafts CROSS JOIN items ON items.id = item "
        "WHERE rater = ? AND answer IS NOT NULL ORDER BY stage, number",
        [rater],
    ).fetchall()


# Results.


def has_answers(db: Connection) -> bool:
    return _one(db, "SELECT 1 FROM raters WHERE done > 0 AND NOT excluded") is not None


def answered_items(db: Connection) -> Iterator[Row]:
    """Yield each answered item with the `body` of the answer that counts, in the raters' order."""
    return db.execute(
        """
        SELECT items.id, stage, segment, outputs, body, raters.name AS rater
        FROM items JOIN answers ON answers.id = items.answer JOIN raters ON raters.id = items.rater
        ORDER BY items.rater, stage, number
        """
    )


def items_answered_since(db: Connection, answer: int) -> Iterator[Row]:
    """Yield, as `answered_items` does, those whose answer is later than this one."""
    return db.execute(
        """
        SELECT items.id, stage, segment, outputs, body, raters.name AS rater
        FROM answers CROSS JOIN items ON items.id = item AND items.answer = answers.id
            JOIN raters ON raters.id = items.rater
        WHERE answers.id > ?
        """,
        [answer],
    )


def count_unused_answers(db: Connection) -> dict[str, int]:
    """Count the answers that do not count: "superseded" ones, and those in an open conflict."""
    unused = db.execute("SELECT count(*) - count(DISTINCT item) FROM answers").fetchone()[0]
    pending = db.execute("SELECT count(*) FROM conflicts").fetchone()[0]
    return {"superseded": unused - pending, "in conflict": pending}
