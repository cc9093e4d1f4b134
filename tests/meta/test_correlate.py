import shutil

import numpy as np
import pytest

import mtgauge
from mtgauge import meta
from mtgauge.human.formats.reading import read_judgments
from mtgauge.human.scores import human_scores
from mtgauge.meta.correlation import correlation_of
from support import EXAMPLE

HUMAN, NOISE = np.random.default_rng(0).normal(size=(2, 3, 40)).round(2)
FILES = "meta", "correlate", "--human", "human.tsv", "--scores", "scores.tsv"


def by_name(result):
    return {record["metric"]: record for record in result["metrics"]}


def test_the_published_figures_of_wmt23(cli, wmt23):
    source = wmt23.folder / "source.txt"
    result = cli.json("meta", "correlate", *wmt23.options, "-s", source, "--resamples", 500)
    found = {
        name: {
            "sys_pearson": record["system"]["pearson"],
            "sys_pairwise_accuracy": record["system"]["pairwise_accuracy"],
            "seg_kendall_tau_b": record["segment"]["kendall_b"],
            "seg_pearson": record["segment"]["pearson"],
            "seg_acc_t": record["segment"]["calibrated_accuracy"],
        }
        for name, record in by_name(result).items()
    }
    assert len(wmt23.published) == len(found) == 6
    for name, row in wmt23.published.items():
        assert {key: round(found[name][key], 3) for key in row} == row
    for row in wmt23.table("computed-correlations.tsv")[:6]:
        own = found[row["metric"]]
        assert own == pytest.approx({key: float(row[key]) for key in own}, abs=1e-6)
    lengths = np.tile([len(text.split()) for text in wmt23.sources], len(wmt23.human))
    of_length = np.corrcoef(-lengths, np.concatenate([*wmt23.human.values()]))[0, 1]
    assert result["baseline"]["segment"]["pearson"] == pytest.approx(of_length)
    assert result["verdict"].startswith("By calibrated accuracy, COMET agrees best")


def test_our_metrics_score_a_system_on_all_its_lines(cli, wmt23):
    texts = wmt23.folder / "systems", "-r", wmt23.folder / "ref.A.txt", "--resamples", 100
    result = cli.json("meta", "correlate", *texts, "--human", wmt23.folder / "human.tsv")
    pearsons = [round(record["system"]["pearson"], 3) for record in result["metrics"]]
    assert pearsons == [wmt23.published[name]["sys_pearson"] for name in ("chrF", "BLEU")]
    unrated = f"no human score for {12 * (557 - 460):,} outputs"  # systems × unrated lines
    assert any(unrated in warning for warning in result["warnings"])


@pytest.fixture
def folder(wmt23, tmp_path):
    """The same data as mt-metrics-eval lays it out."""
    original = wmt23.folder
    copies = {
        "sources/en-de.txt": "source.txt",
        "sources/de-en.txt": "ref.A.txt",
        "references/en-de.refA.txt": "ref.A.txt",
        "references/en-de.other.txt": "ref.A.txt",
        "documents/en-de.docs": "documents.tsv",
        "system-outputs/en-de/refA.txt": "ref.A.txt",
        "human-scores/en-de.mqm.seg.score": "original/en-de.mqm.seg.score",
        "human-scores/en-de.da.seg.score": "original/chrF-refA.seg.score",
        "metric-scores/en-de/chrF-other.seg.score": "original/chrF-refA.seg.score",
        **{f"system-outputs/en-de/{path.name}": path for path in original.glob("systems/*")},
        **{f"metric-scores/en-de/{path.name}": path for path in original.glob("original/*-refA*")},
    }
    for name, source in copies.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original / source, tmp_path / name)
    return tmp_path


def test_the_layout_of_mt_metrics_eval(cli, wmt23, folder):
    command = "meta", "correlate", "-t", folder, "--resamples", 100
    result = cli.json(*command, "-l", "en-de")
    figures = {
        name: (round(r["system"]["pearson"], 3), round(r["segment"]["calibrated_accuracy"], 3))
        for name, r in by_name(result).items()
    }
    assert figures == {
        f"{name}-refA": (row["sys_pearson"], row["seg_acc_t"])
        for name, row in wmt23.published.items()
        if name in ("COMET", "chrF")
    }
    assert result["method"]["unit"] == "document"

    named = cli.json(*command, "-l", "en-de", "AIRC", "ONLINE-W", "-r", "other", "--human", "da")
    assert named["data"]["systems"] == ["AIRC", "ONLINE-W"]
    assert by_name(named)["chrF-other"]["segment"]["pearson"] == pytest.approx(1)
    assert "pairs: de-en and en-de. Choose one, as in -l" in cli.error(*command)
    assert "Did you mean 'mqm'" in cli.error(*command, "-l", "en-de", "--human", "mqn")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["a 1", "a 2", "b 1"], "m.seg.score has 1 line for b, but there are 2 segments"),
        (["a 1", "a"], "m.seg.score, line 2: 'a' is not a system, a tab and a score"),
        (["a 1", "a x"], "m.seg.score, line 2, column m: 'x' is not a finite number"),
    ],
)
def test_damaged_score_files(cli, write, lines, message):
    assert message in cli.error("compare", "--scores", write("m.seg.score", lines))


