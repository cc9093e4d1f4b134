"""Dependency parses in the shape of Universal Dependencies, and finding a text's annotation."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar
from unicodedata import normalize

T = TypeVar("T")
ROOT = -1

# The labels of spaCy's English pipelines (ClearNLP) and of UD 1 that UD 2 names otherwise.
_RENAMED = {
    "dobj": "obj", "dative": "iobj", "nsubjpass": "nsubj:pass", "csubjpass": "csubj:pass",
    "auxpass": "aux:pass", "agent": "obl:agent", "poss": "nmod:poss", "prt": "compound:prt",
    "relcl": "acl:relcl", "npadvmod": "obl", "oprd": "xcomp", "neg": "advmod", "name": "flat",
}  # fmt: skip
_UNIVERSAL = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp""".split()  # noqa: SIM905
)


class Word(NamedTuple):
    """`lemma` is in lower case. `tag` is the language's own, or else `upos` again."""

    form: str
    lemma: str
    upos: str
    tag: str
    head: int
    relation: str

    @property
    def kind(self) -> str:
        """The relation without its subtype."""
        return self.relation.partition(":")[0]

    @property
    def is_punctuation(self) -> bool:
        return not any(map(str.isalnum, self.form))


Parse: TypeAlias = Sequence[Word]
"""The words of a segment, with one root for each sentence."""


def children_of(parse: Parse) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in parse]
    for position, word in enumerate(parse):
        if word.head != ROOT:
            children[word.head].append(position)
    return children


def spelling(parse: Parse) -> list[str]:
    return [word.form.lower() for word in parse]


def joined(sentences: Iterable[Parse]) -> Parse:
    words: list[Word] = []
    for sentence in sentences:
        start = len(words)
        words += [w if w.head == ROOT else w._replace(head=w.head + start) for w in sentence]
    return words


def are_universal(labels: Iterable[str]) -> bool:
    """Whether most of a scheme's labels are those of Universal Dependencies, or can be made so."""
    known = [_RENAMED.get(label, label).partition(":")[0] in _UNIVERSAL for label in labels]
    return 2 * sum(known) > len(known)


def universal(parse: Parse) -> Parse:
    """A ClearNLP parse with content words as heads, as in UD. Any other is left as it is."""
    words = [word._replace(relation=_RENAMED.get(word.relation, word.relation)) for word in parse]
    for position, given in enumerate(parse):
        if (head := words[position].head) == ROOT or head != given.head:
            continue
        if given.relation in ("pobj", "pcomp") and words[head].head != ROOT:
            relation = words[head].relation
            if relation == "prep":
                on_noun = words[words[head].head].upos in ("NOUN", "PROPN", "PRON", "NUM")
                relation = "nmod" if on_noun else "obl"
            _promote(words, position, relation, "case")
        elif given.relation in ("attr", "acomp") and words[head].lemma == "be":
            _promote(words, position, words[head].relation, "cop")
        elif given.relation in ("attr", "acomp"):
            words[position] = words[position]._replace(relation="xcomp")
    return words


def _promote(words: list[Word], position: int, relation: str, demoted_to: str) -> None:
    """Put a word in its head's place. The head and its other dependents then hang from the word."""
    old = words[position].head
    for other, word in enumerate(words):
        if word.head == old:
            words[other] = word._replace(head=position)
    words[position] = words[position]._replace(head=words[old].head, relation=relation)
    words[old] = words[old]._replace(head=position, relation=demoted_to)


def text_key(text: str) -> str:
    """What stays the same of a text however it is tokenised or normalised."""
    return "".join(normalize("NFKC", text).split())


class ByText(Generic[T]):
    """Annotated sentences by their `text_key`. A segment may consist of several."""

    def __init__(self, sentences: Mapping[str, T]) -> None:
        self._sentences = sentences
        self._lengths = sorted(set(map(len, sentences)) - {0})

    def find(self, text: str) -> list[T] | None:
        """The annotations of the sentences that spell the text, preferring long ones."""
        key = text_key(text)
        if key in self._sentences:
            return [self._sentences[key]]
        paths: list[tuple[int, list[T]]] = [(0, [])]
        reached = set()
        while paths:
            start, found = paths.pop()
            if start == len(key):
                return found
            for end in (start + n for n in self._lengths if start + n <= len(key)):
                if end not in reached and (piece := key[start:end]) in self._sentences:
                    reached.add(end)
                    paths.append((end, [*found, self._sentences[piece]]))
        return None
