"""Using a study's Export dialog."""


def export(page, what, table_format=None):
    """Returns the download."""
    page.get_by_role("button", name="Export", exact=True).click()
    dialog = page.get_by_role("dialog", name="Export")
    dialog.get_by_text(what, exact=True).click()
    if table_format:
        dialog.get_by_label("Format").select_option(label=table_format)
    with page.expect_download() as download:
        dialog.get_by_role("button", name="Download", exact=True).click()
    dialog.get_by_role("button", name="Close").click()
    return download.value
