"""The fourth stage of input: joining rows to the segments of a test set, through one index."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from mtgauge.exceptions import InputError
from mtgauge.io.vocabulary import PANDAS_INDEX, has_role, plain_title
from mtgauge.judgments import Segment
from mtgauge.phrases import segments_named

_MOST_SEGMENTS = 50_000_000
_READINGS = {
    "lines": "lines of the test set",
    "ids": "its ids",
    "document-lines": "lines of their documents",
}


class RowKey(NamedTuple):
    """What a row says of its segment. `id` is from a further column, beside the number."""

    segment: Segment
    document: str | None = None
    id: str | None = None


_Lines = dict[RowKey, int]


def whole_number(cell: str) -> int | None:
    """Read a count, which a spreadsheet may have saved as 7.0."""
    digits = cell if cell.isdecimal() else re.sub(r"[.,]0+$", "", cell)
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def segments_of(cells: Sequence[str], documents: Iterable[str] = ()) -> Sequence[Segment]:
    """Read a column of segments: as numbers if all are numbers from 1, and else as ids.

    Where documents repeat each other's numbers, the ids are such as "document:3".
    """
    pairs = list(zip(documents, cells, strict=False))
    distinct = {pair for pair in pairs if pair[0]}
    if len(distinct) > len({cell for _, cell in distinct}):
        ids = {pair: "{}:{}".format(*pair) for pair in set(pairs)}
        return [ids[pair] for pair in pairs]
    numbers = {cell: number for cell in set(cells) if (number := whole_number(cell))}
    return [numbers[cell] for cell in cells] if numbers.keys() == set(cells) else cells


@dataclass(frozen=True)
class SegmentIndex:
    """The segments of a file or a test set, and all that they go by.

    `labels` are further columns that may identify them, by plain title. `first_left_out` is the
    line from which the test set is numbered otherwise than its files. A `length` of 0 means that
    there is no test set.
    """

    name: str = "the test set"
    length: int = 0
    ids: Sequence[str] | None = None
    documents: Sequence[str] | None = None
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    first_left_out: int | None = None

    def positions(self, wanted: Sequence[str]) -> list[int | None]:
        """Find where each of the `wanted` ids stands, from 0."""
        places = {id: at for at, id in enumerate(self.ids or ())}
        return [places.get(id) for id in wanted]

    def check_distinct(self) -> None:
        [(id, count)] = Counter(self.ids).most_common(1)
        if count > 1:
            where = segments_named([at for at, other in enumerate(self.ids or ()) if other == id])
            raise InputError(
                f"{self.name}: {where} have the same id, {id!r}, so they cannot be aligned. Give "
                "each its own, or name another column with --id-column."
            )

    def shared_label(self, other: Self) -> str | None:
        """Name a label such as doc_id that both files have, and by which their orders differ."""
        for title in sorted(self.labels.keys() & other.labels.keys()):
            own, theirs = self.labels[title], other.labels[title]
            if list(own) == list(theirs) or set(own).isdisjoint(theirs):
                continue
            if len(own) != len(theirs):
                return title
            # Numbers that rise in both files count the rows, whether from 0 or from 1.
            if _rises(own) and _rises(theirs):
                continue
            # Labels that repeat, and a new index, mean something only if both files have the same.
            is_weak = len(set(own)) < len(own) or any(f.has_new_index(title) for f in (self, other))
            if not is_weak or sorted(own) == sorted(theirs):
                return title
        return None

    def has_new_index(self, title: str) -> bool:
        """Say whether a label is the index that pandas gives a new table: 0, 1, 2 and so on."""
        labels = enumerate(self.labels[title])
        return title in PANDAS_INDEX and all(label == str(number) for number, label in labels)

    def locate(
        self,
        keys: Collection[RowKey],
        place: Callable[[RowKey], str],
        *,
        title: str | None = None,
        stated: str | None = None,
        is_checked: bool = False,
    ) -> _Lines:
        """Find the line, from 1, of each key. Keys that fit in two different ways are refused.

        `title` is that of the keys' column, and `stated` one of `SEGMENTS_ARE`. `is_checked` says
        that the rows quote their texts, so that a wrong line will show.
        """
        ids = self.labels.get(plain_title(title or "")) or self.ids or ()
        readings = {
            "lines": {key: line for key in keys if (line := self._line(key))},
            "ids": _by_id(keys, ids),
            "document-lines": self._by_line_in_document(keys),
        }
        passed = self._by_passed_id(keys)
        is_id = bool(passed) and (is_checked or any(not str(key.id).isdecimal() for key in keys))
        readings["ids"] = passed or readings["ids"]
        fitting = [name for name, lines in readings.items() if len(lines) == len(keys)]
        meant = "ids" if is_id else _meaning_of(title, passed)
        choice = stated or (meant if meant in fitting else None)
        if choice is None:
            # Under a title for ids, those that the test set lacks must not turn all into lines,
            # unless there is one for each line, as WMT's seg_id has beside ids from 0.
            is_partial = len(set(readings["lines"].values())) < self.length
            rivals = [*fitting, *["ids"] * (meant == "ids" and bool(fitting) and is_partial)]
            _check_agree(rivals, readings, place)
            choice = max(readings, key=lambda name: len(readings[name]))
        for key in (key for key in keys if key not in readings[choice]):
            raise InputError(f"In {place(key)}: {self._why_unknown(key)}")
        if choice == "lines" and not is_checked:
            self._check_numbering(set(readings[choice].values()), place(next(iter(keys))))
        return readings[choice]

    def _line(self, key: RowKey) -> int | None:
        if not isinstance(key.segment, int) or key.segment > (self.length or _MOST_SEGMENTS):
            return None
        if self.documents and key.document in self._document_lines:
            return key.segment if self.documents[key.segment - 1] == key.document else None
        return key.segment

    def _by_line_in_document(self, keys: Collection[RowKey]) -> _Lines:
        """Read the keys as lines of their documents: from 1, or from 0 if any key is 0."""
        if not self.documents:
            return {}
        parts = {key: _with_document(key).rpartition(":") for key in keys}
        first = 0 if any(number == "0" for _, _, number in parts.values()) else 1
        found = {}
        for key, (document, _, cell) in parts.items():
            lines, number = self._document_lines.get(document, ()), whole_number(cell)
            if number is not None and number - first < len(lines):
                found[key] = lines[number - first]
        return found

    def _by_passed_id(self, keys: Collection[RowKey]) -> _Lines:
        """Find the lines by the ids beside the numbers, if each segment has one known id."""
        if not self.ids or not all(key.id for key in keys):
            return {}
        are_numbers = all(id == str(line) for line, id in enumerate(self.ids, 1))
        lines = _by_id([RowKey(str(key.id), key.document) for key in keys], self.ids)
        found = {key: lines.get(RowKey(str(key.id), key.document), 0) for key in keys}
        is_one_each = len({key[:2] for key in keys}) == len(keys)
        return found if is_one_each and all(found.values()) and not are_numbers else {}

    @cached_property
    def _document_lines(self) -> dict[str | None, list[int]]:
        lines: dict[str | None, list[int]] = {}
        for line, document in enumerate(self.documents or (), 1):
            lines.setdefault(document, []).append(line)
        return lines

    def _check_numbering(self, lines: set[int], place: str) -> None:
        first = self.first_left_out
        if first is not None and max(lines) >= first and len(lines) < self.length:
            raise InputError(
                f"Cannot tell which segments are meant ({place}): segment {first:,} of the test "
                "set is left out, so the numbers after it may or may not count it. Give ids, or "
                f"delete what is left out and number the rest from 1 to {self.length:,}."
            )

    def _why_unknown(self, key: RowKey) -> str:
        within = f" in the document {key.document!r}" if key.document and self.documents else ""
        extent = f" to {self.length:,}" if self.length else ""
        return (
            f"there is no segment {str(key.segment)!r}{within}. Give the test set whole, and "
            f"number the segments from 1{extent}, or within the documents of --documents, or give "
            "its ids. For Appraise, give --documents or --items."
        )


def _meaning_of(title: str | None, passed: _Lines) -> str | None:
    if title is None or passed:
        return None
    is_id = has_role(title, "id", "document") or plain_title(title).endswith("id")
    return "ids" if is_id else "lines" if has_role(title, "line") else None


def _by_id(keys: Collection[RowKey], ids: Sequence[str]) -> _Lines:
    lines: dict[Segment, int] = {id: line for line, id in enumerate(ids, 1)}
    if len(lines) < len(ids):
        return {}
    lines |= {number: line for id, line in lines.items() if (number := whole_number(str(id)))}
    found = ((key, lines.get(key.segment) or lines.get(_with_document(key))) for key in keys)
    return {key: line for key, line in found if line}


def _with_document(key: RowKey) -> str:
    prefix = f"{key.document}:" if key.document else ""
    return prefix + str(key.segment).removeprefix(prefix)


def _check_agree(
    names: Sequence[str], readings: Mapping[str, _Lines], place: Callable[[RowKey], str]
) -> None:
    for other in names[1:]:
        for key, line in readings[other].items():
            if readings[names[0]][key] != line:
                raise InputError(
                    f"In {place(key)}: the segments may be {_READINGS[names[0]]} or "
                    f"{_READINGS[other]}, so {key.segment} is line {readings[names[0]][key]:,} or "
                    f"{line:,}. Add --segments-are {names[0]} or --segments-are {other}."
                )


def _rises(labels: Sequence[str]) -> bool:
    numbers = [number for label in labels if (number := whole_number(label)) is not None]
    return len(numbers) == len(labels) and numbers == sorted(numbers)
