"""How well marked errors match those that people marked, character by character."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.human.measures import parts
from mtgauge.human.weights import Weights
from mtgauge.judgments import SEVERITIES, Judgment, Judgments, Segment
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.render.results import Result
from mtgauge.scores import Array

PROCEDURES = ("wmt25", "wmt23")

_Mark = tuple[int, int, bool]  # start, end, and whether it is above minor
_LONGEST_TEXT = 10_000_000  # characters, for spans that come without their text


@dataclass(frozen=True)
class Annotator:
    """One rater's figures, from 0 to 1, over the `outputs` that people marked too.

    Precision is `matched` over `marked`, and recall is `matched` over `gold`. All three count
    characters, and a character that both sides marked with different severities matches by half.
    """

    annotator: str
    precision: float | None
    recall: float | None
    f1: float | None
    outputs: int
    matched: float
    marked: int
    gold: int


@dataclass(frozen=True)
class SpanAgreement(Result, blocks="span_blocks"):
    """How well each annotator's marked errors match people's, with the best F1 first."""

    procedure: str
    annotators: Sequence[Annotator]
    warnings: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge meta spans --format json` prints."""
        return asdict(self)


def spans(
    marks: Judgments, human: Judgments, *, procedure: str = "wmt25", criterion: str | None = None
) -> SpanAgreement:
    """Measure how well each rater's marked errors in `marks` match those in `human`.

    Characters of the output are counted, as in WMT's shared tasks. By the `procedure` "wmt25" a
    character counts for every span that covers it, and by "wmt23" once. If several people marked an
    output, it counts once for each of them. `criterion` chooses among people's judgments.
    """
    if procedure not in PROCEDURES:
        raise InputError(
            f"There is no procedure {procedure!r}. {suggestion(procedure, PROCEDURES)}"
        )
    with recorded_warnings() as warnings:
        gold: dict[tuple[str, Segment], list[Judgment]] = defaultdict(list)
        for row in _marked_rows(human, criterion):
            gold[row.system, row.segment].append(row)
        by_rater = defaultdict(list)
        for row in _marked_rows(marks, None):
            by_rater[row.rater].append(row)
        if human.models:
            warn(f"The marks that stand for people's are by {human.by_whom}.")
        pairs = {
            rater: [
                (row, other) for row in rows for other in gold.get((row.system, row.segment), ())
            ]
            for rater, rows in by_rater.items()
        }
        _check_overlap(pairs, len(gold), marks, human)
        found = [_annotator(rater, own, procedure) for rater, own in pairs.items() if own]
    return SpanAgreement(procedure, sorted(found, key=lambda own: -(own.f1 or 0)), warnings)


def _marked_rows(judgments: Judgments, criterion: str | None) -> list[Judgment]:
    """Return each answer that has marks. A rater's marks under several criteria make one answer."""
    first, *others = parts(judgments, criterion, "errors").values()
    rows = list(first.credited())
    places = {(row.system, row.segment, row.rater): at for at, row in enumerate(rows)}
    for row in (row for part in others for row in part.credited()):
        if (at := places.setdefault((row.system, row.segment, row.rater), len(rows))) == len(rows):
            rows.append(row)
        else:
            rows[at] = rows[at]._replace(errors=(*(rows[at].errors or ()), *(row.errors or ())))
    return rows


def _check_overlap(
    pairs: dict[str, list[tuple[Judgment, Judgment]]],
    rated: int,
    marks: Judgments,
    human: Judgments,
) -> None:
    if not any(pairs.values()):
        raise InputError(
            f"No output has marks from both sides. The marks are of {join_names(marks.systems)}, "
            f"and people's of {join_names(human.systems)}. Use the same names and segments for "
            "both; --system and --documents place them in one test set."
        )
    for rater, own in pairs.items():
        if lacking := rated - len({(row.system, row.segment) for row, _ in own}):
            warn(
                f"{rater} has not judged {lacking:,} of the {format_count(rated, 'output')} that "
                "people marked, so those do not count for it."
            )


