import pytest

from report.pages import REFERENCES, SOURCES, SYSTEMS, report


@pytest.fixture
def open_page(browser):
    """Opens a file. The test fails if the page logs anything, or asks for anything but itself."""
    problems, contexts = [], []

    def open_page(path, address="", **options):
        contexts.append(browser.new_context(offline=True, **options))
        page, url = contexts[-1].new_page(), path.resolve().as_uri()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        own = url, "blob:"
        page.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))
        page.goto(url + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    domains = [domain for domain in ("ferry", "news", "manual", "hotel") for _ in range(10)]
    path = tmp_path_factory.mktemp("report") / "demo.html"
    return report(path, SYSTEMS, REFERENCES, sources=SOURCES, language="de-en", domains=domains)
