"""What the owner asks of a campaign, checked and with the open choices made."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from mtgauge.exceptions import InputError
from mtgauge.judgments import CRITERIA, OVERALL
from mtgauge.phrases import join_names, suggestion
from mtgauge.stats.ranks import UNITS

COMPREHENSION = "comprehension"
OWNER = "owner"
SCALES = {5: (1, 5), 100: (0, 100)}
SHOWN = ("source", "reference", "nothing")
SEVERITIES = ("minor", "major", "critical", "neutral")

MOST_RATERS = 1000
_MOST_LABELS = 200
_LONGEST_NAME = 80
_TARGET_ONLY = (COMPREHENSION, "fluency")


class Protocol(NamedTuple):
    """One way of judging: the screen's `task`, its default scale, and a rater's expected pace."""

    task: str
    scale: int | None
    seconds_per_word: float


PROTOCOLS = {
    "score": Protocol("score", 100, 0.5),
    "rank": Protocol("rank", None, 0.5),
    "mark": Protocol("mark", None, 0.8),
    "esa": Protocol("mark", 100, 0.9),
    "mqm": Protocol("mark", None, 1.8),
    "post-edit": Protocol("edit", None, 3.6),
}


@dataclass(frozen=True, kw_only=True)
class Design:
    """The design of a campaign: the options of `campaign create`, and the keys of its TOML file.

    `overlap`, `repeats` and `controls` are shares from 0 to 1. `max_segments` and `hours` (of all
    raters together) limit the sample. None leaves the choice to the protocol.

    An `adaptive` campaign spends at most a `budget` of judgments, or the `hours`. It is tested over
    each `unit`, and may stop once the rest are within `margin` of the leader. `prefill` names a
    file of marks to suggest, and `planted` is the share of outputs that get a false one too.
    """

    protocol: str = "esa"
    criteria: Sequence[str] = (OVERALL,)
    scale: int | None = None
    show: str | None = None
    per_screen: int | None = None
    severities: Sequence[str] = ()
    categories: Sequence[str] = ()
    causes: Sequence[str] = ()
    raters: int | Sequence[str] = 2
    raters_per_item: int = 1
    overlap: float = 0.2
    repeats: float | None = None
    controls: float | None = None
    max_segments: int | None = None
    hours: float | None = None
    title: str = "Translation evaluation"
    instructions: str = ""
    tutorial: bool = True
    lessons: Sequence[Mapping[str, Any]] = ()
    seed: int = 12345
    adaptive: bool = False
    budget: int | None = None
    margin: float | None = None
    unit: str | None = None
    prefill: str | None = None
    planted: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "protocol", self.protocol.lower())  # as in ESA and MQM
        for field in ("criteria", "severities", "categories", "causes", "raters"):
            if isinstance(one := getattr(self, field), str):
                object.__setattr__(self, field, [one])
        _require_among("protocol", [self.protocol], PROTOCOLS)
        _require_among("criterion", self.criteria, CRITERIA)
        _require_among("severity", self.severities, SEVERITIES)
        _require_among("text to show", [self.show] if self.show else [], SHOWN)
        _require_among("unit", [self.unit] if self.unit else [], UNITS)
        self._check_numbers()
        self._check_protocol_options()
        self._check_combinations()
        for name in self.rater_names:
            check_rater_name(name)
        for field in ("criteria", "severities", "categories", "causes", "rater_names"):
            _require_distinct(field.removesuffix("_names"), getattr(self, field))

    @property
    def task(self) -> str:
        return PROTOCOLS[self.protocol].task

    @property
    def rater_names(self) -> list[str]:
        if isinstance(self.raters, int):
            return [f"rater{number}" for number in range(1, self.raters + 1)]
        return list(self.raters)

    @property
    def columns(self) -> int:
        """How many systems' translations of a passage stand side by side, to be marked."""
        return self.per_screen or 1 if self.task == "mark" else 1

    @property
    def copies(self) -> float:
        """How many raters judge an output, on average."""
        return min(self.raters_per_item + self.overlap, len(self.rater_names))

    @property
    def passes(self) -> float:
        """How many items an output makes, with its overlap and checks."""
        return len(self.stages) * self.copies * (1 + (self.repeats or 0) + (self.controls or 0))

    @property
    def stages(self) -> list[tuple[str, ...]]:
        """The criteria of each pass over the texts. Those that hide the source come first."""
        criteria = sorted(self.criteria, key=[*_TARGET_ONLY, "adequacy", OVERALL].index)
        if self.task != "score":
            return [(criterion,) for criterion in criteria]
        side_by_side = tuple(c for c in CRITERIA if c in criteria and c != COMPREHENSION)
        alone = (COMPREHENSION,) if COMPREHENSION in criteria else ()
        return [stage for stage in (alone, side_by_side) if stage]

    def shown_in(self, stage: Sequence[str]) -> str | None:
        """Name the text that stands beside the translation, if any."""
        return None if self.show == "nothing" or _is_target_only(stage) else self.show

    def needs_separate_raters(self, stage: Sequence[str]) -> bool:
        """Tell whether having read one system's translation changes the answer about the next."""
        return self.task == "edit" or (COMPREHENSION in stage and self.task != "rank")

    def with_defaults(self, *, has_source: bool, has_reference: bool) -> Self:
        """Replace every None that has a default."""
        available = {"source": has_source, "reference": has_reference, "nothing": True}
        possible = ["nothing"] if _is_target_only(self.criteria) else SHOWN
        show = self.show or next(name for name in possible if available[name])
        if not available[show]:
            raise InputError(f"There is no {show} to show. Give it with --{show} FILE.")
        if show == "nothing" and self.task != "edit" and not _is_target_only(self.criteria):
            raise InputError(
                "Raters cannot judge the meaning without the source or a reference. Show one "
                "(--source FILE or --reference FILE), or ask for --criterion fluency or "
                "comprehension."
            )
        checks = 0 if self.task == "edit" else 1  # editing the same text twice measures little
        return replace(
            self,
            show=show,
            scale=self.scale or PROTOCOLS[self.protocol].scale,
            repeats=0.05 * checks if self.repeats is None else self.repeats,
            controls=0.1 * checks if self.controls is None else self.controls,
            planted=0.1 if self.prefill and self.planted is None else self.planted,
        )

    def _check_numbers(self) -> None:
        raters = self.raters if isinstance(self.raters, int) else len(self.raters)
        limits = {
            "raters": (raters, 1, MOST_RATERS),
            "raters-per-item": (self.raters_per_item, 1, raters),
            "per-screen": (self.per_screen, 2, 3 if self.task == "mark" else 5),
            "overlap": (self.overlap, 0, 1),
            "repeats": (self.repeats, 0, 0.5),
            "controls": (self.controls, 0, 0.5),
            "max-segments": (self.max_segments, 1, 10**9),
            "hours": (self.hours, 0.01, 10**6),
            "budget": (self.budget, 1, 10**9),
            "planted": (self.planted, 0, 0.5),
            "seed": (self.seed, 0, 2**64),
        }
        for name, (value, least, most) in limits.items():
            if value is not None and not least <= value <= most:
                raise InputError(f"--{name} is {value}. Give a number from {least} to {most:,}.")
        check_margin(self.margin)
        if self.scale not in (None, *SCALES):
            raise InputError(f"--scale is {self.scale}. Give 5 for 1–5, or 100 for 0–100.")
        if max(len(self.categories), len(self.causes)) > _MOST_LABELS:
            raise InputError(f"There are over {_MOST_LABELS} categories or causes. Merge some.")

    def _check_protocol_options(self) -> None:
        if not self.criteria:
            raise InputError(f"No criterion is named. {suggestion('', CRITERIA)}")
        protocols_of = {
            "--scale": (self.scale, ["score", "mark", "esa", "mqm"]),
            "--per-screen": (self.per_screen, ["rank", "mark", "esa", "mqm"]),
            "--adaptive": (self.adaptive, ["score", "mark", "esa", "mqm"]),
            "--prefill": (self.prefill, ["mark", "esa", "mqm"]),
            "--severity": (self.severities, ["mark", "esa", "mqm"]),
            "--categories": (self.categories, ["mqm"]),
            "--causes": (self.causes, ["mqm"]),
            "--criterion": (list(self.criteria) != [OVERALL], list(PROTOCOLS)[:-1]),
        }
        for option, (is_given, protocols) in protocols_of.items():
            if is_given and self.protocol not in protocols:
                raise InputError(
                    f"{option} has no meaning in the protocol {self.protocol}. Leave it out, or "
                    f"choose --protocol {join_names(protocols, last='or')}."
                )
        if self.show in ("source", "reference") and _is_target_only(self.criteria):
            raise InputError(
                f"The {self.show} is never shown for {join_names(self.criteria)}. Leave --show out."
            )

    def _check_combinations(self) -> None:
        """Refuse options that need another, or that another rules out."""
        for name in ("budget", "margin", "unit", "planted"):
            needed = "prefill" if name == "planted" else "adaptive"
            if getattr(self, name) is not None and not getattr(self, needed):
                raise InputError(f"--{name} has no meaning without --{needed}. Add that too.")
        for name in ("adaptive", "prefill"):
            if getattr(self, name) and len(self.criteria) > 1:
                raise InputError(f"--{name} is for one criterion. Name the one that matters most.")
        if COMPREHENSION in self.criteria and (self.adaptive or self.columns > 1):
            raise InputError(
                f"With --{'adaptive' if self.adaptive else 'per-screen'}, one rater reads several "
                "translations of a passage, which spoils comprehension. Leave one of the two out."
            )


def check_margin(margin: float | None) -> None:
    if margin is not None and not 0 < margin < math.inf:
        raise InputError(f"--margin is {margin}. Give the loss that is bearable, above 0.")


def check_rater_name(name: str) -> None:
    if name.casefold() == OWNER:
        raise InputError(f"The name {name!r} is kept for the owner's link. Choose another.")
    if not 0 < len(name) <= _LONGEST_NAME or name != name.strip() or not name.isprintable():
        raise InputError(
            f"Cannot name a rater {name!r:.100}. Give 1 to {_LONGEST_NAME} printable characters."
        )


def _is_target_only(criteria: Sequence[str]) -> bool:
    return all(criterion in _TARGET_ONLY for criterion in criteria)


def _require_among(what: str, names: Sequence[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"There is no {what} {name!r}. {suggestion(name, known)}")


def _require_distinct(what: str, names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{name!r} is named twice among the {what}. Name each once.")
