"""Cutting the files whose segments are not those of the reference, so that they can be lined up."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from mtgauge.exceptions import InputError
from mtgauge.feedback import recording, warn
from mtgauge.io.options import ReadOptions
from mtgauge.segmentation.outputs import Layout, cut_output
from mtgauge.segmentation.validation import check_output
from mtgauge.testsets.alignment import align_files
from mtgauge.testsets.contents import Column, Contents, own_references, references_of, systems_of
from mtgauge.testsets.documents import parse_documents
from mtgauge.testsets.inputs import Paths
from mtgauge.text.cues import Cue, timed_texts, track_of

if TYPE_CHECKING:
    from mtgauge.testsets.answers import Stripper

_SAME_TIME = 50  # milliseconds, which is about a frame


@dataclass(frozen=True)
class Cutting:
    """Cuts files into the segments of the reference: subtitles always, others with `resegment`.

    With `whole`, documents will be scored whole, so an output may have an entry for each.
    """

    options: ReadOptions
    resegment: bool
    whole: bool
    stripper: "Stripper | None"

    def __call__(
        self, files: Mapping[str, Contents], paths: Paths, scored: Sequence[int] | None
    ) -> dict[str, Contents]:
        """Give each file the segments of the first. `scored` is as for `align_files`."""
        (first_path, first), *others = files.items()
        roles = {*paths.references.values(), paths.source, paths.documents, paths.test_set}
        loose = {
            path: file
            for path, file in others
            if track_of(file.columns[0].texts)
            or (
                path not in roles and (self.resegment or self.whole) and not _share_ids(file, first)
            )
        }
        has_guide = first_path in roles - {paths.documents} or first.of("reference") or first.source
        if self.resegment and not has_guide:
            raise InputError("There are no segments to cut the output by. Give the reference (-r).")
        result = dict(files)
        if not loose:
            return result
        choose = references_of if first_path in paths.references.values() else own_references
        with recording(pass_on=False):  # it is said when all are lined up
            fixed = align_files({p: f for p, f in files.items() if p not in loose}, scored, "")
            documents = _documents(fixed, paths)
            references = [] if first_path == paths.source else choose(first, self.options)
        guide = next(iter(references), first.source or first.columns[0])
        layout = Layout([text or "" for text in guide.texts], documents, is_source=not references)
        names = {path: name for name, path in paths.systems.items()}
        for path, file in loose.items():
            result[path] = self._cut(file, names.get(path), path == paths.source, layout, fixed)
        return result

    def _cut(
        self,
        file: Contents,
        system: str | None,
        is_source: bool,
        layout: Layout,
        fixed: Mapping[str, Contents],
    ) -> Contents:
        if track := track_of(file.columns[0].texts):
            if system and self.stripper:
                track = self.stripper.strip_cues(system, track)
            texts = _cut_subtitles(system or file.name, track, layout, is_source)
            return replace(file, columns=[replace(file.columns[0], texts=texts)])
        labels = _document_labels(file, layout)
        is_by_document = labels is not None or len(file) == len(layout.positions)
        if not self.resegment and (len(file) == len(layout.segments) or not is_by_document):
            return file
        if layout.is_source and len(file) != len(layout.segments) and not self.whole:
            warn("With no reference, outputs are cut by the source. Expect many wrong cuts.")
        outputs, columns = systems_of(file, self.options), []
        sources = next((each.source.texts for each in fixed.values() if each.source), None)
        for column in outputs:
            name = system if system and len(outputs) == 1 else column.name
            clean = self.stripper.cleaner(name, layout, sources) if self.stripper else None
            entries = [text or "" for text in column.texts]
            pieces = cut_output(name, entries, layout, labels=labels, clean=clean, whole=self.whole)
            columns.append(Column(column.name, "system", pieces))
        return Contents(
            file.name, file.format, columns,
            source_language=file.source_language, target_language=file.target_language,
        )  # fmt: skip


def _share_ids(file: Contents, first: Contents) -> bool:
    return bool(file.ids and first.ids and not set(file.ids).isdisjoint(first.ids))


def _documents(files: Mapping[str, Contents], paths: Paths) -> Sequence[str] | None:
    if paths.documents is None:
        return next((file.documents for file in files.values() if file.documents), None)
    file = files[paths.documents]
    return parse_documents([text or "-\t-" for text in file.columns[0].texts], file.name)[1]


def _document_labels(file: Contents, layout: Layout) -> Sequence[str] | None:
    """Find the column that names the reference's documents, whatever its title."""
    candidates = filter(None, [file.documents, file.ids, *file.labels.values()])
    return next((own for own in candidates if not layout.positions.keys().isdisjoint(own)), None)


def _cut_subtitles(name: str, track: Sequence[Cue], layout: Layout, is_source: bool) -> list[str]:
    texts = [cue.text.replace("\n", " ") for cue in track]
    wanted = track_of(layout.segments)
    is_other_language = is_source or layout.is_source
    if wanted and _have_same_times(track, wanted):
        if not is_other_language:
            check_output(name, texts, layout.segments, layout.positions)
    elif wanted and is_other_language:
        texts = _by_time(texts, track, wanted)
    else:
        by_stream = replace(layout, documents=None, is_source=is_other_language)
        texts = cut_output(name, [" ".join(texts)] if wanted else texts, by_stream)
    return timed_texts(texts, track)


def _have_same_times(track: Sequence[Cue], other: Sequence[Cue]) -> bool:
    return len(track) == len(other) and all(
        max(abs(a.start - b.start), abs(a.end - b.end)) <= _SAME_TIME
        for a, b in zip(track, other, strict=True)
    )


def _by_time(texts: Sequence[str], track: Sequence[Cue], wanted: Sequence[Cue]) -> list[str]:
    """Give each text to the wanted cue that is shown longest with it, or else nearest to it."""
    starts = [cue.start for cue in wanted]
    groups: list[list[str]] = [[] for _ in wanted]
    for text, cue in zip(texts, track, strict=True):
        first, last = bisect_right(starts, cue.start) - 1, bisect_right(starts, cue.end) + 1
        overlaps = {
            at: min(cue.end, wanted[at].end) - max(cue.start, wanted[at].start)
            for at in range(max(first, 0), min(last, len(wanted)))
        }
        groups[max(overlaps, key=overlaps.__getitem__)].append(text)
    return [" ".join(group) for group in groups]
