"""The main flows in Firefox.

Playwright drives only its own build, so these tests speak Marionette, which every Firefox has.
"""

import json
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import pytest

from campaign.hands import scores_in
from mtgauge import Corpus
from mtgauge.campaign.export import read_campaign
from support import require

ENTER, BACKSPACE, HOME, RIGHT = "\ue007", "\ue003", "\ue011", "\ue014"


def eventually(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._receive()
        self.call("NewSession", unhandledPromptBehavior="accept")

    def _receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._receive()
        assert error is None, error
        return result

    def open(self, link):
        """Open a link in a new tab, and return the tab."""
        tab = self.call("NewWindow", type="tab")["handle"]
        self.call("SwitchToWindow", handle=tab)
        self.call("Navigate", url=link)
        return tab

    def find(self, selector, text=""):
        """Wait for an element that has a text in it."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .findLast((each) => (each.value || each.textContent).includes(arguments[1]))"""
        return eventually(
            lambda: self.call("ExecuteScript", script=script, args=[selector, text])["value"]
        )

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def drag(self, start, end=None):
        """Without an `end`, it is a click."""
        first, last = (
            {"type": "pointerMove", "origin": e, "x": 0, "y": 0} for e in (start, end or start)
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, last, up]}
        self.call("PerformActions", actions=[mouse])

    def click(self, selector, text=""):
        self.drag(self.find(selector, text))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "install Firefox to test the pages in it")
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')

    def port():
        with suppress(FileNotFoundError):
            return (profile / "MarionetteActivePort").read_text().strip()

    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = "127.0.0.1", int(eventually(port))
            with socket.create_connection(address, 120) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()


def alone(study, *outputs, **design):
    corpus = Corpus(sources=["eins zwei"] * len(outputs), documents=["d"] * len(outputs))
    return study(({"a": outputs}, corpus), raters=1, **design)


def test_marking_and_scoring_in_two_tabs(study, firefox):
    own = alone(study, "the ferry leaves today", "at nine", protocol="mqm", scale=100)
    first = firefox.open(own.raters[0].link)
    firefox.drag(*(firefox.find(".current .output span", word) for word in ("ferry", "leaves")))
    firefox.type(f"2gr{ENTER}9{BACKSPACE}85")
    firefox.open(own.raters[0].link)
    firefox.find(".value", "85")
    firefox.click(".primary")
    firefox.find(".current", "at nine")
    firefox.click(".slider input")
    firefox.find(".value", "50")
    firefox.call("Refresh")
    firefox.find(".value", "50")
    firefox.type(ENTER)
    firefox.find(".message", "All done")
    firefox.call("SwitchToWindow", handle=first)
    firefox.find(".done .badge", "50")
    assert scores_in(own) == [85, 50]
    [error] = read_campaign(own.path).rows[0].errors
    assert (*error[:3], error.category) == ("major", 4, 16, "Fluency/Grammar")


def test_post_editing_with_a_placeholder(study, firefox):
    own = alone(study, "Hi {0}, bye", protocol="post-edit")
    firefox.open(own.raters[0].link)
    firefox.find("textarea", "Hi {0}")
    firefox.type(f"{RIGHT * 4}!{BACKSPACE * 2}")
    firefox.find(".lost", "Missing")
    firefox.type(HOME)
    firefox.click(".tags button", "{0}")
    firefox.type(f" {ENTER}")
    firefox.find(".message", "All done")
    assert [row.post_edit for row in read_campaign(own.path)] == ["{0} Hi , bye"]


def test_the_tutorial_a_ranking_and_the_owners_page(study, firefox):
    own = study(
        ({"a": ["good"], "b": ["bad"]}, Corpus(["x"])), protocol="rank", raters=1, tutorial=True
    )
    firefox.open(own.raters[0].link)
    firefox.find(".advice", "Practice 1")
    firefox.type(f"21{ENTER}")
    firefox.click(".primary", "Start")
    firefox.find(".current", "good")
    firefox.type(f"11{ENTER}")
    firefox.find(".message", "All done")
    firefox.open(own.owner.link)
    firefox.find("#summary", "All 1 item")
    firefox.find("#results h2", "Rater checks")
    assert [row.rank for row in read_campaign(own.path)] == [1, 1]
