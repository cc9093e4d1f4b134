import json
import unicodedata
from itertools import groupby
from random import Random

import pytest

import mtgauge
from mtgauge.feedback import recorded_warnings
from support import EXAMPLE, ROOT, awkward_text, lines

REFERENCE = lines(EXAMPLE / "reference.txt")
OUTPUT = lines(EXAMPLE / "systems" / "paraphrasing.txt")
LABELS = [f"doc{at // 10}" for at in range(40)]
DOCUMENTS = [" ".join(OUTPUT[at : at + 10]) for at in range(0, 40, 10)]
GERMAN = ["Aya23", "Claude-3.5", "GPT-4", "Gemini-1.5-Pro", "ONLINE-B", "Unbabel-Tower70B"]


def unspaced(text):
    return "".join(text.split())


def bare(text):
    return " ".join("".join(c for c in text.lower() if unicodedata.category(c)[0] != "P").split())


def cut_by_document(folder, truth, reference):
    labels = lines(folder / "documents.tsv")
    rows = groupby(zip(labels, truth, strict=True), key=lambda row: row[0])
    space = "" if folder.name == "en-zh" else " "
    joined = [space.join(text.strip() for _, text in own) for _, own in rows]
    return mtgauge.resegment(joined, reference, labels)


def restored(pieces, truth):
    return sum(unspaced(a) == unspaced(b) for a, b in zip(pieces, truth, strict=True)) / len(truth)


@pytest.fixture
def texts(write):
    write("documents.tsv", [f"travel\t{label}" for label in LABELS])
    return ["-r", write("reference.txt", REFERENCE), "--documents", "documents.tsv"]


@pytest.mark.parametrize(
    ("folder", "system"),
    [("wmt24/en-de", name) for name in GERMAN]
    + [("wmt22/en-zh", name) for name in ("HuaweiTSC", "Online-G", "Online-W")],
)
def test_restores_wmt_outputs(data, folder, system):
    truth, reference = (lines(data / folder / f"{n}.txt") for n in (f"systems/{system}", "ref.A"))
    with recorded_warnings() as warnings:
        pieces = cut_by_document(data / folder, truth, reference)
    # The least that the manual claims, which is above each figure of resegmentation/'s baselines.
    assert round(restored(pieces, truth), 3) >= 0.939
    assert not [warning for warning in warnings if "is missing" not in warning]
    cut, true = (mtgauge.score(own, reference).score for own in (pieces, truth))
    assert abs(cut - true) <= 0.15


@pytest.mark.parametrize(("change", "mweralign"), [(str, 0.599), (bare, 0.739)])
def test_without_case_and_punctuation(data, change, mweralign):
    """The shares are those of mweralign 1.4.1 with `-m none`, on the same texts."""
    folder = data / "wmt24" / "en-de"
    truth = list(map(bare, lines(folder / "systems" / "GPT-4.txt")))
    reference = list(map(change, lines(folder / "ref.A.txt")))
    assert restored(cut_by_document(folder, truth, reference), truth) > mweralign


@pytest.mark.kernel
@pytest.mark.parametrize("seed", range(40))
def test_keeps_every_character(seed):
    random = Random(seed)
    reference = [awkward_text(random) for _ in range(random.randint(1, 12))]
    output = "".join(awkward_text(random, 60) for _ in range(random.randint(0, 6)))
    pieces = mtgauge.resegment(output, reference)
    assert len(pieces) == len(reference)
    assert unspaced("".join(pieces)) == unspaced(output)


@pytest.mark.kernel
@pytest.mark.parametrize("vocabulary", [1, 3, 2000])
def test_a_copy_is_cut_exactly_however_repetitive(vocabulary):
    random = Random(vocabulary)
    words = [f"{n}w" for n in range(vocabulary)]
    reference = [" ".join(random.choices(words, k=random.randint(1, 30))) for _ in range(700)]
    assert mtgauge.resegment(" ".join(reference), reference) == reference


@pytest.mark.kernel
@pytest.mark.parametrize("output", ["x." * 20_000, "y " * 20_000, "字" * 20_000, "z"])
def test_a_long_text_with_nothing_in_common(output):
    pieces = mtgauge.resegment(output, REFERENCE * 30)
    assert unspaced("".join(pieces)) == unspaced(output)


