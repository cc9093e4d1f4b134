"""The same command lines through sacreBLEU 2.6.0 and through `mtgauge sacrebleu`."""

import gzip
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from mtgauge import __version__
from support import lines

# One process plays the original for all lines, since starting it is most of its time.
ORACLE = """
import json, os, sys
from sacrebleu.sacrebleu import main
for number, (arguments, stdin, environment) in enumerate(json.load(sys.stdin)):
    if os.fork() == 0:
        os.dup2(os.open(stdin or os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(f"expected-{number}", os.O_WRONLY | os.O_CREAT), 1)
        os.environ.update(environment)
        sys.argv[1:] = arguments
        main()
        sys.exit()
    assert os.wait()[1] == 0, arguments
"""

LINES = """
A -i one
A < one
A B -i one -m bleu chrf ter
A B -i one -m ter chrf bleu -f text
A -i one -f text --short -m bleu chrf ter
A -i one -sh -f json
A -i one -f latex
A -i one -b
A -i one -b -w 4 -m bleu chrf ter
A -i one -b -w 0 -m bleu chrf -f text
A -i one -w 10 --tok intl
A -i one -tok char -lc
A -i one --tokenize=none --force -q
A -i one -s floor -sv 0.3 -f text
A -i one --smooth-method add-k -f text
A -i one -s none -sv 2 --low --score
A -i one -m chrf -cw 2 -w 3
A -i one -m chrf --chrf-word-order 1 -cc 4 --chrf-beta 1 --chrf-lowercase -f text
A B -i one -m chrf --chrf-white --chrf-eps -w 6
A -i one -m ter --ter-case-sensitive --ter-no-punct -f text
A B -i one -m ter --ter-norm --ter-asian-support -w 5
A -i one -sl
A B -i one -sl -b -w 4
A -i one -sl -s add-k -sh
A -i one -sl -s floor -tok none -w 3
A B -i one --sentence-level -m chrf -cw 2 -w 3
A B -sl -m ter -f text < one
AB -nr 2 -i one -m bleu chrf
A.gz -i one.gz
A.latin -e latin-1 -i one.latin -w 4
A -i odd -m bleu chrf ter -w 4
A -i one -d
zh -i zh-one -l en-zh -w 3
zh -i zh-one -m ter chrf --ter-asian-support --ter-normalized -f text
ja -i ja-one -l en-ja -w 3
ja -i ja-one -l en-ko -f text
A -i one two three
A B -i one two three -m chrf bleu ter -f text -w 2
A -i one two -f latex -m bleu chrf -sh
A -f text < both
A -i one --confidence -w 3
A B -i one -ci -cin 200 -m bleu chrf ter -f text -w 2
A -i one -ci -b -m bleu chrf -f text
SACREBLEU_SEED=7 A -i one -ci -w 3 -f text -sh
SACREBLEU_FORMAT=text A -i one -f json
A -i one two three --paired-bs
A -i one one two three -pbs -pbsn 300 -m ter chrf bleu -f text -w 2
NO_COLOR=1 A B -i one two -pbs -f latex -j 1
A -i one two three --paired-ar -parn 1000 -m bleu chrf ter
SACREBLEU_SEED=99 A -par -parn 777 -f text -nc -sh < both
--list
--list -l de-fr
""".strip().splitlines()


def parts(line):
    """The arguments, the file on standard input and the environment."""
    command, _, stdin = line.partition(" < ")
    words = shlex.split(command)
    environment = dict(word.split("=") for word in words if re.match("[A-Z_]+=", word))
    return words[len(environment) :], stdin, environment


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    """Real outputs, and what sacreBLEU prints for each line."""
    folder, wmt = tmp_path_factory.mktemp("sacrebleu"), data / "wmt22"
    paths = {"A": wmt / "de-en/ref.A.txt", "B": wmt / "de-en/ref.B.txt"}
    paths |= zip(["one", "two", "three"], sorted((wmt / "de-en/systems").iterdir()), strict=False)
    for language in ("zh", "ja"):
        paths[language] = wmt / f"en-{language}/ref.A.txt"
        paths[f"{language}-one"] = min((wmt / f"en-{language}/systems").iterdir())
    texts = {name: lines(path)[:61] for name, path in paths.items()}
    texts["AB"] = list(map("\t".join, zip(texts["A"], texts["B"], strict=True)))
    texts["both"] = list(map("\t".join, zip(texts["one"], texts["two"], strict=True)))
    texts["odd"] = ["\ufeffa\rb \r", "", "c\u2028d\te", *texts["one"][3:]]
    for name, text in texts.items():
        content = "\n".join(text) + "\n"
        (folder / name).write_bytes(content.encode())
        (folder / f"{name}.gz").write_bytes(gzip.compress(content.encode()))
        (folder / f"{name}.latin").write_bytes(content.encode("latin-1", "replace"))
    jobs = json.dumps([parts(line) for line in LINES]).encode()
    subprocess.run([sys.executable, "-c", ORACLE], input=jobs, cwd=folder, check=True)
    return folder


def without_legend(text):
    """The paragraphs that explain a paired test are in our own words."""
    return re.sub(r"(?s)\n - Each system is .*?\n(?=-+\nMetric signatures)", "\n", text)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("line", LINES)
def test_same_output(cli, folder, monkeypatch, line):
    arguments, stdin, environment = parts(line)
    monkeypatch.chdir(folder)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    ours = cli("sacrebleu", *arguments, stdin=Path(stdin).read_bytes() if stdin else None).stdout
    expected = Path(f"expected-{LINES.index(line)}").read_text(encoding="utf-8")
    assert expected
    assert without_legend(ours) == without_legend(expected).replace(
        "2.6.0", f"mtgauge-{__version__}"
    )


@pytest.mark.parametrize("test", ["--paired-bs", "--paired-ar"])
def test_identical_systems_get_p_1(cli, write, test):
    for name in ("a", "b"):
        write(name, ["the ferry leaves at nine", "tickets are sold here"])
    write("ref", ["the ferry leaves at ten", "tickets are sold here"])
    rows = json.loads(cli("sacrebleu", "ref", "-i", "a", "b", test).stdout)
    assert rows[1]["BLEU"]["p_value"] == 1


def test_a_p_value_that_rests_on_ties_is_flagged(cli, write):
    write("a", ["the ferry leaves at nine", "tickets are sold here"])
    write("b", ["the ferry leaves at ten", "tickets are sold here"])
    assert "with them it is 1.0000" in cli("sacrebleu", "a", "-i", "a", "b", "-par").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("two -i one", "two: 2 lines\n  one: 1 line"),
        ("-i one", "Give either reference files"),
        ("one -i gone", "gone: No such file"),
        ("one -i latin", "latin, line 1: the text is not valid utf-8"),
        ("two -nr 2 -i two", "two, line 1: tabs separate 1 field, not 2"),
        ("one -i one -pbs", "needs a baseline and another"),
        ("one -i one one", "names one twice"),
        ("one -i one -sl -m bleu ter", "takes one metric"),
        ("one -i one --tok klingon", "invalid choice"),
        ("-t wmt2222 -l de-en -i one", "Did you mean 'wmt22'"),
    ],
)
def test_refusals(cli, write, line, message):
    write("one", ["a"])
    write("two", ["a", "b"])
    write("latin", b"\xe9\n")
    assert message in cli.error("sacrebleu", *line.split())
