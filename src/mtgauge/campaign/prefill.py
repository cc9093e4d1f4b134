"""Marks that are suggested to raters: a model's, and a few false ones that test the rater."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from mtgauge.campaign.design import Design
from mtgauge.campaign.forms import Form
from mtgauge.campaign.plan import Output, word_places
from mtgauge.campaign.segments import MOST_ERRORS, Segment
from mtgauge.campaign.tutorial import SEVERITY_FALLBACKS
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.judgments import PLANTED, ErrorSpan, Judgment, Judgments
from mtgauge.phrases import format_count, join_names
from mtgauge.testsets.inputs import Inputs

_PLANTED_UNITS = 2  # words, or graphemes where spaces do not part them


def read_prefill(marks: Judgments | str, inputs: Inputs | None, language: str | None) -> Judgments:
    """Give the judgments that have marks, numbered as the `inputs` are. `marks` may name a file."""
    from mtgauge.human.alignment import align_to_corpus
    from mtgauge.human.formats.reading import read_judgments

    if isinstance(marks, str):
        documents = inputs.corpus.documents if inputs else None
        marks = read_judgments(marks, language=language, documents=documents)
    judgments = align_to_corpus(marks, inputs, None) if inputs else marks
    return judgments.where(lambda row: row.errors is not None)


def with_suggestions(
    segments: Sequence[Segment], judgments: Judgments, design: Design, form: Form
) -> list[Segment]:
    """Give each output the marks of the first judgment of it, in the campaign's own labels."""
    first: dict[tuple[str, int | str], Judgment] = {}
    for row in sorted(judgments.credited(), key=lambda row: row.criterion not in design.criteria):
        first.setdefault((row.system, row.segment), row)
    left_out: Counter[str] = Counter()
    found: list[dict[str, list[ErrorSpan]]] = [{} for _ in segments]
    for segment, own in zip(segments, found, strict=True):
        for output, systems in segment.sharers.items():
            if rows := [first[key] for s in systems if (key := (s, segment.number)) in first]:
                source = segment.source.text if segment.source else ""
                own[systems[0]] = _adapt(rows[0], output.text, source, form, left_out)
    _report(design.prefill or "", segments, found, left_out)
    spans = [span for own in found for marks in own.values() for span in marks]
    labels = [span for span in spans if not span.omission] or [_first_labels(form)]
    random = Random(f"{design.seed} planted")
    result = []
    for segment, own in zip(segments, found, strict=True):
        suggestions: dict[str, Sequence[ErrorSpan]] = {}
        for system, marks in own.items():
            if random.random() < (design.planted or 0):
                marks += _plant(segment, system, marks, random.choice(labels), random)
            in_order = sorted(marks, key=lambda mark: (mark.side == "source", mark.start or 0))
            suggestions |= dict.fromkeys(segment.sharers[segment.outputs[system]], in_order)
        result.append(replace(segment, suggestions=suggestions))
    return result


def count_suggestions(segments: Sequence[Segment]) -> tuple[int, int]:
    """Count the real and the false suggestions, once for each distinct output."""
    is_planted = [
        mark.cause == PLANTED
        for segment in segments
        for systems in segment.sharers.values()
        for mark in segment.suggestions.get(systems[0], ())
    ]
    return is_planted.count(False), is_planted.count(True)


def suggestions_for(segment: Segment, output: Output) -> tuple[ErrorSpan, ...] | None:
    """Give the marks to suggest for an output, or None if it has not been looked at.

    A control gets those of its original that lie outside the replaced words. With none it would
    stand out, and with one on those words the rater would need no attention to find them.
    """
    marks = segment.suggestions.get(output.systems[0])
    if marks is None or output.degraded is None:
        return None if marks is None else tuple(marks)
    old, new = segment.outputs[output.systems[0]].text, output.degraded.text
    head = _count_alike(old, new)
    tail = _count_alike(old[head:][::-1], new[head:][::-1])
    shift, kept = len(new) - len(old), []
    for mark in marks:
        if mark.side == "source" or mark.start is None or mark.end is None or mark.end < head:
            kept.append(mark)
        elif mark.start > len(old) - tail:
            kept.append(mark._replace(start=mark.start + shift, end=mark.end + shift))
    return tuple(kept)


def _count_alike(one: str, other: str) -> int:
    """Count the characters with which two texts begin alike."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def as_mark(suggestion: ErrorSpan) -> dict[str, Any]:
    """Give a suggestion as the rater's browser gets it, with no sign of having been planted."""
    return suggestion._replace(cause="")._asdict()


