"""Scores from other tools: tables, mt-metrics-eval's .score files, and comet-score's output.

A table has the columns system, segment, and one for each metric. One without segments holds system
scores, which replace the means.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import note, warn
from mtgauge.io import score_rows
from mtgauge.io.detection import InputFile, open_input
from mtgauge.io.files import display_name, files_in
from mtgauge.io.languages import (
    OR_ALL,
    are_alike,
    pairs_by_row,
    sides,
    stated_by_row,
    the_only_pair,
)
from mtgauge.io.multilingual import read_in_language, rows_by_language, table_in_language
from mtgauge.io.options import ReadOptions
from mtgauge.io.records import json_values
from mtgauge.io.score_rows import higher_is_better, stated_direction
from mtgauge.io.segments import RowKey, SegmentIndex
from mtgauge.io.table import TextTable, holds_numbers
from mtgauge.io.vocabulary import WMT25_SEPARATOR, has_role, words_of
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.spec import format_signature
from mtgauge.testsets.inputs import Inputs

_Values: TypeAlias = dict[str, dict[int | None, float]]
"""One metric's scores by system and segment. A system's own score is under the segment None."""

_SCORE_FILE = re.compile(r"(.+)\.(seg|sys)\.score(?:\.gz)?")
_COMET_LINE = re.compile(r"(.+)\tSegment (\d{1,9})\tscore: (\S+)\s*")
_COMET_JSON = re.compile(rb'(?s)\{\s*"[^"]+":\s*\[\s*\{\s*"(src|mt)":.*?"COMET":')
_NO_SEGMENTS = "name the column of segments with --id-column"
_IN_ORDER = "a tool's list"  # the format of a table whose segments are surely lines


class _Row(NamedTuple):
    """One score in a tool's own format. `line` is where the file has it."""

    system: str
    score: str
    segment: int
    line: int


class _Labels(NamedTuple):
    """What the tables say of the segments, by position from 0."""

    documents: dict[int, str]
    domains: dict[int, str]


def read_score_files(paths: Sequence[str], inputs: Inputs, options: ReadOptions) -> ScoresByMetric:
    """Read the scores in all the files, for the segments of `inputs` if it has any."""
    tables = []
    for path in (own for given in paths for own in files_in(given)):
        with open_input(path, options) as file:
            tables.append(_parse(file, inputs))
    _check_one_pair(tables, inputs)
    tables = [score_rows.bind_labels(t, options) if t.format != _IN_ORDER else t for t in tables]
    index = inputs.index if inputs.segments else _index_of(tables)
    values: dict[str, _Values] = {}
    labels = _Labels({}, {})
    for table in tables:
        _collect(table, index, options, values, labels)
    length = index.length or max(
        (n or 0 for by_system in values.values() for own in by_system.values() for n in own),
        default=0,
    )
    results = {
        metric: {
            system: replace(scores, documents=labels.documents, domains=labels.domains)
            for system, scores in _as_scores(metric, scored, length, options).items()
        }
        for metric, by_system in values.items()
        if (scored := {system: own for system, own in by_system.items() if any(own)})
    }
    if paths and not results:
        raise InputError(
            f"{join_names(map(display_name, paths))}: there are no segment scores. Give a table "
            "with the columns system, segment and one for each metric."
        )
    if unused := [metric for metric in values if metric not in results]:
        warn(f"The system scores of {join_names(unused)} are left out, as no segment has any.")
    return results


def _parse(file: InputFile, inputs: Inputs) -> TextTable:
    """Read a file in any of the formats as a table."""
    if named := _SCORE_FILE.fullmatch(Path(file.path).name):
        rows = _score_lines(file, inputs.segments if named[2] == "seg" else None)
        return _as_table(file, named[1], rows, by_segment=named[2] == "seg")
    if b"\tSegment 0\tscore: " in file.start:
        return _as_table(file, "COMET", _with_our_names(list(_comet_lines(file)), inputs))
    if _COMET_JSON.match(file.start):
        return _as_table(file, "COMET", _with_our_names(list(_comet_records(file)), inputs))
    if file.kind == "json" and b'"metric_scores"' in file.start:
        return read_in_language(file, "scores", lambda: rows_by_language(_wmt25_table(file)))
    return table_in_language(file, ("system-name", "segment"), sheets=())


def pairs_of_scores(path: str, options: ReadOptions) -> dict[str, str]:
    """Give the spelling of the pair that a file states, by code. Several raise a LanguageError."""
    with open_input(path, options) as file:
        codes, spellings = stated_by_row(_parse(file, Inputs({}, Corpus())))
    return {code: spelling for code, spelling in zip(codes, spellings, strict=True) if code}


