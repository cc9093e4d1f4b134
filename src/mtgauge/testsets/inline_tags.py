"""Parting a segment's text from its inline tags, in XLIFF and TMX."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal, cast

from mtgauge.io.xml import Element
from mtgauge.testsets.contents import Column, Role, Tag, Tags

# Elements that stand for markup of the original document. What they hold is not text.
CODES: dict[str, Literal["open", "close", "alone"]] = {
    **dict.fromkeys(["bpt", "bx", "sc"], "open"),
    **dict.fromkeys(["ept", "ex", "ec"], "close"),
    **dict.fromkeys(["ph", "x", "ut", "it"], "alone"),
}
_ISOLATED: dict[str | None, Literal["open", "close"]] = {
    **dict.fromkeys(["open", "begin"], "open"),
    **dict.fromkeys(["close", "end"], "close"),
}
BARE_PAIRS = ("g", "hi")  # unlike `pc`, they never refer to their markup
_BREAK_KIND = re.compile("(?i)(?:xlf:|x-|x-html-)?(?:lb|pb|cb|br|tab)")
_BREAK_CODE = re.compile(
    r'(?i)(?:<|&lt;)/?(?:\w+:)?(?:br|p|li|td|tab)\b|^(?:\\[nt]|&nbsp;)$|<mq:ch val="\s'
    r"|\\(?:line|par|tab|page|column|cell)(?![a-z])"  # RTF
)
# Our mark on a tag that the file defines elsewhere as a break.
IS_BREAK = "mtgauge-break"


def tagged_column(
    name: str,
    role: Role,
    elements: Sequence[Element | None],
) -> Column:
    """Make a column of the elements' texts and tags.

    An empty element gives a gap, as that is how tools write what is not yet translated.
    """
    texts: list[str | None] = [None] * len(elements)
    tags: list[Tags] = [()] * len(elements)
    for at, element in enumerate(elements):
        if element is None:
            continue
        if len(element):
            text, tags[at] = inline_text(element)
            texts[at] = text if text or tags[at] else None
        elif plain := element.text:
            texts[at] = plain.strip() or None
    return Column(name, role, texts, tags)


def inline_text(element: Element) -> tuple[str, Tags]:
    """Give an element's text, trimmed, and its tags."""
    if not len(element):
        return (element.text or "").strip(), ()
    tags: list[Tag] = []
    return trim(_gather(element, "", tags), tags)


def trim(text: str, tags: list[Tag]) -> tuple[str, Tags]:
    if text == text.strip():
        return text, tuple(tags)
    cut, text = len(text) - len(text.lstrip()), text.strip()
    return text, tuple(t._replace(offset=min(max(t.offset - cut, 0), len(text))) for t in tags)


def _gather(element: Element, text: str, tags: list[Tag]) -> str:
    text += element.text or ""
    for child in cast("list[Element]", element)[:]:  # a slice is quicker than lxml's iterator
        name, id, get = _describe(child.tag, *child.items())
        if name in CODES:
            code = _find_markup(child, get("dataRef")) or _native_code(child)
            code = code or (get("equiv-text") or get("equiv") or "").strip()
            tags.append(_tag(_ISOLATED.get(get("pos"), CODES[name]), id, code, len(text)))
            if _touch(text, child.tail) and _parts_words(code, get):
                text += " "
        elif name == "pc":
            tags.append(_tag("open", id, _find_markup(child, get("dataRefStart")), len(text)))
            text = _gather(child, text, tags)
            tags.append(_tag("close", id, _find_markup(child, get("dataRefEnd")), len(text)))
        elif name in BARE_PAIRS:
            tags.append(_tag("open", id, "", len(text)))
            text = _gather(child, text, tags) if len(child) else text + (child.text or "")
            tags.append(_tag("close", id, "", len(text)))
        elif name == "cp":  # a character that XML cannot hold
            is_code = re.fullmatch("(?i)0*(10|[0-9a-f])?[0-9a-f]{1,4}", get("hex", ""))
            text += chr(int(is_code[0], 16)) if is_code else "\ufffd"
        elif not is_deleted(child):
            text = _gather(child, text, tags)
        text += child.tail or ""
    return text


# A file has the same few tags over and over.
_tag = lru_cache(1 << 12)(Tag)


@lru_cache(1 << 12)
def _describe(tag: str, *attributes: tuple[Any, Any]) -> tuple[str, str, Callable[..., Any]]:
    """Give an inline element's local name, its id, and a function to get its attributes."""
    get = dict(attributes).get
    id = get("startRef") or get("rid") or get("i") or get("id") or get("x") or ""
    return tag.rpartition("}")[2], id, get


def _touch(before: str, after: str | None) -> bool:
    return bool(before) and not before[-1].isspace() and not (after or "")[:1].isspace()


def _parts_words(code: str, get: Callable[..., Any]) -> bool:
    """Say whether the tag is known to stand for a line break, a tab or a space."""
    kind = get("ctype") or get("subType") or get("type") or ""
    stands_for = get("equiv-text") or get("equiv") or code
    return bool(get(IS_BREAK)) or stands_for.isspace() or is_break(kind, code)


def is_break(kind: str, code: str) -> bool:
    """Say whether a tag of this kind, or with this markup, parts the words beside it."""
    return code.isspace() or bool(_BREAK_KIND.fullmatch(kind) or _BREAK_CODE.search(code))


def _native_code(tag: Element) -> str:
    return "".join(map(str, tag.itertext())) if len(tag) else tag.text or ""


def _find_markup(tag: Element, wanted: str | None) -> str:
    """Find the markup that a tag of XLIFF 2 refers to by id."""
    if wanted:
        for owner in tag.iterancestors("{*}match", "{*}unit"):
            for data in owner.iterfind("{*}originalData/{*}data"):
                if data.get("id") == wanted:
                    return data.text or ""
    return ""


def is_deleted(element: Element) -> bool:
    """Say whether an element is a tracked deletion of Trados or memoQ."""
    kinds = ("x-sdl-deleted", "x-sdl-feedback-deleted")
    return element.get("mtype") in kinds or element.get("{MQXliff}tctype") == "del"
