"""The check that a translation can be formatted with the values that its source is given."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mtgauge.analysis.checks.segment import Check, Segment, Setting, Span, need_source
from mtgauge.feedback import warn
from mtgauge.phrases import segments_named
from mtgauge.testsets.contents import NO_HINTS, Hints
from mtgauge.text import placeholders as syntax
from mtgauge.text.placeholders import Argument, Element, MessageError

_SIGN_OF_ANY = re.compile(r"[%{}$#]|:[A-Za-z]")
_PLAIN = re.compile(r"(?<![\w%])%(?:\d\$|\(\w+\))?[sd@](?![A-Za-z])|\{\w*\}")
_PRINTF_DIALECTS = ("c", "objc", "python")
_PERCENT_FIRST = ("tr", "az", "eu", "ku", "fa")  # "%5" is five per cent
_ICU_KINDS = {"date": "a date", "time": "a date", "select": "a word", "": "", "#": ""}
_DATE_FIELDS = "GyYMLdEeHhmsaz"
_ICU_STYLES = ("short", "medium", "long", "full", "integer", "currency", "percent")


class _Rules(NamedTuple):
    """How a source is formatted, and so its translation too."""

    printf: str | None = ""  # the dialect, or None if per cent signs are only text
    is_printf: bool = False  # for certain, so that a stray per cent sign is a fault
    braces: str = ""  # "icu", "java", "python" or "paired", if their syntax is known


class _Message(NamedTuple):
    text: str
    arguments: Sequence[Argument]
    elements: Sequence[Element]


def placeholders(setting: Setting) -> Check:
    """A placeholder such as %s or {name} is lost, changed or added, or the message is broken."""
    need_source(setting)

    def check(segment: Segment) -> Iterator[Span]:
        hints = segment.hints
        plural = hints.plural_source or segment.source
        if not (
            _SIGN_OF_ANY.search(segment.output) or _SIGN_OF_ANY.search(plural + segment.source)
        ):
            return
        if not hints.formats and _has_same_plain_placeholders(plural, segment.output):
            return
        spans = _faults(plural, segment, setting)
        # Outside gettext, the form for one thing may have values of its own.
        if spans and plural != segment.source and hints.is_rare_form and not hints.formats:
            spans = _faults(segment.source, segment, setting)
        yield from spans

    return check


def _has_same_plain_placeholders(source: str, output: str) -> bool:
    """Spare most strings the parse: those with the simplest kinds, unchanged and in order."""
    if _PLAIN.findall(source) != _PLAIN.findall(output):
        return False
    return not _SIGN_OF_ANY.search(_PLAIN.sub(" ", f"{source} {output}"))


def warn_of_invalid_sources(
    sources: Sequence[str], hints: Sequence[Hints] | None, ids: Sequence[str] | None
) -> None:
    """Warn of sources that are no valid message, as no translation can be held to those."""
    causes = {}
    for at, source in enumerate(sources):
        own = hints[at] if hints else NO_HINTS
        if own.formats or syntax.is_icu(source):
            try:
                _read_source(own.plural_source or source, own.formats)
            except MessageError as error:
                causes[at] = error
    if causes:
        warn(
            f"The source is itself no valid message in {segments_named(list(causes), ids=ids)}: "
            f"{'in the first, ' * (len(causes) > 1)}{next(iter(causes.values()))}. Its "
            "placeholders are not checked there. Mend the source."
        )


def _faults(source: str, segment: Segment, setting: Setting) -> list[Span]:
    try:
        rules, given = _read_source(source, segment.hints.formats)
    except MessageError:
        return []
    try:
        if rules.braces == "paired" and syntax.is_icu(segment.output):
            rules, given = _as_icu(rules, given)
        written = _read(segment.output, rules)
    except MessageError as error:
        # To name what was lost says more than to point at its remains.
        remains = syntax.printf_arguments(segment.output, strict=False)
        lost = _find_unmatched(given, _Message(segment.output, remains, ()))
        spans = [_mark_lost(own, given, segment.source) for own in lost if own.family == "printf"]
        return spans or [Span("output", error.start, error.end, str(error))]
    lost, added = _find_unmatched(given, written), _find_unmatched(written, given)
    if setting.source_language in (None, *_PERCENT_FIRST):
        lost = [own for own in lost if not _is_percentage(own, written.text)]
    added = [own for own in added if not _is_prose(own, given, setting.target_language)]
    if segment.hints.is_rare_form and _spells_out_number(lost, given, written.text, rules):
        lost = []
    spans = [_mark_lost(own, given, segment.source) for own in lost]
    spans += [_mark_in_output(own, written, "is not in the source") for own in added]
    return [*spans, *_other_types(given, written), *_icu_faults(given, written)]


@lru_cache(4)  # every system has the same source
def _read_source(text: str, formats: tuple[str, ...]) -> tuple[_Rules, _Message]:
    """Take the rules from the file's `formats`, and else from what the text itself shows."""
    dialect = next((name for name in formats if name in _PRINTF_DIALECTS), "")
    rules = _Rules(dialect, bool(dialect))
    if not dialect and "%" in text:
        if any(name.removeprefix("no-") in _PRINTF_DIALECTS for name in formats):
            rules = _Rules(None)
        else:
            rules = _Rules(None) if syntax.is_date_format(text) else _Rules("", _is_printf(text))
    if "python-brace" in formats:
        rules = rules._replace(braces="python")
    elif "java" in formats and re.search(r"\{\d", text):
        rules = rules._replace(braces="java")
    elif syntax.is_icu(text):
        rules = rules._replace(braces="icu")
    elif "{" in text and _has_paired_braces(text):
        rules = rules._replace(braces="paired")
    return rules, _read(text, rules)


