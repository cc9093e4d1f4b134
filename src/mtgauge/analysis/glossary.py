"""Glossaries: a table with a column for each language, OmegaT's lines, or TBX."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import InputFile, extension, open_input
from mtgauge.io.languages import choose_pair, matching
from mtgauge.io.options import ReadOptions
from mtgauge.io.reading import table_in
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import has_role, language_named
from mtgauge.phrases import join_names
from mtgauge.text.identify import identify_column

_TERM = ("term", "terms")
_SHEETS = ("Glossary", "Terms", "Terminology", "Termbase")
_FORBIDDEN = re.compile(
    r"(?i)deprecated|superseded|not.?(recommended|allowed)|obsolete|forbidden|rejected|banned"
    r"|prohibited|do.?n.?t.use|avoid"
)
_PENDING = re.compile("(?i)not.?approved")
_STATUS = re.compile("(?i)status|usage")
_CASE = re.compile("(?i)case.?sensitiv|match.?case|exact.?case|case$")
_YES = ("true", "yes", "y", "x", "1", "wahr", "ja", "vrai", "oui")
_NO = ("false", "no", "n", "0", "-", "falsch", "nein", "faux", "non")
_ANY_TARGET = ""  # the side of forbidden words whose column names no language
_MOST_TITLE_ROWS = 5


class Term(NamedTuple):
    """A source term and a translation that it must have, or if `is_forbidden` must not.

    Where `match_case` is None, the term's own capitals show whether they matter.
    """

    source: str
    target: str
    is_forbidden: bool = False
    match_case: bool | None = None


class _Wording(NamedTuple):
    text: str
    is_forbidden: bool = False
    match_case: bool | None = None


_Entry = Mapping[str, Sequence[_Wording]]


@dataclass(frozen=True)
class Glossary:
    """The entries of a glossary file.

    Each has the terms for one concept: by language, or under "source" and "target".
    """

    name: str
    entries: Sequence[_Entry]

    @cached_property
    def _sides(self) -> list[str]:
        return list(dict.fromkeys(side for entry in self.entries for side in entry if side))

    def terms_for(self, corpus: Corpus) -> list[Term]:
        """List the terms for a corpus. If needed, its source's language is told from the text."""
        source, target = corpus.language or (None, None)
        if source is None and len(self._sides) > 2 and corpus.sources:
            found = identify_column(corpus.sources)
            source = found if found and matching(found, self._sides) else None
        return self.terms(source, target)

    def terms_if_any(self, corpus: Corpus) -> list[Term]:
        """List them for one locale of several, with a warning if the glossary lacks that locale."""
        try:
            return self.terms_for(corpus)
        except InputError as error:
            warn(f"No terms are checked. {error}")
            return []

    def terms(self, source: str | None, target: str | None) -> list[Term]:
        """List the terms for a language pair. In a glossary of two languages, one may be None."""
        sides = self._sides
        if "source" in sides:
            source, target = "source", "target"
        elif source is None and target is None:
            raise InputError(
                f"{self.name} has terms in {join_names(sides)}. Give the direction with -l."
            )
        else:
            asked = target and ":".join(filter(None, [source, target]))
            source, target = choose_pair(sides, asked, self.name, source)
        terms = []
        for entry in self.entries:
            own = entry.get(source or "", ())
            # A forbidden translation needs no source term. A forbidden source term prescribes none.
            usual = [wording for wording in own if not wording.is_forbidden]
            for text, is_forbidden, case in (
                *entry.get(target or "", ()),
                *entry.get(_ANY_TARGET, ()),
            ):
                for wording in usual or (own or [_Wording("")] if is_forbidden else ()):
                    match_case = wording.match_case if case is None else case
                    terms.append(Term(wording.text, text, is_forbidden, match_case))
        if not terms:
            raise InputError(f"{self.name} has no term with a translation. Give both in an entry.")
        return terms


