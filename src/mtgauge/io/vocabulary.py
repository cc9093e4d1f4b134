"""The third stage of input: what a column's title means. `vocabulary.toml` has the words."""

import re
import tomllib
from functools import cache, lru_cache
from itertools import permutations
from pathlib import Path

from mtgauge.text.language import language_names, short_code

PANDAS_INDEX = ("", "unnamed0", "index", "indexlevel0")  # as plain titles
WMT25_SEPARATOR = "_#_"  # in a doc_id, between the pair, the domain and the document
# The roles in a table of texts, and those of the vocabulary that give them.
_TEXT_ROLES = {
    "id": ["id"],
    "document": ["document", "file"],
    "domain": ["domain"],
    "row-number": ["row-number"],
    "source": ["source"],
    "reference": ["reference", "post-edit"],
    "output": ["output"],
    "target": ["target", "text", "sentence"],
    "other": ["terms"],
}
_CODE = re.compile(r"(?i)([a-z]{2,3})((?:[-_](?:[a-z]{2}|419|hans|hant|latn|cyrl))*)")


@lru_cache(4096)
def plain_title(title: str) -> str:
    """Put a title in lower case, without separators or a remark: "Seg. ID (new)" gives "segid"."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", title.lower())


def words_of(title: str) -> list[str]:
    """Split a title into words in lower case, also at capitals, and leave its numbers out."""
    return re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())


@cache
def titles_of(*roles: str) -> tuple[str, ...]:
    """List the plain titles of the roles, best first. Any other name stands for itself."""
    known = _vocabulary()["titles"]
    return tuple(title for role in roles for title in known.get(role, plain_title(role)).split())


def has_role(title: str, *roles: str) -> bool:
    return plain_title(title) in titles_of(*roles)


@lru_cache(4096)
def text_role(title: str) -> str | None:
    """Say what a column holds in a table of texts: by its whole title, or else by a word of it."""
    words = words_of(title)
    whole = "".join(words)
    for role, own in _TEXT_ROLES.items():
        if whole in titles_of(*own):
            return role
    if re.fullmatch(r"systems\.[^.]+|.+ \(system\)", title):  # as `mtgauge extract` writes them
        return "output"
    if "." in title and text_role(title.partition(".")[0]) == "other":  # as under "terms"
        return "other"
    if stated := language_and_role(title):
        return stated[1]
    if title == "#" or language_in(title):
        return "row-number" if title == "#" else "language"
    known = {role: own.split() for role, own in _vocabulary()["words"].items()}
    roles = [role for role, own in known.items() if not set(own).isdisjoint(words)]
    if roles == ["other"] and (
        words[-1] not in known["other"] or words[0] in word_list("variants")
    ):
        return None  # such as a system called comet-reranked
    return roles[0] if roles and len(words) <= 4 else None


def language_in(title: str) -> str | None:
    """Return the language that is all of a title, as in "de" and "translation.de"."""
    code = re.sub(
        r"(?i)^(translations?|text|sentence(?!.no$))[._ ]|(?<=\w{4}) \([\w ]+\)$", "", title
    )
    return None if code.lower() == "mt" else language_named(code)


def language_and_role(title: str) -> tuple[str, str] | None:
    """Return both from a title with just these two, as "English (source)"."""
    roles = {"source": "source", "original": "source", "target": "target", "mt": "output"}
    roles |= dict.fromkeys(["reference", *word_list("approved")], "reference")
    words = re.findall(r"[\w-]*\w", title)
    for language, word in permutations(words) if len(words) == 2 else ():
        if word.lower() in roles and (code := language_in(language)) and code != "no":
            return code, roles[word.lower()]
    return None


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(_vocabulary()["lists"][name].split())


@lru_cache(4096)
def language_named(title: str) -> str | None:
    """Return the code of the language that a text is the name of: de, pt_BR, German, deu_Latn."""
    if re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", title):  # as FLORES has them
        return title
    code = _CODE.fullmatch(title)
    if code and code[1].lower() not in word_list("not-languages"):
        base = short_code(code[1].lower())
        if base == "nb" or base in _codes_by_name().values():
            return base + code[2]
    return _codes_by_name().get(title.lower())


@cache
def _codes_by_name() -> dict[str, str]:
    """Give the languages that have a code of two letters, by their names in lower case."""
    return _vocabulary()["language-names"] | {
        name.lower(): code for code, name in language_names().items() if len(code) == 2
    }


@cache
def _vocabulary() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
