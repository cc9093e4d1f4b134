"""BEwT-E's basic elements: the content words of an English parse, alone and in their relations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.metrics.language_metric import language_of
from mtgauge.metrics.literature.paper_metric import SynonymMetric
from mtgauge.metrics.literature.parsed_metric import ParseComparison
from mtgauge.metrics.resources.parses import ROOT, Parse, Word, children_of, spelling
from mtgauge.metrics.resources.wordnet import WordNet
from mtgauge.scores import Array

ALONE, MODIFIER, SUBJECT, OBJECT = "(alone)", "(modifier)", "(subject)", "(object)"
APPOSITION, COPULA, CLAUSE = "(apposition)", "(copula)", "(clause)"

_CONTENT = ("NOUN", "PROPN", "NUM", "ADJ", "VERB")
_LINKS = {
    "amod": MODIFIER, "nummod": MODIFIER, "compound": MODIFIER, "nmod:poss": MODIFIER,
    "advmod": MODIFIER, "appos": APPOSITION,
    "nsubj": SUBJECT, "obl:agent": SUBJECT, "obj": OBJECT, "iobj": OBJECT, "nsubj:pass": OBJECT,
    "ccomp": CLAUSE, "xcomp": CLAUSE, "advcl": CLAUSE, "acl": CLAUSE, "csubj": CLAUSE,
}  # fmt: skip

_LETTERS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_POINTERS = ("+", "\\", "#m", "%m")  # derived forms, pertainyms, and membership both ways
_PRONOUNS = ("he", "she", "it", "they", "him", "her", "them", "his", "its", "their")
_EITHER_WAY_ROUND = (APPOSITION, COPULA)
_RELATED_LINKS = [
    *([MODIFIER, word] for word in ("of", "for", "from", "in", "on", "at")),
    [OBJECT, "of"],
    [MODIFIER, APPOSITION, COPULA],
    ["in", "inside", "within", "into", "at"],
    ["on", "upon", "onto"],
    ["to", "toward", "towards"],
    ["under", "below", "beneath"],
    ["over", "above"],
    ["about", "concerning", "regarding"],
    ["among", "amongst", "amid"],
    ["until", "till"],
]
_RELATED = {pair for group in _RELATED_LINKS for pair in product(group, group)}


class Term(NamedTuple):
    """A word's lemma; or the words of a name, or a verb and its particle, with spaces between."""

    text: str
    upos: str


class Element(NamedTuple):
    """Two terms and their `link`: one of the constants, a preposition or a conjunction."""

    head: Term
    link: str
    dependent: Term


def basic_elements(parse: Parse) -> list[Element]:
    """The basic elements of a parse, without duplicates, in the order of the text."""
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


class _Variants(NamedTuple):
    """What a term is, and what it may be turned into.

    They are kept apart because two people with one surname must not match.
    """

    own: set[str]
    reach: set[str]


@dataclass(frozen=True, kw_only=True)
class BEwTE(ParseComparison, SynonymMetric):
    """Recall of basic elements (content words and their relations), which may be transformed."""

    name = "bewte"
    citation = "after Tratz and Hovy 2008"
    uses_stems = False
    reads_relations = True
    our_choices = (
        "Elements come from our parser, and a name is a compound of proper nouns.",
        "A word is transformed in one step, not a chain: to its lemma, first sense, initials, "
        "first or last name, a pronoun, or along WordNet's derivations, pertainyms and members.",
        "The lists of related prepositions, and of those that stand for a compound, are ours.",
        "A reference without elements gives 100 to an output of the same words, and else 0.",
    )

    def fit(self, corpus: Corpus) -> Self:
        if (language := language_of(self.name, self.language, corpus)) != "en":
            raise InputError(
                f"bewte covers only English, and the target is {language!r}. Use tesla or sepia, "
                "or set the language with -l."
            )
        return super().fit(corpus)

    def compare(self, outputs: Sequence[Parse], references: Sequence[Sequence[Parse]]) -> Array:
        variants = cache(self._variants)
        scores = []
        for output, own in zip(outputs, references, strict=True):
            best, *others = sorted((_recall(output, goal, variants) for goal in own), reverse=True)
            # The mean of the best scores with each reference left out in turn.
            scores.append((len(others) * best + others[0]) / len(own) if others else best)
        return np.array(scores)

    def _variants(self, term: Term) -> _Variants:
        words = term.text.replace(".", "").split() if term.upos != "NUM" else [term.text]
        own, reach = {" ".join(words)}, set()
        if term.upos == "PROPN":
            reach = {*words[:1], *words[-1:], *_PRONOUNS}
            if len(words) > 1:
                reach.add("".join(word[0] for word in words))
        if not isinstance(self.thesaurus, WordNet):
            senses = self.thesaurus.senses(term.text).split() if self.thesaurus else ()
            own.update(f"#{sense}" for sense in senses)
        elif (letter := _LETTERS.get(term.upos)) and (
            sense := self.thesaurus.first_sense("_".join(words), letter)
        ):
            own.add(f"#{sense}")
            reach.update(f"#{other}" for other in self.thesaurus.related(sense, _POINTERS))
        return _Variants(own, own | reach)


def _recall(output: Parse, reference: Parse, variants: Callable[[Term], _Variants]) -> float:
    from scipy.optimize import linear_sum_assignment

    ours, theirs = basic_elements(output), basic_elements(reference)
    if not (ours and theirs):
        return float(spelling(output) == spelling(reference))

    def terms_match(a: Term, b: Term) -> bool:
        (own, reach), (other, other_reach) = variants(a), variants(b)
        return not (own.isdisjoint(other_reach) and other.isdisjoint(reach))

    heads, links, dependents = zip(*ours, strict=True)
    goal_heads, goal_links, goal_dependents = zip(*theirs, strict=True)
    # Heads then dependents, on both axes.
    terms = _table(terms_match, heads + dependents, goal_heads + goal_dependents)
    (head_head, head_dependent), (dependent_head, dependent_dependent) = (
        np.hsplit(half, 2) for half in np.vsplit(terms, 2)
    )
    related = _table(lambda a, b: a == b or (a, b) in _RELATED, links, goal_links)
    may_swap = _table(lambda *both: any(x in _EITHER_WAY_ROUND for x in both), links, goal_links)
    swapped = may_swap & head_dependent & dependent_head
    matches = related & ((head_head & dependent_dependent) | swapped)
    return float(matches[linear_sum_assignment(matches, maximize=True)].sum() / len(theirs))


def _table(
    test: Callable[[Any, Any], bool], rows: Sequence[Any], columns: Sequence[Any]
) -> NDArray[np.bool_]:
    """`test` of each row with each column, worked out once for each distinct pair."""
    ours, theirs = ({x: n for n, x in enumerate(dict.fromkeys(side))} for side in (rows, columns))
    distinct = np.array([[test(a, b) for b in theirs] for a in ours])
    return distinct[np.ix_([ours[a] for a in rows], [theirs[b] for b in columns])]
