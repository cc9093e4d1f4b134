"""Finding a stretch of a file that is out of step with the others, as after a lost line.

It looks at a few segments that are spread evenly, and closer only where they fit their neighbours
better than their own line. So its time and memory do not grow with the files.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array

Column = Sequence[str | None]
_Gains = Callable[[range], Array]
"""For some segments, how much better each fits at each of `_OFFSETS`, as [offset, segment]."""

_OFFSETS = (1, -1, 2, -2, 3, -3)
_FARTHEST = 3
# A stretch is shifted if its neighbours fit this much better in all: some four segments' worth by
# chrF, and some twelve by length, which is the weaker evidence.
_CHRF_EVIDENCE = 120
_LENGTH_EVIDENCE = 4.5
_WORTH_A_LOOK = 1 / 8  # of that evidence
_FEWEST_SEGMENTS = 3
_PLAINLY_IN_STEP = 50  # chrF
_CHARACTERS = 300  # of a segment, which show well enough what it is about


class Shift(NamedTuple):
    """A stretch in which some files are out of step, from segment `first` to `last` (from 1).

    The files called `names` run so many `lines` late, or early if that is negative.
    """

    names: Sequence[str]
    against: str
    lines: int
    first: int
    last: int

    def __str__(self) -> str:
        count, is_one = abs(self.lines), len(self.names) == 1
        amount = "one line" if count == 1 else format_count(count, "line")
        kind = "extra" if self.lines > 0 else "missing"
        cause = f"{count} {kind} lines" if count > 1 else f"a{'n' * (self.lines > 0)} {kind} line"
        return (
            f"From about segment {self.first} to {self.last}, {join_names(self.names, most=5)} "
            f"{'looks' if is_one else 'look'} shifted by {'a line' if count == 1 else amount}: "
            f"{'it runs' if is_one else 'they run'} {amount} "
            f"{'late' if self.lines > 0 else 'early'} against {self.against}. Look for {cause} "
            f"there{'' if is_one else f', or for the opposite in {self.against}'}. Until then the "
            "scores are too low."
        )


def find_shifts(systems: Mapping[str, Column], corpus: Corpus, probes: int) -> list[Shift]:
    """Check the outputs and any further references against the first reference.

    It is sure to look at a stretch that is longer than one in `probes` of the segments.
    """
    if not corpus.references:
        return []
    (name, reference), *others = corpus.references.items()
    against = f"reference {name}" if others else "the reference"
    columns = {**systems, **{f"reference {name}": column for name, column in others}}
    found = [
        Shift([name], against, *stretch)
        for name, column in columns.items()
        if len(column) == len(reference)
        for stretch in _search(_chrf_gains(column, reference), len(column), probes, _CHRF_EVIDENCE)
    ]
    return _merge(found, len(reference))


def find_shifts_by_length(systems: Mapping[str, Column], corpus: Corpus) -> list[Shift]:
    """Check the references, or without any the outputs, against the lengths of the sources."""
    sources = corpus.sources
    if sources is None:
        return []
    references = {f"reference {name}": column for name, column in corpus.references.items()}
    found = [
        Shift([name], "the source", *stretch)
        for name, column in (references or systems).items()
        for gains in [_length_gains(column, sources)]
        for stretch in _search(gains, len(column), len(column), _LENGTH_EVIDENCE)
    ]
    return _merge(found, len(sources))


def _chrf_gains(outputs: Column, reference: Column) -> _Gains:
    def gains(segments: range) -> Array:
        wanted = [(reference[at] or "")[:_CHARACTERS] for at in segments]
        around = [outputs[max(at - _FARTHEST, 0) : at + _FARTHEST + 1] for at in segments]

        def fit(offset: int, among: Sequence[int]) -> Array:
            places = [(around[n], min(segments[n], _FARTHEST) + offset) for n in among]
            texts = [own[at] if 0 <= at < len(own) else "" for own, at in places]
            return _chrf([(t or "")[:_CHARACTERS] for t in texts], [wanted[n] for n in among])

        aligned = fit(0, range(len(segments)))
        result = np.full((len(_OFFSETS), len(segments)), -30.0)
        if doubtful := np.flatnonzero(aligned < _PLAINLY_IN_STEP).tolist():
            result[:, doubtful] = [fit(offset, doubtful) - aligned[doubtful] for offset in _OFFSETS]
        # Neighbours may be alike, so no one segment counts for much, and a tie counts against.
        return np.asarray(np.minimum(result, 45) - 5)

    return gains


def _chrf(outputs: Sequence[str], references: Sequence[str]) -> Array:
    """chrF of orders up to 4, near enough, and without the cost of importing the metric."""
    rows = _core.chrf(outputs, references, 4, 0, False)
    return np.asarray(
        (500 * rows[:, 2::3] / (rows[:, 0::3] + 4 * rows[:, 1::3] + 1e-9)).mean(axis=1)
    )


def _length_gains(texts: Column, sources: Column) -> _Gains:
    own, given = (np.log([len(text or "") + 10 for text in column]) for column in (texts, sources))
    own -= np.median(own) - np.median(given)
    result = np.full((len(_OFFSETS), len(own)), -1.0)  # lengths are too weak for longer shifts
    for row, offset in enumerate(_OFFSETS[:2]):
        result[row] = np.minimum(abs(own - given) - abs(np.roll(own, -offset) - given), 0.8) - 0.1
    return lambda segments: result[:, segments]


def _search(gains: _Gains, length: int, probes: int, evidence: float) -> list[tuple[int, int, int]]:
    """Find for each offset the stretch that it fits best, as (offset, first, last) from 1."""
    everywhere = _spread(0, length, probes)
    found = []
    for row, gain in enumerate(gains(everywhere) if length else ()):
        segments = everywhere
        while True:
            start, stop, total = _best_stretch(gain)
            stretch, step = segments[start:stop], segments.step
            if total > evidence and len(stretch) >= _FEWEST_SEGMENTS:
                first = _edge(gains, row, stretch[0], -step, length, probes)
                last = _edge(gains, row, stretch[-1], step, length, probes)
                found.append((total, _OFFSETS[row], first + 1, last + 1))
                break
            if step == 1 or total < evidence * _WORTH_A_LOOK:
                break
            segments = _spread(max(stretch[0] - step, 0), min(stretch[-1] + step, length), probes)
            if segments.step >= step:
                break
            gain = gains(segments)[row]
    # Where lines resemble each other, a stretch may fit at several offsets. The best one counts.
    kept: list[tuple[int, int, int]] = []
    for _, offset, first, last in sorted(found, reverse=True):
        if all(not start <= (first + last) / 2 <= end for _, start, end in kept):
            kept.append((offset, first, last))
    return sorted(kept, key=lambda stretch: stretch[1])


def _spread(start: int, stop: int, probes: int) -> range:
    return range(start, stop, max(-((start - stop) // max(probes, 1)), 1))


def _best_stretch(gain: Array) -> tuple[int, int, float]:
    # The stretch with the largest sum ends where the running sum is farthest above its low.
    running = np.concatenate([[0], np.cumsum(gain)])
    stop = int(np.argmax(running - np.minimum.accumulate(running)))
    start = int(np.argmin(running[: stop + 1]))
    return start, stop, float(running[stop] - running[start])


def _edge(gains: _Gains, row: int, inside: int, reach: int, length: int, probes: int) -> int:
    """Follow a stretch from a segment `inside` it to its end, which is about `reach` away."""
    while abs(reach) > 1:
        step = max(2 * abs(reach) // probes, 1) * (1 if reach > 0 else -1)
        segments = range(inside, min(max(inside + 2 * reach, -1), length), step)
        inside, reach = segments[int(np.argmax(np.cumsum(gains(segments)[row])))], step
    return inside


def _merge(shifts: Sequence[Shift], length: int) -> list[Shift]:
    """Join the files that are shifted alike, for which the cause is likely to be one."""
    merged: list[Shift] = []
    for shift in shifts:
        for n, other in enumerate(merged):
            if shift.lines == other.lines and abs(shift.first - other.first) <= 5 + length // 100:
                names, last = [*other.names, *shift.names], max(other.last, shift.last)
                merged[n] = other._replace(names=names, last=last)
                break
        else:
            merged.append(shift)
    return merged
