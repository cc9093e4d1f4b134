"""Ordinary tables of judgments that could be misread without a word."""

import pytest

from mtgauge import meta
from mtgauge.exceptions import InputError
from mtgauge.feedback import recorded_warnings
from mtgauge.human.formats.common import with_shared_segments
from mtgauge.human.formats.reading import read_judgments
from mtgauge.judgments import Judgment


@pytest.fixture
def read(tmp_path):
    def read(*lines, name="j.csv", **options):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        with recorded_warnings(pass_on=False) as warnings:
            judgments = read_judgments(tmp_path / name, **options)
        return judgments, " ".join(warnings)

    return read


@pytest.mark.parametrize(
    "titles",
    [
        "Score (Ann),Score (Bo)",
        "Adequacy (A),Adequacy (B)",
        "fluency,fluency score",
        "score,rating",
        "Rank (Ann),Rank (Bo)",
    ],
)
def test_of_two_columns_with_one_role_neither_is_dropped(read, titles):
    with pytest.raises(InputError, match="each give the"):
        read(f"system,segment,{titles}", "A,1,1,2", "B,1,2,1")
    judgments, _ = read(f"system,segment,{titles}", "A,1,1,1", "B,1,2,2")
    assert [row.score or row.rank for row in judgments] == [1, 2]


@pytest.mark.parametrize(
    ("title", "seconds"),
    [("Time (ms)", 1.5), ("Duration [min]", 90_000), ("Time (s)", 1500), ("seconds", 1500)],
)
def test_a_title_names_the_unit_of_time(read, title, seconds):
    judgments, _ = read(f"system,segment,score,{title}", "A,1,5,1500")
    assert judgments.rows[0].seconds == pytest.approx(seconds)


def test_times_with_colons_are_left_out_aloud(read):
    judgments, warnings = read("system,segment,score,Duration", "A,1,5,1:30")
    assert judgments.rows[0].seconds is None
    assert "'Duration' is not read" in warnings


def test_systems_under_another_title_are_not_pooled_silently(read):
    rows = "A,1,Ann,5", "B,1,Ann,4"
    judgments, warnings = read("MT Engine,segment,Linguist,score", *rows)
    assert (judgments.systems, judgments.raters, warnings) == (["A", "B"], ["Ann"], "")
    assert "no column 'system'" in read("Maschine,segment,rater,score", *rows)[1]
    assert not read("segment,rater,score", "1,Ann,5", "2,Ann,4")[1]


def test_a_system_named_ref_does_not_make_a_table_appraises(read):
    header = "segment,rater,doc,system,score,source,target"
    judgments, _ = read(header, "1,Ann,d,REF,5,a,b", "1,Ann,d,B,4,a,c")
    assert [(row.system, row.score) for row in judgments] == [("REF", 5), ("B", 4)]


def test_a_row_without_a_language_does_not_count_for_every_pair(read):
    rows = "language,system,segment,score", "en-de,A,1,5", ",A,2,4"
    assert len(read(*rows, language="en-de")[0]) == 2
    with pytest.raises(InputError, match="3: the language is empty"):
        read(*rows, "en-fr,A,1,1", ",A,2,1", language="en-de")


def test_an_output_in_a_table_of_errors_has_one_score(read):
    header = "system,segment,severity,score"
    assert read(header, "A,1,major,", "A,1,minor,3", "A,1,minor,")[0].rows[0].score == 3
    with pytest.raises(InputError, match="3: this output has the score 1"):
        read(header, "A,1,minor,1", "A,1,major,5")
    assert "adequacy are not read" in read("system,segment,severity,adequacy", "A,1,minor,4")[1]


def test_a_criterion_in_our_format_may_have_capitals(read):
    judgments, _ = read(
        '{"kind": "mtgauge-judgments", "version": 1}',
        '{"system": "A", "segment": 1, "rater": "x", "criterion": "Adequacy", "score": 4}',
        name="j.jsonl",
    )
    assert judgments.criteria == ["adequacy"]


def test_the_order_of_the_raters_breaks_no_tie(read):
    ratings = {"A": (0.1, 0.2, 0.3), "B": (0.3, 0.2, 0.1)}
    rows = [f"{s},1,r{n},{v}" for s, own in ratings.items() for n, v in enumerate(own)]
    judgments, _ = read("system,segment,rater,score", *rows)
    with recorded_warnings(pass_on=False):
        result = meta.correlate({"A": ["a"], "B": ["b"]}, ["a"], "chrf", human=judgments)
    assert result.panel.pairs.lead.tolist() == [0]


def test_files_share_their_segments():
    from_zero = [Judgment("A", "0", "x"), Judgment("A", "1", "x"), Judgment("A", 1, "y")]
    assert [row.segment for row in with_shared_segments(from_zero)] == ["0", "1", "1"]
    by_document = [Judgment("A", 1, "x", document=name) for name in ("d1", "d2")]
    with recorded_warnings(pass_on=False) as warnings:
        assert [row.segment for row in with_shared_segments(by_document)] == ["d1:1", "d2:1"]
    assert "'d1' and 'd2'" in warnings[0]
