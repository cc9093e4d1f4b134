"""The report: one HTML file that needs nothing else."""

import json
from dataclasses import replace
from importlib.resources import files
from os import PathLike, fspath

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mtgauge._version import __version__
from mtgauge.analysis import Analysis, errors
from mtgauge.comparison import Comparison
from mtgauge.formats.files import atomic_write
from mtgauge.report import tables
from mtgauge.report.html.blocks import tables_in
from mtgauge.report.html.browser import browser_data
from mtgauge.report.html.sections import SECTIONS, Study
from mtgauge.report.methods import material
from mtgauge.report.selection import Linked

__all__ = ["write_report"]


def write_report(
    comparison: Comparison, path: str | PathLike[str], analysis: Analysis | None = None
) -> None:
    """Write the report of a comparison. `analysis` is `errors` of the same texts, by default with
    its default options."""
    if analysis is None and comparison.outputs:
        analysis = errors(comparison.outputs, comparison.corpus)
    study = Study(comparison, analysis)
    if analysis is not None:
        best_first = {name: analysis.systems[name] for name in study.systems}
        study = Study(comparison, replace(analysis, systems=best_first))
    page = _render(study)
    with atomic_write(fspath(path)) as stream:
        stream.write(page.encode(errors="backslashreplace"))


def _render(study: Study) -> str:
    sections = {title: parts for title, build in SECTIONS.items() if (parts := build(study))}
    selections = {
        id(cell.selection): cell.selection
        for parts in sections.values()
        for table in tables_in(parts)
        for row in table.rows
        for cell in row
        if isinstance(cell, Linked)
    }
    numbers = {key: number for number, key in enumerate(selections)}
    data = study.analysis and browser_data(
        study.analysis, study.comparison.scores, list(selections.values())
    )
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "kind_of": lambda part: type(part).__name__,
        "number_of": lambda selection: numbers[id(selection)],
        "static": lambda name: Markup((files(__name__) / "static" / name).read_text("utf-8")),
        "as_csv": tables.as_csv,
        "as_latex": tables.as_latex,
        "data": data,
    }
    # Inside a script element only "<" can end it or open a comment.
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return environment.get_template("report.html").render(
        sections=sections,
        material=material(study.comparison),
        json=Markup(encoded),
        version=__version__,
    )


def _as_text(value: object) -> object:
    is_users = isinstance(value, str) and not isinstance(value, Markup)
    return tables.printable_lines(str(value)) if is_users else value
