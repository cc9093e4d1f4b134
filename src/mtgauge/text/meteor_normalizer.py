"""Meteor 1.5's `-norm`: Moses's tokeniser, with quotes, dashes and abbreviations made uniform.

The rules apply in turn and their matches do not overlap, which now and then leaves a mark attached.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

_ORIGINAL_LANGUAGES = ("cs", "de", "en", "es", "fr", "ru")
_LATIN_AND_CYRILLIC = "A-Za-zÀ-ÖØ-öø-ž\u0400-\u0527\ua640-\ua66e\ua67e-\ua697\u1d00-\u1d7f"
_UNIFORM = (("`", "'"), ("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"'), ("''", ' " '), ("–", "-"))
_COMMA_RULES = ("([^0-9])(,)([^0-9])", "([0-9])(,)([^0-9])", "([^0-9])(,)([0-9])")
_DIGITS = tuple("0123456789")


def _spaced_off(match: re.Match[str]) -> str:
    return " ".join(match.groups())


class Normalizer:
    """Splits text into lower-case words.

    `prefixes` are the abbreviations that keep their full stop, each with whether it does so only
    before a number.
    """

    def __init__(self, language: str, prefixes: Mapping[str, bool]) -> None:
        letter, compile_ = _alphabet(language)
        self._prefixes = prefixes
        self._letter = compile_(f"[{letter}]")
        self._symbol = compile_(f"([^{letter}0-9 .,'`‘’-])")
        self._dots = compile_(r"(\.\.+)")
        self._commas = [compile_(rule) for rule in _COMMA_RULES]
        self._hyphen = compile_(f"([{letter}0-9.])-([{letter}0-9])")
        self._apostrophes = [compile_(rule) for rule in _apostrophe_rules(language, letter)]

    def __call__(self, text: str) -> list[str]:
        text = " ".join(self._symbol.split(f" {text} "))
        if ".." in text:
            text = " ".join(self._dots.split(text))
        if text.count(",") == text.count(", "):  # as is usual; the rules then come to this
            text = text.replace(",", " ,")
        else:
            for rule in self._commas:
                text = rule.sub(_spaced_off, text)
        if not text.isascii() or "`" in text or "''" in text:
            for mark, uniform in _UNIFORM:
                text = text.replace(mark, uniform)
        if "-" in text:
            text = self._hyphen.sub(_spaced_off, text.replace("--", "-"))
        if "'" in text:
            for rule in self._apostrophes:
                text = rule.sub(_spaced_off, text)
        *pieces, _ = split = text.split(". ")
        for n, piece in enumerate(pieces):
            before, space, body = piece.rpartition(" ")
            split[n] = before + space + self._with_full_stop(body, split[n + 1].lstrip())
        return " ".join(split).lower().split()

    def _with_full_stop(self, body: str, following: str) -> str:
        word = f"{body}."
        if not body.strip("."):
            return word
        if "." in body and self._letter.search(body):
            return word.replace(".", "")
        only_before_number = self._prefixes.get(body)
        if only_before_number is False or "a" <= following[:1] <= "z":
            return word
        return word if only_before_number and following.startswith(_DIGITS) else f"{body} ."


def _alphabet(language: str) -> tuple[str, Callable[[str], Any]]:
    """The original would take the words of any other script apart, letter by letter."""
    if language in _ORIGINAL_LANGUAGES:
        return _LATIN_AND_CYRILLIC, re.compile

    import regex

    return r"\p{L}\p{M}\p{Nd}\u200c\u200d", regex.compile


def _apostrophe_rules(language: str, letter: str) -> list[str]:
    """Patterns between whose groups a space goes: "it 's" in English, "l' eau" in French."""
    a, other = f"[{letter}]", f"[^{letter}]"
    if language == "en":
        alone = [(other, other), (f"[^{letter}0-9]", a), (a, other)]
        inside = [f"({a})('{a})", "([0-9])('s)"]
    elif language == "fr":
        alone, inside = [(other, other), (other, a), (a, other)], [f"({a}')({a})"]
    else:
        alone, inside = [("", "")], []
    return [*(f"({before})(')({after})" for before, after in alone), *inside]
