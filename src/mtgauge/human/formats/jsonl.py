"""Our own format: a line that describes the study, then a line for each judgment."""

import json
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import track
from mtgauge.human.formats.common import (
    Reading,
    check_score,
    check_span,
)
from mtgauge.judgments import ErrorSpan, Judgment, Judgments, Review
from mtgauge.phrases import suggestion

KIND = "mtgauge-judgments"
# Version 2 adds `_LATER_FACTS` to the first line, and `_LATER_FIELDS` to the judgments.
# A file that needs none of them is written as version 1, which release 0.1 reads.
VERSION = 2

_LATER_FACTS = ("higher_is_better", "reviews")
_LATER_FIELDS = attrgetter("tagged_post_edit", "suggested_errors", "adaptive_unit")
_NUMBER = (int, float)
_TEXTS = "system rater criterion screen post_edit source target document domain id tagged_post_edit"
_JUDGMENT_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(_TEXTS.split(), (str,)),
    "segment": (int, str),
    "score": _NUMBER,
    "rank": (int,),
    "seconds": _NUMBER,
    "errors": (list,),
    "suggested_errors": (list,),
    "adaptive_unit": (str,),
    "same_output": (list,),
    "control": (bool,),
}
_SPAN_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(["severity", "side", "category", "cause", "comment"], (str,)),
    "start": (int,),
    "end": (int,),
    "omission": (bool,),
}
_HEAD_TYPES: dict[str, tuple[type, ...]] = {
    "kind": (str,),
    "version": (int,),
    "scale": (list,),
    "language": (str,),
    "segments": (int,),
    "ordered_pairs": (bool,),
    "higher_is_better": (dict,),
    "reviews": (list,),
}
_REVIEW_TYPES: dict[str, tuple[type, ...]] = {
    "system": (str,),
    "words": (int,),
    "pass_mark": _NUMBER,
    "unlisted": (str,),
}


def read_jsonl(lines: Sequence[str], name: str, reading: Reading) -> Judgments:
    records = _records(lines, name)
    place, first = next(records)
    if isinstance(first, dict) and first.get("version") not in (1, VERSION):
        raise InputError(
            f"{place}: the format's version is {first.get('version')!r}, and this release of "
            f"mtgauge reads 1 and {VERSION}. Upgrade mtgauge."
        )
    head = _fields(first, _HEAD_TYPES, ["kind"], place)
    scale = reading.scale or tuple(head.get("scale", ())) or None
    if scale and not (len(scale) == 2 and all(isinstance(end, _NUMBER) for end in scale)):
        raise InputError(f"{place}: the scale must be two numbers, such as [0, 100].")
    directions = head.get("higher_is_better", {})
    _fields(directions, dict.fromkeys(directions, (bool,)), list(directions), place)
    reviews = [
        Review(**_fields(own, _REVIEW_TYPES, ["system"], place)) for own in head.get("reviews", ())
    ]
    rows = []
    for place, record in records:
        if record != first:  # as where files were joined
            rows.append(_judgment(record, reading, place))
            check_score(rows[-1].score, scale, place)
    return Judgments(
        rows, scale, head.get("language"), head.get("segments"),
        ordered_pairs=head.get("ordered_pairs", False), higher_is_better=directions,
        reviews=reviews,
    )  # fmt: skip


def parse_errors(
    records: Sequence[Any], row: Judgment, reading: Reading, place: str
) -> tuple[ErrorSpan, ...]:
    spans = []
    for record in records:
        fields = _fields(record, _SPAN_TYPES, ["severity"], place)
        span = ErrorSpan(reading.severity(fields.pop("severity"), place), **fields)
        if span.side not in ("source", "target"):
            raise InputError(f"{place}: the side is {span.side!r}. Write source or target.")
        check_span(span, row.source, row.target, place)
        spans.append(span._replace(omission=True) if span.start == span.end is not None else span)
    return tuple(spans)


