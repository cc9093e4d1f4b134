"""A bare install compiles no dependency, and messages say truly how to add what is missing."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement

import mtgauge
from mtgauge.exceptions import install_line
from mtgauge.text import identify
from support import EXAMPLE, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DEMO = [EXAMPLE / "systems", "-r", EXAMPLE / "reference.txt", "-s", EXAMPLE / "source.txt"]


@pytest.mark.parametrize(
    ("python", "platform", "machine", "has_wheel"),
    [  # as PyPI lists the files of pycld2 0.42
        ("3.11", "linux", "x86_64", True),
        ("3.13", "darwin", "arm64", True),
        ("3.13", "win32", "AMD64", True),
        ("3.14", "linux", "x86_64", False),
        ("3.11", "linux", "aarch64", False),
        ("3.11", "darwin", "x86_64", False),
        ("3.11", "win32", "ARM64", False),
    ],
)
def test_cld2_is_required_only_where_it_has_a_wheel(python, platform, machine, has_wheel):
    [cld2] = [r for r in map(Requirement, PROJECT["dependencies"]) if r.name == "pycld2"]
    place = {"python_version": python, "sys_platform": platform, "platform_machine": machine}
    assert cld2.marker.evaluate(place) == has_wheel


class TestWithoutCld2:
    @pytest.fixture(autouse=True)
    def _uninstalled(self, monkeypatch):
        monkeypatch.setattr(identify, "pycld2", None)

    def test_the_check_of_the_language_says_what_it_lacks(self, cli):
        skipped = cli.json("errors", *DEMO, "-l", "de-en")["skipped_checks"]
        assert 'pip install "pycld2' in skipped["wrong_language"]
        assert "untranslated" not in skipped

    def test_a_gate_on_that_check_does_not_pass_unseen(self, cli):
        message = cli.error("errors", *DEMO, "-l", "de-en", "--fail-on", "wrong_language")
        assert "'identify' extra" in message

    def test_the_user_is_asked_for_the_languages(self, cli):
        assert "Name the languages with -l" in cli("errors", *DEMO).stderr

    def test_meteor_does_not_take_swahili_for_english_in_silence(self):
        text = "Kivuko kinaondoka saa tatu asubuhi na tiketi zinauzwa bandarini"
        with pytest.warns(mtgauge.InputWarning, match="Name the language with -l"):
            mtgauge.score(text, text, "meteor:stages=exact")

    def test_columns_named_by_language_are_still_known(self, cli, write):
        table = write("t.csv", ["German,English,MT", "Ja bitte,yes please,yes please"])
        [row] = cli.json("score", "-t", table, "-l", "de-en", "-m", "ter")["scores"]
        assert (row["system"], row["score"]) == ("MT", 0)


@pytest.mark.parametrize("extra", ["identify", "neural", "plot", "ja"])
def test_a_message_names_the_packages_of_an_extra(extra):
    named = install_line(extra).partition(", or")[0].removeprefix("pip install ").split()
    assert named == [f'"{package}"' for package in PROJECT["optional-dependencies"][extra]]


def test_nothing_sends_users_to_pypi_for_mtgauge():
    by_name = re.compile(r"""\b(pipx?|uv) (install|add)( -[-\w]+)* ["']?mtgauge(?!(\[.*\])? ?@)""")
    patterns = ["*.md", "docs/**/*.md", "examples/**/*.md", "examples/*.ipynb", "src/**/*.py"]
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    assert by_name.search('pip install --upgrade "mtgauge[plot]"')
    assert [file for file in files if by_name.search(file.read_text(encoding="utf-8"))] == []
