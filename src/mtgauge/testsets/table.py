"""Tables of texts: wide, with a column for each system, or long, with a row for each output."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.io.detection import InputFile
from mtgauge.io.languages import pairs_by_row, sides
from mtgauge.io.multilingual import table_in_language
from mtgauge.io.table import EXCEL_ERRORS, TextTable, holds_names
from mtgauge.io.vocabulary import WMT25_SEPARATOR, has_role, text_role, words_of
from mtgauge.phrases import join_names
from mtgauge.testsets.columns import Binding, is_title
from mtgauge.testsets.contents import UNLABELLED, Column, Contents, Hints, Role, labels_or_none

_TEXT_ROLES: tuple[Role, ...] = ("source", "reference", "target", "system")
_TERM_SIDES = ("source-term", "target-term")
_PYTHON_LIST = re.compile(r"""(?s)\[['"].*['"]\]""")

_Segment = dict[str, int]
"""Each system's row."""


def read_text_table(file: InputFile) -> Contents:
    options = file.options
    table = table_in_language(file, is_title, prepare=_without_wmt_extras)
    has_roles = len(table.columns) > 1 and (table.header or options.named_columns())
    if file.kind == "text" and not has_roles:
        raise InputError(
            f"{table.name} is plain text, but a test set has several roles. Give it with -r or -s, "
            "or if it is a table, add a header such as source, reference, mt."
        )
    binding = Binding(table, options)
    contents = _contents(table, binding)
    _warn_of_cells(contents, table, binding)
    if binding.only("system-name"):
        named = replace(table, bound={"system-name": binding.places("system-name")[0]})
        contents = _one_column_a_system(contents, named.names("system-name"), table)
    else:
        _check_not_pooled(contents, table, binding)
    binding.report()
    return contents


def _contents(table: TextTable, binding: Binding) -> Contents:
    """Take each row for a segment."""
    ids, documents, domains, _ = map(binding.only, ("id", "document", "domain", "source"))
    columns = [
        Column(binding.titles[at].removeprefix("systems."), role, table.texts(table.columns[at]))
        for role in _TEXT_ROLES
        for at in binding.places(role)
    ]
    if not columns:
        raise InputError(
            f"{table.name}: none of {join_names(binding.titles, most=5)} is a column of text. Name "
            "the columns with --source-column, --reference-column and --system-column; or if the "
            "file holds scores, give it with --scores."
        )
    labels = {
        table.titles[at]: table.columns[at]
        for at in (*binding.places("document"), *binding.places("other"))
        if table.header and _may_identify(table.header[at])
    }
    source, target = binding.languages if any(binding.languages) else _pair_of_rows(table)
    return Contents(
        table.name,
        table.format,
        _with_gaps_for_headings(columns) if ids else columns,
        ids=_ids(ids and table.texts(ids), documents),
        documents=labels_or_none(documents or ()),
        domains=labels_or_none(domains or ()),
        hints=_terms(table),
        source_language=source,
        target_language=target,
        labels=labels,
        names=[*binding.titles, *binding.numbers, *table.letters],
    )


def _terms(table: TextTable) -> list[Hints] | None:
    """Read the terms that a column gives with each segment."""
    if "terms" not in table.titles:
        return None
    terms = {cell: tuple(_term_pairs(cell)) for cell in set(table.optional("terms"))}
    if unread := [cell for cell, own in terms.items() if not own and cell not in ("", "{}", "[]")]:
        row = min(map(table.optional("terms").index, unread[:20]))
        note(f"{table.place(row)}: the terms are not read. Write them as in 'door=Tür; key=Taste'.")
    hints = [Hints(terms=terms[cell]) for cell in table.optional("terms")]
    return hints if any(terms.values()) else None


def _term_pairs(cell: str) -> Iterator[tuple[str, str]]:
    """Yield the pairs in "a=b; c=d", or in JSON: an object, or a list of pairs or of records."""
    try:
        given = json.loads(cell)
    except (ValueError, RecursionError):
        entries = () if cell[:1] in "{[" else re.split("[;\n]", cell)
        given = [re.split("=>|->|[=→:]", entry, maxsplit=1) for entry in entries]
    for entry in (
        given.items() if isinstance(given, dict) else given if isinstance(given, list) else ()
    ):
        if isinstance(entry, dict):
            by_side = [[v for k, v in entry.items() if has_role(k, s)] for s in _TERM_SIDES]
            entry = [own[0] for own in by_side] if all(by_side) else [*entry.values()]
        if isinstance(entry, list | tuple) and len(entry) == 2 and isinstance(entry[0], str):
            for target in (
                entry[1] if isinstance(entry[1], list) else str(entry[1] or "").split("|")
            ):
                if entry[0].strip() and str(target).strip():
                    yield entry[0].strip(), str(target).strip()


def _pair_of_rows(table: TextTable) -> tuple[str | None, str | None]:
    """Give the pair that all rows state. A language alone may as well be the source's."""
    pairs = set(pairs_by_row(table))
    pair = sides(pairs.pop()) if len(pairs) == 1 else None
    return pair if pair and pair.source else (None, None)


def _without_wmt_extras(table: TextTable) -> TextTable:
    """Read WMT25's records, whose doc_id is PAIR_#_DOMAIN_#_DOCUMENT, and keep just their texts."""
    ids = table.columns[table.titles.index("docid")] if "docid" in table.titles else [""]
    if not all(id.count(WMT25_SEPARATOR) == 2 for id in ids):
        return table
    pairs, domains, _ = zip(*(id.split(WMT25_SEPARATOR) for id in ids), strict=True)
    columns = {"doc_id": ids, "language_pair": pairs, "domain": domains}
    for title, cells in zip(table.header or (), table.columns, strict=True):
        if title != "system" and text_role(title) in ("source", "reference", "output", "target"):
            columns[title] = cells
    systems = table.column("system") or ()
    if len(set(zip(systems, ids, strict=False))) > len(set(ids)):  # several files, joined
        columns["system"] = systems
    return replace(table, header=list(columns), columns=list(columns.values()), letters=())


def _may_identify(title: str) -> bool:
    """Say whether a column such as doc_id, item_id or pandas' index may align two files."""
    is_id = words_of(title)[-1:] in ([], ["id"], ["url"], ["path"])
    return is_id or text_role(title) in ("document", "row-number")


def _ids(ids: Sequence[str] | None, documents: Sequence[str] | None) -> Sequence[str] | None:
    """Put the document's name before ids that start again in each, as WMT's files do."""
    if not ids or not any(ids):
        return None
    if documents and len(set(ids)) < len(ids):
        return [f"{document}:{id}" for document, id in zip(documents, ids, strict=True)]
    return ids


def _with_gaps_for_headings(columns: Sequence[Column]) -> Sequence[Column]:
    """Make a gap of each row without text. Beside a source and outputs, it is a heading."""
    texts = {column.role: column.texts for column in columns}
    if not {"source", "reference", "system"} <= texts.keys() or all(texts["source"]):
        return columns
    filled = list(map(any, zip(*(column.texts for column in columns), strict=True)))
    return [
        replace(c, texts=[t if kept else None for t, kept in zip(c.texts, filled, strict=True)])
        for c in columns
    ]


def _check_not_pooled(contents: Contents, table: TextTable, binding: Binding) -> None:
    """Refuse a table that gives its segments again with other outputs, and names no systems."""
    outputs = [column.texts for column in contents.of("system")]
    shared = [column.texts for column in contents.columns if column.role != "system"]
    if not outputs or not shared or len(set(shared[0])) == len(table):
        return
    segments = list(zip(*shared, strict=True))
    names = [
        at
        for at in (*binding.places("system"), *binding.places("other"))
        if text_role(binding.titles[at]) is None
        and 2 * len(set(table.columns[at])) <= len(table)
        and holds_names(table.columns[at])
        and len({*zip(segments, table.columns[at], strict=True)}) == len(table)
    ]
    if not (names or contents.ids or 1 < len(set(segments)) <= len(table) / 2):
        return  # a sentence may well come twice
    keys = segments if names else [*zip(contents.ids or segments, segments, strict=True)]
    first: dict[Hashable, int] = {}
    for row, key in enumerate(keys):
        if any(texts[row] != texts[first.setdefault(key, row)] for texts in outputs):
            column = binding.titles[names[0]] if names else "NAME"
            raise InputError(
                f"{table.place(row)}: another output for the segment in {table.unit} "
                f"{table.lines[first[key]]}. If a column names the systems, add "
                f"--system-name-column {column}; if these are two segments, give each its own id."
            )


def _one_column_a_system(contents: Contents, systems: Sequence[str], table: TextTable) -> Contents:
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
    columns = [joined for column in shared if (joined := _shared_column(column, segments, table))]
    for name in dict.fromkeys(systems):
        texts = [outputs[0].texts[rows[name]] if name in rows else None for rows in segments]
        columns.append(Column(name, "system", texts))
    return replace(contents.take([min(rows.values()) for rows in segments]), columns=columns)


def _segments(
    ids: Sequence[str] | None, shared: Sequence[Column], systems: Sequence[str], table: TextTable
) -> list[_Segment]:
    """Group the rows that share an id, or else a source or reference."""
    if ids:
        seen = set()
        for row, (system, id) in enumerate(zip(systems, ids, strict=True)):
            if (system, id) in seen:
                raise InputError(
                    f"{table.place(row)}: a second row for {id} of {system}. Keep one."
                )
            seen.add((system, id))
        return _group(ids, systems)
    if not shared:
        return _group([""] * len(systems), systems)
    # A source may come twice, with another reference. A post-edit differs on every row.
    by_all = _group(list(zip(*(column.texts for column in shared), strict=True)), systems)
    return min(by_all, _group(shared[0].texts, systems), key=len)


def _group(keys: Sequence[Hashable], systems: Sequence[str]) -> list[_Segment]:
    """Group the rows by key. The same key again, for the same system, is another segment."""
    seen: Counter[tuple[str, Hashable]] = Counter()
    segments: dict[tuple[Hashable, int], _Segment] = {}
    for row, (system, key) in enumerate(zip(systems, keys, strict=True)):
        seen[system, key] += 1
        segments.setdefault((key, seen[system, key]), {})[system] = row
    return list(segments.values())


def _shared_column(column: Column, segments: Sequence[_Segment], table: TextTable) -> Column | None:
    """Give the text that a segment's rows share, or None if each system has its own reference."""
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


def _warn_of_cells(contents: Contents, table: TextTable, binding: Binding) -> None:
    """Point out cells that are read as they stand, but are likely not meant so."""
    for role in ("document", "domain"):
        if (cells := binding.only(role)) and any(cells) and "" in cells:
            warn(
                f"{table.place(cells.index(''))}: the {role} is empty. All such rows count as one "
                f"{role}, {UNLABELLED!r}. Give it on every row."
            )
    for column in contents.columns:
        if all(_PYTHON_LIST.fullmatch(text or "") for text in column.texts):
            warn(
                f"{table.name}: {column.name} holds lists, whose brackets and quotes are read as "
                "text. Give each entry a column of its own, or save the table as JSON or Parquet."
            )
        texts = () if table.format == "workbook" else column.texts  # which marks its errors
        if errors := [text for text in texts if text and text[0] == "#" and text in EXCEL_ERRORS]:
            warn(
                f"{table.place(column.texts.index(errors[0]))}: the {column.name} is {errors[0]}, "
                "an error of Excel's, and is read as text. Mend the formula, and save again."
            )
    if len(table.columns) == 1:
        _warn_of_empty_rows(table)


def _warn_of_empty_rows(table: TextTable) -> None:
    """Warn of an empty row in a single column, where it may be a missing translation."""
    for row, (line, following) in enumerate(pairwise(table.lines)):
        breaks = table.columns[0][row].count("\n") if table.unit == "line" else 0
        if following - line > 1 + breaks:
            warn(
                f"{table.place(row)}: the empty row below is left out, like any other. If it "
                "stands for a segment, add a column of ids or sources."
            )
            return
