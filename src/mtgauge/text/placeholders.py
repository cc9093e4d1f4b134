"""Parsing the placeholders of a software string: printf, braces, ICU MessageFormat and others."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple


class Argument(NamedTuple):
    """A placeholder. Two with one `family` and `name` stand for the same value.

    `type` is what that value must be. An unnumbered one is named after its place among its like.
    """

    start: int
    end: int
    family: Literal["printf", "qt", "brace", "icu", "colon", "other"]
    name: str
    type: str = ""


class MessageError(Exception):
    """The program that formats this string would fail at `start`."""

    def __init__(self, start: int, end: int, cause: str) -> None:
        super().__init__(cause)
        self.start, self.end = start, end


# printf, as C, Python, Java, Objective-C, Go and Ruby have it

_DIRECTIVE = re.compile(
    r"%(?:(?P<number>[1-9]\d?)\$|\((?P<key>[^()%]{1,80})\)|<(?P<ruby>(?!PRI)\w{1,60})>)?"
    r"(?:#@(?P<variable>\w{1,60})@|(?P<flags>[-+ #0',]{0,5})"
    r"(?P<width>\*(?:\d{1,2}\$)?|\d{1,4})?(?:\.(?P<precision>\*(?:\d{1,2}\$)?|\d{0,4}))?"
    r"(?P<length>hh?|ll?|[Lzjt]|q(?=[diouxX]))?(?P<conversion>[A-Za-z@]|<PRI[diouxX]\w{1,8}>))"
)
# Qt's and Ruby's own, and %NAME%, which printf would misread.
_NOT_PRINTF = re.compile(r"%L?(?P<qt>[1-9])(?![0-9A-Za-z$]|[.,]\d)|%\{|%[A-Z][A-Z_0-9]{2,40}%")
_DATE_FORMAT = re.compile(r"%-?[YyHMB](?![A-Za-z]{2})|%b\b.{0,4}%-?[de]|%-?[de].{0,4}%b\b")
_ESCAPED_URL = re.compile(r"(?:://|www\.)\S*")
_C_TYPES = {
    **dict.fromkeys("di", "an integer"),
    **dict.fromkeys("ouxX", "an unsigned integer"),
    **dict.fromkeys("aAeEfFgG", "a real number"),
    "s": "a string",
    "S": "a wide string",
    "c": "a character",
    "C": "a wide character",
    "p": "a pointer",
    "n": "a counter",
    "@": "an object",
}
_PYTHON_TYPES = {
    **dict.fromkeys("diouxX", "an integer"),
    **dict.fromkeys("eEfFgG", "a real number"),
    **dict.fromkeys("sr", "a string"),
    "a": "a string in ASCII",
    "c": "a character",
}
_ANY_TYPES = _C_TYPES | dict.fromkeys("rvq", "a string") | {"w": "an error", "b": "a Boolean"}
_DIALECTS = {"c": _C_TYPES, "objc": _C_TYPES, "python": _PYTHON_TYPES}


def printf_arguments(text: str, dialect: str = "", *, strict: bool = True) -> list[Argument]:
    """List the directives. If `strict`, any other per cent sign is an error; if not, it is prose.

    `dialect` is gettext's name for the programming language, if that is known.
    """
    found: list[Argument] = []
    unnumbered = numbered = end = 0
    while (at := text.find("%", end)) >= 0:
        follows_number = at > end and text[end:at].rstrip()[-1:].isdigit()
        match = _DIRECTIVE.match(text, at)
        if text.startswith("%%", at) or (dialect == "c" and text.startswith("%m", at)):
            end = at + 2
        elif not dialect and (other := _NOT_PRINTF.match(text, at)):
            end = other.end()
            found += [Argument(at, end, "qt", other["qt"])] if other["qt"] else []
        elif not (match and (type := _type_of(match, dialect))) or (
            not strict and _is_prose(match, follows_number)
        ):
            if strict:
                shown = match[0] if match else text[at : at + 2].rstrip()
                cause = f"{shown} is no valid placeholder; a per cent sign is written %%"
                raise MessageError(at, at + len(shown), cause)
            end = at + 1
        elif match["conversion"] == "n" and dialect != "c":  # Qt's count, and Java's line break
            found.append(Argument(at, end := match.end(), "other", "%n"))
        else:
            end = match.end()
            stars = [star for star in match.group("width", "precision") if star and "*" in star]
            for name, own in [
                *((star[1:-1], "an integer") for star in stars),
                (_name(match), type),
            ]:
                unnumbered, numbered = unnumbered + (not name), numbered + bool(name)
                found.append(Argument(at, end, "printf", name or str(unnumbered), own))
            if strict and unnumbered and numbered:
                cause = f"{match[0]} mixes placeholders with and without a number or a name"
                raise MessageError(at, end, cause)
    if dialect:
        _check_arguments(found, text, may_skip=dialect != "c")
    return found


def _check_arguments(found: Sequence[Argument], text: str, *, may_skip: bool) -> None:
    """Refuse a value with two types, and in C a gap in the arguments' numbers."""
    types = {own.name: own.type for own in found}
    for start, end, _, name, type in found:
        if type != types[name]:
            raise MessageError(start, end, f"{text[start:end]} is also used as {types[name]}")
        if not may_skip and name.isdecimal() and int(name) > 1 and str(int(name) - 1) not in types:
            raise MessageError(start, end, f"{text[start:end]} skips argument {int(name) - 1}")


