"""Adaptive campaigns: their rounds, their stops, their exports, and replays of them."""

import warnings
from collections import Counter, defaultdict
from random import Random

import numpy as np
import pytest
from playwright.sync_api import expect

import mtgauge
from campaign.hands import Keys
from campaign.studies import FAULT, FAULTS, Client, items_of, query, score, texts
from mtgauge import Corpus, InputError, InputWarning, campaign, human
from mtgauge.campaign.export import read_campaign
from mtgauge.campaign.rounds import AnswerValues
from mtgauge.campaign.store import reading

CHECKED = {"overlap": 0.2, "controls": 0.1, "repeats": 0.05}


def field(means, segments=200, seed=0):
    """Systems whose every output begins with the score that it deserves."""
    generator = np.random.default_rng(seed)
    hardness = generator.normal(0, 8, segments)
    systems = {
        f"Q{n}": [
            f"{value:.0f} points for version{n} of line{at} here"
            for at, value in enumerate(generator.normal(mean + hardness, 4).clip(0, 100))
        ]
        for n, mean in enumerate(means)
    }
    sources = [f"QUELLE {at}" for at in range(segments)]
    return systems, Corpus(sources=sources, documents=[at // 2 for at in range(segments)])


def reads(row, _stage):
    return score(int(row["outputs"][0]["text"].split()[0]))


def take_turns(raters, judge=reads):
    """Work a few items each, in turn, until nobody is given more."""
    while busy := [rater for rater in raters if rater.get("todo")["open"]]:
        for rater in busy:
            rater.work(judge, most=7)


def race_of(own):
    return campaign.status(own.path).progress.race


def test_later_passages_go_to_those_that_can_still_win(study):
    own = study(field([70, 66, 45, 30]), adaptive=True, raters=3, **CHECKED)
    take_turns(own.raters)
    status = campaign.status(own.path)
    assert status.ranking.verdict.endswith("Q0 is significantly better than each of the others.")
    race = status.progress.race
    assert (race.stop, status.progress.is_running) == ("winner", False)
    assert [(s.system, s.beaten_by) for s in race.systems][:2] == [("Q0", None), ("Q1", "Q0")]
    counts = {place.system: place.judgments for place in status.ranking.systems}
    assert counts["Q3"] < counts["Q1"] < 200
    assert not any(name in "".join(own.raters[0].received) for name in counts)

    items = [item for item in items_of(own.path) if item["kind"] == "main"]
    seen, raters = defaultdict(set), defaultdict(set)
    for item in items:
        seen[item["name"], item["segment"]].add(item["outputs"][0]["systems"][0])
        raters[item["question"]].add(item["name"])
    # Only the stop withdraws some versions of a passage.
    assert sum({"Q0", "Q1"} <= systems for systems in seen.values()) > 0.9 * len(seen)
    assert max(Counter((item["name"], item["question"]) for item in items).values()) == 1
    assert 0.1 < sum(len(names) > 1 for names in raters.values()) / len(raters) < 0.35
    for rater in ("rater1", "rater2", "rater3"):
        kinds = Counter(item["kind"] for item in items_of(own.path) if item["name"] == rater)
        assert kinds["control"] / kinds["main"] == pytest.approx(0.1, abs=0.04)
        assert kinds["repeat"] / kinds["main"] == pytest.approx(0.05, abs=0.04)


def test_nobody_waits_for_a_rater_who_has_stalled_and_no_open_page_is_taken(study):
    own = study(field([70, 50, 30]), adaptive=True)
    slow, quick = own.raters
    [first, *_] = held = [row for row in slow.get("pages/next")["rows"] if "item" in row]
    assert slow.get("pages/next")["progress"]["total"] > len(held)
    quick.work(reads)
    assert race_of(own).stop == "winner"
    assert slow.get("pages/next")["progress"] == {"done": 0, "total": len(held)}
    assert slow.answer(first["item"], reads(first, 0))[0] == 200


def test_a_stop_is_undone_when_its_answers_no_longer_count(study, cli):
    own = study(field([70, 50]), adaptive=True)
    own.raters[0].work(lambda row, _: score(100 - reads(row, 0)["scores"]["overall"]))
    assert str(race_of(own)).endswith("Q1 was shown to be the best.")
    campaign.exclude(own.path, "rater1", reassign=False)
    own.raters[1].work(reads, most=3)
    assert race_of(own).stop is None
    assert "holds however often you look" in cli("campaign", "status", own.path).stdout
    own.raters[1].work(reads)
    assert str(race_of(own)).endswith("Q0 was shown to be the best.")
    assert own.raters[0].get("todo")["open"] is None


def test_a_budget_drops_systems_and_says_which_went_without_proof(study, cli):
    own = study(field([60] * 6), adaptive=True, budget=200)
    take_turns(own.raters)
    race = race_of(own)
    assert (race.stop, race.spent) == ("budget", len(items_of(own.path)))
    assert 190 < race.spent <= 200
    assert [(s.in_race, s.beaten_by) for s in race.systems] == [(True, None)] * 2 + [
        (False, None)
    ] * 4
    printed = cli("campaign", "status", own.path).stdout
    assert printed.count("dropped to fit the budget, but not shown to be worse") == 4
    assert "no clear winner" in printed


def test_a_spent_budget_is_raised_while_the_server_runs(study, create, cli):
    own = study(field([70, 50, 30]), adaptive=True, budget=30)
    take_turns(own.raters)
    assert (race_of(own).stop, race_of(own).spent) == ("budget", 30)
    assert "campaign extend" in cli("campaign", "status", own.path).stdout
    extend = "campaign", "extend", own.path, "--budget"
    assert "The budget is 30 already" in cli.error(*extend, 30)
    assert "now 600 outputs" in cli(*extend, 9999).stdout  # 3 systems on 200 segments
    assert (race_of(own).stop, race_of(own).budget) == (None, 600)
    take_turns(own.raters)
    assert str(race_of(own)).endswith("Q0 was shown to be the best.")
    assert max(Counter(item["question"] for item in items_of(own.path)).values()) == 1
    assert "covers all 600 outputs" in cli.error(*extend, 9999)
    assert "Only an adaptive" in cli.error("campaign", "extend", create()[0], "--budget", 99)


def test_a_margin_stops_it_and_each_passage_gets_its_raters(study):
    own = study(field([60, 60]), adaptive=True, margin=6, raters=3, raters_per_item=2)
    take_turns(own.raters)
    assert race_of(own).stop == "margin"
    raters = Counter(item["question"] for item in items_of(own.path))
    assert max(raters.values()) == 2 == np.median(list(raters.values()))


def test_raters_come_and_go_as_in_any_campaign(study):
    own = study(field([70, 67, 64]), adaptive=True, **CHECKED)
    own.raters[0].work(reads, most=5)
    own.raters[1].work(reads, most=40)
    link, _ = campaign.add_rater(own.path, "late")
    assert campaign.withdraw(own.path, "rater1").reassigned
    take_turns([*own.raters, Client(own.url, link)])
    progress = campaign.status(own.path).progress
    assert (progress.race.stop, progress.raters[0].done) == ("winner", 5)
    assert progress.raters[2].done > 40


@pytest.mark.parametrize("protocol", ["esa", "mqm"])
def test_every_export_gives_the_planner_s_own_test(study, cli, tmp_path, protocol):
    random = Random(0)

    def marks(row, _stage):
        count = row["outputs"][0]["text"].count(FAULT) + random.randrange(3)
        category = "Other" * (protocol == "mqm")
        errors = [
            {"severity": "minor", "start": n, "end": n + 1, "category": category}
            for n in range(count)
        ]
        return {
            **(score(90 - 9 * count) if protocol == "esa" else {"seconds": 3}),
            "errors": errors,
        }

    own = study(90, protocol=protocol, adaptive=True, budget=200, overlap=0.2, controls=0.1)
    take_turns(own.raters, marks)
    with reading(own.path) as db:
        (values := AnswerValues(db)).catch_up(db)
    tally, names = values.tally([]), list(FAULTS)
    for ending in ["jsonl", "csv", "xlsx", *["tsv"] * (protocol == "mqm")]:
        cli("campaign", "export", own.path, "-o", file := tmp_path / f"export.{ending}")
        ranked, [compared] = (
            cli.json("human", "rank", file),
            cli.json("compare", "--human", file)["comparisons"],
        )
        assert ranked["adaptive"]["unit"] == "document"
        assert "sequential test" in ranked["method"]
        if ending == "tsv":  # which has no repeats
            continue
        assert len(ranked["pairs"]) == len(compared["pairs"]) == 3
        for pair in [*ranked["pairs"], *compared["pairs"]]:
            a, b = names.index(pair["a"]), names.index(pair["b"])
            assert pair["p"] == pytest.approx(tally.p_values[a, b])
    assert "only its own test" in cli.error("human", "rank", file, "--test", "rank-sum")
    assert "different segments" in cli("human", "errors", file).stderr


def test_an_export_is_not_ranked_by_means_over_different_documents():
    """The poor system left while the documents were easy. The good one met the hard ones too."""
    rows = [
        mtgauge.Judgment(
            system, n, "A", score=value, document=f"d{n // 2}", adaptive_unit="document"
        )
        for n in range(1, 121)
        for system, value in {"good": 90 if n <= 60 else 30, "poor": 80}.items()
        if n <= 60 or system == "good"
    ]
    result = human.rank(mtgauge.Judgments(rows))
    assert [(p.system, p.score) for p in result.systems] == [
        ("good", pytest.approx(60)),
        ("poor", pytest.approx(50)),
    ]
    assert result.verdict.endswith("good is significantly better than poor.")


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"budget": 29}, "too small for one round.* Give --budget 30 or more"),
        ({"hours": 0.01}, "--hours 0.01 is too little.* Allow 0.07 or more"),
        ({"protocol": "rank"}, "--adaptive has no meaning in the protocol rank"),
        ({"criteria": ["adequacy", "fluency"]}, "for one criterion"),
        ({"criteria": ["comprehension"]}, "spoils comprehension"),
        ({"margin": 0}, "above 0"),
        ({"adaptive": False, "budget": 99}, "--budget has no meaning without --adaptive"),
    ],
)
def test_refusals(create, design, message):
    with pytest.raises(InputError, match=message):
        create(90, **{"adaptive": True} | design)


