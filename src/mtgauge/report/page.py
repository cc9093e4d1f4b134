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
from mtgauge.render.links import Linked, Selection
from mtgauge.report.blocks import Part, tables_in

_PACKAGE = "mtgauge.report"
_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./([\w.-]+)";\n', re.MULTILINE)


def write_page(
    sections: Mapping[str, Sequence[Part]], subject: str, path: str | PathLike[str]
) -> None:
    save_page(render_page(sections, subject), path)


def save_page(page: bytes, path: str | PathLike[str]) -> None:
    with atomic_write(fspath(path)) as stream:
        stream.write(page)


def render_page(
    sections: Mapping[str, Sequence[Part]],
    subject: str,
    browser_data: Callable[[Sequence[Selection]], Mapping[str, Any]] | None = None,
) -> bytes:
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
        "static": lambda name: Markup(_static(name)),
        "script": lambda name: Markup(_script(name, set())),
        "as_csv": tables.as_csv,
        "as_latex": tables.as_latex,
        "data": data,
    }
    # Inside a script element only "<" can end it or open a comment.
    encoded = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    page = environment.get_template("report.html").render(
        sections=sections, subject=subject, json=Markup(encoded), version=__version__
    )
    return page.encode(errors="backslashreplace")


def _static(name: str) -> str:
    return (files(_PACKAGE) / "static" / name).read_text("utf-8")


def _script(name: str, included: set[str]) -> str:
    """A module with the code that it imports in place of each import. All then share one scope."""
    if name in included:
        return ""
    included.add(name)
    return _IMPORT.sub(lambda found: _script(found[1], included), _static(name))


def _as_text(value: object) -> object:
    is_users = isinstance(value, str) and not isinstance(value, Markup)
    return tables.printable_lines(str(value)) if is_users else value
