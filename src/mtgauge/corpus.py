"""The test set: all that is known of the segments, apart from the systems' outputs."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

from mtgauge import _core
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, join_names
from mtgauge.text.columns import LazyColumn
from mtgauge.text.language import base_language, parse_language
from mtgauge.text.scripts import Script, script_of_segments
from mtgauge.text.unicode_forms import normalized

Texts: TypeAlias = str | Iterable[str]
References: TypeAlias = (
    str | Iterable[str | Iterable[str | None]] | Mapping[str, Iterable[str | None]]
)

_OTHER_COLUMNS = ("sources", "documents", "domains", "ids")
_NO_INDEX = frozenset([str, list, type(None)])
_FILE_NAME = re.compile(r"\S{1,200}\.\w+")


class Corpus:
    """A test set, as columns with one entry for each segment. A slice of it is a corpus too.

    `references[i]` is the reference of segment i, or a list of them; a mapping gives whole
    references by name instead. None stands for a reference that a segment lacks. `documents` and
    `domains` label the segments, and `ids` are shown beside their numbers. `language` is a pair
    such as "de-en", or the target alone. Series of pandas are aligned by their index.

    `preparation` says what was done to the texts as they were read. It enters each signature.
    """

    preparation: Mapping[str, object] = {}

    def __init__(
        self,
        references: References | None = None,
        *,
        sources: Texts | None = None,
        documents: Iterable[object] | None = None,
        domains: Iterable[object] | None = None,
        ids: Iterable[object] | None = None,
        language: str | None = None,
    ) -> None:
        index = None
        if not _NO_INDEX.issuperset(map(type, (references, sources, documents, domains, ids))):
            named = _by_column(references)
            columns = named.values() if isinstance(named, Mapping) else [named]
            index = _first_index([*columns, sources, documents, domains, ids])
            others = zip(_OTHER_COLUMNS, (sources, documents, domains, ids), strict=True)
            sources, documents, domains, ids = (_follow(c, index, f"the {n}") for n, c in others)
        self._index = index
        self.references = {} if references is None else _reference_columns(references, index)
        self.sources = None if sources is None else text_column(sources, "the sources")
        self.documents = None if documents is None else _labels(documents, "the documents")
        self.domains = None if domains is None else _labels(domains, "the domains")
        self.ids = None if ids is None else _labels(ids, "the ids")
        self.language = None if language is None else parse_language(language)
        if len(self.references) == 1 and sources is documents is domains is ids is None:
            return
        lengths = {name: len(column) for name, column in self._columns()}
        if len(set(lengths.values())) > 1:
            counts = join_names(f"{length:,} in {name}" for name, length in lengths.items())
            raise InputError(f"The numbers of segments differ: {counts}. Give one for each.")

    def __len__(self) -> int:
        for column in self.references.values():
            return len(column)
        return next((len(column) for _, column in self._columns()), 0)

    def __copy__(self) -> Self:
        result = object.__new__(type(self))  # in a tenth of the time that `copy` would take
        vars(result).update(vars(self))
        return result

    def __getitem__(self, segments: slice) -> Self:
        return self._changed(lambda column: column[segments])

    def __repr__(self) -> str:
        references = format_count(len(self.references), "reference")
        return f"<Corpus of {format_count(len(self), 'segment')}, {references}>"

    def segment_references(self) -> Iterator[list[str]]:
        """Give the references of each segment in turn."""
        for texts in zip(*self.references.values(), strict=True):
            yield [text for text in texts if text is not None]

    def normalized(self, form: str) -> Self:
        """Copy it with the references and sources in a Unicode form, such as "nfc" or "none"."""
        result = self.__copy__()
        if form == "none":
            return result
        result.references = {name: normalized(c, form) for name, c in self.references.items()}
        result.sources = None if self.sources is None else normalized(self.sources, form)
        return result

    def with_only_reference(self, name: str) -> Self:
        """Copy it without the references of other names."""
        result = self.__copy__()
        result.references = {name: self.references[name]}
        return result

    def with_documents(self, documents: Sequence[str]) -> Self:
        """Copy it with these names of documents, one for each segment."""
        result = self.__copy__()
        result.documents = documents
        return result

    @property
    def target_language(self) -> str | None:
        """The target's code without script or region."""
        return base_language(self.language.target) if self.language else None

    @cached_property
    def script(self) -> Script | None:
        """The references' script, if it is one in which spaces do not separate the words."""
        return script_of_segments(self.references.values(), may_mix=self.language is None)

    def _columns(self) -> Iterator[tuple[str, Sequence[str | None]]]:
        for name, reference in self.references.items():
            yield f"reference {name}", reference
        for name in _OTHER_COLUMNS:
            if (column := getattr(self, name)) is not None:
                yield f"the {name}", column

    def _changed(self, change: Callable[[Sequence[Any]], Sequence[Any]]) -> Self:
        result = self.__copy__()
        result._index = None
        result.references = {name: change(column) for name, column in self.references.items()}
        for name in _OTHER_COLUMNS:
            if (column := getattr(self, name)) is not None:
                setattr(result, name, change(column))
        return result


def plain_corpus(references: list[str]) -> Corpus:
    """Make the corpus of references that are known to be strings, without checking them again."""
    corpus = _EMPTY.__copy__()
    corpus.references = {"1": references}
    return corpus


def select_segments(corpus: Corpus, positions: Sequence[int]) -> Corpus:
    return corpus._changed(lambda column: [column[at] for at in positions])


def own_ids(corpus: Corpus) -> Sequence[str] | None:
    """The segments' ids, unless they only repeat the numbers."""
    differ = any(id != str(number) for number, id in enumerate(corpus.ids or (), 1))
    return corpus.ids if differ else None


