"""What the adaptive design finds and claims, in replays of real ratings: benchmarks/adaptive.py"""

import json
import math
import sqlite3
import tempfile
from collections.abc import Sequence
from random import Random

import numpy as np

import mtgauge
from harness import DATA, lines, main, report
from mtgauge import Corpus, Scores, campaign, human
from mtgauge.campaign.rounds import RoundScheduler
from mtgauge.campaign.store import changing, queries
from mtgauge.feedback import recorded_warnings
from mtgauge.scores import Array, Positions, number_labels
from mtgauge.stats.race import Race, cut_passages, shuffled
from mtgauge.stats.sequential import anytime_p

BUDGET = 1200
RUNS = 1000
WMT23 = DATA / "meta/wmt23-en-de"
ESA23, ESA24 = DATA / "esa/wmt23-en-de-esa1", DATA / "esa/wmt24-en-hi"
# The files of ratings and of their documents, and the language where a file has several.
RATINGS = {
    "WMT23 en-de, MQM": (WMT23 / "human.tsv", WMT23, None),
    "WMT23 en-de, ESA": (ESA23 / "en-de.ESA-1.seg.score", WMT23, None),
    "WMT24 en-hi, ESA": (ESA24 / "wave2.csv", ESA24, "en-hi"),
    "TED en-de, MQM": (DATA / "mqm/ted-en-de/mqm_ted_ende.tsv", None, None),
}


def _read(name: str) -> tuple[dict[str, Scores], list[str] | None]:
    """The systems' scores, without the human references, and the documents."""
    file, folder, language = RATINGS[name]
    documents = folder and [line.split("\t")[1] for line in lines(folder / "documents.tsv")]
    with recorded_warnings(pass_on=False):
        judgments = mtgauge.read_judgments(file, documents=documents, language=language)
    [scores] = human.human_scores(judgments, len(documents or ())).values()
    return {name: own for name, own in scores.items() if not name.startswith("ref")}, documents


def best_found() -> None:
    for name in RATINGS:
        scores, documents = _read(name)
        with recorded_warnings(pass_on=False):
            adaptive, even, tripled = (
                campaign.simulate(scores, budget, adaptive=is_on, documents=documents, runs=RUNS)
                for budget, is_on in [(BUDGET, True), (BUDGET, False), (3 * BUDGET, False)]
            )
        has_target = name == next(iter(RATINGS))
        report(
            f"Best of {adaptive.systems} found, {name}, {adaptive.segments} segments",
            f"adaptive {adaptive.best_found:.1%}",
            f"even {even.best_found:.1%}; with {tripled.judgments:,.0f}, {tripled.best_found:.1%}",
            f"winner claimed {adaptive.winner_claimed:.1%} and {even.winner_claimed:.1%}",
            "80%" * has_target,
            adaptive.best_found >= 0.8 or not has_target,
        )


def _wmt23() -> tuple[list[str], Array, Positions, Positions]:
    """The systems, their values on the rated segments, those segments, and their documents."""
    scores, documents = _read(next(iter(RATINGS)))
    values = np.array([own.segments for own in scores.values()], dtype=float)
    rated = np.flatnonzero(~np.isnan(values).any(axis=0))
    return list(scores), values[:, rated], rated, number_labels(documents[n] for n in rated)[1]


def _claims_at_any_look(
    values: Array, units: Positions, budget: float, generator: np.random.Generator
) -> bool:
    """Run a race, and tell whether a look after some page would have shown any difference.

    A pair's evidence changes only with the later of its two pages of a passage, and Holm's
    correction claims nothing until one p-value is below alpha over the number of pairs.
    """
    passages = shuffled(cut_passages(units), generator)
    race = Race(len(values), [len(passage) for passage in passages], budget)
    tally, last = race.run(passages, units, lambda systems, at: values[np.ix_(systems, at)])
    passages = passages[: last.end]
    documents = number_labels(units[passage[0]] for passage in passages)[1]
    pairs = np.triu_indices(len(values), 1)
    gaps = np.nan_to_num(tally.values[pairs[0]] - tally.values[pairs[1]])
    steps = np.zeros((len(gaps), len(passages), documents.max() + 1))  # pair, look, document
    for look, passage in enumerate(passages):
        steps[:, look, documents[look]] = gaps[:, passage].sum(axis=1)
    return bool(anytime_p(steps.cumsum(axis=1)).min() * len(gaps) <= race.alpha)


def false_claims() -> None:
    """Systems are made equal by dealing each document's translations out among them at random."""
    _, values, _, units = _wmt23()
    generator = np.random.default_rng(0)
    for systems, budget in [(2, math.inf), (4, math.inf), (12, BUDGET)]:
        claims = 0
        for _ in range(RUNS):
            dealt = np.argsort(generator.random((len(values), units.max() + 1)), axis=0)
            equal = np.take_along_axis(values, dealt[:systems, units], axis=0)
            claims += _claims_at_any_look(equal, units, budget, generator)
        work = f"Any difference among {systems} equal systems, with a look after every page"
        report(work, f"{claims / RUNS:.1%}", "", "", "at most 6%", claims <= 0.06 * RUNS)


def _work(db: sqlite3.Connection, names: Sequence[str], values: Array, random: Random) -> None:
    """Let three raters of different speeds answer with the real ratings, to the campaign's end."""
    scheduler, paces = RoundScheduler(db), {"rater1": 4, "rater2": 2, "rater3": 1}
    while paces:
        [name] = random.choices(list(paces), list(paces.values()))
        rater = queries.raters_by_name(db)[name]
        if queries.first_open_item(db, rater["id"]) is None:
            scheduler.catch_up(db)
            scheduler.assign(db, rater)
        if (item := queries.first_open_item(db, rater["id"])) is None:
            del paces[name]
            continue
        value = values[names.index(queries.outputs_of(item)[0].systems[0]), item["segment"] - 1]
        body = json.dumps({"seconds": 9, "scores": {"overall": 100 + value}})
        queries.insert_answer(db, item["id"], "replayed", body, in_conflict=False)


def whole_campaigns() -> None:
    """The simulation has every rating before it plans a round. Here some are still on their way."""
    names, values, rated, units = _wmt23()
    systems = {name: [f"{name} {n}" for n in rated] for name in names}
    corpus, runs, found = Corpus(sources=map(str, rated), documents=units), RUNS // 5, 0
    plain = {"protocol": "score", "raters": 3, "overlap": 0, "controls": 0, "repeats": 0}
    for seed in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/study.db"
            campaign.create(systems, corpus, path, adaptive=True, budget=BUDGET, seed=seed, **plain)
            with changing(path) as db:
                _work(db, names, values, Random(seed))
            leader = human.rank(mtgauge.read_judgments(path)).systems[0].system
        found += leader == names[values.mean(axis=1).argmax()]
    work = f"Best found by {runs} stored campaigns with 3 raters, WMT23 en-de, MQM"
    report(work, f"{found / runs:.1%}", "", "", "80%", found >= 0.8 * runs)


if __name__ == "__main__":
    main(best_found, false_claims, whole_campaigns)
