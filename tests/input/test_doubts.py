"""What could change a score is refused with the option that settles it, or is read rightly."""

import json
from pathlib import Path

import pandas as pd
import pytest
import sacrebleu
import xlsxwriter

import mtgauge
from mtgauge import InputError, load
from support import BANANAS, EXAMPLE, FERRY, TICKETS

TEXTS = [FERRY, TICKETS, BANANAS]
WAYS = [("compare", "--scores"), ("compare", "--human"), ("human", "rank")]


def winner(cli, *arguments):
    result = cli.json(*arguments)
    return result.get("comparisons", [result])[-1]["systems"][0]["system"]


def records(write, name, rows):
    return write(name, [json.dumps(row) for row in rows])


@pytest.mark.parametrize("way", WAYS)
def test_the_direction_can_be_stated_either_way(cli, write, way):
    write("t.csv", ["system,segment,mqm", "a,1,80", "b,1,20"])
    assert "--higher-is-better 'mqm'" in cli.error(*way, "t.csv")
    assert winner(cli, *way, "t.csv", "--higher-is-better", "MQM") == "a"
    assert winner(cli, *way, "t.csv", "--lower-is-better", "mqm") == "b"
    assert "Did you mean 'mqm'" in cli.error(
        *way, "t.csv", "--lower-is-better", "mqn", "--higher-is-better", "mqm"
    )


@pytest.mark.parametrize("way", WAYS)
def test_options_lay_out_any_table(cli, write, way):
    write(
        "t.dat",
        ["Maschine:segment", "made today:by us:", "Maschine:segment:Note (1-6)x", "a:1:5", "b:1:1"],
    )
    assert "--delimiter" in cli.error(*way, "t.dat")
    options = ["--delimiter", ":", "--header-row", "3", "--system-name-column", "maschine"]
    assert winner(cli, *way, "t.dat", *options) == "a"


def test_an_option_may_be_for_one_file(write):
    write("out.ass", TEXTS)
    write("set.dat", ["Text~Soll", *(f"x{n}~{text}" for n, text in enumerate(TEXTS))])
    with pytest.raises(InputError, match=r"does not read \.ass .* --input-format out.ass=text"):
        load("out.ass", "out.ass")
    study = load(
        "out.ass", "set.dat", input_format={"out.ass": "text", "set.dat": "csv"},
        delimiter="set.dat=~", header_row=1, reference_column="Soll",
    )  # fmt: skip
    assert study.compare("wer").comparisons[0].systems[0].score == 0
    with pytest.raises(InputError, match=r"'st\.dat', which is not there"):
        load(test_set="set.dat", delimiter="st.dat=~")


@pytest.mark.parametrize(
    "message",
    [
        "a.vtt has no cue",
        "a.yaml has no keys",
        "a.html: mtgauge does not read",
        "a.strings: Unexpected character",
        "a.json, line 1: the JSON is broken",
        "a.xlf, line 1: the XML is broken",
    ],
)
def test_a_structured_format_is_never_lines(cli, write, message):
    name = message.split()[0].rstrip(":,")
    assert message in cli.error("score", write(name, TEXTS), "-r", write("r.txt", TEXTS))


@pytest.mark.parametrize("option", ["scores", "judgments"])
def test_numbers_that_are_lines_and_ids(write, option):
    write("set.csv", ["id,reference,a", "3,x,x", "2,y,y", "1,z,z"])

    def segments(title, **options):
        write("t.csv", [f"system,{title},score", "a,1,10"])
        study = load(test_set="set.csv", **{option: "t.csv"}, **options)
        [by_system] = (study.scores | study.human_scores()).values()
        return by_system["a"].segments

    with pytest.raises(InputError, match=r"1 is line 1 or 3\. Add --segments-are lines or"):
        segments("segment")
    assert segments("segment", segments_are="lines") == segments("line") == [10, None, None]
    assert segments("segment", segments_are="ids") == segments("seg_id") == [None, None, 10]


@pytest.mark.parametrize("field", ["doc_id", "sample_id", "idx", "url", "uuid"])
def test_a_field_that_identifies_rows_aligns_them(write, field):
    rows = [{field: n, "text": text} for n, text in enumerate(TEXTS)]
    records(write, "r.jsonl", rows)
    assert load(records(write, "a.jsonl", rows[::-1]), "r.jsonl").systems == {"a": TEXTS}
    if field != "uuid":
        counted_from_one = [row | {field: row[field] + 1} for row in rows]
        assert load(records(write, "a.jsonl", counted_from_one), "r.jsonl").systems == {"a": TEXTS}


