"""All that a user's program may rely on. Run this file to add what is new to `surface.txt`."""

import dataclasses
import inspect
import json
import shlex
import sys
import tempfile
import typing
from contextlib import chdir
from functools import cached_property
from importlib import import_module
from pathlib import Path

import click
from click.testing import CliRunner

sys.path.insert(0, str(Path(__file__).parents[1]))

from mtgauge.campaign.design import Design
from mtgauge.campaign.server import routes
from mtgauge.cli import cli, study_file
from mtgauge.metric import options_of
from mtgauge.registry import BUILT_IN, metric_class
from support import EXAMPLE, ROOT, all_commands, lines

RECORD = Path(__file__).with_name("surface.txt")
MODULES = [
    *("", ".human", ".campaign", ".meta", ".confidence", ".suites", ".tuning", ".smt"),
    *(".compat.sacrebleu", ".integrations"),
]

_ONE = "invented/systems/forgetful.txt -r invented/reference.txt"
_ALL = "invented/systems -r invented/reference.txt -s invented/source.txt -l de-en"
_RATED = f"{_ALL} --human judgments/ratings.csv --criterion adequacy"
_EDITED = "invented/systems/word-for-word.txt --post-edit invented/reference.txt"
RUNS = {
    "score": f"{_ONE} --segments --by domain --documents documents.tsv",
    "compare": f"{_ALL} --by domain --documents documents.tsv",
    "leaderboard": "-t formats/engines.csv --baseline Alpha",
    "metrics": "bleu",
    "extract": "formats/post-edited.xlf",
    "align": f"{_ONE} --segment 1",
    "errors": _ALL,
    "human rank": "judgments/ratings.csv",
    "human agreement": "judgments/ratings.csv",
    "human errors": "judgments/mqm.tsv",
    "human effort": _EDITED,
    "human raters": "judgments/ratings.csv",
    "campaign create": f"{_ALL} -o new.db",
    "campaign status": "new.db",
    "campaign simulate": "judgments/ratings.csv --criterion adequacy --budget 60 --runs 2",
    "meta correlate": f"{_RATED} --resamples 100",
    "meta fit": _RATED,
    "meta estimate": _RATED,
    "meta spans": "judgments/mqm.tsv --human judgments/mqm.tsv",
    "confidence train": f"{_EDITED} -o model.json",
    "confidence evaluate": f"{_EDITED} --model model.json",
    "confidence predict": "invented/systems/forgetful.txt --model model.json --level word",
    "confidence tags": _EDITED,
    "suite run": "suites/suite.csv suites/old.txt suites/new.txt",
    "suite contrast": "mtgauge-en-de -m confidence:model=model.json",
    "mbr": "tuning/nbest.txt",
    "rerank": "tuning/nbest.txt -r tuning/dev.en",
    "tune": "tuning/nbest.txt -r tuning/dev.en --restarts 1",
    "smt decode": "tuning/model/moses.ini tuning/dev.fr",
}
# Objects whose keys are the user's own names.
_BY_NAME = {
    "autorank",
    "means",
    "categories",
    "causes",
    "groups",
    "phenomena",
    "severities",
    "weights",
    "features",
}


def current():
    """For each public thing, the set of its parts."""
    found = {f"route {method} {path}": set() for path, _, [method] in routes}
    for name, command in all_commands().items():
        found[f"command {name}"] = {part for param in command.params for part in _spellings(param)}
    for name in BUILT_IN:
        found[f"metric {name}"] = {option.name for option in options_of(metric_class(name))}
    for module in (import_module(f"mtgauge{suffix}") for suffix in MODULES):
        for name in module.__all__:
            thing = getattr(module, name)
            found[f"python {module.__name__}.{name}"] = _parts(thing) | _of_result(thing)
    found["python mtgauge.campaign.create"] |= {field.name for field in dataclasses.fields(Design)}
    found["study keys"] = set(study_file.KEYS)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for example in (ROOT / "examples").iterdir():
            Path(example.name).symlink_to(example)
        Path("documents.tsv").write_text("news\td\n" * len(lines(EXAMPLE / "reference.txt")))
        for name, arguments in RUNS.items():
            result = CliRunner().invoke(cli, shlex.split(f"{name} {arguments} --format json"))
            assert result.exit_code == 0, result.output
            found[f"json {name}"] = set(_fields(json.loads(result.stdout)))
    return found


