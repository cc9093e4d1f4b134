"""What the user has said about how to read files. Each field is an option of the commands."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.phrases import suggestion

PerFile: TypeAlias = str | int | Sequence[str | int] | Mapping[str, str | int]
"""One value for all files, values such as "FILE=VALUE", or a mapping from files to values."""

SEGMENTS_ARE = ("lines", "ids", "document-lines")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read files, where their names and titles do not tell.

    A column is named by its title, in any letter case, or by its number. Each option applies to the
    files that have such a column.
    """

    language: str | None = None
    encoding: str | None = None
    input_format: PerFile = ()
    sheet: str | None = None
    delimiter: PerFile = ()
    header_row: PerFile = ()
    source_column: str | None = None
    reference_columns: Sequence[str] = ()
    system_columns: Sequence[str] = ()
    system_name_column: str | None = None
    id_column: str | None = None
    document_column: str | None = None
    domain_column: str | None = None
    segments_are: str | None = None
    lower_is_better: Sequence[str] = ()
    higher_is_better: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("reference_columns", "system_columns", "lower_is_better", "higher_is_better"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, [value])
        if self.segments_are not in (None, *SEGMENTS_ARE):
            raise InputError(
                f"Segments cannot be {self.segments_are!r}. Give {' or '.join(SEGMENTS_ARE)}."
            )

    @property
    def layout(self) -> "ReadOptions":
        """The options that name no column, which also apply to a file that holds no texts."""
        names = ("encoding", "input_format", "sheet", "delimiter", "header_row")
        return ReadOptions(**{name: getattr(self, name) for name in names})

    def columns_of_texts(self) -> list[tuple[str, str]]:
        """List the named columns that must be in some file of texts."""
        return self.named_columns()

    def named_columns(self) -> list[tuple[str, str]]:
        """List the role and the name of each column that an option names."""
        pairs = [
            ("source", self.source_column),
            *(("reference", name) for name in self.reference_columns),
            *(("system", name) for name in self.system_columns),
            ("system-name", self.system_name_column),
            ("id", self.id_column),
            ("document", self.document_column),
            ("domain", self.domain_column),
        ]
        return [(role, str(name)) for role, name in pairs if name is not None]


_titles: ContextVar[dict[str, list[str]] | None] = ContextVar("titles", default=None)


@contextmanager
def checking_labels(options: ReadOptions) -> Iterator[None]:
    """Refuse a column of ids, documents or domains that none of the files read in this block has.

    No single file can tell, as the column may be in the texts, the scores or the judgments.
    """
    titles: dict[str, list[str]] = {"texts": [], "scores": []}
    token = _titles.set(titles)
    try:
        yield
    finally:
        _titles.reset(token)
    known = [*titles["texts"], *titles["scores"]]
    for role, name in options.named_columns() if titles["scores"] else ():
        if role in ("id", "document", "domain") and name.casefold() not in map(str.casefold, known):
            raise InputError(f"--{role}-column: no file has {name!r}. {suggestion(name, known)}")


def record_titles(kind: str, names: Iterable[str]) -> None:
    """Tell `checking_labels` of the columns in a file of "texts" or of "scores"."""
    if (titles := _titles.get()) is not None:
        titles[kind] += names


def value_for(path: str, given: PerFile) -> str | None:
    """Return an option's value for one file: the file's own, or else the one for all."""
    if isinstance(given, Mapping):
        given = [f"{file}={value}" for file, value in given.items()]
    values = {}
    for entry in map(str, [given] if isinstance(given, str | int) else given):
        file, _, value = entry[:-1].rpartition("=")  # the value itself may be an equals sign
        if file and file != "-" and not os.path.lexists(file):
            raise InputError(f"{entry} is for a file {file!r}, which is not there. Check the path.")
        values[file and os.path.realpath(file)] = value + entry[-1:]
    return values.get(os.path.realpath(path), values.get("")) if values else None
