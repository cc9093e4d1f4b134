"""Refusing the segments on which a metric would take minutes."""

from collections.abc import Callable, Sequence, Sized

from mtgauge import _core
from mtgauge.exceptions import InputError

_REMEDY = "Split the text into sentences, one a line."


def check_length(
    metric: str,
    column: Sequence[str | None],
    limit: int,
    words: Callable[[str], Sized] | None = None,
) -> None:
    """Refuse a text of more than `limit` characters, or, given a way to find them, `words`."""
    if _core.survey(column).longest <= limit:
        return
    for text in column:
        if text and len(text) > limit and (length := len(words(text) if words else text)) > limit:
            raise InputError(
                f"{_segment(text)} has {length:,} {'words' if words else 'characters'}, over the "
                f"limit of {limit:,} for {metric}. {_REMEDY}"
            )


def too_much_work(metric: str, text: str, steps: float) -> InputError:
    return InputError(
        f"{_segment(text)} is so long or repetitive that {metric} meets its limit of "
        f"{steps:,.0f} steps for one segment. {_REMEDY}"
    )


class Budget:
    """The steps that a search may take on the segment with these words."""

    def __init__(self, metric: str, words: Sequence[str], steps: int) -> None:
        self._metric = metric
        self._words = words
        self._steps = self._left = steps

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise too_much_work(self._metric, " ".join(self._words), self._steps)


def _segment(text: str) -> str:
    """Name a segment by its beginning, as a metric sees only a shard and so has no number."""
    return f"The segment that begins {text[:50]!r}"