def _annotator(rater: str, pairs: Sequence[tuple[Judgment, Judgment]], procedure: str) -> Annotator:
    same = [(row, other) for row, other in pairs if _is_same_text(row.target, other.target)]
    if different := [row for row, other in pairs if not _is_same_text(row.target, other.target)]:
        message = (
            f"{rater} and people marked different texts in {len(different):,} of {len(pairs):,} "
            f"outputs, the first for {different[0].system}, segment {different[0].segment}."
        )
        if len(different) > len(same):
            raise InputError(f"{message} Give marks of the same outputs, numbered alike.")
        warn(f"{message} Those are left out.")
    used = {span.severity for pair in same for row in pair for span in row.errors or ()}
    weights = Weights(dict.fromkeys(used - {*SEVERITIES}, 5))  # a user's own count as major
    counts = [
        _count(_marks(row, other.target, weights), _marks(other, None, weights), procedure)
        for row, other in same
    ]
    matched, marked, gold = np.sum(counts, axis=0).tolist()
    # WMT25 counts no marks as none wrong. WMT23's program has no answer.
    otherwise = 1.0 if procedure == "wmt25" else None
    precision, recall = (matched / total if total else otherwise for total in (marked, gold))
    f1 = 2 * matched / (marked + gold) if marked + gold else otherwise
    outputs = len({(row.system, row.segment) for row, _ in same})
    return Annotator(rater, precision, recall, f1, outputs, matched, int(marked), int(gold))


def _is_same_text(one: str | None, other: str | None) -> bool:
    """Whether two texts are equal but for white space, which tools trim and replace."""
    return (
        one is None
        or other is None
        or one == other
        or "".join(one.split()) == "".join(other.split())
    )


def _marks(row: Judgment, goal: str | None, weights: Weights) -> list[_Mark]:
    """Return the errors that have a place in the output, moved to their places in `goal`."""
    marks = [
        (span.start, span.end, span.severity != "minor")
        for span in weights.real_errors(row)
        if span.side == "target" and span.start is not None and span.end is not None
    ]
    if max((end for _, end, _ in marks), default=0) > _LONGEST_TEXT:
        raise InputError(
            f"A span of {row.rater} in segment {row.segment} of {row.system} ends beyond the limit "
            f"of {_LONGEST_TEXT:,} characters. Count from the start of the output."
        )
    if goal is None or row.target is None or _spaces(goal) == _spaces(row.target):
        return marks
    solid_before = [0, *accumulate(not character.isspace() for character in row.target)]
    places = [at for at, character in enumerate(goal) if not character.isspace()] + [len(goal)]
    moved = []
    for start, end, is_major in marks:
        first, last = (solid_before[min(at, len(row.target))] for at in (start, end))
        moved.append(
            (places[first], places[last - 1] + 1 if last > first else places[first], is_major)
        )
    return moved


def _spaces(text: str) -> list[bool]:
    return list(map(str.isspace, text.rstrip()))


def _count(marks: Sequence[_Mark], gold: Sequence[_Mark], procedure: str) -> Array:
    """Return the matched characters of one output, then the marked ones of each side."""
    cover = np.zeros((2, 2, max((end for _, end, _ in [*marks, *gold]), default=0) + 1))
    for side, own in zip(cover, (marks, gold), strict=True):
        for start, end, is_major in own:
            is_gap = start == end and procedure == "wmt23"
            side[int(is_major), start : end + is_gap] += 1
    alike, totals = cover.min(axis=0).sum(axis=0), cover.sum(axis=1)
    if procedure == "wmt23":
        alike, totals = np.minimum(alike, 1), np.minimum(totals, 1)
    # All that both sides marked earns a half, and where the severity is the same, the other half.
    return np.array([(totals.min(axis=0) + alike).sum() / 2, *totals.sum(axis=1)])
