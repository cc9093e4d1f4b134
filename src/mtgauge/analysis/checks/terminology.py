"""The check that a glossary's terms are translated as it says."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mtgauge.analysis.checks.patterns import WORD_OR_NUMBER, prose
from mtgauge.analysis.checks.segment import (
    Check,
    Segment,
    Setting,
    Span,
    UnavailableError,
    need_source,
)
from mtgauge.phrases import join_names
from mtgauge.text.base_forms import lemmatizer

_UNIT = re.compile(rf"(?:{WORD_OR_NUMBER.pattern})(?:(?:\+\+|[+#])(?!\w))?")  # C, C++ and C# differ
_SHORTEST_IN_COMPOUND = 4
# Languages that join words, or attach endings for which we have no dictionary.
_JOINING = {*("de", "nl", "sv", "da", "no", "nb", "fi", "et", "hu", "is"), *("ko", "th", "km")}

_Key = tuple[str, ...]


def terminology(setting: Setting) -> Check:
    """A glossary term in the source has none of its translations in the output."""
    need_source(setting)
    if not setting.glossary:
        raise UnavailableError("needs a glossary (--glossary)")
    translations: dict[_Key, list[str]] = {}
    for term in setting.glossary:
        for key in _spellings(_UNIT.findall(term.source), setting.source_language):
            translations.setdefault(key, []).append(term.target)
    longest = max(map(len, translations), default=0)

    @lru_cache(1)
    def terms_in(source: str) -> list[tuple[int, int, list[str]]]:
        """The longest term at each place; those within it do not count."""
        units = list(_UNIT.finditer(prose(source)))
        spellings = _spellings([unit[0] for unit in units], setting.source_language)
        found, at = [], 0
        while at < len(units):
            keys = (s[at : at + n] for n in range(longest, 0, -1) for s in spellings)
            key = next((key for key in keys if key in translations), ())
            if key:
                found.append((units[at].start(), units[at + len(key) - 1].end(), translations[key]))
            at += len(key) or 1
        return found

    def check(segment: Segment) -> Iterator[Span]:
        terms = terms_in(segment.source)
        wanted = {translation for _, _, allowed in terms for translation in allowed}
        present = _present(wanted, segment.output, setting.target_language) if terms else set()
        for start, end, allowed in terms:
            if present.isdisjoint(allowed):
                term, choices = (
                    segment.source[start:end],
                    join_names(dict.fromkeys(allowed), last="or"),
                )
                note = f"{term} should be {'kept as it is' if choices == term else choices}"
                yield Span("source", start, end, note)

    return check


def _present(terms: set[str], output: str, language: str | None) -> set[str]:
    def phrases(text: str) -> list[str]:
        spellings = _spellings(_UNIT.findall(text), language)
        return [f" {' '.join(words)} " for words in spellings]

    def may_be_joined(term: str) -> bool:
        return language in _JOINING and (len(term) >= _SHORTEST_IN_COMPOUND or not term.isascii())

    written = "\n".join(phrases(output))
    lower_case = f"{output.lower()}\n{written}"  # with the base forms of compounds
    return {
        term
        for term in terms
        if any(phrase in written for phrase in phrases(term))
        or (may_be_joined(term) and term.lower() in lower_case)
        or (not _UNIT.search(term) and term in output)  # a sign, such as €
    }


def _spellings(words: Sequence[str], language: str | None) -> list[_Key]:
    """The words in lower case and, given a dictionary, as lemmas."""
    changes = [str.lower, *filter(None, [lemmatizer(language)])]
    return [tuple(map(change, words)) for change in changes] if words else []
