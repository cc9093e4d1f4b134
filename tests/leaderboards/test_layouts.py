"""Every layout of one multilingual study gives the same scores, which arithmetic gives too."""

import json
from pathlib import Path

import pytest
import xlsxwriter

import mtgauge
from mtgauge.io.languages import label_in

SEGMENTS = 3
# The words of ten that each system gets wrong, so that its WER is ten times that.
WRONG = {"de": {"Alpha": 1, "Beta": 4}, "fr": {"Alpha": 5, "Beta": 2}, "pt-BR": {"Beta": 3}}
EXPECTED = {code: {name: 10 * n for name, n in own.items()} for code, own in WRONG.items()}
OUTPUTS = [(code, name) for code, own in WRONG.items() for name in own]
SOURCE = [f"source {n}" for n in range(SEGMENTS)]


def texts(code, name=None):
    wrong = WRONG.get(code, {}).get(name, 0)
    return [
        " ".join("x" if at < wrong else f"{code[:2]}{n}w{at}" for at in range(10))
        for n in range(SEGMENTS)
    ]


def xliff(*files):
    units = '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>'.format
    parts = [
        f'<file source-language="en" target-language="{code}">'
        + "".join(map(units, range(SEGMENTS), SOURCE, lines))
        + "</file>"
        for code, lines in files
    ]
    return f"<xliff>{''.join(parts)}</xliff>"


def tmx(by_language):
    units = [
        "".join(
            f'<tuv xml:lang="{code}"><seg>{lines[n]}</seg></tuv>'
            for code, lines in {"en": SOURCE, **by_language}.items()
        )
        for n in range(SEGMENTS)
    ]
    return f'<tmx><header srclang="en"/><body><tu>{"</tu><tu>".join(units)}</tu></body></tmx>'


def in_files(system, reference, *arguments, content=lambda code, lines: lines):
    def layout(write):
        for code, name in OUTPUTS:
            place = {"code": code, "name": name, "n": list(WRONG).index(code)}
            write(system.format(**place), content(code, texts(code, name)))
            write(reference.format(**place), content(code, texts(code)))
        return arguments

    return layout


def wide_rows(code):
    names = ["Alpha", "Beta"]
    outputs = [texts(code, name) if name in WRONG[code] else [""] * SEGMENTS for name in names]
    return list(zip(SOURCE, texts(code), *outputs, strict=True))


def column_of_locales(write):
    rows = [",".join([code, *row]) for code in WRONG for row in wide_rows(code)]
    return "-t", write("t.csv", ["locale,source,reference,Alpha,Beta", *rows])


def long_table(write):
    rows = [
        f"{code},{n},{name},{texts(code, name)[n]},{texts(code)[n]}"
        for n in range(SEGMENTS)
        for code, name in OUTPUTS
    ]
    return "-t", write("t.csv", ["Target language,id,engine,translation,reference", *rows])


def sheets(write):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "Made in March")
        for code in WRONG:
            sheet = book.add_worksheet(code)
            for n, row in enumerate([("source", "reference", "Alpha", "Beta"), *wide_rows(code)]):
                sheet.write_row(n, 0, row)
    return "-t", "t.xlsx"


def in_columns(pattern, reference="Reference"):
    def layout(write):
        columns = {"source": SOURCE}
        for code, name in OUTPUTS:
            columns[pattern.format(reference, code) if reference else code] = texts(code)
            columns[pattern.format(name, code)] = texts(code, name)
        rows = map(",".join, zip(*columns.values(), strict=True))
        return "-t", write("t.csv", [",".join(columns), *rows])

    return layout


def memories(write):
    for name in ("Alpha", "Beta"):
        write(f"{name}.tmx", tmx({code: texts(code, n) for code, n in OUTPUTS if n == name}))
    return "Alpha.tmx", "Beta.tmx", "-r", write("r.tmx", tmx({c: texts(c) for c in WRONG}))


