"""Reading and changing a campaign. Each function works inside its caller's transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from sqlite3 import Connection, Row
from typing import Any

from mtgauge.campaign.plan import Output, Page
from mtgauge.campaign.segments import Segment, Text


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


def owner_digest(db: Connection) -> bytes:
    return bytes(db.execute("SELECT owner_digest FROM campaign").fetchall()[0][0])


def set_owner_digest(db: Connection, digest: bytes) -> None:
    db.execute("UPDATE campaign SET owner_digest = ?", [digest])


def data_version(db: Connection) -> int:
    """Return a number that changes whenever another connection commits."""
    return int(db.execute("PRAGMA data_version").fetchall()[0][0])


# Texts.


def insert_segments(db: Connection, segments: Iterable[Segment]) -> None:
    for segment in segments:
        labels = [segment.number, segment.id, segment.document, segment.domain]
        source, tags = segment.source or (None, ())
        texts = [source, as_json(tags), segment.reference]
        db.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?)", [*labels, *texts])
        db.executemany(
            "INSERT INTO outputs VALUES (?, ?, ?, ?)",
            [
                (segment.number, name, output.text, as_json(output.tags))
                for name, output in segment.outputs.items()
            ],
        )


def segment_numbers(db: Connection, first: int = 0, last: int = 2**62) -> list[int]:
    query = "SELECT number FROM segments WHERE number BETWEEN ? AND ? ORDER BY number"
    return [number for (number,) in db.execute(query, [first, last])]


def read_segment(db: Connection, number: int) -> Segment:
    """Return a segment with every system's output."""
    row = db.execute("SELECT * FROM segments WHERE number = ?", [number]).fetchone()
    query = "SELECT system, text, tags FROM outputs WHERE segment = ? ORDER BY rowid"
    return Segment(
        number,
        {system: _text(text, tags) for system, text, tags in db.execute(query, [number])},
        None if row["source"] is None else _text(row["source"], row["tags"]),
        row["reference"],
        row["document"],
        row["domain"],
        row["id"],
    )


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


def find_rater(db: Connection, digest: bytes) -> Row | None:
    return _one(db, "SELECT * FROM raters WHERE digest = ?", digest)


def set_rater_digest(db: Connection, rater: int, digest: bytes) -> None:
    db.execute("UPDATE raters SET digest = ? WHERE id = ?", [digest, rater])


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
        SELECT name, done, total, total(expected_seconds) FILTER (WHERE answer IS NULL) AS ahead,
            total(expected_seconds) FILTER (WHERE answer IS NOT NULL) AS behind,
            total(json_extract(body, '$.seconds')) AS spent, max(received) AS last_answer
        FROM raters LEFT JOIN items ON items.rater = raters.id
            LEFT JOIN answers ON answers.id = answer
        GROUP BY raters.id
        """
    ).fetchall()


# The plan: who has which items.


def append_pages(db: Connection, rater: int, pages: Sequence[Page]) -> None:
    """Add pages to the end of each stage of a rater's queue."""
    number = db.execute("SELECT last_number FROM raters WHERE id = ?", [rater]).fetchone()[0]
    for page in pages:
        page_id = db.execute(
            "INSERT INTO pages (passage, system, first, last) VALUES (?, ?, ?, ?)",
            [page.passage, page.system, page.first, page.last],
        ).lastrowid
        for item in page.items:
            number += 1
            place = [rater, page.stage, number, page_id, item.segment.number]
            outputs = as_json([_output_record(output) for output in item.outputs])
            db.execute(
                "INSERT INTO items (rater, stage, number, page, segment, question, kind, outputs, "
                "expected_seconds) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [*place, item.question, item.kind, outputs, item.seconds],
            )
    db.execute(
        "UPDATE raters SET total = total + ?, last_number = ? WHERE id = ?",
        [sum(len(page.items) for page in pages), number, rater],
    )


def outputs_of(item: Row) -> list[Output]:
    """Decode the outputs that an item shows."""
    outputs = []
    for record in json.loads(item["outputs"]):
        degraded = record.get("degraded")
        text = degraded and Text(degraded["text"], tuple(map(tuple, degraded["tags"])))
        outputs.append(Output(record["systems"], text))
    return outputs


