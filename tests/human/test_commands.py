"""The `human` commands on small files: what they accept, refuse and leave undefined."""

import json
from pathlib import Path

import openpyxl
import pytest
import sacrebleu

import mtgauge
from mtgauge import ErrorSpan, Judgment, Judgments, human
from support import EXAMPLE, ROOT, lines

RATINGS, MQM = ROOT / "examples/judgments/ratings.csv", ROOT / "examples/judgments/mqm.tsv"
HEADER = "system,segment,rater,score"
CLEAN = [HEADER, "a,1,x,90", "a,1,y,80", "a,1,z,10", "a,2,x,70.5", "b,1,x,20", "b,2,x,40"]
MEANS = {"a": (60 + 70.5) / 2, "b": 30}


def scores(cli, *arguments):
    return {s["system"]: s["score"] for s in cli.json("human", "rank", *arguments)["systems"]}


def semicolons(rows):
    return [row.replace(",", ";").replace(".", ",") for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        semicolons(CLEAN),
        ["Ratings, round 2;;;", "", *semicolons(CLEAN), ";;;", "b;3;x;"],
        [
            "Seg. ID,Annotator,Rating (0-100),Engine",
            *(",".join([*r.split(",")[1:], r[0]]) for r in CLEAN[1:]),
        ],
        "\r\r\n".join(CLEAN),
        "\r\n".join(CLEAN).replace(",", "\t").encode("utf-16"),
    ],
)
def test_every_rating_counts_however_the_table_was_saved(cli, write, content):
    assert scores(cli, write("ratings.csv", content)) == MEANS


def test_a_workbook_for_each_rater(cli, write):
    for name, values in {"x": (5, 2), "y": (4, 1)}.items():
        book = openpyxl.Workbook()
        for row in [("system", "segment", "fluency"), ("a", 1, values[0]), ("b", 1, values[1])]:
            book.active.append(row)
        book.save(f"{name}.xlsx")
    assert scores(cli, "x.xlsx", "y.xlsx") == {"a": 4.5, "b": 1.5}
    assert scores(cli, "x.xlsx", "y.xlsx", "--exclude-rater", "x") == {"a": 4, "b": 1}


SPANS = "system\tsegment\trater\ttarget\tseverity\tstart\tend"
OURS = '{"kind": "mtgauge-judgments", "version": 1, "scale": [1, 5]}'
ROW = '{"system": "a", "segment": 1, "rater": "x", %s}'


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*CLEAN, "b,3,x,140"], "line 8: the score 140 is off the scale of 0 to 100"),
        (
            [HEADER, "a,1,x,4", "a,2,x,5", "b,1,x,44"],
            "line 4: the score 44 is off the scale of 1 to 5",
        ),
        ([*CLEAN, "b,3,x,good"], "line 8: 'good' is not a finite number"),
        ([*CLEAN, ",3,x,4"], "line 8: the system is empty"),
        (["system,rater,score", "a,x,1"], "has no column 'segment'"),
        (["system,segment,rater", "a,1,x"], "has no column of judgments"),
        (["system,segment,rank", "a,1,0"], "line 2: 0 is no rank"),
        (["system,segment,rank", "a,1,1", "b,1,2", "a,1,1"], "line 4: this rater has ranked a"),
        ([SPANS, "a\t1\tx\ttext\tFatal\t0\t2"], "line 2: the severity 'Fatal' is unknown"),
        ([SPANS, "a\t1\tx\ttext\tMajor\t2\t9"], "line 2: the span from 2 to 9 lies outside"),
        (["u,a,1,TGT,eng,deu,101,1,2"], "line 1: the score 101 is off the scale"),
        (['u,a,1,TGT,eng,deu,9,d,False,"[{}]",1,2'], "line 1: cannot read the spans"),
        (["u,a,1,TGT,eng,deu,9,1,2", "u,a,1,TGT,eng,ces,9,1,2"], "Choose one, as in -l eng-deu"),
        (["u,a,1,BAD,eng,deu,9,1,2"], "no judgments of any system. Its rows are 1 degraded"),
        ([OURS, ROW % '"score": 6'], "line 2: the score 6 is off the scale of 1 to 5"),
        ([OURS, ROW % '"score": NaN'], "line 2: score is nan"),
        ([OURS, ROW % '"scoer": 1'], "Did you mean 'score'?"),
        ([OURS, ROW % '"rank": 1'], "needs the screen"),
        ([OURS, '{"system": "a"'], "line 2 is not JSON"),
        ([OURS.replace(": 1,", ": 3,")], "Upgrade mtgauge"),
        (["The ferry leaves at nine.", "Tickets are sold here."], "in no known format"),
    ],
)
def test_bad_input_names_its_place(cli, write, rows, message):
    assert message in cli.error("human", "rank", write("in.csv", rows))


