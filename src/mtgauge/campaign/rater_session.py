"""All that a rater is sent, and all that a rater can change.

A rater knows an item by its number in the rater's own queue, so no request can name another's.
"""

import json
import re
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mtgauge.analysis.checks.patterns import PLACEHOLDER, TAG
from mtgauge.campaign.answers import Answer, RefusalError, Submission, check_answer
from mtgauge.campaign.design import COMPREHENSION
from mtgauge.campaign.inline_tags import Tags, with_tags
from mtgauge.campaign.prefill import as_mark, suggestions_for
from mtgauge.campaign.segments import Text
from mtgauge.campaign.store import queries
from mtgauge.campaign.tutorial import Lesson, mistakes

_CHIP = re.compile(f"{TAG.pattern}|{PLACEHOLDER.pattern}")
_NOT_YOURS = "This item is not yours; it may have gone to another rater."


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
            **({"adaptive": True} if self._settings["design"].get("adaptive") else {}),
        }

    def is_idle(self) -> bool:
        """Tell whether the rater is past the tutorial, may be given work, and has none."""
        is_ready = self._rater["lessons"] >= len(self._settings["lessons"])
        return is_ready and not self._rater["retired"] and self._first_open() is None

    def ask_for_work(self, assign: Callable[[sqlite3.Connection, sqlite3.Row], None]) -> None:
        if self.is_idle():
            assign(self._db, self._rater)

    def todo(self) -> dict[str, Any]:
        """Say what is left: the first `open` item, `conflicts` to settle, `changes` to confirm."""

        def numbers(items: Sequence[sqlite3.Row]) -> list[int]:
            return [item["number"] for item in items if not self._is_closed(item)]

        first = self._first_open()
        return {
            "open": first and {"item": first["number"], "stage": first["stage"]},
            "conflicts": numbers(queries.items_in_conflict(self._db, self._id)),
            "changes": numbers(queries.items_with_changes(self._db, self._id)),
        }

    def progress(self) -> dict[str, int]:
        return queries.rater_progress(self._db, self._id)

    def page(self, number: int | None) -> dict[str, Any]:
        """Give the page with an item; by default the first open one, or at the end no rows."""
        item = self._item_to_show(number)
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
            "rows": self._rows(item, items),
            "previous": before["number"] if before and not is_closed else None,
            # The next stage is reached only on purpose, since entering it may close this one.
            "next": after["number"] if after and after["stage"] == item["stage"] else None,
            "progress": self.progress(),
        }

    def would_unblind(self, page: Mapping[str, Any]) -> bool:
        return bool(self._has_blind_stage and page.get("stage") and not self._rater["unblinded"])

    def is_sent(self, number: int | None) -> bool:
        """Tell whether it is on record that the rater has this page."""
        item = self._item_to_show(number)
        return item is None or bool(queries.read_page(self._db, item["page"])["sent"])

    def mark_sent(self, number: int) -> None:
        """Record that the rater has an item's page, so that a change of plan leaves it there."""
        queries.mark_sent(self._db, self._item(number)["page"])

    def unblinding_page(self, number: int | None) -> dict[str, Any]:
        """Give a page, and record that the rater may now no longer judge comprehension."""
        page = self.page(number)
        if item := self._item_to_show(number):
            self.mark_sent(item["number"])
        if self.would_unblind(page):
            queries.mark_unblinded(self._db, self._id)
        return page

    def save(self, number: int, submission: Submission) -> dict[str, Any]:
        """Store an answer or a draft, also for an item that has been withdrawn meanwhile."""
        item = self._item(number)
        form = self._settings["forms"][item["stage"]]
        shows_source = form["shows"] == "source"
        source = self._original(item["segment"], "source")["text"] if shows_source else None
        outputs = [output["text"] for output in self._outputs(item)]
        answer, draft = submission.answer, submission.draft
        body = queries.as_json(check_answer(answer, form, source, outputs, draft=draft))
        answers = {row["key"]: row for row in queries.item_answers(self._db, item["id"])}
        if submission.key not in answers:
            self._require_turn(item)
            self._store(item, submission, body, answers)
        elif answers[submission.key]["body"] != body:
            raise RefusalError(409, "Another answer was sent under this key. Use a new key.")
        reply = {"progress": self.progress()}
        if submission.replaces is not None:
            reply["state"] = self._state(self._item(number))
        return reply

    def _store(
        self,
        item: sqlite3.Row,
        submission: Submission,
        body: str,
        answers: Mapping[str, sqlite3.Row],
    ) -> None:
        """Store a draft or an answer. Only one who has seen the present answer replaces it."""
        current = next((row["body"] for row in answers.values() if row["id"] == item["answer"]), "")
        replaces = submission.replaces
        seen = answers[replaces]["body"] if replaces is not None and replaces in answers else ""
        is_stale = replaces is not None and bool(current) and _content(seen) != _content(current)
        is_change = _content(body) != _content(current)
        if not submission.draft:
            in_conflict = is_stale and is_change
            queries.insert_answer(
                self._db, item["id"], submission.key, body, in_conflict=in_conflict
            )
            for key, row in answers.items():
                is_seen = key == replaces or key in submission.settles
                if row["is_pending"] and (is_seen or _content(row["body"]) == _content(body)):
                    queries.close_conflict(self._db, row["id"])
        elif not is_change:
            queries.delete_draft(self._db, item["id"])
        elif not is_stale:
            queries.save_draft(self._db, item["id"], body)

    def _state(self, item: sqlite3.Row) -> dict[str, Any]:
        """Describe what the rater has done with an item, as `State` in `static/types.d.ts`."""
        answers = queries.item_answers(self._db, item["id"]) if item["answer"] else []
        current = next((row for row in answers if row["id"] == item["answer"]), None)
        return {
            "answer": current and json.loads(current["body"]),
            "draft": json.loads(queries.read_draft(self._db, item["id"]) or "null"),
            "version": current["key"] if current else "",
            "revision": len(answers),
            "conflicts": [
                {"key": row["key"], "answer": json.loads(row["body"])}
                for row in answers
                if row["is_pending"]
            ],
        }

    def try_lesson(self, number: int, answer: Answer) -> dict[str, Any]:
        """Check an answer to a lesson. Lessons count from 1, and are passed in order."""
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
            raise RefusalError(404, _NOT_YOURS)
        return item

    def _item_to_show(self, number: int | None) -> sqlite3.Row | None:
        item = self._first_open() if number is None else self._item(number)
        if item and item["withdrawn"]:
            raise RefusalError(404, _NOT_YOURS)
        return item

    def _first_open(self) -> sqlite3.Row | None:
        return queries.first_open_item(self._db, self._id)

    def _require_turn(self, item: sqlite3.Row) -> None:
        if self._rater["lessons"] < len(self._settings["lessons"]):
            raise RefusalError(409, "The tutorial comes first.")
        if self._is_closed(item):
            raise RefusalError(409, "Comprehension is closed, now that you have seen more.")
        is_later = self._has_blind_stage and item["stage"] > 0
        if is_later and (first := self._first_open()) and first["stage"] == 0:
            raise RefusalError(409, "All the items on comprehension come first.")

    def _is_closed(self, item: sqlite3.Row) -> bool:
        return bool(self._has_blind_stage and item["stage"] == 0 and self._rater["unblinded"])

    def _rows(self, item: sqlite3.Row, items: Sequence[sqlite3.Row]) -> list[dict[str, Any]]:
        """Give a row for each segment of a page or, side by side, for each `column` of it."""
        page = queries.read_page(self._db, item["page"])
        form, systems = self._settings["forms"][item["stage"]], queries.systems_of(page)
        is_wide = len(systems) > 1
        asked = {
            (own["segment"], systems.index(_system_of(own)) if is_wide else 0): own for own in items
        }
        rows = []
        for segment in queries.segment_numbers(self._db, page["first"], page["last"]):
            original = form["shows"] and self._original(segment, form["shows"])
            for column in range(len(systems) or 1):
                row: dict[str, Any] = {
                    "original": original,
                    **({"column": column} if is_wide else {}),
                }
                if own := asked.get((segment, column)):
                    row |= {"item": own["number"], "outputs": self._outputs(own)}
                    row |= self._state(own)
                    if form.get("suggests"):
                        row["suggested"] = self._read_suggestions(own)
                else:
                    texts = [self._output(segment, name) for name in systems[column : column + 1]]
                    row["outputs"] = [_for_display(*text) for text in texts]
                if original or row["outputs"]:
                    rows.append(row)
        return rows

    def _read_suggestions(self, item: sqlite3.Row) -> list[dict[str, Any]]:
        segment = queries.read_segment(self._db, item["segment"])
        return [*map(as_mark, suggestions_for(segment, queries.outputs_of(item)[0]) or ())]

    def _original(self, segment: int, shows: str) -> dict[str, Any]:
        return _for_display(*queries.read_original(self._db, segment, shows))

    def _outputs(self, item: sqlite3.Row) -> list[dict[str, Any]]:
        form, segment = self._settings["forms"][item["stage"]], item["segment"]
        texts = [
            output.degraded or self._output(segment, output.systems[0])
            for output in queries.outputs_of(item)
        ]
        if form["task"] != "edit":
            return [_for_display(*text) for text in texts]
        shows_source = form["shows"] == "source"
        source = queries.read_original(self._db, segment, "source") if shows_source else Text("")
        return [_for_editing(text, source) for text in texts]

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


def _system_of(item: sqlite3.Row) -> str:
    return queries.outputs_of(item)[0].systems[0]


def _content(body: str) -> object:
    """Return what an answer says, without the time that it took."""
    return body and {**json.loads(body), "seconds": 0}


def _for_editing(output: Text, source: Text) -> dict[str, Any]:
    """Put the inline tags into the text, which without them would seem to have holes.

    `spare` has the source's tags and placeholders, which the editor may add.
    """
    spare = [label for *_, label in _with_chips(source)["chips"]]
    return {**_with_chips(output), "spare": spare}


def _with_chips(text: Text) -> dict[str, Any]:
    tagged, spans = with_tags(text)
    others = _for_display(tagged)["chips"]
    apart = [chip for chip in others if all(chip[1] <= a or b <= chip[0] for a, b, _ in spans)]
    return {"text": tagged, "chips": [*spans, *apart]}


def _for_display(text: str, tags: Tags = ()) -> dict[str, Any]:
    """Give a text its `chips`: the tags and placeholders in it, and the inline tags beside it."""
    chips = [(at, at, label) for at, label in tags]
    if re.search("[<%{$#]", text):
        chips += [(*match.span(), match[0]) for match in _CHIP.finditer(text)]
    return {"text": text, "chips": chips}
