"""Files of software strings by key: Android, Apple, Java properties and YAML.

A plural form has the id `key[form]`, and an item of a list `key[number]`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import InputFile
from mtgauge.io.files import DEEPEST, too_deep
from mtgauge.io.languages import choose_target, label_in
from mtgauge.io.multilingual import read_in_language
from mtgauge.io.records import flatten, json_values
from mtgauge.io.xml import Element, local_name
from mtgauge.phrases import join_names
from mtgauge.testsets.contents import NO_HINTS, Column, Contents, Hints, Tag, Tags
from mtgauge.testsets.inline_tags import trim
from mtgauge.testsets.plurals import with_plural_forms

_TAG_PLACE = "\uffff"  # no XML can hold it
_ANDROID_SPECIAL = re.compile(r'(?s)\\u([0-9a-fA-F]{4})|\\(.)|"|[ \t\r\n]+')
_APPLE_TEXT = re.compile(r"""(?s)"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|/\*.*?\*/|//[^\n]*""")
_MOST_ALIASED = 1_000_000  # strings


def _contents(name: str, format: str, strings: Sequence[tuple[str, str]], **facts: Any) -> Contents:
    """Make contents of keys and texts. Of a repeated key the last counts, as in the app."""
    texts = dict(strings)
    if len(texts) < len(strings):
        twice = [key for key, count in Counter(key for key, _ in strings).items() if count > 1]
        warn(f"{name} has {join_names(twice, most=5)} more than once. The last is read; keep one.")
    column = Column("target", "target", [text.strip() or None for text in texts.values()])
    return Contents(name, format, [column], ids=list(texts), **facts)


def read_strings(file: InputFile) -> Contents:
    """Read any of the formats that are not XML."""
    if file.kind == "xcstrings":
        return read_in_language(file, "texts", lambda: _parse_catalog(file))
    readers = {"properties": _read_properties, "yaml": _read_yaml, "strings": _read_apple_strings}
    return readers[file.kind](file)


def _read_properties(file: InputFile) -> Contents:
    import javaproperties

    try:
        strings = javaproperties.loads(file.text(western=True), object_pairs_hook=list)
    except javaproperties.InvalidUEscapeError as error:
        raise InputError(
            f"{file.name}: {error.escape} is no escape. Give four hexadecimal digits after \\u, or "
            "write a backslash twice."
        ) from None
    contents = _contents(file.name, "Java properties", strings)
    return replace(contents, hints=[Hints(("java",))] * len(contents))


def _read_yaml(file: InputFile) -> Contents:
    """Read every value as text, so that "no" stays a word. Leave out a language at the top."""
    import yaml

    text, name = file.text(), file.name
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        depth = 0
        for event in yaml.parse(text, loader):  # the compiled composer has no limit of its own
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST:
                raise too_deep(name)
        tree, language = yaml.load(text, loader), None
        if not isinstance(tree, dict | list):
            raise InputError(f"{name} has no keys. If it is plain text, add --input-format text.")
        if isinstance(tree, dict) and len(tree) == 1:
            [(key, inner)] = tree.items()
            if isinstance(inner, dict) and (label := label_in(key)) and not label.rest:
                tree, language = inner, key
        strings = []
        for key, value in flatten(tree):
            strings.append((key.replace("<<.", ""), value))
            if len(strings) > max(_MOST_ALIASED, len(text)):
                raise InputError(f"{name}: its aliases give too many strings. Write them out.")
    except RecursionError:
        raise too_deep(name) from None
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        place = f"{name}, line {mark.line + 1}" if mark else name
        raise InputError(f"{place}: the YAML is broken ({cause}). Mend it there.") from None
    # A key may replace one that was merged in.
    return _contents(name, "YAML", list(dict(strings).items()), target_language=language)


def _read_apple_strings(file: InputFile) -> Contents:
    import openstep_plist

    text = file.text()
    bare = _APPLE_TEXT.sub(lambda match: "\n" * match[0].count("\n"), text)
    try:
        # The parser reads any property list, and has no limit on nesting.
        if (nested := re.search("[({<]", bare)) and not re.search("[\"']", bare[: nested.start()]):
            line = bare.count("\n", 0, nested.start()) + 1
            raise openstep_plist.ParseError(f"{nested[0]} outside quotes on line {line}")
        strings = openstep_plist.loads(text)
    except openstep_plist.ParseError as error:
        raise InputError(f'{file.name}: {error}. Write each string as "key" = "text";') from None
    if not isinstance(strings, dict):
        raise InputError(f'{file.name} has no keys. Write each string as "key" = "text";')
    return _contents(file.name, "Apple strings", list(strings.items()))


def read_stringsdict(root: Element, name: str) -> Contents:
    """Read Apple's plurals: a format under each key, and the forms of each of its variables."""

    def strings(key: str, entries: Element) -> Iterator[tuple[str, str]]:
        children = list(entries)
        for label, value in zip(children[::2], children[1::2], strict=False):
            own = label.text or ""
            if value.tag == "dict":
                yield from strings(f"{key}[{own}]" if key else own, value)
            elif own == "NSStringLocalizedFormatKey":
                yield key, value.text or ""
            elif value.tag == "string" and not own.startswith("NSString"):
                yield f"{key}[{own}]" if key else own, value.text or ""

    return _contents(name, "Apple stringsdict", [s for top in root for s in strings("", top)])


