"""Alignments as words set one above the other, as a table, and as records for programs."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from mtgauge.phrases import counted
from mtgauge.report.tables import Cell, Number, Table, printable
from mtgauge.scores import Scores
from mtgauge.scoring.alignment import Alignment, Pairing

Paint = Callable[[str, str], str]
"""Gives a text in the colour of a kind of step."""

_MARKS = {"match": "", "substitution": "S", "insertion": "I", "deletion": "D"}
_LABELS = ("output    ", "reference ", " " * 10)
_LONGEST_COUNT = 15  # digits


def alignment_records(scores: Scores, alignments: Mapping[int, Alignment]) -> dict[str, Any]:
    by_segment = scores.segments
    records = [
        {
            "segment": number,
            "score": by_segment[number - 1],
            "hypothesis": alignment.hypothesis,
            "reference": alignment.reference,
            "counts": alignment.counts(alignment.steps),
            "shifts": [shift._asdict() for shift in alignment.shifts],
            "steps": [step._asdict() for step in alignment.steps],
            "optimal_alignments": alignment.optimal,
            "other_alignments": [[s._asdict() for s in steps] for steps in alignment.others],
        }
        for number, alignment in alignments.items()
    ]
    summary = {"metric": scores.metric, "score": scores.score, "signature": scores.signature}
    return {**summary, "segments": records}


def step_table(alignments: Mapping[int, Alignment]) -> Table:
    rows: list[list[Cell]] = []
    for number, alignment in alignments.items():
        moves = [Pairing("shift", shift.words, ()) for shift in alignment.shifts]
        for way, steps in enumerate([alignment.steps, *alignment.others], 1):
            place = Number(number, str(number)), Number(way, str(way))
            rows += [[*place, step.kind, *_texts(alignment, step)] for step in (*moves, *steps)]
    return Table(["segment", "alignment", "kind", "output", "reference"], rows)


def alignment_lines(
    scores: Scores, alignments: Mapping[int, Alignment], width: int, paint: Paint
) -> Iterator[str]:
    by_segment = scores.segments
    for number, alignment in alignments.items():
        heading = f"Segment {number}: {by_segment[number - 1]:.2f}"
        if alignment.optimal is not None:
            heading += f", with {_how_many(alignment.optimal)}"
        yield paint(heading, "heading")
        for shift in alignment.shifts:
            block = printable(" ".join(alignment.hypothesis[i] for i in shift.words))
            places = f"from word {shift.start + 1} to word {shift.destination + 1}"
            yield f"shift     {paint(block, 'shift')} ({places})"
        for steps in (alignment.steps, *alignment.others):
            yield from _stacked(alignment, steps, width - len(_LABELS[0]), paint)
            yield _LABELS[2] + _summary(alignment.counts(steps))
            yield ""
    yield f"All segments: {scores.score:.2f}"
    yield printable(scores.signature)


def _stacked(
    alignment: Alignment, steps: Sequence[Pairing], width: int, paint: Paint
) -> Iterator[str]:
    """The output, the reference and the marks, wrapped together."""
    shifted = {word for shift in alignment.shifts for word in shift.words}
    stacks: list[list[tuple[str, ...]]] = [[]]
    used = 0
    for step in steps:
        is_shifted = not shifted.isdisjoint(step.hypothesis)
        mark = "~" * is_shifted + _MARKS.get(step.kind, step.kind)
        words = ("␣" if text == " " else printable(text) or "*" for text in _texts(alignment, step))
        cells = (*words, mark)
        size = max(map(cell_len, cells))
        if used and used + size > width:
            stacks.append([])
            used = 0
        kind = "shift" if mark == "~" else step.kind
        stacks[-1].append(tuple(paint(c, kind) + " " * (size - cell_len(c)) for c in cells))
        used += size + 1
    for stack in filter(None, stacks):
        for label, row in zip(_LABELS, zip(*stack, strict=True), strict=True):
            if line := (label + " ".join(row)).rstrip():
                yield line


def _texts(alignment: Alignment, step: Pairing) -> tuple[str, str]:
    return (
        " ".join(alignment.hypothesis[i] for i in step.hypothesis),
        " ".join(alignment.reference[j] for j in step.reference),
    )


def _summary(counts: Counter[str]) -> str:
    parts = [counted(n, k, "matches" if k == "match" else None) for k, n in sorted(counts.items())]
    return ", ".join(parts) or "both are empty"


def _how_many(count: int) -> str:
    digits = len(str(count))
    if digits > _LONGEST_COUNT:
        return f"at least 10^{digits - 1} optimal alignments"
    return counted(count, "optimal alignment")
