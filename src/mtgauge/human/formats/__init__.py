"""Reading and writing human judgments. One file of this package knows each format."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.formats import appraise, columns, jsonl, mqm, wmt
from mtgauge.human.formats import table as long_table
from mtgauge.human.formats.post_edits import read_edited_xliff
from mtgauge.human.formats.sheet import CONTROLS, Reading, Sheet, with_shared_segments
from mtgauge.human.formats.validation import warn_of_spellings, without_summaries
from mtgauge.io.detection import detect
from mtgauge.io.files import display_name, open_bytes
from mtgauge.io.grid import NoSuchSheetError
from mtgauge.io.language_pairs import is_wanted, pairs_by_row, the_only_pair
from mtgauge.io.lines import lines_of
from mtgauge.io.table import read_table, table_in
from mtgauge.judgments import Judgment, Judgments, Scale
from mtgauge.phrases import join_names

File: TypeAlias = str | os.PathLike[str]

_ITEM_TITLES = ("batch", "item", "document", "system", "segment")
_APPRAISE_HEADER = re.compile(rb"username,system,itemid,[\w,]+\s*")


def read_judgments(
    paths: File | Iterable[File],
    *,
    language: str | None = None,
    items: File | None = None,
    documents: Sequence[str] | None = None,
    scale: Scale | None = None,
    severities: Iterable[str] = (),
    criterion: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Judgments:
    """The judgments of one study, from files in any of the formats that are known.

    `language` picks a pair out of mixed files. Appraise's items become segments through the table
    `items`, or through `documents`, the document id of each segment of the test set. `scale`
    replaces the one that the scores suggest. `severities` are accepted beside the usual ones, and
    `criterion` is the title of a further column of scores.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = list(dict.fromkeys(os.fspath(path) for path in given))
    name = join_names(map(display_name, files), most=3)
    table = None if items is None else read_table(os.fspath(items), _ITEM_TITLES, encoding=encoding)
    criterion = criterion and criterion.lower()
    reading = Reading(scale, set(severities), criterion, table, documents, files)
    found: dict[str, None] = {}
    parts = [_read_file(path, reading, language, found, sheet, encoding) for path in files]
    pair = the_only_pair(found, language, name)
    judgments = _merged([part for part in parts if part.rows], name)
    left_out = {reason: count for reason, count in reading.left_out.most_common() if count}
    counts = join_names(f"{count:,} {reason}" for reason, count in left_out.items())
    if all(row.control for row in judgments):
        cause = f"Its rows are {counts}." if left_out else "Check the step that wrote it."
        raise InputError(f"{name}: there are no judgments of any system. {cause}")
    if reading.left_out - reading.expected:
        warn(f"Rows that count for no system are left out: {counts}.")
    return replace(judgments, language=pair or language, left_out=left_out)


def _read_file(
    path: str,
    reading: Reading,
    language: str | None,
    found: dict[str, None],
    sheet_name: str | None,
    encoding: str | None,
) -> Judgments:
    """The file's judgments in `language`. All the pairs that it has are added to `found`."""
    content = _open(path, reading, sheet_name, encoding)
    if isinstance(content, Judgments):
        found |= dict.fromkeys(filter(None, [content.language]))
        if not is_wanted(content.language, language):
            return Judgments([])
        reading.left_out.update(content.left_out)
        if CONTROLS not in content.left_out:
            reading.left_out[CONTROLS] += _controls(content)
            reading.expected[CONTROLS] += _controls(content)
        return content
    is_appraise = appraise.is_appraise(content)
    sheet = appraise.with_titles(content) if is_appraise else content
    pairs = pairs_by_row(sheet.table)
    if "" in pairs and len(set(pairs)) > 2:
        raise InputError(
            f"{sheet.place(pairs.index(''))}: the language is empty, and the table has several. "
            "Give it on every row."
        )
    found |= dict.fromkeys(filter(None, pairs))
    if unwanted := {pair for pair in set(pairs) if not is_wanted(pair, language)}:
        sheet = sheet.only([row for row, pair in enumerate(pairs) if pair not in unwanted])
    if not len(sheet):
        return Judgments([])
    the_only_pair(dict.fromkeys(filter(None, pairs)), language, sheet.name)
    return appraise.read_appraise(sheet, reading) if is_appraise else _read_sheet(sheet, reading)


