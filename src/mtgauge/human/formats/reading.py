"""Reading human judgments from files in any of the known formats."""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.human.error_lists import with_unlisted_systems
from mtgauge.human.formats import appraise, columns, forms, jsonl, mqm, wmt
from mtgauge.human.formats.common import CONTROLS, Reading, with_shared_segments
from mtgauge.human.formats.post_edits import read_edited_xliff
from mtgauge.human.formats.table import read_answer_table
from mtgauge.io.detection import InputFile, open_input
from mtgauge.io.files import display_name
from mtgauge.io.frames import Frame, takes_frames
from mtgauge.io.languages import is_wanted, stated_by_row, the_only_pair, wanted_pairs
from mtgauge.io.lines import lines_of
from mtgauge.io.multilingual import read_in_language
from mtgauge.io.options import ReadOptions
from mtgauge.io.reading import read_table, table_in
from mtgauge.io.score_rows import bind_labels, segment_title, stated_direction
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import titles_of
from mtgauge.judgments import OVERALL, Judgment, Judgments, Scale
from mtgauge.phrases import join_names

File: TypeAlias = str | os.PathLike[str] | Frame
_Part: TypeAlias = tuple[Judgments | TextTable, dict[str, str], list[str] | None]
"""What a file has of one language, and its pairs' spelling by code. If it lists only errors, the
third item has the systems that it names in other languages alone."""

# By name, as the registry knows metrics: a campaign stands above this package, and owns its SQL.
_CAMPAIGN_READER = "mtgauge.campaign.export"
_APPRAISE = "Appraise"  # the format of such a table once it has titles
_ITEM_ROLES = ("batch", "item", "document", "system-name", "segment")
_APPRAISE_HEADER = re.compile(rb"username,system,itemid,[\w,]+\s*")


@takes_frames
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
    review_forms: bool = False,
    systems: Sequence[str] = (),
    unlisted: str | None = None,
    unconfirmed: bool = False,
    **options: Any,
) -> Judgments:
    """Read the judgments of one study, from DataFrames or files in any of the known formats.

    `language` picks a pair out of mixed files. Appraise's items become segments through the table
    `items`, or through `documents`, the document id of each segment of the test set. `scale`
    replaces the one that the scores suggest. `severities` are accepted beside the usual ones, and
    `criterion` is the title of a further column of scores. `options` are those of `mtgauge.load`
    for tables, such as `delimiter`, `system_name_column` and `lower_is_better`.

    With `review_forms`, a list of errors that names no system is named after its file. Without it,
    that happens only if the list states a word count, or every path names one of the `systems`.
    `unlisted` says whether segments without a row are "clean" or "skipped". With `unconfirmed`,
    the post-edits that XLIFF marks as unconfirmed count too.
    """
    given: Any = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = list(dict.fromkeys(os.fspath(path) for path in given))
    name = join_names(map(display_name, files), most=3)
    how = ReadOptions(language=language, sheet=sheet, encoding=encoding, **options)
    beside = ReadOptions(encoding=encoding)
    table = None if items is None else read_table(str(items), _ITEM_ROLES, beside)
    criterion = criterion and criterion.lower()
    reading = Reading(how, scale, set(severities), criterion, table, documents, files)
    engines = forms.engines_by_path(files, systems)
    if len(systems) == 1 and len(files) == 1:
        engines = {files[0]: systems[0]}
    is_named = len(systems) > 1 and set(engines.values()) <= set(systems)
    reading = replace(
        reading, engines=engines, are_forms=review_forms or is_named, unconfirmed=unconfirmed
    )
    found: dict[str, str] = {}
    parts = [_read_file(path, reading, found) for path in files]
    pair = the_only_pair(found, language, name)
    judgments = _merge([part for part in parts if part.rows], name)
    left_out = _report_left_out(judgments, reading, name)
    judgments = with_unlisted_systems(judgments, unlisted, f"{name} for {pair}")
    if unlisted:
        if unlisted not in ("clean", "skipped"):
            raise InputError(f"Unlisted segments cannot be {unlisted!r}. Give clean or skipped.")
        judgments = judgments.with_reviews(unlisted=unlisted)
    directions = dict(judgments.higher_is_better)
    for each in judgments.criteria:
        if (stated := stated_direction(names_of(each), how)) is not None:
            directions[each] = stated
    return replace(
        judgments,
        language=pair or language,
        left_out=left_out,
        higher_is_better=directions,
        unnamed_raters=frozenset(reading.unnamed_raters),
        roster=[rater for part in parts for rater in part.roster],
    )


