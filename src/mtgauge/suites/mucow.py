"""MuCoW's translation suite (Raganato et al. 2019): its files, its rules and its figures.

The suite is `xx-yy.key.txt` and the files beside it.
"""

from collections.abc import Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.io.lines import read_lines
from mtgauge.phrases import format_count
from mtgauge.suites.fields import language_in_name, tab_rows
from mtgauge.suites.items import Item, Rules, Suite
from mtgauge.suites.results import Figures, SystemResult, Tally, f_score, per_cent
from mtgauge.suites.rules import target_language
from mtgauge.suites.verdicts import Evidence, Rows, compose
from mtgauge.text.base_forms import lemmatizer

LEMMA_SUFFIX = ".parsed.toklemma"
_KEY = ("id", "corpus", "ambiguous word", "right words", "wrong words")
_DOMAINS = ("ambiguous word", "right words", "in or out", "a count", "another count")


def is_mucow_key(line: str) -> bool:
    cells = line.split("\t")
    return len(cells) == len(_KEY) and cells[0].isdigit()


def read_mucow_key(lines: Sequence[str], path: str, encoding: str | None) -> Suite:
    """Read a key file. Items are numbered anew, as the file's ids may occur twice."""
    rows = tab_rows(lines, path, _KEY)
    sources = [""] * len(rows)
    if text_file := _beside(path, "text"):
        sources = list(read_lines(text_file, encoding))
        if len(sources) < len(rows) or any(sources[len(rows) :]):
            raise InputError(
                f"{text_file} has {format_count(len(sources), 'line')}, but {path} has "
                f"{len(rows):,}. Use the two files of one release."
            )
    domains = {}
    if domain_file := _beside(path, "domain"):
        listing = tab_rows(read_lines(domain_file, encoding), domain_file, _DOMAINS)
        domains = {(word, right): {"domain": side} for word, right, side, _, _ in listing}
    language = language_in_name(path)
    items = [
        Item(
            str(n + 1), sources[n], "word sense", f"{word}:{right.replace(' ', '_')}",
            Rules(words=right.split()), Rules(words=wrong.split()),
            language=language, groups={"origin": corpus, **domains.get((word, right), {})},
        )
        for n, (_, corpus, word, right, wrong) in enumerate(rows)
    ]  # fmt: skip
    return Suite(path, items, "MuCoW translation")


def _beside(path: str, kind: str) -> str | None:
    file = Path(path)
    other = file.with_name(file.name.replace(".key.", f".{kind}."))
    return str(other) if other != file and other.is_file() else None


def find_evidence(suite: Suite, rows: Rows, lemma_rows: Rows | None) -> Evidence:
    """Look for each item's words among the Moses tokens, or else among the lemmas.

    A wrong word outweighs a right one.
    """
    from sacremoses import MosesTokenizer

    language = target_language(suite.items[0].language)
    if language is None:
        raise InputError(
            f"The name of {suite.name} does not tell its languages. Give them with -l."
        )
    lemma = None if lemma_rows else lemmatizer(language)
    if lemma_rows is None:
        instead = "simplemma's are used" if lemma else "only the words as written are searched"
        warn(
            f"There are no lemmas of the translations, so {instead}, and the result is not "
            "comparable with the published ones. Give them with --system-lemmas."
        )
    tokenizer = MosesTokenizer(lang=language)
    evidence = Evidence([], [])
    for n, (item, texts) in enumerate(zip(suite.items, rows, strict=True)):
        for system, text in enumerate(texts):
            tokens = tokenizer.tokenize(text, escape=False)
            words = [token.lower() for token in tokens]
            if not _first([*item.passes.words, *item.fails.words], words):
                if lemma_rows:
                    words = lemma_rows[n][system].lower().split(" ")
                elif lemma:
                    words = list(map(lemma, tokens))
            wrong = _first(item.fails.words, words)
            evidence.failing.append(wrong)
            evidence.passing.append(None if wrong else _first(item.passes.words, words))
        progress("Looking for the senses", n + 1, len(rows))
    return evidence


def figures(result: SystemResult) -> Figures:
    parts = {"": result.total} | {
        f"{side}_domain_": tally for side, tally in result.groups.get("domain", {}).items()
    }
    return {
        prefix + name: value
        for prefix, tally in parts.items()
        for name, value in _figures(tally).items()
    }


def _figures(tally: Tally) -> Figures:
    recall_a = per_cent(tally.passed, tally.passed + tally.undecided)
    recall_b = per_cent(tally.passed, tally.items)
    return {
        "coverage": per_cent(tally.decided, tally.items),
        "precision": tally.accuracy,
        "recall_a": recall_a,
        "recall_b": recall_b,
        "f1_a": f_score(tally.accuracy, recall_a),
        "f1_b": f_score(tally.accuracy, recall_b),
    }


def _first(wanted: Sequence[str], words: Sequence[str]) -> str | None:
    return next((word for word in compose(wanted) if word in words), None)
