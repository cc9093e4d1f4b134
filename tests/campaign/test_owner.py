"""What the owner sees and changes, and what the exports make of checks and shared outputs."""

from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from campaign.studies import FAULTS, Client, careful, items_of, score, texts
from mtgauge import Corpus, InputError, Judgment, Judgments, campaign, human, read_judgments
from mtgauge.campaign.export import read_campaign

SLOW = 60_000  # the results are worked out in a process of their own


def careless(row, _stage):
    return score(30 + row["item"] * 7 % 40)


def test_the_page_shows_the_results_and_changes_the_team(study, visit):
    own = study(12, url="https://example.org/study")
    for client in (own.owner, *own.raters):  # as the proxy would
        client.link = client.link.replace("/study", "")
    own.raters[0].work(careful)
    page = visit(own.owner)
    ranking = page.get_by_role("table", name="Mean score").get_by_role("row")
    expect(ranking).to_contain_text(
        ["system", "Qgood90.00", "Qfair60.00", "Qpoor30.00"], timeout=SLOW
    )

    page.get_by_label("New rater's name").fill("late")
    page.get_by_label("with a share").uncheck()
    page.get_by_role("button", name="Add rater").click()
    link = page.get_by_label("Private link").input_value()
    assert link.startswith("https://example.org/study/#")
    late = Client(own.url, link.replace("/study", ""))
    expect(visit(late).get_by_role("heading", name="Nothing to do yet")).to_be_visible()
    page.locator("#giver").select_option("rater2")
    page.locator("#receiver").select_option("late")
    page.get_by_role("button", name="Hand on").click()
    expect(page.get_by_role("log")).to_contain_text("Handed on 18 items.")
    assert visit.dialogs[-1].startswith("Hand the open work of rater2 to late?")
    page.get_by_role("button", name="Replace link of rater1").click()
    expect(page.get_by_role("log")).to_contain_text("new link of rater1")
    assert page.get_by_label("Private link").first.input_value().startswith("https://example.org/")
    expect(visit(own.raters[0]).locator(".message")).to_contain_text("link is not valid")

    held = []
    page.route("**/api/owner/results", lambda route: held.append(route))
    late.work(careful, most=2)
    with page.expect_request("**/api/owner/results"):
        page.get_by_role("button", name="Refresh").click()
    expect(page.locator("#summary")).to_contain_text("20 of 36")
    expect(page.locator("#stale")).to_contain_text("from when 18 of 36 items were answered")
    held[0].continue_()
    expect(page.locator("#stale")).to_be_empty(timeout=SLOW)
    page.unroute_all()

    page.locator("#leaver").select_option("late")
    page.get_by_label("give that work").uncheck()
    page.get_by_role("button", name="Withdraw open work").click()
    expect(page.locator("#summary")).to_have_text("All 20 items are answered.")


def test_a_careless_late_rater_is_flagged_beside_the_verdict_and_excluded(study, visit):
    own = study(40, raters=1, overlap=0.2, controls=0.1)
    own.raters[0].work(careful, most=70)
    Client(own.url, campaign.add_rater(own.path, "late")[0]).work(careless)
    own.raters[0].work(careful)
    page = visit(own.owner)
    verdict = page.locator("section").filter(has=page.get_by_role("heading", name="Verdict"))
    expect(verdict.locator(".caution")).to_contain_text("late (failed controls", timeout=SLOW)

    page.locator("#leaver").select_option("late")
    page.get_by_role("button", name="Exclude").click()
    expect(page.get_by_role("log")).to_contain_text("to the other raters")
    expect(verdict.locator(".caution")).to_have_text("⚠ Excluded: late.", timeout=SLOW)
    own.raters[0].work(careful)
    with page.expect_download(timeout=SLOW) as download:
        page.get_by_role("button", name="CSV").click()
    table = pd.read_csv(download.value.path())
    counted = table[table.system.isin(FAULTS)]
    assert (set(table.rater), len(counted)) == ({"rater1"}, 120)
    assert dict(counted.groupby("system").score.mean()) == {"Qgood": 90, "Qfair": 60, "Qpoor": 30}

    page.get_by_role("button", name="Count late again").click()
    expect(page.get_by_role("log")).to_contain_text("count again")
    assert read_campaign(own.path).raters == ["rater1", "late"]