def jsonl_lines(judgments: Judgments) -> Iterator[str]:
    facts = {name: getattr(judgments, name) for name in list(_HEAD_TYPES)[2:]}
    facts["reviews"] = list(map(as_record, _reviews_to_write(judgments)))
    is_later = any(facts[name] for name in _LATER_FACTS) or any(
        value is not None for row in judgments for value in _LATER_FIELDS(row)
    )
    head = {"kind": KIND, "version": VERSION if is_later else 1}
    yield json.dumps(head | {name: value for name, value in facts.items() if value})
    for row in judgments:
        yield json.dumps(as_record(row), ensure_ascii=False, default=np.generic.item)


def _reviews_to_write(judgments: Judgments) -> list[Review]:
    """Choose the reviews that the file needs, so that it stays version 1 where it can.

    That only errors are listed changes no ranking where all systems list the same segments.
    """
    reviews = [own for own in judgments.reviews if own != Review(own.system)]
    if not reviews or any(own != Review(own.system, unlisted="unknown") for own in reviews):
        return reviews
    listed = {(row.system, row.segment) for row in judgments.credited()}
    systems, segments = (len(set(side)) for side in zip(*listed, strict=True))
    return [] if systems > 1 and len(listed) == systems * segments else reviews


def as_record(item: Judgment | ErrorSpan | Review) -> dict[str, Any]:
    """Give the fields that differ from their defaults."""
    defaults = item._field_defaults
    record = {k: v for k, v in item._asdict().items() if k not in defaults or v != defaults[k]}
    for name in record.keys() & {"errors", "suggested_errors"}:
        record[name] = [as_record(span) for span in record[name]]
    return record


def _records(lines: Sequence[str], name: str) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(track(lines, f"Reading {name}", len(lines)), 1):
        if line:
            try:
                yield f"{name}, line {number}", json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{name}, line {number} is not JSON: {error}. Write one object a line."
                ) from None


def _judgment(record: Any, reading: Reading, place: str) -> Judgment:
    fields = _fields(record, _JUDGMENT_TYPES, ["system", "segment", "rater"], place)
    errors, same = fields.pop("errors", None), tuple(map(str, fields.pop("same_output", ())))
    if "criterion" in fields:
        fields["criterion"] = sys.intern(fields["criterion"].lower())
    row = Judgment(**fields, same_output=same)
    if row.rank is not None and (row.screen is None or row.rank < 1):
        raise InputError(f"{place}: a rank counts from 1, and needs the screen that it is from.")
    if isinstance(row.segment, int) and row.segment < 1:
        raise InputError(f"{place}: there is no segment {row.segment}. Number them from 1.")
    if row.suggested_errors is not None:
        row = row._replace(suggested_errors=parse_errors(row.suggested_errors, row, reading, place))
    if errors is None:
        return row
    return row._replace(errors=parse_errors(errors, row, reading, place))


def _fields(
    record: Any, types: Mapping[str, tuple[type, ...]], required: Sequence[str], place: str
) -> dict[str, Any]:
    """Check the fields of `record`, and return those that are not null."""
    if not isinstance(record, dict):
        raise InputError(f"{place}: {record!r:.40} is not an object. Write one in braces.")
    fields = {}
    for key, value in record.items():
        if key not in types:
            raise InputError(f"{place}: there is no field {key!r}. {suggestion(key, types)}")
        is_finite = not isinstance(value, float) or math.isfinite(value)
        if value is not None and not (type(value) in types[key] and is_finite):
            kinds = " or ".join(kind.__name__ for kind in types[key])
            raise InputError(f"{place}: {key} is {value!r:.40}. Give a value of type {kinds}.")
        if value is not None:
            fields[key] = sys.intern(value) if isinstance(value, str) else value
    if lacking := [key for key in required if key not in fields]:
        raise InputError(f"{place}: the field {lacking[0]!r} is missing. Add it.")
    return fields
