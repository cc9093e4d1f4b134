"""What `create` samples, and to whom it gives it."""

import math
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import pytest
import regex
from scipy import stats

from campaign.studies import FAULTS, items_of, output, query, texts
from mtgauge import Corpus, InputError, InputWarning
from mtgauge.campaign.design import Design
from mtgauge.campaign.forms import shortcuts, wording
from mtgauge.campaign.plan import degrade
from mtgauge.campaign.power import detectable
from mtgauge.campaign.segments import Segment, Text


def sampled(path):
    return query(path, "SELECT * FROM segments")


def test_whole_documents_fill_the_budget_and_domains_keep_their_shares(create):
    systems, corpus = texts(400, per_document=4)
    corpus.domains = ["news"] * 300 + ["chat"] * 100
    path, created = create((systems, corpus), max_segments=83)
    assert set(Counter(row["document"] for row in sampled(path)).values()) == {4}
    assert Counter(row["domain"] for row in sampled(path)) == {"news": 60, "chat": 20}
    assert (created.segments, created.documents) == (80, 20)


def test_a_domain_that_the_sample_lacks_is_named(create):
    systems, corpus = texts(40, per_document=4)
    corpus.domains = ["news"] * 20 + ["chat"] * 20
    with pytest.warns(InputWarning, match="The sample has nothing of (news|chat)"):
        create((systems, corpus), max_segments=4)


@pytest.mark.parametrize("protocol", ["score", "rank", "mqm", "post-edit"])
def test_the_hours_are_a_limit_and_nearly_used(create, protocol):
    _, created = create(600, protocol=protocol, hours=2, raters=3, overlap=0.2, controls=0.1)
    assert 1.7 < created.hours <= 2


def test_one_long_document_is_sampled_in_passages(create):
    with pytest.warns(InputWarning, match="passages"):
        _, created = create(texts(300, per_document=300), max_segments=50)
    assert created.segments == 50


def test_the_seed_settles_the_plan_but_not_the_links(create):
    made = [create(60, max_segments=30, controls=0.2, seed=seed) for seed in (1, 1, 2)]
    first, again, other = (items_of(path) for path, _ in made)
    assert first == again != other
    assert made[0][1].owner_link != made[1][1].owner_link


def test_one_rater_gets_every_system_of_a_segment_and_the_loads_are_even(create):
    path, created = create(texts(200, per_document=7), raters=5)
    met = defaultdict(list)
    for item in items_of(path):
        met[item["segment"], item["name"]] += item["outputs"][0]["systems"]
    assert len(met) == 200
    assert all(sorted(systems) == sorted(FAULTS) for systems in met.values())
    hours = [rater.hours for rater in created.raters]
    assert max(hours) < 1.15 * min(hours)


def test_no_system_tends_to_come_first(create):
    path, _ = create(texts(300, per_document=1), raters=1)
    first = {}
    for item in items_of(path):
        first.setdefault(item["segment"], item["outputs"][0]["systems"][0])
    assert stats.chisquare([list(first.values()).count(name) for name in FAULTS]).pvalue > 0.001


def test_overlap_repeats_and_controls_have_their_shares_and_are_spread(create):
    path, created = create(texts(400, 1), raters=4, overlap=0.25, repeats=0.05, controls=0.1)
    items = items_of(path)
    raters_of = Counter(item["question"] for item in items if item["kind"] == "main")
    assert Counter(raters_of.values()) == {1: 900, 2: 300}
    assert created.items["repeat"] == pytest.approx(0.05 * 1500, abs=4)
    assert created.items["control"] == pytest.approx(0.1 * 1500, abs=4)
    originals = {(i["name"], i["question"]) for i in items if i["kind"] == "main"}
    assert len(originals) == 1500
    assert all((item["name"], item["question"]) in originals for item in items)
    totals = {rater.rater: rater.items for rater in created.raters}
    places = [i["number"] / totals[i["name"]] for i in items if i["kind"] == "control"]
    assert stats.kstest(places, "uniform").pvalue > 0.001


@pytest.mark.parametrize("design", [{"protocol": "post-edit"}, {"criteria": ["comprehension"]}])
def test_with_enough_raters_none_reads_a_segment_twice(create, design):
    path, _ = create(texts(90, 1), raters=3, **design)
    items = items_of(path)
    assert len({(item["name"], item["segment"]) for item in items}) == len(items) == 270
    shares = Counter((item["name"], item["outputs"][0]["systems"][0]) for item in items)
    assert all(26 <= count <= 34 for count in shares.values())
    with pytest.warns(InputWarning, match="up to 2 translations"):
        create(raters=2, **design)


@pytest.mark.parametrize(("systems", "outputs"), [(2, 5), (3, 2), (6, 5), (11, 5), (7, 3)])
def test_rankings_hold_every_output_in_screens_of_the_allowed_size(create, systems, outputs):
    columns = {f"s{n}": [f"text {n}", "the same"] for n in range(systems)}
    path, _ = create((columns, Corpus(["a", "b"])), protocol="rank", per_screen=outputs, raters=1)
    screens = [[o["systems"][0] for o in item["outputs"]] for item in items_of(path)]
    assert len(screens) == math.ceil(systems / outputs)  # and none for the second segment
    assert all(2 <= len(set(screen)) == len(screen) <= outputs for screen in screens)
    assert {name for screen in screens for name in screen} == set(columns)


