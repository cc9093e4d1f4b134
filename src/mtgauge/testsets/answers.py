"""Language models' remarks in whole outputs: counting them, and stripping them when asked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, repeat
from typing import TYPE_CHECKING

from mtgauge.corpus import Corpus
from mtgauge.feedback import note, warn
from mtgauge.phrases import format_count, join_names, segments_named
from mtgauge.testsets.inputs import Inputs
from mtgauge.text.chatter import CHECK_OF, Remark, find_remarks, strip_remarks
from mtgauge.text.cues import Cue, TimedText
from mtgauge.text.identify import identify_column
from mtgauge.text.language import base_language, parse_language

if TYPE_CHECKING:
    from mtgauge.segmentation.outputs import Cleaner, Layout

_MATTERS = 0.005  # the share of a system's segments; false alarms are far below it
_SAMPLE = 2000  # segments, which show whether the rest are worth a look
_SHOWN = 60  # characters of an example


def count_remarks(
    systems: Mapping[str, Sequence[str]], corpus: Corpus
) -> dict[str, dict[str, int]]:
    """Count each system's segments by check, and warn. It is empty if none has enough to matter."""
    length = next(map(len, systems.values()), 0)
    if not length:
        return {}
    language = _language(systems, corpus)
    if length > _SAMPLE:
        starts = range(0, length, length // 20)
        parts = [slice(start, start + _SAMPLE // 20) for start in starts]
        flagged = (
            sum(bool(found) for part in parts for found in _find(own[part], corpus[part], language))
            for own in systems.values()
        )
        if max(flagged) < _MATTERS / 2 * _SAMPLE:
            return {}
    checks: dict[str, list[set[str]]] = {name: [] for name in systems}
    rows = zip(*systems.values(), strict=True)
    for outputs, source, references in zip(rows, *_contexts(corpus), strict=False):
        for text in set(outputs):  # systems often agree
            if found := find_remarks(text, source, references, language):
                for name in compress(systems, [own == text for own in outputs]):
                    checks[name].append({CHECK_OF[remark.kind] for remark in found})
    counts = {
        name: {check: sum(check in each for each in own) for check in CHECK_OF.values()}
        for name, own in checks.items()
    }
    frequent = [name for name, own in checks.items() if len(own) >= _MATTERS * length]
    if not frequent:
        return {}
    can_strip = any(each != {"refusal"} for name in frequent for each in checks[name])
    listed = (
        f"{name} ({', '.join(f'{check} {n:,}' for check, n in counts[name].items() if n)})"
        for name in frequent
    )
    warn(
        f"Some of the {format_count(length, 'answer')} hold other text than a translation, which "
        f"lowers the scores: {join_names(listed)}. mtgauge errors --findings lists them."
        + " --strip-chatter removes chatter and tokens."
        * can_strip
    )
    return counts


def _language(systems: Mapping[str, Sequence[str]], corpus: Corpus) -> str | None:
    column = next(iter([*corpus.references.values(), *systems.values()]), ())
    return corpus.target_language or identify_column(column)


def _find(outputs: Sequence[str], corpus: Corpus, language: str | None) -> Iterator[list[Remark]]:
    return map(find_remarks, outputs, *_contexts(corpus), repeat(language))


def _contexts(corpus: Corpus) -> tuple[Iterable[str], Iterable[Sequence[str]]]:
    """Give each segment's source, and its references."""
    references = corpus.segment_references() if corpus.references else repeat(())
    return corpus.sources or repeat(""), references


def _follows_only_remarks(text: str, remark: Remark, remarks: Sequence[Remark]) -> bool:
    earlier = [other for other in remarks if other.start < remark.start]
    return not strip_remarks(text[: remark.start], earlier).strip()


class Stripper:
    """Strips chatter and leaked tokens, and keeps count until it `report`s."""

    def __init__(self, language: str | None) -> None:
        self._language = base_language(parse_language(language).target) if language else None
        self._kinds: dict[str, Counter[str]] = {}
        self._texts: dict[str, list[str]] = {}
        self._places: dict[str, set[int]] = {}

    def cleaner(
        self, name: str, layout: "Layout", sources: Sequence[str | None] | None
    ) -> "Cleaner":
        """Give the function that strips a system's documents before they are cut."""
        language = self._language or (
            None if layout.is_source else identify_column(layout.segments)
        )

        def clean(text: str, positions: Sequence[int]) -> str:
            guide, source = (
                "\n".join(column[at] or "" for at in positions) if column else ""
                for column in (layout.segments, sources)
            )
            given = (guide, []) if layout.is_source else (source, [guide])
            found = find_remarks(text, given[0], given[1], language)
            fences = [remark for remark in found if remark.kind == "code fence"]
            if positions[1:] and fences and not _follows_only_remarks(text, fences[0], found):
                # It is not around the document. Once that is cut, it shows where a note begins.
                found = [remark for remark in found if CHECK_OF[remark.kind] == "leaked_tokens"]
            return self._strip(name, text, found, positions[0])

        return clean

    def strip_cues(self, name: str, track: Sequence[Cue]) -> list[Cue]:
        """Strip each cue by itself, as SubER reads the cues and not the segments."""
        found = (find_remarks(cue.text, language=self._language) for cue in track)
        return [
            cue._replace(text=self._strip(name, cue.text, remarks, None))
            for cue, remarks in zip(track, found, strict=True)
        ]

    def strip(self, inputs: Inputs) -> Inputs:
        """Strip every segment of every system."""
        language, systems = _language(inputs.systems, inputs.corpus), dict(inputs.systems)
        for name, outputs in inputs.systems.items():
            if outputs and not isinstance(outputs[0], TimedText):
                found = enumerate(
                    zip(outputs, _find(outputs, inputs.corpus, language), strict=True)
                )
                systems[name] = [self._strip(name, text, own, at) for at, (text, own) in found]
        # The tags' offsets count the characters that are gone.
        tags = {name: own for name, own in inputs.system_tags.items() if name not in self._kinds}
        return replace(inputs, systems=systems, system_tags=tags)

    def report(self) -> None:
        for name, kinds in self._kinds.items():
            texts, places = self._texts[name], sorted(self._places[name])
            counts = join_names(format_count(count, kind) for kind, count in kinds.items())
            example = " ".join(max(texts[:5], key=len).split())
            warn(
                f"Stripped from {name}: {counts}, "
                f"{format_count(sum(map(len, texts)), 'character')} in all"
                f"{f', at {segments_named(places)}' if places else ''}. One was "
                f"{example[:_SHOWN] + '…' * (len(example) > _SHOWN)!r}."
            )
        if not self._kinds:
            note("There was no chatter or leaked token to strip.")

    def _strip(self, name: str, text: str, remarks: Sequence[Remark], at: int | None) -> str:
        for kind, start, end in remarks:
            if kind != "refusal":
                self._kinds.setdefault(name, Counter())[kind] += 1
                self._texts.setdefault(name, []).append(text[start:end])
                self._places.setdefault(name, set()).update(() if at is None else [at])
        return strip_remarks(text, remarks)
