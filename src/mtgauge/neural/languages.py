"""Matching the language codes that people write with those that a model knows."""

import re
from collections.abc import Iterable

from mtgauge.exceptions import InputError, import_extra
from mtgauge.phrases import join_names
from mtgauge.text.language import base_language

_SCRIPT = re.compile(r"_[A-Z][a-z]{3}")
# Where M2M100 and NLLB call one language by two codes that the standard does not join.
_SAME_LANGUAGE = {"nb": "no", "ns": "nso", "pbt": "ps", "fuv": "ff"}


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
    script = langcodes.Language.get(wanted).maximize().script if same else None
    script = "Hang" if script == "Kore" else script  # as NLLB calls Korean's
    # A code that names no script stands for all of them.
    fitting = [code for code in same if code.endswith(f"_{script}") or not _SCRIPT.search(code)]
    if not fitting:
        raise InputError(
            f"{model} does not know the language {tag!r}. Use another model, or give -l one of "
            f"its codes: {join_names(same or codes, most=220, last='or')}."
        )
    return min(fitting, key=lambda code: langcodes.tag_distance(wanted, standards[code]))


def _standard(tag: str) -> str | None:
    langcodes = import_extra("langcodes", "neural", "Reading language codes")
    try:
        standard = str(langcodes.standardize_tag(tag.removesuffix("_XX"), macro=True))
    except ValueError:
        return None
    language, dash, rest = standard.partition("-")
    return _SAME_LANGUAGE.get(language, language) + dash + rest
