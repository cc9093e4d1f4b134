"""One table means one thing: to every option, in any subset and order, and however it is saved."""

import csv
import io
import json
from random import Random

import pytest

import mtgauge
from mtgauge import InputError, load
from mtgauge.io.score_rows import counts_faults
from mtgauge.registry import BUILT_IN, metric_class

WORDS = "the ferry leaves at nine Größe café l’été € 5 “quoted” a,b c;d".split()  # noqa: SIM905
SYSTEM_TITLES = ["system", "Engine", "model_name", "MT system", "sys_id", "provider"]
ID_TITLES = ["id", "seg_id", "String ID", "key", "sentence_id"]
# Each title, the values of a good system and a bad one, and whether higher is better.
MEASURES = [
    ("score", (60, 100), (0, 40), True),
    ("comet", (0.7, 1), (-0.2, 0.4), True),
    ("mqm", (0, 2), (5, 25), False),
    ("MQM score", (90, 100), (55, 80), True),
    ("mqm", (-2, -0.1), (-25, -5), True),
    ("hter", (0, 20), (30, 120), False),
    ("TER", (-20, -1), (-120, -30), True),
    ("MetricX-24", (0, 3), (5, 25), False),
    ("Major errors", (0, 1), (2, 6), False),
]


def sentence(random):
    return " ".join(random.choices(WORDS, k=random.randint(3, 7))) + f" {random.random():.6f}."


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def some(random, rows):
    return random.sample(rows, random.randint(1, len(rows)))


def by_id(study, scores):
    """For one measure: which way is better, and each score by system and id."""
    [by_system] = scores.values()
    [higher] = {own.reduction.higher_is_better for own in by_system.values()}
    return higher, {
        (system, id): pytest.approx(value)
        for system, own in by_system.items()
        for id, value in zip(study.corpus.ids, own.segments, strict=True)
        if value is not None
    }


@pytest.mark.parametrize("seed", range(60))
def test_texts_scores_and_judgments_agree_on_one_file(write, seed):
    random = Random(seed)
    title, good, bad, higher = MEASURES[seed % len(MEASURES)]
    ids = random.choice([[f"s{n}" for n in range(8)], [str(n) for n in random.sample(range(9), 8)]])
    references = {id: sentence(random) for id in ids}
    rows = [
        [system, id, references[id], sentence(random), round(random.uniform(*span), 3)]
        for system, span in (("good", good), ("bad", bad))
        for id in ids
    ]
    header = [random.choice(SYSTEM_TITLES), random.choice(ID_TITLES), "reference", "mt", title]
    write("all.csv", as_csv([header, *random.sample(rows, len(rows))]))
    part = some(random, rows)
    order = random.sample(range(5), 5)
    write("part.csv", as_csv([[row[at] for at in order] for row in (header, *part)]))

    study = load(test_set="all.csv", scores="part.csv", judgments="part.csv")
    expected = higher, {(system, id): value for system, id, _, _, value in part}
    assert by_id(study, study.scores) == by_id(study, study.human_scores()) == expected
    assert study.warnings == []

    texts = load(test_set="part.csv")
    outputs = {
        (system, id): text
        for system, own in texts.systems.items()
        for id, text in zip(texts.corpus.ids, own, strict=True)
        if text
    }
    assert outputs == {(system, id): text for system, id, _, text, _ in part}


@pytest.mark.parametrize("seed", range(30))
def test_a_wide_table_survives_any_subset_and_order(write, seed):
    random = Random(seed)
    header = random.choice([
        ["id", "source", "reference", "new", "old", "notes"],
        ["key", "en", "de", "system", "model", "chrF"],
        ["String ID", "Source text", "target", "MT", "Vendor B", "Status"],
    ])  # fmt: skip
    rows = [[f"s{n}", *(sentence(random) for _ in range(4)), "3"] for n in range(9)]
    part = some(random, rows)
    study = load(test_set=write("t.csv", as_csv([header, *part])))
    [references] = study.corpus.references.values()
    found = [study.corpus.ids, study.corpus.sources, references, *study.systems.values()]
    assert list(zip(*found, strict=True)) == [tuple(row[:5]) for row in part]
    assert (list(study.systems), study.warnings) == (header[3:5], [])


