"""A study: texts, scores and judgments, read from files in one way for the commands and Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.io.frames import Frame, takes_frames
from mtgauge.study.files import StudyFiles, parse_scale, parse_weights
from mtgauge.study.study import Study

__all__ = ["Study", "load"]

File: TypeAlias = str | os.PathLike[str] | Frame
NamedFiles: TypeAlias = File | Iterable[File] | Mapping[str, File]


@takes_frames
def load(systems: NamedFiles = (), references: NamedFiles = (), **options: Any) -> Study:
    """Read a study's files exactly as the commands do.

    `systems` and `references` are files, folders, or mappings from names to files. `systems` may
    instead be a study file such as "mtgauge.toml", whose values the other arguments replace.
    `options` are the study file's keys for reading, such as `source`, `test_set`, `language`,
    `scores`, `judgments`, `delimiter` and `lower_is_better`. A DataFrame may stand for any table.
    """
    files, listed = read_arguments(systems, references, options)
    if listed:
        from mtgauge.study.settings import the_listed_pair

        pair = the_listed_pair(listed, files.language)
        files = replace(files, **{key: value for key, value in pair.items() if key != "metrics"})
    return files.load()


def read_arguments(
    systems: NamedFiles, references: NamedFiles, options: Mapping[str, Any]
) -> tuple[StudyFiles, list[dict[str, Any]]]:
    """Check the arguments of `load`. Give the files, and the pairs that a study file lists."""
    from mtgauge.study import settings

    given = _as_settings({"systems": systems, "references": references, **options})
    given = {key: value for key, value in given.items() if value not in (None, [])}
    [path, *others] = given.get("systems", [""])
    listed = []
    if isinstance(path, str) and path.lower().endswith(".toml") and not others:
        del given["systems"]
        table = settings.read_settings(path)
        pairs = settings.wanted_listed(read_listed_pairs(table, path), given.get("language"))
        listed = [
            {k: v for k, v in settings.locate_paths(own, path).items() if k not in given}
            | {"language": own["language"]}
            for own in pairs
        ]
        given = _from_study_file(table, path) | given
    return StudyFiles(**settings.check_settings(given, "load()", StudyFiles)), listed


def read_listed_pairs(table: Mapping[str, Any], path: str) -> list[dict[str, Any]]:
    """Check a study file's [[pairs]]. Each has a language, and may have files and metrics."""
    from mtgauge.study import settings

    given = table.get("pairs", [])
    if not isinstance(given, list) or not all(isinstance(own, dict | str) for own in given):
        raise InputError(f"{path}: pairs is {given!r:.60}. Begin each pair with a line [[pairs]].")
    pairs: dict[str, dict[str, Any]] = {}
    for number, own in enumerate(given, 1):
        place = f"{path}, pair {number}"
        named = _as_settings({"language": own} if isinstance(own, str) else own)
        pair = settings.check_settings(named, place, StudyFiles, _PairMetrics)
        if pair.get("language") in (None, *pairs):
            raise InputError(f'{place}: give it a language of its own, as in language = "en-de".')
        pairs[pair["language"]] = pair
    return list(pairs.values())


class _PairMetrics:
    metrics: Sequence[str]


def _from_study_file(table: Mapping[str, Any], path: str) -> dict[str, Any]:
    """Take the keys at the top that name files or say how to read them, and the campaign."""
    from mtgauge.study import settings

    names = [each.name for each in fields(StudyFiles)]
    own = _as_settings({key: v for key, v in table.items() if settings.key_name(key) in names})
    found = settings.locate_paths(settings.check_settings(own, path, StudyFiles), path)
    match table:
        case {"campaign": {"file": str(file)}} if "judgments" not in found:
            campaign = settings.locate_paths({"judgments": [file]}, path)
            return found | (campaign if settings.has_answers(*campaign["judgments"]) else {})
    return found


def _as_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Take paths, numbers for names, and values that are written as on the command line."""
    from mtgauge.study.settings import entries, key_name

    def plain(value: Any) -> Any:
        if isinstance(value, os.PathLike) or type(value) is int:
            return str(value)
        if isinstance(value, Mapping):
            return entries(value)
        is_many = isinstance(value, Iterable) and not isinstance(value, str)
        return list(map(plain, value)) if is_many else value

    settings = {key_name(key): plain(value) for key, value in options.items()}
    settings |= {key: options[key] for key in ("words", "pass_at") & options.keys()}
    for key in ("systems", "references") & settings.keys():
        settings[key] = entries(settings[key])
    if scale := settings.get("scale"):
        settings["scale"] = parse_scale("-".join(map(str, entries(scale))))
    if "error_weights" in settings:
        settings["error_weights"] = parse_weights(
            list(map(str, entries(settings["error_weights"])))
        )
    return settings