def test_documents_in_another_order_are_refused(write):
    rows = [{"doc_id": name, "text": text} for name, text in zip("xxy", TEXTS, strict=True)]
    with pytest.raises(InputError, match="have the same id, 'x'"):
        load(records(write, "a.jsonl", rows[::-1]), records(write, "r.jsonl", rows))


def test_scores_follow_a_label_of_the_test_set(write):
    write("set.csv", ["doc_id,reference,a", "2,x,x", "1,y,y"])
    write("t.csv", ["system,doc_id,comet", "a,1,0.1", "a,2,0.2"])
    assert load(test_set="set.csv", scores="t.csv").scores["comet"]["a"].segments == [0.2, 0.1]


@pytest.mark.parametrize("ids", [None, "id"])
@pytest.mark.parametrize(("title", "names"), [("variant", "pq"), ("step", ["100", "200"])])
def test_several_outputs_are_never_one_system(cli, write, title, names, ids):
    rows = [f"{n},{name},{text},{text} {name}" for name in names for n, text in enumerate(TEXTS)]
    write("t.csv", [f"{ids or 'nr'},{title},reference,mt", *rows])
    assert f"--system-name-column {title}" in cli.error("score", "-t", "t.csv")
    assert list(load(test_set="t.csv", system_name_column=title).systems) == list(names)


@pytest.mark.parametrize("answer", ["severity,minor", "score,70"])
def test_judgments_of_several_outputs_are_never_one_system(cli, write, answer):
    kind, value = answer.split(",")
    write(
        "t.csv",
        [f"segment,variant,output,{kind}", f"1,p,{FERRY},{value}", f"1,q,{TICKETS},{value}"],
    )
    assert "Did you mean 'variant'" in cli.error(
        "human", "rank", "t.csv", "--system-name-column", "varient"
    )
    assert "different outputs for one system" in cli.error("human", "rank", "t.csv")
    assert mtgauge.read_judgments("t.csv", system_name_column="variant").systems == ["p", "q"]


@pytest.mark.parametrize("title", ["gold-ft", "ref_model", "reference-free"])
@pytest.mark.parametrize("plain", ["reference", "target"])
def test_a_system_named_like_a_reference(cli, write, title, plain):
    write("t.csv", [f"source,{plain},{title},baseline", "a,b,c,d"])
    assert "--reference-column" in cli.error("score", "-t", "t.csv")
    assert list(load(test_set="t.csv", reference_column=plain).systems) == [title, "baseline"]


@pytest.mark.parametrize("other", ["title", "label"])
def test_nested_strings_are_no_message_file(cli, write, other):
    def strings(*texts):
        return json.dumps(
            {"page": dict(zip([other, "description", "message"], texts, strict=True))}
        )

    outputs = ["Qqq", "Xxx", BANANAS]
    write("a.json", strings(*outputs))
    [found] = cli.json("score", "a.json", "-r", write("r.json", strings(*TEXTS)), "-m", "chrf")[
        "scores"
    ]
    assert found["score"] == pytest.approx(sacrebleu.corpus_chrf(outputs, [TEXTS]).score)


@pytest.mark.parametrize("count", [1, 2, 40])
def test_terms_in_each_record_are_no_columns(write, count):
    rows = [
        {"src": "a", "ref": f"b{n}", "mt": "c", "terms": {f"w{n}-{k}": "x" for k in range(40)}}
        for n in range(count)
    ]
    assert list(load(test_set=records(write, "t.jsonl", rows)).systems) == ["mt"]


def test_errors_of_excel_are_named(write):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("Notes").write_formula("A1", "=1/0", value="#DIV/0!")
        sheet = book.add_worksheet("Texts")
        sheet.write_row(0, 0, ["reference", "mt"])
        sheet.write_formula("A2", "=NA()", value="#N/A")
        sheet.write("B2", FERRY)
    [warning] = load(test_set="t.xlsx").warnings
    assert "t.xlsx: A2 (#N/A) cannot" in warning
    [warning] = load(test_set=write("t.csv", ["reference,mt", "a,a", "#REF!,b"])).warnings
    assert "line 3: the reference is #REF!" in warning


def test_a_bilingual_file_as_the_test_set_says_what_to_do(cli):
    assert "drop -t" in cli.error(
        "errors", "-t", EXAMPLE.parents[1] / "tests/release/read/0.1/texts/job.xlf"
    )


def test_another_variant_of_a_language_is_no_reference(write):
    for code in ("pt-PT", "pt-BR", "pt"):
        unit = '<trans-unit id="1"><source>a</source><target>b</target></trans-unit>'
        write(f"{code}.xlf", f'<xliff><file target-language="{code}">{unit}</file></xliff>')
    with pytest.raises(InputError, match="outputs are in pt-PT, but the references in pt-BR"):
        load("pt-PT.xlf", "pt-BR.xlf")
    assert load("pt.xlf", "pt-BR.xlf").warnings == []


