"""The manual's examples run and print what it shows, and its links lead somewhere."""

import doctest
import os
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Shown output may leave a part out with `...`, and may break its lines elsewhere.
LENIENCY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(language, pages=PAGES):
    """The fenced examples in a language. One that cannot run here is fenced as `text`."""
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in pages for block in pattern.findall(page.read_text(encoding="utf-8"))]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(language, [page])]


@pytest.fixture
def examples(write, tmp_path):
    """Works in a folder with a copy of the examples."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")


COMMANDS = [
    line
    for block in blocks("sh")
    for line in block.replace("\\\n", " ").splitlines()
    if line.startswith("mtgauge ")
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.usefixtures("examples")
def test_commands(cli, tmp_path, command):
    result = cli(*shlex.split(command, comments=True)[1:])
    assert result.stdout or len(list(tmp_path.iterdir())) > 1


@pytest.mark.parametrize("page", pages_with("console"))
@pytest.mark.usefixtures("examples")
def test_commands_print_what_is_shown(cli, page):
    """A page's commands run in order, in one folder. A comment `# exit N` gives their status."""
    session = "".join(blocks("console", [page])).replace("\\\n", " ")
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        match shlex.split(command, comments=True):
            case ["cd", folder]:
                printed = os.chdir(folder) or ""
            case ["cat", name]:
                printed = Path(name).read_text(encoding="utf-8")
            case ["mtgauge", *arguments]:
                printed = cli(*arguments, status=int(command.partition("# exit")[2] or 0)).output
            case _:
                pytest.fail(f"cannot run {command}")
        is_shown = doctest.OutputChecker().check_output(shown or "...", printed, LENIENCY)
        assert is_shown, f"$ {command}\n{printed}"


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.splitlines()[-1][:40])
@pytest.mark.usefixtures("examples")
def test_python(code):
    exec(code, {"__name__": __name__})


@pytest.mark.parametrize("page", pages_with("pycon"))
@pytest.mark.usefixtures("examples")
def test_python_prints_what_is_shown(page):
    session = "\n".join(blocks("pycon", [page]))
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=LENIENCY).run(test).failed == 0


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
