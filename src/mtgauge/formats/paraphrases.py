"""Paraphrase tables in Meteor's format: a line each for probability, phrase and paraphrase."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, repeat

from mtgauge.exceptions import InputError
from mtgauge.formats.resources import digest, remembered
from mtgauge.formats.text import read_lines
from mtgauge.text.links import Paraphrases, Phrase

_BATCH = 3 * 5_000
_LAYOUT = "Each entry is three lines: a probability, a phrase and its paraphrase."


class ParaphraseTable:
    """Meteor's English table has five million entries, so only those of use are kept in memory."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._lines = read_lines(path)
        self._length = len(self._lines)
        while self._length and not self._lines[self._length - 1]:
            self._length -= 1
        self._longest = 0  # phrase, in words
        self.name = digest(self._checked(*batch) for batch in self._batches())
        if self._length % 3 or not self._length:
            raise InputError(f"{path}, line {self._length}: the entry is cut short. {_LAYOUT}")

    def within(self, texts: Iterable[Sequence[str]], *, both: bool = True) -> Paraphrases:
        """The entries whose phrase occurs in the words of `texts`; with `both`, the other too."""
        sought = {
            " ".join(words[start:end])
            for words in texts
            for start in range(len(words))
            for end in range(start + 1, min(len(words), start + self._longest) + 1)
        }
        table: dict[Phrase, dict[Phrase, float]] = {}
        for _, lines in self._batches():
            for n in compress(count(0, 3), map(sought.__contains__, lines[1::3])):
                probability, phrase, other = lines[n : n + 3]
                if other in sought or not both:
                    entries = table.setdefault(tuple(phrase.split()), {})
                    entries[tuple(other.split())] = float(probability)
        return table

    def _batches(self) -> Iterator[tuple[int, Sequence[str]]]:
        for start in range(0, self._length, _BATCH):
            yield start, _uniform(self._lines[start : min(start + _BATCH, self._length)])

    def _checked(self, start: int, lines: Sequence[str]) -> bytes:
        wrong = [3 * n for n, text in enumerate(lines[::3]) if not _is_probability(text)]
        if "" in lines or wrong:
            at = min([*wrong, *(n for n, line in enumerate(lines) if not line)])
            cause = f"{lines[at][:40]!r} is no probability" if lines[at] else "the line is empty"
            raise InputError(f"{self._path}, line {start + at + 1}: {cause}. {_LAYOUT}")
        self._longest = max(self._longest, 1 + max(map(str.count, lines, repeat(" "))))
        return "\n".join(lines).encode()


read_paraphrases = remembered(ParaphraseTable)


def _is_probability(text: str) -> bool:
    try:
        return 0 < float(text) < float("inf")  # Meteor's own table has some above 1
    except ValueError:
        return False


def _uniform(lines: Sequence[str]) -> list[str]:
    """In lower case, with single spaces."""
    text = "\n".join(lines).lower()
    is_uneven = text.startswith(" ") or any(gap in text for gap in ("  ", "\t", "\n "))
    return [" ".join(p.split()) for p in text.split("\n")] if is_uneven else text.split("\n")
