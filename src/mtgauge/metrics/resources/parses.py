"""Dependency parses in the shape of Universal Dependencies, from CoNLL-U files or from spaCy."""

import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar
from unicodedata import normalize

from mtgauge.exceptions import InputError, import_extra
from mtgauge.feedback import progress
from mtgauge.io.lines import read_lines
from mtgauge.io.resources import cache_by_file, digest_of_lines
from mtgauge.text.unicode_forms import well_formed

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

_COLUMNS = 10
_NEEDED = {3: "UPOS", 6: "HEAD", 7: "DEPREL"}

_MOST_KEPT = 2_000_000  # words, in about 250 MB
_BATCH = 64
_SIZES = ("sm", "md", "lg", "trf")
_OWN_FILES = "or give your own parses as conllu=FILE"


class Word(NamedTuple):
    """One word of a parse. `lemma` is in lower case, and `tag` is the language's own or `upos`."""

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


def join_sentences(sentences: Iterable[Parse]) -> Parse:
    words: list[Word] = []
    for sentence in sentences:
        start = len(words)
        words += [w if w.head == ROOT else w._replace(head=w.head + start) for w in sentence]
    return words


def _are_universal(labels: Iterable[str]) -> bool:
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


# Parses in CoNLL-U (universaldependencies.org/format.html), found by the text that they spell.


_Lines = Sequence[tuple[int, str]]


class Treebank:
    """The sentences of several files. Of two with the same text, the first counts."""

    def __init__(self, paths: Sequence[str]) -> None:
        sentences = [sentence for path in paths for sentence in _read(path)]
        self.name = f"conllu:{digest_of_lines(repr(parse) for _, parse in sentences)}"
        self.is_universal = _are_universal({w.relation for _, parse in sentences for w in parse})
        self.sentences = ByText({key: parse for keys, parse in sentences[::-1] for key in keys})


@cache_by_file
def _read(path: str) -> list[tuple[set[str], Parse]]:
    blocks = groupby(enumerate(read_lines(path), 1), key=lambda line: bool(line[1]))
    found = (_sentence(path, list(lines)) for is_filled, lines in blocks if is_filled)
    sentences = [(keys, parse) for keys, parse in found if parse]
    if not any(word.lemma != "_" for _, parse in sentences for word in parse):
        raise InputError(f"{path} has no word with a LEMMA. Run the lemmatiser too.")
    return [(keys, universal(list(map(_with_lemma, parse)))) for keys, parse in sentences]


def _sentence(path: str, lines: _Lines) -> tuple[set[str], Parse]:
    """The parse, and the keys of what its tokens spell and of its `# text` comment."""
    words: list[Word] = []
    tokens: list[str] = []
    contracted_until = 0
    for place, cells in _rows(path, lines):
        first, dash, last = cells[0].partition("-")
        if first != str(len(words) + 1) or (dash and not _is_number(last)):
            raise InputError(
                f"{place}: the ID is {cells[0][:20]!r} where {len(words) + 1} is due. Number the "
                "words of each sentence from 1, and put an empty line between sentences."
            )
        if len(words) >= contracted_until:
            tokens.append(cells[1])
        if dash:
            contracted_until = int(last)
        else:
            words.append(_word(place, cells))
    _check_tree(f"{path}, line {lines[0][0]}", words)
    comments = (line.partition("=") for _, line in lines if line.startswith("#"))
    texts = [text for name, _, text in comments if name[1:].strip() == "text"]
    return set(map(text_key, ["".join(tokens), *texts])) - {""}, words


def _rows(path: str, lines: _Lines) -> Iterator[tuple[str, list[str]]]:
    """Yield each row's place and columns, skipping comments and enhanced graphs' empty nodes."""
    for number, line in lines:
        cells = [cell.strip() for cell in line.split("\t")]
        if not line.startswith("#") and len(cells) != _COLUMNS:
            raise InputError(
                f"{path}, line {number}: CoNLL-U has {_COLUMNS} columns with tabs between them, "
                f"but this line has {len(cells)}. Give the parser's output unchanged."
            )
        if not line.startswith("#") and "." not in cells[0]:
            yield f"{path}, line {number}", cells