def _check_one_pair(tables: Sequence[TextTable], inputs: Inputs) -> None:
    """Refuse scores of different pairs, unless they are for different segments of one test set."""
    pairs: dict[str, str] = {}
    for table in tables:
        by_row, segments = pairs_by_row(table), table.optional("segment", "id")
        found = {pair: pair for pair in by_row if pair}
        if len(found) == 1:
            pairs |= dict.fromkeys(found, table.name)
        elif len({*zip(by_row, segments, strict=False)}) > len(set(segments)):
            the_only_pair(found, None, table.name)
    if not pairs:
        return
    (first, name), *others = pairs.items()
    for pair, other in others:
        if not are_alike(sides(pair), sides(first)):
            raise LanguageError(
                f"{name} has scores of {first}, and {other} of {pair}. Choose one with -l, "
                f"{OR_ALL}."
            )
    wanted = inputs.corpus.language
    # A language alone may be the source's.
    if wanted and sides(first).source and not are_alike(sides(first), wanted):
        asked = ":".join(filter(None, wanted))
        raise LanguageError(f"{name} has scores of {first}, and none of {asked}. Give others.")


def _wmt25_table(file: InputFile) -> TextTable:
    """Read WMT25's records of one system, with a list of paragraphs' scores for each metric."""
    system, rows, lines = Path(file.path.removesuffix(".gz")).stem, [], []
    for line, record in json_values(file.text(), file.name):
        match record:
            case {
                "language_pair": str(pair), "domain": str(domain), "document_id": str(document),
                "metric_scores": dict(scores),
            } if all(isinstance(own, list) for own in scores.values()):  # fmt: skip
                # As the outputs name it, so that the scores can stand beside them.
                prefix = "vid_" if domain == "speech" and not document.startswith("vid_") else ""
                document = WMT25_SEPARATOR.join([pair, domain, prefix + document])
                labels = {"system": system, "lp": pair, "domain": domain, "document": document}
                for at, own in enumerate(zip_longest(*scores.values()), 1):
                    cells = {name: str(v or "") for name, v in zip(scores, own, strict=True)}
                    rows.append({**labels, "segment": f"{document}:{at}", **cells})
                    lines.append(line)
            case _:
                raise InputError(
                    f"{file.name}, line {line}: the record lacks language_pair, domain, "
                    "document_id or lists under metric_scores. Write it as WMT25 does."
                )
    header = list({title: None for row in rows for title in row})
    columns = [[row.get(title, "") for row in rows] for title in header]
    return TextTable(file.name, "JSON Lines", header, columns, lines, "line")


def _as_table(
    file: InputFile, metric: str, rows: Sequence[_Row], *, by_segment: bool = True
) -> TextTable:
    header = ["system", metric, "line"][: 3 if by_segment else 2]
    columns = [[str(row[at]) for row in rows] for at in range(len(header))]
    unit = "record" if file.kind == "json" else "line"
    return TextTable(file.name, _IN_ORDER, header, columns, [row.line for row in rows], unit)


def _score_lines(file: InputFile, segments: int | None) -> list[_Row]:
    """Read lines that each have a system and its next score. `segments` is None for systems'."""
    counts: Counter[str] = Counter()
    rows = []
    for number, line in enumerate(file.text().split("\n"), 1):
        if not (cells := line.strip().rsplit(maxsplit=1)):
            continue
        if len(cells) != 2:
            raise InputError(
                f"{file.name}, line {number}: {line[:60]!r} is not a system, a tab and a score."
            )
        counts[cells[0]] += 1
        rows.append(_Row(cells[0], cells[1], counts[cells[0]], number))
    expected = segments or max(counts.values(), default=0)
    for system, count in counts.items():
        if segments is not None and count != expected:
            raise InputError(
                f"{file.name} has {format_count(count, 'line')} for {system}, but there are "
                f"{format_count(expected, 'segment')}. Give one for each, with None for no score."
            )
    return rows


def _comet_lines(file: InputFile) -> Iterator[_Row]:
    """Read what comet-score prints. Its segments count from 0, and its last lines are means."""
    for number, line in enumerate(file.text().split("\n"), 1):
        if found := _COMET_LINE.fullmatch(line):
            yield _Row(found[1], found[3], int(found[2]) + 1, number)


def _comet_records(file: InputFile) -> Iterator[_Row]:
    """Read what comet-score --to_json writes: a list of records under each path."""
    [(_, by_path), *others] = json_values(file.text(), file.name)
    for path, records in by_path.items():
        for number, record in enumerate(records if isinstance(records, list) else [records], 1):
            if others or not isinstance(record, dict) or "COMET" not in record:
                raise InputError(f"{file.name} is not as comet-score wrote it. Write it again.")
            yield _Row(path, str(record["COMET"] or ""), number, number)


