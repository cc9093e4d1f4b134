"""Post-edits as judgments: from text files, or from XLIFF that keeps the raw MT."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.formats.files import display_name
from mtgauge.formats.inputs import Inputs, read_inputs
from mtgauge.judgments import Judgment, Judgments


def from_post_edits(
    inputs: Inputs, edits: Mapping[str, Sequence[Sequence[str]]], language: str | None
) -> Judgments:
    """`edits[system]` has a whole post-edit from each editor."""
    sources = inputs.corpus.sources
    rows = [
        Judgment(
            system, n + 1, f"editor {editor}", post_edit=edited, target=output,
            source=sources[n] if sources else None,
        )
        for system, post_edits in edits.items()
        for editor, texts in enumerate(post_edits, 1)
        for n, (output, edited) in enumerate(zip(inputs.systems[system], texts, strict=True))
    ]  # fmt: skip
    return Judgments(rows, language=language, segments=inputs.segments)


def read_edited_xliff(path: str, encoding: str | None) -> Judgments:
    """The system is named after the file. A segment without raw MT or a target is no post-edit."""
    system = Path(path).stem
    inputs = read_inputs([f"{system}={path}"], encoding=encoding)
    if system not in inputs.raw_mt:
        raise InputError(
            f"{display_name(path)} does not keep the machine translation beside the post-edit. "
            f"Give both: mtgauge human effort MT_FILE --post-edit {path}"
        )
    sources = inputs.corpus.sources
    times = inputs.editing_times.get(system) or [None] * inputs.segments
    texts = zip(inputs.raw_mt[system], inputs.systems[system], times, strict=True)
    rows = [
        Judgment(
            system, n + 1, "editor", post_edit=edited, target=output,
            source=sources[n] if sources else None, seconds=time / 1000 if time else None,
        )
        for n, (output, edited, time) in enumerate(texts)
        if output and edited
    ]  # fmt: skip
    left_out = {"without raw MT or a post-edit": inputs.segments - len(rows)}
    return Judgments(rows, segments=inputs.segments, left_out=left_out)
