"""TER between outputs and their post-edits."""

from collections.abc import Sequence

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.judgments import Judgment
from mtgauge.metrics.ter import TER
from mtgauge.scores import Array


def fitted_ter(rows: Sequence[Judgment], language: str | None) -> tuple[TER, list[str], Corpus]:
    """TER with the tokeniser that the post-edits need, the outputs, and the post-edits."""
    for row in rows:
        if row.target is None:
            raise InputError(
                f"The post-edit of {row.system}, segment {row.segment}, comes without the output "
                "that was edited. Give that in a column 'target'."
            )
    corpus = Corpus([row.post_edit or "" for row in rows], language=language)
    return TER().fit(corpus), [row.target or "" for row in rows], corpus


def edit_counts(rows: Sequence[Judgment], language: str | None) -> Array:
    """For each row, the edits and the words of the post-edit."""
    ter, outputs, corpus = fitted_ter(rows, language)
    return ter.statistics(outputs, corpus)
