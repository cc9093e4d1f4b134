"""Picking one language pair out of files that may hold several."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.languages import language_named
from mtgauge.io.table import TextTable, is_text, plain_title
from mtgauge.phrases import format_count, join_names
from mtgauge.text.language import base_language, parse_language

_SOURCE = "srclang inputsrc sourcelanguage sourcelang srclanguage sourcelocale"
_TARGET = "trglang tgtlang inputtrg targetlanguage targetlang tgtlanguage targetlocale"
PAIR_TITLES = "languagepair lp langpair"
LANGUAGE_TITLES = "language lang locale"


def pairs_by_row(table: TextTable) -> list[str]:
    """Such as "eng-deu" for each row, or the target alone; empty if the table names neither."""
    sources, targets = _column(table, _SOURCE), _column(table, _TARGET)
    if sources and targets:
        return list(map(_joined, sources, targets))
    if pairs := _column(table, PAIR_TITLES):
        return list(map(_pair, pairs))
    if locales := targets or _column(table, "locale"):
        return list(map(_locale, locales))
    # "Language" may be a criterion; and with one value, the source's as well as the target's.
    stated = {cell: _pair_or_locale(cell) for cell in set(_column(table, LANGUAGE_TITLES))}
    named = [value for value in stated.values() if value]
    if not all(language_named(re.split(r"[-_ ]", value)[0]) for value in named):
        return []
    if len(named) == 1 and _sides(named[0])[0] is None:
        return []
    return [stated[cell] for cell in _column(table, LANGUAGE_TITLES)]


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
            f"{join_names(found, most=40, last='or')} with -l."
        )
    if not all(_is_pair(pair, *_sides(wanted[0])) for pair in wanted):
        raise InputError(
            f"{name}: the judgments are of several language pairs, {join_names(wanted, most=40)}. "
            f"Choose one, as in -l {wanted[0]}."
        )
    return next(iter(wanted), None)


def rows_in_language(table: TextTable, language: str | None) -> TextTable:
    """Of a table of texts. Unlike judgments, texts of several pairs may be scored as one."""
    pairs = pairs_by_row(table)
    if len(found := dict.fromkeys(filter(None, pairs))) < 2:
        return table
    wanted = {pair for pair in found if language and is_wanted(pair, language)}
    source = language and parse_language(language).source
    # A column that has the source's language too tells something else, such as the text's origin.
    if not wanted or (source and any(_same(pair, source) for pair in found if "-" not in pair)):
        remedy = "" if language else f" Choose one, as in -l {next(iter(found))}."
        warn(
            f"{table.name} has rows of several languages, {join_names(found, most=40)}, which are "
            f"taken together.{remedy}"
        )
        return table
    rows = [row for row, pair in enumerate(pairs) if pair in wanted]
    if len(rows) < len(pairs):
        warn(
            f"{table.name}: {len(rows):,} of {format_count(len(pairs), 'row')} are marked as "
            f"{join_names(sorted(wanted))}. The others are left out."
        )
    return table.only(rows)


def _column(table: TextTable, titles: str) -> Sequence[str]:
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
        return _locale(target)
    source, target = map(_code, (source, target))
    return f"{source}{':' if '-' in source + target else '-'}{target}"


@cache
def _pair(cell: str) -> str:
    """Also from "DE_EN" and "German to English"."""
    sides = re.split(r" to | ?(?:->|→|>) ?", cell)
    if len(sides) == 2:
        return _joined(*sides)
    return cell.lower().replace("_", "-") if re.fullmatch(r"(?i)[a-z]+[-_][a-z]+", cell) else cell


@cache
def _locale(cell: str) -> str:
    """With an underscore, or de-DE would be taken for a pair."""
    return _code(cell).replace("-", "_")


def _pair_or_locale(cell: str) -> str:
    first, second = _sides(_pair(cell))
    has_region = re.fullmatch("[a-z]+[-_][A-Z][A-Za-z]+", cell) or first == second
    return _pair(cell) if first and language_named(second) and not has_region else _locale(cell)


def _code(language: str) -> str:
    """A name's region is kept: "German (Swiss)" gives de_Swiss."""
    name, _, region = language.removesuffix(")").partition(" (")
    code = name if len(name) < 4 else language_named(name)
    return f"{code}_{region}" if code and region else code or language


def _same(one: str, other: str) -> bool:
    one, other = (code.lower().replace("_", "-") for code in (one, other))
    if one == other or ("-" in one and "-" in other):
        return one == other
    from langcodes import standardize_tag, tag_is_valid

    codes = map(base_language, (one, other))
    return len({standardize_tag(code) if tag_is_valid(code) else code for code in codes}) == 1
