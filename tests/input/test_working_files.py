"""Tables, XLIFF and JSON as a localisation team keeps them, where a misreading would not show."""

import json

import pytest
import xlsxwriter

from mtgauge import load
from support import BANANAS, FERRY, TICKETS

SHORT = "the ferry leaves at nine"  # one word of FERRY's six is missing


def scores(cli, *arguments):
    result = cli.json("score", *arguments)
    return {row["system"]: row["score"] for row in result["scores"]}, " ".join(result["warnings"])


def targets(cli, path):
    return {row["id"]: row["target"] for row in cli.json("extract", path)["segments"]}


def xliff(*units):
    body = "".join(f'<trans-unit id="{n}">{unit}</trans-unit>' for n, unit in enumerate(units, 1))
    return f'<xliff version="1.2"><file><body>{body}</body></file></xliff>'


@pytest.mark.parametrize("titles", ["mt,post-edit", "mt,reference", "reference,post-edited MT"])
def test_a_table_gives_its_post_edit_and_not_its_output(cli, write, titles):
    write("job.csv", [f"source,{titles}", f"x,{SHORT},{FERRY}"])
    found, _ = scores(cli, write("a.txt", [SHORT]), "--post-edit", "job.csv")
    assert found == {"a": pytest.approx(100 / 6)}


def test_a_unit_without_a_post_edit_is_not_an_empty_one(cli, write):
    write("pe.xlf", xliff("<source>a</source><target>A</target>", "<source>b</source><target/>"))
    message = cli.error("score", write("a.txt", ["A", "B"]), "--post-edit", "pe.xlf")
    assert "pe.xlf has no post-edit for segment 2" in message


def test_each_output_of_a_long_table_keeps_its_own_post_edit(cli, write):
    rows = [f"{id},A,x,{FERRY},{FERRY}" for id in (1, 2)]
    rows += [f"{id},B,x,{TICKETS},{TICKETS}" for id in (1, 2)]
    write("pe.csv", ["id,engine,source,mt,post-edit", *rows])
    message = cli.error("score", "-t", "pe.csv", "-m", "ter")
    assert "pe.csv, line 4: the post-edit differs from that in line 2" in message
    assert "mtgauge human rank pe.csv" in message
    assert [row["score"] for row in cli.json("human", "rank", "pe.csv")["systems"]] == [0, 0]


def test_a_repeated_source_is_told_apart_by_its_reference(cli, write):
    rows = [("A", FERRY), ("A", TICKETS), ("B", TICKETS), ("B", FERRY)]
    write("t.csv", ["system,source,mt,reference", *(f"{s},x,{text},{text}" for s, text in rows)])
    assert scores(cli, "-t", "t.csv", "-m", "ter")[0] == {"A": 0, "B": 0}


def test_an_id_with_two_sources_is_refused(cli, write):
    write("t.csv", ["id,system,source,mt", "1,A,x,a", "2,A,y,a", "1,B,z,a", "2,B,y,a"])
    assert "line 4: the source differs from that in line 2" in cli.error("extract", "t.csv")


def test_tables_of_outputs_do_not_lend_each_other_their_post_edits(cli, write):
    write("a.csv", ["id,source,mt,post-edit", f"1,x,{SHORT},{FERRY}"])
    write("b.csv", ["id,source,mt,post-edit", f"1,x,{TICKETS},{TICKETS}"])
    assert "different references for id 1" in cli.error("score", "a.csv", "b.csv")
    own = ["--post-edit", "a=a.csv", "--post-edit", "b=b.csv"]
    assert scores(cli, "a.csv", "b.csv", *own)[0] == {"a": pytest.approx(100 / 6), "b": 0}


