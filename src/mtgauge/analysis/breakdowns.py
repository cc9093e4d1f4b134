"""Where systems differ: in which groups of segments, and with which words and n-grams."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtgauge.analysis.results import Analysis
from mtgauge.analysis.word_errors import Words
from mtgauge.scores import Scores
from mtgauge.text.scripts import WITHOUT_SPACES

_LENGTH_EDGES = [1, 10, 20, 30, 50, 80]
_FREQUENCY_EDGES = [1, 2, 5, 10, 100, 1000]

_LONGEST = 3
_FEWEST_WINS = 2
_FEWEST_TO_TEST = 10  # segments; even a win in each of fewer has a chance above 1 in 500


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
    """List the segments in which `a` is farthest ahead of `b`, the farthest first."""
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
_Column = Sequence[Words | None]


class NgramLead(NamedTuple):
    """How often each system matches an n-gram, and the segments where the first does more often.

    `gains` are the first's matches less the other's, in each segment that it is `found_in`.
    """

    words: tuple[str, ...]
    matches: int
    other_matches: int
    segments: Sequence[int]
    found_in: Integers
    gains: Integers


class NgramMatches:
    """Each system's matches of each reference n-gram in each segment, clipped as in BLEU.

    An entry is a pair of an n-gram and a segment, as the number `ngram * segments + segment`.
    `testable` counts the n-grams that stand in enough segments for a significant difference.
    """

    def __init__(self, analysis: Analysis) -> None:
        self._segments = len(analysis.corpus)
        self._numbering = numbering = _NgramNumbering(analysis.reference_words)
        # One column at a time, as the n-grams of all would take most of a report's memory.
        in_references = list(map(numbering.entries, analysis.reference_words))
        self._entries = np.unique(np.concatenate(in_references), return_counts=True)[0]
        most = np.max(list(map(self._count, in_references)), axis=0)
        self._matches = {
            name: np.minimum(self._count(numbering.entries(system.words)), most)
            for name, system in analysis.systems.items()
        }
        self._ngrams = self._entries // self._segments
        self._totals = {name: np.bincount(self._ngrams, m) for name, m in self._matches.items()}
        self.testable = max(1, int(np.count_nonzero(np.bincount(self._ngrams) >= _FEWEST_TO_TEST)))

    def _count(self, entries: Integers) -> NDArray[np.int16]:
        at, is_known = _look_up(self._entries, np.sort(entries))
        return np.bincount(at[is_known], minlength=len(self._entries)).astype(np.int16)

    def leads(self, system: str, other: str, most: int) -> list[NgramLead]:
        """List the n-grams of which `system` has the highest share of matches, smoothed by 1."""
        ours, theirs = self._totals[system], self._totals[other]
        [candidates] = np.nonzero(ours - theirs >= _FEWEST_WINS)
        share = (ours[candidates] + 1) / (ours[candidates] + theirs[candidates] + 2)
        leads: list[NgramLead] = []
        for ngram in candidates[np.argsort(-share, kind="stable")[: 5 * most]].tolist():
            part = slice(*np.searchsorted(self._ngrams, [ngram, ngram + 1]))
            found_in = self._entries[part] % self._segments
            gains = (self._matches[system][part] - self._matches[other][part]).astype(np.int64)
            segments = found_in[gains > 0].tolist()
            # One phrase has many overlapping n-grams; the first stands for them all.
            if not any(lead.segments == segments for lead in leads):
                counts = int(ours[ngram]), int(theirs[ngram])
                words = self._numbering.words(ngram)
                leads.append(NgramLead(words, *counts, segments, found_in, gains))
        return leads[:most]


class _NgramNumbering:
    """Numbers for the references' n-grams, the shortest first.

    An n-gram's key is `prefix * len(vocabulary) + last word`, where the prefix is the position of
    the rest among the keys of its own order.
    """

    def __init__(self, references: Sequence[_Column]) -> None:
        forms = (words.forms for column in references for words in column if words)
        self._vocabulary = list(dict.fromkeys(chain([""], chain.from_iterable(forms))))
        self._symbols = {word: number for number, word in enumerate(self._vocabulary)}
        self._keys: list[Integers] = []
        self.entries(list(chain.from_iterable(references)))

    def entries(self, column: _Column) -> Integers:
        """Give an entry for each known n-gram of a column. The first call learns them."""
        rows = [(*(words.forms if words else ()), "") for words in column]
        # 0 ends a segment, and stands for each word that no reference has.
        symbols = np.fromiter(
            map(self._symbols.get, chain.from_iterable(rows), repeat(0)), np.int64
        )
        segments = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        starts, prefixes = np.arange(len(symbols)), np.zeros(len(symbols), dtype=np.int64)
        entries, taken = [], 0
        for order in range(_LONGEST):
            last = symbols[starts + order]
            starts, keys = starts[last > 0], (prefixes * len(self._vocabulary) + last)[last > 0]
            if order == len(self._keys):
                self._keys.append(np.unique(keys, return_counts=True)[0])
            prefixes, is_known = _look_up(self._keys[order], keys)
            starts, prefixes = starts[is_known], prefixes[is_known]
            entries.append((taken + prefixes) * len(rows) + segments[starts])
            taken += len(self._keys[order])
        return np.concatenate(entries)

    def words(self, ngram: int) -> tuple[str, ...]:
        order = 0
        while ngram >= len(self._keys[order]):
            ngram, order = ngram - len(self._keys[order]), order + 1
        words = []
        for keys in self._keys[order::-1]:
            ngram, last = divmod(int(keys[ngram]), len(self._vocabulary))
            words.append(self._vocabulary[last])
        return tuple(reversed(words))


def _look_up(ordered: Integers, wanted: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """Give the position of each number in a sorted array, and whether it is there."""
    at = np.searchsorted(ordered, wanted)
    return at, np.append(ordered, -1)[at] == wanted
