from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from mtgauge import suites
from mtgauge.cli.help import GroupedCommands
from mtgauge.cli.options import family
from mtgauge.cli.options.files import (
    documents_option,
    layout_options,
    reading_options,
    reference_option,
    source_option,
    test_set_option,
)
from mtgauge.cli.options.measures import Running, dry_run_option, running_options
from mtgauge.cli.options.significance import significance_options
from mtgauge.cli.output import Output, output_option, output_options, report_option
from mtgauge.cli.paths import NEW_FILE
from mtgauge.cli.session import say
from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.io.options import ReadOptions
from mtgauge.phrases import format_count
from mtgauge.render.tables import Table
from mtgauge.stats.ranks import Significance
from mtgauge.study import Study
from mtgauge.suites import native, tables, writing
from mtgauge.suites.extracting import KINDS
from mtgauge.suites.items import Suite, candidates
from mtgauge.suites.reading import read_lemmas, read_outputs, read_scores
from mtgauge.suites.results import SuiteResult
from mtgauge.suites.running import ROLES
from mtgauge.suites.scorers import language_parts
from mtgauge.suites.winomt import GENDER_FROM
from mtgauge.testsets.files import read_inputs


@dataclass(frozen=True, kw_only=True)
class SuiteFile(ReadOptions):
    suite: str

    def read(self) -> Suite:
        return suites.read_suite(self.suite, **vars(self.layout) | {"language": self.language})


suite_options = family(
    "file",
    SuiteFile,
    click.argument("suite", metavar="SUITE"),
    click.option(
        "-l",
        "--language",
        metavar="PAIR",
        help="The language pair, such as de-en. [default: the suite's]",
    ),
    layout_options,
)


@dataclass(frozen=True)
class ResultOptions:
    significance: Significance
    items: bool
    pairs: bool
    report: str | None
    title: str | None

    def show(self, result: SuiteResult, output: Output) -> None:
        if self.report is not None:
            from mtgauge.report.suite_section import write_suite_report

            write_suite_report(result, self.report, self.title)
            say(f"Wrote the report to {self.report}")
        output.emit(
            data=lambda: result.to_dict(items=self.items),
            blocks=lambda: tables.suite_blocks(result, items=self.items, pairs=self.pairs),
            flat=lambda: [self._flat(result), tables.verdict(result)],
        )

    def _flat(self, result: SuiteResult) -> Table:
        if self.items:
            return tables.verdict_table(result)
        if self.pairs:
            return tables.pairs_table(result, result.pairs)
        return tables.flat_table(result)


result_options = family(
    "results",
    ResultOptions,
    significance_options(),
    click.option("--verdicts", "items", is_flag=True, help="Show each item's verdict too."),
    click.option("--pairs", is_flag=True, help="Show the test of every pair in every category."),
    report_option("the failed items"),
    click.option("--title", metavar="TEXT", help="The title of the report."),
)


@click.group("suite", cls=GroupedCommands, short_help="Test one linguistic phenomenon at a time.")
def command() -> None:
    """Measure accuracy on negation, pronouns, ambiguous words and the like, with a test suite.

    SUITE is a spreadsheet or JSON Lines of your own; a published file of DFKI, MuCoW, WinoMT,
    LingEval97, ContraPro, DiscEvalMT or ACES; or the name mtgauge-en-de or mtgauge-de-en.

    \b
    Example:
      mtgauge suite sources mtgauge-en-de -o source.txt
      mtgauge suite run mtgauge-en-de translation.txt
    """


@command.command(short_help="Write the text to translate or to score.")
@suite_options
@click.option(
    "--role", type=click.Choice(ROLES), default="source",
    help="Which text to write. target is the translations that a model is to score. "
    "[default: source]",
)  # fmt: skip
@click.option("--contrastive", is_flag=True, help="Write a line for each translation to score.")
@click.option(
    "--separator", metavar="TEXT", help="Put each item's context first, followed by this text."
)
@output_option
def sources(
    file: SuiteFile, role: str, contrastive: bool, separator: str | None, output: str | None
) -> None:
    """Write the sentences of SUITE, one a line.

    \b
    Examples:
      mtgauge suite sources suite.xlsx -o source.txt
      mtgauge suite sources contrapro.json --role target -o to-score.txt
    """
    lines = suites.lines(file.read(), role, contrastive=contrastive, separator=separator)
    Output("table", output).write_text(lines)


