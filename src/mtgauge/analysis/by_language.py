"""The error analyses of several locales, laid out together."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mtgauge.analysis import tables
from mtgauge.analysis.checks import CHECKS
from mtgauge.analysis.results import Analysis
from mtgauge.exceptions import InputError
from mtgauge.phrases import join_names
from mtgauge.render.tables import Block, Cell, Table


@dataclass(frozen=True)
class AnalysesByLanguage:
    """Each language pair's analysis, under the input's spelling of the pair."""

    languages: Mapping[str, Analysis]

    def failures(self, checks: Sequence[str]) -> list[str]:
        """Say where each of `checks` flags a system. One that could not run is an error."""
        found = []
        for language, analysis in self.languages.items():
            try:
                found += [f"{language}: {failure}" for failure in analysis.failures(checks)]
            except InputError as error:
                raise InputError(f"{language}: {error}") from None
        return found

    def to_dict(self) -> dict[str, Any]:
        """Give the fields of one analysis for all systems, and each language's under `languages`.

        The `ids` and each entry of the `method` stand at the top only if all languages share them.
        """
        systems, languages = [], []
        for language, analysis in self.languages.items():
            record = analysis.to_dict()
            systems += [{"language": language, **own} for own in record.pop("systems")]
            languages.append({"language": language, **record})
        ids, method = languages[0]["ids"], languages[0]["method"]
        return {
            "systems": systems,
            "diagnosis": [entry for own in languages for entry in own["diagnosis"]],
            "ids": ids if all(own["ids"] == ids for own in languages) else None,
            "skipped_checks": {k: v for own in languages for k, v in own["skipped_checks"].items()},
            "method": {
                key: value
                for key, value in method.items()
                if all(own["method"].get(key) == value for own in languages)
            },
            "languages": languages,
        }

    def blocks(self, *, findings: bool) -> list[Block]:
        """Lay the results out for a terminal, without the checks that flag nothing."""
        systems = [own for each in self.languages.values() for own in each.systems.values()]
        ran = [check for check in CHECKS if any(check in own.findings for own in systems)]
        flagged = [check for check in ran if any(own.findings.get(check) for own in systems)]
        clean = join_names((check for check in ran if check not in flagged), most=len(CHECKS))
        blocks = [
            self._stack(lambda own: tables.class_tables(own)[0] if own.corpus.references else None),
            self._stack(lambda own: tables.checks_table(own, flagged)) if flagged else None,
            clean and f"Nothing was flagged by {clean}.",
            self._stack(tables.terminology_table),
            self._stack(tables.findings_table) if findings else self._lines(tables.flagged_lines),
            tables.SEE_FINDINGS * (bool(flagged) and not findings),
            tables.CAVEAT * bool(flagged),
            self._lines(tables.skipped_lines),
        ]
        return list(filter(None, blocks))

    def flat(self, findings: bool) -> list[Block]:
        """Give one table with the language last, so that the other columns keep their places."""
        table = self._stack(tables.flat_findings_table if findings else tables.flat_analysis_table)
        if table is None:
            return []
        rows = [[*row[1:], row[0]] for row in table.rows]
        return [Table([*table.columns[1:], "language"], rows, table.title)]

    def sheets(self) -> list[Block]:
        """Give the counts, and every finding with its texts, for a workbook that can be mailed."""
        layouts = tables.checks_table, tables.terminology_table, tables.flat_findings_table
        return list(filter(None, [*map(self._stack, layouts), self._lines(tables.skipped_lines)]))

    def _stack(self, lay_out: Callable[[Analysis], Table | None]) -> Table | None:
        """Put the languages' tables under each other. A column that one lacks is empty there."""
        own = {name: t for name, analysis in self.languages.items() if (t := lay_out(analysis))}
        if not own:
            return None
        widest_first = sorted(own.values(), key=lambda table: -len(table.columns))
        columns = list(dict.fromkeys(title for table in widest_first for title in table.columns))
        rows: list[list[Cell]] = []
        for language, table in own.items():
            for row in table.rows:
                cells = dict(zip(table.columns, row, strict=True))
                rows.append([language, *(cells.get(title, "") for title in columns)])
        title = widest_first[0].title
        return Table(["language", *columns], rows, title, sheet=title)

    def _lines(self, lines_of: Callable[[Analysis], Sequence[str]]) -> str:
        """Give each line once, after the languages that it is about, unless it is about all."""
        by_line: dict[str, list[str]] = {}
        for language, analysis in self.languages.items():
            for line in lines_of(analysis):
                by_line.setdefault(line, []).append(language)
        return "\n".join(
            line if len(names) == len(self.languages) else f"{join_names(names, most=40)}: {line}"
            for line, names in by_line.items()
        )