@pytest.mark.kernel
def test_a_long_omission_leaves_its_segments_empty():
    random = Random(0)
    reference = [" ".join(f"{random.randrange(5000)}w" for _ in range(15)) for _ in range(900)]
    expected = reference[:100] + [""] * 600 + reference[700:]
    assert mtgauge.resegment(" ".join(expected), reference) == expected


@pytest.mark.parametrize(
    ("pieces", "reference"),
    [
        (
            ["渡轮九点出发。", "他说：“票在码头买。”", "用App付3.5元。"],
            ["渡船九点开。", "他说：“船票在码头出售。”", "请用App支付3.5元。"],
        ),
        (
            ["フェリーは九時に出ます。", "「切符は桟橋で」と彼は言った。"],
            ["フェリーは9時に出発します。", "「切符は桟橋で買えます」と彼は言いました。"],
        ),
    ],
)
def test_scripts_without_spaces(pieces, reference):
    assert mtgauge.resegment("".join(pieces), reference) == pieces


def test_paragraph_breaks_count_where_their_number_fits():
    reference = ["One two.", "Three four. Five six."]
    assert mtgauge.resegment("One two. Three four.\n\nFive six.", reference)[1] == "Five six."
    assert mtgauge.resegment("One two.\n\nThree four.\n\nFive six.", reference) == reference


def test_a_blank_reference_line_gets_nothing():
    assert mtgauge.resegment("A b. C d.", ["A b.", "", "C d."]) == ["A b.", "", "C d."]


def test_as_many_lines_are_kept_unless_they_are_other_ones():
    assert mtgauge.resegment(OUTPUT, REFERENCE) == OUTPUT
    shifted = [f"{OUTPUT[0]} {OUTPUT[1]}", *OUTPUT[2:], ""]
    assert mtgauge.resegment(shifted, REFERENCE) == OUTPUT


LAYOUTS = {
    "documents.txt": DOCUMENTS,
    "stream.txt": [" ".join(OUTPUT)],
    "words.txt": " ".join(OUTPUT).split(),
    "blocks.txt": [line for at in range(0, 40, 10) for line in (*OUTPUT[at : at + 10], "")],
    "records.jsonl": [
        json.dumps({"doc_id": f"doc{n}", "hypothesis": DOCUMENTS[n]}) for n in (2, 0, 3, 1)
    ],
    "table.csv": ["id,output", *(f'doc{n},"{DOCUMENTS[n]}"' for n in (3, 2, 1, 0))],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_command_writes_a_line_for_each_reference_line(cli, write, texts, name):
    result = cli("resegment", write(name, LAYOUTS[name]), *texts)
    assert result.stdout.splitlines() == OUTPUT
    assert "Warning" not in result.stderr
    assert cli.json("resegment", name, *texts)["segments"] == OUTPUT


def test_a_stream_may_be_longer_than_a_segment(cli, write):
    reference = [f"{'word' * 250}{n}." for n in range(1100)]
    write("r.txt", reference)
    result = cli("resegment", write("o.txt", [" ".join(reference)]), "-r", "r.txt")
    assert result.stdout.splitlines() == reference


def test_scores_are_those_of_the_true_lines_and_signed(cli, write, texts):
    write("whole.txt", DOCUMENTS)
    assert "--resegment" in cli.error("score", "whole.txt", *texts)
    assert "--resegment" in cli.error("score", write("a.jsonl", LAYOUTS["records.jsonl"]), *texts)
    [cut] = cli.json("score", "whole.txt", *texts, "--resegment", "-m", "bleu")["scores"]
    assert cut["score"] == mtgauge.score(OUTPUT, REFERENCE, "bleu").score
    assert "|resegment=true" in cut["signature"]
    again = cli.json("score", write("lines.txt", OUTPUT), *texts, "-m", cut["signature"])
    assert "resegment=true" in again["warnings"][0]


def test_load_the_study_file_and_campaigns(cli, write, texts):
    write("whole.txt", DOCUMENTS)
    assert mtgauge.load("whole.txt", "reference.txt", resegment=True).systems["whole"] == OUTPUT
    write("mtgauge.toml", 'systems = "whole.txt"\nreference = "reference.txt"\nresegment = true\n')
    assert cli.json("errors")["systems"][0]["checks"]["empty"] == []
    cli("campaign", "create", "-s", EXAMPLE / "source.txt", "-o", "study.db")
    assert "several systems" in cli.error("resegment", "whole.txt", write("b.txt", DOCUMENTS))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("blank.txt", [DOCUMENTS[0], "", *DOCUMENTS[2:]]),
        ("short.txt", [DOCUMENTS[0], *DOCUMENTS[2:]]),
        ("records.jsonl", LAYOUTS["records.jsonl"][:3]),
    ],
)
def test_a_missing_document_is_empty(cli, write, texts, name, content):
    result = cli.json("resegment", write(name, content), *texts)
    assert result["segments"] == OUTPUT[:10] + [""] * 10 + OUTPUT[20:]
    [warning] = result["warnings"]
    assert "missing 1 document" in warning
    assert "doc1" in warning


