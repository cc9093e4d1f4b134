import socket
import subprocess
import sys
import threading
from itertools import count
from types import SimpleNamespace

import pytest
import uvicorn

from campaign.studies import Client, texts
from mtgauge import Corpus, campaign
from mtgauge.campaign.server import Connection, application

PLAIN = {"protocol": "score", "overlap": 0, "repeats": 0, "controls": 0, "tutorial": False}


@pytest.fixture
def create(tmp_path):
    """Creates a campaign of so many segments, or of given texts. It is plain unless told."""
    numbers = count()

    def create(inputs=4, **design):
        path = str(tmp_path / f"{next(numbers)}.db")
        inputs = texts(inputs) if isinstance(inputs, int) else inputs
        return path, campaign.create(*inputs, path, **PLAIN | design)

    return create


def _study(path, created, url, **more):
    printed = created if isinstance(created, dict) else created.to_dict()
    raters = [Client(url, rater["link"]) for rater in printed["raters"]]
    owner = Client(url, printed["owner_link"])
    return SimpleNamespace(path=path, url=url, raters=raters, owner=owner, **more)


@pytest.fixture
def serve():
    """Serves a campaign from a thread."""
    running = []

    def serve(path, created):
        listener = socket.create_server(("127.0.0.1", 0))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(application(path), log_config=None, ws="none", http=Connection)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        running.append((server, thread))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        return _study(path, created, url)

    yield serve
    for server, _ in running:  # all at once, since each takes a moment to notice
        server.should_exit = True
    for _, thread in running:
        thread.join()


@pytest.fixture
def study(create, serve):
    return lambda *inputs, **design: serve(*create(*inputs, **design))


@pytest.fixture
def serve_apart():
    """Serves a campaign as users do, in a process of its own."""
    processes = []

    def serve_apart(path, created, port=0):
        command = [sys.executable, "-m", "mtgauge", "campaign", "serve", path, "--port", str(port)]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        processes.append(process)
        greeting = process.stdout.readline()
        return _study(path, created, greeting.split()[-1], process=process, greeting=greeting)

    yield serve_apart
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def visit(browser):
    """Opens a client's link. The test fails on a script's error or a breach of the policy."""
    problems, contexts, dialogs = [], [], []

    def note(message):
        if "Failed to load resource" not in message.text:  # tests refuse and drop on purpose
            problems.append(message.text)

    def visit(client, beside=None, **options):
        """Open it in a new browser, or in another tab `beside` a page."""
        if beside is None:
            contexts.append(browser.new_context(**options))
        page = (beside.context if beside else contexts[-1]).new_page()
        page.on("dialog", lambda dialog: dialogs.append(dialog.message) or dialog.accept())
        page.set_default_timeout(15_000)
        page.on("console", note)
        page.on("pageerror", problems.append)
        page.goto(client.link)
        return page

    visit.dialogs = dialogs
    yield visit
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def rate(study, visit):
    """The campaign and its only rater's page, for one text, or for what `create` takes."""

    def rate(text, device=None, **design):
        corpus = Corpus(sources=["eins zwei drei"])
        own = study(({"a": [text]}, corpus) if isinstance(text, str) else text, raters=1, **design)
        page = visit(own.raters[0], **device or {})
        page.wait_for_selector(".current")
        return own, page

    return rate