def _name(directive: re.Match[str]) -> str:
    if key := directive["key"] or directive["ruby"]:
        return f"({key})"
    return directive["number"] or (f"@{directive['variable']}@" if directive["variable"] else "")


def _type_of(directive: re.Match[str], dialect: str) -> str | None:
    """Say what a directive formats, or None if the dialect has no such directive."""
    conversion, length = directive["conversion"] or "@", directive["length"]
    if dialect == "python" or (directive["key"] and not dialect):
        flags = directive["flags"] or ""
        is_foreign = directive["number"] or directive["ruby"] or "'" in flags or "," in flags
        return None if is_foreign else _PYTHON_TYPES.get(conversion)
    if conversion[0] == "<":  # as in <inttypes.h>
        return f"{_C_TYPES[conversion[4]]} ({conversion[5:-1]})"
    if dialect == "c" and (directive["key"] or conversion == "@"):
        return None
    type = _DIALECTS.get(dialect, _ANY_TYPES).get(conversion)
    is_sized = length and conversion != "n" and (length, type) != ("l", "a real number")
    return f"{type} ({length})" if type and is_sized else type


def _is_prose(directive: re.Match[str], follows_number: bool) -> bool:
    """Tell "5% of", "20 %ig" and the escapes of a URL from directives, where both may occur."""
    text, (start, end) = directive.string, directive.span()
    if _name(directive) and " " not in (directive["flags"] or "") + (directive["key"] or ""):
        return False
    if {*directive["flags"]} & {*" '"} or directive["key"] or text[start - 1 : start].isdigit():
        return True
    if re.match("%[0-9A-F]{2}", text[start : start + 3]):
        word = text[max(start - 2000, 0) : start].rpartition(" ")[2]
        if _ESCAPED_URL.search(word) or directive["conversion"].isupper():
            return True
    is_in_word = text[end : end + 1].isascii() and text[end : end + 1].islower()
    return is_in_word and (follows_number or directive[0] not in ("%s", "%d", "%@"))


def is_date_format(text: str) -> bool:
    """Say whether a text is for strftime, whose fields a translation may well change."""
    return bool(_DATE_FORMAT.search(text))


# Braces, and the variables of other frameworks

