"""What choosing and tuning share: lists checked against their test set, and what is chosen."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count
from mtgauge.render.results import Result
from mtgauge.scores import Scores
from mtgauge.scoring.pools import PoolScorer
from mtgauge.scoring.validation import inspect_shard
from mtgauge.tuning.nbest import NBest, nbest_of_lists

Candidates: TypeAlias = NBest | Iterable[Iterable[str | Mapping[str, Any]]]


class Choice(NamedTuple):
    """A candidate, its position in its pool from 0, and the score that it won by."""

    text: str
    position: int
    score: float | None


@dataclass(frozen=True)
class Selection(Result, blocks="selection_blocks"):
    """The chosen candidate of each segment.

    `signature` is that of the metric which chose, if one did. `scores` are those of the chosen
    texts against the references, if there were any.
    """

    choices: Sequence[Choice]
    signature: str | None = None
    scores: Scores | None = None  # of the chosen texts against references, if there were any

    @property
    def texts(self) -> list[str]:
        """The chosen translations, one for each segment."""
        return [choice.text for choice in self.choices]


def as_nbest(candidates: Candidates) -> NBest:
    if isinstance(candidates, NBest):
        return candidates
    if isinstance(candidates, str | os.PathLike) or not isinstance(candidates, Iterable):
        raise InputError("Give a list of candidates for each segment, or read_nbest(FILE).")
    return nbest_of_lists(candidates)


def check_segments(nbest: NBest, corpus: Corpus) -> None:
    if (corpus.references or corpus.sources is not None) and len(corpus) != len(nbest):
        other = "references" if corpus.references else "source"
        lack = f", so id {len(nbest)} is missing" if len(nbest) < len(corpus) else ""
        raise InputError(
            f"There are candidates for {format_count(len(nbest), 'segment')} in {nbest.name}, but "
            f"{len(corpus):,} in the {other}{lack}. Give the test set that the list was made for."
        )


def inspect_references(scorer: PoolScorer, outputs: Sequence[str]) -> dict[str, object]:
    """Make the usual checks of the scorer's references, and give what a signature says of them."""
    findings = inspect_shard({"the first candidates": scorer.normalized(outputs)}, scorer.corpus, 0)
    findings.report()
    return {"references": findings.reference_count} if "reference" in scorer.metric.inputs() else {}
