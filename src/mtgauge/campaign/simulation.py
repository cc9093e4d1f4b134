"""Replaying complete ratings under a design and a budget, to see what a campaign would find."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from random import Random
from typing import Any, NamedTuple

import numpy as np

from mtgauge.campaign.design import check_margin
from mtgauge.campaign.plan import sample
from mtgauge.campaign.segments import Segment
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings, track, warn
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count
from mtgauge.render.results import Result
from mtgauge.scores import Array, Positions, Scores, document_labels, number_labels
from mtgauge.stats.race import Race, cut_passages, shuffled
from mtgauge.stats.ranks import DEFAULT_ALPHA, DEFAULT_SEED, Method, Significance, plan

DEFAULT_RUNS = 500
_MOST_RUNS = 100_000


@dataclass(frozen=True)
class Simulation(Result, blocks="simulation_blocks"):
    """What came of many simulated studies on the `segments` that all `systems` have ratings for.

    `best` is the best system by all the ratings, and `judgments` the mean number that a study used.
    Four fields are shares of the `runs`: in `best_found` the leader was the best system, in
    `winner_claimed` a winner was claimed, in `wrong_claims` that claim was false, and in
    `within_margin` the margin ended the study.
    """

    adaptive: bool
    budget: int
    unit: str
    systems: int
    segments: int
    best: str
    runs: int
    judgments: float
    best_found: float
    winner_claimed: float
    wrong_claims: float
    within_margin: float
    warnings: Sequence[str]

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge campaign simulate --format json` prints."""
        return asdict(self)


class _Run(NamedTuple):
    leader: int
    judgments: int
    stop: str | None


def simulate(
    ratings: Judgments | Mapping[str, Scores | Iterable[float | None]],
    budget: int,
    *,
    adaptive: bool = False,
    documents: Sequence[str] | None = None,
    runs: int = DEFAULT_RUNS,
    margin: float | None = None,
    alpha: float = DEFAULT_ALPHA,
    unit: str | None = None,
    seed: int = DEFAULT_SEED,
) -> Simulation:
    """Simulate a study many times on earlier ratings, each time in another order of the texts.

    `ratings` are judgments, or segment scores by system, where higher is better unless they are
    `Scores`. `budget` is the most outputs that a study may judge, and `documents` names each
    segment's document. An `adaptive` study runs in rounds as the server's does, and may stop at a
    `margin`. Any other is tested once at its end, as by `human.rank`. `alpha`, `unit` and `seed`
    are as for `compare`.
    """
    _check(runs, margin, adaptive=adaptive)
    options = Significance(alpha=alpha, unit=unit, seed=seed)
    with recorded_warnings() as warnings:
        names, values, labels = _complete_table(ratings, documents)
        method = plan(options, len(names), labels, computes_tail=True)
    groups = number_labels(labels)[1] if labels else np.arange(values.shape[1])
    replay = _Replay(values, groups, method, budget, margin)
    done = [
        replay.adaptive() if adaptive else replay.even()
        for _ in track(range(runs), "Simulating", runs)
    ]
    means = values.mean(axis=1)
    is_best = means >= means.max() - 1e-11 * np.abs(values).max()
    found = is_best[[run.leader for run in done]]
    claimed = np.array([run.stop == "winner" for run in done])
    wrong = claimed & ~(found & (is_best.sum() == 1))
    return Simulation(
        *(adaptive, budget, method.unit, len(names), len(groups), names[means.argmax()], runs),
        judgments=sum(run.judgments for run in done) / runs,
        best_found=float(found.mean()),
        winner_claimed=float(claimed.mean()),
        wrong_claims=float(wrong.mean()),
        within_margin=sum(run.stop == "margin" for run in done) / runs,
        warnings=warnings,
    )


def _check(runs: int, margin: float | None, *, adaptive: bool) -> None:
    if not 1 <= runs <= _MOST_RUNS:
        raise InputError(f"--runs is {runs:,}. Give a number from 1 to {_MOST_RUNS:,}.")
    if margin is not None and not adaptive:
        raise InputError("--margin has no meaning without --adaptive. Add that too.")
    check_margin(margin)


