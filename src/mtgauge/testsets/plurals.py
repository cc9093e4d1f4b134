"""Plural forms in files of software strings: giving each form of a translation its source."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from mtgauge.testsets.contents import NO_HINTS, Contents, Hints
from mtgauge.text.language import base_language
from mtgauge.text.placeholders import PLURAL_CATEGORIES

# As gettext has it: a form that serves fewer of these numbers than this may spell its number out.
NUMBERS, OFTEN = range(1001), 5

# files[one] as we write it, files.one as Rails does, and files_one as i18next does.
_FORM = re.compile(rf"(?s)(.+[._\[])({'|'.join(PLURAL_CATEGORIES)})(\]?)")


def with_plural_forms(
    source: Contents, translated: Iterable[str], language: str | None
) -> Contents:
    """Give a source the plural forms of the `translated` ids, and those that `language` needs.

    A form that the source lacks is a translation of its form "other".
    """
    ids = source.ids or ()
    own, theirs = _forms_by_key(ids), _forms_by_key(translated)
    plurals = {
        key: forms
        for key, forms in own.items()
        if "other" in forms and len({*forms, *theirs.get(key, ())}) > 1
    }
    if not plurals:
        return source
    uses, texts = _uses_of_forms(language), source.columns[0].texts
    key_at = {at: key for key, forms in plurals.items() for at in forms.values()}
    positions, new_ids, hints = [], [], list[Hints]()
    for at, id in enumerate(ids):
        given = source.hints[at] if source.hints else NO_HINTS
        if at not in key_at:
            positions.append(at)
            new_ids.append(id)
            hints.append(given)
        elif (forms := plurals[key_at[at]])["other"] == at:
            wanted = {"other", *uses, *theirs.get(key_at[at], forms if not uses else ())}
            for form in (form for form in PLURAL_CATEGORIES if form in wanted):
                positions.append(forms.get(form, at))
                new_ids.append(form.join(key_at[at]))
                is_rare = uses.get(form, 0) < OFTEN if uses else form in PLURAL_CATEGORIES[:3]
                hints.append(given._replace(plural_source=texts[at] or "", is_rare_form=is_rare))
    return replace(source.take(positions), ids=new_ids, hints=hints)


def _forms_by_key(ids: Iterable[str]) -> dict[tuple[str, str], dict[str, int]]:
    """Find the position of each form, by what stands before and after its name in the id."""
    found: dict[tuple[str, str], dict[str, int]] = {}
    for at, id in enumerate(ids):
        if match := _FORM.fullmatch(id):
            found.setdefault((match[1], match[3]), {})[match[2]] = at
    return found


@cache
def _uses_of_forms(language: str | None) -> Mapping[str, int]:
    """Count how many of the `NUMBERS` take each form by CLDR. An unknown language has none."""
    from babel import Locale, UnknownLocaleError

    for code in (language.replace("-", "_"), base_language(language)) if language else ():
        try:
            return Counter(map(Locale.parse(code).plural_form, NUMBERS))
        except (ValueError, UnknownLocaleError):
            continue
    return {}
