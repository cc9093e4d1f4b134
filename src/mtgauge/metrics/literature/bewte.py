from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.formats.wordnet_graph import WordNetGraph
from mtgauge.metrics.lexical_metric import language_of
from mtgauge.metrics.literature.paper_metric import SynonymMetric
from mtgauge.metrics.literature.parsed_metric import ParseComparison
from mtgauge.scores import Array
from mtgauge.text.basic_elements import APPOSITION, COPULA, MODIFIER, OBJECT, Term, basic_elements
from mtgauge.text.parses import Parse, spelling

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


class _Variants(NamedTuple):
    """What a term is, and what it may be turned into. Two people may share a surname."""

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
        if not isinstance(self.thesaurus, WordNetGraph):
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
