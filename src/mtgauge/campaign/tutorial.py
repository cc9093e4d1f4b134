"""The lessons that a rater passes before the first item, and the checking of their answers."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from mtgauge.campaign.design import Design
from mtgauge.campaign.forms import Form, wording
from mtgauge.exceptions import InputError
from mtgauge.phrases import join_names

Lesson: TypeAlias = Mapping[str, Any]

# For a severity, those that take its place in a campaign that lacks it.
SEVERITY_FALLBACKS = {
    "minor": ("minor", "major", "critical", "neutral"),
    "major": ("major", "critical", "minor", "neutral"),
    "critical": ("critical", "major", "minor", "neutral"),
    "non-translation": ("critical", "major", "minor", "neutral"),
    "neutral": ("neutral",),
}


def lessons_for(design: Design, forms: Sequence[Form]) -> list[Lesson]:
    """Give the owner's lessons or ours, each with its stage and the answer that it expects."""
    if not design.tutorial:
        return []
    lessons: list[Lesson] = []
    for stage, (criteria, form) in enumerate(zip(design.stages, forms, strict=True)):
        for number, given in enumerate(design.lessons or wording()["lessons"][design.task], 1):
            if set(criteria) <= set(given.get("criteria", criteria)):
                lesson = given if design.lessons else _adapt_lesson(given, form)
                facts = {"stage": stage, "in_english": not design.lessons}
                lessons.append({**facts, **_lesson(lesson, form, f"Lesson {number}")})
    return lessons


def mistakes(lesson: Lesson, answer: Mapping[str, Any]) -> list[str]:
    """List what is wrong with an answer to a lesson. It passes if nothing is."""
    found: list[str] = []
    if lesson["errors"] is not None:
        found += _marking_mistakes(lesson["errors"], answer["errors"])
    for criterion, (low, high) in lesson["scores"].items():
        if not low <= answer["scores"][criterion] <= high:
            found.append(f"The {criterion} score should be from {low} to {high}.")
    if "ranks" in answer:
        best_first = answer["ranks"][::-1]
        if best_first != sorted(set(best_first)):
            found.append("That is not the right order. The best translation gets rank 1.")
    if lesson["post_edit"] is not None and answer["text"].split() != lesson["post_edit"].split():
        found.append(f"It should read: {lesson['post_edit']}")
    return found


def _adapt_lesson(lesson: Lesson, form: Form) -> Lesson:
    """Fit a built-in lesson to this campaign's scale and labels."""
    ranges = {}
    for scale in form["scales"]:
        score, step = lesson["score"], (scale["high"] - scale["low"]) / 100
        low, high = score[scale["criterion"]] if isinstance(score, dict) else score
        ends = math.ceil(low * step), math.floor(high * step)
        ranges[scale["criterion"]] = [scale["low"] + end for end in ends]
    adapted = {**lesson, "score": ranges}
    if "errors" in lesson:
        categories = {category["name"] for category in form["categories"]}
        adapted["errors"] = []
        for error in lesson["errors"]:
            own = {**error, "severity": _nearest_severity(error["severity"], form)}
            adapted["advice"] = adapted["advice"].format(severity=own["severity"])
            if own["category"] in categories:
                adapted["advice"] += f" Its category is {own['category']}."
            else:
                del own["category"]
            adapted["errors"].append(own)
    if ranges:
        scores = [
            f"from {ranges[scale['criterion']][0]} to {ranges[scale['criterion']][1]}"
            + (f" for {scale['title'].lower()}" if len(ranges) > 1 else "")
            for scale in form["scales"]
        ]
        adapted["advice"] += f" Give it a score {join_names(scores)}."
    return adapted


def _nearest_severity(wanted: str, form: Form) -> str:
    own = {severity["name"] for severity in form["severities"]}
    return next(name for name in SEVERITY_FALLBACKS[wanted] if name in own)


def _lesson(given: Lesson, form: Form, place: str) -> Lesson:
    translations, score = given.get("translations", []), given.get("score", {})
    if len(translations) not in (range(2, 6) if form["task"] == "rank" else [1]):
        raise InputError(
            f"{place} has {len(translations)} translations. Give one; to rank, two to five."
        )
    scores = {}
    for scale in form["scales"] if score else ():
        low, high = score[scale["criterion"]] if isinstance(score, dict) else score
        if not scale["low"] <= low <= high <= scale["high"]:
            raise InputError(f"{place}: give a score within {scale['low']} to {scale['high']}.")
        scores[scale["criterion"]] = [low, high]
    errors = given.get("errors") if form["task"] == "mark" else None
    return {
        "source": given.get("source", ""),
        "translations": translations[::-1],  # so that the best is not the first
        "advice": given.get("advice", ""),
        "scores": scores,
        "errors": errors
        and [_locate_error(error, translations[0], form, place) for error in errors],
        "post_edit": given.get("post_edit") if form["task"] == "edit" else None,
    }


def _locate_error(error: Mapping[str, str], text: str, form: Form, place: str) -> dict[str, Any]:
    """Add the offsets of a lesson's error. One without a text is an omission."""
    for key, labels in (("severity", form["severities"]), ("category", form["categories"])):
        if key in error and all(label["name"] != error[key] for label in labels):
            raise InputError(f"{place}: the campaign has no {key} {error[key]!r}. Correct it.")
    if not error.get("text"):
        return dict(error)
    words = re.escape(error["text"])
    if not (match := re.search(rf"(?<!\w){words}(?!\w)", text) or re.search(words, text)):
        raise InputError(f"{place}: {error['text']!r} is not in the translation. Copy it exactly.")
    return {**error, "start": match.start(), "end": match.end()}


def _marking_mistakes(
    expected: Sequence[Mapping[str, Any]], marked: Sequence[Mapping[str, Any]]
) -> Iterator[str]:
    for error in expected:
        name = f"“{error['text']}”" if error.get("text") else "what is left out"
        if not (matches := [mark for mark in marked if _is_same_place(error, mark)]):
            yield f"Mark {name}."
        for key in ("severity", "category"):
            if matches and key in error and all(mark[key] != error[key] for mark in matches):
                yield f"The {key} of {name} should be {error[key]}."
    if any(all(not _is_same_place(error, mark) for error in expected) for mark in marked):
        yield "You marked something that is no error. Remove that mark."


def _is_same_place(error: Mapping[str, Any], mark: Mapping[str, Any]) -> bool:
    if "start" not in error:
        return bool(mark["omission"])
    is_in_target = mark["side"] == "target" and mark["start"] is not None
    return is_in_target and mark["start"] < error["end"] and error["start"] < mark["end"]