def _complete_table(
    ratings: Judgments | Mapping[str, Scores | Iterable[float | None]],
    documents: Sequence[str] | None,
) -> tuple[list[str], Array, list[str] | None]:
    """Give the systems, their values [system, segment] where all have one, and the documents."""
    if isinstance(ratings, Judgments):
        from mtgauge.human.alignment import number_ids
        from mtgauge.human.scores import human_scores

        ratings = next(iter(human_scores(number_ids(ratings), len(documents or ())).values()))
    if not isinstance(ratings, Mapping) or len(ratings) < 2:
        raise InputError("A study compares two or more systems. Give the ratings of each.")
    by_system = {
        name: own if isinstance(own, Scores) else Scores.from_values(name, own)
        for name, own in sorted(ratings.items(), key=lambda item: item[0])
    }
    model = next(iter(by_system.values()))
    lengths = {len(own.rows) for own in by_system.values()} | {len(documents or model.rows)}
    if len(lengths) > 1:
        raise InputError(
            f"The numbers of segments differ, from {min(lengths):,} to {max(lengths):,}. Give a "
            "score or None, and a document, for each."
        )
    values = np.array([own.segments for own in by_system.values()], dtype=float)
    is_rated = ~np.isnan(values)
    kept = np.flatnonzero(is_rated.all(axis=0))
    if not kept.size:
        raise InputError(
            "No segment is rated for every system, so there is nothing to replay. Leave out the "
            "systems that were rated on other segments."
        )
    if partial := int(is_rated.any(axis=0).sum()) - len(kept):
        warn(f"{format_count(partial, 'segment')} that some systems lack cannot be replayed.")
    if model.raced:
        warn("These ratings are from an adaptive design, so only its first rounds are complete.")
    documents = documents or document_labels(model.documents, len(model.rows))
    sign = 1 if model.reduction.higher_is_better else -1
    labels = [documents[n] for n in kept.tolist()] if documents else None
    return list(by_system), sign * values[:, kept], labels


class _Replay:
    """One table of ratings, from which each call draws another study."""

    def __init__(
        self, values: Array, documents: Positions, method: Method, budget: int, margin: float | None
    ) -> None:
        self._values, self._method, self._budget, self._margin = values, method, budget, margin
        self._units = documents if method.unit == "document" else np.arange(len(documents))
        self._passages = cut_passages(documents)
        self._generator, self._random = np.random.default_rng(method.seed), Random(method.seed)
        self._documents: list[list[Segment]] = [[] for _ in range(documents.max() + 1)]
        for at, document in enumerate(documents):
            self._documents[document].append(Segment(at, {}))
        # A first round of single segments is the least that any order of the passages takes.
        Race(len(values), [1] * len(documents), budget).check()

    def adaptive(self) -> _Run:
        passages = shuffled(self._passages, self._generator)
        sizes = list(map(len, passages))
        race = Race(len(self._values), sizes, self._budget, self._margin, self._method.alpha)
        _, last = race.run(passages, self._units, lambda own, at: self._values[:, at][[*own]])
        return _Run(last.systems[0], last.spent, last.stop)

    def even(self) -> _Run:
        from mtgauge.comparison.ranking import rank_systems

        cost = len(self._values) / self._budget
        with recorded_warnings(pass_on=False):
            drawn = sample(self._documents, lambda own: cost * len(own), self._random)
            kept = [segment.number for document in drawn for segment in document]
            scores = {
                str(n): Scores.from_values("", own[kept]) for n, own in enumerate(self._values)
            }
            labels = [str(unit) for unit in self._units[kept]]
            ranking = rank_systems(scores, self._method, labels if len(set(labels)) > 1 else None)
        stop = "winner" if len(ranking.top) == 1 else None
        return _Run(int(ranking.systems[0].system), len(self._values) * len(kept), stop)
