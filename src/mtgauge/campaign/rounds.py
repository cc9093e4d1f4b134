"""An adaptive campaign's rounds: planning them from the answers so far, and handing them out.

Nobody is given work in advance. A rater who has run out takes a share of the present round, and
whoever finds that used up has the next one planned, from whichever answers have come in. So no
rater waits for another. A stop is looked at again in the same way, as late answers may undo it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from sqlite3 import Connection, Row
from statistics import fmean

import numpy as np

from mtgauge.campaign.design import Design
from mtgauge.campaign.export import excluded_raters, judgments_of
from mtgauge.campaign.plan import (
    Page,
    Passage,
    check_pages,
    check_size,
    cut_for_raters,
    expected_seconds,
    order_pages,
    version_pages,
)
from mtgauge.campaign.roster import sample_donors
from mtgauge.campaign.segments import Document
from mtgauge.campaign.store import plan_queries, queries, settings_of
from mtgauge.campaign.store.plan_queries import Decision
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count
from mtgauge.scores import number_labels
from mtgauge.stats.race import Race, Round
from mtgauge.stats.sequential import Tally, smallest_anytime_p

FINAL_STOPS = ("winner", "margin")  # the stops after which open work is of no use

_LARGEST_SHARE = 150  # items, so that a rater who leaves takes little along


def plan_race(design: Design, documents: Sequence[Document]) -> tuple[Design, list[Passage]]:
    """Fix the design's budget and unit, and give the passages in the order of their judging."""
    segments = [segment for document in documents for segment in document]
    systems, named = len(segments[0].outputs), {segment.document for segment in segments}
    if design.unit == "document" and None in named:
        raise InputError("No documents are known to test over. Give them with --documents FILE.")
    unit = design.unit or ("document" if len(named) > 1 else "segment")
    hours_each = design.passes * fmean(expected_seconds(design, s) for s in segments) / 3600
    by_hours = (design.hours or math.inf) / hours_each
    budget = int(min(design.budget or math.inf, by_hours, systems * len(segments)))
    passages = cut_for_raters(design, documents, budget / systems)
    Random(design.seed).shuffle(passages)
    sizes = [len(passage.segments) for passage in passages]
    race = Race(systems, sizes, budget, raters=len(design.rater_names))
    if systems > 1 and by_hours < race.least_budget:
        raise InputError(
            f"--hours {design.hours:g} is too little for one round of all the systems. Allow "
            f"{math.ceil(100 * race.least_budget * hours_each) / 100:g} or more."
        )
    race.check()
    units = len(named) if unit == "document" else len(segments)
    if smallest_anytime_p(units) * math.comb(systems, 2) > race.alpha:
        remedy = ", or test over segments with --unit segment" * (unit == "document")
        warn(f"With {format_count(units, unit)}, no winner can be proved. Add more{remedy}.")
    return replace(design, budget=budget, unit=unit), passages


class AnswerValues:
    """The value of each answered item, kept up to date so that no request reads all the answers."""

    def __init__(self, db: Connection) -> None:
        from mtgauge.human.weights import Weights

        self._settings, self._weights = settings_of(db), Weights()
        documents = queries.document_of_segments(db)
        self.systems = list(queries.read_segment(db, min(documents)).outputs)
        self.last_answer = 0
        by_document = self._settings["design"]["unit"] == "document"
        self._units = np.arange(max(documents) + 1)
        if by_document:
            self._units[list(documents)] = number_labels(documents.values())[1]
        self._raters: dict[str, int] = {}
        fields = [("rater", int), ("segment", int), ("value", float)]
        self._items = np.zeros(0, [*fields, ("systems", bool, len(self.systems))])  # by their ids
        self._known: tuple[object, Tally] | None = None

    def catch_up(self, db: Connection) -> None:
        """Take in the new answers. They are valued as `human rank` does by default."""
        new = queries.items_answered_since(db, self.last_answer)
        for item, row in judgments_of(db, self._settings, new):
            if item >= len(self._items):
                self._items = np.append(self._items, np.zeros(item + 1, self._items.dtype))
            rater = self._raters.setdefault(row.rater, len(self._raters))
            value = -self._weights.penalty(row) if row.score is None else row.score
            counts_for = [not row.control and name in row.systems for name in self.systems]
            self._items[item] = rater, row.segment, value, counts_for
        self.last_answer = queries.last_answer_id(db)

    def tally(self, excluded: Sequence[str]) -> Tally:
        if self._known is None or self._known[0] != (self.last_answer, excluded):
            left_out = [self._raters[name] for name in excluded if name in self._raters]
            counts = self._items["systems"] & ~np.isin(self._items["rater"], left_out)[:, None]
            item, system = np.nonzero(counts)
            rater, segment, value = (self._items[f][item] for f in ("rater", "segment", "value"))
            block = segment * len(self._raters) + rater
            tally = Tally.of(len(self.systems), system, block, self._units[segment], value)
            self._known = (self.last_answer, excluded), tally
        return self._known[1]


