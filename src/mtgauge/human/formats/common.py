"""What the readers of judgments share: the user's choices, and checks of what rows say."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.options import ReadOptions
from mtgauge.io.table import TextTable
from mtgauge.judgments import SEVERITIES, ErrorSpan, Judgment, Scale, Segment

PER_CENT: Scale = (0, 100)
CONTROLS = "degraded controls"
# What review forms list beside errors.
_REMARKS = "preferential preference kudos repeated repeat suggestion info query".split()  # noqa: SIM905
_DECORATION = re.compile(
    r"^\d\s*[-–.:)]\s*|\s*\(.*\)$|\s+(error|issue|change)$"
)  # "2 - Major error"


@dataclass(frozen=True)
class Reading:
    """What the user said of the files, and the count of what is left out of them all."""

    options: ReadOptions = field(default_factory=ReadOptions)
    scale: Scale | None = None
    severities: Collection[str] = ()
    criterion: str | None = None
    items: TextTable | None = None
    documents: Sequence[str] | None = None
    files: Sequence[str] = ()
    left_out: Counter[str] = field(default_factory=Counter)
    expected: Counter[str] = field(default_factory=Counter)  # the part that our campaigns plant
    unnamed_raters: set[str] = field(default_factory=set)
    engines: Mapping[str, str] = field(default_factory=dict)  # by path, for forms that name none
    are_forms: bool = False
    unconfirmed: bool = False

    def severity(self, text: str, place: str) -> str:
        name = normalize("NFKC", text).strip().rstrip(".").lower()
        if name not in SEVERITIES and name not in self.severities:
            name = _DECORATION.sub("", name) or name
            if name in _REMARKS and name not in self.severities:
                return "neutral"
        if name not in SEVERITIES and name not in self.severities:
            remedy = f", or give it a weight, as in --error-weight {name}=1" if name else ""
            raise InputError(
                f"{place}: the severity {text[:40]!r} is unknown. Write critical, major, minor or "
                f"neutral{remedy}."
            )
        return name


def read_scores(table: TextTable, cells: Sequence[str], scale: Scale | None) -> list[float | None]:
    """Read a column of scores, and refuse one that is off the scale."""
    scores = table.numbers(cells)
    for row, score in enumerate(scores):
        if scale and score is not None and not scale[0] <= score <= scale[1]:
            check_score(score, scale, table.place(row))
    return scores


def check_score(score: float | None, scale: Scale | None, place: str) -> None:
    if score is not None and scale is not None and not scale[0] <= score <= scale[1]:
        raise InputError(
            f"{place}: the score {score:g} is off the scale of {scale[0]:g} to {scale[1]:g}. "
            "Correct it, or name the scale with --scale LOW-HIGH."
        )


def check_span(span: ErrorSpan, source: str | None, target: str | None, place: str) -> None:
    if span.start is None and span.end is None:
        return
    text = source if span.side == "source" else target
    if span.start is None or span.end is None or not 0 <= span.start <= span.end:
        cause = "has no start or end, or ends before it starts"
    elif text is not None and span.end > len(text):
        cause = f"lies outside its text of {len(text):,} characters"
    else:
        return
    raise InputError(
        f"{place}: the span from {span.start} to {span.end} {cause}. Count characters from 0, "
        "up to but not including the end."
    )


def sharing_systems(name: str) -> list[str]:
    """Split "a+b", as WMT's tools name the systems that gave one output, but not "c+"."""
    return parts if all(parts := name.split("+")) else [name]


def with_shared_segments(rows: list[Judgment]) -> list[Judgment]:
    """Name the segments of several files alike. `segments_of` has seen one file at a time."""
    if _are_counted_by_document(rows):
        return [row._replace(segment=_in_document(row)) for row in rows]
    if all(row.segment != "0" for row in rows):
        return rows
    # One file counts from 0, so its numbers are ids. Those of the others must match them.
    return [row._replace(segment=str(row.segment)) for row in rows]


def _are_counted_by_document(rows: Iterable[Judgment]) -> bool:
    """Say whether one number stands for segments with different sources in two documents."""
    first: dict[Segment, Judgment] = {}
    for row in (row for row in rows if row.document):
        if row.segment == _in_document(row):
            return True
        other = first.setdefault(row.segment, row)
        if other.document != row.document and not (row.source and row.source == other.source):
            warn(
                f"Segment {row.segment} is in the documents {other.document!r} and "
                f"{row.document!r}, so each document is taken to count its own. If they are one "
                "document, give it the same name in all files."
            )
            return True
    return False


def _in_document(row: Judgment) -> str:
    prefix = f"{row.document}:" if row.document else ""
    return prefix + str(row.segment).removeprefix(prefix)
