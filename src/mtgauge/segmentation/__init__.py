"""Re-segmentation: cutting a translation of whole documents to match the reference's segments."""

from collections.abc import Iterable

from mtgauge.corpus import Corpus, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.segmentation.outputs import Layout, cut_output

__all__ = ["resegment"]


def resegment(
    output: Texts, references: Texts | Corpus, documents: Iterable[object] | None = None
) -> list[str]:
    """Cut a translation into one piece for each segment of the reference.

    `output` is one string, or a list: of the documents' translations in order, or of pieces that
    are cut in any other way. `documents` labels the reference's segments; a `Corpus` brings its
    own, and its first reference is used. Only white space at the cuts and line breaks changes.
    """
    corpus = references
    if not isinstance(corpus, Corpus):
        corpus = Corpus(corpus, documents=documents)
    elif documents is not None:
        raise InputError("A Corpus brings its own documents. Give them to Corpus().")
    if not corpus.references or not len(corpus):
        raise InputError("There is no reference to cut the output by. Give its segments.")
    segments = [texts[0] if texts else "" for texts in corpus.segment_references()]
    layout = Layout(segments, corpus.documents)
    return cut_output("the output", text_column(output, "the output"), layout)