_VARIABLE = re.compile(
    r"\{\{\{?[-~]? ?(?P<double>[$#/]?\w[^{}\n]{0,120}?) ?~?\}\}\}?"  # i18next, Angular, Handlebars
    r"|\{%-? ?(?P<block>\w[^{}\n]{0,120}?) ?-?%\}"  # Django, Liquid
    r"|\{ {0,3}(?P<fluent>[$-]\w[\w.-]{0,60}|[A-Z]{3,12}\(\$[^{}\n]{1,80}\)) {0,3}\}"
    r"|(?P<sign>[$%#]?)\{(?P<field>[\w.\[\]-]{0,60})"
    r"(?P<spec>[:!][^{}\s]{0,30}|, ?-?\d{1,3}(?::[^{}]{1,20})?)?\}"
    r"|\$t\([^()\n]{1,120}\)"  # i18next's nesting
    r"|(?<![0-9A-Za-z$])\$[A-Za-z_]{2}[A-Za-z0-9_]{0,40}\$?"
    r"|(?<![A-Za-z#])#[A-Z][A-Z_]{1,30}#|%[A-Z][A-Z_0-9]{2,40}%"
    r"|(?<![^\s(\"'«“„\u3000-\u9fff\uff01-\uff5e])"
    r":(?P<colon>[A-Za-z][A-Za-z_]{1,40})(?![A-Za-z_0-9]|:[\w:])"  # Laravel
)  # fmt: skip
VARIABLE = re.sub(r"\(\?P<\w+>", "(?:", _VARIABLE.pattern)


def variables(text: str) -> Iterator[Argument]:
    """Yield the placeholders that are neither printf's nor ICU's."""
    unnumbered = 0
    for match in _VARIABLE.finditer(text):
        if match["colon"]:  # Laravel takes the case of the value from that of the name
            yield Argument(*match.span(), "colon", match["colon"].lower())
        elif match["field"] is not None:
            name = match["field"] or str(unnumbered)
            unnumbered += not match["field"]
            yield Argument(*match.span(), "brace", match["sign"] + name, match["spec"] or "")
        else:
            yield Argument(*match.span(), "other", "".join(match[0].split()))


def check_braces(text: str) -> None:
    """Raise if a brace has no partner."""
    opened = []
    for brace in re.finditer("[{}]", text):
        if brace[0] == "{":
            opened.append(brace.start())
        elif not opened:
            raise MessageError(*brace.span(), "this } closes nothing")
        else:
            opened.pop()
    if opened:
        raise MessageError(opened[-1], opened[-1] + 1, "this { is never closed")


def check_python_braces(text: str) -> None:
    """Raise if `str.format` would."""
    from string import Formatter

    try:
        fields = [name for _, name, _, _ in Formatter().parse(text) if name is not None]
    except ValueError as error:
        raise MessageError(0, len(text), f"the braces cannot be read ({error})") from None
    if "" in fields and any(map(str.isdecimal, fields)):
        raise MessageError(0, len(text), "{} stands beside a numbered placeholder")
    for field in fields:
        if not re.fullmatch(r"[\w.\[\]-]*", field):
            start = text.find(field) - 1
            raise MessageError(
                start, start + len(field) + 2, f"{{{field}}} is no valid placeholder"
            )


# ICU MessageFormat

PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
PLURALS = ("plural", "selectordinal")
_CHOICES = (*PLURALS, "select")
_FORMATS = ("number", "date", "time", "spellout", "ordinal", "duration", "choice")
_ICU = re.compile(rf"(?<!\{{)\{{\s*[\w.]+\s*,\s*(?:{'|'.join(_CHOICES + _FORMATS)})\s*[,}}]")
_HEAD = re.compile(r"\{\s*([\w.]+)\s*(?:,\s*([^\s{},]+)\s*)?([,}])")
_OFFSET = re.compile(r"\s*offset\s*:\s*\d+")
_BRANCH = re.compile(r"\s*(?:(\})|([^\s{}]+)\s*\{)")
_SPECIAL = re.compile("[{}#']")
_QUOTED = re.compile(r"'(?:[^']|'')*+'?")
_DEEPEST = 20


class Element(NamedTuple):
    """An argument of an ICU message. A plural or a select has `branches`; `#` has the type "#"."""

    argument: Argument
    style: str
    branches: dict[str, list["Element"]]


def is_icu(text: str) -> bool:
    """Say whether a text has an argument with a type, which only MessageFormat allows."""
    return "{" in text and bool(_ICU.search(text))


