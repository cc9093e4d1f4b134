"""SubER, the subtitle edit rate, as subtitle-edit-rate 0.4.0 computes it."""

import math
import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from mtgauge import _core
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.metric import option
from mtgauge.metrics.limits import check_length
from mtgauge.metrics.references import edit_rate, fewest_edits
from mtgauge.metrics.word_metric import WordMetric
from mtgauge.scores import Array
from mtgauge.text.cues import Cue, TimedText, track_of

_MOST_WORDS = 2000  # in one cue
_END_OF_LINE, _END_OF_BLOCK = _BREAKS = ("<eol>", "<eob>")
# The original leaves other marks, such as „ and ¿, but in Chinese, Japanese and Korean.
_PUNCTUATION = dict.fromkeys(map(ord, string.punctuation + "…"))


class _Token(NamedTuple):
    text: str
    cue: Cue
    position: int  # of the cue in its track


@dataclass(frozen=True, kw_only=True)
class SubER(WordMetric):
    """TER for subtitles: it also counts breaks, and words match only if shown at the same time.

    A row holds the edits that fall to a cue of the reference, and its words and breaks. Texts that
    are no subtitles count as cues that are shown together, with breaks at <eol> and <eob>.
    """

    name = "suber"
    range = (0, math.inf)
    higher_is_better = False
    citation = "Wilken, Georgakopoulou and Matusov 2022"
    checked_against = "subtitle-edit-rate 0.4.0"

    cased: bool = option(False, "keep case, and count punctuation marks as words: SubER-cased")

    def fit(self, corpus: Corpus) -> Self:
        tracks = [track_of(column) for column in corpus.references.values()]
        if any(tracks) and len(tracks) > 1:
            raise InputError("suber takes one reference, as their cues differ. Give only one.")
        if tracks and not any(tracks):
            warn("The reference has no times, so suber ignores timing. Give SRT or WebVTT files.")
        return super().fit(corpus)

    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        rows = [self._rows(hypotheses, column) for column in corpus.references.values()]
        return fewest_edits(corpus, rows)

    def reduce(self, totals: Array) -> Array:
        return edit_rate(totals[..., 0], totals[..., 1])

    def _rows(self, hypotheses: Sequence[str], reference: Sequence[str | None]) -> Array:
        rows = np.zeros((len(hypotheses), 2))
        by_tracks: dict[tuple[int, int], Array] = {}
        for row, output, goal in zip(rows, hypotheses, reference, strict=True):
            if isinstance(output, TimedText) and isinstance(goal, TimedText):
                if (key := (id(output.track), id(goal.track))) not in by_tracks:
                    by_tracks[key] = self._rows_of_cues(output.track, goal.track)
                row[:] = by_tracks[key][goal.cues].sum(axis=0)
            elif isinstance(goal, TimedText):
                raise InputError(
                    "suber compares times, but an output has none. Give it as SRT or WebVTT, or "
                    "score its text with ter."
                )
            elif goal is not None:
                row[:] = self._rows_of_cues(_untimed(output), _untimed(goal)).sum(axis=0)
        return rows

    def _rows_of_cues(self, output: Sequence[Cue], reference: Sequence[Cue]) -> Array:
        """Give a row for each reference cue. What is extra counts for the cue before it."""
        texts = [cue.text for cue in (*output, *reference)]
        check_length(self.name, texts, _MOST_WORDS, self.tokenizer)
        rows = np.zeros((len(reference), 2))
        for given, wanted in _parts(output, reference):
            words, goals = list(self._tokens(output, given)), list(self._tokens(reference, wanted))
            numbers: dict[str, int] = {}
            shifts, steps = _core.subtitle_edits(*(
                [
                    (numbers.setdefault(text, len(numbers)), text in _BREAKS, cue.start, cue.end)
                    for text, cue, _ in tokens
                ]
                for tokens in (words, goals)
            ))  # fmt: skip
            owners = [goal.position for goal in goals] or [max(wanted.start - 1, 0)]
            owner_of_step = [owners[max(n - 1, 0)] for n in accumulate(s != "I" for s in steps)]
            by_step = list(zip(owner_of_step, steps, strict=True))
            owner_of_word = [owner for owner, step in by_step if step != "D"]
            edited = [owner for owner, step in by_step if step != "="]
            edited += [owner_of_word[destination] for _, _, destination in shifts]
            np.add.at(rows[:, 0], edited, 1)
            np.add.at(rows[:, 1], [goal.position for goal in goals], 1)
        return rows

    def _tokens(self, track: Sequence[Cue], positions: Sequence[int]) -> Iterator[_Token]:
        for at in positions:
            lines = [words for line in track[at].text.split("\n") if (words := line.split())]
            for number, words in enumerate(lines, 1):
                texts = [piece for word in words for piece in self._split(word)]
                texts.append(_END_OF_LINE if number < len(lines) else _END_OF_BLOCK)
                yield from (_Token(text, track[at], at) for text in texts)

    def _split(self, word: str) -> list[str]:
        is_split = self.tokenize != "none"
        if not self.cased:
            word = word.lower()
            bare = (
                "".join(c for c in word if unicodedata.category(c)[0] != "P")
                if is_split
                else word.translate(_PUNCTUATION)
            )
            word = bare or word  # so a dash before a speaker's line counts
        if is_split:
            return self.tokenizer(word)
        return _core.tokenize(word, _core.Splitting.TERCOM) if self.cased else [word]


def _untimed(text: str) -> list[Cue]:
    blocks = re.split(_END_OF_BLOCK, text.replace(_END_OF_LINE, "\n"))
    return [Cue(0, 1, block) for block in blocks]


def _parts(output: Sequence[Cue], reference: Sequence[Cue]) -> Iterator[tuple[range, range]]:
    """Split both tracks wherever neither shows a cue. Nothing can match across such a moment."""
    cues = sorted(
        (cue.start, side, at, cue.end)
        for side, track in enumerate([reference, output])
        for at, cue in enumerate(track)
    )
    first, last, latest = [0, 0], [0, 0], -1
    for start, side, _, end in cues:
        if start >= latest and first != last:
            yield range(first[1], last[1]), range(first[0], last[0])
            first = last.copy()
        last[side] += 1
        latest = max(latest, end)
    yield range(first[1], last[1]), range(first[0], last[0])
