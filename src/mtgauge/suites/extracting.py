"""Finding candidates for a suite among the sentences of an ordinary test set."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from importlib.resources import files
from typing import TypeAlias

import regex

from mtgauge.analysis.checks.numbers import find_numerals
from mtgauge.analysis.checks.patterns import prose, word_list
from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError, check_type
from mtgauge.feedback import progress, warn
from mtgauge.phrases import join_names, suggestion
from mtgauge.suites.items import Item, Rules, Suite
from mtgauge.suites.rules import find_patterns, fold, occurs_in, phrase
from mtgauge.suites.verdicts import compose
from mtgauge.text.base_forms import vocabulary
from mtgauge.text.function_words import guess_language
from mtgauge.text.language import base_language

KINDS = ("pronoun", "negation", "number", "entity")
_COPIED = ("number", "entity")  # where the reference has them as they are, so should a system
_SAMPLE = 2000  # segments, from which the language is told

Finder: TypeAlias = Callable[[str], Sequence[str]]

_CAPITALISED = r"\p{Lu}[\p{L}\p{M}]+(?:-[\p{L}\p{M}]+)*"
_RUN = regex.compile(rf"(?<![\w'’-]){_CAPITALISED}(?: {_CAPITALISED})*(?!\w)")
_OPENS_SENTENCE = regex.compile(r"(?<=(?:^|[.!?:…\"“„«])\W{0,9})")
_ALL_NOUNS_CAPITALISED = ("de", "lb")
_SHORTEST_PART = 4  # letters, in a compound


def extract(
    corpus: Corpus,
    find: Sequence[str] = (),
    *,
    words: Sequence[str] = (),
    pattern: str | None = None,
    context: int = 1,
) -> Suite:
    """Make a suite of the source sentences in which something of interest is found.

    `find` may hold "pronoun", "negation", "number" and "entity". `words` and the regular expression
    `pattern` look for your own. If nothing is named, all four kinds are sought. Each item gets up
    to `context` earlier sentences of its document. Most items still need their rules.
    """
    check_type(corpus, Corpus, "Give mtgauge.Corpus(references, sources=lines).")
    if corpus.sources is None:
        raise InputError("Items are found in the source. Give it with -s, or a test set with -t.")
    sources = compose(list(corpus.sources))
    finders: dict[str, Finder] = {}
    for kind in find or (() if words or pattern else KINDS):
        try:
            finders[kind] = _finder(kind, sources, corpus)
        except InputError as error:
            if find:
                raise
            warn(str(error))
    if words:
        finders["word"] = _word_finder(words)
    if pattern:
        rows = [[source] for source in sources]
        matches = find_patterns([pattern] * len(rows), rows, lambda _: "--pattern")
        by_text = dict(zip(sources, matches, strict=True))
        finders["pattern"] = lambda text: [] if (m := by_text[text]) is None else [m or pattern]
    items = list(_items(corpus, sources, finders, context))
    if not items:
        raise InputError(
            f"No sentence has any {join_names(finders, last='or')}. Check the source and its "
            "language, or look for something else."
        )
    return Suite("the extracted suite", items)


def _items(
    corpus: Corpus, sources: Sequence[str], finders: dict[str, Finder], context: int
) -> Iterator[Item]:
    references = [text or "" for text in next(iter(corpus.references.values()), ())]
    documents = corpus.documents or [""] * len(sources)
    language = ":".join(filter(None, corpus.language or ()))
    for at, source in enumerate(sources):
        before = [n for n in range(max(at - context, 0), at) if documents[n] == documents[at]]
        reference = references[at] if references else ""
        for kind, finder in finders.items():
            for n, found in enumerate(dict.fromkeys(finder(source)), 1):
                is_copied = kind in _COPIED and occurs_in(phrase(found), fold(reference))
                yield Item(
                    f"{at + 1}-{kind}-{n}", source, kind,
                    kind if kind in (*_COPIED, "pattern") else found.lower(),
                    Rules(words=[found] * is_copied), reference=reference,
                    context=[sources[n] for n in before if sources[n]],
                    target_context=[references[n] for n in before if references and references[n]],
                    language=language, notes={"found": found},
                )  # fmt: skip
        progress("Looking for items", at + 1, len(sources))


def _finder(kind: str, sources: Sequence[str], corpus: Corpus) -> Finder:
    if kind not in KINDS:
        raise InputError(f"Cannot look for {kind!r}. {suggestion(kind, KINDS)}")
    if kind == "number":
        return lambda text: [numeral.match[0] for numeral in find_numerals(prose(text), None)]
    language = _source_language(sources, corpus)
    if kind == "entity":
        return _name_finder(sources, language)
    if kind == "negation":
        patterns = {code: kinds["plain"] for code, kinds in word_list("negation").items()}
    else:
        patterns = tomllib.loads((files(__package__) / "data" / "pronouns.toml").read_text("utf-8"))
    if language not in patterns:
        raise InputError(
            f"There is no list for {kind} in {language!r}, only in {join_names(patterns)}. Give "
            "your own with --words or --pattern."
        )
    compiled = re.compile(patterns[language], re.IGNORECASE)
    return lambda text: [match[0].lower() for match in compiled.finditer(prose(text))]


def _word_finder(words: Sequence[str]) -> Finder:
    phrases = [phrase(word.strip()) for word in words if word.strip()]

    def find(text: str) -> list[str]:
        text = fold(text)
        return [p.typed for p in phrases if p.text in text and occurs_in(p, text)]

    return find


def _source_language(sources: Sequence[str], corpus: Corpus) -> str:
    if corpus.language and corpus.language.source:
        return base_language(corpus.language.source)
    language = guess_language(sources[:_SAMPLE])
    warn(f"The source is taken to be in {language!r}. If it is not, give the pair with -l.")
    return language


# Spotting names by their capitals. It is a heuristic, for candidates that a person will read.


def _name_finder(texts: Sequence[str], language: str) -> Callable[[str], list[str]]:
    """Make a function that finds the names in a sentence, as runs of capitalised words.

    A word that only opens its sentence is none. Where all nouns have capitals, a word that stands
    alone must not be a common noun.
    """
    is_known = vocabulary(language) or (lambda _: False)
    inside = {
        word
        for text in texts
        for run in _RUN.finditer(text)
        for word in run[0].split()[bool(_OPENS_SENTENCE.match(text, run.start())) :]
    }
    lower_case = {word for text in texts for word in text.split() if word.islower()}

    def find(text: str) -> list[str]:
        names = []
        for run in _RUN.finditer(text := prose(text)):
            words = run[0].split()
            if _OPENS_SENTENCE.match(text, run.start()):
                first = words[0]
                if first.lower() in lower_case or (first not in inside and is_known(first.lower())):
                    del words[0]
            may_be_noun = language in _ALL_NOUNS_CAPITALISED and len(words) == 1
            if words and not (may_be_noun and _is_common_noun(words[0], is_known)):
                names.append(" ".join(words))
        return names

    return find


def _is_common_noun(word: str, is_known: Callable[[str], bool]) -> bool:
    """A word of the dictionary, or a compound that ends in one."""
    starts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART) if len(word) < 50 else ()
    return is_known(word) or any(is_known(word[at:].capitalize()) for at in starts)
