import codecs
import gzip
import subprocess
import sys
from random import Random

import pytest

from mtgauge import InputError
from mtgauge.io import lines
from mtgauge.io.files import atomic_write
from mtgauge.io.lines import read_lines
from mtgauge.testsets.files import read_inputs
from support import awkward_text

LINES = ["Größe ändern", "", "a\u2028b\u0085c\td\fe", "上海 👍🏽"]
CLEAN = "\n".join(LINES) + "\n"

pytestmark = pytest.mark.kernel


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN[:-1],
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        gzip.compress(CLEAN.encode(), mtime=0),
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    ],
    ids=range(12),
)
def test_however_it_was_saved(write, content):
    assert read_lines(write("file", content)) == LINES


def test_a_lone_cr_ends_no_line_in_a_file_with_lf(write):
    assert read_lines(write("file", "a\rb\nc\n")) == ["a\rb", "c"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_file_reads_like_a_small_one(write, monkeypatch, encoding):
    monkeypatch.setattr(lines, "_BLOCK", 50)
    monkeypatch.setattr(lines, "_LARGEST_IN_MEMORY", 0)
    random = Random(1)
    content = "a" + "".join(awkward_text(random, 60) + "\n" for _ in range(200)) + "end"
    expected = [line.rstrip() for line in content.split("\n")]
    column = read_lines(write("file", content.encode(encoding)))
    assert list(column) == expected
    for _ in range(200):
        part = slice(random.randint(-9, 300), random.randint(-9, 300), random.choice([1, 1, 7]))
        assert column[part] == expected[part]
    assert column[-1] == "end"


def test_a_large_file_that_changes_is_refused(write, monkeypatch):
    monkeypatch.setattr(lines, "_LARGEST_IN_MEMORY", 0)
    column = read_lines(write("file", "long line\n" * 10_000))
    write("file", "short\n")
    with pytest.raises(InputError, match="changed while it was read"):
        list(column)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "file is empty"),
        (codecs.BOM_UTF8, "file is empty"),
        ("ok\nok\nGröße\n".encode("cp1252"), "file, line 3: .* not valid UTF-8.* --encoding"),
        (b"ok\n" * 50_000 + b"\xc3", "line 50001: .* not valid UTF-8"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("no mark\n".encode("utf-16-le"), "--encoding utf-16-le"),
        ("a\nb\n".encode("utf-16") + b"x", "line 3: .* not valid UTF-16"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "gzip data is damaged"),
        ("a\n" + "é" * 1_000_001 + "\n", "file, line 2: 1,000,001 characters, over the limit"),
        ("a" * 5_000_000, "file, line 1: more than 1,000,000 characters"),
    ],
    ids=range(10),
)
def test_refusals_name_the_place_and_the_cause(write, content, message):
    with pytest.raises(InputError, match=message):
        read_lines(write("file", content))


def test_a_segment_at_the_limit_is_read(write):
    assert read_lines(write("file", "é" * 1_000_000 + "\r\n")) == ["é" * 1_000_000]


@pytest.mark.parametrize(
    ("encoding", "line"),
    [("cp1252", "Größe €"), ("utf-16-le", "Größe"), ("gb18030", "上海"), ("iso-2022-jp", "会議")],
)
def test_a_named_encoding_leaves_utf8_files_alone(write, encoding, line):
    write("old.txt", f"{line}\n".encode(encoding))
    inputs = read_inputs(["old.txt"], [write("new.txt", [line])], encoding=encoding)
    assert inputs.systems["old"] == inputs.corpus.references["new"] == [line]


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding(write, encoding):
    with pytest.raises(InputError, match="no text encoding"):
        read_lines(write("file", "a"), encoding)


def test_only_surplus_blank_lines_are_cut(write):
    inputs = read_inputs([write("a", "x\n\n\n \n\n")], [write("r", "x\ny\nz\n")])
    assert inputs.systems["a"] == ["x", "", ""]


def test_unequal_counts_name_each_file(write):
    with pytest.raises(InputError, match="r: 2 lines\n  a: 3 lines\n  b: 2 lines"):
        read_inputs([write("a", "x\n\nz\n"), write("b", "x\ny\n")], [write("r", "x\ny\n")])


def test_names_of_systems(write):
    for path in ["in/b.txt", "in/a.en.txt", "in/.hidden", "in/ref", "x/out", "y/out", "lr=3.txt"]:
        write(path, "text")
    write("c.txt.gz", gzip.compress(b"text"))
    arguments = ["in", "x/out", "y/out", "y/out", "best=x/out", "lr=3.txt", "c.txt.gz"]
    names = ["a.en", "b", "x/out", "y/out", "y/out (2)", "best", "lr=3", "c"]
    assert list(read_inputs(arguments, ["in/ref"]).systems) == names
    with pytest.raises(InputError, match="Two files are named 'n'"):
        read_inputs(["n=x/out", "n=y/out"])


def test_documents(write):
    write("a", "x\ny\n")
    write("d", "Domain\tDocument\r\nnews\t1\r\nchat\t2\r\n\r\n")
    corpus = read_inputs(["a"], documents="d").corpus
    assert (corpus.domains, corpus.documents) == (["news", "chat"], ["1", "2"])
    with pytest.raises(InputError, match=r"d, line 2: .* a tab"):
        read_inputs(["a"], documents=write("d", "news\t1\nchat 2\n"))


def test_a_failed_write_keeps_the_old_file(write, tmp_path):
    def fail_midway():
        with atomic_write(write("result", "old")) as stream:
            stream.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        fail_midway()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result", "old")]


def test_plain_text_loads_no_other_reader(write):
    code = (
        "import sys, mtgauge.testsets.files as i; i.read_inputs(['a'], ['a']); print(*sys.modules)"
    )
    write("a", "x,y\tz\n")
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    readers = {
        name.split(".")[-1]
        for name in loaded.stdout.split()
        if ".io." in name or ".testsets." in name
    }
    assert readers == {"inputs", "options", "detection", "files", "frames", "decoding", "lines"}