class RoundScheduler:
    """Plans rounds and gives raters their next work. It stores each decision in the file."""

    def __init__(self, db: Connection) -> None:
        self._design = design = Design(**settings_of(db)["design"])
        self._values = AnswerValues(db)
        self._systems = self._values.systems
        self._race = Race(len(self._systems), plan_queries.passage_sizes(db), margin=design.margin)
        self._donors = sample_donors(db, Random(design.seed))
        self.catch_up(db)

    def catch_up(self, db: Connection) -> None:
        """Read the answers that have been committed since the last time."""
        self._values.catch_up(db)

    def assign(self, db: Connection, rater: Row) -> None:
        """Give a rater a share of the round, with its overlap and checks, in one transaction."""
        active = queries.count_active_raters(db)
        held = plan_queries.items_by_passage(db, rater["id"])
        known = {row["passage"] for row in held}
        decisions = plan_queries.all_decisions(db)
        if not (waiting := self._list_waiting(db, decisions, known)):
            decisions += self.decide(db, decisions)
            if not (waiting := self._list_waiting(db, decisions, known)):
                return
        current = _last_round(decisions) or decisions[-1]
        random = Random(f"{self._design.seed} {rater['id']} {rater['last_number']}")

        def take(number: int) -> list[Page]:
            passage = plan_queries.take_passage(db, number)
            return version_pages(self._design, 0, number, passage, current.systems, random)

        share = math.ceil((current.end - current.start) * self._design.raters_per_item / active)
        pages: list[Page] = []
        for number in waiting[:share]:
            if _count_items(pages) < _LARGEST_SHARE:
                pages += take(number)
        lacking = self._count_missing_overlap(held, _count_items(pages))
        known |= {page.passage for page in pages}
        each = self._design.raters_per_item
        for number in (
            plan_queries.passages_with(db, each, each, current.end)[::-1] if lacking > 0 else ()
        ):
            if lacking > 0 and number not in known:
                pages += (shared := take(number))
                lacking -= _count_items(shared)
        pages += self._checks(held, pages, random)
        plan_queries.append_pages(db, rater["id"], order_pages(self._design, pages, random))

    def _list_waiting(
        self, db: Connection, decisions: Sequence[Decision], known: set[int]
    ) -> list[int]:
        """List the planned passages that lack a rater, and that this one does not have."""
        if not decisions or decisions[-1].stop in FINAL_STOPS:
            return []
        numbers = plan_queries.passages_with(
            db, 0, self._design.raters_per_item - 1, decisions[-1].end
        )
        return [number for number in numbers if number not in known]

    def decide(self, db: Connection, earlier: Sequence[Decision]) -> list[Decision]:
        """Plan the next round or a stop, and store that unless it is the stop that stands."""
        excluded = sorted(excluded_raters(db, ()))
        names, tally, last = self._systems, self._values.tally(excluded), _last_round(earlier)
        budget = settings_of(db)["design"]["budget"]  # which may be raised while the server runs
        race = replace(self._race, budget=budget, raters=queries.count_active_raters(db))
        before = last and Round([*map(names.index, last.systems)], last.start, last.end, last.spent)
        planned = race.plan(tally, before)
        beats, order = tally.beats(race.alpha), tally.best_first(race.alpha)
        beaten = {names[b]: names[a] for a in reversed(order) for b in order if beats[a, b]}
        systems = [names[n] for n in planned.systems]
        decision = Decision(systems, *planned[1:], beaten)
        if earlier and decision == earlier[-1]:
            return []
        plan_queries.insert_decision(db, decision, self._values.last_answer)
        if decision.stop in FINAL_STOPS:
            plan_queries.withdraw_items(db, plan_queries.items_not_in_hand(db))
        return [decision]

    def _count_missing_overlap(self, held: Sequence[Row], new: int) -> float:
        """Count the items to take from others, so as to share as many as in an even plan."""
        main, overlap = [row for row in held if row["kind"] == "main"], self._design.overlap
        shared = sum(row["items"] for row in main if row["raters"] > self._design.raters_per_item)
        alone = sum(row["items"] for row in main) + new - shared
        # Of 1 + overlap items, 2 * overlap are shared and 1 - overlap are not.
        return (2 * overlap * alone / (1 - overlap) - shared) / 2 if overlap < 1 else alone

    def _checks(self, held: Sequence[Row], pages: Sequence[Page], random: Random) -> list[Page]:
        """Copy some of the new pages, until the rater has the design's controls and repeats."""
        new, kinds = _count_items(pages), Counter[str]()
        for row in held:
            kinds[row["kind"]] += row["items"]
        shares = {"control": self._design.controls or 0, "repeat": self._design.repeats or 0}
        controls, repeats = (
            share * (kinds["main"] + new) - kinds[k] for k, share in shares.items()
        )
        if controls + repeats <= 0:
            return []
        return check_pages(
            pages, max(controls, 0) / new, max(repeats, 0) / new, self._donors, random
        )


def raise_budget(db: Connection, budget: int) -> int:
    """Raise the budget, plan on if the old one was spent, and return the budget that now holds."""
    settings = settings_of(db)
    design = Design(**settings["design"])
    if design.budget is None:
        raise InputError("Only an adaptive campaign has a budget. For more work, create another.")
    segments = queries.segment_numbers(db)
    outputs = len(segments) * len(queries.read_segment(db, segments[0]).outputs)
    if design.budget == outputs:
        raise InputError(
            f"The budget covers all {outputs:,} outputs already. For more texts, create another "
            "campaign."
        )
    if budget <= design.budget:
        raise InputError(f"The budget is {design.budget:,} already. Give a larger --budget.")
    settings["design"]["budget"] = budget = int(min(budget, outputs))
    check_size(design.passes * budget)
    queries.update_settings(db, settings)
    decisions = plan_queries.all_decisions(db)
    if decisions and decisions[-1].stop == "budget":
        RoundScheduler(db).decide(db, decisions)
    return budget


def _last_round(decisions: Sequence[Decision]) -> Decision | None:
    return next((decision for decision in reversed(decisions) if not decision.stop), None)


def _count_items(pages: Sequence[Page]) -> int:
    return sum(len(page.items) for page in pages)
