"""The rules of our own format, of which DFKI's are a part: words, lemmas and patterns."""

import re
import signal
import threading
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, lru_cache, partial, reduce
from typing import Any, NamedTuple, TypeAlias

import regex

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress
from mtgauge.suites.items import Rules, Suite
from mtgauge.suites.verdicts import Evidence, Finds, Rows, compose, either
from mtgauge.text.base_forms import lemmatizer
from mtgauge.text.language import base_language, parse_language
from mtgauge.text.scripts import UNSPACED

# Scripts without spaces have no edges of words to respect.
_LETTER = regex.compile(rf"(?![{UNSPACED}])[\p{{L}}\p{{M}}\p{{N}}]")
_WORD = regex.compile(r"[\p{L}\p{M}]+")

TIME_LIMIT = 2.0  # seconds of processor time, for one pattern on one row of texts
_TICKS = 4  # within the limit


def find_evidence(suite: Suite, rows: Rows, lemma_rows: Rows | None) -> Evidence:
    """Look for each item's words, lemmas and patterns in its translations.

    Without `lemma_rows`, the translations are lemmatised where a rule asks for it.
    """
    plain = cache(lambda: [tuple(map(fold, texts)) for texts in rows])
    lemmas = cache(lambda: _lemma_rows(suite, rows, lemma_rows))
    sides = []
    for side, rules in _sides(suite).items():
        finds: list[Finds] = []
        if any(words := [rule.words for rule in rules]):
            finds.append(_find_words(words, plain()))
        if any(base_forms := [rule.lemmas for rule in rules]):
            # A lemmatiser errs now and then, but a word that is spelt as the lemma is safe.
            finds += [_find_words(base_forms, lemmas()), _find_words(base_forms, plain())]
        if any(patterns := [rule.regex for rule in rules]):
            finds.append(find_patterns(patterns, rows, _place(suite, side)))
        nothing: Finds = [None] * (len(rows) * len(rows[0]))
        sides.append(reduce(either, finds) if finds else nothing)
    return Evidence(*sides)


def check_patterns(suite: Suite) -> None:
    for side, rules in _sides(suite).items():
        _compile_patterns([rule.regex for rule in rules], _place(suite, side))


@cache
def target_language(pair: str) -> str | None:
    return base_language(parse_language(pair).target) if pair else None


def _sides(suite: Suite) -> dict[str, Sequence[Rules]]:
    return {"pass": [i.passes for i in suite.items], "fail": [i.fails for i in suite.items]}


def _place(suite: Suite, side: str) -> Callable[[int], str]:
    return lambda at: f"{suite.place(suite.items[at])}, rule to {side}"


def _lemma_rows(suite: Suite, rows: Rows, given: Rows | None) -> Rows:
    if given is not None:
        return [tuple(map(fold, texts)) for texts in given]
    result = list(rows)
    for n, item in enumerate(suite.items):
        if item.passes.lemmas or item.fails.lemmas:
            language = target_language(item.language)
            if (lemma := lemmatizer(language)) is None:
                cause = f"there is no lemmatiser for {language!r}" if language else "no language"
                raise InputError(
                    f"{suite.place(item)}: it has lemmas, but {cause}. Give the language with -l, "
                    "or each system's lemmas with --system-lemmas."
                )
            result[n] = [lemmatize(text, lemma) for text in rows[n]]
    return result


# Finding whole words and phrases, in any letter case. `*` at an end stands for more letters.


class Phrase(NamedTuple):
    """A word or phrase to look for. At a closed edge, no letter may stand next to it."""

    text: str
    closed_before: bool
    closed_after: bool
    typed: str


def _find_words(lists: Sequence[Sequence[str]], rows: Rows) -> Finds:
    """Find in each text the first entry of its row's list. The texts must come from `fold`."""
    found: Finds = []
    for words, texts in zip(lists, rows, strict=True):
        phrases = list(map(phrase, words))
        for text in texts:
            for wanted in phrases:
                if wanted[0] in text and occurs_in(wanted, text):
                    found.append(wanted.typed)
                    break
            else:
                found.append(None)
    return found


def fold(text: str) -> str:
    """Put text in lower case, with plain spaces and apostrophes. ß stays: Maße is not Masse."""
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    return text.replace("İ", "i").lower().replace("’", "'")  # İ would keep a dot of its own


