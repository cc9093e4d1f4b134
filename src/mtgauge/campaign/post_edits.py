"""Post-edits as texts with their tags: to deliver, and as the outputs of a second round."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import PurePath
from typing import NamedTuple

from mtgauge.campaign.export import excluded_raters
from mtgauge.campaign.inline_tags import split_tags, with_tags
from mtgauge.campaign.segments import CampaignTexts, Segment, Text
from mtgauge.campaign.store import queries, reading, settings_of
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import atomic_write
from mtgauge.phrases import format_count, join_names, segments_named, suggestion

_LINE_BREAK = re.compile("\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class Edit(NamedTuple):
    """One editor's version of a system's output. `text` has the inline tags in it."""

    segment: Segment
    system: str
    rater: str
    text: str

    def split(self) -> Text:
        return split_tags(self.text, self.segment.outputs[self.system], self.segment.source)


class Edits(NamedTuple):
    """A campaign's post-edits in the order of the source, and the `texts` that were edited."""

    rows: Sequence[Edit]
    texts: CampaignTexts


def read_edits(path: str, exclude_raters: Collection[str] = ()) -> Edits:
    """Read the post-edits. Those of one output come in the order in which the raters were added."""
    with reading(path) as db:
        settings, excluded = settings_of(db), excluded_raters(db, exclude_raters)
        segments = {n: queries.read_segment(db, n) for n in queries.segment_numbers(db)}
        rows = []
        for item in queries.answered_items(db):
            text, [output, *_] = json.loads(item["body"]).get("text"), queries.outputs_of(item)
            if text is not None and item["rater"] not in excluded and not output.degraded:
                segment = segments[item["segment"]]
                rows += [Edit(segment, system, item["rater"], text) for system in output.systems]
    facts = settings["segments"], settings["language"], settings.get("in_sequence", False)
    texts = CampaignTexts(list(segments.values()), *facts)
    rows.sort(key=lambda edit: (edit.segment.number, texts.systems.index(edit.system)))
    return Edits(rows, texts)


def from_post_edits(path: str) -> CampaignTexts:
    """Read an earlier campaign's post-edits, each under the name of the system that it began as."""
    rows, texts = read_edits(path)
    outputs: dict[int, dict[str, Text]] = defaultdict(dict)
    for edit in rows:
        outputs[edit.segment.number].setdefault(edit.system, edit.split())
    segments = [
        replace(segment, outputs=outputs[segment.number])
        for segment in texts.segments
        if len(outputs[segment.number]) == len(segment.outputs)
    ]
    if not segments:
        raise InputError(
            f"{path} has no segment in which every system was post-edited. Give --after a "
            "campaign of the protocol post-edit, once its editors have worked."
        )
    if missing := len(texts.segments) - len(segments):
        warn(f"Left out {format_count(missing, 'segment')} of {path} that still await a post-edit.")
    return replace(texts, segments=segments)


def export_edits(
    path: str | PathLike[str],
    output: str | PathLike[str],
    *,
    original: str | PathLike[str] | None = None,
    system: str | None = None,
    exclude_raters: Collection[str] = (),
) -> int:
    """Write a campaign's post-edits with their tags, and return their number.

    `output` is a table (.csv, .xlsx) or text (.txt), or else a copy of the XLIFF file `original`.
    All follow the order of the source. Text and XLIFF hold one `system`. If several people edited a
    segment, they take the text of the editor who was added first.
    """
    path, output = fspath(path), fspath(output)
    format = "xliff" if original else PurePath(output).suffix.lower().removeprefix(".")
    if not original and format not in ("csv", "xlsx", "txt"):
        raise InputError(
            f"{output}: end the name in .csv, .xlsx or .txt. For XLIFF, name the file that the "
            "campaign was made from with --original."
        )
    edits = read_edits(path, exclude_raters)
    systems = edits.texts.systems
    if system is not None and system not in systems:
        raise InputError(f"{path} has no system {system!r}. {suggestion(system, systems)}")
    edits = edits._replace(rows=[edit for edit in edits.rows if system in (None, edit.system)])
    if not edits.rows:
        raise InputError(f"{path} has no post-edits. It needs the protocol post-edit, and answers.")
    if format in ("csv", "xlsx"):
        content = edits_table(edits, format)
    elif system is None and len(systems) > 1:
        raise InputError(f"{path} has {join_names(systems)}. Choose one with --system.")
    else:
        edits = _one_for_each_segment(edits, "keep their text" if original else "are empty lines")
        content = _as_xliff(edits, fspath(original)) if original else _as_lines(edits)
    with atomic_write(output) as stream:
        stream.write(content)
    return len(edits.rows)


def edits_table(edits: Edits, format: str) -> bytes:
    """Lay the post-edits out as "csv" or "xlsx", with the tags in all three texts."""
    from mtgauge.human.formats.writing import encode_table

    rows: list[Sequence[object]] = [
        ["segment", "id", "document", "system", "rater", "source", "target", "post_edit"]
    ]
    for segment, system, rater, text in edits.rows:
        texts = [
            with_tags(each)[0] for each in (segment.source or Text(""), segment.outputs[system])
        ]
        labels = [segment.number, segment.id or "", segment.document or "", system, rater]
        rows.append([*labels, *texts, text])
    return encode_table(rows, format, "Post-edits")


def _one_for_each_segment(edits: Edits, fate: str) -> Edits:
    first: dict[int, Edit] = {}
    for edit in edits.rows:
        first.setdefault(edit.segment.number, edit)
    if lacking := [at for at in range(edits.texts.size) if at + 1 not in first]:
        warn(f"There is no post-edit of {segments_named(lacking)}. Such segments {fate}.")
    return edits._replace(rows=list(first.values()))


def _as_lines(edits: Edits) -> bytes:
    lines = [""] * edits.texts.size
    for edit in edits.rows:
        lines[edit.segment.number - 1] = _LINE_BREAK.sub(" ", edit.text)
    if broken := [e.segment.number - 1 for e in edits.rows if _LINE_BREAK.search(e.text)]:
        warn(f"The line breaks in {segments_named(broken)} became spaces. A table keeps them.")
    return "".join(f"{line}\n" for line in lines).encode()


def _as_xliff(edits: Edits, original: str) -> bytes:
    from mtgauge.testsets.xliff_copy import Target, copy_with_targets

    targets = []
    for edit in edits.rows:
        source = edit.segment.source
        targets.append(Target(edit.segment.number, source.text if source else None, *edit.split()))
    return copy_with_targets(original, targets, edits.texts.language)
