"""Tables of judgments whose titles or habits could give a wrong ranking without a word."""

import numpy as np
import pytest

from mtgauge import ErrorSpan, Judgment, Judgments, human, load, read_judgments, write_judgments


def ranked(cli, *arguments):
    result = cli.json("human", "rank", *arguments, "--resamples", "20")
    return {row["system"]: row["score"] for row in result["systems"]}, " ".join(result["warnings"])


@pytest.mark.parametrize("title", ["doc_id", "file"])
def test_segments_count_within_their_document(cli, write, title):
    rows = [f"a,{document},{segment},major" for document in "xyz" for segment in (1, 2)]
    assert ranked(cli, write("t.csv", [f"system,{title},seg_id,severity", *rows]))[0] == {"a": 5}


def test_a_systems_file_is_no_document(write):
    rows = [f"{system},{rater},{rater}_{system}.xlsx,1,70" for system in "ab" for rater in "xy"]
    write("t.csv", ["system,rater,file,segment,score", *rows])
    assert [row.segment for row in read_judgments("t.csv")] == [1] * 4


@pytest.mark.parametrize("first", [0, 1])
def test_the_documents_place_their_segments(cli, write, first):
    rows = [f"a,x,{first},10", f"a,y,{first},20", f"a,y,{first + 1},40"]
    write("t.csv", ["system,document,segment,score", *rows])
    write("docs.txt", ["news\tx", "news\tx", "chat\ty", "chat\ty"])
    [system] = cli.json("human", "rank", "t.csv", "--documents", "docs.txt")["systems"]
    assert system["groups"] == {"news": 10, "chat": 30}


def test_each_criterion_has_its_own_scale(cli, write):
    rows = [f"a,{n},{c}" for n in (1, 2, 3) for c in ("adequacy,5", "fluency,90")]
    write("t.csv", ["system,segment,criterion,score", *rows])
    assert "scale is unknown" in cli.error("human", "rank", "t.csv", "--purpose", "publishing")


def test_a_plus_may_be_part_of_a_name(cli, write):
    scores = {"a": 10, "b": 20, "a+b": 30, "a+LoRA": 80, "c+": 90}
    rows = [f"u,{name},{n},TGT,eng,deu,{s},1,2" for n, (name, s) in enumerate(scores.items(), 1)]
    assert ranked(cli, write("t.csv", rows))[0] == {"a": 20, "b": 25, "a+LoRA": 80, "c+": 90}


def test_appraise_with_semicolons_and_decimal_commas(cli, write):
    rows = [f"u;a;{n};TGT;eng;deu;{10 * n};d;FALSCH;100,5;109,25" for n in (1, 2, 3)]
    assert ranked(cli, write("t.csv", rows))[0] == {"a": 20}


def test_score_files_are_of_the_pair_in_their_name(cli, write):
    files = write("en-de.mqm.seg.score", ["a\t-1"]), write("zh-en.mqm.seg.score", ["a\t-9"])
    assert ranked(cli, *files, "-l", "en-de")[0] == {"a": -1}
    assert "several language pairs" in cli.error("human", "rank", *files)


@pytest.mark.parametrize("name", ["ratings.{}.csv", "{}/ratings.csv"])
def test_the_language_picks_its_files_by_their_paths(cli, write, name):
    files = [
        write(name.format(pair), ["system,segment,score", f"a,1,{score}"])
        for pair, score in {"en-de": 5, "en-fr": 1}.items()
    ]
    assert ranked(cli, *files, "-l", "en-de")[0] == {"a": 5}
    assert ranked(cli, *files, "-l", "en-fr")[0] == {"a": 1}
    assert ranked(cli, *files)[0] == {"a": 3}  # as in 0.1
    assert "of en-de and en-fr, and are taken together" in cli("human", "rank", *files).stderr


def test_raters_whose_names_look_like_languages_are_all_read(cli, write):
    files = [
        write(f"{n}.csv", ["system,segment,score", f"a,1,{s}"])
        for n, s in (("jo", 5), ("li", 2), ("de", 2))
    ]
    assert ranked(cli, *files)[0] == ranked(cli, *files, "-l", "en-fr")[0] == {"a": 3}


def test_converting_says_what_it_calls_a_rater_who_had_no_name(cli, write):
    write("t.csv", ["system,segment,score", "a,1,5", "b,1,2"])
    assert "written under t. Read from" in cli("human", "convert", "t.csv", "-o", "t.jsonl").stderr
    assert "Note" not in cli("human", "convert", "t.jsonl", "-o", "again.csv").stderr


@pytest.mark.parametrize(
    ("title", "first", "second"),
    [
        ("Target language", "de", "fr"),
        ("Locale", "de-DE", "fr-FR"),
        ("source_lang,target_lang", "en,de", "en,fr"),
    ],
)
def test_the_language_picks_its_rows(cli, write, title, first, second):
    write("t.csv", [f"system,segment,{title},score", f"a,1,{first},5", f"a,1,{second},1"])
    assert ranked(cli, "t.csv", "-l", "en-de")[0] == {"a": 5}
    assert "several language pairs" in cli.error("human", "rank", "t.csv")


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("Language", ["German (Germany)"] * 2),
        ("Language", ["English"] * 2),
        ("Language", ["English to German"] * 2),
        ("Language", ["EN-DE"] * 2),
        ("Language", ["Good", "Poor"]),
        ("Locale", ["de-de"] * 2),
    ],
)
def test_a_table_of_one_pair_is_read_whole(cli, write, title, cells):
    write("t.csv", [f"system,segment,{title},score", f"a,1,{cells[0]},5", f"a,2,{cells[1]},1"])
    assert ranked(cli, "t.csv", "-l", "en-de")[0] == {"a": 3}


