"""Changing who rates: new raters, new links, and work that passes from one rater to another.

Each function works inside its caller's transaction.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mtgauge.campaign import links
from mtgauge.campaign.design import COMPREHENSION, MOST_RATERS, OWNER, check_rater_name
from mtgauge.campaign.store import queries, settings_of
from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count, suggestion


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
    names = queries.raters_by_name(db)
    if name in names:
        raise InputError(f"There is a rater {name!r} already. Choose another name.")
    if len(names) >= MOST_RATERS:
        raise InputError(f"A campaign has up to {MOST_RATERS:,} raters. Replace a link instead.")
    token = links.new_token()
    queries.insert_rater(db, name, links.digest(token))
    items = _fair_share(db) if share else []
    queries.move_items(db, items, _rater(db, name))
    return token, len(items)


def replace_link(db: sqlite3.Connection, name: str) -> str:
    """A new token for a rater or the owner. The old one stops working; the work stays."""
    token = links.new_token()
    if name == OWNER:
        queries.set_owner_digest(db, links.digest(token))
    else:
        queries.set_rater_digest(db, _rater(db, name)["id"], links.digest(token))
    return token


def hand_on(db: sqlite3.Connection, giver: str, receiver: str) -> Handover:
    old, new = _rater(db, giver), _rater(db, receiver)
    if giver == receiver:
        raise InputError(f"Cannot hand work from {giver!r} to {giver!r}. Name another rater.")
    items = queries.assigned_items(db)
    unanswered = [i for i in items if i["rater"] == old["id"] and i["answer"] is None]
    taken = {item["question"] for item in items if item["rater"] == new["id"]}
    blind = 0 if COMPREHENSION in settings_of(db)["stages"][0] and new["unblinded"] else None
    allowed = [i for i in unanswered if i["question"] not in taken and i["stage"] != blind]
    moved = _with_originals(allowed)
    withdrawn = {i["id"] for i in unanswered} - {i["id"] for i in _with_originals(unanswered)}
    queries.move_items(db, moved, new)
    queries.withdraw_items(db, withdrawn)
    return Handover(len(moved), len(unanswered) - len(moved) - len(withdrawn), len(withdrawn))


def _rater(db: sqlite3.Connection, name: str) -> sqlite3.Row:
    raters = queries.raters_by_name(db)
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
    for item in queries.assigned_items(db):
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
