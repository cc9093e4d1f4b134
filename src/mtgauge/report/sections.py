"""The report's sections. To add one, write its function and name it in `SECTIONS`."""

from collections.abc import Callable
from itertools import combinations, pairwise

from mtgauge.analysis.breakdowns import groupings
from mtgauge.analysis.diagnosis import diagnose
from mtgauge.analysis.sentences import describe_diagnosis, no_differences, profiles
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
    paper_tables,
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
    Profiles,
    SegmentBrowser,
    Switch,
    warning_notes,
)
from mtgauge.report.data import ReportData
from mtgauge.report.methods import describe_usage, methods_paragraph
from mtgauge.report.people import marked_aspects, people, scorecards
from mtgauge.report.terms import ranking_key, verdict_terms
from mtgauge.scores import Scores
from mtgauge.scoring.tables import signatures

_MOST_SYSTEMS_FOR_ALL_PAIRS = 10
_MOST_OPEN_PROFILES = 4
_TWINS = "no two systems are nearly the same"
_CLEAN_AUDIT = {
    True: "The test itself passed its audit: no reference seems made from a system's output, "
    f"{_TWINS}, and no file's lines are out of step.",
    False: f"The test itself passed its audit: {_TWINS}.",
}


def verdict(report: ReportData) -> list[Part]:
    comparison, analysis = report.comparison, report.analysis
    parts: list[Part] = [Lead(comparison.verdict)]
    parts += [Definitions(terms)] if (terms := verdict_terms(comparison)) else []
    findings = [finding.message for finding in comparison.audit]
    if findings:
        parts.append(Notes("Audit of the test", findings))
    elif comparison.outputs:
        parts.append(_CLEAN_AUDIT[bool(comparison.corpus.references)])
    warnings = dict.fromkeys([*comparison.warnings, *(analysis.warnings if analysis else ())])
    said = set(findings)
    if analysis and any(finding.kind == "shifted_lines" for finding in comparison.audit):
        said.update(analysis.shift_warnings)  # which may put the same shift a line or two apart
    parts += warning_notes([warning for warning in warnings if warning not in said])
    gaps = []
    if analysis is None:
        gaps.append("Only scores were given, so there are no errors, checks or segments to show.")
    elif not analysis.corpus.references:
        gaps.append("There is no reference (-r), so no classes of error and no overlap scores.")
    if analysis and analysis.corpus.sources is None:
        gaps.append("There is no source (-s), so most checks could not run.")
    if len(report.systems) == 1:
        gaps.append("There is only one system, so no tests and no differences.")
    return [*parts, Notes("Missing from this report", gaps)] if gaps else parts


def ranking(report: ReportData) -> list[Part]:
    baseline, rankings = report.comparison.method.baseline, report.comparison.comparisons
    tables = [charts.with_intervals(ranking_table(own, baseline), own) for own in rankings]
    designs = [
        describe_adaptive(r.adaptive, report.comparison.method) for r in rankings if r.adaptive
    ]
    return [ranking_key(report.comparison), *tables, *designs] if tables else []


def strengths(report: ReportData) -> list[Part]:
    comparison, method = report.comparison, report.comparison.method
    if report.analysis is None:
        return []
    # People may have judged only some systems, and then a metric finds the rivals of all.
    whole = [own for own in comparison.scores.values() if len(own) == len(report.systems)]
    by_people = (own for own in whole if next(iter(own.values())).is_human)
    found = diagnose(
        report.analysis, next(iter(whole), None), ranked_by=next(by_people, None),
        marked=marked_aspects(report), baseline=method.baseline, unit=method.unit,
        alpha=method.alpha, seed=method.seed,
    )  # fmt: skip
    if not (said := profiles(found)):
        return []
    flagged = {own.name for each in found.contrasts.values() for own in each if own.kind == "check"}
    meanings = {f"check {name}": text for name, text in check_meanings().items() if name in flagged}
    key = describe_diagnosis(found)
    if report.analysis.corpus.references:
        key += " Words are counted against the reference, so a good paraphrase counts too."
    count = sum(bool(own.sentences) for own in said)
    unfolded = count if count <= _MOST_OPEN_PROFILES else _MOST_OPEN_PROFILES - 1
    rest: list[Part] = [*no_differences(said), *[Definitions(meanings)] * bool(meanings)]
    return [key, Profiles(said, unfolded), *rest]


def checkpoints(report: ReportData) -> list[Part]:
    if (found := report.comparison.checkpoints) is None:
        return []
    ranking = next(own for own in report.comparison.comparisons if own.metric == found.metric)
    key = " A hollow dot is significantly worse than the best." * bool(found.as_good)
    return [
        f"{found} The band is the 95% interval.{key}",
        Columns([checkpoints_table(report.comparison), charts.checkpoint_chart(ranking, found)]),
    ]


