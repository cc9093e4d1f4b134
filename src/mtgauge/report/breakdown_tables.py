"""Breakdowns of the scores and the words, as tables."""

from collections.abc import Mapping
from itertools import permutations

from mtgauge.analysis import Analysis
from mtgauge.analysis.breakdowns import Grouping, groupings, largest_leads, word_accuracy
from mtgauge.analysis.ngrams import NgramMatches
from mtgauge.phrases import decimals_for
from mtgauge.report.selection import Selection, count, linked
from mtgauge.report.tables import Cell, Table, number
from mtgauge.scores import Scores

MOST_EXAMPLES = 8


def group_table(kind: str, grouping: Grouping, by_system: Mapping[str, Scores]) -> Table:
    metric = next(iter(by_system.values())).label
    decimals = decimals_for(scores.score for scores in by_system.values())
    columns = [scores.by(grouping.labels) for scores in by_system.values()]
    rows: list[list[Cell]] = []
    for label, members in grouping.members.items():
        size = linked(count(len(members)), Selection(f"{kind}: {label}", members))
        rows.append([label, size, *(number(column[label], decimals) for column in columns)])
    return Table([kind, "segments", *by_system], rows, f"{metric} by {kind}")


def word_accuracy_table(analysis: Analysis) -> Table:
    rows: list[list[Cell]] = []
    for band, by_system in word_accuracy(analysis).items():
        rows.append([band])
        for name, found in by_system.items():
            label = f"{name}: missed words of frequency {band}"
            selection = Selection(label, list(found.lacking), name, words=found.lacking)
            rows[-1].append(linked(number(found.accuracy, 1), selection))
    title = "Reference words that the output has, per cent"
    return Table(["frequency in the references", *analysis.systems], rows, title)


def ngram_table(matches: NgramMatches, system: str, other: str) -> Table:
    rows: list[list[Cell]] = []
    for words, ours, theirs, segments in matches.leads(system, other, MOST_EXAMPLES):
        text = " ".join(words)
        label = f"“{text}”: right in {system}, not in {other}"
        selection = Selection(label, segments, system, other, ngram=words)
        rows.append([text, count(ours), count(theirs), linked(count(len(segments)), selection)])
    title = f"N-grams that {system} gets right and {other} does not"
    return Table(["n-gram", system, other, "segments"], rows, title)


def leads_table(by_system: Mapping[str, Scores], system: str, other: str) -> Table:
    ours, theirs = by_system[system], by_system[other]
    decimals = decimals_for([ours.score, theirs.score])
    rows: list[list[Cell]] = []
    for at in largest_leads(ours, theirs, MOST_EXAMPLES):
        a, b = (float(s.reduction.segment_scores(s.rows[at])) for s in (ours, theirs))
        place = linked(number(at + 1, 0), Selection(f"segment {at + 1}", [at], system, other))
        rows.append(
            [place, *(number(x, decimals) for x in (a, b)), number(a - b, decimals, sign=True)]
        )
    title = f"Segments where {system} leads {other} most, by {ours.label}"
    return Table(["segment", system, other, "difference"], rows, title)


def all_breakdowns(analysis: Analysis, by_system: Mapping[str, Scores]) -> list[Table]:
    """For a terminal, where only the first two systems are set against each other."""
    tables = [group_table(kind, group, by_system) for kind, group in groupings(analysis).items()]
    if analysis.corpus.references:
        tables.append(word_accuracy_table(analysis))
        matches = NgramMatches(analysis)
    for pair in permutations(list(by_system)[:2], 2):
        tables += [ngram_table(matches, *pair)] if analysis.corpus.references else []
        tables.append(leads_table(by_system, *pair))
    return tables
