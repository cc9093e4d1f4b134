"""Telling which language a text is in, with CLD2."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import pycld2

from mtgauge.text.language import base_language

_OWN_CODES = {"iw": "he", "jw": "jv"}
# Languages that a sentence is too short to tell apart.
_ALIKE = [
    {"no", "nb", "nn", "da"},
    {"hr", "bs", "sr"},
    {"id", "ms"},
    {"en", "sco"},
    {"tl", "fil"},
    {"hi", "bh"},
    {"xh", "zu"},
]
_SAMPLE = 200


def identify(text: str, expected: str | None = None) -> str | None:
    """The language of nearly all of `text`, if certain. Doubt goes to the `expected` one."""
    if not text.isprintable():  # CLD2 refuses control characters
        text = "".join(character if character.isprintable() else " " for character in text)
    hint = {"hintLanguage": _known()[expected]} if expected in _known() else {}
    is_reliable, _, [(_, code, per_cent, _), *_] = pycld2.detect(text, isPlainText=True, **hint)
    if not is_reliable or per_cent < 80 or code == "un" or code.startswith("xx"):
        return None
    return _OWN_CODES.get(code) or base_language(code)


def identify_column(texts: Sequence[str | None]) -> str | None:
    """The language of most of the segments."""
    sample = [text[:1000] for text in texts[:: len(texts) // _SAMPLE or 1] if text]
    votes = Counter(filter(None, map(identify, sample)))
    if votes.total() < 5:
        return identify(" ".join(sample))
    [(language, count)] = votes.most_common(1)
    return language if count > 0.6 * votes.total() else None


def can_identify(language: str) -> bool:
    return any(are_alike(language, known) for known in _known())


def are_alike(a: str, b: str) -> bool:
    return a == b or any({a, b} <= family for family in _ALIKE)


def language_name(language: str) -> str:
    names = {code: name for name, code in reversed(pycld2.LANGUAGES)}
    return str(names.get(_known().get(language), language)).title()


def is_language_name(word: str) -> bool:
    """Whether it is the English name of a language, in any letter case."""
    return word.upper() in map(str.upper, pycld2.DETECTED_LANGUAGES)


@cache
def _known() -> dict[str, str]:
    """CLD2's code for each language that it detects."""
    detected = set(pycld2.DETECTED_LANGUAGES)
    return {_OWN_CODES.get(code, code): code for name, code in pycld2.LANGUAGES if name in detected}
