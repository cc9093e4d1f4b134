"""Counting words as translation is billed."""

from functools import cache
from typing import TYPE_CHECKING

from mtgauge.text.scripts import UNSPACED

if TYPE_CHECKING:
    import regex


def count_words(text: str) -> int:
    """Count what stands between spaces and has a letter or a digit.

    In scripts without spaces each character counts.
    """
    return len(_word().findall(text))


@cache
def _word() -> "regex.Pattern[str]":
    import regex

    spaced = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]][^\s{UNSPACED}]*"
    return regex.compile(rf"(?=[{UNSPACED}])(?=\w)\X|{spaced}", regex.V1)
