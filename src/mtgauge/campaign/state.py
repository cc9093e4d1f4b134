"""How far a campaign has come, and what its answers say so far."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mtgauge.campaign.export import excluded_raters, judgments_in
from mtgauge.campaign.store import plan_queries, queries, reading, settings_of
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.judgments import Judgments
from mtgauge.phrases import duration, format_count
from mtgauge.render.results import Result

if TYPE_CHECKING:
    from mtgauge.human.error_rates import MarkedErrors
    from mtgauge.human.post_editing import Effort
    from mtgauge.human.rater_quality import RaterQuality
    from mtgauge.human.reliability import Agreement
    from mtgauge.human.standings import HumanRanking

T = TypeVar("T")

_FEWEST_FOR_PACE = 10


class RaterProgress(NamedTuple):
    """How far one rater has come.

    `hours_left` is at the rater's own pace, once that is known. `last_answer` is a time in UTC.
    """

    rater: str
    done: int
    total: int
    hours_left: float
    last_answer: str | None


class SystemState(NamedTuple):
    """Whether an adaptive campaign still has a system judged, and in how many `rounds` it has.

    A system that is no longer `in_race` was `beaten_by` another, or else dropped to fit the budget.
    """

    system: str
    in_race: bool
    rounds: int
    beaten_by: str | None


@dataclass(frozen=True)
class RaceState:
    """The state of an adaptive campaign after its last round was planned.

    `spent` counts the outputs in all the `rounds` so far. `stop` is None while the campaign goes
    on, and then "winner", "margin", "budget" or "texts".
    """

    rounds: int
    spent: int
    budget: int
    margin: float | None
    stop: str | None
    systems: Sequence[SystemState]

    def __str__(self) -> str:
        if not self.rounds:
            return "No work is handed out yet. The first round begins when a rater starts."
        racing = [own.system for own in self.systems if own.in_race]
        spent = f"{self.spent:,} of at most {format_count(self.budget, 'output')}"
        if self.stop is None:
            field = f"{len(racing)} of {len(self.systems)} systems"
            return f"Round {self.rounds}: {field} are still judged, and {spent} are planned."
        reasons = {
            "winner": f"{racing[0]} was shown to be the best",
            "margin": f"the rest were shown to be within {self.margin or 0:g} of {racing[0]}",
            "budget": "the budget is spent",
            "texts": "there are no more texts",
        }
        rounds = format_count(self.rounds, "round")
        return f"The campaign stopped after {rounds} and {spent}: {reasons[self.stop]}."


@dataclass(frozen=True)
class Progress:
    """How far a campaign and each of its raters have come.

    The answers of the `excluded` raters are left out of the results. Only an adaptive campaign has
    a `race`, and its items are those that were handed out so far.
    """

    title: str
    protocol: str
    raters: Sequence[RaterProgress]
    excluded: Sequence[str] = ()
    race: RaceState | None = None

    @property
    def done(self) -> int:
        """The number of items that are answered."""
        return sum(rater.done for rater in self.raters)

    @property
    def total(self) -> int:
        """The number of items that the raters were given."""
        return sum(rater.total for rater in self.raters)

    @property
    def is_running(self) -> bool:
        """Whether items are open, or further rounds are to come."""
        return self.done < self.total or bool(self.race and not self.race.stop)

    def __str__(self) -> str:
        if self.race:
            given = (
                f"With overlap and checks, the raters have been given "
                f"{format_count(self.total, 'item')} and have answered {self.done:,}."
            )
            later = " The hours left do not count later rounds." * (not self.race.stop)
            return f"{self.race} {given}{later}" if self.total else str(self.race)
        if self.done == self.total:
            return f"All {format_count(self.total, 'item')} are answered."
        left = duration(sum(rater.hours_left for rater in self.raters))
        return f"{self.done:,} of {format_count(self.total, 'item')} answered; about {left} to go."

    def to_dict(self) -> dict[str, Any]:
        """Return the progress as it stands in the JSON of `mtgauge campaign status`."""
        raters = [rater._asdict() for rater in self.raters]
        race = self.race and {
            **vars(self.race),
            "systems": [s._asdict() for s in self.race.systems],
        }
        return {
            **vars(self),
            "done": self.done,
            "total": self.total,
            "raters": raters,
            "race": race,
        }


@dataclass(frozen=True)
class Status(Result, blocks="status_blocks"):
    """A campaign's progress, and the results of `mtgauge.human` on its answers so far.

    A result is None where the protocol has none, or where the answers do not give it yet.
    """

    progress: Progress
    ranking: "HumanRanking | None" = None
    agreement: "Agreement | None" = None
    errors: "MarkedErrors | None" = None
    effort: "Effort | None" = None
    quality: "RaterQuality | None" = None
    warnings: Sequence[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge campaign status --format json` prints."""
        parts = {name: part for name, part in vars(self).items() if name != "warnings"}
        results = {name: part and part.to_dict() for name, part in parts.items()}
        return {**results.pop("progress"), **results}


def status(path: str | PathLike[str], *, exclude_raters: Collection[str] = ()) -> Status:
    """Report the progress and the results so far of the campaign at `path`.

    Its server may be running. The answers of `exclude_raters` are left out of these results only.
    """
    with reading(fspath(path)) as db:
        judgments = judgments_in(db, exclude_raters)
        progress = progress_in(db, exclude_raters)
        form = settings_of(db)["forms"][0]
    if all(row.control for row in judgments):
        return Status(progress)
    from mtgauge import human

    edits, marks = form["task"] == "edit", form["task"] == "mark"
    with recorded_warnings() as warnings:
        return Status(
            progress,
            _try_analysis(human.rank, judgments),
            None if edits else _try_analysis(human.agreement, judgments),
            _try_analysis(human.errors, judgments) if marks else None,
            _try_analysis(human.effort, judgments) if edits else None,
            _try_analysis(human.raters, judgments),
            warnings,
        )


def progress_in(db: sqlite3.Connection, exclude_raters: Collection[str] = ()) -> Progress:
    raters, excluded = [], excluded_raters(db, exclude_raters)
    for row in queries.all_progress(db):
        pace = row["spent"] / row["behind"] if row["done"] >= _FEWEST_FOR_PACE else 1
        left = pace * row["ahead"] / 3600
        raters.append(
            RaterProgress(row["name"], row["done"], row["total"], left, row["last_answer"])
        )
    design = settings_of(db)["design"]
    race = _race_in(db, design) if design.get("adaptive") else None
    return Progress(design["title"], design["protocol"], raters, sorted(excluded), race)


def _race_in(db: sqlite3.Connection, design: Mapping[str, Any]) -> RaceState:
    decisions = plan_queries.all_decisions(db)
    rounds = [decision for decision in decisions if not decision.stop]
    limits = design["budget"], design["margin"]
    if not decisions:
        return RaceState(0, 0, *limits, None, [])
    last = decisions[-1]
    judged = Counter(system for each in rounds for system in each.systems)
    out = [system for system, _ in judged.most_common() if system not in last.systems]
    systems = [
        SystemState(system, system in last.systems, judged[system], last.beaten.get(system))
        for system in [*last.systems, *out]
    ]
    return RaceState(len(rounds), last.spent, *limits, last.stop, systems)


def _try_analysis(analysis: Callable[..., T], judgments: Judgments) -> T | None:
    """Run an analysis, or warn why it cannot run yet, so that the others are still shown."""
    try:
        return analysis(judgments)
    except InputError as error:
        warn(str(error))
        return None