def output_columns(
    systems: Mapping[str, Texts], corpus: Corpus | None = None
) -> dict[str, Sequence[str]]:
    """Check the outputs of a caller's systems, and put them in the order of the corpus."""
    systems = _by_column(systems)
    if not isinstance(systems, Mapping) or not all(isinstance(name, str) for name in systems):
        raise InputError('Give the systems by name, as in {"old": outputs, "new": outputs}.')
    index = None if corpus is None else corpus._index
    if index is None and not _NO_INDEX.issuperset(map(type, systems.values())):
        index = _first_index(systems.values())
    return {name: text_column(_follow(texts, index, name), name) for name, texts in systems.items()}


def in_corpus_order(values: Any, corpus: Corpus, what: str) -> Any:
    """Align a Series with the corpus. Anything else goes by position."""
    return _follow(values, corpus._index, what)


def column_in_order(values: Any, corpus: Corpus, what: str) -> Sequence[Any]:
    """Give the entries of a column, one a segment, in the order of the corpus."""
    return _entries(in_corpus_order(values, corpus, what), what)


def _first_index(columns: Iterable[Any]) -> Any:
    return next((column.index for column in columns if _is_series(column)), None)


def _is_series(values: Any) -> bool:
    return hasattr(values, "iloc")  # an Index has none


def _follow(values: Any, index: Any, what: str) -> Any:
    """Put a Series in the order of `index`, if both have the same labels."""
    if index is None or not _is_series(values) or len(values) != len(index):
        return values
    own = values.index
    if own.equals(index) or own.nlevels != index.nlevels or not own.isin(index).any():
        return values
    is_counter = [labels.tolist() == list(range(len(labels))) for labels in (own, index)]
    if own.is_unique and index.is_unique and own.isin(index).all():
        if is_counter[0]:
            raise InputError(
                f"The index of {what} counts from 0, and the other columns are shuffled, so it may "
                "be new. Pair them by position with .tolist(), or by index with .sort_index()."
            )
        return values.reindex(index)
    # As in files, numbers that rise in both only count the rows.
    if any(is_counter) or all(i.dtype == int and i.is_monotonic_increasing for i in (own, index)):
        return values
    raise InputError(
        f"The index of {what} is not that of the other columns, so the rows may not match. Give "
        "them one index, or pair them by position with .tolist()."
    )


def text_column(texts: Texts, what: str) -> Sequence[str]:
    """`texts` as a checked column. A bare string is one segment."""
    entries = _entries(texts, what)
    return entries if isinstance(texts, str) else _checked(entries, what, may_be_missing=False)


def _entries(values: Any, what: str) -> Sequence[Any]:
    if isinstance(values, str):
        if " " not in values and _FILE_NAME.fullmatch(values) and os.path.isfile(values):  # noqa: PTH113
            warn(f"{values!r} is taken for the text of {what}, not for a file. Give its lines.")
        return [values]
    if isinstance(values, list | LazyColumn):
        return values
    is_unordered = isinstance(_by_column(values), bytes | Mapping | set | frozenset)
    if not isinstance(values, Iterable) or is_unordered:
        raise InputError(
            f"Got {type(values).__name__} for {what}. Give a list, with one entry a segment."
        )
    return list(values)


def is_frame(value: object) -> bool:
    """Say whether it is a DataFrame, without importing pandas."""
    return hasattr(type(value), "dtypes") and hasattr(value, "columns")


def _by_column(table: Any) -> Any:
    """Turn a DataFrame into a mapping of columns. Iterated as it is, it gives only their names."""
    return {str(name): table[name] for name in table.columns} if is_frame(table) else table


def _checked(column: Sequence[Any], what: str, *, may_be_missing: bool) -> Sequence[Any]:
    if isinstance(column, LazyColumn):  # read from a file, so text
        return column
    survey = _core.survey(column)
    if wrong := survey.not_text or (None if may_be_missing else survey.missing):
        raise InputError(
            f"Segment {wrong[0] + 1} of {what} is {column[wrong[0]]!r:.60}, not a string. "
            'Give one string a segment, and "" for an empty one.'
        )
    return column


def _labels(values: Iterable[object], what: str) -> Sequence[str]:
    labels = _entries(values, what)
    for number, label in enumerate(labels, 1):
        if label is None or (isinstance(label, float) and math.isnan(label)):
            raise InputError(f"Segment {number} of {what} is {label}. Give each segment one.")
    return list(map(str, labels))


def _reference_columns(references: References, index: Any) -> dict[str, Sequence[str | None]]:
    if isinstance(references, str):
        return {"1": _entries(references, "the references")}
    columns: dict[str, Sequence[Any]]
    references = _by_column(references)
    if isinstance(references, Mapping):
        columns = {
            str(name): _entries(_follow(c, index, f"reference {name}"), f"reference {name}")
            for name, c in references.items()
        }
    else:
        entries = _entries(references, "the references")
        if isinstance(entries, LazyColumn) or not _core.survey(entries).not_text:
            return {"1": entries}
        rows = [
            _entries(row, "a segment's references") if _is_list(row) else [row] for row in entries
        ]
        columns = {
            str(n + 1): [row[n] if n < len(row) else None for row in rows]
            for n in range(max(1, *map(len, rows)))
        }
    return {n: _checked(c, f"reference {n}", may_be_missing=True) for n, c in columns.items()}


def _is_list(entry: object) -> bool:
    return isinstance(entry, Iterable) and not isinstance(entry, str | bytes)


_EMPTY = Corpus()
