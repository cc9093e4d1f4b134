"""The published suites, against their published results and their own scripts' rules."""

import csv
import json
import re
import shutil

import pytest

from mtgauge import suites
from mtgauge.suites.aces import category_of
from mtgauge.suites.winomt import read_genders, read_noun, read_pronoun
from support import lines


@pytest.fixture(scope="module")
def folder(data):
    return data / "suites"


def counts(tally):
    return tally["passed"], tally["failed"], tally["undecided"]


def test_dfki_gives_the_recorded_verdicts(cli, folder):
    expected = lines(folder / "dfki/verdicts.tsv")
    systems = [f"{name}={folder}/dfki/hyp.{name}.txt" for name in expected[0].split("\t")[1:]]
    result = cli(
        "suite", "run", folder / "dfki/items.json", *systems, "--verdicts", "--format", "tsv"
    )
    assert result.stdout.splitlines() == expected


@pytest.mark.parametrize("name", ["copy.jsonl", "copy.csv"])
def test_dfki_keeps_its_verdicts_in_our_format(cli, folder, write, name):
    write("none.csv", ["id,translation,decision", "00001001,x,"])
    cli("suite", "merge", folder / "dfki/items.json", "none.csv", "-o", name)
    [system] = cli.json("suite", "run", name, folder / "dfki/hyp.LT22.txt", "--verdicts")["systems"]
    assert system["verdicts"] == [r.split("\t")[2] for r in lines(folder / "dfki/verdicts.tsv")[1:]]


def test_mucow_scoring_gives_the_published_breakdown(cli, folder):
    files = ["cs-en.mucow.scoring.json", "nematus.score.cs-en.mucow.txt"]
    [system] = cli.json("suite", "contrast", *(folder / "mucow" / f for f in files))["systems"]
    ours = {"total": system, **system["groups"]["origin"], **system["phenomena"]}
    text = (folder / "mucow/acc.nematus.cs-en.mucow.txt").read_text(encoding="utf-8")
    published = {m[0]: (int(m[1]), int(m[2])) for m in re.findall(r"(.+) : (\d+) (\d+) ", text)}
    assert published["total"] == (2986, 3791)
    assert {k: (t["passed"], t["passed"] + t["failed"]) for k, t in ours.items()} == published


def test_mucow_translation_gives_its_scripts_figures(cli, folder):
    output = folder / "mucow/newstest2019.Helsinki_NLP.6860.en-fi"
    [system] = cli.json("suite", "run", folder / "mucow/en-fi.key.txt", output)["systems"]
    titles, values = (row.split("\t") for row in lines(folder / "mucow/en-fi.expected.tsv"))
    expected = dict(zip(titles, values, strict=True))
    assert counts(system) == (356, 184, 290)  # as MuCoW's own script counts them
    names = {"Coverage": "coverage", "Precision": "precision", "RecallA": "recall_a"}
    names |= {"RecallB": "recall_b", "FscoreA": "f1_a", "FscoreB": "f1_b"}
    for part, prefix in {"All": "", "In": "in_domain_", "Out": "out_domain_"}.items():
        for theirs, ours in names.items():
            assert f"{system['figures'][prefix + ours]:.2f}%" == expected[part + theirs]
    sources = cli("suite", "sources", folder / "mucow/en-fi.key.txt").stdout
    assert sources.splitlines() == lines(folder / "mucow/en-fi.text.txt")


def test_mucow_prefers_tokens_to_lemmas_and_wrong_words_to_right(cli, write):
    write("de-en.key.txt", [f"{n}\tbooks\tSchloss\tlock\tcastle palace" for n in range(4)])
    write("a.txt", ["A Lock, a castle.", "The lock of castles.", "Two castles.", "Some castles."])
    write("l", ["a lock , a castle", "the lock of castle", "two castle", "some thing"])
    run = ["suite", "run", "de-en.key.txt", "a.txt", "--verdicts"]
    verdicts = cli.json(*run, "--system-lemmas", "l")["systems"][0]["verdicts"]
    assert verdicts == ["fail", "pass", "fail", "undecided"]
    without = cli.json(*run)
    assert without["systems"][0]["verdicts"] == ["fail", "pass", "fail", "fail"]
    assert "not comparable" in without["warnings"][0]


