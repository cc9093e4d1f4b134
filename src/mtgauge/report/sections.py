"""The report's sections. To add one, write its function and name it in `SECTIONS`."""

from collections.abc import Callable
from itertools import combinations, pairwise

from mtgauge.analysis.breakdowns import NgramMatches, groupings
from mtgauge.analysis.tables import (
    CLASS_MEANINGS,
    check_meanings,
    checks_table,
    class_tables,
    group_table,
    leads_table,
    ngram_table,
    skipped_checks,
    word_accuracy_table,
)
from mtgauge.analysis.word_errors import LETTERS
from mtgauge.comparison.tables import (
    checkpoints_table,
    describe_adaptive,
    domain_tables,
    matrix_table,
    pairs_table,
    ranking_table,
)
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings
from mtgauge.report import charts
from mtgauge.report.blocks import (
    Columns,
    Copyable,
    Definitions,
    Fold,
    Lead,
    Notes,
    Part,
    SegmentBrowser,
    Switch,
)
from mtgauge.report.data import ReportData
from mtgauge.report.methods import methods_paragraph
from mtgauge.report.people import people
from mtgauge.scores import Scores
from mtgauge.scoring.tables import signatures

_MOST_SYSTEMS_FOR_ALL_PAIRS = 10
_CLEAN_AUDIT = {
    True: "The audit of the test found no reference made from a system, no twin systems and no "
    "shifted lines.",
    False: "The audit of the test found no twin systems.",
}


def verdict(study: ReportData) -> list[Part]:
    comparison, analysis = study.comparison, study.analysis
    parts: list[Part] = [Lead(comparison.verdict)]
    findings = [finding.message for finding in comparison.audit]
    if findings:
        parts.append(Notes("Audit of the test", findings))
    elif comparison.outputs:
        parts.append(_CLEAN_AUDIT[bool(comparison.corpus.references)])
    warnings = dict.fromkeys([*comparison.warnings, *(analysis.warnings if analysis else ())])
    # The error analysis looks for shifts too, and may put their ends a line or two apart.
    is_shifted = any(finding.kind == "shifted_lines" for finding in comparison.audit)
    cautions = [
        w for w in warnings if w not in findings and not (is_shifted and " shifted by " in w)
    ]
    if cautions:
        parts.append(Notes("Bear in mind", cautions))
    gaps = []
    if analysis is None:
        gaps.append("Only scores were given, so there are no errors, checks or segments to show.")
    elif not analysis.corpus.references:
        gaps.append("There is no reference (-r), so no classes of error and no overlap scores.")
    if analysis and analysis.corpus.sources is None:
        gaps.append("There is no source (-s), so most checks could not run.")
    if len(study.systems) == 1:
        gaps.append("There is only one system, so no tests and no differences.")
    return [*parts, Notes("Missing from this report", gaps)] if gaps else parts


def ranking(study: ReportData) -> list[Part]:
    baseline = study.comparison.method.baseline
    parts: list[Part] = [
        Columns([ranking_table(ranking, baseline), charts.ranking_chart(ranking)])
        for ranking in study.comparison.comparisons
    ]
    designs = [own.adaptive for own in study.comparison.comparisons if own.adaptive]
    parts += [describe_adaptive(design, study.comparison.method) for design in designs]
    if parts and baseline is None and len(study.systems) > 1:
        parts.append(
            "A rank is the range of places that the tests allow. Each cluster is significantly "
            "better than all below it. Intervals may overlap although two systems differ, because "
            "the tests compare them segment by segment."
        )
    return parts


def checkpoints(study: ReportData) -> list[Part]:
    if (found := study.comparison.checkpoints) is None:
        return []
    ranking = next(own for own in study.comparison.comparisons if own.metric == found.metric)
    key = " A hollow dot is significantly worse than the best." * bool(found.as_good)
    return [
        f"{found} The band is the 95% interval.{key}",
        Columns([checkpoints_table(study.comparison), charts.checkpoint_chart(ranking, found)]),
    ]


def domains(study: ReportData) -> list[Part]:
    baseline = study.comparison.method.baseline
    options: dict[str, list[Part]] = {
        own.domain: [own.verdict, *domain_tables(own, baseline)] for own in study.comparison.domains
    }
    return [Switch("Domain", options)] if options else []


def tests(study: ReportData) -> list[Part]:
    by_metric: dict[str, list[Part]] = {
        ranking.label: [
            matrix_table(ranking),
            Fold("The p-value of each pair", [pairs_table(ranking)]),
        ]
        for ranking in study.comparison.comparisons
        if ranking.pairs
    }
    key = f"A star marks a significant difference. {study.comparison.method}"
    return [key, Switch("Metric", by_metric)] if by_metric else []


