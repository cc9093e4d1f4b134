"""Translation and reordering probabilities, as relative frequencies in aligned text."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from mtgauge.formats.phrase_table import Links, Phrase, phrase_line
from mtgauge.smt.extraction import SentencePair, extract

_NULL = ""  # what a word without a link is the translation of
_SMOOTHING = 0.5  # added to the count of each orientation, as in Moses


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
    """What the sentence pairs so far say of words and of phrases."""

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
        """With p(f|e), lex(f|e), p(e|f) and lex(e|f), the commonest links, and the counts."""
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
