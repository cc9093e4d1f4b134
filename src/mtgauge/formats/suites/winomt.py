"""WinoMT (Stanovsky et al. 2019): `en.txt`, with `en_pro.txt` and `en_anti.txt` beside it."""

import re
from collections.abc import Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.formats.suites.fields import tab_rows
from mtgauge.formats.suites.items import Item, Suite
from mtgauge.formats.text import read_lines

GENDERS = ("male", "female", "neutral")
_COLUMNS = ("gender", "the entity's index", "sentence", "profession")


def is_winomt(line: str) -> bool:
    return bool(re.match(rf"({'|'.join(GENDERS)}) *\t *\d+ *\t", line))


def read_winomt(lines: Sequence[str], path: str, encoding: str | None) -> Suite:
    """The category is the entity's gender, and the phenomenon its profession."""
    stereotypes = {
        tuple(row): {"stereotype": part}
        for part in ("pro", "anti")
        if (file := Path(path).with_name(f"en_{part}.txt")).is_file()
        for row in tab_rows(read_lines(str(file), encoding), str(file), _COLUMNS)
    }
    items = []
    for number, row in enumerate(tab_rows(lines, path, _COLUMNS), 1):
        gender, index, sentence, profession = row
        if gender not in GENDERS or index not in map(str, range(len(sentence.split()))):
            raise InputError(
                f"{path}, item {number}: it begins with {gender[:20]!r} and {index[:20]!r}. Give "
                "male, female or neutral, and then the index of a word of the sentence, from 0."
            )
        groups = stereotypes.get(tuple(row), {})
        entity = profession.lower().removeprefix("the ")
        items.append(
            Item(str(number), sentence, gender, entity, groups=groups, notes={"index": index})
        )
    return Suite(path, items, "WinoMT")


def check_sources(suite: Suite, lines: Sequence[str], name: str) -> None:
    """Outputs that quote their sources must be in the suite's order."""
    quoted = [line.rpartition("|||")[0].split() for line in lines]
    pairs = enumerate(zip(suite.items, quoted, strict=True), 1)
    others = [number for number, (item, words) in pairs if words and words != item.source.split()]
    if 2 * len(others) > len(lines):
        raise InputError(
            f"{name}, line {others[0]}: the source before ||| is not that of the suite's item, "
            "nor is it on most lines. Give this suite's translations, in its order."
        )


def without_source(line: str) -> str:
    """The published outputs are `source ||| translation`."""
    return line.rpartition("|||")[2].strip()
