"""One file's contents, as records and as plain text."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import warn
from mtgauge.io.options import ReadOptions
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.render.tables import Cell, Table, number
from mtgauge.testsets.alignment import named_segments
from mtgauge.testsets.contents import Column, Contents, check_names, named_columns
from mtgauge.testsets.reading import is_name_of_test_set, read_file, read_test_set
from mtgauge.text.language import ALL_LANGUAGES


def extract(path: str, options: ReadOptions) -> Contents:
    """Read a file or a named test set, and keep the references and systems that are chosen."""
    is_test_set = options.named_columns() or is_name_of_test_set(path)
    read = read_test_set if is_test_set else read_file
    try:
        contents = read(path, options)
    except LanguageError as error:
        if options.language:
            raise
        try:
            contents = read(path, replace(options, language=ALL_LANGUAGES))
        except LanguageError:
            raise error from None
        pairs = join_names(error.pairs.values(), most=40)
        warn(f"{path} has several languages, {pairs}, which are taken together. -l picks one.")
    check_names([contents], options)
    for role, names in (
        ("reference", options.reference_columns),
        ("system", options.system_columns),
    ):
        if chosen := named_columns(contents, names):
            kept = [c for c in contents.columns if c.role != role or c in chosen]
            contents = replace(contents, columns=kept)
    for column in contents.columns:
        if gaps := column.gaps:
            warn(
                f"{contents.name}: there is no {column.name} for {len(gaps):,} of "
                f"{format_count(len(contents), 'segment')}: {named_segments(contents, gaps)}."
            )
    return contents


def segment_ids(contents: Contents) -> Sequence[str]:
    return contents.ids or [str(number) for number in range(1, len(contents) + 1)]


def segment_records(contents: Contents) -> list[dict[str, Any]]:
    """Give a JSON record for each segment.

    Its `target` is the file's only translation, or else its first reference or first system.
    """
    target = next(iter(_translations(contents)), None)
    fields: dict[str, Sequence[Any] | None] = {"id": segment_ids(contents)}
    raw_mt = next(iter(contents.of("raw MT")), None)
    for key, column in (("source", contents.source), ("target", target), ("mt", raw_mt)):
        if column or key != "mt":
            fields[key] = column.texts if column else [None] * len(contents)
        if column and column.tags and any(column.tags):
            fields[f"{key}_tags"] = [[tag._asdict() for tag in tags] for tags in column.tags]
    groups = {"references": contents.of("reference"), "systems": contents.of("system")}
    for key, columns in groups.items():
        rows = zip(*(column.texts for column in columns), strict=True)
        fields[key] = [dict(zip((c.name for c in columns), row, strict=True)) for row in rows]
    fields |= {"document": contents.documents, "domain": contents.domains}
    fields["editing_time_ms"] = contents.editing_times
    present = {key: values for key, values in fields.items() if values}
    return [dict(zip(present, row, strict=True)) for row in zip(*present.values(), strict=True)]


def lines_in_role(contents: Contents, role: str) -> list[str]:
    """Give one role as plain text: a line for each segment, empty where the file has nothing."""
    texts = [text or "" for text in _texts_in_role(contents, role)]
    if broken := [at for at, text in enumerate(texts) if "\n" in text]:
        warn(f"Line breaks are written as spaces in {named_segments(contents, broken)}.")
    return [re.sub("\r?\n", " ", text) if broken else text for text in texts]


def _translations(contents: Contents) -> list[Column]:
    return contents.of("target") or contents.of("reference") or contents.of("system")


def _texts_in_role(contents: Contents, role: str) -> Sequence[str | None]:
    labels = {"id": segment_ids(contents), "document": contents.documents}
    labels["domain"] = contents.domains
    by_role = {
        "source": contents.of("source"),
        "target": _translations(contents),
        "reference": contents.of("reference") or contents.of("target"),
        "system": contents.of("system") or contents.of("target"),
        "mt": contents.of("raw MT") or contents.of("system"),
    }
    columns = named_columns(contents, [role]) or by_role.get(role.lower())
    if columns and len(columns) > 1:
        raise InputError(
            f"{contents.name} has more than one {role}. Name it: "
            f"--role {join_names((column.name for column in columns), most=40, last='or')}."
        )
    if texts := columns[0].texts if columns else labels.get(role.lower()):
        return texts
    names = [name for name, found in (*by_role.items(), *labels.items()) if found]
    names += [column.name for column in contents.columns]
    raise InputError(f"{contents.name} has no {role!r}. {suggestion(role, names)}")


# What was read from a file, laid out for people.


def segment_table(contents: Contents) -> Table:
    columns: list[tuple[str, Sequence[Cell]]] = [("id", segment_ids(contents))]
    for title, labels in (("document", contents.documents), ("domain", contents.domains)):
        if labels:
            columns.append((title, labels))
    for column in contents.columns:
        columns.append((_title(column), [text or "" for text in column.texts]))
        if column.tags and any(column.tags):
            labels = [" ".join(tag.label for tag in tags) for tags in column.tags]
            columns.append((f"{column.name} tags", labels))
    if contents.editing_times:
        columns.append(("editing time (ms)", [number(t, 0) for t in contents.editing_times]))
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    return Table([title for title, _ in columns], rows)


def summary(contents: Contents) -> str:
    facts = [contents.format, format_count(len(contents), "segment")]
    if contents.source_language:
        facts.append(f"from {contents.source_language}")
    if contents.target_language:
        facts.append(f"into {contents.target_language}")
    roles = join_names(map(_title, contents.columns), most=40)
    return f"{contents.name}: {', '.join(facts)}. It holds {roles}."


def _title(column: Column) -> str:
    return column.name if column.name.lower() == column.role else f"{column.name} ({column.role})"
