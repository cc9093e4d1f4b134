"""Named groups of numbers, as Moses writes both a candidate's features and their weights.

An error here is the cause and the remedy: the caller knows the place, and puts it first.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.phrases import format_count, join_names

Features: TypeAlias = Mapping[str, Sequence[float]]

UNNAMED = "features"  # the group of numbers that have no label
_LARGEST = 1e30  # so that no product of features and weights can overflow


@dataclass(frozen=True)
class Layout:
    """How many numbers each group has, in the order in which they make up a vector."""

    sizes: Mapping[str, int]

    @classmethod
    def of(cls, features: Features) -> Self:
        return cls({name: len(values) for name, values in features.items()})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and list(self.sizes.items()) == list(other.sizes.items())

    def __str__(self) -> str:
        return join_names(f"{name} ({size})" for name, size in self.sizes.items()) or "none"

    @property
    def width(self) -> int:
        return sum(self.sizes.values())

    @property
    def names(self) -> list[str]:
        """The group of each place in a vector."""
        return [name for name, size in self.sizes.items() for _ in range(size)]

    def row(self, features: Features) -> list[float]:
        row: list[float] = []
        for name, size in self.sizes.items():
            if len(values := features.get(name, ())) != size:
                raise _varying(name, len(values), size)
            row += values
        if len(features) != len(self.sizes):
            extra = next(name for name in features if name not in self.sizes)
            raise _varying(extra, len(features[extra]), 0)
        return row

    def grouped(self, vector: Sequence[float]) -> dict[str, list[float]]:
        groups: dict[str, list[float]] = {name: [] for name in self.sizes}
        for name, value in zip(self.names, vector, strict=True):
            groups[name].append(value)
        return groups


def parse_features(text: str) -> dict[str, list[float]]:
    """Parse `LM0= -9.2 TM0= -1 -2`, the older `lm: -9.2 tm: -1 -2`, or `LM=-9.2 TM=-1`."""
    groups: dict[str, list[float]] = {}
    name, values = UNNAMED, None
    for token in text.replace("=", "= ").split():
        if token[-1] in "=:":
            name = token[:-1]
            values = groups.setdefault(name, [])  # the old format repeats a label
        elif values is None:
            values = groups[name] = [as_number(token, name)]
        else:
            values.append(as_number(token, name))
    return _complete(groups)


def features_from_json(value: Any) -> dict[str, list[float]]:
    """Check features that are given as a mapping to numbers or lists, or as a bare list."""
    if _is_list(value):
        value = {UNNAMED: value} if len(value) else {}
    groups = value or {}
    if not isinstance(groups, Mapping):
        raise InputError('the features are no object. Write them as {"lm": -9.2, "tm": [-1, -2]}.')
    lists = {name: v if _is_list(v) else [v] for name, v in groups.items()}
    return _complete({name: [as_number(v, name) for v in items] for name, items in lists.items()})


def as_number(value: Any, what: str) -> float:
    try:
        number = float(value)
        if -_LARGEST <= number <= _LARGEST and value is not True and value is not False:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"{what} has the value {str(value).strip()[:40]!r}. Give a finite number, with a point for "
        f"decimals and within ±{_LARGEST:g}."
    )


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _complete(groups: dict[str, list[float]]) -> dict[str, list[float]]:
    for name, values in groups.items():
        if not (name and values):
            raise InputError(f"the label {name!r} lacks its name or its value. Write NAME= NUMBER.")
    return groups


def _varying(name: str, here: int, first: int) -> InputError:
    return InputError(
        f"the feature {name} has {format_count(here, 'value')}, but the first candidate has "
        f"{first}. Give every candidate the same features, with 0 for one that does not apply."
    )


def parse_weights(lines: Iterable[tuple[int, str]], name: str) -> dict[str, list[float]]:
    weights: dict[str, list[float]] = {}
    for number, line in lines:
        try:
            found = parse_features(line)
            if twice := found.keys() & weights.keys():
                raise InputError(
                    f"{min(twice)} has its weights already. Give them once, on one line."
                )
        except InputError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
        weights |= found
    return weights


def weight_lines(weights: Features) -> list[str]:
    return [f"{name}= {' '.join(map(repr, values))}" for name, values in weights.items()]
