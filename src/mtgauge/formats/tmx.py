"""TMX translation memories."""

from mtgauge.feedback import warn
from mtgauge.formats.choices import Choices
from mtgauge.formats.contents import ColumnBuilder, Contents
from mtgauge.formats.languages import choose_pair
from mtgauge.formats.markup import LANGUAGE, Element, inline_text, namespace
from mtgauge.phrases import segments_named


def read_tmx(root: Element, name: str, choices: Choices) -> Contents:
    prefix = namespace(root)
    spellings: dict[str, str] = {}
    ids, repeated = [], []
    units: list[dict[str, Element | None]] = []
    for unit in root.iter(f"{prefix}tu"):
        variants: dict[str, Element | None] = {}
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
    source, target = choose_pair(list(spellings.values()), choices.language, name, stated)
    return Contents(
        name,
        "TMX",
        [
            _texts(units, source).column("source", "source"),
            _texts(units, target).column("target", "target"),
        ],
        ids=ids if all(ids) else None,
        source_language=source,
        target_language=target,
    )


def _texts(units: list[dict[str, Element | None]], language: str | None) -> ColumnBuilder:
    texts = ColumnBuilder()
    for variants in units:
        segment = variants.get(language or "")
        text, tags = ("", ()) if segment is None else inline_text(segment)
        texts.add(text if text or tags else None, tags)
    return texts
