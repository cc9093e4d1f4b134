"""DiscEvalMT (Bawden et al. 2018): numbered blocks of pairs that only their context decides."""

from collections.abc import Iterator, Mapping
from typing import Any

from mtgauge.formats.suites.fields import Record
from mtgauge.formats.suites.items import Item, Suite


def is_discevalmt(value: Mapping[str, Any]) -> bool:
    return bool(value) and all(key.isdecimal() and len(key) < 10 for key in value)


def read_discevalmt(blocks: Mapping[str, Any], name: str) -> Suite:
    """Blocks are in numeric order, as in the published text files, whatever the JSON's order."""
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
            item = _item(f"{key}.{n}", example, pair, "correct")
            yield item._replace(category="lexical choice", phenomenon=block.text("type", "untyped"))
        return
    for n, pair in enumerate(block.records("trg"), 1):
        kind = "correct" if "correct" in pair.fields else "semi-correct"
        item = _item(f"{key}.{n}", block, pair, kind)
        yield item._replace(
            category="anaphora", phenomenon=pair.text("type"), groups={"translation": kind}
        )


def _item(id: str, example: Record, pair: Record, right: str) -> Item:
    *context, source = example.texts("src", required=True)
    *target_context, good = pair.texts(right, required=True)
    bad = pair.texts("incorrect", required=True)[-1:]
    return Item(
        id, source, good=good, bad=bad, context=context, target_context=target_context,
        language="en-fr",
    )  # fmt: skip
