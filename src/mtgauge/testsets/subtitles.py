"""SubRip (SRT) and WebVTT: one segment for each cue that has text."""

import html
import re
from collections.abc import Sequence

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from mtgauge.exceptions import InputError
from mtgauge.io.detection import InputFile
from mtgauge.testsets.contents import Column, Contents
from mtgauge.text.cues import Cue, cue_segments

_TIME = r"(?:(\d{1,4}):)?([0-5]?\d):([0-5]?\d)[,.](\d{1,3})"
_TIMES = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
# What was meant for a line of times: an arrow beside one, or two of them with little between.
_ATTEMPT = re.compile(r"\W{0,3}\d+:\d\S*\s*(?:[-–—=]+\s?>|→)|\d+:\d+:\d+[,.]\d+\W{0,5}(?:\d+:|$)")
_OVERRIDE = re.compile(r"\{\\[^{}]*\}")  # of SubStation, such as {\an8}, which SRT players obey
_RUBY_TEXT = re.compile(r"<rt>[^<]*(?:</rt>)?")  # a reading aid, set above the word
_NO_TAG = re.compile(r"<(?![/A-Za-z]|\d+:)")  # as in "I <3 you"


def read_subtitles(file: InputFile) -> Contents:
    lines = [line.strip() for line in re.split("\r\n|[\r\n]", file.text())]
    is_vtt = next(filter(None, lines), "").startswith("WEBVTT")
    timed = _lines_of_times(lines, file.name, is_vtt)
    if not timed:
        raise InputError(
            f"{file.name} has no cue with times. Check the step that wrote it; or if it has one "
            f"segment a line, add --input-format {file.path}=text."
        )
    track = _parse(lines, timed, file.name, is_vtt)
    column = Column("target", "target", cue_segments(track))
    return Contents(file.name, "WebVTT" if is_vtt else "SRT", [column])


def _lines_of_times(lines: Sequence[str], name: str, is_vtt: bool) -> list[int]:
    """Check the lines that hold times, or should. The library would drop such a cue unsaid."""
    found, is_comment = [], False
    for at, line in enumerate(lines):
        starts_block = at == 0 or not lines[at - 1]
        is_comment = is_vtt and (line.startswith("NOTE") if starts_block else is_comment)
        is_due = at > 0 and lines[at - 1].isdecimal() and (at == 1 or not lines[at - 2])
        if times := _TIMES.fullmatch(line):
            if _milliseconds(*times.groups()[4:]) < _milliseconds(*times.groups()[:4]):
                raise InputError(
                    f"{name}, line {at + 1}: the cue {line[:60]!r} ends before it begins. "
                    "Correct its times."
                )
            found.append(at)
        elif (
            line
            and not is_comment
            and (is_due or _ATTEMPT.match(line) or (is_vtt and "-->" in line))
        ):
            example = "00:01:02,500 --> 00:01:04,000".replace(",", "." if is_vtt else ",")
            raise InputError(
                f"{name}, line {at + 1}: cannot read the time code {line[:60]!r}. Write it as "
                f"{example}."
            )
    return found


def _milliseconds(hours: str | None, minutes: str, seconds: str, fraction: str) -> int:
    whole = (int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)
    return whole * 1000 + int(fraction.ljust(3, "0"))


def _parse(lines: Sequence[str], timed: Sequence[int], name: str, is_vtt: bool) -> list[Cue]:
    """Let the library read the cues, and check that it has each one that has text."""
    start = next(at for at, line in enumerate(lines) if line)
    try:
        captions = webvtt.from_buffer(lines[start:], "vtt" if is_vtt else "srt").captions
    except (MalformedFileError, MalformedCaptionError):
        captions = []
    cues = [
        Cue(c.start_time.in_milliseconds(), c.end_time.in_milliseconds(), _visible(c.lines))
        for c in captions
    ]
    read = {cue.start for cue in cues}
    for at in timed:
        has_text = any(lines[at + 1 : at + 2]) and not any(
            map(_TIMES.match, lines[at + 1 : at + 3])
        )
        if has_text and _milliseconds(*re.findall(_TIME, lines[at])[0]) not in read:
            form = (
                "Write its times as 00:01:02.500 --> 00:01:04.000."
                if is_vtt
                else "SRT begins with a cue, and each has a line with its number, then one such as "
                "00:01:02,500 --> 00:01:04,000. WebVTT begins with WEBVTT."
            )
            raise InputError(f"{name}, line {at + 1}: cannot read this cue. {form}")
    return sorted((cue for cue in cues if cue.text), key=lambda cue: cue.start)


def _visible(lines: Sequence[str]) -> str:
    """Give the text that a viewer sees, without empty lines."""
    text = _NO_TAG.sub("&lt;", _RUBY_TEXT.sub("", _OVERRIDE.sub("", "\n".join(lines))))
    plain = webvtt.Caption(text=text).text
    plain = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), plain)
    return "\n".join(filter(None, map(str.strip, plain.split("\n"))))
