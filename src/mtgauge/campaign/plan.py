"""Who rates what, and in which order.

One rater gets every system's translation of a passage, so that a harsh rater is harsh to all of
them. Where the first translation would help with the next, each goes to another rater instead.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from operator import itemgetter
from random import Random
from typing import NamedTuple

import regex

from mtgauge.campaign.design import PROTOCOLS, Design
from mtgauge.campaign.segments import Document, Segment, Text, count_unspaced_quickly
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.phrases import join_names
from mtgauge.stats.race import LONGEST_PASSAGE, split_evenly

_CONTEXT = 8  # segments shown before and after a passage
_PASSAGES_PER_RATER = 6  # with fewer, the loads cannot be evened out
_SECONDS_PER_ITEM = 4
_MOST_OUTPUTS = 5
_MOST_ITEMS = 2_000_000


class Output(NamedTuple):
    """One text on the screen: that of `systems`, or a `degraded` copy of it."""

    systems: Sequence[str]
    degraded: Text | None = None


class Item(NamedTuple):
    segment: Segment
    outputs: Sequence[Output]
    question: int
    seconds: float
    kind: str = "main"


class Page(NamedTuple):
    """A passage as one `system` translated it, amid the segments from `first` to `last`.

    The translations of the systems `beside` it stand in further columns.
    """

    stage: int
    passage: int
    system: str | None
    first: int
    last: int
    items: Sequence[Item]
    beside: Sequence[str] = ()


class Passage(NamedTuple):
    """The `segments` to judge, amid those from `first` to `last`."""

    segments: Document
    first: int
    last: int


def check_size(items: float) -> None:
    if items > _MOST_ITEMS:
        raise InputError(
            f"That would be about {items:,.0f} items, and a campaign holds {_MOST_ITEMS:,}. "
            "Take a sample with --max-segments or --hours."
        )


def seconds_of(pages: Sequence[Page]) -> float:
    return sum(item.seconds for page in pages for item in page.items)


def expected_seconds(design: Design, segment: Segment, outputs: int = 1) -> float:
    pace = PROTOCOLS[design.protocol].seconds_per_word
    return _SECONDS_PER_ITEM + pace * segment.words * outputs


def cut_for_raters(design: Design, documents: Sequence[Document], segments: float) -> list[Passage]:
    """Cut documents into passages, short enough for the raters to share so many `segments`."""
    raters = len(design.rater_names)
    share = segments * design.raters_per_item / raters
    longest = min(max(int(share / _PASSAGES_PER_RATER), 1), LONGEST_PASSAGE)
    if design.raters_per_item == raters:  # all get everything
        longest = LONGEST_PASSAGE
    return [
        Passage(document[part], context[0].number, context[-1].number)
        for document in documents
        for part in split_evenly(len(document), longest)
        for context in [document[max(part.start - _CONTEXT, 0) : part.stop + _CONTEXT]]
    ]


def version_pages(
    design: Design,
    stage: int,
    number: int,
    passage: Passage,
    systems: Sequence[str],
    random: Random,
) -> list[Page]:
    """Make the pages with the `systems`' versions of a passage. A shared output is asked once.

    An output has the same `question` whenever its page is made, and whichever systems remain.
    """
    order = list(systems)
    random.shuffle(order)
    groups = [order[part] for part in split_evenly(len(order), design.columns)]
    items: list[list[Item]] = [[] for _ in groups]
    screen_of = {system: at for at, group in enumerate(groups) for system in group}
    stages = len(design.stages)
    for segment in passage.segments:
        seconds, asked = expected_seconds(design, segment), []
        for at, sharers in enumerate(segment.sharers.values()):
            if own := sorted(screen_of.keys() & sharers, key=order.index):
                question = (segment.number * len(segment.outputs) + at) * stages + stage
                asked.append((order.index(own[0]), Item(segment, [Output(own)], question, seconds)))
        for position, item in sorted(asked, key=itemgetter(0)):
            items[screen_of[order[position]]].append(item)
    return [
        Page(stage, number, group[0], passage.first, passage.last, own_items, group[1:])
        for group, own_items in zip(groups, items, strict=True)
        if own_items
    ]


class Planner:
    """Plans a campaign that is not adaptive, in which all work is given out at the start."""

    def __init__(self, design: Design, documents: Sequence[Document]) -> None:
        self._design = design
        self._random = Random(design.seed)
        self._segments = [segment for document in documents for segment in document]
        self._questions = count()
        self._raters = range(len(design.rater_names))
        self._load = [0.0 for _ in self._raters]
        self._passages = cut_for_raters(design, documents, len(self._segments))

    def queues(self) -> list[list[Page]]:
        """Give the pages of each rater, in the order of work."""
        queues: list[list[Page]] = [[] for _ in self._raters]
        shares = self._design.controls or 0, self._design.repeats or 0
        for stage in range(len(self._design.stages)):
            for queue, pages in zip(queues, self._assign(stage), strict=True):
                checks = check_pages(pages, *shares, self._segments, self._random)
                queue += order_pages(self._design, [*pages, *checks], self._random)
        return queues

    def _assign(self, stage: int) -> list[list[Page]]:
        """Deal out a stage's pages: the longest passages first, each to the least busy rater."""
        design = self._design
        apart = design.needs_separate_raters(design.stages[stage])
        bundles = [self._pages(stage, number) for number in range(len(self._passages))]
        copies = zip(bundles, self._copies(bundles), strict=True)
        assigned: list[list[Page]] = [[] for _ in self._raters]
        by_system: dict[str | None, list[float]] = defaultdict(lambda: [0.0 for _ in self._raters])
        for done, (pages, wanted) in enumerate(sorted(copies, key=lambda c: -seconds_of(c[0])), 1):
            seen: Counter[int] = Counter()
            for part in [[page] for page in pages] if apart else filter(None, [pages]):
                # Apart, raters are also to get equal parts of each system.
                own, weight = by_system[part[0].system], len(pages) if apart else 0
                keys = [(seen[r], self._load[r] + weight * own[r], r) for r in self._raters]
                for *_, rater in sorted(keys)[:wanted]:
                    assigned[rater] += part
                    seen[rater] += 1
                    self._load[rater] += seconds_of(part)
                    own[rater] += seconds_of(part)
            progress("Assigning", done, len(bundles))
        if design.overlap:
            self._spread_overlap(assigned, apart=apart)
        return assigned

    def _spread_overlap(self, assigned: Sequence[list[Page]], *, apart: bool) -> None:
        """Give another's shortest passage to each rater whom the draw left with nothing shared."""
        holders = Counter(page.items[0].question for pages in assigned for page in pages)
        for rater, own in enumerate(assigned):
            if not own or any(holders[page.items[0].question] > 1 for page in own):
                continue
            known = {page.passage for page in own}
            offers = defaultdict(list)
            for other, pages in enumerate(assigned):
                for page in pages:
                    if page.passage not in known:
                        offers[other, page.passage].append(page)
            shortest = min(offers.values(), key=seconds_of, default=[])
            shared = shortest[:1] if apart else shortest
            own += shared
            holders.update(page.items[0].question for page in shared)
            self._load[rater] += seconds_of(shared)

    def _copies(self, bundles: Sequence[Sequence[Page]]) -> list[int]:
        """Choose how many raters get each passage."""
        copies = [self._design.raters_per_item] * len(bundles)
        if self._design.raters_per_item < len(self._raters):
            sizes = [sum(len(page.items) for page in pages) for pages in bundles]
            for at in _draw(sizes, self._design.overlap, self._random):
                copies[at] += 1
        return copies

    def _pages(self, stage: int, number: int) -> list[Page]:
        passage = self._passages[number]
        if self._design.task != "rank":
            systems = list(passage.segments[0].outputs)
            return version_pages(self._design, stage, number, passage, systems, self._random)
        lots = self._rankings(passage.segments)
        return [Page(stage, number, None, passage.first, passage.last, items) for items in lots]

    def _rankings(self, passage: Document) -> list[list[Item]]:
        """Spread each segment's distinct outputs at random over as few screens as hold them."""
        rounds = defaultdict(list)
        for segment in passage:
            outputs = [Output(sharers) for sharers in segment.sharers.values()]
            self._random.shuffle(outputs)
            screens = math.ceil(len(outputs) / (self._design.per_screen or _MOST_OUTPUTS))
            for turn in range(screens if len(outputs) > 1 else 0):
                dealt = outputs[turn::screens]
                dealt = dealt if len(dealt) > 1 else self._random.sample([*dealt, outputs[0]], 2)
                rounds[turn].append(self._item(segment, dealt))
        return list(rounds.values())

    def _item(self, segment: Segment, outputs: Sequence[Output]) -> Item:
        seconds = expected_seconds(self._design, segment, len(outputs))
        return Item(segment, outputs, next(self._questions), seconds)