def xliff_of_many(write):
    for name in ("Alpha", "Beta"):
        write(f"{name}.xlf", xliff(*((code, texts(code, n)) for code, n in OUTPUTS if n == name)))
    return "Alpha.xlf", "Beta.xlf", "-r", write("r.xlf", xliff(*((c, texts(c)) for c in WRONG)))


def wmt_xml(write):
    def part(tag, attributes, lines):
        segments = "".join(f'<seg id="{n}">{line}</seg>' for n, line in enumerate(lines))
        return f"<{tag} {attributes}><p>{segments}</p></{tag}>"

    parts = [part("src", 'lang="en"', SOURCE)]
    parts += [part("ref", f'lang="{code}"', texts(code)) for code in WRONG]
    parts += [part("hyp", f'lang="{c}" system="{name}"', texts(c, name)) for c, name in OUTPUTS]
    return "-t", write("t.xml", f'<dataset><doc id="d">{"".join(parts)}</doc></dataset>')


def references_in_one_table(write):
    in_files("{name}/{code}.txt", "unused")(write)
    rows = map(",".join, zip(SOURCE, *map(texts, WRONG), strict=True))
    return "Alpha", "Beta", "-r", write("r.csv", [",".join(["en", *WRONG]), *rows])


def listed(write):
    in_files("{n}/out/{name}.txt", "{n}/r.txt")(write)
    entry = '[[pairs]]\nlanguage = "{1}"\nsystems = "{0}/out"\nreference = "{0}/r.txt"'.format
    write("mtgauge.toml", [entry(*pair) for pair in enumerate(WRONG)])
    return ()


def as_xliff(code, lines):
    return xliff((code, lines))


LAYOUTS = {
    "engines": in_files("{name}/{code}.txt", "ref/{code}.txt", "Alpha", "Beta", "-r", "ref"),
    "named engines": in_files(
        "{name}1/{code}", "ref/{code}", "Alpha=Alpha1", "Beta=Beta1", "-r", "ref"
    ),
    "engines in one folder": in_files("s/{name}/{code}.txt", "s/r/{code}.txt", "s", "-r", "s/r"),
    "locales": in_files("{code}/{name}.txt", "ref/{code}.txt", *WRONG, "-r", "ref"),
    "locales with their references": in_files("s/{code}/{name}.txt", "s/{code}/ref.txt", "s"),
    "flat": in_files("s/{name}.{code}.txt", "r/reference_{code}.txt", "s", "-r", "r"),
    "extensions": in_files("s/{name}.{code}", "r/ref.{code}", "s", "-r", "r"),
    "catalogues": in_files(
        "{name}/{code}/LC/app.txt", "r/{code}/app.txt", "Alpha", "Beta", "-r", "r"
    ),
    "XLIFF by name": in_files(
        "{name}/{code}.xlf", "r/{code}.xlf", "Alpha", "Beta", "-r", "r", content=as_xliff
    ),
    "XLIFF by content": in_files(
        "{name}/job{n}.xlf", "r/job{n}.xlf", "Alpha", "Beta", "-r", "r", content=as_xliff
    ),
    "column of locales": column_of_locales,
    "long table": long_table,
    "sheets": sheets,
    "brackets": in_columns("{} ({})"),
    "underscores": in_columns("{}_{}", "ref"),
    "languages as references": in_columns("{} [{}]", None),
    "references in one table": references_in_one_table,
    "TMX": memories,
    "XLIFF of many": xliff_of_many,
    "WMT XML": wmt_xml,
    "study file": listed,
}


def scores_by_language(result):
    return {
        pair["language"]: {own["system"]: own["score"] for own in pair["comparisons"][0]["systems"]}
        for pair in result["languages"]
        if pair["comparisons"]
    }


def approximately(expected):
    return {code: pytest.approx(own) for code, own in expected.items()}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout(cli, write, layout):
    arguments = [*LAYOUTS[layout](write), "-m", "wer"]
    for command in ("leaderboard", "compare"):
        assert scores_by_language(cli.json(command, *arguments)) == approximately(EXPECTED)
    for asked, code in (("en:fr", "fr"), ("en-pt_BR", "pt-BR")):
        found = cli.json("score", *arguments, "-l", asked)["scores"]
        assert {own["system"]: own["score"] for own in found} == pytest.approx(EXPECTED[code])
    assert "pt-BR" in cli.error("score", *arguments, "-l", "en:ja")