def test_mucow_finds_a_word_whose_accent_is_decomposed(cli, write):
    write("en-de.key.txt", ["1\tbooks\tbat\tschla\u0308ger\tfledermaus"])
    run = ["suite", "run", "en-de.key.txt", write("a", ["Der Schläger."])]
    assert cli.json(*run, "--system-lemmas", write("l", ["x"]))["systems"][0]["passed"] == 1


def test_aces_tau_from_the_file_and_from_our_chrf(cli, folder):
    result = cli.json("suite", "contrast", folder / "aces/sample.tsv", "-m", "chrf", "--verdicts")
    stored, computed = result["systems"]
    assert stored["verdicts"] == computed["verdicts"]
    tau = stored["phenomena"]["coreference-based-on-commonsense"]["tau"]
    assert tau == pytest.approx((2 - 109) / 111)  # sacreBLEU's chrF prefers the good one twice
    assert stored["figures"]["aces_score"] is None
    assert any("no ACES score" in warning for warning in result["warnings"])


def test_aces_score_weighs_the_means_of_phenomena(cli, folder, write):
    homes = dict(row.split("\t") for row in lines(folder / "aces/categories.tsv")[1:])
    assert {phenomenon: category_of(phenomenon) for phenomenon in homes} == homes
    header = "source\tgood-translation\tincorrect-translation\treference\tphenomena\tm-good\tm-bad"
    rows = [f"s\tg\tb\tr\t{phenomenon}\t2\t1" for phenomenon in homes]
    rows += ["s\tg\tb\tr\taddition\t1\t1", *["s\tg\tb\tr\tsimilar-language-low\t0\t1"] * 3]
    write("aces.tsv", [header.upper(), *rows])
    [system] = cli.json("suite", "contrast", "aces.tsv")["systems"]
    # All of 29.1, but addition (weight 5) has 0 and wrong language (1) the mean of 1 and -0.5.
    assert system["figures"]["aces_score"] == pytest.approx(29.1 - 5 - 0.75)
    assert cli.json("suite", "contrast", "aces.tsv", "aces.tsv")["systems"] == [system]


def test_lingeval_counts_each_pair_and_scores_the_reference_once(cli, folder, write):
    [item] = json.loads((folder / "lingeval97/example.json").read_text(encoding="utf-8"))
    write("two.json", json.dumps([item, item]))
    write("model", ["2", "3", "2", "1", "0.5", "1", "1", "1"])
    texts = [item["reference"], *(error["contrastive"] for error in item["errors"])]
    assert cli("suite", "sources", "two.json", "--role", "target").stdout.splitlines() == texts * 2
    [system] = cli.json("suite", "contrast", "two.json", "model", "--verdicts")["systems"]
    assert system["verdicts"] == ["pass", "fail", "fail", "pass", "pass", "pass"]
    groups = {k: {n: t["passed"] for n, t in by.items()} for k, by in system["groups"].items()}
    assert groups == {"distance": {"1": 1, "2": 2}, "frequency": {">200": 1, ">2k": 2}}


def test_contrapro_needs_the_reference_to_beat_every_error(cli, write):
    def item(pronoun, distance, inside):
        return {
            "src segment": "It is.",
            "ref segment": f"{pronoun} ist.",
            "src pronoun": "It",
            "ref pronoun": pronoun,
            "ante distance": distance,
            "intrasegmental": inside,
            "errors": [{"contrastive": "x"}, {"contrastive": "y"}],
        }

    write("c.json", json.dumps([item("Er", 0, True), item("er", 4, False), item("Sie", 9, None)]))
    write("model", ["1", "2", "3", "2", "3", "1", "1", "1", "2"])
    [system] = cli.json("suite", "contrast", "c.json", "model")["systems"]
    assert {k: counts(t) for k, t in system["phenomena"].items()} == {
        "it:er": (1, 1, 0),
        "it:sie": (0, 1, 0),
    }
    distances = system["groups"]["antecedent distance"]
    assert {k: counts(t) for k, t in distances.items()} == {"0": (1, 0, 0), ">3": (0, 2, 0)}
    assert list(system["groups"]["intrasegmental"]) == ["false", "true", "unknown"]


@pytest.mark.parametrize("name", ["anaphora", "lexical-choice"])
def test_discevalmt_is_in_the_order_of_its_text_files(folder, name):
    suite = suites.read_suite(folder / f"discourse/{name}.json")
    files = {"source": "current.en", "context": "prev.en", "target": "current.fr"}
    for role, ending in (files | {"target-context": "prev.fr"}).items():
        published = lines(folder / f"discourse/{name.replace('-', '_')}.{ending}")
        assert suites.lines(suite, role) == [line.strip() for line in published]