def parse_icu(text: str, *, is_java: bool = False) -> list[Element]:
    """Parse a message. An apostrophe begins a quotation: in Java always, in ICU before a brace."""
    elements, end = _IcuParser(text, is_java, []).message(0, "", 0)
    if end < len(text):
        raise MessageError(end, end + 1, "this } closes nothing")
    return elements


def without_icu_syntax(text: str) -> str:
    """Blank the names and keywords of a message, as far as it can be parsed."""
    parser, characters = _IcuParser(text, False, []), list(text)
    with suppress(MessageError):
        parser.message(0, "", 0)
    for start, end in parser.syntax:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def all_elements(elements: Sequence[Element]) -> Iterator[Element]:
    for element in elements:
        yield element
        for branch in element.branches.values():
            yield from all_elements(branch)


class _IcuParser(NamedTuple):
    text: str
    is_java: bool
    syntax: list[tuple[int, int]]  # the places that it has read and that are no text

    def message(self, at: int, counted: str, depth: int) -> tuple[list[Element], int]:
        """Read up to a closing brace or the end. `counted` is the argument that # stands for."""
        text, elements = self.text, list[Element]()
        while special := _SPECIAL.search(text, at):
            start, at = special.span()
            if special[0] == "}":
                return elements, start
            if special[0] == "{":
                elements.append(self._element(start, counted, depth))
                at = elements[-1].argument.end
            elif special[0] == "#" and counted:
                elements.append(Element(Argument(start, at, "icu", counted, "#"), "", {}))
            elif text.startswith("''", start):
                at += 1
            elif special[0] == "'" and (
                self.is_java or text[at : at + 1] in {*"{}", *"#"[: bool(counted)]}
            ):
                at = max(match.end() for match in [_QUOTED.match(text, start)] if match)
        return elements, len(text)

    def _element(self, start: int, counted: str, depth: int) -> Element:
        text, head = self.text, _HEAD.match(self.text, start)
        if not head or depth > _DEEPEST:
            raise MessageError(start, start + 1, "this { begins no valid argument")
        name, type, end = head[1], head[2] or "", head.end()
        style, branches = "", dict[str, list[Element]]()
        if type not in (*_CHOICES, *_FORMATS) and (type or head[3] == ","):
            raise MessageError(*head.span(), f"{type or head[0]} is no keyword of MessageFormat")
        if type in _CHOICES and head[3] == ",":
            branches, end = self._branches(head, name if type in PLURALS else counted, depth)
        elif head[3] == ",":
            inner, close = self.message(end, "", depth + 1)
            if close == len(text):
                raise MessageError(start, start + 1, "this { is never closed")
            style, end = text[end:close].strip(), close + 1
            branches = {"": inner} if inner else {}  # Java's choice holds further arguments
        if type in _CHOICES and "other" not in branches:
            raise MessageError(*head.span(), f"the {type} of {name} lacks the branch other")
        self.syntax.append((start, head.end() if branches else end))
        return Element(Argument(start, end, "icu", name, type), style, branches)

    def _branches(
        self, head: re.Match[str], counted: str, depth: int
    ) -> tuple[dict[str, list[Element]], int]:
        is_plural, branches = head[2] in PLURALS, dict[str, list[Element]]()
        at = ((is_plural and _OFFSET.match(self.text, head.end())) or head).end()
        while (branch := _BRANCH.match(self.text, at)) and (key := branch[2]):
            if is_plural and key not in PLURAL_CATEGORIES and not re.fullmatch(r"=[\d.]+", key):
                raise MessageError(*branch.span(2), f"{key} is no plural category")
            if key in branches:
                raise MessageError(*branch.span(2), f"the branch {key} comes twice")
            self.syntax.append(branch.span())
            branches[key], at = self.message(branch.end(), counted, depth + 1)
            at += 1
        if not branch:
            raise MessageError(*head.span(), f"the {head[2]} of {head[1]} is not closed")
        return branches, branch.end()
