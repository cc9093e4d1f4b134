"""ACES (Amrhein et al. 2022): good and incorrect translations, with which to test metrics."""

import re
from collections.abc import Sequence
from functools import cache

from mtgauge.io.table import TextTable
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
    pairs = table.optional("langpair")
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
    """Read the metrics' scores from each pair of columns METRIC-good and METRIC-bad."""
    titles = [title for title in table.header or () if _holds_scores(title)]
    scores = {}
    for metric in dict.fromkeys(title.rpartition("-")[0] for title in titles):
        good, bad = (table.numbers(_column(table, f"{metric}-{way}")) for way in ("good", "bad"))
        scores[metric] = [score for pair in zip(good, bad, strict=True) for score in pair]
    return scores


def _holds_scores(title: str) -> bool:
    return title.lower().endswith(("-good", "-bad"))


def _column(table: TextTable, title: str) -> Sequence[str]:
    """Find a column, by its exact title first, as chrF and chrF++ are different metrics."""
    return table.bind(title, title).required(title, filled=False)