@command.command(short_help="Judge systems' translations by the suite's rules.")
@suite_options
@click.argument("systems", nargs=-1, required=True, metavar="SYSTEM...")
@click.option(
    "--undecided",
    type=NEW_FILE,
    metavar="FILE",
    help="Write the undecided translations to a table, for a person to decide.",
)
@click.option(
    "--decisions", multiple=True, metavar="FILE",
    help="Apply the decisions in a table from --undecided, for this run only; repeatable.",
)  # fmt: skip
@click.option(
    "--system-lemmas", multiple=True, metavar="[SYSTEM=]FILE",
    help="A system's translations as lemmas; repeatable.",
)  # fmt: skip
@click.option(
    "--separator", metavar="TEXT", help="The text that `suite sources` put after the context."
)
@click.option(
    "--gender-from", type=click.Choice(GENDER_FROM), default="noun",
    help="What shows a person's gender in WinoMT. [default: noun, as published]",
)  # fmt: skip
@result_options
@output_options
def run(
    file: SuiteFile,
    systems: tuple[str, ...],
    undecided: str | None,
    decisions: tuple[str, ...],
    system_lemmas: tuple[str, ...],
    results: ResultOptions,
    output: Output,
    **options: Any,
) -> None:
    """Give pass, fail or undecided to each translation of each SYSTEM.

    A SYSTEM is a file with one line an item, NAME=FILE, a folder of files, or -.

    \b
    Examples:
      mtgauge suite run suite.xlsx old.txt new.txt --report suite.html
      mtgauge suite run suite.xlsx systems/ --undecided to-decide.xlsx
    """
    suite = _with_decisions(file, decisions)
    paths, outputs = read_outputs(systems, suite, file.encoding)
    lemmas = read_lemmas(system_lemmas, paths, file.encoding)
    result = suites.run(suite, outputs, lemmas=lemmas, significance=results.significance, **options)
    if undecided is not None:
        rows = writing.write_undecided(result, undecided)
        say(f"Wrote {format_count(rows, 'undecided translation')} to {undecided}")
    results.show(result, output)


@command.command(short_help="Add a person's decisions to a suite.")
@suite_options
@click.argument("decisions", nargs=-1, required=True, metavar="DECISIONS...")
@click.option(
    "-o", "--output", required=True, metavar="FILE",
    help="The new suite: .xlsx, .csv, .tsv or .jsonl. It may be SUITE, unless that is a workbook.",
)  # fmt: skip
def merge(file: SuiteFile, decisions: tuple[str, ...], output: str) -> None:
    """Merge DECISIONS, the filled-in tables of `suite run --undecided`, into SUITE.

    \b
    Example:
      mtgauge suite merge suite.csv to-decide.xlsx -o suite.csv
    """
    suite = _with_decisions(file, decisions)
    loses_nothing = suite.format == "mtgauge" and writing.kind_of(output) != ".xlsx"
    if not loses_nothing and Path(output).resolve() == Path(file.suite).resolve():
        raise InputError(f"Writing {output} would replace the suite. Choose another name.")
    writing.write_suite(suite, output)
    say(f"Wrote the suite with the decisions to {output}")


