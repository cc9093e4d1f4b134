"""The weights of a log-linear model: a moses.ini, the lines of its [weight] section, or JSON."""

import json

from mtgauge.exceptions import InputError
from mtgauge.io.files import atomic_write, display_name
from mtgauge.io.lines import read_lines
from mtgauge.smt.features import Features, features_from_json, parse_weights
from mtgauge.smt.moses_ini import ini_weights

_FORMAT = 1


def read_weights(path: str, encoding: str | None = None) -> dict[str, list[float]]:
    """Read weights by feature from JSON, a moses.ini, or lines of `NAME= WEIGHT...`.

    Bare numbers, as Moses's `mert` writes them, come under the name "features".
    """
    lines, name = read_lines(path, encoding), display_name(path)
    stripped = enumerate(map(str.strip, lines), 1)
    content = [(number, line) for number, line in stripped if line and not line.startswith("#")]
    if content and content[0][1].startswith("{"):
        weights = _from_json("\n".join(lines), name)
    elif any(line.startswith("[") for _, line in content):
        weights = ini_weights(lines, name)
    else:
        weights = parse_weights(content, name)
    if not weights:
        raise InputError(f"{name} holds no weights. Write a line for each feature: NAME= WEIGHT.")
    return weights


def write_weights(path: str, weights: Features) -> None:
    """Write the weights as JSON, in which a feature may have any name."""
    text = json.dumps({"format": _FORMAT, "weights": weights}, indent=2)
    with atomic_write(path) as stream:
        stream.write(f"{text}\n".encode())


def _from_json(text: str, name: str) -> dict[str, list[float]]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON ({error}). Write the weights again.") from None
    if isinstance(content.get("weights"), dict):
        if (version := content.get("format", _FORMAT)) != _FORMAT:
            raise InputError(
                f"{name} is in format {version!r:.20}, and this mtgauge reads format {_FORMAT}. "
                "Upgrade mtgauge, or write the weights again."
            )
        content = content["weights"]
    try:
        return features_from_json(content)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