def _draw(sizes: Sequence[int], share: float, random: Random) -> Iterator[int]:
    """Yield random positions, until their sizes make up `share` of all."""
    wanted = share * sum(sizes) - 1e-9
    for at in random.sample(range(len(sizes)), len(sizes)):
        if wanted <= 0:
            return
        wanted -= sizes[at]
        yield at


def order_pages(design: Design, pages: Sequence[Page], random: Random) -> list[Page]:
    """Shuffle a stage's pages. Those to post-edit follow the source, one version a pass."""
    shuffled = list(pages)
    random.shuffle(shuffled)
    if design.task != "edit":
        return shuffled
    seen: Counter[int] = Counter()
    places = []
    for page in shuffled:
        seen[page.passage] += 1
        places.append((seen[page.passage], page.passage, page))
    return [page for *_, page in sorted(places, key=lambda place: place[:2])]


def check_pages(
    pages: Sequence[Page],
    controls: float,
    repeats: float,
    donors: Sequence[Segment],
    random: Random,
) -> list[Page]:
    """Copy some of the pages, so that these shares of the items come as controls and as repeats.

    They are whole pages, because one with a few items picked out would be recognised.
    """
    drawn = _draw([len(page.items) for page in pages], controls + repeats, random)
    chosen = [pages[at] for at in drawn]
    items = [item for page in chosen for item in page.items]
    wanted = round(len(items) * controls / (controls + repeats)) if items else 0
    wanted = max(wanted, controls > 0)
    copies = {}
    for item in random.sample(items, len(items)):
        outputs = _with_degraded(item, donors, random) if wanted else None
        wanted -= outputs is not None
        shown = random.sample(outputs or item.outputs, len(item.outputs))
        kind = "control" if outputs else "repeat"
        copies[item.question] = item._replace(outputs=shown, kind=kind)
    return [page._replace(items=[copies[i.question] for i in page.items]) for page in chosen]


