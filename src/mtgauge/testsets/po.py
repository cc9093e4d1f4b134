"""gettext's PO files. An entry is a segment, and so is each of its plural forms.

polib, Babel and translate-toolkit each misread or refuse some of what msgfmt accepts: comments
after a string, several strings on a line, and octal escapes.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.decoding import decode
from mtgauge.io.detection import InputFile
from mtgauge.phrases import format_count
from mtgauge.testsets.contents import Column, Contents, Hints
from mtgauge.testsets.plurals import NUMBERS, OFTEN

_Entry: TypeAlias = dict[str, str]
"""The text after each keyword, and under "#" the comments above."""

_TOKEN = re.compile(
    r'(?P<comment>#.*)|"(?P<string>(?:[^"\\\n]|\\.)*+)"|(?P<domain>domain\s+"[^"\n]*")'
    r"|(?P<keyword>msg(?:ctxt|id_plural|id|str(?:\[\d+\])?))|\S"
)
_BYTES = r"\\[0-3]?[0-7]{1,2}|\\x[0-9a-fA-F]{1,2}"
_ESCAPE = re.compile(rf"((?:{_BYTES})+)|\\(.)")
_MOST_FORMS = 10
_LETTERS = dict(zip("ntrabfv", "\n\t\r\a\b\f\v", strict=True))


class _Segment(NamedTuple):
    id: str
    source: str
    target: str | None
    hints: Hints


class _Plurals(NamedTuple):
    """The form that the number 1 takes, and how many of the `NUMBERS` take each form."""

    singular: int
    uses: Mapping[int, int]


def read_po(file: InputFile) -> Contents:
    stated = re.search(rb"charset=(?!CHARSET)([-\w]+)", file.start)
    charset = file.encoding(stated[1].decode() if stated else None)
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
    has_plurals = any("msgid_plural" in entry for entry in entries)
    plurals = _plurals(facts.get("Plural-Forms", "") if has_plurals else "", file.name)
    segments = [segment for entry in entries for segment in _segments(entry, plurals)]
    return Contents(
        file.name,
        "PO",
        [
            Column("source", "source", [segment.source for segment in segments]),
            Column("target", "target", [segment.target for segment in segments]),
        ],
        ids=[segment.id for segment in segments],
        hints=[segment.hints for segment in segments],
        source_language=facts.get("X-Source-Language"),
        target_language=facts.get("Language"),
    )


def _plurals(header: str, name: str) -> _Plurals | None:
    """Work out the header's rule. A template has none yet."""
    from gettext import c2py

    rule = re.search(r"\bplural\s*=\s*+(?!EXPRESSION)([^;]+)", header)
    if not rule:
        return None
    try:
        form_of = c2py(rule[1].strip())
        uses = Counter(map(form_of, NUMBERS))
        if all(0 <= form < _MOST_FORMS for form in uses):
            return _Plurals(form_of(1), uses)
    except (ValueError, ArithmeticError, SyntaxError):
        pass
    warn(
        f"{name}: the header's Plural-Forms cannot be worked out, so the first form is taken for "
        "the singular. Mend it; msgfmt --check tells more."
    )
    return None


def _segments(entry: _Entry, plurals: _Plurals | None) -> Iterator[_Segment]:
    """Yield the form for one thing under the entry's id, and each other one as `id[number]`."""
    id = "|".join(filter(None, [entry.get("msgctxt"), entry["msgid"]]))
    flags = ",".join(re.findall(r"(?m)^#,(.*)", entry["#"])) if "-format" in entry["#"] else ""
    formats, source = tuple(re.findall(r"([-\w]+)-format", flags)), entry["msgid"].strip()
    if "msgid_plural" not in entry:
        yield _Segment(id, source, entry["msgstr"].strip() or None, Hints(formats))
        return
    forms = {int(key[7:-1] or 0): text for key, text in entry.items() if key.startswith("msgstr")}
    singular, uses = plurals or _Plurals(0, {n: OFTEN for n in forms if n or len(forms) == 1})
    plural = entry["msgid_plural"].strip()
    for n in sorted({singular, *uses, *forms}, key=lambda n: (n != singular, n)):
        hints = Hints(formats, plural, is_rare_form=uses.get(n, 0) < OFTEN)
        # A language with one form, such as Japanese, translates the plural.
        own = source if n == singular and list(uses) != [n] else plural
        target = forms.get(n, "").strip() or None
        yield _Segment(id if n == singular else f"{id}[{n}]", own, target, hints)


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
    """Resolve escapes. Octal and hexadecimal ones stand for bytes in the file's encoding."""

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
