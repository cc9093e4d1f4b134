"""The n-grams that one system gets right and another does not."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.analysis.results import Analysis

Integers = NDArray[np.int64]

_LONGEST = 3
_FEWEST_WINS = 2


class NgramLead(NamedTuple):
    """How often each system matches an n-gram, and the segments where the first does more often."""

    words: tuple[str, ...]
    matches: int
    other_matches: int
    segments: Sequence[int]


class NgramMatches:
    """Each system's matches of each reference n-gram in each segment, clipped as in BLEU.

    An entry is a pair of an n-gram and a segment, as the number `ngram * segments + segment`.
    """

    def __init__(self, analysis: Analysis) -> None:
        columns = [*analysis.reference_words, *(s.words for s in analysis.systems.values())]
        references, self._segments = len(analysis.reference_words), len(analysis.corpus)
        # All texts in one row, with "" after each segment.
        rows = [(*(words.forms if words else ()), "") for column in columns for words in column]
        self._words = list(chain.from_iterable(rows))
        row_of_word = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        ngrams, starts, self._examples = _number_ngrams(self._words)
        column, segment = np.divmod(row_of_word[starts], self._segments)
        entries = ngrams * self._segments + segment

        self._entries = np.unique(entries[column < references], return_counts=True)[0]
        at = np.searchsorted(self._entries, entries)
        is_in_references = np.append(self._entries, -1)[at] == entries
        cells = (column * len(self._entries) + at)[is_in_references]
        counts = np.bincount(cells, minlength=len(columns) * len(self._entries))
        counts = counts.reshape(len(columns), len(self._entries))
        clipped = np.minimum(counts[references:], counts[:references].max(axis=0))
        self._matches = dict(zip(analysis.systems, clipped, strict=True))
        self._ngrams = self._entries // self._segments
        self._totals = {name: np.bincount(self._ngrams, m) for name, m in self._matches.items()}

    def leads(self, system: str, other: str, most: int) -> list[NgramLead]:
        """The n-grams with the highest share of the two systems' matches, smoothed by adding 1."""
        ours, theirs = self._totals[system], self._totals[other]
        [candidates] = np.nonzero(ours - theirs >= _FEWEST_WINS)
        share = (ours[candidates] + 1) / (ours[candidates] + theirs[candidates] + 2)
        leads: list[NgramLead] = []
        for ngram in candidates[np.argsort(-share, kind="stable")[: 5 * most]].tolist():
            part = slice(*np.searchsorted(self._ngrams, [ngram, ngram + 1]))
            wins = self._entries[part][self._matches[system][part] > self._matches[other][part]]
            segments = (wins % self._segments).tolist()
            # One phrase has many overlapping n-grams; the first stands for them all.
            if not any(lead.segments == segments for lead in leads):
                words = tuple(self._words[slice(*self._examples[ngram])])
                leads.append(NgramLead(words, int(ours[ngram]), int(theirs[ngram]), segments))
        return leads[:most]


def _number_ngrams(words: Sequence[str]) -> tuple[Integers, Integers, Integers]:
    """For each n-gram that crosses no "", its number and its start; and for each number, the
    start and end of an example."""
    vocabulary = {word: number for number, word in enumerate(dict.fromkeys(["", *words]))}
    symbols = np.fromiter(map(vocabulary.__getitem__, words), np.int64, len(words))
    starts, prefixes = np.arange(len(words)), np.zeros(len(words), dtype=np.int64)
    all_numbers, all_starts, examples, taken = [], [], [], 0
    for order in range(1, _LONGEST + 1):
        last = symbols[starts + order - 1]
        keys = (prefixes * len(vocabulary) + last)[last > 0]
        starts = starts[last > 0]
        distinct, prefixes = np.unique(keys, return_inverse=True)
        example = np.empty(len(distinct), dtype=np.int64)
        example[prefixes] = starts
        all_numbers.append(taken + prefixes)
        all_starts.append(starts)
        examples.append(np.column_stack([example, example + order]))
        taken += len(distinct)
    return np.concatenate(all_numbers), np.concatenate(all_starts), np.concatenate(examples)
