"""A copy of an XLIFF file with new targets. All else in it stays as it is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Literal, NamedTuple

from lxml import etree

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import open_input
from mtgauge.io.options import ReadOptions
from mtgauge.io.xml import Element, local_name, namespace, parse_xml
from mtgauge.phrases import segments_named
from mtgauge.testsets.contents import Tags
from mtgauge.testsets.inline_tags import BARE_PAIRS, CODES, IS_BREAK, inline_text, is_deleted
from mtgauge.testsets.xliff import (
    PHRASE_TAG,
    UNTRANSLATED,
    all_segments,
    is_from_phrase,
    phrase_breaks,
    phrase_text,
)


class Target(NamedTuple):
    """The new text of the `segment` with this number, whose `source` the file must have there.

    `tags` gives each inline tag's offset in the text, and its `Tag.label`.
    """

    segment: int
    source: str | None
    text: str
    tags: Sequence[tuple[int, str]]


class _Markup(NamedTuple):
    """How a tag is written. Phrase's is text. A tag that `adds_space` is read with one after it."""

    kind: Literal["open", "close", "alone"]
    model: Element | str
    adds_space: bool = False


def copy_with_targets(path: str, targets: Sequence[Target], language: str | None = None) -> bytes:
    """Return the file in UTF-8, with the `targets` in place of its own."""
    options = ReadOptions(language=language)
    with open_input(path, options) as file:
        root = parse_xml(file)
    with open_input(path, options) as file:
        whole = parse_xml(file, keep_comments=True)
    if local_name(root) != "xliff":
        raise InputError(f"{path} is not XLIFF. Name the file that the campaign was made from.")
    segments = dict(enumerate(all_segments(root, path, options), 1))
    # The reader's tree has no comments. The changes go into a twin that keeps them.
    twins = dict(zip(root.iter(etree.Element), whole.iter(etree.Element), strict=True))
    is_phrase = is_from_phrase(root)
    unpaired = []
    for new in targets:
        _, source, target, raw_mt, _ = segments.get(new.segment, (None,) * 5)
        if source is None or not _is_same(new.source, _read(source, is_phrase)[0]):
            raise InputError(
                f"{path}: segment {new.segment} does not have the campaign's source text. Name "
                "the file that the campaign was made from."
            )
        text, tags = _read(target, is_phrase)
        if (text, [(tag.offset, tag.label) for tag in tags]) == (new.text, list(new.tags)):
            continue
        element = _add_target(twins[source]) if target is None else twins[target]
        try:
            is_paired = _fill(element, new, _markup_by_label([target, raw_mt, source], is_phrase))
        except (KeyError, ValueError) as error:
            cause = (
                f"has no tag {error}"
                if isinstance(error, KeyError)
                else "cannot hold a control character"
            )
            raise InputError(
                f"{path}: segment {new.segment} {cause}, which its post-edit has. Write a table "
                "instead, or correct the post-edit."
            ) from None
        unpaired += [] if is_paired else [new.segment - 1]
    if unpaired:
        warn(
            f"In {segments_named(unpaired)}, the post-edit's tags do not open and close in order. "
            "They were closed so that the XML is sound. Check them."
        )
    etree.strip_attributes(whole, IS_BREAK)
    return bytes(etree.tostring(whole.getroottree(), encoding="utf-8", xml_declaration=True))


def _is_same(stored: str | None, source: str) -> bool:
    """Compare without spaces, as release 0.1 stored none for some line breaks."""
    return stored is None or stored.replace(" ", "") == source.replace(" ", "")


def _read(element: Element | None, is_phrase: bool) -> tuple[str, Tags]:
    text, tags = ("", ()) if element is None else inline_text(element)
    return phrase_text(text, phrase_breaks(element)) if is_phrase and not tags else (text, tags)


