"""Moses's tables of phrase pairs, `source ||| target ||| probabilities ||| ...`, and word links."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.io.files import display_name
from mtgauge.io.lines import read_lines
from mtgauge.phrases import format_count

Phrase: TypeAlias = tuple[str, ...]

LOWEST = -100.0  # Moses's floor for a logarithm, and so the cost of what cannot happen

_OTHER_SPACE = re.compile(r"[^\S \t]")


def words_of(text: str) -> Phrase:
    """Split a text at spaces and tabs only, as Moses and the aligners do."""
    return tuple(filter(None, text.replace("\t", " ").split(" ")))


def warn_of_other_spaces(lines: Iterable[str], name: str) -> None:
    """Warn of no-break spaces and their like, which seem to separate words but do not."""
    holders = ((number, line) for number, line in enumerate(lines, 1) if _OTHER_SPACE.search(line))
    if first := next(holders, None):
        number, line = first
        word = next(filter(_OTHER_SPACE.search, words_of(line)))
        others = sum(1 for _ in holders)
        more = f" The same goes for {format_count(others, 'more line')}." if others else ""
        warn(
            f"{name}, line {number}: {word[:40]!r} holds a no-break or other unusual space. As in "
            f"Moses, that is part of the word.{more} To separate words, write a plain space."
        )


def read_phrase_pairs(
    path: str, size: int, encoding: str | None = None
) -> Iterator[tuple[Phrase, Phrase, list[float]]]:
    """The source, the target and the logarithms of the `size` probabilities of each line."""
    lines, name = read_lines(path, encoding), display_name(path)
    warn_of_other_spaces(lines, name)
    for number, line in enumerate(lines, 1):
        if number % 4096 == 0 or number == len(lines):
            progress(f"Reading {name}", number, len(lines))
        if not line:
            continue
        fields = line.split("|||", 3)
        if len(fields) < 3 or not (source := words_of(fields[0])):
            raise InputError(
                f"{name}, line {number}: {line[:40]!r} is no phrase pair. Write source ||| target "
                "||| probabilities."
            )
        if len(values := fields[2].split()) != size:
            raise InputError(
                f"{name}, line {number}: the pair has {format_count(len(values), 'score')}, but "
                f"the configuration says {size}. Correct the line, or num-features."
            )
        try:
            logarithms = [_logarithm(float(value)) for value in values]
        except ValueError:
            raise InputError(
                f"{name}, line {number}: {fields[2].strip()[:60]!r} are not all probabilities. "
                "Give finite numbers of 0 or more, not logarithms."
            ) from None
        yield source, words_of(fields[1]), logarithms


def phrase_line(source: Phrase, target: Phrase, values: Iterable[float], *more: str) -> str:
    numbers = " ".join(f"{value:.6g}" for value in values)
    return " ||| ".join([" ".join(source), " ".join(target), numbers, *more])


def _logarithm(probability: float) -> float:
    if not 0 <= probability < math.inf:
        raise ValueError
    return max(math.log(probability), LOWEST) if probability else LOWEST
