"""From the log-probabilities of a model's tokens to those of the output's words."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from mtgauge.confidence.formats import TokenScores
from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count
from mtgauge.scores import Array
from mtgauge.text.edits import edit_letters

_SPECIAL = re.compile(
    r"</?s>|<(?:pad|eos|bos|end_of_turn)>|<\|.+\|>|\[(?:CLS|SEP)\]"
    r"|__\w+__|>>\w+<<|[a-z]{3}_[A-Z][a-z]{3}"  # tags for the language
)
_MARKS = re.compile(r"@@$|^##(?=.)|</w>$|^@(?=[-,.]@$)|(?<=^@[-,.])@$|[▁￭]")
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_UNKNOWN = re.compile(r"<unk>|\[UNK\]")  # stands for whatever it is aligned with
_LEAST_MATCHED = 0.8  # of the text, where tokens are unknown or were normalised
_LOWEST = -50.0  # some decoders write a huge number for the impossible
_ROUNDING = 1e-3


class WordScores(NamedTuple):
    """The log-probabilities of an output, gathered by word.

    The arrays have for each word the sum, the least and the first of its tokens' values, and their
    number. `end` is the value of the end of the sentence, and `mean` is that of all tokens.
    """

    total: Array
    least: Array
    first: Array
    pieces: Array
    end: float
    mean: float
    is_exact: bool


def by_word(scores: TokenScores, text: str, words: Sequence[str], *, strict: bool) -> WordScores:
    """Gather the tokens' log-probabilities by word. A token that spans words is shared out.

    If `strict`, tokens that spell another text are refused.
    """
    tokens = text.split() if scores.tokens is None else scores.tokens
    values = _check_values(scores, len(tokens))
    spelled = [_plain(word) for word in words]
    pieces, places, matched = _match_tokens(tokens, b"".join(spelled))
    if strict and matched < _LEAST_MATCHED:
        raise InputError(
            f"{scores.place}: the tokens spell {b''.join(pieces).decode(errors='replace')[:60]!r}, "
            f"but the output is {text[:60]!r}. Give the log-probabilities of this very output."
        )
    owners = np.repeat(np.arange(len(words)), list(map(len, spelled))).tolist()
    shares: list[list[float]] = [[] for _ in words]
    start, after_text = 0, values[len(tokens) :]
    for token, piece, value in zip(tokens, pieces, values, strict=False):
        if places[start] >= len(owners):
            after_text = after_text or [value]
        elif piece or not _SPECIAL.fullmatch(token):
            first = owners[places[start]]
            last = owners[min(places[start + max(len(piece) - 1, 0)], len(owners) - 1)]
            for word in range(first, last + 1):
                shares[word].append(value / (last + 1 - first))
        start += len(piece)
    mean = sum(values) / max(len(values), 1)
    rows = np.array([(sum(s), min(s), s[0], len(s)) for s in (own or [mean] for own in shares)])
    total, least, first_piece, count = rows.reshape(-1, 4).T
    end = after_text[0] if after_text else 0
    return WordScores(total, least, first_piece, count, end, mean, matched == 1)


def match_share(scores: TokenScores, text: str) -> float:
    """Tell how well the scores could be those of this text, from 0 to 1."""
    if scores.tokens is None:
        return len(scores.values) - len(text.split()) in (0, 1)
    return _match_tokens(scores.tokens, _plain(text))[2]


def _check_values(scores: TokenScores, tokens: int) -> list[float]:
    if len(scores.values) not in (tokens, tokens + 1):
        numbers = format_count(len(scores.values), "log-probability", "log-probabilities")
        remedy = " If they are of subwords, give those with --tokens." * (scores.tokens is None)
        raise InputError(
            f"{scores.place}: {numbers} do not match {format_count(tokens, 'token')}. Give one for "
            f"each, and at most one more for the end of the sentence.{remedy}"
        )
    for value in scores.values:
        if not value <= _ROUNDING:
            raise InputError(
                f"{scores.place}: {value} is no log-probability. Give natural logarithms, which "
                "are 0 or less, not probabilities or losses."
            )
    return [min(max(value, _LOWEST), 0) for value in scores.values]


def _match_tokens(tokens: Sequence[str], text: bytes) -> tuple[list[bytes], list[int], float]:
    """Align tokens with a text.

    It returns each token's bytes, the place in `text` of each byte and of the end, and the share of
    the bytes that match.
    """
    spellings = []
    for pieces in _spellings(tokens):
        if b"".join(pieces) == text:
            return pieces, list(range(len(text) + 1)), 1
        spellings.append(pieces)
    pieces, letters = max(
        (
            (p, edit_letters(b"".join(p).decode("latin-1"), text.decode("latin-1")))
            for p in spellings
        ),
        key=lambda found: found[1].count("=") / len(found[1]),
    )
    steps = np.array(list(letters))
    places = (np.cumsum(steps != "I") - (steps != "I"))[steps != "D"].tolist()
    spelled = b"".join(pieces)
    # An unknown token may stand for any amount of text, so then only the known ones must be found.
    compared = len(spelled.replace(b"\0", b"")) + 1 if b"\0" in spelled else len(letters)
    return pieces, [*places, len(text)], letters.count("=") / compared


def _spellings(tokens: Sequence[str]) -> Iterator[list[bytes]]:
    """Yield the tokens' bytes: without subword marks, as they are, and as byte-level BPE."""
    kept = ["" if _SPECIAL.fullmatch(token) else _UNKNOWN.sub("\0", token) for token in tokens]
    yield [
        bytes.fromhex(byte[1]).strip()
        if (byte := _BYTE.fullmatch(token))
        else _plain(html.unescape(_MARKS.sub("", token)))
        for token in kept
    ]
    yield [_plain(token) for token in tokens]
    alphabet = _byte_alphabet()
    if all(character in alphabet for token in kept for character in token):
        yield [b"".join(bytes(map(alphabet.__getitem__, token)).split()) for token in kept]


def _plain(text: str) -> bytes:
    return "".join(normalize("NFKC", text).split()).encode(errors="replace")


@cache
def _byte_alphabet() -> dict[str, int]:
    """Byte-level BPE shows a visible byte as itself, and the others as characters from U+0100."""
    hidden = [byte for byte in range(256) if not chr(byte).isprintable() or byte == ord(" ")]
    visible = {chr(byte): byte for byte in range(256) if byte not in hidden}
    return visible | {chr(256 + n): byte for n, byte in enumerate(hidden)}