@pytest.mark.parametrize("labels", [LABELS, None])
@pytest.mark.parametrize("as_stream", [False, True])
def test_warns_of_another_order_or_text(labels, as_stream):
    swapped = [DOCUMENTS[n] for n in (0, 2, 1, 3)]
    other = [" ".join(lines(ROOT / "examples" / "tuning" / "train.fr"))] * 4
    for output, problem in ((swapped, "another order"), (other, "no translation")):
        with pytest.warns(mtgauge.InputWarning) as caught:
            mtgauge.resegment(" ".join(output) if as_stream else output, REFERENCE, labels)
        assert any(problem in str(warning.message) for warning in caught)


def test_needs_something_to_cut_by(cli, write):
    assert "Give the reference (-r)" in cli.error("resegment", write("whole.txt", DOCUMENTS))
    result = cli.json("resegment", "whole.txt", "-s", EXAMPLE / "source.txt")
    assert len(result["segments"]) == 40
    assert "cut by the source" in result["warnings"][0]


def test_document_level(cli, write, texts):
    import sacrebleu

    references = [" ".join(REFERENCE[at : at + 10]) for at in range(0, 40, 10)]
    expected = sacrebleu.corpus_bleu(DOCUMENTS, [references]).score
    systems = [write("lines.txt", OUTPUT), write("whole.txt", DOCUMENTS)]
    arguments = [*systems, *texts, "--document-level", "-m", "bleu"]
    for record in cli.json("score", *arguments, "--segments")["scores"]:
        assert record["score"] == pytest.approx(expected)
        assert len(record["segments"]) == 4
        assert "|level=document" in record["signature"]
    assert "document-level bleu" in cli("score", *arguments).stdout
    assert "document-level bleu" in cli.json("compare", *arguments)["verdict"]
    assert "--documents" in cli.error("score", "lines.txt", *texts[:2], "--document-level")
    stream = write("stream.txt", [" ".join(OUTPUT)])
    assert "--resegment" in cli.error("score", stream, *texts, "--document-level")


def test_paragraphs(write):
    def records(name, *texts):
        ids = ["de-en_GB_#_news_#_a", "de-en_GB_#_news_#_b"]
        rows = [{"doc_id": id, "hypothesis": text} for id, text in zip(ids, texts, strict=True)]
        return write(name, list(map(json.dumps, rows)))

    reference = records("r.jsonl", "\n\n".join(REFERENCE[:3]), "\n\n".join(REFERENCE[3:5]))
    output = records("o.jsonl", "\n\n".join(OUTPUT[:3]), " ".join(OUTPUT[3:5]))
    study = mtgauge.load(output, reference)
    assert study.systems["o"] == OUTPUT[:5]
    assert [name[-1] for name in study.corpus.documents] == list("aaabb")
    assert any("another number of paragraphs" in warning for warning in study.warnings)
    assert mtgauge.load(output, reference, document_level=True).segments == 2
    table = write("t.jsonl", [json.dumps({"reference": "A b.\n\nC d.", "output": "A.\n\nC."})])
    assert list(*mtgauge.load(test_set=table, paragraphs=True).systems.values()) == ["A.", "C."]


def test_wmt25_has_143_paragraphs(data):
    assert mtgauge.load(data / "wmt25" / "systems").segments == 143
