"""Reading the numbers that a text writes in digits."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_NUMBER = re.compile(r"\d{1,99}(?:[.,:'’٫٬．]\d{1,99}|[ \u00a0\u202f\u2009]\d{3}(?!\d)){0,9}")
_SEPARATORS = str.maketrans("٫．٬'’\u00a0\u202f\u2009", "..      ")
# Which of "1,500" and "1.500" is one and a half. In other languages either may be.
_DECIMAL_MARK = {
    **dict.fromkeys(["en", "zh", "ja", "ko", "th", "hi", "he"], "."),
    **dict.fromkeys(["de", "fr", "it", "nl", "pt", "ru", "uk", "cs", "pl", "sv", "da", "fi"], ","),
}
# What follows a number to scale it, by power of ten: "1.5 million" is "150万". Some words have two.
_SCALES = [
    (power, re.compile(rf"[ \u00a0-]?(?:{words})", re.IGNORECASE))
    for power, words in {
        2: "百",
        3: r"[千천]|k\b|thousand|tausend|tsd|mil\b|mille|тыс",
        4: "[万萬만]",
        6: r"百[万萬]|m\b|mil\b|mio|mil+[ij]?[oó]|млн|миллион",
        7: "千[万萬]",
        8: "[亿億억]",
        9: r"bn\b|mrd|mil+[ij]ard|млрд|миллиард|(?:thousand|mil) mil",
        12: "兆|万亿",
    }.items()
]
# These are worth more in German and French than in English. In other languages either may hold.
_LARGE_SCALE = re.compile(r"[ \u00a0-]?(b|tr)illion", re.IGNORECASE)
_LARGE_POWERS = {"b": (9, 12), "tr": (12, 18)}
_LONG_SCALE = {"en": False, "de": True, "fr": True}
_DAY_OR_TIME = re.compile(r"[0-3]?\d\.[0-5]?\d")
_TIME = re.compile(r"(?:[1-9]|[0-2]\d)\.[0-5]\d")
_MINUS = re.compile(r"(?:^|[^\d\s]\s+|[(:=])[-−]\Z")  # not as in 10 -20 or COVID-19


class Numeral(NamedTuple):
    """`readings` are its possible values, and its text. `parts` are its runs of digits.

    `amounts` are the readings with the scale that follows it, such as "million", if one does.
    """

    match: re.Match[str]
    readings: frozenset[str | Decimal]
    amounts: frozenset[Decimal]
    parts: tuple[Decimal, ...]
    is_compound: bool  # may be a date, a time or a list

    @property
    def is_negative(self) -> bool:
        start = self.match.start()
        return bool(_MINUS.search(self.match.string, max(start - 9, 0), start))


def find_numerals(text: str, language: str | None) -> list[Numeral]:
    found = []
    for match in _NUMBER.finditer(text):
        plain = _in_ascii(match[0])
        values = _values(plain, _DECIMAL_MARK.get(language or ""))
        parts = tuple(map(Decimal, re.findall(r"\d+", plain)))
        is_compound = not values or " " in plain or _may_be_day_or_time(plain, language)
        powers = [power for power, words in _SCALES if words.match(text, match.end())]
        if large := _LARGE_SCALE.match(text, match.end()):
            both = _LARGE_POWERS[large[1].lower()]
            powers += [both[_LONG_SCALE[language]]] if language in _LONG_SCALE else both
        amounts = frozenset(value.scaleb(power) for value in values for power in powers)
        readings = frozenset[str | Decimal]([plain, *values, *amounts])
        found.append(Numeral(match, readings, amounts, parts, is_compound))
    return found


def _may_be_day_or_time(number: str, language: str | None) -> bool:
    """Where the point is the decimal mark, 7.30 may be a time, but 2.5 and 0.25 are fractions."""
    is_decimal = _DECIMAL_MARK.get(language or "") == "."
    return bool((_TIME if is_decimal else _DAY_OR_TIME).fullmatch(number))


def _in_ascii(number: str) -> str:
    if not number.isascii():
        number = "".join(str(unicodedata.decimal(character, character)) for character in number)
    return number.translate(_SEPARATORS)


@lru_cache(4096)
def _values(number: str, decimal_mark: str | None) -> list[Decimal]:
    """The values that the digits have with a decimal point and with a decimal comma."""
    values = {}
    for mark, grouping in ((".", ","), (",", ".")):
        whole = rf"\d+|\d{{1,3}}(?:[{grouping} ]\d{{2,3}})*[{grouping} ]\d{{3}}"
        if re.fullmatch(rf"(?:{whole})(?:[{mark}]\d+)?", number):
            values[mark] = Decimal(re.sub(f"[{grouping} ]", "", number).replace(mark, "."))
    return [values[decimal_mark]] if decimal_mark in values else list(values.values())