def test_the_least_budget_does_and_few_documents_are_warned_of(create):
    assert create(90, adaptive=True, budget=30)[1].budget == 30
    assert create(90, adaptive=True, hours=0.07)[1].hours <= 0.07
    with pytest.warns(InputWarning, match="With 3 documents, no winner.* --unit segment"):
        create(texts(90, 30), adaptive=True)
    with warnings.catch_warnings(action="error", category=InputWarning):
        create(texts(90, 30), adaptive=True, unit="segment")


def test_a_campaign_runs_to_its_own_stop_in_the_browser_across_a_crash(create, serve_apart, visit):
    path, created = create(texts(60, 1), adaptive=True, raters=1)
    own = serve_apart(path, created)
    page = visit(own.raters[0])
    hands, answered = Keys(page), 0
    while text := hands.next_text():
        hands.slide(90 - 30 * text.count(FAULT))
        hands.submit()
        if (answered := answered + 1) == 33:  # in the second round
            page.wait_for_selector(".current")
            decided = query(path, "SELECT * FROM rounds")
            own.process.kill()
            own.process.wait()
            own = serve_apart(path, created, own.url.rpartition(":")[2])
    expect(page.get_by_role("heading", name="All done")).to_be_visible()
    assert len(read_campaign(path)) == answered == 60
    *rounds, stop = query(path, "SELECT * FROM rounds")
    assert (rounds, stop["stop"]) == (decided, "winner")
    owner = visit(own.owner)
    expect(owner.locator("#summary")).to_contain_text("Qgood was shown to be the best")
    states = owner.get_by_role("table", name="after the last round").get_by_role("row")
    expect(states).to_contain_text(
        ["state", "the winner", *["worse than Qgood"] * 2], timeout=60_000
    )