def test_another_scale_and_another_severity_can_be_named(cli, write):
    write("seven.csv", [HEADER, "a,1,x,4", "a,2,x,5", "b,1,x,7"])
    assert scores(cli, "seven.csv", "--scale", "1-7") == {"b": 7, "a": 4.5}
    write("spans.tsv", [SPANS, "a\t1\tx\ttext\tCritical\t0\t2"])
    assert scores(cli, "spans.tsv") == {"a": 25}
    write("spans.tsv", [SPANS, "a\t1\tx\ttext\tSevere\t0\t2"])
    assert scores(cli, "spans.tsv", "--error-weight", "severe=10") == {"a": 10}


@pytest.mark.parametrize(
    ("severity", "category", "changes", "weight"),
    [
        ("minor", "Fluency/Punctuation", {}, 0.1),
        ("major", "Fluency/Punctuation", {}, 5),
        ("major", "Non-translation!", {}, 25),
        ("major", "Source issue", {"major": 9}, 0),
        ("major", "Source error", {}, 5),
        ("minor", "Accuracy/Creative Reinterpretation", {}, 0),
        ("neutral", "Style", {}, 0),
        ("hotw-test", "Missed", {}, 0),
        ("major", "Source issue", {"source issue": 2}, 2),
        ("minor", "Fluency/Punctuation", {"fluency": 3}, 3),
        ("major", "Accuracy/Omission (Translation 2)", {"accuracy": 2, "major/omission": 7}, 7),
    ],
)
def test_weights(severity, category, changes, weight):
    judgments = Judgments([Judgment("a", 1, "x", errors=(ErrorSpan(severity, category=category),))])
    assert human.rank(judgments, weights=changes).systems[0].score == weight


RANKS = "system,segment,rank"


@pytest.mark.parametrize(
    ("rows", "options", "reason"),
    [
        ([RANKS, "a,1,1", "b,1,2", "c,2,1", "d,2,2"], [], "never met the other systems"),
        ([RANKS, "a,1,1", "b,1,1"], [], "only tied"),
        ([RANKS, "a,1,1", "b,1,2"], ["--procedure", "bradley-terry"], "strengths are infinite"),
        ([HEADER, "a,1,x,3", "b,1,x,3"], ["--standardize"], "their scores never vary"),
    ],
)
def test_undefined_rankings(cli, write, rows, options, reason):
    result = cli.json("human", "rank", write("in.csv", rows), *options)
    assert {(place["score"], place["rank"]) for place in result["systems"]} == {(None, None)}
    assert reason in " ".join(result["warnings"])
    assert "undefined" in cli("human", "rank", "in.csv", *options).stdout


@pytest.mark.parametrize(
    ("rows", "measure", "reason"),
    [
        ([HEADER, "a,1,x,3", "a,2,x,4"], "alpha", "there is only one rater"),
        ([HEADER, "a,1,x,3", "a,2,y,4"], "alpha", "no item was judged by two raters"),
        ([HEADER, "a,1,x,3", "a,1,y,3", "a,2,x,3", "a,2,y,3"], "alpha", "do not vary"),
        ([HEADER, "a,1,x,3", "a,1,y,2", "a,2,x,3", "a,2,y,5"], "pearson", "do not vary"),
        ([RANKS, "a,1,1", "b,1,2", "a,1,1", "b,1,2"], "kappa", "there is only one rater"),
    ],
)
def test_undefined_agreement(cli, write, rows, measure, reason):
    figures = cli.json("human", "agreement", write("in.csv", rows))["agreement"]
    [figure] = [f for f in figures if (f["kind"], f["measure"]) == ("inter", measure)]
    assert figure["value"] is None
    assert reason in figure["reason"]
    assert reason in cli("human", "agreement", "in.csv").stdout


def test_rankings_with_ties(cli, write):
    rows = [RANKS, "a,1,1", "b,1,1", "c,1,2", "a,2,1", "b,2,3", "c,2,2"]
    assert scores(cli, write("in.csv", rows)) == {"a": 1, "b": 0.25, "c": 0.25}
    shares = scores(cli, "in.csv", "--procedure", "share-of-wins")
    assert shares == {"a": 3.5 / 4, "b": 1.5 / 4, "c": 1 / 4}
    assert {tuple(s["rank"]) for s in cli.json("human", "rank", "in.csv")["systems"]} == {(1, 3)}


