"""Classifying each word after Hjerson (Popović 2011).

A word alignment says where the errors are, the words as a bag say which are real, and base forms
say which of those are only inflections.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mtgauge.feedback import progress
from mtgauge.text.levenshtein import edit_letters

CORRECT = "."
LETTERS = {"inflection": "i", "reordering": "r", "missing": "m", "extra": "e", "lexical": "l"}

_SWAPPED = str.maketrans("ID", "DI")
_REFERENCE_CLASSES = {"=": CORRECT, "S": LETTERS["lexical"], "D": LETTERS["missing"]}
_OUTPUT_CLASSES = {"=": CORRECT, "S": LETTERS["lexical"], "I": LETTERS["extra"]}


class Words(NamedTuple):
    forms: tuple[str, ...]
    lemmas: tuple[str, ...]


class Labels(NamedTuple):
    """A letter for each word of one side, and the words that the other side lacks altogether.

    Reordering overrides a word's other class in `shown`. The original's totals count both, so
    `counted` keeps the class that was overridden.
    """

    shown: str
    counted: str
    unmatched: Sequence[int]

    def of_class(self, name: str) -> str:
        """The letters in which that class is counted."""
        return self.shown if name == "reordering" else self.counted


class SegmentErrors(NamedTuple):
    """The labels against the reference, by its position, with the lowest word error rate."""

    reference: int
    in_reference: Labels
    in_output: Labels

    def letters(self, name: str) -> str:
        """Extra words are counted in the output, all other classes in the reference."""
        return (self.in_output if name == "extra" else self.in_reference).of_class(name)


def classify_all(
    words: Mapping[str, Sequence[Words]], goals: Sequence[Sequence[Words | None]]
) -> dict[str, list[SegmentErrors]]:
    labels: dict[str, list[SegmentErrors]] = {name: [] for name in words}
    for at, references in enumerate(zip(*goals, strict=True)):
        distinct = {column[at] for column in words.values()}
        classified = {output: classify(output, references) for output in distinct}
        for name, column in words.items():
            labels[name].append(classified[column[at]])
        progress("Classifying", at + 1, len(goals[0]))
    return labels


def classify(output: Words, references: Sequence[Words | None]) -> SegmentErrors:
    alignments = {
        n: (reference, _align(output, reference))
        for n, reference in enumerate(references)
        if reference is not None
    }
    best = min(alignments, key=lambda n: _error_rate(*alignments[n]))
    reference, steps = alignments[best]
    reference_side = _Side(reference, steps.replace("I", ""), output)
    output_side = _Side(output, steps.replace("D", ""), reference)
    return SegmentErrors(
        best,
        reference_side.labels(output_side, _REFERENCE_CLASSES),
        output_side.labels(reference_side, _OUTPUT_CLASSES),
    )


def _align(output: Words, reference: Words) -> str:
    """Hjerson prefers a deletion to an insertion, the reverse of WER here: so the sides swap."""
    return edit_letters(reference.forms, output.forms).translate(_SWAPPED)


def _error_rate(reference: Words, steps: str) -> float:
    return (len(steps) - steps.count("=")) / max(len(reference.forms), 1e-9)


class _Side:
    def __init__(self, words: Words, steps: str, other: Words) -> None:
        self.words = words
        self.steps = steps
        self.unmatched = _left_over(words.forms, range(len(steps)), other.forms)
        self.misaligned = [at for at, step in enumerate(steps) if step != "="]

    def labels(self, other: "_Side", classes: dict[str, str]) -> Labels:
        letters = [CORRECT] * len(self.steps)
        if not self.misaligned:
            return Labels("".join(letters), "".join(letters), [])
        for at in self.unmatched:
            letters[at] = LETTERS["inflection"]
        spare_lemmas = [other.words.lemmas[at] for at in other.unmatched]
        for at in _left_over(self.words.lemmas, self.unmatched, spare_lemmas):
            letters[at] = classes[self.steps[at]]
        counted = "".join(letters)
        spare_forms = [other.words.forms[at] for at in other.misaligned]
        stranded = _left_over(self.words.forms, self.misaligned, spare_forms)
        for at in set(self.misaligned).difference(stranded):
            letters[at] = LETTERS["reordering"]
        return Labels("".join(letters), counted, self.unmatched)


def _left_over(words: Sequence[str], positions: Sequence[int], supply: Sequence[str]) -> list[int]:
    """From left to right each word uses up an equal one of `supply`. These found none."""
    stock: dict[str, int] = {}
    for word in supply:  # for a sentence, quicker than a Counter's constructor
        stock[word] = stock.get(word, 0) + 1
    left_over = []
    for at in positions:
        if stock.get(word := words[at]):
            stock[word] -= 1
        else:
            left_over.append(at)
    return left_over