def test_a_replay_of_wmt23_finds_the_best_system_more_often(cli, data):
    """1,000 runs of benchmarks/adaptive.py give 89% and 63%. The bounds allow for 100 runs."""
    folder = data / "meta/wmt23-en-de"
    replay = ["campaign", "simulate", folder / "human.tsv", "--budget", 1200, "--runs", 100]
    replay += ["--documents", folder / "documents.tsv"]
    adaptive, even = cli.json(*replay, "--adaptive"), cli.json(*replay)
    assert adaptive["best_found"] >= 0.8 > 0.75 > even["best_found"] > 0.5
    assert (adaptive["best"], adaptive["segments"]) == ("GPT4-5shot", 460)
    assert 1150 < adaptive["judgments"] <= 1200 >= even["judgments"]


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_replay_counts_right_and_wrong_claims(adaptive):
    noise = np.random.default_rng(0).normal(size=(3, 300))
    noise -= noise.mean(axis=1, keepdims=True)
    options = {"adaptive": adaptive, "runs": 40}
    clear = campaign.simulate(
        dict(zip("abc", noise + np.c_[[0, 2, 0]], strict=True)), 450, **options
    )
    assert (clear.best, clear.best_found, clear.winner_claimed, clear.wrong_claims) == (
        "b",
        1,
        1,
        0,
    )
    assert clear.judgments < 150 if adaptive else clear.judgments == 450
    equal = campaign.simulate({"a": noise[0], "b": noise[1]}, 100, alpha=0.5, **options)
    assert 0 < equal.wrong_claims == equal.winner_claimed <= 0.6


def test_a_replay_reads_a_metric_s_scores_and_refuses_what_it_cannot_replay(cli, write):
    rows = [
        f"{name}\t{n}\t{n % 7 + gap}\t1"
        for name, gap in {"a": 0, "b": 3}.items()
        for n in range(1, 41)
    ]
    table = write("scores.tsv", ["system\tsegment\tter\tcomet", *rows[:-1]])
    replay = ["campaign", "simulate", table, "--adaptive", "--runs", 3]
    result = cli.json(*replay, "-m", "ter", "--budget", 70)
    assert (result["best"], result["segments"], result["winner_claimed"]) == ("a", 39, 1)
    assert "1 segment that some systems lack" in result["warnings"][0]
    assert "Give --budget 20 or more" in cli.error(*replay, "-m", "ter", "--budget", 19)
    assert "Choose from: ter or comet" in cli.error(*replay, "-m", "bleu", "--budget", 70)
    with pytest.raises(InputError, match="No segment is rated for every system"):
        campaign.simulate({"a": [1, None], "b": [None, 2]}, 50)
