"""What sacreBLEU's three metric classes share, with its intervals and paired tests."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from mtgauge import _core
from mtgauge.compat.sacrebleu.results import Score, Signature
from mtgauge.corpus import Corpus, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import Metric as CoreMetric
from mtgauge.phrases import format_count, segments_named
from mtgauge.scores import Array
from mtgauge.text.tokenizers import TOKEN_LISTS, are_token_lists

S = TypeVar("S", bound=Score)
Streams: TypeAlias = Sequence[Sequence[str | None]]
"""Whole references, each with an entry for every segment."""

_DRAWS_AT_ONCE = 1 << 20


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
        """The mtgauge metric that does the work, made anew from the current attributes."""

    @abstractmethod
    def score_of(self, totals: Array) -> S:
        """Give the score of statistics that have been summed over segments."""

    @abstractmethod
    def _settings(self) -> Mapping[str, Any]: ...

    def corpus_score(
        self, hypotheses: Sequence[str], references: Streams | None, n_bootstrap: int = 1
    ) -> S:
        """Score a corpus. With `n_bootstrap` above 1, the score shows a confidence interval."""
        rows = self.statistics(hypotheses, references)
        score = self.score_of(rows.sum(axis=0))
        if n_bootstrap > 1:
            seed = seed_from_environment()
            self.n_bootstrap, self.seed = n_bootstrap, str(seed).lower()
            [sums] = _bootstrap_sums([rows], n_bootstrap, seed)
            score._mean, score._ci = _mean_and_margin(self.resampled_scores(sums))
        return score

    def sentence_score(self, hypothesis: str, references: Sequence[str | None]) -> S:
        """Score one sentence against a list of its references."""
        if not isinstance(hypothesis, str) or not _is_list(references):
            raise TypeError("Give the hypothesis as a string, and a list of its references.")
        corpus = self._as_corpus([[reference] for reference in references])
        _warn_of_token_lists([hypothesis], corpus)
        return self.score_of(self.core.statistics([hypothesis], corpus)[0])

    def get_signature(self) -> Signature:
        """Give the settings behind the last score, in sacreBLEU's form."""
        if self.num_refs is None:
            raise ValueError("The signature counts the references, so score something first.")
        count = "var" if self.num_refs == -1 else self.num_refs
        run = {"nrefs": count, "bs": self.n_bootstrap, "ar": None, "seed": self.seed}
        return Signature({**run, **self._settings()})

    def statistics(self, hypotheses: Sequence[str], references: Streams | None = None) -> Array:
        """Count the statistics of each segment, as an array [segment, k] whose rows add up."""
        if not _is_list(hypotheses):
            raise TypeError("Give the hypotheses as a list, with one string a segment.")
        corpus = self._corpus if references is None else self._as_corpus(references)
        if corpus is None:
            raise RuntimeError("There are no references. Give them here, or as references=.")
        if not all(isinstance(text, str) for text in hypotheses):
            raise TypeError('Give one string a hypothesis, and "" for an empty one.')
        outputs = text_column(hypotheses, "the hypotheses")
        _warn_of_token_lists(outputs, corpus)
        if len(outputs) != len(corpus) or not outputs:
            raise InputError(
                f"There are {format_count(len(outputs), 'hypothesis', 'hypotheses')}, but each "
                f"reference has {format_count(len(corpus), 'segment')}. For two segments give "
                '[["ref 1", "ref 2"]], or with two references [["1a", "2a"], ["1b", "2b"]].'
            )
        self._inspect(outputs, corpus)
        return self.core.statistics(outputs, corpus)

    def resampled_scores(self, sums: Array) -> Array:
        """Give the bare score of each row of summed statistics, as for a bootstrap."""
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


def _warn_of_token_lists(outputs: Sequence[str], corpus: Corpus) -> None:
    segments = zip(outputs, corpus.segment_references(), strict=False)
    if len(corpus.references) > 1 and are_token_lists(segments):
        warn(TOKEN_LISTS)


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str | bytes)


# sacreBLEU's confidence intervals and paired tests, on the very samples that it draws.


