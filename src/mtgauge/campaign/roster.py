"""Changing who rates: new raters, new links, and work that passes from one rater to another.

Each function works inside its caller's transaction.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import groupby
from random import Random
from sqlite3 import Connection, Row
from typing import NamedTuple

from mtgauge.campaign import links
from mtgauge.campaign.design import COMPREHENSION, MOST_RATERS, OWNER, Design, check_rater_name
from mtgauge.campaign.plan import Item, Page, check_pages, order_pages
from mtgauge.campaign.segments import Segment
from mtgauge.campaign.store import plan_queries, queries, settings_of
from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count, suggestion

# A share of a late rater's few items would be too few controls for the test that flags a rater.
_FEWEST_CONTROLS = 8
_DONORS = 50


class Handover(NamedTuple):
    """What became of a rater's unanswered items when they were handed on.

    They were `moved` to the receiver, or `kept` by the giver, or `withdrawn` because they were
    controls or repeats for the giver alone. An item is kept if the giver's browser has loaded it,
    or if the receiver has it already or may not judge it.
    """

    moved: int
    kept: int
    withdrawn: int

    def __str__(self) -> str:
        text = f"Handed on {format_count(self.moved, 'item')}."
        if self.withdrawn:
            text += f" Withdrew {self.withdrawn:,} that only checked the first rater."
        if self.kept:
            text += (
                f" {self.kept:,} stay: the giver has them in hand, or the receiver has them too or "
                "has seen too much to judge comprehension. If the giver has left, withdraw them."
            )
        return text


class Withdrawal(NamedTuple):
    """What became of the work of a rater who was withdrawn or excluded.

    `withdrawn` open items left the rater's queue, and `reassigned` items went to others. No other
    rater could take the `unplaced` ones.
    """

    withdrawn: int
    reassigned: int
    unplaced: int

    def __str__(self) -> str:
        text = f"Withdrew {format_count(self.withdrawn, 'open item')}."
        if self.reassigned:
            text += f" Gave {format_count(self.reassigned, 'item')} to the other raters."
        if self.unplaced:
            text += (
                f" Nobody could take {self.unplaced:,}: the others have them too, or may not judge "
                "them. To give those out, add a rater and do this again."
            )
        return text


def add_rater(db: Connection, name: str, *, share: bool = True) -> tuple[str, int]:
    """Add a rater, with a fair `share` of the open work. Return the token and the item count."""
    check_rater_name(name)
    names = queries.raters_by_name(db)
    if name in names:
        raise InputError(f"There is a rater {name!r} already. Choose another name.")
    if len(names) >= MOST_RATERS:
        raise InputError(f"A campaign has up to {MOST_RATERS:,} raters. Replace a link instead.")
    token = links.new_token()
    queries.insert_rater(db, name, links.digest(token))
    if share:
        work = _Workload(db)
        work.give({name: _fair_share(work.items)})
    return token, _rater(db, name)["total"]


def replace_link(db: Connection, name: str) -> str:
    """Make a new token for a rater or the owner. The old one stops working; the work stays."""
    token = links.new_token()
    if name == OWNER:
        queries.set_owner_digest(db, links.digest(token))
    else:
        queries.set_rater_digest(db, _rater(db, name)["id"], links.digest(token))
    return token


def hand_on(db: Connection, giver: str, receiver: str) -> Handover:
    old, new = _rater(db, giver), _rater(db, receiver)
    if giver == receiver:
        raise InputError(f"Cannot hand work from {giver!r} to {giver!r}. Name another rater.")
    if new["excluded"]:
        raise InputError(f"{receiver!r} is excluded. Name another rater, or include this one.")
    work = _Workload(db)
    unanswered = [item for item in work.items if item["rater"] == old["id"] and _is_open(item)]
    free = [item for item in unanswered if not item["in_hand"]]
    moved = _with_originals([item for item in free if work.may_take(new, item)])
    staying = {item["id"] for item in _with_originals(unanswered)}
    checks = [item for item in free if item["id"] not in staying]
    plan_queries.withdraw_items(db, checks)
    queries.set_retired(db, new["id"], retired=False)
    work.give({receiver: moved})
    return Handover(len(moved), len(unanswered) - len(moved) - len(checks), len(checks))


def withdraw(db: Connection, name: str, *, reassign: bool, exclude: bool = False) -> Withdrawal:
    """Take a rater's open work away. To `exclude` the rater also makes the answered work open."""
    rater, work = _rater(db, name), _Workload(db)
    queries.set_retired(db, rater["id"], retired=True)
    if exclude:
        queries.set_excluded(db, rater["id"], excluded=True)
    own = [item for item in work.items if item["rater"] == rater["id"]]
    plan_queries.withdraw_items(db, own)
    is_excluded = exclude or rater["excluded"]
    wanted = [
        item
        for item in own
        if reassign and item["kind"] == "main" and not item["reassigned"]
        if is_excluded or item["answer"] is None
    ]
    shares = work.distribute(wanted)
    work.give(shares)
    placed = sum(map(len, shares.values()))
    return Withdrawal(sum(map(_is_open, own)), placed, len(wanted) - placed)


