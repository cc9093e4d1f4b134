"""Which column of a table is the source, a reference or a system."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import pairwise

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.language_pairs import rows_in_language
from mtgauge.io.languages import choose_pair, choose_target, matching
from mtgauge.io.options import Choices
from mtgauge.io.table import TextTable, plain_title
from mtgauge.io.vocabulary import language_and_role, language_of, role_of, words_of
from mtgauge.phrases import join_names
from mtgauge.testsets.contents import UNLABELLED, Column, Contents, Role, labels_or_none
from mtgauge.text.language import parse_language

_TEXT_ROLES: tuple[Role, ...] = ("source", "reference", "target", "system")
_NAMES_OF_SYSTEMS = re.compile("(mt)?(system|sys|engine|model|provider)(id|name)?")
_ROW_LABELS = ("", "unnamed0", "index", "indexlevel0")  # pandas' names for its index


def table_contents(table: TextTable, choices: Choices) -> Contents:
    table = rows_in_language(table, choices.language)
    numbers = [str(number) for number in range(1, len(table.columns) + 1)]
    titles = _distinct(table.header or numbers)
    named = {
        at: role
        for role, name in choices.named()
        if (at := _position(name, titles, numbers, table.letters)) is not None
    }
    roles = _usual_roles(table, named, choices) if table.header else _roles_by_place(table, named)
    languages = _settle_languages(table, titles, roles, choices)
    _settle_texts(table, titles, roles, named)
    labels = {role: _only(role, roles, titles, table) for role in ("id", "document", "domain")}
    _only("source", roles, titles, table)
    order = dict.fromkeys([*named, *range(len(roles))])
    columns = [
        Column(titles[at].removeprefix("systems."), role, table.columns[at])
        for role in _TEXT_ROLES
        for at in order
        if roles[at] == role
    ]
    if not columns:
        raise InputError(
            f"{table.name}: none of {join_names(titles)} is a column of text. Name the columns "
            "with --source-column, --reference-column and --system-column."
        )
    contents = Contents(
        table.name,
        table.format,
        _with_gaps_for_headings(columns) if labels["id"] else columns,
        ids=_ids(labels["id"], labels["document"]),
        documents=labels_or_none(labels["document"] or ()),
        domains=labels_or_none(labels["domain"] or ()),
        source_language=languages[0] or _stated_language(columns, "source"),
        target_language=languages[1] or _stated_language(columns, "reference", "target"),
        names=[*titles, *numbers, *table.letters],
    )
    if "system name" in roles:
        contents = one_column_a_system(contents, table.columns[roles.index("system name")], table)
    remark_on(table, contents, titles, roles, named)
    return contents


def _distinct(header: Sequence[str]) -> list[str]:
    counts = Counter(header)
    return [
        title if title and counts[title] == 1 else f"{title or 'column'} {number}"
        for number, title in enumerate(header, 1)
    ]


def _position(name: str, titles: Sequence[str], *others: Sequence[str]) -> int | None:
    folded = [title.removeprefix("systems.").casefold() for title in titles]
    for wanted, among in (
        (name, titles),
        (name.casefold(), folded),
        *((name, each) for each in others),
    ):
        if wanted in among:
            return among.index(wanted)
    return None


def _usual_roles(table: TextTable, named: dict[int, str], choices: Choices) -> list[str]:
    """By title, and "" for an unknown one. A role that an option gives is no other column's."""
    header = table.header or ()
    asked = [code for code in parse_language(choices.language) if code] if choices.language else []
    roles = [
        "language" if title.lower() in asked else role_of(title) or ("" if title else "unnamed")
        for title in header
    ]
    titles = enumerate(map(plain_title, header))
    names_at = next((at for at, title in titles if _NAMES_OF_SYSTEMS.fullmatch(title)), None)
    if names_at is not None and names_at not in named:
        names = table.columns[names_at]
        outputs = [at for at, r in enumerate(roles) if r in ("system", "target") and at != names_at]
        if outputs and 2 * len(set(names)) <= len(names) and all(names):
            roles[names_at] = "system name"
    taken = set(named.values())
    if "system name" in roles:
        taken.discard("system")
    return [named.get(at, "other" if role in taken else role) for at, role in enumerate(roles)]


