"""Test suites: accuracy on one linguistic phenomenon at a time."""

from dataclasses import replace
from importlib.resources import as_file, files
from os import PathLike, fspath
from pathlib import Path
from typing import Any, cast

from mtgauge.io.frames import Frame, takes_frames
from mtgauge.io.options import ReadOptions
from mtgauge.suites import reading
from mtgauge.suites.contrasting import contrast
from mtgauge.suites.decisions import merge, read_decisions
from mtgauge.suites.extracting import extract
from mtgauge.suites.items import Suite
from mtgauge.suites.running import lines, run
from mtgauge.suites.scorers import Model
from mtgauge.suites.writing import write_suite
from mtgauge.text.language import parse_language

__all__ = [
    "Model",
    "contrast",
    "extract",
    "lines",
    "merge",
    "read_decisions",
    "read_suite",
    "run",
    "write_suite",
]

OWN_SUITES = ("mtgauge-en-de", "mtgauge-de-en")


@takes_frames
def read_suite(
    path: str | PathLike[str] | Frame,
    *,
    language: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **options: Any,
) -> Suite:
    """Read a test suite from a file or a DataFrame, or one of our own by its name.

    The content tells the format. `language` overrules the file's language pair. `options` may be
    `delimiter`, `header_row` and `input_format`.
    """
    name = fspath(cast(str, path))
    if name in OWN_SUITES and not Path(name).is_file():
        with as_file(files(__name__) / "data" / f"{name}.tsv") as own:
            suite = replace(reading.read_suite(str(own), ReadOptions()), name=name)
    else:
        suite = reading.read_suite(name, ReadOptions(sheet=sheet, encoding=encoding, **options))
    if language is None:
        return suite
    parse_language(language)
    return replace(suite, items=[item._replace(language=language) for item in suite.items])
