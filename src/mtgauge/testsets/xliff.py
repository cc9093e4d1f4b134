"""XLIFF 1.2 and 2.x, with what Trados, memoQ and Phrase add to it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress, islice, repeat
from operator import eq, itemgetter
from typing import TypeAlias

from mtgauge.feedback import warn
from mtgauge.io.languages import choose_target, matching
from mtgauge.io.options import ReadOptions
from mtgauge.io.xml import LANGUAGE, Element, local_name, namespace
from mtgauge.phrases import format_count, join_names
from mtgauge.testsets.contents import Column, Contents, Hints, Tag, Tags
from mtgauge.testsets.inline_tags import IS_BREAK, inline_text, is_break, tagged_column, trim

# A segment's id, source, target and raw MT, and the milliseconds spent on editing it.
_Segment: TypeAlias = tuple[str, Element | None, Element | None, Element | None, float | None]

_EXTRAS = ("seg-source", "alt-trans", "insertedmatch", "matches", "editing-stats", "commitinfos")
UNTRANSLATED = ("new", "needs-translation", "initial")  # states
_PO_HEADER = "x-gettext-domain-header"
_GLOSSARY = "{urn:oasis:names:tc:xliff:glossary:2.0}"
_MT_QUALIFIERS = ("mt-suggestion", "leveraged-mt")
_MACHINE = re.compile(
    r"(?i)(?<![a-z])n?mt(?![a-z])|machine|deepl|google|modernmt|systran|language.?weaver|"
    r"(?:microsoft|bing|amazon).?translat"
)
_MEMORY = re.compile(r"(?i)(?<![a-z])(?:tmx?|sdltm)(?![a-z])")
# Phrase writes its tags as text: {1>paired<1}, {b>bold<b}, and {2} alone.
PHRASE_TAG = re.compile(r"\{(\d+|[biu_^]{1,4})>|<(\d+|[biu_^]{1,4})\}|\{(\d+|j)\}")


def read_xliff(root: Element, name: str, options: ReadOptions) -> Contents:
    files, language = _target_files(root, name, options)
    reader = _UnitReader(namespace(root), language)
    segments: list[_Segment] = []
    documents: list[str] = []
    for number, file in enumerate(files, 1):
        document = file.get("original") or file.get("id") or str(number)
        own = reader.segments(file)
        segments += own if len(files) == 1 else [(f"{document}:{s[0]}", *s[1:]) for s in own]
        documents += [document] * len(own)
    ids, sources, targets, raw_mt, times = (list(map(itemgetter(n), segments)) for n in range(5))
    columns = [
        tagged_column("source", "source", sources),
        tagged_column("target", "target", targets),
    ]
    if any((mt := tagged_column("mt", "raw MT", raw_mt)).texts):
        columns.append(mt)
    if len(reader.engines) > 1:
        warn(
            f"{name} has raw MT from {join_names(reader.engines, most=5)}. The first in each unit "
            "is read, and all count as one system."
        )
    _warn_of_copies(columns[0], columns[1], targets, name)
    if is_from_phrase(root):
        breaks = list(map(phrase_breaks, sources))
        columns = [_without_phrase_tags(column, breaks) for column in columns]
    has_terms = next(root.iter(f"{_GLOSSARY}glossEntry"), None) is not None
    return Contents(
        name,
        f"XLIFF {root.get('version', '')}".strip(),
        columns,
        ids=ids,
        documents=documents if len(files) > 1 else None,
        editing_times=times if any(times) else None,
        hints=list(map(_terms_of, sources)) if has_terms else None,
        source_language=root.get("srcLang") or (files[0].get("source-language") if files else None),
        target_language=language,
    )


def is_from_phrase(root: Element) -> bool:
    return any("memsource.com" in uri for uri in root.nsmap.values())


def all_segments(root: Element, name: str, options: ReadOptions) -> list[_Segment]:
    """Find the elements of each segment, in the order in which `read_xliff` gives their texts."""
    files, language = _target_files(root, name, options)
    reader = _UnitReader(namespace(root), language)
    return [segment for file in files for segment in reader.segments(file)]


def _warn_of_copies(
    source: Column, target: Column, elements: Sequence[Element | None], name: str
) -> None:
    """Warn of untranslated targets that a tool has filled with the source."""
    copies = (e for e in compress(elements, map(eq, source.texts, target.texts)) if e is not None)
    holders = ((copy, *copy.iterancestors("{*}target", "{*}segment")) for copy in copies)
    if count := sum(any(e.get("state") in UNTRANSLATED for e in own) for own in holders):
        warn(
            f"{name}: the targets of {format_count(count, 'segment')} are marked as untranslated, "
            "and hold a copy of the source. They are read as translations."
        )


def _terms_of(source: Element | None) -> Hints:
    """Read the terms that the glossary module of XLIFF 2 gives with a segment's unit."""
    units = () if source is None else source.iterancestors("{*}unit")
    terms = [
        ((entry.findtext(f"{_GLOSSARY}term") or "").strip(), (translation.text or "").strip())
        for unit in units
        for entry in unit.iter(f"{_GLOSSARY}glossEntry")
        for translation in entry.iterchildren(f"{_GLOSSARY}translation")
    ]
    return Hints(terms=tuple(filter(all, terms)))


