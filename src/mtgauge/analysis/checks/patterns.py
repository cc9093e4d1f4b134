"""The parts of a text that are not language, and are copied rather than translated."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from mtgauge.text.placeholders import VARIABLE, is_icu, without_icu_syntax

# The repeats are bounded or anchored, so that no text makes a search quadratic.
URL = re.compile(
    r"(?:https?://|ftp://|(?<![A-Za-z])www\.)[!#-;=?-Z_a-z~]*[0-9A-Za-z/#=_]"
    r"|(?<![0-9A-Za-z._+-])[0-9A-Za-z._+-]{1,64}@[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)+"
)
TAG = re.compile(
    r"<(?P<closing>/?)(?P<name>[A-Za-z][\w:.-]{0,40}|\d{1,3})(?P<rest>\s[^<>]{0,500}|/)?>"
)
# What is a placeholder in any text. The check itself parses the whole message.
PLACEHOLDER = re.compile(
    r"(?<![\d%])%(?:\d{1,2}\$|\(\w{1,40}\)|<\w{1,40}>)?[-+0#]?\d{0,2}(?:\.\d{1,2})?"
    r"(?:l{1,2}|z)?[sdifuxXcrnv@](?![a-z])"
    r"|%\(\w{1,40}\)[sdr]|%#@\w{1,60}@|(?<![\d%])%L?\d(?![0-9A-Za-z])"
    rf"|(?=[{{$%#:])(?:{VARIABLE})"
)
_HANDLE = r"(?<![0-9A-Za-z])[@#]\w+"
_FILE_OR_HOST = r"(?<![0-9A-Za-z._-])[0-9A-Za-z_-]+(?:\.[a-z][0-9a-z]{1,5})+\b(?:/[!-~]*)?"
_ANY = re.compile("|".join([URL.pattern, TAG.pattern, PLACEHOLDER.pattern, _HANDLE, _FILE_OR_HOST]))
_SIGN_OF_ANY = re.compile(r"[<%{$@#]|\.[a-z]|:[/A-Za-z]")
_CJK = "\u3040-\u30ff\u3400-\u9fff"
# Python's \w lacks the combining marks, which Indic, Thai and decomposed words are full of.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff\u0e31-\u0e4e"
WORD = re.compile(rf"[{_CJK}]|(?:[^\W\d_{_CJK}]|[{_MARKS}])+")
WORD_OR_NUMBER = re.compile(rf"{WORD.pattern}|\d+")
_ASCII_WORD = re.compile("[A-Za-z]+")  # WORD for ASCII text, three times as fast


def words_in(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else WORD).findall(text)


def word_list(name: str) -> dict[str, dict[str, str]]:
    """Read the patterns of a data file in this folder, by language and then by kind."""
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


def blank_out(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces in place of each match, so that positions stay as they are."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


@lru_cache(4)  # one check after another asks for the same text
def prose(text: str) -> str:
    """Blank out a text's URLs, tags, placeholders, handles and file names."""
    if not _SIGN_OF_ANY.search(text):
        return text
    return blank_out(_ANY, without_icu_syntax(text) if is_icu(text) else text)