def include(db: Connection, name: str) -> None:
    queries.set_excluded(db, _rater(db, name)["id"], excluded=False)


def sample_donors(db: Connection, random: Random) -> list[Segment]:
    """Draw the segments whose words may go into controls that are made while the campaign runs."""
    numbers = queries.segment_numbers(db)
    return [queries.read_segment(db, n) for n in random.sample(numbers, min(len(numbers), _DONORS))]


class _Workload:
    """Who has which items before a change of plan, and the giving of items to other raters."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._design = Design(**settings_of(db)["design"])
        self._segment = cache(partial(queries.read_segment, db))
        self.items = plan_queries.all_items(db)
        self._held: dict[int, list[Row]] = defaultdict(list)
        self._questions: dict[int, set[int]] = defaultdict(set)
        for item in self.items:
            if not item["withdrawn"]:
                self._hold(item["rater"], [item])

    def may_take(self, rater: Row, item: Row) -> bool:
        is_blind = COMPREHENSION in self._design.stages[item["stage"]]
        is_known = item["question"] in self._questions[rater["id"]]
        return not is_known and not (is_blind and rater["unblinded"])

    def distribute(self, items: Sequence[Row]) -> dict[str, list[Row]]:
        """Find for each passage the active rater who can take most of it, and has least to do."""
        raters = [r for r in queries.raters_by_name(self._db).values() if not r["retired"]]
        load = {r["id"]: _seconds(filter(_is_open, self._held[r["id"]])) for r in raters}
        shares: dict[str, list[Row]] = defaultdict(list)
        for bundle in sorted(_bundles(items), key=_seconds, reverse=True) if raters else ():
            left = bundle
            while left:
                offers = [(r, [item for item in left if self.may_take(r, item)]) for r in raters]
                rater, taken = min(offers, key=lambda offer: (-len(offer[1]), load[offer[0]["id"]]))
                if not taken:
                    break
                shares[rater["name"]] += taken
                load[rater["id"]] += _seconds(taken)
                self._questions[rater["id"]].update(item["question"] for item in taken)
                left = [item for item in left if item not in taken]
        return shares

    def give(self, shares: dict[str, list[Row]]) -> None:
        """Move items to the end of the named raters' queues, with what checks those raters."""
        raters = queries.raters_by_name(self._db)
        gone = {item["id"] for items in shares.values() for item in items}
        excluded = {rater["id"] for rater in raters.values() if rater["excluded"]}
        others = [
            item
            for item in self.items
            if item["kind"] == "main" and not item["withdrawn"] and item["id"] not in gone
            if item["rater"] not in excluded
        ]
        for name, items in shares.items():
            rater = raters[name]
            plan_queries.withdraw_items(self._db, items)
            plan_queries.mark_reassigned(self._db, items)
            self._hold(rater["id"], items)
            random = Random(f"{self._design.seed} {rater['id']} {rater['last_number']}")
            for stage in sorted({item["stage"] for item in items}):
                new = [item for item in items if item["stage"] == stage]
                new += self._overlap(rater, stage, others, random)
                pages = self._pages(new)
                pages += self._controls(rater, stage, pages, random)
                plan_queries.append_pages(
                    self._db, rater["id"], order_pages(self._design, pages, random)
                )

    def _hold(self, rater: int, items: Sequence[Row]) -> None:
        self._held[rater] += items
        self._questions[rater].update(item["question"] for item in items)

    def _overlap(self, rater: Row, stage: int, others: Sequence[Row], random: Random) -> list[Row]:
        """Choose passages of other raters, until the rater shares the design's part of the work."""
        own = [i for i in self._held[rater["id"]] if i["stage"] == stage and i["kind"] == "main"]
        theirs = [i for i in others if i["stage"] == stage and i["rater"] != rater["id"]]
        shared = {item["question"] for item in theirs} & {item["question"] for item in own}
        lacking = math.ceil(self._design.overlap * len(own)) - len(shared)
        if lacking <= 0:
            return []
        if self._design.needs_separate_raters(self._design.stages[stage]):
            read = {item["segment"] for item in own}
            theirs = [item for item in theirs if item["segment"] not in read]
        bundles = _bundles(theirs)
        random.shuffle(bundles)
        # Answered passages come first: they check the rater at once, and cannot be withdrawn.
        bundles.sort(key=lambda bundle: any(map(_is_open, bundle)))
        chosen: list[Row] = []
        for bundle in bundles:
            if len(chosen) >= lacking:
                break
            taken = [item for item in bundle if self.may_take(rater, item)]
            self._hold(rater["id"], taken)
            chosen += taken
        return chosen

    def _controls(
        self, rater: Row, stage: int, pages: Sequence[Page], random: Random
    ) -> list[Page]:
        """Copy some of the new pages as controls, until the rater has the design's share."""
        own = [item for item in self._held[rater["id"]] if item["stage"] == stage]
        kinds = Counter(item["kind"] for item in own)
        wanted = max((self._design.controls or 0) * kinds["main"], _FEWEST_CONTROLS)
        checked = {item["question"] for item in own if item["kind"] != "main"}
        plain = [page for page in pages if all(i.question not in checked for i in page.items)]
        if not self._design.controls or not plain or wanted <= kinds["control"]:
            return []
        share = min((wanted - kinds["control"]) / sum(len(page.items) for page in plain), 1)
        return check_pages(plain, share, 0, sample_donors(self._db, random), random)

    def _pages(self, items: Sequence[Row]) -> list[Page]:
        """Turn stored items into pages again, with the context that they had."""
        pages = []
        in_order = sorted(items, key=lambda item: (item["page"], item["number"]))
        for _, group in groupby(in_order, lambda item: item["page"]):
            rows = list(group)
            facts = [rows[0][name] for name in ("stage", "passage", "system", "first", "last")]
            beside = queries.systems_of(rows[0])[1:]
            pages.append(Page._make([*facts, [self._item(row) for row in rows], beside]))
        return pages

    def _item(self, row: Row) -> Item:
        segment, outputs = self._segment(row["segment"]), queries.outputs_of(row)
        return Item(segment, outputs, row["question"], row["expected_seconds"], row["kind"])


