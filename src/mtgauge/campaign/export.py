"""The answers in a campaign's file, as judgments."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

from mtgauge.campaign.inline_tags import words_of_edit
from mtgauge.campaign.prefill import discount_planted, suggestions_for
from mtgauge.campaign.store import queries, reading, settings_of
from mtgauge.exceptions import InputError
from mtgauge.judgments import ErrorSpan, Judgment, Judgments, check_raters

_EXCLUDED = "from excluded raters"


def read_campaign(path: str, *, exclude_raters: Collection[str] = ()) -> Judgments:
    """Read the answer that counts for each item. The file's server may be running.

    Raters whom the owner has excluded are left out, and so are the `exclude_raters`.
    """
    with reading(path) as db:
        return judgments_in(db, exclude_raters)


def require_answers(path: str, exclude_raters: Collection[str] = ()) -> Judgments:
    """Read the answers, and refuse a campaign that has none."""
    judgments = read_campaign(path, exclude_raters=exclude_raters)
    if judgments.rows:
        return judgments
    if _EXCLUDED in judgments.left_out:
        raise InputError(f"{path} has answers only from excluded raters. Exclude fewer.")
    raise InputError(f"{path} has no answers yet. Try again once the raters have begun.")


def rater_names(path: str) -> list[str]:
    with reading(path) as db:
        return list(queries.raters_by_name(db))


def has_answers(path: str) -> bool:
    with reading(path) as db:
        return queries.has_answers(db)


def excluded_raters(db: sqlite3.Connection, names: Collection[str]) -> set[str]:
    """Return the raters whom the owner has excluded, with those of these `names`."""
    raters, names = queries.raters_by_name(db), [names] if isinstance(names, str) else names
    check_raters(names, raters)
    return {name for name, rater in raters.items() if rater["excluded"] or name in names}


def judgments_in(db: sqlite3.Connection, exclude_raters: Collection[str] = ()) -> Judgments:
    settings, excluded = settings_of(db), excluded_raters(db, exclude_raters)
    rows = [row for _, row in judgments_of(db, settings, queries.answered_items(db))]
    kept = [row for row in rows if row.rater not in excluded]
    left_out = {**queries.count_unused_answers(db), _EXCLUDED: len(rows) - len(kept)}
    return Judgments(
        kept,
        scale=tuple(settings["scale"]) if settings["scale"] else None,
        language=settings["language"],
        segments=settings["segments"],
        left_out={reason: count for reason, count in left_out.items() if count},
        positions=queries.document_positions(db),
        roster=list(queries.raters_by_name(db)),
    )


def judgments_of(
    db: sqlite3.Connection, settings: Mapping[str, Any], items: Iterable[sqlite3.Row]
) -> Iterator[tuple[int, Judgment]]:
    """Yield the judgments in some answered items, each with its item's id."""
    stages, unit = settings["stages"], settings["design"].get("unit")
    # Cached, so that all the rows of a segment share its texts.
    read_segment = cache(partial(queries.read_segment, db))
    for item in items:
        answer, outputs = json.loads(item["body"]), queries.outputs_of(item)
        criteria, segment = stages[item["stage"]], read_segment(item["segment"])
        ranks, source = answer.get("ranks"), segment.source
        for position, output in enumerate(outputs):
            system, *others = output.systems
            target = output.degraded or segment.outputs[system]
            tagged = answer.get("text")
            edit = tagged and words_of_edit(tagged, target, source)
            suggested = suggestions_for(segment, output)
            for criterion in criteria:
                yield item["id"], Judgment(
                    system,
                    item["segment"],
                    item["rater"],
                    criterion,
                    score=answer.get("scores", {}).get(criterion),
                    rank=1 + sum(rank < ranks[position] for rank in ranks) if ranks else None,
                    screen=str(item["id"]) if ranks else None,
                    errors=_errors(answer, suggested or ()),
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
                    tagged_post_edit=None if tagged == edit else tagged,
                    suggested_errors=suggested,
                    adaptive_unit=unit,
                )  # fmt: skip


def _errors(
    answer: Mapping[str, Any], suggested: Sequence[ErrorSpan]
) -> tuple[ErrorSpan, ...] | None:
    if "errors" not in answer:
        return None
    return tuple(discount_planted(ErrorSpan(**error), suggested) for error in answer["errors"])