def _report_left_out(judgments: Judgments, reading: Reading, name: str) -> dict[str, int]:
    """Warn of the rows that count for no system, and refuse files that have no others."""
    left_out = {reason: count for reason, count in reading.left_out.most_common() if count}
    counts = join_names(f"{count:,} {reason}" for reason, count in left_out.items())
    if all(row.control for row in judgments):
        cause = f"Its rows are {counts}." if left_out else "Check the step that wrote it."
        raise InputError(f"{name}: there are no judgments of any system. {cause}")
    if reading.left_out - reading.expected:
        warn(f"Rows that count for no system are left out: {counts}.")
    return left_out


def names_of(criterion: str) -> list[str]:
    """List what an option may call a criterion: its name, or the title of its column."""
    return [criterion, f"{criterion} score", *(titles_of("score") if criterion == OVERALL else ())]


def _read_file(path: str, reading: Reading, found: dict[str, str]) -> Judgments:
    """Read the file's judgments in the chosen language, and add all its pairs to `found`."""
    language = reading.options.language
    with open_input(path, reading.options) as file:
        content, pairs, elsewhere = read_in_language(
            file, "judgments", lambda: _by_language(file, reading)
        )
    found |= pairs
    if isinstance(content, Judgments):
        if not is_wanted(content.language, language):
            return Judgments([])
        reading.left_out.update(content.left_out)
        if CONTROLS not in content.left_out:
            reading.left_out[CONTROLS] += _controls(content)
            reading.expected[CONTROLS] += _controls(content)
        return content
    if not len(content):
        return Judgments([])
    read = appraise.read_appraise if content.format == _APPRAISE else _read_table
    judgments = read(content, reading)
    if not mqm.is_mqm(content):
        return judgments
    judgments = replace(judgments, reviews=forms.reviews_of(content, judgments, elsewhere))
    if reading.are_forms or (len(reading.files) > 1 and "word-count" in forms.facts_of(content)):
        return forms.name_engine(judgments, reading.engines[path], content)
    return judgments


def pairs_of_judgments(
    path: str, options: ReadOptions, severities: Iterable[str] = ()
) -> dict[str, str]:
    """Give the spelling of the pair that a file states, by code. Several raise a LanguageError."""
    reading = Reading(options, None, set(severities), None, None, None, [path])
    with open_input(path, options) as file:
        return read_in_language(file, "judgments", lambda: _by_language(file, reading))[1]


def _by_language(file: InputFile, reading: Reading) -> Callable[[str | None], _Part]:
    """Parse a file. The result gives a language's part of it."""
    content = _parse(file, reading)
    if isinstance(content, Judgments):
        return lambda _: (content, {code: code for code in filter(None, [content.language])}, None)
    table = content
    if appraise.is_appraise(table):
        table = replace(appraise.with_titles(table), format=_APPRAISE)
    if is_list := mqm.is_mqm(table):
        table = forms.with_facts(forms.without_blank_rows(table), file.options.system_name_column)
        is_list = not forms.has_clean_row(table)
    pairs, spellings = stated_by_row(table)
    if "" in pairs and len(set(pairs)) > 2:
        raise InputError(
            f"{table.place(pairs.index(''))}: the language is empty, and the table has several. "
            "Give it on every row."
        )
    found = {pair: spelling for pair, spelling in zip(pairs, spellings, strict=True) if pair}

    def read(language: str | None) -> _Part:
        wanted = {pair: found[pair] for pair in wanted_pairs(found, language)}
        the_only_pair(wanted, language, table.name)
        if len(wanted) == len(found):
            return table, found, [] if is_list else None
        rows = [row for row, pair in enumerate(pairs) if pair in wanted]
        named = table.bind("system-name", file.options.system_name_column)
        names = table.texts(named.optional("system-name")) if is_list else []
        elsewhere = sorted({*names} - {"", *(names[row] for row in rows if names)})
        return table.only(rows), wanted or found, elsewhere if is_list else None

    return read


