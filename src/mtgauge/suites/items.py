"""A test suite, whichever format it came in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, NoReturn, TypeAlias

from mtgauge.exceptions import InputError, check_type
from mtgauge.phrases import format_count
from mtgauge.render.results import Result

Format: TypeAlias = Literal[
    "mtgauge", "DFKI", "MuCoW translation", "WinoMT",
    "MuCoW scoring", "LingEval97", "ContraPro", "DiscEvalMT", "ACES",
]  # fmt: skip

UNCATEGORISED = "uncategorised"


class _Empty(dict[str, str]):
    """A default that items can share. Unlike a mapping proxy, it can be pickled."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("Items share this mapping. Give the item another with _replace().")

    __setitem__ = __ior__ = update = setdefault = _refuse


class Rules(NamedTuple):
    """What makes a translation pass, or what makes it fail. One match is enough."""

    words: Sequence[str] = ()
    lemmas: Sequence[str] = ()
    regex: str = ""
    translations: Sequence[str] = ()


class Item(NamedTuple):
    """One sentence that tests one phenomenon.

    `context` and `target_context` are the sentences before it. `good` and `bad` are translations
    to contrast, and `reference` is what a metric may compare them with. `groups` are labels by
    which results are also broken down. `notes` hold whatever else the file says.
    """

    id: str
    source: str
    category: str = UNCATEGORISED
    phenomenon: str = UNCATEGORISED
    passes: Rules = Rules()
    fails: Rules = Rules()
    good: str = ""
    bad: Sequence[str] = ()
    reference: str = ""
    context: Sequence[str] = ()
    target_context: Sequence[str] = ()
    language: str = ""
    groups: Mapping[str, str] = _Empty()
    notes: Mapping[str, str] = _Empty()


@dataclass(frozen=True)
class Suite(Result, blocks="items_table"):
    """A test suite: its `items`, and the `format` in which it was published.

    `scores` are any that came in the file, by name, with one for each translation to contrast. With
    `shares_good`, neighbouring items with the same `notes["sentence"]` share one good translation,
    which is scored only once.
    """

    name: str
    items: Sequence[Item]
    format: Format = "mtgauge"
    scores: Mapping[str, Sequence[float | None]] = field(default_factory=dict)
    shares_good: bool = False

    def __post_init__(self) -> None:
        if not self.items:
            raise InputError(f"{self.name} has no items. Check the step that wrote it.")
        if len({item.id for item in self.items}) == len(self.items):
            return
        seen: dict[str, int] = {}
        for number, item in enumerate(self.items, 1):
            if (first := seen.setdefault(item.id, number)) != number:
                raise InputError(
                    f"{self.name}: items {first} and {number} both have the id {item.id!r}. "
                    "Give each its own."
                )

    def __repr__(self) -> str:
        return f"<Suite {self.name} of {format_count(len(self.items), 'item')}>"

    @property
    def is_contrastive_only(self) -> bool:
        """Whether the suite only has translations to contrast, and no rules for a system's own."""
        return self.format not in ("mtgauge", "DFKI", "MuCoW translation", "WinoMT")

    def place(self, item: Item) -> str:
        """Name an item, for the start of a message."""
        return f"{self.name}, item {item.id}"


def check_suite(suite: Suite) -> None:
    check_type(suite, Suite, "Read it first with mtgauge.suites.read_suite(FILE).")


class Candidates(NamedTuple):
    """The translations to score, in the order of a score file, and the item of each.

    `positions` has for each item of the suite where its good translation is, then its bad ones.
    """

    texts: list[str]
    items: list[Item]
    positions: list[list[int]]


def candidates(suite: Suite) -> Candidates:
    found = Candidates([], [], [])
    for item in suite.items:
        if not (item.good and item.bad):
            raise InputError(
                f"{suite.place(item)}: there are no translations to contrast. Fill the columns "
                "good and bad, or test a system's own translations with `mtgauge suite run`."
            )
        follows = suite.shares_good and bool(found.items) and _same_sentence(item, found.items[-1])
        texts = list(item.bad) if follows else [item.good, *item.bad]
        own = range(len(found.texts), len(found.texts) + len(texts))
        found.positions.append([found.positions[-1][0], *own] if follows else list(own))
        found.texts.extend(texts)
        found.items.extend([item] * len(texts))
    return found


def _same_sentence(one: Item, other: Item) -> bool:
    return one.notes["sentence"] == other.notes["sentence"]
