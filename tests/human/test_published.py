"""The command line against the tables that were published with the raw judgments."""

import csv
import json
import re
import tarfile
from collections import Counter
from itertools import islice

import pytest

import mtgauge
from mtgauge.human import human_scores
from support import lines


def table(path, separator="\t"):
    return list(csv.DictReader(lines(path), delimiter=separator, quoting=csv.QUOTE_NONE))


def by_name(result):
    return {place["system"]: place for place in result["systems"]}


def rank(cli, *arguments):
    return cli.json("human", "rank", *arguments, "--resamples", "50")


def test_mqm_of_ted_talks(cli, data):
    folder = data / "mqm/ted-en-de"
    result = rank(cli, folder / "mqm_ted_ende.tsv")
    published = {row["system"]: row["mqm"] for row in table(folder / "published-system-scores.tsv")}
    published["eTranslation"] = "1.97"  # printed as 1.96, which its own segment scores contradict
    assert [(s["system"], f"{s['score']:.2f}") for s in result["systems"]] == [
        (name.replace("ref.A", "ref"), score) for name, score in published.items()
    ]
    assert any("line 6444: a <v> mark" in warning for warning in result["warnings"])

    ours, theirs = (
        human_scores(mtgauge.read_judgments(folder / name), 606)["human"]
        for name in ("mqm_ted_ende.tsv", "mqm_ted_ende.avg_seg_scores.tsv")
    )
    for name, scores in theirs.items():
        negated = [score and -score for score in scores.segments]
        assert ours[name.replace("ref-A", "ref")].segments == pytest.approx(negated)


def test_the_release_of_mqm_as_it_is_published(cli, data, tmp_path):
    [archive] = (data / "mqm/sxs23-en-de").glob("*.tar.gz")
    assert "is a tar archive. Unpack it" in cli.error("human", "rank", archive)
    with tarfile.open(archive) as packed:
        (tmp_path / "all.tsv").write_bytes(b"".join(islice(packed.extractfile(packed.next()), 100)))
    result = rank(cli, tmp_path / "all.tsv")
    assert not any("fewer than" in warning for warning in result["warnings"])
    answers = {(r["system"], r["globalSegId"], r["rater"]) for r in table(tmp_path / "all.tsv")}
    counts = {place["system"]: place["judgments"] for place in result["systems"]}
    assert counts == Counter(system for system, *_ in answers)


def test_mqm_with_three_raters(cli, data):
    """Alpha is what the `krippendorff` package gives, as the folder's README records."""
    folder = data / "mqm/sxs23-en-de"
    scores = human_scores(mtgauge.read_judgments(folder / "ratings.tsv"))["human"]
    numbers = {
        (r["doc"], r["docSegId"]): int(r["globalSegId"]) for r in table(folder / "ratings.tsv")
    }
    published = table(folder / "published-segment-scores.tsv")
    ours = [scores[r["system"]].segments[numbers[r["doc"], r["docSegId"]] - 1] for r in published]
    assert ours == pytest.approx([float(row["mqm"]) for row in published])
    [alpha, *_] = cli.json("human", "agreement", folder / "ratings.tsv")["agreement"]
    assert (alpha["kind"], alpha["measure"], round(alpha["value"], 6)) == (
        "inter",
        "alpha",
        0.621225,
    )


@pytest.mark.parametrize("pair", ["xh-zu", "zu-xh"])
def test_direct_assessment(cli, data, pair):
    folder = data / "da/wmt21-xh-zu"
    result = rank(cli, folder / "ad-good-raw.csv", "-l", pair, "--procedure", "wmt21-da")
    systems = by_name(result)
    for raw, z, _, name, count in map(str.split, lines(folder / f"ad-sys-scores-{pair}.csv")[1:]):
        assert systems[name]["raw"] == pytest.approx(float(raw))
        assert systems[name]["score"] == pytest.approx(float(z), abs=2e-6)
        assert systems[name]["judgments"] == int(count)
    published = [r for r in table(folder / "clusters.csv", " ") if r["SRC"] == pair[:2]]
    starts = sorted({row["CLUSTER_START"] for row in published})
    assert [(s["system"], s["wins"], s["cluster"]) for s in result["systems"]] == [
        (r["SYSTEM"], int(r["WINS"]), 1 + starts.index(r["CLUSTER_START"])) for r in published
    ]
    names, *rows = map(str.split, lines(folder / f"adwilcox-{pair.replace('-', '')}.csv"))
    p_values = {
        (a, b): float(p) for a, *ps in filter(None, rows) for b, p in zip(names, ps, strict=True)
    }
    ours = {(p["a"], p["b"]): p["p"] for p in result["pairs"] if p["winner"]}
    assert ours == pytest.approx(
        {key: p for key, p in p_values.items() if p < 0.05}, rel=1e-9, abs=0
    )


