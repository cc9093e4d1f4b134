"""WER, CER, PER, CharacTER and TERp against obvious code, peers and arithmetic."""

from itertools import islice
from random import Random

import cer
import pytest

import mtgauge
from mtgauge.text.edits import OptimalAlignments, edit_script
from support import FERRY, SPACES, mutated
from twins import alignments, distance

pytestmark = pytest.mark.kernel


def similar_pairs(seed, count, longest):
    random = Random(seed)
    for _ in range(count):
        alphabet = ["a", "bb", "é", "我们", "ccc", "d", "ee", "f"][: random.randint(1, 8)]
        words = random.choices(alphabet, k=random.randint(0, longest))
        yield mutated(random, words, alphabet, random.randint(0, 2 + longest // 8)), words


def details(result):
    return result.reduction.details(result.totals)


@pytest.mark.parametrize(("count", "longest"), [(300, 10), (40, 140), (4, 600)])
def test_wer_and_cer_are_the_textbook_distance(count, longest):
    for hypothesis, reference in similar_pairs(longest, count, longest):
        script = edit_script(hypothesis, reference)
        assert script.edits == distance(hypothesis, reference)
        for kind, i, j in script.steps:
            assert (kind == "match") == (None not in (i, j) and hypothesis[i] == reference[j])
        counts = [script.count(kind) for kind in ("substitution", "deletion", "insertion")]
        result = mtgauge.score(" ".join(hypothesis), " ".join(reference), "wer:tokenize=none")
        assert result.totals.tolist() == [*counts, len(reference)]
        texts = " ".join(hypothesis)[:longest].strip(), " ".join(reference)[:longest].strip()
        assert mtgauge.score(*texts, "cer").totals[:3].sum() == distance(*texts)


def test_optimal_alignments_are_counted_and_listed():
    for hypothesis, reference in similar_pairs(1, 150, 4):
        hypothesis = hypothesis[:5]
        every = list(alignments(hypothesis, reference))
        cost = distance(hypothesis, reference)
        expected = [kinds for kinds in every if len(kinds) - kinds.count("match") == cost]
        optimal = OptimalAlignments(hypothesis, reference)
        listed = [[step.kind for step in script.steps] for script in optimal]
        assert sorted(listed) == sorted(expected)
        assert optimal.count() == len(expected)
        assert next(iter(optimal)) == edit_script(hypothesis, reference)


def test_alignments_are_listed_lazily():
    """Any 100 of the 200 words may be the ones that match: 200 choose 100."""
    optimal = OptimalAlignments(["a"] * 200, ["a"] * 100)
    assert optimal.count() == 90548514656103281165404177077484163874504589675413336841320
    assert [script.edits for script in islice(optimal, 3)] == [100] * 3


@pytest.mark.parametrize("metric", ["wer", "per"])
def test_any_space_separates_words(metric):
    outputs = [FERRY.replace(" ", space) for space in SPACES]
    assert mtgauge.score(outputs, [FERRY] * len(SPACES), metric).score == 0


def test_an_empty_reference_makes_every_word_an_insertion():
    result = mtgauge.score(["a b", "a b c d", ""], ["", "a b c d", ""], "wer")
    assert (result.score, result.segments) == (50, [100, 0, 0])
    assert details(result)["insertions"] == 2


def test_per_ignores_order_and_takes_the_closest_reference():
    result = mtgauge.score(["c b a x", "a"], [["a b c d e", "p q r"], [None, "a b"]], "per")
    assert details(result) == {
        "substitutions": 1, "deletions": 2, "insertions": 0, "reference_length": 6
    }  # fmt: skip


@pytest.mark.parametrize(("count", "longest"), [(500, 12), (4, 90)])
def test_character_is_the_cer_package(count, longest):
    pairs = [pair for pair in similar_pairs(2, count, longest) if pair[1]]
    outputs, references = ([" ".join(words) for words in side] for side in zip(*pairs, strict=True))
    expected = [100 * cer.calculate_cer(*pair) for pair in pairs]
    result = mtgauge.score(outputs, references, "character:tokenize=none")
    assert result.segments == pytest.approx(expected)


def test_terp_at_unit_costs_is_ter_where_ters_beam_holds_the_whole_table():
    pairs = [(h[:24], r[:24]) for h, r in similar_pairs(3, 600, 24)]
    outputs, references = ([" ".join(words) for words in side] for side in zip(*pairs, strict=True))
    plain = "terp:costs=unit,stages=[exact],stop_words=false,normalized=false,cap=false"
    ours = mtgauge.score(outputs, references, f"{plain},tokenize=none", language="en")
    assert (
        ours.rows.tolist() == mtgauge.score(outputs, references, "ter:tokenize=none").rows.tolist()
    )


@pytest.mark.parametrize(
    ("output", "adequacy", "hter"),
    [
        ("The ferry leaves at nine today", 0, 0),
        ("the old ferry leaves at nine today", 0.2589, 0.516),
        ("the ferry leaves at nine", 1.4269, 0.8897),
        ("the ferry leaves at ten today", 1.5565, 0.516 + 0.8897),
        ("today the ferry leaves at nine", 0.5621, 0.6867),
        ("the ferries leave at nine today", 0, 2 * 0.9575),
        ("the boat leaves at nine today", 0, 0.1647),
        ("leaves at nine today the boat", 0.5621, 0.6867 + 0.1647),
        # "the" may not shift alone
        ("ferry leaves at nine today the", 0.2589 + 1.4269, 0.516 + 0.8897),
        # w1 + 2 (w2 log 0.01 + w3 0.01 + w4), and no less than 0
        ("the ferry sets sail at nine today", 0.709532, 0.653234),
        ("at nine today sets sail the ferry", 0.709532 + 2 * 0.5621, 0.653234 + 2 * 0.6867),
    ],
)
def test_terp_costs(write, output, adequacy, hter):
    write("synonyms", ["ferry, boat"])
    write("table", ["0.01", "leaves", "sets sail"])
    for costs, expected in {"adequacy": adequacy, "hter": hter}.items():
        spec = f"terp:costs={costs},synonyms=synonyms,paraphrases=table"
        assert mtgauge.score(output, FERRY, spec).score == pytest.approx(100 * expected / 6)


def test_terp_shifts_no_block_of_function_words_alone():
    spec = "terp:costs=unit,stages=[exact],stop_words="
    assert [mtgauge.score("of the", "the of", spec + on).score for on in ("no", "yes")] == [50, 100]


def test_the_cap_holds_for_each_segment():
    texts = ["w x y z", "a b"], ["a", "a b"]
    assert mtgauge.score(*texts, "ter").segments == [400, 0]
    for spec in ("ter:cap=true", "terp"):
        result = mtgauge.score(*texts, spec)
        assert (result.score, result.segments) == (pytest.approx(100 / 3), [100, 0])
