import pytest


@pytest.fixture
def open_page(browser):
    """Opens a file. The test fails if the page logs anything, or asks for anything but itself."""
    problems, contexts = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page, url = contexts[-1].new_page(), path.resolve().as_uri()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        own = url, "blob:"
        page.on("request", lambda asked: asked.url.startswith(own) or problems.append(asked.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
