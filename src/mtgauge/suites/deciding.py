"""Handing undecided translations to a person, and keeping what they decide."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.suites.decisions import COLUMNS, VERSION, Decision
from mtgauge.formats.suites.items import Item, Rules, Suite
from mtgauge.suites.results import SuiteResult
from mtgauge.suites.verdicts import Verdict, composed


def undecided_rows(result: SuiteResult) -> list[Sequence[str]]:
    """A header, and a row for each distinct translation. Systems are not named, lest that sway."""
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
    """The suite with each decided translation among those that pass or fail its item."""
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
        [text] = composed([decision.translation.strip()])
        if (first := made.setdefault((item.id, text), decision)).passes != decision.passes:
            raise InputError(
                f"{decision.place}: this decision contradicts the one in {first.place}. Keep one."
            )
        items[item.id] = _decided(items[item.id], text, decision)
    return replace(suite, items=list(items.values()))


def _has_source(item: Item, source: str) -> bool:
    one, other = composed([item.source, source])
    return not (one and other) or one.split() == other.split()


def _decided(item: Item, text: str, decision: Decision) -> Item:
    own, other = (item.passes, item.fails) if decision.passes else (item.fails, item.passes)
    if text in composed(other.translations) and text not in composed(own.translations):
        warn(f"{decision.place}: this reverses what item {item.id} said of that translation.")
    own = own._replace(translations=[*_without(own, text), text])
    other = other._replace(translations=_without(other, text))
    passes, fails = (own, other) if decision.passes else (other, own)
    return item._replace(passes=passes, fails=fails)


def _without(rules: Rules, text: str) -> list[str]:
    return [known for known in composed(rules.translations) if known != text]
