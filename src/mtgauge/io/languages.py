"""The language pairs that cells, titles and file names state, and choosing among them.

A pair's code is "de-en", "en:pt-BR", or a target alone, as "de" or "pt_BR". `-l` takes all of them.
"""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from mtgauge.exceptions import InputError, LanguageError
from mtgauge.io.table import TextTable, holds_numbers
from mtgauge.io.vocabulary import language_named, titles_of, word_list
from mtgauge.phrases import join_names
from mtgauge.text.language import LanguagePair, base_language, parse_language

LANGUAGE_ROLES = ("source-language", "target-language", "language-pair", "language")
OR_ALL = "or compare them all with mtgauge leaderboard"

_VARIANT = r"(?:[-_](?:r?[A-Z]{2}|\d{3}|[A-Z][a-z]{3}))*"
_LOCALE = rf"[a-z]{{2,3}}{_VARIANT}"
_NAME_PATTERNS = [
    rf"({_LOCALE})(?:-|_|2|-to-|_to_| to | ?(?:->|→|>) ?)({_LOCALE})",
    r"([a-z]{2})([a-z]{2})(?=-ref|-src)",  # as WMT wrote pairs until 2020
    rf"()({_LOCALE}|[A-Z][a-z]{{3,}})",
    r"([A-Z]{2})[-_]([A-Z]{2})",
    r"()([A-Z]{2})",
]
_SAME_LOCALE = {
    "zh-hans": "zh-cn",
    "zh-hant": "zh-tw",
    "zh-hans-cn": "zh-cn",
    "zh-hant-tw": "zh-tw",
}


class LanguageLabel(NamedTuple):
    """A name taken apart: "Alpha (pt-BR)" has the `code` pt_BR, and the `rest` Alpha."""

    code: str
    spelling: str
    rest: str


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
        raise _ambiguous(name, languages, {f"{code}:{target}": code for code in others})
    source = next(iter(stated or others), None)
    return source, target or choose_target([c for c in others if c != source], None, name, source)


def choose_target(
    languages: Sequence[str], asked: str | None, name: str, source: str | None = None
) -> str | None:
    if asked and languages:
        return _only(parse_language(asked).target, languages, name)
    if len(languages) > 1:
        pairs = {pair_code(source, target): target for target in languages}
        raise _ambiguous(name, languages, pairs)
    return next(iter(languages), None)


def _only(wanted: str, languages: Sequence[str], name: str) -> str:
    found = matching(wanted, languages)
    if len(found) != 1:
        cause = (
            f"{wanted} may be {join_names(found, last='or')}" if found else f"there is no {wanted}"
        )
        raise LanguageError(
            f"{name}: {cause}. Choose from {join_names(languages, most=40)} with -l SOURCE:TARGET."
        )
    return found[0]


def _ambiguous(name: str, languages: Sequence[str], pairs: dict[str, str]) -> LanguageError:
    return LanguageError(
        f"{name} holds several languages: {join_names(languages, most=40)}. Choose with "
        f"--language, as in -l {':'.join(filter(None, sides(next(iter(pairs)))))}, {OR_ALL}.",
        pairs,
    )


def _normal(code: str) -> str:
    code = code.lower().replace("_", "-")
    return _SAME_LOCALE.get(code, code)


def pairs_by_row(table: TextTable) -> list[str]:
    """Give each row's pair, as "eng-deu", or its target; nothing if the table names neither."""
    return stated_by_row(table)[0]


def stated_by_row(table: TextTable) -> tuple[list[str], Sequence[str]]:
    """Give each row's pair as a code, and as the table spells it."""
    sources, targets = _column(table, "source-language"), _column(table, "target-language")
    if sources and targets:
        codes = list(map(pair_code, sources, targets))
        return codes, codes
    if pairs := _column(table, "language-pair"):
        return list(map(_pair, pairs)), pairs
    if locales := targets or _column(table, "locale"):
        return list(map(_locale, locales)), locales
    # "Language" may be a criterion; and with one value, the source's as well as the target's.
    cells = _column(table, "language")
    stated = {cell: _pair_or_locale(cell) for cell in set(cells)}
    named = [value for value in stated.values() if value]
    if not all(language_named(re.split(r"[-_: ]", value)[0]) for value in named):
        return [], []
    if len(named) == 1 and sides(named[0]).source is None:
        return [], []
    return [stated[cell] for cell in cells], cells


