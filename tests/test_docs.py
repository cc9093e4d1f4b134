"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
def test_python(code):
    exec(code, {"__name__": __name__})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
