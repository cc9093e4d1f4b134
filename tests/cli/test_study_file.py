"""A folder with mtgauge.toml, the help, and shell completion."""

import shutil

import click
import pytest
import sacrebleu
from click.shell_completion import ShellComplete

from mtgauge.cli import cli as root
from support import EXAMPLE, all_commands, lines

STUDY = """
format = 1
systems = "systems"
references = ["reference.txt"]
source = "source.txt"
language = "de-en"
metrics = ["ter", "chrf"]
judgments = "mqm.tsv"
error_weights = { major = 10 }

[compare]
baseline = "forgetful"

[human]
format = "tsv"

[human.rank]
test = "rank-sum"
pairs = true
"""


@pytest.fixture
def study(write, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLE.parent / "judgments/mqm.tsv", tmp_path)
    return lambda text=STUDY: write("mtgauge.toml", text)


def test_commands_need_no_flags(cli, study):
    study()
    result = cli.json("compare")
    assert [c["metric"] for c in result["comparisons"]] == ["ter", "chrf", "human"]
    assert result["method"]["baseline"] == "forgetful"
    ours = {s["system"]: s["score"] for s in result["comparisons"][0]["systems"]}
    outputs, references = lines(EXAMPLE / "systems/forgetful.txt"), lines(EXAMPLE / "reference.txt")
    assert ours["forgetful"] == pytest.approx(sacrebleu.corpus_ter(outputs, [references]).score)
    assert len(cli.json("errors")["systems"]) == 4

    ranked = cli("human", "rank")
    assert ranked.stdout.startswith("criterion\ta\tb\tdelta")
    assert "rank-sum" in ranked.stderr
    # Five major errors in four segments.
    assert cli.json("human", "rank")["systems"][-1]["score"] == 5 * 10 / 4


def test_flags_override_it_and_what_was_taken_is_said(cli, study):
    study()
    result = cli("score", "systems/forgetful.txt", "-m", "bleu", "--format", "tsv")
    assert [row.split("\t")[:2] for row in result.stdout.splitlines()[1:]] == [
        ["forgetful", "bleu"]
    ]
    assert result.stderr.endswith("Taken from mtgauge.toml: references, source and language.\n")
    assert "reference" in cli.error("--no-study", "score", "systems")


def test_a_campaign_without_answers(cli, study):
    campaign = '[campaign]\nfile = "c.db"\nraters = ["ann", "bo"]'
    study(f'systems = "systems"\nsource = "source.txt"\n{campaign}')
    assert [rater["rater"] for rater in cli.json("campaign", "create")["raters"]] == ["ann", "bo"]
    assert "campaign c.db has no answers yet" in cli.error("human", "rank")
    assert cli.json("human", "rank", "mqm.tsv")["systems"]
    assert "Usage" in cli("human", "rank", "--help").stdout


def test_systems_may_be_named_in_a_table(cli, study):
    study('reference = "reference.txt"\n[systems]\nold = "systems/forgetful.txt"')
    assert {row["system"] for row in cli.json("score")["scores"]} == {"old"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('refrence = "x"', "there is no key 'refrence'. Did you mean 'references'?"),
        ("[compare]\nbasline = 'x'", "[compare] has no key 'basline'. Did you mean 'baseline'?"),
        ('seed = "one"', "seed is 'one'. 'one' is not a valid integer"),
        ('source = ["a", "b"]', "source is ['a', 'b']. Give one value"),
        ("[compare]\npairs = 'yes'", "compare.pairs is 'yes'. Give true or false"),
        ("source = source.txt", "is not valid TOML: Invalid value (at line 1"),
        ("format = 2", "Upgrade mtgauge"),
    ],
)
def test_a_bad_study_file_is_named(cli, study, text, message):
    study(text)
    error = cli.error("compare", "systems", "-r", "reference.txt")
    assert "mtgauge.toml" in error
    assert message in error
    assert "Usage" in cli("compare", "--help").stdout


@pytest.mark.parametrize("name", all_commands())
def test_every_command_shows_an_example(cli, name):
    assert f"  mtgauge {name}" in cli(*name.split(), "--help").stdout.partition("Example")[2]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("com", ["compare"]),
        ("human ag", ["agreement"]),
        ("score --refe", ["--reference", "--reference-column"]),
        ("score -m chr", ["chrf", "chrf++"]),
        ("compare --test b", ["bootstrap"]),
        ("human rank --purpose pu", ["publishing"]),
        ("score -r re", ["file"]),
        ("human rank ra", ["file"]),
    ],
)
def test_completion(monkeypatch, typed, expected):
    for command in all_commands().values():  # completion changes the types, in a process of its own
        for param in command.params:
            monkeypatch.setattr(param, "type", param.type)
    *words, last = typed.split()
    offers = ShellComplete(root, {}, "mtgauge", "_").get_completions(words, last)
    assert [offer.value if offer.type == "plain" else offer.type for offer in offers] == expected


def test_an_option_is_of_one_kind_wherever_it_stands():
    kinds = {}
    for name, command in all_commands().items():
        for param in command.params:
            for flag in param.opts if isinstance(param, click.Option) else ():
                long = max(param.opts, key=len)
                kinds.setdefault(flag, {}).setdefault((long, param.is_flag), []).append(name)
    assert {flag: uses for flag, uses in kinds.items() if len(uses) > 1} == {}


def test_a_campaigns_own_file_names_all_its_inputs(cli, study, write):
    study()
    write("c.toml", ['systems = "systems"', 'reference = "reference.txt"', 'show = "reference"'])
    assert "Taken from" not in cli("campaign", "create", "c.toml", "-o", "c.db").stderr
