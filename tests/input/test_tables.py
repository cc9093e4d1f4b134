"""Tables in every format, as they are saved, and the roles of their columns."""

import csv
import gzip
import io
import json
import zipfile
from random import Random

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter

from mtgauge import InputError, load
from mtgauge.feedback import recorded_warnings
from mtgauge.io.reading import read_table
from mtgauge.io.table import parse_number
from mtgauge.testsets.files import read_inputs
from support import awkward_text

HEADER = ["Source", "Reference", "MT"]
ROWS = [["Größe, bitte", 'Say "hi"; go', "NA"], ["007", "1.10", "a\nb"], ["=1+1", "café €", ""]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in HEADER}


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.rows for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(content)
    return content.getvalue()


def parquet(columns):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), content)
    return content.getvalue()


def roles(path, **options):
    inputs = read_inputs([], test_set=path, **options)
    return inputs.corpus.sources, inputs.corpus.references, inputs.systems


SAVED = {
    "clean.csv": delimited([HEADER, *ROWS]),
    "semicolons.csv": delimited([HEADER, *ROWS], delimiter=";").encode("cp1252"),
    "hint.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "title.csv": delimited([["Our test, v2"], ["Source", "us"], [], HEADER, ["", "", ""], *ROWS]),
    "marked.csv": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "margin.csv": delimited([["", *row, ""] for row in (HEADER, *ROWS)]),
    "all-columns.csv": delimited([row + [""] * 2000 for row in (HEADER, *ROWS)]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "fenced.csv": f"```csv\n{delimited([HEADER, *ROWS])}```\n",
    "unicode-text.txt": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "not-really.xls": delimited([HEADER, *ROWS], delimiter="\t"),
    "book.xlsx": workbook(data=[["Results"], [], HEADER, *ROWS], notes=[["Read me"]]),
    "book.csv": workbook(data=[HEADER, *ROWS]),
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"version": 2, "warnings": ["x"], "segments": RECORDS}),
    "columns.json": json.dumps(COLUMNS),
    "pandas.json": json.dumps({name: dict(enumerate(texts)) for name, texts in COLUMNS.items()}),
    "split.json": json.dumps({"columns": HEADER, "index": [0, 1, 2], "data": ROWS}),
    "keyed.json": json.dumps(dict(zip("abc", RECORDS, strict=True))),
    "lines": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "table.parquet": parquet(COLUMNS),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved(write, name):
    expected = COLUMNS["Source"], {"Reference": COLUMNS["Reference"]}, {"MT": COLUMNS["MT"]}
    assert roles(write(name, SAVED[name])) == expected


@pytest.mark.parametrize(
    "rows",
    [
        [['"Stop', "a"], ['now," he said.', "b"]],
        [['"Stop', "a"], ['now"', "b"]],
        [['"Stop."', '5" disk'], ['"a" and "b"', '"']],
        [['"Stop."', "a"], ["b", "c"]],
        [["a", '"Stop'], ["b", 'now"']],
    ],
)
def test_bare_quotes_in_tsv_are_text(write, rows):
    write("t.tsv", ["src\tref", *map("\t".join, rows)])
    assert read_table("t.tsv", ["src", "ref"]).rows == list(map(tuple, rows))


@pytest.mark.parametrize("separator", [",", ";", "\t", "bare"])
def test_any_text_survives(write, separator):
    random = Random(separator)
    for _ in range(150):
        rows = [
            [f"x{awkward_text(random, 8)}x" for _ in "abc"] for _ in range(random.randint(1, 5))
        ]
        rows = [[cell.replace("\r", "") for cell in row] for row in rows]
        if separator == "bare":
            rows = [[" ".join(cell[1:].split()) for cell in row] for row in rows]
            write("t.csv", list(map("\t".join, [HEADER, *rows])))
        else:
            rows[0][0] += '"x'  # or nothing might show that the quotes are not text
            write("t.csv", delimited([HEADER, *rows], delimiter=separator))
        assert read_table("t.csv", ["source", "reference", "mt"]).rows == list(map(tuple, rows))


@pytest.mark.parametrize(
    "text", [["source\treference", "a\tb"], ["a,b", "c,d"], ['{"a": 1}', "b"], ["<b>a</b>", "# b"]]
)
def test_plain_text_is_never_a_table(write, text):
    assert read_inputs([write("out.txt", text)]).systems == {"out": text}


def test_numbers_keep_their_spelling(write):
    assert read_table(write("t.json", '[{"a": 1.10, "b": null}]'), []).rows == [("1.10", "")]
    write("t.xlsx", workbook(data=[["a", "b"], [7, 0.5]]))
    assert read_table("t.xlsx", ["a"]).rows == [("7", "0.5")]
    assert [parse_number(cell, "") for cell in ("0,5", "−1e2", "NA", "")] == [0.5, -100, None, None]


