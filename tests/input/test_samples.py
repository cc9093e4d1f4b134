"""Public files from real tools. The expected values are those of the data's READMEs."""

import csv

import pytest

from mtgauge.testsets.files import read_inputs
from support import lines

PANDA = "formats/tm2tb/test_bitext_en_es"


@pytest.mark.parametrize("extension", ["csv", "xlsx", "tmx", "mqxliff", "mxliff"])
def test_one_text_in_five_formats(cli, data, write, extension):
    with (data / f"{PANDA}.csv").open(encoding="utf-8-sig", newline="") as file:
        expected = [tuple(map(str.strip, row)) for row in csv.reader(file)][1:]
    assert len(expected) == 12
    path = data / f"{PANDA}.{extension}"
    for name in (path, write("no-extension", path.read_bytes()))[: 1 if extension == "csv" else 2]:
        assert [
            (s["source"], s["target"]) for s in cli.json("extract", name)["segments"]
        ] == expected
    scores = cli.json("score", path, "-r", data / f"{PANDA}.mqxliff", "-m", "chrf")["scores"]
    assert scores[0]["score"] == 100


def test_a_post_editing_record(cli, data):
    path = str(data / f"{PANDA}.mxliff")
    [score] = cli.json("score", "-t", path, "-m", "ter")["scores"]
    assert (score["system"], round(score["score"], 2)) == ("mt", 26.83)
    segments = cli.json("extract", path)["segments"]
    assert sum(segment["editing_time_ms"] for segment in segments) == 78058
    assert sum(segment["mt"] == segment["target"] for segment in segments) == 1


@pytest.mark.parametrize(
    ("file", "counts", "source", "target"),
    [
        ("okapi/segmented.xlf", (3, 3), "The quick brown fox jumped", "Der schnelle braune fuchs"),
        ("okapi/Manual-12-AltTrans.xlf", (6, 2), "Text  text.", ""),
        ("okapi/test.txt_en-US_fr-FR.sdlxliff", (5, 5), "First sentence.", "Première phrase"),
        ("okapi/everything-core.xlf", (5, 2), "Sample segment.", "Exemple de segment."),
        ("okapi/withMatches.xlf", (1, 1), "Text", "Texte2"),
        ("oasis/sample1.xlf", (1, 1), "Press the TAB key.", "Drücken Sie die TAB-TASTE."),
        ("okapi/sampleTMX2.tmx -l fr-CA", (2, 2), "data (with a", "données (avec un"),
        ("okapi/sampleTMX2.tmx -l en:fr-FR", (2, 1), "data (with a", ""),
        ("okapi/a_small_test2.tmx", (1, 1), "Click  to start.", "Cliquez  pour commencer."),
        ("okapi/AllCasesTest.po", (14, 10), "%1s %2s", "%1s %2s"),
        ("okapi/plurals-2.po", (3, 3), "day", "день"),
        ("wmt-format-tools/sample-hyp.xml", (1005, 1005), "Jeetendra, Shobha", "Jeetandra, Ekata"),
    ],
)
def test_localisation_files(cli, data, file, counts, source, target):
    path, *options = file.split()
    result = cli.json("extract", data / "formats" / path, *options)
    segments = result["segments"]
    assert (len(segments), sum(s["target"] is not None for s in segments)) == counts
    assert segments[0]["source"].startswith(source)
    assert segments[0]["target"].startswith(target) if target else segments[0]["target"] is None
    assert any("there is no target" in w for w in result["warnings"]) == (counts[1] < counts[0])


def test_an_ambiguous_language_is_asked_for(cli, data):
    path = data / "formats/okapi/sampleTMX2.tmx"
    assert "--language" in cli.error("extract", path)
    assert "fr may be FR-CA or FR-FR" in cli.error("extract", path, "-l", "en-fr")


def test_sgml_equals_its_plain_twins(data):
    names = "run35.hyb2bpe.simple.detok", "newstest2017-enfi-ref.fi", "newstest2017-enfi-src.en"
    output, reference, source = (str(data / "sgml" / f"{name}.sgm") for name in names)
    inputs = read_inputs([output], [reference], source=source)
    read = [*inputs.systems.values(), *inputs.corpus.references.values(), inputs.corpus.sources]
    twins = names[0], "newstest2017-enfi.fi", "newstest2017-enfi.en"
    assert read == [[line.strip() for line in lines(data / "sgml" / twin)] for twin in twins]
    assert len(set(inputs.corpus.documents)) == 148


def test_wmt_xml_equals_its_plain_twins(data):
    inputs, folder = (
        read_inputs([], test_set=str(next(data.glob("xml/*.xml")))),
        data / "wmt22/en-zh",
    )
    corpus = inputs.corpus
    read = {"source": corpus.sources} | {f"ref.{n}": text for n, text in corpus.references.items()}
    read |= {f"systems/{p.stem}": inputs.systems[p.stem] for p in folder.glob("systems/*")}
    assert (len(read), len(inputs.systems)) == (6, 13)
    assert read == {name: [t.strip() for t in lines(folder / f"{name}.txt")] for name in read}
    labels = zip(corpus.domains, corpus.documents, strict=True)
    assert list(map("\t".join, labels)) == lines(folder / "documents.tsv")


@pytest.mark.parametrize(("suffix", "references"), [("A", "A"), ("B", "b"), ("all", "BA")])
def test_wmt_xml_gives_the_published_scores(cli, data, suffix, references):
    rows = [line.split("\t") for line in lines(data / "wmt22/en-zh/published-scores.tsv")]
    wanted = {f"{metric}-{suffix}": metric for metric in ("bleu", "chrf")}
    published = {(r[1], wanted[r[4]]): float(r[5]) for r in rows if r[4] in wanted}
    options = [f"--reference-column={name}" for name in references]
    options += [f"--system-column={system}" for system, _ in published]
    scores = cli.json("score", "-t", next(data.glob("xml/*.xml")), *options)["scores"]
    assert len(published) == 6
    assert {(s["system"], s["metric"]): s["score"] for s in scores} == pytest.approx(published)
