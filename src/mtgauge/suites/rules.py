"""The rules of our own format, of which DFKI's are a part: words, lemmas and patterns."""

from collections.abc import Callable, Sequence
from functools import cache, reduce

from mtgauge.exceptions import InputError
from mtgauge.formats.suites.items import Rules, Suite
from mtgauge.suites.patterns import compiled, find_patterns
from mtgauge.suites.verdicts import Evidence, Finds, Rows, either
from mtgauge.suites.words import find_words, folded, lemmatized
from mtgauge.text.language import base_language, parse_language
from mtgauge.text.lemmas import lemmatizer


def find_evidence(suite: Suite, rows: Rows, lemma_rows: Rows | None) -> Evidence:
    """Without `lemma_rows`, the translations are lemmatised where a rule asks for it."""
    plain = cache(lambda: [tuple(map(folded, texts)) for texts in rows])
    lemmas = cache(lambda: _lemma_rows(suite, rows, lemma_rows))
    sides = []
    for side, rules in _sides(suite).items():
        finds: list[Finds] = []
        if any(words := [rule.words for rule in rules]):
            finds.append(find_words(words, plain()))
        if any(base_forms := [rule.lemmas for rule in rules]):
            # A lemmatiser errs now and then, but a word that is spelt as the lemma is safe.
            finds += [find_words(base_forms, lemmas()), find_words(base_forms, plain())]
        if any(patterns := [rule.regex for rule in rules]):
            finds.append(find_patterns(patterns, rows, _place(suite, side)))
        nothing: Finds = [None] * (len(rows) * len(rows[0]))
        sides.append(reduce(either, finds) if finds else nothing)
    return Evidence(*sides)


def check_patterns(suite: Suite) -> None:
    for side, rules in _sides(suite).items():
        compiled([rule.regex for rule in rules], _place(suite, side))


@cache
def target_language(pair: str) -> str | None:
    return base_language(parse_language(pair).target) if pair else None


def _sides(suite: Suite) -> dict[str, Sequence[Rules]]:
    return {"pass": [i.passes for i in suite.items], "fail": [i.fails for i in suite.items]}


def _place(suite: Suite, side: str) -> Callable[[int], str]:
    return lambda at: f"{suite.place(suite.items[at])}, rule to {side}"


def _lemma_rows(suite: Suite, rows: Rows, given: Rows | None) -> Rows:
    if given is not None:
        return [tuple(map(folded, texts)) for texts in given]
    result = list(rows)
    for n, item in enumerate(suite.items):
        if item.passes.lemmas or item.fails.lemmas:
            language = target_language(item.language)
            if (lemma := lemmatizer(language)) is None:
                cause = f"there is no lemmatiser for {language!r}" if language else "no language"
                raise InputError(
                    f"{suite.place(item)}: it has lemmas, but {cause}. Give the language with -l, "
                    "or each system's lemmas with --system-lemmas."
                )
            result[n] = [lemmatized(text, lemma) for text in rows[n]]
    return result
