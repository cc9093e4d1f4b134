"""A model's marks go wherever people's do, and never pass for people's."""

import json
from pathlib import Path

import pytest

import mtgauge

JUDGE = "judge:model=m"
HEADER = "system\tseg_id\trater\tsource\ttarget\tcategory\tseverity"
PEOPLE = [
    HEADER,
    "old\t1\tAnn\tdie Fähre\tthe <v>BAD</v> ferry\tTerminology\tMinor",
    "old\t2\tAnn\teins\t<v>BAD1</v> and BAD2\tTerminology\tMajor",
    "new\t1\tAnn\tdie Fähre\tthe ferry\tNo-error\tNo-error",
    "new\t2\tAnn\teins\tone BAD word\tNo-error\tNo-error",
]


@pytest.fixture
def marks(cli, files, write):
    write("people.tsv", PEOPLE)
    result = cli.json("annotate", *files, "-m", JUDGE, "-o", "marks.jsonl")
    assert {own["system"]: own["errors"] for own in result["systems"]} == {"old": 3, "new": 1}
    return "marks.jsonl"


def test_the_file_holds_the_places_and_the_texts(marks):
    head, *rows = map(json.loads, Path(marks).read_text(encoding="utf-8").splitlines())
    assert head == {"kind": "mtgauge-judgments", "version": 1, "language": "de-en", "segments": 3}
    assert len(rows) == 6
    assert rows[3] == {
        "system": "old", "segment": 1, "rater": "model:m", "source": "die Fähre",
        "target": "the BAD ferry",
        "errors": [{"severity": "major", "start": 4, "end": 7, "category": "Terminology"}],
    }  # fmt: skip


def test_scoring_and_annotating_share_their_answers_and_agree(cli, server, files, marks):
    scores = {s["system"]: s["score"] for s in cli.json("score", *files, "-m", JUDGE)["scores"]}
    ranking = cli.json("human", "rank", marks)
    assert {s["system"]: -s["score"] for s in ranking["systems"]} == pytest.approx(scores)
    assert ranking["verdict"].startswith("By model:m's judgments")
    assert len(server.requests) == 5


def test_the_sample_nearest_the_median_gives_the_marks(server):
    answers = [("a", 10), ("b", 60), ("c", 70)]

    def behave(request):
        word, score = answers[request.attempt - 1]
        return json.dumps({"errors": [{"text": word, "severity": "minor"}], "score": score})

    server.behave = behave
    spec = f"{JUDGE},protocol=esa,samples=3"
    judgments = mtgauge.annotate({"x": ["a b c"]}, None, spec, ["s"], rater="strict")
    [row] = judgments
    assert (row.rater, row.score, row.errors[0].start) == ("model:strict", 60, 2)
    assert judgments.scale == (0, 100)


@pytest.mark.parametrize("name", ["copy.jsonl", "copy.csv", "copy.tsv", "copy.xlsx"])
def test_the_label_survives_every_format(cli, marks, name):
    cli("human", "convert", marks, "-o", name)
    assert "Model-labelled: the judgments are by model:m." in cli("human", "errors", name).stdout


def test_beside_peoples_judgments(cli, marks):
    agreement = cli.json("human", "agreement", marks, "people.tsv")
    assert agreement["judged_by"] == "people and model:m"
    # Of the model's four spans and Ann's two, two pairs overlap. No rater judged twice.
    f1 = [f["value"] for f in agreement["agreement"] if f["measure"] == "span_f1"]
    assert f1 == [pytest.approx(2 * 2 / (4 + 2)), None]
    ranking = cli.json("human", "rank", marks, "people.tsv")
    assert ranking["systems"] == cli.json("human", "rank", "people.tsv")["systems"]
    assert "judgments of model:m are left out" in ranking["warnings"][0]
    assert "counted together" in cli("human", "errors", marks, "people.tsv").stderr

    # It marks 3 + 4 + 4 + 3 characters. Ann's 4 match in full, and her 3 by half.
    [own] = cli.json("meta", "spans", marks, "--human", "people.tsv")["annotators"]
    assert (own["annotator"], own["precision"], own["recall"]) == ("model:m", 5.5 / 14, 5.5 / 7)
    assert "stand for people's are by" in cli("meta", "spans", marks, "--human", marks).stderr


def test_a_comparison_and_its_report_do_not_call_it_people(cli, files, marks):
    result = cli.json("compare", *files, "--human", marks, "--report", "report.html")
    assert result["verdict"].startswith("By model:m penalty")
    page = Path("report.html").read_text(encoding="utf-8")
    assert '<option value="people">Marked by a model<' in page
    assert "by model:m, so the figures are model-labelled" in page
    assert not any(words in page for words in (">People<", "by people", "origin=people"))


def test_a_metric_that_marks_nothing_and_a_bad_name_are_refused(cli, server, files):
    assert "marks no errors" in cli.error("annotate", *files, "-m", "chrf", "-o", "marks.jsonl")
    assert "shows no format" in cli.error("annotate", *files, "-m", JUDGE, "-o", "marks.txt")
    assert "Cannot write" in cli.error("annotate", *files, "-m", JUDGE, "-o", "no/marks.jsonl")
    assert not server.requests


def test_the_study_file_serves_it(cli, server, files, write):
    settings = ['systems = "systems"', 'source = "source.txt"', "max_requests = 5", "[annotate]"]
    write("mtgauge.toml", [*settings, f'metric = "{JUDGE}"', 'output = "marks.jsonl"'])
    assert "Wrote 6 judgments by model:m, with 4 errors" in cli("annotate").stdout