def recorded():
    entries = (line.partition(":") for line in RECORD.read_text(encoding="utf-8").splitlines())
    return {name: set(parts.split()) for name, _, parts in entries}


def _spellings(param):
    flags = [*param.opts, *param.secondary_opts] if isinstance(param, click.Option) else []
    choices = param.type.choices if isinstance(param.type, click.Choice) else ()
    return [*flags, *(f"{flags[-1]}={choice}" for choice in choices)]


def _parts(thing):
    """Arguments, with the position of those that have one, and for a class its attributes."""
    if inspect.isclass(thing) and issubclass(thing, BaseException):
        return set()
    arguments = enumerate(inspect.signature(thing).parameters.values(), 1)
    parts = {f"{n}={p.name}" if p.kind is p.POSITIONAL_OR_KEYWORD else p.name for n, p in arguments}
    return parts | _attributes(thing) if inspect.isclass(thing) else parts


def _of_result(thing):
    """The attributes of what a function returns or a class holds, and theirs in turn."""
    kinds = [thing] if inspect.isclass(thing) else []
    hint = None if kinds else _hints(thing).get("return")
    found = {f"(){name}" for kind in _classes(hint) for name in _attributes(kind)}
    # By path and not by class, as a class that is not exported may be renamed.
    waiting = [("" if kinds else "()", kind) for kind in kinds or _classes(hint)]
    seen = {kind for _, kind in waiting}
    for path, owner in waiting:
        for name, held in sorted(_members(owner).items()):
            for kind in _classes(held):
                found |= {f"{path}.{name}{part}" for part in _attributes(kind)}
                waiting += [(f"{path}.{name}", kind)] * (kind not in seen)
                seen.add(kind)
    return found


def _hints(thing):
    """A name that is imported only for the type checker cannot be looked up, and is passed over."""
    try:
        return typing.get_type_hints(thing)
    except NameError:
        return inspect.get_annotations(thing)


def _members(kind):
    """The types of a class's public fields and properties."""
    getters = {
        name: getattr(member, "fget", None) or member.func
        for name, member in inspect.getmembers_static(kind)
        if isinstance(member, property | cached_property)
    }
    hints = _hints(kind) | {name: _hints(getter).get("return") for name, getter in getters.items()}
    return {name: hint for name, hint in hints.items() if not name.startswith("_")}


def _classes(hint):
    """Our classes in a type such as `Sequence[Pair] | None`, but for those that are exported."""
    if arguments := typing.get_args(hint):
        return [kind for argument in arguments for kind in _classes(argument)]
    is_ours = inspect.isclass(hint) and hint.__module__.startswith("mtgauge")
    exported = (import_module(f"mtgauge{suffix}").__all__ for suffix in MODULES)
    return [hint] if is_ours and not any(hint.__name__ in names for names in exported) else []


def _attributes(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("mtgauge")]
    names = [name for base in ours for name in (*vars(base), *inspect.get_annotations(base))]
    public = {name: getattr(kind, name, None) for name in names if not name.startswith("_")}
    return {f".{name}" for name in public} | {
        f".{name}({part})"
        for name, member in public.items()
        if inspect.isfunction(member) or inspect.ismethod(member)
        for part in _parts(member) - {"1=self"}
    }


def _fields(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _fields(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}{key}".replace(" ", "_")
            yield from () if key in _BY_NAME else _fields(item, f"{path}{key}.")


if __name__ == "__main__":
    old, new = recorded(), current()
    merged = {name: old.get(name, set()) | new.get(name, set()) for name in old | new}
    entries = (" ".join([f"{name}:", *sorted(merged[name])]) for name in sorted(merged))
    RECORD.write_text("".join(f"{entry}\n" for entry in entries), encoding="utf-8")
