"""All that a rater is sent, and all that a rater can change.

A rater knows an item by its number in the rater's own queue, so no request can name another's.
Every query here follows an index, and takes the same time in a campaign of any size.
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
from mtgauge.campaign.store import as_json
from mtgauge.campaign.tutorial import Lesson, mistakes

_CHIP = re.compile(f"{TAG.pattern}|{PLACEHOLDER.pattern}")
_PAGE_ITEMS = """
SELECT items.*, answers.body AS answered, drafts.body AS draft
FROM items INDEXED BY items_by_page
LEFT JOIN answers ON answers.id = items.answer LEFT JOIN drafts ON drafts.item = items.id
WHERE page = ? AND rater = ? ORDER BY number
"""


class RaterSession:
    """One rater's view of the campaign, for the length of one transaction."""

    def __init__(self, db: sqlite3.Connection, settings: Mapping[str, Any], digest: bytes) -> None:
        self._db = db
        self._settings = settings
        self._rater = db.execute("SELECT * FROM raters WHERE digest = ?", [digest]).fetchone()
        if self._rater is None:
            raise RefusalError(401, "This link is not valid. Ask the organiser for a new one.")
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
        query = "SELECT done, total FROM raters WHERE id = ?"
        return dict(self._db.execute(query, [self._rater["id"]]).fetchone())

    def page(self, number: int | None) -> dict[str, Any]:
        """The page with an item; by default the first unanswered one, or at the end no rows."""
        item = self._first_open() if number is None else self._item(number)
        if item is None:
            last = self._neighbour("<", len(self._settings["stages"]), 0)
            return {"rows": [], "previous": last and last["number"], "progress": self.progress()}
        self._require_turn(item)
        items = self._db.execute(_PAGE_ITEMS, [item["page"], item["rater"]]).fetchall()
        before = self._neighbour("<", item["stage"], items[0]["number"])
        after = self._neighbour(">", item["stage"], items[-1]["number"])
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
            self._db.execute("UPDATE raters SET unblinded = 1 WHERE id = ?", [self._rater["id"]])
        return page

    def save(self, number: int, submission: Submission) -> dict[str, Any]:
        item = self._item(number)
        form = self._settings["forms"][item["stage"]]
        shows_source = form["shows"] == "source"
        source = self._original(item["segment"], "source")["text"] if shows_source else None
        outputs = [output["text"] for output in self._outputs(item)]
        answer, draft = submission.answer, submission.draft
        body = as_json(check_answer(answer, form, source, outputs, draft=draft))
        query = "SELECT body FROM answers WHERE item = ? AND key = ?"
        earlier = self._db.execute(query, [item["id"], submission.key]).fetchone()
        if earlier and earlier["body"] != body:
            raise RefusalError(409, "Another answer was sent under this key. Use a new key.")
        if not earlier:
            self._require_turn(item)
            if draft:
                self._db.execute("REPLACE INTO drafts VALUES (?, ?)", [item["id"], body])
            else:
                self._db.execute(
                    "INSERT INTO answers (item, key, body) VALUES (?, ?, ?)",
                    [item["id"], submission.key, body],
                )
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
            query = "UPDATE raters SET lessons = max(lessons, ?) WHERE id = ?"
            self._db.execute(query, [number, self._rater["id"]])
        return {"mistakes": found}

    def _item(self, number: int) -> sqlite3.Row:
        query = "SELECT * FROM items WHERE rater = ? AND number = ?"
        item: sqlite3.Row | None = self._db.execute(query, [self._rater["id"], number]).fetchone()
        if item is None:
            raise RefusalError(404, "This item is not yours; it may have gone to another rater.")
        return item

    def _first_open(self) -> sqlite3.Row | None:
        item: sqlite3.Row | None = self._db.execute(
            "SELECT * FROM items INDEXED BY items_open WHERE rater = ? AND answer IS NULL "
            "ORDER BY stage, number LIMIT 1",
            [self._rater["id"]],
        ).fetchone()
        return item

    def _neighbour(self, side: str, stage: int, number: int) -> sqlite3.Row | None:
        order = "DESC" if side == "<" else "ASC"
        item: sqlite3.Row | None = self._db.execute(
            f"SELECT stage, number FROM items WHERE rater = ? AND (stage, number) {side} (?, ?) "
            f"ORDER BY stage {order}, number {order} LIMIT 1",
            [self._rater["id"], stage, number],
        ).fetchone()
        return item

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
        page = self._db.execute("SELECT * FROM pages WHERE id = ?", [item["page"]]).fetchone()
        shows = self._settings["forms"][item["stage"]]["shows"]
        query = "SELECT number FROM segments WHERE number BETWEEN ? AND ?"
        rows = []
        for (segment,) in self._db.execute(query, [page["first"], page["last"]]).fetchall():
            row: dict[str, Any] = {"original": shows and self._original(segment, shows)}
            if own := asked.get(segment):
                row["item"] = own["number"]
                row["outputs"] = self._outputs(own)
                row["answer"] = json.loads(own["answered"] or "null")
                row["draft"] = json.loads(own["draft"] or "null")
            else:
                system = page["system"]
                row["outputs"] = [_shown(**self._output(segment, system))] if system else []
            if row["original"] or row["outputs"]:
                rows.append(row)
        return rows

    def _original(self, segment: int, shows: str) -> dict[str, Any]:
        row = self._db.execute("SELECT * FROM segments WHERE number = ?", [segment]).fetchone()
        return _shown(row[shows] or "", json.loads(row["tags"]) if shows == "source" else ())

    def _outputs(self, item: sqlite3.Row) -> list[dict[str, Any]]:
        show = _editable if self._settings["forms"][item["stage"]]["task"] == "edit" else _shown
        return [
            show(**output.get("degraded") or self._output(item["segment"], output["systems"][0]))
            for output in json.loads(item["outputs"])
        ]

    def _output(self, segment: int, system: str) -> dict[str, Any]:
        query = "SELECT text, tags FROM outputs WHERE segment = ? AND system = ?"
        text, tags = self._db.execute(query, [segment, system]).fetchone()
        return {"text": text, "tags": json.loads(tags)}

    def _lesson_page(self, lesson: Lesson) -> dict[str, Any]:
        shows = self._settings["forms"][lesson["stage"]]["shows"]
        return {
            "stage": lesson["stage"],
            "advice": lesson["advice"],
            "inEnglish": lesson["in_english"],
            "original": shows and _shown(lesson["source"]),
            "outputs": [_shown(text) for text in lesson["translations"]],
        }


def _editable(text: str, tags: Tags = ()) -> dict[str, Any]:
    """With the inline tags in the text. Without them it would seem to have holes."""
    tagged, spans = with_tags(text, tags)
    others = _shown(tagged)["chips"]
    apart = [chip for chip in others if all(chip[1] <= a or b <= chip[0] for a, b, _ in spans)]
    return {"text": tagged, "chips": [*spans, *apart]}


def _shown(text: str, tags: Tags = ()) -> dict[str, Any]:
    """With `chips`: the tags and placeholders in the text, and the inline tags beside it."""
    chips = [(at, at, label) for at, label in tags]
    if re.search("[<%{$#]", text):
        chips += [(*match.span(), match[0]) for match in _CHIP.finditer(text)]
    return {"text": text, "chips": chips}