@pytest.mark.parametrize(
    ("system", "reference", "source"),
    [
        (
            "txt/system-outputs/generaltest2022.en-{code}.hyp.{name}.{code}",
            "txt/references/generaltest2022.en-{code}.ref.A.{code}",
            "txt/sources/generaltest2022.en-{code}.src.en",
        ),
        (
            "txt/system-outputs/en-{code}/{name}.txt",
            "txt/references/en-{code}.refA.txt",
            "txt/sources/en-{code}.txt",
        ),
        (
            "txt/system-outputs/en-{code}/newstest2020.en-{code}.{name}.txt",
            "txt/references/newstest2020-en{code}-ref.{code}.txt",
            "txt/sources/newstest2020-en{code}-src.en.txt",
        ),
    ],
)
def test_wmt_folders(cli, write, system, reference, source):
    for code, name in OUTPUTS[:4]:
        write(system.format(code=code, name=name), texts(code, name))
        write(reference.format(code=code), texts(code))
        write(source.format(code=code), [f"{line} for {code}" for line in SOURCE])
    found = scores_by_language(cli.json("leaderboard", "-t", "txt", "-m", "wer"))
    assert found == approximately({f"en-{code}": EXPECTED[code] for code in ("de", "fr")})
    study = mtgauge.load(test_set="txt", language="en-fr")
    assert study.corpus.sources[0] == "source 0 for fr"


def test_wmt25_outputs(cli, write):
    def records(field, name, **others):
        return [
            json.dumps({"doc_id": f"en-{code}_#_news_#_d{n}", field: line, **others})
            for code in ("de", "fr")
            for n, line in enumerate(texts(code, name))
        ]

    write("s/Alpha.jsonl", records("hypothesis", "Alpha", system="Other", paragraphs_match=True))
    write("s/Beta.jsonl", records("hypothesis", "Beta", granularity="paragraph-level")[:2:-1])
    write("r.jsonl", records("reference", None))
    result = cli.json("leaderboard", "s", "-r", "r.jsonl", "-m", "wer")
    expected = {"en-de": {"Alpha": 10}, "en-fr": EXPECTED["fr"]}
    assert scores_by_language(result) == approximately(expected)
    assert set(mtgauge.load("s", "r.jsonl", language="en-fr").corpus.domains) == {"news"}


@pytest.mark.parametrize("option", ["--scores", "--human"])
@pytest.mark.parametrize("split", ["no", "by name", "by content"])
def test_scores_and_judgments(cli, write, option, split):
    values = {"en-de": {"a": 60, "b": 70}, "en-fr": {"a": 90, "b": 80}}
    files = {}
    for number, (pair, own) in enumerate(values.items()):
        path = {"no": "t.csv", "by name": f"{pair}.csv", "by content": f"t{number}.csv"}[split]
        extra = ("", "") if split == "by name" else (",lp", f",{pair}")
        rows = files.setdefault(path, [f"system,segment,rater,score{extra[0]}"])
        rows += [f"{name},{n},r,{value}{extra[1]}" for name, value in own.items() for n in (1, 2)]
    arguments = [word for path, rows in files.items() for word in (option, write(path, rows))]
    assert scores_by_language(cli.json("leaderboard", *arguments)) == values
    [ranking] = cli.json("compare", *arguments, "-l", "en-fr")["comparisons"]
    assert {own["system"]: own["score"] for own in ranking["systems"]} == values["en-fr"]
    assert "en-de" in cli.error("compare", *arguments, "-l", "en-ja")


def test_scores_of_another_pair_are_refused(cli, write):
    write("t.csv", ["system,segment,lp,comet", "a,1,en-de,1", "b,1,en-de,2"])
    assert "en-de" in cli.error("compare", "--scores", "t.csv", "-l", "en-fr")