@pytest.mark.parametrize("protocol", ["score", "rank"])
def test_every_rater_has_controls_and_overlap(create, protocol):
    path, _ = create(48, protocol=protocol, raters=8, overlap=0.05, controls=0.02, repeats=0.3)
    planned = items_of(path)
    campaign.add_rater(path, "late")
    campaign.add_rater(path, "heir", share=False)
    campaign.hand_on(path, "rater1", "heir")
    now = items_of(path)
    for items, names in ((planned, {i["name"] for i in planned}), (now, {"late", "heir"})):
        holders = Counter(item["question"] for item in items if item["kind"] == "main")
        assert names <= {item["name"] for item in items if holders[item["question"]] > 1}
        assert names <= {item["name"] for item in items if item["kind"] == "control"}
    originals = {(i["name"], i["question"]) for i in now if i["kind"] == "main"}
    assert all((item["name"], item["question"]) in originals for item in now)


def test_work_that_nobody_can_take_waits_for_a_new_rater(cli, study):
    own = study(4, raters_per_item=2)
    own.raters[1].work(careless, most=5)
    assert "Nobody could take 12" in cli("campaign", "exclude", own.path, "rater2").stdout
    assert "only from excluded raters" in cli.error("campaign", "export", own.path)
    assert "is excluded" in cli.error("campaign", "hand-on", own.path, "rater1", "rater2")
    campaign.add_rater(own.path, "new", share=False)
    assert campaign.exclude(own.path, "rater2") == (0, 12, 0)
    assert campaign.exclude(own.path, "rater2") == (0, 0, 0)
    assert (
        "Withdrew 12 open" in cli("campaign", "withdraw", own.path, "new", "--no-reassign").stdout
    )
    cli("campaign", "include", own.path, "rater2")
    assert len(read_campaign(own.path)) == 5


def test_status_and_export_leave_a_rater_out_for_once(cli, study, write):
    own = study(8)
    own.raters[0].work(careful)
    own.raters[1].work(careless)
    status = cli.json("campaign", "status", own.path, "--exclude-rater", "rater2")
    assert [place["score"] for place in status["ranking"]["systems"]] == [90, 60, 30]
    assert "Too few controls answered to check rater1" in cli("campaign", "status", own.path).stdout
    assert status["excluded"] == ["rater2"]
    cli("campaign", "export", own.path, "--exclude-rater", "rater2", "-o", "a.jsonl")
    assert read_judgments("a.jsonl").raters == ["rater1"]
    assert read_campaign(own.path).raters == ["rater1", "rater2"]
    with pytest.raises(InputError, match="Did you mean 'rater2'"):
        campaign.status(own.path, exclude_raters=["rater22"])


def test_the_study_files_excluded_raters_are_left_out_of_the_status(cli, study, write):
    own = study(8)
    own.raters[0].work(careful)
    own.raters[1].work(careless)
    write("mtgauge.toml", 'exclude_rater = ["rater2", "of another file"]')
    status = cli.json("campaign", "status", own.path)
    assert status["excluded"] == ["rater2"]
    assert [place["score"] for place in status["ranking"]["systems"]] == [90, 60, 30]
    assert cli("campaign", "status", own.path).stdout.endswith("Excluded: rater2.\n")
    assert "no rater 'x'" in cli.error("campaign", "status", own.path, "--exclude-rater", "x")
    cli("campaign", "export", own.path, "-o", "all.jsonl")  # which the study's commands may read
    assert read_judgments("all.jsonl").raters == ["rater1", "rater2"]