def _is_printf(text: str) -> bool:
    """Say whether a text has directives, and no per cent sign that could be prose."""
    likely = syntax.printf_arguments(text, strict=False)
    try:
        return any(own.family == "printf" for own in likely) and (
            likely == syntax.printf_arguments(text)
        )
    except MessageError:
        return False


def _has_paired_braces(text: str) -> bool:
    try:
        syntax.check_braces(text)
    except MessageError:
        return False
    return any(syntax.variables(text))


def _as_icu(rules: _Rules, source: _Message) -> tuple[_Rules, _Message]:
    """Read the source as ICU, since its translation may need a plural for a plain {count}."""
    try:
        return rules._replace(braces="icu"), _read(source.text, rules._replace(braces="icu"))
    except MessageError:
        return rules, source


def _read(text: str, rules: _Rules) -> _Message:
    arguments, elements = list(syntax.variables(text)), []
    if rules.braces in ("icu", "java"):
        elements = syntax.parse_icu(text, is_java=rules.braces == "java")
        arguments = [own for own in arguments if "{" not in text[own.start : own.end]]
        arguments += [element.argument for element in syntax.all_elements(elements)]
    elif rules.braces:
        (syntax.check_python_braces if rules.braces == "python" else syntax.check_braces)(text)
    if rules.printf is not None and "%" in text:
        plain = re.sub(r"\{%|%\}", "{ ", text)  # a template's tags
        arguments += syntax.printf_arguments(plain, rules.printf, strict=rules.is_printf)
    return _Message(text, sorted(arguments), elements)


def _find_unmatched(message: _Message, other: _Message) -> list[Argument]:
    """List the first use of each value that the other message never uses."""
    known, found = {(own.family, own.name) for own in other.arguments}, []
    for own in message.arguments:
        # Where words are not spaced, or an article is attached, :name follows a letter.
        if own.family == "colon" and re.search(rf"(?i):{own.name}(?![a-z_])", other.text):
            continue
        if (own.family, own.name) not in known:
            known.add((own.family, own.name))
            found.append(own)
    return found


def _is_percentage(argument: Argument, other: str) -> bool:
    """Say whether what looks like Qt's %5 stands in the other text as a number."""
    return argument.family == "qt" and bool(re.search(rf"(?<![\d%]){argument.name}(?!\d)", other))


def _is_prose(added: Argument, source: _Message, language: str | None) -> bool:
    is_alone = all(own.family != added.family for own in source.arguments)
    if added.family == "qt":
        return _is_percentage(added, source.text) or (is_alone and language in _PERCENT_FIRST)
    return added.family == "colon" and is_alone


def _spells_out_number(
    lost: Sequence[Argument], source: _Message, output: str, rules: _Rules
) -> bool:
    """Say whether a rare plural form only gives its number in words, as "one file" does."""
    if rules.printf == "python" and any(own.name.isdecimal() for own in lost):
        return False  # Python must use up a tuple
    if re.search("[％٪｛]", output) or any(own.name in output for own in lost if own.name[1:]):
        return False  # the remains of a placeholder
    counts = [own for own in source.arguments if "integer" in own.type or "count" in own.name]
    return not counts or any(own in counts for own in lost)


