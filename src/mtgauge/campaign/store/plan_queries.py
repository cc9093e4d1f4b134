"""The SQL for a campaign's plan: who has which items, and an adaptive campaign's rounds."""

import json
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

from mtgauge.campaign.plan import Output, Page, Passage
from mtgauge.campaign.store.queries import as_json, read_segment, segment_numbers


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
