"""Parses from spaCy. Each distinct text is parsed once, whichever metrics ask for it."""

import re
import sys
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from mtgauge.exceptions import InputError, import_extra
from mtgauge.feedback import progress
from mtgauge.text.parses import ROOT, Parse, Word, are_universal, universal

_MOST_KEPT = 2_000_000  # words, in about 250 MB
_BATCH = 64
_SIZES = ("sm", "md", "lg", "trf")
_SURROGATE = re.compile("[\ud800-\udfff]")
_OWN_FILES = "or give your own parses as conllu=FILE"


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
        self.is_universal = are_universal(map(str.lower, self._pipeline.pipe_labels["parser"]))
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
        tidy = (_SURROGATE.sub("\ufffd", " ".join(text.split())) for text in texts)
        documents = self._pipeline.pipe(tidy, batch_size=_BATCH)
        return (universal(list(map(_word, document))) for document in documents)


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


def _word(token: Any) -> Word:
    head = ROOT if token.head.i == token.i else token.head.i
    columns = token.text, token.lemma_.lower(), token.pos_, token.tag_ or token.pos_
    form, lemma, upos, tag = map(sys.intern, columns)
    return Word(form, lemma, upos, tag, head, sys.intern(token.dep_.lower()))
