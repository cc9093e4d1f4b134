"""A researcher goes from WMT's files, by way of a judge on a local server, to a paper."""

import csv
import json
import re
from itertools import groupby
from pathlib import Path

import pytest
import sacrebleu
from pypdf import PdfReader

from judge.conftest import server  # noqa: F401
from support import EXAMPLE, compile_latex, lines

# The page of an ACL paper, at 11 points.
PAGE = r"\setlength{\textwidth}{455pt}\setlength{\hsize}{455pt}\setlength{\columnwidth}{455pt}"
PAGE += r"\def\small{\fontsize{10}{12}\selectfont}\def\footnotesize{\fontsize{9}{11}\selectfont}"
PAGE += r"\def\scriptsize{\fontsize{8}{9.5}\selectfont}"


def rows(path):
    return list(csv.DictReader(lines(path), delimiter="\t"))


def figures_in(latex):
    """Each system's figures in a table, in the order of its rows."""
    body = latex.partition(r"\midrule")[2].partition(r"\bottomrule")[0].replace("$-$", "-")
    cells = (line.split(" & ") for line in body.strip().splitlines())
    return {
        name.replace("\\", ""): [float(re.search(r"-?[\d.]+", cell)[0]) for cell in figures]
        for name, *figures in cells
    }


def assert_fits_the_page(path, folder):
    compile_latex([PAGE + Path(path).read_text("utf-8")], folder)
    assert r"Overfull \hbox" not in (folder / "paper.log").read_text(errors="replace")


def mark_words_with(letter):
    """A judge to whom each word with this letter is a major error, wherever the cuts fall."""

    def behave(request):
        words = [word for word in request.output.split() if letter in word]
        return json.dumps({"errors": [{"text": word, "severity": "major"} for word in words]})

    return behave


def penalty(texts, letter):
    """A major error weighs 5, and the score is the mean over the segments."""
    return -5 * sum(letter in word for text in texts for word in text.split()) / len(texts)


def test_wmt25_s_scores_give_the_published_tables(cli, data, write, tmp_path):
    scores = ["--scores", data / "wmt25/automatic_scores", "--combine"]
    result = cli("leaderboard", *scores, "--table", "wmt25.tex", "--plot", "wmt25.pdf")
    assert result.stderr.count("Note:") == 1  # that MetricX is negated
    published = rows(data / "wmt25/published-autorank.tsv")
    tables = Path("wmt25.tex").read_text("utf-8").split("\n\n")
    by_pair = [list(own) for _, own in groupby(published, lambda row: row["pair"])]
    assert list(map(len, by_pair)) == [33, 42, 41]
    for table, own in zip(tables, by_pair, strict=True):
        ours = figures_in(table)
        assert [(name, row[0]) for name, row in ours.items()] == [
            (row["system"], float(row["AutoRank"])) for row in own
        ]
        xcomet = [float(row["XCOMET-XL"]) for row in own]  # published with three decimals
        assert [row[-1] for row in ours.values()] == pytest.approx(xcomet, abs=0.00056)
    assert "Gemini-2.5-Pro" in PdfReader("wmt25.pdf").pages[0].extract_text()

    alone = cli("compare", *scores, "-l", "en-is", "--table", "icelandic.tex")
    assert alone.stderr.count("Note:") == 3  # and not one for each of 33 files
    assert figures_in(Path("icelandic.tex").read_text("utf-8")) == figures_in(tables[0])
    assert "give it with --scores" in cli.error("leaderboard", scores[1])
    assert_fits_the_page("wmt25.tex", tmp_path)


