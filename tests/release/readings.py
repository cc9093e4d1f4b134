"""What a command reads from its files. Run this file with a folder of `read/` to record that."""

import json
import shlex
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from mtgauge.cli import cli

FOLDERS = sorted(path.parent for path in Path(__file__).parent.glob("read/*/commands.txt"))


def recorded(folder):
    lines = (folder / "results.jsonl").read_text(encoding="utf-8").splitlines()
    return dict(map(json.loads, lines))


def reading(folder, command):
    """The figures that do not depend on resampling, and for judgments every row."""
    arguments = shlex.split(command)
    with chdir(folder):
        result = json.loads(_run(*arguments, "--format", "json"))
        if arguments[0] == "human":
            return {"rankings": _rankings(result["rankings"]), "rows": _rows(arguments[2:])}
    if arguments[0] == "compare":
        return _rankings(result["comparisons"])
    if arguments[0] == "errors":
        return [system["checks"]["terminology"] for system in result["systems"]]
    fields = ("system", "metric", "score", "segments", "groups")
    return [[row[field] for field in fields if field in row] for row in result["scores"]]


def _run(*arguments):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def _rankings(rankings):
    return [
        [ranking["higher_is_better"], [[row["system"], row["score"]] for row in ranking["systems"]]]
        for ranking in rankings
    ]


def _rows(arguments):
    with tempfile.TemporaryDirectory() as scratch:
        _run("human", "convert", *arguments, "-o", copy := f"{scratch}/rows.jsonl")
        return list(map(json.loads, Path(copy).read_text(encoding="utf-8").splitlines()))


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 8))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    commands = (folder / "commands.txt").read_text(encoding="utf-8").splitlines()
    entries = [json.dumps([command, rounded(reading(folder, command))]) for command in commands]
    (folder / "results.jsonl").write_text("\n".join(entries) + "\n", encoding="utf-8")