def test_spellings_of_one_locale(cli, write):
    for path, code, name in [
        *(("Alpha/de", "de", "Alpha"), ("Beta/de-DE", "de", "Beta"), ("r/de_DE", "de", None)),
        *(("Alpha/fr_FR", "fr", "Alpha"), ("Beta/fr-FR", "fr", "Beta"), ("r/fr", "fr", None)),
    ]:
        write(f"{path}.txt", texts(code, name))
    found = scores_by_language(cli.json("leaderboard", "Alpha", "Beta", "-r", "r", "-m", "wer"))
    assert found == approximately({"de": EXPECTED["de"], "fr_FR": EXPECTED["fr"]})


def test_spellings_in_one_column(cli, write):
    cells = [("de", "a"), ("de-DE", "b"), ("pt", "a"), ("pt", "b"), ("pt-BR", "a"), ("pt_br", "b")]
    rows = [f"{code},{name},1,{n}" for n, (code, name) in enumerate(cells)]
    result = cli.json("leaderboard", "--scores", write("t.csv", ["locale,system,segment,m", *rows]))
    assert scores_by_language(result) == {
        "de": {"a": 0, "b": 1},
        "pt": {"a": 2, "b": 3},
        "pt-BR": {"a": 4, "b": 5},
    }


@pytest.mark.parametrize("european", ["pt", "pt-PT"])
def test_two_locales_of_one_language(cli, write, european):
    for code, locale in (("de", european), ("fr", "pt-BR")):
        write(f"r/{locale}.txt", texts(code))
        for name in WRONG[code]:
            write(f"{name}/{locale}.txt", texts(code, name))
    arguments = ["Alpha", "Beta", "-r", "r", "-m", "wer"]
    found = scores_by_language(cli.json("leaderboard", *arguments))
    assert found == approximately({european: EXPECTED["de"], "pt-BR": EXPECTED["fr"]})
    Path("r/pt-BR.txt").rename("r/it.txt")
    result = cli.json("leaderboard", *arguments)
    assert list(scores_by_language(result)) == [european]
    assert "pt-BR: It is not ranked. There is no reference." in "".join(result["warnings"])


def test_one_reference_for_many_sources(cli, write):
    for pair, wrong in (("de-en", "Alpha"), ("fr-en", "Beta")):
        write(f"new/{pair}.txt", texts("de", wrong))
        write(f"src/{pair[:2]}.txt", [pair] * SEGMENTS)
    write("reference.txt", texts("de"))
    found = scores_by_language(cli.json("leaderboard", "new", "-r", "reference.txt", "-m", "wer"))
    assert found == approximately({"de-en": {"new": 10}, "fr-en": {"new": 40}})
    write("r/en.txt", texts("de"))
    assert mtgauge.load("new", "r", source="src", language="fr-en").corpus.sources[0] == "fr-en"


@pytest.mark.parametrize(
    "names", [("hi", "lo"), ("de", "fr"), ("ms.out", "it.out"), ("de-en", "fr-en")]
)
@pytest.mark.parametrize("language", [(), ("-l", "en-hi")])
def test_systems_may_be_named_like_languages(cli, write, names, language):
    paths = [write(f"s/{name}.txt", texts("de", "Alpha")) for name in names]
    write("ref.en.txt", texts("de"))
    found = cli.json("score", *paths, "-r", "ref.en.txt", "-m", "wer", *language)["scores"]
    assert [own["system"] for own in found] == list(names)


def test_an_engine_named_like_a_language_and_maltese(cli, write):
    for code in ("de", "fr", "mt"):
        for name in ("ms", "deepl", "ref"):
            write(f"s/{code}/{name}.txt", texts(code))
    found = scores_by_language(cli.json("leaderboard", "s", "-m", "wer"))
    assert found == {code: {"ms": 0, "deepl": 0} for code in ("de", "fr", "mt")}


def test_a_reference_of_no_known_language_is_refused(cli, write):
    LAYOUTS["engines"](write)
    write("reference.txt", texts("de"))
    message = cli.error("leaderboard", "Alpha", "Beta", "-r", "reference.txt")
    assert "no language is known for reference.txt" in message


