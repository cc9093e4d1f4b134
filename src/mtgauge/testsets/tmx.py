"""TMX translation memories."""

from collections.abc import Callable
from dataclasses import replace

from mtgauge.feedback import warn
from mtgauge.io.languages import choose_pair, matching
from mtgauge.io.xml import LANGUAGE, Element, namespace
from mtgauge.phrases import segments_named
from mtgauge.testsets.contents import Contents, Tags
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
        sources, targets = ([unit.get(side) for unit in units] for side in (source, target))
        translated = tagged_column("target", "target", targets)
        tags = list(map(_as_in_source, translated.tags or (), targets, sources))
        return Contents(
            name,
            "TMX",
            [tagged_column("source", "source", sources), replace(translated, tags=tags)],
            ids=ids if all(ids) else None,
            source_language=source,
            target_language=target,
        )

    return read


def _as_in_source(tags: Tags, target: Element | None, source: Element | None) -> Tags:
    """Give paired tags the source's ids. `i` pairs tags in one text, and `x` across languages."""
    if not tags or target is None or source is None:
        return tags
    by_x = {tag.get("x"): tag.get("i", "") for tag in source.iter("{*}bpt") if tag.get("x")}
    paired = (tag for tag in target.iter("{*}bpt") if by_x and tag.get("x"))
    ids = {tag.get("i"): by_x.get(tag.get("x"), f"x{tag.get('x')}") for tag in paired}
    return tuple(t if t.kind == "alone" else t._replace(id=ids.get(t.id, t.id)) for t in tags)