def test_tau_like_on_rankings(cli, write, write_scores):
    # People: a > b > c, then a = b > c, and another judge c > a. Metric: a > c > b, then a = c > b.
    header = (
        "srclang,trglang,srcIndex,segmentId,judgeID,system1Id,system1rank,system2Id,system2rank"
    )
    pairs = ["1,1,j,a,1,b,2,1", "1,1,j,a,1,c,3,1", "1,1,j,b,2,c,3,1"]
    pairs += ["2,2,j,a,1,b,1,2", "2,2,j,a,1,c,2,2", "2,2,j,b,1,c,2,2", "2,2,k,c,1,a,2,3"]
    write("human.tsv", [f"{header},rankingID", *(f"deu,eng,{pair}" for pair in pairs)])
    write_scores("scores.tsv", m=np.array([[9, 5], [1, 1], [2, 5]], dtype=float))
    found = by_name(cli.json(*FILES))["m"]["segment"]
    assert found["tau_like"] == pytest.approx((2 - 4) / 6)
    assert found["tau_like_wmt14"] == pytest.approx((2 - 2) / 6)
    assert found["calibrated_accuracy"] == pytest.approx((2 / 3 + 1 / 4) / 2)
    assert found["tie_threshold"] == 4
    assert "Rankings give no score" in cli.error("meta", "estimate", *FILES[2:])


def test_tau_like_passes_over_small_differences(cli, write_scores):
    write_scores("human.tsv", score=np.array([[90.0], [65], [60]]))
    write_scores("scores.tsv", m=np.array([[3.0], [1], [2]]))
    assert by_name(cli.json(*FILES))["m"]["segment"]["tau_like"] == pytest.approx(1 / 3)
    assert by_name(cli.json(*FILES, "--least-difference", 25))["m"]["segment"]["tau_like"] == 1


def test_error_rates_are_turned_on_both_sides(cli, write_scores):
    write_scores("human.tsv", score=HUMAN)
    write_scores("scores.tsv", m=HUMAN + NOISE, TER=50 - HUMAN - NOISE, loss=-HUMAN - NOISE)
    result = cli.json(*FILES)
    found = by_name(result)
    for level in ("segment", "system"):
        assert found["TER"][level]["pearson"] == pytest.approx(found["m"][level]["pearson"])
        assert found["m"][level]["pearson"] > 0
    assert found["loss"]["segment"]["pearson"] < 0
    assert any("lower where loss rates them higher" in text for text in result["warnings"])

    write_scores("human.tsv", penalty=10 - HUMAN)
    pearson = by_name(cli.json(*FILES))["m"]["segment"]["pearson"]
    assert pearson == pytest.approx(found["m"]["segment"]["pearson"])
    assert "Lower is better for the human scores and TER" in cli(*FILES).stdout


def test_what_only_one_side_has_is_named_and_counted(cli, write_scores):
    human, metric = np.vstack([HUMAN, HUMAN[:1]]), HUMAN + NOISE
    human[0], human[1, :2], metric[2, 6] = np.nan, np.nan, np.nan
    write_scores("human.tsv", score=human)
    write_scores("scores.tsv", m=metric)
    result = cli.json(*FILES)
    assert result["data"]["outputs"] == 77
    assert set(result["warnings"]) >= {
        "Left out 1 system with no human scores: a.",
        "Left out 1 system with no scores from the metrics: d.",
        "Left out 1 output of c (segment 7) that people rated, but m did not score.",
        "There is no human score for 2 outputs of b (segments 1 and 2).",
    }


def test_sides_with_nothing_in_common_are_refused(cli, write, write_scores):
    write_scores("scores.tsv", m=NOISE)
    write("human.tsv", ["system\tsegment\tscore", "z\t1\t50"])
    assert "People rated z; the metrics scored a, b and c" in cli.error(*FILES)
    write("human.tsv", ["system\tsegment\tscore", "a\t41\t50"])
    assert "No rated output has a score from every metric" in cli.error(*FILES)
    assert "--human FILE" in cli.error("meta", "correlate", "--scores", "scores.tsv")