def _roles_by_place(table: TextTable, named: dict[int, str]) -> list[str]:
    width = len(table.columns)
    if named:
        return [named.get(at, "other") for at in range(width)]
    if width > 2:
        first = join_names(repr(column[0][:20]) for column in table.columns)
        raise InputError(
            f"{table.place(0)}: none of {first} is a known column name. Add a header such as "
            "source, reference, mt, or give names or numbers with --source-column, "
            "--reference-column and --system-column."
        )
    return ["source" if _has_words(table.columns[0]) else "id", "target"][-width:]


def _settle_languages(
    table: TextTable, titles: Sequence[str], roles: list[str], choices: Choices
) -> tuple[str | None, str | None]:
    """Make the columns that are named after languages the source and the target."""
    codes = {
        at: language_of(titles[at]) or titles[at]
        for at, role in enumerate(roles)
        if role == "language"
    }
    languages = list(codes.values())
    source = target = None
    if len(codes) == 1 and "source" not in roles:
        wanted = parse_language(choices.language).target if choices.language else None
        has_translation = bool({"reference", "target"} & set(roles))
        is_target = matching(wanted, languages) if wanted else not has_translation
        if not wanted and not has_translation and {"system", ""} & set(roles):
            raise InputError(
                f"{table.name}: the column {titles[next(iter(codes))]} may be the source or the "
                "reference. Say which with -l, --source-column or --reference-column."
            )
        source, target = (None, languages[0]) if is_target else (languages[0], None)
    elif "source" in roles:
        target = choose_target(languages, choices.language, table.name)
    elif codes:
        source, target = choose_pair(languages, choices.language, table.name)
    for at, code in codes.items():
        roles[at] = "source" if code == source else "target" if code == target else "other"
    return source, target


def _settle_texts(
    table: TextTable, titles: Sequence[str], roles: list[str], named: dict[int, str]
) -> None:
    """Take the remaining columns of text for systems, and tell targets from references."""
    has_outputs = "system" in named.values() or "system name" in roles
    for at, role in enumerate(roles):
        cells = table.columns[at]
        if role in ("unnamed", "number") and "id" not in roles and _holds_labels(table, at):
            roles[at] = "id"
        elif role in ("", "unnamed", "number"):
            roles[at] = "system" if _has_words(cells) and not has_outputs else "other"
            if titles[at].lower() in ("segment", "seg", "line") and roles[at] == "other":
                roles[at] = "other" if "id" in roles or _has_words(cells) else "id"
        elif (
            role in ("system", "source") and at not in named and _holds_figures(titles[at], cells)
        ) or (role == "reference" and at not in named and not any(cells)):
            roles[at] = "other"
    if "reference" in roles:
        roles[:] = [
            ("other" if "system" in named.values() else "system") if role == "target" else role
            for role in roles
        ]


def _holds_labels(table: TextTable, at: int) -> bool:
    """Whether it is pandas' index, with names for the rows and not their numbers."""
    cells = table.columns[at]
    is_index = table.header and plain_title(table.header[at]) in _ROW_LABELS
    is_outer = at in (0, len(table.columns) - 1)
    are_names = all(re.fullmatch("[!-~]+", cell) for cell in cells) and _has_words(cells)
    return bool(is_index and is_outer and are_names and len(set(cells)) == len(cells) > 1)


def _holds_figures(title: str, cells: Sequence[str]) -> bool:
    """As under mt_quality, is_bad_source, or the "prediction" of a metric."""
    if len(words_of(title)) > 1:
        return any(cells) and not _has_words(cells)
    return len(cells) > 1 and all(re.fullmatch(r"-?\d+\.\d{3,}", cell) for cell in cells)


def _stated_language(columns: Sequence[Column], *roles: Role) -> str | None:
    """As in the title "English (source)"."""
    stated = {language_and_role(column.name)[0] for column in columns if column.role in roles}
    return stated.pop() if len(stated) == 1 else None


