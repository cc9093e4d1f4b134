"""Spotting names by their capitals. It is a heuristic, for candidates that a person will read."""

from collections.abc import Callable, Sequence

import regex

from mtgauge.analysis.checks.patterns import prose
from mtgauge.text.lemmas import vocabulary

_CAPITALISED = r"\p{Lu}[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*"
_RUN = regex.compile(rf"(?<![\w'’-]){_CAPITALISED}(?: {_CAPITALISED})*(?!\w)")
_OPENS_SENTENCE = regex.compile(r"(?<=(?:^|[.!?:…\"“„«])\W{0,9})")
_ALL_NOUNS_CAPITALISED = ("de", "lb")
_SHORTEST_PART = 4  # letters, in a compound


def name_finder(texts: Sequence[str], language: str) -> Callable[[str], list[str]]:
    """Runs of capitalised words, but for a first word that only opens its sentence.

    Where all nouns have capitals, a word that stands alone must not be a common noun.
    """
    is_known = vocabulary(language) or (lambda _: False)
    inside = {
        word
        for text in texts
        for run in _RUN.finditer(text)
        for word in run[0].split()[bool(_OPENS_SENTENCE.match(text, run.start())) :]
    }
    lower_case = {word for text in texts for word in text.split() if word.islower()}

    def find(text: str) -> list[str]:
        names = []
        for run in _RUN.finditer(text := prose(text)):
            words = run[0].split()
            if _OPENS_SENTENCE.match(text, run.start()):
                first = words[0]
                if first.lower() in lower_case or (first not in inside and is_known(first.lower())):
                    del words[0]
            may_be_noun = language in _ALL_NOUNS_CAPITALISED and len(words) == 1
            if words and not (may_be_noun and _is_common_noun(words[0], is_known)):
                names.append(" ".join(words))
        return names

    return find


def _is_common_noun(word: str, is_known: Callable[[str], bool]) -> bool:
    """A word of the dictionary, or a compound that ends in one."""
    starts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART) if len(word) < 50 else ()
    return is_known(word) or any(is_known(word[at:].capitalize()) for at in starts)
