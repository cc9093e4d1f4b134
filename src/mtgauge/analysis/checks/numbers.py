"""Reading the numbers in a text, and the check that the source's come through unchanged."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

from mtgauge.analysis.checks.patterns import prose, word_list
from mtgauge.analysis.checks.segment import Check, Segment, Setting, Span, need_source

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

_DIGIT = re.compile(r"\d")
_AFTERNOON = re.compile(r"(?i)(?<![a-z])p\.? ?m\b|evening|afternoon|night|o.clock|[下上]午|午後|晚")
_CJK_NUMERAL = re.compile("[〇零一二两兩三四五六七八九十百千万萬半]")
_BELOW_ZERO = re.compile(
    r"(?i)(?<![a-z])[-−–‒－‐‑▲] ?\D?\d|\d[-−]|m[iíe]n[uo]s|moins|\bmeno\b|below|negat|unter|"
    r"м[иі]нус|零下|[负負]|マイナス|영하"
)
_LARGEST_SPELLED = 12


class Numeral(NamedTuple):
    """A number as it is written in a text.

    `readings` are its possible values, and its text. `parts` are its runs of digits. `amounts` are
    the readings with the scale that follows it, such as "million", if one does.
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
    """Say whether a number may be a date or a time. In English 7.30 may, but not 2.5 or 0.25."""
    is_decimal = _DECIMAL_MARK.get(language or "") == "."
    return bool((_TIME if is_decimal else _DAY_OR_TIME).fullmatch(number))


def _in_ascii(number: str) -> str:
    if not number.isascii():
        number = "".join(str(unicodedata.decimal(character, character)) for character in number)
    return number.translate(_SEPARATORS)


@lru_cache(4096)
def _values(number: str, decimal_mark: str | None) -> list[Decimal]:
    """List the values that the digits have with a decimal point and with a decimal comma."""
    values = {}
    for mark, grouping in ((".", ","), (",", ".")):
        whole = rf"\d+|\d{{1,3}}(?:[{grouping} ]\d{{2,3}})*[{grouping} ]\d{{3}}"
        if re.fullmatch(rf"(?:{whole})(?:[{mark}]\d+)?", number):
            values[mark] = Decimal(re.sub(f"[{grouping} ]", "", number).replace(mark, "."))
    return [values[decimal_mark]] if decimal_mark in values else list(values.values())


def numbers(setting: Setting) -> Check:
    """A number is lost, changed or added."""
    need_source(setting)
    words = word_list("numbers")

    @lru_cache(2)  # each system's output of a segment comes in turn
    def read(text: str, language: str | None) -> _Text:
        return _Text(text, language, words.get(language or ""))

    def check(segment: Segment) -> Iterator[Span]:
        if not _DIGIT.search(segment.source + segment.output):
            return
        source = read(segment.source, setting.source_language)
        output = read(segment.output, setting.target_language)
        lost, added = _drop_pairs(source.numbers, output.numbers)
        lost = [number for number in lost if not output.rewrites(number, source)]
        added = [number for number in added if not source.rewrites(number, output)]
        if not (lost and added):  # with one of each, a number has been changed
            lost = [number for number in lost if not output.may_leave_out(number)]
            added = [number for number in added if not source.may_leave_out(number)]
        for number in lost:
            yield Span("source", *number.match.span(), f"{number.match[0]} is not in the output")
        for number in added:
            yield Span("output", *number.match.span(), f"{number.match[0]} is not in the source")
        for number in filter(output.rescales, source.numbers):
            note = f"{number.match[0]} is of another order of magnitude in the output"
            yield Span("source", *number.match.span(), note)
        for number in filter(output.drops_sign_of, source.numbers):
            yield Span("source", *number.match.span(), f"-{number.match[0]} has lost its sign")

    return check


class _Text:
    """One side of a segment, which answers for the numbers of the other."""

    def __init__(self, text: str, language: str | None, words: Mapping[str, str] | None) -> None:
        self.numbers = find_numerals(prose(text), language)
        self._text = text
        self._words = words
        self._readings = {reading for number in self.numbers for reading in number.readings}
        self._unscaled = {r for n in self.numbers if not n.amounts for r in n.readings}
        self._parts = {part for number in self.numbers for part in number.parts}
        self._compound_parts = {p for n in self.numbers if n.is_compound for p in n.parts}
        self._leading_parts = {number.parts[0] for number in self.numbers}

    def rewrites(self, number: Numeral, origin: "_Text") -> bool:
        """Whether it has the number in words, in parts of a date or time, or on the other clock."""
        parts = self._parts if number.is_compound else self._compound_parts

        def has(part: Decimal) -> bool:
            other_clock = part + 12 if part < 12 else part - 12
            is_hour = part <= 24 and other_clock in self._leading_parts
            return part in parts or (is_hour and (self._tells_afternoon or origin._tells_afternoon))

        if not number.is_compound:
            return len(number.parts) == 1 and (
                has(number.parts[0]) or number.parts[0] in self._spelled
            )
        absent = [part for part in number.parts if part and not has(part)]
        may_name_month = self._words is None and ":" not in number.match[0]
        return len(absent) < len(number.parts) and all(
            part in self._spelled or (may_name_month and part <= 12) for part in absent
        )

    def rescales(self, number: Numeral) -> bool:
        """Whether it has the digits only with another scale, such as "billion" for "million".

        Digits with no scale pass, as it may be in a word that we do not know.
        """
        return (
            bool(number.amounts)
            and not self._readings.isdisjoint(number.readings)
            and self._readings.isdisjoint(number.amounts)
            and self._unscaled.isdisjoint(number.readings)
        )

    def drops_sign_of(self, number: Numeral) -> bool:
        """Whether it has the digits of a negative number, and nothing that says "minus"."""
        return (
            number.is_negative
            and not self._readings.isdisjoint(number.readings)
            and not _BELOW_ZERO.search(self._text)
        )

    def may_leave_out(self, number: Numeral) -> bool:
        """Whether it only says the number once less, or may say it in words that we do not know."""
        if not self._readings.isdisjoint(number.readings):
            return True
        is_small = max(number.parts) <= _LARGEST_SPELLED
        return self._words is None and (is_small or self._has_cjk_numeral)

    @cached_property
    def _spelled(self) -> set[Decimal]:
        words = (self._words or {}).items()
        return {Decimal(n) for n, word in words if re.search(rf"(?i)\b(?:{word})", self._text)}

    @cached_property
    def _tells_afternoon(self) -> bool:
        return bool(_AFTERNOON.search(self._text))

    @cached_property
    def _has_cjk_numeral(self) -> bool:
        return bool(_CJK_NUMERAL.search(self._text))


def _drop_pairs(these: list[Numeral], those: list[Numeral]) -> tuple[list[Numeral], list[Numeral]]:
    """Pair the equal numbers of both lists, and give what is left of each."""
    waiting: dict[str | Decimal, list[int]] = {}
    for at, other in reversed(list(enumerate(those))):
        for reading in other.readings:
            waiting.setdefault(reading, []).append(at)
    left, free = [], dict(enumerate(those))
    for number in these:
        queues = [waiting.get(reading, []) for reading in number.readings]
        for queue in queues:
            while queue and queue[-1] not in free:
                queue.pop()
        if any(queues):
            del free[min(queue[-1] for queue in queues if queue)]
        else:
            left.append(number)
    return left, list(free.values())
