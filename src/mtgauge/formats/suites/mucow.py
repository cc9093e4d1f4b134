"""MuCoW's translation suite (Raganato et al. 2019): `xx-yy.key.txt` and the files beside it."""

from collections.abc import Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.formats.suites.fields import language_in_name, tab_rows
from mtgauge.formats.suites.items import Item, Rules, Suite
from mtgauge.formats.text import read_lines
from mtgauge.phrases import counted

LEMMA_SUFFIX = ".parsed.toklemma"
_KEY = ("id", "corpus", "ambiguous word", "right words", "wrong words")
_DOMAINS = ("ambiguous word", "right words", "in or out", "a count", "another count")


def is_mucow_key(line: str) -> bool:
    cells = line.split("\t")
    return len(cells) == len(_KEY) and cells[0].isdigit()


def read_mucow_key(lines: Sequence[str], path: str, encoding: str | None) -> Suite:
    """An item's id is its number, as the file's own ids name sentences, which may come twice."""
    rows = tab_rows(lines, path, _KEY)
    sources = [""] * len(rows)
    if text_file := _beside(path, "text"):
        sources = list(read_lines(text_file, encoding))
        if len(sources) < len(rows) or any(sources[len(rows) :]):
            raise InputError(
                f"{text_file} has {counted(len(sources), 'line')}, but {path} has "
                f"{len(rows):,}. Use the two files of one release."
            )
    domains = {}
    if domain_file := _beside(path, "domain"):
        listing = tab_rows(read_lines(domain_file, encoding), domain_file, _DOMAINS)
        domains = {(word, right): {"domain": side} for word, right, side, _, _ in listing}
    language = language_in_name(path)
    items = [
        Item(
            str(n + 1), sources[n], "word sense", f"{word}:{right.replace(' ', '_')}",
            Rules(words=right.split()), Rules(words=wrong.split()),
            language=language, groups={"origin": corpus, **domains.get((word, right), {})},
        )
        for n, (_, corpus, word, right, wrong) in enumerate(rows)
    ]  # fmt: skip
    return Suite(path, items, "MuCoW translation")


def _beside(path: str, kind: str) -> str | None:
    file = Path(path)
    other = file.with_name(file.name.replace(".key.", f".{kind}."))
    return str(other) if other != file and other.is_file() else None