@pytest.mark.parametrize(
    "entry",
    [
        'msgid "Size"\nmsgstr "Größe" # checked',
        '#-----\n#no space\nmsgid "Si" "ze" msgstr "Grö" "ße"',
        'msgid "Size"\nmsgstr "Gr\\303\\266\\303\\237e"\n\n#~ msgid "b"\n#~ msgstr "c"',
        'msgid "Size"\nmsgstr "Gr\\xc3"\n"\\xb6ße"',
    ],
)
def test_po_as_msgfmt_reads_it(write, entry):
    study = load(write("de.po", f'msgid ""\nmsgstr "Language: de\\n"\n\n{entry}\n'))
    assert (study.systems, study.corpus.ids, study.warnings) == ({"de": ["Größe"]}, ["Size"], [])


def test_post_edits_by_their_titles(cli, write):
    write("t.csv", ["Source,Raw MT,Post-edited,Time (s)", "x,a b c,a b d,12", "y,a,a,3"])
    [system] = cli.json("human", "effort", "t.csv")["systems"]
    assert (system["hter"], system["seconds"]) == (25, 15)


def test_engines_under_mt_beside_a_tagged_target(write):
    rows = ["SEG_ID\tTarget\tMT\tTagged_Target\tSeverity", "1\tIt is flat.\talpha\t\t"]
    write("t.tsv", [*rows, "1\tIt is very full.\tbeta\tIt is <tag>very full</tag>.\tMajor"])
    alpha, beta = mtgauge.read_judgments("t.tsv")
    assert (alpha.system, alpha.errors, beta.system) == ("alpha", (), "beta")
    assert beta.target[beta.errors[0].start : beta.errors[0].end] == "very full"


def test_appraise_counts_utf16_units(write):
    spans = '"[{""start_i"": 7, ""end_i"": 12, ""severity"": ""major""}]"'
    write("esa.csv", [f"u,a,0,TGT,eng,deu,50,d,False,{spans},1,2"])
    files = {"documents": write("d", ["social\td"]), "judgments": "esa.csv"}
    [row] = load(write("a.txt", ["😀😀😀 falsch so"]), **files).judgments
    assert row.target[row.errors[0].start : row.errors[0].end] == "falsch"


@pytest.mark.parametrize("middle", ["d,False,[]", "None,None", "wrong-term,None"])
def test_appraise_without_spans_keeps_its_times(write, middle):
    [row] = mtgauge.read_judgments(write("t.csv", [f"u,a,1,TGT,eng,deu,50,{middle},100,130"]))
    assert (row.score, row.errors, row.seconds) == (50, None, 30)


def test_python_reads_a_study_file_from_anywhere(cli, write, monkeypatch):
    write("study/out/a.txt", TEXTS)
    write("study/out/b.txt", TEXTS[::-1])
    write("study/r.txt", TEXTS)
    write("study/j.csv", ["system:segment:score", "a:1:2", "b:1:6"])
    write("study/mtgauge.toml", """
        systems = "out/"
        reference = "r.txt"
        human = "j.csv"
        scale = "1-7"
        delimiter = { "j.csv" = ":" }
        lower-is-better = "score"
        metrics = ["ter"]
    """)  # fmt: skip
    result = load(Path("study/mtgauge.toml")).compare("ter")
    assert [ranking.leaders for ranking in result.comparisons] == [["a"], ["a"]]
    monkeypatch.chdir("study")
    assert cli.json("compare")["verdict"] == result.verdict


@pytest.mark.parametrize(
    ("options", "message"),
    [({"refrences": "r"}, "Did you mean 'references'"), ({"source": ["a", "b"]}, "Expected `str")],
)
def test_load_checks_its_arguments(options, message):
    with pytest.raises(InputError, match=message):
        load(**options)


@pytest.mark.parametrize("option", ["test_set", "scores", "judgments"])
def test_two_spellings_of_a_system_are_pointed_out(write, option):
    write("t.csv", ["system,segment,mt,score", "new,1,a,1", "New,2,b,2"])
    assert "'new' and 'New' count as different systems" in load(**{option: "t.csv"}).warnings[0]