def _parse(file: InputFile, reading: Reading) -> Judgments | TextTable:
    """Return the judgments, or the table that they are in."""
    start, name = file.start[:4096], file.name
    titles = start.partition(b"\n")[0].split()

    def lines() -> Sequence[str]:
        return lines_of(file.stream, name, file.options.encoding)

    if start.startswith(b"SQLite format 3"):
        campaigns = import_module(_CAMPAIGN_READER)
        # Beside other files, a campaign that has no answers yet does no harm.
        read = campaigns.read_campaign if reading.files[1:] else campaigns.require_answers
        campaign: Judgments = read(file.path)
        return campaign
    if start.startswith(b"{") and jsonl.KIND.encode() in start:
        return jsonl.read_jsonl(lines(), name, reading)
    if _APPRAISE_HEADER.fullmatch(start):  # published in a file of its own, beside the data
        return Judgments([])
    if re.search(r"\.(sys|doc|domain)\.score", name):
        raise InputError(f"{name} has no scores of segments. Give the .seg.score file beside it.")
    if file.path.lower().removesuffix(".gz").endswith(".score"):
        table = wmt.read_spaced_table(lines(), name, ["system", "score"])
        return wmt.read_segment_scores(table, reading)
    if {b"WorkerId", b"sys_id"} <= {*titles} or b"mqm_avg_score" in titles:
        return wmt.read_spaced_table(lines(), name)
    if file.kind == "xml":
        return read_edited_xliff(file, reading)
    return table_in(file, columns.SCHEMA, sheets=())


def _read_table(table: TextTable, reading: Reading) -> Judgments:
    if wmt.is_ranking(table):
        return wmt.read_ranking(table, reading)
    if wmt.is_direct_assessment(table):
        return wmt.read_direct_assessment(table, reading)
    if not table.titles:
        raise InputError(
            f"{table.name} is in no known format of judgments. Begin a table with the titles "
            "system, segment, rater and score, rank or the criteria. --header-row and --delimiter "
            "say how it is laid out."
        )
    table = columns.bind_systems(bind_labels(table, reading.options))
    if mqm.is_mqm(table):
        columns.check_vendors(table, reading)
    if mqm.is_mqm(table) and (reading.are_forms or "word-count" in forms.facts_of(table)):
        table = forms.with_segments(table)
    judgments = (mqm.read_mqm if mqm.is_mqm(table) else read_answer_table)(table, reading)
    reading.left_out[CONTROLS] += _controls(judgments)
    return replace(judgments, segment_title=segment_title(table) or None)


def _controls(judgments: Judgments) -> int:
    return sum(row.control for row in judgments)


def _merge(parts: Sequence[Judgments], name: str) -> Judgments:
    if len(parts) < 2:
        return parts[0] if parts else Judgments([])
    scales = {part.scale for part in parts if part.scale}
    if len(scales) > 1:
        shown = join_names(f"{low:g} to {high:g}" for low, high in sorted(scales))
        raise InputError(
            f"{name}: the scores are on different scales, {shown}. Read the files one by one, or "
            "name the scale that they share with --scale LOW-HIGH."
        )
    titles = {part.segment_title for part in parts}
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
        higher_is_better=dict(ChainMap(*(dict(part.higher_is_better) for part in parts))),
        positions={segment: n for part in parts for segment, n in part.positions.items()},
        segment_title=titles.pop() if len(titles) == 1 else None,
        reviews=[review for part in parts for review in part.reviews],
        job=[segment for part in parts for segment in part.job],
        utf16_spans=any(part.utf16_spans for part in parts),
    )
