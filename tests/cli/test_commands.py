import csv
import io
from pathlib import Path

import pytest
import sacrebleu

from mtgauge.render.tables import Table, as_latex, number
from support import BANANAS, EXAMPLE, FERRY, TICKETS, lines

DEMO = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt"]


@pytest.fixture
def small(write):
    return [write("out.txt", [FERRY, BANANAS]), "-r", write("ref.txt", [FERRY, TICKETS])]


def test_score_as_json(cli, small, write):
    documents = write("documents", ["news\td1", "chat\td2"])
    result = cli.json("score", *small, "--segments", "--by", "domain", "--documents", documents)
    assert (result["format"], result["warnings"]) == (1, [])
    chrf, bleu = result["scores"]
    assert (chrf["system"], chrf["metric"], bleu["metric"]) == ("out", "chrf", "bleu")
    assert bleu["score"] == pytest.approx(53.88, abs=0.005)
    second = sacrebleu.sentence_chrf(BANANAS, [TICKETS]).score
    assert chrf["segments"] == [100, second]
    assert chrf["groups"] == {"news": 100, "chat": second}
    again = cli.json("score", *small, "-m", bleu["signature"])["scores"][0]
    assert (again["metric"], again["score"]) == (bleu["signature"], bleu["score"])


@pytest.mark.parametrize(
    ("format", "row"),
    [
        ("table", "out     53.88"),
        ("markdown", "| out      |  53.88 |"),
        ("latex", r"out      &  53.88 \\"),
    ],
)
def test_formats_for_people_show_the_signature(cli, small, format, row):
    text = cli("score", *small, "-m", "bleu", "--format", format).stdout
    assert row in text
    assert "bleu:tokenize=13a,order=4" in text


@pytest.mark.parametrize(
    ("format", "shown"),
    [
        ("table", r"+a|b_<i>&\x1b[2J"),
        ("tsv", r"'+a|b_<i>&\x1b[2J"),
        ("markdown", r"+a\|b\_\<i\>\&\\x1b\[2J"),
        ("latex", r"+a\textbar{}b\_\textless{}i\textgreater{}\&\textbackslash{}x1b{[}2J"),
    ],
)
@pytest.mark.parametrize("command", ["score", "compare"])
def test_names_stay_text(cli, small, command, format, shown):
    result = cli(command, "+a|b_<i>&\x1b[2J=out.txt", *small, "--format", format)
    assert shown in result.stdout
    assert "\x1b" not in result.output


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_names_that_look_like_numbers_stay_text(cli, small, format):
    text = cli("score", "007=out.txt", "1e3=out.txt", *small[1:], "--format", format).stdout
    assert " 007 " in text
    assert " 1e3 " in text


def test_latex_draws_a_rule_between_clusters():
    rows = [["a", number(2.5)], ["b", number(1)]]
    assert [line.split() for line in as_latex(Table(["x", "y"], rows, rules=[1])).split("\n")] == [
        [r"\begin{tabular}{lr}"],
        *([r"\hline"], ["x", "&", "y", r"\\"]),
        *([r"\hline"], ["a", "&", "2.50", r"\\"]),
        *([r"\hline"], ["b", "&", "1.00", r"\\"]),
        *([r"\hline"], [r"\end{tabular}"]),
    ]
    assert as_latex(Table(["x", "y"], [])).startswith(r"\begin{tabular}{ll}")


def test_standard_input_and_an_output_file(cli, small):
    result = cli(
        "score", "-", *small[1:], "--format", "tsv", "-o", "o", stdin=f"{FERRY}\n{TICKETS}"
    )
    assert result.stdout == ""
    assert [line.split("\t")[:3] for line in lines("o")[1:]] == [
        ["stdin", "chrf", "100.0"],
        ["stdin", "bleu", "100.0"],
    ]


def test_warnings_go_to_standard_error_and_into_the_json(cli, small, write):
    write("out.txt", ["", TICKETS])
    [warning] = cli.json("score", *small)["warnings"]
    assert cli("score", *small).stderr == f"Warning: {warning}\n"


@pytest.mark.parametrize(
    ("limit", "status"),
    [("53", 0), ("54", 1), ("ter=40", 1), ("ter=50", 0), ("chrf=99", 2), ("high", 2)],
)
def test_fail_under(cli, small, limit, status):
    """BLEU is 53.88; TER is 5 edits for 12 words, 41.67."""
    result = cli("score", *small, "-m", "bleu", "-m", "ter", "--fail-under", limit, status=status)
    assert ("worse than the limit" in result.stderr) == (status == 1)


@pytest.mark.parametrize(("baseline", "status"), [("word-for-word", 0), ("paraphrasing", 1)])
def test_fail_if_worse(cli, baseline, status):
    pair = [EXAMPLE / "systems" / f"{name}.txt" for name in ("word-for-word", "paraphrasing")]
    result = cli(
        "compare", *pair, *DEMO[1:], "--baseline", baseline, "--fail-if-worse", status=status
    )
    assert ("significantly worse" in result.stderr) == bool(status)


def test_compare_as_json(cli):
    result = cli.json("compare", *DEMO, "-m", "ter")
    [ranking] = result["comparisons"]
    references = [lines(EXAMPLE / "reference.txt")]
    expected = sorted(
        (sacrebleu.corpus_ter(lines(path), references).score, path.stem)
        for path in (EXAMPLE / "systems").iterdir()
    )
    assert [(s["score"], s["system"]) for s in ranking["systems"]] == expected
    assert all(s["interval"][0] < s["score"] < s["interval"][1] for s in ranking["systems"])
    assert len(ranking["pairs"]) == 6
    assert {"a", "b", "delta", "p", "p_adjusted"} <= set(ranking["pairs"][0])
    assert result["verdict"] in cli("compare", *DEMO, "-m", "ter").stdout