def read_glossary(path: str, options: ReadOptions) -> Glossary:
    """Read a glossary. In a workbook, a sheet that is named like one comes first."""
    with open_input(path, options) as file:
        if file.kind == "xml":
            return Glossary(file.name, _tbx_entries(file))
        if entries := _omegat_entries(file):
            return Glossary(file.name, entries)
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
    """Make an entry of each row. "|" parts alternatives in a cell.

    Two columns without titles are the source and the target.
    """
    header = table.header or ()
    sides = [_side(title) for title in header]
    if not any(sides) and len(table.columns) == 2:
        sides = ["source", "target"]
    columns = {side: at for at, side in reversed(list(enumerate(sides))) if side}
    if len(columns) < 2 or ("source" in columns) != ("target" in columns):
        raise InputError(
            f"{table.name}: cannot tell which columns hold the terms. Name them source and target, "
            "or by their languages."
        )
    statuses = [at for at, title in enumerate(header) if _STATUS.search(title)]
    bans = [at for at, title in enumerate(header) if _FORBIDDEN.match(title)]
    cases = [at for at, title in enumerate(header) if _CASE.match(title)]
    entries: list[_Entry] = []
    for row in table.rows:
        said = [row[at] for at in statuses] + [header[at] for at in bans if _flag(row[at])]
        if any(map(_PENDING.match, said)):
            continue
        is_forbidden = any(map(_FORBIDDEN.match, said))
        match_case = _flag(row[cases[0]]) if cases else None
        entry = {
            side: [
                _Wording(text, is_forbidden, match_case) for text in _split_alternatives(row[at])
            ]
            for side, at in columns.items()
        }
        # A column such as "Do not use" may instead list the words.
        for at in (at for at in bans if _flag(row[at]) is None):
            side = _side(_FORBIDDEN.sub("", header[at]).strip(" :_-")) or _ANY_TARGET
            entry.setdefault(side, []).extend(
                _Wording(t, True, match_case) for t in _split_alternatives(row[at])
            )
        entries.append(entry)
    return entries


def _split_alternatives(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, cell.split("|"))))


def _flag(cell: str) -> bool | None:
    return True if cell.lower() in _YES else False if cell.lower() in _NO else None


def _omegat_entries(file: InputFile) -> list[_Entry] | None:
    """Read a source, a target and perhaps a comment on each line, with tabs and without titles."""
    if file.kind != "text" and extension(file.path) not in (".tab", ".tsv"):
        return None
    if file.options.delimiter or file.options.header_row:
        return None
    lines = file.text(western=True).splitlines()
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    rows = [[cell.strip() for cell in row] for row in rows]
    is_titled = any(sum(map(bool, map(_side, row))) > 1 for row in rows[:_MOST_TITLE_ROWS])
    is_plain_table = {len(row) for row in rows} == {2} and not file.start.startswith(b"#")
    if is_titled or is_plain_table or all(len(row) < 2 or row[0].isdecimal() for row in rows):
        return None
    pairs = (row[:2] for row in rows if len(row) > 1 and all(row[:2]))
    return [
        {"source": [_Wording(source)], "target": [_Wording(target)]} for source, target in pairs
    ]


def _tbx_entries(file: InputFile) -> list[_Entry]:
    """Read TBX of 2008 and of 2019."""
    from mtgauge.io.xml import LANGUAGE, parse_xml

    entries: list[_Entry] = []
    for concept in parse_xml(file).iter("{*}termEntry", "{*}conceptEntry"):
        entry: dict[str, list[_Wording]] = {}
        for section in concept.iter("{*}langSet", "{*}langSec"):
            terms = entry.setdefault(section.get(LANGUAGE) or section.get("lang", ""), [])
            for term in section.iter("{*}term"):
                notes = term.itersiblings(
                    "{*}termNote", "{*}administrativeStatus", "{*}usageStatus"
                )
                typed = [(note.get("type", ""), (note.text or "").strip()) for note in notes]
                said = [kind if _flag(text) else text for kind, text in typed]
                if not any(map(_PENDING.match, said)):
                    text = " ".join("".join(map(str, term.itertext())).split())
                    cases = (_flag(value) for kind, value in typed if _CASE.match(kind))
                    terms.append(
                        _Wording(text, any(map(_FORBIDDEN.match, said)), next(cases, None))
                    )
        entries.append(entry)
    if not entries:
        raise InputError(f"{file.name} has no TBX entries. Give a TBX file, or a table of terms.")
    return entries
