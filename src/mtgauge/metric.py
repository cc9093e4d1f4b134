"""What a metric is: statistics for each segment, and a reduction of their sums to a score."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import Field, dataclass, field, fields
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import counted, listed, suggestion
from mtgauge.scores import Array, Mean
from mtgauge.spec import format_spec, format_value

T = TypeVar("T")


def option(
    default: T,
    help: str,
    *,
    choices: Sequence[object] | None = None,
    between: tuple[float, float] | None = None,
) -> T:
    """A metric's field, with its help and the values that it may take (limits included)."""
    return field(default=default, metadata={"help": help, "choices": choices, "between": between})


class Host:
    """What runs a metric, as the metric sees it. This one serves a metric that is called directly.

    `device`, `batch_tokens` and `cache` are as in `Execution`.
    """

    MOST_NAMED: ClassVar[int] = 100  # segments in one message

    device: str = "auto"
    batch_tokens: int | None = None
    cache: str | bool = True

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        """Make a costly call, perhaps on another machine."""
        return function(*arguments)

    def flag(
        self, problem: str, hypotheses: Sequence[str], positions: Sequence[int], *, refuse: bool
    ) -> None:
        """Warn of these segments, or `refuse` them. `problem` holds "{segments}" to name them."""
        message = self.describe(problem, "the output", positions, len(positions))
        if refuse:
            raise InputError(message)
        warn(message)

    @classmethod
    def describe(cls, problem: str, whose: str, first: Sequence[int], count: int) -> str:
        numbers: list[object] = [position + 1 for position in first[: cls.MOST_NAMED]]
        if count > len(numbers):
            numbers.append(f"{count - len(numbers):,} more")
        named = f"{'segment' if count == 1 else 'segments'} {listed(numbers, most=len(numbers))}"
        return problem.replace("{segments}", f"{counted(count, 'segment')} of {whose} ({named})")


_NO_HOST = Host()
current_host: ContextVar[Host] = ContextVar("host", default=_NO_HOST)


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    """A frozen dataclass whose fields are its options; its spec and help derive from them.

    A subclass sets `name` and implements `statistics`, and `reduce` too unless it averages. The
    first line of its docstring is its summary. A field with `repr=False` is no option: it holds
    what `fit` has learned.
    """

    name: ClassVar[str]
    range: ClassVar[tuple[float, float]] = (0, 100)
    higher_is_better: ClassVar[bool] = True
    needs: ClassVar[tuple[str, ...]] = ("reference",)  # and or "source"
    extra: ClassVar[str | None] = None
    citation: ClassVar[str] = ""
    checked_against: ClassVar[str] = "nothing"
    releases_gil: ClassVar[bool] = False  # whether threads make `statistics` faster
    looks_back: ClassVar[bool] = False  # whether `settled` is to be called
    default_model: ClassVar[Mapping[str, str] | None] = None  # if it runs one: name, size, licence

    def __post_init__(self) -> None:
        for declared in self.options():
            self._check_option(declared, getattr(self, declared.name))

    @classmethod
    def options(cls) -> list[Field[Any]]:
        return [declared for declared in fields(cls) if declared.repr]

    def __str__(self) -> str:
        """The spec with every option, which `get_metric` reads back."""
        return format_spec(self.name, {o.name: getattr(self, o.name) for o in self.options()})

    def inputs(self) -> tuple[str, ...]:
        """`needs`, for a metric whose options can change them."""
        return self.needs

    def fit(self, corpus: Corpus) -> Self:
        """The metric with all settled that depends on the whole corpus, which is then sharded."""
        return self

    def facts(self) -> Mapping[str, object]:
        """What else the score depends on, such as a model's hash, for the signature."""
        return {}

    @abstractmethod
    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        """An array [segment, k] whose rows add up. A metric that averages emits `[value, 1]`."""

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        """`statistics` for several systems. Override it where they can share work."""
        return [self.statistics(hypotheses, corpus) for hypotheses in outputs]

    def settled(self, rows: Sequence[Array]) -> Self:
        """The metric with all settled that depends on the statistics of all the systems."""
        return self

    def reduce(self, totals: Array) -> Array:
        """The scores [...] of summed statistics [..., k]."""
        return Mean().reduce(totals)

    def segment_scores(self, statistics: Array) -> Array:
        """The scores of single rows, for a metric that scores segments in a way of their own."""
        return self.reduce(statistics)

    def remark(self, totals: Array) -> str | None:
        """Why a corpus score is not what it seems, if so."""
        return None

    def details(self, totals: Array) -> Mapping[str, float | list[float]]:
        """The figures behind a corpus score, by name. A list has one for each n-gram order."""
        return {}

    def pairwise(self, candidates: Sequence[str], source: str | None = None) -> Array:
        """Segment scores [hypothesis, reference] of the candidates against each other."""
        return self.matrix(candidates, candidates, source)

    def matrix(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        """Segment scores [hypothesis, reference]. Override it where the pairs can share work."""
        count = len(hypotheses)
        sources = None if source is None else [source] * count
        matrix = np.empty((count, len(references)))
        for column, reference in enumerate(references):
            rows = self.statistics(hypotheses, Corpus([reference] * count, sources=sources))
            matrix[:, column] = self.segment_scores(rows)
        return matrix

    def _check_option(self, declared: Field[Any], value: Any) -> None:
        setting = f"{self.name}:{declared.name}={format_value(value)}"
        choices = declared.metadata.get("choices")
        if choices and value not in choices:
            remedy = suggestion(format_value(value), map(format_value, choices))
            raise InputError(f"{setting} is not possible. {remedy}")
        if (limits := declared.metadata.get("between")) and value is not None:
            low, high = limits
            if not (math.isfinite(value) and low <= value <= high):
                span = f"{low:g} or more" if math.isinf(high) else f"from {low:g} to {high:g}"
                raise InputError(f"{setting} is out of range. Give a number {span}.")
