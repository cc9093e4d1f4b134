"""Changing what a segment is, once the texts are lined up: a whole document, or a paragraph."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.phrases import format_count, join_names
from mtgauge.segmentation.cuts import Cutter, paragraphs_of
from mtgauge.segmentation.outputs import Layout
from mtgauge.testsets.inputs import Inputs
from mtgauge.text.cues import TimedText, track_of

T = TypeVar("T")


def join_documents(inputs: Inputs) -> Inputs:
    """Make each document one segment. A file of subtitles is one document."""
    corpus = inputs.corpus
    documents = corpus.documents or inputs.whole_documents
    if documents is None and any(map(track_of, corpus.references.values())):
        documents = ["subtitles"] * len(corpus)
    if documents is None:
        raise InputError(
            "--document-level needs each segment's document. Give them with --documents FILE."
        )
    groups = Layout((), documents).positions

    def join(column: Sequence[str | None]) -> list[str]:
        texts = list(column)
        return [_join_texts([texts[at] for at in own]) for own in groups.values()]

    def join_reference(column: Sequence[str | None]) -> list[str | None]:
        gaps = {documents[at] for at, text in enumerate(column) if text is None}
        return [None if d in gaps else text for d, text in zip(groups, join(column), strict=True)]

    joined = Corpus(
        {name: join_reference(column) for name, column in corpus.references.items()},
        sources=corpus.sources and join(corpus.sources),
        documents=list(groups),
        domains=corpus.domains and [corpus.domains[own[0]] for own in groups.values()],
        ids=list(groups),
    )
    joined.language = corpus.language
    return Inputs({name: join(column) for name, column in inputs.systems.items()}, joined)


def _join_texts(texts: Sequence[str | None]) -> str:
    text = " ".join(filter(None, texts))
    first, last = texts[0], texts[-1]
    if isinstance(first, TimedText) and isinstance(last, TimedText):
        return TimedText(text, first.track, range(first.cues.start, last.cues.stop))
    return text


def split_paragraphs(inputs: Inputs) -> tuple[Inputs, bool]:
    """Split each segment at its blank lines, and make it the document of its paragraphs.

    A text with another number of them than the reference is cut to match. The flag says if any was.
    """
    corpus = inputs.corpus
    names = inputs.whole_documents or corpus.ids or [str(n + 1) for n in range(inputs.segments)]
    columns = [*corpus.references.values(), corpus.sources or (), *inputs.systems.values()]
    cutter = Cutter([" \n", *(text or "" for column in columns for text in column)])
    guides = [_guide(inputs, at) for at in range(inputs.segments)]
    uneven: dict[str, list[str]] = {}

    def split(name: str, column: Sequence[T]) -> list[T | str]:
        pieces: list[T | str] = []
        for document, text, guide in zip(names, column, guides, strict=True):
            if not isinstance(text, str) or not text.strip():
                pieces += [text] * len(guide)
                continue
            pieces += cutter.cut(text, guide)
            if len(paragraphs_of(text)) != len(guide):
                uneven.setdefault(name, []).append(document)
        return pieces

    def repeat(labels: Sequence[str]) -> list[str]:
        return [label for label, guide in zip(labels, guides, strict=True) for _ in guide]

    numbers = [number for guide in guides for number in range(1, len(guide) + 1)]
    parts = Corpus(
        {name: split(f"reference {name}", column) for name, column in corpus.references.items()},
        sources=corpus.sources and split("the source", corpus.sources),
        documents=repeat(corpus.documents or names),
        domains=corpus.domains and repeat(corpus.domains),
        ids=[f"{name}:{n}" for name, n in zip(repeat(names), numbers, strict=True)],
    )
    parts.language = corpus.language
    systems: dict[str, Sequence[str]] = {n: split(n, own) for n, own in inputs.systems.items()}
    note(
        f"{format_count(len(guides), 'document')} {'is' if len(guides) == 1 else 'are'} split into "
        f"{format_count(len(parts), 'paragraph')}. To score them whole, add --document-level."
    )
    for name, documents in uneven.items():
        warn(
            f"In {format_count(len(documents), 'document')}, {name} has another number of "
            f"paragraphs than the rest, and is cut to match: {join_names(documents, most=3)}."
        )
    labels = {title: repeat(own) for title, own in inputs.labels.items()}
    return Inputs(systems, parts, labels=labels), bool(uneven)


def _guide(inputs: Inputs, at: int) -> list[str]:
    """Choose the paragraphs that a document's texts are cut by.

    They are as many as the source has; or the first reference; or most outputs. They are those of
    a reference if one has that number, else of an output, so that they are in the target language.
    """
    corpus = inputs.corpus
    source, references, outputs = (
        [paragraphs_of(text) for column in columns if (text := column[at]) and text.strip()]
        for columns in (
            filter(None, [corpus.sources]),
            corpus.references.values(),
            inputs.systems.values(),
        )
    )
    counts = Counter(map(len, source or references[:1] or outputs))
    wanted = max(counts, key=counts.__getitem__, default=1)
    return next((own for own in (*references, *outputs, *source) if len(own) == wanted), [""])
