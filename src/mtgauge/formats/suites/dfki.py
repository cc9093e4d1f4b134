"""DFKI's linguistic test suite (Macketanz et al. 2022): regular expressions and judged outputs."""

from collections.abc import Iterable

from mtgauge.formats.suites.fields import Record
from mtgauge.formats.suites.items import Item, Rules, Suite


def read_dfki(records: Iterable[Record], name: str) -> Suite:
    return Suite(name, [_item(record) for record in records], "DFKI")


def _item(record: Record) -> Item:
    pair = record.text("langpair", "")
    return Item(
        record.text("id"),
        record.text("source_sentence").strip(),
        record.text("category"),
        record.text("phenomenon"),
        _rules(record, "positive_regex", "positive_tokens"),
        _rules(record, "negative_regex", "negative_tokens"),
        language=f"{pair[:2]}-{pair[2:]}" if len(pair) == 4 else pair,
    )


def _rules(record: Record, regex: str, translations: str) -> Rules:
    # A space at the end of a pattern is part of it.
    return Rules((), (), record.text(regex, ""), record.texts(translations))