def test_a_broken_pair_does_not_stop_the_others(cli, write):
    arguments = LAYOUTS["engines"](write)
    write("Alpha/de.txt", ["too short"])
    done = cli("leaderboard", *arguments, "-m", "wer", "--format", "json", status=2)
    assert list(scores_by_language(json.loads(done.stdout))) == ["fr", "pt-BR"]
    assert "de: It is not ranked. The files differ in length" in done.stderr


def test_a_file_of_many_pairs_is_parsed_once(cli, write, monkeypatch):
    from mtgauge.io import delimited

    calls, parse = [], delimited.parse
    monkeypatch.setattr(delimited, "parse", lambda *given: calls.append(given) or parse(*given))
    cli("leaderboard", *long_table(write))
    assert len(calls) == 1


def test_listed_pairs_in_python_and_beside_options(cli, write):
    listed(write)
    Path("mtgauge.toml").write_text(Path("mtgauge.toml").read_text() + 'metrics = ["chrf"]\n')
    board = mtgauge.leaderboard("mtgauge.toml", metrics="wer")
    assert [pair.comparisons[0].metric for pair in board.languages] == ["wer", "wer", "chrf"]
    assert list(mtgauge.load("mtgauge.toml", language="fr").systems["Beta"]) == texts("fr", "Beta")
    assert "several language pairs: de, fr and pt-BR" in cli.error("score")
    assert list(scores_by_language(cli.json("leaderboard", "-l", "fr"))) == ["fr"]
    write("mtgauge.toml", ["[[pairs]]", 'systems = "0/out"'])
    assert "pair 1: give it a language" in cli.error("leaderboard")


def test_a_folder_of_outputs_does_not_hide_the_test_set_of_its_name(cli, write):
    write("wmt22/de-en.txt", ["a"])
    write("wmt22/en-de.txt", ["a"])
    assert "wmt22 has no pair 'en-xh'" in cli.error("score", "-t", "wmt22", "-l", "en-xh")


@pytest.mark.parametrize("codes", [("DE", "FR"), ("EN-DE", "EN-FR"), ("fil", "fr")])
def test_other_codes_in_names(cli, write, codes):
    for code, spelling in zip(("de", "fr"), codes, strict=True):
        write(f"r/ref_{spelling}.txt", texts(code))
        for name in WRONG[code]:
            write(f"s/{name}_MT_{spelling}.txt", texts(code, name))
    found = scores_by_language(cli.json("compare", "s", "-r", "r", "-m", "wer"))
    assert found[codes[1]] == pytest.approx({"Alpha_MT": 50, "Beta_MT": 20})


@pytest.mark.parametrize(
    ("name", "code", "rest"),
    [
        ("mt_de", "de", "mt"),
        ("gpt-fr", "fr", "gpt"),
        ("gpt_DE", "DE", "gpt"),
        ("big-en-de.beam5", "en-de", "big.beam5"),
        ("pt-br", "pt_br", ""),
        ("Alpha.fr-ca", "fr_ca", "Alpha"),
        ("Alpha_PT-BR", "pt_BR", "Alpha"),
        ("Alpha_de_DE", "de_DE", "Alpha"),
        ("mt-en", "mt-en", ""),
        ("out.en-tpi_PG", "en-tpi_PG", "out"),
        ("DeepL (Portuguese)", "pt", "DeepL"),
    ],
)
def test_the_language_in_a_name(name, code, rest):
    label = label_in(name)
    assert (label.code, label.rest) == (code, rest)


def test_an_output_of_no_known_language_among_many_references(cli, write):
    LAYOUTS["engines"](write)
    arguments = ["score", write("out.txt", texts("fr", "Alpha")), "-r", "ref", "-m", "wer"]
    assert "|references=1|" in cli.json(*arguments, "-l", "en:fr")["scores"][0]["signature"]
    assert "seem to be of different languages" in cli(*arguments).stderr
