"""From what speaks for and against each translation to its verdict."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mtgauge.suites.items import Item

Rows: TypeAlias = Sequence[Sequence[str]]
"""For each item, each system's translation."""

Finds: TypeAlias = list[str | None]
"""What was found in each translation, item after item; None for nothing."""


class Verdict(IntEnum):
    """One bit for a reason to pass, and one for a reason to fail. A conflict is undecided too."""

    UNDECIDED = 0
    PASS = 1
    FAIL = 2
    CONFLICT = 3

    def __str__(self) -> str:
        return self.name.lower()


class Evidence(NamedTuple):
    passing: Finds
    failing: Finds


@dataclass(frozen=True)
class Verdicts:
    """The verdicts `codes` [item, system]. `judged` is true where a listed translation decided."""

    codes: NDArray[np.int8]
    judged: NDArray[np.bool_]
    evidence: Evidence

    def reason(self, item: int, system: int) -> str:
        if self.judged[item, system]:
            is_both = self.codes[item, system] == Verdict.CONFLICT
            return "judged both ways" if is_both else "judged before"
        at = item * self.codes.shape[1] + system
        finds = {"for": self.evidence.passing[at], "against": self.evidence.failing[at]}
        reasons = [
            f"{side}: {text or 'a pattern'}" for side, text in finds.items() if text is not None
        ]
        return "; ".join(reasons) or "no rule applies"


def decide(items: Sequence[Item], rows: Rows, evidence: Evidence) -> Verdicts:
    """Turn evidence into verdicts. A translation that the item lists keeps the listed verdict."""
    passing, failing = (np.not_equal(np.array(f, dtype=object), np.array(None)) for f in evidence)
    listed = bytearray(len(passing))
    width = len(rows[0])
    for n, item in enumerate(items):
        right, wrong = item.passes.translations, item.fails.translations
        if right or wrong:
            right, wrong = compose(right), compose(wrong)
            listed[n * width : (n + 1) * width] = [(t in right) + 2 * (t in wrong) for t in rows[n]]
    known = np.frombuffer(listed, np.int8)
    codes = np.where(known, known, passing + 2 * failing).astype(np.int8)
    return Verdicts(codes.reshape(-1, width), known.reshape(-1, width) > 0, evidence)


def compose(texts: Sequence[str]) -> Sequence[str]:
    """Put texts in Unicode's NFC, so that an accent matches however it is encoded."""
    if unicodedata.is_normalized("NFC", "\n".join(texts)):
        return texts
    return [unicodedata.normalize("NFC", text) for text in texts]


def either(one: Finds, other: Finds) -> Finds:
    return [b if a is None else a for a, b in zip(one, other, strict=True)]
