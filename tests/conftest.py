import importlib.machinery
import importlib.util
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from support import require

# As on the command line: on small matrices, threads only get in each other's way.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# `make sanitize` tests another build of the core.
if folder := os.environ.get("MTGAUGE_CORE"):
    spec = importlib.machinery.PathFinder.find_spec("mtgauge._core", [folder])
    sys.modules["mtgauge._core"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["mtgauge._core"])


@pytest.fixture(scope="session")
def data():
    """The folder of public evaluation data, which the repository may not hold."""
    folder = Path(os.environ.get("MTGAUGE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    require(folder.is_dir(), "set MTGAUGE_DATA to the folder of evaluation data")
    return folder.resolve()


@pytest.fixture(scope="session")
def neural():
    require(all(map(importlib.util.find_spec, ["torch", "transformers"])), "run .ci/neural.sh")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "install Chromium to test the pages")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=quiet)
        yield browser
        browser.close()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Works in an empty folder, and writes files there: from bytes, text or a list of lines."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        if isinstance(content, list):
            content = "".join(f"{line}\n" for line in content)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


class CommandLine:
    """Runs `mtgauge` in this process."""

    def __call__(self, *arguments, status=0, stdin=None):
        from mtgauge.cli import cli

        result = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--format", "json", **options).stdout)

    def error(self, *arguments, **options):
        """The message of a run that must refuse its input and print no result."""
        result = self(*arguments, status=2, **options)
        assert result.stdout == ""
        return result.stderr


@pytest.fixture
def cli():
    return CommandLine()
