"""What a metric is: statistics for each segment, and a reduction of their sums to a score."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import Field, dataclass, field, fields
from numbers import Real
from types import NoneType, UnionType
from typing import Any, ClassVar, Self, TypeVar, get_args, get_origin

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.judgments import Judgment
from mtgauge.phrases import format_count, join_names, suggestion
from mtgauge.scores import Array, Mean
from mtgauge.spec import format_spec, format_value
from mtgauge.text.language import LanguagePair
from mtgauge.usage import Usage

T = TypeVar("T")

_TYPE_NAMES = {bool: "True or False", int: "a whole number", float: "a number", str: "a string"}


def option(
    default: T,
    help: str,
    *,
    choices: Sequence[object] | None = None,
    between: tuple[float, float] | None = None,
) -> T:
    """Declare a field of a metric, with its help and the values that it may take.

    `choices` lists the values, and `between` gives the lowest and the highest.
    """
    return field(default=default, metadata={"help": help, "choices": choices, "between": between})


class Host:
    """What runs a metric, as the metric sees it. This one serves a metric that is called directly.

    Its attributes are as in `Execution`.
    """

    MOST_NAMED: ClassVar[int] = 100  # segments in one message

    device: str = "auto"
    batch_tokens: int | None = None
    cache: str | bool = True
    concurrency: int = 16
    max_requests: int | None = None
    usage: Usage = Usage()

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
        named = (
            f"{'segment' if count == 1 else 'segments'} {join_names(numbers, most=len(numbers))}"
        )
        return problem.replace(
            "{segments}", f"{format_count(count, 'segment')} of {whose} ({named})"
        )


_NO_HOST = Host()
current_host: ContextVar[Host] = ContextVar("host", default=_NO_HOST)


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    """The base of every metric: a frozen dataclass whose fields are the metric's options.

    A subclass sets `name` and implements `statistics`, and `reduce` too unless it averages. All
    else is optional. The first line of its docstring is its summary. A field with `repr=False` is
    no option: it holds what `fit` has learned.

    A run calls `fit`, and the other methods on its result. It gives them the corpus in parts of any
    size, perhaps in another process. Bad input is answered with an `InputError`.

    name: what a spec calls it.
    range: the lowest and highest possible score. Confidence intervals end there.
    higher_is_better: false for an error rate.
    needs: "reference", "source", both or neither. A run without them is refused.
    releases_gil: whether several threads may call it at once, and gain by that.
    costly: true if it runs a model or asks a server. It then runs once the texts are checked,
        with a progress bar of its own. `mtgauge.map_batches` gives it batches and the cache.
    extra, citation, checked_against: for `mtgauge metrics` to show. They are its package's extra
        that it needs, its paper, and the program whose scores it is known to give.
    """

    name: ClassVar[str]
    range: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    higher_is_better: ClassVar[bool] = True
    needs: ClassVar[tuple[str, ...]] = ("reference",)
    releases_gil: ClassVar[bool] = False
    costly: ClassVar[bool] = False
    extra: ClassVar[str | None] = None
    citation: ClassVar[str] = ""
    checked_against: ClassVar[str] = "nothing"

    def __post_init__(self) -> None:
        """Check each option's value. A subclass that checks more calls this first."""
        for declared in options_of(self):
            value = getattr(self, declared.name)
            if value is not declared.default:
                object.__setattr__(self, declared.name, self._convert_option(declared, value))
            self._check_option(declared, getattr(self, declared.name))

    def __str__(self) -> str:
        """The spec with every option, which `get_metric` reads back."""
        if "_spec" not in vars(self):  # writing it takes longer than scoring a sentence
            options = {o.name: getattr(self, o.name) for o in options_of(self)}
            vars(self)["_spec"] = format_spec(self.name, options)
        return str(vars(self)["_spec"])

    def inputs(self) -> tuple[str, ...]:
        """Say which texts the metric reads with these options. By default, those of `needs`."""
        return self.needs

    def fit(self, corpus: Corpus) -> Self:
        """Return a copy that has made each choice that depends on the whole corpus or language.

        The copy may be fitted again: MBR fits it to each segment's pool.
        """
        return self

    def facts(self) -> Mapping[str, object]:
        """Give what else the score depends on, such as a model's hash, for the signature."""
        return {}

    @abstractmethod
    def statistics(self, hypotheses: Sequence[str], corpus: Corpus) -> Array:
        """Compute an array [segment, k] whose rows add up. To average, emit `[value, 1]`.

        A row depends on its own segment alone, and k is the same in every call.
        """

    def joint_statistics(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> list[Array]:
        """Compute `statistics` for several systems. Override it where they can share work."""
        return [self.statistics(hypotheses, corpus) for hypotheses in outputs]

    def reduce(self, totals: Array) -> Array:
        """Turn summed statistics [..., k] into scores [...], with any number of leading axes."""
        return Mean().reduce(totals)

    def segment_scores(self, statistics: Array) -> Array:
        """Score single rows. Override it where a segment is not scored as `reduce` would."""
        return self.reduce(statistics)

    def pairwise(
        self, hypotheses: Sequence[str], references: Sequence[str], source: str | None = None
    ) -> Array:
        """Score each translation of one source against each reference, as MBR needs.

        The result is an array [hypothesis, reference], and either side may be empty. Override it
        where the pairs can share work.
        """
        count = len(hypotheses)
        sources = None if source is None else [source] * count
        matrix = np.empty((count, len(references)))
        for column, reference in enumerate(references if count else ()):
            rows = self.statistics(hypotheses, Corpus([reference] * count, sources=sources))
            matrix[:, column] = self.segment_scores(rows)
        return matrix

    def annotate(self, systems: Mapping[str, Sequence[str]], corpus: Corpus) -> Iterable[Judgment]:
        """Give a judgment of each output with its errors marked, if the metric can find errors.

        A judgment's segment counts from 1 in this `corpus`, and its rater is the model's name. The
        run adds the texts, and marks the rater as a model. An output that fails is left out.
        """
        raise InputError(
            f"{self.name} only scores, and marks no errors. Use judge:model=NAME or xcomet."
        )

    def details(self, totals: Array) -> Mapping[str, float | list[float]]:
        """Name the figures behind the score of totals [k]. A list has one for each n-gram order."""
        return {}

    def remark(self, totals: Array) -> str | None:
        """Say why the score of totals [k] misleads, if so. It ends a warning: "For SYSTEM, ..."."""
        return None

    def _runs_model(self) -> bool:
        return self.costly

    def _asks_server(self) -> bool:
        return False

    def _learns_from_texts(self, language: LanguagePair | None) -> bool:
        # Nothing is known of what a plug-in's `fit` does.
        return looks_back(self) or not type(self).fit.__module__.startswith("mtgauge.")

    def _count_requests(self, outputs: Sequence[Sequence[str]], corpus: Corpus) -> None:
        return None

    def _finalize(self, totals: Array, rows: Array) -> Self:
        return self

    def _convert_option(self, declared: Field[Any], value: object) -> object:
        try:
            return _as_type(value, declared.type)
        except TypeError as wanted:
            remedy = f"Give {wanted}."
        if declared.name == "tokenize" and callable(value):
            remedy = 'Apply your tokeniser to the texts, join with spaces, and set tokenize="none".'
        raise InputError(f"{self.name}: {declared.name} cannot be {value!r:.60}. {remedy}")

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


def _as_type(value: Any, kind: Any) -> object:
    """Convert `value` to an option's type, or raise a TypeError that names what is wanted.

    Types that a spec cannot spell, which a plug-in may declare, are not checked.
    """
    parts = get_args(kind)
    if get_origin(kind) is UnionType and parts[1:] == (NoneType,):
        return None if value is None else _as_type(value, parts[0])
    if get_origin(kind) is tuple and parts[1:] == (...,):
        if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
            raise TypeError("a list")
        return tuple(_as_type(item, parts[0]) for item in value)
    if kind is Metric and not isinstance(value, str | Metric):
        raise TypeError("metrics or their specs")
    if kind not in _TYPE_NAMES:
        return value
    if kind is str and isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if kind is not str and isinstance(value, Real | np.bool_):
        if kind is float:
            return value
        if math.isfinite(value) and kind(value) == value:  # as are 2.0 and 2, or 1 and True
            return kind(value)
    raise TypeError(_TYPE_NAMES[kind])


# What follows is for mtgauge's own use, and no part of the public contract.


def options_of(metric: Metric | type[Metric]) -> list[Field[Any]]:
    return [declared for declared in fields(metric) if declared.repr]


def runs_model(metric: Metric) -> bool:
    """Whether the metric runs a neural model, here or on a server.

    If so, it gets a pass of its own in small shards, and uses a cluster through its `Host`.
    """
    return metric._runs_model()


def asks_server(metric: Metric) -> bool:
    """Whether the fitted metric may cost money, so that it must run only as it was asked to."""
    return metric._asks_server()


def learns_from_texts(metric: Metric, language: LanguagePair | None) -> bool:
    """Whether `fit` takes more from a corpus in this language than its script and its columns."""
    return metric._learns_from_texts(language)


def count_requests(metric: Metric, outputs: Sequence[Sequence[str]], corpus: Corpus) -> None:
    """Add to its host's usage what the metric, not yet fitted, would ask of a server."""
    metric._count_requests(outputs, corpus)


def check_annotates(metric: Metric) -> None:
    """Refuse a metric that marks no errors, before any work is done."""
    if type(metric).annotate is Metric.annotate:
        metric.annotate({}, Corpus())


def is_overlap(reduction: object) -> bool:
    """Whether it is one of our metrics that only set an output's wording against a reference's."""
    return (
        isinstance(reduction, Metric)
        and type(reduction).__module__.startswith("mtgauge.metrics.")
        and reduction.name != "learned"
        and "reference" in reduction.inputs()
        and not runs_model(reduction)
    )


def is_reusable(metric: Metric) -> bool:
    """Whether it is one of our kernels, which keep nothing but their options between runs."""
    return metric.releases_gil and type(metric).__module__.startswith("mtgauge.")


def looks_back(metric: Metric) -> bool:
    """Whether its scores wait for `finalize`."""
    return type(metric)._finalize is not Metric._finalize


def finalize(metric: Metric, totals: Array, rows: Array) -> Metric:
    """Return the metric with every choice made that depends on all the systems' statistics.

    `totals` are [system, k], and `rows` those of all systems. A choice that is made stays so.
    """
    return metric._finalize(totals, rows)
