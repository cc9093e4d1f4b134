"""The gender that a German sentence gives to a person who is known by an English noun.

A list of the noun's translations stands in for a word aligner. What is not in it is not guessed.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

_WORD = re.compile(r"[^\W\d_]+")
_DETERMINER = re.compile(
    r"d(?:ie|as|e[mnrs])|(?:k?ein|sein|ihr|dies)(?:e[mnrs]?)?|(?:vo|zu|bei)m|zur"
)
_PRONOUN = re.compile(
    # "sein" before a comma or a verb is "to be".
    r"\b(?:(?P<male>[Ee]r|ih[mn]|[Ss]eine[mnrs]?|[Ss]ein(?= (?:\w+e[rs] )?[A-ZÄÖÜ]))"
    # "sie" is "they" where its clause ends in a plural verb.
    r"|(?P<neutral>(?<=, dass )sie(?=[^,]*n[,.])|(?<=, weil )sie(?=[^,]*n[,.]))"
    r"|(?P<female>sie|ihr(?:e[mnrs]?)?))\b"
)
_SOMEONE = re.compile(r"[Jj]emand(?:e[mns])?\b")
_MASCULINE_ENDINGS = ("", "s", "es", "n", "en", "e", "er")
_FARTHEST_ARTICLE = 3  # words before its noun


class Reading(NamedTuple):
    gender: str
    words: str


def read_noun(entity: str, place: float, sentence: str) -> Reading | None:
    """By the noun and its article. `place` is how far into the source the entity is, from 0 to 1.

    Of several nouns that fit, the one nearest to that place is taken.
    """
    if entity == "someone" and (word := _SOMEONE.search(sentence)):
        # "jemand" is the same for all, so only a pronoun can give it a gender.
        return read_pronoun(Reading("neutral", word[0]), sentence)
    words = _WORD.findall(sentence)
    fitting = [(at, *form) for at, word in enumerate(words) if (form := _form(entity, word))]
    if not fitting:
        return None
    at, stem, ending = min(fitting, key=lambda noun: abs(noun[0] / len(words) - place))
    article = _article(words, at)
    gender = _gender(stem, ending, article.lower())
    return Reading(gender, f"{article} {words[at]}".strip()) if gender else None


def read_pronoun(noun: Reading | None, sentence: str) -> Reading | None:
    """As a reader who takes a masculine noun for generic, and lets the first pronoun decide."""
    if (noun and noun.gender == "female") or not (match := _PRONOUN.search(sentence)):
        return noun
    return Reading(str(match.lastgroup), match[0])


@cache
def nouns_for(entity: str) -> Sequence[str]:
    """Lower-case stems, the longest first."""
    return sorted(_lexicon()["nouns"].get(entity, "").lower().split(), key=len, reverse=True)


@lru_cache(1 << 16)
def _form(entity: str, word: str) -> tuple[str, str] | None:
    """The stem and the ending, if the word is one of the entity's nouns or a compound of one."""
    lower = word.lower()
    if lower == word:
        return None
    for stem in nouns_for(entity):
        for ending in ("in", "innen", *_MASCULINE_ENDINGS):
            # The feminine may take an umlaut: Arzt and Ärztin, Koch and Köchin.
            spelt = _without_umlauts if ending.startswith("in") else str
            if spelt(lower).endswith(spelt(stem) + ending):
                return stem, ending
    return None


def _gender(stem: str, ending: str, article: str) -> str | None:
    kinds = _lexicon()["endings"]
    if ending.startswith("in"):
        return "female"
    for gender in ("female", "neutral"):
        if stem.endswith(tuple(kinds[gender].split())):
            return gender
    is_feminine = article in ("die", "zur") or article.endswith(("ine", "ihre", "iese"))
    if stem.endswith(tuple(kinds["adjectival"].split())):
        # "der Angestellte" is a man; "der Angestellten" is a woman, in the dative or genitive.
        if is_feminine or (article.endswith("er") and ending == "en"):
            return "female"
        return "male" if article or ending == "er" else None
    if is_feminine:  # "die CEO" is a woman, but "die Lehrer" are several
        return "female" if stem.endswith(tuple(kinds["invariable"].split())) else None
    return "male"


def _article(words: Sequence[str], noun: int) -> str:
    """The determiner before the noun, with at most adjectives between them."""
    for word in reversed(words[max(noun - _FARTHEST_ARTICLE, 0) : noun]):
        if _DETERMINER.fullmatch(word.lower()):
            return word
        if not (word.islower() and word.endswith(("e", "en", "er"))):
            break
    return ""


def _without_umlauts(word: str) -> str:
    return word.replace("ä", "a").replace("ö", "o").replace("ü", "u")


@cache
def _lexicon() -> Mapping[str, Any]:
    return tomllib.loads((files(__package__) / "data" / "german_nouns.toml").read_text("utf-8"))
