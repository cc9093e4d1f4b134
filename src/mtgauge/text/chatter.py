"""Finding what a language model wrote beside its translation, or in place of one.

The signs are structural where they can be: a code fence, text in another language, or more text
than the source accounts for. What the source or a reference has too is no sign. The words are in
`chatter.toml`.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from mtgauge.text.scripts import length_in_letters
from mtgauge.text.unicode_forms import letters_of

Kind: TypeAlias = Literal[
    "refusal", "preamble", "note", "code fence", "special token", "reasoning block"
]
CHECK_OF: dict[Kind, str] = {
    "refusal": "refusal",
    **dict.fromkeys(("preamble", "note", "code fence"), "chatter"),
    **dict.fromkeys(("special token", "reasoning block"), "leaked_tokens"),
}

_FENCE = re.compile(r"```+(?:[a-z]{1,12}(?=[ \t]*\n))?")
# Joined into one line, an answer still has several spaces where its paragraphs ended.
_BREAK = re.compile(
    r"(?:(?=\s)|(?<=[。！？।.!?\"]))"  # which rules out most places at once
    r"(?:\s*\n\s*|\s{2,}|(?<=[.!?…\"”»)])\s|(?<=[。！？।])|\s(?=[(\[])|(?<=[.!?\"])(?=[A-Z]))"
)
_END_OF_LINE = re.compile(r"(?<=[.!。！])\s*\n\s*")
_COLON = re.compile(r"(?::(?!//|\d\d)|：)\**\s*")
_SHORT_OPENING = re.compile(r"(?s).{0,25}?[-–—,.!?;:…，、。！？]\s*\S")
_ANNOUNCING = (":", "：", ":**")
_SIGNS = ("<", "[", "```", ":", "：", "\n", "ranslat", "I ", "I'm", "I’m")
_ANY_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))
_LONGEST_PREAMBLE = 400  # characters
_LONGEST_LABEL = 45
_LONGEST_REFUSAL = 150  # that is in the target language, and has no other sign
_LONGEST_NOTE = 3000
_LONGEST_REMARK = 300  # of one sentence, as far as it is looked at
_SURPLUS = 1.3  # times the expected length, from which an output has room for a remark
_SHORTEST_TRANSLATION = 0.4  # of the expected length


class Remark(NamedTuple):
    kind: Kind
    start: int
    end: int


def find_remarks(
    output: str, source: str = "", references: Sequence[str] = (), language: str | None = None
) -> list[Remark]:
    """Find the parts of an output that are no translation. `language` is the target's."""
    if not _is_suspect(output, next(filter(None, references), source), language):
        return []
    answer = _Answer(output, source, references, language)
    return sorted([*answer.leaks, *answer.remarks()], key=lambda remark: remark.start)


def strip_remarks(output: str, remarks: Sequence[Remark]) -> str:
    """Remove all but a refusal, which is the system's answer and is scored as that."""
    gone = [remark for remark in remarks if remark.kind != "refusal"]
    pieces: list[str] = []
    for piece in filter(None, _between(output, gone)):
        has_space = bool(pieces) and pieces[-1].endswith(" ")
        pieces += filter(None, [piece.lstrip(" ") if has_space else piece])
    return "".join(pieces).strip() if gone else output


def _between(text: str, remarks: Sequence[Remark]) -> Iterator[str]:
    """Give the text before each remark, and after the last. They may overlap."""
    at = 0
    for _, start, end in remarks:
        yield text[at:start]
        at = max(at, end)
    yield text[at:]


def _is_suspect(output: str, model: str, language: str | None) -> bool:
    """Rule out most outputs at a small part of the cost. `model` is a reference, or the source."""
    if len(output) > _SURPLUS * len(model) + 10:
        return True
    if _assent().match(output):
        return True
    if _ANY_SIGN.search(output):
        for sign in _SIGNS:
            if sign in output and output.count(sign) > model.count(sign):
                return True
    if not output.isascii():  # in bytes, Chinese is about as long as its translation
        own, other = len(output.encode(errors="replace")), len(model.encode(errors="replace"))
        if own > _SURPLUS * other + 10:
            return True
    return language != "en" and len(output) < _LONGEST_REFUSAL and _has("topic", output)


