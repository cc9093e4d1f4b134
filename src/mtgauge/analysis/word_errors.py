"""Splitting texts into words with base forms, and classifying each after Hjerson (Popović 2011).

A word alignment says where the errors are, the words as a bag say which are real, and base forms
say which of those are only inflections.
"""

from collections.abc import Callable, Mapping, Sequence
from sys import intern
from typing import NamedTuple

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.phrases import format_count, join_names
from mtgauge.text.base_forms import lemmatizer, stemmer
from mtgauge.text.edits import edit_letters
from mtgauge.text.scripts import WITHOUT_SPACES
from mtgauge.text.tokenizers import Tokenizer, choose_tokenizer, get_tokenizer
from mtgauge.text.unicode_forms import normalized

CORRECT = "."
LETTERS = {"inflection": "i", "reordering": "r", "missing": "m", "extra": "e", "lexical": "l"}

_SWAPPED = str.maketrans("ID", "DI")
_REFERENCE_CLASSES = {"=": CORRECT, "S": LETTERS["lexical"], "D": LETTERS["missing"]}
_OUTPUT_CLASSES = {"=": CORRECT, "S": LETTERS["lexical"], "I": LETTERS["extra"]}

LONGEST_SEGMENT = 25_000  # words; the alignment grows with the square
_UNINFLECTED = WITHOUT_SPACES | {"vi"}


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
        """Give the letters in which a class is counted."""
        return self.shown if name == "reordering" else self.counted


class SegmentErrors(NamedTuple):
    """The labels against the reference, by its position, with the lowest word error rate."""

    reference: int
    in_reference: Labels
    in_output: Labels

    def letters(self, name: str) -> str:
        """Give each word's class letter: of the output for extra words, else of the reference."""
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
    """Align the words, and return a letter for each step.

    Hjerson prefers a deletion to an insertion, the reverse of WER here, so the sides swap.
    """
    return edit_letters(reference.forms, output.forms).translate(_SWAPPED)


def _error_rate(reference: Words, steps: str) -> float:
    return (len(steps) - steps.count("=")) / max(len(reference.forms), 1e-9)


class _Side:
    def __init__(self, words: Words, steps: str, other: Words) -> None:
        self.words = words
        self.steps = steps
        self.unmatched = _find_unmatched(words.forms, range(len(steps)), other.forms)
        self.misaligned = [at for at, step in enumerate(steps) if step != "="]

    def labels(self, other: "_Side", classes: dict[str, str]) -> Labels:
        letters = [CORRECT] * len(self.steps)
        if not self.misaligned:
            return Labels("".join(letters), "".join(letters), [])
        for at in self.unmatched:
            letters[at] = LETTERS["inflection"]
        spare_lemmas = [other.words.lemmas[at] for at in other.unmatched]
        for at in _find_unmatched(self.words.lemmas, self.unmatched, spare_lemmas):
            letters[at] = classes[self.steps[at]]
        counted = "".join(letters)
        spare_forms = [other.words.forms[at] for at in other.misaligned]
        stranded = _find_unmatched(self.words.forms, self.misaligned, spare_forms)
        for at in set(self.misaligned).difference(stranded):
            letters[at] = LETTERS["reordering"]
        return Labels("".join(letters), counted, self.unmatched)


def _find_unmatched(
    words: Sequence[str], positions: Sequence[int], supply: Sequence[str]
) -> list[int]:
    """List the positions whose words find no equal in `supply`, used up from left to right."""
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


# Texts as words with base forms, from the user's files, a lemmatiser or a stemmer.


class SplitTexts(NamedTuple):
    """The words of all texts, and in `method` how they were found."""

    references: Sequence[Sequence[Words | None]]
    systems: Mapping[str, Sequence[Words]]
    method: Mapping[str, str]


NO_WORDS = SplitTexts((), {}, {})


def split_all(
    outputs: Mapping[str, Sequence[str]],
    corpus: Corpus,
    tokenize: str,
    language: str | None,
    reference_lemmas: Sequence[Sequence[str]],
    system_lemmas: Mapping[str, Sequence[str]],
) -> SplitTexts:
    tokenize = choose_tokenizer(
        "error analysis", tokenize, "13a", corpus.target_language, corpus.script
    )
    tokenizer = get_tokenizer(tokenize)
    if not reference_lemmas and not system_lemmas:
        origin, function = _choose_base_forms(language)
    elif len(reference_lemmas) == len(corpus.references) and set(system_lemmas) == set(outputs):
        origin, function = "given", None
    else:
        raise InputError(
            "Lemmas of different origin would not match. Give --reference-lemmas for "
            f"{join_names(corpus.references)}, and --system-lemmas for {join_names(outputs)}."
        )
    references = [
        _words_of(f"reference {name}", column, tokenizer, function or reference_lemmas[n])
        for n, (name, column) in enumerate(corpus.references.items())
    ]
    systems = {
        name: list(filter(None, _words_of(name, texts, tokenizer, function or system_lemmas[name])))
        for name, texts in outputs.items()
    }
    return SplitTexts(references, systems, {"tokenize": tokenize, "base_forms": origin})


def _choose_base_forms(language: str | None) -> tuple[str, Callable[[str], str]]:
    """Choose the best source of base forms for the language. Give its name and its function."""
    if lemmas := lemmatizer(language):
        return "simplemma", lemmas
    if language and (stem := stemmer(language)):
        return "Snowball stems", lambda word: stem(word.lower())
    if language in _UNINFLECTED:
        return "none", str.lower
    cause = (
        f"There is no lemmatiser or stemmer for {language!r}"
        if language
        else "The language is not known"
    )
    remedy = "--reference-lemmas and --system-lemmas" if language else "-l"
    warn(f"{cause}, so a word's first four letters stand for its base form. Use {remedy}.")
    return "first four letters", lambda word: word[:4].lower()


def _words_of(
    name: str,
    texts: Sequence[str | None],
    tokenizer: Tokenizer,
    base_forms: Callable[[str], str] | Sequence[str],
) -> list[Words | None]:
    """Split each text into words with their base forms.

    `base_forms` is a function of a word, or lines with a lemma for each word of the texts.
    """
    if not callable(base_forms) and len(base_forms) != len(texts):
        raise InputError(
            f"The lemmas of {name} have {format_count(len(base_forms), 'line')}, but there are "
            f"{format_count(len(texts), 'segment')}. Give a line of lemmas for each."
        )
    if not callable(base_forms):  # files from two tools may spell one lemma in two Unicode forms
        base_forms = normalized(base_forms, "nfc")[:]
    column: list[Words | None] = []
    for at, text in enumerate(texts):
        forms = tuple(map(intern, tokenizer(text or "")))
        if len(forms) > LONGEST_SEGMENT:
            raise InputError(
                f"Segment {at + 1} of {name} has {len(forms):,} words, over the limit of "
                f"{LONGEST_SEGMENT:,} for error analysis. Split it into sentences or paragraphs."
            )
        lemmas = tuple(map(base_forms, forms) if callable(base_forms) else base_forms[at].split())
        if len(lemmas) != len(forms):
            raise InputError(
                f"Line {at + 1} of the lemmas of {name} has {format_count(len(lemmas), 'lemma')} "
                f"for {format_count(len(forms), 'word')}. Give one for each word; if the text is "
                "already tokenised, add --tokenize none."
            )
        column.append(None if text is None else Words(forms, lemmas))
    return column