def _target_files(
    root: Element, name: str, options: ReadOptions
) -> tuple[list[Element], str | None]:
    """Choose the <file> elements of one target language. Give them, and that language."""
    files = list(root.iterchildren(f"{namespace(root)}file"))
    codes = [file.get("target-language") or root.get("trgLang") or "" for file in files]
    languages = list({code.lower(): code for code in codes if code}.values())
    if len(languages) < 2:
        return files, next(iter(languages), None)
    chosen = str(choose_target(languages, options.language, name))
    return [
        f for f, code in zip(files, codes, strict=True) if code.lower() == chosen.lower()
    ], chosen


class _UnitReader:
    """Finds the elements of each segment. Proposals in another than the `language` are not MT."""

    def __init__(self, prefix: str, language: str | None) -> None:
        self.engines: dict[str, None] = {}
        self._prefix, self._language = prefix, language
        self._source, self._target = f"{prefix}source", f"{prefix}target"

    def segments(self, file: Element) -> list[_Segment]:
        units, read = list(file.iter(f"{self._prefix}trans-unit")), self._version_1
        if not units:
            units, read = list(file.iter(f"{self._prefix}unit")), self._version_2
        units = [unit for unit in units if unit.get("restype") != _PO_HEADER]
        _mark_trados_breaks(file)
        if any(e.get("translate") == "no" for e in (file, *file.iter("{*}group"), *units)):
            return [own for unit in units for own in read(unit) if _is_translatable(unit, own[1])]
        if pairs := self._plain_pairs(file, units):
            return pairs
        return [segment for unit in units for segment in read(unit)]

    def _plain_pairs(self, file: Element, units: list[Element]) -> list[_Segment] | None:
        """Read the units at once if each is just a source and a target, which is faster."""
        if next(file.iter(*(f"{{*}}{tag}" for tag in _EXTRAS)), None) is not None:
            return None
        sources, targets = list(file.iter(self._source)), list(file.iter(self._target))
        if not len(units) == len(sources) == len(targets):
            return None
        ids = [unit.get("id") or unit.get("resname") or "" for unit in units]
        return list(zip(ids, sources, targets, repeat(None), repeat(None)))

    def _version_1(self, unit: Element) -> list[_Segment]:
        id = unit.get("id") or unit.get("resname") or ""
        source = target = marked_source = whole_mt = time = None
        proposals: dict[str | None, Element | None] = {}
        for child in unit:
            if (tag := child.tag) == self._source:
                source = child
            elif tag == self._target:
                target = child
            elif tag.endswith("seg-source"):
                marked_source = child
            elif tag.endswith(("editing-stats", "commitinfos")):
                time = _editing_time(child)
            elif tag.endswith(("alt-trans", "insertedmatch")) and (
                (proposed := self._raw_mt(child)) is not None
            ):
                proposals.setdefault(child.get("mid"), proposed)
                whole_mt = proposals.get(None)
        if marked_source is None:
            return [(id, source, target, whole_mt, time)]
        marked, targets = self._marks(marked_source), self._marks(target)
        if not marked or (target is not None and not targets and inline_text(target)[0]):
            return [(id, source, target, whole_mt, time)]  # only the source is segmented
        raw = self._marks(whole_mt) | proposals
        if len(marked) == 1:
            [(mid, mark)] = marked.items()
            return [(id, mark, targets.get(mid), raw.get(mid, whole_mt), time)]
        return [
            (f"{id}:{mid}", mark, targets.get(mid), raw.get(mid), None)
            for mid, mark in marked.items()
        ]

    def _raw_mt(self, proposal: Element) -> Element | None:
        """Return a proposal's target, if a machine made it for the file's language."""
        for target in proposal.iterchildren("{*}target") if is_machine_proposal(proposal) else ():
            stated = target.get(LANGUAGE)
            if not (stated and self._language) or matching(self._language, [stated]):
                self.engines[_origin(proposal) or "mt"] = None
                return target
        return None

    def _marks(self, element: Element | None) -> dict[str | None, Element]:
        marks = () if element is None else element.iter(f"{self._prefix}mrk")
        segments = (mark for mark in marks if mark.get("mtype") == "seg")
        return {mark.get("mid", str(number)): mark for number, mark in enumerate(segments, 1)}

    def _version_2(self, unit: Element) -> list[_Segment]:
        id = unit.get("id", "")
        segments: list[Element] = []
        proposals: dict[str, Element | None] = {}
        for child in unit:
            if (tag := child.tag).endswith("}segment") or tag == "segment":
                segments.append(child)
            elif tag.endswith("matches"):
                for match in child.iterchildren("{*}match"):
                    if (proposed := self._raw_mt(match)) is not None:
                        about = re.split("[#/]", match.get("ref", ""))[-1]
                        proposals.setdefault(about.removeprefix("t="), proposed)
        found: list[_Segment] = []
        for number, segment in enumerate(segments, 1):
            parts = {child.tag: child for child in segment}
            source, target = parts.get(self._source), parts.get(self._target)
            raw_mt = _proposal_for(segment, proposals) if proposals else None
            if raw_mt is None and len(segments) == 1:
                raw_mt = proposals.get(f"u={id}")
            own = id if len(segments) == 1 else f"{id}:{segment.get('id', number)}"
            found.append((own, source, target, raw_mt, None))
        return found


