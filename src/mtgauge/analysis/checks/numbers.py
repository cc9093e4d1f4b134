"""The check that numbers keep their values, however each language writes them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from mtgauge.analysis.checks.patterns import prose, word_list
from mtgauge.analysis.checks.segment import Check, Segment, Setting, Span, need_source

_NUMBER = re.compile(r"\d{1,99}(?:[.,:'’٫٬．]\d{1,99}|[ \u00a0\u202f\u2009]\d{3}(?!\d)){0,9}")
_DIGIT = re.compile(r"\d")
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
        6: r"百[万萬]|m\b|mio|mil+[ij]?[oó]|млн|миллион",
        7: "千[万萬]",
        8: "[亿億억]",
        9: r"bn\b|billion|mrd|mil+[ij]ard|млрд|миллиард",
        12: "兆|万亿|billion|trillion",
    }.items()
]
_DAY_OR_TIME = re.compile(r"[0-3]?\d\.[0-5]?\d")
_AFTERNOON = re.compile(r"(?i)(?<![a-z])p\.? ?m\b|evening|afternoon|night|o.clock|[下上]午|午後|晚")
_CJK_NUMERAL = re.compile("[〇零一二两兩三四五六七八九十百千万萬半]")
_LARGEST_SPELLED = 12


class _Number(NamedTuple):
    """`readings` are its possible values, and its text. `parts` are its runs of digits."""

    match: re.Match[str]
    readings: frozenset[str | Decimal]
    parts: tuple[Decimal, ...]
    is_compound: bool  # may be a date, a time or a list


class _Text(NamedTuple):
    text: str
    numbers: list[_Number]
    number_words: Mapping[str, str] | None


def numbers(setting: Setting) -> Check:
    """A number is lost, changed or added."""
    need_source(setting)
    words = word_list("numbers")

    @lru_cache(2)  # each system's output of a segment comes in turn
    def read(text: str, language: str | None) -> _Text:
        return _Text(text, _find(text, language), words.get(language or ""))

    def check(segment: Segment) -> Iterator[Span]:
        if not _DIGIT.search(segment.source + segment.output):
            return
        source = read(segment.source, setting.source_language)
        output = read(segment.output, setting.target_language)
        lost, added = _unpaired(source.numbers, output.numbers)
        lost = [number for number in lost if not _is_rewritten(number, source, output)]
        added = [number for number in added if not _is_rewritten(number, output, source)]
        if not (lost and added):  # with one of each, a number has been changed
            lost = [number for number in lost if not _may_be_left_out(number, output)]
            added = [number for number in added if not _may_be_left_out(number, source)]
        for number in lost:
            yield Span("source", *number.match.span(), f"{number.match[0]} is not in the output")
        for number in added:
            yield Span("output", *number.match.span(), f"{number.match[0]} is not in the source")

    return check


def _find(text: str, language: str | None) -> list[_Number]:
    found = []
    for match in _NUMBER.finditer(prose(text)):
        plain = _in_ascii(match[0])
        values = _values(plain, _DECIMAL_MARK.get(language or ""))
        parts = tuple(map(Decimal, re.findall(r"\d+", plain)))
        is_compound = not values or " " in plain or bool(_DAY_OR_TIME.fullmatch(plain))
        powers = [power for power, words in _SCALES if words.match(text, match.end())]
        scaled = [value.scaleb(power) for value in values for power in powers]
        found.append(_Number(match, frozenset([plain, *values, *scaled]), parts, is_compound))
    return found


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


def _unpaired(these: list[_Number], those: list[_Number]) -> tuple[list[_Number], list[_Number]]:
    """What is left of both once equal numbers have been paired."""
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


def _are_equal(a: _Number, b: _Number) -> bool:
    return not a.readings.isdisjoint(b.readings)


def _is_rewritten(number: _Number, own: _Text, other: _Text) -> bool:
    """Whether it is there in words, as parts of a date or a time, or on the other clock."""
    parts = {p for n in other.numbers if n.is_compound or number.is_compound for p in n.parts}
    if _AFTERNOON.search(own.text) or _AFTERNOON.search(other.text):
        hours = [n.parts[0] for n in other.numbers if n.parts[0] <= 24]
        parts.update(hour + 12 if hour < 12 else hour - 12 for hour in hours)
    if not number.is_compound:
        return len(number.parts) == 1 and (
            number.parts[0] in parts or _is_spelled(number.parts[0], other)
        )
    absent = [part for part in number.parts if part and part not in parts]
    is_date = len(number.parts) > 2 or ":" not in number.match[0]
    may_be_month = is_date and other.number_words is None
    return len(absent) < len(number.parts) and all(
        _is_spelled(part, other) or (may_be_month and part <= 12) for part in absent
    )


def _is_spelled(value: Decimal, text: _Text) -> bool:
    word = (text.number_words or {}).get(str(value))
    return word is not None and bool(re.search(rf"\b(?:{word})", text.text, re.IGNORECASE))


def _may_be_left_out(number: _Number, other: _Text) -> bool:
    """Whether it is only said once less, or may be in words that we do not know."""
    if any(_are_equal(number, partner) for partner in other.numbers):
        return True
    is_small = max(number.parts) <= _LARGEST_SPELLED
    return other.number_words is None and (is_small or bool(_CJK_NUMERAL.search(other.text)))
