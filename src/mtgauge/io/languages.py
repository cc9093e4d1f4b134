"""Picking one language pair out of a file: among its languages, or among the rows of a table."""

import re
from collections.abc import Collection, Sequence
from functools import cache

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.io.table import TextTable, holds_numbers
from mtgauge.io.vocabulary import language_named, titles_of
from mtgauge.phrases import format_count, join_names
from mtgauge.text.language import base_language, parse_language

LANGUAGE_ROLES = ("source-language", "target-language", "language-pair", "language")


def matching(wanted: str, languages: Sequence[str]) -> list[str]:
    """Find the language that is `wanted`, or else its variants: fr-CA for fr, and fr for fr-CA."""
    exact = [code for code in languages if _normal(code) == _normal(wanted)]
    related = [code for code in languages if base_language(code) == base_language(wanted)]
    return exact or [code for code in related if "-" not in _normal(wanted) or code.isalpha()]


def choose_pair(
    languages: Sequence[str], asked: str | None, name: str, source: str | None = None
) -> tuple[str | None, str | None]:
    """Choose the source and the target. Unless `asked`, the source is `source` or the first."""
    wanted = parse_language(asked) if asked else None
    target = _only(wanted.target, languages, name) if wanted else None
    others = [code for code in languages if code != target]
    if wanted and wanted.source:
        return _only(wanted.source, others, name), target
    stated = matching(source, others) if source else []
    if target and not stated and len(others) > 1:
        raise _ambiguous(name, languages, others[0], target)
    source = next(iter(stated or others), None)
    return source, target or choose_target([c for c in others if c != source], None, name, source)


def choose_target(
    languages: Sequence[str], asked: str | None, name: str, source: str | None = None
) -> str | None:
    if asked and languages:
        return _only(parse_language(asked).target, languages, name)
    if len(languages) > 1:
        raise _ambiguous(name, languages, source, languages[0])
    return next(iter(languages), None)


def _only(wanted: str, languages: Sequence[str], name: str) -> str:
    found = matching(wanted, languages)
    if len(found) != 1:
        cause = (
            f"{wanted} may be {join_names(found, last='or')}" if found else f"there is no {wanted}"
        )
        raise InputError(
            f"{name}: {cause}. Choose from {join_names(languages, most=40)} with -l SOURCE:TARGET."
        )
    return found[0]


def _ambiguous(name: str, languages: Sequence[str], source: str | None, target: str) -> InputError:
    pair = f"{source}:{target}" if source else target
    return InputError(
        f"{name} holds several languages: {join_names(languages, most=40)}. Choose with "
        f"--language, as in -l {pair}."
    )


def _normal(code: str) -> str:
    return code.lower().replace("_", "-")


def pairs_by_row(table: TextTable) -> list[str]:
    """Give each row's pair, as "eng-deu", or its target; nothing if the table names neither."""
    sources, targets = _column(table, "source-language"), _column(table, "target-language")
    if sources and targets:
        return list(map(_joined, sources, targets))
    if pairs := _column(table, "language-pair"):
        return list(map(_pair, pairs))
    if locales := targets or _column(table, "locale"):
        return list(map(_locale, locales))
    # "Language" may be a criterion; and with one value, the source's as well as the target's.
    stated = {cell: _pair_or_locale(cell) for cell in set(_column(table, "language"))}
    named = [value for value in stated.values() if value]
    if not all(language_named(re.split(r"[-_ ]", value)[0]) for value in named):
        return []
    if len(named) == 1 and _sides(named[0])[0] is None:
        return []
    return [stated[cell] for cell in _column(table, "language")]


def is_wanted(pair: str | None, language: str | None) -> bool:
    """Say whether `language`, as the user gave it, names `pair`: en-de names eng-deu."""
    if not pair or language is None or pair == language:
        return True
    return _is_pair(pair, *parse_language(language))


def the_only_pair(found: Collection[str], language: str | None, name: str) -> str | None:
    wanted = [pair for pair in found if is_wanted(pair, language)]
    if found and not wanted:
        raise InputError(
            f"{name}: there are no rows for {language}. Choose from "
            f"{join_names(found, most=40, last='or')} with -l."
        )
    if not all(_is_pair(pair, *_sides(wanted[0])) for pair in wanted):
        raise InputError(
            f"{name}: the rows are of several language pairs, {join_names(wanted, most=40)}. "
            f"Choose one, as in -l {wanted[0]}."
        )
    return next(iter(wanted), None)


def rows_in_language(table: TextTable, language: str | None) -> TextTable:
    """Keep the rows of texts in `language`. Unlike judgments, several pairs may count as one."""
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
        note(
            f"{table.name}: {len(rows):,} of {format_count(len(pairs), 'row')} are marked as "
            f"{join_names(sorted(wanted))}. The others are left out."
        )
    return table.only(rows)


def _column(table: TextTable, role: str) -> Sequence[str]:
    titles = [title for title in titles_of(role) if title in table.titles]
    columns = (table.columns[table.titles.index(title)] for title in titles)
    return next((cells for cells in columns if any(cells) and not holds_numbers(cells)), ())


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
    """Read a pair, also from "DE_EN" and "German to English"."""
    sides = re.split(r" to | ?(?:->|→|>) ?", cell)
    if len(sides) == 2:
        return _joined(*sides)
    return cell.lower().replace("_", "-") if re.fullmatch(r"(?i)[a-z]+[-_][a-z]+", cell) else cell


@cache
def _locale(cell: str) -> str:
    """Write a locale with an underscore, as de-DE would be taken for a pair."""
    return _code(cell).replace("-", "_")


def _pair_or_locale(cell: str) -> str:
    first, second = _sides(_pair(cell))
    has_region = re.fullmatch("[a-z]+[-_][A-Z][A-Za-z]+", cell) or first == second
    return _pair(cell) if first and language_named(second) and not has_region else _locale(cell)


def _code(language: str) -> str:
    """Turn a name into a code, and keep its region: "German (Swiss)" gives de_Swiss."""
    name, _, region = language.removesuffix(")").partition(" (")
    code = name if len(name) < 4 else language_named(name)
    return f"{code}_{region}" if code and region else code or language


def _same(one: str, other: str) -> bool:
    """Compare two codes. Their regions count only if both have one."""
    one, other = _normal(one), _normal(other)
    has_regions = "-" in one and "-" in other
    return one == other if has_regions else _current(one) == _current(other)


def _current(code: str) -> str:
    base = base_language(code)
    return {"iw": "he", "in": "id"}.get(base, base)  # as Java and Android still write them
