"""The edits that turn a hypothesis into a reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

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
        """From a kernel's moves (start, length, destination) and its letters of `=SID`."""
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
