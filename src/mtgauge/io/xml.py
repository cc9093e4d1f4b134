"""Parsing XML safely, through lxml."""

import re
from functools import partial
from typing import TypeAlias

from lxml import etree

from mtgauge.exceptions import InputError
from mtgauge.io.decoding import as_utf8
from mtgauge.io.detection import InputFile
from mtgauge.io.files import DEEPEST, too_deep

Element: TypeAlias = etree._Element

LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

_PROLOG_TOKEN = re.compile(
    rb"""(?s)<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|"[^"]*"|'[^']*'|<!ENTITY|<[^!?]"""
)
_DECLARATION = re.compile(rb"\s*<\?xml\s[^>]*>")


def markup_bytes(file: InputFile) -> bytes:
    """Give XML or SGML as UTF-8. It may name its encoding, or be UTF-16 without a mark."""
    declared = re.match(rb"""<\?xml[^>]*encoding\s*=\s*["']([-\w]+)""", file.start)
    unmarked = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(file.stream.read(2))
    encoding = file.encoding(unmarked or (declared[1].decode() if declared else None))
    file.stream.seek(0)
    with as_utf8(file.stream, file.name, encoding) as utf8:
        return utf8.read()


def parse_xml(file: InputFile, *, keep_comments: bool = False) -> Element:
    """Return the root. Only the file itself is read, and no entity of its own is expanded."""
    data, name = markup_bytes(file), file.name
    # Nothing may stand before the declaration, but in pasted files something often does.
    if data[:1].isspace() and (declaration := _DECLARATION.match(data)):
        data = b"\n" * declaration[0].count(b"\n") + data[declaration.end() :]
    _refuse_entities(data, name)
    try:
        root = _parse(data, name, keep_comments)
    except etree.XMLSyntaxError as error:
        place = f"{name}, line {error.lineno}"
        if "Excessive depth" in error.msg:
            raise too_deep(place) from None
        cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        raise InputError(
            f"{place}: the XML is broken ({cause}). Mend it there, or export the file again."
        ) from None
    for entity in root.iter(etree.Entity) if root.getroottree().docinfo.internalDTD else ():
        raise InputError(
            f"{name}, line {entity.sourceline}: {entity.text} is defined in a DTD, and DTDs are "
            "never loaded. Write the character itself."
        )
    return root


def _parse(data: bytes, name: str, keep_comments: bool) -> Element:
    parser = partial(
        etree.XMLParser,
        encoding="utf-8",  # whatever the file declares
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=not keep_comments,
        remove_pis=not keep_comments,
    )
    try:
        return etree.fromstring(data, parser())
    except etree.XMLSyntaxError as error:
        if "huge" not in error.msg.lower() and "too big" not in error.msg:
            raise
    # Trados embeds the whole original in one text node. Lifting that limit lifts that on depth too.
    root = etree.fromstring(data, parser(huge_tree=True))
    if root.xpath(f"boolean({'/*' * (DEEPEST + 1)})"):
        raise too_deep(name)
    return root


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def namespace(element: Element) -> str:
    """Return what stands before the local name in the element's tag."""
    return element.tag.removesuffix(local_name(element))


def _refuse_entities(data: bytes, name: str) -> None:
    """Look through what stands before the root element, the only place to declare one."""
    for token in _PROLOG_TOKEN.finditer(data):
        if token[0] == b"<!ENTITY":
            line = data.count(b"\n", 0, token.start()) + 1
            raise InputError(
                f"{name}, line {line}: the file declares an entity. Entities can read other files "
                "or fill the memory, so none is expanded. Write their text out."
            )
        if len(token[0]) == 2 and token[0].startswith(b"<"):
            return
