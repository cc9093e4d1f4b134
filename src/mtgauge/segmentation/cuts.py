"""Cutting one text into as many pieces as the reference has segments."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from mtgauge import _core
from mtgauge._core import CharacterKind as Kind
from mtgauge.text.scripts import is_unspaced

_BLANK_LINES = re.compile(r"\n\s*\n")
_STOPS = ".!?…。؟۔।॥։።။។།"  # after NFKC, which makes the full-width ones plain
_PAUSES = ",;:、،؛%"
_QUOTES = "\"'„“”‚‘’«»‹›「」『』"
# Whether a quotation mark opens depends on the language; these are as in Chinese, where no space
# tells. With spaces, a cut beside a quotation mark is possible either way.
_OPENING, _CLOSING = "“‘", "”’"


def paragraphs_of(text: str) -> list[str]:
    """Split a text at its blank lines."""
    return [paragraph.strip() for paragraph in _BLANK_LINES.split(text.strip())]


class Cutter:
    """Cuts outputs to match segments. It knows only the characters that occur in `texts`."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._table = _character_table("".join(texts))

    def cut(self, text: str, segments: Sequence[str]) -> list[str]:
        """Cut at the paragraph breaks, or else the line breaks, if that gives the right number."""
        if len(segments) == 1:
            return [text.strip()]
        count = sum(1 for segment in segments if segment.strip())
        for pieces in (paragraphs_of(text), text.strip().split("\n")):
            if len(pieces) == count and all(map(str.strip, pieces)):
                return _spread(map(str.strip, pieces), segments)
        return self.align(text, segments)

    def align(self, text: str, segments: Sequence[str]) -> list[str]:
        """Cut where the pieces match the segments best. A blank segment gets nothing."""
        wanted = [segment for segment in segments if segment.strip()]
        if not wanted:
            return [one_line(text), *[""] * (len(segments) - 1)]
        ends = _core.cut_points(text, wanted, self._table) if wanted[1:] else [len(text)]
        pieces = (text[start:end] for start, end in zip([0, *ends], ends, strict=False))
        return _spread(map(one_line, pieces), segments)


def one_line(text: str) -> str:
    """Put one space in place of each run of line breaks."""
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


def _spread(pieces: Iterable[str], segments: Sequence[str]) -> list[str]:
    rest = iter(pieces)
    return [next(rest) if segment.strip() else "" for segment in segments]


def _character_table(text: str) -> NDArray[np.uint32]:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    table = np.zeros(int(codes.max(initial=0)) + 1, dtype=np.uint32)
    table[codes] = 1
    present = np.flatnonzero(table)
    table[present] = [_describe(chr(code)) for code in present.tolist()]
    return table


@cache
def _describe(character: str) -> int:
    """Give a character's entry in the kernel's table. Case and width do not count."""
    plain = unicodedata.normalize("NFKC", character)[0]
    base = '"' if plain in _QUOTES else plain.lower()[0]
    return ord(base) << 8 | _kind(character, plain).value


def _kind(character: str, plain: str) -> Kind:
    category = unicodedata.category(character)
    if character.isspace():
        return Kind.LINE_BREAK if character == "\n" else Kind.SPACE
    if category[0] == "M" or category in ("Cf", "Sk"):  # joiners and skin tones too
        return Kind.MARK
    if category[0] in "LN":
        cased = {"Lu": Kind.CAPITAL, "Ll": Kind.SMALL}.get(category, Kind.LETTER)
        return Kind.UNSPACED if is_unspaced(character) else cased
    if plain in _STOPS:
        return Kind.STOP
    if category == "Ps" or plain in _OPENING:
        return Kind.OPENING
    return Kind.CLOSING if category == "Pe" or plain in _PAUSES + _CLOSING else Kind.SYMBOL