def test_averages_by_domain(cli, write):
    write("in.csv", [HEADER, "a,1,x,10", "a,2,x,20", "a,3,x,90"])
    write("documents.tsv", ["news\tn", "news\tn", "talks\tt"])
    [place] = cli.json("human", "rank", "in.csv", "--documents", "documents.tsv")["systems"]
    assert (place["score"], place["groups"]) == (40, {"news": 15, "talks": 90})
    assert scores(cli, "in.csv", "--documents", "documents.tsv", "--average", "domains") == {
        "a": 52.5
    }


def test_careless_raters_are_flagged_and_still_count():
    def answers(rater, score, control, seconds=20):
        rows = [Judgment("a", n, rater, score=score(n), seconds=seconds) for n in range(1, 31)]
        return rows + [row._replace(score=control(row.score), control=True) for row in rows[:8]]

    rows = [
        *answers("careful", lambda n: 3 * n, lambda score: score / 2),
        *answers("rushed", lambda n: 3 * n + 1, lambda score: score / 2, seconds=2),
        *answers("blind", lambda n: 3 * n + 2, lambda score: score),
        *answers("contrary", lambda n: 50 - n, lambda score: 0),
        *answers("constant", lambda n: 50, lambda score: 0),
    ]
    raters = human.raters(Judgments(rows)).raters
    assert [own.flags for own in raters] == [
        [],
        ["rushed"],
        ["failed controls"],
        ["outlying"],
        ["constant"],
    ]
    assert raters[0].control_p == 1 / 2**8
    assert human.rank(Judgments(rows)).systems[0].judgments == 150


def test_effort_from_text_files(cli, write):
    outputs = ["the ferry departs at nine", "at nine it leaves", "tickets are sold"]
    edits = ["the ferry leaves at nine today", "it leaves at nine", "tickets are sold"]
    arguments = [write("mt.txt", outputs), "--post-edit", write("edited.txt", edits)]
    [work] = cli.json("human", "effort", *arguments)["systems"]
    assert work["hter"] == pytest.approx(sacrebleu.corpus_ter(outputs, [edits]).score)
    assert work["edits"] == {"added": 1, "removed": 0, "replaced": 1, "moved": 1}
    assert (work["unchanged"], work["seconds"]) == (pytest.approx(100 / 3), None)
    assert scores(cli, *arguments, "--purpose", "post-editing") == {"mt": pytest.approx(300 / 13)}


TEXT = '=cmd|"👍🏽", <b>\u2028naïve'
AWKWARD = Judgments(
    [
        Judgment(
            "=a", 2, "x", "fluency", 4.5, seconds=3.5, target=TEXT, same_output=("b",), document="d"
        ),
        Judgment("a", 1, "x", rank=1, screen="s", source="-src", domain="news", control=True),
        Judgment("a", 1, "y", errors=(), post_edit="+edit"),
        Judgment(
            "a", 2, "y", target=TEXT, errors=(ErrorSpan("major", 6, 8, category="A/B", cause="c"),)
        ),
    ],
    scale=(1, 5),
)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_nothing_is_lost_in_writing(write, name):
    mtgauge.write_judgments(AWKWARD, name)
    assert mtgauge.read_judgments(name).rows == AWKWARD.rows


def test_csv_holds_no_formulas(write):
    mtgauge.write_judgments(AWKWARD, "out.csv")
    text = Path("out.csv").read_text(encoding="utf-8")
    assert all(f"'{start}" in text for start in ("=a", "=cmd", "-src", "+edit"))


def test_mqm_is_written_as_it_is_read(cli, write):
    cli("human", "convert", MQM, "-o", "out.jsonl")
    cli("human", "convert", "out.jsonl", "-o", "out.tsv")
    written = [row.split("\t") for row in lines(Path("out.tsv"))]
    assert [[row[0], *row[3:9]] for row in written] == [row.split("\t") for row in lines(MQM)]
    assert "MQM TSV holds nothing else" in cli.error("human", "convert", RATINGS, "-o", "no.tsv")
    assert not Path("no.tsv").exists()


def test_compare_sets_people_beside_metrics(cli):
    arguments = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "-m", "chrf"]
    comparisons = cli.json("compare", *arguments, "--human", RATINGS)["comparisons"]
    assert [c["metric"] for c in comparisons] == ["chrf", "human adequacy", "human fluency"]
    given = [int(row.split(",")[4]) for row in lines(RATINGS) if row.startswith("forgetful")]
    ours = {s["system"]: s["score"] for s in comparisons[2]["systems"]}
    assert ours["forgetful"] == pytest.approx(sum(given) / len(given))
    [alone] = cli.json("compare", "--human", MQM)["comparisons"]
    # On four segments: no error; three major and three minor ones; and twice five major ones.
    assert [s["score"] for s in alone["systems"]] == [0, (3 * 5 + 3) / 4, 5 * 5 / 4, 5 * 5 / 4]