def _with_gaps_for_headings(columns: Sequence[Column]) -> Sequence[Column]:
    """Beside a source and outputs, a row with no text is a heading or a total, and no segment."""
    texts = {column.role: column.texts for column in columns}
    if not {"source", "reference", "system"} <= texts.keys() or all(texts["source"]):
        return columns
    filled = list(map(any, zip(*(column.texts for column in columns), strict=True)))
    return [
        replace(c, texts=[t if kept else None for t, kept in zip(c.texts, filled, strict=True)])
        for c in columns
    ]


def _has_words(cells: Sequence[str]) -> bool:
    """Whether a column is text, and not figures with a few NA among them, dates or flags."""
    filled = [cell for cell in cells[:200] if cell] or [cell for cell in cells if cell]
    figures = r"(?i)[\W\d_]+|[-+\d.,]+e[-+]?\d+|[-\d]+T[\d:.+Z]+|true|false|nan|n/?a"
    return not all(re.fullmatch(figures, cell) for cell in filled)


def _only(
    role: str, roles: Sequence[str], titles: Sequence[str], table: TextTable
) -> Sequence[str] | None:
    places = [at for at, other in enumerate(roles) if other == role]
    if len(places) > 1:
        raise InputError(
            f"{table.name}: {join_names((titles[at] for at in places), last='or')} may be the "
            f"{role}. Name it with --{role}-column."
        )
    return table.columns[places[0]] if places else None


def _ids(ids: Sequence[str] | None, documents: Sequence[str] | None) -> Sequence[str] | None:
    """Ids that start again in each document get its name, as those of WMT's files do."""
    if not ids or not any(ids):
        return None
    if documents and len(set(ids)) < len(ids):
        return [f"{document}:{id}" for document, id in zip(documents, ids, strict=True)]
    return ids


# Tables with a row for each system and segment, and a column that names the system.

_Segment = dict[str, int]
"""Each system's row."""


def one_column_a_system(contents: Contents, systems: Sequence[str], table: TextTable) -> Contents:
    outputs = contents.of("system") or contents.of("target")
    if not outputs:
        raise InputError(
            f"{table.name} names a system on each row, but has no column of output. Name it with "
            "--system-column; if the table holds scores, give it with --scores."
        )
    if len(outputs) > 1:
        raise InputError(
            f"{table.name} names a system on each row, but has several columns of output. Choose "
            "one with --system-column."
        )
    shared = [column for column in contents.columns if column is not outputs[0]]
    segments = _segments(contents.ids, shared, systems, table)
    columns = [joined for column in shared if (joined := _joined(column, segments, table))]
    for name in dict.fromkeys(systems):
        texts = [outputs[0].texts[rows[name]] if name in rows else None for rows in segments]
        columns.append(Column(name, "system", texts))
    return replace(contents.taken([min(rows.values()) for rows in segments]), columns=columns)


def _segments(
    ids: Sequence[str] | None, shared: Sequence[Column], systems: Sequence[str], table: TextTable
) -> list[_Segment]:
    """Rows are of one segment if they share its id, or else its source or reference."""
    if ids:
        seen = set()
        for row, (system, id) in enumerate(zip(systems, ids, strict=True)):
            if (system, id) in seen:
                raise InputError(
                    f"{table.place(row)}: a second row for {id} of {system}. Keep one."
                )
            seen.add((system, id))
        return _grouped(ids, systems)
    if not shared:
        return _grouped([""] * len(systems), systems)
    # A source may come twice, with another reference. A post-edit differs on every row.
    by_all = _grouped(list(zip(*(column.texts for column in shared), strict=True)), systems)
    return min(by_all, _grouped(shared[0].texts, systems), key=len)


def _grouped(keys: Sequence[Hashable], systems: Sequence[str]) -> list[_Segment]:
    """The same key again, for the same system, is another segment."""
    seen: Counter[tuple[str, Hashable]] = Counter()
    segments: dict[tuple[Hashable, int], _Segment] = {}
    for row, (system, key) in enumerate(zip(systems, keys, strict=True)):
        seen[system, key] += 1
        segments.setdefault((key, seen[system, key]), {})[system] = row
    return list(segments.values())


