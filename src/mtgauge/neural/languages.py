"""Matching the language codes that people write with those that a model knows."""

import re
from collections.abc import Iterable

from mtgauge.exceptions import InputError, import_extra
from mtgauge.phrases import listed
from mtgauge.text.language import base_language

_SAME_SCRIPT = 5  # the most that langcodes puts between the regions of one language
_SCRIPT = re.compile(r"_[A-Z][a-z]{3}")


def short_code(tag: str) -> str:
    """Such as "en" for "eng_Latn" and "en-GB"."""
    return _standard(base_language(tag)) or base_language(tag)


def model_code(tag: str, known: Iterable[str], model: str) -> str:
    """Which of the model's `known` codes is meant: "de", "deu_Latn" or "de_DE" for German."""
    codes = sorted(known)
    if tag in codes:
        return tag
    langcodes = import_extra("langcodes", "neural", "Reading language codes")
    wanted = _standard(tag) or tag
    standards = {code: _standard(code) or code for code in codes}
    # A near language is not the language, however well its speakers would understand it.
    same = [code for code in codes if standards[code].split("-")[0] == wanted.split("-")[0]]
    distances = {code: langcodes.tag_distance(wanted, standards[code]) for code in same}
    # A code that names no script stands for all of them.
    fitting = [c for c in same if distances[c] <= _SAME_SCRIPT or not _SCRIPT.search(c)]
    if not fitting:
        raise InputError(
            f"{model} does not know the language {tag!r}. Use another model, or give -l one of "
            f"its codes: {listed(same or codes, most=220, last='or')}."
        )
    return min(fitting, key=distances.__getitem__)


def _standard(tag: str) -> str | None:
    langcodes = import_extra("langcodes", "neural", "Reading language codes")
    try:
        return str(langcodes.standardize_tag(tag.removesuffix("_XX"), macro=True))
    except ValueError:
        return None
