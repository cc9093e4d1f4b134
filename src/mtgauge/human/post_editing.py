"""What it took to correct the outputs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from mtgauge.feedback import progress, recorded_warnings
from mtgauge.human.measures import fitted_ter, parts
from mtgauge.judgments import Judgment, Judgments
from mtgauge.render.results import Result

EDITS = ("added", "removed", "replaced", "moved")


@dataclass(frozen=True)
class Work:
    """One system's or editor's post-edits. `hter` and `unchanged` are per cent.

    `edits` counts the words that were added, removed or replaced and the blocks that were moved.
    `seconds_per_word` is by the words of the output, over the post-edits that were timed.
    """

    post_edits: int
    words: int
    hter: float | None
    unchanged: float
    seconds: float | None
    seconds_per_word: float | None
    edits: Mapping[str, int]


@dataclass(frozen=True)
class Effort(Result, blocks="effort_blocks"):
    """`systems` come with the lowest HTER first."""

    systems: Mapping[str, Work]
    raters: Mapping[str, Work]
    warnings: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "systems": [{"system": name, **asdict(work)} for name, work in self.systems.items()],
            "raters": [{"rater": name, **asdict(work)} for name, work in self.raters.items()],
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
    """HTER, the share left unchanged, time and the kinds of edit, by system and by editor.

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
    )


def _edits(rows: Sequence[Judgment], language: str | None) -> list[_Edit]:
    ter, outputs, _ = fitted_ter(rows, language)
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
    )