@pytest.mark.parametrize(
    ("header", "options", "expected"),
    [
        ("SRC,ref_A,Reference 2,Hypothesis", {}, ("a", "bc", "d")),
        ("source,target,DeepL,notes", {}, ("a", "b", "c")),
        ("source text,reference,target,engine X", {}, ("a", "b", "cd")),
        ("en-US,de_DE,mt,google", {}, ("a", "b", "cd")),
        ("en,de,fr,mt", {"language": "fr-en"}, ("c", "a", "d")),
        ("English,id,mt,comment", {"language": "en-id"}, ("a", "b", "c")),
        ("English (US),German (Germany),MT,comet-reranked", {}, ("a", "b", "cd")),
        ("w,x,y,z", {"source_column": "X", "reference_columns": ["4"]}, ("b", "d", "ac")),
        ("source,ref,one,two", {"system_columns": ["two"]}, ("a", "b", "d")),
        ("source,ref,one,two", {"reference_columns": ["one"]}, ("a", "c", "d")),
    ],
)
def test_roles(write, header, options, expected):
    source, references, systems = roles(write("t.csv", [header, "a,b,c,d"]), **options)
    letters = ["".join(text for [text] in group.values()) for group in (references, systems)]
    assert (*source, *letters) == expected


def test_what_was_assumed_is_said(write):
    write("t.csv", ["id,doc,domain,en,de,new,points", "1,d,news,a,b,c,0.5", "2,d,chat,a,b,c,NA"])
    study = load(test_set="t.csv")
    corpus = study.corpus
    assert study.notes == ["t.csv: read en as source; de as target; left out points."]
    assert (list(study.systems), study.warnings) == (["new"], [])
    assert (corpus.domains, corpus.documents) == (["news", "chat"], ["d", "d"])
    assert corpus.language == ("en", "de")


@pytest.mark.parametrize("title", [[], ["Translation results", ""]])
def test_text_is_not_taken_for_a_header(write, title):
    write("t.csv", [*title, "Open source;Quelloffen", "Source;Quelle"])
    assert roles("t.csv") == (["Open source", "Source"], {"2": ["Quelloffen", "Quelle"]}, {})


def test_one_record_with_a_list(write):
    write("t.jsonl", json.dumps({"references": ["a", "b"], "hypothesis": "c", "mt_quality": 3}))
    assert roles("t.jsonl")[1:] == (
        {"references.1": ["a"], "references.2": ["b"]},
        {"hypothesis": ["c"]},
    )


def test_doubtful_uses_are_said(write):
    write("out.csv", ["mt", '"a', 'b"', "c", "", "d"])
    with recorded_warnings() as warnings:
        read_inputs([write("ref.csv", ["ref", *"abc"])], ["out.csv"])
    assert [warning[:33] for warning in warnings] == [
        "out.csv, line 4: the empty row be",
        "out.csv has no reference, so mt, ",
        "ref.csv has no system, so ref, it",
    ]


def test_a_row_for_each_system(write):
    write("t.csv", ["system,id,ref,output", "a,1,r1,a1", "b,2,r2,b2", "a,2,r2,a2", "b,1,r1,b1"])
    assert roles("t.csv")[1:] == ({"ref": ["r1", "r2"]}, {"a": ["a1", "a2"], "b": ["b1", "b2"]})


def test_nested_json(write):
    record = {"translation": {"en": "a", "de": "b"}, "systems": {"new": "c"}}
    assert roles(write("t.jsonl", json.dumps(record) + "\n" + json.dumps(record))) == (
        ["a", "a"],
        {"translation.de": ["b", "b"]},
        {"new": ["c", "c"]},
    )
    write("t.json", json.dumps([{"references": ["a", "b"]}, {"references": ["c"]}]))
    assert list(roles("t.json")[1].values()) == [["a", "c"], ["b", None]]


def test_sheets(write):
    write("t.xlsx", workbook(de=[HEADER, ["a", "b", "c"]], fr=[HEADER, ["d", "e", "f"]]))
    assert roles("t.xlsx", sheet="FR")[0] == ["d"]
    with pytest.raises(InputError, match=r"de and fr\. Choose one, as in -l de"):
        roles("t.xlsx")


def with_sheet(xml):
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook())) as book,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in book.namelist():
            copy.writestr(name, xml if "sheet1" in name else book.read(name))
    return content.getvalue()