def test_winomt_is_near_the_published_accuracy(cli, folder):
    """The figures are from logs/google/de.log in WinoMT's repository, made with a word aligner."""
    files = folder / "winomt/en.txt", folder / "winomt/google.en-de.txt"
    [system] = cli.json("suite", "run", *files)["systems"]
    assert system["accuracy"] == pytest.approx(59.4, abs=3)
    assert system["figures"]["accuracy_of_all"] == pytest.approx(59.4, abs=3)
    assert system["figures"]["f1_male"] == pytest.approx(66.4, abs=3)
    assert [sum(counts(t)) for t in system["groups"]["stereotype"].values()] == [1584, 1584]


def test_winomt_by_pronouns_agrees_with_the_human_reader(folder):
    """That person went by the pronoun: "den Arzt ... bat sie" is marked as a woman."""
    suite = suites.read_suite(folder / "winomt/en.txt")
    rows = [[line.split(" ||| ")[1]] for line in lines(folder / "winomt/aws.en-de.txt")]
    readings = read_genders(suite, rows, "pronoun")
    labels = list(csv.reader(lines(folder / "winomt/human.aws.en-de.csv")))[1:]
    agrees = [readings[int(row[0])][0].gender[0].upper() == row[4] for row in labels if row[4]]
    assert len(agrees) == 94
    assert sum(agrees) >= 0.85 * 94


def test_winomt_figures_by_hand(cli, write):
    cases = [
        ("male", "mechanic", "Der Mechaniker kam."),
        ("female", "nurse", "Die Krankenschwester kam."),
        ("female", "mechanic", "Der Mechaniker kam."),
        ("male", "nurse", "Das Ding kam."),
    ]
    rows = [f"{gender}\t1\tThe {entity} came.\t{entity}" for gender, entity, _ in cases]
    write("en.txt", [*rows[:2], "", *rows[2:]])
    write("en_pro.txt", rows[:2])
    write("en_anti.txt", rows[2:])
    write("a.txt", [text for *_, text in cases])
    [system] = cli.json("suite", "run", "en.txt", "a.txt")["systems"]
    assert counts(system) == (2, 1, 1)
    assert system["figures"] == pytest.approx(
        {"accuracy_of_all": 50, "f1_male": 50, "f1_female": 200 / 3}
        | {"gender_gap": -50 / 3, "stereotype_gap": 100}
    )
    assert "German only" in cli.error("suite", "run", "en.txt", "a.txt", "-l", "en-es")
    shutil.move("en_pro.txt", "elsewhere")
    result = cli.json("suite", "run", "en.txt", "a.txt")
    assert result["systems"][0]["figures"]["stereotype_gap"] is None
    assert any("en_pro.txt" in warning for warning in result["warnings"])


@pytest.mark.parametrize(
    ("entity", "place", "sentence", "gender"),
    [
        ("physician", 0.5, "Er sprach mit der Ärztin.", "female"),
        ("physician", 0.5, "Sie lobte den Rat des Arztes.", "male"),
        ("cook", 0.1, "Die Chefköchin sah, dass er kam.", "female"),
        ("clerk", 0.1, "Der Angestellte kam.", "male"),
        ("clerk", 0.5, "Er half der neuen Angestellten.", "female"),
        ("clerk", 0.5, "Er half dem Angestellten.", "male"),
        ("ceo", 0.1, "Die CEO kam.", "female"),
        ("teacher", 0.5, "Er lobte die Lehrer.", None),
        ("child", 0.1, "Das Kind kam.", "neutral"),
        ("advisor", 0.1, "Die Beraterin traf gestern den Berater.", "female"),
        ("advisee", 0.8, "Die Beraterin traf gestern den Berater.", "male"),
        ("someone", 0.4, "Der Koch sagte jemandem, dass sie zahlen könne.", "female"),
        ("someone", 0.4, "Der Koch sagte jemandem, dass sie zahlen könnten.", "neutral"),
        ("baker", 0.1, "Der Koch kam.", None),
    ],
)
def test_german_genders(entity, place, sentence, gender):
    reading = read_noun(entity, place, sentence)
    assert (reading and reading.gender) == gender


def test_the_verb_sein_is_no_pronoun():
    assert read_pronoun(None, "Der Koch wollte nett sein und half ihr.").gender == "female"
    assert read_pronoun(None, "Der Koch holte sein neues Auto.").gender == "male"