@pytest.mark.parametrize("labels", [[0, 1, 2], ["x", "y", "z"]])
def test_a_pandas_index_aligns_rows(labels):
    texts = pd.Series(TEXTS, labels)
    shuffled = texts.iloc[[2, 0, 1]]
    assert mtgauge.score(shuffled, texts).score == 100
    assert mtgauge.Corpus({"A": texts, "B": shuffled}, sources=shuffled).sources == TEXTS
    outside = {"qe": {"a": pd.Series([1, 2, 3], labels).iloc[[1, 2, 0]]}}
    result = mtgauge.compare(shuffled.to_frame("a"), texts, "wer", scores=outside)
    assert (result.outputs, result.scores["qe"]["a"].segments) == ({"a": TEXTS}, [1, 2, 3])
    assert mtgauge.errors({"a": shuffled}, texts, language="en").systems["a"].outputs == TEXTS


def test_a_pandas_index_that_does_not_fit():
    with pytest.raises(InputError, match="it may be new"):
        mtgauge.score(pd.Series(TEXTS), pd.Series(TEXTS, [2, 0, 1]))
    kept = pd.Series(TEXTS, [7, 1, 4])
    assert mtgauge.score(pd.Series(TEXTS), kept).score == 100
    with pytest.raises(InputError, match="pair them by position"):
        mtgauge.score(pd.Series(TEXTS, [1, 4, 9]), kept)


@pytest.mark.parametrize("title", ["MT post-edited", "PEMT", "PE output", "postEditTranslation"])
def test_a_post_edit_is_a_reference(write, title):
    study = load(test_set=write("t.csv", [f"source,mt,{title}", "Hund,hound,dog"]))
    assert (study.systems, study.corpus.references) == ({"mt": ["hound"]}, {title: ["dog"]})


@pytest.mark.parametrize("title", ["with_terms", "GPT + terms", "no context", "mbr-comet"])
def test_a_variant_of_a_system_is_not_left_out(write, title):
    write("t.csv", [f"sentence_no,reference,base,{title},terms,context", "1,dog,a,b,Hund,Pets"])
    assert load(test_set="t.csv").systems == {"base": ["a"], title: ["b"]}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("title", "low", "best"),
    [
        *((title, 1, "a") for title in ("MQM per word", "expert_mqm", "hter_norm", "PE TER")),
        *((title, 1, "b") for title in ("comet-mqm", "1-TER", "ter_inverted")),
        ("mqm_z", -5, "b"),
        ("mqm_penalty", 90, "b"),
    ],
)
def test_a_title_that_begins_with_a_penalty(cli, write, way, title, low, best):
    write("t.csv", [f"system,segment,{title}", f"a,1,{low}", "b,1,6"])
    assert winner(cli, *way, "t.csv") == best


def test_the_direction_of_a_metric_called_score_leaves_people_alone(cli, write):
    write("metric.csv", ["system,segment,score", "a,1,0.5", "b,1,9"])
    write("people.csv", ["system,segment,score", "a,1,5", "b,1,1"])
    settings = ['scores = "metric.csv"', 'human = "people.csv"', 'lower_is_better = "score"']
    write("mtgauge.toml", settings)
    rankings = cli.json("compare")["comparisons"]
    assert [ranking["systems"][0]["system"] for ranking in rankings] == ["a", "a"]
    assert winner(cli, "human", "rank") == "a"
    assert winner(cli, "compare", "--lower-is-better", "overall") == "b"
    write("metric.csv", ["system,segment,comet", "a,1,0.5", "b,1,9"])
    assert "overall" in cli.error("compare")


def test_a_judge_is_a_metric_among_scores(write):
    write("t.csv", ["system,segment,rater,comet,judge", "a,1,7,0.5,80"])
    scores = load(scores="t.csv").scores
    assert {name: own["a"].score for name, own in scores.items()} == {"comet": 0.5, "judge": 80}


@pytest.mark.parametrize("option", ["scores", "judgments"])
def test_a_number_for_each_line_beside_ids_from_zero(write, option):
    write("set.csv", ["id,reference,a", "0,x,x", "1,y,y", "2,z,z"])
    rows = ["system,seg_id,score", "a,1,10", "a,2,20", "a,3,30"]
    study = load(test_set="set.csv", **{option: write("t.csv", rows)})
    [by_system] = (study.scores | study.human_scores()).values()
    assert by_system["a"].segments == [10, 20, 30]
    with pytest.raises(InputError, match="--segments-are"):
        load(test_set="set.csv", **{option: write("t.csv", [rows[0], *rows[2:]])})


@pytest.mark.parametrize("way", WAYS)
def test_an_unknown_column_of_segments_asks_for_its_name(cli, write, way):
    write("t.csv", ["system,idx,score", "a,1,4", "a,2,5", "b,1,1", "b,2,2"])
    assert "--id-column" in cli.error(*way, "t.csv")
    assert winner(cli, *way, "t.csv", "--id-column", "idx") == "a"


