import csv

import pytest

import mtgauge
from support import lines

FERRY = [(0, 900, "Wo ist die Fähre?"), (1000, 1900, "Sie kommt\ngleich."), (2000, 2900, "Danke.")]


def srt(cues):
    def time(at):
        return f"00:00:{at // 1000:02},{at % 1000:03}"

    blocks = (f"{n}\n{time(a)} --> {time(b)}\n{text}\n" for n, (a, b, text) in enumerate(cues, 1))
    return "\n".join(blocks)


def scores(cli, *arguments):
    return [record["score"] for record in cli.json("score", *arguments)["scores"]]


@pytest.mark.kernel
def test_suber_equals_the_original(cli, data):
    folder = data / "subtitles"
    rows = list(csv.DictReader(lines(folder / "computed-scores.tsv"), delimiter="\t"))
    assert len(rows) == 10
    for row in rows:
        outputs = list(folder.glob(f"{row['case']}.hyp.*"))
        assert outputs, row
        for output in outputs:
            texts = [output, "-r", str(output).replace(".hyp.", ".ref.")]
            texts += [] if row["language_option"] == "none" else ["-l", row["language_option"]]
            expected = [float(row["SubER"]), float(row["SubER-cased"])]
            found = scores(cli, *texts, "-m", "suber", "-m", "suber:cased=true")
            assert found == pytest.approx(expected, abs=5e-4), output


@pytest.mark.kernel
def test_edits_fall_to_their_cues(cli, write):
    """The cues have 5, 5 and 2 tokens. The second loses a break, and the third comes too late."""
    output = [FERRY[0], (1000, 1900, "sie kommt gleich"), (3000, 3900, "Danke.")]
    texts = [write("o.srt", srt(output)), "-r", write("r.srt", srt(FERRY)), "-m", "suber"]
    [record] = cli.json("score", *texts, "--segments")["scores"]
    assert record["segments"] == [0, 20, 200]
    for more in ([], ["--document-level"], ["--normalize", "nfkc"], ["--strip-chatter"]):
        assert scores(cli, *texts, *more) == pytest.approx([100 * 5 / 12])


def test_time_codes_are_not_text(cli, write):
    nonsense = [(a, b, text) for (a, b, _), text in zip(FERRY, ["Zzz", "Qqq", "Yyy"], strict=True)]
    texts = [write("mt.srt", srt(nonsense)), "-r", write("ref.srt", srt(FERRY))]
    assert scores(cli, *texts, "-m", "chrf", "-m", "bleu", "-m", "ter") == [0, 0, 100]
    assert "no translation" in cli("score", *texts).stderr


def test_other_cues_are_cut_to_the_reference(write):
    output = [
        (0, 500, "Wo ist"),
        (500, 1500, "die Fähre? Sie"),
        (1500, 2900, "kommt gleich. Danke."),
    ]
    source = [(0, 400, "Where is"), (400, 950, "the ferry?"), (1900, 3000, "Thanks.")]
    files = write("o.txt", srt(output)), write("r.srt", srt(FERRY))
    study = mtgauge.load(*files, source=write("s.srt", srt(source)))
    assert study.systems["o"] == ["Wo ist die Fähre?", "Sie kommt gleich.", "Danke."]
    assert study.corpus.sources == ["Where is the ferry?", "", "Thanks."]
    assert "|resegment=true" in mtgauge.score(study.systems["o"], study.corpus).signature


def test_only_what_a_viewer_sees_is_read(cli, write):
    vtt = [
        *("WEBVTT", "", "NOTE", "00:01 -> 00:02 is no cue", "", "intro"),
        *("00:01.000 --> 00:02.000 line:0", "<v Ann>Tea &amp; <00:01.500><c.red>cake</c>", ""),
        *("00:02.000 --> 00:03.000", "", "00:03.000 --> 00:04.000", "<ruby>船<rt>ふね</rt></ruby>"),
    ]
    assert cli("extract", write("a.vtt", vtt), "--role", "target").stdout == "Tea & cake\n船\n"
    cues = [(0, 1, '{\\an8}<font color="red">I <3 you</font>'), (1, 2, "1984"), (2, 3, "a --> b")]
    content = srt(cues).replace("\n", "\r\n").encode("utf-16")
    read = cli("extract", write("a.srt", content), "--role", "target").stdout
    assert read == "I <3 you\n1984\na --> b\n"


@pytest.mark.parametrize(
    "broken",
    [
        "00:00:01,000 -> 00:00:01,900",
        "00:00:01,000 --> 00:00:0x,900",
        "00:00:01,000 --> 00:00:61,900",
        "00:00:01 --> 00:00:02",
        "00:00:01,000",
        "00:00:01,900 --> 00:00:01,000",
        "soon",
    ],
)
@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_a_broken_time_code_names_its_line(cli, write, name, broken):
    text = srt(FERRY).replace("00:00:01,000 --> 00:00:01,900", broken)
    line = 6
    if name == "a.vtt":
        text, line = "WEBVTT\n\n" + text.replace(",", "."), 8
    assert f"{name}, line {line}:" in cli.error("extract", write(name, text))


def test_no_cue_is_dropped_unsaid(cli, write):
    assert "line 5:" in cli.error("extract", write("a.srt", srt(FERRY).replace("\n2\n", "\n")))


def test_suber_without_times(cli, write):
    result = mtgauge.score(["a b <eob> c d <eob>"], ["a b <eol> c d <eob>"], "suber")
    assert result.score == pytest.approx(100 / 6)
    assert "ignores timing" in result.warnings[0]
    texts = [write("o.txt", ["a", "b", "c"]), "-r", write("r.srt", srt(FERRY)), "-m", "suber"]
    assert "an output has none" in cli.error("score", *texts)
    assert "one reference" in cli.error("score", *texts, "-r", write("r2.srt", srt(FERRY)))
