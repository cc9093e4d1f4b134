"""People's judgments of semantic roles, for MEANT: a table with a row for each role filler."""

from collections import defaultdict
from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.formats.resources import digest_of_lines
from mtgauge.formats.table import read_table
from mtgauge.phrases import listed, suggestion
from mtgauge.text.parses import text_key

COLUMNS = ("output", "reference", "frame", "role", "judgment")
VERDICTS = ("correct", "partial", "wrong", "extra", "missing")
PREDICATE = "predicate"


class JudgedFrame(NamedTuple):
    """The verdict on the predicate, and the role of each filler with the verdict on it."""

    predicate: str
    fillers: list[tuple[str, str]]


class RoleJudgments:
    """A row whose output and reference are both empty continues the row above."""

    def __init__(self, path: str) -> None:
        table = read_table(path, COLUMNS)
        places = {name: table.find([name]) for name in COLUMNS}
        if lacking := [name for name, place in places.items() if place is None]:
            raise InputError(
                f"{table.name} has no column {lacking[0]!r}. Name the columns {listed(COLUMNS)}."
            )
        rows = zip(*(table.columns[place or 0] for place in places.values()), strict=True)
        frames: dict[tuple[str, str, str], list[tuple[int, str, str]]] = defaultdict(list)
        texts = "", ""
        for row, (output, reference, frame, role, verdict) in enumerate(rows):
            texts = (text_key(output), text_key(reference)) if output or reference else texts
            _check_row(table.place(row), [texts[1], frame, role], verdict.lower())
            frames[*texts, frame].append((row, role.lower(), verdict.lower()))
        self._by_texts: dict[tuple[str, str], list[JudgedFrame]] = {}
        for (output, reference, _), own in frames.items():
            judged = _frame(table.place(own[0][0]), [(role, verdict) for _, role, verdict in own])
            self._by_texts.setdefault((output, reference), []).append(judged)
        self.roles = {role for own in frames.values() for _, role, _ in own}
        self.name = digest_of_lines(map(repr, self._by_texts.items()))

    def find(self, output: str, reference: str) -> list[JudgedFrame] | None:
        return self._by_texts.get((text_key(output), text_key(reference)))


def _check_row(place: str, cells: list[str], verdict: str) -> None:
    for name, cell in zip(COLUMNS[1:], cells, strict=False):
        if not cell:
            raise InputError(f"{place}: the {name} is empty. Fill it in.")
    if verdict not in VERDICTS:
        raise InputError(
            f"{place}: {verdict[:30]!r} is no judgment. {suggestion(verdict, VERDICTS)}"
        )


def _frame(place: str, rows: list[tuple[str, str]]) -> JudgedFrame:
    verdicts = [verdict for role, verdict in rows if role == PREDICATE]
    if len(verdicts) != 1:
        raise InputError(
            f"{place}: this frame has {len(verdicts)} rows with the role {PREDICATE!r}. Give it "
            "one, and judge each pair of texts once."
        )
    if verdicts[0] == "partial":
        raise InputError(
            f"{place}: the predicates of a frame match or not. Judge them correct or wrong."
        )
    return JudgedFrame(verdicts[0], [row for row in rows if row[0] != PREDICATE])
