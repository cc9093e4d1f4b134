"""Semantic frames: who did what to whom, and how. Here they are read off a dependency parse."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from mtgauge.text.parses import ROOT, Parse, Word, children_of

Span: TypeAlias = Sequence[int]
"""The positions of some words, in order."""

_ROLES = {
    "nsubj": "agent", "obl:agent": "agent", "nsubj:pass": "patient", "csubj": "patient",
    "obj": "patient", "ccomp": "patient", "xcomp": "patient", "iobj": "beneficiary",
    "obl": "circumstance", "advcl": "circumstance", "advmod": "circumstance",
}  # fmt: skip
_NOT_PREDICATES = ("aux", "cop", "amod", "compound", "case", "mark")
_NOMINAL_PARTS = ("amod", "compound", "flat", "nummod", "case")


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
    def joined(cls, sentences: Iterable["Framed"]) -> "Framed":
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
