"""Which of a file's columns serve in the role that the file is given in."""

from collections.abc import Iterable, Sequence

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.options import ReadOptions
from mtgauge.phrases import join_names, suggestion
from mtgauge.testsets.contents import Column, Contents


def check_names(files: Iterable[Contents], options: ReadOptions) -> None:
    """Refuse an option that names what no file has."""
    known = [name for file in files for name in (*(c.name for c in file.columns), *file.names)]
    for role, name in options.columns_of_texts():
        if name.casefold() not in map(str.casefold, known):
            remedy = suggestion(name, [other for other in known if not other.isdecimal()] or known)
            raise InputError(f"--{role}-column: no file has {name!r}. {remedy}")


def source_of(file: Contents) -> Column:
    if file.source:
        return file.source
    if len(file.columns) == 1 and file.columns[0].role == "target":
        return file.columns[0]
    raise _lacks(file, "source")


def references_of(file: Contents, options: ReadOptions) -> list[Column]:
    """Choose from a file given as the reference: its references, or else its only translation."""
    if columns := own_references(file, options):
        return columns
    if len(outputs := file.of("system")) != 1:
        raise _lacks(file, "reference")
    warn(
        f"{file.name} has no reference, so {outputs[0].name}, its only translation, serves as one."
    )
    return outputs


def systems_of(file: Contents, options: ReadOptions) -> list[Column]:
    """Choose from a file given as a system: its outputs, or else its only translation."""
    columns = named_columns(file, options.system_columns) or file.of("system") or file.of("target")
    if columns:
        return columns
    if len(references := file.of("reference")) != 1:
        raise _lacks(file, "system")
    warn(f"{file.name} has no system, so {references[0].name}, its only translation, is scored.")
    return references


def own_references(file: Contents, options: ReadOptions) -> list[Column]:
    """Choose the references of a test set."""
    outputs = named_columns(file, options.system_columns)
    columns = [c for c in file.of("reference") or file.of("target") if c not in outputs]
    return named_columns(file, options.reference_columns) or columns


def own_systems(file: Contents, options: ReadOptions) -> list[Column]:
    """Choose the systems of a test set. Raw MT is a system, and its post-edit the reference."""
    references = named_columns(file, options.reference_columns)
    columns = [c for c in file.of("system") or file.of("raw MT") if c not in references]
    return named_columns(file, options.system_columns) or columns


def named_columns(file: Contents, names: Sequence[str]) -> list[Column]:
    exact = {column.name: column for column in file.columns}
    folded = {name.casefold(): column for name, column in exact.items()}
    found = [exact.get(name) or folded.get(name.casefold()) for name in dict.fromkeys(names)]
    return [column for column in found if column]


def _lacks(file: Contents, role: str) -> InputError:
    return InputError(
        f"{file.name} is given as the {role}, but holds "
        f"{join_names(c.name for c in file.columns)}. Name the one to use with --{role}-column, or "
        "give another file."
    )
