"""WMT's XML and SGML. In both, segments are numbered within each document."""

import re

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import InputFile
from mtgauge.io.languages import choose_target
from mtgauge.io.options import ReadOptions
from mtgauge.io.xml import Element, markup_bytes
from mtgauge.phrases import format_count, join_names
from mtgauge.testsets.contents import Column, Contents, Role, labels_or_none
from mtgauge.testsets.inline_tags import inline_text


class Documents:
    """Collects segments in any order, and lines them up by document and id."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.domains: dict[str, str | None] = {}
        self._texts: dict[tuple[Role, str], dict[tuple[str, str], str]] = {}

    def add(self, role: Role, owner: str, document: str, id: str, text: str, line: object) -> None:
        texts = self._texts.setdefault((role, owner), {})
        if (document, id) in texts:
            raise InputError(
                f"{self.name}, line {line}: {owner} has a second segment {id} in the document "
                f"{document}. Give each its own id."
            )
        texts[document, id] = text

    def contents(self, format: str, source: str | None, target: str | None) -> Contents:
        sources = self._texts.get(("source", "source"))
        keys = dict.fromkeys(sources or (key for texts in self._texts.values() for key in texts))
        for (_, owner), texts in self._texts.items():
            if surplus := [":".join(key) for key in texts if key not in keys]:
                warn(
                    f"{self.name}: {owner} has {format_count(len(surplus), 'segment')} with no "
                    f"source, left out: {join_names(surplus, most=5)}."
                )
        return Contents(
            self.name,
            format,
            [
                Column(owner, role, [texts.get(key) for key in keys])
                for (role, owner), texts in self._texts.items()
            ],
            ids=[":".join(key) for key in keys],
            documents=labels_or_none([document for document, _ in keys]),
            domains=labels_or_none([self.domains.get(document) for document, _ in keys]),
            source_language=source,
            target_language=target,
        )


# The role of each element, the attribute that names its owner, and the name without one.
_PARTS: dict[str, tuple[Role, str, str]] = {
    "src": ("source", "none", "source"),
    "ref": ("reference", "translator", "ref"),
    "hyp": ("system", "system", "hyp"),
}


def read_wmt_xml(root: Element, name: str, options: ReadOptions) -> Contents:
    """Read the XML in use since 2021, whose documents hold a source, references and outputs."""
    languages = list(dict.fromkeys(filter(None, map(_language, root.iter("ref", "hyp")))))
    target = choose_target(languages, options.language if len(languages) > 1 else None, name)
    documents = Documents(name)
    for number, document in enumerate(root.iter("doc"), 1):
        document_id = document.get("id", str(number))
        documents.domains[document_id] = document.get("domain")
        for part in document.iterchildren(*_PARTS):
            role, attribute, default = _PARTS[part.tag]
            if role != "source" and _language(part) not in (target, None):
                continue
            owner = part.get(attribute) or default
            for position, segment in enumerate(part.iter("seg"), 1):
                id, text = segment.get("id", str(position)), inline_text(segment)[0]
                documents.add(role, owner, document_id, id, text, segment.sourceline)
    return documents.contents("WMT XML", next(map(_language, root.iter("src")), None), target)


def _language(part: Element) -> str | None:
    return part.get("lang") or part.get("language")


_ROLES: dict[str, Role] = {"srcset": "source", "refset": "reference", "tstset": "system"}
_TAG = re.compile(r"""(?i)<(/?)(srcset|refset|tstset|doc|seg)(?=[\s>/])((?:"[^"\n]*"|[^<>])*+)>""")
_SEGMENT_END = re.compile(r"(?i)</seg\s*>|<seg\s+id\s*=")
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))""")


def read_sgml(file: InputFile) -> Contents:
    """Read the SGML of WMT until 2020 and of NIST's mteval. It is not XML: & and < stand bare."""
    text, name = markup_bytes(file).decode(), file.name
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
                _unescape(segment) if is_xml else segment,
                line,
            )
    if role is not None:
        raise InputError(f"{name}, line {line}: the file ends inside a set. Copy it again, whole.")
    languages = [outer.get(key) for key in ("srclang", "trglang")]
    return documents.contents("WMT SGML", *(None if code == "any" else code for code in languages))


def _attributes(text: str) -> dict[str, str]:
    return {key.lower(): "".join(values) for key, *values in _ATTRIBUTE.findall(text)}


def _segment(text: str, tag: re.Match[str], place: str) -> tuple[str, int]:
    """Give the text of the segment that `tag` opens, and where the segment ends."""
    if tag[3].endswith("/"):
        return "", tag.end()
    closing = _SEGMENT_END.search(text, tag.end())
    if not closing or not closing[0].startswith("</"):
        raise InputError(f"{place}: the segment has no </seg>. Add it, or copy the file again.")
    return text[tag.end() : closing.start()].strip().replace("\r\n", "\n"), closing.end()


def _unescape(text: str) -> str:
    from html import unescape

    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text)