FAR = '<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'
BAD = {
    "open.csv": ('source,mt\na,b\n"c,d\ne,"f"\n', "line 3: a quoted cell"),
    "unclosed.csv": ('source,mt\na,"b, c\nd,e\n', "line 2: a quoted cell"),
    "commas.csv": ("source,mt\na,b, c\n", "line 2: there are 3 cells under 2"),
    "sentences.csv": ("Yes, he said.\nNo.\n", "line 2: there is no header"),
    "cut.csv": ('source,mt\na,"b and', "line 2: a quoted cell"),
    "header.csv": ("source,mt\n", "no rows"),
    "blank.csv": ("\n\n", "no rows"),
    "sources.csv": ("src,source,mt\na,b,c\n", "--source-column"),
    "languages.csv": ("en,de,fr\na,b,c\n", "several languages.*--language"),
    "unknown.csv": ("a,b,c\nd,e,f\n", "line 1: none of .*--reference-column"),
    "russian.csv": (
        "source,mt\nпаром отходит в девять,b\n".encode("cp1251"),
        "line 2: .*--encoding",
    ),
    "plain.txt": ("a, b\nc, d\n", "is plain text"),
    "broken.jsonl": ('{"mt": "a"}\n{"mt": b}\n', "line 2: the JSON is broken"),
    "twice.json": ('{"a": "b", "a": "c"}', "two 'a'"),
    "uneven.json": ('{"ref": ["a"], "mt": ["a", "b"]}', "1 in ref and 2 in mt"),
    "deep.json": ("[" * 100_000, "limit of 256 levels"),
    "nested.json": ('{"a":' * 260 + "1" + "}" * 260, "limit of 256 levels"),
    "cut.xlsx": (SAVED["book.xlsx"][:900], "is damaged"),
    "cut.parquet": (SAVED["table.parquet"][:-9], "not whole Parquet"),
    "wide.csv": ("source," * 2000 + "\na\n", "spans 1 row and 2,000 columns"),
    "far.xlsx": (with_sheet(f"<worksheet><sheetData>{FAR}</sheetData></worksheet>"), "spans"),
}


@pytest.mark.parametrize("name", BAD)
def test_refusals(write, name):
    content, message = BAD[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        roles(write(name, content))


def test_bombs(write, monkeypatch):
    monkeypatch.setattr("mtgauge.io.files._ALWAYS_UNPACKED", 100_000)
    text = "a" * 5_000_000
    write("t.xlsx", with_sheet(text))
    write("t.csv.gz", gzip.compress(text.encode()))
    write("t.parquet", parquet({"mt": [text[:1000]] * 5000}))
    with xlsxwriter.Workbook("shared.xlsx") as book:
        book.add_worksheet().write_column(0, 0, [text[:30_000]] * 200)
    for name in ("t.xlsx", "shared.xlsx", "t.csv.gz", "t.parquet"):
        with pytest.raises(InputError, match="would unpack to over"):
            roles(name)


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("set.json", ["[]", "[]"], "no rows of data"),
        ("set.json", ["[[null]]"], "no rows of data"),
        ("set.json", ["[{}]"], "no rows of data"),
        ("set.csv", ["system,source,mt_quality", "A,x,1", "A,y,2"], "no column of output"),
    ],
)
def test_a_table_with_no_texts_is_refused(cli, write, name, rows, message):
    assert message in cli.error("score", "-t", write(name, rows))


def test_a_test_set_with_an_overlong_name_is_refused(cli):
    assert "x" * 300 in cli.error("score", "-t", "x" * 300)


def test_a_localisation_workbook_as_it_is_kept(cli, write):
    titles = ["String ID", "English (source) ", "German - approved", "Vendor\n(custom)", "Status"]
    strings = [
        ["--- Shop ---"],
        ["cart", "Open the cart", "Warenkorb öffnen", "Wagen öffnen", "Done"],
        ["save", "Save", "Speichern", "Speichern", "Done"],
        ["Total", None, None, None, 2],
    ]
    terms = [["English term", "German term", "Do not use"], ["cart", "Warenkorb", "Wagen"]]
    rows = [[None, *row] for row in (titles, *strings)]
    path = write("q4.xlsx", workbook(Strings=rows, Glossary=terms))
    for columns in ({}, {"source_column": "C", "reference_columns": ["D"]}):
        inputs = read_inputs([path], **columns)
        assert inputs.systems == {"q4": ["Wagen öffnen", "Speichern"]}
        assert list(inputs.corpus.segment_references()) == [["Warenkorb öffnen"], ["Speichern"]]
        assert (inputs.ids, tuple(inputs.corpus.language)) == (["cart", "save"], ("en", "de"))
    assert list(read_inputs([], test_set=path).systems) == ["Vendor (custom)"]
    found = cli("errors", path, "--glossary", path, "--findings", "--format", "tsv").stdout
    assert found.splitlines()[1].split("\t")[:4] == ["q4", "1", "cart", "terminology"]
    scored = cli("score", path, "-m", "wer", "--segments", "--format", "tsv").stdout
    assert [line.split("\t")[1:] for line in scored.splitlines()[1:]] == [
        ["1", "cart", "50.0"],
        ["2", "save", "0.0"],
    ]
