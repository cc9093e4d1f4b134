"""Glossaries: a table with a column for each language, or TBX."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.io.detection import detect, extension
from mtgauge.io.files import display_name, open_bytes
from mtgauge.io.grid import NoSuchSheetError
from mtgauge.io.languages import choose_pair, language_named
from mtgauge.io.table import TextTable, table_in
from mtgauge.phrases import join_names

_SIDES = {
    **dict.fromkeys(["source", "src", "source term", "source_term", "term"], "source"),
    **dict.fromkeys(
        ["target", "tgt", "trg", "target term", "target_term", "translation"], "target"
    ),
}
_TERM = ("term", "terms")
_SHEETS = ("Glossary", "Terms", "Terminology", "Termbase")
_REJECTED = re.compile(
    r"(?i)deprecated|superseded|not.?(recommended|approved)|obsolete|forbidden|rejected|do.?n.?t.use"
)
_STATUS = re.compile("(?i)status|usage")
_YES = ("true", "yes", "y", "x", "1", "wahr", "ja", "vrai", "oui")

_Entry = Mapping[str, Sequence[str]]


class Term(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True)
class Glossary:
    """Each entry has the terms for one concept: by language, or under "source" and "target"."""

    name: str
    entries: Sequence[_Entry]

    def terms(self, source: str | None, target: str | None) -> list[Term]:
        """For these languages. Of two, one is enough to know."""
        sides = list(dict.fromkeys(side for entry in self.entries for side in entry))
        if "source" in sides:
            source, target = "source", "target"
        elif source is None and target is None:
            raise InputError(
                f"{self.name} has terms in {join_names(sides)}. Give the direction with -l."
            )
        else:
            asked = target and ":".join(filter(None, [source, target]))
            source, target = choose_pair(sides, asked, self.name, source)
        terms = [
            Term(term, translation)
            for entry in self.entries
            for term in entry.get(source or "", ())
            for translation in entry.get(target or "", ())
        ]
        if not terms:
            raise InputError(f"{self.name} has no term with a translation. Give both in an entry.")
        return terms


def read_glossary(path: str, encoding: str | None = None, sheet: str | None = None) -> Glossary:
    """Of a workbook: the sheet that is named like a glossary, or else `sheet` if it has that."""
    name = display_name(path)
    with open_bytes(path) as stream:
        kind = detect(stream, path)
        if kind == "xml" or extension(path) == ".tbx":
            return Glossary(name, _tbx_entries(stream, name, encoding))
        read = partial(table_in, stream, path, kind, lambda title: bool(_side(title)))
        for wanted in filter(None, [*_SHEETS, sheet] if kind == "workbook" else ()):
            with suppress(NoSuchSheetError):
                return Glossary(name, _table_entries(read(wanted, encoding)))
        return Glossary(name, _table_entries(read(None, encoding)))


def _side(title: str) -> str | None:
    """Also in "German term", "Term (de)" and "Source (English)"."""
    if side := _SIDES.get(title.lower()) or language_named(title):
        return side
    words = [word for word in re.findall(r"[\w-]*\w", title) if word.lower() not in _TERM]
    sides = [_SIDES.get(word.lower()) or language_named(word) for word in words]
    if not 0 < len(sides) <= 2 or None in sides:
        return None
    return next((side for side in sides if side not in ("source", "target")), sides[0])


def _table_entries(table: TextTable) -> list[_Entry]:
    """A cell may list alternatives with "|". Two columns without names are source and target."""
    sides = [_side(title) for title in table.header or ()]
    if not any(sides) and len(table.columns) == 2:
        sides = ["source", "target"]
    columns = {side: at for at, side in reversed(list(enumerate(sides))) if side}
    if len(columns) < 2 or ("source" in columns) != ("target" in columns):
        raise InputError(
            f"{table.name}: cannot tell which columns hold the terms. Name them source and target, "
            "or by their languages."
        )
    rejected = _rejected_rows(table)
    return [
        {
            side: list(filter(None, map(str.strip, row[at].split("|"))))
            for side, at in columns.items()
        }
        for number, row in enumerate(table.rows)
        if number not in rejected
    ]


def _rejected_rows(table: TextTable) -> set[int]:
    """Those with a status such as "deprecated", or a tick under a title such as "Forbidden"."""
    rejected = set()
    for title, cells in zip(table.header or (), table.columns, strict=False):
        if _REJECTED.match(title):
            rejected |= {row for row, cell in enumerate(cells) if cell.lower() in _YES}
        elif _STATUS.search(title):
            rejected |= {row for row, cell in enumerate(cells) if _REJECTED.match(cell)}
    return rejected


def _tbx_entries(stream: BinaryIO, name: str, encoding: str | None) -> list[_Entry]:
    """TBX of 2008 and of 2019. Terms that are marked as not to be used are left out."""
    from mtgauge.testsets.markup import LANGUAGE, parse_xml

    entries: list[_Entry] = []
    for concept in parse_xml(stream, name, encoding).iter("{*}termEntry", "{*}conceptEntry"):
        entry: dict[str, list[str]] = {}
        for section in concept.iter("{*}langSet", "{*}langSec"):
            terms = entry.setdefault(section.get(LANGUAGE) or section.get("lang", ""), [])
            for term in section.iter("{*}term"):
                notes = term.itersiblings(
                    "{*}termNote", "{*}administrativeStatus", "{*}usageStatus"
                )
                if not any(_REJECTED.match((note.text or "").strip()) for note in notes):
                    terms.append(" ".join("".join(map(str, term.itertext())).split()))
        entries.append(entry)
    if not entries:
        raise InputError(f"{name} has no TBX entries. Give a TBX file, or a table of terms.")
    return entries
