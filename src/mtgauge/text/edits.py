"""The edits that turn a hypothesis into a reference."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from mtgauge import _core

Kind: TypeAlias = Literal["match", "substitution", "insertion", "deletion"]

_KINDS: dict[str, Kind] = {"=": "match", "S": "substitution", "I": "insertion", "D": "deletion"}


class Shift(NamedTuple):
    """A block of hypothesis words that moves.

    `words` are their positions in the hypothesis as given. `start` and `destination` are where the
    block begins before and after the move, once the earlier shifts have been made.
    """

    words: tuple[int, ...]
    start: int
    destination: int


class Step(NamedTuple):
    """A column of the alignment, with positions in the hypothesis as given and in the reference.

    An insertion is an extra hypothesis word; a deletion is a reference word that is missing.
    """

    kind: Kind
    hypothesis: int | None
    reference: int | None


@dataclass(frozen=True)
class EditScript:
    """The words of both sides; the shifts in the order made; then the steps, in reference order."""

    hypothesis: Sequence[str]
    reference: Sequence[str]
    shifts: Sequence[Shift]
    steps: Sequence[Step]

    @classmethod
    def from_letters(
        cls,
        hypothesis: Sequence[str],
        reference: Sequence[str],
        moves: Sequence[tuple[int, int, int]],
        letters: str,
    ) -> Self:
        """Make the script from a kernel's moves (start, length, destination) and letters `=SID`."""
        order = list(range(len(hypothesis)))
        shifts = []
        for start, length, destination in moves:
            block = order[start : start + length]
            del order[start : start + length]
            order[destination:destination] = block
            shifts.append(Shift(tuple(block), start, destination))
        outputs, goals = iter(order), iter(range(len(reference)))
        steps = [
            Step(
                _KINDS[letter],
                None if letter == "D" else next(outputs),
                None if letter == "I" else next(goals),
            )
            for letter in letters
        ]
        return cls(hypothesis, reference, shifts, steps)

    def count(self, kind: Kind) -> int:
        return sum(step.kind == kind for step in self.steps)

    @property
    def edits(self) -> int:
        return len(self.shifts) + len(self.steps) - self.count("match")


# Levenshtein alignments. The distance is unique, but the alignment seldom is.

Cell = tuple[int, int]


def edit_letters(hypothesis: Sequence[str], reference: Sequence[str]) -> str:
    return _core.levenshtein_edits(*_number_words(hypothesis, reference))


def edit_script(hypothesis: Sequence[str], reference: Sequence[str]) -> EditScript:
    """Give the alignment whose edits WER counts."""
    return EditScript.from_letters(hypothesis, reference, [], edit_letters(hypothesis, reference))


class OptimalAlignments:
    """All alignments with the fewest edits, beginning with `edit_script`'s. It keeps the table."""

    def __init__(self, hypothesis: Sequence[str], reference: Sequence[str]) -> None:
        self._hypothesis, self._reference = hypothesis, reference
        ours, theirs = map(np.array, _number_words(hypothesis, reference))
        columns = np.arange(len(reference) + 1)
        table = np.empty((len(hypothesis) + 1, len(columns)), dtype=np.int32)
        table[0] = columns
        for i, word in enumerate(ours):
            row = table[i] + 1
            row[1:] = np.minimum(row[1:], table[i, :-1] + (theirs != word))
            table[i + 1] = np.minimum.accumulate(row - columns) + columns
        self._cost = table.item

    def count(self) -> int:
        """Count the alignments without listing them, as there may be far too many."""
        ways = Counter({len(self._reference): 1})  # from the end to each column of this row
        for i in range(len(self._hypothesis), 0, -1):
            above: Counter[int] = Counter()
            j = max(ways)
            while ways:
                if reaching := ways.pop(j, 0):
                    for _, (row, column) in self._steps_into((i, j)):
                        (ways if row == i else above)[column] += reaching
                j -= 1
            ways = above
        return ways.total()

    def __iter__(self) -> Iterator[EditScript]:
        unfinished = [("", (len(self._hypothesis), len(self._reference)))]
        while unfinished:
            letters, cell = unfinished.pop()
            if cell == (0, 0):
                yield EditScript.from_letters(self._hypothesis, self._reference, [], letters)
            unfinished += [(step + letters, c) for step, c in reversed([*self._steps_into(cell)])]

    def _steps_into(self, cell: Cell) -> Iterator[tuple[str, Cell]]:
        """Yield the last steps of the cheapest ways to a cell, and where each comes from."""
        (i, j), cost = cell, self._cost(*cell)
        if i and j:
            differ = self._hypothesis[i - 1] != self._reference[j - 1]
            if self._cost(i - 1, j - 1) + differ == cost:
                yield "S" if differ else "=", (i - 1, j - 1)
        if i and self._cost(i - 1, j) < cost:
            yield "I", (i - 1, j)
        if j and self._cost(i, j - 1) < cost:
            yield "D", (i, j - 1)


def _number_words(
    hypothesis: Sequence[str], reference: Sequence[str]
) -> tuple[list[int], list[int]]:
    numbers = {word: n for n, word in enumerate({*hypothesis, *reference})}
    return [numbers[word] for word in hypothesis], [numbers[word] for word in reference]
