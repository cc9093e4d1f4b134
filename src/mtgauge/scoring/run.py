"""From metrics as they were asked for to signed scores."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from mtgauge._version import __version__
from mtgauge.corpus import Corpus, Texts, output_columns
from mtgauge.feedback import warn
from mtgauge.metric import Metric, asks_server, count_requests, finalize, is_reusable, looks_back
from mtgauge.phrases import join_names
from mtgauge.registry import get_metric
from mtgauge.scores import Scores, ScoresByMetric
from mtgauge.scoring.execution import Execution
from mtgauge.scoring.passes import Passes
from mtgauge.scoring.shards import RunHost, Systems
from mtgauge.scoring.validation import check_lengths, check_needs
from mtgauge.spec import format_signature, format_value, parse_spec, unquote
from mtgauge.text.unicode_forms import check_form, normalized
from mtgauge.usage import Usage

Metrics: TypeAlias = str | Metric | Iterable[str | Metric]

# Fixed, so that sums are added up alike however many workers there are.
SHARD_SEGMENTS = 4096

# Reading a spec takes longer than scoring a sentence.
_recent: dict[str, "Request"] = {}
_MOST_RECENT = 256


@dataclass(frozen=True)
class Request:
    """A metric as it was asked for. `claims` are the facts that its signature states of the run."""

    typed: str
    metric: Metric
    claims: Mapping[str, str]
    name: str  # as it was typed

    @staticmethod
    def of(spec: str | Metric) -> "Request":
        if isinstance(spec, str) and (known := _recent.get(spec)):
            return known
        metric = get_metric(spec)
        name, _, claims = parse_spec(str(spec))
        request = Request(str(spec), metric, claims, name)
        if isinstance(spec, str) and is_reusable(metric):
            if len(_recent) >= _MOST_RECENT:
                _recent.clear()
            _recent[spec] = request
        return request

    def form(self, normalize: str | None) -> str:
        """The Unicode form to score in: the one that is asked for, or else the signature's."""
        return check_form(normalize or self.claims.get("normalize", "none"))

    def sign(self, fitted: Metric, facts: Mapping[str, object], form: str) -> str:
        """Write the run's signature, and warn if its facts differ from the claims."""
        run_facts = {**facts, "normalize": form, "version": __version__}
        if self.claims:
            _check_claims(self, run_facts)
        # A metric that was named as module:Class is found again only under that name.
        name = self.name
        spec = name + str(fitted).removeprefix(fitted.name) if ":" in name else str(fitted)
        return format_signature(spec, run_facts)


def as_list(metrics: Metrics) -> list[str | Metric]:
    """List the metrics of an argument that takes one or several."""
    if isinstance(metrics, str) or not isinstance(metrics, Iterable):
        return [metrics]
    return list(metrics)


def score_systems(
    systems: Mapping[str, Texts],
    corpus: Corpus,
    metrics: Iterable[str | Metric],
    *,
    normalize: str | None = None,
    segments: bool = True,
    execution: Execution | None = None,
) -> ScoresByMetric:
    """Score every system with every metric, and return the `Scores` by metric and system.

    If `normalize` is not given, the normalisation that a signature names applies. If `segments` is
    false, only the corpus scores are kept, which saves memory.
    """
    requests = [Request.of(spec) for spec in metrics]
    outputs = output_columns(systems, corpus)
    for request in requests:
        check_needs(request.metric, corpus)
    check_lengths(outputs, corpus)
    execution = execution or Execution()
    by_form: dict[str, list[Request]] = {}
    for request in requests:
        by_form.setdefault(request.form(normalize), []).append(request)
    results: ScoresByMetric = {}
    for form, group in by_form.items():
        results |= _score_in_form(outputs, corpus, group, form, segments, execution)
    return {request.typed: results[request.typed] for request in requests}


def estimate_usage(
    systems: Mapping[str, Texts],
    corpus: Corpus,
    metrics: Metrics,
    *,
    normalize: str | None = None,
    execution: Execution | None = None,
) -> Usage:
    """Count the requests that scoring would send, and estimate their tokens. Nothing is sent.

    Answers that are in the cache need no request. Retries cannot be foreseen.
    """
    host = RunHost(replace(execution or Execution(), usage=Usage()))
    outputs = output_columns(systems, corpus)
    for request in map(Request.of, as_list(metrics)):
        check_needs(request.metric, corpus)
        check_lengths(outputs, corpus)
        form = request.form(normalize)
        columns = [normalized(column, form) for column in outputs.values()]
        host.run(count_requests, request.metric, columns, corpus.normalized(form))
    return host.usage


def _score_in_form(
    systems: Systems,
    corpus: Corpus,
    requests: Sequence[Request],
    form: str,
    segments: bool,
    execution: Execution,
) -> ScoresByMetric:
    corpus = corpus.normalized(form)
    systems = {name: normalized(column, form) for name, column in systems.items()}
    metrics = [request.metric.fit(corpus) for request in requests]
    facts = [metric.facts() for metric in metrics]  # loads what they need, before any thread does
    keep_rows = segments or any(map(looks_back, metrics))
    passes = Passes(systems, corpus, execution, keep_rows=keep_rows)
    sums, findings = passes.run(metrics, SHARD_SEGMENTS)
    results: ScoresByMetric = {}
    for request, metric, own_facts, by_system in zip(requests, metrics, facts, sums, strict=True):
        if looks_back(metric):
            rows = np.vstack([total.rows for total in by_system if total.rows is not None])
            metric = finalize(metric, np.array([total.totals for total in by_system]), rows)
        has_references = "reference" in metric.inputs()
        counted = {"references": findings.reference_count} if has_references else {}
        signature = request.sign(metric, {**own_facts, **counted, **corpus.preparation}, form)
        results[request.typed] = {
            name: Scores(
                *(request.typed, signature, metric, s.totals, s.rows),
                undefined=s.undefined,
                usage=deepcopy(execution.usage)
                if asks_server(metric) and execution.usage
                else None,
            )
            for name, s in zip(systems, by_system, strict=True)
        }
        _pass_on_remarks(metric, results[request.typed])
    return results


def _check_claims(request: Request, facts: Mapping[str, object]) -> None:
    differences = [
        f"{key}={claimed} (here {format_value(facts[key]) if key in facts else 'unknown'})"
        for key, claimed in request.claims.items()
        if key not in facts or unquote(format_value(facts[key])) != claimed
    ]
    if differences:
        warn(
            f"The signature of {request.metric.name} says {join_names(differences)}, so this score "
            "may not be comparable with the one that it came from."
        )


def _pass_on_remarks(metric: Metric, by_system: Mapping[str, Scores]) -> None:
    names_by_remark: dict[str, list[str]] = {}
    for name, scores in by_system.items():
        if remark := metric.remark(scores.totals):
            names_by_remark.setdefault(remark, []).append(name)
    for remark, names in names_by_remark.items():
        warn(f"For {join_names(names)}, {remark}")
