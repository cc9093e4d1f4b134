"""Writing the lines that systems are to translate, and testing their translations."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Texts, output_columns, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.stats.ranks import DEFAULT_ALPHA, Significance
from mtgauge.suites import mucow, rules, winomt
from mtgauge.suites.counting import count, suite_significance
from mtgauge.suites.items import Suite, candidates, check_suite
from mtgauge.suites.results import Figures, SuiteResult, SystemResult
from mtgauge.suites.verdicts import Evidence, Rows, Verdicts, compose, decide

_OwnFigures: TypeAlias = Callable[[SystemResult, int, NDArray[np.int8]], Figures]
"""A published suite's measures, from a system's result, its position and its verdicts."""

ROLES = ("source", "context", "target", "target-context")


def run(
    suite: Suite,
    systems: Mapping[str, Texts],
    *,
    lemmas: Mapping[str, Texts] | None = None,
    separator: str | None = None,
    gender_from: str = "noun",
    alpha: float = DEFAULT_ALPHA,
    significance: Significance | None = None,
) -> SuiteResult:
    """Give pass, fail or undecided to each system's translations, by the suite's rules.

    `systems` has by name a translation for each item, and `lemmas` may have the same as base forms.
    With `separator`, only what follows its last occurrence counts as the translation of an item
    with context. `gender_from` is "noun" or "pronoun", and says what shows a person's gender in
    WinoMT.
    """
    check_suite(suite)
    options = suite_significance(significance, alpha)
    if suite.is_contrastive_only:
        raise InputError(
            f"{suite.name} is {suite.format}, which has no rules for a system's own translations. "
            "Use `mtgauge suite contrast`."
        )
    outputs = output_columns(systems)
    if not outputs:
        raise InputError("There is no system to judge. Give the translations of at least one.")
    names = list(outputs)
    with recorded_warnings() as warnings:
        columns = [_translations(suite, name, outputs[name], separator) for name in names]
        rows = list(zip(*columns, strict=True))
        lemma_rows = _lemma_rows(suite, names, lemmas) if lemmas else None
        evidence, figures = _find_evidence(suite, rows, lemma_rows, gender_from)
        _handle_empty_lines(suite, names, columns, evidence)
        verdicts = decide(suite.items, rows, evidence)
        results, pairs = count(suite.items, names, verdicts.codes, options)
        for n, result in enumerate(results):
            at = names.index(result.system)
            results[n] = replace(result, figures=figures(result, at, verdicts.codes[:, at]))
    explain = partial(_explain, columns, verdicts)
    return SuiteResult(
        suite, results, pairs, options.alpha, names, verdicts.codes, explain, {}, warnings
    )


def _explain(
    columns: Sequence[Sequence[str]], verdicts: Verdicts, item: int, system: int
) -> tuple[str, str]:
    return columns[system][item], verdicts.reason(item, system)


def _find_evidence(
    suite: Suite, rows: Rows, lemma_rows: Rows | None, gender_from: str
) -> tuple[Evidence, _OwnFigures]:
    """Find what speaks for and against each translation, by the rules of the suite's format."""
    if suite.format == "WinoMT":
        readings = winomt.read_genders(suite, rows, gender_from)
        return winomt.as_evidence(suite, readings), partial(winomt.figures, suite, readings)
    if suite.format == "MuCoW translation":
        evidence = mucow.find_evidence(suite, rows, lemma_rows)
        return evidence, lambda result, *_: mucow.figures(result)
    return rules.find_evidence(suite, rows, lemma_rows), lambda *_: {}


def _one_line_an_item(suite: Suite, what: str, texts: Texts) -> Sequence[str]:
    lines = list(map(str.strip, text_column(texts, what)))
    wanted = len(suite.items)
    if len(lines) < wanted or any(lines[wanted:]):
        raise InputError(
            f"There are {format_count(len(lines), 'line')} in {what}, but {suite.name} has "
            f"{format_count(wanted, 'item')}. Give one line for each that `mtgauge suite sources` "
            "writes, and an empty line where a translation is missing."
        )
    return compose(lines[:wanted])


