"""The SGML of WMT until 2020 and of NIST's mteval. It is not XML: `&` and `<` stand bare."""

import re
from typing import BinaryIO

from mtgauge.exceptions import InputError
from mtgauge.formats.contents import Contents, Role
from mtgauge.formats.encodings import as_utf8
from mtgauge.formats.markup import declared_encoding
from mtgauge.formats.wmt import Documents

_ROLES: dict[str, Role] = {"srcset": "source", "refset": "reference", "tstset": "system"}
_TAG = re.compile(r"""(?i)<(/?)(srcset|refset|tstset|doc|seg)(?=[\s>/])((?:"[^"\n]*"|[^<>])*+)>""")
_SEGMENT_END = re.compile(r"(?i)</seg\s*>|<seg\s+id\s*=")
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")


def read_sgml(stream: BinaryIO, name: str, encoding: str | None) -> Contents:
    with as_utf8(stream, name, encoding or declared_encoding(stream)) as utf8:
        text = utf8.read().decode()
    # mteval's later, XML form escapes its text.
    is_xml = re.match(r"\s*<(\?xml|mteval|!DOCTYPE mteval)", text) is not None
    documents = Documents(name)
    role: Role | None = None
    outer: dict[str, str] = {}
    inner: dict[str, str] = {}
    line, counted_to, end, position = 1, 0, 0, 0
    while tag := _TAG.search(text, end):
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        element, attributes, end = tag[2].lower(), _attributes(tag[3]), tag.end()
        if element in _ROLES:
            role, outer = (None, outer) if tag[1] else (_ROLES[element], attributes)
        elif element == "doc" and not tag[1]:
            inner, position = outer | attributes, 0
            documents.domains[inner.get("docid", "")] = inner.get("genre")
        elif element == "seg":
            if tag[1] or role is None:
                cause = "</seg> has no <seg>" if tag[1] else "<seg> is outside any set"
                raise InputError(f"{name}, line {line}: {cause}. Mend the tags there.")
            segment, end = _segment(text, tag, f"{name}, line {line}")
            position += 1
            owner = inner.get("refid") or inner.get("sysid") or role
            documents.add(
                role,
                "source" if role == "source" else owner,
                inner.get("docid", ""),
                attributes.get("id", str(position)),
                _unescaped(segment) if is_xml else segment,
                line,
            )
    if role is not None:
        raise InputError(f"{name}, line {line}: the file ends inside a set. Copy it again, whole.")
    languages = [outer.get(key) for key in ("srclang", "trglang")]
    return documents.contents("WMT SGML", *(None if code == "any" else code for code in languages))


def _attributes(text: str) -> dict[str, str]:
    return {key.lower(): "".join(values) for key, *values in _ATTRIBUTE.findall(text)}


def _segment(text: str, tag: re.Match[str], place: str) -> tuple[str, int]:
    """The text of the segment that `tag` opens, and where the segment ends."""
    if tag[3].endswith("/"):
        return "", tag.end()
    closing = _SEGMENT_END.search(text, tag.end())
    if not closing or not closing[0].startswith("</"):
        raise InputError(f"{place}: the segment has no </seg>. Add it, or copy the file again.")
    return text[tag.end() : closing.start()].strip().replace("\r\n", "\n"), closing.end()


def _unescaped(text: str) -> str:
    from html import unescape

    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text)
