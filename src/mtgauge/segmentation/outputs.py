"""Telling which document each part of an output translates, and cutting it to match."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from mtgauge.feedback import note, warn
from mtgauge.phrases import format_count, join_names
from mtgauge.segmentation.cuts import Cutter, paragraphs_of
from mtgauge.segmentation.validation import check_output, similarity
from mtgauge.text.columns import without_blank_end

Cleaner: TypeAlias = Callable[[str, Sequence[int]], str]
"""Changes the translation of the segments at some positions, before it is cut."""

# True cuts and ours differ by some tenths of a point of similarity.
_CLEARLY_BETTER = 3


@dataclass(frozen=True)
class Layout:
    """The segments to cut by, and their documents if those are known.

    `is_source` says that they are in another language, so only lengths and punctuation can guide.
    """

    segments: Sequence[str]
    documents: Sequence[str] | None = None
    is_source: bool = False

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """The segments of each document, in order of appearance."""
        found: dict[str, list[int]] = {}
        for at, document in enumerate(self.documents or ()):
            found.setdefault(document, []).append(at)
        return found


def cut_output(
    name: str,
    entries: Sequence[str],
    layout: Layout,
    *,
    labels: Sequence[str] | None = None,
    clean: Cleaner | None = None,
    whole: bool = False,
) -> list[str]:
    """Give a piece for each segment. `entries` are an output's lines or records.

    `labels` name their documents. With `whole`, documents are to be joined again, so one that
    comes in one entry is left in its first segment.
    """
    cutter = Cutter([*entries, *layout.segments, " \n"])
    by_document = _by_document(name, entries, labels, layout)
    if by_document is not None:
        pieces = [""] * len(layout.segments)
        for document, text in by_document.items():
            positions = layout.positions[document]
            text = clean(text, positions) if clean else text
            cut = [text] if whole else cutter.cut(text, [layout.segments[at] for at in positions])
            for at, piece in zip(positions, cut, strict=False):
                pieces[at] = piece
    elif len(entries) == len(layout.segments):
        pieces = _keep_or_cut(name, entries, layout, cutter, clean)
    else:
        pieces = _cut_stream(name, entries, layout, cutter, clean)
    _warn_of_missing(name, pieces, layout)
    if not layout.is_source:
        check_output(name, pieces, layout.segments, layout.positions)
    return pieces


def _by_document(
    name: str, entries: Sequence[str], labels: Sequence[str] | None, layout: Layout
) -> Mapping[str, str] | None:
    """Find each document's text: by its label, as a line, or as a block between blank lines."""
    documents = layout.positions
    if labels is not None and not documents.keys().isdisjoint(labels):
        texts: dict[str, list[str]] = {}
        for label, entry in zip(labels, entries, strict=True):
            texts.setdefault(label, []).append(entry)
        if surplus := [label for label in texts if label not in documents]:
            warn(
                f"{name} has {format_count(len(surplus), 'document')} that the reference lacks, "
                f"and so left out: {join_names(surplus, most=5)}."
            )
        return {label: "\n".join(own) for label, own in texts.items() if label in documents}
    if not documents or len(entries) == len(layout.segments):
        return None
    for found in (entries, without_blank_end(entries), paragraphs_of("\n".join(entries))):
        if len(found) == len(documents):
            return dict(zip(documents, found, strict=True))
    return None


def _keep_or_cut(
    name: str, entries: Sequence[str], layout: Layout, cutter: Cutter, clean: Cleaner | None
) -> list[str]:
    """Keep an entry for each segment as it is, unless their numbers agree only by chance."""
    kept = [clean(text, [at]) if clean else text for at, text in enumerate(entries)]
    if layout.is_source:
        return kept
    cut = cutter.align("\n".join(kept), layout.segments)
    if similarity(cut, layout.segments) <= similarity(kept, layout.segments) + _CLEARLY_BETTER:
        return kept
    note(f"{name} has as many segments as the reference, but other ones, so it is cut anew.")
    return cut


def _cut_stream(
    name: str, entries: Sequence[str], layout: Layout, cutter: Cutter, clean: Cleaner | None
) -> list[str]:
    if layout.positions and len(entries) > 1:
        note(
            f"{name} has {format_count(len(entries), 'line')} for "
            f"{format_count(len(layout.positions), 'document')}, so it is cut as one stream."
        )
    text = "\n".join(entries)
    return cutter.cut(clean(text, range(len(layout.segments))) if clean else text, layout.segments)


def _warn_of_missing(name: str, pieces: Sequence[str], layout: Layout) -> None:
    missing = [
        document
        for document, positions in layout.positions.items()
        if not any(pieces[at].strip() for at in positions)
        and any(layout.segments[at].strip() for at in positions)
    ]
    if missing:
        warn(
            f"{name} is missing {format_count(len(missing), 'document')}, which "
            f"{'counts' if len(missing) == 1 else 'count'} as empty output: "
            f"{join_names(missing, most=5)}."
        )