def _with_our_names(rows: Sequence[_Row], inputs: Inputs) -> Sequence[_Row]:
    """Name systems by the stems of their paths, if that is what the outputs are called."""
    stems = {row.system: Path(row.system).stem for row in rows if row.system not in inputs.systems}
    if len({*stems.values()}) < len(stems) or inputs.systems.keys().isdisjoint(stems.values()):
        return rows
    return [row._replace(system=stems.get(row.system, row.system)) for row in rows]


def _keys(table: TextTable) -> list[RowKey] | None:
    """Say which segment each row is about, or None if the rows are about whole systems."""
    if not score_rows.segment_title(table):
        return None
    documents = score_rows.documents_of(table)
    parts = score_rows.segments_in(table, documents), documents, score_rows.passed_ids(table)
    return [RowKey(n, document or None, id or None) for n, document, id in zip(*parts, strict=True)]


def _index_of(tables: Sequence[TextTable]) -> SegmentIndex:
    """Without a test set, join tables by their ids, if they all name their segments so."""
    named = [[key.segment for key in keys] for table in tables if (keys := _keys(table))]
    if not named or any(isinstance(segments[0], int) for segments in named):
        return SegmentIndex()
    ids = sorted({str(segment) for segments in named for segment in segments})
    return SegmentIndex(length=len(ids), ids=ids)


def _collect(
    table: TextTable,
    index: SegmentIndex,
    options: ReadOptions,
    values: dict[str, _Values],
    labels: _Labels,
) -> None:
    """Add a table's scores to `values`, and the documents and domains that it names to `labels`."""
    documents = labels.documents
    systems = table.names("system-name")
    segments: Sequence[int | None] = [None] * len(table)
    if keys := _keys(table):
        lines = index.locate(
            dict.fromkeys(keys),
            lambda key: table.place(keys.index(key)),
            title=score_rows.segment_title(table),
            stated=None if table.format == _IN_ORDER else options.segments_are,
        )
        segments = [lines[key] for key in keys]
        for key, line in lines.items():
            if key.document:  # of two names, the same one in any order of rows
                documents[line - 1] = min(key.document, documents.get(line - 1, key.document))
        domains = zip(keys, table.column("domain") or (), strict=False)
        labels.domains.update({lines[key] - 1: domain for key, domain in domains if domain})
    for metric, cells in _metrics(table):
        for row, value in enumerate(table.numbers(cells, metric)):
            if value is None:
                continue
            own = values.setdefault(metric, {}).setdefault(systems[row], {})
            if (segment := segments[row]) in own:
                what = f"segment {segment} of " if segment else ""
                remedy = "give people's repeated ratings with --human" if segment else _NO_SEGMENTS
                raise InputError(
                    f"{table.place(row)}: a second {metric} score for {what}{systems[row]}. Keep "
                    f"one, or {remedy}."
                )
            own[segment] = value


def _metrics(table: TextTable) -> list[tuple[str, Sequence[str]]]:
    """List the columns of numbers that are no labels. Without any, the first word is an error."""
    titled = enumerate(zip(table.texts(table.header or ()), table.columns, strict=True))
    free = [own for at, own in titled if at not in table.bound.values() and not _is_label(own[0])]
    numeric = [(title, cells) for title, cells in free if holds_numbers(cells)]
    if numeric and (words := [t for t, cells in free if any(cells) and not holds_numbers(cells)]):
        note(f"{table.name}: left out {join_names(words)}, for want of numbers.")
    return numeric or free


def _is_label(title: str) -> bool:
    if (words := words_of(title)) == ["judge"]:  # in a table of metrics, a language model
        return False
    return words[-1:] in ([], ["id"]) or has_role("".join(words), *score_rows.LABELS)


def _as_scores(name: str, values: _Values, length: int, options: ReadOptions) -> dict[str, Scores]:
    lacking = [system for system, own in values.items() if None not in own]
    if 0 < len(lacking) < len(values):
        raise InputError(
            f"There is no system score of {name} for {join_names(lacking)}. Give one for every "
            "system or for none: means and given scores may not be comparable."
        )
    numbers = np.array([value for own in values.values() for value in own.values()])
    higher = higher_is_better(name, numbers, stated_direction([name], options))
    facts = {
        "origin": "outside",
        "better": "higher" if higher else "lower",
        "system_score": "mean" if lacking else "given",
    }
    return {
        system: Scores.from_values(
            name,
            map(own.get, range(1, length + 1)),
            higher_is_better=higher,
            signature=format_signature(name, facts),
            system_score=own.get(None),
        )
        for system, own in values.items()
    }