def test_a_commands_table_takes_the_other_names_of_keys(cli, write):
    write("t.csv", ["system,segment,score", "a,1,4", "b,1,1"])
    write("mtgauge.toml", ["[compare]", 'score_tables = ["t.csv"]'])
    assert winner(cli, "compare") == "a"


@pytest.mark.parametrize("outputs", [TEXTS, ["Open", "Save", "Quit"]])
@pytest.mark.parametrize("answer", [("score", 4), ("severity", "minor")])
def test_texts_under_mt_are_no_names_of_systems(write, outputs, answer):
    rows = [
        {"segment": n, "rater": rater, "mt": text, "target": f"{text} now", answer[0]: answer[1]}
        for rater in "xyz"
        for n, text in enumerate(outputs, 1)
    ]
    assert mtgauge.read_judgments(records(write, "t.jsonl", rows)).systems == ["system"]


def test_a_new_index_of_pandas_beside_that_of_a_sample(write):
    pd.DataFrame({"mt": TEXTS}).to_csv(write("a.csv", []))
    pd.DataFrame({"reference": TEXTS}, index=[7, 0, 1]).to_csv("r.csv")
    study = load("a.csv", "r.csv")
    assert (study.systems, study.warnings) == ({"a": TEXTS}, [])
    pd.DataFrame({"reference": TEXTS[::-1]}, index=[2, 1, 0]).to_csv("r.csv")
    study = load("a.csv", "r.csv")
    assert study.systems == {"a": TEXTS[::-1]}
    assert "index=False" in study.warnings[0]


def test_a_document_with_two_names_does_not_align_files(write):
    for name, documents in (("a.jsonl", "xxy"), ("r.jsonl", "xxz")):
        records(write, name, [{"doc": d, "text": t} for d, t in zip(documents, TEXTS, strict=True)])
    assert load("a.jsonl", "r.jsonl").systems == {"a": TEXTS}


def test_scores_of_a_test_set_with_several_source_languages(write):
    rows = ["system,segment,lp,comet", "a,1,de-en,1", "a,2,fr-en,2"]
    assert load(scores=write("t.csv", rows)).scores["comet"]["a"].segments == [1, 2]
    with pytest.raises(InputError, match="several language pairs"):
        load(scores=write("t.csv", [*rows, "b,2,de-en,3"]))


@pytest.mark.parametrize("header", ["Source text,Target text", "src_term,tgt_term"])
def test_a_glossary_takes_the_titles_of_texts(cli, write, header):
    write("g.csv", [f"{header},note", "Kai,pier,"])
    arguments = [write("a.txt", ["the quay"]), "-s", write("s.txt", ["der Kai"])]
    [system] = cli.json("errors", *arguments, "--glossary", "g.csv")["systems"]
    assert system["checks"]["terminology"] == [1]


def test_indexes_of_pandas_that_align_nothing():
    frame = pd.DataFrame({"doc": list("xxy"), "n": [1, 2, 1], "text": TEXTS}, index=[4, 5, 6])
    corpus = mtgauge.Corpus(frame["text"], ids=frame.index)
    assert corpus.ids == ["4", "5", "6"]
    others = [frame.set_index(["doc", "n"])["text"], pd.Series(TEXTS, [5, 6, 7]), pd.Index(TEXTS)]
    assert [mtgauge.score(outputs, corpus, "wer").score for outputs in others] == [0, 0, 0]


@pytest.mark.parametrize("format", ["json", "tsv", "xlsx"])
@pytest.mark.parametrize("references", [[], ["dog"]])
def test_what_extract_writes_has_the_same_systems(cli, write, format, references):
    header = ",".join(["source", "+ft", "context-aware", *["reference"] * len(references)])
    write("t.csv", [header, ",".join(["Hund", "hound", "cur", *references])])
    cli("extract", "t.csv", "--format", format, "-o", f"copy.{format}")
    study = load(test_set=f"copy.{format}")
    names = [name.removesuffix(" (system)") for name in study.systems]
    assert (names, [*study.systems.values()]) == (["+ft", "context-aware"], [["hound"], ["cur"]])
    assert [text for texts in study.corpus.references.values() for text in texts] == references


def test_a_table_of_judgments_says_that_it_loses_a_stated_direction(write):
    judgments = mtgauge.read_judgments(
        write("t.csv", ["system,segment,score", "a,1,2"]), lower_is_better="score"
    )
    with pytest.warns(mtgauge.InputWarning, match="which way is better"):
        mtgauge.write_judgments(judgments, "copy.csv")
