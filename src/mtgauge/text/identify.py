"""Telling which language a text is in, with CLD2. Some platforms lack it, and then none is told."""

from collections import Counter
from collections.abc import Sequence

from mtgauge.exceptions import install_line
from mtgauge.feedback import note
from mtgauge.text.language import base_language, language_names

try:
    import pycld2
except ImportError:
    pycld2 = None

_CLD2_CODES = {"he": "iw", "jv": "jw"}
_ISO_CODES = {theirs: ours for ours, theirs in _CLD2_CODES.items()}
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


def why_unavailable() -> str | None:
    """Say what is missing, as the end of a sentence, if CLD2 is not installed."""
    return None if pycld2 else f"needs the 'identify' extra ({install_line('identify')})"


def identify(text: str, expected: str | None = None) -> str | None:
    """Return the language of nearly all of `text`, if certain. Doubt goes to the `expected` one."""
    if pycld2 is None:
        return None
    if not text.isprintable():  # CLD2 refuses control characters
        text = "".join(character if character.isprintable() else " " for character in text)
    hint = {}
    if expected in language_names():
        hint["hintLanguage"] = _CLD2_CODES.get(expected, expected)
    is_reliable, _, [(_, code, per_cent, _), *_] = pycld2.detect(text, isPlainText=True, **hint)
    if not is_reliable or per_cent < 80 or code == "un" or code.startswith("xx"):
        return None
    return _ISO_CODES.get(code) or base_language(code)


def identify_column(texts: Sequence[str | None]) -> str | None:
    """Return the language of most of the segments, if there is one."""
    if any(texts) and (reason := why_unavailable()):
        note(f"Name the languages with -l. Telling them from the texts {reason}.")
    sample = [text[:1000] for text in texts[:: len(texts) // _SAMPLE or 1] if text]
    votes = Counter(filter(None, map(identify, sample)))
    if votes.total() < 5:
        return identify(" ".join(sample))
    [(language, count)] = votes.most_common(1)
    return language if count > 0.6 * votes.total() else None


def can_identify(language: str) -> bool:
    return any(are_alike(language, known) for known in language_names())


def are_alike(a: str, b: str) -> bool:
    return a == b or any({a, b} <= family for family in _ALIKE)


def language_name(language: str) -> str:
    return language_names().get(language, language)


def is_language_name(word: str) -> bool:
    """Whether it is the English name of a language, in any letter case."""
    return word.title() in language_names().values()
