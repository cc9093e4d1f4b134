"""Picking one language pair out of files that may hold several."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.languages import language_named
from mtgauge.formats.table import TextTable, is_text, plain_title
from mtgauge.phrases import listed
from mtgauge.text.language import base_language, parse_language

_SOURCE = "srclang inputsrc sourcelanguage sourcelang srclanguage sourcelocale"
_TARGET = "trglang tgtlang inputtrg targetlanguage targetlang tgtlanguage targetlocale"
PAIR_TITLES = "languagepair lp langpair direction"
LANGUAGE_TITLES = "language lang locale"


def pairs_by_row(table: TextTable) -> list[str]:
    """Such as "eng-deu" for each row, or the target alone; empty if the table names neither."""
    sources, targets = _column(table, _SOURCE), _column(table, _TARGET)
    if sources and targets:
        pairs = list(map(_joined, sources, targets))
    elif stated := _column(table, PAIR_TITLES):
        pairs = list(stated)
    else:
        pairs = list(map(_single, targets or _column(table, LANGUAGE_TITLES)))
    if "" in pairs and len(set(pairs)) > 2:
        raise InputError(
            f"{table.place(pairs.index(''))}: the language is empty, and the table has several. "
            "Give it on every row."
        )
    return pairs


def is_wanted(pair: str | None, language: str | None) -> bool:
    """Whether `language`, as the user gave it, names `pair`: en-de names eng-deu."""
    if not pair or language is None or pair == language:
        return True
    return _is_pair(pair, *parse_language(language))


def the_only_pair(found: Collection[str], language: str | None, name: str) -> str | None:
    wanted = _wanted(found, language, name, "judgments")
    if not all(_is_pair(pair, *_sides(wanted[0])) for pair in wanted):
        raise InputError(
            f"{name}: the judgments are of several language pairs, {listed(wanted, most=40)}. "
            f"Choose one, as in -l {wanted[0]}."
        )
    return next(iter(wanted), None)


def rows_in_language(table: TextTable, language: str | None) -> TextTable:
    """Of a table of texts. Unlike judgments, texts of several pairs may be scored as one."""
    pairs = pairs_by_row(table)
    if len(found := dict.fromkeys(filter(None, pairs))) < 2:
        return table
    if language is None:
        warn(
            f"{table.name} holds several languages, {listed(found, most=40)}, which are taken "
            f"together. Choose one, as in -l {next(iter(found))}."
        )
        return table
    source = parse_language(language).source
    of_source = [pair for pair in found if source and _sides(pair) == (None, source)]
    is_about_sources = of_source and not any(is_wanted(pair, language) for pair in found)
    wanted = of_source if is_about_sources else _wanted(found, language, table.name, "rows")
    return table.only([row for row, pair in enumerate(pairs) if pair in wanted])


def _wanted(found: Collection[str], language: str | None, name: str, what: str) -> list[str]:
    wanted = [pair for pair in found if is_wanted(pair, language)]
    if found and not wanted:
        raise InputError(
            f"{name}: there are no {what} of {language}. Choose from "
            f"{listed(found, most=40, last='or')} with -l."
        )
    return wanted


def _column(table: TextTable, titles: str) -> Sequence[str]:
    """A column "Language" that holds numbers is a criterion."""
    own = [plain_title(title) for title in table.header or ()]
    columns = (table.columns[own.index(title)] for title in titles.split() if title in own)
    return next((cells for cells in columns if is_text(list(set(cells)))), ())


def _sides(pair: str) -> tuple[str | None, str]:
    source, _, target = pair.partition(":") if ":" in pair else pair.partition("-")
    return (source or None, target) if target else (None, source)


def _is_pair(pair: str, source: str | None, target: str) -> bool:
    own_source, own_target = _sides(pair)
    return _same(target, own_target) and not (
        source and own_source and not _same(source, own_source)
    )


@cache
def _joined(source: str, target: str) -> str:
    if not (source and target):
        return _single(target)
    source, target = map(_code, (source, target))
    return f"{source}{':' if '-' in source + target else '-'}{target}"


@cache
def _single(language: str) -> str:
    """A locale is written with an underscore, or de-DE would be taken for a pair."""
    code = _code(language)
    return code.replace("-", "_") if re.fullmatch("[a-z]{2,3}-[A-Z][A-Za-z]+", code) else code


def _code(language: str) -> str:
    return language if len(language) < 4 else language_named(language) or language


def _same(one: str, other: str) -> bool:
    one, other = (code.lower().replace("_", "-") for code in (one, other))
    if one == other or ("-" in one and "-" in other):
        return one == other
    from langcodes import standardize_tag, tag_is_valid

    codes = map(base_language, (one, other))
    return len({standardize_tag(code) if tag_is_valid(code) else code for code in codes}) == 1
