"""The answers in a campaign's file, as judgments."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from mtgauge.campaign.inline_tags import without_tags
from mtgauge.campaign.store import reading, settings_of
from mtgauge.judgments import ErrorSpan, Judgment, Judgments

_ANSWERED = """
SELECT items.id, items.stage, items.segment, items.outputs, answers.body, raters.name AS rater
FROM items JOIN answers ON answers.id = items.answer JOIN raters ON raters.id = items.rater
ORDER BY items.rater, items.stage, items.number
"""
_TAGS = """
SELECT text, outputs.tags, segments.tags FROM outputs JOIN segments ON number = segment
WHERE segment = ? AND system = ?
"""


def read_campaign(path: str) -> Judgments:
    """The latest answer to each item. The file is not changed, and its server may be running."""
    with reading(path) as db:
        return judgments_in(db)


def has_answers(path: str) -> bool:
    with reading(path) as db:
        return db.execute("SELECT 1 FROM answers LIMIT 1").fetchone() is not None


def judgments_in(db: sqlite3.Connection) -> Judgments:
    settings = settings_of(db)
    superseded = db.execute("SELECT count(*) - count(DISTINCT item) FROM answers").fetchone()[0]
    return Judgments(
        list(_rows(db, settings["stages"])),
        scale=tuple(settings["scale"]) if settings["scale"] else None,
        language=settings["language"],
        segments=settings["segments"],
        left_out={"superseded": superseded} if superseded else {},
    )


def _rows(db: sqlite3.Connection, stages: Sequence[Sequence[str]]) -> Iterator[Judgment]:
    @cache  # so that all the rows of a segment share its texts
    def texts(number: int) -> tuple[dict[str, Any], dict[str, str]]:
        facts = "SELECT source, document, domain, id FROM segments WHERE number = ?"
        outputs = db.execute("SELECT system, text FROM outputs WHERE segment = ?", [number])
        return dict(db.execute(facts, [number]).fetchone()), dict(outputs.fetchall())

    for item in db.execute(_ANSWERED):
        answer, outputs = json.loads(item["body"]), json.loads(item["outputs"])
        criteria = stages[item["stage"]]
        facts, targets = texts(item["segment"])
        ranks = answer.get("ranks")
        for position, output in enumerate(outputs):
            system, *others = output["systems"]
            target = output["degraded"]["text"] if "degraded" in output else targets[system]
            edit = answer.get("text") and _untagged(db, answer["text"], item["segment"], output)
            for criterion in criteria:
                yield Judgment(
                    system,
                    item["segment"],
                    item["rater"],
                    criterion,
                    score=answer.get("scores", {}).get(criterion),
                    rank=1 + sum(rank < ranks[position] for rank in ranks) if ranks else None,
                    screen=str(item["id"]) if ranks else None,
                    errors=_errors(answer),
                    post_edit=edit,
                    # Shared out, so that the rows add up to the time spent.
                    seconds=answer["seconds"] / (len(outputs) * len(criteria)),
                    target=target,
                    same_output=tuple(others),
                    control="degraded" in output,
                    **facts,
                )


def _untagged(db: sqlite3.Connection, edit: str, segment: int, output: Mapping[str, Any]) -> str:
    text, tags, source_tags = db.execute(_TAGS, [segment, output["systems"][0]]).fetchone()
    shown = output.get("degraded") or {"text": text, "tags": json.loads(tags)}
    return without_tags(edit, shown["text"], shown.get("tags", ()), json.loads(source_tags))


def _errors(answer: Mapping[str, Any]) -> tuple[ErrorSpan, ...] | None:
    return tuple(ErrorSpan(**error) for error in answer["errors"]) if "errors" in answer else None
