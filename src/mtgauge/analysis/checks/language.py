"""Checks that the output is in the target language."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from mtgauge.analysis.checks.patterns import WORD, prose, words_in
from mtgauge.analysis.checks.segment import (
    Check,
    Segment,
    Setting,
    Span,
    UnavailableError,
    need_source,
)
from mtgauge.text.base_forms import vocabulary
from mtgauge.text.identify import are_alike, can_identify, identify, language_name, why_unavailable

_FEWEST_WORDS = 3
_WORDS_TO_BE_SURE = 5  # below this, doubt about the language goes to the target
_SHORT_SENTENCE = 8  # words. CLD2 is often wrong on one, so dictionaries have a say
_SHORTEST_WORD = 4
_COPIED_SHARE = 0.85
_CJK_RUN = re.compile("[\u3040-\u30ff\u3400-\u9fff]{2,}")
_OTHER_SCRIPT = {"zh", "ja", "ko", "th"}  # where a plain Latin word stands out with no dictionary
# German writes nouns like names, but gives them an article, and names a second capital.
_GERMAN_NOUN = re.compile(
    r"\b(?i:d(?:e[rmns]|ie|as)|[mdsk]?eine?[rmns]?|[iva]m|vom|zu[mr]|ins|diese[rmns]?)"
    r"(?: [a-zäöüß]+e[rmns]?)? ([A-ZÄÖÜ][a-zäöüß]+)\b(?![ -][A-ZÄÖÜ0-9]|-)"
)


def untranslated(setting: Setting) -> Check:
    """The source is copied, or words of it that the target language lacks are passed through."""
    need_source(setting)
    source_language, target_language = setting.source_language, setting.target_language
    if source_language is not None and source_language == target_language:
        raise UnavailableError("has no meaning within one language")
    is_known = _is_not_latin if target_language in _OTHER_SCRIPT else vocabulary(target_language)

    @lru_cache(1)  # each system's output of a segment comes in turn
    def words_of(source: str) -> tuple[set[str], set[str]]:
        """Give all the source's words, and those that a translation should not keep."""
        text = prose(source)
        words = set(words_in(text))
        common = {word for word in words if word == word.lower() and len(word) >= _SHORTEST_WORD}
        if source_language == "de":
            common.update(_GERMAN_NOUN.findall(text))
        return words, common

    def check(segment: Segment) -> Iterator[Span]:
        in_source, common = words_of(segment.source)
        text = prose(segment.output)
        words = words_in(text)
        if _is_copy(words, in_source, common, is_known):
            if not any(_same_words(words, reference) for reference in segment.references):
                yield Span("output", 0, len(text), "copied from the source")
            return
        foreign = {word for word in common.intersection(words) if is_known and not is_known(word)}
        kept = [match for match in WORD.finditer(text) if match[0] in foreign] if foreign else []
        if source_language in ("zh", "ja") and target_language not in (None, "zh", "ja"):
            kept += [run for run in _CJK_RUN.finditer(text) if run[0] in segment.source]
        references = "\n".join(segment.references).lower() if kept else ""
        for match in kept:
            if match[0].lower() not in references:
                yield Span("output", *match.span(), f"{match[0]} is left untranslated")

    return check


def wrong_language(setting: Setting) -> Check:
    """The output is in another language than the target."""
    target = setting.target_language
    if reason := why_unavailable():
        raise UnavailableError(reason)
    if target is None:
        raise UnavailableError("needs the target language (-l)")
    if not can_identify(target):
        raise UnavailableError(f"cannot recognise the language {target!r}")

    def check(segment: Segment) -> Iterator[Span]:
        text = prose(segment.output)
        found = identify(text, expected=target if text.count(" ") < _WORDS_TO_BE_SURE else None)
        if (
            found is None
            or are_alike(found, target)
            or len(words := words_in(text)) < _FEWEST_WORDS
        ):
            return
        if len(words) <= _SHORT_SENTENCE and _fit_better(words, target, found):
            return
        if (target, found) == ("ja", "zh") and len(text) < 20:  # a Japanese heading may lack kana
            return
        yield Span("output", 0, len(text), f"in {language_name(found)}")

    return check


def _fit_better(words: list[str], language: str, rival: str) -> bool:
    """Say whether `language` has all the words, or most of them and more than the rival has."""
    is_own = vocabulary(language)
    own = sum(map(is_own, words)) if is_own else 0
    if 2 * own <= len(words):
        return False
    is_rivals = vocabulary(rival) if own < len(words) else None
    return is_rivals is None or sum(map(is_rivals, words)) < own


def _is_copy(
    words: list[str], in_source: set[str], common: set[str], is_known: Callable[[str], bool] | None
) -> bool:
    """Say whether the words copy the source. A few may be a name, unless one is a common word."""
    if not words or sum(map(in_source.__contains__, words)) < _COPIED_SHARE * len(words):
        return False
    if len(set(words)) < len(in_source) / 2:
        return False
    lower_case = [word for word in words if word == word.lower()]
    if len(words) > _FEWEST_WORDS and lower_case:
        return True
    return is_known is not None and not all(
        map(is_known, [*lower_case, *common.intersection(words)])
    )


def _same_words(words: list[str], text: str) -> bool:
    return words == words_in(prose(text))


def _is_not_latin(word: str) -> bool:
    return not word.isascii()
