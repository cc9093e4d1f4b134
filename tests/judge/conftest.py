"""A stand-in for a chat server, whose replies have the shape of those of real ones."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from mtgauge.judge import server as server_module


class Request(SimpleNamespace):
    """`texts` is the user's message, and `attempt` counts the requests with that message from 1."""

    @property
    def output(self):
        return self.texts["translation"]


class StandIn(ThreadingHTTPServer):
    """`behave` answers a request: with a message's content, or with what `says` or `fails` give.

    By default each word that begins with BAD is a major error, and costs 30 of 100 points.
    """

    KEY = "sk-test-0123456789abcdef"
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.behave, self.lock = [], self.judge, threading.Lock()
        self.attempts = {}

    @staticmethod
    def judge(request):
        words = [word for word in request.output.split() if word.startswith("BAD")]
        errors = [{"text": w, "severity": "major", "category": "Terminology"} for w in words]
        return json.dumps({"errors": errors, "score": max(100 - 30 * len(words), 0)})

    @staticmethod
    def says(content, finish_reason="stop", **message):
        message |= {"role": "assistant", "content": content}
        choice = {"finish_reason": finish_reason, "index": 0, "message": message}
        usage = {"completion_tokens": 8, "prompt_tokens": 81, "total_tokens": 89}
        return 200, {"choices": [choice], "model": "m-2026", "usage": usage}, {}

    @staticmethod
    def fails(status, message, headers=(), **error):
        return status, {"error": {"message": message, **error}}, dict(headers)

    def handle_error(self, request, client_address):
        pass  # a client that has gone away


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content = body["messages"][-1]["content"]
        last = content.rpartition("\n\n")[2]
        texts = json.loads(last) if last.startswith('{"') else {"translation": content}
        with self.server.lock:
            key = json.dumps(texts, sort_keys=True)
            attempt = self.server.attempts[key] = self.server.attempts.get(key, 0) + 1
            request = Request(body=body, texts=texts, attempt=attempt, headers=self.headers)
            self.server.requests.append(request)
        reply = self.server.behave(request)
        if reply is None:  # the connection drops
            return
        status, body, headers = self.server.says(reply) if isinstance(reply, str) else reply
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        headers |= {"Content-Type": "application/json", "Content-Length": len(content)}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Every test has its own server and cache, so none can reach the client's default address."""
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", server.KEY)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("MTGAUGE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(server_module, "FIRST_PAUSE", 0.001)
        yield server
        server.shutdown()


@pytest.fixture
def files(write):
    """The arguments for two systems on three segments. Five of the six outputs are distinct."""
    write("systems/old.txt", ["the BAD ferry", "BAD1 and BAD2", "same"])
    write("systems/new.txt", ["the ferry", "one BAD word", "same"])
    return ["systems", "-s", write("source.txt", ["die Fähre", "eins", "gleich"]), "-l", "de-en"]