def _word(place: str, cells: list[str]) -> Word:
    for column, name in _NEEDED.items():
        if cells[column] in ("_", ""):
            raise InputError(f"{place}: the word has no {name}. Run the tagger and the parser.")
    _, form, lemma, upos, tag, _, head, relation, *_ = cells
    if not _is_number(head):
        raise InputError(f"{place}: the HEAD is {head[:20]!r}. Give a word's ID, or 0.")
    columns = form, lemma.lower(), upos.upper(), upos if tag == "_" else tag
    form, lemma, upos, tag = map(sys.intern, columns)
    return Word(form, lemma, upos, tag, int(head) - 1, sys.intern(relation.lower()))


def _is_number(cell: str) -> bool:
    return cell.isdecimal() and len(cell) < 10


def _with_lemma(word: Word) -> Word:
    return word._replace(lemma=word.form.lower()) if word.lemma == "_" else word


def _check_tree(place: str, words: Parse) -> None:
    rooted = {ROOT}
    for start in range(len(words)):
        path, position = set(), start
        while position not in rooted:
            if position >= len(words) or position in path:
                raise InputError(
                    f"{place}: in this sentence of {len(words)} words, the heads of word "
                    f"{start + 1} do not lead to a root. Check that it is whole, or parse it again."
                )
            path.add(position)
            position = words[position].head
        rooted |= path


# Parses from spaCy. Each distinct text is parsed once, whichever metrics ask for it.


class SpacyParser:
    def __init__(self, name: str) -> None:
        spacy = import_extra("spacy", "parser", "Parsing")
        try:
            self._pipeline = spacy.load(name, exclude=["ner"])
        except (OSError, ValueError, ImportError) as error:
            cause = str(error).partition("\n")[0].partition(". ")[0]
            raise InputError(
                f"spaCy cannot load the parser {name!r} ({cause}). Install it with "
                f"`python -m spacy download NAME`, name its folder, {_OWN_FILES}."
            ) from error
        if lacking := {"parser", "lemmatizer"} - set(self._pipeline.pipe_names):
            raise InputError(
                f"The spaCy pipeline {name} has no {min(lacking)}. Name another, {_OWN_FILES}."
            )
        meta = self._pipeline.meta
        self.language: str = meta["lang"]
        self.name = f"{meta['lang']}_{meta['name']}-{meta['version']}"
        self.is_universal = _are_universal(map(str.lower, self._pipeline.pipe_labels["parser"]))
        self._known: dict[str, Parse] = {}
        self._words = 0
        self._lock = threading.Lock()

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        with self._lock:
            if self._words > _MOST_KEPT:  # the next metric will ask for these same texts
                self._known = {text: self._known[text] for text in texts if text in self._known}
                self._words = sum(map(len, self._known.values()))
            new = [text for text in dict.fromkeys(texts) if text not in self._known]
            for done, (text, parse) in enumerate(zip(new, self._run(new), strict=True), 1):
                self._known[text] = parse
                self._words += len(parse)
                if done % _BATCH == 0 or done == len(new):
                    progress("Parsing", done, len(new))
            return [self._known[text] for text in texts]

    def _run(self, texts: Sequence[str]) -> Iterable[Parse]:
        # spaCy makes a token of any further white space, and cannot encode a lone surrogate.
        tidy = (well_formed(" ".join(text.split())) for text in texts)
        documents = self._pipeline.pipe(tidy, batch_size=_BATCH)
        return (universal(list(map(_word_of_token, document))) for document in documents)


load_parser = lru_cache(maxsize=2)(SpacyParser)


def installed_parser(metric: str, language: str) -> str:
    """The name of the smallest pipeline that is installed for the language."""
    spacy = import_extra("spacy", "parser", f"Unless it is given conllu=FILE, {metric}")
    names = [f"{language}_core_{genre}_{size}" for size in _SIZES for genre in ("web", "news")]
    if found := next((name for name in names if spacy.util.is_package(name)), None):
        return found
    raise InputError(
        f"{metric} needs a parser for the language {language!r}, and none is installed. If spaCy "
        f"has one, run `python -m spacy download {names[language not in ('en', 'zh')]}`. "
        f"Otherwise name one as parser=NAME, {_OWN_FILES}."
    )


def _word_of_token(token: Any) -> Word:
    head = ROOT if token.head.i == token.i else token.head.i
    columns = token.text, token.lemma_.lower(), token.pos_, token.tag_ or token.pos_
    form, lemma, upos, tag = map(sys.intern, columns)
    return Word(form, lemma, upos, tag, head, sys.intern(token.dep_.lower()))
