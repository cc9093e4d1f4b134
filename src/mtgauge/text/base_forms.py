"""Base forms of words, by language: Snowball's stems, and lemmas from simplemma's dictionaries."""

from collections.abc import Callable
from functools import cache, lru_cache

from mtgauge.text.language import base_language, language_names

_DICTIONARY_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs", "fil": "tl"}


@cache
def stemmer(language: str) -> Callable[[str], str] | None:
    """Give a function from a lower-case word to its stem, or None if Snowball has none.

    "porter" names Porter's original stemmer for English.
    """
    import snowballstemmer  # it runs PyStemmer's compiled stemmers where they are installed

    code = base_language(language)
    name = language_names().get("no" if code in ("nb", "nn") else code, code).lower()
    try:
        snowballstemmer.stemmer(name)
    except KeyError:
        return None

    @lru_cache(maxsize=1 << 17)
    def stem(word: str) -> str:
        try:
            return str(snowballstemmer.stemmer(name).stemWord(word))  # threads cannot share one
        except UnicodeError:  # a lone surrogate
            return word

    return stem


def snowball_version() -> str:
    try:
        import Stemmer
    except ImportError:
        from importlib.metadata import version

        return version("snowballstemmer")
    return str(Stemmer.version())


@cache
def lemmatizer(language: str | None) -> Callable[[str], str] | None:
    """Give a function from a word to its lower-case lemma, if the language has a dictionary."""
    if (code := _dictionary(language)) is None:
        return None
    from simplemma import lemmatize

    return cache(lambda word: (lemmatize(word, code) if _is_word(word) else word).lower())


@cache
def vocabulary(language: str | None) -> Callable[[str], bool] | None:
    """Give a test of whether a word belongs to the language, if that has a dictionary."""
    if (code := _dictionary(language)) is None:
        return None
    from simplemma import is_known

    return cache(lambda word: _is_word(word) and is_known(word, code))


def _is_word(word: str) -> bool:
    """Rule out empty strings and lone surrogates, which simplemma refuses."""
    return bool(word) and word.isprintable()


def _dictionary(language: str | None) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _DICTIONARY_CODES.get(language or "", language)
    return code if code in SUPPORTED_LANGUAGES else None
