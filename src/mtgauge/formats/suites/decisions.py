"""Undecided translations as a table, in whose column `decision` a person writes pass or fail."""

from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.formats.table import read_table
from mtgauge.text.formulas import plain_text

VERSION = 1
COLUMNS = (
    *("id", "phenomenon", "context", "source", "translation"),
    *("decision", "why undecided", "format"),
)
_ANSWERS = {"pass": True, "passed": True, "fail": False, "failed": False}


class Decision(NamedTuple):
    """`source` is empty where the table does not repeat it."""

    id: str
    translation: str
    passes: bool
    source: str = ""
    place: str = "A decision"


def read_decisions(path: str, encoding: str | None = None) -> list[Decision]:
    """The rows that have been decided."""
    table = read_table(path, COLUMNS, encoding=encoding)
    titles = [title.lower() for title in table.header or ()]
    if lacking := [title for title in ("id", "translation", "decision") if title not in titles]:
        raise InputError(
            f"{table.name} has no column {lacking[0]}. Give the table that `mtgauge suite run "
            "--undecided` wrote, with pass or fail under decision."
        )
    decisions = []
    for n, cells in enumerate(map(plain_text, row) for row in table.rows):
        row, place = dict(zip(titles, cells, strict=True)), table.place(n)
        if row.get("format", "") not in ("", "1", "1.0"):
            raise InputError(
                f"{place}: the format is {row['format']!r:.20}, and this mtgauge reads format "
                f"{VERSION}. Upgrade mtgauge."
            )
        if not row["decision"]:
            continue
        if (passes := _ANSWERS.get(row["decision"].lower())) is None:
            raise InputError(
                f"{place}: the decision is {row['decision']!r:.30}. Write pass or fail, or leave "
                "it empty."
            )
        if not row["translation"]:
            raise InputError(f"{place}: a decision has no translation. Restore it, or the row.")
        source = row.get("source", "")
        decisions.append(Decision(row["id"], row["translation"], passes, source, place))
    return decisions


def count_decisions(path: str) -> int:
    """The rows in which anything is written under `decision`, even what cannot be merged."""
    try:
        table = read_table(path, COLUMNS)
    except InputError:  # no table, or one without rows
        return 0
    at = table.find(["decision"])
    return 0 if at is None else sum(map(bool, table.columns[at]))
