"""Inviting raters on a study's Raters tab."""


def make_links(page, count):
    """Returns the link of every rater in the list."""
    page.get_by_role("button", name="Invite raters").click()
    page.get_by_label("Or this many unnamed links").fill(str(count))
    with page.expect_navigation():
        page.get_by_role("button", name="Make links").click()
    return [field.input_value() for field in page.get_by_label("Link for").all()]
