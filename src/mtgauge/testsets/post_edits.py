"""Post-edits of the systems' outputs, from files of any format."""

from collections.abc import Sequence
from dataclasses import replace

from mtgauge.exceptions import InputError
from mtgauge.io.files import exists
from mtgauge.io.options import ReadOptions
from mtgauge.io.segments import SegmentIndex
from mtgauge.io.vocabulary import has_role
from mtgauge.phrases import join_names, segments_named, suggestion
from mtgauge.testsets.contents import Column, Contents, references_of
from mtgauge.testsets.files import line_up
from mtgauge.testsets.inputs import Inputs
from mtgauge.testsets.reading import read_file


def read_post_edits(
    arguments: Sequence[str], inputs: Inputs, options: ReadOptions
) -> dict[str, list[Sequence[str]]]:
    """Read files named as `[SYSTEM=]FILE`. Each system gets a whole post-edit from each editor."""
    post_edits: dict[str, list[Sequence[str]]] = {}
    for argument in arguments:
        system, path = system_and_path(argument, list(inputs.systems))
        post_edits.setdefault(system, []).append(_read(path, inputs, system, options))
    if lacking := [name for name in inputs.systems if name not in post_edits]:
        raise InputError(
            f"There is no post-edit for {join_names(lacking)}. Another system's will not do: add "
            f"--post-edit {lacking[0]}=FILE, or leave the system out."
        )
    return post_edits


def system_and_path(argument: str, systems: Sequence[str]) -> tuple[str, str]:
    for system in systems:
        if argument.startswith(f"{system}="):
            return system, argument.removeprefix(f"{system}=")
    name, equals, _ = argument.partition("=")
    if equals and not exists(argument):
        raise InputError(f"A post-edit is for {name!r}, no system. {suggestion(name, systems)}")
    if len(systems) != 1:
        raise InputError(
            f"--post-edit {argument}: a post-edit belongs to one system's output. Say whose it is: "
            f"--post-edit {systems[0] if systems else 'SYSTEM'}={argument}"
        )
    return systems[0], argument


def _read(path: str, inputs: Inputs, system: str, options: ReadOptions) -> Sequence[str]:
    """Read a text for each of the system's outputs. The options for columns are not for it."""
    language = ":".join(filter(None, inputs.corpus.language or ())) or None
    layout = replace(options.layout, language=language, sheet=None)
    file = _in_order(read_file(path, layout), inputs.index)
    texts, outputs = list(_edited_column(file).texts), inputs.systems[system]
    # Blank lines at the end of the output may be missing from the post-edit, and the reverse.
    line_up({f"the output of {system}": outputs, file.name: [text or "" for text in texts]})
    texts = [*texts, *[""] * len(outputs)][: len(outputs)]
    if gaps := [at for at, output in enumerate(outputs) if output and texts[at] is None]:
        raise InputError(
            f"{file.name} has no post-edit for {segments_named(gaps, ids=inputs.ids)}. Finish it, "
            "or give it with -r, which leaves such segments out."
        )
    return [text or "" for text in texts]


def _edited_column(file: Contents) -> Column:
    """Choose what would be the file's reference. A table often has the output beside it."""
    columns = references_of(file, ReadOptions())
    titled = [column for column in columns if has_role(column.name, "post-edit")]
    if len(titled or columns) > 1:
        raise InputError(
            f"--post-edit {file.name} holds several translations, "
            f"{join_names(c.name for c in columns)}. Write one out with mtgauge extract."
        )
    return (titled or columns)[0]


def _in_order(file: Contents, index: SegmentIndex) -> Contents:
    """Put the file in the order of the outputs, by id or by a label that both have."""
    own, wanted = file.ids, index.ids
    if not (own and wanted) and (title := file.index.shared_label(index)) is not None:
        own, wanted = file.labels[title], index.labels[title]
    if not (own and wanted) or list(own) == list(wanted):
        return file
    if len(set(own)) < len(own) or set(own) != set(wanted):
        raise InputError(
            f"--post-edit {file.name} has other ids than the output, or repeats some. Give a "
            "post-edit for each of the output's ids."
        )
    return file.take(SegmentIndex(ids=own).positions(wanted))
