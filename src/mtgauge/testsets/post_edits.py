"""A post-edit of one system's output, from a file of any format."""

from collections.abc import Sequence

from mtgauge.exceptions import InputError
from mtgauge.io.options import Choices
from mtgauge.io.vocabulary import is_post_edit
from mtgauge.phrases import join_names, segments_named
from mtgauge.testsets.assembly import references_of
from mtgauge.testsets.contents import Column, Contents, Inputs
from mtgauge.testsets.inputs import line_up
from mtgauge.testsets.reading import read_file


def read_post_edit(path: str, inputs: Inputs, system: str, encoding: str | None) -> Sequence[str]:
    """A text for each of the system's outputs; by id where both have ids."""
    language = ":".join(filter(None, inputs.corpus.language or ())) or None
    file, outputs = read_file(path, Choices(language, encoding)), inputs.systems[system]
    texts = list(_by_id(_edited_column(file).texts, file, inputs.ids))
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
    """What would be the file's reference: beside a post-edit, a table often has the output."""
    columns = references_of(file, Choices())
    titled = [column for column in columns if is_post_edit(column.name)]
    if len(titled or columns) > 1:
        raise InputError(
            f"--post-edit {file.name} holds several translations, "
            f"{join_names(c.name for c in columns)}. Write one out with mtgauge extract."
        )
    return (titled or columns)[0]


def _by_id(
    texts: Sequence[str | None], file: Contents, ids: Sequence[str] | None
) -> Sequence[str | None]:
    if not (ids and file.ids) or list(ids) == list(file.ids):
        return texts
    by_id = dict(zip(file.ids, texts, strict=True))
    if len(by_id) < len(texts) or set(ids) != set(by_id):
        raise InputError(
            f"--post-edit {file.name} has other ids than the output, or repeats some. Give a "
            "post-edit for each of the output's ids."
        )
    return [by_id[id] for id in ids]