def test_files_of_one_name_are_different_raters(write):
    files = [write(f"{name}/r.csv", ["system,segment,score", "a,1,70"]) for name in ("ann", "bo")]
    assert read_judgments(files).raters == ["ann/r.csv", "bo/r.csv"]


@pytest.mark.parametrize("answer", ["severity,minor", "score,70"])
@pytest.mark.parametrize("title", ["Who", "Provider"])
def test_a_column_that_tells_rows_apart_is_named(cli, write, title, answer):
    kind, value = answer.split(",")
    rows = [f"base,{segment},{name},{value}" for segment in (1, 2, 3) for name in "GD"]
    _, warnings = ranked(cli, write("t.csv", [f"model,segment,{title},{kind}", *rows]))
    assert f"the column '{title}' is not read, so the rows of G and D count together" in warnings


@pytest.mark.parametrize(
    ("titles", "cells", "penalty"),
    [
        ("Error category", "Fluency/Punctuation", 0.1),
        ("category,subcategory", "Fluency,Punctuation", 0.1),
        ("count", "3", 3),
    ],
)
def test_what_refines_an_error_counts(cli, write, titles, cells, penalty):
    write("t.csv", [f"system,segment,severity,{titles}", f"a,1,minor,{cells}"])
    assert ranked(cli, "t.csv")[0] == {"a": pytest.approx(penalty)}


def test_a_second_error_in_a_row_is_refused(cli, write):
    write("t.csv", ["system,segment,Severity,Severity 2", "a,1,minor,major"])
    assert "'Severity 2' is for one of several errors" in cli.error("human", "rank", "t.csv")


def test_fewer_errors_are_better(cli, write):
    write("t.csv", ["system,segment,Major errors", "bad,1,3", "good,1,0"])
    found, _ = ranked(cli, "t.csv")
    assert list(found) == ["good", "bad"]
    assert "lower is better in 'major errors'" in cli("human", "rank", "t.csv").stderr
    write("t.csv", ["system,segment,Free of errors", "bad,1,1", "good,1,5"])
    assert list(ranked(cli, "t.csv")[0]) == ["good", "bad"]


def test_habits_of_typing(cli, write):
    rows = ["new,1,70 %", "new,2,90%", "new,Average,80", "New,1,10", "Total,4,170"]
    found, warnings = ranked(cli, write("t.csv", ["system,segment,score", *rows]))
    assert found == {"new": 80, "New": 10}
    assert "t.csv, line 4: this row sums up others" in warnings
    assert "'new' and 'New' count as different systems" in warnings


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_a_table_keeps_spans_and_empty_texts(write, name):
    rows = [
        Judgment("a", 1, "r", errors=(ErrorSpan("major", 6, 10),), target="  one two "),
        Judgment("a", 2, "r", errors=(), target=""),
        Judgment("a", 3, "r", post_edit="", target="one two"),
    ]
    write_judgments(Judgments(rows), name)
    marked, empty, emptied = read = read_judgments(name)
    assert marked.target[marked.errors[0].start : marked.errors[0].end] == "two"
    assert (empty.target, emptied.post_edit) == ("", "")
    assert human.effort(read).to_dict()["systems"][0]["post_edits"] == 1


def test_unedited_outputs_are_no_evidence_whatever_their_length():
    """One system needs an edit in three segments, which a fair coin does once in four."""
    rows = [
        Judgment(system, n, "r", target=text, post_edit=text + " x" * (system == "b" and n < 4))
        for system, text in {"a": "w " * 11, "b": "w " * 10}.items()
        for n in range(1, 13)
    ]
    [pair] = human.rank(Judgments(rows)).to_dict()["pairs"]
    assert pair["p"] == pytest.approx(2 / 2**3, abs=0.02)


def test_judgments_follow_their_ids_into_a_sorted_sheet(write):
    write("t.csv", ["id,mt,reference", "open,b,b", "save,a,a"])
    write("j.csv", ["system,segment,id,target,score", "mt,1,save,a,10", "mt,2,open,b,20"])
    study = load(test_set="t.csv", judgments="j.csv")
    assert [(row.id, row.segment, row.score) for row in study.judgments] == [
        ("save", 2, 10),
        ("open", 1, 20),
    ]
    assert not study.warnings


def test_rows_may_come_from_a_generator_and_numpy(write):
    rows = (Judgment("a", n, "r", score=np.float32(70)) for n in np.arange(1, 3))
    write_judgments(Judgments(rows), "t.jsonl")
    assert [(row.segment, row.score) for row in read_judgments("t.jsonl")] == [(1, 70), (2, 70)]
