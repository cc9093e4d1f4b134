"""`mtgauge.score` on the small inputs that trip other tools. Values are sacreBLEU 2.6.0's."""

import importlib.metadata
import sys
import unicodedata
from dataclasses import dataclass

import numpy as np
import pytest
import sacrebleu

import mtgauge
from mtgauge import Corpus, InputError, InputWarning, Metric, option
from mtgauge.scoring import Execution, run, score_systems
from mtgauge.text import tokenizers
from mtgauge.text import tokenizers as tokenizer_choice
from support import BANANAS, EXAMPLE, FERRY, TICKETS, lines

SHANGHAI, BEIJING = "我明天去上海开会", "我明天去北京开会"


def near(value):
    return pytest.approx(value, abs=0.005)


@pytest.mark.parametrize(
    "references",
    [
        [FERRY, TICKETS],
        [[FERRY], [TICKETS]],
        [FERRY, (TICKETS, None)],
        np.array([FERRY, TICKETS]),
        {"A": [FERRY, TICKETS]},
        Corpus([FERRY, TICKETS]),
    ],
)
def test_every_right_shape_of_references(references):
    assert mtgauge.score(iter([FERRY, BANANAS]), references, "bleu").score == near(53.88)


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        ([FERRY, BANANAS], [[FERRY, TICKETS]], r'2 segments .* but 1 .*\["ref 1", "ref 2"\]'),
        ([FERRY], [FERRY, TICKETS], "1 segment .* but 2"),
        ([FERRY, BANANAS], "ab", "2 segments .* but 1"),
        ([], [], "no segments"),
        ([FERRY, None], [FERRY, TICKETS], "Segment 2 of the output is None"),
        ([FERRY.split()], [FERRY], "Segment 1 .* not a string"),
        ([FERRY, BANANAS], [FERRY, float("nan")], "Segment 2 of reference 1 is nan"),
        ([FERRY, BANANAS], [[FERRY], []], "no reference for segment 2"),
        ({FERRY}, [FERRY], "Got set"),
        (FERRY.encode(), [FERRY], "Got bytes"),
        ([FERRY], None, "needs a reference"),
        (["a" * 1_000_001], [FERRY], "Segment 1 .* 1,000,001 characters, over the limit"),
    ],
)
def test_wrong_shapes_are_refused(hypotheses, references, message):
    with pytest.raises(InputError, match=message):
        mtgauge.score(hypotheses, references)


def test_a_bare_string_is_one_segment():
    result = mtgauge.score("the ferry departs at nine today", FERRY, "bleu")
    assert result.segments == [near(37.99)]
    assert "smooth=exp" in result.signature


def test_an_empty_output_is_scored_and_counted():
    with pytest.warns(InputWarning, match="1 segment of the output is empty") as caught:
        result = mtgauge.score(["", TICKETS], [FERRY, TICKETS], "bleu")
    assert result.score == near(36.79)
    assert result.warnings == [str(caught[0].message)]
    assert caught[0].filename == __file__


def test_short_strings():
    assert mtgauge.score(["Save file"], ["Save file"], "chrf").score == 100
    bleu = mtgauge.score(["Save file"], ["Save file"], "bleu")
    assert (bleu.score, bleu.segments) == (0, [100])
    assert "no output has 4 words" in bleu.warnings[0]


def test_several_references():
    references = [[FERRY, "the boat leaves at nine this morning"]]
    result = mtgauge.score(["the boat leaves at nine today"], references, "bleu")
    assert result.score == near(100)
    assert "references=2" in result.signature
    uneven = mtgauge.score([FERRY, TICKETS], [*references, TICKETS])
    assert "references=varying" in uneven.signature


def test_a_reference_that_is_only_a_form_feed():
    for metric in ("bleu", "chrf"):
        result = mtgauge.score([FERRY], ["\f"], metric)
        assert result.score == 0
        assert "reference 1 is empty" in result.warnings[0]


