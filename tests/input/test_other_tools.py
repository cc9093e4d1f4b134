"""What comet-score 2.2, fairseq-generate and lm-evaluation-harness 0.4 write, by their source."""

import json

import pytest

from mtgauge import InputError, load

COMET = {"out/a.txt": [0.9, 0.7], "out/b.txt": [0.3, -0.2]}
LOG = [
    "2026-01-05 10:00:00 | INFO | fairseq_cli.generate | {'_name': None}",
    *["S-1\tguten morgen", "T-1\tgood morning.", "H-1\t-0.2\tgood day .", "D-1\t-0.2\tgood day."],
    *["P-1\t-0.1 -0.3", "S-0\tdanke", "T-0\tthank you", "H-0\t-0.4\t", "D-0\t-0.4", "P-0\t-0.4"],
    "Generate test with beam=5: BLEU4 = 0.00",
]


def comet_text():
    lines = [f"{p}\tSegment {n}\tscore: {own[n]:.4f}" for n in (0, 1) for p, own in COMET.items()]
    return [*lines, *(f"{path}\tscore: {sum(own) / 2:.4f}" for path, own in COMET.items())]


def comet_json():
    spans = [{"text": "x", "severity": "minor"}]
    records = {
        p: [{"src": "s", "mt": "m", "COMET": v, "errors": spans} for v in own]
        for p, own in COMET.items()
    }
    return json.dumps(records, indent=4)


@pytest.mark.parametrize("content", [comet_text(), comet_json()], ids=["text", "json"])
def test_comet_score(write, content):
    def scores(*systems):
        by_system = load(systems, scores=write("comet", content)).scores["COMET"]
        return {name: own.segments for name, own in by_system.items()}

    assert scores() == COMET
    assert scores(*(write(path, ["x", "y"]) for path in COMET)) == {
        "a": [0.9, 0.7],
        "b": [0.3, -0.2],
    }


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_fairseq(write, ending):
    study = load(test_set=write("generate-test.txt", ending.join(LOG) + ending))
    assert (study.systems, study.corpus.sources) == (
        {"fairseq": ["", "good day."]},
        ["danke", "guten morgen"],
    )
    assert study.corpus.references == {"reference": ["thank you", "good morning."]}
    assert load("generate-test.txt", write("r", ["a", "b"])).systems == {
        "generate-test": ["", "good day."]
    }


def test_fairseq_with_gaps_and_more(write):
    lines = ["H-2\t-0.1\tc", "H-2\t-0.9\tworse", "H-0\t-0.1\ta"]
    study = load(write("out.txt", lines), write("r", list("abc")))
    assert study.systems == {"out": ["a", "", "c"]}
    assert ["several outputs" in study.warnings[0], "segment 2" in study.warnings[1]] == [
        True,
        True,
    ]
    with pytest.raises(InputError, match="S-1 twice"):
        load(write("out.txt", LOG + LOG))


def sample(number, source, target, output, filter="none"):
    return json.dumps({
        "doc_id": number, "doc": {"translation": {"de": target, "en": source}},
        "target": f" {target}",
        "arguments": {"gen_args_0": {"arg_0": f"English phrase: {source}\nGerman phrase:"}},
        "resps": [["raw"]], "filtered_resps": [f" {output}"], "filter": filter,
    })  # fmt: skip


@pytest.mark.parametrize(
    "options", [{}, {"system_column": "filtered_resps", "reference_column": "target"}]
)
def test_lm_evaluation_harness(write, options):
    write("s.jsonl", [sample(1, "Thanks", "Danke", "Dank"), sample(0, "Hello", "Hallo", "Hi")])
    study = load(test_set="s.jsonl", **options)
    assert (study.systems, study.corpus.sources) == (
        {"filtered_resps": ["Hi", "Dank"]},
        ["Hello", "Thanks"],
    )
    assert (study.corpus.references, study.warnings) == ({"target": ["Hallo", "Danke"]}, [])


def test_each_filter_is_a_system(write):
    write("s.jsonl", [sample(0, "Hello", "Hallo", text, text.lower()) for text in ("One", "Two")])
    assert load(test_set="s.jsonl").systems == {"one": ["One"], "two": ["Two"]}
    with pytest.raises(InputError, match="line 2: a second sample"):
        load(test_set=write("s.jsonl", [sample(0, "a", "b", "c")] * 2))
