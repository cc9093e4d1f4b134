from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import permutations
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metric import option
from mtgauge.metrics.literature.paper_metric import Combination, merit
from mtgauge.metrics.references import present
from mtgauge.phrases import format_count, segments_named
from mtgauge.scores import Array

Numbers = NDArray[np.intp]

_FEWEST_REFERENCES = 3
_DECIMALS = 9  # so that rounding errors break no ties


@dataclass(frozen=True, kw_only=True)
class QUEEN(Combination):
    """How often the output is as close to a reference as two references are, by all the metrics.

    A row holds QUEEN and 1; then the segment's KING, its JACK, and 1 if it has a JACK. KING and
    JACK judge the metrics and the set of systems, and so are the same for all systems.
    """

    name = "queen"
    citation = "after Amigó et al. 2005"
    our_choices = (
        "As in the Asiya toolkit, the output's similarity to each reference is compared with that "
        "of each ordered pair of different references.",
        "Error rates are negated. The default set is BLEU, chrF and TER.",
        "For KING, the systems too are scored without the reference in question. A tie counts "
        "against the reference.",
        "JACK follows the paper's formula, with two different systems.",
    )

    jack: bool = option(True, "also work out JACK, which scores each system against each other")

    def __post_init__(self) -> None:
        super().__post_init__()
        for metric in self.metrics:
            if "reference" not in metric.inputs() or isinstance(metric, Combination):
                raise InputError(
                    f"queen cannot use {metric.name}, which is no similarity to one reference. "
                    "Leave it out of the list."
                )

    def fit(self, corpus: Corpus) -> Self:
        counts = present(corpus).sum(axis=0)
        if few := np.flatnonzero(counts < _FEWEST_REFERENCES).tolist():
            where = "the test set" if len(few) == len(corpus) else segments_named(few)
            raise InputError(
                f"queen compares references with each other, and so needs at least three. For "
                f"{where} there {'is' if counts[few].max() == 1 else 'are'} only "
                f"{format_count(counts[few].max(), 'reference')}. Give more with -r, or use ulc."
            )
        return super().fit(corpus)

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        has_jack = self.jack and len(outputs) > 1
        systems, mask = len(outputs), present(corpus)
        similar = self._similarities(outputs, corpus, has_jack)
        rows = np.ones((systems, len(corpus), 5))
        for segment, own in enumerate(similar):
            references = systems + np.flatnonzero(mask[:, segment])
            queens = _queens(own, references)[:systems]
            rows[:, segment, 0] = 100 * queens
            rows[:, segment, 2] = 100 * _king(own, systems, references)
            jack = _jack(own, np.flatnonzero(queens), references) if has_jack else 0
            rows[:, segment, 3:] = 100 * jack, has_jack
        return list(rows)

    def details(self, totals: Array) -> Mapping[str, float]:
        jack = {"jack": float(totals[3] / totals[4])} if totals[4] else {}
        return {"king": float(totals[2] / totals[1]), **jack}

    def _similarities(
        self, outputs: Sequence[Sequence[str]], corpus: Corpus, among_outputs: bool
    ) -> Array:
        """Score each text against each other, as [segment, text, goal, metric], outputs first."""
        # Any reference that a segment has stands in for those that it lacks, and is not counted.
        first = [texts[0] for texts in corpus.segment_references()]
        references = [
            [other if text is None else text for text, other in zip(column, first, strict=True)]
            for column in corpus.references.values()
        ]
        texts = [*outputs, *references]
        similar = np.zeros((len(corpus), len(texts), len(texts), len(self.metrics)))
        for goal in range(0 if among_outputs else len(outputs), len(texts)):
            single = copy(corpus)
            single.references = {"1": texts[goal]}
            scored = range(len(outputs) if goal < len(outputs) else len(texts))
            others = [n for n in scored if n != goal]
            for m, metric in enumerate(self.metrics):
                rows = metric.joint_statistics([texts[n] for n in others], single)
                scores = metric.segment_scores(np.array(rows, dtype=float))
                similar[:, others, goal, m] = merit(metric, scores).T
        return similar.round(_DECIMALS)


def _queens(similar: Array, references: Numbers) -> Array:
    """For each text, its share of the triples of these references."""
    standards = np.array([similar[pair] for pair in permutations(references, 2)])
    shares: Array = (similar[:, references, None] >= standards).all(axis=-1).mean(axis=(1, 2))
    return shares


def _king(similar: Array, systems: int, references: Numbers) -> float:
    """The share of references whose QUEEN against the others is above that of every system."""
    left_out = ((_queens(similar, references[references != r]), r) for r in references)
    return float(np.mean([queens[r] > queens[:systems].max() for queens, r in left_out]))


def _jack(similar: Array, good: Numbers, references: Numbers) -> float:
    """The share of references to which some good system is as close as to another good one."""
    ours, others = np.array(list(permutations(good, 2)), dtype=int).reshape(-1, 2).T
    closer = similar[ours, others][:, None] <= similar[ours][:, references]
    return float(closer.all(axis=-1).any(axis=0).mean())
