"""Marked errors against people's, by the rules of two shared tasks."""

import csv
import json

import pytest

from mtgauge import ErrorSpan, InputError, Judgment, Judgments, meta, write_judgments
from support import lines

TEXT = "0123456789"


def marked(rater, *spans, target=TEXT, segment=1):
    return Judgment("a", segment, rater, errors=tuple(spans), target=target)


def figures(marks, gold, procedure="wmt25"):
    [own] = meta.spans(Judgments(marks), Judgments(gold), procedure=procedure).annotators
    return own.precision, own.recall, own.f1


def test_the_scoring_programs_of_wmt23_and_wmt25(cli, data, tmp_path):
    records = [json.loads(line) for line in lines(data / "spans" / "wmt24-spans.jsonl")]
    found = {}
    for pair in {record["pair"] for record in records}:
        rows = [
            Judgment(
                record["system"], number, rater, target=record["translation"],
                errors=tuple(ErrorSpan(s["severity"], s["start"], s["end"]) for s in spans),
            )
            for number, record in enumerate(records, 1)
            if record["pair"] == pair
            for rater, spans in record["spans"].items()
        ]  # fmt: skip
        marks, gold = tmp_path / "marks.jsonl", tmp_path / "gold.jsonl"
        write_judgments(Judgments([row for row in rows if row.rater != "human"]), marks)
        write_judgments(Judgments([row for row in rows if row.rater == "human"]), gold)
        for procedure in ("wmt23", "wmt25"):
            result = cli.json("meta", "spans", marks, "--human", gold, "--procedure", procedure)
            found |= {(procedure, pair, own["annotator"]): own for own in result["annotators"]}
    table = list(csv.DictReader(lines(data / "spans" / "computed-f1.tsv"), delimiter="\t"))
    assert len(table) == len(found) == 46
    for row in table:
        own = found[row["scorer"], row["pair"], row["annotator"]]
        assert own["outputs"] == int(row["segments"])
        for name in ("precision", "recall", "f1"):
            assert own[name] == pytest.approx(float(row[name]), abs=1e-8)


@pytest.mark.parametrize(("procedure", "f1"), [("wmt23", 5 / 12), ("wmt25", 5 / 14)])
def test_overlapping_spans(procedure, f1):
    gold = marked("Ann", ErrorSpan("major", 0, 4), ErrorSpan("minor", 2, 6))
    marks = marked("m", ErrorSpan("minor", 0, 3), ErrorSpan("critical", 5, 8))
    assert figures([marks], [gold], procedure)[2] == pytest.approx(f1)


def test_what_has_no_place_in_the_output_or_no_weight_does_not_count():
    idle = [ErrorSpan("major"), ErrorSpan("major", 0, 9, "source"), ErrorSpan("undecided", 0, 9)]
    gap = ErrorSpan("minor", 10, 10, omission=True)
    marks, gold = [marked("m", *idle, gap)], [marked("Ann", ErrorSpan("neutral", 0, 5), gap)]
    assert figures(marks, gold, "wmt23") == (1, 1, 1)  # the gap is one position
    assert figures(marks, gold, "wmt25") == (1, 1, 1)  # nothing is marked
    assert figures([marked("m")], gold, "wmt23") == (None, 0, 0)
    assert figures([marked("m")], [marked("Ann", ErrorSpan("minor", 0, 1))]) == (1, 0, 0)


def test_each_of_several_people_counts():
    span = ErrorSpan("minor", 0, 4)
    assert figures([marked("m", span)], [marked("Ann", span), marked("Bo")]) == (0.5, 1, 2 / 3)


def test_other_white_space_moves_the_places():
    marks = marked("m", ErrorSpan("minor", 7, 16), target="  the  big  boat")
    assert (
        figures([marks], [marked("Ann", ErrorSpan("minor", 4, 12), target="the big boat")])[2] == 1
    )


def test_marks_of_other_outputs_are_refused():
    with pytest.raises(InputError, match="marked different texts in 1 of 1"):
        figures([marked("m", target="other")], [marked("Ann")])
    with pytest.raises(InputError, match="No output has marks from both sides"):
        figures([marked("m", segment=2)], [marked("Ann")])
    with pytest.raises(InputError, match="hold no marked errors"):
        figures([marked("m")], [Judgment("a", 1, "Ann", score=50)])