def _translations(suite: Suite, name: str, texts: Texts, separator: str | None) -> Sequence[str]:
    lines = _one_line_an_item(suite, name, texts)
    if suite.format == "WinoMT":
        winomt.check_sources(suite, lines, name)
        return list(map(winomt.without_source, lines))
    if not separator:
        return lines
    mark = separator.strip() or separator
    pairs = list(zip(suite.items, lines, strict=True))
    if lost := [item.id for item, line in pairs if item.context and line and mark not in line]:
        raise InputError(
            f"{name}, item {join_names(lost, most=5)}: the translation has lost the separator "
            f"{mark!r}, so it cannot be told from its context. Put it back, or choose another."
        )
    return [line.rpartition(mark)[2].strip() if item.context else line for item, line in pairs]


def _lemma_rows(suite: Suite, names: Sequence[str], lemmas: Mapping[str, Texts]) -> Rows:
    if set(lemmas) != set(names):
        raise InputError(
            f"There are lemmas for {join_names(lemmas)}, but the systems are {join_names(names)}. "
            "Lemmas of different origin would not be fair: give --system-lemmas for each, or for "
            "none."
        )
    columns = [_one_line_an_item(suite, f"the lemmas of {name}", lemmas[name]) for name in names]
    return list(zip(*columns, strict=True))


def _handle_empty_lines(
    suite: Suite, names: Sequence[str], columns: Sequence[Sequence[str]], evidence: Evidence
) -> None:
    """Warn of empty translations. In our own format they fail, so that skipping gains nothing."""
    for system, (name, lines) in enumerate(zip(names, columns, strict=True)):
        if all(lines):
            continue
        empty = [n for n, line in enumerate(lines) if not line]
        outcome = f"{suite.format}'s own rules apply"
        if suite.format == "mtgauge":
            outcome = "these fail"
            for at in (n * len(names) + system for n in empty):
                evidence.passing[at], evidence.failing[at] = None, "an empty translation"
        ids = join_names((suite.items[n].id for n in empty), most=5)
        warn(f"{name} has {format_count(len(empty), 'empty translation')} (item {ids}); {outcome}.")


def lines(
    suite: Suite, role: str = "source", *, contrastive: bool = False, separator: str | None = None
) -> list[str]:
    """Return the lines of a suite that systems are to translate or to score.

    `role` is "source", "context", "target" or "target-context". There is one line for each item, or
    with `contrastive` one for each translation to score. The latter is always so for the target's
    roles, and for a suite without rules. With `separator`, the sentences of context come first,
    each followed by it.
    """
    check_suite(suite)
    if role not in ROLES:
        raise InputError(f"There is no role {role!r}. {suggestion(role, ROLES)}")
    rules.check_patterns(suite)  # better now than once the translations are paid for
    items, texts = list(suite.items), [item.source for item in suite.items]
    is_target = role.startswith("target")
    if contrastive or is_target or suite.is_contrastive_only:
        targets, items, _ = candidates(suite)
        texts = targets if is_target else [item.source for item in items]
    if suite.format == "MuCoW translation" and not any(texts):
        raise InputError(f"{suite.name} holds no sentences. Put its .text.txt file beside it.")
    contexts = [item.target_context if is_target else item.context for item in items]
    if (separator or role.endswith("context")) and not any(contexts):
        warn(f"{suite.name} holds no context for its items, so none is written.")
    if role.endswith("context"):
        texts = [(separator or " ").join(context) for context in contexts]
    elif separator:
        texts = [separator.join([*c, text]) for c, text in zip(contexts, texts, strict=True)]
    elif needy := sum(map(bool, contexts)) * (role == "source"):
        warn(
            f"The sentences before {format_count(needy, 'line')} are left out, though their "
            "translation may depend on them. For a system that reads context, put them first with "
            "--separator."
        )
    # Other programs take all of these for the end of a line.
    return [re.sub("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+", " ", text) for text in texts]
