"""Semantic frames (who did what to whom): from a parse, a role labeller, or people's verdicts."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.io.reading import read_table
from mtgauge.io.resources import digest_of_lines
from mtgauge.metrics.resources.parses import ROOT, ByText, Parse, Word, children_of, text_key
from mtgauge.phrases import suggestion

Span: TypeAlias = Sequence[int]
"""The positions of some words, in order."""

_ROLES = {
    "nsubj": "agent", "obl:agent": "agent", "nsubj:pass": "patient", "csubj": "patient",
    "obj": "patient", "ccomp": "patient", "xcomp": "patient", "iobj": "beneficiary",
    "obl": "circumstance", "advcl": "circumstance", "advmod": "circumstance",
}  # fmt: skip
_NOT_PREDICATES = ("aux", "cop", "amod", "compound", "case", "mark")
_NOMINAL_PARTS = ("amod", "compound", "flat", "nummod", "case")

_TAG = re.compile(r"O|[BI]-\S+")
_PREDICATE = "V"
_EXAMPLE = '{"words": ["Ann", "left"], "verbs": [{"tags": ["B-ARG0", "B-V"]}]}'

COLUMNS = ("output", "reference", "frame", "role", "judgment")
VERDICTS = ("correct", "partial", "wrong", "extra", "missing")
PREDICATE = "predicate"


class Frame(NamedTuple):
    predicate: Span
    fillers: Sequence[tuple[str, Span]]

    @property
    def coverage(self) -> int:
        return len({*self.predicate, *(word for _, span in self.fillers for word in span)})


class Framed(NamedTuple):
    """A text's words and its frames."""

    words: tuple[str, ...]
    frames: Sequence[Frame]

    @classmethod
    def concatenate(cls, sentences: Iterable["Framed"]) -> "Framed":
        words: list[str] = []
        frames = []
        for sentence in sentences:
            for predicate, fillers in sentence.frames:
                moved = [(role, [len(words) + n for n in span]) for role, span in fillers]
                frames.append(Frame([len(words) + n for n in predicate], moved))
            words += sentence.words
        return cls(tuple(words), frames)


def frames_of(parse: Parse) -> Framed:
    """A frame for each full verb, and for each word that a copula makes a predicate."""
    children = children_of(parse)

    def phrase(head: int) -> Span:
        words = [head]
        for word in words:
            words += children[word]
        return sorted(word for word in words if word == head or not parse[word].is_punctuation)

    def arguments(head: int) -> list[tuple[str, int]]:
        return [(role, child) for child in children[head] if (role := _role(parse[child]))]

    frames = []
    for position, word in enumerate(parse):
        below = [parse[child] for child in children[position]]
        is_verb = word.upos in ("VERB", "AUX") and word.kind not in _NOT_PREDICATES
        if not is_verb and not any(other.kind == "cop" for other in below):
            continue
        found = arguments(position)
        if word.kind == "conj" and word.head != ROOT and all(w.kind != "nsubj" for w in below):
            found += [(role, n) for role, n in arguments(word.head) if parse[n].kind == "nsubj"]
        own = [n for n in children[position] if parse[n].kind in _NOMINAL_PARTS]
        predicate = sorted([position, *own])
        frames.append(Frame(predicate, [(role, phrase(child)) for role, child in found]))
    return Framed(tuple(word.form for word in parse), frames)


def _role(word: Word) -> str | None:
    if word.kind == "advmod" and word.upos == "PART":
        return "negation"
    if word.kind == "aux" and word.tag == "MD":
        return "modal"
    return _ROLES.get(word.relation) or _ROLES.get(word.kind)


# Semantic roles as AllenNLP's labeller writes them: a JSON object a line, with BIO tags.
#
# {"words": ["Ann", "sold", "it"], "verbs": [{"tags": ["B-ARG0", "B-V", "B-ARG1"]}]}


class FrameBank:
    """The frames of the sentences in several files. Of two with the same text, the first counts."""

    def __init__(self, paths: Sequence[str]) -> None:
        sentences = [
            _sentence(line, f"{path}, line {number}")
            for path in paths
            for number, line in enumerate(read_lines(path), 1)
            if line
        ]
        self.name = f"frames:{digest_of_lines(map(repr, sentences))}"
        self.sentences = ByText(dict(reversed(sentences)))


