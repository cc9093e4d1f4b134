"""WordNet with the pointers between its synsets, as wndb(5) describes them."""

from collections.abc import Collection

from mtgauge import _core
from mtgauge.exceptions import InputError
from mtgauge.formats.resources import remembered
from mtgauge.formats.wordnet import FILES, WordNet

_HYPERNYMS = ("@", "@i")


class WordNetGraph(WordNet):
    """A sense is the letter of its part of speech and its synset's number."""

    def __init__(self, place: str) -> None:
        super().__init__(place)
        self._hypernyms: dict[str, list[str]] = {}
        self._ancestors: dict[str, dict[str, int]] = {}

    def first_sense(self, lemma: str, letter: str) -> str | None:
        return next(iter(self._listed(lemma, letter).split()), None)

    def related(self, sense: str, symbols: Collection[str]) -> list[str]:
        """The senses that this one points to with one of the `symbols`."""
        file = FILES[sense[0]]
        fields = _core.sorted_lines(self._synsets[file], sense[1:]).split(" ")
        try:
            start = 5 + 2 * int(fields[3], 16)
            pointers = [fields[start + 4 * n :][:3] for n in range(int(fields[start - 1]))]
            return [part.replace("s", "a") + to for kind, to, part in pointers if kind in symbols]
        except (IndexError, ValueError):
            raise InputError(
                f"{self.place}: the synset {sense[1:]} of data.{file} is missing or damaged. "
                "Name a whole copy of WordNet, or run: mtgauge wordnet fetch"
            ) from None

    def depth(self, sense: str) -> int:
        """The number of synsets from this one to its furthest ancestor, both included."""
        return 1 + max(self.ancestors(sense).values())

    def ancestors(self, sense: str) -> dict[str, int]:
        """The sense itself and its hypernyms at any remove, with the fewest steps to each."""
        if sense in self._ancestors:
            return self._ancestors[sense]
        steps, queue = {sense: 0}, [sense]
        for lower in queue:
            if lower not in self._hypernyms:
                self._hypernyms[lower] = self.related(lower, _HYPERNYMS)
            for higher in self._hypernyms[lower]:
                if higher not in steps:
                    steps[higher] = steps[lower] + 1
                    queue.append(higher)
        self._ancestors[sense] = steps
        return steps


read_wordnet_graph = remembered(WordNetGraph)
