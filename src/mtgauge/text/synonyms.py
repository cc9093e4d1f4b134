"""Synonyms as Meteor sees them: words that share a sense, or whose base forms do."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Protocol

# WordNet's rules of detachment, by part of speech.
ENDINGS = {
    "noun": [
        *[("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh")],
        *[("men", "man"), ("ies", "y")],
    ],
    "verb": [
        *[("s", ""), ("ies", "y"), ("es", "e"), ("es", "")],
        *[("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    ],
    "adj": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "adv": [],
}
_ALL_ENDINGS = list(dict.fromkeys(rule for rules in ENDINGS.values() for rule in rules))
_SUFFIXES = tuple(suffix for suffix, _ in _ALL_ENDINGS)


class Thesaurus(Protocol):
    @property
    def name(self) -> str:
        """Its kind and a digest of its content."""

    def senses(self, word: str) -> Sequence[Hashable]: ...


def senses_with_base_form(
    word: str, listed: Callable[[str], list[bytes]], irregular: Mapping[str, Sequence[str]]
) -> list[bytes]:
    """The senses `listed` under an English word and under its base form."""
    own = listed(word)
    if word in irregular:
        return own + [sense for base in irregular[word] for sense in listed(base)]
    if len(word) >= 3 and word.endswith(_SUFFIXES) and not word.endswith("ss"):
        for suffix, ending in _ALL_ENDINGS:
            if word.endswith(suffix) and (senses := listed(word.removesuffix(suffix) + ending)):
                return own + senses
    return own