@pytest.mark.parametrize("language", [None, "en-zh", "zh-Hans"])
def test_chinese_gets_its_tokeniser(language):
    for metric, expected in [("bleu", 41.11), ("ter", 25)]:
        result = mtgauge.score([SHANGHAI], [BEIJING], metric, language=language)
        assert result.score == near(expected)
        assert "tokenize=zh" in result.signature
        assert "Chinese" in result.warnings[0]


@pytest.mark.parametrize(
    ("metric", "language"),
    [("bleu:tokenize=13a", None), ("bleu", "zh-en"), ("ter:tokenize=none", "zh"), ("chrf++", None)],
)
def test_chinese_split_at_spaces_gets_a_warning(metric, language):
    result = mtgauge.score([SHANGHAI], [BEIJING], metric, language=language)
    assert "takes whole phrases for words" in result.warnings[0]


def test_tercom_may_split_chinese_itself():
    result = mtgauge.score([SHANGHAI], [BEIJING], "ter:normalized=true,asian_support=true")
    assert (result.score, result.warnings) == (25, [])


@pytest.mark.parametrize(
    ("reference", "tokenizer"),
    [
        ("明日は東京で会議があります。", "ja-mecab"),
        ("내일 서울에서 회의가 있습니다.", "ko-mecab"),
        ("พรุ่งนี้มีประชุมที่กรุงเทพ", "char"),
        ("点击 <b>{name}</b> 以保存文件", "zh"),
        ("He flew to 北京 on Monday, and back “home” on Friday.", "13a"),
    ],
)
def test_the_script_chooses_the_tokeniser(reference, tokenizer):
    assert f"tokenize={tokenizer}," in mtgauge.score(reference, reference, "bleu").signature


def test_japanese_without_its_extra(monkeypatch):
    monkeypatch.setattr(tokenizer_choice, "find_spec", lambda module: None)
    monkeypatch.setitem(sys.modules, "ipadic", None)
    tokenizers._mecab.cache_clear()
    result = mtgauge.score("会議です", "会議でした", "bleu", language="ja")
    assert "tokenize=char" in result.signature
    assert ".[ja]" in result.warnings[0]
    with pytest.raises(InputError, match=r'pip install "\.\[ja\]"'):
        mtgauge.score("会議です", "会議でした", "bleu:tokenize=ja-mecab")


def test_unicode_forms_are_reported_and_mended_only_on_request():
    composed = "Größe ändern"
    decomposed = unicodedata.normalize("NFD", composed)
    raw = mtgauge.score([decomposed], [composed])
    assert raw.score == near(34.32)
    assert "--normalize nfc" in raw.warnings[0]
    assert "--normalize nfc" in mtgauge.score([composed], [decomposed]).warnings[0]
    assert "--normalize nfc" in mtgauge.score([decomposed], ["Zoom"]).warnings[0]
    assert mtgauge.score([decomposed, "a"], [decomposed, decomposed]).warnings == []
    mended = mtgauge.score([decomposed], [composed], normalize="nfc")
    assert (mended.score, mended.warnings) == (100, [])
    assert mtgauge.score([decomposed], [composed], mended.signature).score == 100


