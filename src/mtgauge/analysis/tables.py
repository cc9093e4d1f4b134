"""An error analysis and its breakdowns, laid out for people and for programs."""

from collections.abc import Iterable, Mapping
from itertools import permutations

from mtgauge.analysis import Analysis
from mtgauge.analysis.breakdowns import (
    Grouping,
    NgramMatches,
    groupings,
    largest_leads,
    word_accuracy,
)
from mtgauge.analysis.checks import CHECKS
from mtgauge.analysis.sentences import describe_diagnosis, no_differences, profiles
from mtgauge.analysis.word_errors import LETTERS
from mtgauge.corpus import own_ids
from mtgauge.phrases import decimals_for, join_names, segments_named
from mtgauge.render.links import Selection, count, link
from mtgauge.render.tables import Block, Cell, Table, number
from mtgauge.scores import Scores

CLASS_MEANINGS = {
    "inflection": "the right word in the wrong form or case",
    "reordering": "the right word in the wrong place",
    "missing": "a reference word with nothing in its place",
    "extra": "an output word with nothing in its place",
    "lexical": "another word in its place",
}
_NO_CLASSES = "Classes of error need a reference (-r)."

_FIGURES = {
    "rate": "Errors per 100 words",
    "words": "Words in error",
    "blocks": "Blocks of adjacent errors",
}
CAVEAT = "The checks point to segments worth reading. Some findings may be false alarms."
SEE_FINDINGS = "--findings lists them all, with their causes."

_MOST_EXAMPLES = 8


def analysis_blocks(analysis: Analysis, *, findings: bool = False) -> list[Block]:
    blocks: list[Block] = [_NO_CLASSES]
    if analysis.corpus.references:
        blocks = [*class_tables(analysis), _class_method(analysis)]
    lines = flagged_lines(analysis)
    flagged = findings_table(analysis) if findings else "\n".join(lines and [*lines, SEE_FINDINGS])
    return [
        *blocks,
        checks_table(analysis),
        *filter(None, [terminology_table(analysis), flagged, CAVEAT, skipped_checks(analysis)]),
        *_diagnosis_blocks(analysis),
    ]


def _diagnosis_blocks(analysis: Analysis) -> list[Block]:
    said = profiles(analysis.diagnosis)
    paragraphs = [*(str(own) for own in said if own.sentences), *no_differences(said)]
    return [describe_diagnosis(analysis.diagnosis), *paragraphs] if said else []


def class_tables(analysis: Analysis) -> list[Table]:
    """Make tables of the rates, the counts and the blocks, each by system and class."""
    rows: dict[str, list[list[Cell]]] = {figure: [] for figure in _FIGURES}
    for name, system in analysis.systems.items():
        for table in rows.values():
            table.append([name])
        for kind, total in system.classes.items():
            selection = Selection(f"{name}: {kind} errors", total.segments, name, error_class=kind)
            figures = [number(total.rate), count(total.words), count(total.blocks)]
            for table, figure in zip(rows.values(), figures, strict=True):
                table[-1].append(link(figure, selection))
    return [Table(["system", *LETTERS], rows[figure], title) for figure, title in _FIGURES.items()]


def _class_method(analysis: Analysis) -> str:
    return (
        "Classes after Hjerson, counted in the reference, but for extra words. Tokeniser: "
        f"{analysis.method['tokenize']}. Base forms: {analysis.method['base_forms']}."
    )


def checks_table(analysis: Analysis, wanted: Iterable[str] = CHECKS) -> Table:
    """Count each system's flagged segments, for those of the `wanted` checks that ran."""
    checks = [check for check in wanted if check not in analysis.skipped]
    rows: list[list[Cell]] = []
    for name, system in analysis.systems.items():
        found = {check: list(system.findings[check]) for check in checks}
        selections = [Selection(f"{name}: {c}", found[c], name, check=c) for c in checks]
        rows.append([name, *(link(count(len(s.segments)), s) for s in selections)])
    return Table(["system", *checks], rows, "Segments flagged")


def terminology_table(analysis: Analysis) -> Table | None:
    rows: list[list[Cell]] = [
        [
            name,
            count(own.terms),
            count(own.translated),
            number(own.compliance, 1),
            count(own.forbidden),
        ]
        for name, system in analysis.systems.items()
        if (own := system.terminology)
    ]
    columns = ["system", "terms", "translated", "% compliance", "forbidden terms"]
    return Table(columns, rows, "Terminology") if rows else None


def findings_table(analysis: Analysis) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            number(at + 1, 0),
            check,
            span.side,
            number(span.start, 0),
            number(span.end, 0),
            span.note,
        ]
        for name, system in analysis.systems.items()
        for check, found in system.findings.items()
        for at, spans in found.items()
        for span in spans
    ]
    table = Table(["system", "segment", "check", "side", "start", "end", "note"], rows, "Findings")
    return table.with_ids(own_ids(analysis.corpus))


