"""Trained models as versioned JSON, checked against the dataclasses that describe them."""

import json
import re
from dataclasses import asdict
from functools import partial
from typing import Any, TypeVar

from mtgauge._version import __version__
from mtgauge.exceptions import InputError
from mtgauge.io.decoding import decode
from mtgauge.io.files import atomic_write, open_bytes
from mtgauge.io.resources import digest

T = TypeVar("T")

FORMAT = 1
_MAKERS = {"learned": "meta fit", "confidence": "confidence train"}
_LARGEST_NUMBER = 2**300  # products of a few such numbers are still finite


def write_model(path: str, kind: str, model: Any, validation: object) -> None:
    """Write the dataclass `model`. `validation` is kept for people, and never read back."""
    content = {"format": FORMAT, "kind": kind, "version": __version__, "validation": validation}
    text = json.dumps(content | asdict(model), indent=1, allow_nan=False)
    with atomic_write(path) as stream:
        stream.write(f"{text}\n".encode())


def read_model(path: str, kind: str, shape: type[T]) -> T:
    """Read a model of this `kind` into the dataclass `shape`, whose types it must have."""
    import msgspec

    remedy = f"Give a file that `mtgauge {_MAKERS[kind]}` wrote."
    with open_bytes(path) as stream:
        text = decode(stream.read(), path)
    try:
        content = _parse(text)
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
        return msgspec.convert(content, shape)
    except msgspec.ValidationError as error:
        # msgspec says "Object missing required field `weight` - at `$.features[0]`".
        names = re.findall(r"(?:field `|at `\$\.)([^`]+)`", str(error))
        place = ".".join(reversed(names))
        raise InputError(f"{path}: {place} is missing or not as it was written. {remedy}") from None


def model_hash(model: Any) -> str:
    """Hash the model's values, so that the result is the same however the file was saved."""
    return digest([json.dumps(asdict(model), sort_keys=True).encode()])


def _parse(text: str) -> Any:
    """Parse JSON. A number that is too large, or NaN, stays text, which no numeric field takes."""

    def number(kind: type[float], digits: str) -> float | str:
        return kind(digits) if abs(float(digits)) < _LARGEST_NUMBER else digits

    integer, decimal = partial(number, int), partial(number, float)
    return json.loads(text, parse_int=integer, parse_float=decimal, parse_constant=str)