@cache
def _words() -> dict[str, list[str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _pattern(name: str, template: str = "{}") -> re.Pattern[str]:
    return re.compile(template.replace("{}", f"(?:{'|'.join(_words()[name])})"), re.IGNORECASE)


@cache
def _assent() -> re.Pattern[str]:
    return _pattern("assent", r"\s*{}[!.]\s+(?=\S)")


@cache
def _lower_case_pattern(name: str) -> re.Pattern[str]:
    """Compile a list for text in lower case, as ignoring case is ten times as slow."""
    words = re.sub(r"(?<!\\)[A-Z]", lambda capital: capital[0].lower(), "|".join(_words()[name]))
    return re.compile(rf"\b(?:{words})s?\b" if name == "input" else words)


def _has(name: str, text: str) -> bool:
    return bool(_lower_case_pattern(name).search(text.lower()))


def _is_label(text: str) -> bool:
    from mtgauge.text.identify import is_language_name

    words = re.sub(r"\(.{0,20}\)|[*#_\[\]]", "", text).strip()
    return bool(_pattern("label").fullmatch(words)) or is_language_name(words)


class _Answer:
    """An output with its leaked tokens blanked, beside what it should have been."""

    def __init__(
        self, output: str, source: str, references: Sequence[str], language: str | None
    ) -> None:
        self.source, self.references, self.language = source, references, language
        self.given = "\n".join([source, *references])
        self._in_given: dict[str, bool] = {}
        self.text = output
        self.leaks: list[Remark] = []
        if "<" in output or "[" in output:
            self._blank(list(self._find_reasoning()))
            self._blank(list(self._find_tokens()))

    def _blank(self, leaks: Sequence[Remark]) -> None:
        blanks = [*(" " * (end - start) for _, start, end in leaks), ""]
        self.text = "".join(map(str.__add__, _between(self.text, leaks), blanks))
        self.leaks += leaks

    @cached_property
    def expected(self) -> float | None:
        """The length that the translation should have, in Latin letters."""
        model = next(filter(str.strip, [*self.references, self.source]), None)
        return None if model is None else length_in_letters(model)

    def remarks(self) -> list[Remark]:
        start, end = len(self.text) - len(self.text.lstrip()), len(self.text.rstrip())
        fences = [] if "```" in self.given else list(_FENCE.finditer(self.text))
        if fences:
            return self._around_fences(fences, start, end)
        body = self._end_of_preamble(start, end)
        if body == start and self._refuses(start, end):
            return [Remark("refusal", start, end)]
        found = [Remark("preamble", start, body)] if body > start else []
        note = self._start_of_note(body, end)
        return found if note is None else [*found, Remark("note", note, end)]

    def _find_reasoning(self) -> Iterator[Remark]:
        at = 0
        tags = _pattern("reasoning", "</?{}>")
        opened: int | None = None
        for tag in () if tags.search(self.given) else tags.finditer(self.text):
            if tag[0][1] == "/":  # some chat templates put the opening tag in the prompt
                yield Remark("reasoning block", at if opened is None else opened, tag.end())
                at, opened = tag.end(), None
            elif opened is None:
                opened = tag.start()
        if opened is not None:
            yield Remark("reasoning block", opened, len(self.text))

    def _find_tokens(self) -> Iterator[Remark]:
        role = r"(?:<\|(?:im_start|start_header_id)\|>(?:assistant|user|system)\b)"
        tokens = _pattern("token", rf"(?-i:{role}|<[|｜][^<>|｜]{{1,40}}[|｜]>|{{}})+")
        given = {run[0] for run in tokens.finditer(self.given)}
        for run in tokens.finditer(self.text):
            if run[0] not in given:
                yield Remark("special token", *run.span())

    def _is_given(self, name: str) -> bool:
        if name not in self._in_given:
            self._in_given[name] = _has(name, self.given)
        return self._in_given[name]

    def _is_new(self, name: str, text: str) -> bool:
        """Whether the text has one of the words of a list, and the source and references none."""
        return _has(name, text) and not self._is_given(name)

    def _is_foreign(self, text: str) -> bool:
        """Whether it is in another language than the target, and is no untranslated source."""
        if self.language is None or text.count(" ") < 3:
            return False
        from mtgauge.text.identify import are_alike, identify

        found = identify(text, expected=self.language if text.count(" ") < 8 else None)
        if found is None or are_alike(found, self.language):
            return False
        words = list(map(letters_of, text.split()))
        return 3 * sum(word in self._given_words for word in words) < 2 * len(words)

    @cached_property
    def _given_words(self) -> set[str]:
        return set(map(letters_of, set(self.given.split())))

    def _is_unlike_references(self, text: str) -> bool:
        """Whether there are references, and they have few of its words."""
        words = [word for word in map(letters_of, text.split()) if len(word) > 3]
        shared = sum(word in self._given_words for word in words)
        return bool(self.references and words[1:]) and 4 * shared < len(words)

    def _is_surplus(self, start: int, end: int) -> bool:
        """Whether the text would be nearer to its expected length with only this part of it."""
        kept = length_in_letters(self.text[start:end])
        if self.expected is None or not kept:
            return kept > 0
        return (
            kept >= _SHORTEST_TRANSLATION * self.expected - 5
            and kept * self._length > self.expected**2
        )

    @cached_property
    def _length(self) -> float:
        return length_in_letters(self.text)

    @property
    def _is_long(self) -> bool:
        return self.expected is not None and self._length > _SURPLUS * self.expected + 20

    def _refuses(self, start: int, end: int) -> bool:
        """Whether the answer opens by declining, or is all about its task."""
        if end - start > _LONGEST_NOTE:
            return False
        head = self.text[start : start + _LONGEST_REMARK]
        first = _BREAK.split(head, maxsplit=1)[0]
        is_about_task = self._is_new("topic", self.text)
        if self._is_new("stock_refusal", head):  # people say that too, so it needs a second sign
            is_off = self.expected is not None and not 0.5 < self._length / self.expected < 2
            is_unlike = self._is_unlike_references(head) and not self._is_given("refusal")
            return is_off or is_unlike or is_about_task or self._is_foreign(head)
        if self._is_new("refusal", first):
            return is_about_task or (_has("input", head) and self._is_foreign(head))
        return is_about_task and (
            (self._is_foreign(first) and self._is_foreign(self.text))
            or (self._is_long and _has("input", first) and _has("refusal", self.text))
        )

    def _end_of_preamble(self, start: int, end: int) -> int:
        """Find the colon or the line's end that announces the translation, or give `start`."""
        head = self.text[start : start + _LONGEST_PREAMBLE]
        for mark in filter(None, [_COLON.search(head), _END_OF_LINE.search(head)]):
            words, body = head[: mark.start()], start + mark.end()
            if body < end and self._announces(words, mark.re is _COLON, body, end):
                return body
        first = re.match(r"(.{0,80}?[.!]) +(?=\S)", head)
        is_plain = first and _pattern("opening").match(head) and self._is_new("topic", first[1])
        if first and is_plain:
            return start + first.end()
        assent = _assent().match(head)
        return start + assent.end() if assent and self._cannot_open_with_assent else start

    @property
    def _cannot_open_with_assent(self) -> bool:
        """Whether "Sure!" is no translation. In English it may render any short first phrase."""
        texts = list(filter(None, [self.source, *self.references]))
        if self.language in (None, "en"):
            return bool(texts) and not any(map(_SHORT_OPENING.match, texts))
        return not any(_assent().match(f"{text} x") for text in texts)

    def _announces(self, words: str, has_colon: bool, body: int, end: int) -> bool:
        """Whether the `words` before `body` speak of the translation, and are no part of it."""
        heads = [text[: 2 * len(words) + 20] for text in (self.source, *self.references)]
        has_new_colon = has_colon and not any(map(_COLON.search, heads))
        if has_new_colon and len(words) < _LONGEST_LABEL and _is_label(words):
            return True
        if _has("refusal", words[:60]):
            return False
        is_topic = _has("topic", words) and not any(_has("topic", head) for head in heads)
        is_opening = bool(_pattern("opening").match(words))
        if is_topic and (is_opening or (has_new_colon and len(words) < _LONGEST_LABEL)):
            return True
        first = _BREAK.split(words, maxsplit=1)[0]
        if not (is_opening or _has("topic", first) or self._is_foreign(first)):
            return False  # the translation has begun
        if self.expected is None:
            return is_topic and self._is_foreign(words)
        is_sign = is_topic or (
            (has_new_colon or (is_opening and not has_colon))
            and (self._is_foreign(words) or (is_opening and not self._opens_alike))
        )
        return is_sign and self._is_surplus(body, end)

    @property
    def _opens_alike(self) -> bool:
        return any(map(_pattern("opening").match, (self.source, *self.references)))

    def _around_fences(self, fences: Sequence[re.Match[str]], start: int, end: int) -> list[Remark]:
        """Take the translation from the first block. A prompt may have opened that already."""
        marks = [Remark("code fence", *fence.span()) for fence in fences]
        before = self.text[start : marks[0].start].rstrip()
        sentence = _BREAK.split(before, maxsplit=1)[0]
        opens = not before or (
            len(before) <= _LONGEST_PREAMBLE
            and (
                before.endswith(_ANNOUNCING)
                or bool(re.fullmatch(r" `+\S", self.text[marks[0].start - 1 : marks[0].end + 1]))
                or self._is_new("topic", sentence)
                or self._is_foreign(sentence)
            )
        )
        first = marks[0].end if opens else start
        closing = marks[opens : opens + 1]
        last = closing[0].start if closing else end
        found = [Remark("preamble", start, marks[0].start)] if opens and before else []
        rest = self.text[closing[0].end : end] if closing else ""
        # Further blocks may hold further paragraphs of the translation.
        if not 0 < len(rest.strip()) <= _LONGEST_NOTE or not self._is_surplus(first, last):
            return [*found, *marks]
        return [*found, *marks[: opens + 1], Remark("note", closing[0].end, end)]

    def _start_of_note(self, body: int, end: int) -> int | None:
        """Find the first break after which the output only comments on itself."""
        breaks = list(_BREAK.finditer(self.text, max(body + 1, end - _LONGEST_NOTE), end))
        for mark, following in zip(breaks, [*breaks[1:], None], strict=False):
            stop = min(following.start() if following else end, mark.end() + _LONGEST_REMARK)
            sentence, rest = self.text[mark.end() : stop], self.text[mark.end() : end]
            is_apart = len(mark[0]) > 1 or "\n" in mark[0]
            is_announced = self.text.endswith(_ANNOUNCING, body, mark.start())
            if not is_announced and self._is_note(sentence, rest, is_apart):
                # Beside a whole document a note is too short for the lengths to tell.
                is_plain = is_apart and self._is_new("topic", sentence) and 4 * len(rest) < end
                is_last = "\n" not in rest or self._is_foreign(rest)
                if (is_plain and is_last) or self._is_surplus(body, mark.start()):
                    return mark.start()
        return None

    def _is_note(self, sentence: str, rest: str, is_apart: bool) -> bool:
        is_about_task = self._is_new("topic", rest)
        if _pattern("note", r"[(\[（*_\s]*{}[*_]*\s?[:：]").match(sentence):
            has_more_colons = len(_COLON.findall(self.text)) > max(
                len(_COLON.findall(text)) for text in (self.source, *self.references)
            )
            is_known = self.expected is not None
            return has_more_colons and (is_known or is_about_task or self._is_foreign(rest))
        is_closing = self._is_new("closing", sentence[:_LONGEST_LABEL])
        if is_closing or self._is_new("topic", sentence):
            return (
                (is_apart and self._is_long)
                or (is_closing and is_about_task)
                or self._is_foreign(sentence)
                or (self._is_long and self._is_unlike_references(sentence))
            )
        return (is_about_task or is_apart) and self._is_long and self._is_foreign(rest)