def _is_translatable(unit: Element, source: Element | None) -> bool:
    """Read `translate` from a mark in the source, or else the nearest element that has it."""
    marks = () if source is None else source.iter("{*}mrk", "{*}sm")
    if any(mark.get("translate") == "yes" for mark in marks):
        return True
    element: Element | None = unit
    while element is not None:
        if stated := element.get("translate"):
            return stated != "no"
        element = element.getparent()
    return True


def _mark_trados_breaks(file: Element) -> None:
    """Mark the tags that Trados's header defines as line breaks and tabs."""
    ids = {
        tag.get("id")
        for header in islice(file, 1)
        for tag in header.iterfind("{*}tag-defs/{*}tag")
        for code in tag.iterchildren("{*}ph", "{*}st")
        if is_break(code.get("name", ""), code.text or "")
    }
    for tag in file.iter("{*}x") if ids else ():
        if tag.get("id") in ids:
            tag.set(IS_BREAK, "yes")


def is_machine_proposal(proposal: Element) -> bool:
    """Say whether an alt-trans, a match or memoQ's inserted match is machine translation."""
    if local_name(proposal) == "match":
        return proposal.get("type") == "mt"
    if proposal.get("matchtype") == "1" or any(
        target.get("state-qualifier") in _MT_QUALIFIERS for target in proposal
    ):
        return True
    origin = _origin(proposal)  # a translation memory may be named after an engine's maker
    return bool(_MACHINE.search(origin)) and not _MEMORY.search(origin)


def _origin(proposal: Element) -> str:
    return proposal.get("origin") or proposal.get("source") or ""


def _proposal_for(segment: Element, proposals: dict[str, Element | None]) -> Element | None:
    """Find the match that refers to the segment, or to a mark around its whole text."""
    whole = (m for text in segment for m in text.iter("{*}mrk", "{*}sm") if _spans(m, text))
    ids = (element.get("id") for element in (segment, *whole))
    return next((proposals[id] for id in ids if id in proposals), None)


def _spans(mark: Element, text: Element) -> bool:
    """Say whether a mrk, or an sm with its em, leaves none of a text's words outside."""
    if local_name(mark) == "mrk":
        return inline_text(mark)[0] == inline_text(text)[0]
    children = list(text)
    ends = [child for child in children if child.get("startRef") == mark.get("id")]
    if mark not in children or not ends:
        return False
    before, after = children[: children.index(mark)], children[children.index(ends[0]) :]
    outside = [text.text, *(f"{inline_text(e)[0]}{e.tail or ''}" for e in (*before, *after))]
    return not "".join(filter(None, outside)).strip()


def _editing_time(record: Element) -> float | None:
    """Read Phrase's editing time, or add up those of memoQ's confirmations."""
    values = [time.text for time in record.iterchildren("{*}editing-time")]
    values += [info.get("editingtime") for info in record.iterchildren("{*}commitinfo")]
    times = [float(value) for value in values if value and value.strip().isdecimal()]
    return sum(times) if times else None


def phrase_breaks(text: Element | None) -> Collection[str]:
    """Give the ids of the tags that Phrase lists beside a text as line breaks and tabs."""
    units = () if text is None else text.iterancestors("{*}trans-unit")
    marks = (mark for unit in units for mark in unit.iterfind("{*}tunit-metadata/{*}mark"))
    return [m.get("id", "") for m in marks if is_break("", m.findtext("{*}content") or "")]


def _without_phrase_tags(column: Column, breaks: Sequence[Collection[str]]) -> Column:
    parted = [
        phrase_text(text, own) if text and not tags and "{" in text else (text, tags)
        for text, tags, own in zip(column.texts, column.tags or (), breaks, strict=True)
    ]
    return replace(column, texts=[text for text, _ in parted], tags=[tags for _, tags in parted])


def phrase_text(marked: str, breaks: Collection[str]) -> tuple[str, Tags]:
    text, end = "", 0
    tags: list[Tag] = []
    for match in PHRASE_TAG.finditer(marked):
        text, end = text + marked[end : match.start()], match.end()
        id = match[1] or match[2] or match[3]
        tags.append(
            Tag("open" if match[1] else "close" if match[2] else "alone", id, "", len(text))
        )
        if match[3] in breaks and text[-1:].strip() and marked[end : end + 1].strip():
            text += " "
    return trim(text + marked[end:], tags)
