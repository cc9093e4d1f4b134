"""DataFrames in place of table files. For the time of one call, each has a name like a file's."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, Protocol, TypeVar

from mtgauge.corpus import is_frame
from mtgauge.exceptions import InputError

P = ParamSpec("P")
R = TypeVar("R")


class Frame(Protocol):
    """A DataFrame of pandas, or one that has `to_pandas`, as those of polars do."""

    @property
    def columns(self) -> Any: ...
    @property
    def dtypes(self) -> Any: ...


_frames: ContextVar[Mapping[str, Frame]] = ContextVar("frames")


def frame_named(path: str) -> Frame | None:
    return _frames.get({}).get(path)


def takes_frames(function: Callable[P, R]) -> Callable[P, R]:
    """Let a function that takes paths take DataFrames too: alone, in lists or in mappings."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> R:
        frames = dict(_frames.get({}))

        def named(value: Any) -> Any:
            if is_frame(value):
                name = next((name for name, own in frames.items() if own is value), None)
                name = name or (f"<DataFrame {len(frames) + 1}>" if frames else "<DataFrame>")
                frames[name] = value
                return name
            if isinstance(value, Mapping) and any(map(is_frame, value.values())):
                return {key: named(item) for key, item in value.items()}
            if isinstance(value, list | tuple) and any(map(is_frame, value)):
                return list(map(named, value))
            return value

        given = list(map(named, arguments)), {key: named(own) for key, own in options.items()}
        token = _frames.set(frames)
        try:
            return function(*given[0], **given[1])
        finally:
            _frames.reset(token)

    return call


def records_of(frame: Any, name: str) -> list[dict[str, Any]]:
    """Give a DataFrame's rows. An index that is not 0, 1, 2 and so on becomes a column."""
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else frame
    if any(frame.index.names) or frame.index.tolist() != list(range(len(frame))):
        # An index without a name gets the title that pandas gives it in a file.
        levels = [own or f"Unnamed: {n}" for n, own in enumerate(frame.index.names)]
        is_kept = set(levels) <= set(frame.columns)  # as by set_index(drop=False)
        frame = frame.rename_axis(levels).reset_index(drop=is_kept, allow_duplicates=True)
    titles = [
        " ".join(map(str, own)).strip() if isinstance(own, tuple) else str(own)
        for own in frame.columns
    ]
    if twice := [title for title in titles if titles.count(title) > 1]:
        raise InputError(f"{name} has two columns called {twice[0]!r}. Rename or drop one.")
    rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [dict(zip(titles, map(_plain, row), strict=True)) for row in rows]


def _plain(cell: Any) -> Any:
    """Undo what pandas does to a cell: beside a missing value, it turns the id 3 into 3.0."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") if cell == cell else None
    return list(cell) if isinstance(cell, tuple) else cell
