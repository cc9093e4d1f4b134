"""The audit of the test: on the public data, and on faults that are put into it."""

import pytest

import mtgauge
from mtgauge import Corpus
from mtgauge.comparison.audit import audit
from mtgauge.scoring.shifts import find_shifts
from mtgauge.text.columns import LazyColumn
from support import lines

pytestmark = pytest.mark.filterwarnings("ignore::mtgauge.InputWarning")


def read(folder):
    systems = {path.stem: lines(path) for path in sorted((folder / "systems").iterdir())}
    return systems, {path.stem: lines(path) for path in sorted(folder.glob("ref.*"))}


def found(systems, references):
    return [(finding.kind, finding.systems) for finding in audit(systems, Corpus(references))]


def test_a_reference_that_is_close_to_one_system(cli, data):
    result = cli.json(
        "compare", data / "audit/systems", "-r", data / "audit/ref.A.txt", "-m", "chrf"
    )
    [finding] = result["audit"]
    assert (finding["kind"], finding["systems"]) == ("reference_from_system", ["Online-W"])
    assert round(finding["share"], 3) == 0.238  # as the data's README has it
    assert finding["message"] in result["warnings"]
    first = result["verdict"].split(". ")[0]
    assert "best system, but the reference looks post-edited from Online-W" in first
    assert "people agree" not in result["verdict"]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("wmt22/de-en", [("twin_systems", ["Lan-Bridge", "Online-B"])]),
        ("wmt22/en-zh", []),
        ("wmt24/en-de", []),
    ],
)
def test_sound_references(data, folder, expected):
    assert found(*read(data / folder)) == expected


@pytest.mark.parametrize("folder", ["wmt22/en-ja", "wmt24/en-de"])
def test_a_reference_with_a_quarter_copied_from_one_of_two_systems(data, folder):
    systems, references = read(data / folder)
    (name, own), other = list(systems.items())[:2]
    tainted = [own[n] if n % 4 == 0 else text for n, text in enumerate(references["ref.A"])]
    assert found(dict([(name, own), other]), tainted) == [("reference_from_system", [name])]


@pytest.mark.parametrize("lost", [1, 2])
def test_lost_lines(cli, data, write, lost):
    folder = data / "wmt22/de-en"
    output = lines(folder / "systems/PROMT.txt")
    write("bad.txt", output[:700] + output[700 + lost :] + ["The end."] * lost)
    files = ["bad.txt", folder / "systems/Online-A.txt", "-r", folder / "ref.A.txt", "-m", "bleu"]
    [warning] = cli.json("score", *files)["warnings"]
    assert "bad looks shifted" in warning
    result = cli.json("compare", *files)
    [finding] = result["audit"]
    assert (finding["kind"], finding["systems"], finding["lines"]) == (
        "shifted_lines",
        ["bad"],
        -lost,
    )
    assert abs(finding["first"] - 701) <= 3
    assert "lines of bad look shifted" in result["verdict"].split(". ")[0]


def test_a_shifted_reference_is_one_finding(data):
    systems, references = read(data / "wmt24/en-de")
    del systems["Occiglot"], systems["TSU-HITs"]
    [finding] = audit(systems, Corpus(["A title", *references["ref.A"][:-1]]))
    assert (finding.kind, finding.systems) == ("shifted_lines", list(systems))


def test_a_huge_file_is_only_sampled(data):
    systems, references = read(data / "wmt22/de-en")
    fetched = []

    def column(texts, lost):
        def fetch(start, stop):
            fetched.append(stop - start)
            return [texts[(n + (n >= lost)) % len(texts)] for n in range(start, stop)]

        return LazyColumn(10**8, fetch)

    corpus = Corpus(column(references["ref.A"], 10**9))
    [shift] = find_shifts({"a": column(systems["PROMT"], 61_234_567)}, corpus, 64)
    assert abs(shift.first - 61_234_568) <= 5
    assert sum(fetched) < 20_000


def test_the_report_begins_with_the_audit(data, tmp_path):
    systems, references = read(data / "audit")
    few = {name: systems[name][:200] for name in ("Online-W", "Online-G", "Online-Y")}
    result = mtgauge.compare(few, references["ref.A"][:200], "chrf", language="fr-de")
    mtgauge.write_report(result, tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    first_section = page.partition('id="verdict"')[2].partition("</section>")[0]
    assert "Audit of the test" in first_section
    assert first_section.count("nearly copy that system") == 1
