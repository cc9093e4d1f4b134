"""What sacreBLEU's three metric classes share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np

from mtgauge import _core
from mtgauge.compat.sacrebleu.results import Score, Signature
from mtgauge.corpus import Corpus, text_column
from mtgauge.exceptions import InputError
from mtgauge.metric import Metric as CoreMetric
from mtgauge.phrases import counted, segments_named
from mtgauge.scores import Array

S = TypeVar("S", bound=Score)
Streams: TypeAlias = Sequence[Sequence[str | None]]
"""Whole references, each with an entry for every segment."""


class Metric(ABC, Generic[S]):
    """One of our metrics, `core`, behind sacreBLEU's methods. `references` serve as the default."""

    def __init__(self, references: Streams | None) -> None:
        self.num_refs: int | None = None  # -1 if it varies
        self.n_bootstrap: int | None = None
        self.seed: str | None = None
        self._corpus = None if references is None else self._as_corpus(references)

    @property
    @abstractmethod
    def core(self) -> CoreMetric:
        """Made from the attributes as they are now, since callers change them."""

    @abstractmethod
    def score_of(self, totals: Array) -> S:
        """The score of summed statistics."""

    @abstractmethod
    def _settings(self) -> Mapping[str, Any]: ...

    def corpus_score(
        self, hypotheses: Sequence[str], references: Streams | None, n_bootstrap: int = 1
    ) -> S:
        """With `n_bootstrap` above 1, the score also shows a confidence interval."""
        rows = self.statistics(hypotheses, references)
        score = self.score_of(rows.sum(axis=0))
        if n_bootstrap > 1:
            from mtgauge.compat.sacrebleu import resampling

            seed = resampling.seed_from_environment()
            self.n_bootstrap, self.seed = n_bootstrap, str(seed).lower()
            [sums] = resampling.bootstrap_sums([rows], n_bootstrap, seed)
            score._mean, score._ci = resampling.mean_and_margin(self.resampled_scores(sums))
        return score

    def sentence_score(self, hypothesis: str, references: Sequence[str | None]) -> S:
        if not isinstance(hypothesis, str) or not _is_list(references):
            raise TypeError("Give the hypothesis as a string, and a list of its references.")
        corpus = self._as_corpus([[reference] for reference in references])
        return self.score_of(self.core.statistics([hypothesis], corpus)[0])

    def get_signature(self) -> Signature:
        if self.num_refs is None:
            raise ValueError("The signature counts the references, so score something first.")
        count = "var" if self.num_refs == -1 else self.num_refs
        run = {"nrefs": count, "bs": self.n_bootstrap, "ar": None, "seed": self.seed}
        return Signature({**run, **self._settings()})

    def statistics(self, hypotheses: Sequence[str], references: Streams | None = None) -> Array:
        """An array [segment, k] whose rows add up."""
        if not _is_list(hypotheses):
            raise TypeError("Give the hypotheses as a list, with one string a segment.")
        corpus = self._corpus if references is None else self._as_corpus(references)
        if corpus is None:
            raise RuntimeError("There are no references. Give them here, or as references=.")
        if not all(isinstance(text, str) for text in hypotheses):
            raise TypeError('Give one string a hypothesis, and "" for an empty one.')
        outputs = text_column(hypotheses, "the hypotheses")
        if len(outputs) != len(corpus) or not outputs:
            raise InputError(
                f"There are {counted(len(outputs), 'hypothesis', 'hypotheses')}, but each "
                f"reference has {counted(len(corpus), 'segment')}. For two segments give "
                '[["ref 1", "ref 2"]], or with two references [["1a", "2a"], ["1b", "2b"]].'
            )
        self._inspect(outputs, corpus)
        return self.core.statistics(outputs, corpus)

    def resampled_scores(self, sums: Array) -> Array:
        return self.core.reduce(sums)

    def _inspect(self, hypotheses: Sequence[str], corpus: Corpus) -> None:
        """Warn of what makes the score mislead, such as Chinese that is split at spaces."""
        self.core.fit(corpus)

    def _as_corpus(self, streams: Streams) -> Corpus:
        if not (_is_list(streams) and len(streams) and all(map(_is_list, streams))):
            raise TypeError(
                'Give the references as a list of lists: [["ref 1", "ref 2"]] for two segments.'
            )
        corpus = Corpus({str(number): stream for number, stream in enumerate(streams, 1)})
        gaps = [at for column in corpus.references.values() for at in _core.survey(column).missing]
        counts = {len(streams)}
        if gaps:
            present = len(streams) - np.bincount(gaps, minlength=len(corpus))
            if bare := np.flatnonzero(present == 0).tolist():
                raise InputError(f"There is no reference for {segments_named(bare)}. Give one.")
            counts = set(present.tolist())
        self.num_refs = counts.pop() if len(counts) == 1 else -1
        return corpus


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str | bytes)
