"""BEwT-E's basic elements: the content words of an English parse, alone and in their relations."""

from typing import NamedTuple

from mtgauge.text.parses import ROOT, Parse, Word, children_of

ALONE, MODIFIER, SUBJECT, OBJECT = "(alone)", "(modifier)", "(subject)", "(object)"
APPOSITION, COPULA, CLAUSE = "(apposition)", "(copula)", "(clause)"

_CONTENT = ("NOUN", "PROPN", "NUM", "ADJ", "VERB")
_LINKS = {
    "amod": MODIFIER, "nummod": MODIFIER, "compound": MODIFIER, "nmod:poss": MODIFIER,
    "advmod": MODIFIER, "appos": APPOSITION,
    "nsubj": SUBJECT, "obl:agent": SUBJECT, "obj": OBJECT, "iobj": OBJECT, "nsubj:pass": OBJECT,
    "ccomp": CLAUSE, "xcomp": CLAUSE, "advcl": CLAUSE, "acl": CLAUSE, "csubj": CLAUSE,
}  # fmt: skip


class Term(NamedTuple):
    """A word's lemma; or the words of a name, or a verb and its particle, with spaces between."""

    text: str
    upos: str


class Element(NamedTuple):
    """`link` is one of the constants, a preposition or a conjunction. `ALONE` has equal ends."""

    head: Term
    link: str
    dependent: Term


def basic_elements(parse: Parse) -> list[Element]:
    """Without duplicates, in the order of the text."""
    children = children_of(parse)
    owners = [_owner(parse, position) for position in range(len(parse))]
    pieces: dict[int, list[str]] = {}
    for word, owner in zip(parse, owners, strict=True):
        pieces.setdefault(owner, []).append(
            word.form.lower() if word.upos == "PROPN" else word.lemma
        )
    terms = {n: Term(" ".join(words), parse[n].upos) for n, words in pieces.items()}
    elements = []
    for position, term in terms.items():
        word = parse[position]
        if word.is_punctuation:
            continue
        if word.upos in _CONTENT and word.lemma != "be":
            elements.append(Element(term, ALONE, term))
        if word.head != ROOT and (link := _link(parse, children, position)):
            elements.append(Element(terms[owners[word.head]], link, term))
    return list(dict.fromkeys(elements))


def _link(parse: Parse, children: list[list[int]], position: int) -> str | None:
    """What ties a word to its head, if the two make an element."""

    def marker(head: int, kind: str) -> str | None:
        return next((parse[n].lemma for n in children[head] if parse[n].kind == kind), None)

    word = parse[position]
    if word.relation in ("nmod:poss", "obl:agent"):
        return _LINKS[word.relation]
    if word.kind in ("nmod", "obl"):
        return marker(position, "case") or MODIFIER
    if word.kind == "conj" and word.upos == parse[word.head].upos == "VERB":
        # UD hangs the conjunction from the second verb, and ClearNLP from the first.
        return marker(position, "cc") or marker(word.head, "cc")
    if word.kind == "nsubj" and marker(word.head, "cop"):
        return COPULA
    return _LINKS.get(word.relation) or _LINKS.get(word.kind)


def _owner(parse: Parse, position: int) -> int:
    """The head of the name or the phrasal verb of which a word is part, or else the word itself."""
    while (word := parse[position]).head != ROOT and _is_part(word, parse[word.head]):
        position = word.head
    return position


def _is_part(word: Word, head: Word) -> bool:
    is_name = word.kind in ("compound", "flat") and word.upos == head.upos == "PROPN"
    return is_name or word.relation == "compound:prt"
