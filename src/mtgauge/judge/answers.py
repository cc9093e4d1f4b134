"""Reading what the judge said. What is not plainly a judgment is none, and never a score."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mtgauge.judge.prompts import FIELDS
from mtgauge.judgments import ErrorSpan

_SEVERITIES = ("critical", "major", "minor", "neutral")
_LONGEST_CATEGORY = 80
# Where an object with a key begins, or a list that stands alone or in a code block.
_VALUE = re.compile(r'(?=\{\s*")|(?:\A|```(?:json)?)\s*(?=\[)')
_REASONING = re.compile(r"<(/?)(?:think|thinking|reasoning)>")
_BARE_SCORE = re.compile(
    r"(?i)\W*?(?:(?:score|rating)[\s:*]*)?(-?\d+(?:\.\d+)?)(?: ?/ ?100)?[\s*.]*"
)
_QUOTES = "\"'“”„‘’«»‹›「」"


class Quote(NamedTuple):
    """An error as the judge gave it."""

    text: str
    severity: str
    category: str


class Answer(NamedTuple):
    """A valid judgment. A field that the protocol does not ask for is None."""

    errors: tuple[Quote, ...] | None
    score: float | None


def read_answer(content: str, protocol: str, texts: Sequence[str]) -> Answer | None:
    """Return the judgment in a reply, or None if it holds no valid one.

    Servers may ignore the schema, so the JSON may follow prose or reasoning; the last counts. What
    only repeats one of the judged `texts` does not.
    """
    wanted = FIELDS[protocol]
    for value, written, rest in reversed(list(_json_values(content))):
        fields = {"errors": value} if isinstance(value, list) else value
        if fields.keys().isdisjoint(wanted):
            continue
        is_draft = _REASONING.search(rest) or _is_cut_in_reasoning(content)
        return None if is_draft or _is_echo(written, texts) else _validate(fields, wanted)
    number = _BARE_SCORE.fullmatch(content) if len(content) < 40 else None
    # A text may hold any number by chance, but not one with our word for it.
    if number is None or (re.search("[A-Za-z]", content) and _is_echo(content, texts)):
        return None
    return _validate({"score": float(number[1])}, wanted)


def locate(quotes: Sequence[Quote], output: str, source: str | None) -> tuple[ErrorSpan, ...]:
    """Find the quoted words in the output, or else in the source, where omissions are sought first.

    Words that are quoted again are taken at their next place. An error whose words are nowhere
    keeps its weight, and has the quotation as its comment.
    """
    spans, seen = [], Counter[Quote]()
    for quote in quotes:
        is_omission = "omission" in quote.category.lower()
        span = ErrorSpan(
            quote.severity, omission=is_omission, category=quote.category, comment=quote.text
        )
        sides: list[tuple[Any, str]] = [("target", output), ("source", source or "")]
        places = (
            (side, found[seen[quote] % len(found)])
            for side, text in (reversed(sides) if is_omission else sides)
            if (found := _places(quote.text, text))
        )
        for side, (start, end) in places:
            span = span._replace(side=side, start=start, end=end, comment="")
            break
        seen[quote] += 1
        spans.append(span)
    return tuple(spans)


def _places(quoted: str, text: str) -> list[tuple[int, int]]:
    """Return where the words stand: exactly, or else but for case, spaces and quotation marks.

    Places within a longer word count only if there are no others.
    """
    for words, flags in ((quoted.split(), 0), (quoted.strip().strip(_QUOTES).split(), re.I)):
        pattern = r"\s+".join(map(re.escape, words))
        if flags:
            pattern = re.sub(f"[{_QUOTES}]", f"[{_QUOTES}]", pattern)
        found = [match.span() for match in re.finditer(pattern, text, flags)] if words else []
        if found:
            return [at for at in found if not any(_is_in_word(text, n) for n in at)] or found
    return []


def _is_in_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1 : at + 1].isalnum()


def _json_values(content: str) -> Iterator[tuple[Any, str, str]]:
    """Yield each outermost JSON value, as it was written, and the text after it."""
    decoder, end = json.JSONDecoder(strict=False), 0
    for match in _VALUE.finditer(content):
        if (start := match.end()) < end:
            continue
        try:
            value, end = decoder.raw_decode(content, start)
        except RecursionError:
            return
        except ValueError as error:
            end = getattr(error, "pos", len(content))
            # A judgment that breaks off must not leave an earlier draft or example standing.
            if re.search('"(errors|score|severity)"', content[start:end]):
                yield {"errors": None, "score": None}, "", ""
        else:
            yield value, content[start:end], content[end:]


def _is_cut_in_reasoning(content: str) -> bool:
    opened = _REASONING.match(content.lstrip())
    return bool(opened) and "/" not in _REASONING.findall(content)


def _is_echo(written: str, texts: Sequence[str]) -> bool:
    solid = "".join(written.split())
    return len(solid) > len("[]") and any(solid in "".join(text.split()) for text in texts)


def _validate(fields: dict[str, Any], wanted: Sequence[str]) -> Answer | None:
    errors, score = None, None
    if "errors" in wanted:
        listed = fields.get("errors")
        if not isinstance(listed, list) or None in (quotes := list(map(_quote, listed))):
            return None
        errors = tuple(filter(None, quotes))
    if "score" in wanted:
        score = fields.get("score")
        if type(score) not in (int, float) or not 0 <= score <= 100:  # type: ignore[operator]
            return None
    return Answer(errors, score)


def _quote(error: object) -> Quote | None:
    if not isinstance(error, dict):
        return None
    text = error.get("text") or error.get("span") or ""
    severity = str(error.get("severity")).strip().lower()
    levels = [error.get(name) or "" for name in ("category", "subcategory")]
    if severity not in _SEVERITIES or not all(isinstance(own, str) for own in (text, *levels)):
        return None
    return Quote(text, severity, "/".join(filter(None, levels)).strip()[:_LONGEST_CATEGORY])
