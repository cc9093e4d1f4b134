"""The compiled kernels (`cpp/`). A column has one text a segment; a reference may be None."""

from collections.abc import Iterable, Sequence
from enum import Enum

import numpy as np
from numpy.typing import NDArray

class Splitting(Enum):
    SPACES = 0
    MTEVAL = 1
    CHINESE = 2
    CHARACTERS = 3

class Survey:
    """Positions in a column, by what stands there."""

    missing: list[int]
    not_text: list[int]
    blank: list[int]
    maybe_decomposed: list[int]
    longest: int

def survey(column: Sequence[object], /) -> Survey: ...
def split_lines(data: bytes, newline: str, first: int, last: int, /) -> list[str]:
    """The lines [first, last) of UTF-8 `data`, without white space at their ends."""

def tokenize(line: str, splitting: Splitting, /) -> list[str]: ...
def bleu(
    hypotheses: Sequence[str],
    references: Iterable[Sequence[str | None]],
    splitting: Splitting,
    order: int,
    /,
) -> NDArray[np.float64]:
    """Rows of hypothesis length, closest reference length, matches by order, n-grams by order."""

def chrf(
    hypotheses: Sequence[str],
    reference: Sequence[str | None],
    char_order: int,
    word_order: int,
    whitespace: bool,
    /,
) -> NDArray[np.float64]:
    """Rows of hypothesis n-grams, reference n-grams and matches, for each order in turn."""

def ter(hypotheses: Sequence[str], reference: Sequence[str | None], /) -> NDArray[np.float64]:
    """Rows of edits and reference length. Words are separated by white space."""

def ter_edits(hypothesis: str, reference: str, /) -> tuple[list[tuple[int, int, int]], str]:
    """The shifts as (start, length, destination), then the steps as letters of `=SID`."""
