"""Reading and comparing one language pair after another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from mtgauge.comparison import Comparison
from mtgauge.exceptions import InputError, ServerError, import_extra
from mtgauge.feedback import (
    Listener,
    listening,
    note,
    recorded_warnings,
    recording,
    track,
    warn,
    warn_of_parts,
)
from mtgauge.io.multilingual import parsing_once
from mtgauge.leaderboards.acceptance import Requirements
from mtgauge.leaderboards.results import Leaderboard, PairResult
from mtgauge.leaderboards.summary import pair_result, summarize
from mtgauge.metric import Metric, runs_model
from mtgauge.phrases import suggestion
from mtgauge.registry import get_metric
from mtgauge.scoring.execution import Execution, cores, map_in_threads, usual_workers
from mtgauge.scoring.validation import check_needs
from mtgauge.study import Study
from mtgauge.study.files import StudyFiles, excluding_in_any_pair
from mtgauge.testsets.pairs import Pairs

if TYPE_CHECKING:
    from mtgauge.analysis import Analysis


_MOST_AT_ONCE = 2  # pairs; the Python between the kernels leaves little for a third to gain


class _Job(NamedTuple):
    language: str | None
    load: Callable[[], Study]
    metrics: Sequence[str | Metric]


class _Outcome(NamedTuple):
    result: PairResult
    notes: Sequence[str]
    page: str | None


@dataclass(frozen=True)
class Hooks:
    """How a command's further options apply to each pair's study."""

    human_scores: Callable[[Study], Mapping[str, Any]] = Study.human_scores
    analyse: "Callable[[Study], Analysis | None]" = lambda _: None
    check: Callable[[Study, Comparison], None] = lambda *_: None
    requirements: Requirements = field(default_factory=Requirements)


def run_leaderboard(
    files: StudyFiles,
    listed: Sequence[Mapping[str, Any]],
    metrics: Sequence[str | Metric],
    *,
    report: str | PathLike[str] | None = None,
    title: str | None = None,
    all_segments: bool = False,
    hooks: Hooks = Hooks(),
    execution: Execution | None = None,
    **options: Any,
) -> Leaderboard:
    """Compare the `listed` pairs of a study file, or else those that are found in the `files`.

    `options` are those of `compare`. A pair that fails is reported, and the others go on.
    """
    specs = [*metrics, *(own for pair in listed for own in pair.get("metrics", ()))]
    # First, so that a mistyped metric fails before any file is read.
    are_quick = all([m.releases_gil and not runs_model(m) for m in map(get_metric, specs)])  # noqa: C419
    execution = execution or Execution()  # one for all pairs, so that it adds up their usage
    with recorded_warnings() as warnings, excluding_in_any_pair(files.exclude_rater):
        with parsing_once(), _one_cluster(execution) as options["execution"]:
            jobs = _jobs(files, listed, metrics)
            pack = partial(_pack, len(jobs), title, all_segments) if report else None
            work = partial(_compare, hooks, options, pack, Lock())
            is_shared = are_quick and not report and not execution.cluster
            threads = min(_MOST_AT_ONCE, execution.workers or cores())
            done = list(_run_all(work, jobs, threads if is_shared else 1))
        results = [own.result for own in done]
        _check_some_ranked(results, options.get("baseline"))
        warn_of_parts({own.result.name: own.notes for own in done}, note)
        warn_of_parts({result.name: result.warnings for result in results})
        board = summarize(results, warnings)
    if report is not None:
        from mtgauge.leaderboards.report import write_leaderboard

        pages = {own.result.name: own.page for own in done if own.page}
        write_leaderboard(board, pages, report, title, execution.usage)
    return board


def each_study(
    files: StudyFiles, listed: Sequence[Mapping[str, Any]], metrics: Sequence[str | Metric]
) -> Iterator[tuple[Study, Sequence[str | Metric]]]:
    """Yield each pair that `run_leaderboard` would compare, with its metrics."""
    with parsing_once(), excluding_in_any_pair(files.exclude_rater):
        for job in _jobs(files, listed, metrics):
            try:
                study = job.load()
                for metric in job.metrics:
                    check_needs(get_metric(metric), study.corpus)
            except InputError as error:
                warn(f"{job.language or 'The study'} would not be ranked. {error}")
            else:
                yield study, job.metrics


def _jobs(
    files: StudyFiles, listed: Sequence[Mapping[str, Any]], metrics: Sequence[str | Metric]
) -> list[_Job]:
    """Make a job for each pair that a study file lists, or else for each that the files hold."""
    if listed:
        return [
            _Job(
                pair["language"],
                replace(files, **{key: pair[key] for key in pair if key != "metrics"}).load,
                pair.get("metrics", metrics),
            )
            for pair in listed
        ]
    pairs = Pairs(files)
    if not pairs.found:
        return [_Job(files.language, files.load_all, metrics)]

    def load(code: str) -> Study:
        return pairs.files_of(code).load_all()

    return [_Job(name, partial(load, code), metrics) for code, name in pairs.wanted().items()]


def _run_all(
    work: Callable[[_Job], _Outcome], jobs: Sequence[_Job], threads: int
) -> Iterator[_Outcome]:
    """Do the jobs. The tests take most of the time, and those of two pairs can run side by side."""
    context = copy_context()

    def run_quietly(job: _Job) -> _Outcome:
        with listening(Listener()):  # two bars of progress would take turns
            return work(job)

    if threads > 1 and len(jobs) > 1:
        done = map_in_threads(lambda job: context.copy().run(run_quietly, job), jobs, threads)
    else:
        done = map(work, jobs)
    return track(done, "Comparing the language pairs", len(jobs))


def _compare(
    hooks: Hooks,
    options: Mapping[str, Any],
    pack: Callable[..., str] | None,
    reading: Lock,
    job: _Job,
) -> _Outcome:
    """Read and compare one pair. `pack` makes its report, if one is wanted."""
    study = page = None
    with recording(pass_on=False) as said:
        try:
            with reading:
                study = job.load()
            comparison = _compare_study(study, job.metrics, hooks, options)
            if comparison and pack:
                page = pack(comparison, hooks.analyse(study), study)
            if comparison:
                result = pair_result(job.language, comparison)
            else:
                result = PairResult(job.language, "There is no system.")
            result = replace(result, acceptance=hooks.requirements.accept(study, result.systems))
        except ServerError:
            raise
        except InputError as error:
            lacks_reference = study and not study.corpus.references and not study.scores
            cause = f"There is no reference. {error}" if lacks_reference else str(error)
            warn(f"It is not ranked. {cause}")
            result = PairResult(job.language, cause, is_broken=not lacks_reference)
    return _Outcome(replace(result, warnings=said.messages), said.notes, page)


def _pack(pairs: int, title: str | None, all_segments: bool, own: Comparison, *more: Any) -> str:
    from mtgauge.leaderboards.report import pack_report

    return pack_report(own, pairs, *more, title=title, all_segments=all_segments)


def _compare_study(
    study: Study, metrics: Sequence[str | Metric], hooks: Hooks, options: Mapping[str, Any]
) -> Comparison | None:
    scores = study.scores | dict(hooks.human_scores(study))
    names = set(study.systems) or {name for own in scores.values() for name in own}
    if not names:
        warn("There is no system, so nothing is ranked.")
        return None
    if (baseline := options.get("baseline")) and baseline not in names:
        warn(f"There is no output of the baseline {baseline}, so the systems meet each other.")
        options = {**options, "baseline": None}
    comparison = study.compare(metrics or None, scores=scores, **options)
    if len(names) == 1:
        warn(comparison.verdict)
    hooks.check(study, comparison)
    return comparison


def _check_some_ranked(results: Sequence[PairResult], baseline: str | None) -> None:
    names = dict.fromkeys(name for result in results for name in result.systems)
    if not names:
        first = next((result for result in results if result.is_broken), results[0])
        raise InputError(f"{first.name}: {first.verdict}" if first.language else first.verdict)
    if baseline is not None and baseline not in names:
        raise InputError(f"The baseline {baseline!r} is no system. {suggestion(baseline, names)}")


@contextmanager
def _one_cluster(execution: Execution) -> Iterator[Execution]:
    """Start a local cluster once, so that its workers keep their models from pair to pair."""
    if execution.cluster != "local":
        yield execution
        return
    from mtgauge.scoring.cluster import local_cluster

    distributed = import_extra("distributed", "cluster", "A cluster")
    with local_cluster(distributed, execution.workers or usual_workers()) as cluster:
        yield replace(execution, cluster=cluster.scheduler_address)
