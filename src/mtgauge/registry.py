"""Finds metrics by name, and builds them from specs."""

import inspect
import math
import sys
from collections.abc import Mapping
from importlib import import_module, invalidate_caches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

from mtgauge.exceptions import InputError
from mtgauge.metric import Metric, options_of
from mtgauge.phrases import suggestion
from mtgauge.spec import parse_spec, split_list, unquote

M = TypeVar("M", bound=Metric)

# Import strings, so that a metric loads only when used, and may live in any layer.
BUILT_IN = {
    "chrf": "mtgauge.metrics.chrf:ChrF",
    "chrf++": "mtgauge.metrics.chrf:ChrFPlusPlus",
    "bleu": "mtgauge.metrics.bleu:BLEU",
    "ter": "mtgauge.metrics.ter:TER",
    "suber": "mtgauge.metrics.suber:SubER",
    "ngram": "mtgauge.metrics.ngram:Ngram",
    "wer": "mtgauge.metrics.error_rates:WER",
    "cer": "mtgauge.metrics.error_rates:CER",
    "per": "mtgauge.metrics.error_rates:PER",
    "meteor": "mtgauge.metrics.meteor:Meteor",
    "terp": "mtgauge.metrics.terp:TERp",
    "hyter": "mtgauge.metrics.hyter:HyTER",
    "nist": "mtgauge.metrics.nist:NIST",
    "ribes": "mtgauge.metrics.ribes:RIBES",
    "character": "mtgauge.metrics.character:CharacTER",
    "eed": "mtgauge.metrics.eed:EED",
    "gtm": "mtgauge.metrics.gtm:GTM",
    "bertscore": "mtgauge.metrics.bertscore:BERTScore",
    "comet": "mtgauge.metrics.comet:COMET",
    "comet-qe": "mtgauge.metrics.comet:COMETQE",
    "xcomet": "mtgauge.metrics.xcomet:XCOMET",
    "metricx": "mtgauge.metrics.metricx:MetricX",
    "metricx-qe": "mtgauge.metrics.metricx:MetricXQE",
    "bleurt": "mtgauge.metrics.bleurt:BLEURT",
    "prism": "mtgauge.metrics.prism:PRISM",
    "judge": "mtgauge.judge.metric:Judge",
    "learned": "mtgauge.metrics.learned:Learned",
    "confidence": "mtgauge.confidence.metric:Confidence",
    "ncd": "mtgauge.metrics.literature.ncd:NCD",
    "lrscore": "mtgauge.metrics.literature.lrscore:LRscore",
    "blanc": "mtgauge.metrics.literature.blanc:BLANC",
    "atec": "mtgauge.metrics.literature.atec:ATEC",
    "tesla": "mtgauge.metrics.literature.tesla:TESLA",
    "sepia": "mtgauge.metrics.literature.sepia:SEPIA",
    "bewte": "mtgauge.metrics.literature.bewte:BEwTE",
    "meant": "mtgauge.metrics.literature.meant:MEANT",
    "ulc": "mtgauge.metrics.literature.ulc:ULC",
    "queen": "mtgauge.metrics.literature.queen:QUEEN",
}
DEFAULT_METRICS = ("chrf", "bleu")
ENTRY_POINT_GROUP = "mtgauge.metrics"

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def get_metric(spec: str | Metric) -> Metric:
    """Build the metric that a spec such as "bleu:order=2" names.

    A signature serves as a spec too; what follows its first `|` is ignored.
    """
    if isinstance(spec, Metric):
        return spec
    if not isinstance(spec, str):
        raise InputError(f'{spec!r:.60} is not a metric. Give a name such as "chrf".')
    name, written, _ = parse_spec(spec)
    return build_metric(metric_class(name), written)


def build_metric(kind: type[M], written: Mapping[str, str]) -> M:
    """Build a metric from its options as a spec writes them."""
    known = [declared.name for declared in options_of(kind)]
    types = get_type_hints(kind) if written else {}
    values = {}
    for typed, text in written.items():
        key = typed.replace("-", "_")
        if key not in known:
            remedy = suggestion(key, known) if known else "It has none."
            raise InputError(f"{kind.name} has no option {typed!r}. {remedy}")
        values[key] = _convert(text, types[key], f"{kind.name}:{key}={text}")
    return kind(**values)


def metric_names() -> list[str]:
    return list(BUILT_IN | _plug_ins())


def metric_class(name: str) -> type[Metric]:
    if ":" in name:
        return _own_class(name)
    home = BUILT_IN.get(name.lower()) or _plug_ins().get(name.lower())
    if home is None:
        raise InputError(f"There is no metric {name!r}. {suggestion(name, metric_names())}")
    module, _, attribute = home.partition(":")
    kind: type[Metric] = getattr(import_module(module), attribute)
    return kind


def needs_trust(spec: str) -> bool:
    """Whether a spec, or one within it, would import a module or send texts to a server."""
    name, options, _ = parse_spec(spec)
    items = (
        item for key, value in options.items() if key == "metrics" for item in split_list(value)
    )
    return ":" in name or name.lower() == "judge" or any(needs_trust(unquote(s)) for s in items)


def _own_class(name: str) -> type[Metric]:
    """Import module:Class, from the working folder if it is not installed, or file.py:Class."""
    module, _, attribute = name.rpartition(":")
    file = Path(module).expanduser().resolve() if module.endswith(".py") else None
    if file and not file.is_file():
        raise InputError(f"There is no file {module}. Check the path before :{attribute}.")
    # Last, so that it hides no package; and for good, so that a local cluster's workers find it.
    if (folder := str(file.parent if file else Path.cwd())) not in sys.path:
        sys.path.append(folder)
    invalidate_caches()
    try:
        loaded = import_module(file.stem if file else module)
    except Exception as error:  # whatever the user's code raises
        raise InputError(
            f"Cannot import {module} for the metric {name} ({type(error).__name__}: {error}). Give "
            "module:Class or file.py:Class for your own metric, and name:option=value for ours."
        ) from error
    if file and Path(loaded.__file__ or "").resolve() != file:
        raise InputError(f"{module} has the name of another module of Python. Rename the file.")
    kind = getattr(loaded, attribute, None)
    if not (inspect.isclass(kind) and issubclass(kind, Metric)):
        raise InputError(
            f"{module} has no metric {attribute}. Name one of its subclasses of mtgauge.Metric."
        )
    if inspect.isabstract(kind) or not isinstance(getattr(kind, "name", None), str):
        raise InputError(f"{name} is incomplete. Give the class a name and the method statistics.")
    return kind


def _plug_ins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name.lower(): point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def _convert(text: str, kind: Any, setting: str) -> Any:
    """The value of type `kind` that `text` spells."""
    if get_origin(kind) in (Union, UnionType):
        if NoneType in get_args(kind) and text.lower() == "none":
            return None
        return _convert(text, get_args(kind)[0], setting)
    if get_origin(kind) is tuple:
        return tuple(_convert(item, get_args(kind)[0], setting) for item in split_list(text))
    text = unquote(text)
    if kind is Metric:
        return get_metric(text)
    if kind is bool:
        if text.lower() not in _BOOLEANS:
            raise InputError(f"{setting} is not possible. Give true or false.")
        return _BOOLEANS[text.lower()]
    return _number(text, kind, setting) if kind in (int, float) else text


def _number(text: str, kind: type[int] | type[float], setting: str) -> float:
    try:
        if math.isfinite(number := kind(text)):
            return number
    except (ValueError, OverflowError):
        pass
    raise InputError(f"{setting} is not possible. Give a {'whole ' * (kind is int)}number.")