@pytest.mark.parametrize(
    "lines",
    [
        [output(n, 0) for n in range(5)],
        ["我明天去上海开会。", "他们昨天在北京吃了烤鸭。", "请把窗户关上好吗？"],
        ["น้ำที่นี่ใสมากจริง", "ผู้โดยสารต้องซื้อตั๋วก่อน"],
    ],
)
def test_a_control_differs_inside_and_splits_no_grapheme(lines):
    segments = [
        Segment(n, {"s": Text(line, ((len(line), "</b>"),))}) for n, line in enumerate(lines)
    ]
    known = set(regex.findall(r"\X", "\n".join(lines)))
    for seed in range(30):
        text, tags = degrade(segments[0], "s", segments, Random(seed))
        assert text != lines[0]
        assert (text[0], text[-1]) == (lines[0][0], lines[0][-1])
        assert set(regex.findall(r"\X", text)) <= known
        assert tags == ((len(text), "</b>"),)
    assert degrade(Segment(9, {"s": Text("Save file")}), "s", segments, Random(0)) is None


def test_the_detectable_difference_has_the_stated_power():
    found = detectable(Design(scale=100), 3, [1] * 120)
    critical = stats.t.ppf(1 - 0.05 / 3 / 2, 119)
    power = stats.nct.sf(critical, 119, found.difference / 19 * math.sqrt(120))
    assert power == pytest.approx(0.8, abs=0.005)
    assert detectable(Design(scale=100), 3, [4] * 30).by_documents > 1.3 * found.difference
    assert detectable(Design(scale=100), 3, [60, 60]).by_documents is None
    assert detectable(Design(scale=100), 1, [1] * 50).reason == "there is only one system"


@pytest.mark.parametrize(
    "names", [list(wording()["categories"]), ["语法", "语义", "x", "!", "A/x"]]
)
def test_every_category_has_two_letters_of_its_own(names):
    codes = shortcuts(names)
    assert len(set(codes)) == len(names)
    assert {len(code) for code in codes} == {2}


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"protocol": "mgm"}, "Did you mean 'mqm'"),
        ({"criteria": ["fluent"]}, "Did you mean 'fluency'"),
        ({"protocol": "rank", "scale": 5}, "--scale has no meaning"),
        ({"protocol": "rank", "per_screen": 6}, "--per-screen is 6. Give a number from 2 to 5"),
        ({"scale": 7}, "Give 5"),
        ({"overlap": 20}, "from 0 to 1"),
        ({"hours": math.nan}, "--hours is nan"),
        ({"raters": 10**12}, "--raters is"),
        ({"raters": ["a", "a"]}, "named twice"),
        ({"raters": ["Owner"]}, "owner's link"),
        ({"raters": 9}, "without work"),
        ({"raters_per_item": 3}, "from 1 to 2"),
        ({"show": "nothing"}, "cannot judge the meaning"),
        ({"criteria": ["comprehension"], "show": "source"}, "never shown"),
        ({"url": "example.org"}, "Cannot make links"),
        ({"tutorial": True, "lessons": [{"translations": ["a"], "score": [5, 200]}]}, "within 0"),
    ],
)
def test_a_bad_design_is_refused_and_writes_nothing(create, tmp_path, design, message):
    with pytest.raises(InputError, match=message):
        create(**design)
    assert list(tmp_path.iterdir()) == []


def test_texts_that_do_not_fit_are_refused(create):
    with pytest.raises(InputError, match="System a has 1 segment, and the test set 2"):
        create(({"a": ["x"]}, Corpus(["x", "y"])))
    with pytest.raises(InputError, match="Segment 2 has a text of 20,001"):
        create(({"a": ["x", "y" * 20_001]}, Corpus(["x", "y"])))


def test_names_are_whole_and_storable(create):
    assert [rater.rater for rater in create(raters="solo", criteria="fluency")[1].raters] == [
        "solo"
    ]
    with pytest.raises(InputError, match="not valid Unicode"):
        create(({"caf\udce9": ["x", "y"]}, Corpus(["x", "y"])))


def test_wmt24(cli, data, tmp_path):
    folder, path = data / "wmt24" / "en-de", tmp_path / "wmt.db"
    files = ["-s", folder / "source.txt", "--documents", folder / "documents.tsv"]
    created = cli.json("campaign", "create", folder / "systems", *files, "--raters", 3, "-o", path)
    assert (created["systems"], created["segments"]) == (8, 997)  # without the canary
    columns = [Path(f).read_bytes().split(b"\n")[1:998] for f in (folder / "systems").iterdir()]
    distinct = sum(len(set(outputs)) for outputs in zip(*columns, strict=True))
    assert query(path, "SELECT count(DISTINCT question) AS n FROM items") == [{"n": distinct}]
    assert created["identical_outputs"] == 8 * 997 - distinct
