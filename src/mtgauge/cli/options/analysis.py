"""The options of error analysis, for `errors` and for the report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click

from mtgauge.cli.options import family
from mtgauge.exceptions import InputError
from mtgauge.io.files import name_files
from mtgauge.io.lines import read_lines
from mtgauge.phrases import join_names, suggestion
from mtgauge.testsets.files import Files
from mtgauge.testsets.inputs import Inputs
from mtgauge.text.columns import without_blank_end

if TYPE_CHECKING:
    from mtgauge.analysis import Analysis
    from mtgauge.analysis.glossary import Glossary


@dataclass(frozen=True)
class AnalysisOptions:
    tokenize: str
    reference_lemmas: tuple[str, ...]
    system_lemmas: tuple[str, ...]
    glossary: str | None
    _glossaries: "list[Glossary]" = field(default_factory=list)

    def read_glossary(self, files: Files) -> "Glossary | None":
        """Read the glossary, once for all language pairs."""
        from mtgauge.analysis.glossary import read_glossary

        if self.glossary and not self._glossaries:
            self._glossaries.append(read_glossary(self.glossary, files.layout))
        return next(iter(self._glossaries), None)

    def run(
        self,
        inputs: Inputs,
        files: Files,
        normalize: str | None,
        *,
        is_one_of_several: bool = False,
    ) -> "Analysis":
        """Analyse one language pair. One of several need not be in the glossary."""
        from mtgauge.analysis import errors
        from mtgauge.analysis.checks import InlineTags

        def lemmas(path: str) -> list[str]:
            return without_blank_end(read_lines(path, files.encoding), inputs.segments)

        glossary = self.read_glossary(files)
        terms = glossary.terms_if_any(inputs.corpus) if glossary and is_one_of_several else glossary
        return errors(
            inputs.systems,
            inputs.corpus,
            tokenize=self.tokenize,
            reference_lemmas=[lemmas(path) for path in self.reference_lemmas],
            system_lemmas={name: lemmas(path) for name, path in self._lemma_files(inputs).items()},
            glossary=terms or (),
            inline_tags=InlineTags(inputs.source_tags, inputs.system_tags),
            hints=inputs.hints,
            normalize=normalize,
        )

    def _lemma_files(self, inputs: Inputs) -> dict[str, str]:
        """Give each system's file of lemmas: by the files' names, or else by their order."""
        files = name_files(self.system_lemmas)
        if files.keys() <= inputs.systems.keys():
            return files
        for name, path in files.items():
            if f"{name}={path}" in self.system_lemmas and name not in inputs.systems:
                remedy = suggestion(name, inputs.systems)
                raise InputError(f"--system-lemmas names {name!r}, which is no system. {remedy}")
        if len(files) != len(inputs.systems) or any("=" in file for file in self.system_lemmas):
            raise InputError(
                "Give --system-lemmas for each system: all as SYSTEM=FILE, or in order."
            )
        return dict(zip(inputs.systems, files.values(), strict=True))


analysis_options = family(
    "analysis",
    AnalysisOptions,
    click.option(
        "--tokenize", default="auto", metavar="NAME",
        help="Split words for the classes of error with this tokeniser, such as 13a, zh or none. "
        "[default: auto]",
    ),
    click.option(
        "--reference-lemmas", multiple=True, metavar="FILE",
        help="Read a lemma for each word of a reference from this file. Repeat in the order of -r.",
    ),
    click.option(
        "--system-lemmas", multiple=True, metavar="[SYSTEM=]FILE",
        help="Read a lemma for each word of an output from this file. Repeat for each system.",
    ),
    click.option(
        "--glossary", metavar="FILE",
        help="Check the terms of this glossary: a TBX file, a table with a column for each "
        "language, or OmegaT's lines.",
    ),
)  # fmt: skip


def fail_on_option(command: Callable[..., Any]) -> Callable[..., Any]:
    from mtgauge.analysis.checks import CHECKS

    return click.option(
        "--fail-on", "gates", multiple=True, type=click.Choice(list(CHECKS)), metavar="CHECK",
        help="Exit with 1 if this check flags a segment. Repeat for several. The checks are "
        f"{join_names(CHECKS, most=len(CHECKS))}.",
    )(command)  # fmt: skip
