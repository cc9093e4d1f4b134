"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import tomllib

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    """The fenced examples in a language. One that cannot run here is fenced as `text`."""
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]


COMMANDS = [
    line
    for block in blocks("sh")
    for line in block.replace("\\\n", " ").splitlines()
    if line.startswith("mtgauge ")
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.usefixtures("write")
def test_commands(cli, tmp_path, command):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    result = cli(*shlex.split(command, comments=True)[1:])
    assert result.stdout or len(list(tmp_path.iterdir())) > 1


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.splitlines()[-1][:40])
@pytest.mark.usefixtures("write")
def test_python(code, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    exec(code, {"__name__": __name__})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_plug_in_takes_one_file_and_one_line(cli, write, tmp_path, monkeypatch):
    """The manual's metric and its entry point, laid out as pip installs a package."""
    [code] = [block for block in blocks("python") if "class ExactMatch" in block]
    [table] = [tomllib.loads(block) for block in blocks("toml") if "entry-points" in block]
    [(group, entries)] = table["project"]["entry-points"].items()
    [(name, home)] = entries.items()
    write(f"site/{home.partition(':')[0]}.py", code)
    write("site/plug_in-1.dist-info/METADATA", ["Name: plug-in", "Version: 1"])
    write("site/plug_in-1.dist-info/entry_points.txt", [f"[{group}]", f"{name} = {home}"])
    monkeypatch.syspath_prepend(tmp_path / "site")

    texts = [write("a", ["Yes", "no"]), write("b", ["yes", "maybe"]), "-r", "b"]
    [ranking] = cli.json("compare", *texts, "-m", f"{name}:lowercase=true")["comparisons"]
    assert [standing["score"] for standing in ranking["systems"]] == [100, 50]
    assert "ignore case" in cli("metrics", name).stdout
