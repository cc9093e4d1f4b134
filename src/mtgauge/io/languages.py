"""Finding the source and the target among the languages of a file."""

import re
from collections.abc import Sequence

from mtgauge.exceptions import InputError
from mtgauge.phrases import join_names
from mtgauge.text.language import base_language, parse_language

# ISO 639-1, but for rare languages whose codes are likelier to be something else in a header.
_CODES = """af am ar az be bg bn bo bs ca cs cy da de el en es et eu fa fi fr ga gl gu ha he hi hr
ht hu hy id ig is it ja jv ka kk km kn ko ku ky lb lo lt lv mg mi mk ml mn mr ms mt my nb ne nl nn
no or pa pl ps pt ro ru rw sd si sk sl so sq sr sv sw ta te tg th tk tl tr tt ug uk ur uz vi xh yo
zh zu""".split()  # noqa: SIM905
_OTHER_NAMES = """ar:arabic,ara bg:bulgarian cs:czech,ces da:danish de:german,deutsch,deu,ger
el:greek en:english,eng es:spanish,español,spa et:estonian fi:finnish fr:french,français,fra
he:hebrew hi:hindi hr:croatian hu:hungarian id:indonesian is:icelandic it:italian,italiano,ita
ja:japanese,jpn ko:korean,kor lt:lithuanian lv:latvian nl:dutch,nld no:norwegian pl:polish
pt:portuguese,por ro:romanian ru:russian,rus sk:slovak sl:slovenian sv:swedish th:thai tr:turkish
uk:ukrainian,ukr vi:vietnamese zh:chinese,zho"""
_CODE_OF = {
    name: entry[:2] for entry in _OTHER_NAMES.split() for name in (*entry[3:].split(","), entry[:2])
} | {code: code for code in _CODES}


def language_named(title: str) -> str | None:
    """The code in a column's title, if that is no more than a language: de, pt_BR, German."""
    match = re.fullmatch(r"(?i)(\w{2,3})((?:[-_](?:[a-z]{2}|419|hans|hant|latn|cyrl))*)", title)
    if match and match[1].lower() in _CODE_OF:
        return _CODE_OF[match[1].lower()] + match[2]
    return title if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", title) else _CODE_OF.get(title.lower())


def matching(wanted: str, languages: Sequence[str]) -> list[str]:
    """The language that is `wanted`, or else its variants: fr-CA for fr, and fr for fr-CA."""
    exact = [code for code in languages if _normal(code) == _normal(wanted)]
    related = [code for code in languages if base_language(code) == base_language(wanted)]
    return exact or [code for code in related if "-" not in _normal(wanted) or code.isalpha()]


def choose_pair(
    languages: Sequence[str], asked: str | None, name: str, source: str | None = None
) -> tuple[str | None, str | None]:
    """The source and the target. Unless `asked`, they are `source` or the first, and the other."""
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
