"""Writing sections as one HTML file that needs nothing else."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from os import PathLike, fspath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mtgauge._version import __version__
from mtgauge.io.files import atomic_write
from mtgauge.render import tables
from mtgauge.render.links import Selection
from mtgauge.render.names import ShortNames, systems_in
from mtgauge.render.paper import PaperTable, as_booktabs, as_paper_markdown
from mtgauge.report.blocks import PairReports, Part, leaves, selections_in

_PACKAGE = "mtgauge.report"
_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./([\w.-]+)";\n', re.MULTILINE)


def write_page(
    sections: Mapping[str, Sequence[Part]],
    subject: str,
    path: str | PathLike[str],
    title: str | None = None,
) -> None:
    """Write sections that need no segment browser as a page."""
    save_page(render_page(sections, subject, title=title), path)


def save_page(page: bytes, path: str | PathLike[str]) -> None:
    with atomic_write(fspath(path)) as stream:
        stream.write(page)


def render_page(
    sections: Mapping[str, Sequence[Part]],
    subject: str,
    browser_data: Callable[[Sequence[Selection]], Mapping[str, Any]] | None = None,
    title: str | None = None,
) -> bytes:
    """Make a page. A section with no parts is left out, and a segment browser needs its data."""
    sections = {name: parts for name, parts in sections.items() if parts}
    shown = [leaf for parts in sections.values() for leaf in leaves(parts)]
    short = ShortNames(systems_in(part for part in shown if isinstance(part, tables.Table)))
    selections = {_identity(own): own for part in shown for own in selections_in(part)}
    data = browser_data(list(selections.values())) if browser_data else None
    # A figure is a link only if the page holds some of its segments.
    held = zip(selections, data["selections"] if data else (), strict=False)
    numbers = {key: number for number, (key, own) in enumerate(held) if own["steps"]}
    environment = _environment()
    environment.filters["short"] = short
    environment.globals |= {
        "number_of": lambda selection: numbers.get(_identity(selection)),
        "data": data,
    }
    scripts = ["page.js", *["browser.js"] * bool(data)]
    scripts += ["pair-reports.js" for part in shown if isinstance(part, PairReports)]
    # Inside a script element only "<" can end it or open a comment.
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = environment.get_template("report.html").render(
        sections=sections, subject=subject, title=title, json=Markup(encoded), version=__version__,
        names=short, script=Markup(_scripts(scripts, set())),
    )  # fmt: skip
    return page.encode(errors="backslashreplace")


def _identity(selection: Selection) -> tuple[str | None, ...]:
    """Give a key under which equal selections, as under several metrics, are stored only once."""
    return selection.label, selection.system, selection.other_system


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "kind_of": lambda part: type(part).__name__,
        "static": lambda name: Markup(_static(name)),
        "exports": _exports,
    }
    return environment


def _exports(table: tables.Table) -> list[tuple[str, str, str]]:
    """Give the label, the extension and the content of each file that a table exports to."""
    if isinstance(table, PaperTable):
        return [("LaTeX", "tex", as_booktabs(table)), ("Markdown", "md", as_paper_markdown(table))]
    return [("CSV", "csv", tables.as_csv(table)), ("LaTeX", "tex", tables.as_latex(table))]


def _static(name: str) -> str:
    return (files(_PACKAGE) / "static" / name).read_text("utf-8")


def _scripts(names: Sequence[str], included: set[str]) -> str:
    """Join modules, with the code that they import in place of each import, in one scope."""
    code = ""
    for name in (name for name in names if name not in included):
        included.add(name)
        code += _IMPORT.sub(lambda found: _scripts([found[1]], included), _static(name))
    return code


def _as_text(value: object) -> object:
    is_users = isinstance(value, str) and not isinstance(value, Markup)
    return tables.printable_lines(str(value)) if is_users else value
