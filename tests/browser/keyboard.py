"""Getting about a page with no pointer."""

FOCUSED = (
    "(one = document.activeElement) == document.body ? '' : one.labels?.[0]?.innerText || one.innerText || one.title"
)


def reach(page, name):
    """Tabs to it."""
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate(FOCUSED).strip().startswith(name):
            return
    raise AssertionError(f"No key reaches “{name}”.")


def write(page, name, text):
    reach(page, name)
    page.keyboard.type(text)


def press(page, name):
    reach(page, name)
    with page.expect_navigation():
        page.keyboard.press("Enter")