def flat_findings_table(analysis: Analysis) -> Table:
    """List every finding with its texts, so that the table can be sent to whoever mends them."""
    table, sources = findings_table(analysis), analysis.corpus.sources
    texts = [
        [sources[at] if sources else "", system.outputs[at]]
        for system in analysis.systems.values()
        for found in system.findings.values()
        for at, spans in found.items()
        for _ in spans
    ]
    rows = [[*row, *own] for row, own in zip(table.rows, texts, strict=True)]
    return Table([*table.columns, "source", "output"], rows, table.title)


def flat_analysis_table(analysis: Analysis) -> Table:
    """Make a table with a row for each system and each class or check."""
    rows: list[list[Cell]] = []
    for name, system in analysis.systems.items():
        for kind, total in system.classes.items():
            figures = [count(total.words), number(total.rate), count(total.blocks)]
            rows.append([name, "class", kind, *figures, ""])
        for check, found in system.findings.items():
            places = " ".join(str(at + 1) for at in found)
            rows.append([name, "check", check, count(len(found)), "", "", places])
        if terms := system.terminology:
            figures = [count(terms.translated), number(terms.compliance)]
            rows.append([name, "terms", "compliance", *figures, "", ""])
    return Table(["system", "kind", "name", "count", "rate", "blocks", "segments"], rows)


def skipped_checks(analysis: Analysis) -> str:
    return "\n".join(skipped_lines(analysis))


def skipped_lines(analysis: Analysis) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for check, reason in analysis.skipped.items():
        by_reason.setdefault(reason, []).append(check)
    return [
        f"Not checked: {join_names(checks)}. {'Each' if checks[1:] else 'It'} {reason}."
        for reason, checks in by_reason.items()
    ]


def check_meanings() -> Mapping[str, str]:
    return {name: check.__doc__ or "" for name, check in CHECKS.items()}


def flagged_lines(analysis: Analysis) -> list[str]:
    return [
        f"{name}, {check}: {segments_named(list(found), ids=own_ids(analysis.corpus))}"
        for name, system in analysis.systems.items()
        for check, found in system.findings.items()
        if found
    ]


def group_table(kind: str, grouping: Grouping, by_system: Mapping[str, Scores]) -> Table:
    metric = next(iter(by_system.values())).label
    decimals = decimals_for(scores.score for scores in by_system.values())
    columns = [scores.by(grouping.labels) for scores in by_system.values()]
    rows: list[list[Cell]] = []
    for label, members in grouping.members.items():
        size = link(count(len(members)), Selection(f"{kind}: {label}", members))
        rows.append([label, size, *(number(column[label], decimals) for column in columns)])
    return Table([kind, "segments", *by_system], rows, f"{metric} by {kind}")


def word_accuracy_table(analysis: Analysis) -> Table:
    rows: list[list[Cell]] = []
    for band, by_system in word_accuracy(analysis).items():
        rows.append([band])
        for name, found in by_system.items():
            label = f"{name}: missed words of frequency {band}"
            selection = Selection(label, list(found.lacking), name, words=found.lacking)
            rows[-1].append(link(number(found.accuracy, 1), selection))
    title = "Reference words that the output has, per cent"
    return Table(["frequency in the references", *analysis.systems], rows, title)


def ngram_table(matches: NgramMatches, system: str, other: str) -> Table:
    rows: list[list[Cell]] = []
    for words, ours, theirs, segments, *_ in matches.leads(system, other, _MOST_EXAMPLES):
        text = " ".join(words)
        label = f"“{text}”: right in {system}, not in {other}"
        selection = Selection(label, segments, system, other, ngram=words)
        rows.append([text, count(ours), count(theirs), link(count(len(segments)), selection)])
    title = f"N-grams that {system} gets right and {other} does not"
    return Table(["n-gram", system, other, "segments"], rows, title)


def leads_table(by_system: Mapping[str, Scores], system: str, other: str) -> Table:
    ours, theirs = by_system[system], by_system[other]
    decimals = decimals_for([ours.score, theirs.score])
    rows: list[list[Cell]] = []
    for at in largest_leads(ours, theirs, _MOST_EXAMPLES):
        a, b = (float(s.reduction.segment_scores(s.rows[at])) for s in (ours, theirs))
        place = link(number(at + 1, 0), Selection(f"segment {at + 1}", [at], system, other))
        rows.append(
            [place, *(number(x, decimals) for x in (a, b)), number(a - b, decimals, sign=True)]
        )
    title = f"Segments where {system} leads {other} most, by {ours.label}"
    return Table(["segment", system, other, "difference"], rows, title)


def all_breakdowns(analysis: Analysis, by_system: Mapping[str, Scores]) -> list[Table]:
    """Lay out all breakdowns for a terminal. Only the first two systems are set side by side."""
    tables = [group_table(kind, group, by_system) for kind, group in groupings(analysis).items()]
    if analysis.corpus.references:
        tables.append(word_accuracy_table(analysis))
        matches = analysis.ngram_matches
    for pair in permutations(list(by_system)[:2], 2):
        tables += [ngram_table(matches, *pair)] if analysis.corpus.references else []
        tables.append(leads_table(by_system, *pair))
    return tables
