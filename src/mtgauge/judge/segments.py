"""What the judge is shown of a segment beside the output: its texts, terms and neighbours."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mtgauge.analysis.checks.segment import Segment, Setting
from mtgauge.analysis.checks.terminology import terminology
from mtgauge.analysis.glossary import Term
from mtgauge.corpus import Corpus
from mtgauge.text.language import LanguagePair, base_language


class Shown(NamedTuple):
    """One segment's `fields` by the prompt's placeholders, and its source and reference `texts`."""

    fields: dict[str, object]
    texts: list[str]


@dataclass(frozen=True)
class Context:
    """A whole corpus's sources, so that a segment has the same neighbours in any part of it."""

    size: int
    sources: Sequence[str]
    documents: Sequence[str] | None

    def holds(self, part: Corpus) -> bool:
        return all(source in self._places for source in part.sources or ())

    def neighbours(self, part: Corpus) -> Iterator[tuple[list[str], list[str]]]:
        """Yield the sources before and after each segment of a part, within its document.

        A source that its document repeats is taken at its first place after the segment before.
        """
        last = -1
        for n, source in enumerate(part.sources or ()):
            places = self._places.get(source, [])
            if self.documents and part.documents:
                places = [at for at in places if self.documents[at] == part.documents[n]]
            if not places:
                yield [], []
                continue
            last = places[bisect(places, last) % len(places)]
            yield (
                self._near(last, last - self.size, last),
                self._near(last, last + 1, last + 1 + self.size),
            )

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for at, source in enumerate(self.sources):
            places[source].append(at)
        return dict(places)

    def _near(self, at: int, start: int, end: int) -> list[str]:
        return [
            self.sources[n]
            for n in range(max(start, 0), min(end, len(self.sources)))
            if not self.documents or self.documents[n] == self.documents[at]
        ]


@dataclass(frozen=True)
class View:
    """What is shown of every segment of a corpus. `inputs` are "source", "reference" or both."""

    inputs: tuple[str, ...]
    language: LanguagePair | None
    terms: Sequence[Term]
    context: Context | None

    @property
    def placeholders(self) -> set[str]:
        """The prompt's placeholders that this view can fill."""
        source, target = self.language or (None, None)
        values = {"source_language": source, "target_language": target, "glossary": self.terms}
        given = {"translation", *self.inputs, *(name for name in values if values[name])}
        return given | {"context_before", "context_after"} if self.context else given

    def covers(self, part: Corpus, inputs: tuple[str, ...]) -> bool:
        """Say whether this view serves a part of its corpus, whose own view would know less."""
        has_neighbours = self.context is None or self.context.holds(part)
        return self.inputs == inputs and part.language in (None, self.language) and has_neighbours

    def show(self, part: Corpus) -> Iterator[Shown]:
        source_language, target_language = languages = self.language or (None, None)
        source_code, target_code = (tag and base_language(tag) for tag in languages)
        setting = Setting(True, source_code, target_code, self.terms)
        check = terminology(setting) if self.terms else None
        references = part.segment_references()
        neighbours = self.context.neighbours(part) if self.context else None
        for at in range(len(part)):
            source = part.sources[at] if part.sources else None
            own = next(references) if "reference" in self.inputs else []
            fields: dict[str, object] = {
                "source_language": source_language,
                "target_language": target_language,
                "source": source,
                "reference": own[0] if len(own) == 1 else own or None,
            }
            if check:  # in an empty output it misses, and so names, each term that the source has
                notes = (span.note for span in check(Segment(source or "", "")))
                fields["glossary"] = list(dict.fromkeys(notes))
            if neighbours:
                fields["context_before"], fields["context_after"] = next(neighbours)
            yield Shown(fields, [source or "", *own])
