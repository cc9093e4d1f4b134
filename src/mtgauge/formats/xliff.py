"""XLIFF 1.2 and 2.x, with what Trados, memoQ and Phrase add to it."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from mtgauge.formats.choices import Choices
from mtgauge.formats.contents import ColumnBuilder, Contents, Tag, Tags
from mtgauge.formats.languages import choose_target
from mtgauge.formats.markup import Element, inline_text, local_name, namespace, trimmed

# A segment's id, source, target and raw MT, and the milliseconds spent on editing it.
_Segment: TypeAlias = tuple[str, Element | None, Element | None, Element | None, float | None]

_MACHINE = re.compile(r"(?i)(?<![a-z])n?mt(?![a-z])|machine")
# Phrase writes its tags as text: {1>paired<1}, {b>bold<b}, and {2} alone.
_PHRASE_TAG = re.compile(r"\{(\d+|[biu_^]{1,4})>|<(\d+|[biu_^]{1,4})\}|\{(\d+|j)\}")


def read_xliff(root: Element, name: str, choices: Choices) -> Contents:
    reader = _Reader(root)
    files = list(root.iterchildren(f"{reader.namespace}file"))
    languages = [file.get("target-language") or root.get("trgLang") for file in files]
    target = next(filter(None, languages), None)
    if len(distinct := list({code.lower(): code for code in languages if code}.values())) > 1:
        target = choose_target(distinct, choices.language, name)
        files = [f for f in files if f.get("target-language", "").lower() == str(target).lower()]
    ids: list[str] = []
    documents: list[str] = []
    for number, file in enumerate(files, 1):
        document = file.get("original") or file.get("id") or str(number)
        own = reader.read(file)
        ids += own if len(files) == 1 else [f"{document}:{id}" for id in own]
        documents += [document] * len(own)
    columns = [reader.sources.column("source", "source"), reader.targets.column("target", "target")]
    if any(reader.raw_mt.texts):
        columns.append(reader.raw_mt.column("mt", "raw MT"))
    return Contents(
        name,
        f"XLIFF {root.get('version', '')}".strip(),
        columns,
        ids=ids,
        documents=documents if len(files) > 1 else None,
        editing_times=reader.times if any(reader.times) else None,
        source_language=root.get("srcLang") or (files[0].get("source-language") if files else None),
        target_language=target,
    )


class _Reader:
    def __init__(self, root: Element) -> None:
        self.namespace = namespace(root)
        self.sources, self.targets, self.raw_mt = ColumnBuilder(), ColumnBuilder(), ColumnBuilder()
        self.times: list[float | None] = []
        self._is_phrase = any("memsource.com" in uri for uri in root.nsmap.values())
        self._source, self._target = f"{self.namespace}source", f"{self.namespace}target"
        self._codes: dict[str, str] = {}

    def read(self, file: Element) -> list[str]:
        """Add the file's segments, and give their ids."""
        ids = []
        for id, source, target, raw_mt, time in self._segments(file, file.get("translate") != "no"):
            ids.append(id)
            self.sources.add(*self._text(source))
            self.targets.add(*self._text(target))
            self.raw_mt.add(*self._text(raw_mt))
            self.times.append(time)
        return ids

    def _text(self, element: Element | None) -> tuple[str | None, Tags]:
        """An empty element is how tools write that there is no translation yet."""
        if element is None:
            return None, ()
        text, tags = inline_text(element, self._codes)
        if self._is_phrase and not tags:
            text, tags = _without_phrase_tags(text)
        return text if text or tags else None, tags

    def _segments(self, parent: Element, inherited: bool) -> Iterator[_Segment]:
        old_unit, new_unit = f"{self.namespace}trans-unit", f"{self.namespace}unit"
        for child in parent:
            tag, stated = child.tag, child.get("translate")
            translate = inherited if stated is None else stated != "no"
            if tag in (old_unit, new_unit):
                if translate:
                    yield from self._version_1(child) if tag == old_unit else self._version_2(child)
            elif local_name(child) in ("body", "group"):
                yield from self._segments(child, translate)

    def _version_1(self, unit: Element) -> list[_Segment]:
        id = unit.get("id") or unit.get("resname") or ""
        parts = {child.tag: child for child in unit}
        source, target = parts.pop(self._source, None), parts.pop(self._target, None)
        if not parts:
            return [(id, source, target, None, None)]
        proposals = {
            proposal.get("mid"): proposal.find("{*}target")
            for proposal in unit.iterchildren("{*}insertedmatch", "{*}alt-trans", reversed=True)
            if _MACHINE.search(f"{proposal.get('origin')} {proposal.get('source')}")
        }
        whole_mt, time = proposals.get(None), _editing_time(unit)
        marked = self._marks(parts.get(f"{self.namespace}seg-source"))
        targets = self._marks(target)
        if not marked or (target is not None and not targets and inline_text(target)[0]):
            return [(id, source, target, whole_mt, time)]  # also if only the source is segmented
        raw = self._marks(whole_mt) | proposals
        if len(marked) == 1:
            [(mid, mark)] = marked.items()
            return [(id, mark, targets.get(mid), raw.get(mid, whole_mt), time)]
        return [
            (f"{id}:{mid}", mark, targets.get(mid), raw.get(mid), None)
            for mid, mark in marked.items()
        ]

    def _marks(self, element: Element | None) -> dict[str | None, Element]:
        marks = () if element is None else element.iter(f"{self.namespace}mrk")
        segments = (mark for mark in marks if mark.get("mtype") == "seg")
        return {mark.get("mid", str(number)): mark for number, mark in enumerate(segments, 1)}

    def _version_2(self, unit: Element) -> Iterator[_Segment]:
        id, segment_tag = unit.get("id", ""), f"{self.namespace}segment"
        segments = [child for child in unit if child.tag == segment_tag]
        proposals: dict[str, Element | None] = {}
        self._codes = {}
        if len(segments) < len(unit):
            data = unit.iterfind("{*}originalData/{*}data")
            self._codes = {entry.get("id", ""): entry.text or "" for entry in data}
            for match in unit.iterfind("{*}matches/{*}match[@type='mt']"):
                about = re.split("[#=/]", match.get("ref", ""))[-1]
                proposals.setdefault(about, match.find("{*}target"))
        for number, segment in enumerate(segments, 1):
            parts = {child.tag: child for child in segment}
            source, target = parts.get(self._source), parts.get(self._target)
            raw_mt = _proposal_for(segment, source, proposals) if proposals else None
            own = id if len(segments) == 1 else f"{id}:{segment.get('id', number)}"
            yield own, source, target, raw_mt, None


