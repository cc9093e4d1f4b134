"""ULC and QUEEN, and the mark that all these metrics carry."""

from itertools import permutations, product
from random import Random
from statistics import mean

import pytest

import mtgauge
from mtgauge.scoring import score_systems
from mtgauge.tuning import oracle, tune
from support import FERRY, ROOT

RECALL = "ngram:order=1,measure=recall"
ULC = f"ulc:metrics=[{RECALL},wer]"
REFERENCES = ["a b c d"] * 2
SYSTEMS = {"good": ["a b c x", "a b c x"], "poor": ["a b c d", "x x x x"], "bad": ["a x x x"] * 2}


def scored(systems, references, spec, **options):
    return score_systems(systems, mtgauge.Corpus(references), [spec], **options)[spec]


def test_ulc_by_arithmetic():
    # Recall is 75, 50 and 25, and WER 25, 50 and 75. Over the segments both reach 100.
    found = scored(SYSTEMS, REFERENCES, ULC)
    expected = [50 * (1 + 2 / 3), 50 * (2 / 3 + 1 / 3), 50 * (1 / 3 + 0)]
    assert [scores.score for scores in found.values()] == pytest.approx(expected)
    assert [x for scores in found.values() for x in scores.segments] == pytest.approx(
        [75, 75, 100, 0, 25, 25]
    )
    totals_only = scored(SYSTEMS, REFERENCES, ULC, segments=False)["good"]
    assert (totals_only.score, totals_only.signature) == (
        found["good"].score,
        found["good"].signature,
    )


def test_ulc_depends_on_the_other_systems_unless_its_signature_fixes_the_scale():
    together = scored(SYSTEMS, REFERENCES, ULC)["bad"]
    alone = mtgauge.score(SYSTEMS["bad"], REFERENCES, ULC)
    assert alone.score == pytest.approx(50 * (1 + 0))
    assert "for one alone" in alone.warnings[0]
    again = mtgauge.score(SYSTEMS["bad"], REFERENCES, together.signature)
    assert (again.score, list(again.warnings)) == (pytest.approx(50 / 3), [])


def test_ulc_is_compared_and_resampled_like_any_metric():
    systems = {"good": ["a b c x"] * 30, "bad": ["a x x x"] * 30}
    [ranking] = mtgauge.compare(systems, ["a b c d"] * 30, [ULC]).comparisons
    assert ranking.leaders == ["good"]


def test_ulc_takes_the_nth_candidates_for_the_nth_system():
    pools = list(zip(*SYSTEMS.values(), strict=True))
    best = oracle(pools, REFERENCES, ULC, corpus_level=True)
    assert best.texts == ["a b c d", "a b c x"]
    # Recall is 87.5 and WER 12.5, on the scales of the three systems.
    assert best.scores.score == pytest.approx(50 * (87.5 / 75 + 62.5 / 75))
    assert best.signature == scored(SYSTEMS, REFERENCES, ULC)["good"].signature


def test_ulc_can_be_tuned_for_on_pools_of_any_size():
    first = [{"text": "a x x x", "features": [0]}, {"text": "a b c d", "features": [-1]}]
    pools = [first, [{"text": "a b x x", "features": [0]}]]
    # The first candidates have a recall of 37.5 and a WER of 62.5, and the last 75 and 25.
    tuned = tune(pools, REFERENCES, ULC)
    assert (tuned.before, tuned.after) == pytest.approx((50 * (1 / 2 + 0), 50 * (1 + 3 / 5)))
    again = mtgauge.score(["a b c d", "a b x x"], REFERENCES, tuned.signature)
    assert (again.score, list(again.warnings)) == (pytest.approx(tuned.after), [])


def test_queen_by_arithmetic():
    # WER between the references is 25, 50 and 50, both ways. The output's is 25, 50 and 75.
    references = [["a b c d", "a b c x", "a b y y"]]
    assert mtgauge.score("z b c d", references, "queen:metrics=[wer]").score == pytest.approx(
        100 * (6 + 4 + 0) / 18
    )


def test_queen_needs_all_its_metrics_to_agree():
    references = [["a b c d", "a b c x", "a b y y"]]
    assert mtgauge.score("d c b a", references, f"queen:metrics=[{RECALL}]").score > 50
    assert mtgauge.score("d c b a", references, f"queen:metrics=[{RECALL},wer]").score == 0


