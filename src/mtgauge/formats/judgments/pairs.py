"""Picking one language pair out of files that may hold several."""

from collections.abc import Collection
from functools import cache

from mtgauge.exceptions import InputError
from mtgauge.formats.judgments import columns
from mtgauge.formats.judgments.sheet import Sheet
from mtgauge.formats.languages import language_named
from mtgauge.phrases import listed
from mtgauge.text.language import base_language, parse_language


def pairs_by_row(sheet: Sheet) -> list[str]:
    """Such as "eng-deu" for each row; empty if the table names no languages."""
    sources = sheet.column("srclang inputsrc sourcelanguage")
    targets = sheet.column("trglang tgtlang inputtrg targetlanguage")
    if sources and targets:
        pairs = list(map(_joined, sources, targets))
    else:
        pairs = list(sheet.column(columns.LANGUAGE) or ())
    if "" in pairs and len(set(pairs)) > 2:  # as under merged cells
        raise InputError(
            f"{sheet.place(pairs.index(''))}: the language is empty, and the table has several. "
            "Give it on every row."
        )
    return pairs


def is_wanted(pair: str | None, language: str | None) -> bool:
    """Whether `language`, as the user gave it, names `pair`: en-de names eng-deu."""
    if not pair or language is None or pair == language:
        return True
    return _is_pair(pair, *parse_language(language))


def the_only_pair(found: Collection[str], language: str | None, name: str) -> str | None:
    wanted = [pair for pair in found if is_wanted(pair, language)]
    if found and not wanted:
        raise InputError(
            f"{name}: there are no judgments of {language}. Choose from "
            f"{listed(found, most=40, last='or')} with -l."
        )
    if not all(_is_pair(pair, *_sides(wanted[0])) for pair in wanted):
        raise InputError(
            f"{name}: the judgments are of several language pairs, {listed(wanted, most=40)}. "
            f"Choose one, as in -l {wanted[0]}."
        )
    return next(iter(wanted), None)


def _sides(pair: str) -> tuple[str | None, str]:
    source, _, target = pair.partition(":") if ":" in pair else pair.partition("-")
    return (source, target) if target else (None, source)


def _is_pair(pair: str, source: str | None, target: str) -> bool:
    own_source, own_target = _sides(pair)
    return _same(target, own_target) and not (
        source and own_source and not _same(source, own_source)
    )


@cache
def _joined(source: str, target: str) -> str:
    if not (source and target):
        return target
    source, target = (
        code if len(code) < 4 else language_named(code) or code for code in (source, target)
    )
    return f"{source}{':' if '-' in source + target else '-'}{target}"


def _same(one: str, other: str) -> bool:
    one, other = (code.lower().replace("_", "-") for code in (one, other))
    if one == other or ("-" in one and "-" in other):
        return one == other
    from langcodes import standardize_tag, tag_is_valid

    codes = map(base_language, (one, other))
    return len({standardize_tag(code) if tag_is_valid(code) else code for code in codes}) == 1
