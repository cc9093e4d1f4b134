"""Inline tags, as `(offset, label)`, put into a text to edit and taken out of the edit again."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple, TypeAlias

from mtgauge.campaign.segments import Text

Tags: TypeAlias = Sequence[Sequence[Any]]


def with_tags(text: Text) -> tuple[str, list[tuple[int, int, str]]]:
    """Write the labels into a text. Return it, with the start, end and spelling of each."""
    result, spans, done = "", [], 0
    for offset, label in text.tags:
        result += text.text[done:offset]
        spans.append((len(result), len(result) + len(spelt := _spell(label)), spelt))
        result, done = result + spelt, offset
    return result + text.text[done:], spans


def split_tags(edit: str, output: Text, source: Text | None) -> Text:
    """Split an edit of `with_tags(output)` into its text and its tags.

    The editor may have moved or repeated tags, and added those of the source.
    """
    if edit == with_tags(output)[0]:
        return output
    labels = {_spell(label): label for _, label in (*output.tags, *(source.tags if source else ()))}
    if not labels:
        return Text(edit)
    # What looks like a tag, but stood in the output's own text, stays text.
    left = Counter({spelt: edit.count(spelt) - output.text.count(spelt) for spelt in labels})
    text, tags, done = "", [], 0
    for match in re.finditer("|".join(map(re.escape, sorted(labels, key=len)[::-1])), edit):
        if left[match[0]] > 0:
            left[match[0]] -= 1
            text, done = text + edit[done : match.start()], match.end()
            tags.append((len(text), labels[match[0]]))
    return Text(text + edit[done:], tuple(tags))


def words_of_edit(edit: str, output: Text, source: Text | None) -> str:
    """Return an edit without its tags, to be compared with the output's text.

    Taking a tag out leaves a hole or joins two words. So where a tag stands or stood, the spacing
    is the output's, and moving a tag or changing the space beside it is no edit to the words.
    """
    edited = split_tags(edit, output, source)
    if edited == output or not (edited.tags or output.tags):
        return edited.text
    old, new = _characters(output), _characters(edited)
    matcher = SequenceMatcher(None, [c.text for c in old], [c.text for c in new], autojunk=False)
    partners = {j + n: i + n for i, j, size in matcher.get_matching_blocks() for n in range(size)}
    result = []
    for at, character in enumerate(new):
        # The gap before this character, as the output's characters on either side of it place it.
        places = [partners.get(at), partners[at - 1] + 1 if at - 1 in partners else None]
        gaps = [old[place] for place in places if place is not None and place < len(old)]
        space = character.space_before
        if places[0] == places[1] is not None and (character.after_tag or gaps[0].after_tag):
            space = gaps[0].space_before
        elif character.after_tag:
            spaces = [gap.space_before for gap in gaps if gap.after_tag and gap is not old[0]]
            space = spaces[0] if spaces else space[:1]
        result += [space, character.text]
    return "".join(result).strip()


class _Character(NamedTuple):
    """A character other than a space, with what stands between it and the one before."""

    text: str
    space_before: str
    after_tag: bool


def _characters(text: Text) -> list[_Character]:
    offsets = {offset for offset, _ in text.tags}
    return [
        _Character(match[2], match[1], not offsets.isdisjoint(range(*match.span())))
        for match in re.finditer(r"(\s*)(\S)", text.text.rstrip())
    ]


def _spell(label: str) -> str:
    """Spell a label for the text to edit, where it must not be mistaken for words."""
    return label if re.search(r"[<{%$\[]", label) else f"<{label}/>"
