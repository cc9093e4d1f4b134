"""What the adaptive design finds and claims, in replays of real ratings: benchmarks/adaptive.py"""

import json
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

import mtgauge
from harness import DATA, lines, main, report
from mtgauge import Corpus, Scores, campaign, human
from mtgauge.campaign.rounds import Dealer
from mtgauge.campaign.store import changing, queries
from mtgauge.feedback import recorded_warnings
from mtgauge.scores import Array, Positions, number_labels
from mtgauge.stats.race import Race, cut_passages, shuffled
from mtgauge.stats.sequential import Tally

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


def _looks(values: Array, units: Positions, generator: np.random.Generator) -> Iterator[Tally]:
    """Run a race without a budget, and yield the tally after every page."""
    passages = shuffled(cut_passages(units), generator)
    race, seen = Race(len(values), [len(p) for p in passages]), np.full(values.shape, np.nan)
    current = race.plan(Tally(seen, units))
    while current.stop is None:
        for passage in passages[current.start : current.end]:
            for system in generator.permutation(current.systems):
                seen[system, passage] = values[system, passage]
                yield Tally(seen, units)
        current = race.plan(Tally(seen, units), current)


def false_winners() -> None:
    """Systems are made equal by dealing each document's translations out among them at random."""
    _, values, _, units = _wmt23()
    generator = np.random.default_rng(0)
    for systems, runs in [(2, RUNS), (4, RUNS // 2)]:
        winners = claims = 0
        for _ in range(runs):
            dealt = np.argsort(generator.random((len(values), units.max() + 1)), axis=0)
            equal = np.take_along_axis(values, dealt[:systems, units], axis=0)
            looks = [tally.beats(0.05) for tally in _looks(equal, units, generator)]
            claims += any(beats.any() for beats in looks)
            winners += any(beats.sum(axis=1).max() == systems - 1 for beats in looks)
        work = f"Winner among {systems} equal systems, a look after every page, {runs:,} runs"
        result = f"any difference claimed in {claims / runs:.1%}"
        report(work, f"{winners / runs:.1%}", "", result, "at most 6%", winners <= 0.06 * runs)


def _work(db: sqlite3.Connection, names: Sequence[str], values: Array, random: Random) -> None:
    """Let three raters of different speeds answer with the real ratings, to the campaign's end."""
    dealer, paces = Dealer(db), {"rater1": 4, "rater2": 2, "rater3": 1}
    while paces:
        [name] = random.choices(list(paces), list(paces.values()))
        rater = queries.raters_by_name(db)[name]
        if queries.first_open_item(db, rater["id"]) is None:
            dealer.catch_up(db)
            dealer.deal(db, rater)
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
    main(best_found, false_winners, whole_campaigns)
