"""Matching the language codes that people write with those that a model knows."""

from collections.abc import Iterable

from mtgauge.exceptions import InputError, import_extra
from mtgauge.phrases import listed
from mtgauge.text.language import base_language

_SAME_LANGUAGE = 5  # langcodes' distance between the regions of one language


def short_code(tag: str) -> str:
    """Such as "en" for "eng_Latn" and "en-GB"."""
    return _standard(base_language(tag)) or base_language(tag)


def model_code(tag: str, known: Iterable[str], model: str) -> str:
    """Which of the model's `known` codes is meant: "de", "deu_Latn" or "de_DE" for German."""
    codes = sorted(known)
    if tag in codes:
        return tag
    langcodes = import_extra("langcodes", "neural", "Reading language codes")
    standards = {code: standard for code in codes if (standard := _standard(code))}
    wanted = _standard(tag)
    distances = {c: langcodes.tag_distance(wanted, s) for c, s in standards.items() if wanted}
    # A near language is not the language, however well its speakers would understand it.
    same = [code for code in distances if standards[code][:3].strip("-") == short_code(tag)]
    close = [code for code in same if distances[code] <= _SAME_LANGUAGE]
    if not close and len(same) != 1:
        raise InputError(
            f"{model} does not know the language {tag!r}. Use another model, or give -l one of "
            f"its codes: {listed(same or codes, most=220, last='or')}."
        )
    return min(close or same, key=distances.__getitem__)


def _standard(tag: str) -> str | None:
    langcodes = import_extra("langcodes", "neural", "Reading language codes")
    try:
        return str(langcodes.standardize_tag(tag.removesuffix("_XX"), macro=True))
    except ValueError:
        return None
