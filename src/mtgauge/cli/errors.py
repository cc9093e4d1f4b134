from contextlib import suppress
from dataclasses import replace
from typing import Any

import click

from mtgauge.analysis import tables as analysis_tables
from mtgauge.analysis.by_language import AnalysesByLanguage
from mtgauge.analysis.tables import all_breakdowns
from mtgauge.cli.help import GroupedCommand
from mtgauge.cli.options.analysis import AnalysisOptions, analysis_options, fail_on_option
from mtgauge.cli.options.exports import Exports, export_options
from mtgauge.cli.options.files import file_options
from mtgauge.cli.options.measures import Measures, measure_options
from mtgauge.cli.output import Output, fail_gate, output_options
from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import note, recording, warn_of_parts
from mtgauge.io.multilingual import parsing_once
from mtgauge.metric import runs_model
from mtgauge.registry import get_metric
from mtgauge.render.tables import Number, Table
from mtgauge.scores import Scores
from mtgauge.scoring.external_scores import all_scores
from mtgauge.study import Study
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.files import Files
from mtgauge.testsets.pairs import Pairs, are_translations


@click.command(
    "errors", cls=GroupedCommand, short_help="Say which kinds of error each system makes."
)
@file_options
@analysis_options
@click.option("--findings", is_flag=True, help="List every finding of the checks, with its cause.")
@click.option(
    "--breakdowns",
    is_flag=True,
    help="Add the first metric's scores by group, word accuracy, and where the first two "
    "systems differ.",
)
@fail_on_option
@measure_options
@export_options("the rates of the classes of error")
@output_options
def command(
    files: Files,
    analysis: AnalysisOptions,
    measures: Measures,
    output: Output,
    exports: Exports,
    findings: bool,
    breakdowns: bool,
    gates: tuple[str, ...],
) -> None:
    """Classify each SYSTEM's word errors against the reference, and check it against the source.

    A SYSTEM is a file of translations, NAME=FILE, or a folder of such files. If the files are of
    several locales, each locale is checked by itself. The checks need no reference.

    \b
    Examples:
      mtgauge errors systems/ -r reference.txt -s source.txt -l de-en
      mtgauge errors engines/ --glossary terms.csv --findings
      mtgauge errors res/ -s res/values/strings.xml --fail-on placeholders
      mtgauge errors answers.txt -s source.txt --fail-on refusal --fail-on leaked_tokens
    """
    try:
        study = measures.read(files, pools=not are_translations(files))
    except LanguageError:
        if files.language or breakdowns or exports.plot:
            raise
        if not (analyses := _analyse_each_language(files, analysis, measures)).languages:
            raise
        failures = analyses.failures(gates)
        output.emit(
            data=analyses.to_dict,
            blocks=lambda: analyses.blocks(findings=findings),
            flat=lambda: analyses.sheets() if output.format == "xlsx" else analyses.flat(findings),
        )
        return fail_gate(failures)
    result = analysis.run(study, files, measures.normalize)
    failures = result.failures(gates)
    tables: list[Table] = []
    if breakdowns:
        result = replace(result, rival_scores=(scores := _first_scores(study, measures)))
        tables = all_breakdowns(result, scores)
    elif len(study.systems) > 1:
        with suppress(InputError):  # then chrF finds the rivals, and the output says so
            if _has_quick_scores(study, measures):
                result = replace(result, rival_scores=_first_scores(study, measures))
    exports.write(result)
    flat = analysis_tables.flat_findings_table if findings else analysis_tables.flat_analysis_table
    output.emit(
        data=lambda: (
            result.to_dict() | ({"breakdowns": list(map(_record, tables))} if tables else {})
        ),
        blocks=lambda: [*analysis_tables.analysis_blocks(result, findings=findings), *tables],
        flat=lambda: [flat(result), *tables],
    )
    return fail_gate(failures)


def _analyse_each_language(
    files: Files, analysis: AnalysisOptions, measures: Measures
) -> AnalysesByLanguage:
    results, said = {}, {}
    with parsing_once():
        pairs = Pairs(StudyFiles(**vars(files)))
        for code, name in pairs.wanted().items() if pairs.found else ():
            with recording(pass_on=False) as said[name]:
                study = pairs.files_of(code).load_all()
                if study.systems:
                    result = analysis.run(study, files, measures.normalize, is_one_of_several=True)
                    results[name] = result
    warn_of_parts({name: own.notes for name, own in said.items()}, note)
    warn_of_parts({name: own.messages for name, own in said.items()})
    return AnalysesByLanguage(results)


def _has_quick_scores(study: Study, measures: Measures) -> bool:
    """Finding each system's rivals is not worth a model's time or a server's fee."""
    if measures.metrics:
        return not runs_model(get_metric(measures.metrics[0]))
    return bool(study.scores and not study.corpus.references)


def _first_scores(study: Study, measures: Measures) -> dict[str, Scores]:
    scores = all_scores(
        study.systems,
        study.corpus,
        measures.metrics[:1] or ([] if study.scores else ["chrf"]),
        study.scores,
        normalize=measures.normalize,
        execution=measures.execution,
    )
    return next(iter(scores.values()))


def _record(table: Table) -> dict[str, Any]:
    rows = [
        [cell.value if isinstance(cell, Number) else cell for cell in row] for row in table.rows
    ]
    return {"title": table.title, "columns": list(table.columns), "rows": rows}