def _markup_by_label(
    elements: Sequence[Element | None], is_phrase: bool
) -> dict[str, list[_Markup]]:
    """Collect the tags of the segment's texts. Of each label, the richest text's are taken."""
    found: dict[str, list[_Markup]] = {}
    for element in (element for element in elements if element is not None):
        (text, tags), own = _read(element, is_phrase), defaultdict(list)
        markup = list(_markup_in(element))
        if is_phrase and not markup:
            breaks, marked = phrase_breaks(element), inline_text(element)[0]
            markup = [
                _Markup("alone", m[0], m[3] in breaks and marked[m.end() :][:1] != " ")
                for m in PHRASE_TAG.finditer(marked)
            ]
        for tag, each in zip(tags, markup, strict=True):
            tail = "" if isinstance(each.model, str) or each.kind != "alone" else each.model.tail
            is_joined = each.adds_space or bool((tail or "")[:1].strip())
            adds_space = text[tag.offset :][:1] == " " and is_joined
            own[tag.label].append(each._replace(adds_space=adds_space))
        found |= {
            label: all_ for label, all_ in own.items() if len(all_) > len(found.get(label, ()))
        }
    return found


def _markup_in(element: Element) -> Iterator[_Markup]:
    """Yield an element's tags in the order in which `inline_text` finds them."""
    for child in element:
        if (name := local_name(child)) in CODES:
            yield _Markup("alone", child)
        elif name in ("pc", *BARE_PAIRS):
            yield _Markup("open", child)
            yield from _markup_in(child)
            yield _Markup("close", child)
        elif not is_deleted(child):
            yield from _markup_in(child)


def _fill(element: Element, new: Target, markup: dict[str, list[_Markup]]) -> bool:
    """Put a text and its tags into an element. Return whether paired tags were properly nested."""
    old = "".join(map(str, element.itertext()))
    element[:] = []
    element.text = old[: len(old) - len(old.lstrip())] if old.strip() else ""
    opened, done, is_paired = [element], 0, True
    for offset, label in new.tags:
        _append_text(opened[-1], new.text[done:offset])
        done = max(done, offset)
        # Tags of one label are used in their order, and the last again if the edit repeats it.
        kind, model, adds_space = markup[label].pop(0) if markup[label][1:] else markup[label][0]
        if isinstance(model, str):
            _append_text(opened[-1], model)
        elif kind == "open":
            opened.append(_append_like(opened[-1], model))
        elif kind == "close":
            depths = [at for at, each in enumerate(opened) if at and each.attrib == model.attrib]
            is_paired &= depths[-1:] == [len(opened) - 1]
            opened = opened[: depths[-1]] if depths else opened
        else:
            opened[-1].append(copy := deepcopy(model))
            copy.tail = None
        done += adds_space and new.text[done : done + 1] == " "
    _append_text(opened[-1], new.text[done:])
    _append_text(element, old[len(old.rstrip()) :] if old.strip() else "")
    _mark_translated(element)
    return is_paired and len(opened) == 1


def _append_like(parent: Element, model: Element) -> Element:
    """Append an empty element with another's name and attributes."""
    element = etree.SubElement(parent, model.tag)
    for name, value in model.items():
        element.set(name, value)
    return element


def _append_text(element: Element, text: str) -> None:
    if len(element):
        element[-1].tail = (element[-1].tail or "") + text
    else:
        element.text = (element.text or "") + text


def _add_target(source: Element) -> Element:
    """Make the element for a target that the file lacks."""
    name = f"{namespace(source)}target"
    if local_name(source) == "source":
        source.addnext(target := source.makeelement(name))
        return target
    # A segment of XLIFF 1.2 is a mark in <seg-source>, and needs its like in the unit's target.
    marked = next(source.iterancestors("{*}seg-source"))
    whole = next(marked.itersiblings(name), None)
    if whole is None:
        marked.addnext(whole := marked.makeelement(name))
    if not _segment_marks(whole):
        whole.text, whole[:] = marked.text, list(deepcopy(marked))
        for mark in _segment_marks(whole):
            mark.text, mark[:] = None, []
    own = (mark for mark in _segment_marks(whole) if mark.get("mid") == source.get("mid"))
    found = next(own, None)
    return _append_like(whole, source) if found is None else found


def _segment_marks(element: Element) -> list[Element]:
    return [mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"]


def _mark_translated(target: Element) -> None:
    """Change a state that says "untranslated", for which a tool would discard the text."""
    for element in (target, *target.iterancestors("{*}target", "{*}segment")):
        if element.get("state") in UNTRANSLATED:
            element.set("state", "translated")
