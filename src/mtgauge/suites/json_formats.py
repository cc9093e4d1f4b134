"""The published suites that come as JSON."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mtgauge.suites.fields import Record, language_in_name
from mtgauge.suites.items import Item, Rules, Suite

# The lowest frequency in each bin. The published script puts 5 into ">2".
_FREQUENCY_BINS = {
    ">10k": 10001, ">5k": 5001, ">2k": 2001, ">1k": 1001, ">500": 501, ">200": 201,
    ">100": 101, ">50": 51, ">20": 21, ">10": 11, ">5": 6, ">2": 3,
}  # fmt: skip

# DFKI's linguistic test suite (Macketanz et al. 2022): regular expressions and judged outputs.


def read_dfki(records: Iterable[Record], name: str) -> Suite:
    return Suite(name, [_dfki_item(record) for record in records], "DFKI")


def _dfki_item(record: Record) -> Item:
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


# DiscEvalMT (Bawden et al. 2018): numbered blocks of pairs that only their context decides.


def is_discevalmt(value: Mapping[str, Any]) -> bool:
    return bool(value) and all(key.isdecimal() and len(key) < 10 for key in value)


def read_discevalmt(blocks: Mapping[str, Any], name: str) -> Suite:
    """Read DiscEvalMT, with its blocks in numeric order as in the published text files."""
    items = [
        item
        for key in sorted(blocks, key=int)
        for item in _block_items(key, Record(blocks[key], f"{name}, block {key}"))
    ]
    return Suite(name, items, "DiscEvalMT")


def _block_items(key: str, block: Record) -> Iterator[Item]:
    if "examples" in block.fields:
        for n, example in enumerate(block.records("examples"), 1):
            pair = Record(example.fields.get("trg"), block.place)
            item = _discevalmt_item(f"{key}.{n}", example, pair, "correct")
            yield item._replace(category="lexical choice", phenomenon=block.text("type", "untyped"))
        return
    for n, pair in enumerate(block.records("trg"), 1):
        kind = "correct" if "correct" in pair.fields else "semi-correct"
        item = _discevalmt_item(f"{key}.{n}", block, pair, kind)
        yield item._replace(
            category="anaphora", phenomenon=pair.text("type"), groups={"translation": kind}
        )


def _discevalmt_item(id: str, example: Record, pair: Record, right: str) -> Item:
    *context, source = example.texts("src", required=True)
    *target_context, good = pair.texts(right, required=True)
    bad = pair.texts("incorrect", required=True)[-1:]
    return Item(
        id, source, good=good, bad=bad, context=context, target_context=target_context,
        language="en-fr",
    )  # fmt: skip


# The JSON layout that three suites share: a list of references, each with its `errors`.
#
# They are LingEval97 (Sennrich 2017), ContraPro (Müller et al. 2018) and MuCoW's scoring suite
# (Raganato et al. 2019). The groups are those of their own scripts.


def read_mucow_scoring(records: Iterable[Record], name: str) -> Suite:
    language = language_in_name(name)
    items = [
        Item(
            str(number), record.text("source"), "word sense",
            f"{record.text('ambig word')}:{record.text('sense')}",
            good=record.text("reference"), bad=_contrastive(record), language=language,
            groups={"origin": record.text("origin")},
        )
        for number, record in enumerate(records, 1)
    ]  # fmt: skip
    return Suite(name, items, "MuCoW scoring")


def read_contrapro(records: Iterable[Record], name: str) -> Suite:
    items = []
    for number, record in enumerate(records, 1):
        pronouns = f"{record.text('src pronoun')}:{record.text('ref pronoun')}".lower()
        inside = record.fields.get("intrasegmental")
        groups = _bin_label("antecedent distance", record.count("ante distance"), 3)
        groups["intrasegmental"] = "unknown" if inside is None else str(inside).lower()
        items.append(
            Item(
                str(number), record.text("src segment"), "pronoun", pronouns,
                good=record.text("ref segment"), bad=_contrastive(record), language="en-de",
                groups=groups,
            )
        )  # fmt: skip
    return Suite(name, items, "ContraPro")


def read_lingeval(records: Iterable[Record], name: str) -> Suite:
    """Read LingEval97, in which each wrong translation is an item of its own."""
    items = []
    for number, record in enumerate(records, 1):
        source, good = record.text("source"), record.text("reference")
        notes = {"sentence": str(number)}
        for n, error in enumerate(record.records("errors"), 1):
            kind = error.text("type")
            groups = _bin_label("distance", error.count("distance"), 15)
            if (frequency := error.count("frequency")) is not None:
                bins = (label for label, lowest in _FREQUENCY_BINS.items() if frequency >= lowest)
                groups["frequency"] = next(bins, str(frequency))
            items.append(
                Item(
                    f"{number}.{n}", source, _lingeval_category(kind), kind,
                    good=good, bad=[error.text("contrastive")], language="en-de",
                    groups=groups, notes=notes,
                )
            )  # fmt: skip
    return Suite(name, items, "LingEval97", shares_good=True)


def _lingeval_category(kind: str) -> str:
    """Give an error's category. The kinds of negation are joined, as in the paper's table."""
    return f"polarity_{kind[-3:]}" if kind.startswith("polarity_") else kind


def _contrastive(record: Record) -> list[str]:
    return [error.text("contrastive") for error in record.records("errors")]


def _bin_label(group: str, value: int | None, most: int) -> dict[str, str]:
    return {} if value is None else {group: f">{most}" if value > most else str(value)}
