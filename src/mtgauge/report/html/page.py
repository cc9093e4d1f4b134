"""Writing sections as one HTML file that needs nothing else."""

import json
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from os import PathLike, fspath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mtgauge._version import __version__
from mtgauge.formats.files import atomic_write
from mtgauge.report import tables
from mtgauge.report.html.blocks import Part, tables_in
from mtgauge.report.selection import Linked, Selection

_PACKAGE = "mtgauge.report.html"


def write_page(
    sections: Mapping[str, Sequence[Part]],
    subject: str,
    path: str | PathLike[str],
    browser_data: Callable[[Sequence[Selection]], Mapping[str, Any]] | None = None,
) -> None:
    """A section with no parts is left out. A page with a segment browser needs its data."""
    sections = {title: parts for title, parts in sections.items() if parts}
    selections = {
        id(cell.selection): cell.selection
        for parts in sections.values()
        for table in tables_in(parts)
        for row in table.rows
        for cell in row
        if isinstance(cell, Linked)
    }
    numbers = {key: number for number, key in enumerate(selections)}
    data = browser_data(list(selections.values())) if browser_data else None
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
        "number_of": lambda selection: numbers[id(selection)],
        "static": lambda name: Markup((files(_PACKAGE) / "static" / name).read_text("utf-8")),
        "as_csv": tables.as_csv,
        "as_latex": tables.as_latex,
        "data": data,
    }
    # Inside a script element only "<" can end it or open a comment.
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = environment.get_template("report.html").render(
        sections=sections, material=subject, json=Markup(encoded), version=__version__
    )
    with atomic_write(fspath(path)) as stream:
        stream.write(page.encode(errors="backslashreplace"))


def _as_text(value: object) -> object:
    is_users = isinstance(value, str) and not isinstance(value, Markup)
    return tables.printable_lines(str(value)) if is_users else value
