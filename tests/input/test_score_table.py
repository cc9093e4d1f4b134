import pytest

from mtgauge import InputError, load

HEADER = "system\tsegment\tcomet\n"


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "a\t1\t0.5\na\t3\t-1\n",
        HEADER + "a\t3\t-1\na\t2\tNA\na\t1\t5e-1\n",
        "system,segment,comet,remark\na,1,0.5,fine\na,3,-1,\nTotal,3,-0.5,\n",
        'Segment,"System",comet\r\n1,a,"0,5"\r\n2,a,\r\n3,a,-1\r\n',
        "Our results\n\nsystem;segment;comet;\na;1;0,5;\n;;;\na;3;-1,0;\n".encode("utf-8-sig"),
    ],
)
def test_tables_as_they_are_saved(write, content):
    scores = load(scores=[write("table", content)]).scores["comet"]["a"]
    assert (scores.segments, scores.score) == ([0.5, None, -1], -0.25)


def test_system_scores_replace_the_means(write):
    write("segments", HEADER + "a\t1\t0.5\nb\t1\t0.7\n")
    write("systems", "system\tcomet\thuman\na\t0.9\t1\nb\t0.1\t2\n")
    results = load(scores=["systems", "segments"]).scores
    assert list(results) == ["comet"]
    assert {name: s.score for name, s in results["comet"].items()} == {"a": 0.9, "b": 0.1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "a\t0\t0.5\n", "line 2: there is no segment '0'.* from 1 to 3"),
        (HEADER + "a\t4\t0.5\n", "line 2: there is no segment '4'"),
        (HEADER + "a\t1\t0.5\na\t1\t0.6\n", "line 3: a second comet score"),
        (HEADER + "a\t1\tgood\n", "line 2, column comet: 'good' is not a finite number"),
        (HEADER + "a\t1\tinf\n", "not a finite number"),
        (HEADER + "\t1\t0.5\n", "line 2: the system is empty"),
        ("system,segment,comet\na,1,0,5\n", "line 2: there are 4 cells under 3"),
        ("a\t1\t0.5\n", "no header"),
        ("system\tcomet\na\t0.5\n", "no segment scores"),
    ],
)
def test_bad_tables(write, content, message):
    with pytest.raises(InputError, match=message):
        load(references=write("reference", list("xyz")), scores=write("table", content))
