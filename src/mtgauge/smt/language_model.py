"""Reading and estimating back-off language models in the ARPA format.

Their numbers are logarithms to the base 10.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.io.files import display_name
from mtgauge.io.lines import read_lines
from mtgauge.phrases import join_names
from mtgauge.smt.features import as_number
from mtgauge.smt.phrase_table import Phrase, warn_of_other_spaces, words_of

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
_NEVER = -99.0  # how the format writes a probability of 0

Ngrams: TypeAlias = Mapping[Phrase, tuple[float, float]]
"""The probability of each n-gram's last word, and the n-gram's back-off weight."""

_COUNT = re.compile(r"\s*ngram\s+([0-9]{1,3})\s*=\s*([0-9]{1,18})")
_HEADING = re.compile(r"\s*\\([0-9]{1,3})-grams:")

_USUAL_DISCOUNTS = (0.5, 1.0, 1.5)  # of the counts 1, 2, and 3 or more


def read_arpa(path: str, encoding: str | None = None) -> Ngrams:
    lines, name = read_lines(path, encoding), display_name(path)
    numbered = enumerate(lines, 1)
    if not any(line.strip() == "\\data\\" for _, line in numbered):
        raise InputError(f"{name} has no \\data\\ line. Give a language model in the ARPA format.")
    warn_of_other_spaces(lines, name)
    promised: dict[int, int] = {}
    ngrams: dict[Phrase, tuple[float, float]] = {}
    order = 0
    for number, line in numbered:
        if number % 4096 == 0:
            progress(f"Reading {name}", number, len(lines))
        if line.lstrip() == "\\end\\":
            progress(f"Reading {name}", len(lines), len(lines))
            _check_whole(ngrams, promised, name)
            return ngrams
        if heading := _HEADING.fullmatch(line):
            order = int(heading[1])
        elif not order and (count := _COUNT.fullmatch(line)):
            promised[int(count[1])] = int(count[2])
        elif line:
            try:
                _add(ngrams, words_of(line), order)
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
    raise InputError(f"{name} has no \\end\\ line, so it is cut short. Copy or build it again.")


def arpa_lines(ngrams: Ngrams) -> Iterator[str]:
    counts = Counter(map(len, ngrams))
    orders = range(1, max(counts) + 1)
    yield "\\data\\"
    yield from (f"ngram {order}={counts[order]}" for order in orders)
    for order in orders:
        yield from ("", f"\\{order}-grams:")
        for words in sorted(words for words in ngrams if len(words) == order):
            probability, backoff = ngrams[words]
            line = f"{probability:z.8g}\t{' '.join(words)}"
            yield line if order == orders[-1] else f"{line}\t{backoff:z.8g}"
    yield from ("", "\\end\\")


def _add(ngrams: dict[Phrase, tuple[float, float]], fields: Phrase, order: int) -> None:
    if not order or len(fields) - order not in (1, 2):
        raise InputError(
            f"{' '.join(fields)[:40]!r} does not fit its section. Under \\N-grams: write a "
            "log-probability, N words, and perhaps a back-off weight."
        )
    words, backoff = fields[1 : order + 1], fields[order + 1 :]
    probability = _NEVER if fields[0] == "-inf" else as_number(fields[0], "the log-probability")
    if probability > 1e-4:  # IRSTLM's rounding may leave a trace above 0
        raise InputError(
            f"{fields[0]} is above 0. Give the probability's logarithm to the base 10."
        )
    if words in ngrams:
        raise InputError(f"{' '.join(words)!r} is listed twice. Keep one.")
    if order > 1 and words[-1:] not in ngrams:
        raise InputError(f"{words[-1]!r} is not among the 1-grams. Add it there.")
    ngrams[words] = probability, as_number(backoff[0], "the back-off weight") if backoff else 0


def _check_whole(ngrams: Ngrams, promised: Mapping[int, int], name: str) -> None:
    found = Counter(map(len, ngrams))
    for order in sorted({1, *found, *promised}):
        if found[order] != promised.get(order):
            raise InputError(
                f"{name} has {found[order]:,} {order}-grams, but its header says "
                f"{promised.get(order, 'nothing of them')}. Correct the header, or build it again."
            )
    if (END,) not in ngrams:
        raise InputError(f"{name} has no {END}. Build it from sentences between {START} and {END}.")


# Interpolated, modified Kneser–Ney smoothing (Chen and Goodman 1998), as a back-off model.


def estimate(sentences: Iterable[Phrase], order: int) -> Ngrams:
    """Estimate a model of this order. <unk> gets only its share of an even distribution."""
    by_order = _adjusted_counts(sentences, order)
    by_order[0].setdefault((UNKNOWN,), 0)
    probabilities: dict[Phrase, float] = {(): 1 / len(by_order[0])}
    backoffs: dict[Phrase, float] = {}
    too_sparse = []
    for n, counts in enumerate(by_order, 1):
        if (estimated := _discounts(counts)) is None and counts:
            too_sparse.append(n)
        discounts = (0, *(estimated or _USUAL_DISCOUNTS))
        totals: Counter[Phrase] = Counter()
        freed: defaultdict[Phrase, float] = defaultdict(float)
        for ngram, count in counts.items():
            totals[ngram[:-1]] += count
            freed[ngram[:-1]] += discounts[min(count, 3)]
        backoffs |= {context: freed[context] / total for context, total in totals.items()}
        for ngram, count in counts.items():
            own = (count - discounts[min(count, 3)]) / totals[ngram[:-1]]
            probabilities[ngram] = own + backoffs[ngram[:-1]] * probabilities[ngram[1:]]
        progress("Estimating the language model", n, order)
    if too_sparse:
        warn(
            f"The text is too small to estimate the discounts of order {join_names(too_sparse)} "
            f"from, so they are {join_names(_USUAL_DISCOUNTS)}."
        )
    del probabilities[()]
    logarithms = {(START,): _NEVER} | {ngram: math.log10(p) for ngram, p in probabilities.items()}
    return {ngram: (p, math.log10(backoffs.get(ngram, 1))) for ngram, p in logarithms.items()}


def _adjusted_counts(sentences: Iterable[Phrase], order: int) -> list[Counter[Phrase]]:
    """Count the n-grams of each order as Kneser–Ney does.

    Below the top order, an n-gram's count is the number of distinct words that precede it. One that
    starts a sentence keeps its own count.
    """
    by_order: list[Counter[Phrase]] = [Counter() for _ in range(order)]
    for sentence in sentences:
        words = (START, *sentence, END)
        for end in range(2, len(words) + 1):
            ngram = words[max(end - order, 0) : end]
            by_order[len(ngram) - 1][ngram] += 1
    for n in range(order - 1, 0, -1):
        by_order[n - 1].update(ngram[1:] for ngram in by_order[n])
    return by_order


def _discounts(counts: Mapping[Phrase, int]) -> list[float] | None:
    having = Counter(counts.values())
    if not (having[1] and having[2] and having[3]):
        return None
    base = having[1] / (having[1] + 2 * having[2])
    discounts = [k - (k + 1) * base * having[k + 1] / having[k] for k in (1, 2, 3)]
    return discounts if min(discounts) > 0 else None
