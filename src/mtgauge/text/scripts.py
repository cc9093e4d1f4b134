"""Recognising scripts in which spaces do not separate the words."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from mtgauge import _core

LANGUAGE_NAMES = {
    "zh": "Chinese",
    "ja": "Japanese",
    "ko": "Korean",
    "th": "Thai",
    "lo": "Lao",
    "bo": "Tibetan",
    "dz": "Dzongkha",
    "my": "Burmese",
    "km": "Khmer",
}
WITHOUT_SPACES = frozenset(LANGUAGE_NAMES) - {"ko"}  # Korean spaces its phrases
# Their characters, as the inside of a class of the `regex` package. "ー" belongs to both kana.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"

_SAMPLE = 200  # segments, spread evenly
_CHUNK = 4096  # segments
_STRAY_SHARE = 0.1
_FEWEST_WORDS = 3
_LONG_WITHOUT_KANA = 12  # characters

# In code point order. Han characters count as Chinese, kana as Japanese.
_BLOCKS = [
    (0x0E00, 0x0E7F, "th"),
    (0x0E80, 0x0EFF, "lo"),
    (0x0F00, 0x0FFF, "bo"),
    (0x1000, 0x109F, "my"),
    (0x1100, 0x11FF, "ko"),
    (0x1780, 0x17FF, "km"),
    (0x3041, 0x30FA, "ja"),
    (0x3400, 0x9FFF, "zh"),
    (0xAC00, 0xD7A3, "ko"),
    (0xF900, 0xFAFF, "zh"),
    (0xFF66, 0xFF9F, "ja"),
    (0x20000, 0x3FFFF, "zh"),
]
_LANGUAGES = [language for language in LANGUAGE_NAMES if language != "dz"]  # it is written as "bo"
_CHINESE, _JAPANESE = _LANGUAGES.index("zh"), _LANGUAGES.index("ja")
_SCRIPTS = _core.ScriptBlocks((a, b, _LANGUAGES.index(language)) for a, b, language in _BLOCKS)

# How many Latin letters a character of these scripts is worth.
_DENSE_SCRIPTS = [
    ("[\u3400-\u9fff]", 3.0),
    ("[\u3040-\u30ff]", 1.5),
    ("[\uac00-\ud7a3\u1200-\u137f]", 2.2),
]


class Script(NamedTuple):
    """The language that such a script points to, and whether it makes up most of the text.

    `mixed` says that some segments are in it and others in another language.
    """

    language: str
    dominant: bool
    mixed: bool = False


def find_script(texts: Iterable[str]) -> Script | None:
    """Find the commonest such script in `texts`, unless it is as rare as quoted names are."""
    texts = list(texts)
    counts = _SCRIPTS.count(texts)
    if not any(counts):
        return None
    if counts[_JAPANESE] > counts[_CHINESE] / 10:
        counts[_JAPANESE], counts[_CHINESE] = counts[_JAPANESE] + counts[_CHINESE], 0
    most = max(counts)
    language = _LANGUAGES[counts.index(most)]
    characters_per_word = most / len(" ".join(texts).split())
    return Script(language, characters_per_word >= 1) if characters_per_word >= 0.1 else None


def script_of_segments(
    columns: Collection[Sequence[str | None]], *, may_mix: bool
) -> Script | None:
    """Find the script of a corpus from a sample. With `may_mix`, notice segments that differ."""
    if all(type(column) is list and not _SCRIPTS.find(column) for column in columns):
        return None
    step = max(map(len, columns), default=0) // _SAMPLE or 1
    sample = [text for column in columns for text in column[::step] if text]
    script = find_script(sample)
    if not may_mix:
        return script
    if script and script.dominant:
        # Chinese has some lines of names and links, and Japanese some without kana.
        others = sum(_is_in_another(script.language, text) for text in sample)
        return script._replace(mixed=others > _STRAY_SHARE * len(sample))
    for column in columns:
        for start in range(0, len(column), _CHUNK):
            for _, language in segment_languages(column[start : start + _CHUNK]):
                return Script(language, dominant=False, mixed=True)
    return script


def segment_language(text: str) -> str | None:
    """Give the language of a text that is mostly in such a script."""
    script = find_script([text])
    return script.language if script and script.dominant else None


def segment_languages(texts: Sequence[str | None]) -> Iterator[tuple[int, str]]:
    """Give the position and the language of each text that is mostly in such a script."""
    for at in with_such_characters(texts):
        if language := segment_language(texts[at] or ""):
            yield at, language


def with_such_characters(texts: Sequence[str | None]) -> list[int]:
    """Give the positions of the texts that have any. Most corpora have none."""
    return _SCRIPTS.find(texts)


def _is_in_another(language: str, text: str) -> bool:
    own = segment_language(text)
    if own is None:
        return len(text.split()) >= _FEWEST_WORDS
    return own != language and (own != "zh" or len(text) >= _LONG_WITHOUT_KANA)


def count_unspaced(text: str) -> int:
    """Count the characters of `text` that are in a script without spaces."""
    import regex

    return 0 if text.isascii() else len(regex.findall(f"[{UNSPACED}]", text))


def is_unspaced(character: str) -> bool:
    """Whether a letter is of a script without spaces. This needs no import of `regex`."""
    code = ord(character)
    return character in "ー々" or any(a <= code <= b and own != "ko" for a, b, own in _BLOCKS)


def length_in_letters(text: str) -> float:
    """Estimate a text's length in Latin letters, so that scripts can be compared."""
    text = text.strip()
    if text.isascii():
        return len(text)
    return len(text) + sum((worth - 1) * len(re.findall(s, text)) for s, worth in _DENSE_SCRIPTS)


# Counting words as translation is billed.


def count_words(text: str) -> int:
    """Count what stands between spaces and has a letter or a digit.

    In scripts without spaces each character counts.
    """
    return len(_word().findall(text))


@cache
def _word() -> Any:
    import regex

    spaced = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]][^\s{UNSPACED}]*"
    return regex.compile(rf"(?=[{UNSPACED}])(?=\w)\X|{spaced}", regex.V1)
