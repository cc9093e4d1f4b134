"""Review forms: a list of errors under a block of facts, often in a file for each engine."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from mtgauge.exceptions import InputError
from mtgauge.feedback import note
from mtgauge.io.languages import LANGUAGE_ROLES, label_in, sides
from mtgauge.io.table import TextTable, parse_number
from mtgauge.io.vocabulary import has_role, plain_title
from mtgauge.judgments import UNNAMED_SYSTEM, Judgments, Review
from mtgauge.testsets.folders import File, label_by_paths, name_systems

_FACTS = ("word-count", "pass-mark", "system-name", "rater", *LANGUAGE_ROLES)
_WORDS = re.compile(r"(?i)(\d{1,3}(?:[,.'’\s]\d{3}){1,2}|\d{1,9})(?:[.,]0)?(?:\s*words?)?")


def facts_of(table: TextTable, roles: Sequence[str] = _FACTS) -> dict[str, str]:
    """Read what stands above the header: a label with its value in the next cell, or after ":"."""
    facts: dict[str, str] = {}
    for row in table.preamble:
        for cell, following in pairwise([*filter(None, row), ""]):
            label, _, value = (part.strip() for part in cell.partition(":"))
            if not value and not has_role(following.partition(":")[0], *_FACTS):
                value = following
            for role in (role for role in roles if value and has_role(label, role)):
                facts.setdefault(role, value)
    return facts


def with_facts(table: TextTable, system_label: str | None) -> TextTable:
    """Give a list of errors the columns that its facts stand for. An option may name a label."""
    facts, added = facts_of(table), dict[str, Sequence[str]]()
    if system_label and plain_title(system_label) not in table.titles:
        for name in facts_of(table, [system_label]).values():
            added[system_label] = [name] * len(table)
            facts.pop("system-name", None)
    for role, title in (("system-name", "system"), ("rater", "rater")):
        if role in facts and table.find(role) is None:
            added[title] = [facts[role]] * len(table)
    stated = [facts[role] for role in LANGUAGE_ROLES[1:] if role in facts]
    if stated and table.find(*LANGUAGE_ROLES[1:]) is None and (label := label_in(stated[0])):
        title = "language_pair" if sides(label.code).source else "locale"
        added[title] = [label.spelling] * len(table)
    return _with_columns(table, added)


def with_segments(table: TextTable) -> TextTable:
    """Where a form has no column for the segment, its source or target is one, or else its row."""
    if table.find("segment", "id") is not None or all(table.optional("source")):
        return table
    rows = zip(table.optional("source"), table.optional("judged-text"), table.lines, strict=True)
    segments = [source or target or f"row {line}" for source, target, line in rows]
    return _with_columns(table, {"segment": segments})


def _with_columns(table: TextTable, added: Mapping[str, Sequence[str]]) -> TextTable:
    header = [*(table.header or ()), *added]
    return replace(table, header=header, columns=[*table.columns, *added.values()])


def without_blank_rows(table: TextTable) -> TextTable:
    """Leave out a form's rows that hold only their number. With no other, it found no error."""
    if "word-count" not in facts_of(table):
        return table
    said = [table.optional(role) for role in ("severity", "category", "source", "judged-text")]
    if rows := [row for row, cells in enumerate(zip(*said, strict=True)) if any(cells)]:
        return table.only(rows)
    blank = table.only([0])
    places = {blank.find("segment", "id"), blank.find("source")}
    columns = [["1"] if at in places else cells for at, cells in enumerate(blank.columns)]
    return replace(blank, columns=columns)


def has_clean_row(table: TextTable) -> bool:
    rows = zip(table.optional("severity"), table.optional("category"), strict=True)
    labels = ({*map(plain_title, row)} for row in set(rows))
    return any("noerror" in own or own == {""} for own in labels)


def reviews_of(table: TextTable, judgments: Judgments, elsewhere: list[str] | None) -> list[Review]:
    """Say for each system what the form states.

    For a file without a clean row, `elsewhere` has the systems that it names in other languages
    alone. For any other, it is None.
    """
    facts = facts_of(table)
    words = mark = None
    if stated := facts.get("word-count"):
        count = _WORDS.fullmatch(stated)
        if not count or not (words := int(re.sub(r"\D", "", count[1]))):
            raise InputError(
                f"{table.name}: the word count is {stated[:40]!r}. Give a whole number above 0."
            )
    if stated := facts.get("pass-mark"):
        mark = parse_number(stated.strip("≥>=% "), f"{table.name}, the pass mark")
        mark = round(100 * mark, 9) if mark and mark <= 1 else mark  # Excel stores 98% as 0.98
    # Who states a word count lists what was wrong in those words, whatever else is listed.
    unlisted = "unknown" if elsewhere is not None or words else "skipped"
    systems = [*judgments.systems, *(elsewhere or ())]
    return [Review(system, words, mark, unlisted) for system in systems]


def engines_by_path(paths: Sequence[str], systems: Sequence[str]) -> dict[str, str]:
    """Name the engine of each form: by the system in its path, or else as outputs are named."""
    files = [File("systems", path) for path in paths]
    label_by_paths(files)
    names = {}
    for file, name in name_systems(files).items():
        known = [system for system in systems if system in file.parts]
        names[file.path] = known[0] if len(known) == 1 else name
    return names


def name_engine(judgments: Judgments, engine: str, table: TextTable) -> Judgments:
    """Name the system of a form that names none. The file's name is then no rater's."""
    if judgments.systems != [UNNAMED_SYSTEM]:
        return judgments
    # A vendor may be who translated, or who reviewed for all the engines.
    if "vendor" in facts_of(table, ["vendor"]):
        note(
            "Forms that name no engine are named after their files. To name them after their "
            "vendor, add --system-name-column Vendor."
        )
    has_raters = table.find("rater") is not None
    rows = [
        r._replace(system=engine, rater=r.rater if has_raters else "reviewer") for r in judgments
    ]
    reviews = [review._replace(system=engine) for review in judgments.reviews]
    return replace(judgments, rows=rows, reviews=reviews)
