"""Synonyms as Meteor sees them: words that share a sense, or whose base forms do."""

from collections.abc import Callable, Mapping, Sequence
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
_BY_LAST_LETTER = {
    suffix[-1]: [rule for rule in _ALL_ENDINGS if rule[0][-1] == suffix[-1]]
    for suffix, _ in _ALL_ENDINGS
}


class Thesaurus(Protocol):
    @property
    def name(self) -> str:
        """Its kind and a digest of its content."""

    def senses(self, word: str) -> str:
        """A name for each of the word's senses, with spaces between them."""


def senses_with_base_form(
    word: str, listed: Callable[[str], str], irregular: Mapping[str, Sequence[str]]
) -> str:
    """The senses `listed` under an English word and under its base form."""
    if word in irregular:
        return " ".join(map(listed, (word, *irregular[word])))
    if len(word) >= 3 and not word.endswith("ss"):
        for suffix, ending in _BY_LAST_LETTER.get(word[-1], ()):
            if word.endswith(suffix) and (senses := listed(word.removesuffix(suffix) + ending)):
                return f"{listed(word)} {senses}"
    return listed(word)