@pytest.mark.parametrize(
    ("title", "first", "second"),
    [
        ("lp", "en-de", "en-fr"),
        ("Locale", "de-DE", "fr-FR"),
        ("Target language", "German", "French"),
        ("source_lang,target_lang", "en,de", "en,fr"),
        ("lp", "EN_DE", "en-fr"),
        ("locale", "de-de", "fr-fr"),
        ("Language", "German (Germany)", "French (France)"),
    ],
)
def test_the_language_picks_its_rows(cli, write, title, first, second):
    rows = [f"{first},x,{SHORT},{FERRY}", f"{second},x,{BANANAS},{FERRY}"]
    write("t.csv", [f"{title},source,mt,reference", *rows])
    found, warnings = scores(cli, "-t", "t.csv", "-m", "wer", "-l", "en-de")
    assert found["mt"] == pytest.approx(100 / 6)
    assert "Only the rows that are marked as" in load(test_set="t.csv", language="en-de").notes[0]
    found, warnings = scores(cli, "-t", "t.csv", "-m", "wer")
    assert found["mt"] == pytest.approx(700 / 12)
    assert "several languages" in warnings


@pytest.mark.parametrize("cells", [("de", "en"), ("en", "lb"), ("en", ""), ("Fluent", "Awkward")])
def test_a_language_column_about_something_else_drops_nothing(cli, write, cells):
    rows = [f"{cell},{text},{FERRY}" for cell, text in zip(cells, (SHORT, BANANAS), strict=True)]
    write("t.csv", ["language,mt,reference", *rows])
    found, _ = scores(cli, "-t", "t.csv", "-m", "wer", "-l", "en-de")
    assert found["mt"] == pytest.approx(700 / 12)


def test_a_merged_cell_holds_for_its_rows(cli, write):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["document", "mt", "reference"])
        for row, output in enumerate([FERRY, FERRY, SHORT, SHORT], 2):
            sheet.write_row(row, 2, [output, FERRY])
        sheet.merge_range("B3:B4", "d1")
        sheet.merge_range("B5:B6", "d2")
    result = cli.json("score", "-t", "t.xlsx", "-m", "wer", "--by", "document")
    assert result["scores"][0]["groups"] == {"d1": 0, "d2": pytest.approx(100 / 6)}
    assert "merged cells, such as B3," in result["warnings"][0]


def test_rows_without_a_document_are_named(cli, write):
    write("t.csv", ["document,mt,reference", "d1,a,a", ",b,b"])
    assert "t.csv, line 3: the document is empty" in scores(cli, "-t", "t.csv")[1]


@pytest.mark.parametrize(
    ("tag", "text"),
    [
        ('<x id="1" ctype="lb"/>', "Name Street"),
        ('<x id="1" equiv-text="&#10;"/>', "Name Street"),
        ('<ph id="1">&lt;br/&gt;</ph>', "Name Street"),
        ('<ph id="1">\\t</ph>', "Name Street"),
        ('<ph id="1">&lt;mq:ch val="&#10;" /&gt;</ph>', "Name Street"),
        ('<x id="1" ctype="lb"/> ', "Name Street"),
        ('<ph id="1">&lt;b&gt;</ph>', "NameStreet"),
        ('<mrk mtype="x-sdl-feedback-deleted">old</mrk>', "NameStreet"),
    ],
)
def test_a_tag_for_a_break_parts_words(cli, write, tag, text):
    write("t.xlf", xliff(f"<source>x</source><target>Name{tag}Street</target>"))
    assert targets(cli, "t.xlf") == {"1": text}


def test_what_an_xliff_holds_beside_its_target_is_said(cli, write):
    proposal = '<alt-trans origin="{}"><target>raw</target></alt-trans>'
    first = "<source>a</source><target>A</target>"
    first += proposal.format("Google_Ads.tmx") + proposal.format("DeepL")
    second = '<source>b</source><target state="new">b</target>' + proposal.format("ModernMT")
    _, warnings = scores(cli, write("t.xlf", xliff(first, second)), "-r", write("r", ["A", "B"]))
    assert "raw MT from DeepL and ModernMT" in warnings
    assert "the target is taken for the output" in warnings
    assert "1 segment are marked as untranslated" in warnings


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            {"a": "A", "b": "B", "c": "C", "days": ["D", "E"]},
            {"a": "A", "b": "B", "c": "C", "days.1": "D", "days.2": "E"},
        ),
        ({"file": {"ok": "A"}, "dialog": {"ok": "B"}}, {"file.ok": "A", "dialog.ok": "B"}),
        ({"save": {"message": "A", "description": "A button"}}, {"save": "A"}),
        ({"@@locale": "fr", "save": "A", "@save": {"description": "A button"}}, {"save": "A"}),
    ],
)
def test_the_texts_of_an_interface(cli, write, content, expected):
    assert targets(cli, write("fr.json", json.dumps(content))) == expected


