"""The texts of a campaign: where they come from, and how they fall into documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, TypeAlias

from mtgauge.corpus import own_ids
from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.judgments import ErrorSpan
from mtgauge.phrases import format_count, segments_named
from mtgauge.testsets.contents import Tags
from mtgauge.testsets.inputs import Inputs
from mtgauge.text.scripts import count_unspaced
from mtgauge.text.unicode_forms import well_formed

LONGEST_TEXT = 20_000  # characters
MOST_ERRORS = 200  # in one answer

_MAYBE_UNSPACED = re.compile("[\u0e00-\u1fff\u2e80-\U0010ffff]")  # from Thai on, but no signs


def count_unspaced_quickly(text: str) -> int:
    """Count as `count_unspaced` does, but quickly in other scripts, since a rater is waiting."""
    return count_unspaced(text) if _MAYBE_UNSPACED.search(text) else 0


class Text(NamedTuple):
    """A text, with the inline `tags` that stand beside it, each as its offset and label."""

    text: str
    tags: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class Segment:
    """One segment of a campaign, with every system's output.

    `number` counts from 1 in the test set, and `position` from 1 in the `document`. `suggestions`
    are the marks that a rater is shown to begin with, by system.
    """

    number: int
    outputs: Mapping[str, Text]
    source: Text | None = None
    reference: str | None = None
    document: str | None = None
    domain: str | None = None
    id: str | None = None
    position: int | None = None
    suggestions: Mapping[str, Sequence[ErrorSpan]] = field(default_factory=dict)

    @cached_property
    def sharers(self) -> dict[Text, list[str]]:
        """Each distinct output, with the systems that gave it."""
        systems = defaultdict(list)
        for system, output in self.outputs.items():
            systems[output].append(system)
        return dict(systems)

    @cached_property
    def words(self) -> float:
        """The mean length of the outputs. In scripts without spaces, two characters are a word."""
        texts = [output.text for output in self.outputs.values()]
        words = (max(len(text.split()), count_unspaced_quickly(text) / 2) for text in texts)
        return sum(words) / len(texts)


Document: TypeAlias = Sequence[Segment]


@dataclass(frozen=True)
class CampaignTexts:
    """The segments that a campaign may draw on, out of a test set of `size`.

    The segments of a translation job are `in_sequence`: they are each other's context, though the
    file names no document.
    """

    segments: Sequence[Segment]
    size: int
    language: str | None
    in_sequence: bool = False

    @property
    def systems(self) -> list[str]:
        return list(self.segments[0].outputs)

    def documents(self) -> list[Document]:
        """Group runs of segments with one document id. A segment without one stands alone."""
        if self.in_sequence:
            return [self.segments]
        runs = groupby(self.segments, lambda s: s.number if s.document is None else s.document)
        return [list(run) for _, run in runs]


def from_inputs(inputs: Inputs) -> CampaignTexts:
    if not inputs.systems:
        raise InputError("There is nothing to rate. Name a file for each system, or a folder.")
    segments = [segment for segment in _segments(inputs) if _is_ratable(segment)]
    if not segments:
        raise InputError("There is nothing to rate: every segment is empty. Check the files.")
    if left_out := inputs.segments - len(segments):
        note(f"Left out {format_count(left_out, 'segment')} with no text or with WMT's canary.")
    pair = inputs.corpus.language
    # Only XLIFF and TMX have tags.
    is_job = bool(inputs.system_tags) and not inputs.corpus.documents
    return CampaignTexts(segments, inputs.segments, pair and ":".join(filter(None, pair)), is_job)


def check_texts(segments: Sequence[Segment]) -> None:
    empty = [s.number - 1 for s in segments if not all(o.text.strip() for o in s.sharers)]
    if empty:
        warn(f"An output is empty in {segments_named(empty)}. Raters see it as empty.")
    for segment in segments:
        texts = [segment.source, Text(segment.reference or ""), *segment.sharers]
        if (longest := max(len(text.text) for text in texts if text)) > LONGEST_TEXT:
            raise InputError(
                f"Segment {segment.number} has a text of {longest:,} characters, and a rater is "
                f"shown up to {LONGEST_TEXT:,}. Split the segment, or cut the output short."
            )


def _segments(inputs: Inputs) -> Iterator[Segment]:
    corpus, size = inputs.corpus, inputs.segments
    outputs = {
        system: _texts(column, inputs.system_tags.get(system))
        for system, column in inputs.systems.items()
    }
    sources = _texts(corpus.sources, inputs.source_tags) if corpus.sources is not None else None
    ids = own_ids(corpus)
    references = list(corpus.segment_references()) or [[]] * size
    seen: Counter[str | None] = Counter()
    for at in range(size):
        document = corpus.documents[at] if corpus.documents else None
        seen[document] += 1
        yield Segment(
            at + 1,
            {system: texts[at] for system, texts in outputs.items()},
            sources[at] if sources else None,
            next(map(well_formed, references[at]), None),
            document,
            corpus.domains[at] if corpus.domains else None,
            well_formed(ids[at]) if ids else None,
            seen[document],
        )


def _texts(column: Sequence[str], tags: Sequence[Tags] | None) -> list[Text]:
    return [
        Text(well_formed(text), tuple((tag.offset, tag.label) for tag in own))
        for text, own in zip(column, tags or [()] * len(column), strict=True)
    ]


def _is_ratable(segment: Segment) -> bool:
    """Tell a real segment from a blank line, and from the string that traces WMT's test sets."""
    texts = [segment.source or Text(""), *segment.sharers]
    return segment.domain != "canary" and any(text.text.strip() for text in texts)