def test_judgments_of_other_texts_are_refused(cli, write):
    outputs = lines(EXAMPLE / "systems/forgetful.txt")
    shifted = write("forgetful.txt", outputs[1:])
    assert "about another text" in cli.error("compare", shifted, "--human", MQM)
    short = write("forgetful.txt", outputs[:5])
    assert "no segment '6'. Give the test set whole" in cli.error(
        "compare", short, "--human", RATINGS
    )


def test_judgments_may_name_segments_by_their_ids(cli, write):
    write("set.csv", ["id,reference,mt", "menu.open,Open,Open", "menu.quit,Quit,Leave"])
    write("ratings.csv", ["String ID,score", "menu.quit,2"])
    result = cli.json("compare", "-t", "set.csv", "--human", "ratings.csv", "-m", "chrf")
    assert [(s["system"], s["score"]) for s in result["comparisons"][1]["systems"]] == [("mt", 2)]


@pytest.mark.parametrize("format", ["table", "tsv", "markdown", "latex", "json"])
@pytest.mark.parametrize("command", ["rank --pairs", "errors", "agreement --by rater", "raters"])
def test_every_layout_keeps_names_as_text(cli, write, command, format):
    rows = [
        f"=\x1b[2Ja\t{n}\t{r}\tsome <v>text</v>\tMinor" for n in "123" for r in ("x", "=\x1b[2Jy")
    ]
    write("in.tsv", ["system\tsegment\trater\ttarget\tseverity", *rows, "b\t1\tx\ttext\tNo-error"])
    result = cli("human", *command.split(), "in.tsv", "--format", format)
    assert "2J" in result.stdout
    assert "\x1b" not in result.output
    assert "nan" not in result.stdout.lower()
    assert format != "json" or json.loads(result.stdout)["format"] == 1


def test_files_share_segments_though_only_one_has_a_segment_0(cli, write):
    files = [write("x.csv", [HEADER, "a,0,x,1", "a,1,x,2"]), write("y.csv", [HEADER, "a,1,y,2"])]
    assert cli.json("human", "agreement", *files)["agreement"][0]["items"] == 1


@pytest.mark.parametrize("second", [["a,1,x,50,two"], ["a,1,x,50,two", "a,1,x,50,three"]])
def test_files_whose_documents_count_their_own_segments(cli, write, second):
    header, first = f"{HEADER},document", ["a,1,x,20,one", "a,2,x,80,one", "a,2,y,100,one"]
    files = write("1.csv", [header, *first]), write("2.csv", [header, *second])
    mean = (20 + 90 + 50 * len(second)) / (2 + len(second))
    assert scores(cli, *files) == {"a": pytest.approx(mean)}


def test_one_segment_under_two_names_of_its_document(cli, write):
    header = f"{HEADER},document,source"
    write("1.csv", [header, "a,1,x,20,one,Ja", "a,2,x,80,one,Nein"])
    write("2.csv", [header, "a,1,y,40,one.txt,Ja"])
    assert scores(cli, "1.csv", "2.csv") == {"a": (30 + 80) / 2}


def test_a_score_too_large_to_compute_with_is_refused(cli, write):
    assert "line 2: '1e200' is beyond" in cli.error(
        "human", "rank", write("in.csv", [HEADER, "a,1,x,1e200"])
    )
    with pytest.raises(mtgauge.InputError, match="within ±1e"):
        mtgauge.compare({}, scores={"qe": {"a": [1e200, 1], "b": [1, 2]}})


def test_whole_numbers_may_be_floats():
    judgments = mtgauge.read_judgments(RATINGS)
    ranked = [human.rank(judgments, resamples=n, seed=n).to_dict() for n in (1000, 1e3)]
    assert ranked[0] == ranked[1]
    with pytest.raises(mtgauge.InputError, match=r"Cannot draw 2\.5 resamples"):
        human.rank(judgments, resamples=2.5)


@pytest.mark.parametrize("column", ["score", "rank"])
def test_the_verdict_names_the_winner_or_its_rivals(cli, write, column):
    def verdict(**places):
        value = {"score": lambda place: 100 - 20 * place, "rank": int}[column]
        rows = [f"{s},{n},x,{value(at)}" for s, at in places.items() for n in range(1, 41)]
        table = write("in.csv", [f"system,segment,rater,{column}", *rows])
        return cli.json("human", "rank", table)["verdict"].removeprefix("By people's judgments, ")

    assert verdict(a=1, b=2, c=3) == "a is significantly better than each of the others."
    assert verdict(a=1, b=1, c=3).endswith("a comes first, but cannot be told apart from b.")
