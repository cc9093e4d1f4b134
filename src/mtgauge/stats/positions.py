"""Labels as positions, by which arrays are grouped and indexed."""

from collections.abc import Iterable
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Positions: TypeAlias = NDArray[np.intp]


def number_labels(labels: Iterable[T]) -> tuple[list[T], Positions]:
    """The distinct labels in order of appearance, and each label's position among them."""
    numbers: dict[T, int] = {}
    places = np.fromiter((numbers.setdefault(label, len(numbers)) for label in labels), np.intp)
    return list(numbers), places
