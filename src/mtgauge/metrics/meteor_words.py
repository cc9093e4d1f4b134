"""How METEOR prepares words: Meteor's normaliser, and NLTK's stemmer."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

# Meteor 1.5's `-norm`: Moses's tokeniser, with quotes, dashes and abbreviations made uniform.
#
# The rules apply in turn and their matches do not overlap, which now and then leaves a mark
# attached.

_ORIGINAL_LANGUAGES = ("cs", "de", "en", "es", "fr", "ru")
_LATIN_AND_CYRILLIC = "A-Za-zÀ-ÖØ-öø-ž\u0400-\u0527\ua640-\ua66e\ua67e-\ua697\u1d00-\u1d7f"
_UNIFORM = (("`", "'"), ("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"'), ("''", ' " '), ("–", "-"))
_COMMA_RULES = ("([^0-9])(,)([^0-9])", "([0-9])(,)([^0-9])", "([^0-9])(,)([0-9])")
_DIGITS = tuple("0123456789")

_SHAPES = bytes(b"vvvvvyc"[b"aeiouy".find(byte)] for byte in range(256))


def _join_with_spaces(match: re.Match[str]) -> str:
    return " ".join(match.groups())


class Normalizer:
    """Splits text into lower-case words.

    `prefixes` are the abbreviations that keep their full stop, each with whether it does so only
    before a number.
    """

    def __init__(self, language: str, prefixes: Mapping[str, bool]) -> None:
        letter, compile_ = _alphabet(language)
        self._prefixes = prefixes
        self._letter = compile_(f"[{letter}]")
        self._symbol = compile_(f"([^{letter}0-9 .,'`‘’-])")
        self._dots = compile_(r"(\.\.+)")
        self._commas = [compile_(rule) for rule in _COMMA_RULES]
        self._hyphen = compile_(f"([{letter}0-9.])-([{letter}0-9])")
        self._apostrophes = [compile_(rule) for rule in _apostrophe_rules(language, letter)]

    def __call__(self, text: str) -> list[str]:
        text = " ".join(self._symbol.split(f" {text} "))
        if ".." in text:
            text = " ".join(self._dots.split(text))
        if text.count(",") == text.count(", "):  # as is usual; the rules then come to this
            text = text.replace(",", " ,")
        else:
            for rule in self._commas:
                text = rule.sub(_join_with_spaces, text)
        if not text.isascii() or "`" in text or "''" in text:
            for mark, uniform in _UNIFORM:
                text = text.replace(mark, uniform)
        if "-" in text:
            text = self._hyphen.sub(_join_with_spaces, text.replace("--", "-"))
        if "'" in text:
            for rule in self._apostrophes:
                text = rule.sub(_join_with_spaces, text)
        *pieces, _ = split = text.split(". ")
        for n, piece in enumerate(pieces):
            before, space, body = piece.rpartition(" ")
            split[n] = before + space + self._with_full_stop(body, split[n + 1].lstrip())
        return " ".join(split).lower().split()

    def _with_full_stop(self, body: str, following: str) -> str:
        word = f"{body}."
        if not body.strip("."):
            return word
        if "." in body and self._letter.search(body):
            return word.replace(".", "")
        only_before_number = self._prefixes.get(body)
        if only_before_number is False or "a" <= following[:1] <= "z":
            return word
        return word if only_before_number and following.startswith(_DIGITS) else f"{body} ."


def _alphabet(language: str) -> tuple[str, Callable[[str], Any]]:
    """Give a language's letters as a pattern, and the function that compiles it.

    The original knows only Latin and Cyrillic, and would split other words into single letters.
    """
    if language in _ORIGINAL_LANGUAGES:
        return _LATIN_AND_CYRILLIC, re.compile

    import regex

    return r"\p{L}\p{M}\p{Nd}\u200c\u200d", regex.compile


def _apostrophe_rules(language: str, letter: str) -> list[str]:
    """Patterns between whose groups a space goes: "it 's" in English, "l' eau" in French."""
    a, other = f"[{letter}]", f"[^{letter}]"
    if language == "en":
        alone = [(other, other), (f"[^{letter}0-9]", a), (a, other)]
        inside = [f"({a})('{a})", "([0-9])('s)"]
    elif language == "fr":
        alone, inside = [(other, other), (other, a), (a, other)], [f"({a}')({a})"]
    else:
        alone, inside = [("", "")], []
    return [*(f"({before})(')({after})" for before, after in alone), *inside]


# Porter's 1980 stemmer with NLTK's changes to it, on which NLTK's METEOR depends.
#
# Snowball's "porter" lacks those changes, and NLTK takes longer to import than METEOR to run.


def _table(text: str) -> dict[str, str]:
    return {old: new for old, _, new in (entry.partition(">") for entry in text.split())}


_IRREGULAR = _table(
    "sky>sky skies>sky dying>die lying>lie tying>tie news>news innings>inning inning>inning "
    "outings>outing outing>outing cannings>canning canning>canning howe>howe proceed>proceed "
    "exceed>exceed succeed>succeed"
)
_DOUBLE_SUFFIXES = _table(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e "
    "ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous "
    "aliti>al iviti>ive biliti>ble fulli>ful"
)
_DERIVATIONS = _table("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_RESIDUES = _table("al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize")


@lru_cache(maxsize=1 << 17)
def nltk_stem(word: str) -> str:
    """The stem of a lower-case word."""
    if word in _IRREGULAR or len(word) <= 2:
        return _IRREGULAR.get(word, word)
    word = _without_participle(_without_plural(word))
    if word.endswith("y") and len(word) > 2 and _shape(word)[-2] == "c":
        word = f"{word[:-1]}i"
    word = _replace_suffix(_without_double_suffix(word), _DERIVATIONS, 1)
    if word.endswith(("sion", "tion")):
        word = word[:-3] if _measure(word[:-3]) > 1 else word
    else:
        word = _replace_suffix(word, _RESIDUES, 2)
    if word.endswith("e") and _measure(word[:-1]) > _ends_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word


def _without_plural(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != 4):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_participle(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    stem = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if stem == word or "v" not in _shape(stem):
        return word
    if stem[-2:] == stem[-1] * 2 and _shape(stem)[-1] == "c":
        return stem if stem[-1] in "lsz" else stem[:-1]
    if stem.endswith(("at", "bl", "iz")) or (_measure(stem) == 1 and _ends_short(stem)):
        return f"{stem}e"
    return stem


def _without_double_suffix(word: str) -> str:
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi"):
        return word[:-1] if _measure(word[:-3]) else word
    return _replace_suffix(word, _DOUBLE_SUFFIXES, 1)


def _replace_suffix(word: str, suffixes: dict[str, str], least_measure: int) -> str:
    """Replace the word's suffix, if its stem is long enough. Only the longest match is tried."""
    for length in range(7, 1, -1) if word.endswith(tuple(suffixes)) else ():
        if (suffix := word[-length:]) in suffixes:
            stem = word[: -len(suffix)]
            return stem + suffixes[suffix] if _measure(stem) >= least_measure else word
    return word


def _shape(word: str) -> str:
    """Write "c" for each consonant and "v" for each vowel. A "y" is a vowel after a consonant."""
    shape = word.encode("ascii", "replace").translate(_SHAPES).decode()
    if "y" not in shape:
        return shape
    kinds = ["v"]
    for kind in shape:
        kinds.append(kind if kind != "y" else "v" if kinds[-1] == "c" else "c")
    return "".join(kinds[1:])


def _measure(stem: str) -> int:
    return _shape(stem).count("vc")


def _ends_short(stem: str) -> bool:
    shape = _shape(stem)
    return shape == "vc" or (shape.endswith("cvc") and stem[-1] not in "wxy")