def test_a_signature_warns_of_facts_that_differ():
    result = mtgauge.score([FERRY], [FERRY], "bleu:order=2|references=3|version=0.0.1|x=y")
    assert "order=2" in result.signature
    assert "references=3 (here 1), version=0.0.1 (here " in result.warnings[0]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("blue", "Did you mean 'bleu'"),
        ("bleu:ordr=2", "Did you mean 'order'"),
        ("bleu:tokenize=13", "Did you mean '13a'"),
        ("bleu:smooth=addk", "Did you mean 'add-k'"),
        ("bleu:order=0", "from 1 to 100"),
        ("bleu:order=two", "whole number"),
        ("chrf:beta=nan", "Give a number"),
        ("bleu:lowercase=maybe", "true or false"),
        ("bleu:lowercase", "name:option=value"),
        ("bleu:order=2,order=3", "twice"),
        ("bleu:smooth_value=1", "takes no smooth_value"),
        ("chrf:char_order=0", "nothing to count"),
        ("bleu:order=[2", "brackets"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        mtgauge.get_metric(spec)


@pytest.mark.parametrize("workers", [1, 3])
def test_shards_and_workers_keep_the_order(monkeypatch, workers):
    monkeypatch.setattr(run, "SHARD_SEGMENTS", 3)
    references = lines(EXAMPLE / "reference.txt")
    outputs = [*lines(EXAMPLE / "systems" / "forgetful.txt")[:-1], ""]
    with pytest.warns(InputWarning, match="segment 40"):
        result = score_systems(
            {"a": outputs}, Corpus(references), ["chrf"], execution=Execution(workers=workers)
        )
    pairs = zip(outputs, references, strict=True)
    expected = [sacrebleu.sentence_chrf(output, [reference]).score for output, reference in pairs]
    assert result["chrf"]["a"].segments == pytest.approx(expected)
    totals = score_systems({"a": outputs}, Corpus(references), ["chrf"], segments=False)
    assert totals["chrf"]["a"].statistics is None
    assert totals["chrf"]["a"].score == sacrebleu.corpus_chrf(outputs, [references]).score


@dataclass(frozen=True, kw_only=True)
class Mixture(Metric):
    """The mean of other metrics' segment scores."""

    name = "mixture"

    metrics: tuple[Metric, ...] = option((), "the parts")
    note: str = option("", "any text")

    def statistics(self, hypotheses, corpus):
        parts = [m.segment_scores(m.statistics(hypotheses, corpus)) for m in self.metrics]
        return np.column_stack([np.mean(parts, axis=0), np.ones(len(hypotheses))])


@pytest.fixture
def plug_in(monkeypatch):
    point = importlib.metadata.EntryPoint("mixture", f"{__name__}:Mixture", "mtgauge.metrics")
    monkeypatch.setattr(importlib.metadata, "entry_points", lambda group: [point])


@pytest.mark.usefixtures("plug_in")
def test_a_plug_in_with_a_list_of_metrics():
    spec = "mixture:metrics=[chrf,bleu:order=1,tokenize=none]"
    result = mtgauge.score(["a b", "c"], ["a b", "d"], spec)
    assert (result.score, result.segments) == (50, [100, 0])
    assert mtgauge.get_metric(result.signature) == mtgauge.get_metric(spec)


@pytest.mark.usefixtures("plug_in")
@pytest.mark.parametrize(
    "note", ["a,b", "a|b=c", "[", 'say "hi"', "it's", "'a'", " ", r"C:\x", "é"]
)
def test_awkward_values_survive_the_spec(note):
    assert mtgauge.get_metric(f"{Mixture(note=note)}|version=1").note == note


def test_a_tilde_in_an_option(write, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    write("names.txt", ["<boat = ferry | ship>"])
    assert mtgauge.score(["a ship"], ["a <boat>"], "hyter:definitions=~/names.txt").score == 0
    with pytest.raises(mtgauge.InputError, match="~no-such-user"):
        mtgauge.score(["a"], ["a"], "meteor:synonyms=~no-such-user/list.txt")


class DataFrame:
    """Like pandas', it is no mapping, and gives its columns' names when it is gone through."""

    dtypes = ()

    def __init__(self, **columns):
        self.columns = columns

    def __iter__(self):
        return iter(self.columns)

    def __getitem__(self, name):
        return self.columns[name]


def test_a_data_frame_is_read_by_column():
    result = mtgauge.compare(DataFrame(a=["x y"]), DataFrame(r=["x z"]), "wer")
    assert [(s.system, s.score) for s in result.comparisons[0].systems] == [("a", 50)]
    with pytest.raises(mtgauge.InputError, match="Got DataFrame for"):
        mtgauge.score(DataFrame(a=["x"]), ["x"], "wer")


def test_a_files_name_and_a_missing_label_are_pointed_out(write):
    with pytest.warns(mtgauge.InputWarning, match="'a.txt' is taken for the text"):
        mtgauge.score(write("a.txt", "x"), "x", "wer")
    with pytest.raises(mtgauge.InputError, match="Segment 2 of the documents is nan"):
        mtgauge.Corpus(["a", "b"], documents=["d", float("nan")])
