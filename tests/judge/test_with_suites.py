"""`suite contrast` asks a judge within the same limits as every other command."""

import json

import pytest

COMMAND = "suite", "contrast", "suite.jsonl", "-m", "judge:model=m"


@pytest.fixture(autouse=True)
def suite(write):
    """Five translations in two language pairs. The stand-in prefers the first good one alone."""
    items = [
        {"language": "de-en", "good": "the bank", "bad": ["the BAD bench", "a BAD shore"]},
        {"language": "fr-en", "good": "a BAD lock", "bad": "a castle"},
    ]
    write("suite.jsonl", [json.dumps({"source": "s", **item}) for item in items])


def test_a_dry_run_counts_the_translations_and_sends_nothing(cli, server):
    assert cli.json(*COMMAND, "--dry-run")["usage"]["requests"] == 5
    assert server.requests == []


def test_the_limit_holds_over_all_languages_and_the_next_run_goes_on(cli, server):
    assert "--max-requests" in cli.error(*COMMAND, "--max-requests", 4)
    assert len(server.requests) == 4
    assert cli.json(*COMMAND, "--verdicts")["systems"][0]["verdicts"] == ["pass", "fail"]
    assert len(server.requests) == 5


def test_a_later_metric_that_cannot_run_costs_no_request(cli, server):
    assert "chrf needs a reference" in cli.error(*COMMAND, "-m", "chrf")
    assert server.requests == []
