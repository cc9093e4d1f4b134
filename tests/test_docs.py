"""The manual's examples run and print what it shows, and its links lead somewhere."""

import doctest
import os
import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from release import surface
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
    session = re.sub(r"(?<!\\)\\\n", " ", "".join(blocks("console", [page])))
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


@pytest.fixture(scope="module")
def reference():
    return runpy.run_path(str(ROOT / "scripts" / "write_reference.py"))["pages"]()


def test_the_reference_is_up_to_date(reference):
    folder = ROOT / "docs" / "reference"
    written = {page.name: page.read_text(encoding="utf-8") for page in folder.iterdir()}
    assert written == reference, "run scripts/write_reference.py"


def test_the_reference_has_all_that_is_promised(reference):
    """The record of the public surface is made without the reference's script."""
    sections = {
        heading: text
        for page in reference.values()
        for heading, text in re.findall(r"^##+ ([^\n]+)\n(.*?)(?=^##|\Z)", page, re.M | re.S)
    }
    missing = []
    for entry, parts in surface.recorded().items():
        kind, _, name = entry.partition(" ")
        if kind in ("command", "metric", "python"):
            text = sections[f"mtgauge {name}" if kind == "command" else name]
            text += sections["Shared options"] * (kind == "command")
            options = [] if kind == "python" else [part for part in parts if "=" not in part]
            missing += [(name, o) for o in options if not re.search(rf"[` ]{o}[`, ]", text)]
    assert missing == []


def test_the_reference_explains_each_entry(reference):
    without_meaning = re.compile(r"^\| `.*\| (?:\[[^|]*\])? \|$", re.MULTILINE)
    # Python gives a dataclass without a docstring its own signature as one.
    without_docstring = re.compile(r"^### (\S+)\n\n```[^`]*```\n(?=\n#|\n\||\n\w+\(|\Z)", re.M)
    assert [row for page in reference.values() for row in without_meaning.findall(page)] == []
    assert without_docstring.findall(reference["python.md"]) == []