def _sentence(line: str, place: str) -> tuple[str, Framed]:
    try:
        record = json.loads(line)
        words, tags = record["words"], [verb["tags"] for verb in record["verbs"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        words, tags = None, []
    if words is None or not all(map(_is_list_of_text, [words, *tags])):
        raise InputError(f"{place} holds no frames. Write each sentence on a line, as {_EXAMPLE}")
    frames = [_frame([tag.strip().upper() for tag in own], len(words), place) for own in tags]
    framed = Framed(tuple(map(str.strip, words)), [frame for frame in frames if frame.predicate])
    return text_key("".join(words)), framed


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _frame(tags: Sequence[str], length: int, place: str) -> Frame:
    if len(tags) != length:
        raise InputError(
            f"{place}: a verb has {len(tags)} tags for {length} words. Give one tag a word."
        )
    spans: list[tuple[str, list[int]]] = []
    for position, tag in enumerate(tags):
        if not _TAG.fullmatch(tag):
            raise InputError(f"{place}: {tag[:30]!r} is no tag. Write O, B-ROLE or I-ROLE.")
        if tag.startswith("I-") and position and tags[position - 1][2:] == tag[2:]:
            spans[-1][1].append(position)
        elif tag != "O":
            spans.append((tag[2:], [position]))
    predicate = [word for role, span in spans if role == _PREDICATE for word in span]
    return Frame(predicate, [(role, span) for role, span in spans if role != _PREDICATE])


# People's judgments of semantic roles, for MEANT: a table with a row for each role filler.


class JudgedFrame(NamedTuple):
    """The verdict on the predicate, and the role of each filler with the verdict on it."""

    predicate: str
    fillers: list[tuple[str, str]]


class RoleJudgments:
    """A table of role judgments. A row without output and reference continues the row above."""

    def __init__(self, path: str) -> None:
        table = read_table(path, COLUMNS)
        rows = zip(*(table.required(name, filled=False) for name in COLUMNS), strict=True)
        frames: dict[tuple[str, str, str], list[tuple[int, str, str]]] = defaultdict(list)
        texts = "", ""
        for row, (output, reference, frame, role, verdict) in enumerate(rows):
            texts = (text_key(output), text_key(reference)) if output or reference else texts
            _check_row(table.place(row), [texts[1], frame, role], verdict.lower())
            frames[*texts, frame].append((row, role.lower(), verdict.lower()))
        self._by_texts: dict[tuple[str, str], list[JudgedFrame]] = {}
        for (output, reference, _), own in frames.items():
            judged = _judged_frame(
                table.place(own[0][0]), [(role, verdict) for _, role, verdict in own]
            )
            self._by_texts.setdefault((output, reference), []).append(judged)
        self.roles = {role for own in frames.values() for _, role, _ in own}
        self.name = digest_of_lines(map(repr, self._by_texts.items()))

    def find(self, output: str, reference: str) -> list[JudgedFrame] | None:
        return self._by_texts.get((text_key(output), text_key(reference)))


def _check_row(place: str, cells: list[str], verdict: str) -> None:
    for name, cell in zip(COLUMNS[1:], cells, strict=False):
        if not cell:
            raise InputError(f"{place}: the {name} is empty. Fill it in.")
    if verdict not in VERDICTS:
        raise InputError(
            f"{place}: {verdict[:30]!r} is no judgment. {suggestion(verdict, VERDICTS)}"
        )


def _judged_frame(place: str, rows: list[tuple[str, str]]) -> JudgedFrame:
    verdicts = [verdict for role, verdict in rows if role == PREDICATE]
    if len(verdicts) != 1:
        raise InputError(
            f"{place}: this frame has {len(verdicts)} rows with the role {PREDICATE!r}. Give it "
            "one, and judge each pair of texts once."
        )
    if verdicts[0] == "partial":
        raise InputError(
            f"{place}: the predicates of a frame match or not. Judge them correct or wrong."
        )
    return JudgedFrame(verdicts[0], [row for row in rows if row[0] != PREDICATE])
