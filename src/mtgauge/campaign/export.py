"""The answers in a campaign's file, as judgments."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

from mtgauge.campaign.inline_tags import without_tags
from mtgauge.campaign.store import queries, reading, settings_of
from mtgauge.judgments import ErrorSpan, Judgment, Judgments


def read_campaign(path: str) -> Judgments:
    """Read the latest answer to each item. The file is not changed, and may be being served."""
    with reading(path) as db:
        return judgments_in(db)


def has_answers(path: str) -> bool:
    with reading(path) as db:
        return queries.has_answers(db)


def judgments_in(db: sqlite3.Connection) -> Judgments:
    settings = settings_of(db)
    superseded = queries.count_superseded(db)
    return Judgments(
        list(_rows(db, settings["stages"])),
        scale=tuple(settings["scale"]) if settings["scale"] else None,
        language=settings["language"],
        segments=settings["segments"],
        left_out={"superseded": superseded} if superseded else {},
    )


def _rows(db: sqlite3.Connection, stages: Sequence[Sequence[str]]) -> Iterator[Judgment]:
    # Cached, so that all the rows of a segment share its texts.
    read_segment = cache(partial(queries.read_segment, db))
    for item in queries.answered_items(db):
        answer, outputs = json.loads(item["body"]), queries.outputs_of(item)
        criteria, segment = stages[item["stage"]], read_segment(item["segment"])
        ranks, source = answer.get("ranks"), segment.source
        for position, output in enumerate(outputs):
            system, *others = output.systems
            target = output.degraded or segment.outputs[system]
            source_tags = source.tags if source else ()
            edit = answer.get("text") and without_tags(answer["text"], *target, source_tags)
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
                    source=source.text if source else None,
                    target=target.text,
                    document=segment.document,
                    domain=segment.domain,
                    same_output=tuple(others),
                    control=output.degraded is not None,
                    id=segment.id,
                )


def _errors(answer: Mapping[str, Any]) -> tuple[ErrorSpan, ...] | None:
    return tuple(ErrorSpan(**error) for error in answer["errors"]) if "errors" in answer else None
