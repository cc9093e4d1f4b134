"""ACES (Amrhein et al. 2022): good and incorrect translations, with which to test metrics."""

import re
from collections.abc import Sequence
from functools import cache

from mtgauge.exceptions import InputError
from mtgauge.io.table import TextTable, parse_number
from mtgauge.suites.items import UNCATEGORISED, Item, Suite

COLUMNS = ("source", "good-translation", "incorrect-translation", "reference", "phenomena")

# For each category: its weight in the ACES score, and how the names of its phenomena begin.
CATEGORIES = {
    "addition": (5, "addition"),
    "omission": (5, "omission"),
    "mistranslation": (
        5,
        "ambiguous-translation|anaphoric_|coreference-|hallucination-|lexical-overlap|modal_verb"
        "|nonsense|ordering-mismatch|overly-literal|pleonastic_it|xnli-",
    ),
    "overtranslation": (5, "hyponym-replacement"),
    "undertranslation": (5, "hypernym-replacement"),
    "untranslated": (1, "copy-source|untranslated-"),
    "do not translate": (1, "do-not-translate"),
    "real-world knowledge": (1, "antonym-replacement|commonsense-|real-world-knowledge"),
    "wrong language": (1, "similar-language"),
    "punctuation": (0.1, "punctuation:"),
}


def is_aces_column(title: str) -> bool:
    return title.lower() in (*COLUMNS, "langpair") or _holds_scores(title)


def read_aces(table: TextTable) -> Suite:
    columns = [_column(table, title) for title in COLUMNS]
    at = table.find(["langpair"])
    pairs = [""] * len(table.lines) if at is None else table.columns[at]
    items = [
        Item(
            str(n + 1), source, category_of(phenomenon), phenomenon, good=good, bad=[bad],
            reference=reference, language=pairs[n],
            groups={"language pair": pairs[n]} if pairs[n] else {},
        )
        for n, (source, good, bad, reference, phenomenon) in enumerate(zip(*columns, strict=True))
    ]  # fmt: skip
    return Suite(table.name, items, "ACES", _metric_scores(table))


@cache
def category_of(phenomenon: str) -> str:
    fitting = (name for name, (_, start) in CATEGORIES.items() if re.match(start, phenomenon))
    return next(fitting, UNCATEGORISED)


def _metric_scores(table: TextTable) -> dict[str, list[float | None]]:
    """From each pair of columns METRIC-good and METRIC-bad."""
    titles = [title for title in table.header or () if _holds_scores(title)]
    scores = {}
    for metric in dict.fromkeys(title.rpartition("-")[0] for title in titles):
        rows = zip(_column(table, f"{metric}-good"), _column(table, f"{metric}-bad"), strict=True)
        scores[metric] = [
            parse_number(cell, table.place(n)) for n, row in enumerate(rows) for cell in row
        ]
    return scores


def _holds_scores(title: str) -> bool:
    return title.lower().endswith(("-good", "-bad"))


def _column(table: TextTable, title: str) -> Sequence[str]:
    if (at := table.find([title.lower()])) is None:
        raise InputError(f"{table.name} is laid out as ACES, but lacks the column {title}. Add it.")
    return table.columns[at]