def _rater(db: Connection, name: str) -> Row:
    raters = queries.raters_by_name(db)
    if name not in raters:
        raise InputError(f"There is no rater {name!r}. {suggestion(name, raters)}")
    return raters[name]


def _is_open(item: Row) -> bool:
    return item["answer"] is None and not item["withdrawn"]


def _seconds(items: Iterable[Row]) -> float:
    return float(sum(item["expected_seconds"] for item in items))


def _bundles(items: Iterable[Row]) -> list[list[Row]]:
    """Group the items that one rater has of one passage in one stage."""
    bundles = defaultdict(list)
    for item in items:
        bundles[item["rater"], item["stage"], item["passage"]].append(item)
    return list(bundles.values())


def _with_originals(items: Sequence[Row]) -> list[Row]:
    """Leave out the controls and repeats whose original is not among them."""
    originals = {item["question"] for item in items if item["kind"] == "main"}
    return [item for item in items if item["question"] in originals]


def _count_begun(items: Iterable[Row]) -> int:
    return sum(item["answer"] is not None or bool(item["in_hand"]) for item in items)


def _fair_share(items: Sequence[Row]) -> list[Row]:
    """Choose passages of those with the most work left, the least begun first, and none in hand."""
    load: dict[int, float] = defaultdict(float)
    offers: dict[int, list[list[Row]]] = defaultdict(list)
    bundles = _bundles(item for item in items if not item["withdrawn"])
    for bundle in sorted(bundles, key=_count_begun, reverse=True):
        rater, unanswered = bundle[0]["rater"], list(filter(_is_open, bundle))
        load[rater] += _seconds(unanswered)
        if offer := _with_originals([item for item in unanswered if not item["in_hand"]]):
            offers[rater].append(offer)
    taken: dict[tuple[int, int], list[Row]] = {}
    own_load = 0.0
    while givers := [rater for rater, own in offers.items() if own]:
        giver = max(givers, key=load.__getitem__)
        if own_load >= load[giver]:
            break
        offer = offers[giver].pop()
        place, seconds = (offer[0]["stage"], offer[0]["passage"]), _seconds(offer)
        if place not in taken and own_load + seconds < load[giver]:
            taken[place] = offer
            own_load += seconds
            load[giver] -= seconds
    return [item for offer in taken.values() for item in offer]
