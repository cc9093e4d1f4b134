"""What WMT's XML and SGML files share: texts whose segments are numbered within each document."""

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.contents import Column, Contents, Role, labels_or_none
from mtgauge.phrases import counted, listed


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
                    f"{self.name}: {owner} has {counted(len(surplus), 'segment')} with no source, "
                    f"left out: {listed(surplus, most=5)}."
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
