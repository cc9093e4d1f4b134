"""Texts as words with base forms, from the user's files, a lemmatiser or a stemmer."""

from collections.abc import Callable, Mapping, Sequence
from sys import intern
from typing import NamedTuple

from mtgauge.analysis.word_errors import Words
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import counted, listed
from mtgauge.text.lemmas import lemmatizer
from mtgauge.text.scripts import WITHOUT_SPACES
from mtgauge.text.stems import stemmer
from mtgauge.text.tokenizer_choice import choose_tokenizer
from mtgauge.text.tokenizers import Tokenizer, get_tokenizer

LONGEST_SEGMENT = 25_000  # words; the alignment grows with the square
_UNINFLECTED = WITHOUT_SPACES | {"vi"}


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
            f"{listed(corpus.references)}, and --system-lemmas for {listed(outputs)}."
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
    """The name of the best source of base forms for the language, and its function."""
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
    """`base_forms` is a function of a word, or lines with a lemma for each word of the texts."""
    if not callable(base_forms) and len(base_forms) != len(texts):
        raise InputError(
            f"The lemmas of {name} have {counted(len(base_forms), 'line')}, but there are "
            f"{counted(len(texts), 'segment')}. Give a line of lemmas for each."
        )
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
                f"Line {at + 1} of the lemmas of {name} has {counted(len(lemmas), 'lemma')} for "
                f"{counted(len(forms), 'word')}. Give one for each word; if the text is already "
                "tokenised, add --tokenize none."
            )
        column.append(None if text is None else Words(forms, lemmas))
    return column
