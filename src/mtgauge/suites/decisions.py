"""Undecided translations as a table, in whose column `decision` a person writes pass or fail."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.frames import takes_frames
from mtgauge.io.options import ReadOptions
from mtgauge.io.reading import read_table
from mtgauge.suites.items import Item, Rules, Suite, check_suite
from mtgauge.suites.results import SuiteResult
from mtgauge.suites.verdicts import Verdict, compose

VERSION = 1
COLUMNS = (
    *("id", "phenomenon", "context", "source", "translation"),
    *("decision", "why undecided", "format"),
)
_ANSWERS = {"pass": True, "passed": True, "fail": False, "failed": False}


class Decision(NamedTuple):
    """A person's verdict on one translation. `source` is empty if the table lacks it."""

    id: str
    translation: str
    passes: bool
    source: str = ""
    place: str = "A decision"


@takes_frames
def read_decisions(path: str, encoding: str | None = None) -> list[Decision]:
    """Read the rows that a person has decided in a table from `suite run --undecided`."""
    table = read_table(path, COLUMNS, ReadOptions(encoding=encoding))
    titles = [title.lower() for title in table.header or ()]
    if lacking := [title for title in ("id", "translation", "decision") if title not in titles]:
        raise InputError(
            f"{table.name} has no column {lacking[0]}. Give the table that `mtgauge suite run "
            "--undecided` wrote, with pass or fail under decision."
        )
    decisions = []
    for n, cells in enumerate(zip(*map(table.texts, table.columns), strict=True)):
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
    """Count the rows with anything under `decision`, even what cannot be merged."""
    try:
        table = read_table(path, COLUMNS)
    except InputError:  # no table, or one without rows
        return 0
    return sum(map(bool, table.optional("decision")))


def undecided_rows(result: SuiteResult) -> list[Sequence[str]]:
    """Make a header and a row for each distinct undecided translation.

    The systems are not named, so that their names cannot influence the decision.
    """
    rows = {
        (item.id, text): (
            *(item.id, item.phenomenon, " ".join(item.context), item.source, text),
            *("", reason, str(VERSION)),
        )
        for item, _, _, text, reason in result.outcomes(Verdict.UNDECIDED, Verdict.CONFLICT)
        if text
    }
    return [COLUMNS, *rows.values()]


def merge(suite: Suite, decisions: Iterable[Decision]) -> Suite:
    """Return a copy of the suite that lists each decided translation as passing or failing."""
    check_suite(suite)
    items = {item.id: item for item in suite.items}
    # A spreadsheet drops the zeros with which an id begins.
    unpadded = {item.id.lstrip("0"): item for item in suite.items}
    made: dict[tuple[str, str], Decision] = {}
    for decision in decisions:
        item = items.get(decision.id) or unpadded.get(decision.id)
        if item is None or not _has_source(item, decision.source):
            cause = "has no item" if item is None else "has another source in item"
            raise InputError(
                f"{decision.place}: {suite.name} {cause} {decision.id!r}. Merge the decisions "
                "into the suite that they were exported from."
            )
        [text] = compose([decision.translation.strip()])
        if (first := made.setdefault((item.id, text), decision)).passes != decision.passes:
            raise InputError(
                f"{decision.place}: this decision contradicts the one in {first.place}. Keep one."
            )
        items[item.id] = _add_decision(items[item.id], text, decision)
    return replace(suite, items=list(items.values()))


def _has_source(item: Item, source: str) -> bool:
    one, other = compose([item.source, source])
    return not (one and other) or one.split() == other.split()


def _add_decision(item: Item, text: str, decision: Decision) -> Item:
    own, other = (item.passes, item.fails) if decision.passes else (item.fails, item.passes)
    if text in compose(other.translations) and text not in compose(own.translations):
        warn(f"{decision.place}: this reverses what item {item.id} said of that translation.")
    own = own._replace(translations=[*_without(own, text), text])
    other = other._replace(translations=_without(other, text))
    passes, fails = (own, other) if decision.passes else (other, own)
    return item._replace(passes=passes, fails=fails)


def _without(rules: Rules, text: str) -> list[str]:
    return [known for known in compose(rules.translations) if known != text]
