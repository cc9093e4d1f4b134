"""Servers and models that fail, each in its own way."""

import json
import socket
from email.utils import formatdate

import pytest

import mtgauge
from mtgauge import InputError, tuning
from mtgauge.judge.server import _asked_wait
from support import lines

JUDGE = "judge:model=m"
CLEAN = '{"errors": [], "score": 100}'
UNUSABLE = {
    "refusal": (lambda s: s.says(None, refusal="I can't help with that."), "1 refused"),
    "filter": (lambda s: s.says(CLEAN, "content_filter"), "1 refused"),
    "cut-off": (lambda s: s.says(CLEAN, "length"), "1 cut off"),
    "prose": (lambda s: "It is a fine translation.", "1 unreadable"),
    "empty": (lambda s: s.says(None), "1 unreadable"),
}


def score(outputs, spec=JUDGE):
    return mtgauge.score(outputs, None, spec, ["s"] * len(outputs))


@pytest.mark.parametrize("protocol", ["mqm", "esa", "da"])
@pytest.mark.parametrize("kind", UNUSABLE)
def test_an_unusable_answer_is_retried_and_then_missing(server, kind, protocol):
    reply, counted = UNUSABLE[kind]

    def behave(request):
        fails = request.output == "never" or (request.output == "BAD" and request.attempt == 1)
        return reply(server) if fails else server.judge(request)

    server.behave = behave
    outputs, spec = ["BAD", "never", "BAD BAD"], f"{JUDGE},protocol={protocol}"
    result = score(outputs, spec)
    assert result.segments == ([-5, None, -10] if protocol == "mqm" else [70, None, 40])
    assert result.score == (-7.5 if protocol == "mqm" else 55)
    assert (result.usage.requests, result.usage.failed) == (2 + 3 + 1, 1)
    assert counted in result.warnings[0]
    assert "(segment 2)" in result.warnings[1]
    assert score(outputs, spec).usage.requests == 0
    server.behave = server.judge
    assert None not in score(outputs, f"{spec},retries=3").segments
    assert len(server.requests) == 7


def test_a_retry_samples_and_after_a_cut_off_has_more_room(server):
    server.behave = lambda r: server.says(CLEAN, "length" if r.attempt < 3 else "stop")
    assert score(["a"], f"{JUDGE},max_tokens=50").score == 0
    sent = [
        (request.body["temperature"], request.body["max_tokens"]) for request in server.requests
    ]
    assert sent == [(0, 50), (0.7, 100), (0.7, 200)]


def test_a_failed_sample_leaves_the_others_to_count(server):
    server.behave = lambda r: "No." if r.body["temperature"] == 0 else '{"score": 60}'
    assert score(["a"], f"{JUDGE},protocol=da,samples=3,retries=0").segments == [60]


def test_failures_that_fall_on_one_system_get_a_warning(cli, server, files):
    server.behave = lambda r: "No." if "BAD1" in r.output else server.judge(r)
    for command in (["compare"], ["annotate", "-o", "marks.jsonl"]):
        said = cli(*command, *files, "-m", JUDGE).stderr
        assert "fall unevenly on the systems: 1 output of old, but 0 of new" in said
    server.behave = lambda r: "No." if r.output == "same" else server.judge(r)
    assert "unevenly" not in cli("compare", *files, "-m", JUDGE, "--no-cache").stderr


def test_it_stops_early_if_most_fail_and_asks_a_mended_server_again(server):
    outputs = list(map(str, range(300)))
    server.behave = lambda _: "Lovely."
    with pytest.raises(InputError, match=r"judge has stopped.*unreadable \(as in 'Lovely.'\)"):
        score(outputs)
    assert len(server.requests) < 200
    server.behave = server.judge
    assert score(outputs).segments == [0] * 300


def test_a_first_document_that_is_refused_does_not_stop_the_run(server):
    server.behave = lambda r: "No." if int(r.output) < 20 else CLEAN
    assert score(list(map(str, range(100))), f"{JUDGE},retries=0").segments.count(None) == 20


def test_a_candidate_without_a_score_is_not_chosen_by_chance(server):
    pools, spec = [["BAD", "fine"], ["never", "BAD", "fine"]], f"{JUDGE},reference=false"
    chosen = tuning.mbr(pools[:1], spec, sources=["s"]).choices
    assert [choice.text for choice in chosen] == ["fine"]
    server.behave = lambda r: "No." if r.output == "never" else server.judge(r)
    with pytest.raises(InputError, match=r"\(segment 2\), so none can be chosen"):
        tuning.mbr(pools, spec, sources=["s", "s"])
    with pytest.raises(InputError, match=r"\(segment 2\), so none can be chosen"):
        tuning.oracle(pools, ["r", "r"], JUDGE)


def test_a_few_outputs_that_all_fail_have_no_score(cli, server, files):
    server.behave = lambda _: "No."
    assert "5 of 5 answers of m are unusable" in cli.error("score", *files, "-m", JUDGE)
    files[0] = "systems/old.txt"
    assert [s["score"] for s in cli.json("score", *files, "-m", JUDGE)["scores"]] == [None]
    assert "judged no output" in cli.error("annotate", *files, "-m", JUDGE, "-o", "marks.jsonl")
    twice = ["again=systems/old.txt", *files]
    assert "no score" in cli.error("compare", *twice, "-m", JUDGE)


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (401, {"error": {"message": "Incorrect API key: sk-test-0***"}}, "rejects the key"),
        (400, [{"error": {"message": "API key not valid."}}], "rejects the key"),
        (403, {"error": {"message": "Country not supported"}}, "denies access"),
        (404, {"error": {"message": "The model `m` does not exist"}}, "not know the model 'm'"),
        (400, {"detail": "Server is pinned to 'x'; requested 'm'."}, "not know the model 'm'"),
        (404, {"detail": "Not Found"}, "ends in /v1"),
        (429, {"error": {"message": "Pay up", "code": "insufficient_quota"}}, "quota at"),
    ],
)
def test_what_no_retry_mends_stops_at_the_first_request(cli, server, files, status, body, message):
    server.behave = lambda _: (status, body, {})
    said = cli.error("score", *files, "-m", JUDGE)
    assert message in said
    assert "sk-test" not in said
    assert len(server.requests) == 1