def domains(report: ReportData) -> list[Part]:
    baseline = report.comparison.method.baseline
    options: dict[str, list[Part]] = {
        own.domain: [own.verdict, *domain_tables(own, baseline)]
        for own in report.comparison.domains
    }
    return [Switch("Domain", options)] if options else []


def tests(report: ReportData) -> list[Part]:
    by_metric: dict[str, list[Part]] = {
        ranking.label: [
            matrix_table(ranking),
            Fold("The p-value of each pair", [pairs_table(ranking)]),
        ]
        for ranking in report.comparison.comparisons
        if ranking.pairs
    }
    key = f"A star marks a significant difference. {report.comparison.method}"
    return [key, Switch("Metric", by_metric)] if by_metric else []


def correlations(report: ReportData) -> list[Part]:
    if report.judgments is None:
        return []
    from mtgauge.meta.correlation import correlation_of
    from mtgauge.report.correlations import correlation_section

    try:
        with recorded_warnings(pass_on=False):  # they are shown in the section
            result = correlation_of(report.comparison, report.judgments)
    except InputError as error:
        return [f"They cannot be compared. {error}"]
    if result is None:
        return []
    return [*correlation_section(result), *warning_notes(result.warnings)]


def suites(report: ReportData) -> list[Part]:
    if not report.suites:
        return []
    from mtgauge.report.suite_section import suite_section

    return [Switch("Suite", {result.suite.name: suite_section(result) for result in report.suites})]


def error_profiles(report: ReportData) -> list[Part]:
    if report.analysis is None or not report.analysis.corpus.references:
        return []
    systems = report.analysis.systems
    bars = [
        charts.bar_chart(kind, {name: s.classes[kind].rate or 0 for name, s in systems.items()})
        for kind in LETTERS
    ]
    tables = class_tables(report.analysis)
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


def checks(report: ReportData) -> list[Part]:
    if report.analysis is None:
        return []
    return [
        "These need no reference. They point to segments worth reading; some are false alarms.",
        checks_table(report.analysis),
        *skipped_checks(report.analysis).splitlines(),
        Fold("What each check looks for", [Definitions(check_meanings())]),
    ]


def breakdowns(report: ReportData) -> list[Part]:
    if report.analysis is None:
        return []
    tables = [
        group_table(kind, grouping, _best_first(report, metric))
        for kind, grouping in groupings(report.analysis).items()
        for metric, by_system in report.comparison.scores.items()
        # In an adaptive design, each system's mean would be over other segments.
        if not any(scores.raced for scores in by_system.values())
    ]
    parts: list[Part] = [Switch("Scores", {t.title: [t] for t in tables})] if tables else []
    if report.analysis.corpus.references:
        parts.append(word_accuracy_table(report.analysis))
    return parts


def head_to_head(report: ReportData) -> list[Part]:
    if report.analysis is None or not report.comparison.scores:
        return []
    scores = _best_first(report, next(iter(report.comparison.scores)))
    names = list(scores)
    matches = report.analysis.ngram_matches if report.analysis.corpus.references else None
    pairs, parts = list(combinations(names, 2)), list[Part]()
    if len(names) > _MOST_SYSTEMS_FOR_ALL_PAIRS:
        pivot = report.comparison.method.baseline or names[0]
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


def methods(report: ReportData) -> list[Part]:
    parts: list[Part] = [Copyable(methods_paragraph(report.comparison, report.analysis))]
    if report.comparison.scores:
        parts.append("Pass a signature to mtgauge with -m to reproduce its score.")
        parts.append(Copyable(signatures(report.comparison.scores), is_code=True))
        parts.append(Fold("A table for a paper", paper_tables(report.comparison)))
    # Each metric's usage is the run's so far, so the last has it all.
    usages = [s.usage for own in report.comparison.scores.values() for s in own.values() if s.usage]
    if usages and report.tells_usage:
        parts += describe_usage(max(usages, key=lambda own: own.requests + own.cached))
    return parts


def segments(report: ReportData) -> list[Part]:
    return [SegmentBrowser()] if report.analysis else []


# By title, in order. A section with no parts is left out.
SECTIONS: dict[str, Callable[[ReportData], list[Part]]] = {
    "Verdict": verdict,
    "Ranking": ranking,
    "Checkpoints": checkpoints,
    "Strengths and weaknesses": strengths,
    "Domains": domains,
    "Pairwise tests": tests,
    "People": people,
    "Scorecards": scorecards,
    "Metrics and people": correlations,
    "Error profiles": error_profiles,
    "Checks": checks,
    "Breakdowns": breakdowns,
    "Head to head": head_to_head,
    "Test suites": suites,
    "Methods": methods,
    "Segments": segments,
}


def _best_first(report: ReportData, metric: str) -> dict[str, Scores]:
    by_system = report.comparison.scores[metric]
    return {name: by_system[name] for name in report.systems if name in by_system}
