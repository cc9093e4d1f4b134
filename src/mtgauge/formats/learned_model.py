"""The file of a learned metric, and beside it the weights of its head, if it has one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mtgauge.exceptions import InputError, import_extra
from mtgauge.formats.files import atomic_write, open_bytes
from mtgauge.formats.model_files import read_model, write_model
from mtgauge.formats.resources import digest, remembered
from mtgauge.scores import Array

KIND = "learned"


@dataclass(frozen=True)
class Feature:
    """A metric's segment score. One from `outside` is the column `name` of a table of scores."""

    name: str
    signature: str
    outside: bool
    weight: float


@dataclass(frozen=True)
class Head:
    """A network on an `encoder`'s vectors of the output and of the `inputs`.

    `file` holds its weights, in the model's folder, and `hash` is that file's.
    """

    encoder: str
    inputs: tuple[str, ...]
    file: str
    hash: str


@dataclass(frozen=True)
class LearnedModel:
    """The score is the intercept, plus the weighted features, plus what the head gives."""

    language: str | None
    intercept: float
    features: tuple[Feature, ...]
    head: Head | None


@remembered
def read_learned(path: str) -> LearnedModel:
    return read_model(path, KIND, LearnedModel)


def write_learned(path: str, model: LearnedModel, validation: object) -> None:
    write_model(path, KIND, model, validation)


def write_head(
    path: str, encoder: str, inputs: tuple[str, ...], weights: Mapping[str, Array]
) -> Head:
    """`path` is the model's."""
    content = import_extra("safetensors.numpy", "neural", "A model's head").save(dict(weights))
    file = Path(path).with_name(f"{Path(path).name.removesuffix('.json')}.safetensors")
    with atomic_write(str(file)) as stream:
        stream.write(content)
    return Head(encoder, inputs, file.name, digest([content]))


def read_head(path: str, head: Head) -> dict[str, Array]:
    safetensors = import_extra("safetensors.numpy", "neural", f"The model {path}")
    file = Path(path).expanduser().parent / Path(head.file).name
    if not file.is_file():
        raise InputError(f"{path} needs the weights of its head. Put {file.name} beside it.")
    with open_bytes(str(file)) as stream:
        content = stream.read()
    if digest([content]) != head.hash:
        raise InputError(f"{file} is damaged, or belongs to another model. Copy both files again.")
    return dict(safetensors.load(content))
