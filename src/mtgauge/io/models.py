"""Trained models as versioned JSON, checked against the dataclasses that describe them."""

import json
import math
from dataclasses import asdict, fields, is_dataclass
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from mtgauge._version import __version__
from mtgauge.exceptions import InputError
from mtgauge.io.decoding import as_utf8
from mtgauge.io.files import atomic_write, open_bytes
from mtgauge.io.resources import digest

T = TypeVar("T")

FORMAT = 1
_MAKERS = {"learned": "meta fit", "confidence": "confidence train"}


class _MisshapenError(Exception):
    """With the path of the value that is missing, or of the wrong type."""


def write_model(path: str, kind: str, model: Any, validation: object) -> None:
    """`validation` is kept for people to read, and never read back."""
    content = {"format": FORMAT, "kind": kind, "version": __version__, "validation": validation}
    text = json.dumps(content | asdict(model), indent=1, allow_nan=False)
    with atomic_write(path) as stream:
        stream.write(f"{text}\n".encode())


def read_model(path: str, kind: str, shape: type[T]) -> T:
    remedy = f"Give a file that `mtgauge {_MAKERS[kind]}` wrote."
    with open_bytes(path) as stream, as_utf8(stream, path, None) as utf8:
        try:
            content = json.loads(utf8.read())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not whole JSON ({error}). {remedy}") from None
    if not isinstance(content, dict) or content.get("kind") != kind:
        raise InputError(f"{path} is no {kind} model. {remedy}")
    if content.get("format") != FORMAT:
        raise InputError(
            f"{path} is in format {content.get('format')!r:.20}, and this mtgauge reads format "
            f"{FORMAT}. Upgrade mtgauge, or train the model again."
        )
    try:
        model: T = _shaped(content, shape, "")
    except _MisshapenError as error:
        raise InputError(f"{path}: {error} is missing or not as it was written. {remedy}") from None
    return model


def model_hash(model: Any) -> str:
    """The same however the file was saved."""
    return digest([json.dumps(asdict(model), sort_keys=True).encode()])


def _shaped(value: Any, shape: Any, place: str) -> Any:
    origin, parts = get_origin(shape), get_args(shape)
    if origin is UnionType:  # with None
        return None if value is None else _shaped(value, parts[0], place)
    if is_dataclass(shape) and isinstance(shape, type) and isinstance(value, dict):
        types = get_type_hints(shape)
        names = [field.name for field in fields(shape)]
        return shape(*(_shaped(value.get(n), types[n], f"{place}.{n}") for n in names))
    if origin is tuple and isinstance(value, list):
        return tuple(_shaped(item, parts[0], f"{place}[{n}]") for n, item in enumerate(value))
    if origin is dict and isinstance(value, dict):
        return {key: _shaped(item, parts[1], f"{place}.{key}") for key, item in value.items()}
    if shape is float and type(value) in (int, float) and abs(value) < math.ldexp(1, 300):
        return float(value)
    if shape is not float and type(value) is shape:
        return value
    raise _MisshapenError(place.removeprefix(".")[:80])