@pytest.mark.parametrize("seed", range(30))
def test_lines_of_documents_are_never_taken_for_other_lines(write, seed):
    """A subset may leave a doubt that the whole table does not. It is then refused."""
    random = Random(seed)
    documents = [name for name in "xyz" for _ in range(random.randint(1, 4))]
    write("documents.tsv", [f"news\t{name}" for name in documents])
    rows = [["a", d, documents[:n].count(d) + 1, n + 1] for n, d in enumerate(documents)]
    part = some(random, rows)
    write("t.csv", as_csv([["system", "document", "segment", "score"], *part]))
    files = {
        "scale": (1, 12),
        "documents": "documents.tsv",
        "scores": "t.csv",
        "judgments": "t.csv",
    }
    try:
        study = load(**files)
    except InputError as error:
        assert "--segments-are document-lines" in str(error)  # noqa: PT017
        study = load(**files, segments_are="document-lines")
    lines = {row[3] for row in part}
    expected = [n if n in lines else None for n in range(1, len(rows) + 1)]
    assert study.scores["score"]["a"].segments == expected
    assert study.human_scores()["human"]["a"].segments == expected


@pytest.mark.parametrize("seed", range(80))
def test_a_table_saved_in_another_way_is_the_same_or_says_why(write, seed):
    random = Random(seed)
    rows = [[f"s{n}", sentence(random), sentence(random), "a", n + 0.5] for n in range(5)]
    separator = random.choice(",;\t|")
    title = random.choice([[], [["Our test"]], [["Our test, v2", "", "", "", ""], []]])
    shown = [[*row[:4], str(row[4]).replace(".", random.choice(".,"))] for row in rows]
    text = as_csv(
        [*title, ["id", "reference", "mt", "engine", "score"], *shown],
        delimiter=separator,
        lineterminator=random.choice(["\n", "\r\n", "\r", "\r\r\n"]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    encoding = random.choice(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
    name = write(random.choice(["t.csv", "t.tsv", "t.txt"]), text.encode(encoding))
    study = load(test_set=name, scores=name, judgments=name)
    assert study.systems == {"a": [row[2] for row in rows]}
    assert study.scores["score"]["a"].segments == [row[4] for row in rows]
    assert [row.score for row in study.judgments] == [row[4] for row in rows]
    assert ["Windows-1252" in warning for warning in study.warnings] == [True] * (
        encoding == "cp1252"
    )


@pytest.mark.parametrize("seed", range(20))
def test_utf8_is_never_taken_for_another_encoding(write, seed):
    """Left to its own choice, the library garbles such texts."""
    random = Random(seed)
    texts = ["".join(random.choices("aé€ç«»’ü²°Ã©", k=random.randint(2, 40))) for _ in range(3)]
    write("t.csv", ["reference,mt", *(f"x{n},{text}" for n, text in enumerate(texts))])
    for encoding in (None, "gb18030", "latin-1", "utf-16-le"):
        assert load(test_set="t.csv", encoding=encoding).systems == {"mt": texts}


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.jsonl"])
def test_judgments_read_back_the_same(write, name):
    texts = ["x\0y", "(empty)", "((empty))", "", "'=x", "''-x", "=1+1", "-", "a\r\nb", "a\rb", "NA"]
    rows = [
        mtgauge.Judgment(
            "+ft",
            n,
            "@r",
            target=text,
            post_edit=text,
            tagged_post_edit=f"{text}<b>",
            document="=d",
            domain="-x",
        )
        for n, text in enumerate(texts, 1)
    ]
    mtgauge.write_judgments(mtgauge.Judgments(rows), name)
    assert list(mtgauge.read_judgments(name)) == rows


@pytest.mark.parametrize("name", ["s.tsv", "s.xlsx"])
def test_segment_scores_read_back_the_same(cli, write, name):
    texts = ["-t", write("t.csv", ["id,reference,+ft", "2,a b,a b", "1,c d,c x"]), "-m", "wer"]
    cli("score", *texts, "--segments", "--format", name[2:], "-o", name)
    [(system, scores)] = (
        load(test_set="t.csv", scores=name, segments_are="ids").scores["wer"].items()
    )
    assert (system, scores.segments, scores.reduction.higher_is_better) == ("+ft", [0, 50], False)
    assert load(test_set="t.csv", scores=name).scores["wer"]["+ft"].segments == [0, 50]


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_vocabulary_knows_our_error_rates(name):
    assert counts_faults(name) == (metric_class(name).higher_is_better is False)


def test_a_stated_direction_is_stored(cli, write):
    write("t.csv", ["system,segment,score", "good,1,1", "bad,1,9"])
    cli("human", "convert", "t.csv", "--lower-is-better", "score", "-o", "t.jsonl")
    assert cli.json("human", "rank", "t.jsonl")["systems"][0]["system"] == "good"
    with open("t.jsonl", encoding="utf-8") as file:  # noqa: PTH123
        assert json.loads(file.readline())["version"] == 2