def test_constant_scores_are_undefined_and_say_why(cli, write_scores):
    write_scores("human.tsv", score=HUMAN)
    write_scores("scores.tsv", flat=0 * NOISE + 0.1)
    found = by_name(cli.json(*FILES))["flat"]
    assert found["segment"]["pearson"] is found["segment"]["kendall_b"] is None
    assert found["segment"]["undefined"]["pearson"] == "its scores are constant"
    assert found["system"]["undefined"]["spearman"] == "its system scores are constant"

    write_scores("human.tsv", score=0 * HUMAN + 70)
    write_scores("scores.tsv", m=NOISE)
    result = cli(*FILES).stdout
    assert "Undefined for m: the human scores are constant." in result
    assert result.strip().endswith("undefined: the human scores are constant within each segment.")


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 1), (1, 4), (2, 3), (5, 1)])
def test_too_little_data_is_said_plainly(cli, write_scores, shape):
    human, noise = np.random.default_rng(1).normal(size=(2, *shape))
    write_scores("human.tsv", score=human)
    write_scores("scores.tsv", m=human + noise, n=noise)
    result = cli.json(*FILES, "--report", "report.html")
    found = by_name(result)["m"]
    assert any("too little data" in warning for warning in result["warnings"])
    assert (found["segment"]["pearson"] is None) == (human.size < 3)
    assert (found["system"]["pearson"] is None) == (shape[0] < 3)
    assert set(found["segment"]["intervals"].values()) == {None}
    assert "nan" not in cli(*FILES, "--pairs").stdout


def test_systems_rated_on_different_segments_are_judged_pooled(cli, write_scores):
    is_rated = (np.arange(40) % 3 == np.arange(3)[:, None]) | (np.arange(40) == 0)
    write_scores("human.tsv", score=np.where(is_rated, HUMAN, np.nan))
    write_scores("scores.tsv", m=HUMAN + NOISE)
    assert cli.json(*FILES)["verdict"].startswith("By Pearson, m agrees")


def test_a_metric_that_knows_only_length_is_exposed():
    lengths = np.arange(1, 41)
    result = meta.correlate(
        {},
        sources=["word " * n for n in lengths],
        human={"a": NOISE[0] * 3 - lengths},
        scores={"m": {"a": NOISE[1] * 9 - lengths}},
    )
    expected = np.corrcoef(-lengths, NOISE[0] * 3 - lengths)[0, 1]
    assert result.to_dict()["baseline"]["segment"]["pearson"] == pytest.approx(expected)
    assert result.verdict.endswith(
        "not significantly better than knowing only the segment's length."
    )


def test_the_baseline_takes_the_sources_that_the_judgments_quote(cli, write, write_scores):
    rows = [f"a\t{n}\t{100 - 3 * n}\t{'Wort ' * n}" for n in range(1, 21)]
    write("human.tsv", ["system\tsegment\tscore\tsource", *rows])
    write_scores("scores.tsv", m=NOISE[:1])
    assert cli.json(*FILES)["baseline"]["segment"]["pearson"] == pytest.approx(1)


def test_a_comparison_gives_its_correlation(write_scores):
    judgments = read_judgments(write_scores("human.tsv", score=HUMAN))
    scores = {"m": dict(zip("abc", HUMAN + NOISE, strict=True))}
    people = human_scores(judgments)
    found = correlation_of(mtgauge.compare({}, scores=scores | people), judgments)
    expected = np.corrcoef(HUMAN.ravel(), (HUMAN + NOISE).ravel())[0, 1]
    assert found.segment.figures["m"]["pearson"].value == pytest.approx(expected)
    assert correlation_of(mtgauge.compare({}, scores=people), judgments) is None


def test_the_report_has_the_table_and_the_plots_and_keeps_names_as_text(cli, write):
    name = "<script>x</script>"
    rows = [
        f"{s},{n},{v}"
        for s, row in zip([name, "b"], HUMAN, strict=False)
        for n, v in enumerate(row, 1)
    ]
    write("human.csv", ["system,segment,score", *rows])
    systems = f"{name}={EXAMPLE}/systems/forgetful.txt", f"b={EXAMPLE}/systems/paraphrasing.txt"
    options = "-r", EXAMPLE / "reference.txt", "--human", "human.csv", "-m", "ter"
    result = cli.json("meta", "correlate", *systems, *options, "--report", "report.html")
    with open("report.html", encoding="utf-8") as stream:  # noqa: PTH123
        page = stream.read()
    assert f">{result['metrics'][0]['segment']['calibrated_accuracy']:.3f}<" in page
    assert page.count("<circle") == 40 + 80 + 2  # pairs, outputs and systems
    assert name not in page
    assert "<title>&lt;script&gt;x&lt;/script&gt;</title>" in page
