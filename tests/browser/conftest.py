import pytest
from playwright.sync_api import sync_playwright

from tests.support.needs import chromium


@pytest.fixture(scope="module")
def browser():
    path = chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def new_page(browser):
    """Each page has its own cookies. A script's error, or a breach of the content security policy, fails the test."""
    complaints, contexts = [], []

    def make(expected=None, **options):
        """`expected` is part of an error that the test brings about on purpose."""

        def note(message):
            if message.type == "error" and not (expected and expected in message.text):
                complaints.append(message.text)

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", complaints.append)
        page.on("console", note)
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    yield make
    for context in contexts:
        context.close()
    assert complaints == []
