"""Real data with published answers."""

import csv

import numpy as np
import pytest
import sacrebleu

import mtgauge
from mtgauge.metrics.ter import TER
from support import lines


def table(path):
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


@pytest.mark.parametrize(
    ("pair", "bleu", "count"),
    [("de-en", "bleu", 54), ("en-zh", "bleu", 18), ("en-ja", "bleu:tokenize=char", 12)],
)
def test_every_wmt22_figure_through_the_command_line(cli, data, pair, bleu, count):
    folder = data / "wmt22" / pair
    everyone = {"de-en": "AB", "en-zh": "BA", "en-ja": "A"}[pair]  # the order settles chrF's ties
    ours = {}
    for suffix in [*everyone, "all"]:
        names = everyone if suffix == "all" else suffix
        references = [part for name in names for part in ("-r", folder / f"ref.{name}.txt")]
        result = cli.json("score", folder / "systems", *references, "-m", bleu, "-m", "chrf")
        for row in result["scores"]:
            ours[row["system"], f"{row['metric'][:4]}-{suffix}"] = row["score"]
    published = {
        (row["system"], row["metric"]): float(row["score"])
        for row in table(folder / "published-scores.tsv")
        if row["metric"].startswith(("bleu", "chrf"))
    }
    assert len(published) == count
    assert ours == pytest.approx(published, abs=1e-10)


@pytest.mark.parametrize("system", ["GPT-4", "Occiglot", "TSU-HITs"])
def test_ter_of_wmt24_paragraphs(data, system):
    """A sample, as sacreBLEU needs a minute a system. benchmarks/core.py checks all of them."""
    hypotheses = lines(data / "wmt24/en-de/systems" / f"{system}.txt")[len(system) :: 14]
    references = lines(data / "wmt24/en-de/ref.A.txt")[len(system) :: 14]
    expected = sacrebleu.TER()._extract_corpus_statistics(hypotheses, [references])
    np.testing.assert_array_equal(mtgauge.score(hypotheses, references, "ter").statistics, expected)


def test_bleu_of_the_original_paper(lectures):
    guide = lectures["guide"]
    first, second = (
        mtgauge.score(guide[name], [guide["references"]], "bleu:smooth=none")
        for name in ("H1", "H2")
    )
    assert first.totals[2:].tolist() == [9, 1, 0, 0, 15, 14, 13, 12]
    assert first.score == 0
    # The paper's counts. The output is no shorter than the closest reference.
    assert second.score == pytest.approx(100 * (18 / 19 * 12 / 18 * 9 / 17 * 5 / 16) ** 0.25)


@pytest.mark.parametrize(
    ("key", "edits", "shortfall"), [("palestine", 7, 4), ("block_shift", 2, 1)]
)
def test_edit_scripts_of_the_lectures(lectures, key, edits, shortfall):
    script = TER().edit_script(lectures[key]["hypothesis"], lectures[key]["reference"])
    assert (script.edits, len(script.shifts)) == (edits, 1)
    assert script.count("deletion") - script.count("insertion") == shortfall