def discount_planted(error: ErrorSpan, suggested: Sequence[ErrorSpan]) -> ErrorSpan:
    """Turn a false suggestion that was kept unchanged into a failed check, of no weight."""
    if error._replace(cause=PLANTED, comment="") not in suggested:
        return error
    return error._replace(severity="hotw-test", category="", cause=PLANTED)


def _adapt(
    row: Judgment, target: str, source: str, form: Form, left_out: Counter[str]
) -> list[ErrorSpan]:
    """Make marks that a rater could have made. Comments go, since no false mark would have one."""
    severities = [severity["name"] for severity in form["severities"]]
    marks = []
    for span in row.errors or ():
        severity = next(
            (s for s in SEVERITY_FALLBACKS.get(span.severity, ()) if s in severities), None
        )
        if severity is None:
            continue  # a remark, or a check of an earlier rater
        is_omission = span.omission or (span.side == "source" and not form["categories"])
        if span.side == "source" and form["shows"] != "source":
            place: tuple[int | None, int | None] | None = (None, None)
            span = span._replace(side="target")
        elif span.side == "source":
            place = _locate(span, row.source, source)
        else:
            place = _locate(span, row.target, target)
        category = _nearest_category(span, form)
        if place is None:
            left_out["in another text than the campaign's"] += 1
        elif place[0] == place[1] and not is_omission:
            left_out["without a place"] += 1
        elif category is None:
            left_out["of a category that the campaign lacks"] += 1
        else:
            marks.append(ErrorSpan(severity, *place, span.side, is_omission, category))
    return list(dict.fromkeys(marks))[: MOST_ERRORS - 1]


def _locate(span: ErrorSpan, quoted: str | None, text: str) -> tuple[int | None, int | None] | None:
    """Find a span's place in our text, which may differ from the `quoted` one in its margins."""
    if span.start is None or span.end is None:
        return None, None
    quoted = text if quoted is None else quoted
    if quoted.strip() != text.strip() or span.end > len(quoted):
        return None
    shift = text.index(text.strip()) - quoted.index(quoted.strip())
    start, end = (min(max(at + shift, 0), len(text)) for at in (span.start, span.end))
    return start, end


def _nearest_category(span: ErrorSpan, form: Form) -> str | None:
    """Find the campaign's category by name, by the last or the first level, or else "Other"."""
    names = [category["name"] for category in form["categories"]]
    if not names:
        return ""
    by_name = {name.lower().rpartition("/")[2]: name for name in reversed(names)}
    by_name |= {name.lower(): name for name in names}
    given = span.category.lower().rstrip("!")
    narrower = [name.lower() for name in names if given and name.lower().startswith(given)]
    wanted = [given, given.rpartition("/")[2], "omission" * span.omission, *narrower]
    wanted += [given.partition("/")[0], span.severity, "other"]
    return next((by_name[name] for name in wanted if name in by_name), None)


def _first_labels(form: Form) -> ErrorSpan:
    category = form["categories"][0]["name"] if form["categories"] else ""
    return ErrorSpan(form["severities"][0]["name"], category=category)


def _plant(
    segment: Segment, system: str, marks: Sequence[ErrorSpan], like: ErrorSpan, random: Random
) -> list[ErrorSpan]:
    """Mark words that are most likely right: unmarked, and in the most other translations."""
    text = segment.outputs[system].text
    others = [segment.reference or "", *(output.text for output in segment.outputs.values())]
    words, taken = word_places(text), [mark for mark in marks if mark.side == "target"]
    length = random.randint(1, _PLANTED_UNITS)
    support = {
        (start, end): sum(text[start:end] in other for other in others)
        for (start, _), (_, end) in zip(words, words[length - 1 :], strict=False)
        if any(map(str.isalpha, text[start:end]))
        if all(end <= (mark.start or 0) or (mark.end or 0) <= start for mark in taken)
    }
    if not support:
        return []
    most = max(support.values())
    start, end = random.choice([place for place, count in support.items() if count == most])
    return [ErrorSpan(like.severity, start, end, category=like.category, cause=PLANTED)]


def _report(
    path: str,
    segments: Sequence[Segment],
    found: Sequence[Mapping[str, object]],
    left_out: Mapping[str, int],
) -> None:
    if not any(found):
        raise InputError(
            f"{path} has marks for none of the campaign's outputs. Give marked errors of "
            f"{join_names(segments[0].outputs, most=5)}, under these names and on these segments."
        )
    if bare := sum(len(segment.sharers) for segment in segments) - sum(map(len, found)):
        warn(
            f"{path} has no judgment of {format_count(bare, 'output')}. Raters tend to mark fewer "
            "errors without suggestions, which may favour those outputs. Annotate them too."
        )
    if left_out:
        counts = join_names(f"{count:,} {reason}" for reason, count in left_out.items())
        warn(f"Some marks of {path} are not suggested: {counts}.")