@cache
def label_in(name: str) -> LanguageLabel | None:
    """Find the pair or the language in a name such as "hyp.de-en", "Alpha_pt-BR" or "MT (German)".

    A code in capitals counts last, and "MT" never by itself.
    """
    for found in (re.fullmatch(r"()(.+)()", name), re.search(r"(.*)[(\[](.+)[)\]](.*)", name)):
        if found and (code := _whole_label(found[2])):
            return LanguageLabel(code, found[2], (found[1] + found[3]).strip())
    for pattern in _NAME_PATTERNS:
        # A lookahead, as "big-en" must not hide the "en-de" of "big-en-de".
        places = re.finditer(rf"(?<![^\W_])(?=({pattern})(?![^\W_]))", name)
        for place in reversed(list(places)):
            spelling, source, target = place.groups()
            if source and (spelling.isupper() or _is_locale(spelling)):
                code = _whole_label(spelling)
            elif all(map(_is_language, filter(None, [source, target]))) and not _is_mt(spelling):
                code = pair_code(source, re.sub("-r(?=[A-Z]{2})", "-", target))  # as on Android
            else:
                code = None
            if code:
                return LanguageLabel(code, spelling, _without(name, place.start(), spelling))
    return None


def _without(name: str, start: int, word: str) -> str:
    return (name[:start].rstrip("-_.: ") + name[start + len(word) :]).strip("-_.: ")


def _whole_label(text: str) -> str | None:
    code = _pair_or_locale(text)
    is_known = all(_is_language(side) for side in sides(code) if side) and not _is_mt(text)
    return code if is_known and re.fullmatch(r"[-\w:]+", code) else None


def _is_language(tag: str) -> bool:
    """Say whether a tag is a language. A rare code may be any word, so it needs its region."""
    base = re.split("[-_]", tag)[0]
    if language_named(base) or base in word_list("three-letter-languages"):
        return True
    if not re.fullmatch("[a-z]{3}[-_][A-Z]{2}", tag):
        return False
    from langcodes import Language

    return Language.get(base).maximize().territory == tag[-2:] != "US"  # the default for any


def _is_mt(text: str) -> bool:
    """Notice "mt" and "mt_de", which are seldom Maltese. mt-en and mt_MT are."""
    return bool(re.fullmatch(r"(?i)mt(_(?!mt)\w+)?", text))


def is_wanted(pair: str | None, language: str | None) -> bool:
    """Say whether `language`, as the user gave it, names `pair`: en-de names eng-deu."""
    if not pair or language is None or pair == language:
        return True
    return are_alike(sides(pair), parse_language(language))


def wanted_pairs(found: Collection[str], language: str | None) -> list[str]:
    """List the pairs that `language` names. A target that is spelt alike hides its variants."""
    wanted = [pair for pair in found if is_wanted(pair, language)]
    if language is None or len(wanted) < 2:
        return wanted
    asked = sides(language) if language in wanted else parse_language(language)
    for side in (1, 0):
        exact = [pair for pair in wanted if is_same_locale(sides(pair)[side], asked[side])]
        wanted = exact or wanted
    return wanted


def choose_pairs(found: dict[str, str], language: str | None, name: str) -> list[str]:
    """Choose what `language` names among the codes `found`, which must have one target."""
    wanted = wanted_pairs(found, language)
    if not wanted:
        raise LanguageError(
            f"In {name} there is nothing for {language}. Choose from "
            f"{join_names(found.values(), most=40, last='or')} with -l.",
            found,
        )
    targets = [sides(pair).target for pair in wanted]
    if len(wanted) > 1 and not (language and all(is_same_locale(t, targets[0]) for t in targets)):
        raise LanguageError(
            f"In {name} there are several language pairs: "
            f"{join_names((found[pair] for pair in wanted), most=40)}. Choose one, as in "
            f"-l {_example(found, wanted[0])}, {OR_ALL}.",
            found,
        )
    return wanted


