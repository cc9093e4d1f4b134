"""Joining judgments with the test set that they are about."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.judgments.columns import UNNAMED_SYSTEM
from mtgauge.judgments import Judgment, Judgments, Segment
from mtgauge.phrases import counted


def placed(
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
    numbers = _numbers_by_id(judgments, ids or ())
    only = next(iter(outputs)) if len(outputs) == 1 else UNNAMED_SYSTEM
    rows, quoted, different = [], 0, []
    for row in judgments:
        segment = numbers.get(row.segment, row.segment)
        system = only if row.system == UNNAMED_SYSTEM else row.system
        row = row._replace(system=system, segment=segment)
        if isinstance(segment, int) and segment <= length:
            output = outputs[system][segment - 1] if system in outputs and not row.control else None
            if output is not None and row.target is not None:
                quoted += 1
                different += [row] * (_letters(output) != _letters(row.target))
            row = _completed(row, segment - 1, corpus, output)
        rows.append(row)
    _report(different, quoted)
    return replace(judgments, rows=rows)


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


def _completed(row: Judgment, at: int, corpus: Corpus, output: str | None) -> Judgment:
    return row._replace(
        target=output if row.target is None else row.target,
        source=corpus.sources[at] if row.source is None and corpus.sources else row.source,
        document=corpus.documents[at] if corpus.documents else row.document,
        domain=corpus.domains[at] if corpus.domains else row.domain,
    )


def _letters(text: str) -> str:
    """Tools that show a text change its spaces and quotes, and tokenise it."""
    return "".join(filter(str.isalnum, normalize("NFKC", text).casefold()))


def _report(different: Sequence[Judgment], quoted: int) -> None:
    if not different:
        return
    message = (
        f"{counted(len(different), 'judgment')} of {quoted:,} quote another text than the "
        f"system's output, the first for {different[0].system}, segment {different[0].segment}."
    )
    if len(different) > quoted / 2:
        raise InputError(f"{message} Give the outputs that were judged, line for line.")
    warn(message)