def correlations(study: ReportData) -> list[Part]:
    if study.judgments is None:
        return []
    from mtgauge.meta.correlation import correlation_of
    from mtgauge.report.correlations import correlation_section

    try:
        with recorded_warnings(pass_on=False):  # they are shown in the section
            result = correlation_of(study.comparison, study.judgments)
    except InputError as error:
        return [f"They cannot be compared. {error}"]
    if result is None:
        return []
    notes = [Notes("Bear in mind", result.warnings)] if result.warnings else []
    return [*correlation_section(result), *notes]


def suites(study: ReportData) -> list[Part]:
    if not study.suites:
        return []
    from mtgauge.report.suite_section import suite_section

    return [Switch("Suite", {result.suite.name: suite_section(result) for result in study.suites})]


def error_profiles(study: ReportData) -> list[Part]:
    if study.analysis is None or not study.analysis.corpus.references:
        return []
    systems = study.analysis.systems
    bars = [
        charts.bar_chart(kind, {name: s.classes[kind].rate or 0 for name, s in systems.items()})
        for kind in LETTERS
    ]
    tables = class_tables(study.analysis)
    return [
        "Errors per 100 words, against the reference; each chart has its own scale. A good "
        "paraphrase counts as errors too, so compare the systems with each other. Select any "
        "underlined figure to see its segments.",
        Columns(bars),
        Columns(
            [
                Switch("Show", {table.title: [table] for table in tables}),
                Definitions(CLASS_MEANINGS),
            ]
        ),
    ]


def checks(study: ReportData) -> list[Part]:
    if study.analysis is None:
        return []
    return [
        "These need no reference. They point to segments worth reading; some are false alarms.",
        checks_table(study.analysis),
        *skipped_checks(study.analysis).splitlines(),
        Fold("What each check looks for", [Definitions(check_meanings())]),
    ]


def breakdowns(study: ReportData) -> list[Part]:
    if study.analysis is None:
        return []
    tables = [
        group_table(kind, grouping, _best_first(study, metric))
        for kind, grouping in groupings(study.analysis).items()
        for metric, by_system in study.comparison.scores.items()
        # In an adaptive design, each system's mean would be over other segments.
        if not any(scores.raced for scores in by_system.values())
    ]
    parts: list[Part] = [Switch("Scores", {t.title: [t] for t in tables})] if tables else []
    if study.analysis.corpus.references:
        parts.append(word_accuracy_table(study.analysis))
    return parts


def head_to_head(study: ReportData) -> list[Part]:
    if study.analysis is None or not study.comparison.scores:
        return []
    scores = _best_first(study, next(iter(study.comparison.scores)))
    names = list(scores)
    matches = NgramMatches(study.analysis) if study.analysis.corpus.references else None
    pairs, parts = list(combinations(names, 2)), list[Part]()
    if len(names) > _MOST_SYSTEMS_FOR_ALL_PAIRS:
        pivot = study.comparison.method.baseline or names[0]
        neighbours = set(pairwise(names))
        pairs = [pair for pair in pairs if pivot in pair or pair in neighbours]
        parts.append(f"Each system is set against {pivot} and against its neighbours in rank.")
    by_pair: dict[str, list[Part]] = {}
    for a, b in pairs:
        both_ways = [(a, b), (b, a)]
        leads = [leads_table(scores, *pair) for pair in both_ways]
        ngrams = [ngram_table(matches, *pair) for pair in both_ways if matches]
        by_pair[f"{a} and {b}"] = [Columns(ngrams), Columns(leads)]
    return [*parts, Switch("Systems", by_pair)] if by_pair else []


def methods(study: ReportData) -> list[Part]:
    parts: list[Part] = [Copyable(methods_paragraph(study.comparison, study.analysis))]
    if study.comparison.scores:
        parts.append("Pass a signature to mtgauge with -m to reproduce its score.")
        parts.append(Copyable(signatures(study.comparison.scores), is_code=True))
    return parts


def segments(study: ReportData) -> list[Part]:
    return [SegmentBrowser()] if study.analysis else []


# By title, in order. A section with no parts is left out.
SECTIONS: dict[str, Callable[[ReportData], list[Part]]] = {
    "Verdict": verdict,
    "Ranking": ranking,
    "Checkpoints": checkpoints,
    "Domains": domains,
    "Pairwise tests": tests,
    "People": people,
    "Metrics and people": correlations,
    "Error profiles": error_profiles,
    "Checks": checks,
    "Breakdowns": breakdowns,
    "Head to head": head_to_head,
    "Test suites": suites,
    "Methods": methods,
    "Segments": segments,
}


def _best_first(study: ReportData, metric: str) -> dict[str, Scores]:
    by_system = study.comparison.scores[metric]
    return {name: by_system[name] for name in study.systems if name in by_system}