def test_a_rater_may_be_excluded_again_or_before_answering(cli, study):
    own = study(9, raters=3)
    own.raters[0].work(careful)
    own.raters[1].work(careless)
    campaign.exclude(own.path, "rater2")
    rank = ["human", "rank", own.path]
    again = cli.json(*rank, "--exclude-rater", "rater2", "--exclude-rater", "rater3")
    assert [place["score"] for place in again["systems"]] == [90, 60, 30]
    assert "no rater 'rater4'" in cli.error(*rank, "--exclude-rater", "rater4")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_plain_mean_in_a_spreadsheet_is_right_and_it_reads_back(cli, study, write, name):
    systems, corpus = texts(12)
    systems["Qtwin"] = systems["Qgood"][:6] + systems["Qpoor"][6:]
    own = study((systems, corpus), raters=1, controls=0.3, repeats=0.3)
    own.raters[0].work(careful)
    cli("campaign", "export", own.path, "-o", name)
    table = pd.read_csv(name) if name == "a.csv" else pd.read_excel(name, engine="openpyxl")
    groups = table.groupby("system").score
    assert {system: (groups.mean()[system], groups.size()[system]) for system in systems} == {
        "Qgood": (90, 12), "Qfair": (60, 12), "Qpoor": (30, 12), "Qtwin": (60, 12),
    }  # fmt: skip
    table.sort_values("system", ascending=False).to_csv("sorted.csv", index=False)

    def answers(judgments):
        return Counter((frozenset(r.systems), r.segment, r.score, r.control) for r in judgments)

    original = read_campaign(own.path)
    for judgments in map(read_judgments, (name, "sorted.csv")):
        assert answers(judgments) == answers(original)
        assert human.raters(judgments).raters[0].controls_noticed == sum(
            r.control for r in original
        )


def test_a_repeat_is_not_one_more_rater():
    """A ranks the pair thrice alike, and B the other way. Between them, they never agree."""
    rows = [
        Judgment(system, 1, rater, rank=rank, screen=f"{rater}{screen}")
        for rater, screens, order in (("A", 3, "xy"), ("B", 1, "yx"))
        for screen in range(screens)
        for rank, system in enumerate(order, 1)
    ]
    figures = {(f.kind, f.measure): f.value for f in human.agreement(Judgments(rows)).agreement}
    assert (figures["inter", "percent"], figures["intra", "percent"]) == (0, 1)
    scores = [Judgment("x", 1, rater, score=n) for rater, n in (("A", 90), ("A", 70), ("B", 20))]
    assert human.rank(Judgments(scores)).systems[0].score == (80 + 20) / 2


def test_mqm_tsv_has_places_in_documents_and_every_criterions_errors(cli, study, write):
    outputs = ["", *(f"line {n}" for n in range(2, 7))]  # a blank line is not rated, but counts
    corpus = Corpus(sources=outputs, documents=list("aaabbb"))
    own = study(
        ({"s": outputs}, corpus), protocol="mark", criteria=["fluency", "adequacy"], raters=1
    )
    error = {"severity": "major", "start": 0, "end": 4}
    for item in items_of(own.path):
        errors = [error] * (item["stage"] == 1 and item["segment"] == 6)
        if item["segment"] in (3, 6):
            assert own.raters[0].answer(item["number"], {"seconds": 1, "errors": errors})[0] == 200
    cli("campaign", "export", own.path, "-o", "a.tsv")
    cli("human", "convert", own.path, "-o", "b.tsv")
    found = defaultdict(list)
    for _, row in pd.read_csv("a.tsv", sep="\t").iterrows():
        found[row.doc, row.doc_id, row.seg_id].append(row.severity)
    assert found == {("a", 3, 3): ["No-error"], ("b", 3, 6): ["Major"]}
    assert Path("a.tsv").read_text() == Path("b.tsv").read_text()
