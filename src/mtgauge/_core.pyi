"""The compiled kernels (`cpp/`). A column has one text a segment; a reference may be None."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

_Text = TypeVar("_Text", str, str | None)

class Splitting(Enum):
    SPACES = 0
    MTEVAL = 1
    CHINESE = 2
    CHARACTERS = 3
    CHRF_WORDS = 4
    TERCOM = 5
    TERCOM_ASIAN = 6

class Category(Enum):
    OTHER = 1
    NUMBER = 2
    PUNCTUATION = 3
    SYMBOL = 4

class Smoothing(Enum):
    NONE = 0
    EXP = 1
    FLOOR = 2
    ADD_K = 3

class CharacterKind(Enum):
    SPACE = 0
    LINE_BREAK = 1
    LETTER = 2
    CAPITAL = 3
    SMALL = 4
    UNSPACED = 5
    MARK = 6
    STOP = 7
    OPENING = 8
    CLOSING = 9
    SYMBOL = 10

class Survey:
    """Positions in a column, by what stands there."""

    missing: list[int]
    not_text: list[int]
    blank: list[int]
    maybe_decomposed: list[int]
    longest: int

class ScriptBlocks:
    """Blocks of code points above Latin-1, in order, as (first, last, number of their script)."""

    def __init__(self, blocks: Iterable[tuple[int, int, int]], /) -> None: ...
    def count(self, texts: Iterable[str], /) -> list[int]:
        """The characters of each script."""

    def find(self, column: Iterable[str | None], /) -> list[int]:
        """The positions of the texts that have a character of any."""

def survey(column: Sequence[object], /) -> Survey: ...
def split_lines(data: bytes, newline: str, first: int, last: int, /) -> list[str]:
    """The lines [first, last) of UTF-8 `data`, without white space at their ends."""

def tokenize(line: str, splitting: Splitting, /) -> list[str]: ...
def join_tokens(column: Sequence[_Text], splitting: Splitting, /) -> list[_Text]:
    """Each text as its tokens, with a space between them."""

def space_international(
    column: Sequence[_Text], look_up: Callable[[int], Category], /
) -> list[_Text]:
    """Each text with spaces where `intl` splits it. A code point is looked up once a process."""

def cut_points(output: str, segments: Sequence[str], table: NDArray[np.uint32], /) -> list[int]:
    """Where the piece of `output` for each segment ends.

    `table` has for each code point the one to compare in its place, times 256, plus its kind.
    """

def bleu(
    hypotheses: Sequence[str],
    references: Iterable[Sequence[str | None]],
    splitting: Splitting,
    order: int,
    /,
) -> NDArray[np.float64]:
    """Rows of hypothesis length, closest reference length, matches by order, n-grams by order."""

def bleu_scores(
    totals: NDArray[np.float64],
    order: int,
    smoothing: Smoothing,
    value: float,
    effective_order: bool,
    /,
) -> NDArray[np.float64]:
    """The scores [...] of such rows [..., k], or of their sums."""

def chrf(
    hypotheses: Sequence[str],
    reference: Sequence[str | None],
    char_order: int,
    word_order: int,
    whitespace: bool,
    /,
) -> NDArray[np.float64]:
    """Rows of hypothesis n-grams, reference n-grams and matches, for each order in turn."""

def chrf_scores(
    totals: NDArray[np.float64], orders: int, beta: float, eps_smoothing: bool, /
) -> NDArray[np.float64]:
    """The scores [...] of such rows [..., k], or of their sums."""

def chrf_pair_scores(
    ngrams: NDArray[np.float64],
    reference_ngrams: NDArray[np.float64],
    matches: NDArray[np.float64],
    beta: float,
    eps_smoothing: bool,
    /,
) -> NDArray[np.float64]:
    """The scores [h, r] of counts [order, h, 1] and [order, 1, r], and matches [order, h, r]."""

def ter(hypotheses: Sequence[str], reference: Sequence[str | None], /) -> NDArray[np.float64]:
    """Rows of edits and reference length. Words are separated by white space."""

def ter_edits(hypothesis: str, reference: str, /) -> tuple[list[tuple[int, int, int]], str]:
    """The shifts as (start, length, destination), then the steps as letters of `=SID`."""

def subtitle_edits(
    hypothesis: Iterable[tuple[int, bool, int, int]],
    reference: Iterable[tuple[int, bool, int, int]],
    /,
) -> tuple[list[tuple[int, int, int]], str]:
    """`ter_edits` by SubER's rules. A token is (number, whether it is a break, start, end)."""