def test_what_windows_leaves_in_a_folder_is_no_system(cli, write):
    write("out/Thumbs.db", b"\xd0\xcf\0")
    write("out/~$notes.xlsx", b"\0\1")
    write("out/a.txt", [FERRY])
    assert scores(cli, "out", "-r", write("r.txt", [FERRY]), "-m", "wer")[0] == {"a": 0}


def test_a_byte_order_mark_of_a_joined_file_is_named(cli, write):
    write("a.txt", [f"\ufeff{FERRY}", f"\ufeff{TICKETS}"])
    _, warnings = scores(cli, "a.txt", "-r", write("r.txt", [FERRY, TICKETS]))
    assert "spoils the first word of segment 2," in warnings


@pytest.mark.parametrize(
    ("title", "sign"),
    [("eed", 1), ("ter:cap=true", 1), ("hWER score", 1), ("MetricX-24", 1), ("MetricX-24", -1)],
)
def test_an_outside_error_rate_is_better_when_small(cli, write, title, sign):
    write("s.csv", [f"system,segment,{title}", f"bad,1,{9 * sign}", f"good,1,{sign}"])
    [ranking] = cli.json("compare", "--scores", "s.csv")["comparisons"]
    assert [row["system"] for row in ranking["systems"]] == ["good", "bad"]


def test_outside_scores_follow_the_ids_and_an_index_is_no_metric(cli, write):
    write("t.csv", ["id,mt,reference", "2,b,b", "1,a,a"])
    write("s.csv", ["Unnamed: 0,system,seg_id,comet", "0,mt,1,0.1", "1,mt,2,0.2"])
    found = cli.json("score", "-t", "t.csv", "-m", "wer", "--scores", "s.csv", "--segments")
    assert [(r["metric"], r["segments"]) for r in found["scores"][1:]] == [("comet", [0.2, 0.1])]


def test_tags_are_checked_beside_a_spreadsheet_that_lacks_them(cli, write):
    write("a.xlf", xliff('<source>Save <x id="1"/>now</source><target>Jetzt sichern</target>'))
    write("t.csv", ["id,source,reference", "1,Save now,Jetzt speichern"])
    [system] = cli.json("errors", "a.xlf", "-t", "t.csv", "-l", "en-de")["systems"]
    assert system["checks"]["tags"] == [1]


@pytest.mark.parametrize(
    "rows",
    [
        [",mt,reference", "save,a,a", "open,b,b"],
        ["is_bad_source,source,mt,reference", "false,x,a,a", "false,y,b,b"],
        ["mt,reference,prediction", "a,a,0.3125", "b,b,4.0625"],
        ["model_name,source,translation,reference", "mt,x,a,a", "mt,y,b,b"],
    ],
)
def test_what_scripts_write_beside_the_texts_is_no_system(cli, write, rows):
    assert scores(cli, "-t", write("t.csv", rows), "-m", "wer")[0] == {"mt": 0}


def test_lists_in_cells_are_pointed_out(cli, write):
    write("t.csv", ["mt,reference", "a,['a']"])
    assert "reference holds lists" in scores(cli, "-t", "t.csv")[1]


def test_a_memory_without_a_source_says_its_direction(cli, write):
    unit = '<tuv xml:lang="en"><seg>a</seg></tuv><tuv xml:lang="de"><seg>b</seg></tuv>'
    write("m.tmx", f'<tmx><header srclang="*all*"/><body><tu>{unit}</tu></body></tmx>')
    assert "is read as en:de" in scores(cli, write("a.txt", ["b"]), "-r", "m.tmx")[1]


def test_a_document_in_two_domains_is_pointed_out(cli, write):
    write("d.tsv", ["domain\tdoc_id", "news\t1", "chat\t1"])
    _, warnings = scores(cli, write("a", ["a", "b"]), "-r", "a", "--documents", "d.tsv")
    assert "the document '1' lies in several domains" in warnings
