"""Where the differences between systems lie: in which segments, and with which words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtgauge.analysis.results import Analysis
from mtgauge.scores import Scores
from mtgauge.text.scripts import WITHOUT_SPACES

_LENGTH_EDGES = [1, 10, 20, 30, 50, 80]
_FREQUENCY_EDGES = [1, 2, 5, 10, 100, 1000]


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
    """By domain, document and length, as far as they are known."""
    corpus = analysis.corpus
    labelled = {"domain": corpus.domains, "document": corpus.documents}
    result = {kind: _grouped(labels, labels) for kind, labels in labelled.items() if labels}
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
    result[kind] = _grouped([names[band] for band in _bands(lengths, _LENGTH_EDGES)], names)
    return result


def word_accuracy(analysis: Analysis) -> dict[str, dict[str, WordAccuracy]]:
    """By how often a word is in the references, then by system.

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


def _grouped(labels: Sequence[str], order: Sequence[str]) -> Grouping:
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
