"""What it took to correct the outputs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from mtgauge.feedback import progress, recorded_warnings
from mtgauge.human.formats.post_edits import CLASSES, COUNTED
from mtgauge.human.measures import fit_ter, parts
from mtgauge.judgments import JobSegment, Judgment, Judgments, Segment
from mtgauge.render.results import Result
from mtgauge.text.scripts import count_words

EDITS = ("added", "removed", "replaced", "moved")


@dataclass(frozen=True)
class Work:
    """The effort of one system's or editor's post-edits. `hter` and `unchanged` are per cent.

    `edits` counts the words that were added, removed or replaced and the blocks that were moved.
    `seconds_per_word` is by the words of the output, over the post-edits that were timed.
    `words_per_hour` is by those of the source, as work is billed, or else of the output.
    """

    post_edits: int
    words: int
    hter: float | None
    unchanged: float
    seconds: float | None
    seconds_per_word: float | None
    edits: Mapping[str, int]
    words_per_hour: float | None = None


@dataclass(frozen=True)
class WorkClass:
    """A system's segments of one `kind`, such as "100% match", and the words of their source."""

    system: str
    kind: str
    segments: int
    words: int
    seconds: float | None


@dataclass(frozen=True)
class SegmentWork:
    """The effort on one segment. Only post-edited MT has `hter`, `edits` and the two texts."""

    system: str
    segment: Segment
    id: str | None
    kind: str
    match_rate: float | None
    words: int
    seconds: float | None
    source: str | None
    rater: str | None = None
    edits: int | None = None
    hter: float | None = None
    output: str | None = None
    post_edit: str | None = None


@dataclass(frozen=True)
class Effort(Result, blocks="effort_blocks"):
    """The effort of post-editing, by system with the lowest HTER first, and by editor.

    For XLIFF, `classes` counts all the segments of the job by their kind of match.
    """

    systems: Mapping[str, Work]
    raters: Mapping[str, Work]
    warnings: Sequence[str]
    classes: Sequence[WorkClass] = ()
    segments: Sequence[SegmentWork] = field(default=(), repr=False)

    def to_dict(self, *, segments: bool = False) -> dict[str, Any]:
        """Return what `mtgauge human effort --format json` prints, with `segments` if asked."""
        return {
            "systems": [{"system": name, **asdict(work)} for name, work in self.systems.items()],
            "raters": [{"rater": name, **asdict(work)} for name, work in self.raters.items()],
            "classes": list(map(asdict, self.classes)),
            **({"segments": list(map(asdict, self.segments))} if segments else {}),
            "warnings": list(self.warnings),
        }


class _Edit(NamedTuple):
    row: Judgment
    edits: Counter[str]
    words: int
    output_words: int

    @property
    def rate(self) -> float:
        return self.edits.total() / max(self.words, 1e-9)


def effort(judgments: Judgments, *, criterion: str | None = None) -> Effort:
    """Measure HTER, the share left unchanged, time and kinds of edit, by system and by editor.

    Where an output has several post-edits, the closest gives the system's HTER and edits.
    """
    with recorded_warnings() as warnings:
        found = parts(judgments, criterion, "post-edit").values()
        done = _edits(
            [row for part in found for row in part if not row.control], judgments.language
        )
    systems = _group(done, lambda row: row.systems)
    by_system = {name: _work(own, _closest(own)) for name, own in systems.items()}
    return Effort(
        dict(sorted(by_system.items(), key=lambda item: item[1].hter or 0)),
        {name: _work(own, own) for name, own in _group(done, lambda row: [row.rater]).items()},
        warnings,
        _classes(judgments.job),
        _segments(done, judgments.job),
    )


def _classes(job: Sequence[JobSegment]) -> list[WorkClass]:
    groups: dict[str, dict[str, list[JobSegment]]] = defaultdict(lambda: defaultdict(list))
    for segment in job:
        groups[segment.system][segment.kind].append(segment)
    return [
        WorkClass(
            system, kind, len(own), sum(count_words(each.source or "") for each in own),
            sum(each.seconds or 0 for each in own) or None,
        )
        for system, by_kind in groups.items()
        for kind in CLASSES
        if (own := by_kind[kind])
    ]  # fmt: skip


def _segments(done: Sequence[_Edit], job: Sequence[JobSegment]) -> list[SegmentWork]:
    ids: dict[object, str | None] = {(own.system, own.segment): own.id for own in job}
    rows = [
        SegmentWork(
            system, row.segment, row.id or ids.get((system, row.segment)), COUNTED, None,
            _billed_words(row), row.seconds, row.source, row.rater, edits.total(),
            100 * edits.total() / words if words else None, row.target, row.post_edit,
        )
        for row, edits, words, _ in done
        for system in row.systems
    ]  # fmt: skip
    rows += [
        SegmentWork(*own[:5], count_words(own.source or ""), own.seconds, own.source)
        for own in job
        if own.kind != COUNTED
    ]
    return sorted(rows, key=lambda own: (own.system, isinstance(own.segment, str), own.segment))


def _billed_words(row: Judgment) -> int:
    return count_words(row.source or row.target or "")


def _edits(rows: Sequence[Judgment], language: str | None) -> list[_Edit]:
    ter, outputs, _ = fit_ter(rows, language)
    done = []
    for row, output in zip(rows, outputs, strict=True):
        script = ter.edit_script(output, row.post_edit or "")
        counts = [script.count("deletion"), script.count("insertion"), script.count("substitution")]
        edits = Counter(dict(zip(EDITS, [*counts, len(script.shifts)], strict=True)))
        done.append(_Edit(row, edits, len(script.reference), len(script.hypothesis)))
        progress("Comparing post-edits", len(done), len(rows))
    return done


def _group(
    done: Sequence[_Edit], names: Callable[[Judgment], Sequence[str]]
) -> dict[str, list[_Edit]]:
    groups = defaultdict(list)
    for edit in done:
        for name in names(edit.row):
            groups[name].append(edit)
    return groups


def _closest(done: Sequence[_Edit]) -> list[_Edit]:
    worst_first = sorted(done, key=lambda edit: edit.rate)[::-1]
    return list({edit.row.segment: edit for edit in worst_first}.values())


def _work(done: Sequence[_Edit], counted: Sequence[_Edit]) -> Work:
    edits = {kind: sum(edit.edits[kind] for edit in counted) for kind in EDITS}
    words = sum(edit.words for edit in counted)
    same = sum((e.row.target or "").split() == (e.row.post_edit or "").split() for e in done)
    timed = [edit for edit in done if edit.row.seconds is not None]
    seconds = sum(edit.row.seconds or 0 for edit in timed) if timed else None
    timed_words = sum(edit.output_words for edit in timed)
    return Work(
        post_edits=len(done),
        words=words,
        hter=100 * sum(edits.values()) / words if words else None,
        unchanged=100 * same / len(done),
        seconds=seconds,
        seconds_per_word=seconds / timed_words if seconds is not None and timed_words else None,
        edits=edits,
        words_per_hour=3600 * sum(_billed_words(e.row) for e in timed) / seconds
        if seconds
        else None,
    )