@pytest.mark.parametrize("part", ["", "A", "B", "C", "Doc", "Seg"])
def test_appraise(cli, data, part):
    folder = data / "da-sqm/wmt-slt23"
    files = [path for path in folder.glob("*.csv") if part in path.name.removeprefix("WMT23SLT")]
    result = rank(cli, *files, "--procedure", "appraise")
    text = (folder / "published-results.txt").read_text().replace("\\", "")
    block = text.split(f"WMT23SLT{'_' * bool(part)}{part}.results.log")[1].split("==>")[0]
    assert [
        (
            s["system"],
            "-".join(map(str, sorted(set(s["rank"])))),
            f"{s['raw']:.1f}",
            f"{s['score']:.3f}",
        )
        for s in result["systems"]
    ] == re.findall(r"dsgs-de +(\S+) +(\S+) +(\S+) +(\S+)", block)


def test_esa_with_positions_in_batches(cli, data):
    """The rows that are left out are counted in the folder's README."""
    folder = data / "esa/wmt23-en-de-esa1"
    judgments = mtgauge.read_judgments(
        folder / "240315rc5ESA.scores.csv", items=folder / "items.tsv"
    )
    counts = {"degraded controls": 397, "tutorial": 198, "duplicate": 15, "superseded": 13}
    assert judgments.left_out == counts
    published = {}
    for name, score in map(str.split, lines(folder / "en-de.ESA-1.seg.score")):
        published.setdefault(name, []).append(None if score == "None" else float(score))
    for source in (judgments, mtgauge.read_judgments(folder / "en-de.ESA-1.seg.score")):
        scores = human_scores(source, 557)["human"]
        assert {name: own.segments for name, own in scores.items()} == published

    result = rank(cli, folder / "240315rc5ESA.scores.csv", "--items", folder / "items.tsv")
    means = table(folder / "computed-system-means.tsv")
    assert [(s["system"], f"{s['score']:.6f}") for s in result["systems"]] == [
        (row["system"], row["mean"]) for row in means
    ]


def test_esa_of_wmt24(cli, data):
    """The organisers' own functions give this ranking. The folder's README counts the rows."""
    folder = data / "esa/wmt24-en-hi"
    options = ["-l", "en-hi", "--documents", folder / "documents.tsv", "--procedure", "wmt24-esa"]
    result = rank(cli, folder / "wave2.csv", *options)
    assert [
        [s["system"], "{}-{}".format(*s["rank"]), str(s["cluster"]), f"{s['score']:.6f}"]
        for s in result["systems"]
    ] == [list(row.values()) for row in table(folder / "computed-ranking.tsv")]
    assert sorted(result["left_out"].values()) == [24, 49, 133, 255, 511]
    assert sum(place["judgments"] for place in result["systems"]) == 3267
    assert any("undecided" in warning for warning in result["warnings"])


def test_agreement_on_rankings(cli, data):
    folder = data / "ranking/wmt16-de-en"
    result = cli.json("human", "agreement", folder / "wmt16.collapsed.deu-eng.csv")
    figures = {(f["kind"], f["measure"]): f for f in result["agreement"]}
    for row in table(folder / "published-agreement.tsv"):
        kappa, percent = figures[row["kind"], "kappa"], figures[row["kind"], "percent"]
        *counts, chance = kappa["counts"].values()
        shares = [f"{value:.3f}" for value in (percent["value"], chance, kappa["value"])]
        assert [row["kind"], *shares, *map(str, counts)] == list(row.values())


@pytest.mark.parametrize("name", ["wmt16.deu-eng.csv", "wmt16.collapsed.deu-eng.csv"])
def test_expected_wins(cli, data, name):
    folder = data / "ranking/wmt16-de-en"
    assert [[s["system"], f"{s['score']:.6f}"] for s in rank(cli, folder / name)["systems"]] == [
        list(row.values()) for row in table(folder / "computed-expected-wins.tsv")
    ]


