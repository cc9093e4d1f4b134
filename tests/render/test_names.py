"""Shortening long names."""

import random

import pytest

from mtgauge.cli import output
from mtgauge.render.names import ShortNames
from mtgauge.render.tables import Table, number
from support import awkward_text

STEM = "transformer-big-en-de-finetuned"


@pytest.mark.parametrize(
    "expected",
    [
        {"ONLINE-A": "ONLINE-A", "Mistral-7B-Instruct-v0.3": "Mistral-7B-Instruct-v0.3"},
        {
            f"{STEM}-lr9e-4-ckpt40k-avg": "lr9e-4-ckpt40k",
            f"{STEM}-lr1e-4-ckpt5k-avg": "lr1e-4-ckpt5k",
        },
        {f"{STEM}-a-beam5-x": "a…x", f"{STEM}-b-beam5-y": "b…y", "baseline": "baseline"},
        {"my-own-model-checkpoint-9": "my…9", "my-own-model-checkpoint": "my", "b": "b"},
        {"Unbabel-Tower70B-v2-tuned-on-patents": "Unbabel-Tower70B-v2…", "b": "b"},
        {f"{STEM}-b": "transformer…b", f"{STEM}-c": "transformer…c", "b": "b"},
    ],
)
def test_what_tells_names_apart_is_kept(expected):
    short = ShortNames(expected)
    assert {name: short(name) for name in expected} == expected


def test_short_names_never_coincide():
    generator, shortened = random.Random(0), 0
    for _ in range(300):
        parts = [awkward_text(generator, 4) for _ in range(5)] + ["x" * 30, "", "en", "de"]
        names = {generator.choice("-_ ").join(generator.choices(parts, k=5)) for _ in range(6)}
        short = ShortNames(names).by_name
        assert len({short.get(name, name) for name in names}) == len(names)
        assert all(short.values())
        shortened += bool(short)
    assert shortened > 150


def test_a_path_stays_whole():
    short = ShortNames([f"{STEM}-a", f"{STEM}-b"])
    assert (
        short(f"{STEM}-a's file out/{STEM}-a.txt, not {STEM}-b.")
        == f"a's file out/{STEM}-a.txt, not b."
    )


def test_a_terminal_shows_short_names(capsys):
    rows = [[f"{STEM}-lr{n}-avg", number(n)] for n in (1, 2)]
    output._show_on_terminal([Table(["system", "score"], rows), f"{STEM}-lr2-avg is the best."])
    key, rest = capsys.readouterr().out.split("\n\n", 1)
    assert f"lr1 is {STEM}-lr1-avg." in " ".join(key.split())
    assert STEM not in rest
    assert "lr2 is the best." in rest