def levenshtein(
    hypotheses: Sequence[str], reference: Sequence[str | None], splitting: Splitting | None, /
) -> NDArray[np.float64]:
    """Rows of substitutions, deletions, insertions and reference length. None means characters."""

def levenshtein_edits(hypothesis: Sequence[int], reference: Sequence[int], /) -> str:
    """The steps that `levenshtein` counts, as letters of `=SID`. Symbols are numbered from 0."""

def character(
    hypotheses: Sequence[str], reference: Sequence[str | None], budget: float, /
) -> NDArray[np.float64]:
    """Rows of CharacTER, from 0 to 1; NaN where the search needs more than `budget` steps."""

def eed(hypotheses: Sequence[str], reference: Sequence[str | None], /) -> NDArray[np.float64]:
    """Rows of the extended edit distance, from 0 to 1, of texts that are already padded."""

def terp(
    hypotheses: Sequence[str],
    reference: Sequence[str],
    hints: Iterable[tuple[Sequence[tuple[int, int, int, int, float]], Sequence[bool]]],
    insertion: float,
    deletion: float,
    substitution: float,
    shift: float,
    /,
) -> NDArray[np.float64]:
    """Rows of the edits' cost. A segment's hints are its priced links, and its stop words."""

def word_links(
    hypotheses: Sequence[str], reference: Sequence[str], keys: dict[str, str], stage: int, /
) -> list[list[tuple[int, int, int, int, int]]]:
    """For each segment, links between differing words that share one of their spaced `keys`."""

def sorted_lines(files: Iterable[bytes], prefix: str, /) -> str:
    """The lines that begin with `prefix`, from the contents of files whose lines are sorted."""

def meteor(
    hypotheses: Sequence[str],
    reference: Sequence[str],
    inexact: Iterable[Sequence[tuple[int, int, int, int, int]]],
    /,
) -> list[list[tuple[int, int, int, int, int]]]:
    """Meteor 1.5's choice among the exact matches and the `inexact` links of each segment."""

def closest_paths(
    hypotheses: Sequence[tuple[int, int, int, int]],
    references: Sequence[tuple[int, int, int, int]],
    /,
) -> tuple[int, list[int], list[int]]:
    """The fewest edits between paths of two lattices, and the numbers of each path's arcs.

    An arc is (source, higher target, word or -1, edits). Paths run from state 0 to the highest.
    """

def shared_ngrams(
    texts: Sequence[str],
    hypotheses: int,
    references: int,
    splitting: Splitting | None,
    whitespace: bool,
    orders: int,
    /,
) -> tuple[NDArray[np.int32], NDArray[np.uint64]]:
    """The clipped matches [order, hypothesis, reference], flat, and the length of each text.

    The first texts are the hypotheses, and the last the references: the rest, or all again. None
    means characters, with or without `whitespace`.
    """

def upper_envelopes(
    intercepts: NDArray[np.float64], slopes: NDArray[np.float64], bounds: NDArray[np.int64], /
) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]:
    """Each pool's top line far to the left; then the rising steps at which a pool's top line
    changes, with the lines that lose and win there. Pool i is `bounds[i]` to `bounds[i + 1]`."""

MOST_SOURCE_WORDS: int
MOST_LANGUAGE_MODELS: int

class LanguageModel:
    """A back-off model of (words, log-probability, back-off weight), with <unk> among them."""

    def __init__(self, ngrams: Iterable[tuple[Sequence[str], float, float]], /) -> None: ...
    def phrase_score(self, words: Sequence[str], /) -> float:
        """The log-probability of the words with nothing before or after them."""

def decode(
    length: int,
    options: Iterable[tuple[int, int, Sequence[str], float, float, Sequence[float]]],
    settings: tuple[Sequence[LanguageModel], Sequence[float], int, bool, int, float, int, bool],
    /,
) -> list[tuple[list[int], list[float]]]:
    """The best derivations, as their options' numbers and the features that depend on context.

    The tuples hold the fields of `PhraseOption` and `SearchSettings` in `decoder.hpp`.
    """
