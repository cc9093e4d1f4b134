"""Where a segment's translation came from and how far it got, in XLIFF and its dialects."""

import re
from typing import Literal, NamedTuple, TypeAlias

from mtgauge.io.detection import InputFile
from mtgauge.io.xml import Element, local_name, parse_xml
from mtgauge.testsets.contents import Contents
from mtgauge.testsets.inline_tags import inline_text
from mtgauge.testsets.xliff import all_segments, is_machine_proposal, read_xliff

Origin: TypeAlias = Literal["mt", "memory", "repetition", "other"]

_MEMOQ = "{MQXliff}"
_YES = ("true", "yes", "1", "locked")
# Trados's origins, Phrase's, and the state qualifiers of XLIFF 1.2.
_ORIGINS: dict[str, Origin] = {
    **dict.fromkeys(["mt", "nmt", "amt", "automatic-translation", "adaptive-mt"], "mt"),
    **dict.fromkeys(["leveraged-mt", "mt-suggestion"], "mt"),
    **dict.fromkeys(["tm", "document-match", "auto-aligned", "leveraged-tm"], "memory"),
    **dict.fromkeys(["exact-match", "fuzzy-match", "id-match", "tm-suggestion"], "memory"),
    **dict.fromkeys(["leveraged-repository"], "memory"),
    **dict.fromkeys(["auto-propagated", "leveraged-inherited", "rep"], "repetition"),
    **dict.fromkeys(["source", "nt", "leveraged-glossary"], "other"),
}


class Status(NamedTuple):
    """What a file says of a segment. What it does not say is None. `match_rate` is per cent."""

    origin: Origin | None = None
    match_rate: float | None = None
    is_locked: bool = False
    is_confirmed: bool | None = None


def read_job(file: InputFile) -> tuple[Contents, list[Status]] | None:
    """Read XLIFF with the status of each segment. Any other file gives None."""
    if file.kind != "xml" or local_name(root := parse_xml(file)) != "xliff":
        return None
    found = all_segments(root, file.name, file.options)
    statuses = [_status(source, target) for _, source, target, _, _ in found]
    return read_xliff(root, file.name, file.options), statuses


def _status(source: Element | None, target: Element | None) -> Status:
    own = source if source is not None else target
    if own is None:
        return Status()
    unit = next(own.iterancestors("{*}trans-unit", "{*}unit"))
    standard = _standard(unit, own, target)
    vendor = _trados(unit, own.get("mid")) or _memoq(unit) or _phrase(unit)
    if vendor is None:
        return standard
    is_confirmed = standard.is_confirmed if vendor.is_confirmed is None else vendor.is_confirmed
    return (vendor if vendor.origin else standard)._replace(
        is_locked=vendor.is_locked, is_confirmed=is_confirmed
    )


def _standard(unit: Element, source: Element, target: Element | None) -> Status:
    holders = [*source.iterancestors("{*}segment"), *unit.iterchildren("{*}target")]
    state = holders[0].get("state") if holders else None
    is_confirmed = None
    if unit.get("approved") == "yes":
        is_confirmed = True
    elif state and not state.startswith("x-"):
        is_confirmed = state in ("translated", "reviewed", "signed-off", "final")
    qualifier = holders[0].get("state-qualifier", "") if holders else ""
    origin, rate = _ORIGINS.get(qualifier), 100.0 if qualifier == "exact-match" else None
    proposals = [
        proposal
        for proposal in unit.iter("{*}alt-trans", "{*}match")
        if proposal.get("mid") in (None, source.get("mid"))
    ]
    rates = {p: _rate(p.get("match-quality") or p.get("similarity")) for p in proposals}
    matches = [p for p in proposals if rates[p] and not is_machine_proposal(p)]
    # A target that is a memory's proposal word for word, and not the engine's, came from there.
    taken = [p for p in proposals if target is not None and _proposes(p, target)]
    if origin is None and taken and all(proposal in matches for proposal in taken):
        origin, matches = "memory", taken
    if origin == "memory":
        rate = max((rates[match] or 0 for match in matches), default=rate)
    return Status(origin, rate, False, is_confirmed)


def _proposes(proposal: Element, target: Element) -> bool:
    text = inline_text(target)[0]
    return any(inline_text(own)[0] == text for own in proposal.iterchildren("{*}target"))


def _trados(unit: Element, mid: str | None) -> Status | None:
    segments = unit.iterfind("{*}seg-defs/{*}seg")
    segment = next((own for own in segments if mid in (None, own.get("id"))), None)
    if segment is None:
        return None
    # An edit makes the origin "interactive", and moves the one before it into the history.
    history = [segment, *segment.iter("{*}prev-origin")]
    first = next((own for own in history if own.get("origin") in _ORIGINS), segment)
    origin = _ORIGINS.get(first.get("origin", ""), "other" if first.get("origin") else None)
    is_in_context = first.get("text-match") == "SourceAndTarget"
    return Status(
        origin,
        (101 if is_in_context else _rate(first.get("percent"))) if origin == "memory" else None,
        segment.get("locked") in _YES,
        segment.get("conf") in ("Translated", "ApprovedTranslation", "ApprovedSignOff"),
    )


def _memoq(unit: Element) -> Status | None:
    inserted = unit.findall(f"{_MEMOQ}insertedmatch")
    status, is_locked = unit.get(f"{_MEMOQ}status"), unit.get(f"{_MEMOQ}locked") in _YES
    if not (inserted or status or is_locked):
        return None
    is_confirmed = bool(re.search("Confirmed|Proofread", status)) if status else None
    if inserted and is_machine_proposal(inserted[-1]):
        return Status("mt", None, is_locked, is_confirmed)
    rate = _rate(
        (inserted[-1].get("matchrate") if inserted else "") or unit.get(f"{_MEMOQ}percent")
    )
    return Status("memory" if inserted or rate else None, rate, is_locked, is_confirmed)


def _phrase(unit: Element) -> Status | None:
    own = {
        str(key).rpartition("}")[2]: str(v) for key, v in unit.items() if "memsource" in str(key)
    }
    if not own:
        return None
    origin, score = _ORIGINS.get(own.get("trans-origin", "").lower()), _rate(own.get("score"))
    return Status(
        origin,
        round(100 * score, 2) if score and origin == "memory" else None,
        own.get("locked") in _YES,
        own["confirmed"] not in ("0", "false") if "confirmed" in own else None,
    )


def _rate(text: str | None) -> float | None:
    number = re.match(r"\s*\d{1,3}(\.\d+)?", text or "")
    return float(number[0]) or None if number else None
