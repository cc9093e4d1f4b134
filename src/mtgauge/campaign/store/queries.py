"""Reading and changing a campaign. Each function works inside its caller's transaction."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

from mtgauge.campaign.plan import Output, Page, Passage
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


# The plan: who has which items.


def append_pages(db: Connection, rater: int, pages: Sequence[Page]) -> None:
    """Add pages to the end of each stage of a rater's queue."""
    number = db.execute("SELECT last_number FROM raters WHERE id = ?", [rater]).fetchone()[0]
    for page in pages:
        page_id = db.execute(
            "INSERT INTO pages (passage, system, first, last, beside) VALUES (?, ?, ?, ?, ?)",
            [page.passage, page.system, page.first, page.last, as_json(page.beside)],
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


def systems_of(page: Row) -> list[str]:
    """List the systems whose translations a page shows, by column. A ranking's page has none."""
    return [page["system"], *json.loads(page["beside"])] if page["system"] else []


def _output_record(output: Output) -> dict[str, Any]:
    degraded = {"degraded": output.degraded._asdict()} if output.degraded else {}
    return {"systems": output.systems, **degraded}


def all_items(db: Connection) -> list[Row]:
    """Return every rater's items in order, also those withdrawn, with the facts of their pages.

    An item is `in_hand` if the rater's browser has its page, or a draft stands on that page.
    """
    return db.execute(
        """
        SELECT items.*, passage, system, beside, first, last,
            sent OR page IN (SELECT page FROM drafts CROSS JOIN items ON id = item) AS in_hand
        FROM items JOIN pages ON pages.id = items.page
        WHERE rater IS NOT NULL ORDER BY rater, number
        """
    ).fetchall()


def withdraw_items(db: Connection, items: Iterable[Row]) -> None:
    """Take those of the items that have no answer out of their raters' queues."""
    query = "UPDATE items SET withdrawn = 1 WHERE id = ? AND answer IS NULL"
    db.executemany(query, [[item["id"]] for item in items])


def mark_reassigned(db: Connection, items: Iterable[Row]) -> None:
    db.executemany("UPDATE items SET reassigned = 1 WHERE id = ?", [[i["id"]] for i in items])


# The rounds of an adaptive campaign.


def insert_passages(db: Connection, passages: Iterable[Passage]) -> None:
    db.executemany(
        "INSERT INTO passages (number, opening, size, first, last) VALUES (?, ?, ?, ?, ?)",
        [
            (n, p.segments[0].number, len(p.segments), p.first, p.last)
            for n, p in enumerate(passages)
        ],
    )


def passage_sizes(db: Connection) -> list[int]:
    return [size for (size,) in db.execute("SELECT size FROM passages ORDER BY number")]


def take_passage(db: Connection, number: int) -> Passage:
    """Return a passage with its texts, and count that one more rater has it."""
    db.execute("UPDATE passages SET raters = raters + 1 WHERE number = ?", [number])
    row = db.execute("SELECT * FROM passages WHERE number = ?", [number]).fetchone()
    numbers = segment_numbers(db, row["opening"], row["last"])[: row["size"]]
    return Passage([read_segment(db, n) for n in numbers], row["first"], row["last"])


def passages_with(db: Connection, fewest: int, most: int, end: int) -> list[int]:
    """List the passages before `end` that have gone to so many raters."""
    query = (
        "SELECT number FROM passages WHERE raters BETWEEN ? AND ? AND number < ? ORDER BY number"
    )
    return [number for (number,) in db.execute(query, [fewest, most, end])]


def items_by_passage(db: Connection, rater: int) -> list[Row]:
    """Count the `items` of each `kind` that a rater was given of a `passage` with its `raters`."""
    return db.execute(
        """
        SELECT passage, kind, raters, count(*) AS items
        FROM items JOIN pages ON pages.id = page JOIN passages ON passages.number = passage
        WHERE rater = ? GROUP BY passage, kind
        """,
        [rater],
    ).fetchall()


def items_not_in_hand(db: Connection) -> list[Row]:
    """Return the open items that can be withdrawn without taking a page from its rater."""
    return db.execute(
        """
        SELECT items.id FROM items INDEXED BY items_open JOIN pages ON pages.id = page
        WHERE answer IS NULL AND withdrawn = 0 AND NOT sent
            AND page NOT IN (SELECT page FROM drafts CROSS JOIN items ON id = item)
        """
    ).fetchall()


class Decision(NamedTuple):
    """A row of `rounds`."""

    systems: Sequence[str]
    start: int
    end: int
    spent: int
    stop: str | None
    beaten: Mapping[str, str]


def insert_decision(db: Connection, decision: Decision, last_answer: int) -> None:
    systems, *facts, beaten = decision
    db.execute(
        'INSERT INTO rounds (systems, start, "end", spent, stop, beaten, last_answer) '
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        [as_json(systems), *facts, as_json(beaten), last_answer],
    )


def all_decisions(db: Connection) -> list[Decision]:
    query = 'SELECT systems, start, "end", spent, stop, beaten FROM rounds ORDER BY id'
    return [
        Decision(json.loads(systems), start, end, spent, stop, json.loads(beaten))
        for systems, start, end, spent, stop, beaten in db.execute(query)
    ]


def document_of_segments(db: Connection) -> dict[int, str | None]:
    return dict(db.execute("SELECT number, document FROM segments").fetchall())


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
