"""Extracting phrase pairs from aligned text, and estimating their probabilities."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from mtgauge.smt.phrase_table import Phrase, phrase_line
from mtgauge.text.word_alignments import Links

# The phrase pairs that agree with a word alignment (Koehn, Och and Marcu 2003).

MONOTONE, SWAP, DISCONTINUOUS = range(3)

_NULL = ""  # what a word without a link is the translation of
_SMOOTHING = 0.5  # added to the count of each orientation, as in Moses


class SentencePair(NamedTuple):
    source: Phrase
    target: Phrase
    links: Links


class Occurrence(NamedTuple):
    """One phrase pair in one sentence, with its orientations towards its neighbours.

    `links` count from the phrases' starts.
    """

    source: Phrase
    target: Phrase
    links: Links
    backward: int
    forward: int


def extract(pair: SentencePair, longest: int) -> Iterator[Occurrence]:
    """Yield each pair of up to `longest` words a side that has a link, and none that leaves it."""
    source, target, links = pair
    partners: list[list[int]] = [[] for _ in source]
    for i, j in links:
        partners[i].append(j)
    linked = {j for _, j in links}
    points = {*links, (-1, -1), (len(source), len(target))}  # the sentences' ends are aligned too
    for start in range(len(source)):
        inside: list[tuple[int, int]] = []
        for end in range(start + 1, min(start + longest, len(source)) + 1):
            inside += [(end - 1, j) for j in partners[end - 1]]
            if not inside:
                continue
            first, last = min(j for _, j in inside), max(j for _, j in inside)
            if last - first >= longest or sum(first <= j <= last for _, j in links) > len(inside):
                continue
            for left, right in _widen(first, last + 1, linked, len(target), longest):
                yield Occurrence(
                    source[start:end],
                    target[left:right],
                    tuple((i - start, j - left) for i, j in inside),
                    _orientation((start - 1, left - 1) in points, (end, left - 1) in points),
                    _orientation((end, right) in points, (start - 1, right) in points),
                )


def _widen(
    start: int, end: int, linked: Set[int], length: int, longest: int
) -> Iterator[tuple[int, int]]:
    """The span, and each that adds only words without a link to it."""
    for left in range(start, max(end - longest, 0) - 1, -1):
        if left < start and left in linked:
            return
        for right in range(end, min(left + longest, length) + 1):
            if right > end and right - 1 in linked:
                break
            yield left, right


def _orientation(continues: bool, turns_back: bool) -> int:
    """A phrase's orientation, by the links at its corners beside the neighbouring target word."""
    return DISCONTINUOUS if continues == turns_back else MONOTONE if continues else SWAP


class Lexicon:
    """The probability of a word, given a word on the other side."""

    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._totals: Counter[str] = Counter()

    def add(self, pairs: Iterable[tuple[str, str]]) -> None:
        for given, word in pairs:
            self._pairs[given, word] += 1
            self._totals[given] += 1

    def probability(self, given: str, word: str) -> float:
        return self._pairs[given, word] / self._totals[given]

    def weight(self, given: Phrase, words: Phrase, links: Iterable[tuple[int, int]]) -> float:
        """The product over the `words` of their mean probability, given their partners."""
        partners: list[list[str]] = [[] for _ in words]
        for i, j in links:
            partners[j].append(given[i])
        return math.prod(
            sum(self.probability(other, word) for other in others or [_NULL]) / max(len(others), 1)
            for word, others in zip(words, partners, strict=True)
        )

    def lines(self) -> Iterator[str]:
        for given, word in sorted(self._pairs):
            yield f"{word or 'NULL'} {given or 'NULL'} {self.probability(given, word):.7g}"


class Counts:
    """The counts of word pairs and phrase pairs in the sentence pairs that have been added."""

    def __init__(self, longest: int) -> None:
        self._longest = longest
        self.direct, self.inverse = Lexicon(), Lexicon()  # of the target, and of the source
        self._links: defaultdict[tuple[Phrase, Phrase], dict[Links, int]] = defaultdict(dict)
        self._turns: defaultdict[tuple[Phrase, Phrase], list[int]] = defaultdict(lambda: [0] * 6)
        self._sources: Counter[Phrase] = Counter()
        self._targets: Counter[Phrase] = Counter()

    def __len__(self) -> int:
        """The number of distinct phrase pairs."""
        return len(self._links)

    def add(self, pair: SentencePair) -> None:
        linked_source, linked_target = ({link[side] for link in pair.links} for side in (0, 1))
        words = [(pair.source[i], pair.target[j]) for i, j in pair.links]
        words += [(word, _NULL) for i, word in enumerate(pair.source) if i not in linked_source]
        words += [(_NULL, word) for j, word in enumerate(pair.target) if j not in linked_target]
        self.direct.add(words)
        self.inverse.add((target, source) for source, target in words)
        for source, target, links, backward, forward in extract(pair, self._longest):
            seen, turns = self._links[source, target], self._turns[source, target]
            seen[links] = seen.get(links, 0) + 1
            turns[backward] += 1
            turns[3 + forward] += 1
            self._sources[source] += 1
            self._targets[target] += 1

    def phrase_lines(self) -> Iterator[str]:
        """Yield the phrase table's lines.

        Each has p(f|e), lex(f|e), p(e|f) and lex(e|f), the commonest links, and the counts.
        """
        for (source, target), seen in sorted(self._links.items()):
            count, links = sum(seen.values()), max(seen, key=seen.__getitem__)
            probabilities = (
                count / self._targets[target],
                self.inverse.weight(target, source, ((j, i) for i, j in links)),
                count / self._sources[source],
                self.direct.weight(source, target, links),
            )
            counts = f"{self._targets[target]} {self._sources[source]} {count}"
            written = " ".join(f"{i}-{j}" for i, j in links)
            yield phrase_line(source, target, probabilities, written, counts)

    def reordering_lines(self) -> Iterator[str]:
        for (source, target), turns in sorted(self._turns.items()):
            total = sum(turns[:3]) + 3 * _SMOOTHING
            yield phrase_line(source, target, ((count + _SMOOTHING) / total for count in turns))
