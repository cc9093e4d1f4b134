"""WMT's XML, in use since 2021: each document holds its source, references and outputs."""

from mtgauge.formats.choices import Choices
from mtgauge.formats.contents import Contents, Role
from mtgauge.formats.languages import choose_target
from mtgauge.formats.markup import Element, inline_text
from mtgauge.formats.wmt import Documents

# The role of each element, the attribute that names its owner, and the name without one.
_PARTS: dict[str, tuple[Role, str, str]] = {
    "src": ("source", "none", "source"),
    "ref": ("reference", "translator", "ref"),
    "hyp": ("system", "system", "hyp"),
}


def read_wmt_xml(root: Element, name: str, choices: Choices) -> Contents:
    languages = list(dict.fromkeys(filter(None, map(_language, root.iter("ref", "hyp")))))
    target = choose_target(languages, choices.language if len(languages) > 1 else None, name)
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