def _proposal_for(
    segment: Element, source: Element | None, proposals: dict[str, Element | None]
) -> Element | None:
    """The match that refers to the segment, or to a mark around all its source."""
    marks = [] if source is None else source.findall("{*}mrk")
    whole = [m for m in marks if source is not None and inline_text(m)[0] == inline_text(source)[0]]
    ids = [element.get("id") for element in (segment, *whole)]
    return next((proposals[id] for id in ids if id in proposals), None)


def _editing_time(unit: Element) -> float | None:
    """Phrase's, or the sum over memoQ's confirmations."""
    values = [time.text for time in unit.iterfind("{*}editing-stats/{*}editing-time")]
    values += [info.get("editingtime") for info in unit.iterfind("{*}commitinfos/{*}commitinfo")]
    times = [float(value) for value in values if value and value.strip().isdecimal()]
    return sum(times) if times else None


def _without_phrase_tags(marked: str) -> tuple[str, Tags]:
    text, end = "", 0
    tags: list[Tag] = []
    for match in _PHRASE_TAG.finditer(marked):
        text, end = text + marked[end : match.start()], match.end()
        id = match[1] or match[2] or match[3]
        tags.append(
            Tag("open" if match[1] else "close" if match[2] else "alone", id, "", len(text))
        )
    return trimmed(text + marked[end:], tags)
