"""What people said of translations: every raw rating, whichever tool collected it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.render.results import Result
from mtgauge.render.tables import Block, Cell, Number, Table

OVERALL = "overall"
CRITERIA = ("adequacy", "fluency", "comprehension", OVERALL)
PENALTIES = ("penalty", "mqm", "hter")
# A rater whose name begins so is a model. In the name, the mark survives every format and table.
MODEL_PREFIX = "model:"
PLANTED = "planted"  # the cause of a false suggestion, which tests the rater
UNNAMED_SYSTEM = "system"  # of a table that names none
# `hotw-test` records a check of the rater's attention. Others need a weight from the user.
SEVERITIES = ("critical", "major", "minor", "neutral", "non-translation", "undecided", "hotw-test")

Segment: TypeAlias = int | str
"""The segment's number in the test set, from 1; or its id, where a file gives no more."""

Scale: TypeAlias = tuple[float, float]


class ErrorSpan(NamedTuple):
    """One marked error. `severity` is in lower case.

    `start` and `end` count code points in the text of `side`, and `end` is exclusive. Both are
    None for an error without a place. An omission is a gap in the target (`start == end`), the
    words of the source that were left out, or has no place.
    """

    severity: str
    start: int | None = None
    end: int | None = None
    side: Literal["target", "source"] = "target"
    omission: bool = False
    category: str = ""
    cause: str = ""
    comment: str = ""


class Judgment(NamedTuple):
    """One rater's answer about one output under one criterion. What was not asked is None.

    - `rank` is 1 for the best of the outputs that share a `screen`; equal ranks are a tie.
    - `errors` is empty where the rater looked for errors and found none.
    - `same_output` names the other systems that gave this very text, and share the rating.
    - `control` marks a deliberately spoilt copy of the system's output. It tests the rater,
      and says nothing about the system.
    - `seconds` is the time spent, and `source` and `target` are the texts that were judged.
    - `id` is what the test set calls the segment.
    - `tagged_post_edit` is the post-edit as it was written, if `post_edit` lacks its inline tags.
    - `suggested_errors` are the marks that the rater was shown to begin with. A false one has the
      cause "planted". If it was kept, it stands among the `errors` with the severity `hotw-test`.
    - `adaptive_unit` says that an adaptive design chose this output, and whether that design
      tests over each "document" or each "segment". It is on the row, so that a table keeps it.
    """

    system: str
    segment: Segment
    rater: str
    criterion: str = OVERALL
    score: float | None = None
    rank: int | None = None
    screen: str | None = None
    errors: tuple[ErrorSpan, ...] | None = None
    post_edit: str | None = None
    seconds: float | None = None
    source: str | None = None
    target: str | None = None
    document: str | None = None
    domain: str | None = None
    same_output: tuple[str, ...] = ()
    control: bool = False
    id: str | None = None
    tagged_post_edit: str | None = None
    suggested_errors: tuple[ErrorSpan, ...] | None = None
    adaptive_unit: str | None = None

    @property
    def systems(self) -> tuple[str, ...]:
        """Every system that gave this output."""
        return (self.system, *self.same_output)

    @property
    def by_model(self) -> bool:
        """Whether the rater is a model, whose name begins with "model:"."""
        return self.rater.startswith(MODEL_PREFIX)


class Review(NamedTuple):
    """What one file of marked errors says of a system as a whole.

    `unlisted` says what the segments without a row are: "clean", "skipped" by the reviewer, or
    "unknown" where the file lists only errors.
    """

    system: str
    words: int | None = None
    pass_mark: float | None = None
    unlisted: str = "skipped"


class JobSegment(NamedTuple):
    """A segment of a post-editing job, counted or not. `kind` is its class, such as "locked"."""

    system: str
    segment: int
    id: str | None
    kind: str
    match_rate: float | None
    source: str | None
    seconds: float | None


