"""gettext's PO files. An entry is a segment; of plural forms, the first is read.

polib, Babel and translate-toolkit each misread or refuse some of what msgfmt accepts: comments
after a string, several strings on a line, and octal escapes.
"""

import re
from collections.abc import Iterator
from typing import TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.decoding import decode
from mtgauge.io.detection import InputFile
from mtgauge.phrases import format_count
from mtgauge.testsets.contents import Column, Contents

_Entry: TypeAlias = dict[str, str]
"""The text after each keyword, and under "#" the comments above."""

_TOKEN = re.compile(
    r'(?P<comment>#.*)|"(?P<string>(?:[^"\\\n]|\\.)*+)"|(?P<domain>domain\s+"[^"\n]*")'
    r"|(?P<keyword>msg(?:ctxt|id_plural|id|str(?:\[\d+\])?))|\S"
)
_BYTES = r"\\[0-3]?[0-7]{1,2}|\\x[0-9a-fA-F]{1,2}"
_ESCAPE = re.compile(rf"((?:{_BYTES})+)|\\(.)")
_LETTERS = dict(zip("ntrabfv", "\n\t\r\a\b\f\v", strict=True))


def read_po(file: InputFile) -> Contents:
    stated = re.search(rb"charset=(?!CHARSET)([-\w]+)", file.start)
    charset = stated[1].decode() if stated else None
    entries = [
        {key: _unescape(text, file.name, charset) for key, text in entry.items()}
        for entry in _entries(re.sub("\r+\n?", "\n", file.text(declared=charset)), file.name)
    ]
    header = next((entry["msgstr"] for entry in entries if not entry["msgid"]), "")
    facts = dict(re.findall(r"(?m)^([-\w]+): *(.*?) *$", header))
    entries = [entry for entry in entries if entry["msgid"]]
    if fuzzy := sum(bool(re.search(r"(?m)^#,.*\bfuzzy", entry["#"])) for entry in entries):
        count = format_count(fuzzy, "entry", "entries")
        warn(f"{file.name}: the fuzzy translations of {count} are read too.")
    if plural := sum("msgid_plural" in entry for entry in entries):
        count = format_count(plural, "entry", "entries")
        warn(f"{file.name}: {count} with plurals: the first form is read.")
    return Contents(
        file.name,
        "PO",
        [
            Column("source", "source", [entry["msgid"].strip() for entry in entries]),
            Column("target", "target", [entry["msgstr"].strip() or None for entry in entries]),
        ],
        ids=["|".join(filter(None, [entry.get("msgctxt"), entry["msgid"]])) for entry in entries],
        source_language=facts.get("X-Source-Language"),
        target_language=facts.get("Language"),
    )


def _entries(text: str, name: str) -> Iterator[_Entry]:
    """Yield the entries, with their escapes. An obsolete entry is all comments."""
    entry: _Entry = {}
    keyword = comments = ""
    for token in _TOKEN.finditer(text):
        if token["comment"]:
            comments = "" if token[0].startswith("#~") else f"{comments}{token[0]}\n"
        elif token["string"] is not None and keyword:
            entry[keyword] += token["string"]
        elif token["keyword"]:
            keyword = token[0].removesuffix("[0]")
            if "msgstr" in entry and not keyword.startswith("msgstr"):
                yield entry
                entry = {}
            if keyword in entry or ("msgid" in entry) == (keyword in ("msgid", "msgctxt")):
                raise _broken(text, token.start(), name, f"{token[0]} is out of place")
            entry.setdefault("#", comments.replace("\\", ""))
            entry[keyword] = comments = ""
        elif not token["domain"]:
            cause = "the string has no closing quote" if token[0] == '"' else "this is no keyword"
            raise _broken(text, token.start(), name, cause)
    if entry and "msgstr" not in entry:
        raise _broken(text, len(text.rstrip()), name, "the last entry has no msgstr")
    yield from filter(None, [entry])


def _unescape(text: str, name: str, charset: str | None) -> str:
    """Octal and hexadecimal escapes stand for bytes in the file's encoding."""

    def meaning(escape: re.Match[str]) -> str:
        if escape[2]:
            return _LETTERS.get(escape[2], escape[2] if escape[2] in "\\\"'?" else escape[0])
        codes = escape[1].split("\\")[1:]
        return decode(
            bytes(int(c[1:], 16) if c[0] == "x" else int(c, 8) for c in codes), name, charset
        )

    return _ESCAPE.sub(meaning, text) if "\\" in text else text


def _broken(text: str, position: int, name: str, cause: str) -> InputError:
    line = text.count("\n", 0, position) + 1
    return InputError(f"{name}, line {line}: {cause}. Mend it there; msgfmt --check tells more.")