def _open(
    path: str, reading: Reading, sheet: str | None, encoding: str | None
) -> Judgments | Sheet:
    """The judgments, or the table that they are in."""
    name = display_name(path)
    with open_bytes(path) as stream:
        beginning = stream.read(4096)
        stream.seek(0)
        start = beginning.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lstrip()
        titles = start.partition(b"\n")[0].split()
        if beginning.startswith(b"SQLite format 3\0"):
            campaign: Judgments = import_module("mtgauge.campaign.export").read_campaign(path)
            return campaign
        if start.startswith(b"{") and jsonl.KIND.encode() in start:
            return jsonl.read_jsonl(lines_of(stream, name, encoding), name, reading)
        if _APPRAISE_HEADER.fullmatch(start):  # published in a file of its own, beside the data
            return Judgments([])
        if path.lower().removesuffix(".gz").endswith(".score"):
            return wmt.read_segment_scores(
                _score_file(lines_of(stream, name, encoding), name), reading
            )
        if {b"WorkerId", b"sys_id"} <= {*titles} or b"mqm_avg_score" in titles:
            return wmt.spaced_table(lines_of(stream, name, encoding), name)
        if (kind := detect(stream, path)) == "xml":
            return read_edited_xliff(path, encoding)
        try:
            return Sheet(table_in(stream, path, kind, columns.is_known_title, sheet, encoding))
        except NoSuchSheetError:
            warn(f"{name} has no sheet {sheet!r}, so the one with judgments is read.")
    return Sheet(read_table(path, columns.is_known_title, encoding=encoding))


def _score_file(lines: Sequence[str], name: str) -> Sheet:
    if re.search(r"\.(sys|doc|domain)\.score", name):
        raise InputError(f"{name} has no scores of segments. Give the .seg.score file beside it.")
    return wmt.spaced_table(lines, name, ["system", "score"])


def _read_sheet(sheet: Sheet, reading: Reading) -> Judgments:
    if wmt.is_ranking(sheet):
        return wmt.read_ranking(sheet, reading)
    if wmt.is_direct_assessment(sheet):
        return wmt.read_direct_assessment(sheet, reading)
    if not sheet.titles:
        raise InputError(
            f"{sheet.name} is in no known format of judgments. Begin a table with the titles "
            "system, segment, rater and score, rank or the criteria."
        )
    read = mqm.read_mqm if mqm.is_mqm(sheet) else long_table.read_long_table
    judgments = read(without_summaries(sheet), reading)
    warn_of_spellings(judgments, sheet.name)
    reading.left_out[CONTROLS] += _controls(judgments)
    return judgments


def _controls(judgments: Judgments) -> int:
    return sum(row.control for row in judgments)


def _merged(parts: Sequence[Judgments], name: str) -> Judgments:
    if len(parts) < 2:
        return parts[0] if parts else Judgments([])
    scales = {part.scale for part in parts if part.scale}
    if len(scales) > 1:
        shown = join_names(f"{low:g} to {high:g}" for low, high in sorted(scales))
        raise InputError(
            f"{name}: the scores are on different scales, {shown}. Read the files one by one, or "
            "name the scale that they share with --scale LOW-HIGH."
        )
    rows: list[Judgment] = [
        row if row.screen is None else row._replace(screen=f"{number}:{row.screen}")
        for number, part in enumerate(parts, 1)
        for row in part
    ]
    return Judgments(
        with_shared_segments(rows),
        next(iter(scales), None),
        segments=max(part.segments or 0 for part in parts) or None,
        ordered_pairs=all(part.ordered_pairs for part in parts),
    )
