"""Parses in CoNLL-U (universaldependencies.org/format.html), found by the text that they spell."""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby

from mtgauge.exceptions import InputError
from mtgauge.formats.resources import digest_of_lines, remembered
from mtgauge.formats.text import read_lines
from mtgauge.text.parses import ROOT, ByText, Parse, Word, are_universal, text_key, universal

_COLUMNS = 10
_NEEDED = {3: "UPOS", 6: "HEAD", 7: "DEPREL"}

_Lines = Sequence[tuple[int, str]]


class Treebank:
    """The sentences of several files. Of two with the same text, the first counts."""

    def __init__(self, paths: Sequence[str]) -> None:
        sentences = [sentence for path in paths for sentence in _read(path)]
        self.name = f"conllu:{digest_of_lines(repr(parse) for _, parse in sentences)}"
        self.is_universal = are_universal({w.relation for _, parse in sentences for w in parse})
        self.sentences = ByText({key: parse for keys, parse in sentences[::-1] for key in keys})


@remembered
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
    """Without comments, and the empty nodes of enhanced graphs."""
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