def lemmatize(text: str, lemma: Callable[[str], str]) -> str:
    return fold(_WORD.sub(lambda word: lemma(word[0]), text))


@lru_cache(1 << 16)
def phrase(typed: str) -> Phrase:
    text = fold(unicodedata.normalize("NFC", typed.strip("*") or typed))
    before = not typed.startswith("*") and _is_letter(text[:1])
    return Phrase(text, before, not typed.endswith("*") and _is_letter(text[-1:]), typed)


def occurs_in(wanted: Phrase, text: str) -> bool:
    needle, closed_before, closed_after, _ = wanted
    start = text.find(needle)
    while start >= 0:
        end = start + len(needle)
        if not (closed_before and start and _word_continues(text, start, -1)) and not (
            closed_after and _word_continues(text, end - 1, 1)
        ):
            return True
        start = text.find(needle, start + 1)
    return False


def _word_continues(text: str, edge: int, step: int) -> bool:
    """Whether the word goes on beyond the character at `edge`. So does 3 in 3.5 and in 3,000."""
    beside = text[edge + step : edge + step + 1]
    if beside in (".", ",") and text[edge].isdigit():
        return text[edge + 2 * step : edge + 2 * step + 1].isdigit()
    return _is_letter(beside)


@cache
def _is_letter(character: str) -> bool:
    return bool(_LETTER.match(character))


# Searching with users' regular expressions, which may be broken or never finish.
#
# `re` has no time limit, but a signal interrupts it. Where signals cannot be used (on Windows, and
# off the main thread), the `regex` package does the search: it has a limit, and is slower.


Search: TypeAlias = Callable[[str], Any]
Place: TypeAlias = Callable[[int], str]


def find_patterns(patterns: Sequence[str], rows: Rows, place: Place) -> Finds:
    """The first match of each pattern in each text of its row. `place` names one by position."""
    has_timer = (
        hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    )
    searches = _compile_patterns(patterns, place, with_timeout=not has_timer)
    width = len(rows[0])
    nothing = [None] * width
    found: Finds = []
    try:
        with _time_limit(found) if has_timer else nullcontext():
            for pattern, texts in zip(patterns, rows, strict=True):
                if pattern:
                    found += [match and match[0] for match in map(searches[pattern], texts)]
                else:
                    found += nothing
    except TimeoutError:
        at = len(found) // width
        raise InputError(
            f"{place(at)}: the pattern {patterns[at]!r:.80} ran for over {TIME_LIMIT:g} seconds, "
            "and was stopped. Rewrite it without a repeat inside a repeat, as in (a+)+."
        ) from None
    return found


def _compile_patterns(
    patterns: Sequence[str], place: Place, *, with_timeout: bool = False
) -> dict[str, Search]:
    distinct = list(filter(None, dict.fromkeys(patterns)))
    searches: dict[str, Search] = {}
    # `re` warns of sets such as [[a], which later versions may read in another way.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        for pattern, normal in zip(distinct, compose(distinct), strict=True):
            try:
                search = re.compile(normal).search
            except (re.error, OverflowError, RecursionError) as error:
                raise InputError(
                    f"{place(patterns.index(pattern))}: the pattern {pattern!r:.80} is broken "
                    f"({error}). Mend it; a sign such as ( or + needs a backslash to mean itself."
                ) from None
            searches[pattern] = _with_timeout(normal) if with_timeout else search
            progress("Compiling patterns", len(searches), len(distinct))
    return searches


def _with_timeout(pattern: str) -> Search:
    return partial(regex.compile(pattern).search, timeout=TIME_LIMIT)


@contextmanager
def _time_limit(results: Finds) -> Iterator[None]:
    """Raise TimeoutError in the block if `results` do not grow for as long as the limit."""
    size, idle = -1, 0

    def tick(*_: object) -> None:
        nonlocal size, idle
        size, idle = len(results), idle + 1 if len(results) == size else 0
        if idle == _TICKS:
            raise TimeoutError

    handler = signal.signal(signal.SIGVTALRM, tick)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, TIME_LIMIT / _TICKS, TIME_LIMIT / _TICKS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)