def test_wmt25_s_outputs_stand_beside_their_scores(cli, data, write):
    """The scores are in WMT25's layout, in another order, and are each paragraph's length."""
    expected = {}
    for path in sorted((data / "wmt25/systems").iterdir()):
        records, expected[path.stem] = [], []
        for record in map(json.loads, lines(path)):
            pair, domain, document = record["doc_id"].split("_#_")
            lengths = [len(text) for text in record["hypothesis"].split("\n\n")]
            labels = {"language_pair": pair, "domain": domain}
            labels["document_id"] = document.removeprefix("vid_")
            records.append(json.dumps({**labels, "metric_scores": {"length": lengths}}))
            expected[path.stem] += lengths
        write(f"scores/{path.name}", records[::-1])
    assert list(map(len, expected.values())) == [143] * 3
    files = [data / "wmt25/systems", "--scores", "scores"]
    result = cli.json("score", *files, "--segments")
    assert {own["system"]: own["segments"] for own in result["scores"]} == expected
    assert (result["warnings"], len(result["notes"])) == ([], 1)  # that documents are split
    [pair] = cli.json("leaderboard", *files)["languages"]
    assert (pair["language"], pair["comparisons"][0]["units"]) == ("en-ja_JP", 30)


def test_wmt24_s_documents_are_cut_and_judged(cli, data, write, server, tmp_path):  # noqa: F811
    folder, server.behave = data / "wmt24/en-de", mark_words_with("ß")
    labels = lines(folder / "documents.tsv")
    outputs = {name: lines(folder / f"systems/{name}.txt") for name in ("GPT-4", "Aya23")}
    for name, texts in outputs.items():  # as a system that translates whole documents hands them in
        documents = groupby(zip(labels, texts, strict=True), lambda row: row[0])
        write(f"whole/{name}.txt", [" ".join(text for _, text in own) for _, own in documents])
    study = ["compare", "whole", "-r", folder / "ref.A.txt", "-s", folder / "source.txt"]
    study += ["--documents", folder / "documents.tsv", "-l", "en-de"]
    study += ["-m", "chrf", "-m", "bleu", "-m", "judge:model=m"]
    assert "add --resegment" in cli.error(*study)
    planned = cli.json(*study, "--resegment", "--dry-run")["usage"]["requests"]
    assert server.requests == []

    cli(*study, "--resegment", "--table", "wmt24.tex", "--plot", "wmt24.pdf")
    assert len(server.requests) == planned
    # sacreBLEU 2.6.0 on the true lines, which the cuts come close to.
    true = {
        (r["system"], r["metric"]): float(r["score"]) for r in rows(folder / "computed-scores.tsv")
    }
    table = figures_in(Path("wmt24.tex").read_text("utf-8"))
    assert list(table) == ["GPT-4", "Aya23"]
    for name, (chrf, bleu, judged) in table.items():
        assert [chrf, bleu] == pytest.approx([true[name, "chrf-A"], true[name, "bleu-A"]], abs=0.05)
        assert judged == round(penalty(outputs[name], "ß"), 4)
    assert "judge:model=m" in PdfReader("wmt24.pdf").pages[0].extract_text()
    assert_fits_the_page("wmt24.tex", tmp_path)


def test_the_tutorial_s_step_with_a_judge(cli, write, server):  # noqa: F811
    task, server.behave = EXAMPLE.parent / "shared-task", mark_words_with("z")
    texts = [task / "whole", "-r", EXAMPLE / "reference.txt", "--resegment", "-l", "de-en"]
    texts += ["--documents", task / "documents.tsv", "-m", "judge:model=m"]
    assert "judge is shown no source" in cli("compare", *texts, "--dry-run").stderr
    texts += ["-s", EXAMPLE / "source.txt"]
    cli("compare", *texts, "-m", "chrf", "--table", "results.tex")
    table, references = figures_in(Path("results.tex").read_text("utf-8")), lines(texts[2])
    for path in (EXAMPLE / "systems").iterdir():
        chrf = sacrebleu.corpus_chrf(lines(path), [references]).score
        assert table.pop(path.stem) == [round(penalty(lines(path), "z"), 4), round(chrf, 2)]
    assert table == {}
    assert cli.json("annotate", *texts, "-o", "marks.jsonl")["usage"]["requests"] == 0
