"""Each protocol in a browser, from the link to the end: one rater by mouse, one by keyboard.

Both rate the same segment from 3 systems, whose outputs have 0, 1 and 2 faults in 8 words.
"""

import pytest
from playwright.sync_api import expect

from campaign.hands import PHONE, TABLET, Finger, Keys, Mouse
from campaign.studies import FAULT, FAULTS
from mtgauge import human
from mtgauge.human.formats.reading import read_judgments

GARBLED = "Cards gives"
# Of the tutorial's texts: the faulty word (or None for an omission), its severity and category.
LESSONS = {
    "fluttered": ("fluttered", "major", "Mistranslation"),
    "Tickets is": ("is", "minor", "Grammar"),
    "Children": (None, "major", "Omission"),
}


@pytest.fixture
def judged(cli, study, visit, tmp_path):
    """The export, after both raters have answered everything with `answer(hands, text)`."""

    def judged(answer, **design):
        own = study(1, raters_per_item=2, **{"tutorial": True} | design)
        for rater, kind in zip(own.raters, (Mouse, Keys), strict=True):
            hands = kind(visit(rater))
            while text := hands.next_text():
                answer(hands, text)
                hands.submit()
            expect(hands.page.get_by_role("heading", name="All done")).to_be_visible()
        cli("campaign", "export", own.path, "-o", tmp_path / "all.jsonl")
        return read_judgments(tmp_path / "all.jsonl")

    return judged


def scores(judgments, **options):
    return [(place.system, place.score) for place in human.rank(judgments, **options).systems]


def expected(*values):
    return list(zip(FAULTS, map(pytest.approx, values), strict=True))


def agreement(judgments, measure, **options):
    figures = human.agreement(judgments, **options).agreement
    return next(f.value for f in figures if (f.kind, f.measure) == ("inter", measure))


def mark_faults(hands, text, classify=False):
    """The rater with the keyboard overlooks the second fault. Gives the number of marks."""
    faults = [(FAULT, "major", "Addition")] * text.count(FAULT)
    faults = [fault for cue, fault in LESSONS.items() if cue in text] or faults
    faults = faults[:1] if isinstance(hands, Keys) else faults
    for nth, (word, severity, category) in enumerate(faults):
        hands.mark(word, nth, severity, category if classify else None)
    return len(faults)


def test_adequacy_and_fluency_side_by_side(judged):
    def answer(hands, text):
        adequacy = 1 if GARBLED in text or "also sails" in text else 5 - text.count(FAULT)
        if isinstance(hands, Keys) and adequacy == 3:
            adequacy = 2
        hands.choose([adequacy, 1 if GARBLED in text else 5 - 2 * text.count(FAULT)])

    judgments = judged(answer, scale=5, criteria=["adequacy", "fluency"])
    assert scores(judgments, criterion="adequacy") == expected(5, 4, 2.5)
    assert scores(judgments, criterion="fluency") == expected(5, 3, 1)
    assert agreement(judgments, "percent", criterion="adequacy") == pytest.approx(2 / 3)
    assert agreement(judgments, "cohen_kappa", criterion="fluency") == 1


def test_comprehension_and_then_one_overall_score(judged):
    def answer(hands, text):
        is_blind = hands.page.locator(".original").count() == 0
        hands.slide(100 - (50 if is_blind else 25) * text.count(FAULT))

    judgments = judged(answer, criteria=["overall", "comprehension"], tutorial=False)
    assert scores(judgments, criterion="comprehension") == expected(100, 50, 0)
    assert scores(judgments, criterion="overall") == expected(100, 75, 50)
    assert agreement(judgments, "alpha") == 1


def test_ranking_with_ties(judged):
    def answer(hands, _):
        texts = hands.page.locator(".current .output .text").all_inner_texts()
        faults = [text.count(FAULT) + (GARBLED in text) for text in texts]
        hands.choose([1 + (min(n, 1) if isinstance(hands, Keys) else n) for n in faults])

    judgments = judged(answer, protocol="rank")
    assert scores(judgments) == expected(1, 0.5, 0)
    # They agree on 2 of 3 pairs, and 1 in 6 of the labels is a tie.
    chance = (1 / 6) ** 2 + (5 / 6) ** 2 / 2
    assert agreement(judgments, "kappa") == pytest.approx((2 / 3 - chance) / (1 - chance))


def test_marking_under_one_criterion(judged):
    judgments = judged(mark_faults, protocol="mark", criteria=["fluency"], tutorial=False)
    assert judgments.criteria == ["fluency"]
    assert scores(judgments) == expected(0, 5, 7.5)
    assert {row.target[e.start : e.end] for row in judgments for e in row.errors} == {FAULT}
    assert agreement(judgments, "span_f1") == pytest.approx(2 * 2 / (3 + 2))


def test_esa(judged):
    judgments = judged(
        lambda hands, text: hands.slide(100 - 25 * mark_faults(hands, text)), protocol="esa"
    )
    assert scores(judgments) == expected(100, 75, 62.5)
    assert scores(judgments, measure="errors") == expected(0, 5, 7.5)
    assert agreement(judgments, "span_f1") == pytest.approx(0.8)


def test_mqm(judged):
    judgments = judged(lambda hands, text: mark_faults(hands, text, classify=True), protocol="mqm")
    assert scores(judgments) == expected(0, 5, 7.5)
    assert {error.category for row in judgments for error in row.errors} == {"Accuracy/Addition"}
    assert agreement(judgments, "category_agreement") == 1


def test_post_editing(judged):
    def answer(hands, text):
        edited = text.replace(FAULT, "fine").replace("Tickets is", "Tickets are")
        if edited != text:
            hands.rewrite(edited)

    judgments = judged(answer, protocol="post-edit")
    assert scores(judgments) == expected(0, 100 / 8, 200 / 8)
    assert len(judgments) == 6
    assert all(0 < row.seconds < 60 for row in judgments)


@pytest.mark.parametrize("device", [PHONE, TABLET], ids=["phone", "tablet"])
@pytest.mark.parametrize(
    ("protocol", "means"),
    [
        ("esa", (100, 75, 50)),
        ("mqm", (0, 5, 10)),
        ("rank", (1, 0.5, 0)),
        ("post-edit", (0, 12.5, 25)),
    ],
)
def test_by_touch(study, visit, device, protocol, means):
    own = study(1, protocol=protocol, raters=1, tutorial=protocol == "esa")
    hands = Finger(visit(own.raters[0], **device))
    while text := hands.next_text():
        if protocol == "rank":
            shown = hands.page.locator(".current .output .text").all_inner_texts()
            hands.choose([1 + each.count(FAULT) for each in shown])
        elif protocol == "post-edit":
            hands.rewrite(text.replace(FAULT, "fine"))
        else:
            faults = mark_faults(hands, text, classify=protocol == "mqm")
            if protocol == "esa":
                hands.slide(100 - 25 * faults)
        assert (
            hands.page.evaluate("document.documentElement.scrollWidth")
            == device["viewport"]["width"]
        )
        hands.submit()
    assert scores(read_judgments(own.path)) == expected(*means)
