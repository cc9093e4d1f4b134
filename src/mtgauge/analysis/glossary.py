"""Glossaries: a table with a column for each language, or TBX."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.io.detection import InputFile, open_input
from mtgauge.io.languages import choose_pair
from mtgauge.io.options import ReadOptions
from mtgauge.io.reading import table_in
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import has_role, language_named
from mtgauge.phrases import join_names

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
        """List the terms for a language pair. In a glossary of two languages, one may be None."""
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


def read_glossary(path: str, options: ReadOptions) -> Glossary:
    """Read TBX or a table. In a workbook, a sheet that is named like a glossary comes first."""
    with open_input(path, options) as file:
        if file.kind == "xml":
            return Glossary(file.name, _tbx_entries(file))
        table = table_in(file, lambda title: bool(_side(title)), sheets=_SHEETS)
        return Glossary(file.name, _table_entries(table))


def _plain_side(title: str) -> str | None:
    sides = (side for side in ("source", "target") if has_role(title, f"{side}-term"))
    return next(sides, None) or language_named(title)


def _side(title: str) -> str | None:
    """Return a column's language, or else "source" or "target". It may be as in "Term (de)"."""
    if not re.search(r"[(\[]", title) and (side := _plain_side(title)):
        return side
    words = [word for word in re.findall(r"[\w-]*\w", title) if word.lower() not in _TERM]
    sides = list(map(_plain_side, words))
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
    """Find the rows with a status such as "deprecated", or a tick under "Forbidden"."""
    rejected = set()
    for title, cells in zip(table.header or (), table.columns, strict=False):
        if _REJECTED.match(title):
            rejected |= {row for row, cell in enumerate(cells) if cell.lower() in _YES}
        elif _STATUS.search(title):
            rejected |= {row for row, cell in enumerate(cells) if _REJECTED.match(cell)}
    return rejected


def _tbx_entries(file: InputFile) -> list[_Entry]:
    """TBX of 2008 and of 2019. Terms that are marked as not to be used are left out."""

    from mtgauge.io.xml import LANGUAGE, parse_xml

    entries: list[_Entry] = []
    for concept in parse_xml(file).iter("{*}termEntry", "{*}conceptEntry"):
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
        raise InputError(f"{file.name} has no TBX entries. Give a TBX file, or a table of terms.")
    return entries
