"""The edits or links that lie behind segments' scores, and how they are shown."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, starmap
from typing import Any, NamedTuple

from rich.cells import cell_len

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric
from mtgauge.metrics.error_rates import CER, WER
from mtgauge.metrics.hyter import HyTER
from mtgauge.metrics.meteor import Meteor
from mtgauge.metrics.ter import TER
from mtgauge.phrases import format_count
from mtgauge.registry import get_metric
from mtgauge.render.tables import Cell, Number, Table, printable
from mtgauge.scores import Scores
from mtgauge.scoring.run import score_systems
from mtgauge.spec import parse_spec
from mtgauge.text.edits import EditScript, OptimalAlignments, Shift, edit_script
from mtgauge.text.links import STAGES, Link
from mtgauge.text.unicode_forms import normalized

_MOST_CELLS = 4_000_000  # for counting the optimal alignments

_MARKS = {"match": "", "substitution": "S", "insertion": "I", "deletion": "D"}
_LABELS = ("output    ", "reference ", " " * 10)
_LONGEST_COUNT = 15  # digits


class Pairing(NamedTuple):
    """Words of the output and of the reference that belong together, by position from 0."""

    kind: str
    hypothesis: Sequence[int]
    reference: Sequence[int]


@dataclass(frozen=True)
class Alignment:
    """One segment. `optimal` counts the equally good alignments, of which `others` lists some."""

    hypothesis: Sequence[str]
    reference: Sequence[str]
    steps: Sequence[Pairing]
    shifts: Sequence[Shift] = ()
    optimal: int | None = None
    others: Sequence[Sequence[Pairing]] = field(default_factory=tuple)

    def counts(self, steps: Sequence[Pairing]) -> Counter[str]:
        return Counter(step.kind for step in steps) + Counter(shift=len(self.shifts))


def align(
    systems: dict[str, Sequence[str]],
    corpus: Corpus,
    metric: str = "wer",
    *,
    segments: Iterable[int] = (),
    listed: int = 1,
    normalize: str | None = None,
) -> tuple[Scores, dict[int, Alignment]]:
    """Score one system, and align these `segments` (from 1), or else all, with their references.

    Under WER and CER, up to `listed` of each segment's optimal alignments are given.
    """
    _check_request(systems, get_metric(metric), listed)
    [[scores]] = map(
        dict.values, score_systems(systems, corpus, [metric], normalize=normalize).values()
    )
    form = parse_spec(scores.signature).facts["normalize"]
    [outputs], corpus = (normalized(c, form) for c in systems.values()), corpus.normalized(form)
    numbers = list(dict.fromkeys(segments)) or range(1, len(outputs) + 1)
    if wrong := [number for number in numbers if not 1 <= number <= len(outputs)]:
        raise InputError(f"There is no segment {wrong[0]}. Give 1 to {len(outputs):,}.")
    texts = [(outputs[n - 1], next(corpus[n - 1 : n].segment_references())) for n in numbers]
    return scores, dict(zip(numbers, _alignments(scores.reduction, texts, listed), strict=True))


def _check_request(systems: dict[str, Sequence[str]], metric: Metric, listed: int) -> None:
    if len(systems) != 1:
        raise InputError(f"Got {format_count(len(systems), 'system')} to align. Name one file.")
    if not isinstance(metric, WER | CER | TER | Meteor | HyTER):
        raise InputError(f"{metric.name} has no alignment. Use wer, cer, ter, meteor or hyter.")
    if listed > 1 and not isinstance(metric, WER | CER):
        raise InputError(f"{metric.name} finds one alignment only. To list them, use wer or cer.")


def _alignments(
    metric: object, texts: Sequence[tuple[str, list[str]]], listed: int
) -> Iterator[Alignment]:
    if isinstance(metric, Meteor):
        yield from starmap(_from_links, metric.alignments(texts))
    elif isinstance(metric, TER | HyTER):
        yield from map(_from_script, starmap(metric.edit_script, texts))
    elif isinstance(metric, WER | CER):
        for output, references in texts:
            words = metric.symbols(output)
            scripts = [edit_script(words, metric.symbols(text)) for text in references]
            yield _add_optimal_alignments(min(scripts, key=lambda script: script.edits), listed)


def _add_optimal_alignments(script: EditScript, listed: int) -> Alignment:
    alignment = _from_script(script)
    if len(script.hypothesis) * len(script.reference) > _MOST_CELLS:
        warn(
            "The optimal alignments are neither counted nor listed where the lengths of output and "
            f"reference multiply to more than {_MOST_CELLS:,}."
        )
        return alignment
    optimal = OptimalAlignments(script.hypothesis, script.reference)
    others = [_from_script(other).steps for other in islice(optimal, 1, listed)]
    return replace(alignment, optimal=optimal.count(), others=others)


def _from_script(script: EditScript) -> Alignment:
    steps = [
        Pairing(kind, () if i is None else (i,), () if j is None else (j,))
        for kind, i, j in script.steps
    ]
    return Alignment(script.hypothesis, script.reference, steps, script.shifts)


def _from_links(hypothesis: list[str], reference: list[str], links: list[Link]) -> Alignment:
    """Align by word links: in the output's order, then the reference's words without a link."""
    kinds = ("match", *STAGES[1:])
    steps = [
        Pairing(kinds[stage], tuple(range(i, i + words)), tuple(range(j, j + goals)))
        for j, goals, i, words, stage in links
    ]
    extra = set(range(len(hypothesis))).difference(*(step.hypothesis for step in steps))
    missing = set(range(len(reference))).difference(*(step.reference for step in steps))
    steps += [Pairing("insertion", (i,), ()) for i in extra]
    steps.sort(key=lambda step: step.hypothesis[0])
    steps += [Pairing("deletion", (), (j,)) for j in sorted(missing)]
    return Alignment(hypothesis, reference, steps)


Paint = Callable[[str, str], str]
"""Gives a text in the colour of a kind of step."""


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
            yield from _stack_lines(alignment, steps, width - len(_LABELS[0]), paint)
            yield _LABELS[2] + _summary(alignment.counts(steps))
            yield ""
    yield f"All segments: {scores.score:.2f}"
    yield printable(scores.signature)


def _stack_lines(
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
    parts = [
        format_count(n, k, "matches" if k == "match" else None) for k, n in sorted(counts.items())
    ]
    return ", ".join(parts) or "both are empty"


def _how_many(count: int) -> str:
    digits = len(str(count))
    if digits > _LONGEST_COUNT:
        return f"at least 10^{digits - 1} optimal alignments"
    return format_count(count, "optimal alignment")
