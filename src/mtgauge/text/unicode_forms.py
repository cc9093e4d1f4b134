"""Unicode normalisation: applying it when asked, and noticing when it should have been."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, cast

from mtgauge.exceptions import InputError
from mtgauge.phrases import suggestion
from mtgauge.text.columns import LazyColumn
from mtgauge.text.cues import change_timed, track_of
from mtgauge.text.tokenizers import TextOrNone, map_texts

FORMS: dict[str, Literal["NFC", "NFKC"] | None] = {"none": None, "nfc": "NFC", "nfkc": "NFKC"}
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_form(form: str) -> str:
    if form.lower() not in FORMS:
        raise InputError(f"Cannot normalise to {form!r}. {suggestion(form, FORMS)}")
    return form.lower()


def normalized(column: Sequence[TextOrNone], form: str) -> Sequence[TextOrNone]:
    name = FORMS[form]
    if name is None:
        return column
    change = partial(unicodedata.normalize, name)
    if track_of(column):
        return cast(Sequence[TextOrNone], change_timed(change, column))
    return LazyColumn(len(column), lambda start, stop: map_texts(change, column[start:stop]))


def well_formed(text: str) -> str:
    """Replace each half of a surrogate pair, which JSON can hold but UTF-8 cannot, by U+FFFD."""
    return _SURROGATE.sub("\ufffd", text)


def is_composed(text: str) -> bool:
    return unicodedata.is_normalized("NFC", text)


def forms_differ(a: str, b: str) -> bool:
    """Whether the texts have more in common than their code points show."""
    composed = [unicodedata.normalize("NFC", text) for text in (a, b)]
    return _shared_bigrams(*composed) > _shared_bigrams(a, b)


def _shared_bigrams(a: str, b: str) -> int:
    return len(set(pairwise(f" {a} ")) & set(pairwise(f" {b} ")))


def letters_of(text: str) -> str:
    """Keep what tools leave alone that show a text: they change its spaces, quotes and tokens."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