def test_trueskill(cli, data):
    folder = data / "ranking/wmt16-de-en"
    arguments = [folder / "wmt16.deu-eng.csv", "--procedure", "trueskill", "--resamples", "120"]
    systems = cli.json("human", "rank", *arguments)["systems"]
    clusters = (folder / "published-trueskill.txt").read_text().split("++++++++++")
    published = [
        (name, float(mean), number)
        for number, text in enumerate(clusters, 1)
        for name, mean in re.findall(r"(\S+) (\S+) \(", text)
    ]
    assert [(s["system"], s["score"], s["cluster"]) for s in systems] == [
        (name, pytest.approx(mean, abs=0.015), cluster) for name, mean, cluster in published
    ]


def test_effort_in_a_phrase_file(cli, data):
    """The README of the folder `formats` gives the TER, and says that one segment is unchanged."""
    job = data / "formats/tm2tb/test_bitext_en_es.mxliff"
    [work] = cli.json("human", "effort", job)["systems"]
    assert (round(work["hter"], 2), work["post_edits"]) == (26.83, 12)
    times = re.findall(r"<m:editing-time>(\d+)<", job.read_text("utf-8"))  # in milliseconds
    assert work["unchanged"] == pytest.approx(100 / 12)
    assert work["seconds"] == pytest.approx(sum(map(int, times)) / 1000)


@pytest.fixture
def lectures(data):
    return json.loads((data / "lectures/examples.json").read_text())


def marked(text, words):
    return re.sub(rf"\b{words}\b", f"<v>{words}</v>", text, count=1)


def test_counts_of_marked_errors(cli, write, lectures):
    """The figures are those of Popović's lecture, as the folder's README lists them."""
    text, rows = lectures["marked"]["text"], ["system\tsegment\ttarget\tseverity"]
    for error in lectures["marked"]["errors"]:
        gap = text.replace(f" {error.get('omission_before')} ", " <v></v>error ")
        target = marked(text, error["words"]) if "words" in error else gap
        rows.append(f"a\t1\t{target}\t{error['severity']}")
    weights = ["--error-weight", "major=1", "--error-weight", "minor=0.1"]
    [own] = cli.json("human", "errors", write("mqm.tsv", rows), *weights)["systems"]
    assert (own["marked_words"], own["spans"], own["words"]) == (7, 4, 29)
    figures = [own[name] for name in ("rate", "weighted_words", "weighted_rate", "weighted_spans")]
    assert [round(value, 1) for value in figures] == [24.1, 5.2, 17.9, 3.1]


@pytest.mark.parametrize(("case", "expected"), [(0, 1 / 2), (1, 1 / 3), (2, 1 / 4)])
def test_overlap_of_marked_words(cli, write, lectures, case, expected):
    """The shares are those of Popović's lecture."""
    example = lectures["overlap"][case]
    text = lectures["bridge"]["systems"][example["system"]]
    rows = ["system\tsegment\trater\ttarget\tcategory\tseverity"] + [
        f"a\t1\t{rater}\t"
        + (f"{text}\tOmission" if "[" in word else f"{marked(text, word)}\t")
        + "\tMinor"
        for rater, words in enumerate(example["raters"])
        for word in words
    ]
    figures = cli.json("human", "agreement", write("mqm.tsv", rows))["agreement"]
    assert [f["value"] for f in figures if f["measure"] == "word_overlap"] == [
        pytest.approx(expected)
    ]


@pytest.mark.parametrize(
    ("purpose", "expected"),
    [
        ("publishing", {"2": 1, "1": 0, "3": 0, "4": 0}),
        ("gisting", {"2": 1, "4": 1, "1": 0, "3": 0}),
        ("downstream", {"2": 5, "4": 5, "1": 2, "3": 1}),
        ("post-editing", {"2": 0, "3": 100 / 7, "4": 25, "1": 300 / 7}),
    ],
)
def test_purposes(cli, write, lectures, purpose, expected):
    """The orders are the lecture's. HTER is the edits over the post-edit's 7 or 8 words."""
    bridge, columns = (
        lectures["bridge"],
        ["adequacy", "fluency", "comprehension", "post_edits", "systems"],
    )
    rows = ["system,segment,adequacy,fluency,comprehension,post_edit,target"]
    rows += [",".join([n, "1", *(str(bridge[column][n]) for column in columns)]) for n in "1234"]
    systems = rank(cli, write("bridge.csv", rows), "--purpose", purpose)["systems"]
    assert [place["system"] for place in systems] == list(expected)
    assert [place["score"] for place in systems] == pytest.approx(list(expected.values()))
