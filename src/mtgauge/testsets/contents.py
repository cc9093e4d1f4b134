"""What a file holds, whatever its format: aligned columns of text, each with a role."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.options import ReadOptions, record_titles
from mtgauge.io.segments import SegmentIndex
from mtgauge.io.vocabulary import language_named
from mtgauge.phrases import join_names, suggestion
from mtgauge.text.columns import LazyColumn
from mtgauge.text.language import LanguagePair, parse_language

Role: TypeAlias = Literal["source", "reference", "system", "target", "raw MT"]
"""A "target" is a reference or a system, whichever the file is given as."""

PLAIN_TEXT = "plain text"
UNLABELLED = "unknown"


class Tag(NamedTuple):
    """An inline tag, which stood before the character at `offset` of the segment's text.

    An opening tag shares its `id` with its closing one. `code` is the markup that it stands for,
    such as "<b>", where the file tells.
    """

    kind: Literal["open", "close", "alone"]
    id: str
    code: str
    offset: int

    @property
    def label(self) -> str:
        """What people are shown in its place."""
        forms = {"open": "<{}>", "close": "</{}>", "alone": "<{}/>"}
        return self.code or forms[self.kind].format(self.id)


Tags: TypeAlias = tuple[Tag, ...]


class Hints(NamedTuple):
    """What a file says of a segment beside its texts, for the checks.

    `formats` are gettext's names for how it is formatted, such as "c", "no-c" and "python-brace".
    A plural form is formatted with the values of `plural_source`, and `is_rare_form` if it serves
    only a few numbers. `terms` are pairs of a source term and its translation.
    """

    formats: tuple[str, ...] = ()
    plural_source: str = ""
    is_rare_form: bool = False
    terms: tuple[tuple[str, str], ...] = ()


NO_HINTS = Hints()


@dataclass(frozen=True, eq=False)
class Column:
    """One text for each segment, in one role.

    `texts` has None where the file has nothing. `tags` is None in formats without tags.
    """

    name: str
    role: Role
    texts: Sequence[str | None]
    tags: Sequence[Tags] | None = None

    @cached_property
    def gaps(self) -> list[int]:
        """The positions at which the file has no text."""
        if isinstance(self.texts, LazyColumn) or all(self.texts):
            return []
        return [at for at, text in enumerate(self.texts) if text is None]

    def differs(self, at: int, other: str | None) -> bool:
        """Say whether both texts are there, and differ in more than spacing."""
        own = self.texts[at]
        return bool(own and other and own != other and own.split() != other.split())

    def differences(self, other: "Column") -> list[int]:
        pairs = enumerate(zip(self.texts, other.texts, strict=True))
        return [at for at, (own, text) in pairs if own != text and self.differs(at, text)]


@dataclass(frozen=True)
class Contents:
    """The columns and labels of one file, each with one entry a segment.

    `name` is the file's, for messages.
    """

    name: str
    format: str
    columns: Sequence[Column]
    ids: Sequence[str] | None = None
    documents: Sequence[str] | None = None
    domains: Sequence[str] | None = None
    editing_times: Sequence[float | None] | None = None  # milliseconds
    hints: Sequence[Hints] | None = None
    source_language: str | None = None
    target_language: str | None = None
    # Further columns that may identify the segments, by plain title.
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The names that options may choose from, if there are more than the columns' own.
    names: Sequence[str] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.columns[0].texts)

    def of(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    @property
    def source(self) -> Column | None:
        return next(iter(self.of("source")), None)

    @property
    def language(self) -> LanguagePair | None:
        """The pair that the file states."""
        target = language_code(self.target_language)
        return LanguagePair(language_code(self.source_language), target) if target else None

    @property
    def index(self) -> SegmentIndex:
        return SegmentIndex(self.name, len(self), self.ids, self.documents, self.labels)

    def take(self, positions: Sequence[int | None]) -> Self:
        """Keep the segments at `positions`, with nothing for a position of None."""

        def take(values: Sequence[Any] | None, nothing: object = None) -> Any:
            if values is None:
                return None
            entries = list(values)
            return [nothing if at is None else entries[at] for at in positions]

        return replace(
            self,
            columns=[replace(c, texts=take(c.texts), tags=take(c.tags, ())) for c in self.columns],
            ids=take(self.ids, ""),
            documents=take(self.documents, ""),
            domains=take(self.domains, ""),
            editing_times=take(self.editing_times),
            hints=take(self.hints, NO_HINTS),
            labels={title: take(cells, "") for title, cells in self.labels.items()},
        )


def language_code(language: str | None) -> str | None:
    """Return a language's code, or None for what is none, such as a PO template's placeholder."""
    language = language and language.partition("@")[0]  # gettext's sr@latin
    code = language and (language_named(language) or language)
    try:
        return parse_language(f"und:{code}").target if code else None
    except InputError:
        return None


def labels_or_none(labels: Sequence[str | None]) -> list[str] | None:
    """Fill the gaps in document or domain labels. Give None if no segment has a label."""
    return [label or UNLABELLED for label in labels] if any(labels) else None


# Which of a file's columns serve in the role that the file is given in.


def check_names(files: Iterable[Contents], options: ReadOptions) -> None:
    """Refuse an option that names what no file has."""
    known = [name for file in files for name in (*(c.name for c in file.columns), *file.names)]
    record_titles("texts", known)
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
