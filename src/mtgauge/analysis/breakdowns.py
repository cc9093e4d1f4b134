"""Where systems differ: in which groups of segments, and with which words and n-grams."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.analysis.results import Analysis
from mtgauge.scores import Scores
from mtgauge.text.scripts import WITHOUT_SPACES

_LENGTH_EDGES = [1, 10, 20, 30, 50, 80]
_FREQUENCY_EDGES = [1, 2, 5, 10, 100, 1000]

_LONGEST = 3
_FEWEST_WINS = 2


class Grouping(NamedTuple):
    """A label for each segment, and the positions under each label, in the order to show them."""

    labels: Sequence[str]
    members: Mapping[str, Sequence[int]]


class WordAccuracy(NamedTuple):
    """Of some reference words: how many there are, and by segment those that the output lacks."""

    words: int
    lacking: Mapping[int, Sequence[int]]

    @property
    def missed(self) -> int:
        return sum(map(len, self.lacking.values()))

    @property
    def accuracy(self) -> float | None:
        return 100 * (1 - self.missed / self.words) if self.words else None


def groupings(analysis: Analysis) -> dict[str, Grouping]:
    """Group the segments by domain, document and length, as far as those are known."""
    corpus = analysis.corpus
    labelled = {"domain": corpus.domains, "document": corpus.documents}
    result = {kind: _group(labels, labels) for kind, labels in labelled.items() if labels}
    if corpus.sources is not None:
        unspaced = analysis.setting.source_language in WITHOUT_SPACES
        lengths = [len(text if unspaced else text.split()) for text in corpus.sources]
        kind = f"source length in {'characters' if unspaced else 'words'}"
    elif corpus.references:
        rows = zip(*analysis.reference_words, strict=True)
        lengths = [len(next(filter(None, row)).forms) for row in rows]
        kind = "reference length in words"
    else:
        return result
    names = _band_names(_LENGTH_EDGES)
    result[kind] = _group([names[band] for band in _bands(lengths, _LENGTH_EDGES)], names)
    return result


def word_accuracy(analysis: Analysis) -> dict[str, dict[str, WordAccuracy]]:
    """Measure word accuracy, by how often a word is in the references and then by system.

    Each segment counts against the reference that is closest to the system's output.
    """
    references = analysis.reference_words
    counts = Counter(w for column in references for words in column if words for w in words.forms)
    per_reference = [-(-count // len(references)) for count in counts.values()]
    band_of = dict(zip(counts, _bands(per_reference, _FREQUENCY_EDGES), strict=True))
    bands = [[bytes(map(band_of.__getitem__, w.forms if w else ())) for w in c] for c in references]
    names = _band_names(_FREQUENCY_EDGES)
    result: dict[str, dict[str, WordAccuracy]] = {names[b]: {} for b in sorted({*band_of.values()})}
    for system, found in analysis.systems.items():
        chosen = [bands[labels.reference][at] for at, labels in enumerate(found.labels)]
        lacking: list[dict[int, list[int]]] = [{} for _ in names]
        for at, labels in enumerate(found.labels):
            for word in labels.in_reference.unmatched:
                lacking[chosen[at][word]].setdefault(at, []).append(word)
        all_words = b"".join(chosen)
        for band, name in enumerate(names):
            if name in result:
                result[name][system] = WordAccuracy(all_words.count(band), lacking[band])
    return result


def largest_leads(a: Scores, b: Scores, most: int) -> list[int]:
    """The positions of the segments where `a` is farthest ahead of `b`, the farthest first."""
    lead = a.reduction.segment_scores(a.rows) - b.reduction.segment_scores(b.rows)
    lead = np.nan_to_num(lead if a.reduction.higher_is_better else -lead)
    return [at for at in np.argsort(-lead, kind="stable")[:most].tolist() if lead[at] > 0]


def _group(labels: Sequence[str], order: Sequence[str]) -> Grouping:
    members: dict[str, list[int]] = {label: [] for label in order}
    for at, label in enumerate(labels):
        members[label].append(at)
    return Grouping(labels, {label: found for label, found in members.items() if found})


def _bands(values: Sequence[int], edges: Sequence[int]) -> list[int]:
    bands: list[int] = np.searchsorted(edges[1:], values, side="right").tolist()
    return bands


def _band_names(edges: Sequence[int]) -> list[str]:
    names = [str(low) if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(edges)]
    return [*names, f"{edges[-1]} or more"]


Integers = NDArray[np.int64]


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
