"""Testing systems' own translations."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.corpus import Texts, output_columns, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.formats.suites.items import Suite
from mtgauge.formats.suites.winomt import check_sources, without_source
from mtgauge.phrases import counted, listed
from mtgauge.suites import mucow, rules, winomt
from mtgauge.suites.counting import check_alpha, count
from mtgauge.suites.results import Figures, SuiteResult, SystemResult
from mtgauge.suites.verdicts import Evidence, Rows, composed, decide

_OwnFigures: TypeAlias = Callable[[SystemResult, int, NDArray[np.int8]], Figures]
"""A published suite's measures, from a system's result, its position and its verdicts."""


def run(
    suite: Suite,
    systems: Mapping[str, Texts],
    *,
    lemmas: Mapping[str, Texts] | None = None,
    separator: str | None = None,
    gender_from: str = "noun",
    alpha: float = 0.05,
) -> SuiteResult:
    """Judge `systems` (by name, a translation for each item) by the suite's rules.

    `lemmas` has for each system a line of lemmas an item. With `separator`, the translation of an
    item that has context is what follows its last occurrence. `gender_from` is for WinoMT.
    """
    check_alpha(alpha)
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
        evidence, figures = _examine(suite, rows, lemma_rows, gender_from)
        _mind_empty_lines(suite, names, columns, evidence)
        verdicts = decide(suite.items, rows, evidence)
        results, pairs = count(suite.items, names, verdicts.codes, alpha)
        for n, result in enumerate(results):
            at = names.index(result.system)
            results[n] = replace(result, figures=figures(result, at, verdicts.codes[:, at]))

    def explain(item: int, system: int) -> tuple[str, str]:
        return columns[system][item], verdicts.reason(item, system)

    return SuiteResult(suite, results, pairs, alpha, names, verdicts.codes, explain, {}, warnings)


def _examine(
    suite: Suite, rows: Rows, lemma_rows: Rows | None, gender_from: str
) -> tuple[Evidence, _OwnFigures]:
    """By the rules of the suite's format."""
    if suite.format == "WinoMT":
        readings = winomt.read_genders(suite, rows, gender_from)
        return winomt.as_evidence(suite, readings), partial(winomt.figures, suite, readings)
    if suite.format == "MuCoW translation":
        evidence = mucow.find_evidence(suite, rows, lemma_rows)
        return evidence, lambda result, *_: mucow.figures(result)
    return rules.find_evidence(suite, rows, lemma_rows), lambda *_: {}


def _lined_up(suite: Suite, what: str, texts: Texts) -> Sequence[str]:
    lines = list(map(str.strip, text_column(texts, what)))
    wanted = len(suite.items)
    if len(lines) < wanted or any(lines[wanted:]):
        raise InputError(
            f"There are {counted(len(lines), 'line')} in {what}, but {suite.name} has "
            f"{counted(wanted, 'item')}. Give one line for each that `mtgauge suite sources` "
            "writes, and an empty line where a translation is missing."
        )
    return composed(lines[:wanted])


def _translations(suite: Suite, name: str, texts: Texts, separator: str | None) -> Sequence[str]:
    lines = _lined_up(suite, name, texts)
    if suite.format == "WinoMT":
        check_sources(suite, lines, name)
        return list(map(without_source, lines))
    if not separator:
        return lines
    mark = separator.strip() or separator
    pairs = list(zip(suite.items, lines, strict=True))
    if lost := [item.id for item, line in pairs if item.context and line and mark not in line]:
        raise InputError(
            f"{name}, item {listed(lost, most=5)}: the translation has lost the separator "
            f"{mark!r}, so it cannot be told from its context. Put it back, or choose another."
        )
    return [line.rpartition(mark)[2].strip() if item.context else line for item, line in pairs]


def _lemma_rows(suite: Suite, names: Sequence[str], lemmas: Mapping[str, Texts]) -> Rows:
    if set(lemmas) != set(names):
        raise InputError(
            f"There are lemmas for {listed(lemmas)}, but the systems are {listed(names)}. Lemmas "
            "of different origin would not be fair: give --system-lemmas for each, or for none."
        )
    columns = [_lined_up(suite, f"the lemmas of {name}", lemmas[name]) for name in names]
    return list(zip(*columns, strict=True))


def _mind_empty_lines(
    suite: Suite, names: Sequence[str], columns: Sequence[Sequence[str]], evidence: Evidence
) -> None:
    """In our own format they fail, or a system would gain by skipping what it finds hard."""
    for system, (name, lines) in enumerate(zip(names, columns, strict=True)):
        if all(lines):
            continue
        empty = [n for n, line in enumerate(lines) if not line]
        outcome = f"{suite.format}'s own rules apply"
        if suite.format == "mtgauge":
            outcome = "these fail"
            for at in (n * len(names) + system for n in empty):
                evidence.passing[at], evidence.failing[at] = None, "an empty translation"
        ids = listed((suite.items[n].id for n in empty), most=5)
        warn(f"{name} has {counted(len(empty), 'empty translation')} (item {ids}); {outcome}.")