def _text_of(argument: Argument, message: _Message) -> str:
    text = message.text[argument.start : argument.end]
    return (
        f"{{{argument.name}, {argument.type}, …}}"
        if "{" in text[1:] and argument.family == "icu"
        else text
    )


def _mark_in_output(argument: Argument, output: _Message, fault: str) -> Span:
    return Span("output", argument.start, argument.end, f"{_text_of(argument, output)} {fault}")


def _mark_lost(argument: Argument, message: _Message, source: str) -> Span:
    """Mark a lost placeholder in `source`. If only its plural has it, mark the whole text."""
    shown, (start, end) = _text_of(argument, message), argument[:2]
    if message.text != source:
        start, end = (at, at + len(shown)) if (at := source.find(shown)) >= 0 else (0, len(source))
    is_one_of_several = (
        argument.name.isdecimal()
        and shown.count(argument.name) == 0
        and (message.text.count(shown) > 1)
    )
    place = f" (argument {argument.name})" if is_one_of_several else ""
    return Span("source", start, end, f"{shown}{place} is not in the output")


def _kind(argument: Argument) -> str:
    return _ICU_KINDS.get(argument.type, "a number") if argument.family == "icu" else argument.type


def _other_types(source: _Message, output: _Message) -> Iterator[Span]:
    """Find the placeholders that would be handed a value of another type."""
    given: dict[tuple[str, str], dict[str, Argument]] = {}
    for own in source.arguments:
        given.setdefault((own.family, own.name), {}).setdefault(_kind(own), own)
    for own in output.arguments:
        kinds = given.get((own.family, own.name), {})
        is_open = own.family == "icu" and not (_kind(own) and any(kinds))
        if kinds and _kind(own) not in kinds and not is_open:
            kind, model = max(kinds.items())
            value = f", which is {kind}" if own.family != "brace" else ""
            yield _mark_in_output(
                own, output, f"gets the value of {_text_of(model, source)}{value}"
            )
        elif (
            own.family == "printf"
            and kinds
            and _has_space(own, output) > _has_space(kinds[own.type], source)
        ):
            # That is a valid flag, but far more often it swallows the next word's first letter.
            yield _mark_in_output(own, output, "has a space in it")


def _has_space(argument: Argument, message: _Message) -> bool:
    return " " in message.text[argument.start : argument.end]


def _icu_faults(source: _Message, output: _Message) -> Iterator[Span]:
    """Find translated keywords that still parse, and values that only some branches lose."""
    models = list(syntax.all_elements(source.elements))
    if not models:
        return
    by_name: dict[str, list[Element]] = {}
    for model in models:
        by_name.setdefault(model.argument.name, []).append(model)
    needed = _always_shown(source.elements) - _always_shown(output.elements)
    written = list(syntax.all_elements(output.elements))
    needed -= {element.argument.name for element in written if element.branches}
    for element in written:
        own, name = element.argument, element.argument.name
        for fault in _keyword_faults(element, by_name.get(name, ())) if own.type != "#" else ():
            yield _mark_in_output(own, output, fault)
        if name in needed and not element.branches:
            needed.remove(name)
            yield _mark_in_output(own, output, "is missing from another branch")


def _keyword_faults(element: Element, models: Sequence[Element]) -> Iterator[str]:
    """Compare an argument with those of its name in the source."""
    type, style = element.argument.type, element.style
    if type == "select":
        known = {key for m in models if m.argument.type == type for key in m.branches}
        for key in (key for key in element.branches if known and key not in known):
            yield f"has the branch {key}, which the source lacks"
    elif type in syntax.PLURALS and any(_shows_count(model, "other") for model in models):
        for key in ("few", "many", "other"):
            if key in element.branches and not _shows_count(element, key):
                yield f"lacks its number (#) in the branch {key}"
    elif style.isalpha() and style not in _ICU_STYLES and style.strip(_DATE_FIELDS):
        has_keyword = any(model.style in _ICU_STYLES for model in models)
        if has_keyword:
            yield f"has the style {style}, which is no keyword"


def _shows_count(plural: Element, key: str) -> bool:
    inner = syntax.all_elements(plural.branches.get(key, ()))
    return any(e.argument.name == plural.argument.name for e in inner)


def _always_shown(elements: Sequence[Element]) -> set[str]:
    """Name the values that appear whichever branches are taken, but for a plural's own number."""
    names: set[str] = set()
    for element in elements:
        if element.branches:
            shared = set.intersection(*map(_always_shown, element.branches.values()))
            names |= shared - {element.argument.name}
        else:
            names.add(element.argument.name)
    return names