def test_queen_king_and_jack_are_their_definitions():
    random = Random(3)
    texts = [[" ".join(random.choices("abc", k=5)) for _ in range(6)] for _ in range(7)]
    systems, columns = dict(zip("xyz", texts, strict=False)), texts[3:]
    columns[1][2] = None
    known = {}

    def x(a, b):
        if (a, b) not in known:
            known[a, b] = mtgauge.score(a, b, RECALL).score, -mtgauge.score(a, b, "wer").score
        return known[a, b]

    def at_least(ours, theirs):
        return all(a >= b for a, b in zip(ours, theirs, strict=True))

    def queen(text, models):
        triples = product(models, permutations(models, 2))
        return mean(at_least(x(text, r), x(*pair)) for r, pair in triples)

    queens, kings, jacks = [], [], []
    for segment in zip(*texts, strict=True):
        outputs, models = segment[:3], list(filter(None, segment[3:]))
        queens.append(100 * queen(outputs[0], models))
        rests = [(r, models[:n] + models[n + 1 :]) for n, r in enumerate(models)]
        kings.append(mean(all(queen(r, o) > queen(a, o) for a in outputs) for r, o in rests))
        good = list(permutations([a for a in outputs if queen(a, models)], 2))
        jacks.append(mean(any(at_least(x(a, r), x(a, b)) for a, b in good) for r in models))
    found = scored(systems, dict(enumerate(columns)), f"queen:metrics=[{RECALL},wer]")["x"]
    assert found.segments == pytest.approx(queens)
    expected = {"king": 100 * mean(kings), "jack": 100 * mean(jacks)}
    assert found.reduction.details(found.totals) == pytest.approx(expected)
    assert all(0 < value < 100 for value in expected.values())


def test_queen_can_be_compared_and_has_no_jack_for_one_system():
    references = [["a b c d", "a b c x", "a b y y"]] * 2
    [ranking] = mtgauge.compare(SYSTEMS, references, ["queen:metrics=[wer]"]).to_dict()[
        "comparisons"
    ]
    # As above, a WER of up to 25 meets all 6 pairs of references, and one of 50 meets 4.
    met = {"good": 6 + 6 + 4, "poor": (6 + 6 + 4 + 0) / 2, "bad": 4}
    assert {row["system"]: row["score"] for row in ranking["systems"]} == pytest.approx(
        {name: 100 * triples / 18 for name, triples in met.items()}
    )
    alone = mtgauge.score(SYSTEMS["good"], references, "queen")
    assert list(alone.reduction.details(alone.totals)) == ["king"]


@pytest.mark.parametrize(
    ("spec", "references", "message"),
    [
        ("queen", ["a", "b"], "at least three. For the test set there is only 1 reference"),
        ("queen", [["a", "b", "c"], ["a", "b"]], "For segment 2 there are only 2 references"),
        ("queen:metrics=[comet-qe]", ["a", "b"], "no similarity to one reference"),
        ("ulc:metrics=[]", ["a", "b"], "needs metrics"),
        ("ulc:metrics=[bleu,lrscore]", ["a", "b"], "needs the source"),
        ("ulc:system_scale=[0,1]", ["a", "b"], "for each of its 3 metrics"),
    ],
)
def test_bad_combinations(spec, references, message):
    with pytest.raises(mtgauge.InputError, match=message):
        mtgauge.score(["a", "b"], references, spec)


def test_these_metrics_are_marked_and_listed_apart(cli):
    marked = [metric for metric in cli.json("metrics")["metrics"] if metric["after_the_paper"]]
    names = ["ncd", "lrscore", "blanc", "atec", "tesla", "sepia", "bewte", "meant", "ulc", "queen"]
    assert [metric["name"] for metric in marked] == names
    assert all(metric["our_choices"] for metric in marked)
    before, after = cli("metrics").stdout.split("AFTER THE PAPER")
    assert "(after the paper)" not in before
    assert after.count("Citation:") == after.count("(after the paper)") == len(names)
    assert "|basis=after-the-paper" in mtgauge.score(FERRY, FERRY, "blanc").signature


def test_the_manual_lists_every_choice(cli):
    manual = (ROOT / "docs/reference/metrics.md").read_text(encoding="utf-8")
    choices = [
        choice for metric in cli.json("metrics")["metrics"] for choice in metric["our_choices"]
    ]
    assert len(choices) >= 10
    assert [choice for choice in choices if choice not in manual] == []