def _joined(column: Column, segments: Sequence[_Segment], table: TextTable) -> Column | None:
    """The text that a segment's rows share. None if each system has its own reference."""
    texts = []
    for rows in segments:
        first, *others = [row for row in rows.values() if column.texts[row]] or rows.values()
        texts.append(column.texts[first])
        if (other := next((r for r in others if column.differs(r, texts[-1])), None)) is None:
            continue
        cause = (
            f"{table.place(other)}: the {column.name} differs from that in {table.unit} "
            f"{table.lines[first]}, which is of the same segment"
        )
        if column.role == "source":
            raise InputError(f"{cause}. Give each segment an id of its own.")
        warn(
            f"{cause}, so the column is no reference for all systems and is left out. If each "
            f"output has its own post-edit, mtgauge human rank {table.name} compares their HTER."
        )
        return None
    return replace(column, texts=texts)


# What the owner of a table of texts should hear about the way that it was read.

_CLEAR_NAMES = {"source", "reference", "target", "system", "id", "document", "domain"}
_CLEAR_NAMES |= {"src", "ref", "tgt", "mt", "hyp", "hypothesis", "translation"}
_PYTHON_LIST = re.compile(r"""(?s)\[['"].*['"]\]""")


def remark_on(
    table: TextTable,
    contents: Contents,
    titles: Sequence[str],
    roles: Sequence[str],
    named: dict[int, str],
) -> None:
    _report_roles(table, titles, roles, named)
    _report_unlabelled(contents, table, roles)
    if len(table.columns) == 1:
        _report_empty_rows(table)
    for column in contents.columns:
        if all(_PYTHON_LIST.fullmatch(text or "") for text in column.texts):
            warn(
                f"{table.name}: {column.name} holds lists, whose brackets and quotes are read as "
                "text. Give each entry a column of its own, or save the table as JSON or Parquet."
            )


def _report_unlabelled(contents: Contents, table: TextTable, roles: Sequence[str]) -> None:
    for role, labels in (("document", contents.documents), ("domain", contents.domains)):
        if labels and UNLABELLED in labels and "" in (cells := table.columns[roles.index(role)]):
            warn(
                f"{table.place(cells.index(''))}: the {role} is empty. All such rows count as one "
                f"{role}, {UNLABELLED!r}. Give it on every row."
            )


def _report_empty_rows(table: TextTable) -> None:
    """With only one column, an empty row may stand for a missing translation."""
    for row, (line, following) in enumerate(pairwise(table.lines)):
        breaks = table.columns[0][row].count("\n") if table.unit == "line" else 0
        if following - line > 1 + breaks:
            warn(
                f"{table.place(row)}: the empty row below is left out, like any other. If it "
                "stands for a segment, add a column of ids or sources."
            )
            return


def _report_roles(
    table: TextTable, titles: Sequence[str], roles: Sequence[str], named: dict[int, str]
) -> None:
    """Say how the columns were taken, unless their names or the options leave no doubt."""
    if all(
        at in named or (t.lower() in _CLEAR_NAMES and role_of(t) == roles[at])
        for at, t in enumerate(titles)
    ):
        return
    if len(titles) == 1 and table.header:
        return
    by_role: dict[str, list[str]] = {}
    for title, role in zip(titles, roles, strict=True):
        by_role.setdefault(role, []).append(title if table.header else f"column {title}")
    unused = by_role.pop("other", None)
    parts = [
        f"{join_names(names)} as {role}{'s' if len(names) > 1 else ''}"
        for role, names in by_role.items()
        if [name.lower() for name in names] != [role]
    ]
    parts = ([f"read {'; '.join(parts)}"] if parts else []) + (
        [f"left out {join_names(unused)}"] if unused else []
    )
    start = "" if table.header else f" has no header, so {table.unit} {table.lines[0]} is data"
    warn(
        f"{table.name}{start}: {'; '.join(parts)}. To change that, use --source-column, "
        "--reference-column or --system-column."
    )
