"""Subtitles' cues, and texts that remember the cues behind them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self


class Cue(NamedTuple):
    """The times are milliseconds. A line feed separates the lines of `text`."""

    start: int
    end: int
    text: str


class TimedText(str):
    """A segment of a subtitle file. To every metric but SubER, it is a string like any other.

    `track` has all the cues of that file as they were read, however its text was cut afterwards.
    `cues` are the positions in the first reference's track that the segment stands for.
    """

    track: Sequence[Cue]
    cues: range

    def __new__(cls, text: str, track: Sequence[Cue] = (), cues: range = range(0)) -> Self:
        self = super().__new__(cls, text)
        self.track, self.cues = track, cues
        return self


def timed_texts(texts: Iterable[str], track: Sequence[Cue]) -> list[str]:
    """Make `texts`, one for each of the reference's cues, the segments of a file with `track`."""
    return [TimedText(text, track, range(at, at + 1)) for at, text in enumerate(texts)]


def cue_segments(track: Sequence[Cue]) -> list[str]:
    """Give a segment for each cue, with its lines joined by spaces."""
    return timed_texts((cue.text.replace("\n", " ") for cue in track), track)


def track_of(column: Sequence[str | None]) -> Sequence[Cue] | None:
    """Give the cues behind a column, if it was read from subtitles."""
    return column[0].track if column and isinstance(column[0], TimedText) else None


def change_timed(change: Callable[[str], str], column: Sequence[str | None]) -> list[str]:
    """Change the texts of a column of subtitles, and those of its cues alike."""
    track = [cue._replace(text=change(cue.text)) for cue in track_of(column) or ()]
    return [TimedText(change(t), track, t.cues) for t in column if isinstance(t, TimedText)]