class Result(NamedTuple):
    """A system's score, its p-value against the baseline, and the bootstrap's mean and margin."""

    score: float
    p_value: float | None = None
    mean: float | None = None
    ci: float | None = None


def seed_from_environment() -> int | None:
    seed = os.environ.get("SACREBLEU_SEED", "12345").strip()
    if seed.lower() != "none" and not seed.isdecimal():
        raise InputError(f"SACREBLEU_SEED is {seed!r}. Set it to a whole number, or to None.")
    return int(seed) if seed.isdecimal() else None


def _bootstrap_sums(statistics: Sequence[Array], count: int, seed: int | None) -> list[Array]:
    """For each array [segment, k], its sums [resample, k] over the same draws."""
    generator, matrix = np.random.default_rng(seed), np.hstack(statistics)
    segments = len(matrix)
    sums = []
    for size in _batches(count, segments):
        draws = generator.integers(segments, size=(size, segments))
        sums.append(np.array([np.bincount(row, minlength=segments) for row in draws]) @ matrix)
    return np.hsplit(np.vstack(sums), len(statistics))


def _mean_and_margin(scores: Array) -> tuple[float, float]:
    """The mean, and half the width of the middle 95%."""
    ordered, tail = np.sort(scores), len(scores) // 40
    return float(ordered.mean()), float(ordered[-1 - tail] - ordered[tail]) / 2


def paired_bootstrap(
    metric: Metric[Any], statistics: Sequence[Array], count: int, seed: int | None
) -> list[Result]:
    """Test each system against the first by bootstrap, and give a result for every system."""
    scores = [metric.score_of(rows.sum(axis=0)).score for rows in statistics]
    resampled = list(map(metric.resampled_scores, _bootstrap_sums(statistics, count, seed)))
    results = [Result(scores[0], None, *_mean_and_margin(resampled[0]))]
    for rows, score, samples in zip(statistics[1:], scores[1:], resampled[1:], strict=True):
        gaps = np.abs(samples - resampled[0])
        p = _p_value(gaps - gaps.mean(), abs(score - scores[0]), rows - statistics[0])
        results.append(Result(score, p, *_mean_and_margin(samples)))
    return results


def paired_randomisation(
    metric: Metric[Any], statistics: Sequence[Array], count: int, seed: int | None
) -> list[Result]:
    """Test each system against the first by randomisation, and give a result for every system."""
    generator, reduce = np.random.default_rng(seed), metric.core.reduce
    baseline, *totals = (rows.sum(axis=0) for rows in statistics)
    changes = [statistics[0] - rows for rows in statistics[1:]]
    matrix = np.hstack(changes)
    swapped = np.vstack(
        [
            generator.integers(2, size=(size, len(matrix)), dtype=bool) @ matrix
            for size in _batches(count, len(matrix))
        ]
    )
    results = [Result(metric.score_of(baseline).score)]
    for total, change, moved in zip(totals, changes, np.hsplit(swapped, len(totals)), strict=True):
        gaps = np.abs(reduce(total + moved) - reduce(baseline - moved))
        observed = float(abs(reduce(total) - reduce(baseline)))
        results.append(Result(metric.score_of(total).score, _p_value(gaps, observed, change)))
    return results


def _batches(count: int, segments: int) -> Iterator[int]:
    # NumPy draws booleans 32 at a time, so only such batches continue one stream.
    step = 32 * max(1, _DRAWS_AT_ONCE // (32 * segments))
    return (min(step, count - done) for done in range(0, count, step))


def _p_value(gaps: Array, observed: float, changes: Array) -> float:
    """The p-value of an observed difference among the resampled ones.

    sacreBLEU counts no ties, which would make a system differ significantly from its copy.
    """
    if not changes.any():
        return 1.0
    p, with_ties = (
        (int(n.sum()) + 1) / (len(gaps) + 1) for n in (gaps > observed, gaps >= observed)
    )
    if p <= 0.05 < with_ties:
        warn(
            f"p = {p:.4f} is significant only because sacreBLEU's test ignores ties; with them it "
            f"is {with_ties:.4f}. mtgauge compare counts them."
        )
    return p
