"""What a marked error costs."""

import math
import re
from collections.abc import Mapping, Sequence

from mtgauge.exceptions import InputError
from mtgauge.judgments import ErrorSpan, Judgment

_PUNCTUATION = "minor/punctuation"
DEFAULT_WEIGHTS = {
    "critical": 25,
    "major": 5,
    "minor": 1,
    _PUNCTUATION: 0.1,
    "non-translation": 25,
    "neutral/non-translation": 0,
    "neutral": 0,
    "undecided": 0,
    "hotw-test": 0,
    "source issue": 0,
    "creative reinterpretation": 0,
}


class Weights:
    """What each error costs: the defaults, changed by rules such as `{"minor/punctuation": 0}`.

    An error's path is its severity and then the levels of its category. A rule applies if it names
    some of them, in that order. A rule with a category beats one without; then the user's beat the
    defaults, and then a longer rule a shorter one. `factors` multiply the weights of categories.
    Only WMT makes light of punctuation; the MQM scoring model does not.
    """

    def __init__(
        self,
        changes: Mapping[str, float] | None = None,
        factors: Mapping[str, float] | None = None,
        *,
        is_wmt: bool = True,
    ) -> None:
        self.changes, self.factors = dict(changes or {}), dict(factors or {})
        self._defaults = {r: w for r, w in DEFAULT_WEIGHTS.items() if is_wmt or r != _PUNCTUATION}
        for rule, weight in (*self.changes.items(), *self.factors.items()):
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
            self._found[key] = self._look_up(*key) * self._factor(key[1])
        return self._found[key]

    def __str__(self) -> str:
        changes = ", ".join(f"{rule} {weight:g}" for rule, weight in self.changes.items())
        usual = "minor 1, major 5, critical and non-translation 25"
        usual += ", minor punctuation 0.1" * (_PUNCTUATION in self._defaults)
        factors = "".join(f"; {name} times {factor:g}" for name, factor in self.factors.items())
        return (f"{changes}, and otherwise {usual}" if changes else usual) + factors

    @property
    def unused(self) -> list[str]:
        """The user's rules that have applied to no error so far."""
        return [rule for rule in (*self.changes, *self.factors) if rule not in self._used]

    def penalty(self, row: Judgment) -> float:
        return math.fsum(map(self, row.errors or ()))

    def real_errors(self, row: Judgment) -> list[ErrorSpan]:
        """List the errors that weigh anything, unlike remarks, source faults and checks."""
        return [span for span in row.errors or () if self(span) > 0]

    def _factor(self, category: str) -> float:
        rules = [rule for rule in self.factors if _applies(_path(rule), _path(category))]
        self._used.update(rules)
        return self.factors[max(rules, key=lambda rule: len(_path(rule)))] if rules else 1

    def _look_up(self, severity: str, category: str) -> float:
        path = _path(f"{severity}/{category}")
        matches = [
            (_path(rule) != _path(severity), is_users, len(_path(rule)), rule, weight)
            for is_users, rules in enumerate([self._defaults, self.changes])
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
    """Split a label into its levels, without case, punctuation or a remark in brackets."""
    levels = (re.sub(r"\(.*\)|[\W_]", "", level) for level in text.lower().split("/"))
    return [level for level in levels if level]


def _applies(rule: list[str], path: list[str]) -> bool:
    remaining = iter(path)
    return all(level in remaining for level in rule)
