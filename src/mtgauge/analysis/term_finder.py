"""Finding terms in a text, whatever their case, inflection and attached particles."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple
from unicodedata import normalize

from mtgauge.analysis.checks.patterns import WORD_OR_NUMBER
from mtgauge.text.base_forms import lemmatizer, stemmer

# Thai, Lao, Burmese and Khmer have no spaces, so a letter with its marks is a unit, as in Chinese.
_UNSPACED = "\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
_MARKS = (
    "\u0e31\u0e33-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb3-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b4-\u17d3"
)
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
# Half-width kana are letters too, and C, C++ and C# differ.
_UNIT = re.compile(rf"[ｦ-ﾝ][ﾞﾟ]?|(?:{WORD_OR_NUMBER.pattern})(?:(?:\+\+|[+#])(?!\w))?")
_ASCII_UNIT = re.compile(r"(?:[A-Za-z]+|[0-9]+)(?:(?:\+\+|[+#])(?!\w))?")  # the same, but quicker
_UNSPACED_UNIT = re.compile(rf"[{_UNSPACED}][{_MARKS}]*|[^\W\d_{_UNSPACED}]+|\d+")
_LATIN_THEN_OTHER = re.compile(
    r"[A-Za-z]+(?=[\u0590-\u06ff\uac00-\ud7a3])|[\u0590-\u06ff]+(?=[A-Za-z])"
)

# What is written or left out at will: vowel points, the hamza on an alef, and the dots of ё.
_OPTIONAL_MARKS = str.maketrans(
    "أإآٱёךםןףץ",
    "ااااеכמנפצ",
    "".join(map(chr, [*range(0x591, 0x5BE), *range(0x64B, 0x653), 0x640])),
)
_GREEK_ACCENTS = str.maketrans("άέήίόύώ", "αεηιουω")  # capitals go without them
_FOLDED = _OPTIONAL_MARKS | _GREEK_ACCENTS


class _Clitics(NamedTuple):
    """What may be written in one word with a noun, in the folded spelling."""

    before: Sequence[str]
    after: Sequence[str]


def _combine(*slots: str) -> list[str]:
    """List every choice of at most one from each slot."""
    return ["".join(parts) for parts in product(*(["", *slot.split()] for slot in slots))]


_CLITICS = {
    "ar": _Clitics(
        [*_combine("و ف", "ب ك ل", "ال"), *_combine("و ف", "لل")],
        _combine("ات ان ين ون ا", "ي ك ه ها نا كم كما هم هما هن"),
    ),
    "he": _Clitics(
        _combine("ו", "ש כש", "ב כ ל מ", "ה"),
        _combine("ימ ות ת י ה ו כ נו כמ המ יו יה יכ ינו יכמ יהמ"),
    ),
    "fa": _Clitics([""], _combine("ها های ان", "ی م ت ش مان تان شان")),
    "ko": _Clitics(
        [""],
        _combine(
            "들",
            "이 가 을 를 의 에 에서 에게 께 로 으로 와 과 랑 이랑 나 이나 까지 부터 보다 "
            "처럼 마다 입니다 이다 이며 이고 이란 라는 이라는 로서 으로서 로부터 으로부터 "
            "하기 하세요 하십시오 합니다 하고 하여 하면 하려면 한 할 된 됩니다 되었습니다",
            "은 는 도 만 의",
        ),
    ),
}
# Their endings pile up beyond what a dictionary lists, so their stems count too.
_AGGLUTINATIVE = ("tr", "fi", "hu", "et", "eu", "ta", "hy", "ne", "hi")
_SHORTEST_STEM = 2


class TermFinder:
    """Finds the terms that were added. Its time grows with the text, not with their number."""

    def __init__(self, language: str | None) -> None:
        self._language = language
        self._reductions = [lemmatizer(language)]
        self._reductions += [stemmer(language)] if language in _AGGLUTINATIVE else []
        self._terms: dict[str, list[str]] = {}  # by their words, joined with spaces
        self._beginnings: set[str] = set()
        self._added: set[str] = set()
        self._own_forms = cache(self._forms_of_word)
        self._forms: Callable[[str], Sequence[str]] = self._own_forms
        if clitics := _CLITICS.get(language or ""):
            self._before, self._after = map(frozenset, clitics)
            self._forms = cache(self._forms_in_text)

    def add(self, term: str) -> None:
        if term in self._added:
            return
        self._added.add(term)
        words = [self._own_forms(unit[0]) for unit in units_of(term)]
        for spelling in set(zip(*words, strict=True)):
            self._terms.setdefault(" ".join(spelling), []).append(term)
            self._beginnings.update(" ".join(spelling[:n]) for n in range(1, len(spelling) + 1))

    def find(self, text: str) -> Iterator[tuple[int, int, list[str]]]:
        """Yield each place that has terms, with those: by its start, and the longest first."""
        units, beginnings, terms = units_of(text), self._beginnings, self._terms
        forms = [self._forms(unit[0]) for unit in units]
        for first, own in enumerate(forms):
            keys, last, found = beginnings.intersection(own), first, []
            while keys:
                if names := [name for key in sorted(keys) for name in terms.get(key, ())]:
                    found.append((units[first].start(), units[last].end(), names))
                if (last := last + 1) == len(forms):
                    break
                keys = beginnings.intersection([f"{a} {b}" for a in keys for b in forms[last]])
            yield from reversed(found)

    def base_forms(self, text: str) -> str:
        """Spell a text out in each kind of form, a line for each."""
        words = [self._own_forms(unit[0]) for unit in units_of(text)]
        return "\n".join([self.fold(text), *map(" ".join, zip(*words, strict=True))])

    def fold(self, text: str) -> str:
        """Remove the differences of case and of optional marks, by the language's own rules."""
        if self._language in ("tr", "az"):
            text = normalize("NFC", text).replace("I", "ı").replace("İ", "i")
        if text.isascii():
            return text.lower()
        return normalize("NFKC", text).casefold().translate(_FOLDED)

    def _forms_of_word(self, word: str) -> tuple[str, ...]:
        """Give a word itself and its base forms: as many for every word."""
        folded = self.fold(word)
        if self._language == "ar":  # a glossary may have the article, and ة becomes ت or ات
            return folded, re.sub("^ال(?=...)|ة$", "", folded)
        spelt = folded if self._language in ("tr", "az") else word
        lemma, *stems = self._reductions
        bases = [lemma and lemma(spelt), *(stem and stem(folded) for stem in stems)]
        return folded, *(self.fold(base) if base else folded for base in bases)

    def _forms_in_text(self, word: str) -> tuple[str, ...]:
        """Add what is left of a word without its clitics."""
        folded = self.fold(word)
        starts = [n for n in range(min(len(folded), 6)) if folded[:n] in self._before]
        ends = [
            n for n in range(max(len(folded) - 8, 1), len(folded) + 1) if folded[n:] in self._after
        ]
        shortest = 1 if self._language == "ko" else _SHORTEST_STEM
        stems = [folded[start:end] for start in starts for end in ends if end - start >= shortest]
        if self._language == "ar":
            stems += [stem[:-1] for stem in stems if stem[-1] in "تة"]
        elif self._language == "he":  # a feminine ה gives way to the ending
            stems += [re.sub("ו?ת$", "ה", stem) for stem in stems]
        return (*self._own_forms(word), *stems)


def units_of(text: str) -> list[re.Match[str]]:
    """Split a text into words and numbers, or into letters where words are not spaced."""
    if text.isascii():
        return list(_ASCII_UNIT.finditer(text))
    if _HAS_UNSPACED.search(text):
        return list(_UNSPACED_UNIT.finditer(text))
    units, at = list[re.Match[str]](), 0
    for joint in _LATIN_THEN_OTHER.finditer(text):  # as in "Windows에서"
        units += _UNIT.finditer(text, at, at := joint.end())
    return [*units, *_UNIT.finditer(text, at)]


def has_case_of(term: str, written: str) -> bool:
    """Say whether a term was written in its own case, as far as an inflected form can show."""
    if written.isupper() and len(written) > len(term) / 2 and not term.islower():
        return term.isupper() or len(term) > 3  # a heading in capitals
    for own, other in zip(*(re.sub(r"\W", "", text) for text in (term, written)), strict=False):
        if own != other:
            return bool(own.casefold() != other.casefold())
    return True
