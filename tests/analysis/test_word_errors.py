from collections import Counter
from random import Random

import pytest

import mtgauge
from mtgauge.analysis.breakdowns import NgramMatches, groupings, word_accuracy
from support import EXAMPLE, FERRY, TICKETS, lines, mutated

ORIGINAL_NAMES = {
    "inflection": "rINFer",
    "reordering": "rRer",
    "missing": "MISer",
    "extra": "EXTer",
    "lexical": "rLEXer",
}


def labels(output, references, **options):
    analysis = mtgauge.errors({"a": [output]}, [references], **options)
    [found] = analysis.systems["a"].labels
    return found.reference, found.in_output.shown, found.in_reference.shown


@pytest.mark.parametrize("name", ["example", "wmt"])
def test_hjersons_rates_and_blocks_through_the_command_line(cli, data, name):
    stem = data / "hjerson" / name
    lemmas = ["--reference-lemmas", f"{stem}.ref.base", "--system-lemmas", f"{stem}.hyp.base"]
    result = cli.json("errors", f"{stem}.hyp", "-r", f"{stem}.ref", "--tokenize", "none", *lemmas)
    rows = [line.split() for line in lines(f"{stem}.totalerrorrates") if line]
    original = {key[:-1]: (int(count), float(rate)) for key, count, rate in rows}
    for kind, total in result["systems"][0]["classes"].items():
        assert (total["count"], round(total["rate"], 2)) == original[ORIGINAL_NAMES[kind]]
        assert (total["blocks"], round(total["block_rate"], 2)) == original[
            f"b{ORIGINAL_NAMES[kind]}"
        ]


@pytest.mark.parametrize("name", ["example", "wmt"])
def test_hjersons_labels(data, name):
    stem = data / "hjerson" / name
    analysis = mtgauge.errors(
        {"a": lines(f"{stem}.hyp")},
        lines(f"{stem}.ref"),
        tokenize="none",
        reference_lemmas=[lines(f"{stem}.ref.base")],
        system_lemmas={"a": lines(f"{stem}.hyp.base")},
    )
    original = [
        "".join(word.rpartition("~~")[2][0] for word in line.split()[1:]).replace("x", ".")
        for line in lines(f"{stem}.cats")
        if line.strip()
    ]
    found = analysis.systems["a"].labels
    assert [side.shown for f in found for side in (f.in_reference, f.in_output)] == original


@pytest.mark.parametrize(
    ("language", "output", "reference", "origin"),
    [
        ("en", "the children went", "the child went", "simplemma"),
        ("eu", "bi museoak daude", "bi museoan daude", "Snowball stems"),
        ("zu", "ngi hambile manje", "ngi hamba manje", "first four letters"),
    ],
)
def test_base_forms_for_the_language(language, output, reference, origin):
    assert labels(output, reference, language=language) == (0, ".i.", ".i.")
    assert mtgauge.errors({"a": "x"}, "x", language=language).method["base_forms"] == origin


def test_the_closest_reference_counts():
    references = [None, FERRY, "the boat leaves at nine this morning"]
    assert labels("the boat leaves at nine morning", references) == (2, "......", ".....m.")


def test_chinese_is_split_into_characters():
    assert labels("我明天去上海开会", "我明天去北京开会") == (0, "....ll..", "....ll..")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference_lemmas": [["a"]]}, "--system-lemmas for a"),
        ({"reference_lemmas": [["a"]], "system_lemmas": {"a": ["x y"]}}, "Line 1 .* 1 lemma for 2"),
        ({"reference_lemmas": [["a b", "c"]], "system_lemmas": {"a": ["x y"]}}, "2 lines"),
        ({"tokenize": "13"}, "Did you mean '13a'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(mtgauge.InputError, match=message):
        mtgauge.errors({"a": ["x y"]}, ["x z"], **options)


def test_the_limit_on_words():
    with pytest.raises(mtgauge.InputError, match="25,001 words, over the limit"):
        mtgauge.errors({"a": "a " * 25_001}, "a")


def test_word_accuracy_and_lengths():
    analysis = mtgauge.errors(
        {"a": ["the ferry", "tickets on the the pier"]}, [FERRY, TICKETS], ["x", "y " * 12]
    )
    by_band = {band: by_system["a"] for band, by_system in word_accuracy(analysis).items()}
    assert {band: found.accuracy for band, found in by_band.items()} == {"1": 40, "2–4": 100}
    assert by_band["1"].lacking == {0: [2, 3, 4, 5], 1: [1, 2]}
    assert groupings(analysis)["source length in words"].members == {"1–9": [0], "10–19": [1]}


def test_ngram_leads_equal_plain_counting():
    random, words = Random(1), list("abcdefg")
    base = [random.choices(words, k=random.randint(0, 9)) for _ in range(60)]
    a, b, *references = ([mutated(random, row, words, n) for row in base] for n in (1, 4, 0, 1))

    def matches(output, at):
        first, second, own = (
            Counter(tuple(row[i : i + n]) for n in (1, 2, 3) for i in range(len(row) - n + 1))
            for row in (references[0][at], references[1][at], output[at])
        )
        return own & (first | second)

    ours, theirs = ([matches(system, at) for at in range(60)] for system in (a, b))
    systems = {"a": map(" ".join, a), "b": map(" ".join, b)}
    analysis = mtgauge.errors(systems, {n: map(" ".join, r) for n, r in enumerate(references)})
    leads = NgramMatches(analysis).leads("a", "b", 10)
    totals = sum(ours, Counter()), sum(theirs, Counter())
    assert len(leads) == 10
    for ngram, wins, losses, segments, *_ in leads:
        assert (wins, losses) == (totals[0][ngram], totals[1][ngram])
        assert segments == [at for at in range(60) if ours[at][ngram] > theirs[at][ngram]]
    best = max((n + 1) / (totals[1][g] + 1) for g, n in totals[0].items() if n - totals[1][g] > 1)
    assert (leads[0].matches + 1) / (leads[0].other_matches + 1) == best


@pytest.mark.parametrize("format", ["table", "json", "tsv", "markdown", "latex"])
def test_the_command_with_all_its_tables(cli, format):
    files = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "-s", EXAMPLE / "source.txt"]
    text = cli("errors", *files, "--findings", "--breakdowns", "--format", format).stdout
    assert "54 is not in the source" in text
    assert "source length in words" in text
