"""Levenshtein alignments. The distance is unique, but the alignment seldom is."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from mtgauge import _core
from mtgauge.text.edits import EditScript

Cell = tuple[int, int]


def edit_letters(hypothesis: Sequence[str], reference: Sequence[str]) -> str:
    return _core.levenshtein_edits(*_numbered(hypothesis, reference))


def edit_script(hypothesis: Sequence[str], reference: Sequence[str]) -> EditScript:
    """The alignment whose edits WER counts."""
    return EditScript.from_letters(hypothesis, reference, [], edit_letters(hypothesis, reference))


class OptimalAlignments:
    """All alignments with the fewest edits, beginning with `edit_script`'s. It keeps the table."""

    def __init__(self, hypothesis: Sequence[str], reference: Sequence[str]) -> None:
        self._hypothesis, self._reference = hypothesis, reference
        ours, theirs = map(np.array, _numbered(hypothesis, reference))
        columns = np.arange(len(reference) + 1)
        table = np.empty((len(hypothesis) + 1, len(columns)), dtype=np.int32)
        table[0] = columns
        for i, word in enumerate(ours):
            row = table[i] + 1
            row[1:] = np.minimum(row[1:], table[i, :-1] + (theirs != word))
            table[i + 1] = np.minimum.accumulate(row - columns) + columns
        self._cost = table.item

    def count(self) -> int:
        """Without listing them, of which there may be more than atoms."""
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
        """The last steps of the cheapest ways to a cell, and where each comes from."""
        (i, j), cost = cell, self._cost(*cell)
        if i and j:
            differ = self._hypothesis[i - 1] != self._reference[j - 1]
            if self._cost(i - 1, j - 1) + differ == cost:
                yield "S" if differ else "=", (i - 1, j - 1)
        if i and self._cost(i - 1, j) < cost:
            yield "I", (i - 1, j)
        if j and self._cost(i, j - 1) < cost:
            yield "D", (i, j - 1)


def _numbered(hypothesis: Sequence[str], reference: Sequence[str]) -> tuple[list[int], list[int]]:
    numbers = {word: n for n, word in enumerate({*hypothesis, *reference})}
    return [numbers[word] for word in hypothesis], [numbers[word] for word in reference]
