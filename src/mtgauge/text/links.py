"""Words and phrases of a hypothesis that may stand for different ones of a reference."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

STAGES = ("exact", "stem", "synonym", "paraphrase")
EXACT, STEM, SYNONYM, PARAPHRASE = range(len(STAGES))

Link: TypeAlias = tuple[int, int, int, int, int]
"""The start and length in the reference, the same in the hypothesis, and the stage."""
Phrase: TypeAlias = tuple[str, ...]
Paraphrases: TypeAlias = Mapping[Phrase, Mapping[Phrase, float]]
"""For each phrase, its paraphrases with their probabilities."""


def places_of(words: Sequence[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for position, word in enumerate(words):
        places.setdefault(word, []).append(position)
    return places


class PhraseMatcher:
    def __init__(self, paraphrases: Paraphrases) -> None:
        self.paraphrases = paraphrases
        self._longest = max(
            (len(p) for phrase, others in paraphrases.items() for p in (phrase, *others)), default=0
        )

    def links(
        self, hypothesis: Sequence[str], reference: Sequence[str]
    ) -> Iterator[tuple[Link, float]]:
        """Yield the links with probabilities, in Meteor's order: from the reference, then to it."""
        ours, theirs = self.phrases(hypothesis), self.phrases(reference)
        for j, goal, i, phrase, probability in self._pairs(theirs, ours):
            yield (j, len(goal), i, len(phrase), PARAPHRASE), probability
        for i, phrase, j, goal, probability in self._pairs(ours, theirs):
            yield (j, len(goal), i, len(phrase), PARAPHRASE), probability

    def phrases(self, words: Sequence[str]) -> list[tuple[int, Phrase]]:
        """List the phrases that are short enough to be in the table, each with its start."""
        row = tuple(words)
        return [
            (start, row[start:end])
            for start in range(len(row))
            for end in range(start + 1, min(len(row), start + self._longest) + 1)
        ]

    def _pairs(
        self, sources: list[tuple[int, Phrase]], targets: list[tuple[int, Phrase]]
    ) -> Iterator[tuple[int, Phrase, int, Phrase, float]]:
        places = defaultdict(list)
        for place, phrase in targets:
            places[phrase].append(place)
        for start, phrase in sources:
            if (others := self.paraphrases.get(phrase)) is not None:
                for other in filter(places.__contains__, others):
                    for place in places[other]:
                        yield start, phrase, place, other, others[other]