def _output_record(output: Output) -> dict[str, Any]:
    degraded = {"degraded": output.degraded._asdict()} if output.degraded else {}
    return {"systems": output.systems, **degraded}


def assigned_items(db: Connection) -> list[Row]:
    """Return every item that has a rater, with its passage."""
    return db.execute(
        "SELECT items.*, passage FROM items JOIN pages ON pages.id = items.page "
        "WHERE rater IS NOT NULL"
    ).fetchall()


def move_items(db: Connection, items: Sequence[Row], receiver: Row) -> None:
    """Move items to the end of each stage of the receiver's queue, on pages of their own."""
    query = "INSERT INTO pages SELECT NULL, passage, system, first, last FROM pages WHERE id = ?"
    pages: dict[int, int | None] = {}
    in_order = sorted(items, key=lambda item: (item["stage"], item["rater"], item["number"]))
    for number, item in enumerate(in_order, receiver["last_number"] + 1):
        if item["page"] not in pages:
            pages[item["page"]] = db.execute(query, [item["page"]]).lastrowid
        db.execute(
            "UPDATE items SET rater = ?, number = ?, page = ? WHERE id = ?",
            [receiver["id"], number, pages[item["page"]], item["id"]],
        )


def withdraw_items(db: Connection, items: Iterable[int]) -> None:
    db.executemany("UPDATE items SET rater = NULL WHERE id = ?", [[item] for item in items])


# One rater's requests. Each query follows an index, and is as quick in a campaign of any size.


def find_item(db: Connection, rater: int, number: int) -> Row | None:
    return _one(db, "SELECT * FROM items WHERE rater = ? AND number = ?", rater, number)


def first_open_item(db: Connection, rater: int) -> Row | None:
    return _one(
        db,
        "SELECT * FROM items INDEXED BY items_open WHERE rater = ? AND answer IS NULL "
        "ORDER BY stage, number LIMIT 1",
        rater,
    )


def adjacent_item(db: Connection, rater: int, stage: int, number: int, step: int) -> Row | None:
    """Return the item before (`step` -1) or after (1) a place in the rater's queue."""
    side, order = ("<", "DESC") if step < 0 else (">", "ASC")
    query = (
        f"SELECT stage, number FROM items WHERE rater = ? AND (stage, number) {side} (?, ?) "
        f"ORDER BY stage {order}, number {order} LIMIT 1"
    )
    return _one(db, query, rater, stage, number)


def read_page(db: Connection, page: int) -> Row:
    row: Row = db.execute("SELECT * FROM pages WHERE id = ?", [page]).fetchone()
    return row


def page_items(db: Connection, page: int, rater: int) -> list[Row]:
    """Return a page's items in order, each with its answer (`answered`) and `draft` as JSON."""
    return db.execute(
        """
        SELECT items.*, answers.body AS answered, drafts.body AS draft
        FROM items INDEXED BY items_by_page
            LEFT JOIN answers ON answers.id = items.answer
            LEFT JOIN drafts ON drafts.item = items.id
        WHERE page = ? AND rater = ? ORDER BY number
        """,
        [page, rater],
    ).fetchall()


def find_answer(db: Connection, item: int, key: str) -> Row | None:
    return _one(db, "SELECT * FROM answers WHERE item = ? AND key = ?", item, key)


def insert_answer(db: Connection, item: int, key: str, body: str) -> None:
    db.execute("INSERT INTO answers (item, key, body) VALUES (?, ?, ?)", [item, key, body])


def save_draft(db: Connection, item: int, body: str) -> None:
    db.execute("REPLACE INTO drafts VALUES (?, ?)", [item, body])


# Results.


def has_answers(db: Connection) -> bool:
    return _one(db, "SELECT 1 FROM answers LIMIT 1") is not None


def answered_items(db: Connection) -> Iterator[Row]:
    """Yield each answered item with the `body` of the answer that counts, in the raters' order."""
    return db.execute(
        """
        SELECT items.id, stage, segment, outputs, body, raters.name AS rater
        FROM items JOIN answers ON answers.id = items.answer JOIN raters ON raters.id = items.rater
        ORDER BY items.rater, stage, number
        """
    )


def count_superseded(db: Connection) -> int:
    return int(db.execute("SELECT count(*) - count(DISTINCT item) FROM answers").fetchone()[0])