def _parse_catalog(file: InputFile) -> Callable[[str | None], Contents]:
    """Parse Xcode's .xcstrings, which holds all languages. The result reads one of them."""
    name = file.name
    try:
        [(_, catalog)] = json_values(file.text(), name)
        source_language = str(catalog["sourceLanguage"])
        by_language: dict[str, list[tuple[str, str]]] = {source_language: []}
        for key, entry in catalog["strings"].items():
            # Unless it is given, the key is the source's text.
            own = {
                source_language: {"stringUnit": {"value": key}},
                **entry.get("localizations", {}),
            }
            for language, unit in own.items() if key and entry.get("shouldTranslate", True) else ():
                by_language.setdefault(language, []).extend(_variants(key, unit))
    except RecursionError:
        raise too_deep(name) from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{name} is no string catalog. Save it again with Xcode.") from None
    sources = by_language.pop(source_language)

    def read(asked: str | None) -> Contents:
        if not by_language:
            return _contents(name, "String catalog", sources, target_language=source_language)
        language = str(choose_target(list(by_language), asked, name, source_language))
        targets = dict(by_language[language])
        source = _contents(name, "String catalog", _match_variants(sources, list(targets)))
        source = with_plural_forms(source, targets, language)
        texts = [targets.get(id, "").strip() or None for id in source.ids or ()]
        columns = [Column("source", "source", source.columns[0].texts)]
        return replace(
            source, columns=[*columns, Column("target", "target", texts)],
            source_language=source_language, target_language=language,
        )  # fmt: skip

    return read


def _variants(id: str, unit: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield a string's text, its variations by plural and device, and its variables' forms."""
    if "stringUnit" in unit:
        yield id, str(unit["stringUnit"]["value"])
    for cases in unit.get("variations", {}).values():
        for case, inner in cases.items():
            yield from _variants(f"{id}[{case}]", inner)
    for variable, inner in unit.get("substitutions", {}).items():
        specifier = f"%{inner.get('formatSpecifier', '@')}"
        for own, text in _variants(f"{id}[{variable}]", inner):
            yield own, text.replace("%arg", specifier)


def _match_variants(
    sources: Sequence[tuple[str, str]], ids: Sequence[str]
) -> list[tuple[str, str]]:
    """Follow a translation that varies a string which the source does not, or the reverse."""
    known, translated = dict(sources), set(ids)
    variants: dict[str, list[str]] = {}
    for id in (id for id in ids if id not in known):
        key = id
        while key not in known and key.endswith("]") and "[" in key:
            key = key.rpartition("[")[0]
        variants.setdefault(key, []).append(id)
    strings = []
    for id, text in sources:
        key = id.rpartition("[")[0] if id.endswith("]") else ""
        if key in translated and key not in known:
            strings += [(key, text)] * id.endswith("[other]")
        elif id in translated or id not in variants:
            strings.append((id, text))
        strings += [(variant, text) for variant in variants.get(id, ())]
    return strings


def read_android(root: Element, name: str) -> Contents:
    """Read strings, arrays and plurals. References such as @string/ok are no text."""
    items: list[tuple[str, Element]] = []
    for resource in root.iterchildren("string", "string-array", "plurals"):
        key = resource.get("name", "") + (f"[{p}]" if (p := resource.get("product")) else "")
        if "false" in (resource.get("translatable"), root.get("translatable")):
            continue
        if resource.tag == "string":
            items.append((key, resource))
        for number, item in enumerate(resource.iterchildren("item")):
            items.append((f"{key}[{item.get('quantity', number)}]", item))
    items = [
        own for own in items if not re.fullmatch(r"\s*[@?][\w:.]+/[\w.]+\s*", own[1].text or "")
    ]
    parted = [(id, *_android_text(element)) for id, element in items]
    contents = _contents(name, "Android XML", [(id, text) for id, text, _ in parted])
    tags = {id: own for id, _, own in parted}
    hints = {id: Hints(("no-c",)) if e.get("formatted") == "false" else NO_HINTS for id, e in items}
    column = replace(contents.columns[0], tags=list(tags.values()))
    return replace(contents, columns=[column], hints=list(hints.values()))


def _android_text(element: Element) -> tuple[str, Tags]:
    """Undo Android's escapes and quotes, outside which white space collapses."""
    tags: list[Tag] = []
    is_quoted = False

    def marked(parent: Element) -> str:
        text = parent.text or ""
        for child in parent:
            if (tag := local_name(child)) == "g":  # xliff:g only shields a placeholder
                text += marked(child)
            else:
                tags.append(Tag("open", tag, f"<{tag}>", 0))
                text += f"{_TAG_PLACE}{marked(child)}{_TAG_PLACE}"
                tags.append(Tag("close", tag, f"</{tag}>", 0))
            text += child.tail or ""
        return text

    def meaning(special: re.Match[str]) -> str:
        nonlocal is_quoted
        if special[1]:
            return chr(int(special[1], 16)).replace(_TAG_PLACE, "")
        if special[2]:
            return {"n": "\n", "t": "\t"}.get(special[2], special[2])
        is_quoted ^= special[0] == '"'
        return "" if special[0] == '"' else special[0] if is_quoted else " "

    text = _ANDROID_SPECIAL.sub(meaning, marked(element))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # pairs of \u escapes
    *before, _ = pieces = text.split(_TAG_PLACE)
    offsets = accumulate(map(len, before))
    placed = [tag._replace(offset=at) for tag, at in zip(tags, offsets, strict=True)]
    return trim("".join(pieces), placed)
