"""All that a rater is sent, and all that a rater can change.

A rater knows an item by its number in the rater's own queue, so no request can name another's.
"""

import json
import re
import sqlite3
from collections.abc import Mapping
from typing import Any

from mtgauge.analysis.checks.patterns import PLACEHOLDER, TAG
from mtgauge.campaign.answers import Answer, RefusalError, Submission, check_answer
from mtgauge.campaign.design import COMPREHENSION
from mtgauge.campaign.inline_tags import Tags, with_tags
from mtgauge.campaign.segments import Text
from mtgauge.campaign.store import queries
from mtgauge.campaign.tutorial import Lesson, mistakes

_CHIP = re.compile(f"{TAG.pattern}|{PLACEHOLDER.pattern}")


class RaterSession:
    """One rater's view of the campaign, for the length of one transaction."""

    def __init__(self, db: sqlite3.Connection, settings: Mapping[str, Any], digest: bytes) -> None:
        self._db = db
        self._settings = settings
        rater = queries.find_rater(db, digest)
        if rater is None:
            raise RefusalError(401, "This link is not valid. Ask the organiser for a new one.")
        self._rater, self._id = rater, rater["id"]
        self._has_blind_stage = COMPREHENSION in settings["stages"][0]

    def session(self) -> dict[str, Any]:
        lessons = self._settings["lessons"]
        return {
            "campaign": self._settings["id"],
            "title": self._settings["design"]["title"],
            "rater": self._rater["name"],
            "languages": self._settings["languages"],
            "forms": self._settings["forms"],
            "lessons": [self._lesson_page(lesson) for lesson in lessons],
            "passed": self._rater["lessons"],
        }

    def progress(self) -> dict[str, int]:
        return queries.rater_progress(self._db, self._id)

    def page(self, number: int | None) -> dict[str, Any]:
        """The page with an item; by default the first unanswered one, or at the end no rows."""
        item = self._first_open() if number is None else self._item(number)
        if item is None:
            last = queries.adjacent_item(self._db, self._id, len(self._settings["stages"]), 0, -1)
            return {"rows": [], "previous": last and last["number"], "progress": self.progress()}
        self._require_turn(item)
        items = queries.page_items(self._db, item["page"], self._id)
        before = queries.adjacent_item(self._db, self._id, item["stage"], items[0]["number"], -1)
        after = queries.adjacent_item(self._db, self._id, item["stage"], items[-1]["number"], 1)
        is_closed = before and self._has_blind_stage and before["stage"] == 0 != item["stage"]
        return {
            "stage": item["stage"],
            "rows": self._rows(item, {own["segment"]: own for own in items}),
            "previous": before["number"] if before and not is_closed else None,
            # The next stage is reached only on purpose, since entering it may close this one.
            "next": after["number"] if after and after["stage"] == item["stage"] else None,
            "progress": self.progress(),
        }

    def would_unblind(self, page: Mapping[str, Any]) -> bool:
        return bool(self._has_blind_stage and page.get("stage") and not self._rater["unblinded"])

    def unblinding_page(self, number: int | None) -> dict[str, Any]:
        """As `page`, and on record: the rater may then no longer judge comprehension."""
        page = self.page(number)
        if self.would_unblind(page):
            queries.mark_unblinded(self._db, self._id)
        return page

    def save(self, number: int, submission: Submission) -> dict[str, Any]:
        item = self._item(number)
        form = self._settings["forms"][item["stage"]]
        shows_source = form["shows"] == "source"
        source = self._original(item["segment"], "source")["text"] if shows_source else None
        outputs = [output["text"] for output in self._outputs(item)]
        answer, draft = submission.answer, submission.draft
        body = queries.as_json(check_answer(answer, form, source, outputs, draft=draft))
        earlier = queries.find_answer(self._db, item["id"], submission.key)
        if earlier and earlier["body"] != body:
            raise RefusalError(409, "Another answer was sent under this key. Use a new key.")
        if not earlier:
            self._require_turn(item)
            if draft:
                queries.save_draft(self._db, item["id"], body)
            else:
                queries.insert_answer(self._db, item["id"], submission.key, body)
        return {"progress": self.progress()}

    def try_lesson(self, number: int, answer: Answer) -> dict[str, Any]:
        """Lessons count from 1, and are passed in order."""
        lessons = self._settings["lessons"]
        if not 1 <= number <= min(len(lessons), self._rater["lessons"] + 1):
            raise RefusalError(404, "There is no such lesson, or an earlier one is still open.")
        lesson = lessons[number - 1]
        form = self._settings["forms"][lesson["stage"]]
        source = lesson["source"] if form["shows"] == "source" else None
        found = mistakes(lesson, check_answer(answer, form, source, lesson["translations"]))
        if not found:
            queries.mark_lesson_passed(self._db, self._id, number)
        return {"mistakes": found}

    def _item(self, number: int) -> sqlite3.Row:
        item = queries.find_item(self._db, self._id, number)
        if item is None:
            raise RefusalError(404, "This item is not yours; it may have gone to another rater.")
        return item

    def _first_open(self) -> sqlite3.Row | None:
        return queries.first_open_item(self._db, self._id)

    def _require_turn(self, item: sqlite3.Row) -> None:
        if self._rater["lessons"] < len(self._settings["lessons"]):
            raise RefusalError(409, "The tutorial comes first.")
        if not self._has_blind_stage:
            return
        if item["stage"] == 0 and self._rater["unblinded"]:
            raise RefusalError(409, "Comprehension is closed, now that you have seen more.")
        if item["stage"] > 0 and (first := self._first_open()) and first["stage"] == 0:
            raise RefusalError(409, "All the items on comprehension come first.")

    def _rows(self, item: sqlite3.Row, asked: Mapping[int, sqlite3.Row]) -> list[dict[str, Any]]:
        page = queries.read_page(self._db, item["page"])
        shows = self._settings["forms"][item["stage"]]["shows"]
        rows = []
        for segment in queries.segment_numbers(self._db, page["first"], page["last"]):
            row: dict[str, Any] = {"original": shows and self._original(segment, shows)}
            if own := asked.get(segment):
                row["item"] = own["number"]
                row["outputs"] = self._outputs(own)
                row["answer"] = json.loads(own["answered"] or "null")
                row["draft"] = json.loads(own["draft"] or "null")
            else:
                system = page["system"]
                row["outputs"] = [_for_display(*self._output(segment, system))] if system else []
            if row["original"] or row["outputs"]:
                rows.append(row)
        return rows

    def _original(self, segment: int, shows: str) -> dict[str, Any]:
        return _for_display(*queries.read_original(self._db, segment, shows))

    def _outputs(self, item: sqlite3.Row) -> list[dict[str, Any]]:
        show = (
            _for_editing
            if self._settings["forms"][item["stage"]]["task"] == "edit"
            else _for_display
        )
        return [
            show(*output.degraded or self._output(item["segment"], output.systems[0]))
            for output in queries.outputs_of(item)
        ]

    def _output(self, segment: int, system: str) -> Text:
        return queries.read_output(self._db, segment, system)

    def _lesson_page(self, lesson: Lesson) -> dict[str, Any]:
        shows = self._settings["forms"][lesson["stage"]]["shows"]
        return {
            "stage": lesson["stage"],
            "advice": lesson["advice"],
            "inEnglish": lesson["in_english"],
            "original": shows and _for_display(lesson["source"]),
            "outputs": [_for_display(text) for text in lesson["translations"]],
        }


def _for_editing(text: str, tags: Tags = ()) -> dict[str, Any]:
    """Put the inline tags into the text, which without them would seem to have holes."""
    tagged, spans = with_tags(text, tags)
    others = _for_display(tagged)["chips"]
    apart = [chip for chip in others if all(chip[1] <= a or b <= chip[0] for a, b, _ in spans)]
    return {"text": tagged, "chips": [*spans, *apart]}


def _for_display(text: str, tags: Tags = ()) -> dict[str, Any]:
    """Give a text its `chips`: the tags and placeholders in it, and the inline tags beside it."""
    chips = [(at, at, label) for at, label in tags]
    if re.search("[<%{$#]", text):
        chips += [(*match.span(), match[0]) for match in _CHIP.finditer(text)]
    return {"text": text, "chips": chips}
