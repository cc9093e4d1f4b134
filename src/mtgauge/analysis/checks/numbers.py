"""The check that numbers keep their values, however each language writes them."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property, lru_cache

from mtgauge.analysis.checks.numerals import Numeral, find_numerals
from mtgauge.analysis.checks.patterns import prose, word_list
from mtgauge.analysis.checks.segment import Check, Segment, Setting, Span, need_source

_DIGIT = re.compile(r"\d")
_AFTERNOON = re.compile(r"(?i)(?<![a-z])p\.? ?m\b|evening|afternoon|night|o.clock|[下上]午|午後|晚")
_CJK_NUMERAL = re.compile("[〇零一二两兩三四五六七八九十百千万萬半]")
_BELOW_ZERO = re.compile(
    r"(?i)(?<![a-z])[-−–‒－‐‑▲] ?\D?\d|\d[-−]|m[iíe]n[uo]s|moins|\bmeno\b|below|negat|unter|"
    r"м[иі]нус|零下|[负負]|マイナス|영하"
)
_LARGEST_SPELLED = 12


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
        lost, added = _unpaired(source.numbers, output.numbers)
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


def _unpaired(these: list[Numeral], those: list[Numeral]) -> tuple[list[Numeral], list[Numeral]]:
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
