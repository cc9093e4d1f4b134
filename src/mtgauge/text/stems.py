"""Snowball stemmers, by language code."""

from collections.abc import Callable
from functools import cache, lru_cache

from mtgauge.text.language import base_language


@cache
def stemmer(language: str) -> Callable[[str], str] | None:
    """A function from a lower-case word to its stem, or None if Snowball lacks the language.

    "porter" names Porter's original stemmer for English.
    """
    import Stemmer

    code = base_language(language)
    try:
        snowball = Stemmer.Stemmer("no" if code in ("nb", "nn") else code, 0)
    except KeyError:
        return None

    @lru_cache(maxsize=1 << 17)
    def stem(word: str) -> str:
        try:
            return str(snowball.stemWord(word))
        except UnicodeError:  # a lone surrogate
            return word

    return stem


def snowball_version() -> str:
    import Stemmer

    return str(Stemmer.version())
