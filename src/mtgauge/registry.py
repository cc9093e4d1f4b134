"""Finds metrics by name, and builds them from specs."""

import math
from collections.abc import Mapping
from importlib import import_module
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
    "bleurt": "mtgauge.metrics.bleurt:BLEURT",
    "prism": "mtgauge.metrics.prism:PRISM",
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
    """The metric of a spec such as "bleu:order=2", or of a signature, whose facts it ignores."""
    if isinstance(spec, Metric):
        return spec
    if not isinstance(spec, str):
        raise InputError(f'{spec!r:.60} is not a metric. Give a name such as "chrf".')
    name, written, _ = parse_spec(spec)
    return build_metric(metric_class(name), written)


def build_metric(kind: type[M], written: Mapping[str, str]) -> M:
    """From its options as a spec writes them."""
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
    home = BUILT_IN.get(name.lower()) or _plug_ins().get(name.lower())
    if home is None:
        raise InputError(f"There is no metric {name!r}. {suggestion(name, metric_names())}")
    module, _, attribute = home.partition(":")
    kind: type[Metric] = getattr(import_module(module), attribute)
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
