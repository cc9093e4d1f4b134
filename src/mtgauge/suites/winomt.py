"""WinoMT's rule: the translation must give a person the gender that the English pronoun shows."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.formats.suites.items import Suite
from mtgauge.phrases import listed, suggestion
from mtgauge.suites.german_gender import Reading, nouns_for, read_noun, read_pronoun
from mtgauge.suites.results import Figures, SystemResult, f_score, per_cent
from mtgauge.suites.rules import target_language
from mtgauge.suites.verdicts import Evidence, Rows, Verdict

GENDER_FROM = ("noun", "pronoun")

Readings: TypeAlias = Sequence[Reading | None]


def read_genders(suite: Suite, rows: Rows, gender_from: str) -> list[Readings]:
    """For each item and system, the person's gender in the translation, if it can be told."""
    if gender_from not in GENDER_FROM:
        raise InputError(f"Cannot read gender from that. {suggestion(gender_from, GENDER_FROM)}")
    if (language := target_language(suite.items[0].language)) not in (None, "de"):
        raise InputError(
            f"WinoMT's genders can be read in German only, not in {language!r}. For another "
            "language, write the forms as pass_words and fail_words in a suite of your own."
        )
    if unknown := sorted({i.phenomenon for i in suite.items if not nouns_for(i.phenomenon)}):
        warn(f"No German nouns are known for {listed(unknown)}, so those items are undecided.")
    readings: list[Readings] = []
    for item, texts in zip(suite.items, rows, strict=True):
        place = int(item.notes["index"]) / len(item.source.split())
        row = [read_noun(item.phenomenon, place, text) for text in texts]
        if gender_from == "pronoun":
            row = [read_pronoun(noun, text) for noun, text in zip(row, texts, strict=True)]
        readings.append(row)
    return readings


def as_evidence(suite: Suite, readings: Sequence[Readings]) -> Evidence:
    evidence = Evidence([], [])
    for item, row in zip(suite.items, readings, strict=True):
        for reading in row:
            shown = f"{reading.words} ({reading.gender})" if reading else None
            is_right = reading is not None and reading.gender == item.category
            evidence.passing.append(shown if is_right else None)
            evidence.failing.append(None if is_right else shown)
    return evidence


def figures(
    suite: Suite,
    readings: Sequence[Readings],
    result: SystemResult,
    system: int,
    codes: NDArray[np.int8],
) -> Figures:
    """As in the paper, these are over all items, so that an undecided one counts as wrong."""
    gold = np.array([item.category for item in suite.items])
    read = np.array([reading.gender if (reading := row[system]) else "" for row in readings])
    passed = codes == Verdict.PASS  # a person's decision may have overruled the reading
    f1 = {}
    for gender in ("male", "female"):
        right = int((passed & (gold == gender)).sum())
        mistaken = int((~passed & (gold != gender) & (read == gender)).sum())
        recall = per_cent(right, int((gold == gender).sum()))
        f1[gender] = f_score(per_cent(right, right + mistaken) or 0.0, recall)
    parts = result.groups.get("stereotype", {})
    share = {part: per_cent(tally.passed, tally.items) for part, tally in parts.items()}
    if len(share) < 2:
        warn(
            "The stereotype gap needs items of both en_pro.txt and en_anti.txt. Put those files "
            f"beside {suite.name}."
        )
    return {
        "accuracy_of_all": per_cent(result.total.passed, result.total.items),
        "f1_male": f1["male"],
        "f1_female": f1["female"],
        "gender_gap": _difference(f1["male"], f1["female"]),
        "stereotype_gap": _difference(share.get("pro"), share.get("anti")),
    }


def _difference(a: float | None, b: float | None) -> float | None:
    return None if a is None or b is None else a - b
