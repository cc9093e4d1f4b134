"""Function words by Meteor's rule: those that make up more than a thousandth of running text."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from mtgauge.feedback import warn

_LEAST_EVIDENCE = 10  # function words, for a guess at the language


@cache
def function_words() -> Mapping[str, frozenset[str]]:
    """Read the words of each language, by code. scripts/derive_function_words.py lists them."""
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    return {language: frozenset(words) for language, *words in rows}


def guess_language(texts: Iterable[str]) -> str:
    """Give "en" unless the texts are clearly in another language, and "und" for an unknown one."""
    words = Counter(word for text in texts for word in text.lower().split() if word[0] > "@")
    coverage = {
        language: sum(words[word] for word in listed)
        for language, listed in function_words().items()
    }
    best = max(coverage, key=coverage.__getitem__)
    if coverage[best] >= max(_LEAST_EVIDENCE, 1.5 * coverage["en"], 0.15 * words.total()):
        return best
    if coverage["en"] < 0.15 * words.total():
        from mtgauge.text.identify import identify, why_unavailable

        if reason := why_unavailable():
            warn(f"Name the language with -l. Telling it from these texts {reason}.")
        if language := identify(" ".join(words), expected="en"):
            return language
    letters = [letter for word in words for letter in word if letter.isalpha()]
    return "und" if 2 * sum(map(str.isascii, letters)) < len(letters) else "en"