@command.command(short_help="Test whether a model or metric prefers the right translation.")
@suite_options
@click.argument("scores", nargs=-1, metavar="[SCORES]...")
@click.option(
    "--better", type=click.Choice(["lower", "higher"]),
    help="Which SCORES are better. [default: lower, as with costs; higher for ACES]",
)  # fmt: skip
@click.option(
    "--mt-model", "models", multiple=True, metavar="NAME",
    help="A translation model's Hugging Face name or folder; repeatable.",
)  # fmt: skip
@click.option(
    "--prefix", metavar="TEXT", help="A text to put before a model's input. [default: T5's own]"
)
@click.option(
    "--with-context",
    "context",
    is_flag=True,
    help="Let a model read the sentences before each item.",
)
@click.option(
    "--total",
    is_flag=True,
    help="Use the sum of a model's log-probabilities instead of their mean.",
)
@click.option(
    "-m", "--metric", "metrics", multiple=True, metavar="SPEC", help="A metric to test; repeatable."
)
@running_options
@dry_run_option
@result_options
@output_options
def contrast(
    file: SuiteFile,
    scores: tuple[str, ...],
    better: str | None,
    models: tuple[str, ...],
    metrics: tuple[str, ...],
    running: Running,
    dry_run: bool,
    results: ResultOptions,
    output: Output,
    **model_options: Any,
) -> None:
    """Test whether a model or a metric prefers the good translations of SUITE to the bad ones.

    An item passes if its good translation scores strictly better than all its bad ones.
    SCORES are files with a number for each line of `suite sources --role target`.

    \b
    Examples:
      mtgauge suite contrast contrapro.json scores.txt
      mtgauge suite contrast mtgauge-en-de --mt-model google-t5/t5-small
      mtgauge suite contrast aces.tsv -m chrf
    """
    if any(model_options.values()) and not models:
        raise click.UsageError("--prefix, --with-context and --total need --mt-model NAME.")
    suite = file.read()
    if dry_run:
        parts = language_parts(suite, candidates(suite), metrics)
        running.end_dry_run((Study(part.systems, part.corpus), metrics) for part in parts)
    result = suites.contrast(
        suite,
        read_scores(scores, file.suite, file.encoding),
        higher_is_better=None if better is None else better == "higher",
        models=[suites.Model(name, **model_options) for name in models],
        metrics=metrics,
        significance=results.significance,
        **running.keywords,
    )
    results.show(result, output)


@command.command(short_help="Find candidate items in an ordinary test set.")
@source_option
@reference_option
@test_set_option
@documents_option
@click.option(
    "--find", type=click.Choice(KINDS), multiple=True,
    help="What to look for; repeatable. [default: all, unless --words or --pattern is given]",
)  # fmt: skip
@click.option("--words", metavar="FILE", help="Look for these words or phrases, one a line.")
@click.option("--pattern", metavar="REGEX", help="Look for this regular expression.")
@click.option(
    "--context", type=click.IntRange(0, 100), default=1, metavar="N",
    help="How many sentences before an item to keep. [default: 1]",
)  # fmt: skip
@reading_options
@output_options
def extract(
    references: tuple[str, ...],
    find: tuple[str, ...],
    words: str | None,
    pattern: str | None,
    context: int,
    output: Output,
    **files: Any,
) -> None:
    """Find sentences with a pronoun, negation, a number, a name, a word or a pattern.

    With -o and a name that ends in .xlsx, .csv, .tsv or .jsonl, they are written as a suite whose
    rules are yours to fill in.

    \b
    Example:
      mtgauge suite extract -s source.txt -r reference.txt -l en-de --find pronoun -o suite.xlsx
    """
    corpus = read_inputs([], references, **files).corpus
    wanted = read_lines(words, files["encoding"]) if words else ()
    suite = suites.extract(corpus, find, words=wanted, pattern=pattern, context=context)
    if output.output not in (None, "-") and output.format in ("table", "xlsx"):
        writing.write_suite(suite, str(output.output))
        say(f"Wrote {format_count(len(suite.items), 'item')} to {output.output}")
        return
    header, *rows = native.as_rows(suite)
    output.emit(
        data=lambda: {"items": list(native.as_records(suite))},
        blocks=lambda: [
            Table(
                ["id", "found", "source"], [[i.id, i.notes["found"], i.source] for i in suite.items]
            )
        ],
        flat=lambda: [Table(header, rows)],
    )


def _with_decisions(file: SuiteFile, paths: Sequence[str]) -> Suite:
    suite = file.read()
    if not paths:
        return suite
    decisions = [d for path in paths for d in suites.read_decisions(path, file.encoding)]
    say(f"Read {format_count(len(decisions), 'decision')}")
    return suites.merge(suite, decisions)
