import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import expand_home
from mtgauge.io.lines import read_lines
from mtgauge.io.resources import digest_of_lines
from mtgauge.metric import option
from mtgauge.metrics.references import edit_rate
from mtgauge.metrics.resources import networks
from mtgauge.metrics.resources.networks import Arc
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.text.edits import EditScript, edit_letters
from mtgauge.text.language import LanguagePair

_MOST_CELLS = 20_000_000
_NO_WORD = -1

Move = tuple[int, int, int]
"""A shift's start, length and destination."""


class _Closest(NamedTuple):
    edits: int
    path: list[str]
    moves: list[Move]


@dataclass(frozen=True, kw_only=True)
class HyTER(WordMetric):
    """Word edits to the closest path of a network of equivalent translations, after HyTER.

    A row holds the fewest edits, and the length of the path that they reach: the longest, if
    several are as close. A segment's references are alternatives.
    """

    name = "hyter"
    range = (0, math.inf)
    higher_is_better = False
    citation = "after Dreyer and Marcu 2012"
    checked_against = "brute force, and WER; not the original program"

    syntax: str = option(
        "auto",
        "whether the references are networks or plain text",
        choices=("auto", "network", "plain"),
    )
    definitions: str | None = option(None, "a file of named sub-networks, for all segments")
    window: int = option(
        1, "the most words in two neighbouring blocks that one edit may exchange", between=(1, 8)
    )
    lowercase: bool = option(False, "ignore case")

    def fit(self, corpus: Corpus) -> Self:
        fitted = super().fit(corpus)
        if self.syntax == "auto":
            fitted = replace(fitted, syntax=self._syntax_of(corpus))
        if fitted.syntax == "network":  # a fault is reported now, while its segment is known
            for name, column in corpus.references.items():
                for number, text in enumerate(column, 1):
                    fitted._network(text or "", f"Reference {name}, segment {number}")
        return fitted

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        return self.syntax == "auto" and not self.definitions

    def facts(self) -> Mapping[str, object]:
        if self.definitions is None:
            return super().facts()
        lines = read_lines(str(expand_home(self.definitions)))
        return {**super().facts(), "names": digest_of_lines(lines)}

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        return self.joint_statistics([hypotheses], corpus)[0]

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        rows = np.empty((len(outputs), len(corpus), 2))
        for segment, references in enumerate(corpus.segment_references()):
            goals = list(map(self._network, references))
            for system, hypotheses in enumerate(outputs):
                edits, path, _ = self._closest(self._split(hypotheses[segment]), goals)
                rows[system, segment] = edits, len(path)
        return list(rows)

    def reduce(self, totals: Array) -> Array:
        return edit_rate(totals[..., 0], totals[..., 1])

    def edit_script(self, hypothesis: str, references: Sequence[str]) -> EditScript:
        """The edits to the closest path, which is the script's reference."""
        words = self._split(hypothesis)
        _, path, moves = self._closest(words, list(map(self._network, references)))
        reordered = list(words)
        for start, length, destination in moves:
            block = reordered[start : start + length]
            reordered[destination : start + length] = block + reordered[destination:start]
        return EditScript.from_letters(words, path, moves, edit_letters(reordered, path))

    def _syntax_of(self, corpus: Corpus) -> str:
        columns = corpus.references.values()
        if self.definitions:
            return "network"
        if any(networks.looks_like_network(text or "") for column in columns for text in column):
            warn("hyter reads the references as networks. For ordinary text, set syntax=plain.")
            return "network"
        if any("[" in text or "<" in text for column in columns for text in column if text):
            warn(
                "hyter takes the references for plain text, brackets and all, as they have no "
                "{a | b}. If they are networks, set syntax=network."
            )
        return "plain"

    def _split(self, text: str) -> list[str]:
        return self.tokenizer(text.lower() if self.lowercase else text)

    def _network(self, text: str, place: str = "A reference") -> list[Arc]:
        if self.syntax != "network":
            return [(n, n + 1, word) for n, word in enumerate(self._split(text))]
        shared = networks.read_definitions(self.definitions) if self.definitions else {}
        return networks.parse_network(text, place, shared, self._split)

    def _closest(self, words: list[str], goals: list[list[Arc]]) -> _Closest:
        numbers: dict[str | None, int] = {word: n for n, word in enumerate(words)}
        unknown, numbers[None] = len(words), _NO_WORD
        cells = (len(words) + 1) * math.comb(self.window + 2, 3) * max(map(len, goals))
        if cells > _MOST_CELLS:
            raise InputError(
                f"The segment that begins {' '.join(words)[:50]!r} and its network need {cells:,} "
                f"table cells, over the limit of {_MOST_CELLS:,} for hyter. Split the text into "
                "sentences, or narrow the window."
            )
        orders, moves = _reorderings([numbers[word] for word in words], self.window)
        found = []
        for arcs in goals:
            numbered = [(a, b, numbers.get(word, unknown), 0) for a, b, word in arcs]
            edits, ours, theirs = _core.closest_paths(orders, numbered)
            path = [word for n in theirs if (word := arcs[n][2]) is not None]
            found.append(_Closest(edits, path, [moves[n] for n in ours if n in moves]))
        return min(found, key=lambda closest: (closest.edits, -len(closest.path)))


def _reorderings(
    words: list[int], window: int
) -> tuple[list[tuple[int, int, int, int]], dict[int, Move]]:
    """The output as a lattice with a detour for each exchange, and the arcs that begin detours."""
    arcs: list[tuple[int, int, int, int]] = []
    moves = {}
    states = [0]  # after each number of words
    for end in range(1, len(words) + 1):
        state = states[-1]
        last_arcs = [(state, words[end - 1])]
        for first in range(max(0, end - window), end - 1):
            for middle in range(first + 1, end):
                *detour, last = words[middle:end] + words[first:middle]
                moves[len(arcs)] = middle, end - middle, first
                for n, word in enumerate(detour):
                    arcs.append((state if n else states[first], state + 1, word, int(n == 0)))
                    state += 1
                last_arcs.append((state, last))
        states.append(state + 1)
        arcs += [(source, states[-1], word, 0) for source, word in last_arcs]
    return arcs, moves