@dataclass(frozen=True, repr=False)
class Judgments(Result):
    """The judgments of one study, in one language pair.

    A rater who judged an output twice has two `rows`; an answer that was corrected has one.
    `scale` gives the lowest and highest possible score, `segments` the size of the test set, if
    they are known. `left_out` counts, by reason, the rows of the files that count for no system.
    With `ordered_pairs`, as in WMT's rankings, two outputs in the other order are another item.
    `higher_is_better` is for the criteria whose direction was stated. `positions` gives each
    segment's number within its document, where that is known. `reviews` come from files of
    marked errors, and `job` from post-edited XLIFF.

    `segment_title` is the title of the column that named the segments, and `utf16_spans` says that
    spans without a text count UTF-16 units. Both serve to align the rows with their test set.
    `unnamed_raters` are the names given to files without raters; each may be any number of people.
    `roster` names the raters of a campaign, also those who are excluded or have not answered.
    """

    rows: Sequence[Judgment]
    scale: Scale | None = None
    language: str | None = None
    segments: int | None = None
    left_out: Mapping[str, int] = field(default_factory=dict)
    ordered_pairs: bool = False
    higher_is_better: Mapping[str, bool] = field(default_factory=dict)
    segment_title: str | None = field(default=None, compare=False)
    utf16_spans: bool = field(default=False, compare=False)
    positions: Mapping[Segment, int] = field(default_factory=dict, compare=False)
    unnamed_raters: frozenset[str] = field(default=frozenset(), compare=False)
    reviews: Sequence[Review] = field(default=(), compare=False)
    job: Sequence[JobSegment] = field(default=(), compare=False)
    roster: Sequence[str] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.rows, Sequence):  # a generator would be spent on its first use
            object.__setattr__(self, "rows", list(self.rows))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Judgment]:
        return iter(self.rows)

    def __str__(self) -> str:
        systems, raters = format_count(len(self.systems), "system"), self.rater_count
        by = "" if raters is None else f" by {format_count(raters, 'rater')}"
        return f"{format_count(len(self), 'judgment')} of {systems}{by}"

    def __repr__(self) -> str:
        return f"<{self}>"

    def _blocks(self) -> list[Block]:
        return [f"{self}.", self._flat_table()]

    def _flat_table(self) -> Table:
        """Give a row for each judgment, with the number of its errors and the fields in use."""

        def cell(name: str, value: Any) -> Cell:
            if name == "errors" and value is not None:
                value = len(value)
            elif name == "same_output":
                value = ", ".join(value)
            is_text = value is None or isinstance(value, str)
            return value or "" if is_text else Number(value, str(value).removesuffix(".0"))

        usual = Judgment._field_defaults
        names = [n for n in Judgment._fields if any(getattr(r, n) != usual.get(n) for r in self)]
        return Table(names, [[cell(name, getattr(row, name)) for name in names] for row in self])

    @property
    def systems(self) -> list[str]:
        """The systems that were judged, in order of appearance."""
        return _distinct(row.system for row in self.credited())

    @property
    def raters(self) -> list[str]:
        """The raters' names, in order of appearance."""
        return _distinct(row.rater for row in self.rows)

    @property
    def rater_count(self) -> int | None:
        """The number of raters, unless a file did not name its own."""
        raters = self.raters
        return len(raters) if self.unnamed_raters.isdisjoint(raters) else None

    @property
    def models(self) -> list[str]:
        """The raters that are models."""
        return [rater for rater in self.raters if rater.startswith(MODEL_PREFIX)]

    @property
    def by_whom(self) -> str:
        """Who judged, for a sentence: "people", or the models by name, or both."""
        models = self.models
        return join_names(["people"] * (len(models) < len(self.raters) or not models) + models)

    @property
    def criteria(self) -> list[str]:
        """The criteria that were asked, in order of appearance."""
        return _distinct(row.criterion for row in self.rows)

    @property
    def is_adaptive(self) -> bool:
        """Whether an adaptive design chose any of the outputs."""
        return any(row.adaptive_unit for row in self.rows)

    def documents(self) -> dict[Segment, str]:
        """Give the document of each segment that has one.

        If a segment's rows name two documents, the first in the alphabet is taken.
        """
        named = {(row.document, row.segment) for row in self if row.document and not row.control}
        return {segment: name for name, segment in sorted(named, key=itemgetter(0), reverse=True)}

    def with_reviews(self, **facts: Any) -> Self:
        """Set fields of `Review` for every system that has marked errors."""
        known = {review.system for review in self.reviews}
        marked = _distinct(row.system for row in self.credited() if row.errors is not None)
        reviews = [*self.reviews, *(Review(system) for system in marked if system not in known)]
        return replace(self, reviews=[review._replace(**facts) for review in reviews])

    def where(self, keep: Callable[[Judgment], bool]) -> Self:
        """Copy the judgments with only the rows for which `keep` is true."""
        return replace(self, rows=[row for row in self.rows if keep(row)])

    def credited(self) -> Iterator[Judgment]:
        """Give the rows that count: no controls, and a row for each system that shares a rating."""
        for row in self.rows:
            if row.control:
                continue
            if row.same_output:
                yield from (row._replace(system=name, same_output=()) for name in row.systems)
            else:
                yield row


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def check_raters(excluded: Iterable[str], raters: Collection[str]) -> None:
    """Refuse a name to exclude that is no rater's, as the one who was meant would still count."""
    for name in excluded:
        if name not in raters:
            raise InputError(f"There is no rater {name!r} to exclude. {suggestion(name, raters)}")