def _with_degraded(item: Item, donors: Sequence[Segment], random: Random) -> list[Output] | None:
    """Degrade an item's output. In a ranking, the copy stands beside its original."""
    systems = item.outputs[0].systems[:1]
    text = degrade(item.segment, systems[0], donors, random)
    return [*item.outputs[:-1], Output(systems, text)] if text else None


# Degraded copies of outputs, which an attentive rater finds worse than their originals.

_FEWEST_WORDS = 4
_SHARE_REPLACED = 0.3
_TRIES = 20

_WORD = regex.compile(r"\S+")
_GRAPHEME = regex.compile(r"(?!\s)\X")


def degrade(
    segment: Segment, system: str, donors: Sequence[Segment], random: Random
) -> Text | None:
    """Copy an output, with a run of its words replaced from another segment.

    The first and the last word stay, so that neither capitals nor punctuation give it away. The
    result is None if the output is too short.
    """
    text, tags = segment.outputs[system]
    words = word_places(text)
    if len(words) < _FEWEST_WORDS:
        return None
    count = max(2, round(_SHARE_REPLACED * len(words)))
    for _ in range(_TRIES):
        donor = random.choice(donors)
        other = donor.outputs[system].text
        supply = word_places(other)[1:-1]
        if donor is segment or len(supply) < 2:
            continue
        start, end = _run(words[1:-1], count, random)
        foreign = other[slice(*_run(supply, count, random))]
        changed = text[:start] + foreign + text[end:]
        if all(changed != output.text for output in segment.sharers):
            shift = len(changed) - len(text)
            moved = ((at + shift if at >= end else min(at, start), label) for at, label in tags)
            return Text(changed, tuple(moved))
    return None


def word_places(text: str) -> list[tuple[int, int]]:
    """Find the words, or the graphemes where spaces do not part them."""
    unit = _GRAPHEME if count_unspaced_quickly(text) > len(text.split()) else _WORD
    return [match.span() for match in unit.finditer(text)]


def _run(places: Sequence[tuple[int, int]], count: int, random: Random) -> tuple[int, int]:
    count = min(count, len(places))
    first = random.randrange(len(places) - count + 1)
    return places[first][0], places[first + count - 1][1]


# Choosing whole documents within a budget.


def passages(document: Document, longest: int) -> list[Document]:
    """Cut a document into consecutive parts of about equal length."""
    return [document[part] for part in split_evenly(len(document), longest)]


def sample(
    documents: Sequence[Document], share: Callable[[Document], float], random: Random
) -> list[Document]:
    """Draw documents at random, until their `share`s of the budget add up to at most 1.

    Domains take turns in proportion to their size. If no document fits, parts of them are drawn.
    """
    for longest in (None, LONGEST_PASSAGE, 1):
        units = [p for d in documents for p in passages(d, longest)] if longest else documents
        chosen, left = [], 1 + 1e-9
        for unit in _interleave_domains(units, random):
            if (cost := share(unit)) <= left:
                chosen.append(unit)
                left -= cost
        # A few short documents that happen to fit would be no sample of the long ones.
        if len(chosen) == len(units) or left <= 0.5 or longest == 1:
            break
    if longest and len(units) > len(documents):
        warn("The documents are too long for the budget, so passages of them were sampled.")
    domains = dict.fromkeys(document[0].domain for document in documents)
    if lacking := [str(d) for d in domains if all(unit[0].domain != d for unit in chosen)]:
        warn(f"The sample has nothing of {join_names(lacking, most=5)}. A larger one would.")
    return chosen


def _interleave_domains(documents: Sequence[Document], random: Random) -> list[Document]:
    by_domain = defaultdict(list)
    for document in documents:
        by_domain[document[0].domain].append(document)
    turns = []
    for members in by_domain.values():
        random.shuffle(members)
        offset = random.random()
        turns += [((at + offset) / len(members), member) for at, member in enumerate(members)]
    return [document for _, document in sorted(turns, key=lambda turn: turn[0])]
