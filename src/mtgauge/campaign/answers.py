"""What a rater may send, and whether it answers the item that it was sent for."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from mtgauge.campaign.forms import Form
from mtgauge.campaign.segments import LONGEST_TEXT, MOST_ERRORS

_LONGEST_COMMENT = 1000

Offset = Annotated[int, Field(ge=0)]


class RefusalError(Exception):
    """A request that is turned down, with its HTTP status and a message for the person."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Mark(Message):
    severity: str
    start: Offset | None = None
    end: Offset | None = None
    side: Literal["target", "source"] = "target"
    omission: bool = False
    category: str = ""
    cause: str = ""
    comment: str = Field("", max_length=_LONGEST_COMMENT)


class Answer(Message):
    seconds: float = Field(ge=0, le=10**6)
    scores: dict[str, int] | None = None
    ranks: list[int | None] | None = None
    errors: list[Mark] | None = Field(None, max_length=MOST_ERRORS)
    text: str | None = Field(None, max_length=2 * LONGEST_TEXT)


class Submission(Message):
    """An answer or a draft as the browser sends it.

    `key` names this sending, so that a second one can be told from a change. `replaces` is the key
    of the answer that the rater saw, or "" for none. Without it, as from the scripts of release
    0.1, the answer replaces whichever there is. `settles` has the keys of the answers in conflict
    among which the rater has chosen.
    """

    key: str = Field(pattern=r"^[\w-]{8,64}$")
    replaces: str | None = Field(None, max_length=64)
    settles: list[str] = Field([], max_length=1000)
    draft: bool = False
    answer: Answer


def check_answer(
    answer: Answer, form: Form, source: str | None, outputs: Sequence[str], *, draft: bool = False
) -> dict[str, Any]:
    """Check an answer, and return it as it is stored. A draft may have gaps, but no faults."""
    task = form["task"]
    asked = {
        "scores": bool(form["scales"]),
        "ranks": task == "rank",
        "errors": task == "mark",
        "text": task == "edit",
    }
    body = answer.model_dump()
    for part, is_asked in asked.items():
        if is_asked == (body[part] is None):
            raise _invalid(f"it {'lacks' if is_asked else 'may not have'} {part!r}")
    _check_scores(answer.scores or {}, form["scales"], draft)
    if answer.ranks is not None:
        allowed = [*range(1, len(outputs) + 1), *([None] if draft else [])]
        if len(answer.ranks) != len(outputs) or any(r not in allowed for r in answer.ranks):
            raise _invalid(f"it needs {len(outputs)} ranks, each from 1 to {len(outputs)}")
    for mark in answer.errors or ():
        _check_labels(mark, form)
        _check_place(mark, source if mark.side == "source" else outputs[0])
    return {part: value for part, value in body.items() if value is not None}


def _check_scores(
    scores: Mapping[str, int], scales: Sequence[Mapping[str, Any]], draft: bool
) -> None:
    if scores.keys() - {scale["criterion"] for scale in scales}:
        raise _invalid("it has a score that was not asked for")
    for scale in scales:
        score = scores.get(scale["criterion"], scale["low"] if draft else None)
        if score is None or not scale["low"] <= score <= scale["high"]:
            raise _invalid(
                f"{scale['criterion']} needs a score from {scale['low']} to {scale['high']}"
            )


def _check_labels(mark: Mark, form: Form) -> None:
    known = {
        "severity": [severity["name"] for severity in form["severities"]],
        "category": [category["name"] for category in form["categories"]] or [""],
        "cause": ["", *form["causes"]],
    }
    for label, names in known.items():
        if getattr(mark, label) not in names:
            raise _invalid(f"this campaign has no {label} {getattr(mark, label)!r:.60}")


def _check_place(mark: Mark, text: str | None) -> None:
    if text is None:
        raise _invalid("it marks the source, which is not shown")
    if mark.start == mark.end and not mark.omission:
        raise _invalid("only an omission can be without words")
    if mark.start is None and mark.end is None:
        return
    if mark.start is None or mark.end is None or not mark.start <= mark.end <= len(text):
        raise _invalid(f"a mark lies outside its text, which has {len(text)} characters")


def _invalid(cause: str) -> RefusalError:
    return RefusalError(422, f"The answer is not valid: {cause}.")
