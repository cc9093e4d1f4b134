import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import mtgauge
from mtgauge.neural.cache import ScoreCache
from mtgauge.scoring import passes, score_systems
from support import EXAMPLE, lines

REFERENCES = lines(EXAMPLE / "reference.txt")
OUTPUTS = lines(EXAMPLE / "systems" / "word-for-word.txt")
ROWS = {b"key %d" % n: np.array([n + 0.125, 0]) for n in range(500)}


def test_adding_a_system_scores_only_that_system(spec, measured):
    corpus, new = mtgauge.Corpus(REFERENCES), [f"{text} !" for text in OUTPUTS]
    before = score_systems({"old": OUTPUTS}, corpus, [spec])[spec]
    measured.clear()
    after = score_systems({"new": new, "old": OUTPUTS}, corpus, [spec])[spec]
    assert measured == list(zip(new, REFERENCES, strict=True))
    assert after["old"].segments == before["old"].segments


def test_an_interrupted_run_resumes(spec, measured, monkeypatch):
    from mtgauge.neural.bertscore import TokenMatcher

    def interrupt(*_):
        raise KeyboardInterrupt

    measure = TokenMatcher.measure
    calls = iter([measure, measure, measure, interrupt, measure])
    monkeypatch.setattr(TokenMatcher, "measure", lambda *arguments: next(calls)(*arguments))
    monkeypatch.setattr(passes, "MODEL_SHARD_OUTPUTS", 10)
    with pytest.raises(KeyboardInterrupt):
        mtgauge.score(OUTPUTS, REFERENCES, spec)
    measured.clear()
    mtgauge.score(OUTPUTS, REFERENCES, spec)
    assert [output for output, _ in measured] == OUTPUTS[30:]


def test_idf_of_another_corpus_is_not_reused(spec):
    whole = mtgauge.score(OUTPUTS, REFERENCES, f"{spec},idf=true")
    part = OUTPUTS[:5], REFERENCES[:5], f"{spec},idf=true"
    fresh = mtgauge.score(*part, execution=mtgauge.Execution(cache=False))
    assert mtgauge.score(*part).segments == fresh.segments != whole.segments[:5]
    assert fresh.signature != whole.signature


def test_changed_weights_in_the_same_folder_are_another_model(bert, tmp_path):
    import transformers

    folder = shutil.copytree(bert, tmp_path / "model")
    before = mtgauge.score(OUTPUTS, REFERENCES, f"bertscore:model={folder},layer=2")
    transformers.BertModel(transformers.BertConfig.from_pretrained(bert)).save_pretrained(folder)
    after = mtgauge.score(OUTPUTS, REFERENCES, before.signature)
    assert after.score != pytest.approx(before.score)
    assert "says hash=" in after.warnings[0]


def test_a_repeated_run_does_not_even_import_torch(cli, spec, tmp_path, cache_folder):
    arguments = ["score", EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "-m", spec]
    cli(*arguments, "--no-cache")
    first = cli.json(*arguments, "--cache", tmp_path / "elsewhere")
    assert not cache_folder.exists()
    arguments += ["--cache", tmp_path / "elsewhere", "--format", "json"]
    command = [sys.executable, "-X", "importtime", "-m", "mtgauge", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == first
    assert not {"torch", "transformers"} & set(done.stderr.split())


def flip_a_number(path):
    old, new = (np.array([value]).tobytes() for value in (7.125, 9.125))
    path.write_bytes(path.read_bytes().replace(old, new))


def replace_the_table(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript("DROP TABLE scores; CREATE TABLE scores (other)")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_text("not a database " * 100),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        flip_a_number,
        replace_the_table,
    ],
    ids=["overwritten", "cut short", "one number changed", "another table"],
)
def test_a_damaged_cache_is_set_aside(cache_folder, damage):
    cache = ScoreCache(True)
    cache.put(ROWS)
    damage(cache.path)
    with pytest.warns(mtgauge.InputWarning, match="damaged .* set aside"):
        found = cache.get(ROWS)
    assert all((row == ROWS[key]).all() for key, row in found.items())
    assert len(list(cache_folder.glob("*.damaged-*"))) == 1
    cache.put(ROWS)
    assert cache.get(ROWS).keys() == ROWS.keys()


def test_a_cache_that_cannot_be_written_costs_only_a_warning(spec, cache_folder):
    cache_folder.write_text("a file where the folder should be")
    result = mtgauge.score(REFERENCES, REFERENCES, spec)
    assert result.score == pytest.approx(1)
    assert ["Cannot use the score cache" in warning for warning in result.warnings] == [True]


def test_several_processes_write_at_once():
    writer = """if True:
        import sys, numpy
        from mtgauge.neural.cache import ScoreCache
        sys.stdin.read()
        for n in range(30):
            own = b"%s %d" % (sys.argv[1].encode(), n)
            ScoreCache(True).put({own: numpy.array([n]), b"shared": numpy.array([1])})
            assert len(ScoreCache(True).get([own, b"shared"])) == 2
    """
    command = [sys.executable, "-W", "error", "-c", writer]
    writers = [subprocess.Popen([*command, name], stdin=subprocess.PIPE) for name in "abcd"]
    for process in writers:
        process.stdin.close()
    assert [process.wait() for process in writers] == [0] * 4
    expected = {f"{name} {n}".encode(): n for name in "abcd" for n in range(30)}
    assert {key: row[0] for key, row in ScoreCache(True).get(expected).items()} == expected