def test_a_server_that_cannot_be_reached(cli, files, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}/v1"
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://me:secret@{place}")
        said = cli.error("score", *files, "-m", JUDGE)
    assert f"Cannot reach http://{place}" in said
    assert "secret" not in said


def test_the_environment(cli, server, files, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-two\nlines")
    assert "sk-two" not in cli.error("score", *files, "-m", JUDGE)
    monkeypatch.delenv("OPENAI_API_KEY")
    cli("score", *files, "-m", JUDGE)  # a local server needs no key
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setattr("openai.OpenAI", lambda **_: pytest.fail("the default address was used"))
    assert "judge has no server to ask" in cli.error("score", *files, "-m", "judge:model=other")


def test_a_rate_limit_is_waited_out_and_spends_no_retry(cli, server, files):
    limited = server.fails(429, "Slow down", {"retry-after-ms": 5})
    server.behave = lambda r: limited if r.attempt <= 5 else server.judge(r)
    result = cli.json("score", *files, "-m", f"{JUDGE},retries=0")
    assert (result["usage"]["failed"], result["warnings"]) == (0, [])
    assert "limits the rate" in " ".join(result["notes"])


@pytest.mark.parametrize(("headers", "cause"), [({}, "lasts"), ({"Retry-After": 3600}, "3,600 s")])
def test_a_rate_limit_without_an_end(cli, server, files, headers, cause):
    server.behave = lambda _: server.fails(429, "Slow down", headers)
    assert cause in cli.error("score", *files, "-m", JUDGE)


def test_the_wait_that_a_server_asks_for(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1000)
    assert _asked_wait({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert _asked_wait({"retry-after": formatdate(1030, usegmt=True)}) == 30
    assert [_asked_wait({"retry-after": text}) for text in ("2", "soon", "-1", "nan")] == [
        2,
        0,
        0,
        0,
    ]


@pytest.mark.parametrize(
    "reply",
    [(503, "Busy", {}), (200, "<html>", {}), (200, {"choices": []}, {}), (200, [], {}), None],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_costs_one_output(server, reply):
    def behave(request):
        return reply if request.output == "never" or request.attempt == 1 else CLEAN

    server.behave = behave
    result = score(["a", "never", "b"])
    assert result.segments == [0, None, 0]
    assert "1 failed at the server" in result.warnings[0]


def test_a_prompt_beyond_the_context_costs_one_output_and_no_field(server):
    too_long = server.fails(400, "The maximum context length is 8192. Reduce it, or max_tokens.")
    server.behave = lambda r: too_long if r.output == "long" else CLEAN
    assert score(["long", "a", "b"], f"{JUDGE},max_tokens=9").segments == [None, 0, 0]
    assert [request.body["max_tokens"] for request in server.requests] == [9, 9, 9]


@pytest.mark.parametrize(
    ("field", "status", "body"),
    [
        ("temperature", 400, {"error": {"message": "Unsupported value.", "param": "temperature"}}),
        ("response_format", 422, {"detail": "Unexpected fields: {'response_format'}"}),
        ("response_format", 400, [{"error": {"message": "json_schema is not available"}}]),
        (
            "max_tokens",
            400,
            {"error": {"message": "No 'max_tokens'. Use 'max_completion_tokens'."}},
        ),
    ],
)
def test_a_rejected_field_is_left_out(cli, server, files, field, status, body):
    server.behave = lambda r: (status, body, {}) if field in r.body else server.judge(r)
    spec = f"{JUDGE},max_tokens=9"
    result = cli.json("score", *files, "-m", spec)
    assert result["usage"]["requests"] == 1 + 5
    assert f"rejects {field}" in " ".join(result["notes"])
    assert ("max_completion_tokens" in server.requests[-1].body) == (field == "max_tokens")
    named = cli.json("score", *files, "-m", f"{spec},omit=[{field}]", "--no-cache")
    assert named["usage"]["requests"] == 5


def test_a_model_without_a_system_role_gets_one_message(server):
    refusal = server.fails(400, "System role not supported")
    server.behave = lambda r: refusal if len(r.body["messages"]) > 1 else server.judge(r)
    assert score(["BAD"]).score == -5
    assert "Answer with one JSON object" in server.requests[1].body["messages"][0]["content"]


@pytest.mark.parametrize(
    ("name", "case", "expected"),
    [
        ("llama-server", "schema-score", 0),
        ("llama-server", "schema-cut", None),
        ("llama-server", "first", None),
        ("transformers-serve", "schema-score", 100),
        ("transformers-serve", "n2", None),  # "Rating: 10", cut off
        ("transformers-serve", "unknown-field", None),
    ],
)
def test_the_replies_of_real_servers(server, data, name, case, expected):
    exchanges = map(json.loads, lines(data / "chat-api" / f"{name}.jsonl"))
    [exchange] = [each for each in exchanges if each["case"] == case]
    server.behave = lambda _: (exchange["status"], exchange["response"], {})
    assert score(["a"], f"{JUDGE},protocol=da").segments == [expected]
