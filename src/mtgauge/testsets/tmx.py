"""TMX translation memories."""

from collections.abc import Callable

from mtgauge.feedback import warn
from mtgauge.io.languages import choose_pair, matching
from mtgauge.io.xml import LANGUAGE, Element, namespace
from mtgauge.phrases import segments_named
from mtgauge.testsets.contents import Contents
from mtgauge.testsets.inline_tags import tagged_column


def parse_tmx(root: Element, name: str) -> Callable[[str | None], Contents]:
    """Find the units. The result reads the pair that it is asked for."""
    prefix = namespace(root)
    spellings: dict[str, str] = {}
    ids, repeated = [], []
    units: list[dict[str | None, Element | None]] = []
    for unit in root.iter(f"{prefix}tu"):
        variants: dict[str | None, Element | None] = {}
        for variant in unit.iterchildren(f"{prefix}tuv"):
            written = variant.get(LANGUAGE) or variant.get("lang") or "und"  # TMX 1.1 has `lang`
            language = spellings.setdefault(written.lower(), written)
            if language in variants:
                repeated.append(len(units))
            variants.setdefault(language, next(variant.iterchildren(f"{prefix}seg"), None))
        ids.append(unit.get("tuid", ""))
        units.append(variants)
    if repeated:
        warn(f"{name} has a language twice in {segments_named(repeated)}. The first is read.")
    header = root.find(f"{prefix}header")
    stated = None if header is None else header.get("srclang")

    def read(asked: str | None) -> Contents:
        source, target = choose_pair(list(spellings.values()), asked, name, stated)
        if source and target and not (asked or matching(stated or "", [source])):
            warn(
                f"{name} names no source, and is read as {source}:{target}. -l sets the direction."
            )
        return Contents(
            name,
            "TMX",
            [
                tagged_column("source", "source", [u.get(source) for u in units]),
                tagged_column("target", "target", [u.get(target) for u in units]),
            ],
            ids=ids if all(ids) else None,
            source_language=source,
            target_language=target,
        )

    return read
