"""Checks of shape, which hold for any language: of an output, and of a whole file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from mtgauge.analysis.checks.patterns import WORD_OR_NUMBER, words_in
from mtgauge.analysis.checks.segment import Check, Segment, Setting, Span, need_source
from mtgauge.corpus import Corpus
from mtgauge.feedback import warn
from mtgauge.phrases import join_names
from mtgauge.scoring.shifts import find_shifts, find_shifts_by_length
from mtgauge.text.scripts import length_in_letters

_WORST_RATIO = 2
_SLACK = 20  # letters, as short texts vary more

_STUTTER = re.compile(r"(\S{1,12}?)\1{11,}", re.IGNORECASE)
_LONGEST_LOOP = 60  # words


def empty(setting: Setting) -> Check:
    """The output is empty."""

    def check(segment: Segment) -> Iterator[Span]:
        given = [segment.source, *segment.references]
        is_expected = any(given) or (len(given) == 1 and not setting.has_source)
        if is_expected and not segment.output.strip():
            yield Span("source", 0, len(segment.source), "the output is empty")

    return check


def length(setting: Setting) -> Check:
    """The output is under half, or over twice, as long as the source."""
    need_source(setting)

    def check(segment: Segment) -> Iterator[Span]:
        source, output = length_in_letters(segment.source), length_in_letters(segment.output)
        shorter, longer = sorted([source, output])
        if output and longer > _WORST_RATIO * shorter and longer - shorter > _SLACK:
            share = (
                f"{output / source:.0%} of the source's length" if source else "the source is empty"
            )
            yield Span("output", 0, len(segment.output), share)

    return check


def repetition(_: Setting) -> Check:
    """Words repeat in a loop that the source does not have."""

    def check(segment: Segment) -> Iterator[Span]:
        if loop := _longest_loop(segment.output):
            start, end, repeats = loop
            in_source = _longest_loop(segment.source, lenient=True)
            if in_source is None or repeats > 2 * in_source[2]:
                yield Span("output", start, end, f"repeated {repeats} times")

    return check


def _longest_loop(text: str, *, lenient: bool = False) -> tuple[int, int, int] | None:
    """Find the longest repetition, and give its start, its end and its number of repeats.

    A word must come 4 times in a row, a phrase 3 times, or a long phrase twice. A `lenient` search
    takes fewer, as languages repeat in different units.
    """
    words = words_in(text.lower())
    loops = []
    if lenient or len(set(pairwise(words))) + 2 < len(words):
        units = list(WORD_OR_NUMBER.finditer(text))
        words = [unit[0].lower() for unit in units]
        for period, first, count in _periodic_runs(words):
            repeats = count // period
            is_cjk = len(words[first]) == 1  # where a word is two units or so
            needed = 4 if period <= 1 + is_cjk else 3 if period < 4 * (1 + is_cjk) else 2
            if repeats >= (max(2, needed - 1) if lenient else needed):
                loops.append((units[first].start(), units[first + count - 1].end(), repeats))
    if max(map(len, text.split()), default=0) >= 24:
        loops += [(*run.span(), len(run[0]) // len(run[1])) for run in _STUTTER.finditer(text)]
    return max(loops, key=lambda loop: (loop[1] - loop[0], loop[2]), default=None)


def _periodic_runs(words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yield the period, first position and length of each stretch that repeats itself."""
    for period in range(1, min(_LONGEST_LOOP, len(words) // 2) + 1):
        position = 0
        for same, run in groupby(map(str.__eq__, words, words[period:])):
            count = len(list(run))
            if same and count >= period:
                yield period, position, count + period
            position += count


# Warnings that a whole file is shifted by a line, or already tokenised.

_SPACED_MARK = re.compile(r"\w [.,](?: |$)")
_JOINED_MARK = re.compile(r"\w[.,](?: |$)")


def check_files(systems: Mapping[str, Sequence[str]], corpus: Corpus) -> list[str]:
    """Warn of both faults, and return the warnings that are about shifted lines."""
    references = {f"reference {name}": column for name, column in corpus.references.items()}
    if tokenised := [
        name for name, texts in {**references, **systems}.items() if _is_tokenised(texts)
    ]:
        warn(
            f"The text of {join_names(tokenised)} looks tokenised: it has spaces before full stops "
            "and commas. Scores are comparable with others only on detokenised text."
        )
    shifts = find_shifts(systems, corpus, probes=len(corpus))
    warnings = list(map(str, [*shifts, *find_shifts_by_length(systems, corpus)]))
    for warning in warnings:
        warn(warning)
    return warnings


def _is_tokenised(texts: Sequence[str | None]) -> bool:
    sample = "\n".join(text or "" for text in texts[:: len(texts) // 500 or 1]).replace("\n", " ")
    spaced, joined = (len(mark.findall(sample)) for mark in (_SPACED_MARK, _JOINED_MARK))
    return spaced >= 3 and spaced > joined
