"""Post-edits as judgments: from text files, or from XLIFF that keeps the raw MT."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings
from mtgauge.human.formats.common import Reading
from mtgauge.io.detection import InputFile, open_input
from mtgauge.io.files import display_name
from mtgauge.io.options import ReadOptions
from mtgauge.judgments import JobSegment, Judgment, Judgments
from mtgauge.phrases import join_names
from mtgauge.testsets.inputs import Inputs
from mtgauge.testsets.xliff_status import Status, read_job

COUNTED = "post-edited MT"
_UNCONFIRMED, _NO_MT, _NO_TARGET = "unconfirmed", "not from MT", "not translated"
# The usual bands of a price list, by their lowest match rate.
_BANDS = {
    101: "context match",
    100: "100% match",
    95: "95–99% match",
    85: "85–94% match",
    75: "75–84% match",
    0: "match below 75%",
}
CLASSES = (
    COUNTED,
    *_BANDS.values(),
    "memory match",
    "repetition",
    _NO_MT,
    "locked",
    _UNCONFIRMED,
    _NO_TARGET,
)


def from_post_edits(
    inputs: Inputs, edits: Mapping[str, Sequence[Sequence[str]]], language: str | None
) -> Judgments:
    """Make judgments of post-edited texts. `edits[system]` has a whole one from each editor."""
    sources = inputs.corpus.sources
    rows = [
        Judgment(
            system, n + 1, f"editor {editor}", post_edit=edited, target=output,
            source=sources[n] if sources else None,
        )
        for system, post_edits in edits.items()
        for editor, texts in enumerate(post_edits, 1)
        for n, (output, edited) in enumerate(zip(inputs.systems[system], texts, strict=True))
    ]  # fmt: skip
    return Judgments(rows, language=language, segments=inputs.segments)


def read_edited_xliff(xliff: InputFile, reading: Reading) -> Judgments:
    """Read the confirmed post-edits of raw MT. The system is named after the file."""
    path = xliff.path
    file, statuses = read_job(xliff._replace(options=xliff.options.layout)) or (None, ())
    if not (file and file.source and file.of("raw MT")):
        raise InputError(
            f"{xliff.name} does not keep the machine translation beside the post-edit. "
            f"Give both: mtgauge human effort MT_FILE --post-edit {path}"
        )
    texts = [column.texts for column in (file.source, *file.of("raw MT"), *file.of("target"))]
    times = file.editing_times or [None] * len(file)
    rows = [
        Judgment(
            Path(path).stem, n + 1, "editor", post_edit=edited, target=output, source=source,
            seconds=time / 1000 if (time := times[n]) else None,
        )
        for n, (source, output, edited) in enumerate(zip(*texts, strict=True))
    ]  # fmt: skip
    kept, job = _classify_rows(rows, statuses, file.ids, file.name, reading.unconfirmed)
    left_out = Counter(f"of the class '{own.kind}'" for own in job if own.kind != COUNTED)
    if lacking := sum(left_out.pop(f"of the class '{kind}'", 0) for kind in (_NO_MT, _NO_TARGET)):
        left_out["without raw MT or a post-edit"] = lacking
    reading.expected.update(
        {
            reason: n
            for reason, n in left_out.items()
            if "class" in reason and _UNCONFIRMED not in reason
        }
    )
    return Judgments(kept, segments=len(file), left_out=left_out, job=job)


def only_confirmed(
    judgments: Judgments,
    files: Mapping[str, Sequence[str]],
    options: ReadOptions,
    *,
    unconfirmed: bool,
) -> Judgments:
    """Sort out post-edits that came in files of their own, where those are XLIFF.

    `files[system]` has the path of the output, and then those of its post-edits.
    """
    rows: list[Judgment] = []
    job: list[JobSegment] = []
    for (system, rater), group in groupby(judgments, lambda row: (row.system, row.rater)):
        own, path = list(group), files[system][int(rater.split()[-1])]
        if not (after := _statuses_in(path, own, options)):
            rows += own
            continue
        # An edit may wipe out the origin, which the output's file still has.
        before = _statuses_in(files[system][0], own, options) or after
        statuses = [
            new._replace(origin=old.origin, match_rate=old.match_rate) if old.origin else new
            for old, new in zip(before, after, strict=True)
        ]
        ids = [row.id or "" for row in own]
        kept, segments = _classify_rows(own, statuses, ids, display_name(path), unconfirmed)
        rows, job = [*rows, *kept], [*job, *segments]
    return replace(judgments, rows=rows, job=job)


def _statuses_in(path: str, rows: Sequence[Judgment], options: ReadOptions) -> list[Status] | None:
    if not Path(path).is_file():  # a pipe has been read already
        return None
    with open_input(path, options) as file, recorded_warnings(pass_on=False):
        if not (found := read_job(file)):
            return None
    contents, statuses = found
    by_id = dict(zip(contents.ids or (), statuses, strict=True))
    if len(by_id) == len(statuses) and all(row.id in by_id for row in rows):
        return [by_id[str(row.id)] for row in rows]
    return statuses if len(statuses) == len(rows) else None


def _classify_rows(
    rows: Sequence[Judgment],
    statuses: Sequence[Status],
    ids: Sequence[str] | None,
    name: str,
    unconfirmed: bool,
) -> tuple[list[Judgment], list[JobSegment]]:
    """Give the rows that count for HTER, and the class of every row."""
    if unconfirmed:
        statuses = [status._replace(is_confirmed=None) for status in statuses]
    job = [
        JobSegment(
            row.system, int(row.segment), ids[at] or None if ids else None, _class_of(row, status),
            status.match_rate, row.source, row.seconds,
        )
        for at, (row, status) in enumerate(zip(rows, statuses, strict=True))
    ]  # fmt: skip
    kept = [row for row, own in zip(rows, job, strict=True) if own.kind == COUNTED]
    kinds = Counter(own.kind for own in job)
    if not kept and _UNCONFIRMED in kinds:
        raise InputError(
            f"{name}: no machine translation is confirmed, so there is no effort to measure. Give "
            "the file once the editor has confirmed the segments, or add --unconfirmed."
        )
    if not kept:
        raise InputError(
            f"{name}: no segment is post-edited machine translation. There are "
            f"{join_names(f'{count:,} {kind}' for kind, count in kinds.items())}."
        )
    return kept, job


def _class_of(row: Judgment, status: Status) -> str:
    if status.is_locked:
        return "locked"
    if row.post_edit is None:
        return _NO_TARGET
    if status.is_confirmed is False:
        return _UNCONFIRMED
    if status.origin == "memory":
        bands = (name for lowest, name in _BANDS.items() if (status.match_rate or -1) >= lowest)
        return next(bands, "memory match")
    if status.origin == "repetition":
        return "repetition"
    return COUNTED if row.target and status.origin != "other" else _NO_MT
