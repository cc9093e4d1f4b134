"""Changing who rates: new raters, new links, and work that passes from one rater to another.

Each function works inside its caller's transaction.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mtgauge.campaign import links
from mtgauge.campaign.design import COMPREHENSION, MOST_RATERS, OWNER, check_rater_name
from mtgauge.campaign.store import settings_of
from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count, suggestion

_COPY_PAGE = "INSERT INTO pages SELECT NULL, passage, system, first, last FROM pages WHERE id = ?"
_ITEMS = """
SELECT items.id, rater, stage, number, page, passage, question, kind, expected_seconds, answer
FROM items JOIN pages ON pages.id = items.page
"""


class Handover(NamedTuple):
    """Unanswered items: `moved`; `kept`, as the receiver has them already or may not have them;
    and `withdrawn`, as they only checked the first rater."""

    moved: int
    kept: int
    withdrawn: int

    def __str__(self) -> str:
        text = f"Handed on {format_count(self.moved, 'item')}."
        if self.withdrawn:
            text += f" Withdrew {self.withdrawn:,} that only checked the first rater."
        if self.kept:
            text += (
                f" {self.kept:,} stay: the receiver has them too, or has seen too much to judge "
                "comprehension. Hand those to someone else."
            )
        return text


def add_rater(db: sqlite3.Connection, name: str, *, share: bool = True) -> tuple[str, int]:
    """The new rater's token, and how many items the rater takes over as a fair `share`."""
    check_rater_name(name)
    names = [row["name"] for row in db.execute("SELECT name FROM raters")]
    if name in names:
        raise InputError(f"There is a rater {name!r} already. Choose another name.")
    if len(names) >= MOST_RATERS:
        raise InputError(f"A campaign has up to {MOST_RATERS:,} raters. Replace a link instead.")
    token = links.new_token()
    db.execute("INSERT INTO raters (name, digest) VALUES (?, ?)", [name, links.digest(token)])
    items = _fair_share(db) if share else []
    _move(db, items, _rater(db, name))
    return token, len(items)


def replace_link(db: sqlite3.Connection, name: str) -> str:
    """A new token for a rater or the owner. The old one stops working; the work stays."""
    token = links.new_token()
    if name == OWNER:
        db.execute("UPDATE campaign SET owner_digest = ?", [links.digest(token)])
    else:
        rater = _rater(db, name)["id"]
        db.execute("UPDATE raters SET digest = ? WHERE id = ?", [links.digest(token), rater])
    return token


def hand_on(db: sqlite3.Connection, giver: str, receiver: str) -> Handover:
    old, new = _rater(db, giver), _rater(db, receiver)
    if giver == receiver:
        raise InputError(f"Cannot hand work from {giver!r} to {giver!r}. Name another rater.")
    items = db.execute(f"{_ITEMS} WHERE rater = ?", [old["id"]]).fetchall()
    unanswered = [item for item in items if item["answer"] is None]
    own = db.execute("SELECT question FROM items WHERE rater = ?", [new["id"]])
    taken = {item["question"] for item in own}
    blind = 0 if COMPREHENSION in settings_of(db)["stages"][0] and new["unblinded"] else None
    allowed = [i for i in unanswered if i["question"] not in taken and i["stage"] != blind]
    moved = _with_originals(allowed)
    withdrawn = {i["id"] for i in unanswered} - {i["id"] for i in _with_originals(unanswered)}
    _move(db, moved, new)
    db.executemany("UPDATE items SET rater = NULL WHERE id = ?", [[item] for item in withdrawn])
    return Handover(len(moved), len(unanswered) - len(moved) - len(withdrawn), len(withdrawn))


def _rater(db: sqlite3.Connection, name: str) -> sqlite3.Row:
    raters: dict[str, sqlite3.Row] = {r["name"]: r for r in db.execute("SELECT * FROM raters")}
    if name not in raters:
        raise InputError(f"There is no rater {name!r}. {suggestion(name, raters)}")
    return raters[name]


def _with_originals(items: Sequence[sqlite3.Row]) -> list[sqlite3.Row]:
    """Without the controls and repeats whose original is not among them."""
    originals = {item["question"] for item in items if item["kind"] == "main"}
    return [item for item in items if item["question"] in originals]


def _fair_share(db: sqlite3.Connection) -> list[sqlite3.Row]:
    """Passages of those with the most work left, the least begun first."""
    bundles: dict[int, dict[tuple[int, int], list[sqlite3.Row]]] = defaultdict(dict)
    load: dict[int, float] = defaultdict(float)
    begun: Counter[tuple[int, tuple[int, int]]] = Counter()
    for item in db.execute(f"{_ITEMS} WHERE rater IS NOT NULL"):
        rater, place = item["rater"], (item["stage"], item["passage"])
        if item["answer"] is None:
            bundles[rater].setdefault(place, []).append(item)
            load[rater] += item["expected_seconds"]
        else:
            begun[rater, place] += 1
    offers = {
        rater: sorted(own, key=lambda place: -begun[rater, place]) for rater, own in bundles.items()
    }
    taken: dict[tuple[int, int], list[sqlite3.Row]] = {}
    own_load = 0.0
    while givers := [rater for rater, places in offers.items() if places]:
        giver = max(givers, key=load.__getitem__)
        place = offers[giver].pop()
        items = _with_originals(bundles[giver][place])
        seconds = sum(item["expected_seconds"] for item in items)
        if own_load >= load[giver]:
            break
        if place not in taken and own_load + seconds < load[giver]:
            taken[place] = items
            own_load += seconds
            load[giver] -= seconds
    return [item for items in taken.values() for item in items]


def _move(db: sqlite3.Connection, items: Sequence[sqlite3.Row], receiver: sqlite3.Row) -> None:
    """To the end of each stage of the receiver's queue, on pages of their own."""
    pages: dict[int, int | None] = {}
    in_order = sorted(items, key=lambda item: (item["stage"], item["rater"], item["number"]))
    for number, item in enumerate(in_order, receiver["last_number"] + 1):
        if item["page"] not in pages:
            pages[item["page"]] = db.execute(
                _COPY_PAGE,
                [item["page"]],
            ).lastrowid
        db.execute(
            "UPDATE items SET rater = ?, number = ?, page = ? WHERE id = ?",
            [receiver["id"], number, pages[item["page"]], item["id"]],
        )
