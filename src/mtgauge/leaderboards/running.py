"""Reading and comparing one language pair after another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple

from mtgauge.comparison import Comparison
from mtgauge.exceptions import InputError
from mtgauge.feedback import note, recorded_warnings, recording, track, warn, warn_of_parts
from mtgauge.io.languages import wanted_pairs
from mtgauge.io.multilingual import parsing_once
from mtgauge.leaderboards.results import Leaderboard, PairResult
from mtgauge.leaderboards.summary import pair_result, summarize
from mtgauge.metric import Metric
from mtgauge.phrases import join_names, suggestion
from mtgauge.registry import get_metric
from mtgauge.scoring import Execution
from mtgauge.study import Study
from mtgauge.study.files import StudyFiles
from mtgauge.testsets.pairs import Pairs

if TYPE_CHECKING:
    from mtgauge.analysis import Analysis


class _Job(NamedTuple):
    language: str | None
    load: Callable[[], Study]
    metrics: Sequence[str | Metric]


@dataclass(frozen=True)
class Hooks:
    """How a command's further options apply to each pair's study."""

    human_scores: Callable[[Study], Mapping[str, Any]] = Study.human_scores
    analyse: "Callable[[Study], Analysis | None]" = lambda _: None
    check: Callable[[Study, Comparison], None] = lambda *_: None


def run_leaderboard(
    files: StudyFiles,
    listed: Sequence[Mapping[str, Any]],
    metrics: Sequence[str | Metric],
    *,
    report: str | PathLike[str] | None = None,
    hooks: Hooks = Hooks(),
    execution: Execution | None = None,
    **options: Any,
) -> Leaderboard:
    """Compare the `listed` pairs of a study file, or else those that are found in the `files`.

    `options` are those of `compare`. A pair that fails is reported, and the others go on.
    """
    for metric in [*metrics, *(own for pair in listed for own in pair.get("metrics", ()))]:
        get_metric(metric)  # so that a mistyped one fails before any file is read
    pages: dict[str, str] = {}
    with recorded_warnings() as warnings:
        with parsing_once(), _one_cluster(execution) as options["execution"]:
            jobs = _listed_jobs(files, listed, metrics) if listed else _found_jobs(files, metrics)
            results, notes = [], {}
            for job in track(jobs, "Comparing the language pairs", len(jobs)):
                with recording(pass_on=False) as said:
                    result, page = _compare(job, hooks, options, len(jobs) if report else 0)
                results.append(replace(result, warnings=said.messages))
                notes[result.name] = [own for own in said.notes if " are marked as " not in own]
                pages |= {result.name: page} if page else {}
        _check_some_ranked(results, options.get("baseline"))
        warn_of_parts(notes, note)
        warn_of_parts({result.name: result.warnings for result in results})
        board = summarize(results, warnings)
    if report is not None:
        from mtgauge.leaderboards.report import write_leaderboard

        write_leaderboard(board, pages, report)
    return board


def _found_jobs(files: StudyFiles, metrics: Sequence[str | Metric]) -> list[_Job]:
    pairs = Pairs(files)
    if not pairs.found:
        return [_Job(files.language, files.load_all, metrics)]
    if not (wanted := wanted_pairs(pairs.found, files.language)):
        choices = join_names(pairs.found.values(), most=40, last="or")
        raise InputError(f"There is nothing for {files.language}. Leave -l out, or give {choices}.")

    def load(code: str) -> Study:
        return pairs.files_of(code).load_all()

    return [_Job(pairs.found[code], partial(load, code), metrics) for code in wanted]


def _listed_jobs(
    files: StudyFiles, listed: Sequence[Mapping[str, Any]], metrics: Sequence[str | Metric]
) -> list[_Job]:
    return [
        _Job(
            pair["language"],
            replace(files, **{key: value for key, value in pair.items() if key != "metrics"}).load,
            pair.get("metrics", metrics),
        )
        for pair in listed
    ]


def _compare(
    job: _Job, hooks: Hooks, options: Mapping[str, Any], pages: int
) -> tuple[PairResult, str | None]:
    """Give the pair's result, and its packed report if that is one of some `pages`."""
    study = None
    try:
        study = job.load()
        scores = study.scores | dict(hooks.human_scores(study))
        names = list(study.systems) or [name for own in scores.values() for name in own]
        if not names:
            warn("There is no system, so nothing is ranked.")
            return PairResult(job.language, "There is no system."), None
        if (baseline := options.get("baseline")) and baseline not in names:
            warn(f"There is no output of the baseline {baseline}, so all pairs are tested.")
            options = {**options, "baseline": None}
        comparison = study.compare(job.metrics or None, scores=scores, **options)
        if len(set(names)) == 1:
            warn(comparison.verdict)
        hooks.check(study, comparison)
        page = None
        if pages:
            from mtgauge.leaderboards.report import pack_report

            page = pack_report(comparison, pages, hooks.analyse(study), study)
        return pair_result(job.language, comparison), page
    except InputError as error:
        lacks_reference = study is not None and not study.corpus.references and not study.scores
        cause = f"There is no reference. {error}" if lacks_reference else str(error)
        warn(f"It is not ranked. {cause}")
        return PairResult(job.language, cause, is_broken=not lacks_reference), None


def _check_some_ranked(results: Sequence[PairResult], baseline: str | None) -> None:
    names = dict.fromkeys(name for result in results for name in result.systems)
    if not names:
        first = next((result for result in results if result.is_broken), results[0])
        raise InputError(f"{first.name}: {first.verdict}" if first.language else first.verdict)
    if baseline is not None and baseline not in names:
        raise InputError(f"The baseline {baseline!r} is no system. {suggestion(baseline, names)}")


@contextmanager
def _one_cluster(execution: Execution | None) -> Iterator[Execution | None]:
    """Start a local cluster once, so that its workers keep their models from pair to pair."""
    if execution is None or execution.cluster != "local":
        yield execution
        return
    from mtgauge.exceptions import import_extra
    from mtgauge.scoring.cluster import local_cluster
    from mtgauge.scoring.execution import usual_workers

    distributed = import_extra("distributed", "cluster", "A cluster")
    with local_cluster(distributed, execution.workers or usual_workers()) as cluster:
        yield replace(execution, cluster=cluster.scheduler_address)
