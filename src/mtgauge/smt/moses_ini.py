"""Moses's configuration file, as far as a compact phrase-based decoder goes."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import atomic_write, display_name
from mtgauge.io.lines import read_lines
from mtgauge.phrases import format_count, join_names
from mtgauge.smt.features import Features, Layout, parse_weights, weight_lines

TABLE, LANGUAGE_MODEL, REORDERING = "PhraseDictionaryMemory", "KENLM", "LexicalReordering"
DISTORTION, WORDS, PHRASES = "Distortion", "WordPenalty", "PhrasePenalty"
UNKNOWN_WORDS = "UnknownWordPenalty"

_Lines: TypeAlias = list[tuple[int, str]]

# The values that each argument may have, as a pattern.
_COMMON = {"name": r"[^=]+", "tuneable": "true|false", "num-features": "1"}
_FACTORS = {"path": ".+", "input-factor": "0", "output-factor": "0"}
_ARGUMENTS: Mapping[str, Mapping[str, str]] = {
    TABLE: {**_FACTORS, "num-features": "[1-9][0-9]?", "table-limit": "[0-9]{1,9}"},
    LANGUAGE_MODEL: {
        "path": ".+",
        "factor": "0",
        "order": "[0-9]{1,3}",
        "lazyken": "0|1|true|false",
    },
    REORDERING: {
        **_FACTORS,
        "num-features": "6",
        "type": "(wbe-|phrase-)?msd-bidirectional-fe(-allff)?",
    },
    **{kind: {} for kind in (DISTORTION, WORDS, PHRASES, UNKNOWN_WORDS)},
}
_REQUIRED = {
    TABLE: ("path", "num-features"),
    LANGUAGE_MODEL: ("path",),
    REORDERING: ("path", "type"),
}

_YES = "|yes|true|1"  # a section with no value is a switch
# A pattern for each section's lines, joined by spaces, and the same in words.
_SECTIONS = {
    "distortion-limit": ("-?[0-9]{1,9}", "a whole number, or -1 for none"),
    "early-distortion-cost": (f"{_YES}|no|false|0", "yes or no"),
    "stack": ("[1-9][0-9]{0,6}", "a whole number from 1 to 9999999"),
    "beam-threshold": (
        r"[01]|0?\.[0-9]+|1\.0+|[1-9](\.[0-9]+)?e-0*[1-9][0-9]?",
        "a number from 0 to 1",
    ),
    "max-phrase-length": ("[1-9][0-9]{0,8}", "a whole number from 1"),
    "input-factors": ("0", "0, as there are no factors here"),
    "mapping": ("(0 )?T 0", "0 T 0, for a single phrase table"),
    "search-algorithm": ("0", "0, for the normal stack search"),
    "inputtype": ("0", "0, for plain text"),
    "n-best-list": (r"\S+ [0-9]{1,9}( distinct)?", "a file, a number and perhaps distinct"),
    "include-segmentation-in-n-best": (_YES, "yes, as the segmentation is always given"),
    "threads": ("[0-9]+|all", "a number"),
    "verbose": ("[0-9]", "a number"),
}
_WITHOUT_EFFECT = {
    "n-best-list": "Use --nbest N, and -o for the file.",
    "threads": "Use --workers.",
    "verbose": "",
}


class Feature(NamedTuple):
    """A line under [feature]. Its `path` leads to the file from the current folder."""

    kind: str
    name: str
    arguments: Mapping[str, str] = {}

    @property
    def size(self) -> int:
        return 6 if self.kind == REORDERING else int(self.arguments.get("num-features", 1))

    @property
    def is_tuneable(self) -> bool:
        usual = "false" if self.kind == UNKNOWN_WORDS else "true"
        return self.arguments.get("tuneable", usual) == "true"


@dataclass(frozen=True)
class Configuration:
    """What a moses.ini holds. `settings` has the text of each other section."""

    features: Sequence[Feature]
    weights: Features
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def layout(self) -> Layout:
        return Layout({feature.name: feature.size for feature in self.features})

    def of_kind(self, kind: str) -> list[Feature]:
        return [feature for feature in self.features if feature.kind == kind]

    def is_on(self, switch: str) -> bool:
        return bool(re.fullmatch(_YES, self.settings.get(switch, "no"), re.IGNORECASE))


def read_ini(path: str, encoding: str | None = None) -> Configuration:
    """Read a moses.ini. A relative path in it starts at its folder, or else at the current one."""
    name = display_name(path)
    sections = _sections(read_lines(path, encoding), name)
    settings = {
        title: _setting(title, lines, name)
        for title, lines in sections.items()
        if title not in ("feature", "weight")
    }
    features: list[Feature] = []
    for number, line in sections.get("feature", [])[1:]:
        place = f"{name}, line {number}"
        features.append(_locate_file(_feature(line, features, place), Path(path).parent, place))
    if not any(feature.kind == TABLE for feature in features):
        raise InputError(f"{name} has no phrase table. Name a {TABLE} under [feature].")
    return Configuration(
        features, _weights(features, sections.get("weight", [])[1:], name), settings
    )


def ini_weights(lines: Sequence[str], name: str) -> dict[str, list[float]]:
    """Read only the weights of a moses.ini, even if it has features that we do not support."""
    sections = _sections(lines, name)
    if not (written := sections.get("weight", [])[1:]):
        raise InputError(f"{name} has nothing under [weight]. Write NAME= WEIGHT there.")
    weights = parse_weights(written, name)
    for _, line in sections.get("feature", []):
        if line.split()[0] == UNKNOWN_WORDS:  # its weight goes without saying
            named = re.search(r"\sname=(\S+)", line)
            weights.setdefault(named[1] if named else f"{UNKNOWN_WORDS}0", [1.0])
    return weights


def ini_text(configuration: Configuration, folder: Path) -> str:
    """The content of a moses.ini that is to lie in `folder`."""
    sections = {title: value.split() for title, value in configuration.settings.items()}
    if "mapping" in sections:
        sections["mapping"] = [configuration.settings["mapping"]]
    sections["feature"] = [_feature_line(feature, folder) for feature in configuration.features]
    sections["weight"] = weight_lines(configuration.weights)
    return "\n".join("\n".join([f"[{title}]", *lines, ""]) for title, lines in sections.items())


def write_ini(path: str, configuration: Configuration) -> None:
    text = ini_text(configuration, Path(path).parent)
    with atomic_write(path) as stream:
        stream.write(text.encode(errors="surrogateescape"))


def _feature_line(feature: Feature, folder: Path) -> str:
    arguments = {"name": feature.name, **feature.arguments}
    if "path" in arguments:
        file = Path(arguments["path"])
        arguments["path"] = os.path.relpath(file.parent.resolve() / file.name, folder.resolve())
        if len(arguments["path"].split()) > 1:
            raise InputError(
                f"From {folder} the path to a model is {arguments['path']!r}, but a moses.ini "
                "cannot hold a space. Put it in the models' folder."
            )
    return " ".join([feature.kind, *(f"{key}={value}" for key, value in arguments.items())])


def _sections(lines: Iterable[str], name: str) -> dict[str, _Lines]:
    """The numbered lines of each section, its heading first."""
    sections: dict[str, _Lines] = {}
    current = None
    for number, written in enumerate(lines, 1):
        line = " ".join(re.sub(r"(^|\s)#.*", "", written).split())
        if line.startswith("[") and line.endswith("]"):
            current = sections.setdefault(line[1:-1].strip(), [(number, line)])
        elif line and current is None:
            raise InputError(
                f"{name}, line {number}: {line[:40]!r} stands before any [section]. Check that "
                "this is a moses.ini."
            )
        elif line and current is not None:
            current.append((number, line))
    return sections


def _setting(title: str, lines: _Lines, name: str) -> str:
    place, value = f"{name}, line {lines[0][0]}", " ".join(line for _, line in lines[1:])
    if title not in _SECTIONS:
        raise InputError(
            f"{place}: [{title}] is not supported. Remove it. The sections are feature, weight, "
            f"{join_names(_SECTIONS, most=20)}."
        )
    pattern, wanted = _SECTIONS[title]
    if not re.fullmatch(pattern, value, re.IGNORECASE):
        raise InputError(f"{place}: [{title}] cannot be {value[:40]!r}. Give {wanted}.")
    if title in _WITHOUT_EFFECT:
        warn(f"{place}: [{title}] has no effect here. {_WITHOUT_EFFECT[title]}".rstrip())
    return value


def _feature(line: str, earlier: Sequence[Feature], place: str) -> Feature:
    kind, *words = line.split()
    if kind not in _ARGUMENTS:
        raise InputError(
            f"{place}: the feature {kind} is not supported. Use only {join_names(_ARGUMENTS)}."
        )
    patterns = {**_COMMON, **_ARGUMENTS[kind]}
    arguments: dict[str, Any] = {}
    for word in words:
        key, _, value = word.partition("=")
        if key in arguments:
            raise InputError(f"{place}: {key} is given twice. Keep one.")
        if not re.fullmatch(patterns.get(key, "(?!)"), value):
            remedy = f"It must match {patterns[key]}." if key in patterns else "Remove it."
            raise InputError(f"{place}: {word} is not supported for {kind}. {remedy}")
        arguments[key] = value
    if lacking := [key for key in _REQUIRED.get(kind, ()) if key not in arguments]:
        raise InputError(f"{place}: {kind} lacks {lacking[0]}. Add {lacking[0]}=VALUE.")
    before = Counter(feature.kind for feature in earlier)[kind]
    if before and kind != LANGUAGE_MODEL:
        raise InputError(f"{place}: a second {kind} is not supported. Keep one.")
    name = arguments.pop("name", f"{kind}{before}")
    if any(feature.name == name for feature in earlier):
        raise InputError(f"{place}: two features are named {name}. Give each its own name.")
    return Feature(kind, name, arguments)


def _locate_file(feature: Feature, folder: Path, place: str) -> Feature:
    if (written := feature.arguments.get("path")) is None:
        return feature
    # Moses's own scripts name a compressed table without its ending.
    for file in (
        base / f"{written}{ending}" for base in (folder, Path()) for ending in ("", ".gz")
    ):
        if os.path.isfile(file):  # noqa: PTH113, as Path's own raises for an overlong name
            return feature._replace(arguments={**feature.arguments, "path": str(file)})
    raise InputError(f"{place}: there is no file {folder / written}. Correct the path.")


def _weights(features: Sequence[Feature], lines: _Lines, name: str) -> Features:
    sizes = {feature.name: feature.size for feature in features}
    weights = parse_weights(lines, name)
    for number, line in lines:
        for label, values in parse_weights([(number, line)], name).items():
            if len(values) != sizes.get(label):
                has = (
                    format_count(sizes[label], "value")
                    if label in sizes
                    else "no line under [feature]"
                )
                raise InputError(
                    f"{name}, line {number}: {label} has {format_count(len(values), 'weight')} but "
                    f"{has}. Give weights for {Layout(sizes)}."
                )
    for feature in features:
        if feature.name not in weights and feature.kind != UNKNOWN_WORDS:
            raise InputError(f"{name}: {feature.name} has no weight. Add it under [weight].")
    return {feature.name: weights.get(feature.name, [1.0]) for feature in features}
