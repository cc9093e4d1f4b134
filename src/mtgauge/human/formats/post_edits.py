"""Post-edits as judgments: from text files, or from XLIFF that keeps the raw MT."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.io.detection import InputFile
from mtgauge.judgments import Judgment, Judgments
from mtgauge.testsets.inputs import Inputs
from mtgauge.testsets.reading import contents_of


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


def read_edited_xliff(xliff: InputFile) -> Judgments:
    """The system is named after the file. A segment without raw MT or a target is no post-edit."""
    file, path = contents_of(xliff._replace(options=xliff.options.layout)), xliff.path
    if not (file.source and file.of("raw MT")):
        raise InputError(
            f"{file.name} does not keep the machine translation beside the post-edit. "
            f"Give both: mtgauge human effort MT_FILE --post-edit {path}"
        )
    texts = [column.texts for column in (file.source, *file.of("raw MT"), *file.of("target"))]
    times = file.editing_times or [None] * len(file)
    rows = [
        Judgment(
            Path(path).stem, n + 1, "editor", post_edit=edited, target=output, source=source,
            seconds=time / 1000 if (time := times[n]) else None,
        )
        for n, (source, output, edited) in enumerate(zip(*texts, strict=True))
        if output and edited
    ]  # fmt: skip
    left_out = {"without raw MT or a post-edit": len(file) - len(rows)}
    return Judgments(rows, segments=len(file), left_out=left_out)
