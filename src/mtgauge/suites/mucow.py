"""MuCoW's own rules for translations, and the figures of its papers."""

from collections.abc import Sequence

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.formats.suites.items import Suite
from mtgauge.suites.results import Figures, SystemResult, Tally, f_score, per_cent
from mtgauge.suites.rules import target_language
from mtgauge.suites.verdicts import Evidence, Rows, composed
from mtgauge.text.lemmas import lemmatizer


def find_evidence(suite: Suite, rows: Rows, lemma_rows: Rows | None) -> Evidence:
    """Among the Moses tokens, or else among the lemmas. A wrong word outweighs a right one."""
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
    return next((word for word in composed(wanted) if word in words), None)
