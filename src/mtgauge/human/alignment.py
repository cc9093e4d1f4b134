"""Joining judgments with the test set that they are about."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.error_lists import with_clean_rows
from mtgauge.io.segments import RowKey
from mtgauge.judgments import UNNAMED_SYSTEM, ErrorSpan, Judgment, Judgments, Segment
from mtgauge.phrases import format_count
from mtgauge.testsets.inputs import Inputs
from mtgauge.text.unicode_forms import letters_of


def align_to_corpus(judgments: Judgments, inputs: Inputs, segments_are: str | None) -> Judgments:
    """Number the segments as the test set does, and add the labels and texts that rows lack.

    Judgments that quote other texts than the systems' outputs are refused.
    """
    outputs = inputs.systems
    only = next(iter(outputs)) if len(outputs) == 1 else UNNAMED_SYSTEM
    rows = [row._replace(system=only) if row.system == UNNAMED_SYSTEM else row for row in judgments]
    reviews = [
        r._replace(system=only) if r.system == UNNAMED_SYSTEM else r for r in judgments.reviews
    ]
    judgments = replace(judgments, reviews=reviews)
    if not inputs.segments:
        return replace(judgments, rows=rows)
    # Judgments that know the size of their test set number its lines, whatever its documents.
    keys = [RowKey(r.segment, None if judgments.segments else r.document, r.id) for r in rows]
    # A control need not have a line, but one that it has must exist.
    needs_line = [not row.control or isinstance(row.segment, int) for row in rows]
    is_quoted = bool(outputs) and all(row.target is not None for row in rows)
    lines = inputs.index.locate(
        dict.fromkeys(compress(keys, needs_line)),
        lambda _: "the judgments",
        title="line" if judgments.segments else judgments.segment_title,
        stated=segments_are,
        is_checked=is_quoted or judgments.segments == inputs.segments,
    )
    rows = [
        r._replace(segment=lines.get(key, r.segment)) for r, key in zip(rows, keys, strict=True)
    ]
    if judgments.utf16_spans:
        rows = [_in_code_points(row, outputs) for row in rows]
    _check_quotations(rows, outputs)
    judgments = replace(judgments, rows=rows)
    if not any(review.words for review in reviews):  # which may be those of a sample
        judgments = with_clean_rows(judgments, range(1, inputs.segments + 1))
    rows = [_complete(row, inputs.corpus, outputs) for row in judgments]
    return replace(judgments, rows=rows, segment_title="line")


def number_ids(judgments: Judgments) -> Judgments:
    """Number the segments in the order of their ids, if none has a number."""
    ids = {row.segment for row in judgments if not row.control}
    if any(isinstance(id, int) for id in ids):
        return judgments
    lines = {id: line for line, id in enumerate(sorted(ids), 1)}
    rows = [row._replace(segment=lines.get(row.segment, row.segment)) for row in judgments]
    return replace(judgments, rows=rows)


def _in_code_points(row: Judgment, outputs: Mapping[str, Sequence[str]]) -> Judgment:
    """Convert the places of spans from UTF-16 units, which Appraise's JavaScript counts."""
    output = _output(row, outputs) if row.errors and row.target is None else None
    if not output or max(output) < "\U00010000":
        return row
    units = output.encode("utf-16-le", "surrogatepass")

    def place(unit: int) -> int:
        return len(units[: 2 * unit].decode("utf-16-le", "ignore"))

    def convert(span: ErrorSpan) -> ErrorSpan:
        if span.start is None or span.end is None:
            return span
        return span._replace(start=place(span.start), end=place(span.end))

    return row._replace(errors=tuple(map(convert, row.errors or ())))


def check_lines(segments: Sequence[Segment], length: int) -> None:
    """Refuse segments that are no lines of a test set of this length."""
    highest = max((segment for segment in segments if isinstance(segment, int)), default=0)
    if highest > length:
        raise InputError(
            f"Segment {highest:,} was judged, but there are only {length:,}. Give the files of the "
            "test set that was judged, whole."
        )
    if ids := [segment for segment in segments if isinstance(segment, str)]:
        raise InputError(
            f"The judgments name a segment {ids[0]!r}, whose line in the test set is unknown. "
            "Number the segments from 1 through the test set, or within the documents of "
            "--documents. For Appraise, give --documents or --items."
        )


def _output(row: Judgment, outputs: Mapping[str, Sequence[str]]) -> str | None:
    is_known = row.system in outputs and not row.control
    return outputs[row.system][int(row.segment) - 1] if is_known else None


def _complete(row: Judgment, corpus: Corpus, outputs: Mapping[str, Sequence[str]]) -> Judgment:
    if isinstance(row.segment, str):
        return row
    at = row.segment - 1
    return row._replace(
        target=_output(row, outputs) if row.target is None else row.target,
        source=corpus.sources[at] if row.source is None and corpus.sources else row.source,
        document=corpus.documents[at] if corpus.documents else row.document,
        domain=corpus.domains[at] if corpus.domains else row.domain,
        id=corpus.ids[at] if corpus.ids else row.id,
    )


def _check_quotations(rows: Sequence[Judgment], outputs: Mapping[str, Sequence[str]]) -> None:
    """Refuse judgments if most quote another text than the output, or mark spans beyond its end."""
    telling, different = 0, []
    for row in rows:
        if (output := _output(row, outputs)) is None:
            continue
        starts = [span.start or 0 for span in row.errors or () if span.side == "target"]
        telling += row.target is not None or any(starts)
        if row.target is None:
            different += [row] * (max(starts, default=0) > len(output))
        elif row.target != output and letters_of(row.target) != letters_of(output):
            different.append(row)
    if not different:
        return
    message = (
        f"{len(different):,} of {format_count(telling, 'judgment')} are about another text than "
        f"the system's output, the first for {different[0].system}, segment {different[0].segment}."
    )
    if len(different) > telling / 2:
        raise InputError(f"{message} Give the outputs that were judged, line for line.")
    warn(message)