@pytest.mark.parametrize(("flags", "rows"), [([], 8), (["--pairs"], 12)])
def test_compare_as_tsv_is_one_table(cli, flags, rows):
    text = cli("compare", *DEMO, *flags, "--format", "tsv").stdout
    records = list(csv.DictReader(io.StringIO(text), delimiter="\t"))
    assert len(records) == rows
    assert {record["metric"] for record in records} == {"chrf", "bleu"}


@pytest.mark.usefixtures("write")
def test_segment_scores_come_back_in_as_outside_scores(cli):
    cli("score", *DEMO, "-m", "chrf", "--segments", "--format", "tsv", "-o", "scores.tsv")
    Path("scores.tsv").write_text(Path("scores.tsv").read_text().replace("chrf", "theirs"))
    references = lines(EXAMPLE / "reference.txt")
    means = {}
    for path in (EXAMPLE / "systems").iterdir():
        pairs = zip(lines(path), references, strict=True)
        means[path.stem] = sum(sacrebleu.sentence_chrf(h, [r]).score for h, r in pairs) / 40
    beside = cli.json("compare", *DEMO, "--scores", "scores.tsv")["comparisons"]
    assert [ranking["metric"] for ranking in beside] == ["chrf", "bleu", "theirs"]
    [alone] = cli.json("compare", "--scores", "scores.tsv", "--lower-is-better", "theirs")[
        "comparisons"
    ]
    assert {s["system"]: s["score"] for s in beside[2]["systems"]} == pytest.approx(means)
    assert [s["system"] for s in alone["systems"]] == sorted(means, key=means.get)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score out.txt -r reff.txt", "reff.txt: No such file or directory. Did you mean ref.txt?"),
        ("score out.txt", "chrf needs a reference. Give one with -r"),
        ("score -r ref.txt", "Name at least one SYSTEM"),
        ("score out.txt -r ref.txt -m chfr", "Did you mean 'chrf'?"),
        ("score out.txt -r ref.txt --segment", "--segments"),
        ("score out.txt -r ref.txt --by domain", "--documents"),
        ("score out.txt -r ref.txt -s .", "Is a directory"),
        ("score out.txt -r ref.txt -o no/folder", "Cannot write no/folder"),
        ("score out.txt -r ref.txt -o ./ref.txt", "replace the file that is given as --reference"),
        ("compare a=out.txt -r ref.txt --report out.txt", "would replace the file"),
        ("compare out.txt -r ref.txt --report new -o new", "would replace the file"),
        ("compare absent.txt --report no/report.html", "Cannot write no/report.html"),
        ("human rank out.txt -o out.txt", "would replace the file"),
        ("meta fit out.txt -r ref.txt -o ref.txt", "would replace the file"),
        ("score - -r -", "named twice"),
        ("compare out.txt -r ref.txt --fail-if-worse", "--baseline"),
        ("compair", "Did you mean 'compare'?"),
        ("metrics blue", "Did you mean 'bleu'?"),
    ],
)
@pytest.mark.usefixtures("small")
def test_bad_input(cli, arguments, message):
    assert message in cli.error(*arguments.split())


def test_metrics(cli):
    listed = {metric["name"]: metric for metric in cli.json("metrics")["metrics"]}
    assert {"bleu", "chrf", "chrf++", "ter"} <= set(listed)
    assert (listed["ter"]["range"], listed["ter"]["higher_is_better"]) == ([0, None], False)
    text = cli("metrics", "bleu").stdout
    assert all(fact in text for fact in ("Papineni", "sacreBLEU 2.6.0", "0 to 100", "add-k"))


@pytest.mark.usefixtures("small")
def test_a_long_spec_is_shortened_for_people_only(cli):
    specs = [f"chrf:char_order=6,word_order={order},beta=2,lowercase=false" for order in (0, 2)]
    specs.append("ter:case_sensitive=true,normalized=true,no_punct=true")
    arguments = ["out.txt", "-r", "ref.txt", *(f"-m{spec}" for spec in specs)]
    labels = ["chrf:word_order=0", "chrf:word_order=2", "ter"]
    rankings = cli.json("compare", *arguments)["comparisons"]
    assert [(r["metric"], r["label"]) for r in rankings] == list(zip(specs, labels, strict=True))
    assert cli("score", *arguments).stdout.split()[:4] == ["system", *labels]
    assert cli("score", *arguments, "--segments", "--format", "tsv").stdout.split()[2:5] == specs


def test_a_gate_that_few_documents_would_keep_open_is_refused(cli, write):
    write("old", ["the ferry leaves"] * 12)
    write("new", ["bananas"] * 12)
    write("docs", [f"news\t{n % 3}" for n in range(12)])
    gate = ["compare", "old", "new", "-r", "old", "--documents", "docs", "--fail-if-worse"]
    assert "the gate could never fail" in cli.error(*gate, "--baseline", "old")
    cli(*gate, "--baseline", "old", "--unit", "segment", status=1)
    cli(*gate, "--baseline", "new")


def test_a_long_list_of_options_is_grouped(cli):
    own, texts = cli("compare", "--help").stdout.split("\n\nOptions:\n")[1].split("\n\n")[:2]
    assert "--baseline" in own
    assert "--delimiter" not in own
    assert texts.startswith("The texts:\n  -r, --reference")
