"""What a marked error costs."""

import math
import re
from collections.abc import Mapping, Sequence

from mtgauge.exceptions import InputError
from mtgauge.judgments import ErrorSpan, Judgment

DEFAULT_WEIGHTS = {
    "critical": 25,
    "major": 5,
    "minor": 1,
    "minor/punctuation": 0.1,
    "non-translation": 25,
    "neutral/non-translation": 0,
    "neutral": 0,
    "undecided": 0,
    "hotw-test": 0,
    "source issue": 0,
    "creative reinterpretation": 0,
}


class Weights:
    """Rules such as `{"major": 10, "minor/punctuation": 0, "omission": 3}`, over the defaults.

    An error's path is its severity and then the levels of its category. A rule applies if it names
    some of them, in that order. A rule with a category beats one without; then the user's beat the
    defaults, and then a longer rule a shorter one.
    """

    def __init__(self, changes: Mapping[str, float] | None = None) -> None:
        self.changes = dict(changes or {})
        for rule, weight in self.changes.items():
            if not _path(rule) or not (math.isfinite(weight) and weight >= 0):
                raise InputError(
                    f"The weight {rule}={weight} is not valid. Give a severity or category and a "
                    "number from 0, such as major=10 or minor/punctuation=0.1."
                )
        self._found: dict[tuple[str, str], float] = {}
        self._used: set[str] = set()

    def __call__(self, span: ErrorSpan) -> float:
        key = (span.severity, span.category or "omission" * span.omission)
        if key not in self._found:
            self._found[key] = self._look_up(*key)
        return self._found[key]

    def __str__(self) -> str:
        changes = ", ".join(f"{rule} {weight:g}" for rule, weight in self.changes.items())
        usual = "minor 1, major 5, critical and non-translation 25, minor punctuation 0.1"
        return f"{changes}, and otherwise {usual}" if changes else usual

    @property
    def unused(self) -> list[str]:
        """The user's rules that have applied to no error so far."""
        return [rule for rule in self.changes if rule not in self._used]

    def penalty(self, row: Judgment) -> float:
        return math.fsum(map(self, row.errors or ()))

    def real_errors(self, row: Judgment) -> list[ErrorSpan]:
        """Those that weigh anything: not remarks, faults of the source or attention checks."""
        return [span for span in row.errors or () if self(span) > 0]

    def _look_up(self, severity: str, category: str) -> float:
        path = _path(f"{severity}/{category}")
        matches = [
            (_path(rule) != _path(severity), is_users, len(_path(rule)), rule, weight)
            for is_users, rules in enumerate([DEFAULT_WEIGHTS, self.changes])
            for rule, weight in rules.items()
            if _applies(_path(rule), path)
        ]
        if not matches:
            raise InputError(
                f"Errors of severity {severity!r} have no weight. Give one, as in "
                f"--error-weight {severity}=10."
            )
        *_, rule, weight = max(matches)
        self._used.add(rule)
        return float(weight)


def parse_weights(texts: Sequence[str], option: str) -> dict[str, float]:
    """Read rules that are written as RULE=N. `option` is where they were given."""
    weights = {}
    for text in texts:
        rule, _, weight = text.rpartition("=")
        if not rule or not re.fullmatch(r"-?\d+(\.\d+)?", weight.strip()):
            raise InputError(f"{option}: {text!r} is not a severity or category, = and a number.")
        weights[rule.strip()] = float(weight)
    return weights


def _path(text: str) -> list[str]:
    """The levels, without case, punctuation or a remark in brackets."""
    levels = (re.sub(r"\(.*\)|[\W_]", "", level) for level in text.lower().split("/"))
    return [level for level in levels if level]


def _applies(rule: list[str], path: list[str]) -> bool:
    remaining = iter(path)
    return all(level in remaining for level in rule)
