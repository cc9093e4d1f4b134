"""Joining judgments with the test set that they are about."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from mtgauge.corpus import Corpus, check_numbering
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.formats.columns import UNNAMED_SYSTEM
from mtgauge.judgments import Judgment, Judgments, Segment
from mtgauge.phrases import format_count


def align_to_corpus(
    judgments: Judgments,
    corpus: Corpus,
    outputs: Mapping[str, Sequence[str]] | None = None,
    ids: Sequence[str] | None = None,
) -> Judgments:
    """With segments numbered by `ids`, and the documents, domains and texts that rows lack.

    Judgments that quote other texts than the `outputs` are refused.
    """
    outputs = outputs or {}
    length = len(corpus) or next(map(len, outputs.values()), 0)
    numbers = (
        _numbers_by_passed_id(judgments, ids or ())
        or _numbers_by_id(judgments, ids or ())
        or _numbers_in_documents(judgments, corpus)
    )
    only = next(iter(outputs)) if len(outputs) == 1 else UNNAMED_SYSTEM
    rows = [
        row._replace(
            system=only if row.system == UNNAMED_SYSTEM else row.system,
            segment=numbers.get(row.segment, row.segment),
        )
        for row in judgments
    ]
    if not length:
        return replace(judgments, rows=rows)
    is_quoted = outputs and all(row.target is not None for row in rows)
    if not (numbers or is_quoted or judgments.segments == length):
        judged = {row.segment for row in rows if isinstance(row.segment, int)}
        check_numbering(corpus, judged, "the judgments")
    # A control need not have a line, but one that it has must exist.
    check_lines([r.segment for r in rows if not r.control or isinstance(r.segment, int)], length)
    _check_quotations(rows, outputs)
    return replace(judgments, rows=[_completed(row, corpus, outputs) for row in rows])


def _numbers_by_passed_id(judgments: Judgments, ids: Sequence[str]) -> dict[Segment, int]:
    """A campaign passes on the test set's ids, which hold though the rows are sorted anew.

    Another table's `id` may count its rows, so only judgments that quote their texts are moved.
    """
    by_id = {id: number for number, id in enumerate(ids, 1)}
    if len(by_id) < len(ids) or not all(r.id in by_id and r.target is not None for r in judgments):
        return {}
    places = {(row.segment, by_id[str(row.id)]) for row in judgments}
    are_numbers = all(str(number) == id for id, number in by_id.items())
    return dict(places) if len(dict(places)) == len(places) and not are_numbers else {}


def _numbers_by_id(judgments: Judgments, ids: Sequence[str]) -> dict[Segment, int]:
    """Ids are used if they cover all that was judged, unless it is known to be numbered."""
    by_id = {id: number for number, id in enumerate(ids, 1)}
    segments = {row.segment for row in judgments if not row.control}
    if judgments.segments or len(by_id) < len(ids) or not all(str(s) in by_id for s in segments):
        return {}
    numbers = {segment: by_id[str(segment)] for segment in segments}
    if any(isinstance(segment, int) and segment != n for segment, n in numbers.items()):
        warn("The judgments' segments are taken for the ids in the test set, not for its lines.")
    return numbers


def _numbers_in_documents(judgments: Judgments, corpus: Corpus) -> dict[Segment, int]:
    """For segments such as "doc:3", which count from 1 in each document, or all from 0."""
    segments = {row.segment for row in judgments if not row.control}
    first = 0 if any(str(segment).endswith(":0") for segment in segments) else 1
    counts: Counter[str] = Counter()
    lines: dict[Segment, int] = {}
    for line, document in enumerate(corpus.documents or (), 1):
        lines[f"{document}:{first + counts[document]}"] = line
        counts[document] += 1
    return lines if segments <= lines.keys() else {}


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


def _completed(row: Judgment, corpus: Corpus, outputs: Mapping[str, Sequence[str]]) -> Judgment:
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


def _letters(text: str) -> str:
    """Tools that show a text change its spaces and quotes, and tokenise it."""
    return "".join(filter(str.isalnum, normalize("NFKC", text).casefold()))


def _check_quotations(rows: Sequence[Judgment], outputs: Mapping[str, Sequence[str]]) -> None:
    """A judgment shows its text by quoting it, or at least by how far into it a span begins."""
    telling, different = 0, []
    for row in rows:
        if (output := _output(row, outputs)) is None:
            continue
        starts = [span.start or 0 for span in row.errors or () if span.side == "target"]
        telling += row.target is not None or any(starts)
        if row.target is None:
            different += [row] * (max(starts, default=0) > len(output))
        elif row.target != output and _letters(row.target) != _letters(output):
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