def _example(found: dict[str, str], code: str) -> str:
    """Give a value of -l for a pair: as the input spells it, if -l would understand that."""
    try:
        return found[code] if wanted_pairs(found, found[code]) == [code] else code
    except InputError:
        return code


def choose_one(found: dict[str, str], language: str | None, name: str) -> str:
    """Choose as `choose_pairs` does, where pairs cannot be taken together."""
    wanted = {pair: found[pair] for pair in choose_pairs(found, language, name)}
    return choose_pairs(wanted, None, name)[0]


def the_only_pair(found: dict[str, str], language: str | None, name: str) -> str | None:
    wanted = wanted_pairs(found, language)
    if found and not wanted:
        raise LanguageError(
            f"{name}: there are no rows for {language}. Choose from "
            f"{join_names(found, most=40, last='or')} with -l."
        )
    if not all(are_alike(sides(pair), sides(wanted[0])) for pair in wanted):
        raise LanguageError(
            f"{name}: the rows are of several language pairs, {join_names(wanted, most=40)}. "
            f"Choose one, as in -l {wanted[0]}.",
            {pair: found[pair] for pair in wanted},
        )
    return next(iter(wanted), None)


def _column(table: TextTable, role: str) -> Sequence[str]:
    titles = [title for title in titles_of(role) if title in table.titles]
    columns = (table.columns[table.titles.index(title)] for title in titles)
    return next((cells for cells in columns if any(cells) and not holds_numbers(cells)), ())


def sides(pair: str) -> LanguagePair:
    source, _, target = pair.partition(":") if ":" in pair else pair.partition("-")
    return LanguagePair(source or None, target) if target else LanguagePair(None, source)


def are_alike(one: LanguagePair, other: LanguagePair) -> bool:
    """Say whether two pairs may be one. What only one of them states does not count."""
    return _same(one.target, other.target) and not (
        one.source and other.source and not _same(one.source, other.source)
    )


def is_same_locale(one: str | None, other: str | None) -> bool:
    """Say whether two codes have the same language and the same region, or both none."""
    if not (one and other):
        return one == other
    return _same(one, other) and ("-" in _normal(one)) == ("-" in _normal(other))


@cache
def pair_code(source: str | None, target: str) -> str:
    if not (source and target):
        return _locale(target)
    source, target = map(_code, (source, target))
    return f"{source}{':' if '-' in source + target else '-'}{target}"


@cache
def _pair(cell: str) -> str:
    """Read a pair, also from "DE_EN" and "German to English"."""
    parts = re.split(r" to | ?(?:->|→|>) ?", cell)
    if len(parts) == 2:
        return pair_code(*parts)
    return cell.lower().replace("_", "-") if re.fullmatch(r"(?i)[a-z]+[-_][a-z]+", cell) else cell


@cache
def _locale(cell: str) -> str:
    """Write a locale with an underscore, as de-DE would be taken for a pair."""
    return _code(cell).replace("-", "_")


def _pair_or_locale(cell: str) -> str:
    first, second = sides(_pair(cell))
    is_pair = first and not _is_locale(cell) and _is_language(second)
    return _pair(cell) if is_pair else _locale(cell)


def _is_locale(text: str) -> bool:
    """Tell de-AT, de-de and pt-br from a pair, though "br" is a language too."""
    first, _, second = _normal(text).partition("-")
    is_known = first == second or f"{first}-{second}" in word_list("locales")
    return is_known or bool(second and re.fullmatch(f"[a-z]+{_VARIANT}", text))


def _code(language: str) -> str:
    """Turn a name into a code, and keep its region: "German (Swiss)" gives de_Swiss."""
    name, _, region = language.removesuffix(")").partition(" (")
    code = name if len(name) < 4 else language_named(name)
    return f"{code}_{region}" if code and region else code or language


def _same(one: str, other: str) -> bool:
    """Compare two codes. Their regions count only if both have one."""
    one, other = _normal(one), _normal(other)
    regions = {code.partition("-")[2] for code in (one, other)} - {""}
    return len(regions) < 2 and _current(one) == _current(other)


def _current(code: str) -> str:
    base = base_language(code)
    return {"iw": "he", "in": "id"}.get(base, base)  # as Java and Android still write them
