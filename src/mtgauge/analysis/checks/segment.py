"""What a check is given, and what it gives back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from mtgauge.analysis.glossary import Term
from mtgauge.testsets.contents import NO_HINTS, Hints, Tags


@dataclass(frozen=True)
class Setting:
    """What holds for all segments. The languages are codes without script or region."""

    has_source: bool
    source_language: str | None
    target_language: str | None
    glossary: Sequence[Term] = ()
    has_segment_terms: bool = False


class Segment(NamedTuple):
    """One output, with what a check may compare it to.

    `source` is empty if there is none. References are never needed, but may excuse a word.
    """

    source: str
    output: str
    references: Sequence[str] = ()
    source_tags: Tags = ()
    output_tags: Tags = ()
    hints: Hints = NO_HINTS


class Span(NamedTuple):
    """The cause of a finding, in code points of the source or the output."""

    side: Literal["source", "output"]
    start: int
    end: int
    note: str


Check: TypeAlias = Callable[[Segment], Iterator[Span]]


class UnavailableError(Exception):
    """Raised while a check is set up, with what it lacks."""


def need_source(setting: Setting) -> None:
    if not setting.has_source:
        raise UnavailableError("needs the source (-s)")
